// The views beside the text. Each has an address, so the browser's Back works.
import { call, callWithToken, token } from "./api.js";
import { button, byId, element, message, quiet, reporting, say, table, typeTag } from "./dom.js";
import { entityLink, mentionLink, searchBox, tokenForm } from "./forms.js";
import { isShown } from "./marks.js";
import { isLinked, nameOf, relink, state } from "./state.js";
import { counted, entityOrNone, otherChanges, ruleInWords } from "./words.js";

const EXAMPLE_CONTEXT = 50;
const HISTORY_ROWS = 100;
const VIEWS = { search: lookUpView, entity: entityView, mention: mentionView, history: historyView };
let latestRequest = 0;

function address() {
  const [[name, subject] = []] = new URLSearchParams(location.hash.slice(1));
  return [Object.hasOwn(VIEWS, name ?? "") ? name : null, subject];
}

export async function showView(...report) {
  const request = ++latestRequest;
  const [name, subject] = address();
  if (!name) return drawEntities();
  const parts = await VIEWS[name](subject).catch((error) => [element("p", { className: "error" }, error.message)]);
  if (request === latestRequest) byId("view").replaceChildren(element("div", {}, ...report, ...parts));
}

export function drawEntities() {
  if (address()[0]) return;
  const groups = Map.groupBy((state.text?.links ?? []).filter((each) => isLinked(each) && isShown(each)), nameOf);
  const rows = [...groups.values()].sort((one, other) => other.length - one.length).map(([first, ...rest]) => [
    entityLink(first), typeTag(first.type), rest.length + 1,
  ]);
  byId("view").replaceChildren(rows.length ? table(["Entity", "Type", "Mentions"], rows) : quiet("A text's entities are listed here."));
}

function listed(title, items) {
  return items.length > 0 && element("p", {}, element("b", {}, `${title}: `), ...items.flatMap((item, place) => [place > 0 && ", ", item]));
}

async function lookUpView() {
  const phrase = element("input", { required: true });
  const onsubmit = (event) => {
    event.preventDefault();
    location.hash = `mention=${encodeURIComponent(phrase.value)}`;
  };
  const senses = element("form", { onsubmit }, element("label", {}, "What can a phrase mean?", phrase), element("button", {}, "Show its senses"));
  return [searchBox("Search for an entity"), senses];
}

const FAMILY_SHOWN = 200;

async function entityView(name) {
  const entity = await call(`entity?${new URLSearchParams({ name })}`);
  const family = (ids) => ids.slice(0, FAMILY_SHOWN).map((id) => entityLink({ title: id, catalogue_id: id, catalogue: entity.catalogue }));
  return [
    element("h2", {}, entity.title, " ", typeTag(entity.type)),
    element("p", {}, entity.description),
    /^https?:/.test(entity.url) && element("p", {}, element("a", { href: entity.url, target: "_blank", rel: "noreferrer" }, "Open its page")),
    listed("Your id", [entity.catalogue_id].filter(Boolean)),
    listed("Catalogue", [entity.catalogue].filter(Boolean)),
    listed("Parents", family(entity.parents)),
    listed("Children", family(entity.children)),
    listed("Wikidata", [entity.qid].filter(Boolean)),
    listed("Other names", entity.aliases.map((alias) => mentionLink(alias))),
    listed("Often near", entity.related.map((title) => entityLink({ title }))),
  ];
}

async function mentionView(text) {
  const { senses } = await call(`mentions?${new URLSearchParams({ text })}`);
  const rows = senses.map((sense) => [element("span", {}, entityLink(sense), " ", typeTag(sense.type)), sense.links, sense.examples]);
  return [element("h2", {}, `“${text}” has ${counted(senses.length, "sense")}`), table(["Entity", "Links in the wiki", "Your examples"], rows)];
}

async function historyView() {
  if (!token.get()) return [tokenForm()];
  const rows = await callWithToken(`history?limit=${HISTORY_ROWS}`);
  if (!rows.length) return [quiet("Nothing has been corrected yet.")];
  const cut = rows.length === HISTORY_ROWS && quiet(`These are the newest ${HISTORY_ROWS}.`);
  return [element("ul", { className: "choices" }, ...rows.map(historyItem)), cut];
}

function historyItem({ example, rule, active, created }) {
  const [path, { id }] = example ? ["examples", example] : ["rules", rule];
  const status = message();
  const change = button(active ? "Undo" : "Restore", reporting(status, async () => {
    change.disabled = true;
    const asked = active ? callWithToken(`${path}/${id}`, { method: "DELETE" }) : callWithToken(path, { body: givenAgain(example, rule) });
    const { release } = await asked.finally(() => (change.disabled = false));
    const changes = await relink(release);
    const done = message();
    say(done, `${active ? "Undone" : "Restored"}, in release ${release}.`);
    await showView(done, state.text && otherChanges(changes, "mark"));
  }));
  const facts = `${example ? "Example" : "Rule"} ${id}, ${new Date(created).toLocaleString()}${active ? "" : ", withdrawn"}`;
  const meaning = element("div", { className: active ? "" : "quiet" }, ...(example ? exampleInWords(example) : [ruleInWords(rule)]));
  return element("li", {}, element("div", {}, meaning, quiet(facts), status), change);
}

function exampleInWords({ text, start, end, title }) {
  const characters = Array.from(text);
  const part = (first, last) => characters.slice(Math.max(0, first), last).join("");
  const use = [part(start - EXAMPLE_CONTEXT, start), element("mark", {}, part(start, end)), part(end, end + EXAMPLE_CONTEXT)];
  return [...use, " → ", element("b", {}, entityOrNone(title))];
}

function givenAgain(example, rule) {
  if (rule) return { kind: rule.kind, phrase: rule.phrase, entity: rule.entity, into: rule.into, exact_case: rule.exact_case };
  const { text, start, end, title, catalogue_id } = example;
  return { text, links: [{ start, end, ...(catalogue_id ? { catalogue_id } : { title }) }] };
}
