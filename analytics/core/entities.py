"""What one-mode and two-mode networks share: entities with ids, names and attributes."""

from __future__ import annotations

from abc import abstractmethod
from collections.abc import Iterable, Sequence
from dataclasses import dataclass, field
from datetime import date
from functools import cached_property
from typing import Any, NamedTuple

import numpy as np
import pandas as pd

from .._util.arrays import Ints, inverse
from .ids import Id, IdList, as_text, locate, sorted_ids
from .links import LoadReport
from .result import Result

__all__ = ["Entities", "FlatGraph", "Side", "Time", "beside", "labelled_rows", "names_in"]

Time = date | np.datetime64 | str | float


def beside(columns: dict[str, Any], attributes: pd.DataFrame) -> pd.DataFrame:
    """A table of `columns` and then `attributes`, whose names gain a suffix where they clash."""
    for key, values in attributes.items():
        while key in columns:
            key = f"{key}_attribute"
        columns = {**columns, key: values.array}
    return pd.DataFrame(columns)


def labelled_rows(ids: IdList, attributes: pd.DataFrame | None) -> tuple[pd.DataFrame, Ints]:
    """The attributes indexed by id, in the ids' fixed order, and where each id went."""
    index, order = sorted_ids(ids)
    table = pd.DataFrame(index=index) if attributes is None else attributes.take(order)
    return table.set_axis(index), inverse(order)


def names_in(attributes: pd.DataFrame) -> pd.Index:
    """What to show for each row: its `name` attribute, or else its id as text."""
    ids = pd.Index(as_text(attributes.index), dtype="str")
    if "name" not in attributes:
        return ids.rename("name")
    given = attributes["name"]
    return pd.Index(given.astype("str").where(given.notna(), ids.array), name="name")


class Side(NamedTuple):
    """The entities, or the groups, of a `FlatGraph`."""

    role: str  # "entity" or "group"
    attributes: pd.DataFrame  # indexed by id
    names: pd.Index


class FlatGraph(NamedTuple):
    """A network of either kind as one graph, in which groups are numbered after the entities."""

    sides: list[Side]
    sources: Ints
    targets: Ints
    link_attributes: pd.DataFrame
    directed: bool = False


@dataclass(frozen=True, eq=False, repr=False, kw_only=True)
class Entities(Result):
    """The entities of a network. An entity's position is its row in `attributes`."""

    attributes: pd.DataFrame  # indexed by id, in the order of `sorted_ids`
    report: LoadReport = field(default_factory=LoadReport)
    name: str | None = None  # the name in Neo4j, for a network that was read from there
    # Set by the store on a network that it compares with a later one: the id that each entity has
    # there, or None. It knows more than ids and links can tell.
    later_ids: pd.Index | None = None

    @property
    def ids(self) -> pd.Index:
        """The entities' ids: integers in ascending order, then text. Arrays follow this order."""
        return self.attributes.index

    @property
    def n_entities(self) -> int:
        """The number of entities, those without links included."""
        return len(self.attributes)

    @cached_property
    def names(self) -> pd.Index:
        """What to call each entity: its `name` attribute, or else its id as text."""
        return names_in(self.attributes)

    def positions(self, entities: Iterable[Id]) -> Ints:
        """Find entities in `ids`.

        Parameters
        ----------
        entities
            Ids or names. An unknown one is an `InputError`, with suggestions.

        Returns
        -------
        numpy.ndarray
        """
        return locate(entities, self.ids, self.names, "entity")

    @abstractmethod
    def _flattened(self, reserved: Sequence[str]) -> FlatGraph:
        """As one graph. If it is two-mode, attributes with `reserved` names gain a suffix."""
