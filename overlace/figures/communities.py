"""Pictures of communities: a map of one level inside its regions, and the nesting of all levels."""

from collections.abc import Iterable
from typing import Any, NamedTuple

import numpy as np
import pandas as pd
from matplotlib.collections import EllipseCollection
from matplotlib.colors import to_rgba
from matplotlib.patches import Rectangle
from matplotlib.path import Path

from ..analytics._util.arrays import Floats, Ints, Rows, marked
from ..analytics._util.checks import whole_number
from ..analytics._util.progress import log
from ..analytics.communities import Communities
from ..analytics.core.ids import Id, locate
from ..analytics.core.names import added_columns
from ..analytics.core.result import counted, plural
from .colours import BRIDGE, DOTS, ROUTE, Looks, attribute_looks, top_colours
from .disclosure import checked_show, label_lines, mostly
from .focus import by_falling, share, top_brokers
from .layout import MOST_DISCS, first_parents, nested_plans, places_in_discs
from .networks import draw_network
from .sheet import LINE, Circles, Sheet, drawing_room, fitted, tint, width_of
from .style import Picture

WIDTH, HEIGHT = 720.0, 560.0
BORDER = np.array([26.0, 22.0])  # around the discs, for labels
MOST_SPACING = 42.0  # points between the entities of a small network
MOST_LINKS = 1_200  # up to this many are drawn one by one
MOST_DOTS = 20_000
MOST_SHARED = 400  # lines from entities to their other communities
ALWAYS_NAMED = 16  # of the top level's discs
ROOM_A_LABEL = 10_000  # square points of the map for each disc that is named
MOST_ALL_NAMED = 60  # entities
NAME_ROOM = 125.0
SAME_SIZE_SHARE = 0.8

ROWS, ROW, COLUMN = 56, LINE + 2, 175.0  # of the picture of levels
LEVELS_CAPTION = (
    "Each box is a group, with its number of members. As many of its parts as fit are to its "
    "right, largest first. A † marks a group that has another parent too."
)


class Tier(NamedTuple):
    """A level on the map, by group. A group that had no room has NaN for a disc."""

    level: Communities
    discs: Circles
    colours: Any
    routes: Ints
    links: Floats  # along each route

    @property
    def placed(self) -> Ints:
        return np.flatnonzero(~np.isnan(self.discs.radii))


def draw_map(
    found: Communities,
    *,
    colour: str | None = None,
    show: str | Iterable[str] = (),
    marks: bool = True,
    limit: int = MOST_DISCS,
) -> Picture:
    """A disc for each group that holds its entities, with the main routes between them."""
    limit = whole_number("limit", limit, least=2, most=500)
    show = checked_show(show, [*found.attributes, *_notes(found)])
    levels = [level for level in found.levels[: found.level + 1] if level.n_groups]
    if not levels:
        log.warning("No communities were found, so this is the network.")
        return draw_network(found.ties.links, colour=colour)
    found = levels[-1]  # a network without communities may still have regions
    if found.n_groups <= limit:
        del levels[1:-1]  # the map is clearer without them
    title = plural(found.role).capitalize()
    width, height = drawing_room(WIDTH, HEIGHT, title, "")
    tiers = _tiers(levels, limit, width / height, plain=colour is not None)
    drawn = np.flatnonzero(np.isin(found.main_positions, tiers[-1].placed))
    is_bridge, bridge_key = top_brokers(found, drawn)
    bridges = by_falling(found.brokerage.scores, np.flatnonzero(is_bridge & marks))
    if len(drawn) > MOST_DOTS:
        count = 0 if colour is None else MOST_DOTS
        drawn = np.sort(np.random.default_rng(0).choice(drawn, count, replace=False))

    looks = None
    if colour is not None:
        looks = attribute_looks(found.attributes, colour, drawn, DOTS)
    keys = [bridge_key._replace(colour="white" if looks else BRIDGE)] if len(bridges) else []
    keys += looks.keys if looks else []
    caption = _caption(tiers, len(drawn), looks)
    tiers, frame = _fit(tiers, *drawing_room(WIDTH, HEIGHT, title, caption, keys))
    sheet = Sheet(frame[0], frame[1], title, caption, keys)

    lowest, points = tiers[-1], places_in_discs(found, tiers[-1].discs)
    for depth, tier in enumerate(tiers):
        _draw_discs(sheet, tier, depth, 0.07 * (depth + 1) if tier is not lowest else 0.25)
    _draw_links(sheet, tiers, points)
    if found.n_groups <= limit:
        _draw_overlaps(sheet, lowest, points)
    spacings = lowest.discs.radii / (np.sqrt(_at_home(found) / np.pi) + 0.6)
    dots = np.minimum(0.36 * spacings, 4.5)[found.main_positions]
    others = np.setdiff1d(drawn, bridges)
    _draw_dots(sheet, lowest, others, points, dots, looks)
    dots[bridges] = np.maximum(dots[bridges], 3.5)
    fills = BRIDGE if looks is None else list(looks.colours[bridges])
    sheet.mark(points[bridges], dots[bridges], fills, "D", z=4)
    named = np.append(bridges, others) if found.n_entities <= MOST_ALL_NAMED else bridges
    _write_names(sheet, tiers, show, named, Circles(points[named], dots[named]))
    return sheet.figure


