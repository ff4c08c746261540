// These small forms serve several parts of the page.
import { call, token } from "./api.js";
import { element, message, quiet, reporting, say, typeTag } from "./dom.js";
import { nameOf } from "./state.js";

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

export const entityLink = (entity) => element("a", { href: `#entity=${encodeURIComponent(nameOf(entity))}` }, entity.title);

export const mentionLink = (phrase, label = phrase) => element("a", { href: `#mention=${encodeURIComponent(phrase)}` }, label);

function entitySummary(entity) {
  return element("div", {}, entityLink(entity), " ", typeTag(entity.type), entity.description && element("div", {}, quiet(entity.description)));
}

// `action` gives what goes beside each entity that is found.
export function searchBox(label, action = () => null) {
  const input = element("input", { type: "search", maxLength: 300, autocomplete: "off" });
  const [found, status] = [element("ul", { className: "choices" }), message()];
  const search = reporting(status, async () => {
    const text = input.value.trim();
    const entities = text ? await call(`search?${new URLSearchParams({ text, top_k: 8 })}`) : [];
    if (text !== input.value.trim()) return;
    found.replaceChildren(...entities.map((entity) => element("li", {}, entitySummary(entity), action(entity))));
    say(status, text && !entities.length ? "No entity has such a name." : "");
  });
  let timer;
  input.oninput = () => {
    clearTimeout(timer);
    timer = setTimeout(search, TYPING_PAUSE_MS);
  };
  return element("form", { onsubmit: search }, element("label", {}, label, input), status, found);
}
