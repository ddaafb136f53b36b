"""Diagrams of groups: the lattice, the hierarchy and the two-mode view (Cloteaux's 3, 5 and 4b)."""

from bisect import bisect_left
from collections.abc import Callable, Iterable
from dataclasses import replace
from itertools import chain

import igraph
import numpy as np
import pandas as pd
from matplotlib.colors import to_rgba
from matplotlib.path import Path

from ..analytics._util.arrays import Ints, Rows, inverse, marked
from ..analytics._util.checks import whole_number
from ..analytics.core.errors import InputError, LimitError
from ..analytics.core.ids import Id
from ..analytics.core.names import renamed
from ..analytics.core.result import counted, plural
from ..analytics.core.two_mode import TwoModeNetwork
from ..analytics.lattice import Lattice, lattice
from ..analytics.lattice.result import labels_at
from .boxes import NAME_ROOM, BoxLine, draw_order, draw_ranks, group_lines, more_line
from .colours import BRIDGE, IN_BOXES, PLAIN, attribute_looks
from .focus import Focus, by_falling, group_colours, share
from .sheet import Key, Sheet, abridged, fitted, tint, width_of
from .style import COLOURS, GREY, Picture

BOXES = 40
EXCERPT_BOXES = 24
MOST_BOXES = 500
MOST_GROUPS = 7  # in an excerpt of a lattice
ENTITY_NAMES, GROUP_NAMES = 2, 1  # in a box
FEW_BOXES, ROOMY_NAMES = 12, 7
ROWS, ROW = 48, 11.0  # of the two-mode view, and the height of each
GROUP_ROOM, GAP, ENTITY_ROOM = 170.0, 160.0, 190.0  # its columns, and the room between them


def draw_lattice(
    focus: Focus,
    *,
    entities: Iterable[Id] | None = None,
    limit: int = BOXES,
    colour: str | None = None,
) -> Picture:
    """A Hasse diagram: of all, of some entities, of a group's members or of an entity's groups."""
    limit = whole_number("limit", limit, least=2, most=MOST_BOXES)
    shown, note = _concepts(focus, _asked_entities(focus, entities), limit)
    whole, part, n = focus.groups, shown.context, shown.n_concepts
    entity_places, group_places = whole.positions(part.ids), whole.group_positions(part.group_ids)
    painted = colour is None and (focus.min_size is not None or focus.is_whole)
    colours = group_colours(focus, group_places) if painted else {}
    plain = tint(PLAIN, 0.8) if colours or colour else tint(COLOURS[5], 0.3)

    def heading(own: Ints) -> list[BoxLine]:
        named = _first(by_falling(focus.sizes, own), GROUP_NAMES).tolist()
        fills = [tint(colours[group], 0.35) if group in colours else plain for group in named]
        lines = chain(*map(group_lines, whole.group_names[named], fills))
        return [*lines, *more_line(len(own) - len(named), plain, " groups")]

    at_entities, at_groups = labels_at(shown.entity_concepts, n), labels_at(shown.group_concepts, n)
    owns = [entity_places[at_entities.row(concept)] for concept in range(n)]
    lines, keys = _entity_lines(focus, owns, group_places, colour)
    boxes = [
        given + heading(group_places[at_groups.row(concept)]) + lines[concept]
        for concept, given in enumerate(_given_names(focus.lattice, shown))
    ]
    large = f", in colour if they have {focus.least:,} or more members" if colours else ""
    nouns = plural(focus.noun)
    caption = (
        f"{note} {nouns.title()} are shaded{large}. Each name is written once: a concept "
        f"also has the entities of all concepts below it, and the {nouns} of all above it."
    )
    lower, upper = shown.covers
    return draw_order(boxes, (upper, lower), "Concept lattice", caption, keys)


