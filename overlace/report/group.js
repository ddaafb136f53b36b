// A group's page: a case file, which can be printed and handed on.

import { button, capital, counted, element, list, note, paragraph, percent, range, terms, valueText, whole } from "./dom.js";
import { COLOURS, GREY, MOST_DRAWN, drawing } from "./drawing.js";
import { colourChoice, mapOf } from "./map.js";
import { beside, block, bridgesTable, cutOf, entityColumn, entityNode, firstSentence, groupColumn } from "./parts.js";
import { groupsTable, heading, pluralTitle, sectionTable, trail, valueColumn } from "./parts.js";
import { table } from "./table.js";

const MOST_THINGS = 24; // in a drawing

// The groups of another family that hold any of these members, those most like the group first.
function overlapping(other, members) {
  const held = other.holding(members);
  const likeness = (one) => held.get(one).length ** 2 / other.size(one);
  const rows = [...held.keys()].filter((one) => !other.holdsThings || held.get(one).length > 1);
  return { held, rows: rows.sort((a, b) => likeness(b) - likeness(a) || a - b) };
}

// The map of a group's parts. If its only part is a region, the map is of that one's parts.
function partsMap(below, group) {
  const parts = below?.plans[group]?.groups ?? [];
  if (parts.length === 1 && below.noun === "region") return partsMap(below.below, parts[0]);
  return parts.length > 1 && mapOf(below, group);
}

function membersDrawing(family, group, members) {
  const { network } = family;
  const things = !family.holdsThings && network.things;
  const shared = things ? overlapping(things, members).rows.slice(0, MOST_THINGS) : [];
  const drawn = members.slice(0, shared.length ? MOST_DRAWN / 2 : MOST_DRAWN).sort((a, b) => a - b);
  const several = (entity) => family.groups().size(entity) > 1;
  const nodes = [
    ...shared.map((one) => ({ name: things.name(one), href: things.address(one), colour: GREY, square: true })),
    ...drawn.map((entity) => entityNode(network, entity, COLOURS[several(entity) ? 1 : 0], family.isLeader(group, entity))),
  ];
  const links = network.linksAmong(drawn).map((ends) => ends.map((at) => at + shared.length));
  shared.forEach((one, place) => drawn.forEach((entity, at) => {
    if (things.has(one, entity)) links.push([place, at + shared.length]);
  }));
  const caption = [
    colourChoice(network),
    drawn.length < members.length ? `The ${drawn.length} best-connected members` : "The members",
    network.links ? " and their links. " : ". ",
    shared.length > 0 && "Squares are what they share most. ",
    family.leads && `Large dots are the ${family.leadersTitle}. `,
    !network.colouring && drawn.some(several) && `An orange dot is in another ${family.noun} too.`,
  ];
  return links.length > 0 && drawing(nodes, links, caption, { split: shared.length || undefined });
}

// What holds the members together, and what was measured.
function reasonsBlock(family, group, members, links) {
  const { network } = family;
  const reasons = (family.reasons[group] ?? []).map(([reason, count, expected]) =>
    element("li", {}, element("strong", {}, reason), `: ${counted(count, "member")}`,
      expected !== null && `, where chance would give ${expected < 0.01 ? "almost none" : valueText(expected)}`, "."));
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
  return table(network, { title: "Members", rows: members, columns, cut });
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
  const title = other.holdsThings && other !== family ? "What its members share" : `${pluralTitle(other)} that overlap it`;
  const about = other !== family && firstSentence(other.meaning);
  return others.length > 0 && table(family.network, { title, about, rows: others, columns, cut, pageSize: 6 });
}

function linksTable(network, members, links, cut) {
  const ends = (link) => link.map((at) => members[at]);
  const columns = ["between", "and"].map((title, side) => entityColumn(title, (link) => ends(link)[side]));
  return table(network, { title: "Links among the members", rows: links, columns: [...columns, ...network.linkColumns(ends)], cut });
}

export function groupView(family, group) {
  const { network, above, below } = family;
  const members = network.busiest(family.members().row(group));
  const links = network.linksAmong(members);
  const inside = new Map(members.map((entity) => [entity, 0]));
  for (const at of links.flat()) inside.set(members[at], inside.get(members[at]) + 1);
  const ranked = members.toSorted((a, b) => inside.get(b) - inside.get(a));
  const cut = family.absent?.[group] > 0 && cutOf(network);
  const parts = family.parts(group);
  const map = partsMap(below, group);
  const drawn = membersDrawing(family, group, ranked);
  const named = (entities) => paragraph(list(entities, (entity) => network.link(entity)));
  return [
    trail(network, family.ancestors(group)),
    element("div", { class: "heading" }, heading(family.name(group)), button("Print", () => print(), { class: "hint" })),
    note("One of ", element("a", { href: `#/${family.key}` }, counted(family.total, family.noun)),
      `, with ${counted(family.size(group), "member")}`, family.ids[group] && ` · id ${family.ids[group]}`),
    element("p", { class: "meaning" }, firstSentence(family.meaning)),
    beside(map || drawn, [
      above && block("Part of", paragraph(list(family.parents[group], (parent) => above.link(parent)))),
      family.leads && block(capital(family.leadersTitle), named(family.leaders(group)), note(family.leader)),
      reasonsBlock(family, group, members, links),
    ]),
    parts.length > 0 && groupsTable(below, parts, { title: "Parts" }),
    map && family.noun !== "region" && drawn,
    membersTable(family, group, ranked, inside, cut),
    ownBridges(family, group),
    records(family, group),
    [...new Set([network.things, family, ...network.kinds])].map((other) =>
      other && !(family.main && other.main && other !== family) && overlapsTable(family, group, other, cut)),
    links.length > 0 && linksTable(network, members, links, cut),
  ];
}
