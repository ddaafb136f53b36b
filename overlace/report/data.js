// The network and its groups, as content.py packed them. Entities and groups are positions.

const PLAIN_DISC = "#0072b2";
const NAMED = 3; // members in the name of a group whose own name the page does not hold

function once(compute) {
  let value;
  return () => (value ??= compute());
}

// Ragged rows of positions: row i is items[offsets[i]] up to items[offsets[i + 1]].
class Rows {
  constructor(offsets, items) {
    Object.assign(this, { offsets, items, length: offsets.length - 1 });
  }

  // Each item was packed as a step from the one before it in its row, and a row's first item as a
  // step from the first of the row before.
  static unpack({ sizes, steps }) {
    const [offsets, items] = [new Int32Array(sizes.length + 1), Int32Array.from(steps)];
    let first = 0;
    sizes.forEach((size, row) => {
      const start = offsets[row];
      offsets[row + 1] = start + size;
      if (size) first = items[start] += first;
      for (let at = start + 1; at < start + size; at++) items[at] += items[at - 1];
    });
    return new Rows(offsets, items);
  }

  row(at) {
    return this.items.subarray(this.offsets[at], this.offsets[at + 1]);
  }

  size(at) {
    return this.offsets[at + 1] - this.offsets[at];
  }

  // Where in `items` a row holds an item, or -1.
  place(at, item) {
    let [low, high] = [this.offsets[at], this.offsets[at + 1]];
    while (low < high) {
      const middle = (low + high) >> 1;
      if (this.items[middle] === item) return middle;
      if (this.items[middle] < item) low = middle + 1;
      else high = middle;
    }
    return -1;
  }

  transposed(length) {
    const offsets = new Int32Array(length + 1);
    for (const item of this.items) offsets[item + 1]++;
    for (let at = 0; at < length; at++) offsets[at + 1] += offsets[at];
    const [next, items] = [offsets.slice(), new Int32Array(this.items.length)];
    for (let row = 0; row < this.length; row++) {
      for (let at = this.offsets[row]; at < this.offsets[row + 1]; at++) items[next[this.items[at]]++] = row;
    }
    return new Rows(offsets, items);
  }
}

class Network {
  constructor(content) {
    Object.assign(this, content);
    this.length = this.names.length;
    this.partial = this.length < this.total;
    this.families = content.families.map((family) => new Family(family, this));
    for (const family of this.families) {
      family.above = this.family(family.above);
      if (family.above) family.above.below = family;
    }
    this.kinds = this.families.filter((family) => !family.main || family.noun === "community"); // no other level
    this.things = this.families.find((family) => family.holdsThings);
    // The page opens in the colours of an attribute that is shown, if that fits any group.
    const fits = ({ title }) => this.kinds.some(({ columns }) => columns.some((column) => column.title === `mostly ${title}`));
    this.colouring = this.attributes.find(fits);
    if (this.bridges) {
      const { family, entity, total } = this.bridges;
      Object.assign(this.bridges, { family: this.family(family), partial: entity.length < total });
    }
    this.forward = once(() => Rows.unpack(this.links)); // each link once, under its lower end
    this.backward = once(() => this.forward().transposed(this.length));
  }

  family(key) {
    return this.families.find((family) => family.key === key);
  }

  neighbours(entity) {
    return this.links ? [...this.backward().row(entity), ...this.forward().row(entity)] : [];
  }

  degree(entity) {
    if (!this.links) return this.things?.groups().size(entity) ?? 0;
    return this.backward().size(entity) + this.forward().size(entity) + (this.links.absent?.[entity] ?? 0);
  }

  // Those with most links first.
  busiest(entities) {
    return Array.from(entities).sort((a, b) => this.degree(b) - this.degree(a) || a - b);
  }

  // The links among some entities, as pairs of places in that list.
  linksAmong(entities) {
    if (!this.links) return [];
    const places = new Map(Array.from(entities, (entity, at) => [entity, at]));
    return [...places].flatMap(([entity, at]) =>
      Array.from(this.forward().row(entity).filter((other) => places.has(other)), (other) => [at, places.get(other)]));
  }

