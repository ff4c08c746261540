// This module joins the page's parts, and starts it.
import { call, token } from "./api.js";
import { isChanging } from "./changing.js";
import { close, drawDetails, open, openBounds, report } from "./details.js";
import { byId, onKey, reporting, say } from "./dom.js";
import { tokenForm } from "./forms.js";
import { showStory, watchReleases } from "./linking.js";
import { drawMarks, selectedBounds } from "./marks.js";
import { arrive, keptForm, leave, restore } from "./places.js";
import { asking, redraw, staleness, state, wordsOf } from "./state.js";
import { drawEntities, showView } from "./views.js";
import { percent, summary } from "./words.js";

// A tap may end the selection before it counts as a click.
const SELECTION_LINGERS_MS = 500;
const telling = (action) => reporting(byId("report"), action);
let [started, lastFound, hiding] = [null, null, null];

// If this fails, the next press of Link tries it again.
async function start() {
  state.release = await call("release");
  asking.set({ threshold: keptForm().threshold ?? state.release.threshold });
  byId("history-link").hidden = !state.release.takes_corrections;
  offerToken();
  redraw();
  await restore();
}

async function link() {
  say(byId("report"), "");
  await started;
  if (!state.release) await start();
  await showStory(asking.get());
}

function offerToken() {
  byId("unlocking").replaceChildren(state.release.takes_corrections && !token.get() ? tokenForm() : "");
}

function draw() {
  const { release, story, fault, isLinking } = state;
  const stale = staleness();
  byId("threshold-shown").value = percent(asking.get().threshold);
  if (release) byId("release").textContent = [release.wiki, `release ${release.release}`].filter(Boolean).join(", ");
  const status = isLinking ? "Linking…" : [fault, stale ?? (story && summary(story))].filter(Boolean).join(" ");
  Object.assign(byId("status"), { textContent: status, className: fault && !isLinking ? "error" : "" });
  document.body.classList.toggle("is-stale", Boolean(stale));
  drawMarks(open);
  drawDetails();
  drawEntities();
}

byId("asking").onsubmit = telling(link);
byId("asking").oninput = redraw;
for (const id of ["markup", "spot", "threshold"]) byId(id).onchange = telling(() => state.story && link());
onKey(byId("text"), ({ key, ctrlKey, metaKey }) => key === "Enter" && (ctrlKey || metaKey), () => byId("asking").requestSubmit());
onKey(byId("details"), ({ key }) => key === "Escape", close);
byId("close").onclick = close;
byId("skip").onclick = () => byId("find").focus();

byId("finding").onsubmit = reporting(byId("find-status"), async () => {
  lastFound = state.story.prose.find(byId("find").value, lastFound?.start);
  say(byId("find-status"), lastFound ? "" : "The text has no such words.");
  if (lastFound) await openBounds(lastFound);
});
byId("find").oninput = () => (lastFound = null);

document.onselectionchange = () => {
  const [bounds, offer] = [selectedBounds(), byId("selected")];
  clearTimeout(hiding);
  if (!bounds) return void (hiding = setTimeout(() => (offer.hidden = true), SELECTION_LINGERS_MS));
  const onclick = telling(async () => {
    await openBounds(bounds);
    getSelection().removeAllRanges();
    offer.hidden = true;
  });
  Object.assign(offer, { hidden: false, textContent: `Link “${wordsOf(bounds)}”`, onclick });
};
byId("selected").onpointerdown = (event) => event.preventDefault(); // or a mouse would end the selection

// Even a link to the view that is shown is a step, since it closes the open mark's panel.
document.onclick = (event) => {
  const anchor = event.target.closest("a[href^='#']");
  if (!anchor || event.ctrlKey || event.metaKey || event.shiftKey || !state.release) return;
  event.preventDefault();
  history.pushState(null, "", anchor.hash);
  telling(() => arrive())();
};
addEventListener("popstate", telling(() => state.release && arrive()));
addEventListener("pagehide", leave);
document.addEventListener("visibilitychange", leave); // a phone may discard a tab that is out of sight
addEventListener("shown", draw);
addEventListener("released", ({ detail }) => {
  if (detail.isOthers) report("");
  if (!document.activeElement.matches("#view input")) showView();
});
addEventListener("token", () => {
  offerToken();
  if (state.opened) open(state.opened, true);
  if (!token.get()) say(byId(state.opened ? "outcome" : "report"), "The token is no longer right. Enter it again.", true);
  showView();
});

asking.set(keptForm());
started = telling(start)();
watchReleases(() => isChanging);
