// What the page shows. A change is made known by the event "shown".
import { link } from "./api.js";

export const state = {
  release: null, // as the service describes it
  threshold: 0,
  text: null, // { characters, spot, links }; offsets count code points, which strings do not
  opened: null, // a link of the text, or of words that were selected in it
  changed: new Set(), // the places of the marks that the last correction changed
  hiddenTypes: new Set(),
};

export const redraw = () => dispatchEvent(new Event("shown"));
export const placeOf = ({ start, end }) => `${start}-${end}`;
export const isLinked = (each) => each.title !== null && each.score >= state.threshold;
export const answerOf = (each) => (each && isLinked(each) ? each.title : null);
// Several catalogues may have one id.
const prefixOf = ({ catalogue }) => (catalogue && state.release.catalogues.length > 1 ? `${catalogue}:` : "");
export const nameOf = (entity) => (entity.catalogue_id ? prefixOf(entity) + entity.catalogue_id : entity.title);

let latestRequest = 0;

// Returns whether the text is shown: a later request wins.
export async function showText(characters, spot, fromRelease = 0) {
  const request = ++latestRequest;
  const result = await link({ text: characters.join(""), spot }, fromRelease);
  if (request !== latestRequest) return false;
  if (characters !== state.text?.characters) state.opened = null;
  Object.assign(state, { text: { characters, spot, links: result.links }, changed: new Set() });
  state.release.release = result.release;
  redraw();
  return true;
}

export async function linkSpan({ characters }, start, end, fromRelease = 0) {
  return (await link({ text: characters.join(""), spans: [[start, end]] }, fromRelease)).links[0];
}

// Links the text again after a correction. Returns each place whose answer changed.
export async function relink(fromRelease) {
  const before = state.text;
  if (!before || !(await showText(before.characters, before.spot, fromRelease))) return [];
  const [old, now] = [before, state.text].map(({ links }) => new Map(links.map((each) => [placeOf(each), each])));
  const changes = [...new Map([...old, ...now])]
    .map(([place, { mention }]) => ({ place, mention, before: answerOf(old.get(place)), after: answerOf(now.get(place)) }))
    .filter((change) => change.before !== change.after);
  state.changed = new Set(changes.map(({ place }) => place));
  redraw();
  return changes;
}
