// A correction is sent, and then checked against what the service now answers.
import { callWithToken } from "./api.js";
import { answerOf, linkSpan, nameOf, placeOf, relink, state } from "./state.js";
import { entityOrNone } from "./words.js";

const CONTEXT_CHARACTERS = 1500;

// `entity` is null for no entity. Returns what to tell the user.
export async function correct(link, entity, { isAlways, isNew }) {
  const { text } = state;
  const replies = [];
  // A rule can only name an entity that exists, and it does not outrank an example of this very sentence.
  const isTaughtHere = link.explanation.source === "examples";
  if (!isAlways || isNew || isTaughtHere) replies.push(await callWithToken("examples", { body: example(text, link, entity) }));
  if (isAlways) {
    const rule = entity ? { kind: "always", entity: nameOf(entity) } : { kind: "never" };
    replies.push(await callWithToken("rules", { body: { ...rule, phrase: link.mention } }));
  }
  const { release } = replies.at(-1);
  const notes = replies.flatMap((reply) => reply.notes).filter((note) => !note.includes("mentionary "));
  const isStillShown = () => state.text.characters === text.characters;
  const changes = await relink(release);
  const spotted = isStillShown() && state.text.links.find((each) => placeOf(each) === placeOf(link));
  const now = spotted || (await linkSpan(text, link.start, link.end, release));
  const wanted = replies[0].answers?.[0].holds ? replies[0].answers[0].after : (entity?.title ?? null);
  const isMarked = Boolean(spotted) || !entity || !isStillShown();
  const holds = answerOf(now) === wanted && isMarked;
  return {
    now: isStillShown() ? now : null,
    holds,
    sentences: [outcome(release, now, holds, isMarked), ...notes],
    changes: changes.filter(({ place }) => place !== placeOf(link)),
  };
}

function example({ characters }, { start, end }, entity) {
  const first = Math.max(0, start - CONTEXT_CHARACTERS);
  const meaning = entity?.catalogue_id ? { catalogue_id: entity.catalogue_id, catalogue: entity.catalogue } : { title: entity?.title ?? null };
  const text = characters.slice(first, end + CONTEXT_CHARACTERS).join("");
  return { text, links: [{ start: start - first, end: end - first, ...meaning }] };
}

function outcome(release, now, holds, isMarked) {
  const answer = entityOrNone(answerOf(now));
  if (holds) return `Done: in release ${release}, “${now.mention}” is ${answer}.`;
  if (!isMarked) return `It is stored, but “${now.mention}” is not marked: a longer mention holds it, or only names are being found.`;
  return `It is stored, but “${now.mention}” is still ${answer}. A rule or an example outranks it: see History.`;
}
