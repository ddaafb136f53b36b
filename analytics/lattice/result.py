"""A concept lattice, and what can be read from it."""

from __future__ import annotations

from collections.abc import Iterable
from dataclasses import dataclass, replace
from functools import cached_property

import numpy as np
import pandas as pd
import pyarrow as pa
import pyarrow.compute as pc

from .._util.arrays import Flags, Ints, Rows, Words
from .._util.checks import one_of
from .._util.jit import kernel
from ..core.entities import beside
from ..core.errors import InputError
from ..core.ids import Id, locate
from ..core.names import added_columns, join_names, renamed, set_ids, shortened, to_base32
from ..core.result import Result, counted
from ..core.two_mode import AnyNetwork, TwoModeNetwork
from .readings import canonical_implications, exact_stability, stability_bounds
from .table import Classes, ReducedTable, totals

MOST_NAMES_LISTED = 3  # in a concept's name; the rest are only counted
LONGEST_GROUP_NAME = 120


@dataclass(frozen=True, repr=False)
class Concept:
    """Entities and all the groups that they share. `<=` compares extents.

    `extent` and `intent` hold their ids. Its own `id` is 13 characters, from the extent alone.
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


@dataclass(frozen=True, eq=False, repr=False, kw_only=True)
class Lattice(Result):
    """Concepts and their covers. `ol.lattice` makes one.

    Concepts are numbered as `to_frame()` lists them: by falling extent size, in a fixed order, so
    that each comes after all that are above it.

    Attributes
    ----------
    context : TwoModeNetwork
        The entities and groups that were used.
    full : bool
        False if only the labelled concepts were built.
    min_support : int
        The fewest entities that a concept was allowed.
    extent_sizes, intent_sizes : numpy.ndarray
        Each concept's number of entities, and of groups.
    covers : tuple of numpy.ndarray
        The lower and the upper concept of each cover, sorted.
    entity_concepts, group_concepts : numpy.ndarray
        The reduced labels: each entity's lowest concept, and each group's highest. It is -1 where
        `min_support`, or taking a part, has left that concept out.
    annotations : pandas.DataFrame or None
        What a user added in Neo4j, by concept id: a `name`, and columns of their own.
    """

    _kind = "affiliations"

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
    annotations: pd.DataFrame | None = None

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

    @cached_property
    def names(self) -> pd.Index:
        """A concept's own entities ('A; B'), or else its own groups, or its extent ('A & B')."""
        return renamed(_concept_names(self), self.ids, self.annotations)

    def to_frame(self, labels: str = "reduced") -> pd.DataFrame:
        """List the concepts: id, name, level, extent_size, intent_size, entities and groups.

        With "reduced" `labels` each id comes once: a concept also has the entities of all below it
        and the groups of all above it. "full" adds those whole lists, as extent and intent.
        """
        context, n = self.context, self.n_concepts
        lists = {
            "entities": labels_at(self.entity_concepts, n).to_lists(context.ids),
            "groups": labels_at(self.group_concepts, n).to_lists(context.group_ids),
        }
        if one_of("labels", labels, ["reduced", "full"]) == "full":
            lists["extent"] = self.extents.to_lists(context.ids)
            lists["intent"] = self.intents.to_lists(context.group_ids)
        frame = self._frame(
            level=self.levels,
            extent_size=self.extent_sizes,
            intent_size=self.intent_sizes,
            **{key: pd.Series(values, dtype=object) for key, values in lists.items()},
        )
        return beside(dict(frame.items()), added_columns(self.ids, self.annotations))

    def _frame(self, **columns: object) -> pd.DataFrame:
        return pd.DataFrame({"id": self.ids, "name": self.names, **columns})

    def edges(self) -> pd.DataFrame:
        """List the covers, by the ids of the `lower` and the `upper` concept."""
        return pd.DataFrame({"lower": self.ids[self.covers[0]], "upper": self.ids[self.covers[1]]})

    def concept(
        self,
        id: str | None = None,
        *,
        entities: Iterable[Id] | None = None,
        groups: Iterable[Id] | None = None,
    ) -> Concept:
        """Find one concept: by its `id` or name, or from the ids or names of entities or groups.

        That is the smallest concept that holds the `entities`, or the largest that is in the
        `groups`. It is found even if this lattice leaves it out.
        """
        context = self.context
        match id, entities, groups:
            case str(), None, None:
                rows = self._packed_rows[locate([id], self.ids, self.names, "concept")]
                extent = self._table.entities.unpacked(self._packed_extents.take(rows)).items
            case None, _, None if entities is not None:
                extent = context.positions(entities)
            case None, None, _ if groups is not None:
                chosen = context.group_positions(groups)
                extent = _shared(context.positive.members, chosen, context.n_entities)
            case _:
                raise InputError("Give just one of: a concept's id, entities=[...], groups=[...].")
        intent = _shared(context.positive.groups, extent, context.n_groups)
        extent = _shared(context.positive.members, intent, context.n_entities)
        return Concept(
            id=set_ids(Rows.single(extent), context.ids)[0],
            extent=tuple(context.ids[extent].tolist()),
            intent=tuple(context.group_ids[intent].tolist()),
        )

    def _concept(self, given: Concept | str) -> Concept:
        return given if isinstance(given, Concept) else self.concept(given)

    def meet(self, *concepts: Concept | str) -> Concept:
        """The largest concept below these `concepts`, ids or names: the entities they share."""
        return self.concept(groups=[group for c in concepts for group in self._concept(c).intent])

    def join(self, *concepts: Concept | str) -> Concept:
        """The smallest concept above these `concepts`, ids or names: the groups they share."""
        return self.concept(entities=[one for c in concepts for one in self._concept(c).extent])

    def part_above(self, concept: Concept | str) -> Lattice:
        """Take a `concept`, or its id or name, and all those with larger extents."""
        allowed = self.context.group_positions(self._concept(concept).intent)
        return self._within(self._packed_intents, self._table.groups, allowed)

    def part_below(self, concept: Concept | str) -> Lattice:
        """Take a `concept`, or its id or name, and all those with smaller extents."""
        allowed = self.context.positions(self._concept(concept).extent)
        return self._within(self._packed_extents, self._table.entities, allowed)

    def _within(self, sets: Rows, side: Classes, allowed: Ints) -> Lattice:
        outside = np.ones(len(side.weights), np.uint64)
        outside[side.classes[allowed]] = 0
        return self._masked(totals(sets, outside)[self._packed_rows] == 0)

    def _masked(self, concepts: Flags) -> Lattice:
        """The concepts that a mask marks. It must mark all that lie between any two of them."""
        chosen = np.flatnonzero(concepts)
        places = np.full(self.n_concepts + 1, -1, np.int32)  # the last keeps -1 as it is
        places[chosen] = np.arange(len(chosen))
        lower, upper = self.covers
        inside = concepts[lower] & concepts[upper]
        return replace(
            self,
            _words=self._words[chosen],
            extent_sizes=self.extent_sizes[chosen],
            intent_sizes=self.intent_sizes[chosen],
            covers=(places[lower[inside]], places[upper[inside]]),
            entity_concepts=places[self.entity_concepts],
            group_concepts=places[self.group_concepts],
            _packed_rows=self._packed_rows[chosen],
        )

    def stability(self, *, exact: bool = False) -> pd.DataFrame:
        """Find, for each concept, the share of its extent's subsets that share just its intent.

        The columns are id, name, delta (the fewest entities whose loss changes the intent; infinite
        for the bottom), and the bounds at_least and at_most. `exact` adds stability itself, for at
        most 20,000 concepts. All are values of the full lattice.
        """
        table, extents = self._table, self._packed_extents.take(self._packed_rows)
        more = {"stability": exact_stability(table, self.context.ids, self._words)} if exact else {}
        return self._frame(**stability_bounds(table, extents), **more)

    def implications(self) -> pd.DataFrame:
        """Find the canonical (Duquenne-Guigues) implications among the groups.

        Every true implication follows from these, and no shorter list would do. There may be at
        most 128 groups and 50,000 concepts. Whoever is in every group of a row's `premise` is in
        every group of its `conclusion`, and `support` says how many are.
        """
        return canonical_implications(self.context.positive, self._table)

    def __repr__(self) -> str:
        parts = [
            counted(self.n_concepts, "concept" if self.full else "labelled concept"),
            counted(self.n_covers, "cover"),
            *([f"support at least {self.min_support:,}"] if self.min_support else []),
        ]
        return f"<Lattice: {', '.join(parts)}>"


