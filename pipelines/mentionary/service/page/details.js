// The panel of the open mark: why it is linked so, and the ways to correct it.
import { token } from "./api.js";
import { correct } from "./correcting.js";
import { button, byId, element, message, quiet, reporting, say, table, typeTag } from "./dom.js";
import { entityLink, mentionLink, searchBox, tokenForm } from "./forms.js";
import { markOf, movedBounds } from "./marks.js";
import { answerOf, linkSpan, placeOf, redraw, state } from "./state.js";
import { entityOrNone, otherChanges, percent, reasons, verdict } from "./words.js";

const panel = byId("details");
const [heading, explanation] = [element("h2", {}), element("p", {})];
let isCorrecting = false;

export function open(link, ...report) {
  state.opened = link;
  const status = message();
  const { reach, send } = reachChoice(link, status);
  const pick = (entity) => button("Pick", send(entity), { ariaLabel: `Pick ${entity.title}` });
  const isEditable = state.release.takes_corrections && token.get();
  const candidates = link.candidates.map((each) => [
    element("span", {}, entityLink(each), " ", typeTag(each.type)),
    percent(each.score),
    isEditable && pick(each),
  ]);
  const head = element("div", { className: "head" }, element("div", { className: "row" }, heading, button("Close", close)), status);
  panel.replaceChildren(element("div", {},
    head,
    ...report,
    explanation,
    mentionLink(link.mention, "All senses of this phrase"),
    isEditable && reach,
    candidates.length > 0 && table(["Candidate", "Chance of being right", ""], candidates),
    ...(isEditable ? otherCorrections(link, send, pick, status) : [state.release.takes_corrections && tokenForm()]),
  ));
  redraw();
  panel.scrollTop = 0;
  panel.focus({ preventScroll: true });
  return status;
}

export async function openBounds({ start, end }) {
  const { text } = state;
  const link = text.links.find((each) => placeOf(each) === placeOf({ start, end })) ?? (await linkSpan(text, start, end));
  if (text.characters === state.text.characters) open(link);
}

export function close() {
  const mark = state.opened && markOf(state.opened);
  state.opened = null;
  redraw();
  mark?.focus({ preventScroll: true });
}

export function drawDetails() {
  const link = state.opened;
  panel.hidden = !link;
  document.body.classList.toggle("has-open-mark", Boolean(link));
  if (!link) return;
  const isMark = state.text.links.some((each) => placeOf(each) === placeOf(link));
  heading.textContent = isMark || link.title === null ? `${link.mention} → ${entityOrNone(answerOf(link))}` : `${link.mention}: not marked`;
  explanation.textContent = `${isMark || link.title === null ? verdict(link) : `Its best guess is ${link.title}.`} ${reasons(link.explanation)}`;
}

// Returns the choice of how far a correction reaches, and a maker of handlers that correct so.
function reachChoice(link, status) {
  const option = (label, checked) => element("label", {}, element("input", { type: "radio", name: "reach", checked }), label);
  const always = option(` Always: a rule for “${link.mention}” in every text`, false);
  const reach = element("fieldset", {}, element("legend", {}, "A correction holds"), option(" Here, and in texts like this one", true), always);
  const send = (entity, isNew = false) => reporting(status, () => submit(link, entity, { isAlways: always.control.checked, isNew }, status));
  return { reach, send };
}

function otherCorrections(link, send, pick, status) {
  const title = element("input", { value: link.mention, maxLength: 255 });
  const make = reporting(status, () => {
    if (!title.value.trim()) throw new Error("Give the new entity a title.");
    return send({ title: title.value.trim() }, true)();
  });
  const move = (label, side, step) => {
    const bounds = movedBounds(link, side, step);
    return button(label, reporting(status, () => openBounds(bounds)), { disabled: !bounds });
  };
  return [
    element("p", {}, button("It is no entity", send(null))),
    searchBox("Search for another entity", pick),
    element("details", {}, element("summary", {}, "Change the bounds"),
      element("div", { className: "row" }, move("Start earlier", "start", -1), move("Start later", "start", 1), move("End earlier", "end", -1), move("End later", "end", 1)),
      quiet("Or select the right words in the text. Then pick their entity.")),
    element("details", {}, element("summary", {}, "Make a new entity"),
      element("form", { onsubmit: make }, quiet("Search first. A new entity has no page, and is known only by your corrections."),
        element("label", {}, "Its title", title), element("button", {}, "Make it, and link to it"))),
  ];
}

async function submit(link, entity, how, status) {
  if (isCorrecting) throw new Error("The last correction is still being made.");
  say(status, "Correcting…");
  isCorrecting = true;
  const done = await correct(link, entity, how).finally(() => (isCorrecting = false));
  // The user may have gone on to another text or another mark meanwhile.
  const place = done.now && state.opened === link ? open(done.now, otherChanges(done.changes)) : byId("status");
  say(place, done.sentences.join(" "), !done.holds);
}