  // Table columns for the weight and date of each row's link.
  linkColumns(ends) {
    const place = (row) => this.forward().place(Math.min(...ends(row)), Math.max(...ends(row)));
    return this.links.columns.map(({ values, ...column }) => ({ ...column, cell: (row) => values[place(row)] }));
  }

  address(entity) {
    const turn = entity in this.namesakes ? `/${this.namesakes[entity]}` : "";
    return `#/entity/${encodeURIComponent(this.names[entity])}${turn}`;
  }

  link(entity) {
    return element("a", { href: this.address(entity) }, this.names[entity]);
  }
}

// Groups of one kind, or of one level. A level has `main`, each entity's main group.
class Family {
  constructor(content, network) {
    Object.assign(this, content, { network });
    this.length = this.names.length;
    this.plural = plural(this.noun);
    this.leadersTitle = this.ordered ? "leaders" : "most linked";
    this.hasReasons = Object.keys(this.reasons).length > 0;
    this.members = once(() => Rows.unpack(content.members));
    this.groups = once(() => this.members().transposed(network.length));
  }

  size(group) {
    return this.members().size(group) + (this.absent?.[group] ?? 0);
  }

  has(group, entity) {
    return this.members().place(group, entity) >= 0;
  }

  // An entity's main group, or else its first, or -1. A group that is only the nearest is not.
  home(entity) {
    const main = this.main?.[entity];
    return main >= 0 && this.has(main, entity) ? main : this.groups().row(entity)[0] ?? -1;
  }

  isLeader(group, entity) {
    return Boolean(this.leads?.[this.members().place(group, entity)]);
  }

  leaders(group) {
    const start = this.members().offsets[group];
    return this.members().row(group).filter((_, at) => this.leads[start + at]);
  }

  parts(group) {
    return range(this.below?.length ?? 0).filter((part) => this.below.parents[part].includes(group));
  }

  // From the top down, the family and the group that hold most of this one on each level above.
  ancestors(group) {
    const parent = this.parents?.[group][0];
    return parent === undefined ? [] : [...this.above.ancestors(parent), [this.above, parent]];
  }

  // A group has the colour of its region at the top.
  colour(group) {
    const [family, top] = this.ancestors(group)[0] ?? [this, group];
    return family.colours?.[top] ?? PLAIN_DISC;
  }

  name(group) {
    if (this.names[group]) return this.names[group];
    const named = this.network.busiest(this.members().row(group)).slice(0, NAMED).map((entity) => this.network.names[entity]);
    const rest = this.size(group) - named.length;
    return named.join("; ") + (rest ? ` and ${whole(rest)} more` : "");
  }

  address(group) {
    return `#/${this.key}/${group + 1}`;
  }

  link(group) {
    return element("a", { href: this.address(group), class: "group" }, this.name(group));
  }

  // For each group that holds any of these entities, those that it holds.
  holding(entities) {
    const found = new Map();
    for (const entity of entities) {
      for (const group of this.groups().row(entity)) {
        if (!found.has(group)) found.set(group, []);
        found.get(group).push(entity);
      }
    }
    return found;
  }

  // One entity is above another if it is in all of the other's groups, and in more.
  relatives(entity) {
    const shared = new Map();
    for (const group of this.groups().row(entity)) {
      for (const other of this.members().row(group)) shared.set(other, (shared.get(other) ?? 0) + 1);
    }
    const own = this.groups().size(entity);
    const found = { above: [], below: [], equal: [] };
    for (const [other, count] of shared) {
      const theirs = this.groups().size(other);
      if (other !== entity && count === Math.min(own, theirs)) {
        found[theirs > own ? "above" : theirs < own ? "below" : "equal"].push(other);
      }
    }
    return found;
  }
}

async function unpack(text) {
  const letters = atob(text);
  const bytes = new Uint8Array(letters.length);
  for (let at = 0; at < bytes.length; at++) bytes[at] = letters.charCodeAt(at);
  return new Response(new Blob([bytes]).stream().pipeThrough(new DecompressionStream("gzip"))).json();
}
