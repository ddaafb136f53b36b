// Starts the page: the search box, and the view that the address names.

const OFFERED = 12; // results under the search box
const REMEMBERED = 30; // views, so that Back finds a table and the focus as they were left

const network = new Network(await unpack(document.getElementById("content").textContent));
const [main, box, offers] = ["main", "#search", "#offers"].map((selector) => document.querySelector(selector));
const views = new Map();
const clearSearch = () => ([box.value, offers.hidden] = ["", true]);
let current = null;

function viewAt(address) {
  const [, kind, key] = address.split("/");
  const [section, family] = [network.sections.find((section) => section.key === kind), network.family(kind)];
  if (!kind) return overview(network);
  if (kind === "entity") {
    const entity = network.names.findIndex((_, at) => network.address(at) === address);
    return entity < 0 ? notFound(network) : entityView(network, entity);
  }
  if (key === undefined && (section || family)) return section ? sectionView(network, section) : familyView(family);
  return family && key - 1 in family.names ? groupView(family, key - 1) : notFound(network);
}

function show() {
  const first = !current;
  if (current) Object.assign(current, { scrolled: scrollY, focused: document.activeElement });
  current = views.get(location.hash) ?? { content: element("div", {}, viewAt(location.hash)), scrolled: 0 };
  views.delete(location.hash);
  views.set(location.hash, current);
  if (views.size > REMEMBERED) views.delete(views.keys().next().value);
  main.replaceChildren(current.content);
  const title = main.querySelector("h1");
  document.title = [...new Set([title.textContent, network.name]), "Overlace"].join(" · ");
  for (const link of document.querySelectorAll("header nav a")) link.ariaCurrent = link.hash === (location.hash || "#/") ? "page" : null;
  clearSearch();
  if (!first) (main.contains(current.focused ?? null) ? current.focused : title).focus({ preventScroll: true });
  scrollTo(0, current.scrolled);
}

function offer() {
  const found = box.value.trim() ? searchResults(network, box.value, OFFERED + 1) : [];
  const items = found.slice(0, OFFERED).map(({ href, name, detail }) =>
    element("li", {}, element("a", { href }, name, " ", element("small", {}, detail))));
  const remark = found.length > OFFERED ? "More match. Type more of the name." : !found.length && "Nothing matches.";
  offers.replaceChildren(...items, ...(remark ? [element("li", { class: "quiet" }, remark)] : []));
  offers.hidden = !box.value.trim();
}

const finder = box.parentElement;
box.addEventListener("input", offer);
box.addEventListener("focus", offer);
finder.addEventListener("keydown", (event) => {
  const stops = [box, ...offers.querySelectorAll("a")];
  const step = { ArrowDown: 1, ArrowUp: -1 }[event.key];
  if (step) stops[stops.indexOf(event.target) + step]?.focus();
  else if (event.key === "Enter" && event.target === box) stops[1]?.click();
  else if (event.key === "Escape") {
    box.focus();
    offers.hidden = true;
  } else return;
  event.preventDefault();
});
for (const type of ["focusin", "click"]) {
  document.addEventListener(type, ({ target }) => (offers.hidden ||= !finder.contains(target)));
}
offers.addEventListener("click", ({ target }) => target.closest("a") && clearSearch()); // it may lead to the view that is open
document.addEventListener("keydown", (event) => {
  if (event.key !== "/" || event.target.matches("input, select")) return;
  event.preventDefault();
  box.select();
  box.focus();
});
// In a notebook's frame, a link would otherwise be resolved against the notebook's own address.
document.addEventListener("click", (event) => {
  const address = event.target.closest("a")?.getAttribute("href");
  if (location.protocol !== "about:" || !address?.startsWith("#")) return;
  event.preventDefault();
  location.hash = address;
});

history.scrollRestoration = "manual";
addEventListener("hashchange", show);
addEventListener("recolour", () => {
  const [scrolled, place] = [scrollY, [...main.querySelectorAll("select")].indexOf(document.activeElement)];
  views.clear();
  show();
  main.querySelectorAll("select")[place]?.focus({ preventScroll: true });
  scrollTo(0, scrolled);
});
for (const [moment, order] of [["beforeprint", "expand"], ["afterprint", "shrink"]]) {
  addEventListener(moment, () => main.querySelectorAll(".table").forEach((table) => table.dispatchEvent(new Event(order))));
}
if (network.partial) main.before(element("p", { class: "warning banner" }, cutOf(network), " Lists and searches leave the others out."));
box.disabled = false;
show();
