// Bars over time. A period with no documents is a gap, and each bar tells its values when pointed at.
import { element, quiet, table } from "../dom.js";

const DAYS = { day: 1, week: 7, month: 30.44, year: 365.25 };
const DAY_MS = 86_400_000;

export const count = (number) => number.toLocaleString("en");
export const percent = (share) => `${Math.round(100 * share)}%`;

function shape(tag, attributes, ...children) {
  const made = document.createElementNS("http://www.w3.org/2000/svg", tag);
  for (const [name, value] of Object.entries(attributes)) made.setAttribute(name, value);
  made.append(...children);
  return made;
}

// Each of the `series` is { label, className, of(row) }. Their values are stacked.
export function plot(title, allRows, period, series, format = count) {
  const rows = allRows.filter((row) => row.period);
  const caption = element("figcaption", {}, `${title}, by ${period}`);
  if (!rows.length) return element("figure", {}, caption, quiet("No document has a date, so there is nothing to plot."));
  const slot = (row) => Math.round((Date.parse(row.period) - Date.parse(rows[0].period)) / DAY_MS / DAYS[period]);
  const highest = Math.max(...rows.map((row) => series.reduce((sum, { of }) => sum + of(row), 0))) || 1;
  const bars = rows.flatMap((row) => {
    let top = 1;
    return series.map(({ label, className = "", of }) => {
      const height = of(row) / highest;
      const place = { x: slot(row) + 0.08, y: (top -= height), width: 0.84, height, class: className };
      return shape("rect", place, shape("title", {}, `${row.period}: ${format(of(row))} ${label}`));
    });
  });
  const frame = { viewBox: `0 0 ${slot(rows.at(-1)) + 1} 1`, preserveAspectRatio: "none", role: "img", "aria-label": caption.textContent };
  const axis = (className, ...labels) => element("div", { className }, ...labels.map((label) => element("span", {}, label)));
  const legend = series.length > 1 && element("div", { className: "legend row" }, ...series.map(({ label, className }) => element("span", { className }, label)));
  const dates = new Set([rows[0].period, rows.at(-1).period]);
  const drawn = element("div", { className: "plot" }, axis("axis upright", format(highest), "0"), shape("svg", frame, ...bars), axis("axis", ...dates), legend);
  const numbers = table(["from", ...series.map(({ label }) => label)], rows.map((row) => [row.period, ...series.map(({ of }) => format(of(row)))]));
  return element("figure", {}, caption, drawn, element("details", {}, element("summary", {}, "The numbers"), element("div", { className: "wide" }, numbers)));
}
