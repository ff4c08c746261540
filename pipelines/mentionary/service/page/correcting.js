// The forms that correct the open mark. They act on its bounds of the moment.
import { call } from "./api.js";
import { change } from "./changing.js";
import { button, byId, element, quiet, reporting, say } from "./dom.js";
import { keptInput, searchBox } from "./forms.js";
import { labelOf, placeOf, state, wordsOf } from "./state.js";
import { otherChanges, outcome, reachInWords } from "./words.js";

const MOVES = [["Start earlier", "start", -1], ["Start later", "start", 1], ["End earlier", "end", -1], ["End later", "end", 1]];
const telling = (action) => reporting(byId("outcome"), action);

function chosenWords() {
  const { story, opened } = state;
  return { text: story.asked.text, markup: story.markup, start: opened.start, end: opened.end };
}

// `moveTo` gives the open mark other bounds, and `report` says in its panel what a correction did.
export function correctionForms(moveTo, report) {
  const reach = reachForm();
  const send = (entity, more) => telling(() => submit(entity, { ...reach.chosen(), ...more }, report));
  const pick = (entity) => button("Pick", send(entity), { ariaLabel: `Pick ${labelOf(entity)}` });
  const bounds = boundsForm((to) => moveTo(to).then(() => reach.ready), send);
  const noEntity = element("p", {}, button("It is no entity", send(null)));
  return {
    pick,
    reach: reach.form,
    others: [noEntity, searchBox("Search for another entity", "otherEntity", pick), bounds.form, newEntityForm(send)],
    draw: () => [reach, bounds].forEach((each) => each.draw()),
  };
}

// How far a correction reaches. For a rule, the service says whether case matters, and the user may overrule that.
function reachForm() {
  const option = (label, checked) => element("label", {}, element("input", { type: "radio", name: "reach", checked }), label);
  const always = option(" Always, in every text", Boolean(state.typed.always));
  const exact = element("label", {}, element("input", { type: "checkbox" }), " Only when it is spelt just so");
  const takes = element("small", { role: "status" });
  const rule = element("div", { className: "rule" }, exact, takes);
  let [place, found] = [null, null];
  const fill = telling(async () => {
    rule.hidden = !(state.typed.always = always.control.checked);
    if (!rule.hidden && place !== placeOf(state.opened)) {
      const asked = (place = placeOf(state.opened));
      [found, takes.textContent, exact.control.disabled] = [null, "", true];
      const reply = await call("workbench/reach", { body: chosenWords() });
      if (asked !== place) return;
      [found, exact.control.checked, exact.control.disabled] = [reply, reply.exact_case, false];
    }
    if (found) takes.textContent = reachInWords(found, exact.control.checked);
  });
  const parts = [element("legend", {}, "A correction holds"), option(" Here, and in texts like this one", !state.typed.always), always, rule];
  const reach = {
    draw: () => (reach.ready = fill()),
    form: element("fieldset", { onchange: () => reach.draw() }, ...parts),
    chosen: () => ({ always: always.control.checked, exact_case: found && exact.control.checked }),
  };
  return reach;
}

function boundsForm(moveTo, send) {
  const first = state.opened;
  const moved = (side, step) => state.story.prose.moved(state.opened, side, step);
  // Other bounds have other candidates, and the buttons below those are to stay under the finger.
  const moveSteadily = async (to) => {
    const { top } = moves[0].getBoundingClientRect();
    await moveTo(to);
    byId("details-body").scrollTop += moves[0].getBoundingClientRect().top - top;
  };
  const moves = MOVES.map(([label, ...move]) => button(label, telling(() => moved(...move) && moveSteadily(moved(...move)))));
  const keep = first.title !== null && button(`Keep ${labelOf(first)} with these bounds`, send(first));
  const draw = () => {
    // A disabled button would lose the keyboard's focus.
    MOVES.forEach(([, ...move], number) => (moves[number].ariaDisabled = !moved(...move)));
    if (keep) keep.disabled = placeOf(first) === placeOf(state.opened);
  };
  const hint = element("p", {}, quiet("Or select the right words in the text. Then pick their entity."));
  return { draw, form: folded("Change the bounds", element("div", { className: "moves" }, ...moves), element("p", {}, keep), hint) };
}

function newEntityForm(send) {
  const title = keptInput("newTitle", { value: wordsOf(state.opened), maxLength: 255 });
  const onsubmit = (event) => send({ title: title.value.trim() }, { is_new: true })(event);
  return folded("Make a new entity", element("form", { onsubmit },
    quiet("Search first. A new entity has no page, and is known only by your corrections."),
    element("label", {}, "Its title", title), element("button", {}, "Make it, and link to it")));
}

function folded(title, ...parts) {
  const ontoggle = ({ target }) => target.open && target.scrollIntoView({ block: "nearest" });
  return element("details", { ontoggle }, element("summary", {}, title), ...parts);
}

// `entity` is null for no entity.
async function submit(entity, how, report) {
  const { title = null, catalogue_id, catalogue } = entity ?? {};
  const [body, words] = [{ ...chosenWords(), title, catalogue_id, catalogue, ...how }, wordsOf(state.opened)];
  // The user may go on to another text or another mark meanwhile.
  const isStillOpen = () => state.opened && state.story.asked.text === body.text && placeOf(state.opened) === placeOf(body);
  const tell = (text, isError) => say(byId(isStillOpen() ? "outcome" : "report"), text, isError);
  const isOurs = ({ added }) => added.some(({ example, rule }) => (example ?? rule).title?.toLowerCase() === title?.toLowerCase());
  tell("Correcting…");
  const done = await change("corrections", { body }, isOurs, tell).catch((error) => tell(error.message, true));
  if (!done) return;
  const sentences = outcome(done, words, isStillOpen() && done.changes && state.opened);
  if (!isStillOpen()) return tell(sentences, done.holds === false);
  report(sentences, done.holds === false, done.changes && otherChanges(done.changes.filter(({ start, end }) => end <= body.start || body.end <= start)));
  byId("details").focus({ preventScroll: true });
}