def _shared(rows: Rows, chosen: Ints, n_items: int) -> Ints:
    """The items that all of the chosen rows have."""
    counts = np.bincount(rows.take(chosen).items, minlength=n_items)
    return np.flatnonzero(counts == len(chosen)).astype(np.int32)


@kernel
def _longest_paths(lower: Ints, upper: Ints, levels: Ints) -> None:
    for cover in range(len(lower)):  # an upper concept's own covers all come earlier
        levels[lower[cover]] = max(levels[lower[cover]], levels[upper[cover]] + 1)


def labels_at(concepts: Ints, n_concepts: int) -> Rows:
    """For each concept, the entities or groups that label it."""
    placed = np.flatnonzero(concepts >= 0)
    return Rows.from_pairs(concepts[placed], placed, n_concepts)


def _concept_names(lattice: Lattice) -> pd.Index:
    """Name concepts by their own entities, or else by their own groups, or else by their extent."""
    context, n = lattice.context, lattice.n_concepts
    names = pa.nulls(n, pa.large_string())

    def name(rows: Rows, own: Ints, counts: Ints, words: pa.Array, separator: str) -> pa.Array:
        """List row `own[c]` for each concept c that has a count and no name yet."""
        chosen = (counts > 0) & names.is_null().to_numpy(zero_copy_only=False)
        shown = np.minimum(rows.sizes()[own[chosen]], MOST_NAMES_LISTED)
        starts = rows.offsets[own[chosen]]
        text = join_names(rows.items, starts, shown, counts[chosen], words, separator)
        return pc.replace_with_mask(names, pa.array(chosen), text)

    entity_names = shortened(context.names)
    for concepts, words, separator in [
        (lattice.entity_concepts, entity_names, "; "),
        (lattice.group_concepts, shortened(context.group_names, LONGEST_GROUP_NAME), " / "),
    ]:
        labels = labels_at(concepts, n)
        names = name(labels, np.arange(n), labels.sizes(), words, separator)

    # The rest go by one entity from each of their first roles, which are those with most groups.
    sizes, roles = lattice.extent_sizes, lattice._table.entities.members()
    examples = entity_names.take(roles.items[roles.offsets[:-1]])
    counts = np.where(sizes < context.n_entities, sizes, 0)
    names = name(lattice._packed_extents, lattice._packed_rows, counts, examples, " & ")
    ends = pa.array(["(nobody)", "(everyone)"], pa.large_string()).take(np.minimum(sizes, 1))
    return pd.Index(pc.coalesce(names, ends), dtype="str", name="name")
