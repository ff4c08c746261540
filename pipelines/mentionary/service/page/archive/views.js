// Each view asks the service, and returns what to show. `page` has the archive's status, the address's fields, and `act`.
import { call, callWithToken } from "../api.js";
import { button, element, quiet, table, typeClass, typeTag } from "../dom.js";
import { count, percent, plot } from "./plots.js";

const DOCUMENTS_AT_ONCE = 30;
const TYPES = ["person", "organisation", "place", "other", "concept"];
const SCORES = [["under 50%", "low", 0, 5], ["50 to 70%", "fair", 5, 7], ["70 to 90%", "good", 7, 9], ["from 90%", "sure", 9, 10]];
const KINDS = {
  doubtful: "gets several answers, or unsure ones",
  unknown: "has no entity",
  ordinary: "is likely an ordinary word",
  split: "is split between two entities that look like one",
};

const query = (fields) => new URLSearchParams(Object.entries(fields).filter(([, value]) => value));
const ask = (route, fields = {}) => callWithToken(`archive/${route}?${query(fields)}`);
const isPromoted = (entity) => entity.catalogue_id?.startsWith("unknown-");
const idOf = (entity) => entity.unknown_id ?? (isPromoted(entity) ? entity.catalogue_id : entity.catalogue_id ? `${entity.catalogue}:${entity.catalogue_id}` : entity.title);
const heading = (...children) => element("h2", {}, ...children);
const orElse = (rows, show, text) => (rows.length ? show(rows) : element("p", {}, text));
const cards = (items) => element("ul", { className: "cards" }, ...items.map((children) => element("li", {}, ...children)));

function entityLink(entity) {
  const label = entity.title ?? entity.name;
  const link = element("a", { href: `#${query({ view: "entity", id: idOf(entity), label })}` }, label);
  return element("span", {}, link, " ", entity.catalogue_id && !isPromoted(entity) && quiet(`[${entity.catalogue_id}] `), typeTag(entity.type));
}

const ranking = (rows) => table(["name", "documents", "mentions"], rows.map((row) => [entityLink(row), count(row.documents), count(row.mentions)]));

function openInWorkbench({ text, markup = null, start, end }) {
  sessionStorage.setItem("mentionary.open", JSON.stringify({ text, markup, start, end }));
  location.assign("./#open");
}

// Its fields go into the address, so that Back and a reload keep them.
function filters(fields, ...more) {
  const labelled = (label, control) => element("label", {}, `${label} `, Object.assign(control, { value: fields[control.name] ?? "" }));
  const choice = (name, options) => element("select", { name }, ...options.map(([value, label]) => element("option", { value }, label)));
  const controls = {
    text: () => labelled("Name", element("input", { name: "text", type: "search", maxLength: 300 })),
    rising: () => labelled("Rank by", choice("rising", [["", "documents"], ["true", "rise"]])),
    type: () => labelled("Type", choice("type", [["", "any"], ...TYPES.map((type) => [type, type])])),
    since: () => labelled("From", element("input", { name: "since", type: "date" })),
    until: () => labelled("To", element("input", { name: "until", type: "date" })),
  };
  const form = element("form", { className: "row" }, ...[...more, "type", "since", "until"].map((name) => controls[name]()), element("button", {}, "Show"));
  form.onsubmit = (event) => {
    event.preventDefault();
    location.hash = query({ view: fields.view, ...Object.fromEntries(new FormData(form)) });
  };
  return form;
}

async function entities({ fields }) {
  const { text, type, since, until } = fields;
  if (text) {
    const found = await call(`search?${query({ text, type })}`);
    const list = (rows) => cards(rows.map((each) => [entityLink(each), element("p", {}, quiet(each.description))]));
    return [filters(fields, "text"), orElse(found, list, "No entity has such a name.")];
  }
  return [filters(fields, "text"), orElse(await ask("top", { type, since, until }), ranking, "No document of that time has such an entity.")];
}

async function unknown({ fields }) {
  const { rising, type, since, until } = fields;
  const rows = await ask("top", { unknown: true, rising, type, since, until });
  const rise = () => table(["name", "documents", "expected"], rows.map((row) => [entityLink(row), count(row.documents), row.expected.toFixed(1)]));
  const note = rising && quiet(`Beside what the time before ${since ? "that" : "the last week"} would lead one to expect.`);
  return [filters(fields, "rising"), note, orElse(rows, rising ? rise : ranking, "There is no such name.")];
}

