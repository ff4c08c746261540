// Users' text and titles only ever become text nodes.
export const byId = (id) => document.getElementById(id);

export const pause = (milliseconds) => new Promise((resolve) => setTimeout(resolve, milliseconds));

export function element(tag, properties, ...children) {
  const made = Object.assign(document.createElement(tag), properties);
  made.append(...children.filter((child) => child || child === 0));
  return made;
}

export const quiet = (...children) => element("small", { className: "quiet" }, ...children);
export const button = (label, onclick, more) => element("button", { type: "button", onclick, ...more }, label);
export const message = () => element("p", { role: "status" });
export const typeTag = (type) => type && element("span", { className: `tag ${typeClass(type)}` }, type);
export const typeClass = (type) => (["person", "organisation", "place", "concept"].includes(type) ? type : "other");

export function table(headings, rows) {
  const row = (tag, cells) => element("tr", {}, ...cells.map((cell) => element(tag, {}, cell)));
  return element("table", {}, row("th", headings), ...rows.map((cells) => row("td", cells)));
}

export function onKey(target, matches, action) {
  target.addEventListener("keydown", (event) => {
    if (!matches(event)) return;
    event.preventDefault();
    action();
  });
}

export function say(place, text, isError = false) {
  Object.assign(place, { textContent: text, className: isError ? "error" : "" });
  if (isError) place.scrollIntoView({ block: "nearest" });
}

// Returns a handler whose failure is told in the place beside it.
export const reporting = (place, action) => async (event) => {
  event?.preventDefault();
  try {
    await action();
  } catch (error) {
    say(place, error.message, true);
  }
};
