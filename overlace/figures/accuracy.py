"""How well the strongest groups of a Graphlet decomposition stand for all of them."""

from __future__ import annotations

from matplotlib.ticker import MaxNLocator, PercentFormatter, StrMethodFormatter

from ..analytics.graphlets import Graphlets
from .style import COLOURS, GREY, Picture, new_figure

__all__ = ["draw"]


def draw(result: Graphlets, *, alpha: float | None = None) -> Picture:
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
        axes.xaxis.set_major_formatter(StrMethodFormatter("{x:,.0f}"))
        axes.yaxis.set_major_formatter(PercentFormatter(1))
        axes.tick_params(labelleft=True)
    return figure
