"""A network's profile: a panel for each curve, and a strip for each comparison with models."""

from __future__ import annotations

import math
from textwrap import fill
from typing import Any

import pandas as pd
from matplotlib.axes import Axes
from matplotlib.dates import AutoDateLocator, ConciseDateFormatter
from matplotlib.figure import SubFigure
from matplotlib.ticker import EngFormatter, LogLocator, MaxNLocator, NullFormatter

from ..analytics.profile import Profile
from .style import COLOURS, GREY, INK, Picture, new_figure

__all__ = ["draw"]

BLUE, RED = COLOURS[:2]
DOTS: dict[str, Any] = {"marker": "o", "markersize": 3, "linestyle": "none"}
COLUMNS, MOST_STRIPS = 3, 6  # in a row


def draw(result: Profile) -> Picture:
    """Degrees, eigenvalues, triangles, components, hops, communities; growth and models if any."""
    panels = [_degrees, _eigenvalues, _triangles, _components, _hops, _communities]
    if "growth" in result.curves:
        panels += [_densification, _size_over_time, _diameter_over_time]
    if "sizes" in result.curves:  # of a two-mode network
        panels = [_group_counts, _group_sizes, _bridge_scores]
    rows = len(panels) // COLUMNS
    heights = [3.0 * rows]
    if result.against:
        strip_rows = math.ceil((len(result.curves["samples"].columns) - 1) / MOST_STRIPS)
        heights.append(0.4 + strip_rows * (0.7 + 0.23 * len(result.against)))
    figure = new_figure(11, sum(heights))
    parts = figure.subfigures(len(heights), squeeze=False, height_ratios=heights)[:, 0]
    for panel, axes in zip(panels, parts[0].subplots(rows, COLUMNS).flat, strict=True):
        panel(axes, result)
    if result.against:
        _models(parts[1], result, strip_rows)
    figure.set_label(f"Profile. {result.summary.get('power_law_verdict', '')}".strip())
    return figure


def _label(axes: Axes, title: str, finding: str, x: str, y: str) -> None:
    axes.set(xlabel=x, ylabel=y)
    axes.set_title(f"{title}\n{fill(finding, 52)}", fontsize=9)


def _log_log(axes: Axes, x: pd.Series, y: pd.Series, **style: Any) -> None:
    """Plot the points that logarithmic axes can show, with plain numbers at the ticks."""
    shown = (x > 0) & (y > 0)
    if not shown.any():
        axes.set(xticks=[], yticks=[])
        return
    axes.loglog(x[shown], y[shown], **{**DOTS, **style})
    for axis, values in ((axes.xaxis, x), (axes.yaxis, y)):
        least, most = axis.get_view_interval()
        if most < 5 * least:
            axis.set_major_locator(MaxNLocator(4, integer=values.dtype.kind == "i"))
        elif most < 100 * least:
            axis.set_major_locator(LogLocator(subs=(1, 2, 5)))
        axis.set_major_formatter("{x:,g}")
        axis.set_minor_formatter(NullFormatter())


def _degrees(axes: Axes, result: Profile) -> None:
    curve, found = result.curves["degrees"], result.summary
    _log_log(axes, curve["degree"], curve["share_at_least"])
    if found["power_law_alpha"] is not None:
        label = f"fit: alpha {found['power_law_alpha']:.2f} from {found['power_law_xmin']}"
        axes.plot(curve["degree"], curve["fitted"], color=RED, label=label, scaley=False)
        axes.legend(loc="lower left")
    _label(axes, "Degrees", found["power_law_verdict"], "degree", "share with at least that")


def _eigenvalues(axes: Axes, result: Profile) -> None:
    curve, found = result.curves["eigenvalues"], result.summary
    _log_log(axes, curve["rank"], curve["eigenvalue"].round(9))
    title = "Eigenvalues" if found["eigenvalues_exact"] else "Eigenvalues (estimates)"
    _label(axes, title, f"The largest is {found['top_eigenvalue']:,.2f}.", "rank", "eigenvalue")


def _triangles(axes: Axes, result: Profile) -> None:
    curve, found = result.curves["triangles"], result.summary
    _log_log(axes, curve["triangles"], curve["share_at_least"])
    finding = f"{found['triangles']:,} in all; transitivity {found['transitivity']:.3f}."
    _label(axes, "Triangles", finding, "triangles at an entity", "share with at least that")


def _components(axes: Axes, result: Profile) -> None:
    curve, found = result.curves["components"], result.summary
    _log_log(axes, curve["size"], curve["components"])
    finding = f"{found['components']:,}; the largest holds {found['giant_share']:.1%}."
    _label(axes, "Components", finding, "entities", "components")


