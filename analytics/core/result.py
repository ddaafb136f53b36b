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

__all__ = ["Result", "counted", "plural"]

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
        """Draw a picture of this. The same input gives the same picture.

        A large input gives an excerpt, and the caption says of what.

        Parameters
        ----------
        path : str or Path, optional
            Save it there too, as .svg, .png or .pdf.
        view : str, optional
            Which picture, if not the usual one. Groups of any kind have "affiliations", "two-mode",
            "lattice" and "hierarchy", and communities have "levels".
        level : int, optional
            Draw this level of the communities. 0 is the top.
        show : str or list of str, optional
            Attributes or notes to put on the labels of communities. No other is shown.
        title : str, optional
            In place of the usual title; "" for none.
        size : float or (float, float), optional
            The width, or the width and the height, in inches.
        caption : bool
            False leaves out the caption, which `get_label()` still gives.
        colour : str, optional
            An attribute to colour the entities by.
        marks : bool
            False leaves out the marks on bridges.
        bridges : str or Communities, optional
            "brokerage", the default, marks the first of the network's `communities().bridges()`,
            or of the communities given here. "score" marks the highest bridge scores, and "paper"
            those in two large groups, which is Cloteaux's rule.
        around, affiliation : int or str, optional
            Draw the part around this entity, or this group, by id or name.
        entities : iterable, optional
            Draw the lattice or the hierarchy of just these.
        min_size : int, optional
            The least size of a large group: 6, or less if fewer than two groups have that.
        min_groups : int, optional
            Leave entities with fewer groups out of the hierarchy.
        limit : int, optional
            The most entities, rows, boxes, discs or lines to draw.
        alpha : float, optional
            For Graphlets, as in `accuracy_curve`.

        Returns
        -------
        matplotlib.figure.Figure
            It shows in a notebook by itself.

        Raises
        ------
        InputError
            If there is no such picture, or it does not take one of the options.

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
        """Show this as an interactive page, with a map, a search box and each entity and group.

        Parameters
        ----------
        path : str or Path, optional
            Write the page there too, as HTML.
        show : str or list of str
            Attributes and notes to include, or "id" for the entities' ids. No other is included.

        Returns
        -------
        Explorer
            It shows in a notebook by itself, and has `html` and `save(path)`.

        Raises
        ------
        InputError
            If there is no page for this kind of result, or nothing of a name in `show`.

        Examples
        --------
        >>> ol.affiliations(ol.read("karate.gml")).explore()
        <Explorer: a page of ... MB>
        """
        return resolve_name(EXPLORING_BACKEND)(self, path, show)

    def _repr_html_(self) -> str:
        table = self.to_frame().to_html(max_rows=12, index=False, notebook=True)
        return f"<p>{escape(repr(self))}</p>{table}"
