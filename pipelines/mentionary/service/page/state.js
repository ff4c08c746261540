// What the page shows. A change is made known by the event "shown".
import { byId } from "./dom.js";

export const state = {
  release: null, // as the service describes it
  story: null, // { asked, markup, prose, links, entities, release }: a text, as it was last linked
  isLinking: false,
  fault: null, // why the last linking failed
  opened: null, // a link of the story, or of words that were chosen in it
  changed: new Set(), // the places of the marks that the last correction changed
  type: null, // the only one to show
  typed: {}, // what the small forms hold, by name
};

export const redraw = () => dispatchEvent(new Event("shown"));
export const placeOf = ({ start, end }) => `${start}-${end}`;
export const markAt = (bounds) => state.story.links.find((each) => placeOf(each) === placeOf(bounds));
export const wordsOf = (bounds, story = state.story) => story.prose.words(bounds);
export const isShown = ({ type }) => state.type === null || type === state.type;

// Several catalogues may have one id.
const prefixOf = ({ catalogue }) => (catalogue && state.release.catalogues.length > 1 ? `${catalogue}:` : "");
export const nameOf = (entity) => (entity.catalogue_id ? prefixOf(entity) + entity.catalogue_id : entity.title);
// A catalogue's entity may share its name with any other, so it always comes with its id.
export const labelOf = (entity) => (entity?.catalogue_id ? `${entity.title} [${nameOf(entity)}]` : (entity?.title ?? "no entity"));

// The form above the story.
export const asking = {
  get: () => ({ text: byId("text").value, markup: byId("markup").value || null, spot: byId("spot").value, threshold: byId("threshold").valueAsNumber }),
  set(given) {
    for (const [name, value] of Object.entries(given)) byId(name).value = value ?? "";
  },
  is: (asked) => Object.entries(asking.get()).every(([name, value]) => value === asked[name]),
};

// Returns why the story that is shown is not what linking would give now, or null.
export function staleness() {
  const { story, release } = state;
  if (!story) return null;
  if (story.asked.text !== asking.get().text) return "The marks and entities are those of the earlier text.";
  return asking.is(story.asked) && story.release === release.release ? null : "The marks and entities are out of date.";
}
