"""Charts on axes: the accuracy of a Graphlet decomposition, and a network's profile."""

import math
from textwrap import fill
from typing import Any

import pandas as pd
from matplotlib.axes import Axes
from matplotlib.dates import AutoDateLocator, ConciseDateFormatter
from matplotlib.figure import SubFigure
from matplotlib.ticker import EngFormatter, LogLocator, MaxNLocator, NullFormatter, PercentFormatter

from ..analytics.graphlets import Graphlets
from ..analytics.profile import Profile
from .style import COLOURS, GREY, INK, Picture, new_figure

BLUE, RED = COLOURS[:2]
DOTS: dict[str, Any] = {"marker": "o", "markersize": 3, "linestyle": "none"}
COLUMNS, MOST_STRIPS = 3, 6  # in a row
AT_LEAST = "share with at least that"


def draw_accuracy(result: Graphlets, *, alpha: float | None = None) -> Picture:
    """Measured and expected accuracy by the number of groups kept, beside both kinds of error."""
    curve = result.accuracy_curve(alpha)
    shape = result.alpha if alpha is None else alpha
    figure = new_figure(8, 3.3)
    accuracy, error = figure.subplots(1, 2, sharex=True, sharey=True)

    accuracy.set_title("Accuracy: the share of the fit's mass that is kept")
    accuracy.plot("count", "accuracy", data=curve, label="measured")
    expected = f"expected of Gamma({shape:.2g}) masses"
    accuracy.plot("count", "expected", data=curve, label=expected, color=GREY, linestyle="--")
    accuracy.legend(loc="lower right")

    error.set_title("Error")
    error.plot("count", "tau_error", data=curve, label="tau error, against the whole fit")
    error.plot("count", "error", data=curve, label="against the observed weights", color=COLOURS[1])
    error.legend(loc="best")

    for axes in (accuracy, error):
        axes.set_xlabel(f"strongest groups kept, of {result.n_basis:,}")
        axes.set_xlim(0, max(result.n_groups, 1))
        axes.set_ylim(0, 1.02 * max(1, curve["error"].max()))
        axes.xaxis.set_major_locator(MaxNLocator(6, integer=True))
        axes.xaxis.set_major_formatter("{x:,.0f}")
        axes.yaxis.set_major_formatter(PercentFormatter(1))
        axes.tick_params(labelleft=True)
    return figure


def draw_profile(result: Profile) -> Picture:
    """Degrees, eigenvalues, triangles, components, hops, communities; growth and models if any."""
    painters = [_counts, _reach] + [_growth] * ("growth" in result.curves)  # one for each row
    if "sizes" in result.curves:  # of a two-mode network
        painters = [_memberships]
    rows = len(painters)
    heights = [3.0 * rows]
    if result.against:
        strip_rows = math.ceil((len(result.curves["samples"].columns) - 1) / MOST_STRIPS)
        heights.append(0.4 + strip_rows * (0.7 + 0.23 * len(result.against)))
    figure = new_figure(11, sum(heights))
    parts = figure.subfigures(len(heights), squeeze=False, height_ratios=heights)[:, 0]
    grid = parts[0].subplots(rows, COLUMNS, squeeze=False)
    for paint, panels in zip(painters, grid, strict=True):
        paint(result, *panels)
    if result.against:
        _models(parts[1], result, strip_rows)
    figure.set_label(f"Profile. {result.summary.get('power_law_verdict', '')}".strip())
    return figure


def _label(axes: Axes, title: str, finding: str, x: str, y: str) -> None:
    axes.set(xlabel=x, ylabel=y)
    axes.set_title(f"{title}\n{fill(finding, 52)}", fontsize=9)


def _log_log(axes: Axes, curve: pd.DataFrame, across: str, up: str, **style: Any) -> None:
    """Plot the points that logarithmic axes can show, with plain numbers at the ticks."""
    x, y = curve[across], curve[up]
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


