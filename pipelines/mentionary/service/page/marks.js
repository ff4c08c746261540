// The linked text, with its marks, its filter of types, and what is selected in it.
import { byId, element, onKey, typeClass, typeTag } from "./dom.js";
import { isLinked, placeOf, redraw, state } from "./state.js";
import { entityOrNone, percent } from "./words.js";

const MAX_SELECTED_CHARACTERS = 200;
const marks = new Map();
let drawn = null;

export const markOf = (link) => marks.get(placeOf(link));
export const isShown = (link) => !state.hiddenTypes.has(link.type);

export function drawMarks(open) {
  if (!state.text) return;
  if (drawn !== state.text.links) build(open);
  for (const link of state.text.links) {
    const classes = [isLinked(link) ? typeClass(link.type) : "nil", state.changed.has(placeOf(link)) && "changed"];
    Object.assign(markOf(link), {
      className: isShown(link) ? ["mention", ...classes].filter(Boolean).join(" ") : "",
      tabIndex: isShown(link) ? 0 : -1,
      title: isLinked(link) ? `${link.title} (${percent(link.score)})` : entityOrNone(null),
      ariaExpanded: Boolean(state.opened) && placeOf(link) === placeOf(state.opened),
    });
  }
}

function build(open) {
  const { characters, links } = state.text;
  const pieces = document.createDocumentFragment();
  let position = 0;
  marks.clear();
  for (const link of links) {
    const mark = element("span", { role: "button", onclick: () => getSelection().isCollapsed && open(link) }, link.mention);
    onKey(mark, ({ key }) => key === "Enter" || key === " ", () => open(link));
    marks.set(placeOf(link), mark);
    pieces.append(characters.slice(position, link.start).join(""), mark);
    position = link.end;
  }
  pieces.append(characters.slice(position).join(""));
  byId("linked").replaceChildren(pieces);
  byId("types").replaceChildren(...[...new Set(links.map(({ type }) => type))].filter(Boolean).sort().map(typeFilter));
  byId("result").hidden = false;
  drawn = links;
}

function typeFilter(type) {
  const onchange = ({ target }) => {
    state.hiddenTypes[target.checked ? "delete" : "add"](type);
    redraw();
  };
  return element("label", {}, element("input", { type: "checkbox", checked: !state.hiddenTypes.has(type), onchange }), typeTag(type));
}

// Scripts without spaces have no case, so a selection in them is left as it is.
const isInWord = (character = "") => /[\p{Ll}\p{Lu}\p{N}\p{M}]/u.test(character);
const isSpace = (character) => /\s/.test(character);

// Returns the bounds of the whole words that are selected, or null.
export function selectedBounds() {
  const range = getSelection().rangeCount && getSelection().getRangeAt(0);
  if (!range || range.collapsed || !byId("linked").contains(range.commonAncestorContainer)) return null;
  const before = new Range();
  before.setStart(byId("linked"), 0);
  before.setEnd(range.startContainer, range.startOffset);
  const { characters } = state.text;
  let start = Array.from(before.toString()).length;
  let end = start + Array.from(range.toString()).length;
  while (start < end && isSpace(characters[start])) start++;
  while (start < end && isSpace(characters[end - 1])) end--;
  if (start === end) return null;
  while (isInWord(characters[start - 1]) && isInWord(characters[start])) start--;
  while (isInWord(characters[end - 1]) && isInWord(characters[end])) end++;
  return end - start <= MAX_SELECTED_CHARACTERS ? { start, end } : null;
}

// Returns some bounds with one of them moved by a word, or null where that leaves none.
export function movedBounds(bounds, side, step) {
  const first = Math.max(0, bounds.start - MAX_SELECTED_CHARACTERS);
  const near = state.text.characters.slice(first, bounds.end + MAX_SELECTED_CHARACTERS).join("");
  const stops = [];
  let position = first;
  for (const { segment, isWordLike } of new Intl.Segmenter(undefined, { granularity: "word" }).segment(near)) {
    const start = position;
    position += Array.from(segment).length;
    if (isWordLike) stops.push(side === "start" ? start : position);
  }
  const stop = step > 0 ? stops.find((each) => each > bounds[side]) : stops.findLast((each) => each < bounds[side]);
  const moved = { start: bounds.start, end: bounds.end, [side]: stop };
  return moved.start < moved.end ? moved : null;
}
