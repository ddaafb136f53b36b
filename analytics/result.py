"""What every network and result can do: become a table, show in a notebook, be drawn."""

from __future__ import annotations

from abc import ABC, abstractmethod
from collections.abc import Callable
from html import escape
from typing import TYPE_CHECKING, Any, ClassVar

if TYPE_CHECKING:
    from pandas import DataFrame

__all__ = ["Result", "counted"]


def counted(number: int, noun: str) -> str:
    """A count in words: '1 link', '2,742 links', '3 entities'."""
    if number == 1:
        return f"1 {noun}"
    return f"{number:,} {noun[:-1]}ies" if noun.endswith("y") else f"{number:,} {noun}s"


class Result(ABC):
    """A frozen outcome with a one-line `repr`, a table and, where it helps, a picture."""

    # Figures live above this package, so `overlace` hands its painter down when imported.
    painter: ClassVar[Callable[..., Any]]

    @abstractmethod
    def to_frame(self) -> DataFrame:
        """The result as a table."""

    def plot(self, *arguments: Any, **options: Any) -> Any:
        """Draw the result and return the matplotlib figure. See docs/pictures.md for options."""
        return Result.painter(self, *arguments, **options)

    def _repr_html_(self) -> str:
        table = self.to_frame().to_html(max_rows=12, index=False, notebook=True)
        return f"<p>{escape(repr(self))}</p>{table}"
