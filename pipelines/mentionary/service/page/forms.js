// These small forms serve several parts of the page.
import { call, token } from "./api.js";
import { element, message, quiet, reporting, say, typeTag } from "./dom.js";
import { labelOf, nameOf, state } from "./state.js";

const TYPING_PAUSE_MS = 200;

export function tokenForm() {
  const input = element("input", { type: "password", autocomplete: "off", required: true });
  const status = message();
  const onsubmit = reporting(status, async () => {
    await call("history?limit=1", { secret: input.value.trim() });
    token.set(input.value.trim());
  });
  const label = element("label", {}, "Token, to correct links ", input);
  return element("form", { className: "row notice", onsubmit }, label, element("button", {}, "Unlock"), status);
}

export const entityLink = (entity, label = labelOf(entity)) => element("a", { href: `#entity=${encodeURIComponent(nameOf(entity))}` }, label);

export const mentionLink = (phrase, label = phrase) => element("a", { href: `#mention=${encodeURIComponent(phrase)}` }, label);

// An input that has its text again after a reload, or after Back.
export function keptInput(name, properties) {
  const input = element("input", properties);
  input.value = state.typed[name] ?? input.value;
  input.addEventListener("input", () => (state.typed[name] = input.value));
  return input;
}

function entitySummary(entity) {
  return element("div", {}, entityLink(entity), " ", typeTag(entity.type), entity.description && element("div", {}, quiet(entity.description)));
}

// Those that have been begun, so that a place can be restored once their results are there.
export const searches = new Set();

// `action` gives what goes beside each entity that is found.
export function searchBox(label, name, action = () => null) {
  const input = keptInput(name, { type: "search", maxLength: 300, autocomplete: "off" });
  const [found, status] = [element("ul", { className: "choices" }), message()];
  const search = reporting(status, async () => {
    const text = input.value.trim();
    found.inert = true; // they are of an earlier search
    const entities = text ? await call(`search?${new URLSearchParams({ text, top_k: 8 })}`) : [];
    if (text !== input.value.trim()) return;
    found.inert = false;
    found.replaceChildren(...entities.map((entity) => element("li", {}, entitySummary(entity), action(entity))));
    say(status, text && !entities.length ? "No entity has such a name." : "");
  });
  let timer;
  const searchInView = async (event) => {
    clearTimeout(timer);
    await search(event);
    form.scrollIntoView({ block: "nearest" });
  };
  const form = element("form", { onsubmit: searchInView }, element("label", {}, label, input), status, found);
  input.oninput = () => {
    clearTimeout(timer);
    timer = setTimeout(searchInView, TYPING_PAUSE_MS);
  };
  if (input.value) {
    const again = search().then(() => searches.delete(again));
    searches.add(again);
  }
  return form;
}
