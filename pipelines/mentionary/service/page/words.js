// The page's sentences.
import { element } from "./dom.js";
import { labelOf, state } from "./state.js";

export const counted = (count, noun) => `${count.toLocaleString("en")} ${noun}${count === 1 ? "" : "s"}`;
export const percent = (score) => `${Math.round(100 * score)}%`;

export function summary({ links, markup }) {
  const count = `${links.filter(({ title }) => title !== null).length} of ${counted(links.length, "mention")} linked.`;
  return markup ? `${count} It was read as ${{ html: "HTML", markdown: "Markdown" }[markup]}, so only its prose is shown.` : count;
}

export function verdict(link, isMark) {
  const [best] = link.candidates;
  if (link.title !== null) return isMark ? `The chance that this is right is ${percent(link.score)}.` : `Its best guess is ${labelOf(link)}.`;
  if (!best) return "It is linked to nothing.";
  return `Its best guess is ${labelOf(best)}, but ${percent(best.score)} is under the threshold of ${percent(state.story.asked.threshold)}.`;
}

// An explanation has a rule as it is typed in a shell.
function byRule(rule) {
  const [, id, kind] = rule.match(/^rule (\d+): (\w+)/);
  return `Your rule ${id} ${{ block: "blocks a likelier entity", merge: "merges another entity into it" }[kind] ?? "says so"}.`;
}

export function reasons({ explanation }, shownAs) {
  const { via, source, examples, links, total_links: total, words, supporters, title, rule } = explanation;
  const readAs = source !== "coreference" && via !== shownAs && via;
  return [
    rule && byRule(rule),
    readAs && `It was read as “${readAs}”.`,
    source === "coreference" && via && `Short for “${via}”.`,
    title === null && !rule && (source === "examples" ? "An example says that it is no entity." : "No entity is known by this name."),
    title !== null && examples && `Taught by ${counted(examples, "example")}.`,
    title !== null && total && `The wiki links “${readAs || shownAs}” there ${links.toLocaleString("en")} of ${counted(total, "time")}.`,
    source === "name" && "A title names it so.",
    source === "catalogue" && "Your catalogue names it so.",
    words.length && `Words that speak for it: ${words.map(([word]) => word).join(", ")}.`,
    supporters.length && `Agrees with ${supporters.join("; ")}.`,
  ].filter(Boolean).join(" ");
}

export function reachInWords({ phrase, spellings }, isExact) {
  const listed = (isTaken) => spellings.filter(([each]) => (!isExact || each === phrase) === isTaken).map(([each, count]) => `“${each}” (${count})`).join(", ");
  const takes = `The rule takes “${phrase}” ${isExact ? "in just this case and form" : "in any case, and with other endings"}, unless it is inside a longer name.`;
  return `${takes} This text has ${listed(true)}.${listed(false) && ` It leaves ${listed(false)}.`}`;
}

// `shown` is the link that the page now has for the words, which serves where the reply was lost.
export function outcome({ release, is_change: isChange, holds, link, notes = [] }, words, shown) {
  if (!link) return `It is stored, in release ${release}.${shown ? ` “${words}” is now ${labelOf(shown)}.` : ""}`;
  const { rule } = link.explanation;
  const why = rule ? `“${words}” is still ${labelOf(link)}. ${byRule(rule)} See History.` : `“${words}” is not marked with these bounds.`;
  const done = isChange ? `Done: in release ${release}, “${words}” is ${labelOf(link)}.` : `Nothing had to change: “${words}” is ${labelOf(link)}.`;
  return [holds ? done : `It is stored, but ${why}`, ...notes].join(" ");
}

export function otherChanges(changes, noun = "other mark") {
  if (!changes.length) return element("p", {}, `No ${noun} of this text changed.`);
  const item = ({ words, before, after }) => element("li", {}, `“${words}”: ${before} → ${after}`);
  return element("div", {}, `${counted(changes.length, noun)} changed:`, element("ul", {}, ...changes.map(item)));
}

export function ruleInWords({ id, kind, phrase, exact_case: isExact, ...named }) {
  const [entity, into] = [[named.title, named.entity], [named.into_title, named.into]].map(([title, name]) => (title === name ? title : `${title} [${name}]`));
  const subject = `“${phrase}”${isExact ? ", spelt just so," : ""}`;
  const meanings = {
    always: `${subject} is always ${entity}`,
    never: `${subject} is never an entity`,
    block: `nothing links to ${entity}`,
    merge: `${entity} is merged into ${into}`,
  };
  return `Rule ${id}: ${meanings[kind]}`;
}
