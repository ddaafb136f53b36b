"""What one-mode and two-mode networks share: entities with ids, names and attributes."""

from abc import abstractmethod
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass, field, replace
from datetime import date
from functools import cached_property
from pathlib import Path
from typing import TYPE_CHECKING, Any, NamedTuple, Self, TypeVar

import numpy as np
import pandas as pd

from .._util.arrays import Ints, inverse
from .ids import Id, IdList, as_text, locate, sorted_ids
from .links import LoadReport
from .result import Result

if TYPE_CHECKING:
    import igraph
    import networkx

Time = date | np.datetime64 | str | float
Derived = TypeVar("Derived", bound="Entities")


def avoiding(attributes: pd.DataFrame, taken: Iterable[str]) -> pd.DataFrame:
    """The attributes, with a suffix on each name that is taken or that came before."""
    names = list(taken)
    start = len(names)
    for name in attributes:
        while name in names:
            name = f"{name}_attribute"
        names.append(name)
    return attributes.set_axis(names[start:], axis=1)


def beside(columns: dict[str, Any], attributes: pd.DataFrame) -> pd.DataFrame:
    """A table of `columns` and then `attributes`, whose names gain a suffix where they clash."""
    others = {name: values.array for name, values in avoiding(attributes, columns).items()}
    return pd.DataFrame(columns | others)


def _plain_values(column: pd.Series) -> list[Any]:
    """Python's own values, with None for a missing one."""
    cells = zip(column.tolist(), column.isna().tolist(), strict=True)
    return [None if absent else value for value, absent in cells]


def records_of(table: pd.DataFrame, count: int) -> list[dict[str, Any]]:
    """Each row as a dict of the plain values that it has."""
    records: list[dict[str, Any]] = [{} for _ in range(count)]
    for name, column in table.items():
        for record, value in zip(records, _plain_values(column), strict=True):
            if value is not None:
                record[name] = value
    return records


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


def files_behind(thing: Any) -> Iterator[Path]:
    """The files that a network was read from, or the network behind a result or its levels."""
    if isinstance(thing, Entities):
        yield from thing.report.files
    held = thing if isinstance(thing, tuple | list) else ()
    for it in (*held, getattr(thing, "network", None), getattr(thing, "context", None)):
        if isinstance(it, Result):
            yield from files_behind(it)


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
        """The positions in `ids` of `entities`, by id or name. An unknown one is an error."""
        return locate(entities, self.ids, self.names, "entity")

    def _derived(self, network: Derived) -> Derived:
        """A network made from this one. It keeps the files that an export must not overwrite."""
        return replace(network, report=LoadReport(files=tuple(files_behind(self))))

    @property
    def positive(self) -> Self:
        """The same, with only the links, kinds or memberships of positive weight.

        Communities, hierarchies, projections and lattices are all read from this.
        """
        return self._without_negatives or self

    @cached_property
    @abstractmethod
    def _without_negatives(self) -> Self | None:
        """None if there is nothing to leave out: a cached `self` would delay freeing the arrays."""

    @abstractmethod
    def _flattened(self, reserved: Sequence[str]) -> FlatGraph:
        """As one graph. If it is two-mode, attributes with `reserved` names gain a suffix."""

    def to_networkx(self) -> "networkx.Graph":
        """Convert to NetworkX, keyed by id, with every attribute.

        With two modes, `bipartite` is 0 for entities and 1 for groups. If an entity and a group
        share an id, all keys are ("entity", id) and ("group", id).
        """
        import networkx

        sides, sources, targets, links, _ = self._flattened(reserved=("bipartite",))
        keys = [key for side in sides for key in side.attributes.index.tolist()]
        if len(set(keys)) < len(keys):
            keys = [(side.role, key) for side in sides for key in side.attributes.index.tolist()]
        tables = [side.attributes for side in sides]
        if len(sides) > 1:
            tables = [table.assign(bipartite=number) for number, table in enumerate(tables)]
        graph = networkx.Graph()
        records = [record for table in tables for record in records_of(table, len(table))]
        graph.add_nodes_from(zip(keys, records, strict=True))
        ends = ([keys[position] for position in end.tolist()] for end in (sources, targets))
        graph.add_edges_from(zip(*ends, records_of(links, len(sources)), strict=True))
        return graph

    def to_igraph(self) -> "igraph.Graph":
        """Convert to igraph, with every attribute. The ids are in the vertex attribute `id`.

        With two modes, the groups follow the entities, and have `type` True.
        """
        import igraph

        sides, sources, targets, links, _ = self._flattened(reserved=("type",))
        tables = []
        for side in sides:
            ours = {"id": side.attributes.index, "name": side.names}
            table = beside(ours, side.attributes.drop(columns="name", errors="ignore"))
            if len(sides) > 1:
                table["type"] = side.role == "group"
            tables.append(table.astype(object))
        nodes = pd.concat(tables)
        graph = igraph.Graph(len(nodes), np.column_stack([sources, targets]).astype(np.int64))
        for items, table in ((graph.vs, nodes), (graph.es, links)):
            for name, column in table.items():
                items[name] = _plain_values(column)
        return graph
