// This module joins the page's parts, and starts it.
import { call, token } from "./api.js";
import { close, drawDetails, open, openBounds } from "./details.js";
import { byId, onKey, reporting, say } from "./dom.js";
import { tokenForm } from "./forms.js";
import { drawMarks, selectedBounds } from "./marks.js";
import { isLinked, redraw, showText, state } from "./state.js";
import { drawEntities, showView } from "./views.js";
import { percent } from "./words.js";

const status = byId("status");

// If this fails, the next press of Link tries it again.
async function start() {
  state.release = await call("release");
  byId("threshold").value = state.threshold = state.release.threshold;
  byId("history-link").hidden = !state.release.takes_corrections;
  offerToken();
  redraw();
  await showView();
}

function offerToken() {
  byId("unlocking").replaceChildren(state.release.takes_corrections && !token.get() ? tokenForm() : "");
}

function draw() {
  const { release, text, threshold } = state;
  byId("threshold-shown").value = percent(threshold);
  if (release) byId("release").textContent = [release.wiki, `release ${release.release}`].filter(Boolean).join(", ");
  if (text) say(status, `${text.links.filter(isLinked).length} of ${text.links.length} mentions linked.`);
  drawMarks(open);
  drawDetails();
  drawEntities();
}

byId("asking").onsubmit = byId("spot").onchange = reporting(status, async () => {
  say(status, "Linking…");
  if (!state.release) await start();
  await showText(Array.from(byId("text").value), byId("spot").value);
});
byId("threshold").oninput = ({ target }) => {
  state.threshold = target.valueAsNumber;
  redraw();
};
onKey(byId("text"), ({ key, ctrlKey, metaKey }) => key === "Enter" && (ctrlKey || metaKey), () => byId("asking").requestSubmit());
onKey(byId("details"), ({ key }) => key === "Escape", close);

document.onselectionchange = () => {
  const bounds = selectedBounds();
  byId("selected").hidden = !bounds;
  if (!bounds) return;
  byId("selected").textContent = `Link “${state.text.characters.slice(bounds.start, bounds.end).join("")}”`;
  byId("selected").onclick = reporting(status, () => openBounds(bounds).then(() => getSelection().removeAllRanges()));
};
byId("selected").onpointerdown = (event) => event.preventDefault(); // or the selection would be gone before the click

// The views lie under the open mark's panel, and on a phone below the text.
document.onclick = ({ target }) => {
  if (!target.closest("a[href^='#']")) return;
  if (state.opened) close();
  byId("browsing").scrollIntoView({ block: "nearest" });
};
addEventListener("hashchange", () => showView());
addEventListener("shown", draw);
addEventListener("token", () => {
  offerToken();
  if (state.opened) say(open(state.opened), token.get() ? "" : "The token is no longer right. Enter it again.", !token.get());
  showView();
});
reporting(status, start)();
