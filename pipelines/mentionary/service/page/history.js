// The view of all corrections. Each row is one release, and is undone as a whole.
import { callWithToken, token } from "./api.js";
import { change } from "./changing.js";
import { button, byId, element, quiet, reporting, say } from "./dom.js";
import { tokenForm } from "./forms.js";
import { labelOf } from "./state.js";
import { otherChanges, ruleInWords } from "./words.js";

const ROWS = 50;

export async function historyView() {
  if (!token.get()) return [tokenForm()];
  const rows = await callWithToken(`corrections?limit=${ROWS}`);
  if (!rows.length) return [quiet("Nothing has been corrected yet.")];
  return [element("ul", { className: "choices" }, ...rows.map(historyRow)), rows.length === ROWS && quiet(`These are the newest ${ROWS}.`)];
}

function historyRow({ release, created, is_undo: isUndo, can_undo: canUndo, added, withdrawn, more }) {
  const lines = (label, items) => items.map((item) => element("div", {}, label && quiet(label), ...inWords(item)));
  // One line of a whole file can be withdrawn alone.
  const isFile = new Set(added.map(({ rule }) => Boolean(rule))).size < added.length;
  const own = lines(isUndo && "Brought back: ", added).map((line, number) => (isFile && added[number].active ? withdrawable(line, added[number]) : line));
  const others = lines(isUndo ? "Undid: " : added.length ? "In place of: " : "Withdrew: ", withdrawn);
  const facts = `Release ${release}, ${new Date(created).toLocaleString()}${canUndo ? "" : ", no longer in force"}`;
  const parts = [...(isUndo ? [...others, ...own] : [...own, ...others]), more > 0 && element("div", {}, `and ${more.toLocaleString("en")} more`)];
  const undo = withdrawing(`corrections/${release}`, isUndo ? "Restored" : "Undone", added.length ? "withdrawn" : "added", [...added, ...withdrawn]);
  return element("li", {}, element("div", { className: canUndo ? "" : "quiet" }, ...parts, quiet(facts)), canUndo && button(isUndo ? "Restore" : "Undo", undo));
}

function withdrawable(line, item) {
  line.append(" ", button("Withdraw", withdrawing(keyOf(item), "Withdrawn", "withdrawn", [item]), { className: "small" }));
  return line;
}

const keyOf = ({ example, rule }) => (example ? `examples/${example.id}` : `rules/${rule.id}`);

// Returns a handler. The row that it makes in the history has one of the `items` on that `side`.
function withdrawing(path, verb, side, items) {
  const status = byId("view-status");
  const isOurs = (row) => row[side].some((each) => items.map(keyOf).includes(keyOf(each)));
  return reporting(status, async () => {
    byId("view-changes").replaceChildren();
    say(status, "Changing…");
    const done = await change(path, { method: "DELETE" }, isOurs, (text) => say(status, text)).catch((error) => {
      if (error.status !== 400) throw error;
      return { is_change: false }; // another has withdrawn it
    });
    say(status, done.is_change === false ? "Nothing had to change: a newer correction has taken its place." : `${verb}, in release ${done.release}.`);
    byId("view-changes").replaceChildren(done.changes ? otherChanges(done.changes, "mark") : "");
    status.focus();
  });
}

function inWords({ example, rule }) {
  if (rule) return [ruleInWords(rule)];
  const part = (...bounds) => Array.from(example.text).slice(...bounds).join("");
  const [before, after] = [part(0, example.start).replace(/^.*\s(?=.{30})/su, "… "), part(example.end).replace(/(?<=.{30})\s.*/su, " …")];
  return [before, element("mark", {}, part(example.start, example.end)), after, " → ", element("b", {}, labelOf(example))];
}
