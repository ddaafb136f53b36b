"""The look that every figure shares."""

from __future__ import annotations

from typing import Any

from matplotlib import cycler
from matplotlib.figure import Figure

__all__ = ["COLOURS", "GREY", "INK", "STYLE", "new_figure"]

# Okabe and Ito's colours, which colour-blind readers can tell apart.
COLOURS = ("#0072B2", "#D55E00", "#009E73", "#E69F00", "#CC79A7", "#56B4E9", "#F0E442")
GREY = "#9A9A9A"
INK = "#222222"

STYLE: dict[Any, Any] = {
    "axes.prop_cycle": cycler(color=COLOURS),
    "axes.spines.right": False,
    "axes.spines.top": False,
    "axes.titlelocation": "left",
    "axes.titlesize": 10,
    "font.size": 9,
    "legend.frameon": False,
    "savefig.dpi": 150,
}


def new_figure(width: float, height: float) -> Figure:
    """An empty figure, sized in inches, that needs no display."""
    return Figure(figsize=(width, height), layout="constrained")
