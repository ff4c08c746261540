// The linked text, with its marks, its filter of types, and what is selected in it.
import { button, byId, element, onKey, typeClass, typeTag } from "./dom.js";
import { isShown, labelOf, markAt, placeOf, redraw, state } from "./state.js";
import { percent } from "./words.js";

const marks = new Map();
let drawn = {};

export const markOf = (link) => marks.get(placeOf(link));

export function drawMarks(open) {
  const { story, opened, type } = state;
  if (!story) return;
  // Bounds that are being chosen take the place of the marks that they overlap.
  const chosen = opened && !markAt(opened) ? opened : null;
  const apart = story.links.filter((each) => !chosen || each.end <= chosen.start || chosen.end <= each.start);
  const links = chosen ? [...apart, chosen].sort((one, other) => one.start - other.start) : apart;
  if (drawn.story !== story || drawn.chosen !== chosen) build(links, open);
  if (drawn.story !== story) buildFilter();
  drawn = { story, chosen };
  for (const link of links) {
    const isOpen = Boolean(opened) && placeOf(link) === placeOf(opened);
    const kind = link === chosen ? "chosen" : link.title === null ? "nil" : typeClass(link.type);
    const isMarked = isOpen || isShown(link);
    Object.assign(markOf(link), {
      className: isMarked ? `mention ${kind}${state.changed.has(placeOf(link)) ? " changed" : ""}` : "",
      role: isMarked ? "button" : null,
      tabIndex: isMarked ? 0 : -1,
      title: isMarked ? labelOf(link) + (link.title === null ? "" : ` (${percent(link.score)})`) : "",
      ariaExpanded: isMarked ? isOpen : null,
    });
  }
  for (const each of byId("types").children) each.ariaPressed = each.value === (type ?? "");
}

function build(links, open) {
  const { prose } = state.story;
  const focused = [...marks].find(([, mark]) => mark === document.activeElement)?.[0];
  const pieces = document.createDocumentFragment();
  let position = 0;
  marks.clear();
  for (const link of links) {
    const [first, last] = prose.rangeOf(link).map((each) => Math.max(each, position));
    const mark = element("span", { onclick: () => getSelection().isCollapsed && open(link) }, prose.shown.slice(first, last));
    onKey(mark, ({ key }) => key === "Enter" || key === " ", () => open(link));
    marks.set(placeOf(link), mark);
    pieces.append(prose.shown.slice(position, first), mark);
    position = last;
  }
  pieces.append(prose.shown.slice(position));
  byId("linked").replaceChildren(pieces);
  byId("result").hidden = false;
  queueMicrotask(() => marks.get(focused)?.focus({ preventScroll: true }));
}

// A type that is chosen stays on offer, even if this text has none of it.
function buildFilter() {
  const types = [...new Set([state.type, ...state.story.links.map(({ type }) => type)])].filter(Boolean).sort();
  const choice = (type) => button(typeTag(type) || "all types", () => showOnly(type === state.type ? null : type), { value: type ?? "" });
  byId("types").replaceChildren(...(types.length ? [null, ...types].map(choice) : []));
}

export function showOnly(type) {
  state.type = type;
  redraw();
}

// Returns the bounds of the whole words that are selected, or null.
export function selectedBounds() {
  const range = getSelection().rangeCount && getSelection().getRangeAt(0);
  if (!range || range.collapsed || !byId("linked").contains(range.commonAncestorContainer)) return null;
  const before = new Range();
  before.setStart(byId("linked"), 0);
  before.setEnd(range.startContainer, range.startOffset);
  const first = before.toString().length;
  return state.story.prose.wholeWords(first, first + range.toString().length);
}
