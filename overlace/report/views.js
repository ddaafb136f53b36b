// What the other addresses show: the overview, a section, a kind of group, an entity or a search.

const LEADING = 3; // sections whose findings stand beside the map

const allGroups = (family) => groupsTable(family, range(family.length), { title: `All ${family.plural}` });

function overview(network) {
  const summaries = network.sections.map((section) =>
    element("section", { class: "finding", "aria-label": section.title },
      element("h2", {}, element("a", { href: `#/${section.key}` }, section.title)),
      findings(network, section),
      note(firstSentence(section.meaning))));
  const mapped = network.families.find((family) => family.plans[0] && !family.above);
  return [
    heading(network.name),
    beside(mapped && mapOf(mapped), summaries.slice(0, LEADING)),
    element("div", { class: "findings" }, summaries.slice(LEADING)),
  ];
}

function levelsBlock(network) {
  const levels = network.families.filter((family) => family.main && family.total);
  return levels.length > 1 && block("Levels", element("ul", {}, levels.map((family, at) =>
    element("li", {}, `Level ${at}: `, element("a", { href: `#/${family.key}` }, counted(family.total, family.noun))))));
}

function sectionView(network, section) {
  const family = network.family(section.family);
  const top = family?.main ? network.families.find((level) => level.main) : family;
  const pictures = section.pictures.map(({ svg, width, caption }) =>
    element("figure", {}, element("img", { src: `data:image/svg+xml,${encodeURIComponent(svg)}`, width, alt: caption })));
  return [
    heading(section.title),
    beside(top?.plans[0] && mapOf(top), [
      findings(network, section),
      element("p", { class: "meaning" }, section.meaning),
      family?.main && levelsBlock(network),
    ]),
    pictures,
    family && allGroups(family),
    section.bridges && bridgesTable(network, range(network.bridges.entity.length), { title: "All bridges" }),
    section.tables.map((content) => sectionTable(network, content)),
  ];
}

function familyView(family) {
  return [trail(family.network, []), heading(capital(family.plural)), element("p", { class: "meaning" }, family.meaning), allGroups(family)];
}

function bridging({ bridges }, entity) {
  const { family, noun, total } = bridges;
  const row = bridges.entity.indexOf(entity);
  if (row < 0) {
    const said = bridges.partial ? `Not among the first ${whole(bridges.entity.length)} of ${counted(total, "bridge")}.` : `Not a bridge: its ${noun}s lead to one community at most.`;
    return block("Bridging", paragraph(said));
  }
  const equals = bridges.rank.filter((rank) => rank === bridges.rank[row]).length - 1;
  return block("Bridging",
    paragraph(`Has ${counted(bridges.firstLinks[row], noun)} to `, family.link(bridges.first[row]),
      ` and ${whole(bridges.secondLinks[row])} to `, family.link(bridges.second[row]),
      `, on ${bridges.share[row]} of the paths between them.`),
    paragraph(`Ranks ${whole(bridges.rank[row])} of ${counted(total, "bridge")}`, equals > 0 && `, tied with ${counted(equals, "other")}`, "."),
    terms([{ title: "brokerage", about: BROKERAGE, value: bridges.brokerage[row] }]));
}

function standing(family, entity) {
  const { network } = family;
  const found = family.relatives(entity);
  const line = (title, others) =>
    element("p", { "data-relatives": title },
      element("strong", {}, `${title} (${whole(others.length)}): `),
      others.length ? list(network.busiest(others), (other) => network.link(other)) : "nobody");
  return block("Above and below",
    line("Above", found.above), line("Below", found.below), line("Equal", found.equal),
    note(`One is above another if it is in all of the other's ${family.plural}, and in more. Equals are in the same ones. `,
      "This is a place in the network, and need not be a rank in life."));
}

