// The address says what is shown. Whatever fails leaves its message, and nothing that is out of date.
import { callWithToken, token } from "../api.js";
import { byId, say } from "../dom.js";
import { count } from "./plots.js";
import { relinked, VIEWS } from "./views.js";

const REFUSALS = { 403: "This service shows no archive. Whoever runs it has to give it a token first." };
let latest = 0;
let isActing = false;

async function show(news = "", isError = false) {
  const turn = ++latest;
  const fields = { view: "entities", ...Object.fromEntries(new URLSearchParams(location.hash.slice(1))) };
  byId("unlocking").hidden = Boolean(token.get());
  byId("tabs").hidden = !token.get();
  if (!token.get()) return present(null, [], news, isError);
  for (const tab of byId("tabs").children) tab.ariaCurrent = tab.hash === `#view=${fields.view}` ? "page" : null;
  byId("shown").ariaBusy = "true";
  say(byId("status"), `${news} Loading…`);
  try {
    const status = await callWithToken("archive/status");
    const parts = await (VIEWS.get(fields.view) ?? VIEWS.get("entities"))({ fields, status, act });
    if (turn === latest) present(status, parts, news, isError);
  } catch (error) {
    const cause = REFUSALS[error.status] ?? error.message;
    if (turn === latest) token.get() ? present(null, [], `${news} ${cause}`, true) : show(cause, true);
  }
}

function present(status, parts, news, isError) {
  const dates = status?.first_day ? `, ${status.first_day} to ${status.last_day}` : "";
  const hadFocus = byId("shown").contains(document.activeElement);
  byId("summary").textContent = status ? `${count(status.documents)} documents${dates}` : "";
  byId("behind").hidden = status?.is_current ?? true;
  byId("shown").replaceChildren(...parts.filter(Boolean));
  byId("shown").ariaBusy = "false";
  if (hadFocus) byId("shown").focus({ preventScroll: true });
  say(byId("status"), news, isError);
}

// Returns a handler that does one thing at a time, and then shows the archive as it is, whether or not that went well.
const act = (action) => async () => {
  if (isActing) return;
  isActing = true;
  say(byId("status"), "Working…");
  const outcome = await Promise.resolve().then(action).then((news) => [news ?? "", false], (error) => [error.message, true]);
  await show(...outcome);
  isActing = false;
};

byId("unlocking").onsubmit = (event) => {
  event.preventDefault();
  token.set(byId("token").value.trim());
  event.target.reset();
  show();
};
byId("relink").onclick = act(relinked);
addEventListener("hashchange", () => show());
addEventListener("pageshow", () => show()); // also after Back from the workbench, where a correction may have been made
