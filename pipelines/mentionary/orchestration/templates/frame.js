// Airflow holds these pages in a frame, which has its origin.
const outer = parent.document;

// Airflow's own switch sets a class on its page.
function followTheme() {
  const names = [...outer.documentElement.classList, localStorage.getItem("theme")];
  document.documentElement.style.colorScheme = names.find((name) => name === "dark" || name === "light") ?? "";
}

// A link in the frame can neither leave it nor open a tab, so Airflow's page follows one like it.
function followOutside(event) {
  const link = event.target.closest("a[href]");
  const wantsTab = event.button === 1 || event.ctrlKey || event.metaKey || event.shiftKey;
  if (!link || event.button > 1 || !(link.target || wantsTab)) return;
  event.preventDefault();
  const target = wantsTab ? "_blank" : link.target;
  Object.assign(outer.createElement("a"), { href: link.href, target, rel: "noreferrer" }).click();
}

// On a narrow screen a row is a card, whose cells carry their columns' headings.
function labelCells() {
  for (const cell of document.querySelectorAll("td")) {
    const heading = cell.closest("table").tHead?.rows[0].cells[cell.cellIndex].textContent.trim();
    if (heading && !cell.matches(".title")) cell.dataset.label = heading;
    cell.classList.toggle("empty", !cell.textContent.trim());
  }
}

followTheme();
if (parent !== window) {
  new MutationObserver(followTheme).observe(outer.documentElement, { attributeFilter: ["class"] });
  addEventListener("click", followOutside);
  addEventListener("auxclick", followOutside);
}
addEventListener("DOMContentLoaded", labelCells);
addEventListener("submit", (event) => event.target.setAttribute("aria-busy", "true"));
// Back and reload must ask what is true now: neither show a kept page, nor send a refused form again.
addEventListener("pageshow", (event) => event.persisted && location.reload());
history.replaceState(null, "");