def _hops(axes: Axes, result: Profile) -> None:
    curve, found = result.curves["hops"], result.summary
    axes.plot(curve["distance"], curve["share_within"], marker="o" if len(curve) < 50 else "", ms=3)
    axes.axhline(0.9, color=GREY, linewidth=0.8, linestyle=":")
    axes.set_ylim(0, 1.03)
    axes.xaxis.set_major_locator(MaxNLocator(6, integer=True, min_n_ticks=1))
    least = "at least " if found["diameter_at_most"] > found["diameter"] else ""
    finding = (
        f"Mean {found['mean_distance']:,.2f}; 90% within {found['effective_diameter']:,}; "
        f"diameter {least}{found['diameter']:,}."
    )
    if not found["distances_exact"]:
        finding += f" Estimated from {found['distance_sources']:,} sources."
    _label(axes, "Hop plot of the largest component", finding, "distance", "share of pairs within")


def _communities(axes: Axes, result: Profile) -> None:
    curve = result.curves["conductance"]
    _log_log(axes, curve["size"], curve["conductance"], markersize=1.5, linestyle="-", lw=0.8)
    whiskers = curve[curve["whisker"]]
    if len(whiskers):
        axes.plot(whiskers["size"], whiskers["conductance"], color=RED, label="whisker", **DOTS)
        axes.legend()
    title = "Community profile of the largest component"
    _label(axes, title, "The best found, so an upper bound.", "entities in the set", "conductance")


def _densification(axes: Axes, result: Profile) -> None:
    curve, exponent = result.curves["growth"], result.summary["densification"]
    _log_log(axes, curve["entities"], curve["links"], linestyle="-")
    finding = "" if exponent is None else f"Links grow as entities to the power {exponent:.2f}."
    _label(axes, "Densification", finding, "entities", "links")


def _over_time(axes: Axes, curve: pd.DataFrame, columns: list[str]) -> None:
    axes.plot(curve["time"], curve[columns], marker="o", markersize=3, label=columns)
    axes.set_ylim(0, 1.08 * curve[columns].max(axis=None))
    if curve["time"].dtype.kind == "M":
        axes.xaxis.set_major_locator(dates := AutoDateLocator(minticks=3, maxticks=7))
        axes.xaxis.set_major_formatter(ConciseDateFormatter(dates))
    else:
        axes.xaxis.set_major_locator(MaxNLocator(4))


def _size_over_time(axes: Axes, result: Profile) -> None:
    _over_time(axes, result.curves["growth"], ["links", "entities"])
    axes.legend()
    _label(axes, "Growth", "At each tenth of the links.", "time", "number")


def _diameter_over_time(axes: Axes, result: Profile) -> None:
    _over_time(axes, result.curves["growth"], ["effective_diameter"])
    finding = "Estimated in the largest component."
    _label(axes, "Effective diameter", finding, "time", "distance within which 90% lie")


def _group_counts(axes: Axes, result: Profile) -> None:
    curve, found = result.curves["groups"], result.summary
    _log_log(axes, curve["groups"], curve["share_at_least"])
    finding = f"{found['mean_groups']:,.2f} on average, and at most {found['max_groups']:,}."
    _label(axes, "Groups of an entity", finding, "groups", "share with at least that")


def _group_sizes(axes: Axes, result: Profile) -> None:
    curve, found = result.curves["sizes"], result.summary
    _log_log(axes, curve["size"], curve["share_at_least"])
    finding = f"{found['mean_size']:,.2f} on average, and at most {found['max_size']:,}."
    _label(axes, "Sizes of groups", finding, "members", "share with at least that")


def _bridge_scores(axes: Axes, result: Profile) -> None:
    points = result.entities()[["groups", "bridge_score"]].round(2).drop_duplicates()
    _log_log(axes, points["groups"], points["bridge_score"], alpha=0.5)
    finding = "Groups with the same members count as one."
    _label(axes, "Bridge scores", finding, "groups", "bridge score")


def _models(part: SubFigure, result: Profile, n_rows: int) -> None:
    samples = result.curves["samples"]
    measures = samples.columns.drop("model")
    rows = samples["model"].map(result.against.index)
    grid = part.subplots(n_rows, math.ceil(len(measures) / n_rows), sharey=True, squeeze=False)
    for spare in grid.flat[len(measures) :]:
        spare.set_axis_off()
    for measure, axes in zip(measures, grid.flat, strict=False):
        axes.plot(samples[measure], rows, color=BLUE, alpha=0.4, **DOTS)
        if result.summary[measure] is not None:
            axes.axvline(result.summary[measure], color=RED)
        axes.set_title(measure.replace("_", " "), fontsize=9)
        axes.set_yticks(range(len(result.against)), result.against)
        axes.set_ylim(len(result.against) - 0.5, -0.5)
        axes.xaxis.set_major_locator(MaxNLocator(3))
        if samples[measure].max() > 1000 or (result.summary[measure] or 0) > 1000:
            axes.xaxis.set_major_formatter(EngFormatter(sep=""))
    title = f"This network (line) beside {result.samples} samples of each model (dots)"
    part.suptitle(title, x=0.01, ha="left", fontsize=10, color=INK)
