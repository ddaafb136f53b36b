"""Groups as bars, with ribbons for the members who stay or move: through time, or over scales."""

import math

import numpy as np
import pandas as pd
from matplotlib.axes import Axes
from matplotlib.collections import PolyCollection
from matplotlib.colors import to_rgba
from matplotlib.patches import Rectangle
from scipy.cluster.hierarchy import leaves_list, linkage

from ..analytics._util.arrays import Ints, inverse, pair_keys
from ..analytics._util.checks import whole_number
from ..analytics.comparison.timeline import Timeline
from ..analytics.core.result import counted
from ..analytics.dependence import Sweep
from .colours import MAP_COLOURS
from .focus import by_falling, share
from .sheet import LINE, Sheet, drawing_room, fitted, width_of
from .style import COLOURS, GREY, INK, Picture, new_figure

LINES = 24
WIDTH, HEIGHT = 720.0, 520.0
HEADER = 2 * LINE
NAME_ROOM = 150.0
LANE_GAP = 4.0
MOST_UNIT, MOST_PITCH = 3.0, 110.0  # points for a member, and for a period
LEAST_MOVERS = 3  # a move between lines is drawn from this many, and a fifth of the smaller group
FAINT = "#777777"

MOST_BARS = 40  # the largest clusters of a scale; the others share one grey bar
MOST_RIBBONS = 150  # the widest between two scales
GAPS = 0.15  # the share of the height that lies between bars
HALF_WIDTH = 0.05

ALONG = np.linspace(0, 1, 25)
EASED = (1 - np.cos(np.pi * ALONG)) / 2


def draw_timeline(timeline: Timeline, *, limit: int = LINES) -> Picture:
    """The largest lines of a timeline, with those that exchange members next to one another."""
    limit = whole_number("limit", limit, least=1, most=200)
    title, caption = f"{timeline.of.title()} through time", _caption(timeline, limit)
    if not timeline.members.n_rows:
        return Sheet(0, 0, title, caption).figure
    lines = _lines_in_order(timeline, limit)
    names = [fitted(name, NAME_ROOM) for name in timeline.line_names[lines]]
    lanes = pd.Index(lines).get_indexer(timeline.group_lines)
    columns = {"lane": lanes, "period": timeline.group_periods, "size": timeline.members.sizes()}
    bars = pd.DataFrame(columns)[lanes >= 0]  # indexed by row of `timeline.members`

    width, height = drawing_room(WIDTH, HEIGHT * max(len(lines) / LINES, 1), title, caption)
    left = max(width_of(name, bold=True) for name in names) + 8
    pitch = min((width - left) / len(timeline.periods), MOST_PITCH)
    largest = bars.groupby("lane")["size"].max().to_numpy()
    unit = min((height - HEADER - LANE_GAP * len(lines)) / largest.sum(), MOST_UNIT)
    unit = max(unit, LINE / largest.max())
    heights = np.maximum(unit * largest, LINE) + LANE_GAP
    middles = HEADER + np.cumsum(heights) - heights / 2
    bars["x"], bars["height"] = left + pitch * (bars["period"] + 0.5), unit * bars["size"]
    bars["top"] = middles[bars["lane"]] - bars["height"] / 2
    bars["colour"] = np.resize(MAP_COLOURS, len(lines))[bars["lane"]]

    bottom = HEADER + heights.sum()
    sheet = Sheet(left + pitch * len(timeline.periods), bottom, title, caption)
    _draw_periods(sheet, timeline.periods, left, pitch, bottom)
    half = min(2.5, pitch / 5)
    _draw_ribbons(sheet.axes, bars, _flows(timeline, bars, unit), half)
    sheet.axes.bar("x", "height", 2 * half, "top", color=bars["colour"], data=bars, zorder=3)
    if pitch > 30:
        for bar in bars.itertuples():
            sheet.write(bar.x + half + 1.5, middles[bar.lane], f"{bar.size:,}", size=6)
    for name, start, y in zip(names, bars.groupby("lane")["x"].min(), middles, strict=True):
        sheet.segments([[(left - 3, y), (start, y)]], to_rgba(FAINT, 0.35), 0.4, z=0.7)
        sheet.write(left - 6, y, name, ha="right", weight="bold")
    return sheet.figure


def _caption(timeline: Timeline, limit: int) -> str:
    labels, count = timeline.periods["period"], len(timeline.line_names)
    span = f"{counted(len(labels), 'period')}, {labels.iloc[0]} to {labels.iloc[-1]}"
    if not count:
        return f"No {timeline.of} were found in {span}."
    lines = share(min(count, limit), count, "line")
    caption = (
        f"{f'Excerpt: the largest {lines}' if count > limit else lines} through {span}. Each row "
        "follows one group, and a bar is its members in one period. Ribbons carry those who stay, "
        "or who move to another row: strong ones in a merger or a split."
    )
    if timeline.periods["thin"].any():
        caption += " Grey periods have too few links to tell."
    return caption


