// A drawing of entities and their links. They sit on two arcs, a line of text apart, so that every
// one is named and no layout is needed. Members of one group are side by side in the page's order.

const MOST_DRAWN = 64;
const COLOURS = ["#0072b2", "#e69f00", "#009e73", "#cc79a7", "#56b4e9", "#d55e00"];
const GREY = "#9aa3ad";
const [WIDTH, HALF_ACROSS, LEAST_PITCH, MOST_PITCH, USUAL_HEIGHT] = [580, 125, 14, 44, 300];
const MOST_LETTERS = 22;

const shortened = (name) => (name.length > MOST_LETTERS ? `${name.slice(0, MOST_LETTERS - 1)}…` : name);

// The legend of a drawing whose dots have the colours of these groups, in turn.
const groupKeys = (family, groups) =>
  element("p", { class: "keys" }, groups.map((group, at) => swatch(COLOURS[at], family.link(group))), swatch(GREY, "others"));

// Seats from the top down, on the left (side -1) or on the right (side 1).
function arc(nodes, side, height) {
  return nodes.map((node, at) => {
    const down = (2 * at + 1) / nodes.length - 1;
    return { ...node, side, x: side * HALF_ACROSS * Math.sqrt(1 - 0.9 * down * down), y: (down * height) / 2 };
  });
}

// A node has a name, an href and a colour, and may be large or square. Links are pairs of places
// among the nodes. `split` of them go on the right, and `centre` puts the last in the middle.
function drawing(nodes, links, caption, { centre = false, split } = {}) {
  const around = centre ? nodes.slice(0, -1) : nodes;
  split ??= Math.ceil(around.length / 2);
  const rows = Math.max(split, around.length - split);
  const height = Math.max(LEAST_PITCH * rows, Math.min(USUAL_HEIGHT, MOST_PITCH * rows));
  const seats = [...arc(around.slice(0, split), 1, height), ...arc(around.slice(split).reverse(), -1, height).reverse()];
  if (centre) seats.push({ ...nodes.at(-1), side: 0, x: 0, y: 0 });
  const lines = links.map((ends) => {
    const [a, b] = ends.map((at) => seats[at]);
    // A link between two on one arc bends inwards, so that it does not run through those between.
    const bend = a.side === b.side ? a.side * (12 + Math.abs(a.y - b.y) / 3) : 0;
    return element("path", { d: `M${a.x} ${a.y}Q${(a.x + b.x) / 2 - bend} ${(a.y + b.y) / 2} ${b.x} ${b.y}` });
  });
  const dots = seats.map(({ name, href, colour, large, square, side, x, y }, at) => {
    const light = (on) => () => links.forEach((ends, place) => lines[place].classList.toggle("lit", on && ends.includes(at)));
    const radius = large ? 7.5 : 5;
    // The tables give the keyboard the same links.
    return element("svg-a", { href, tabindex: -1, pointerenter: light(true), pointerleave: light(false) },
      element("title", {}, name),
      element("rect", { x: x - radius, y: y - radius, width: 2 * radius, height: 2 * radius, rx: square ? 0 : radius, fill: colour }),
      side !== 0 && element("text", { x: x + 11 * side, y, "text-anchor": side > 0 ? "start" : "end" }, shortened(name)));
  });
  return element("figure", { class: "drawing" },
    element("svg", { viewBox: `${-WIDTH / 2} ${-height / 2 - 10} ${WIDTH} ${height + 20}`, role: "img", "aria-label": "A drawing of the links" },
      element("g", { "stroke-opacity": Math.min(1, Math.max(0.12, 150 / links.length)) }, lines), dots),
    element("figcaption", { class: "quiet" }, caption));
}
