"""A sweep over scales: how entities flow from cluster to cluster, and how well each scale fits."""

from __future__ import annotations

import numpy as np
import pandas as pd
from matplotlib.axes import Axes
from matplotlib.colors import to_rgba
from matplotlib.ticker import StrMethodFormatter

from ..analytics._util.arrays import Ints, inverse
from ..analytics.dependence import Sweep
from .style import COLOURS, GREY, INK, Picture, new_figure
from .timeline import draw_ribbons

__all__ = ["draw"]

MOST_BARS = 40  # the largest clusters of a scale; the others share one grey bar
MOST_RIBBONS = 150  # the widest between two scales
GAPS = 0.15  # the share of the height that lies between bars
HALF_WIDTH = 0.05


def draw(result: Sweep) -> Picture:
    """The flows on top; below, the description length, and the agreement with any known groups."""
    table = result.to_frame()
    heights = [3, 1, 1] if "nmi" in table else [3, 1]
    figure = new_figure(7, 1.3 * sum(heights))
    panels = figure.subplots(len(heights), sharex=True, height_ratios=heights)
    _flows(panels[0], result)

    lengths, best = table["description_length"], result.clusterings.index(result.best)
    panels[1].plot(lengths, marker="o", color=INK, markerfacecolor="white")
    panels[1].plot(best, lengths[best], marker="o", color=COLOURS[1])
    panels[1].set_title(f"Length of the links' description: shortest at t = {result.best.t}")
    panels[1].yaxis.set_major_formatter(StrMethodFormatter("{x:,.7g}"))
    panels[1].margins(y=0.2)
    if "nmi" in table:
        panels[2].plot(table[["nmi", "ari"]], marker="o", label=["NMI", "ARI"], clip_on=False)
        panels[2].set_ylim(min(0, table["ari"].min()), 1)
        panels[2].set_title(f"Agreement with the known groups ({table['groups'].iloc[0]:,})")
        panels[2].legend(ncols=2, loc="lower right", bbox_to_anchor=(1, 1), borderaxespad=0)
    panels[-1].set_xticks(table.index, table["t"])
    panels[-1].set_xlabel("t, the steps in a walk")
    return figure


def _flows(axes: Axes, sweep: Sweep) -> None:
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
            draw_ribbons(axes, pd.concat(spans[x - 1 : x + 1]), flows, HALF_WIDTH)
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