async function entity({ fields, status, act }) {
  const { id, label = id, limit = DOCUMENTS_AT_ONCE } = fields;
  const [documents, periods, others, isUnknown] = await Promise.all([
    ask("find", { entity: id, limit: Number(limit) + 1 }),
    ask("timeline", { entity: id }),
    ask("top", { with: id, top_k: 15 }),
    id.startsWith("unknown-") && call(`search?${query({ text: id, top_k: 1 })}`).then(([first]) => first?.catalogue_id !== id),
  ]);
  const open = (found) => act(async () => openInWorkbench(await ask("document", { id: String(found.id), entity: id })));
  const card = (found) => [button(String(found.id), open(found), { className: "as-link", title: "Open it in the workbench" }), " ", quiet(found.date), element("p", { dir: "auto" }, found.snippet)];
  const more = documents.length > limit && element("a", { href: `#${query({ ...fields, limit: Math.min(4 * limit, 9999) })}` }, "More documents");
  const promote = act(async () => {
    await callWithToken("archive/promote", { body: { unknown_id: id } });
    return `“${label}” is in the catalogue now. ${await relinked()}`;
  });
  return [
    heading(label),
    isUnknown && status.takes_corrections && element("p", {}, "This name has no entity. ", button("Add it to the catalogue", promote)),
    plot("Mentions", periods, status.period, [{ label: "mentions", of: (row) => row.mentions }]),
    element(
      "div",
      { className: "halves" },
      element("div", {}, heading("Documents"), orElse(documents.slice(0, limit), (rows) => cards(rows.map(card)), "No document mentions it."), more),
      element("div", {}, heading("Often with"), orElse(others, ranking, "No other entity.")),
    ),
  ];
}

export async function relinked() {
  const { changed } = await callWithToken("archive/relink", { method: "POST" });
  return `The links of ${count(changed.length)} ${changed.length === 1 ? "document" : "documents"} have changed.`;
}

function ruleLabel({ kind, phrase, entity, into }) {
  return { always: `Always link to ${entity}`, never: `Never link “${phrase}”`, merge: `Merge ${entity} into ${into}` }[kind];
}

async function suggestions({ status, act }) {
  const skipped = JSON.parse(sessionStorage.getItem("mentionary.skipped")) ?? [];
  const waiting = (await ask("suggestions")).filter(({ mention }) => !skipped.includes(mention));
  const card = ({ kind, mention, uses, texts, answers, rule, use }) => {
    const [{ start, end }] = use.links;
    const characters = Array.from(use.text);
    const part = (from, to) => characters.slice(Math.max(0, from), to).join("");
    const { id, source, ...body } = rule ?? {};
    const addRule = act(() => callWithToken("rules", { body }).then(() => `Done: ${ruleLabel(rule)}.`));
    const skip = act(() => sessionStorage.setItem("mentionary.skipped", JSON.stringify([...skipped, mention])));
    return [
      element("strong", {}, mention),
      ` ${KINDS[kind]}. `,
      quiet(`${count(uses)} uses in ${count(texts)} texts, now ${answers.map(([title, times]) => `${title ?? "no entity"} (${count(times)})`).join(", ")}`),
      element("p", { dir: "auto" }, `…${part(start - 80, start)}`, element("mark", {}, part(start, end)), `${part(end, end + 80)}…`),
      element("div", { className: "row" }, button("Open", () => openInWorkbench({ text: use.text, start, end })), rule && status.takes_corrections && button(ruleLabel(rule), addRule), button("Skip", skip)),
    ];
  };
  return [quiet("What is most worth correcting in the newest documents comes first."), orElse(waiting, (rows) => cards(rows.map(card)), "Nothing is waiting.")];
}

async function quality({ status }) {
  const rows = await ask("quality");
  const share = (row, links) => links / (row.links || 1);
  const sum = (numbers) => numbers.reduce((total, each) => total + each, 0);
  const ofType = (type) => (row) => share(row, sum(Object.entries(row.types).map(([own, links]) => (typeClass(own) === type ? links : 0))));
  const byScore = SCORES.map(([label, className, from, to]) => ({ label, className, of: (row) => share(row, sum(row.scores.slice(from, to))) }));
  const plots = [
    plot("Names with no entity", rows, status.period, [{ label: "of the names", of: (row) => row.nil_share ?? 0 }], percent),
    plot("Links by type", rows, status.period, TYPES.map((type) => ({ label: type, className: type, of: ofType(type) })), percent),
    plot("Links by score", rows, status.period, byScore, percent),
    plot("Documents", rows, status.period, [{ label: "documents", of: (row) => row.documents }]),
  ];
  const undated = rows.find((row) => !row.period);
  const note = undated && element("p", {}, `${count(undated.documents)} documents have no date. ${percent(undated.nil_share ?? 0)} of their names have no entity.`);
  return [note, element("div", { className: "halves" }, ...plots)];
}

export const VIEWS = new Map(Object.entries({ entities, entity, unknown, suggestions, quality }));
