"""An order drawn in layers, as boxes of names that never overlap, with lines around them."""

import math
from collections.abc import Sequence
from itertools import pairwise
from typing import Any, NamedTuple

import igraph
import numpy as np
from matplotlib.patches import Rectangle
from matplotlib.path import Path
from scipy.optimize import isotonic_regression

from ..analytics._util.arrays import Floats, Ints
from .sheet import LINE, Key, Sheet, drawing_room, fitted, width_of
from .style import INK, Picture

NAME_ROOM = 92.0
PAD = 3.5
DOT = 2.6  # the radius of a box with no lines
MARK_ROOM = 8.0
ROW = LINE + 1.5
WIDEST = 660.0  # points; past that a hierarchy may be turned, and a lattice's level is wrapped
ROOMY = 520.0  # a row that is narrower spreads its boxes out
BOX_GAP, LINE_GAP, MOST_EXTRA = 7.0, 3.5, 11.0
SWEEPS = 24
UNRANKED = "Neither above nor below any other"


class BoxLine(NamedTuple):
    """A line of a box."""

    text: str
    fill: Any = "white"
    mark: Key | None = None
    faint: bool = False
    ruled: bool = False  # set off from the line above

    @property
    def width(self) -> float:
        return width_of(self.text) + MARK_ROOM * bool(self.mark)


class LayeredLayout(NamedTuple):
    middles: Floats  # of the boxes
    routes: list[list[tuple[float, float]]]  # for each step, from the upper box to the lower
    width: float
    height: float
    sideways: bool = False  # whether steps lead to the right, and not down


def group_lines(name: str, fill: Any) -> list[BoxLine]:
    """A group's name, on two lines if it is long. A list keeps its first and its last name."""
    lines = [name]
    if fitted(name, NAME_ROOM).endswith("…"):
        first, separator, rest = name.partition("; ")
        if "; " in rest and fitted(rest, NAME_ROOM) != rest:
            rest = f"…; {rest.rpartition('; ')[2]}"
        if separator:
            lines = [f"{first};", rest]
        elif (start := fitted(name, NAME_ROOM).rpartition(" ")[0]) and name.startswith(start):
            lines = [start, name.removeprefix(start).lstrip()]
    return [BoxLine(fitted(text, NAME_ROOM), fill, ruled=not row) for row, text in enumerate(lines)]


def more_line(count: int, fill: Any, what: str = "") -> list[BoxLine]:
    return [BoxLine(f"and {count:,} more{what}", fill, faint=True)] if count > 0 else []


Boxes = Sequence[Sequence[BoxLine]]


def draw_order(
    boxes: Boxes, steps: tuple[Ints, Ints], title: str, caption: str, keys: Sequence[Key]
) -> Picture:
    """A Hasse diagram, in which only the lines have meaning. Steps are (upper, lower)."""
    if not boxes:
        return Sheet(0, 0, title, caption).figure
    plan = layered_layout(_sizes(boxes), *steps)
    sheet = Sheet(plan.width, plan.height, title, caption, keys)
    _draw_boxes(sheet, boxes, plan)
    return sheet.figure


