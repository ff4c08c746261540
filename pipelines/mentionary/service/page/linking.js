// The story is linked, and linked again whenever another release answers.
import { call } from "./api.js";
import { pause } from "./dom.js";
import { Prose } from "./prose.js";
import { asking, labelOf, markAt, placeOf, redraw, state, wordsOf } from "./state.js";

const WORKERS_CATCH_UP_MS = 3000;
const WATCH_MS = 2000;
let latest = null; // the request that is to be shown: a later one wins
let failed = null;

// Another worker than the one that took a correction may lag a moment.
async function fromRelease(release, path, body) {
  const deadline = Date.now() + WORKERS_CATCH_UP_MS;
  let result = await call(path, { body });
  while (result.release < release && Date.now() < deadline) {
    await pause(250);
    result = await call(path, { body });
  }
  return result;
}

// Returns the link of some bounds: their mark, or else what they would be as a given span.
export async function linkAt(bounds, story = state.story) {
  const { asked: { text, threshold }, markup, links, release } = story;
  const body = { text, markup, threshold, spans: [[bounds.start, bounds.end]], top_k: 6, explain: true };
  return links.find((each) => placeOf(each) === placeOf(bounds)) ?? (await fromRelease(release, "link", body)).links[0];
}

const isShownAlready = ({ asked, markup }) => asked.text === state.story?.asked.text && markup === state.story.markup;

async function linked(asked, release) {
  const { replacements, ...result } = await fromRelease(release, "workbench/link", asked);
  const story = { ...result, asked, prose: new Prose(asked.text, result.markup, replacements) };
  const was = isShownAlready(story) && state.opened;
  return { story, was, now: was && (await linkAt(was, story)) };
}

// Returns whether the text is shown. A failure is kept as `state.fault`.
export async function showStory(asked, release = 0) {
  const own = (latest = linked(asked, release));
  state.isLinking = true;
  redraw();
  const { story, was, now, error } = await own.catch((error) => ({ error }));
  if (own !== latest) return false;
  state.isLinking = false;
  // To link the old story again does not make up for a new one that failed.
  if (error || asked === failed || asking.is(asked)) [state.fault, failed] = [error?.message ?? null, asked];
  if (story) {
    const isSameText = isShownAlready(story);
    Object.assign(state, { story, changed: new Set() });
    // The user may have opened another mark meanwhile.
    if (!isSameText) state.opened = null;
    else if (state.opened) state.opened = state.opened === was ? now : (markAt(state.opened) ?? state.opened);
    state.release.release = story.release;
  }
  redraw();
  return Boolean(story);
}

// Takes up a release. Returns each mark whose answer that changed, or null if the story cannot be compared.
export async function relink(release) {
  const before = state.story;
  while (state.isLinking) await latest.catch(() => {});
  state.release.release = release;
  const isShown = state.story && (await showStory(state.story.asked, release));
  if (!isShown || before?.asked !== state.story.asked) return null;
  const [old, now] = [before, state.story].map(({ links }) => new Map(links.map((each) => [placeOf(each), each])));
  const changes = [...new Map([...old, ...now])]
    .map(([place, link]) => ({ start: link.start, end: link.end, words: wordsOf(link), before: labelOf(old.get(place)), after: labelOf(now.get(place)) }))
    .filter((change) => change.before !== change.after);
  state.changed = new Set(changes.map(placeOf));
  redraw();
  return changes;
}

// Others may change the home, and a linking after a change may have failed. The event "released" follows each.
export async function watchReleases(isBusy) {
  for (;;) {
    await pause(WATCH_MS);
    const known = state.release?.release;
    const now = known && !document.hidden && (await call("release").catch(() => null));
    if (!now || isBusy() || state.isLinking || known !== state.release.release) continue;
    if (now.release === known && (state.story?.release ?? known) === known) continue;
    state.release = now;
    await relink(now.release);
    redraw();
    dispatchEvent(new CustomEvent("released", { detail: { isOthers: now.release !== known } }));
  }
}
