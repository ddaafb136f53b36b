"""What a kind of analysis must say about itself."""

import inspect
from collections.abc import Callable, Collection, Mapping, Sequence
from dataclasses import dataclass, field
from typing import Any

from ..analytics.core.result import Result
from ..store.catalog import StoredPart
from ..store.read import Reader
from ..store.tables import Part
from .sections import Section

Results = Mapping[str, Any]  # a network under "network", and analyses of it by kind
# For each type of result, its pictures by name, the default first. A picture is named as
# "module:function" within `overlace.figures`, so that matplotlib is loaded only to draw.
Views = Mapping[type[Result], Mapping[str, str]]


def options_of(*functions: Callable[..., Any]) -> list[str]:
    """The keyword-only parameters of these functions."""
    parameters = (
        p for function in functions for p in inspect.signature(function).parameters.values()
    )
    return [p.name for p in parameters if p.kind is p.KEYWORD_ONLY]


@dataclass(frozen=True, kw_only=True)
class Kind:
    """All that is particular to one kind of analysis."""

    name: str
    command: str  # the command that runs it
    compute: Callable[..., Any]  # from a network and options to a result, which has `.network`
    options: Collection[str]  # those that `compute` takes
    encode: Callable[[Any], Part]
    restore: Callable[[Reader, Any], Any]  # from a stored part and its network
    sections: Callable[[Results], Sequence[Section]]
    queries: Sequence[str]  # the saved queries that a command suggests next
    views: Views
    # The results that `Database.result` can give, if that is not just the whole under `name`.
    pieces: Mapping[str, Callable[[Any], Result]] = field(default_factory=dict)
    # The options with which a refresh repeats a stored analysis.
    stored_options: Callable[[StoredPart], Mapping[str, Any]] = lambda part: part.parameters
    # What is stored when `Database.save` is given a result of this kind, which may be a piece.
    whole_of: Callable[[Any], Any] = lambda result: result
    takes_two_mode: bool = False
    # Whether `compute` takes an earlier result as `start`, which a refresh gives it. Any other
    # write has the new result take over the earlier ids and names, with its `continuing`.
    continues: bool = False
    # Whether a `start` leaves the result close to a fresh one, so that a replacement gives one too.
    history_fades: bool = False