def _lines_in_order(timeline: Timeline, limit: int) -> Ints:
    """The lines with most members over all periods. Those with members in common are adjacent."""
    owners = timeline.group_lines[timeline.members.owners()]
    totals = np.bincount(owners)
    lines = by_falling(totals, np.arange(len(totals)))[:limit]
    if len(lines) < 3:
        return lines
    lanes = pd.Index(lines).get_indexer(owners)
    entities = np.unique(timeline.members.items[lanes >= 0], return_inverse=True)[1]
    held = np.zeros((len(lines), entities.max() + 1))
    np.add.at(held, (lanes[lanes >= 0], entities), 1)
    return lines[leaves_list(linkage(held, "average", "cosine", optimal_ordering=True))]


def _flows(timeline: Timeline, bars: pd.DataFrame, unit: float) -> pd.DataFrame:
    """The ribbons between the bars of each period and those of the next that is not thin."""
    rows, lanes = bars.index.to_numpy(), bars["lane"].to_numpy()
    held = timeline.members.take(rows).to_scipy(timeline.network.n_entities)
    shared = (held @ held.T).tocoo()
    turns = np.cumsum(~timeline.periods["thin"].to_numpy())[bars["period"]]
    onward = turns[shared.col] == turns[shared.row] + 1
    left, right, count = shared.row[onward], shared.col[onward], shared.data[onward]

    before, after, _ = timeline.steps
    is_step = np.isin(pair_keys(rows[left], rows[right]), pair_keys(before, after))
    smaller = np.minimum(*bars["size"].to_numpy()[[left, right]])
    # Members who are in both lines at once, or go on to be, have not moved.
    staying = np.flatnonzero(lanes[left] == lanes[right])
    next_bar = np.full(len(rows), -1)
    next_bar[left[staying]] = right[staying]
    kept_on = held[left].multiply(held[right]).multiply(held[next_bar[left]]).sum(axis=1)
    count = np.where(is_step | (next_bar[left] < 0), count, count - kept_on)
    drawn = is_step | (count >= np.maximum(LEAST_MOVERS, smaller / 5))

    strengths = np.where(is_step, np.where(lanes[left] == lanes[right], 0.35, 0.7), 0.2)
    colours = [to_rgba(*look) for look in zip(bars["colour"].iloc[left], strengths, strict=True)]
    flows = {"left": left, "right": right, "width": unit * count, "colour": colours}
    return pd.DataFrame(flows)[drawn]


def _draw_periods(
    sheet: Sheet, periods: pd.DataFrame, left: float, pitch: float, bottom: float
) -> None:
    labels = periods["period"].tolist()
    every = math.ceil((max(map(width_of, labels)) + 6) / pitch)
    for place, (label, thin) in enumerate(zip(labels, periods["thin"], strict=True)):
        x = left + pitch * (place + 0.5)
        if thin:
            corner = x - pitch / 2, HEADER
            band = Rectangle(corner, pitch, bottom - HEADER, fc="#F0F0F0", lw=0, zorder=0.5)
            sheet.axes.add_artist(band)
        if place % every == 0 and place + every / 2 <= len(labels):
            sheet.write(x, LINE, label, ha="center")
            sheet.segments([[(x, HEADER - 3), (x, bottom)]], to_rgba(FAINT, 0.2), 0.4, z=0.6)


def draw_sweep(result: Sweep) -> Picture:
    """The flows on top; below, the description length, and the agreement with any known groups."""
    table = result.to_frame()
    heights = [3, 1, 1] if "nmi" in table else [3, 1]
    figure = new_figure(7, 1.3 * sum(heights))
    panels = figure.subplots(len(heights), sharex=True, height_ratios=heights)
    _draw_scales(panels[0], result)

    lengths, best = table["description_length"], result.clusterings.index(result.best)
    panels[1].plot(lengths, marker="o", color=INK, markerfacecolor="white")
    panels[1].plot(best, lengths[best], marker="o", color=COLOURS[1])
    panels[1].set_title(f"Length of the links' description: shortest at t = {result.best.t}")
    panels[1].yaxis.set_major_formatter("{x:,.7g}")
    panels[1].margins(y=0.2)
    if "nmi" in table:
        panels[2].plot(table[["nmi", "ari"]], marker="o", label=["NMI", "ARI"], clip_on=False)
        panels[2].set_ylim(min(0, table["ari"].min()), 1)
        panels[2].set_title(f"Agreement with the known groups ({table['groups'].iloc[0]:,})")
        panels[2].legend(ncols=2, loc="lower right", bbox_to_anchor=(1, 1), borderaxespad=0)
    panels[-1].set_xticks(table.index, table["t"])
    panels[-1].set_xlabel("t, the steps in a walk")
    return figure


