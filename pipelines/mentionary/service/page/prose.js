// A text as a reader sees it. The service counts code points of the text as given, markup included.
// Bounds are such offsets, and a range is a pair of offsets into `shown`, which are UTF-16 units.
const MAX_MENTION_UNITS = 200;
const LEFT_OUT = " | "; // as the service puts it
const GAPS = ["", " ", " … ", "\n", "\n\n"]; // of several in a row, the last of these stands for all

// Scripts without spaces have no case, so a selection in them is left as it is.
const isInWord = (character = "") => /[\p{Ll}\p{Lu}\p{N}\p{M}]/u.test(character);
const isSpace = (character) => /\s/.test(character);

export class Prose {
  shown = "";
  #starts = []; // for each unit, the bounds of what it stands for
  #ends = [];

  constructor(text, markup, replacements) {
    const parts = markup ? withGapsJoined(pieces(text, replacements), markup) : pieces(text, []);
    for (const { start, end, shown } of parts) {
      this.shown += shown;
      for (let unit = 0; unit < shown.length; unit++) {
        this.#starts.push(start);
        this.#ends.push(end);
      }
    }
  }

  rangeOf({ start, end }) {
    return [countWhile(this.#ends, (each) => each <= start), countWhile(this.#starts, (each) => each < end)];
  }

  words(bounds) {
    return this.shown.slice(...this.rangeOf(bounds)).replace(/\s+/g, " ");
  }

  // Returns the bounds of the whole words in a range, or null.
  wholeWords(first, last) {
    const { shown } = this;
    while (first < last && isSpace(shown[first])) first++;
    while (first < last && isSpace(shown[last - 1])) last--;
    if (first === last) return null;
    while (isInWord(shown[first - 1]) && isInWord(shown[first])) first--;
    while (isInWord(shown[last - 1]) && isInWord(shown[last])) last++;
    return this.#boundsOf(first, last);
  }

  // Returns some bounds with one of them moved by a word, or null where that leaves none.
  moved(bounds, side, step) {
    const [start, end] = this.rangeOf(bounds);
    const range = { start, end };
    const from = Math.max(0, start - MAX_MENTION_UNITS);
    const near = new Intl.Segmenter(undefined, { granularity: "word" }).segment(this.shown.slice(from, end + MAX_MENTION_UNITS));
    const stops = [...near].filter((each) => each.isWordLike).map(({ index, segment }) => from + index + (side === "end" ? segment.length : 0));
    range[side] = step > 0 ? stops.find((each) => each > range[side]) : stops.findLast((each) => each < range[side]);
    return this.#boundsOf(range.start, range.end);
  }

  // Returns the bounds of the next use of some words after an offset, going round at the end, or null.
  find(words, after = -1) {
    const pattern = words.trim().replace(/[$()*+.?[\\\]^{|}]/g, "\\$&").replace(/\s+/g, "\\s+");
    const uses = [...this.shown.matchAll(new RegExp(pattern, "giu"))].filter(({ index }) => !(isInWord(this.shown[index - 1]) && isInWord(this.shown[index])));
    const use = uses.find(({ index }) => this.#starts[index] > after) ?? uses[0];
    return use ? this.wholeWords(use.index, use.index + use[0].length) : null;
  }

  #boundsOf(first, last) {
    return first < last && last - first <= MAX_MENTION_UNITS ? { start: this.#starts[first], end: this.#ends[last - 1] } : null;
  }
}

// Yields each character of a text, and each replacement in place of some.
function* pieces(text, replacements) {
  const characters = Array.from(text);
  let position = 0;
  for (const [start, end, shown] of [...replacements, [characters.length, characters.length, ""]]) {
    for (; position < start; position++) yield { start: position, end: position + 1, shown: characters[position] };
    yield { start, end, shown: shown === LEFT_OUT ? GAPS[2] : shown, isMarkup: true };
    position = end;
  }
}

function* withGapsJoined(parts, markup) {
  let [gap, hasWords] = [null, false];
  for (const part of parts) {
    if (part.shown.trim() && part.shown !== GAPS[2]) {
      if (gap && hasWords) yield gap;
      yield part;
      [gap, hasWords] = [null, true];
    } else if (part.shown) {
      gap = { ...(gap ?? part), shown: widened(gap?.shown ?? "", part, markup) };
    }
  }
}

// A line end is a space in HTML. In Markdown it stays, and a second one makes a paragraph.
function widened(gap, { shown, isMarkup }, markup) {
  if (markup === "markdown" && shown === "\n") return gap.includes("\n") ? "\n\n" : "\n";
  return GAPS[Math.max(GAPS.indexOf(gap), isMarkup ? GAPS.indexOf(shown) : 0, GAPS.indexOf(" "))];
}

// Returns the number of values at the start of a sorted list that pass a test.
function countWhile(values, passes) {
  let [low, high] = [0, values.length];
  while (low < high) {
    const middle = (low + high) >> 1;
    if (passes(values[middle])) low = middle + 1;
    else high = middle;
  }
  return low;
}
