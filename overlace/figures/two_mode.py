"""The two-mode view, Cloteaux's Figure 4b: groups on one side and their members on the other."""

import numpy as np
from matplotlib.colors import to_rgba
from matplotlib.path import Path

from ..analytics._util.arrays import Floats, Ints, Rows
from ..analytics._util.checks import whole_number
from .colours import BRIDGE, PLAIN
from .focus import Focus, by_falling, group_colours, share
from .sheet import Sheet, abridged, fitted, width_of
from .style import GREY, Picture

ROWS = 48
ROW = 11.0
GAP = 160.0  # between the two columns
GROUP_ROOM, ENTITY_ROOM = 170.0, 190.0
SWEEPS = 30


def draw(focus: Focus, *, limit: int = ROWS) -> Picture:
    """A row for each group, and one for each set of entities that are in the same ones."""
    groups = focus.groups
    shown, rows, how = _chosen(focus, whole_number("limit", limit, least=1, most=1_000))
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
    group_ys, row_ys = _heights(holds, height)
    names = groups.group_names[shown]
    left = [
        f"{abridged(n, GROUP_ROOM)} ({s:,})" for n, s in zip(names, focus.sizes[shown], strict=True)
    ]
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


def _chosen(focus: Focus, limit: int) -> tuple[Ints, Rows, str]:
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


def _heights(holds: Floats, height: float) -> tuple[Floats, Floats]:
    """Where groups and rows go, so that few lines cross: each lies amid its neighbours."""

    def amid(matrix: Floats, others: Floats) -> Floats:
        return (matrix @ others / np.maximum(matrix.sum(axis=1), 1)).round(9)

    def evenly(values: Floats) -> Floats:
        return (np.argsort(np.argsort(values, kind="stable")) + 0.5) * height / len(values)

    # Averaging many times gathers what belongs together; the sweeps by rank then tidy up.
    groups = np.arange(len(holds), dtype=np.float64)
    for _ in range(SWEEPS):
        groups = amid(holds, amid(holds.T, groups))
    for _ in range(SWEEPS):
        rows = evenly(amid(holds.T, evenly(groups)))
        groups = amid(holds, rows)
    return evenly(groups), rows
