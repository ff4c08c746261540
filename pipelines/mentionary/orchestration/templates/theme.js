// Airflow's own switch sets a class on its page, which holds this one in a frame.
const outer = parent.document.documentElement;
function followTheme() {
  const chosen = [...outer.classList, localStorage.getItem("theme")].find((name) => name === "dark" || name === "light");
  document.documentElement.style.colorScheme = chosen ?? "";
}
if (parent !== window) new MutationObserver(followTheme).observe(outer, { attributeFilter: ["class"] });
followTheme();
