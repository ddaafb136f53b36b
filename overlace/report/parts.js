// The sentences and tables that several views share.

const heading = (text) => element("h1", { tabindex: -1 }, text);
const block = (title, ...children) => element("section", { "aria-label": title }, element("h2", {}, title), children);
const beside = (left, right) => (left ? element("div", { class: "beside" }, left, element("div", {}, right)) : right);
const firstSentence = (text) => text.match(/^.*?\.(?= |$)/)?.[0] ?? text;
const entityColumn = (title, of = (row) => row) => ({ title, cell: (row) => ({ entities: [of(row)] }) });
const groupColumn = (family, title = family.noun, of = (row) => row) => ({ title, cell: (row) => ({ family, groups: [of(row)] }) });
const valueColumn = ({ values, title, about, exact }) => ({ title, about, exact, cell: (row) => values[row] });

// Why tables are not whole in a page that had no room for every entity.
const cutOf = (network) =>
  network.partial && `This page holds only the ${whole(network.length)} best-connected of ${whole(network.total)} entities.`;

// The way down from the whole network. Each step is a family and one of its groups.
function trail(network, steps) {
  return element("nav", { class: "trail", "aria-label": "Trail" },
    element("a", { href: "#/" }, network.name), steps.map(([family, group]) => [" › ", family.link(group)]));
}

// A cell, or a piece of a sentence, as content.py gives it.
function cellOf(value, network) {
  if (Array.isArray(value)) return value.map((part) => cellOf(part, network));
  if (value?.entity !== undefined) return { entities: [value.entity] };
  return value?.family ? { family: network.family(value.family), groups: [value.group] } : value;
}

function findings(network, section) {
  const linked = (piece) => (piece.entities ? network.link(piece.entities[0]) : piece.family?.link(piece.groups[0]) ?? piece);
  return cellOf(section.findings, network).map((said) => paragraph([said].flat().map(linked)));
}

function sectionTable(network, { columns, ...rest }) {
  return table(network, { ...rest, columns: columns.map((column, at) => ({ ...column, cell: (row) => cellOf(row[at], network) })) });
}

function groupsTable(family, rows, options) {
  const members = (group) => ({ entities: family.members().row(group), absent: family.absent?.[group] });
  const columns = [
    groupColumn(family),
    { title: "size", cell: (group) => family.size(group) },
    ...family.columns.map(valueColumn),
    family.hasReasons && { title: "main reason", cell: (group) => family.reasons[group]?.[0][0] ?? null },
    family.leads && { title: family.leadersTitle, about: family.leader, cell: (group) => ({ entities: family.leaders(group) }) },
    { title: "members", cell: members },
  ];
  return table(family.network, { rows, columns, cut: cutOf(family.network), ...options });
}

const BROKERAGE =
  "It grows with an entity's links to each of two communities, with their sizes, and with its share of all that joins them. " +
  "A neighbour who is in no community counts for the nearest.";

// Rows are places in `network.bridges`.
function bridgesTable(network, rows, options) {
  const { bridges } = network;
  const side = (title, groups, counts) =>
    [groupColumn(bridges.family, title, (row) => groups[row]), { title: `${bridges.noun}s to the ${title}`, cell: (row) => counts[row] }];
  const columns = [
    { title: "rank", about: "Among all the network's bridges. Equals share a rank.", cell: (row) => bridges.rank[row] },
    entityColumn("name", (row) => bridges.entity[row]),
    { title: "brokerage", about: BROKERAGE, cell: (row) => bridges.brokerage[row] },
    ...side("first", bridges.first, bridges.firstLinks),
    ...side("second", bridges.second, bridges.secondLinks),
    { title: "share", about: "Of all the paths of two steps between the first and the second.", cell: (row) => bridges.share[row] },
  ];
  const cut = bridges.partial && `This page holds only the first ${whole(bridges.entity.length)} of ${counted(bridges.total, "bridge")}.`;
  return table(network, { title: "Bridges", rows, columns, cut, ...options });
}

const colourOf = (network, entity) => network.colouring?.keys[network.colouring.kinds[entity]].colour;
const entityNode = (network, entity, colour, large) =>
  ({ name: network.names[entity], href: network.address(entity), colour: colourOf(network, entity) ?? colour, large });
