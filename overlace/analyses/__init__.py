"""One record for each kind of analysis. The store, the commands and the report loop over these.

A kind is a module here that defines `KIND`, a `record.Kind`. Modules are imported on first use,
since most of them load compiled code.
"""

from __future__ import annotations

from importlib import import_module
from pathlib import Path
from typing import TYPE_CHECKING

from ..analytics.core.errors import InputError, StoreError

if TYPE_CHECKING:
    from .record import Kind

__all__ = ["DEMO", "KINDS", "MAIN_JOB", "kind_named", "missing"]

# In the order of the findings and of the report.
KINDS = ("communities", "affiliations", "timeline", "clusters", "graphlets", "profile")
MAIN_JOB = ("affiliations", "communities")
DEMO = Path(__file__).parent.parent / "data" / "netscience.gml"


def kind_named(name: str) -> Kind:
    if name not in KINDS:
        choices = ", ".join(map(repr, sorted(KINDS)))
        raise InputError(f"The analysis must be one of {choices}, not {name!r}.")
    return import_module(f"{__name__}.{name}").KIND


def missing(network: str, kind: str) -> StoreError:
    """The error for a network that lacks a kind of analysis."""
    command = kind_named(kind).command
    return StoreError(f"{network!r} has no {kind} yet. Run: overlace {command} {network}")
