"""Pictures of a network: plain, by cluster, or with its large affiliations and its bridges."""

import math
from collections import Counter
from dataclasses import dataclass, field, replace
from string import ascii_uppercase
from typing import Any, NamedTuple

import igraph
import numpy as np
import pandas as pd
from matplotlib.colors import to_rgba
from matplotlib.patches import Polygon

from ..analytics._util.arrays import Flags, Floats, Ints
from ..analytics._util.checks import whole_number
from ..analytics.core.ids import Id
from ..analytics.core.network import Network
from ..analytics.core.result import counted, plural
from ..analytics.dependence import Clusters
from .colours import BRIDGE, KEY_ROOM, PLAIN, Looks, attribute_looks, kind_looks
from .disclosure import short_names
from .focus import Focus, by_falling, group_colours, share
from .layout import spring_layout
from .sheet import COMPASS, LINE, Circles, Key, Sheet, abridged, drawing_room, fitted, width_of
from .style import COLOURS, GREY, Picture

BORDER = np.array([34.0, 20.0])  # around the nodes, for labels
HULL_PAD = 3.5
WIDEST, TALLEST = 580.0, 460.0

WHOLE, EXCERPT, MOST_DRAWN = 500, 200, 2_000  # entities: drawn whole, in an excerpt, and on request
ALL_NAMED = 80  # in a picture of up to this many entities
WALK_STEPS = 8
EXCERPT_GROUPS, MOST_CLUSTERS = 18, 14  # in an excerpt
MOST_NAMED = 24
SIZE_NOTE = "Larger marks have more links."


class Label(NamedTuple):
    node: int
    text: str
    bold: bool = False


class Hull(NamedTuple):
    """A shaded area around some nodes."""

    nodes: Ints
    colour: str
    tag: str

    def draw(self, sheet: Sheet, nodes: Circles, home: Floats) -> None:
        """The tag goes near `home`: the part that this hull shares least with others."""
        points = nodes.centres[self.nodes]
        reach = (nodes.radii[self.nodes] + HULL_PAD)[:, None, None] * COMPASS
        around = (points[:, None] + reach).reshape(-1, 2)
        outline = around[igraph.convex_hull(around.tolist())]
        fill = to_rgba(self.colour, 0.22)
        sheet.axes.add_artist(Polygon(outline, fc=fill, ec=self.colour, lw=0.7, zorder=0.5))
        size = np.array([width_of(self.tag, bold=True) + 5, LINE + 2])
        outwards = outline - points.mean(axis=0)
        spots = outline + 4 * outwards / np.linalg.norm(outwards, axis=1, keepdims=True)
        distances = np.linalg.norm(spots - home, axis=1)
        best = sheet.room.take(spots, size, 4 * distances / distances.max(), nodes)
        if best is not None:
            sheet.tag(spots[best], self.tag, self.colour, strong=True)


@dataclass
class Scene:
    """Nodes by position. The most wanted labels come first."""

    links: Ints  # pairs of nodes
    lengths: Floats  # of the links, in any unit
    radii: Floats
    colours: Any  # an array of text, like `markers`
    markers: Any
    labels: list[Label]
    hulls: list[Hull] = field(default_factory=list)
    keys: list[Key] = field(default_factory=list)

    def paint(self, looks: Looks, kept: Flags) -> None:
        """Give the entities their looks. Any nodes after them keep their own."""
        count = np.count_nonzero(kept)
        self.colours[:count], self.markers[:count] = looks.colours[kept], looks.markers[kept]
        self.keys += looks.keys

    def draw(self, title: str, caption: str) -> Picture:
        if not len(self.radii):
            return Sheet(0, 0, title, caption).figure
        width = float(np.clip(40 * math.sqrt(len(self.radii)), 340, WIDEST))
        usual = np.array([width, min(width, TALLEST)]) + 2 * BORDER
        room = drawing_room(usual[0], usual[1], title, caption, self.keys) - 2 * BORDER
        points = spring_layout(self.links, self.lengths, self.radii, room) + BORDER
        width, height = points.max(axis=0) + BORDER
        sheet = Sheet(width, height, title, caption, self.keys)

        crowding = max(1.0, math.sqrt(len(self.links) / 1200))
        sheet.segments(points[self.links], to_rgba("#777777", 0.6 / crowding), 0.5)
        for marker in sorted(set(self.markers), reverse=True):  # diamonds go on top
            own = self.markers == marker
            sheet.mark(points[own], self.radii[own], list(self.colours[own]), marker)

        nodes = Circles(points, self.radii)
        held = Counter(node for hull in self.hulls for node in hull.nodes)
        for hull in self.hulls:
            fewest = min(held[node] for node in hull.nodes)
            own = [node for node in hull.nodes if held[node] == fewest]
            hull.draw(sheet, nodes, points[own].mean(axis=0))
        for label in self.labels:
            sheet.name(nodes, *label)
        return sheet.figure


