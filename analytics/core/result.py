"""What every network and result can do: become a table, show in a notebook, be drawn."""

from __future__ import annotations

from abc import ABC, abstractmethod
from html import escape
from pkgutil import resolve_name
from typing import TYPE_CHECKING, ClassVar, Protocol

if TYPE_CHECKING:
    from collections.abc import Iterable, Sequence
    from pathlib import Path

    from matplotlib.figure import Figure
    from pandas import DataFrame

# Found by name when they are called, so that this package imports no code that draws.
PLOTTING_BACKEND = "overlace.plotting:draw"
EXPLORING_BACKEND = "overlace.report:explore"


def plural(noun: str) -> str:
    return f"{noun[:-1]}ies" if noun.endswith("y") else f"{noun}s"


def counted(number: int, noun: str) -> str:
    """A count in words: '1 link', '2,742 links', '3 entities'."""
    return f"{number:,} {noun if number == 1 else plural(noun)}"


class InteractivePage(Protocol):
    """What `Result.explore` returns."""

    @property
    def html(self) -> str: ...

    def save(self, path: str | Path) -> Path: ...


class Result(ABC):
    """A frozen outcome with a one-line `repr`, a table and, where it helps, a picture."""

    # The kind of analysis whose record says how to store, draw and report this type of result.
    _kind: ClassVar[str | None] = None

    @abstractmethod
    def to_frame(self) -> DataFrame:
        """The result as a table. Each kind of result says what its columns are."""

    def plot(
        self,
        path: str | Path | None = None,
        *,
        view: str | None = None,
        level: int | None = None,
        show: str | Sequence[str] | None = None,
        title: str | None = None,
        size: float | tuple[float, float] | None = None,
        caption: bool = True,
        colour: str | None = None,
        marks: bool = True,
        bridges: str | Result | None = None,
        around: int | str | None = None,
        affiliation: int | str | None = None,
        entities: Iterable[int | str] | None = None,
        min_size: int | None = None,
        min_groups: int | None = None,
        limit: int | None = None,
        alpha: float | None = None,
    ) -> Figure:
        """Draw a picture, which shows in a notebook by itself. The same input gives the same one.

        A large input gives an excerpt, and the caption says of what. An option that the view does
        not take is an `InputError`.

        Parameters
        ----------
        path
            Save it there too, as .svg, .png or .pdf.
        view
            Which picture, if not the usual one. Groups of any kind have "affiliations", "two-mode",
            "lattice" and "hierarchy", and communities have "levels".
        level
            Draw this level of the communities. 0 is the top.
        show, colour
            Attributes or notes for the labels of communities, and one to colour the entities by.
        title, size, caption
            Another title; the width, or width and height, in inches; and False for no caption.
        marks, bridges
            Whether to mark bridges, and which: by "brokerage", among the network's communities or
            those given here; by "score"; or by the "paper", those in two large groups.
        around, affiliation, entities
            Draw the part around this entity or group, or the lattice or hierarchy of just these.
        min_size, min_groups
            The least size of a large group, and the fewest groups of an entity in the hierarchy.
        limit
            The most entities, rows, boxes, discs or lines to draw.
        alpha
            For Graphlets, as in `accuracy_curve`.

        Examples
        --------
        >>> ol.read([("Ann", "Bo"), ("Bo", "Cy")]).plot("path.svg", title="A path").get_label()
        'A path. 3 entities and 2 links. Larger marks have more links.'
        """
        options: dict[str, object] = {"title": title, "size": size}
        options |= {"level": level, "show": show, "colour": colour, "bridges": bridges}
        options |= {"caption": None if caption else False, "marks": None if marks else False}
        options |= {"around": around, "affiliation": affiliation, "entities": entities}
        options |= {"min_size": min_size, "min_groups": min_groups, "limit": limit, "alpha": alpha}
        given = {name: value for name, value in options.items() if value is not None}
        return resolve_name(PLOTTING_BACKEND)(self, path, view=view, **given)

    def explore(
        self, path: str | Path | None = None, *, show: str | Sequence[str] = ()
    ) -> InteractivePage:
        """Make an interactive page, with a map, a search box and each entity and group.

        It shows in a notebook by itself, and has `html` and `save(path)`. With a `path`, it is
        written there too. It includes only the attributes and notes that `show` names, and the
        entities' ids only if that names "id".
        """
        return resolve_name(EXPLORING_BACKEND)(self, path, show)

    def _repr_html_(self) -> str:
        table = self.to_frame().to_html(max_rows=12, index=False, notebook=True)
        return f"<p>{escape(repr(self))}</p>{table}"
