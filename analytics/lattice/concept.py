"""Concepts: one as ids, and all those of a lattice as arrays."""

from __future__ import annotations

from dataclasses import dataclass
from functools import cached_property

import numpy as np
import pandas as pd

from .._util.arrays import Ints, Rows, Words
from .._util.jit import kernel
from ..core.ids import Id
from ..core.names import set_ids, to_base32
from ..core.result import Result, counted
from ..core.two_mode import AnyNetwork, TwoModeNetwork
from .table import ReducedTable

__all__ = ["Concept", "ConceptArrays", "closure", "shared"]


def shared(rows: Rows, chosen: Ints, n_items: int) -> Ints:
    """The items that all of the chosen rows have."""
    counts = np.bincount(rows.take(chosen).items, minlength=n_items)
    return np.flatnonzero(counts == len(chosen)).astype(np.int32)


@dataclass(frozen=True, repr=False)
class Concept:
    """Entities and all the groups that they share. `<=` compares extents.

    Attributes
    ----------
    id : str
        Thirteen characters, from the extent alone.
    extent, intent : tuple
        The ids of the entities, and of the groups.
    """

    id: str
    extent: tuple[Id, ...]
    intent: tuple[Id, ...]

    def __le__(self, other: Concept) -> bool:
        return set(self.extent) <= set(other.extent)

    def __lt__(self, other: Concept) -> bool:
        return set(self.extent) < set(other.extent)

    def __repr__(self) -> str:
        sizes = counted(len(self.extent), "entity"), counted(len(self.intent), "group")
        return f"<Concept {self.id}: {', '.join(sizes)}>"


def closure(context: TwoModeNetwork, entities: Ints) -> Concept:
    """The smallest concept that holds the entities at these positions."""
    intent = shared(context.positive.groups, entities, context.n_groups)
    extent = shared(context.positive.members, intent, context.n_entities)
    return Concept(
        id=set_ids(Rows(np.array([0, len(extent)]), extent), context.ids)[0],
        extent=tuple(context.ids[extent].tolist()),
        intent=tuple(context.group_ids[intent].tolist()),
    )


@dataclass(frozen=True, eq=False, repr=False, kw_only=True)
class ConceptArrays(Result):
    """The arrays of a `Lattice`, which describes them and adds all that is computed from them."""

    context: TwoModeNetwork
    full: bool
    min_support: int
    _words: Words  # `ids`, as numbers
    extent_sizes: Ints
    intent_sizes: Ints
    covers: tuple[Ints, Ints]
    entity_concepts: Ints
    group_concepts: Ints
    _table: ReducedTable
    _packed_extents: Rows  # of the table's classes, in the order that they were found
    _packed_intents: Rows
    _packed_rows: Ints  # each concept's row in those two

    @property
    def network(self) -> AnyNetwork:
        """The network that the groups were found in, or else the two-mode network itself."""
        return getattr(self.context, "network", self.context)

    @property
    def n_concepts(self) -> int:
        """The number of concepts."""
        return len(self._words)

    @property
    def n_covers(self) -> int:
        """The number of pairs of concepts with none between them."""
        return len(self.covers[0])

    @cached_property
    def ids(self) -> pd.Index:
        """Each concept's id, from its extent alone. A computed group's concept has its id."""
        return to_base32(self._words)

    @cached_property
    def levels(self) -> Ints:
        """For each concept, the longest path of covers from one that has none above it."""
        levels = np.zeros(self.n_concepts, np.int32)
        _longest_paths(*self.covers, levels)
        return levels

    @cached_property
    def extents(self) -> Rows:
        """For each concept, the positions of all its entities."""
        return self._table.entities.unpacked(self._packed_extents.take(self._packed_rows))

    @cached_property
    def intents(self) -> Rows:
        """For each concept, the positions of all its groups."""
        return self._table.groups.unpacked(self._packed_intents.take(self._packed_rows))

    @cached_property
    def dominance(self) -> tuple[Ints, Ints]:
        """The hierarchy: concepts of entities, and those of the nearest that they dominate."""
        concepts = np.empty(len(self._table.entities.weights), np.int32)
        concepts[self._table.entities.classes] = self.entity_concepts
        dominating, dominated = (concepts[roles] for roles in self.context.order.steps)
        kept = (dominating >= 0) & (dominated >= 0)
        pairs = Rows.from_pairs(dominating[kept], dominated[kept], self.n_concepts)
        return pairs.owners(), pairs.items


@kernel
def _longest_paths(lower: Ints, upper: Ints, levels: Ints) -> None:
    for cover in range(len(lower)):  # an upper concept's own covers all come earlier
        levels[lower[cover]] = max(levels[lower[cover]], levels[upper[cover]] + 1)
