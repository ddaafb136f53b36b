"""The nesting of levels: a column for each, in which a group's box spans those of its parts."""

from collections.abc import Iterable

import numpy as np
from matplotlib.patches import Rectangle

from ..analytics._util.arrays import Ints, Rows
from ..analytics._util.checks import whole_number
from ..analytics.communities import Communities
from ..analytics.core.ids import Id, locate
from ..analytics.core.result import counted
from .colours import top_colours
from .disclosure import checked_show, label_lines, notes_on, shown_on_labels
from .focus import by_falling
from .layout import first_parents
from .sheet import LINE, Sheet, drawing_room, fitted, tint, width_of
from .style import Picture

TITLE = "Levels"
ROWS = 56
ROW = LINE + 2
COLUMN = 175.0
CAPTION = (
    "Each box is a group, with its number of members and then of its parts. The largest parts are "
    "to its right. A † marks a group that has another parent too."
)


def draw(
    found: Communities,
    *,
    affiliation: Id | None = None,
    show: str | Iterable[str] = (),
    limit: int = ROWS,
) -> Picture:
    """Every level from the top down, or from one group down."""
    limit = whole_number("limit", limit, least=1, most=500)
    show = checked_show(show, [*found.attributes, *notes_on(found)])
    levels = found.levels
    sizes = [level.members.sizes() for level in levels]
    parts = [_parts(levels, at) for at in range(len(levels))]
    # The rows that a group could fill: a label's for each group below it that has no parts.
    needs = [np.full(len(sizes[-1]), 1 + len(show))]
    for own in parts[-2::-1]:
        needs.insert(
            0, np.bincount(own.owners(), needs[0][own.items], own.n_rows).clip(1 + len(show))
        )
    start, roots = 0, np.arange(levels[0].n_groups)
    if affiliation is not None:
        tree = found.tree().set_index("id")
        id_ = tree.index[locate([affiliation], tree.index, tree["name"], "group")[0]]
        start = tree["level"][id_]
        roots = levels[start].group_positions([id_])

    boxes: list[tuple[int, int, int, int]] = []  # level, group, first row, number of rows

    def add(at: int, groups: Ints, row: int, room: int) -> None:
        groups = by_falling(sizes[at], groups)[:room]
        counts = _shared_out(room, sizes[at][groups], needs[at][groups], every=at == start)
        for group, count in zip(groups[counts > 0], counts[counts > 0], strict=True):
            boxes.append((at, group, row, count))
            if len(below := parts[at].row(group)):
                add(at + 1, below, row, count)
            row += count

    add(start, roots, 0, limit)
    if not boxes:
        return Sheet(0, 0, TITLE, "No communities were found.").figure
    depth = max(box[0] for box in boxes) + 1 - start
    column = drawing_room(COLUMN * depth, 0, TITLE, CAPTION)[0] / depth
    height = ROW * (1.3 + max(row + count for *_, row, count in boxes))
    sheet = Sheet(column * depth, height, TITLE, CAPTION)
    colours = top_colours(levels[0].n_groups, levels[0].rest)
    for place, level in enumerate(levels[start : start + depth]):
        left, tops = column * place, first_parents(level, levels[0])
        heading = f"Level {level.level}: {counted(int(level.is_new.sum()), level.role)}"
        sheet.write(left + 3, ROW / 2, fitted(heading, 0.85 * column), weight="bold")
        labels = label_lines(level, shown_on_labels(level, show))
        for at, group, row, count in (box for box in boxes if box[0] == level.level):
            top, fill = ROW * (row + 1.3), tint(colours[tops[group]], 0.42 / (1 + place / 2))
            sheet.axes.add_artist(Rectangle((left, top), column - 2, ROW * count - 1.5, fc=fill))
            tail = " †" * bool(level.parents.sizes()[group] > 1) + f" ({sizes[at][group]:,}"
            tail += f" in {n:,})" if (n := len(parts[at].row(group))) else ")"
            lines = (
                labels[group] if len(labels[group]) <= count else [" · ".join(labels[group][::-1])]
            )
            lines = [fitted(text, column - 8) for text in lines]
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
