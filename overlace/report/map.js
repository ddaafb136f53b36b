// A map: the discs, routes and labels that families.py has placed. Each disc is a link to its group,
// whose own page has the map of its parts.

const LABEL_LINE = 13; // as in families.py
const [LEAST_OPEN_RADIUS, LEAST_LISTING_RADIUS] = [12, 85];
const MOST_KEYS = 13;

// The attribute whose colours the reader has chosen, if any, for the map and the drawings.
function colourChoice(network) {
  const offered = network.attributes.filter((attribute) => attribute.keys);
  if (!offered.length) return "";
  function change({ target }) {
    network.colouring = offered[target.selectedIndex - 1];
    dispatchEvent(new Event("recolour"));
  }
  const options = offered.map((attribute) => element("option", { selected: attribute === network.colouring }, attribute.title));
  return element("p", { class: "keys" },
    element("label", { class: "choice" }, "Colour by ", element("select", { change }, element("option", {}, "group"), options)),
    network.colouring?.keys.map(({ text, colour }) => swatch(colour, text)));
}

// A disc as a pie of its members' values.
function pie(family, group, [x, y, r]) {
  const { keys, kinds } = family.network.colouring;
  const members = family.members().row(group);
  const rim = (count) => [Math.sin, Math.cos].map((part, axis) => [x, y][axis] + r * part((2 * Math.PI * count) / members.length));
  let start = 0;
  return [...Map.groupBy(members, (entity) => kinds[entity])].sort(([a], [b]) => a - b).map(([kind, { length }]) => {
    const [from, middle, to] = [start, start + length / 2, (start += length)].map(rim); // one arc cannot close
    return element("path", { d: `M${x},${y}L${from}A${r},${r} 0 0 0 ${middle}A${r},${r} 0 0 0 ${to}`, fill: keys[kind].colour });
  });
}

// A group's circle with those of its parts inside, down to the communities or as far as there is room.
function circles(family, group, circle, colour, depth = 0) {
  const [[cx, cy, r], { colouring }] = [circle, family.network];
  const isLowest = r < LEAST_OPEN_RADIUS || (family.noun === "community" && (depth > 0 || colouring));
  const plan = !isLowest && family.below?.plans[group];
  if (!plan && colouring) return pie(family, group, circle);
  const scale = plan && r / plan.reach;
  return [
    element("circle", { class: depth ? "part" : "rim", cx, cy, r, fill: colour, stroke: !depth && colour }),
    plan && plan.discs.map(([x, y, radius], at) =>
      plan.groups[at] >= 0 && circles(family.below, plan.groups[at], [cx + scale * x, cy + scale * y, scale * radius], colour, depth + 1)),
  ];
}

function disc(family, group, circle) {
  const [cx, cy, r] = circle;
  return element("svg-a", { href: family.address(group), class: "disc" },
    element("title", {}, `${family.name(group)}, ${counted(family.size(group), "member")}`),
    element("circle", { cx, cy, r, fill: "white" }),
    circles(family, group, circle, family.network.colouring ? GREY : family.colour(group)));
}

// A roomy disc that has no parts lists its members under its name.
function label({ lines, middle: [x, y], pointer }, family, group, radius) {
  const { network } = family;
  const rows = radius < LEAST_LISTING_RADIUS || family.below?.plans[group] ? 0 : Math.floor((1.3 * radius) / LABEL_LINE) - lines.length;
  const members = rows > 0 ? network.busiest(family.members().row(group)).slice(0, rows).map((entity) => shortened(network.names[entity])) : [];
  if (members.length && members.length < family.size(group)) members.splice(-1, 1, `and ${whole(family.size(group) - members.length + 1)} more`);
  return element("svg-a", { href: family.address(group), tabindex: -1, "aria-hidden": true, class: "label" },
    pointer && element("path", { d: `M${pointer.join("L")}` }),
    [...lines, ...members].map((line, at, { length }) =>
      element("text", { x, y: y + LABEL_LINE * (at - (length - 1) / 2), class: at >= lines.length && "member" }, line)));
}

// The groups of a family that are parts of `parent`, or all of them if it has no level above.
function mapOf(family, parent = 0) {
  const { frame: [width, height], groups, discs, routes, labels, total } = family.plans[parent];
  const isHere = (at) => groups[at] >= 0;
  const most = Math.max(...routes.map(([, , links]) => links), 6);
  const lines = routes.filter(([a, b]) => isHere(a) && isHere(b)).map(([a, b, links]) =>
    element("path", {
      d: `M${discs[a].slice(0, 2)}L${discs[b].slice(0, 2)}`,
      "stroke-width": 1 + (groups.length > 30 ? 2 : 7) * (links / most) ** 0.7,
      "stroke-dasharray": !links && 3,
    }));
  const shown = groups.filter((group) => group >= 0);
  const keys = !family.above && shown.length <= MOST_KEYS && !family.network.colouring && shown.map((group) =>
    swatch(family.colour(group), family.link(group), ` ${whole(family.size(group))}`));
  return element("figure", { class: "map" },
    element("svg", { viewBox: `${-width / 2} ${-height / 2} ${width} ${height}`, "aria-label": `Map of the ${family.plural}` },
      element("g", { class: "routes" }, lines),
      groups.map((group, at) => isHere(at) && disc(family, group, discs[at])),
      labels.map((one) => isHere(one.disc) && label(one, family, groups[one.disc], discs[one.disc][2]))),
    element("figcaption", { class: "quiet" },
      keys && element("p", { class: "keys" }, keys),
      colourChoice(family.network),
      `Each disc is ${shown.length < total ? `one of the ${whole(shown.length)} largest of ${counted(total, family.noun)}` : `one ${family.noun}`}. `,
      family.network.colouring && `A pie divides a group's members by ${family.network.colouring.title}. `,
      lines.length > 0 && `Lines join the most closely linked${routes.some(([, , links]) => !links) ? ": dashed ones only through non-members" : ""}. `,
      element("span", { class: "hint" }, "Choose a disc to look inside it.")));
}