def draw_hierarchy(
    focus: Focus,
    *,
    entities: Iterable[Id] | None = None,
    limit: int = BOXES,
    colour: str | None = None,
    min_groups: int = 1,
) -> Picture:
    """Who is above whom, with leaders on top. An excerpt keeps the order of the whole."""
    limit = whole_number("limit", limit, least=2, most=MOST_BOXES)
    min_groups = whole_number("min_groups", min_groups, least=1)
    groups, roles = focus.groups, focus.groups.order.entity_roles
    wanted, how = _asked_entities(focus, entities) or _relatives(focus, limit, min_groups)
    wanted = wanted[focus.counts[wanted] >= min_groups]
    kept = np.unique(wanted[np.isin(roles[wanted], pd.unique(roles[wanted])[:limit])])
    order = _part(focus, kept, focus.groups_of(kept)).order

    owns = [kept[order.entities.row(role)] for role in range(order.roles.n_rows)]
    boxes, keys = _entity_lines(focus, owns, None, colour)
    for box, own in zip(boxes, owns, strict=True):
        box.append(BoxLine(counted(int(focus.counts[own[0]]), "group"), "#F2F2F2", faint=True))
    note = share(len(kept), groups.n_entities, "entity")
    note = f"Excerpt: {note}, {how}." if len(kept) < groups.n_entities else f"{note}."
    caption = (
        f"{note} One entity is above another if it is in all of the other's groups, and in more. "
        "Those in one box have the same groups."
    )
    return draw_ranks(boxes, order.steps, "Hierarchy", caption, keys)


def _given_names(source: Lattice | None, shown: Lattice) -> list[list[BoxLine]]:
    """For each concept shown, the line with the name that a user gave it, if any."""
    annotations = None if source is None else source.annotations
    names = renamed(pd.Index([""] * shown.n_concepts, dtype="str"), shown.ids, annotations)
    return [group_lines(f"“{name}”", tint(COLOURS[6], 0.6)) if name else [] for name in names]


def _first(chosen: Ints, most: int) -> Ints:
    """The first `most`, or one more rather than 'and 1 more'."""
    return chosen if len(chosen) <= most + 1 else chosen[:most]


def _entity_lines(
    focus: Focus, boxes: list[Ints], shown: Ints | None, colour: str | None
) -> tuple[list[list[BoxLine]], list[Key]]:
    """The lines that name each box's entities, and the legend for them.

    Those in most groups come first, after the entity that was asked for, which stands out.
    """
    centre = None if focus.around is None else focus.centre
    most = ENTITY_NAMES if len(boxes) > FEW_BOXES else ROOMY_NAMES
    named = [_first(own[np.lexsort([-focus.counts[own], own != centre])], most) for own in boxes]
    drawn = np.concatenate([np.zeros(0, np.int64), *named])
    is_bridge, bridge_key = focus.bridge_marks(drawn, shown)
    keys = [bridge_key] if is_bridge[drawn].any() else []
    if colour is not None:
        looks = attribute_looks(focus.groups.attributes, colour, drawn, IN_BOXES)
        keys += [key._replace(colour=tint(key.colour, 0.45)) for key in looks.keys]

    def line(entity: int) -> BoxLine:
        fill = tint(COLOURS[6], 0.6) if entity == centre else "white"
        if colour is not None:
            fill = tint(looks.colours[entity], 0.45)
        mark = bridge_key if is_bridge[entity] else None
        return BoxLine(fitted(focus.groups.names[entity], NAME_ROOM), fill, mark)

    return [
        [*map(line, some), *more_line(len(own) - len(some), "white")]
        for own, some in zip(boxes, named, strict=True)
    ], keys


def _part(focus: Focus, entities: Ints, chosen: Ints) -> TwoModeNetwork:
    groups = focus.groups
    return groups._masked(marked(entities, groups.n_entities), marked(chosen, groups.n_groups))


def _asked_entities(focus: Focus, entities: Iterable[Id] | None) -> tuple[Ints, str] | None:
    """The entities that were listed, or the members of the group that was named."""
    if entities is not None:
        if focus.asked:
            raise InputError("Give just one of around, affiliation and entities.")
        return np.unique(focus.groups.positions(entities)), "as chosen"
    if focus.group is not None:
        members = focus.groups.members.row(focus.group)
        return by_falling(focus.counts, members), f"from {focus.where}"
    return None