def _at_home(level: Communities) -> Ints:
    """For each group, the number of entities whose main group it is."""
    return np.bincount(level.main_positions + 1, minlength=level.n_groups + 1)[1:]


def _tiers(levels: list[Communities], limit: int, aspect: float, plain: bool) -> list[Tier]:
    """Each plan is shrunk into its parent's disc, whose colour it takes."""
    sizes = [np.maximum(_at_home(level), 1) for level in levels]
    tiers: list[Tier] = []
    for level, plans in zip(levels, nested_plans(levels, sizes, limit, aspect), strict=True):
        centres, radii = np.full((level.n_groups, 2), np.nan), np.full(level.n_groups, np.nan)
        colours = np.full(level.n_groups, ROUTE, object)
        if not tiers and not plain:
            colours[:] = top_colours(level.n_groups, level.rest)
        for parent, plan in plans.items():
            discs = plan.discs
            if tiers:
                centre, radius = (values[parent] for values in tiers[-1].discs)
                discs = discs.moved(plan.fill * radius, centre)
                colours[plan.groups] = tiers[-1].colours[parent]
            centres[plan.groups], radii[plan.groups] = discs
        routes = np.vstack([np.zeros((0, 2), int), *(p.groups[p.routes] for p in plans.values())])
        links = np.concatenate([[], *(plan.links for plan in plans.values())])
        tiers.append(Tier(level, Circles(centres, radii), colours, routes, links))
    return tiers


def _caption(tiers: list[Tier], n_dots: int, looks: Looks | None) -> str:
    found, top = tiers[-1].level, tiers[0].level
    members = int(np.count_nonzero(found.groups.sizes()))
    at_home = int(_at_home(found)[tiers[-1].placed].sum())
    held = share(members, found.n_entities, "entity")
    said = [f"{counted(found.n_groups, found.role)}, with {held}."]
    if len(tiers) == 1:
        said.append("Each disc is one, and a label gives its name and size.")
    else:
        said.append(
            f"Each is a disc, inside the {top.role} that holds most of it. The top level has "
            f"{counted(top.n_groups, top.role)}. Labels give names and sizes."
        )
    if n_dots:
        which = "an entity" if n_dots == at_home else f"one of {n_dots:,} sampled entities"
        said.append(f"A dot is {which} in its main {found.role}.")
        if members < np.count_nonzero(found.main_positions >= 0):
            said.append(f"A {'small' if looks else 'hollow'} one is no member, but nearest to it.")
    if found.ties.links.positive.n_links > MOST_LINKS:
        said.append("Grey bands join the closest, and widen with their members' links.")
    if found.n_groups <= MOST_DISCS and found.n_memberships > members:
        said.append("A line to a disc's rim marks a member of it too.")
    if unplaced := found.n_groups - len(tiers[-1].placed):
        said.append(f"Left out for room: {counted(unplaced, found.role)}.")
    if apart := int(np.count_nonzero(found.main_positions < 0)):
        said.append(f"Left out: {counted(apart, 'entity')} with no path to a {found.role}.")
    return " ".join(said)