def draw_ranks(
    boxes: Boxes, steps: tuple[Ints, Ints], title: str, caption: str, keys: Sequence[Key]
) -> Picture:
    """A hierarchy with one row for each level. Boxes without steps are set apart below it."""
    sizes, widest = _sizes(boxes), drawing_room(WIDEST, WIDEST, title, caption)[0]
    ranked, ends = np.unique(steps, return_inverse=True)
    plan = LayeredLayout(np.zeros((0, 2)), [], 0, 0)
    if len(ranked):
        plan = ranked_layout(sizes[ranked], ends[0], ends[1], widest)
    if plan.sideways:
        caption += " The hierarchy runs from left to right."
    apart = np.setdiff1d(np.arange(len(boxes)), ranked)
    spots, pitch = np.zeros((0, 2)), sizes[apart].max(axis=0, initial=0) + 6
    if len(apart):
        columns = int(max(plan.width, 0.7 * widest, pitch[0]) // pitch[0])
        spots = (np.column_stack(np.divmod(np.arange(len(apart)), columns)[::-1]) + 0.5) * pitch
        spots[:, 1] += plan.height + 3 * ROW
    width, height = (spots + pitch / 2).max(axis=0, initial=0)
    sheet = Sheet(max(width, plan.width), max(height, plan.height), title, caption, keys)
    if len(apart):
        sheet.write(3, plan.height + 2.3 * ROW, UNRANKED, weight="bold")
    plan = plan._replace(middles=np.vstack([plan.middles, spots]))
    _draw_boxes(sheet, [boxes[box] for box in np.append(ranked, apart)], plan)
    return sheet.figure


def _draw_boxes(sheet: Sheet, boxes: Boxes, plan: LayeredLayout) -> None:
    sheet.stroke([_curve(route, plan.sideways) for route in plan.routes], "#808080", 0.6)
    marks: dict[Key, list[tuple[float, float]]] = {}
    for box, (x, y), (width, height) in zip(boxes, plan.middles, _sizes(boxes), strict=True):
        if not box:
            marks.setdefault(Key("", "white"), []).append((x, y))
            continue
        left, top = x - width / 2, y - height / 2
        for row, line in enumerate(box):
            band = Rectangle((left, top + row * ROW), width, ROW, color=line.fill, lw=0.3, zorder=2)
            sheet.axes.add_artist(band)
            middle, indent = top + (row + 0.5) * ROW, MARK_ROOM * bool(line.mark)
            colour = "#666666" if line.faint else INK
            sheet.write(x + indent / 2, middle, line.text, ha="center", color=colour)
            if line.ruled and row:
                rule = Path([(left, top + row * ROW), (left + width, top + row * ROW)])
                sheet.stroke([rule], "white", 1, z=2.2)
            if line.mark:
                marks.setdefault(line.mark, []).append((x - line.width / 2 + DOT, middle))
        frame = Rectangle((left, top), width, height, fill=False, ec="#555555", lw=0.6, zorder=2.5)
        sheet.axes.add_artist(frame)
    for key, points in marks.items():
        sheet.mark(points, DOT, key.colour, key.marker)


def _curve(points: Sequence[tuple[float, float]], sideways: bool) -> Path:
    """A smooth line through points, which at each of them is upright, or else level."""
    vertices = [points[0]]
    for (x, y), (next_x, next_y) in pairwise(points):
        if sideways:
            vertices += [((x + next_x) / 2, y), ((x + next_x) / 2, next_y), (next_x, next_y)]
        else:
            vertices += [(x, (y + next_y) / 2), (next_x, (y + next_y) / 2), (next_x, next_y)]
    return Path(vertices, [Path.MOVETO, *[Path.CURVE4] * (len(vertices) - 1)])


def _sizes(boxes: Boxes) -> Floats:
    """The width and the height of each box. One with no lines is a dot."""
    sizes = [
        (max(line.width for line in box) + 2 * PAD, ROW * len(box)) if box else (2 * DOT, 2 * DOT)
        for box in boxes
    ]
    return np.reshape(sizes, (-1, 2))


def layered_layout(sizes: Floats, uppers: Ints, lowers: Ints) -> LayeredLayout:
    """Place boxes of these widths and heights, each below all that have a step down to it."""
    levels = _levels(len(sizes), uppers, lowers)
    rows = _wrap_levels(levels, _Grid(levels, uppers, lowers).order(), sizes[:, 0])
    return _place(sizes, rows, uppers, lowers, ROOMY)


def ranked_layout(sizes: Floats, uppers: Ints, lowers: Ints, widest: float) -> LayeredLayout:
    """As `layered_layout`, but a level is never wrapped, since its rows would look like ranks.

    If the drawing is then too wide, and narrower on its side, it runs from left to right.
    """
    levels = _levels(len(sizes), uppers, lowers)
    upright = _place(sizes, levels, uppers, lowers, min(ROOMY, widest))
    if upright.width <= widest:
        return upright
    middles, routes, height, width, _ = _place(sizes[:, ::-1], levels, uppers, lowers, 0)
    if width >= upright.width:
        return upright
    turned = [[(x, y) for y, x in route] for route in routes]
    return LayeredLayout(middles[:, ::-1], turned, width, height, sideways=True)


def _place(sizes: Floats, rows: Ints, uppers: Ints, lowers: Ints, roomy: float) -> LayeredLayout:
    grid = _Grid(rows, uppers, lowers)
    widths = np.append(sizes[:, 0] + BOX_GAP, np.full(grid.n_bends, LINE_GAP))
    # A row that has room to spare shares some of it out.
    spare = (roomy - np.bincount(grid.rows, widths)) / np.bincount(grid.rows)
    xs = grid.places(widths + np.clip(spare, 0, MOST_EXTRA)[grid.rows])
    xs -= (xs - widths / 2).min()
    heights = np.zeros(rows.max() + 1)
    np.maximum.at(heights, rows, sizes[:, 1])
    # Lines that go far sideways need more room between rows, to be told apart.
    shifts = np.zeros(len(heights))
    np.maximum.at(shifts, grid.rows[grid.uppers], np.abs(xs[grid.uppers] - xs[grid.lowers]))
    gaps = np.minimum(14 + shifts / 7, 50)
    ys = np.cumsum(heights + gaps) - heights / 2 - gaps

    routes = []
    for chain in grid.chains:
        first, last = chain[0], chain[-1]
        route = [(xs[first], ys[rows[first]])]
        for upper, lower in pairwise(chain):
            above, below = grid.rows[upper], grid.rows[lower]
            route.append((xs[upper], ys[above] + heights[above] / 2))
            route.append((xs[lower], ys[below] - heights[below] / 2))
        routes.append([*route, (xs[last], ys[rows[last]])])
    middles = np.column_stack([xs[: len(sizes)], ys[rows]])
    width = max(xs.max(), (middles[:, 0] + sizes[:, 0] / 2).max())
    return LayeredLayout(middles, routes, float(width), float(ys[-1] + heights[-1] / 2))


def _levels(n: int, uppers: Ints, lowers: Ints) -> Ints:
    """The longest path down to each box. Boxes without steps come last, out of the way."""
    levels = np.zeros(n, np.int64)
    while (levels[lowers] <= levels[uppers]).any():
        np.maximum.at(levels, lowers, levels[uppers] + 1)
    if len(uppers):
        levels[np.setdiff1d(np.arange(n), [uppers, lowers])] = levels.max() + 1
    return levels


def _wrap_levels(levels: Ints, order: Floats, widths: Floats) -> Ints:
    """Each box's row. The boxes of a level that is too wide go to its rows in turn."""
    rows, done = np.empty(len(levels), np.int64), 0
    for level in range(levels.max() + 1):
        own = np.flatnonzero(levels == level)
        own = own[np.argsort(order[own], kind="stable")]
        count = min(math.ceil((widths[own] + BOX_GAP).sum() / WIDEST), len(own))
        rows[own] = done + np.arange(len(own)) % count
        done += count
    return rows


class _Grid:
    """The boxes and then the bends: a step has a bend in each row that it passes."""

    def __init__(self, rows: Ints, uppers: Ints, lowers: Ints) -> None:
        every, self.chains = rows.tolist(), []
        for upper, lower in zip(uppers.tolist(), lowers.tolist(), strict=True):
            passed = range(rows[upper] + 1, rows[lower])
            self.chains.append([upper, *range(len(every), len(every) + len(passed)), lower])
            every += passed
        self.rows, self.n_bends = np.array(every), len(every) - len(rows)
        self.steps = [step for chain in self.chains for step in pairwise(chain)]
        self.uppers, self.lowers = np.array(self.steps, np.int64).reshape(-1, 2).T

    def order(self) -> Floats:
        """Numbers that order each row from the left with few crossings, by Sugiyama's method."""
        graph = igraph.Graph(len(self.rows), self.steps, directed=True)
        return np.array(graph.layout_sugiyama(layers=self.rows.tolist()).coords)[:, 0]

    def places(self, widths: Floats) -> Floats:
        """Each as near to the mean of its neighbours as its row's order allows."""
        n, order = len(self.rows), self.order()
        rows = [np.flatnonzero(self.rows == row) for row in range(self.rows.max() + 1)]
        rows = [row[np.argsort(order[row], kind="stable")] for row in rows]
        ends, others = np.append(self.uppers, self.lowers), np.append(self.lowers, self.uppers)
        weights, xs = np.bincount(ends, minlength=n) + 0.3, np.zeros(n)  # 0.3 pulls to the middle
        for row in (rows + rows[::-1]) * SWEEPS:
            wanted = np.bincount(ends, xs[others], n)[row] / weights[row]
            # With the room that each needs on its left taken off, the places need only ascend.
            packed = np.cumsum(widths[row]) - widths[row] / 2
            xs[row] = packed + isotonic_regression(wanted - packed, weights=weights[row]).x
        return xs