def _draw_scales(axes: Axes, sweep: Sweep) -> None:
    """A bar for each cluster, and ribbons coloured by the cluster in which their entities end."""
    columns = _bars(sweep)
    spans = [_spans(bars).assign(x=x) for x, bars in enumerate(columns)]
    for x, bars in enumerate(spans):
        colours = [GREY if bar == MOST_BARS else INK for bar in range(len(bars))]
        axes.bar(x, bars["height"], 2 * HALF_WIDTH, bars["top"], color=colours)
        axes.text(x, -0.02, f"{sweep.clusterings[x].n_clusters:,}", ha="center", va="bottom")
        if x and len(bars):
            left, right = columns[x - 1], columns[x] + len(spans[x - 1])
            entities = pd.DataFrame({"left": left, "right": right, "end": columns[-1]})
            flows = (entities.value_counts(sort=False) * (1 - GAPS) / len(left)).sort_index()
            flows = flows.rename("width").reset_index().nlargest(MOST_RIBBONS, "width").sort_index()
            flows["colour"] = [
                to_rgba(GREY if end == MOST_BARS else COLOURS[end % len(COLOURS)], 0.55)
                for end in flows["end"]
            ]
            _draw_ribbons(axes, pd.concat(spans[x - 1 : x + 1]), flows, HALF_WIDTH)
    axes.set(ylim=(1.01, -0.08), xlim=(-0.3, len(columns) - 0.7), yticks=[])
    crowded = any(clusters.n_clusters > MOST_BARS for clusters in sweep.clusterings)
    grey = f" (grey: all but the {MOST_BARS} largest)" if crowded else ""
    axes.set_title(f"Clusters at each scale, and their number{grey}")
    axes.spines[["left", "bottom"]].set_visible(False)
    axes.tick_params(bottom=False)


def _bars(sweep: Sweep) -> list[Ints]:
    """For each scale, each entity's bar from the top. Bars lie near those that they flow into."""
    columns: list[Ints] = []
    for clusters in reversed(sweep.clusterings):
        labels = clusters.nesting.leaves
        ranks = inverse(np.argsort(-np.bincount(labels), kind="stable"))
        bars = np.minimum(ranks[labels], MOST_BARS)
        if columns:
            middles = np.bincount(bars, columns[0]) / np.bincount(bars)
            middles[MOST_BARS:] = np.inf
            bars = inverse(np.argsort(middles, kind="stable"))[bars]
        columns.insert(0, bars)
    return columns


def _spans(bars: Ints) -> pd.DataFrame:
    """Where each bar starts, and its height."""
    sizes = np.bincount(bars) * (1 - GAPS) / max(len(bars), 1)
    gap = GAPS / max(len(sizes) - 1, 1)
    return pd.DataFrame({"top": np.cumsum(sizes + gap) - sizes - gap, "height": sizes})


def _draw_ribbons(axes: Axes, bars: pd.DataFrame, flows: pd.DataFrame, half_width: float) -> None:
    """Join upright bars from left to right, with y growing downwards.

    `bars` has x, top and height. `flows` has left and right, which are rows of `bars`, and width
    and colour. At a bar, ribbons are stacked in the order of their other ends, so that they do not
    cross there. They narrow if they would not fit, as when groups overlap.
    """
    edges = []
    for own, other, side in [("left", "right", 1), ("right", "left", -1)]:
        x, top, height = bars[["x", "top", "height"]].to_numpy(float)[flows[own]].T
        stacks = flows.assign(far=bars["top"].to_numpy()[flows[other]])
        stacks = stacks.sort_values("far", kind="stable").groupby(own)["width"]
        total, end = (sums[flows.index] for sums in (stacks.transform("sum"), stacks.cumsum()))
        scale = np.minimum(height / total, 1)
        lower = top + (height - scale * total) / 2 + scale * end
        edges.append(np.array([x + side * half_width, lower - scale * flows["width"], lower]))
    xs, uppers, lowers = (
        start[:, None] + (stop - start)[:, None] * curve
        for start, stop, curve in zip(*edges, (ALONG, EASED, EASED), strict=True)
    )
    outlines = np.dstack([np.hstack([xs, xs[:, ::-1]]), np.hstack([uppers, lowers[:, ::-1]])])
    ribbons = PolyCollection(list(outlines), facecolors=list(flows["colour"]), linewidths=0)
    axes.add_collection(ribbons, autolim=False)