def _fit(tiers: list[Tier], width: float, height: float) -> tuple[list[Tier], Floats]:
    """The discs in points from (0, 0), and the frame around them."""
    centres, radii = (values[tiers[0].placed] for values in tiers[0].discs)
    low = (centres - radii[:, None]).min(axis=0)
    span = (centres + radii[:, None]).max(axis=0) - low
    roomy = MOST_SPACING * np.sqrt(tiers[0].level.n_entities * len(tiers))
    scale = min(roomy, *((np.array([width, height]) - 2 * BORDER) / span))
    frame = np.maximum(scale * span + 2 * BORDER, [min(width, 330), 0])
    shift = (frame - scale * span) / 2 - scale * low
    return [tier._replace(discs=tier.discs.moved(scale, shift)) for tier in tiers], frame


def _draw_discs(sheet: Sheet, tier: Tier, depth: int, strength: float) -> None:
    centres, radii, colours = (values[tier.placed] for values in (*tier.discs, tier.colours))
    style: dict[str, Any] = {"facecolors": [tint(colour, strength) for colour in colours]}
    style |= {"edgecolors": list(colours), "linewidths": np.minimum(radii / 15, 0.8)}
    style |= {"units": "xy", "offsets": centres, "offset_transform": sheet.axes.transData}
    circles = EllipseCollection(2 * radii, 2 * radii, 0, zorder=1.05 + depth / 10, **style)
    sheet.axes.add_collection(circles, autolim=False)


def _draw_links(sheet: Sheet, tiers: list[Tier], points: Floats) -> None:
    """Every link of a small network, or else the routes of the two highest tiers."""
    network, homes = tiers[0].level.ties.links.positive, tiers[0].level.main_positions
    if network.n_links <= MOST_LINKS:
        links = np.column_stack([network.sources, network.targets])
        across = np.not_equal(*homes[links].T)
        for own, strength in [(~across, 0.4), (across, 0.8 if across.sum() < 100 else 0.4)]:
            sheet.segments(points[links[own]], to_rgba("#666666", strength), strength, z=2)
        return
    for depth, tier in enumerate(tiers[:2]):
        widest = min(3 if depth else 12, tier.links.max(initial=0) / 3)
        widths = 0.3 + widest * (tier.links / tier.links.max(initial=1)) ** 0.7
        paths = [Path(ends) for ends in tier.discs.centres[tier.routes]]
        sheet.stroke(paths, to_rgba(ROUTE, 0.5), widths, z=1 + depth / 10)


def _draw_overlaps(sheet: Sheet, tier: Tier, points: Floats) -> None:
    """A line from an entity to the rim of each of its other groups, the top bridges' first."""
    level = tier.level
    entities, groups = level.members.items, level.members.owners()
    away = np.flatnonzero(level.main_positions[entities] != groups)
    away = by_falling(level.brokerage.scores[entities], away)[:MOST_SHARED]
    starts, groups = points[entities[away]], groups[away]
    centres = tier.discs.centres[groups]
    outwards = (starts - centres) / np.linalg.norm(starts - centres, axis=1, keepdims=True)
    ends = centres + outwards * tier.discs.radii[groups, None]
    faint = float(np.interp(len(away), [40, 200], [0.9, 0.25]))
    inks = [to_rgba(colour, faint) for colour in tier.colours[groups]]
    sheet.stroke([Path(pair) for pair in zip(starts, ends, strict=True)], inks, 0.6, z=2.5)


