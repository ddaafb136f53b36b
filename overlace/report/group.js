// A group's page: a case file, which can be printed and handed on.

const MOST_THINGS = 24; // in a drawing
const REST = "This is no group. It gathers the components that are too small to be regions, and no link joins one to another.";

// The groups of another family that hold any of these members, those most like the group first.
function overlapping(other, members) {
  const held = other.holding(members);
  const likeness = (one) => held.get(one).length ** 2 / other.size(one);
  const rows = [...held.keys()].filter((one) => !other.holdsThings || held.get(one).length > 1);
  return { held, rows: rows.sort((a, b) => likeness(b) - likeness(a) || a - b) };
}

// A group, or else the region that is its only part, and so on down.
function lowestAlike(family, group) {
  const parts = family.parts(group);
  return parts.length === 1 && family.below.noun === "region" ? lowestAlike(family.below, parts[0]) : [family, group];
}

function membersDrawing(family, group, members) {
  const { network } = family;
  const things = !family.holdsThings && network.things;
  const shared = things ? overlapping(things, members).rows.slice(0, MOST_THINGS) : [];
  const drawn = members.slice(0, shared.length ? MOST_DRAWN / 2 : MOST_DRAWN).sort((a, b) => a - b);
  const several = (entity) => family.groups().size(entity) > 1;
  const parts = family.parts(group).sort((a, b) => family.below.size(b) - family.below.size(a)).slice(0, COLOURS.length);
  const partOf = (entity) => parts.findLastIndex((part) => family.below.has(part, entity));
  const colour = (entity) => (parts.length > 1 ? COLOURS[partOf(entity)] ?? GREY : COLOURS[several(entity) ? 1 : 0]);
  const nodes = [
    ...shared.map((one) => ({ name: things.name(one), href: things.address(one), colour: GREY, square: true })),
    ...drawn.map((entity) => entityNode(network, entity, colour(entity), family.isLeader(group, entity))),
  ];
  const links = network.linksAmong(drawn).map((ends) => ends.map((at) => at + shared.length));
  shared.forEach((one, place) => drawn.forEach((entity, at) => {
    if (things.has(one, entity)) links.push([place, at + shared.length]);
  }));
  const caption = [
    !network.colouring && parts.length > 1 && groupKeys(family.below, parts),
    colourChoice(network),
    drawn.length < members.length ? `The ${drawn.length} best-connected members` : "The members",
    network.links ? " and their links. " : ". ",
    shared.length > 0 && "Squares are what they share most. ",
    family.leads && `Large dots are the ${family.leadersTitle}. `,
    !network.colouring && parts.length < 2 && drawn.some(several) && `An orange dot is in another ${family.noun} too.`,
  ];
  return links.length > 0 && drawing(nodes, links, caption, { split: shared.length || undefined });
}

// What holds the members together, and what was measured.
function reasonsBlock(family, group, members, links) {
  const { network } = family;
  const reasons = (family.reasons[group] ?? []).map(([reason, count, expected]) =>
    element("li", {}, element("strong", {}, reason), `: ${counted(count, "member")}`,
      expected !== null && `, where chance would give ${expected < 1 ? "fewer than one" : valueText(expected)}`, "."));
  const pairs = (count) => (count * (count - 1)) / 2;
  const ends = members.reduce((sum, entity) => sum + network.degree(entity), 0);
  const said = links.length > 0 && !family.absent?.[group] && paragraph(
    `Links join ${whole(links.length)} of its ${counted(pairs(members.length), "pair")} of members `,
    `(${percent(links.length / pairs(members.length))}), against ${percent(network.links.total / pairs(network.total))} of all pairs in the network. `,
    `The members have ${counted(ends - 2 * links.length, "link")} to outsiders.`);
  const measures = family.columns.map((column) => ({ ...column, value: column.values[group] })).filter(({ value }) => value !== null);
  return [
    (said || reasons.length > 0) && block("Reasons", reasons.length > 0 && element("ul", {}, reasons), said),
    measures.length > 0 && block("Details", terms(measures)),
  ];
}

function membersTable(family, group, members, inside, cut) {
  const { network } = family;
  const others = (entity) => family.groups().row(entity).filter((other) => other !== group);
  const held = !family.holdsThings && network.things?.holding(members);
  const shared = (entity) => network.things.groups().row(entity).filter((thing) => held.get(thing).length > 1);
  const columns = [
    entityColumn("member"),
    ...network.attributes.map(valueColumn),
    family.ordered && { title: "leads", cell: (entity) => family.isLeader(group, entity) },
    network.links && { title: "links inside", cell: (entity) => inside.get(entity) },
    network.links && { title: "links in all", cell: (entity) => network.degree(entity) },
    held && { title: "shares with other members", cell: (entity) => ({ family: network.things, groups: shared(entity) }) },
    members.some((entity) => others(entity).length) && { title: `other ${family.plural}`, cell: (entity) => ({ family, groups: others(entity) }) },
  ];
  return table(network, { title: "Members", rows: members, columns, cut, pageSize: 20 });
}