def draw_network(
    network: Network,
    *,
    colour: str | None = None,
    around: Id | None = None,
    limit: int | None = None,
) -> Picture:
    """Entities and links, coloured by an attribute if one is named."""
    title = "Network" if colour is None else f"Network by {fitted(str(colour), KEY_ROOM)}"
    kept, note = _part_of_network(network, around, limit)
    scene = _scene(network, kept, _naming_order(network, kept, around))
    scene.colours[:] = COLOURS[5]
    if colour is not None:
        drawn, links = np.flatnonzero(kept), _links_among(network, kept)
        scene.paint(attribute_looks(network.attributes, colour, drawn, links=links), kept)
    return scene.draw(title, f"{note} {SIZE_NOTE}")


def draw_clusters(
    clusters: Clusters, *, around: Id | None = None, limit: int | None = None
) -> Picture:
    """The network, with a colour and a shape for each cluster."""
    network, kinds = clusters.network.positive, clusters.nesting.leaves
    kept, note = _part_of_network(network, around, limit)
    if around is None and not _fits_by_component(network, limit):
        first, room = kinds[network.degrees.argmax()], _most_drawn(limit)
        if np.count_nonzero(kinds == first) <= room / 2:
            kept = _whole_clusters(network, kinds, first, room)
            entities = share(int(kept.sum()), network.n_entities, "entity")
            note = f"Excerpt: {entities}, in whole clusters around the best-linked entity."
    scene = _scene(network, kept, _naming_order(network, kept, around))
    scene.lengths[np.not_equal(*kinds[kept][scene.links].T)] *= 1.6
    names = short_names(clusters.as_groups)
    looks = kind_looks(kinds, names, np.flatnonzero(kept), links=_links_among(network, kept))
    scene.paint(looks, kept)
    shown = share(len(np.unique(kinds[kept])), clusters.n_clusters, "cluster")
    caption = f"{note} {shown}, listed by best-linked member and size. {SIZE_NOTE}"
    return scene.draw("Dependence clusters", caption)


def draw_affiliations(
    focus: Focus, *, limit: int | None = None, colour: str | None = None
) -> Picture:
    """The network with its large groups in colour and its bridges marked: Cloteaux's Figure 4a.

    Where the groups were given, there are no links, so each group is a hub joined to its members.
    """
    groups = focus.groups
    if focus.asked and focus.min_size is None:  # what was asked for gets colour, even if small
        own = focus.some_groups(3 if focus.affiliation is None else 1)[0]
        focus = replace(focus, min_size=max(1, int(focus.sizes[own].min(initial=focus.least))))
    network = groups.network.positive if hasattr(groups, "network") else None
    whole = not focus.asked and groups.n_entities <= _most_drawn(limit)
    if not focus.asked and network is not None and _fits_by_component(network, limit):
        kept, note = _part_of_network(network, None, limit)
        shown = focus.large[groups.to_scipy().astype(bool).T[focus.large] @ kept]
    elif whole and groups.n_groups <= _most_drawn(limit):
        kept = np.ones(groups.n_entities, bool)
        shown = focus.groups_of(np.flatnonzero(kept))
        note = f"{counted(groups.n_entities, 'entity')} in {counted(groups.n_groups, 'group')}."
    else:
        kept, shown, note = _some_members(focus, _most_drawn(limit, EXCERPT))

    drawn = np.flatnonzero(kept)
    is_bridge, bridge_key = focus.bridge_marks(drawn, shown)
    order = drawn[np.lexsort([-groups.bridge_scores[drawn], ~is_bridge[drawn]])]
    if focus.around is not None:
        order = np.append(focus.centre, order[order != focus.centre])
    if network is None:
        scene = _hubs(focus, kept, shown, order)
        caption = f"{note} Squares are groups. Larger marks are in more groups."
    else:
        scene = _scene(network, kept, order)
        _shade_groups(scene, focus, kept, shown, in_colour=colour is None)
        shaded = share(len(scene.hulls), len(focus.large), focus.noun)
        caption = f"{note} Shaded: {shaded} with {focus.least:,} or more members. {SIZE_NOTE}"
    if colour is not None:
        scene.colours[:] = "white"
        scene.paint(attribute_looks(groups.attributes, colour, drawn), kept)
    if len(at := np.flatnonzero(is_bridge[kept])):
        scene.markers[at] = "D"
        if colour is None:
            scene.colours[at] = BRIDGE
        scene.keys.insert(0, bridge_key if colour is None else bridge_key._replace(colour="white"))
    title = f"Large {plural(focus.noun)}" + (" and bridges" if len(at) else "")
    return scene.draw(title, caption)