def _draw_dots(
    sheet: Sheet, tier: Tier, drawn: Ints, points: Floats, radii: Floats, looks: Looks | None
) -> None:
    is_member = marked(tier.level.members.items, tier.level.n_entities)[drawn]
    if looks is None:
        edges = tier.colours[tier.level.main_positions[drawn]]
        fills = np.where(is_member, edges, "white")
    else:
        edges = fills = looks.colours[drawn]
    radii = radii[drawn] * np.where(is_member, 1, 0.65)
    style: dict[str, Any] = {"facecolors": list(fills), "edgecolors": list(edges), "zorder": 3}
    # Tens of thousands of circles would make a file of many megabytes.
    style |= {"linewidths": np.minimum(0.5, radii / 4), "rasterized": len(drawn) > 5_000}
    sheet.axes.scatter(points[drawn, 0], points[drawn, 1], (2 * radii) ** 2, **style)


def _write_names(
    sheet: Sheet, tiers: list[Tier], show: list[str], named: Ints, dots: Circles
) -> None:
    """Name the top level's discs, then some entities, then the next level's while there is room."""
    sheet.room.claim(dots.centres, np.array([6.0, 6.0]))
    most = max(int(sheet.room.frame.prod() / ROOM_A_LABEL), ALWAYS_NAMED)
    for tier in tiers[:2]:
        discs = Circles(*(values[tier.placed] for values in tier.discs))
        labels = _labels(tier.level, show)
        sizes, on_top = tier.level.members.sizes(), tier is tiers[0]
        order = by_falling(sizes, tier.placed)[:most]
        if not on_top and not show:  # an only part would repeat its parent's label
            parents = first_parents(tier.level, tiers[0].level)
            alike = sizes > SAME_SIZE_SHARE * tiers[0].level.members.sizes()[parents]
            order = order[~(alike & (np.bincount(parents)[parents] == 1))[order]]
        for turn, group in enumerate(order):
            lines = [fitted(text, NAME_ROOM) for text in labels[group]]
            lines[0] += f" ({sizes[group]:,})"
            width = max(width_of(text, bold=on_top) for text in lines)
            size = np.array([width + 6, LINE * len(lines) + 2])
            at = int(tier.placed.searchsorted(group))
            fits = tier is tiers[-1] and not on_top and width < 2 * discs.radii[at]
            spot = sheet.room.beside(discs, at, size, needed=on_top and turn < ALWAYS_NAMED)
            if spot := spot or (sheet.room.upon(discs, at, size) if fits else None):
                sheet.point_to(spot)
                sheet.tag(spot.middle, "\n".join(lines), tier.colours[group], strong=on_top)
        if on_top:
            for at, name in enumerate(tier.level.names[named]):
                sheet.name(dots, at, name)


