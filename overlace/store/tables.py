"""What is to be stored, described once as tables. Every way of writing takes these."""

import secrets
from collections.abc import Sequence
from dataclasses import dataclass, field
from functools import cached_property
from typing import Any

import pandas as pd
from numpy.typing import NDArray

from ..analytics._util.arrays import Ints
from .checksums import with_checks

OWN_NODES = ""  # in place of a label, where relationships end at the user's own nodes


@dataclass(frozen=True, eq=False)
class Nodes:
    """Nodes of one label. `properties` has a row for each, with a distinct `id` and a `name`."""

    label: str
    properties: pd.DataFrame
    has_attributes: bool = False  # whether some of the columns are the user's own data

    def __len__(self) -> int:
        return len(self.properties)

    @cached_property
    def stored(self) -> pd.DataFrame:
        """The properties with their checksums."""
        return with_checks(self.properties, self.has_attributes)


@dataclass(frozen=True, eq=False)
class Relationships:
    """Relationships of one type, between rows of the tables with the labels `start` and `end`.

    An analysis may refer to the network's entities and given groups by their positions. At
    `OWN_NODES`, the `ends` are element ids.
    """

    type: str
    start: str
    end: str
    starts: Ints
    ends: NDArray[Any]
    properties: pd.DataFrame = field(default_factory=pd.DataFrame)
    has_attributes: bool = False

    def __len__(self) -> int:
        return len(self.starts)

    @cached_property
    def stored(self) -> pd.DataFrame:
        """A row for each relationship, with checksums if it has the user's own data."""
        properties = self.properties.reindex(pd.RangeIndex(len(self)))
        return with_checks(properties, True) if self.has_attributes else properties


@dataclass(frozen=True, eq=False)
class Part:
    """A network or one analysis of it. Its nodes share a `run`, which no other part has."""

    kind: str
    nodes: Sequence[Nodes] = ()
    relationships: Sequence[Relationships] = ()
    # Flat values for the OverlaceNetwork or OverlaceAnalysis node.
    summary: dict[str, Any] = field(default_factory=dict)
    # The arguments that repeat an analysis. They go on its node too, and must suit JSON.
    parameters: dict[str, Any] = field(default_factory=dict)
    # Whatever else reading it back needs, as JSON.
    details: dict[str, Any] = field(default_factory=dict)
    run: str = field(default_factory=lambda: secrets.token_hex(6))

    @property
    def n_nodes(self) -> int:
        return sum(map(len, self.nodes))

    @property
    def n_relationships(self) -> int:
        return sum(map(len, self.relationships))

    @property
    def size(self) -> int:
        return self.n_nodes + self.n_relationships

    def table(self, label: str) -> pd.DataFrame:
        """The properties of its nodes with a label."""
        return next(nodes.properties for nodes in self.nodes if nodes.label == label)

    def of_type(self, type_: str | None) -> Relationships | None:
        """Its first table of relationships of a type."""
        return next((table for table in self.relationships if table.type == type_), None)

    def carries_run(self, table: Relationships) -> bool:
        """Whether these relationships need a `run` of their own, having no end in this part."""
        return not {table.start, table.end} & {nodes.label for nodes in self.nodes}