def _relatives(focus: Focus, limit: int, min_groups: int) -> tuple[Ints, str]:
    """Everyone if all fit; or one entity, those above and below it, and others above the latter."""
    groups, order = focus.groups, focus.groups.order
    if focus.around is None and np.count_nonzero(order.roles.sizes() >= min_groups) <= limit:
        least = "a group" if min_groups == 1 else f"{min_groups:,} groups or more"
        return np.arange(groups.n_entities), f"those in {least}"
    count = limit if focus.asked else min(limit, EXCERPT_BOXES)
    own = int(order.entity_roles[focus.centre])
    if not focus.asked and len(order.above.items) and own not in order.above.items:
        own = int(np.bincount(order.above.items).argmax())  # nobody is below the top bridge
        focus = replace(focus, around=groups.ids[order.entities.row(own)].tolist()[0])
    below = order.above.owners()[order.above.items == own]
    others, shared = np.unique(order.above.take(below).items, return_counts=True)
    others = others[np.argsort(-shared, kind="stable")]
    # Roles are numbered from the most groups down, so a cut takes the lowest of those below.
    roles = pd.unique(np.concatenate([[own], order.above.row(own), below, others]))
    return order.entities.take(roles[:count]).items, f"around {focus.where}"


def _concepts(focus: Focus, asked: tuple[Ints, str] | None, limit: int) -> tuple[Lattice, str]:
    """The lattice to draw, and a sentence about it."""
    groups, source, wants_all = focus.groups, focus.lattice, not (asked or focus.asked)
    if source is not None and wants_all:
        kind = "concept" if source.full else "labelled concept"
        if source.n_concepts <= limit:
            return source, f"{counted(source.n_concepts, kind)}."
        if min(source.entity_concepts.min(initial=0), source.group_concepts.min(initial=0)) < 0:
            top = source._masked(np.arange(source.n_concepts) < limit)
            return top, f"Excerpt: the largest {share(limit, source.n_concepts, kind)}."
    elif (
        wants_all
        and groups.order.roles.n_rows <= limit
        and (whole := _lattice_within(groups, limit))
    ):
        return whole, f"{counted(whole.n_concepts, 'concept')}."

    if asked:
        wanted, how = asked
        shown = _largest_lattice(
            lambda some: _part(focus, some, focus.groups_of(some)), wanted, limit
        )
        what = share(shown.context.n_entities, groups.n_entities, "entity")
    else:
        wanted, how = focus.groups_of(np.array([focus.centre])), f"around {focus.where}"
        if not focus.asked:
            wanted = focus.overlapping(wanted[0])[:MOST_GROUPS]
        shown = _largest_lattice(
            lambda some: _part(focus, focus.members_of(some), some), wanted, limit
        )
        what = share(shown.context.n_groups, groups.n_groups, focus.noun)
    return shown, f"Excerpt: the {counted(shown.n_concepts, 'concept')} of {what}, {how}."


def _lattice_within(context: TwoModeNetwork, limit: int) -> Lattice | None:
    try:
        return lattice(context, max_concepts=limit)
    except LimitError:
        return None


def _largest_lattice(part: Callable[[Ints], TwoModeNetwork], wanted: Ints, limit: int) -> Lattice:
    """The lattice of as many of the first of `wanted` as give at most `limit` concepts."""
    counts = range(1, len(wanted) + 1)  # one more never gives fewer concepts
    fitting = bisect_left(
        counts, True, key=lambda count: not _lattice_within(part(wanted[:count]), limit)
    )
    return lattice(part(wanted[:fitting]))


