"""Pictures of networks and results, as matplotlib figures."""

from __future__ import annotations

from importlib import import_module
from pathlib import Path
from typing import Any

import matplotlib
from matplotlib.figure import Figure

from ..analytics.errors import InputError
from ..analytics.result import Result
from .style import STYLE

__all__ = ["draw"]

# The module here whose `draw(result, **options)` pictures each type. Names keep imports lazy.
PAINTERS = {"Sweep": "sweep", "Graphlets": "accuracy", "Profile": "profile"}


def draw(result: Result, path: str | Path | None = None, **options: Any) -> Figure:
    """Draw a network or a result, and save it if a path (.svg, .png or .pdf) is given."""
    kinds = [kind.__name__ for kind in type(result).__mro__ if kind.__name__ in PAINTERS]
    if not kinds:
        raise InputError(f"There is no picture of a {type(result).__name__}; use to_frame().")
    with matplotlib.rc_context(STYLE):
        figure = import_module(f"{__name__}.{PAINTERS[kinds[0]]}").draw(result, **options)
        if path is not None:
            figure.savefig(path)
    return figure
