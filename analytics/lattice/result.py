"""A concept lattice, and what can be read from it."""

from __future__ import annotations

from collections.abc import Iterable
from dataclasses import dataclass, replace
from functools import cached_property

import numpy as np
import pandas as pd

from .._util.arrays import Flags, Ints, Rows
from .._util.checks import one_of
from ..core.entities import beside
from ..core.errors import InputError
from ..core.ids import Id, locate
from ..core.names import added_columns, renamed
from ..core.result import counted
from .concept import Concept, ConceptArrays, closure, shared
from .names import concept_names, labels_at
from .readings import canonical_implications, exact_stability, stability_bounds
from .table import Classes, totals

__all__ = ["Lattice"]


@dataclass(frozen=True, eq=False, repr=False, kw_only=True)
class Lattice(ConceptArrays):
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

    annotations: pd.DataFrame | None = None

    @cached_property
    def names(self) -> pd.Index:
        """A concept's own entities ('A; B'), or else its own groups, or its extent ('A & B')."""
        return renamed(concept_names(self), self.ids, self.annotations)

    def to_frame(self, labels: str = "reduced") -> pd.DataFrame:
        """List the concepts.

        Parameters
        ----------
        labels
            "reduced" lists each id once, in `entities` or `groups`: a concept also has the entities
            of all below it and the groups of all above it. "full" adds those whole lists, as
            `extent` and `intent`.

        Returns
        -------
        pandas.DataFrame
            The columns id, name, level, extent_size, intent_size, entities and groups.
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
        """Find one concept, by one of three means.

        Parameters
        ----------
        id
            The id or name of a concept of this lattice.
        entities, groups
            Ids or names, for the smallest concept that holds these entities or the largest that
            is in these groups. It is found even if this lattice leaves it out.

        Returns
        -------
        Concept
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
                extent = shared(context.positive.members, chosen, context.n_entities)
            case _:
                raise InputError("Give just one of: a concept's id, entities=[...], groups=[...].")
        return closure(context, extent)

    def _concept(self, given: Concept | str) -> Concept:
        return given if isinstance(given, Concept) else self.concept(given)

    def meet(self, *concepts: Concept | str) -> Concept:
        """Find the largest concept below all of these: the entities that they have in common.

        Parameters
        ----------
        concepts
            Concepts, or their ids or names.

        Returns
        -------
        Concept
        """
        return self.concept(groups=[group for c in concepts for group in self._concept(c).intent])

    def join(self, *concepts: Concept | str) -> Concept:
        """Find the smallest concept above all of these: the groups that they have in common.

        Parameters
        ----------
        concepts
            Concepts, or their ids or names.

        Returns
        -------
        Concept
        """
        return self.concept(entities=[one for c in concepts for one in self._concept(c).extent])

    def part_above(self, concept: Concept | str) -> Lattice:
        """Take a concept and all those with larger extents.

        Parameters
        ----------
        concept
            A concept, or its id or name.

        Returns
        -------
        Lattice
        """
        allowed = self.context.group_positions(self._concept(concept).intent)
        return self._within(self._packed_intents, self._table.groups, allowed)

    def part_below(self, concept: Concept | str) -> Lattice:
        """Take a concept and all those with smaller extents.

        Parameters
        ----------
        concept
            A concept, or its id or name.

        Returns
        -------
        Lattice
        """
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

        The values are those of the full lattice, whichever concepts this one keeps.

        Parameters
        ----------
        exact
            Add the column stability itself. The full lattice may have at most 20,000 concepts.

        Returns
        -------
        pandas.DataFrame
            The columns id, name, delta (the fewest entities whose loss changes the intent;
            infinite for the bottom), and the bounds at_least and at_most.
        """
        value = {"stability": exact_stability(self)} if exact else {}
        return self._frame(**stability_bounds(self), **value)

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