def draw_levels(
    found: Communities,
    *,
    affiliation: Id | None = None,
    show: str | Iterable[str] = (),
    limit: int = ROWS,
) -> Picture:
    """A column for each level, from the top or from one group. A box spans those of its parts."""
    limit = whole_number("limit", limit, least=1, most=500)
    show = checked_show(show, [*found.attributes, *_notes(found)])
    levels = found.levels
    sizes = [level.members.sizes() for level in levels]
    parts = [_parts(levels, at) for at in range(len(levels))]
    # The rows that a group could fill: a label's for each group below it that has no parts.
    needs = [np.full(len(sizes[-1]), 1 + len(show))]
    for own in parts[-2::-1]:
        below = np.bincount(own.owners(), needs[0][own.items], own.n_rows)
        needs.insert(0, below.clip(1 + len(show)))
    start, roots = 0, np.arange(levels[0].n_groups)
    if affiliation is not None:
        tree = found.tree().set_index("id")
        id_ = tree.index[locate([affiliation], tree.index, tree["name"], "group")[0]]
        start = tree["level"][id_]
        roots = levels[start].group_positions([id_])

    boxes: list[tuple[int, int, int, int]] = []  # level, group, first row, number of rows

    def add(at: int, groups: Ints, row: int, room: int) -> None:
        claims = np.where(np.arange(len(sizes[at])) == levels[at].rest, 1, sizes[at])
        groups = by_falling(claims, groups)[:room]  # the small components come last
        counts = _shared_out(room, claims[groups], needs[at][groups], every=at == start)
        for group, count in zip(groups[counts > 0], counts[counts > 0], strict=True):
            boxes.append((at, group, row, count))
            if len(below := parts[at].row(group)):
                add(at + 1, below, row, count)
            row += count

    add(start, roots, 0, limit)
    if not boxes:
        return Sheet(0, 0, "Levels", "No communities were found.").figure
    depth = max(box[0] for box in boxes) + 1 - start
    column = drawing_room(COLUMN * depth, 0, "Levels", LEVELS_CAPTION)[0] / depth
    height = ROW * (1.3 + max(row + count for *_, row, count in boxes))
    sheet = Sheet(column * depth, height, "Levels", LEVELS_CAPTION)
    colours = top_colours(levels[0].n_groups, levels[0].rest)
    for place, level in enumerate(levels[start : start + depth]):
        left, tops = column * place, first_parents(level, levels[0])
        heading = f"Level {level.level}: {counted(int(level.is_new.sum()), level.role)}"
        sheet.write(left + 3, ROW / 2, fitted(heading, 0.85 * column), weight="bold")
        labels = _labels(level, show)
        for at, group, row, count in (box for box in boxes if box[0] == level.level):
            top, fill = ROW * (row + 1.3), tint(colours[tops[group]], 0.42 / (1 + place / 2))
            sheet.axes.add_artist(Rectangle((left, top), column - 2, ROW * count - 1.5, fc=fill))
            tail = " †" * bool(level.parents.sizes()[group] > 1) + f" ({sizes[at][group]:,}"
            tail += f"; {n:,} parts)" if (n := len(parts[at].row(group))) > 1 else ")"
            label = labels[group]
            if len(label) > count:
                label = [" · ".join(label[::-1])]
            lines = [fitted(text, column - 8) for text in label]
            if width_of(lines[0] + tail) > column - 8 and len(lines) < count:
                lines.insert(1, tail.strip())
            else:
                lines[0] = fitted(lines[0], column - 8 - width_of(tail)) + tail
            for line, text in enumerate(lines):
                sheet.write(left + 3, top + ROW * (line + 0.45), text)
    return sheet.figure


def _parts(levels: tuple[Communities, ...], at: int) -> Rows:
    """For each group of a level, those on the next of which it is the first parent."""
    if at + 1 == len(levels):
        return Rows.from_owners(np.zeros(0, int), levels[at].n_groups)
    new = np.flatnonzero(levels[at + 1].is_new)
    return Rows.from_pairs(first_parents(levels[at + 1], levels[at])[new], new, levels[at].n_groups)


def _shared_out(rows: int, sizes: Ints, needs: Ints, every: bool) -> Ints:
    """Rows for each group, in proportion to size, as seats go to parties by highest averages."""
    claims = sizes[:, None] / (np.arange(rows) + 0.3) * (np.arange(rows) < needs[:, None])
    if every:
        claims[:, 0] = np.inf
    won = np.argsort(-claims, axis=None, kind="stable")[: min(rows, np.count_nonzero(claims))]
    return np.bincount(won // rows, minlength=len(sizes))


def _notes(level: Communities) -> pd.DataFrame:
    """What analysts added to the stored groups, with a row for each group."""
    return added_columns(level.group_ids, level.annotations).reset_index(drop=True)


def _labels(level: Communities, show: list[str]) -> list[list[str]]:
    return label_lines(level, mostly(level, show).join(_notes(level).filter(show)))
