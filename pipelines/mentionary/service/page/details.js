// The panel of the open mark: why it is linked so, and its candidates.
import { token } from "./api.js";
import { correctionForms } from "./correcting.js";
import { byId, element, say, table, typeTag } from "./dom.js";
import { entityLink, mentionLink, tokenForm } from "./forms.js";
import { linkAt } from "./linking.js";
import { markOf } from "./marks.js";
import { labelOf, markAt, redraw, staleness, state, wordsOf } from "./state.js";
import { percent, reasons, verdict } from "./words.js";

const MARGIN = 24; // pixels between a mark and the edge of what can be seen
const panel = byId("details");
let [drawn, forms, latestRequest] = [null, null, 0];

// With `isAsLeft`, the panel's forms keep what they held, and the page stays where it is.
export function open(link, isAsLeft = false) {
  latestRequest++;
  if (!isAsLeft) for (const name of ["otherEntity", "always", "newTitle"]) delete state.typed[name];
  const canCorrect = state.release.takes_corrections && token.get();
  state.opened = link;
  [drawn, forms] = [null, canCorrect ? correctionForms(moveTo, report) : null];
  byId("reach").replaceChildren(forms?.reach ?? "");
  byId("corrections").replaceChildren(...(forms?.others ?? (state.release.takes_corrections ? [tokenForm()] : [])));
  report("");
  redraw();
  panel.focus({ preventScroll: true });
  if (!isAsLeft) reveal(true);
}

export async function openBounds(bounds, isAsLeft) {
  await withLinkAt(bounds, (link) => open(link, isAsLeft));
}

// The forms stay as they are, and so does the focus.
async function moveTo(bounds) {
  await withLinkAt(bounds, (link) => {
    state.opened = link;
    say(byId("outcome"), "");
    redraw();
    reveal(true);
  });
}

async function withLinkAt(bounds, action) {
  const [request, { prose }] = [++latestRequest, state.story];
  const link = await linkAt(bounds);
  if (request === latestRequest && prose.shown === state.story.prose.shown) action(link);
}

export function close() {
  const was = state.opened;
  latestRequest++;
  state.opened = null;
  redraw();
  if (was) (markOf(was) ?? byId("find")).focus({ preventScroll: true });
}

export function report(text, isError = false, ...more) {
  say(byId("outcome"), text, isError);
  byId("changes").replaceChildren(...more.filter(Boolean));
  byId("details-body").scrollTop = 0;
}

export function drawDetails() {
  const link = state.opened;
  panel.hidden = !link;
  document.body.classList.toggle("has-open-mark", Boolean(link));
  if (!link) return;
  byId("details-stale").textContent = state.isLinking ? "" : (staleness() ?? "");
  if (drawn === link) return;
  drawn = link;
  const [words, isMark] = [wordsOf(link), Boolean(markAt(link))];
  const { via, source } = link.explanation;
  byId("heading").textContent = isMark ? `${words} → ${labelOf(link)}` : `${words}: not marked`;
  byId("explanation").textContent = `${verdict(link, isMark)} ${reasons(link, words)}`;
  byId("senses").replaceChildren(mentionLink((source !== "coreference" && via) || words, "All senses of this phrase"));
  const hadFocus = byId("candidates").contains(document.activeElement);
  const rows = link.candidates.map((each) => [element("span", {}, entityLink(each), " ", typeTag(each.type)), percent(each.score), forms?.pick(each)]);
  byId("candidates").replaceChildren(rows.length ? table(["Candidate", "Chance of being right", ""], rows) : "");
  if (hadFocus) panel.focus({ preventScroll: true });
  forms?.draw();
}

// On a phone the panel lies over the text, and the open mark is kept above it.
function reveal(evenIfScrolledAway) {
  const mark = state.opened && markOf(state.opened)?.getBoundingClientRect();
  if (!mark) return;
  const over = panel.getBoundingClientRect();
  const floor = (mark.left < over.right && over.left < mark.right ? over.top : innerHeight) - MARGIN;
  const isAway = mark.top < 0 || mark.top > innerHeight;
  if (isAway ? evenIfScrolledAway : mark.bottom > floor + MARGIN / 2) scrollBy(0, mark.bottom - (isAway ? floor / 2 : floor));
}

new ResizeObserver(() => reveal(false)).observe(panel);