def _near(network: Network, centre: int, count: int) -> Flags:
    """A connected set of entities: those that short random walks from one most often reach."""
    links, degrees = network.to_scipy().astype(bool), np.maximum(network.degrees, 1)
    visits = np.zeros(network.n_entities)
    visits[centre] = 1
    for _ in range(WALK_STEPS):
        visits += links @ (visits / degrees)
    # Taking the best of the border each time keeps the set in one piece.
    scores, kept, border = visits / degrees, np.zeros(network.n_entities, bool), {centre}
    for _ in range(count):
        if border:
            best = max(border, key=lambda entity: (scores[entity], -entity))
            kept[best] = True
            others = network.neighbours.row(best)
            border.remove(best)
            border.update(by_falling(scores, others[~kept[others]])[:count].tolist())
    return kept


def _most_drawn(limit: int | None, default: int = WHOLE) -> int:
    return default if limit is None else whole_number("limit", limit, least=1, most=MOST_DRAWN)


def _fits_by_component(network: Network, limit: int | None) -> bool:
    return bool(np.bincount(network.components, minlength=1).max() <= _most_drawn(limit))


def _part_of_network(network: Network, around: Id | None, limit: int | None) -> tuple[Flags, str]:
    """The entities to draw, and a sentence about them. Whole components are kept if they fit."""
    n, sizes = network.n_entities, np.bincount(network.components, minlength=1)
    if around is None and n <= _most_drawn(limit):
        return np.ones(n, bool), f"{counted(n, 'entity')} and {counted(network.n_links, 'link')}."
    if around is None and _fits_by_component(network, limit):
        order = by_falling(sizes, np.arange(len(sizes)))
        whole = order[np.cumsum(sizes[order]) <= _most_drawn(limit)]
        kept = np.isin(network.components, whole)
        where = f"in the largest {share(len(whole), len(sizes), 'component')}"
    else:
        best_linked = (network.degrees * (sizes[network.components] == sizes.max())).argmax()
        centre = int(best_linked if around is None else network.positions([around])[0])
        kept = _near(network, centre, _most_drawn(limit, EXCERPT if around is None else ALL_NAMED))
        where = f"around {fitted(network.names[centre], KEY_ROOM)}"
    note = f"{share(int(kept.sum()), n, 'entity')}, {where}."
    return kept, note if kept.all() else f"Excerpt: {note}"


def _whole_clusters(network: Network, clusters: Ints, first: int, limit: int) -> Flags:
    """One cluster, and then those that there is room for: large ones with many links first."""
    sizes, ends = np.bincount(clusters), (clusters[network.sources], clusters[network.targets])
    links, taken = np.zeros(len(sizes)), [first]
    while len(taken) < MOST_CLUSTERS:
        for near_end, far_end in (ends, ends[::-1]):
            links += np.bincount(far_end[near_end == taken[-1]], minlength=len(sizes))
        claims = np.sqrt(links) * sizes * (sizes <= limit - sizes[taken].sum())
        claims[taken] = 0
        if not claims.any():
            break
        taken.append(int(claims.argmax()))
    return np.isin(clusters, taken)