def draw_two_mode(focus: Focus, *, limit: int = ROWS) -> Picture:
    """A row for each group, and one for each set of entities that are in the same ones."""
    groups = focus.groups
    shown, rows, how = _two_mode_part(focus, whole_number("limit", limit, least=1, most=1_000))
    drawn = share(len(shown), groups.n_groups, focus.noun)
    members = share(len(rows.items), groups.n_entities, "entity")
    caption = f"Excerpt: {drawn}, {how}, and {members}." if how else f"{drawn} and {members}."
    caption += " Entities in the same groups share a row. Sizes are in brackets."
    if not rows.n_rows:
        return Sheet(0, 0, "Two-mode view", caption).figure

    # Bridges leave the rows of the others, so that a mark is true of every name beside it.
    is_bridge, key = focus.bridge_marks(rows.items, shown)
    distinct, kinds = np.unique(2 * rows.owners() + is_bridge[rows.items], return_inverse=True)
    places = Rows.from_owners(kinds, len(distinct))
    rows = Rows(places.offsets, rows.items[places.items])
    firsts = rows.items[rows.offsets[:-1]]
    holds = groups.members.take(shown).to_scipy(groups.n_entities)[:, firsts].toarray()
    height = ROW * max(holds.shape)
    # Sugiyama's method orders each column so that few lines cross.
    order = np.array(igraph.Graph.Biadjacency((holds > 0).tolist()).layout_bipartite().coords)[:, 0]
    ranks = (inverse(column.argsort(kind="stable")) for column in np.split(order, [len(shown)]))
    group_ys, row_ys = ((rank + 0.5) * height / len(rank) for rank in ranks)
    names = groups.group_names
    left = [f"{abridged(names[g], GROUP_ROOM)} ({focus.sizes[g]:,})" for g in shown]
    right = [_listed(focus, rows.row(row)) for row in range(rows.n_rows)]
    start = max(map(width_of, left)) + 12
    end = start + GAP
    bridging = is_bridge[firsts]
    keys = [key] if bridging.any() else []
    sheet = Sheet(end + 12 + max(map(width_of, right)), height, "Two-mode view", caption, keys)

    known = group_colours(focus, shown)
    colours = [known.get(group, GREY) for group in shown.tolist()]
    pairs = np.argwhere(holds)
    lines = [Path([(start, group_ys[g]), (end, row_ys[row])]) for g, row in pairs]
    sheet.stroke(lines, [to_rgba(colours[g], 0.75) for g, _ in pairs], 0.8)
    sheet.mark([(start, y) for y in group_ys], 4.6, colours, "s")
    for y, text in zip(group_ys, left, strict=True):
        sheet.write(start - 9, y, text, ha="right")
    for y, text in zip(row_ys, right, strict=True):
        sheet.write(end + 9, y, text)
    for own, colour, marker in [(bridging, BRIDGE, "D"), (~bridging, PLAIN, "o")]:
        if own.any():
            sheet.mark([(end, y) for y in row_ys[own]], 3.3, colour, marker)
    return sheet.figure


def _two_mode_part(focus: Focus, limit: int) -> tuple[Ints, Rows, str]:
    """The groups, the entities of each row, and how they were chosen if they are not all."""
    groups = focus.groups
    if not focus.asked and groups.n_groups <= limit:
        every = by_falling(focus.sizes, np.arange(groups.n_groups))
        if (rows := _rows(focus, every)).n_rows <= limit:
            return every, rows, ""
    wanted, how = focus.some_groups(max(limit // 3, 1))
    count = 1
    while count < len(wanted) and _rows(focus, wanted[: count + 1]).n_rows <= limit:
        count += 1
    return wanted[:count], _rows(focus, wanted[:count]), how


def _rows(focus: Focus, shown: Ints) -> Rows:
    """The members of these groups, merged if alike. In a row, those in most groups come first."""
    members = by_falling(focus.counts, focus.members_of(shown))
    holds = focus.groups.members.take(shown).to_scipy(focus.groups.n_entities)[:, members]
    patterns = np.packbits(holds.astype(bool).toarray().T, axis=1)
    distinct, kinds = np.unique(patterns, axis=0, return_inverse=True)
    ranks = Rows.from_owners(kinds, len(distinct))
    return Rows(ranks.offsets, members[ranks.items])


def _listed(focus: Focus, entities: Ints) -> str:
    """As many names as fit on a line, and the number of the rest."""
    names = [fitted(name, ENTITY_ROOM - 50) for name in focus.groups.names[entities[:8]]]

    def first(count: int) -> str:
        rest = len(entities) - count
        return "; ".join(names[:count]) + (f" and {rest:,} more" if rest else "")

    texts = map(first, range(len(names), 1, -1))
    return next((text for text in texts if width_of(text) <= ENTITY_ROOM), first(1))
