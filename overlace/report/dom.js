// Building elements. Names reach the page only as text nodes, so none can become markup.

const SVG_TAGS = new Set(["svg", "g", "circle", "rect", "path", "text", "title", "svg-a"]);
const LISTED = 8; // items, before "and N more"
const LISTED_NEXT = 200;
const DIGITS = 3; // as in content.py

// An attribute whose value is a function becomes a listener: { click: handler }.
function element(tag, attributes = {}, ...children) {
  const made = SVG_TAGS.has(tag)
    ? document.createElementNS("http://www.w3.org/2000/svg", tag.replace("svg-", ""))
    : document.createElement(tag);
  for (const [key, value] of Object.entries(attributes)) {
    if (typeof value === "function") made.addEventListener(key, value);
    else if (value !== null && value !== false) made.setAttribute(key, value);
  }
  for (const child of children.flat(Infinity)) if (child || child === 0) made.append(child);
  return made;
}

const button = (text, click, attributes = {}) =>
  element("button", { type: "button", click, ...attributes }, text);
const paragraph = (...children) => element("p", {}, children);
const note = (...children) => element("p", { class: "quiet" }, children);
const swatch = (colour, ...text) => element("span", {}, element("i", { style: `background: ${colour}` }), text);

const range = (length) => Array.from({ length }, (_, at) => at);
const whole = (number) => number.toLocaleString("en");
const capital = (text) => text.charAt(0).toUpperCase() + text.slice(1);
const plural = (noun) => (noun.endsWith("y") ? `${noun.slice(0, -1)}ies` : `${noun}s`);
const counted = (number, noun) => `${whole(number)} ${number === 1 ? noun : plural(noun)}`;
const percent = (share) =>
  share > 0.99 && share < 1 ? "over 99%" : share.toLocaleString("en", { style: "percent", maximumSignificantDigits: 2 });

// A measure is rounded. A value that the user gave is `exact`.
function valueText(value, exact = false) {
  if (value === null) return "";
  if (typeof value === "boolean") return value ? "yes" : "no";
  if (typeof value !== "number" || exact) return String(value);
  const small = !Number.isInteger(value) && Math.abs(value) < 100;
  return small ? value.toPrecision(DIGITS) : whole(Math.round(value));
}

// The first few items, and a button for more. `absent` counts those that the page does not hold.
function list(items, show, absent = 0, count = LISTED) {
  const shown = Array.from(items.slice(0, count), show);
  const line = element("span", {}, shown.map((item, at) => [at ? " · " : "", item]));
  const rest = `and ${whole(items.length - shown.length + absent)} more`;
  function lengthen() {
    const longer = list(items, show, absent, count + LISTED_NEXT);
    line.replaceWith(longer);
    longer.querySelectorAll("a")[count]?.focus(); // the button that had the focus is gone
  }
  if (items.length > count) line.append(" ", button(rest, lengthen, { class: "more" }));
  else if (absent) line.append(" ", rest);
  return line;
}

// Terms, each with its meaning and perhaps a value.
function terms(entries) {
  const rows = entries.map(({ title, about, value, exact }) =>
    element("div", {},
      element("dt", {}, capital(title), value !== undefined && [": ", valueText(value, exact)]),
      about && element("dd", {}, about)));
  return rows.length ? element("dl", {}, rows) : "";
}