def _some_members(focus: Focus, limit: int) -> tuple[Flags, Ints, str]:
    """The members of as many groups as fit, or the foremost of the first if even that does not."""
    groups = focus.groups
    wanted, how = focus.some_groups(limit if focus.asked else EXCERPT_GROUPS)
    kept, shown = np.zeros(groups.n_entities, bool), list[int]()
    if focus.around is not None:
        kept[focus.centre] = True
    for group in wanted:
        members = groups.members.row(group)
        new, room = members[~kept[members]], limit - int(kept.sum())
        if len(new) <= room or not shown:
            kept[by_falling(focus.counts, new)[: room if len(new) <= room else room // 2]] = True
            shown.append(group)
    entities = share(int(kept.sum()), groups.n_entities, "entity")
    note = f"Excerpt: {entities}, in {share(len(shown), groups.n_groups, focus.noun)}, {how}."
    return kept, np.array(shown, np.int64), note


def _naming_order(network: Network, kept: Flags, around: Id | None) -> Ints:
    order = by_falling(network.degrees, np.flatnonzero(kept))
    centre = network.positions([] if around is None else [around])
    return np.append(centre, order[~np.isin(order, centre)])


def _radii(weights: Ints) -> Floats:
    least = float(np.interp(len(weights), [30, 300], [3.4, 1.9]))
    return least + 5 * np.sqrt(np.maximum(weights - 1, 0) / max(weights.max(initial=0), 16)) ** 1.4


def _labels(names: pd.Index, kept: Flags, order: Ints, most: int = MOST_NAMED) -> list[Label]:
    place = np.cumsum(kept) - 1
    named = order if len(order) <= ALL_NAMED else order[:most]
    return [Label(place[entity], names[entity]) for entity in named]


def _scene(network: Network, kept: Flags, order: Ints) -> Scene:
    part = network._masked(kept)
    links = np.column_stack([part.sources, part.targets])
    linked = part.to_scipy().astype(bool).toarray().astype(np.float32)
    common = (linked @ linked)[*links.T]
    # A link is long if its ends have many neighbours that they do not share. That opens up hubs.
    unshared = part.degrees[links].sum(axis=1) - 2 * common
    lengths, n = np.sqrt(unshared + common / 2), len(order)
    look = _radii(network.degrees[kept]), np.full(n, PLAIN, object), np.full(n, "o")
    return Scene(links, lengths, *look, _labels(network.names, kept, order))


def _hubs(focus: Focus, kept: Flags, shown: Ints, order: Ints) -> Scene:
    groups, n = focus.groups, len(order)
    rows = groups.members.take(shown)
    inside = kept[rows.items]
    members, owners = (np.cumsum(kept) - 1)[rows.items[inside]], rows.owners()[inside]
    sizes, counts = np.bincount(owners, minlength=len(shown)), np.bincount(members, minlength=n)
    lengths = np.sqrt(sizes[owners] + 8.0) * np.where(counts[members] > 1, 1.5, 0.8)
    known = group_colours(focus, shown)
    hub_colours = np.array([known.get(group, PLAIN) for group in shown.tolist()], object)
    colours = np.append(np.full(n, PLAIN, object), hub_colours)
    colours[members[::-1]] = hub_colours[owners[::-1]]  # the first of its groups wins
    hub_names = groups.group_names[shown[:MOST_NAMED]]
    labels = [Label(n + hub, name, bold=True) for hub, name in enumerate(hub_names)]
    labels += _labels(groups.names, kept, order, MOST_NAMED // 2)
    hub_radii = np.full(len(shown), 6.5 if len(shown) < 40 else 4)
    radii = np.append(_radii(focus.counts[kept]), hub_radii)
    markers = np.repeat(["o", "s"], [n, len(shown)])
    return Scene(np.column_stack([members, n + owners]), lengths, radii, colours, markers, labels)


def _shade_groups(scene: Scene, focus: Focus, kept: Flags, shown: Ints, in_colour: bool) -> None:
    groups, place = focus.groups, np.cumsum(kept) - 1
    shown = shown[focus.sizes[shown] >= focus.least][: len(ascii_uppercase)]
    colours = group_colours(focus, shown) if in_colour else dict.fromkeys(shown.tolist(), GREY)
    for tag, group in zip(ascii_uppercase, shown.tolist(), strict=False):
        members = groups.members.row(group)
        nodes = place[members[kept[members]]]
        scene.colours[nodes] = colours[group]
        scene.hulls.append(Hull(nodes, colours[group], tag))
        name = abridged(groups.group_names[group], KEY_ROOM)
        scene.keys.append(Key(f"{name} ({len(members):,})", colours[group], tag=tag))


def _links_among(network: Network, kept: Flags) -> tuple[Ints, Ints]:
    inside = kept[network.sources] & kept[network.targets]
    return network.sources[inside], network.targets[inside]