def _counts(result: Profile, degrees: Axes, eigenvalues: Axes, triangles: Axes) -> None:
    found, curve = result.summary, result.curves["degrees"]
    _log_log(degrees, curve, "degree", "share_at_least")
    if found["power_law_alpha"] is not None:
        label = f"fit: alpha {found['power_law_alpha']:.2f} from {found['power_law_xmin']}"
        degrees.plot(curve["degree"], curve["fitted"], color=RED, label=label, scaley=False)
        degrees.legend(loc="lower left")
    _label(degrees, "Degrees", found["power_law_verdict"], "degree", AT_LEAST)

    _log_log(eigenvalues, result.curves["eigenvalues"].round(9), "rank", "eigenvalue")
    title = "Eigenvalues" if found["eigenvalues_exact"] else "Eigenvalues (estimates)"
    finding = f"The largest is {found['top_eigenvalue']:,.2f}."
    _label(eigenvalues, title, finding, "rank", "eigenvalue")

    _log_log(triangles, result.curves["triangles"], "triangles", "share_at_least")
    finding = f"{found['triangles']:,} in all; transitivity {found['transitivity']:.3f}."
    _label(triangles, "Triangles", finding, "triangles at an entity", AT_LEAST)


def _reach(result: Profile, components: Axes, hops: Axes, cuts: Axes) -> None:
    found = result.summary
    _log_log(components, result.curves["components"], "size", "components")
    finding = f"{found['components']:,}; the largest holds {found['giant_share']:.1%}."
    _label(components, "Components", finding, "entities", "components")

    curve = result.curves["hops"]
    hops.plot(curve["distance"], curve["share_within"], marker="o" if len(curve) < 50 else "", ms=3)
    hops.axhline(0.9, color=GREY, linewidth=0.8, linestyle=":")
    hops.set_ylim(0, 1.03)
    hops.xaxis.set_major_locator(MaxNLocator(6, integer=True, min_n_ticks=1))
    least = "at least " if found["diameter_at_most"] > found["diameter"] else ""
    finding = (
        f"Mean {found['mean_distance']:,.2f}; 90% within {found['effective_diameter']:,}; "
        f"diameter {least}{found['diameter']:,}."
    )
    if not found["distances_exact"]:
        finding += f" Estimated from {found['distance_sources']:,} sources."
    _label(hops, "Hop plot of the largest component", finding, "distance", "share of pairs within")

    curve = result.curves["conductance"]
    _log_log(cuts, curve, "size", "conductance", markersize=1.5, linestyle="-", lw=0.8)
    if len(whiskers := curve[curve["whisker"]]):
        cuts.plot(whiskers["size"], whiskers["conductance"], color=RED, label="whisker", **DOTS)
        cuts.legend()
    title = "Community profile of the largest component"
    _label(cuts, title, "The best found, so an upper bound.", "entities in the set", "conductance")


def _growth(result: Profile, densification: Axes, size: Axes, diameter: Axes) -> None:
    curve, exponent = result.curves["growth"], result.summary["densification"]
    _log_log(densification, curve, "entities", "links", linestyle="-")
    finding = "" if exponent is None else f"Links grow as entities to the power {exponent:.2f}."
    _label(densification, "Densification", finding, "entities", "links")

    for axes, columns in [(size, ["links", "entities"]), (diameter, ["effective_diameter"])]:
        axes.plot(curve["time"], curve[columns], marker="o", markersize=3, label=columns)
        axes.set_ylim(0, 1.08 * curve[columns].max(axis=None))
        if curve["time"].dtype.kind == "M":
            axes.xaxis.set_major_locator(dates := AutoDateLocator(minticks=3, maxticks=7))
            axes.xaxis.set_major_formatter(ConciseDateFormatter(dates))
        else:
            axes.xaxis.set_major_locator(MaxNLocator(4))
    size.legend()
    _label(size, "Growth", "At each tenth of the links.", "time", "number")
    finding = "Estimated in the largest component."
    _label(diameter, "Effective diameter", finding, "time", "distance within which 90% lie")


def _memberships(result: Profile, counts: Axes, sizes: Axes, scores: Axes) -> None:
    found = result.summary
    _log_log(counts, result.curves["groups"], "groups", "share_at_least")
    finding = f"{found['mean_groups']:,.2f} on average, and at most {found['max_groups']:,}."
    _label(counts, "Groups of an entity", finding, "groups", AT_LEAST)

    _log_log(sizes, result.curves["sizes"], "size", "share_at_least")
    finding = f"{found['mean_size']:,.2f} on average, and at most {found['max_size']:,}."
    _label(sizes, "Sizes of groups", finding, "members", AT_LEAST)

    points = result.entities()[["groups", "bridge_score"]].round(2).drop_duplicates()
    _log_log(scores, points, "groups", "bridge_score", alpha=0.5)
    finding = "Groups with the same members count as one."
    _label(scores, "Bridge scores", finding, "groups", "bridge score")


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
