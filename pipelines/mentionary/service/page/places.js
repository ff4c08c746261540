// The story outlives a reload, and each step of the browser's history has its own place in it.
import { close, openBounds } from "./details.js";
import { byId, say } from "./dom.js";
import { searches } from "./forms.js";
import { showStory } from "./linking.js";
import { asking, state } from "./state.js";
import { showView } from "./views.js";

const KEPT = "mentionary.workbench";
const HANDED = "mentionary.open"; // by another page of the service, which then goes to #open
const MOST_PLACES = 100;
const SCROLLED = ["details-body", "browsing"];

// { form, asked, type, places }. A place is { step, hash, opened, typed, scroll }, and the newest is the last.
let kept = { places: [], ...JSON.parse(sessionStorage.getItem(KEPT)) };
let here = null; // the step and the hash, once all of its place is shown
let latestArrival = 0;

export function leave() {
  if (!here) return;
  const { story, opened, type, typed } = state;
  const scroll = [scrollY, ...SCROLLED.map((id) => byId(id).scrollTop)];
  const place = { ...here, opened: opened && { start: opened.start, end: opened.end }, typed: { ...typed }, scroll };
  const isSameText = story?.asked.text === kept.asked?.text;
  const others = kept.places.filter(({ step }) => isSameText && step !== here.step).slice(1 - MOST_PLACES);
  // A story that could not be linked again keeps its places for the next try.
  kept = story || !kept.asked ? { asked: story?.asked, places: [...others, place] } : kept;
  try {
    sessionStorage.setItem(KEPT, JSON.stringify(Object.assign(kept, { form: asking.get(), type })));
  } catch {
    sessionStorage.removeItem(KEPT); // the text is too long to keep, and an older one would mislead
  }
}

// Shows the place of the history's present step. A new one, `otherwise`, leads to its view.
export async function arrive(otherwise = null) {
  leave();
  const [arrival, step] = [++latestArrival, history.state?.step ?? Math.random()];
  const place = kept.places.find((each) => each.step === step) ?? otherwise;
  history.replaceState({ step }, "", place?.hash);
  [here, state.typed] = [null, { ...(place ?? state).typed }];
  if (state.opened) close();
  say(byId("view-status"), "");
  byId("view-changes").replaceChildren();
  try {
    await Promise.all([showView(), place?.opened && state.story && openBounds(place.opened, Boolean(place.scroll))]);
    await Promise.all(searches);
  } finally {
    if (arrival === latestArrival) here = { step, hash: location.hash };
  }
  if (arrival !== latestArrival) return;
  if (place?.scroll) {
    scrollTo(0, place.scroll[0]);
    SCROLLED.forEach((id, number) => (byId(id).scrollTop = place.scroll[number + 1]));
  } else if (!place && location.hash) {
    byId("browsing").scrollTop = 0;
    byId("browsing").scrollIntoView({ block: "nearest" });
    if (!byId("tabs").contains(document.activeElement)) byId("view").focus({ preventScroll: true });
  }
}

// Brings back what the tab last had, or else shows what was handed to it.
export async function restore() {
  history.scrollRestoration = "manual";
  const handed = location.hash === "#open" && JSON.parse(sessionStorage.getItem(HANDED));
  if (handed) {
    sessionStorage.removeItem(HANDED);
    asking.set({ text: handed.text, markup: handed.markup === undefined ? "guess" : handed.markup });
    kept = { asked: asking.get(), places: [] };
  }
  state.type = kept.type ?? null;
  if (kept.asked) await showStory(kept.asked);
  await arrive(handed ? { hash: "#entities", opened: boundsIn(handed) } : location.hash ? null : kept.places.at(-1));
}

export const keptForm = () => kept.form ?? {};

// The form's text has no carriage returns.
function boundsIn({ text, start, end }) {
  const moved = (offset) => offset - (Array.from(text).slice(0, offset).join("").match(/\r\n/g)?.length ?? 0);
  return Number.isInteger(start) && Number.isInteger(end) ? { start: moved(start), end: moved(end) } : null;
}
