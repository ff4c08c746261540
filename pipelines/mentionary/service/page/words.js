// The page's sentences.
import { element } from "./dom.js";
import { isLinked, state } from "./state.js";

export const counted = (count, noun) => `${count.toLocaleString("en")} ${noun}${count === 1 ? "" : "s"}`;
export const percent = (score) => `${Math.round(100 * score)}%`;
export const entityOrNone = (title) => title ?? "no entity";

export function verdict(link) {
  if (isLinked(link)) return `The chance that this is right is ${percent(link.score)}.`;
  if (link.title === null) return "It is linked to nothing, which results call NIL.";
  return `Its best guess is ${link.title}, but ${percent(link.score)} is under the threshold of ${percent(state.threshold)}.`;
}

export function reasons({ via, source, examples, links, total_links: total, words, supporters, title, rule }) {
  return [
    rule && `By your ${rule}.`,
    title === null && !rule && (source === "examples" ? "An example says that it is no entity." : "No entity is known by this name."),
    via && `${source === "coreference" ? "Short for" : "Read as"} “${via}”.`,
    title !== null && examples && `Taught by ${counted(examples, "example")}.`,
    title !== null && total && `The wiki links this phrase there ${links.toLocaleString("en")} of ${counted(total, "time")}.`,
    source === "name" && "A title names it so.",
    source === "catalogue" && "Your catalogue names it so.",
    words.length && `Words that speak for it: ${words.map(([word]) => word).join(", ")}.`,
    supporters.length && `Agrees with ${supporters.join("; ")}.`,
  ].filter(Boolean).join(" ");
}

export function otherChanges(changes, noun = "other mark") {
  if (!changes.length) return element("p", {}, `No ${noun} of this text changed.`);
  const item = ({ mention, before, after }) => element("li", {}, `“${mention}”: ${entityOrNone(before)} → ${entityOrNone(after)}`);
  return element("div", {}, `${counted(changes.length, noun)} changed:`, element("ul", {}, ...changes.map(item)));
}

export function ruleInWords({ kind, phrase, entity, into }) {
  return {
    always: `“${phrase}” is always ${entity}`,
    never: `“${phrase}” is never an entity`,
    block: `Nothing links to ${entity}`,
    merge: `${entity} is merged into ${into}`,
  }[kind];
}
