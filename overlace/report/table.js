// A table that can be searched, sorted, paged and downloaded.
//
// Rows are any values, and a column's `cell(row)` gives one of: a number, text, a boolean or null;
// { entities, absent }; { family, groups }; or a list of those.

const MOST_PRINTED = 300; // rows
const collator = new Intl.Collator(undefined, { numeric: true });

function plainText(cell, network) {
  if (Array.isArray(cell)) return cell.map((part) => plainText(part, network)).join("; ");
  if (cell?.groups) return Array.from(cell.groups, (group) => cell.family.name(group)).join(" | ");
  if (!cell?.entities) return valueText(cell);
  const names = Array.from(cell.entities, (entity) => network.names[entity]);
  return [...names, ...(cell.absent ? [`and ${cell.absent} more`] : [])].join("; ");
}

function render(cell, network, exact) {
  if (Array.isArray(cell)) return list(cell, (part) => render(part, network));
  if (cell?.groups) return list(cell.groups, (group) => cell.family.link(group), 0, 4);
  if (cell?.entities) return list(network.busiest(cell.entities), (one) => network.link(one), cell.absent);
  return valueText(cell, exact);
}

// Where the text is exactly someone's name, only the rows that hold that entity or its name match.
function matching(rows, columns, typed, network) {
  const query = new Query(typed);
  const { exact, near } = query.entities(network);
  const wanted = new Set(exact.length ? exact : near.flat());
  const matchesText = exact.length ? Query.naming(network, exact) : (text) => query.matches(text);
  function matches(cell) {
    if (Array.isArray(cell)) return cell.some(matches);
    if (cell?.entities) return cell.entities.some((entity) => wanted.has(entity));
    if (cell?.groups) return cell.groups.some((group) => matchesText(cell.family.names[group]));
    return cell !== null && matchesText(valueText(cell, true));
  }
  const searched = columns.filter((column) => !column.numeric || column.exact);
  return rows.filter((row) => searched.some((column) => matches(column.cell(row))));
}

function sorted(rows, column, rising, network) {
  const keyOf = (cell) => (column.numeric || cell === null ? cell : plainText(cell, network));
  const compare = column.numeric ? (a, b) => a - b : collator.compare;
  const keyed = rows.map((row) => [keyOf(column.cell(row)), row]);
  // Blanks go last either way.
  keyed.sort(([a], [b]) => (a === null) - (b === null) || (a === null ? 0 : (rising ? 1 : -1) * compare(a, b)));
  return keyed.map(([, row]) => row);
}

function download(name, rows, columns, network) {
  function field(cell) {
    if (typeof cell === "number") return cell;
    // A spreadsheet would run text that starts like a formula, unless an apostrophe leads.
    const text = plainText(cell, network).replace(/^(?=\s*[=+\-@]|[\t\r])/, "'");
    return `"${text.replaceAll('"', '""')}"`;
  }
  const lines = [columns.map(({ title }) => title), ...rows.map((row) => columns.map(({ cell }) => cell(row)))];
  const text = `\ufeff${lines.map((cells) => cells.map(field).join(",")).join("\r\n")}\r\n`;
  const href = URL.createObjectURL(new Blob([text], { type: "text/csv" }));
  element("a", { href, download: `${name}.csv` }).click();
}

// `cut` says what is missing from a table that is not whole. Such a table cannot be sorted.
function table(network, { title, about, rows, columns, cut, pageSize = 10 }) {
  const sample = rows.slice(0, 1000);
  columns = columns.filter(Boolean).map((column) => {
    const cells = sample.map(column.cell).filter((cell) => cell !== null);
    const numeric = cells.length > 0 && cells.every((cell) => typeof cell === "number");
    return { ...column, numeric };
  });
  let [ordered, found, start] = [rows, rows, 0];

  function turnTo(first, size = pageSize) {
    if (first < 0 || (first > 0 && first >= found.length)) return;
    start = first;
    const page = found.slice(start, start + size);
    body.replaceChildren(...page.map((row) =>
      element("tr", {}, columns.map((column) =>
        element("td", { class: column.numeric && "number" }, render(column.cell(row), network, column.exact))))));
    const span = found.length ? `${whole(start + 1)} to ${whole(start + page.length)} of ${whole(found.length)}` : "No rows";
    const narrowed = search.value.trim() && ` for “${search.value.trim()}”`;
    count.textContent = span + narrowed + (cut ? ` among the ${whole(rows.length)} that are here` : "");
    back.ariaDisabled = start === 0;
    forward.ariaDisabled = start + pageSize >= found.length;
    back.hidden = forward.hidden = found.length <= pageSize;
  }

  function filter() {
    found = search.value.trim() ? matching(ordered, columns, search.value, network) : ordered;
    turnTo(0);
  }

  function sortBy(at) {
    const before = heads[at].ariaSort;
    const rising = before ? before === "descending" : !columns[at].numeric;
    for (const head of heads) head.ariaSort = null;
    heads[at].ariaSort = rising ? "ascending" : "descending";
    ordered = sorted(rows, columns[at], rising, network);
    filter();
  }

  const heads = columns.map(({ title, numeric }, at) =>
    element("th", { scope: "col", class: numeric && "number" },
      cut ? capital(title) : button(capital(title), () => sortBy(at))));
  const placeholder = cut ? `Search these ${whole(rows.length)} rows` : "Search";
  const search = element("input", { type: "search", "aria-label": `Search ${title}`, placeholder, input: filter });
  const body = element("tbody");
  const count = element("span", { class: "count", "aria-live": "polite" });
  const back = button("Previous", () => turnTo(start - pageSize));
  const forward = button("Next", () => turnTo(start + pageSize));
  const save = button("Download CSV", () => download(cut ? `${title} (incomplete)` : title, found, columns, network));
  filter();
  const printing = { expand: () => turnTo(0, MOST_PRINTED), shrink: () => turnTo(0) };
  return element("section", { class: "table", "aria-label": title, ...printing },
    element("div", { class: "heading" }, element("h2", {}, title), rows.length > pageSize && search),
    about && note(about),
    cut && element("p", { class: "warning" }, `${cut} So it cannot be sorted, and a search can miss rows.`),
    element("div", { class: "scroll" }, element("table", {}, element("thead", {}, element("tr", {}, heads)), body)),
    element("p", { class: "pager" }, count, back, forward, save),
    terms(columns.filter((column) => column.about)));
}
