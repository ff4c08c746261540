// Users' text and titles only ever become text nodes.
const byId = (id) => document.getElementById(id);
const CONTEXT = 1500;
const WORKERS_CATCH_UP_MS = 3000;

let takesCorrections = false;
let shown = { characters: [], links: [] }; // offsets count code points, which strings do not
let opened = null;
let latestRequest = 0;

function element(tag, properties, ...children) {
  const made = Object.assign(document.createElement(tag), properties);
  made.append(...children);
  return made;
}

function onKey(target, matches, action) {
  target.addEventListener("keydown", (event) => {
    if (!matches(event)) return;
    event.preventDefault();
    action();
  });
}

function say(message, isError = false) {
  Object.assign(byId("status"), { textContent: message, className: isError ? "error" : "" });
}

async function call(path, body, headers = {}) {
  const options = { method: "POST", headers: { "Content-Type": "application/json", ...headers } };
  const reply = await fetch(path, body && { ...options, body: JSON.stringify(body) });
  const answer = await reply.json();
  if (!reply.ok) throw new Error(answer.detail);
  return answer;
}

const reporting = (action) => (event) => {
  event?.preventDefault();
  action().catch((error) => say(error.message, true));
};

const isLinked = (link) => link.title !== null && link.score >= byId("threshold").valueAsNumber;

async function link(text, fromRelease = 0) {
  const request = ++latestRequest;
  const body = { text, spot: byId("spot").value, threshold: 0, top_k: 6, explain: true };
  const deadline = Date.now() + WORKERS_CATCH_UP_MS;
  let result = await call("link", body);
  while (result.release < fromRelease && Date.now() < deadline) {
    await new Promise((resolve) => setTimeout(resolve, 250));
    result = await call("link", body);
  }
  if (request !== latestRequest) return;
  shown = { characters: Array.from(text), links: result.links };
  byId("release").dataset.number = result.release;
  showRelease();
  showText();
}

function showRelease() {
  const { wiki, number } = byId("release").dataset;
  byId("release").textContent = `${wiki}, release ${number}`;
}

function showText() {
  const pieces = document.createDocumentFragment();
  let position = 0;
  for (const each of shown.links) {
    each.mark = element("span", { role: "button", tabIndex: 0, onclick: () => open(each) }, each.mention);
    onKey(each.mark, ({ key }) => key === "Enter" || key === " ", () => open(each));
    pieces.append(shown.characters.slice(position, each.start).join(""), each.mark);
    position = each.end;
  }
  pieces.append(shown.characters.slice(position).join(""));
  byId("linked").replaceChildren(pieces);
  byId("linked").hidden = false;
  close();
  showThreshold();
}

function showThreshold() {
  byId("threshold-shown").value = byId("threshold").valueAsNumber.toFixed(2);
  for (const each of shown.links) {
    each.mark.className = isLinked(each) ? "mention" : "mention nil";
    each.mark.title = isLinked(each) ? `${each.title} (${each.score.toFixed(2)})` : "NIL";
    each.mark.ariaExpanded = each === opened;
  }
  if (opened) byId("mention").textContent = `${opened.mention} → ${isLinked(opened) ? opened.title : "NIL"}`;
  if (!byId("linked").hidden) say(`${shown.links.filter(isLinked).length} of ${shown.links.length} mentions linked.`);
}

function reasons({ via, source, examples, links, total_links: total, words, supporters, title }) {
  return [
    title === null && (source === "examples" ? "Taught as no entity." : "No candidate."),
    via && `${source === "coreference" ? "Short for" : "Read as"} “${via}”.`,
    examples && `Taught by ${examples} ${examples === 1 ? "example" : "examples"}.`,
    total && `${links} of the wiki's ${total} links on this phrase.`,
    source === "name" && "Named so by a title.",
    words.length && `Words: ${words.map(([word]) => word).join(", ")}.`,
    supporters.length && `Agrees with ${supporters.join(", ")}.`,
  ].filter(Boolean).join(" ");
}

function candidateRow({ title, url, score }) {
  const name = /^https?:/.test(url) ? element("a", { href: url, target: "_blank", rel: "noreferrer" }, title) : title;
  const pick = element("button", { ariaLabel: `Pick ${title}`, onclick: reporting(() => correct(title)) }, "Pick");
  const cells = [name, score.toFixed(2), ...(takesCorrections ? [pick] : [])];
  return element("tr", {}, ...cells.map((cell) => element("td", {}, cell)));
}

function open(each) {
  opened = each;
  byId("reasons").textContent = reasons(each.explanation);
  byId("candidates").replaceChildren(...each.candidates.map(candidateRow));
  byId("title").value = "";
  byId("details").hidden = false;
  showThreshold();
  byId("details").focus();
}

function close() {
  const mark = opened?.mark;
  opened = null;
  byId("details").hidden = true;
  showThreshold();
  mark?.focus();
}

async function correct(title) {
  const { start, end } = opened;
  const first = Math.max(0, start - CONTEXT);
  const text = shown.characters.slice(first, end + CONTEXT).join("");
  const example = { text, links: [{ start: start - first, end: end - first, title }] };
  say("Retraining…");
  const done = await call("examples", example, { Authorization: `Bearer ${byId("token").value.trim()}` });
  await link(shown.characters.join(""), done.release);
  const fixed = shown.links.find((each) => each.start === start);
  if (fixed) open(fixed);
  say(`Release ${done.release} has the correction.` + done.new_entities.map((name) => ` “${name}” is a new entity.`));
}

byId("asking").onsubmit = byId("spot").onchange = reporting(() => link(byId("text").value));
onKey(byId("text"), ({ key, ctrlKey, metaKey }) => key === "Enter" && (ctrlKey || metaKey), () => byId("asking").requestSubmit());
byId("threshold").oninput = showThreshold;
onKey(byId("details"), ({ key }) => key === "Escape", close);
byId("correcting").onsubmit = reporting(() => correct(byId("title").value));
byId("nil").onclick = reporting(() => correct(null));

reporting(async () => {
  const release = await call("release");
  takesCorrections = release.takes_corrections;
  byId("correcting").hidden = byId("token-field").hidden = !takesCorrections;
  Object.assign(byId("release").dataset, { wiki: release.wiki, number: release.release });
  byId("threshold").value = release.threshold;
  showRelease();
  showThreshold();
})();
