// The views beside the text. Each has an address, so the browser's Back works.
import { call } from "./api.js";
import { open } from "./details.js";
import { button, byId, element, quiet, table, typeTag } from "./dom.js";
import { entityLink, keptInput, mentionLink, searchBox } from "./forms.js";
import { historyView } from "./history.js";
import { showOnly } from "./marks.js";
import { isShown, state, wordsOf } from "./state.js";
import { counted, percent } from "./words.js";

const FAMILY_SHOWN = 200;
const VIEWS = { search: lookUpView, entity: entityView, mention: mentionView, history: historyView };
let [latestRequest, drawn] = [0, {}];

function address() {
  const [[name, subject] = []] = new URLSearchParams(location.hash.slice(1));
  return [Object.hasOwn(VIEWS, name ?? "") ? name : null, subject];
}

export async function showView() {
  const request = ++latestRequest;
  const [name, subject] = address();
  for (const tab of byId("tabs").children) tab.ariaCurrent = tab.hash === `#${name ?? "entities"}`;
  drawn = {};
  byId("view").inert = Boolean(name); // what it still shows is no longer so
  if (!name) return drawEntities();
  const parts = await VIEWS[name](subject).catch((error) => [element("p", { className: "error" }, error.message)]);
  if (request !== latestRequest) return;
  byId("view").replaceChildren(element("div", {}, ...parts));
  byId("view").inert = false;
}

export function drawEntities() {
  const { story, type } = state;
  if (address()[0] || (drawn.story === story && drawn.type === type)) return;
  drawn = { story, type };
  if (!story) return byId("view").replaceChildren(quiet("A text's entities are listed here."));
  const unknown = Map.groupBy(story.links.filter(({ title }) => title === null), ({ mention }) => mention.split(/\s+/).join(" "));
  const named = (entity) => (entity.title === null ? unknownName(entity.name, unknown.get(entity.name)?.[0]) : entityLink(entity));
  const rows = story.entities.filter(isShown).map((each) => [named(each), typeTag(each.type), each.count, percent(each.salience)]);
  const filter = type && element("p", { className: "notice" }, `A filter is on: ${type}. ${rows.length ? "" : "This text has none of that type. "}`, button("Show all types", () => showOnly(null)));
  const found = rows.length ? table(["Entity", "Type", "Uses", "Salience"], rows) : !type && quiet("No entity was found in this text.");
  byId("view").replaceChildren(element("div", { className: "of-story" }, filter, found));
}

// It has no view of its own, so it leads to its mark.
function unknownName(name, link) {
  return element("span", {}, link ? button(wordsOf(link), () => open(link), { className: "as-link" }) : name, " ", quiet("unknown"));
}

function listed(title, items) {
  return items.length > 0 && element("p", {}, element("b", {}, `${title}: `), ...items.flatMap((item, place) => [place > 0 && ", ", item]));
}

async function lookUpView() {
  const phrase = keptInput("phrase", { required: true, maxLength: 300 });
  const onsubmit = (event) => {
    event.preventDefault();
    location.hash = mentionLink(phrase.value).hash;
  };
  const senses = element("form", { onsubmit }, element("label", {}, "What can a phrase mean?", phrase), element("button", {}, "Show its senses"));
  return [searchBox("Search for an entity", "entity"), senses];
}

async function entityView(name) {
  const entity = await call(`entity?${new URLSearchParams({ name })}`);
  const family = (ids) => ids.slice(0, FAMILY_SHOWN).map((id) => entityLink({ catalogue_id: id, catalogue: entity.catalogue }, id));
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
  const { senses } = await call(`mentions?${new URLSearchParams({ text })}`).catch((error) => (error.status === 404 ? { senses: [] } : Promise.reject(error)));
  if (!senses.length) {
    state.typed.alike = text;
    return [element("h2", {}, `No entity is known as “${text}”`), searchBox("Entities with a name like it", "alike")];
  }
  const rows = senses.map((sense) => [element("span", {}, entityLink(sense), " ", typeTag(sense.type)), sense.links, sense.examples]);
  return [element("h2", {}, `“${text}” has ${counted(senses.length, "sense")}`), table(["Entity", "Links in the wiki", "Your examples"], rows)];
}