// The entity amid its neighbours, who are coloured by the groups that most of them are in.
function surroundings(network, entity, neighbours) {
  const [family] = network.kinds;
  const home = (other) => family?.home(other) ?? -1;
  const byHome = [...Map.groupBy(neighbours, home)].filter(([group]) => group >= 0).sort((a, b) => b[1].length - a[1].length);
  const coloured = network.colouring ? [] : byHome.slice(0, COLOURS.length).map(([group]) => group);
  const drawn = neighbours.slice(0, MOST_DRAWN).sort((a, b) => a - b);
  const nodes = drawn.map((other) => entityNode(network, other, COLOURS[coloured.indexOf(home(other))] ?? GREY));
  const caption = [
    coloured.length > 0 && groupKeys(family, coloured),
    colourChoice(network),
    `${drawn.length < neighbours.length ? `The ${drawn.length} best-connected of those` : "Those"} linked to ${network.names[entity]}, who is in the middle.`,
  ];
  return drawing([...nodes, entityNode(network, entity, "#222", true)], network.linksAmong([...drawn, entity]), caption, { centre: true });
}

function entityView(network, entity) {
  const neighbours = network.busiest(network.neighbours(entity));
  const counts = network.kinds.map((family) => `${family.noun === "thing" ? "shares" : "in"} ${counted(family.groups().size(entity), family.noun)}`);
  const facts = [network.links && counted(network.degree(entity), "link"), ...counts, network.ids && `id ${network.ids[entity]}`];
  const ordered = network.families.find(({ ordered }) => ordered);
  const steps = network.families.filter(({ main }) => main).map((level) => [level, level.home(entity)]).filter(([, group]) => group >= 0);
  const values = network.attributes.map((column) => ({ ...column, value: column.values[entity] })).filter(({ value }) => value !== null);
  const groupTables = network.kinds.map((family) => {
    const rows = Array.from(family.groups().row(entity));
    return rows.length > 0 && groupsTable(family, rows, { title: capital(family.plural), about: firstSentence(family.meaning), cut: false, pageSize: 6 });
  });
  const linkColumns = network.links && [
    entityColumn("linked to"),
    ...network.linkColumns((other) => [entity, other]),
    ...network.attributes.map(valueColumn),
    { title: "their links", cell: (other) => network.degree(other) },
    ...network.kinds.slice(0, 1).map((family) =>
      ({ title: `their ${family.plural}`, cell: (other) => ({ family, groups: family.groups().row(other) }) })),
  ];
  const cut = neighbours.length < network.degree(entity) && cutOf(network);
  return [
    trail(network, steps),
    heading(network.names[entity]),
    note(capital(facts.filter(Boolean).join(" · "))),
    beside(neighbours.length > 0 && surroundings(network, entity, neighbours),
      [terms(values), network.bridges && bridging(network, entity), ordered && standing(ordered, entity)]),
    groupTables,
    neighbours.length > 0 && table(network, { title: "Links", rows: neighbours, columns: linkColumns, cut }),
  ];
}

// The entities that match, best first, and then the groups: each as an address, a name and a detail.
function searchResults(network, typed, most) {
  const query = new Query(typed);
  const { exact, near } = query.entities(network);
  const found = [];
  for (const entities of [exact, ...near]) {
    for (const entity of found.length < most ? network.busiest(entities).slice(0, most) : []) {
      const family = entity in network.namesakes && network.kinds.find((kind) => kind.groups().size(entity));
      const detail = [
        network.links && counted(network.degree(entity), "link"),
        network.ids && `id ${network.ids[entity]}`,
        family && `in ${family.name(family.groups().row(entity)[0])}`,
      ];
      found.push({ href: network.address(entity), name: network.names[entity], detail: detail.filter(Boolean).join(", ") });
    }
  }
  for (const family of network.families) {
    for (let group = 0; group < family.length && found.length < most; group++) {
      if (query.matches(family.names[group]) || family.ids[group] === query.typed) {
        const detail = `${family.noun} of ${whole(family.size(group))}`;
        found.push({ href: family.address(group), name: family.name(group), detail });
      }
    }
  }
  return found.slice(0, most);
}

function notFound(network) {
  return [heading("Not in this report"), paragraph(cutOf(network) || "The address may be from another report.")];
}