// The bridges among its members, and for a community also those that join it from outside.
function ownBridges(family, group) {
  const { bridges, links } = family.network;
  const isMember = (entity) => family.has(group, entity);
  const joins = (row) => family === bridges.family && [bridges.first[row], bridges.second[row]].includes(group);
  const touches = (row) => !links || family.network.neighbours(bridges.entity[row]).some(isMember);
  const rows = range(bridges?.entity.length ?? 0).filter((row) => isMember(bridges.entity[row]) || (joins(row) && touches(row)));
  const about = `Members who join two communities${family === bridges?.family ? ", and others who join this one to another" : ""}.`;
  return rows.length > 0 && bridgesTable(family.network, rows, { about, pageSize: 6 });
}

// The rows of the sections' tables that name the group, such as those of its history.
function records(family, group) {
  const names = (cell) => (Array.isArray(cell) ? cell.some(names) : cell?.family === family.key && cell.group === group);
  return family.network.sections.flatMap((section) => section.tables).filter((content) => content.case).map((content) => {
    const rows = content.rows.filter(names);
    return rows.length > 0 && sectionTable(family.network, { ...content, title: content.case, rows });
  });
}

function overlapsTable(family, group, other, cut) {
  const { held, rows } = overlapping(other, family.members().row(group));
  const others = rows.filter((one) => other !== family || one !== group);
  const columns = [
    groupColumn(other),
    { title: "size", cell: (one) => other.size(one) },
    { title: "shared", cell: (one) => held.get(one).length },
    { title: "members in both", cell: (one) => ({ entities: held.get(one) }) },
  ];
  const title = other.holdsThings && other !== family ? "What its members share" : `${capital(other.plural)} that overlap it`;
  const about = other !== family && firstSentence(other.meaning);
  return others.length > 0 && table(family.network, { title, about, rows: others, columns, cut, pageSize: 6 });
}

function linksTable(network, members, links, cut) {
  const ends = (link) => link.map((at) => members[at]);
  const columns = ["between", "and"].map((title, side) => entityColumn(title, (link) => ends(link)[side]));
  return table(network, { title: "Links among the members", rows: links, columns: [...columns, ...network.linkColumns(ends)], cut });
}

function groupView(family, group) {
  const { network, above } = family;
  const members = network.busiest(family.members().row(group));
  const links = network.linksAmong(members);
  const inside = new Map(members.map((entity) => [entity, 0]));
  for (const at of links.flat()) inside.set(members[at], inside.get(members[at]) + 1);
  const ranked = members.toSorted((a, b) => inside.get(b) - inside.get(a));
  const cut = family.absent?.[group] > 0 && cutOf(network);
  const [lowest, parent] = lowestAlike(family, group);
  const [parts, below, isRest] = [lowest.parts(parent), lowest.below, family.rest === group];
  const mapped = family.noun === "region" && below?.plans[parent]?.groups.length > 1;
  const named = (entities) => paragraph(list(entities, (entity) => network.link(entity)));
  return [
    trail(network, family.ancestors(group)),
    element("div", { class: "heading" }, heading(family.name(group)), button("Print", () => print(), { class: "hint" })),
    note("One of ", element("a", { href: `#/${family.key}` }, counted(family.total, family.noun)),
      `, with ${counted(family.size(group), "member")}`, family.ids[group] && ` · id ${family.ids[group]}`),
    element("p", { class: "meaning" }, isRest ? REST : firstSentence(family.meaning)),
    beside(mapped ? mapOf(below, parent) : membersDrawing(family, group, ranked), [
      above && block("Part of", paragraph(list(family.parents[group], (parent) => above.link(parent)))),
      !isRest && family.leads && block(capital(family.leadersTitle), named(family.leaders(group)), note(family.leader)),
      !isRest && reasonsBlock(family, group, members, links),
    ]),
    parts.length > 0 && groupsTable(below, parts, { title: "Parts" }),
    membersTable(family, group, ranked, inside, cut),
    ownBridges(family, group),
    records(family, group),
    [...new Set([network.things, family, ...network.kinds])].map((other) =>
      other && !(family.main && other.main && other !== family) && overlapsTable(family, group, other, cut)),
    links.length > 0 && linksTable(network, members, links, cut),
  ];
}
