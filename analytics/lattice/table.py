"""The table of memberships with equal rows and columns merged, and the concepts of its labels."""

from __future__ import annotations

from typing import NamedTuple

import numpy as np
import pandas as pd

from .._util.arrays import Ints, Rows, Words, hash_words, offsets_of
from .._util.jit import kernel
from ..core.names import id_words
from ..core.two_mode import TwoModeNetwork
from ..hierarchy.dominance import Inclusions, inclusions


def totals(sets: Rows, values: Words) -> Words:
    """The sum of `values` over each set, modulo 2**64, without a copy as large as the sets."""
    sums = np.zeros(sets.n_rows, np.uint64)
    _add_up(sets, values, sums)
    return sums


@kernel
def _add_up(sets: Rows, values: Words, sums: Words) -> None:
    for row in range(len(sums)):
        for place in range(sets.offsets[row], sets.offsets[row + 1]):
            sums[row] += values[sets.items[place]]


class Classes(NamedTuple):
    """The entities, or the groups, in classes of equals. Those with longer rows come first."""

    classes: Ints  # for each entity or group, its class
    weights: Ints  # for each class, how many it stands for
    rows: Rows  # for each class, the classes of the other side that it meets

    def sizes(self, sets: Rows) -> Ints:
        """How many entities or groups each set of classes stands for."""
        if len(self.weights) == len(self.classes):
            return sets.sizes()
        return totals(sets, self.weights.astype(np.uint64)).astype(np.int64)

    def words(self, sets: Rows, ids: pd.Index) -> Words:
        """For each set of classes, the number behind the `set_ids` of all that it stands for."""
        sums = np.zeros(len(self.weights), np.uint64)
        np.add.at(sums, self.classes, id_words(ids))
        return hash_words(totals(sets, sums))

    def members(self) -> Rows:
        """For each class, the entities or groups in it."""
        return Rows.from_owners(self.classes, len(self.weights))

    def unpacked(self, sets: Rows) -> Rows:
        """Sets of classes as sets of entities or groups."""
        parts = self.members().take(sets.items)
        return Rows.from_pairs(sets.owners()[parts.owners()], parts.items, sets.n_rows)


class ReducedTable(NamedTuple):
    """Both sides of a two-mode network, each in classes of equals."""

    entities: Classes  # its classes are the roles of the hierarchy
    groups: Classes

    @staticmethod
    def of(context: TwoModeNetwork) -> ReducedTable:
        roles, entity_classes = context.order.roles, context.order.entity_roles
        # A role holds all groups of a class or none, so one of them can stand for the rest.
        columns, group_classes = roles.transposed(context.n_groups).distinct()
        return ReducedTable(
            Classes(entity_classes, np.bincount(entity_classes), columns.transposed(roles.n_rows)),
            Classes(group_classes, np.bincount(group_classes), columns),
        )


class Concepts(NamedTuple):
    """Concepts over the classes of a table, in any order, and their covers."""

    extents: Rows
    intents: Rows
    lower: Ints
    upper: Ints

    def flipped(self) -> Concepts:
        """The same concepts, for the transposed table."""
        return Concepts(self.intents, self.extents, self.upper, self.lower)


def labelled_concepts(table: ReducedTable, dominating: Rows) -> Concepts:
    """The concepts of single entities and groups (the AOC-poset).

    `dominating` gives, for each class of entities, the classes that dominate it.
    """
    columns, n_roles = table.groups.rows, dominating.n_rows
    # An entity's extent is its own role and those that dominate it, which all come earlier.
    own = _appended(dominating, np.arange(n_roles))
    if n_roles and not table.entities.rows.sizes()[-1]:
        # The last role is of those in no group, whose extent is everyone.
        own = Rows.joined([own.take(np.arange(n_roles - 1)), Rows.single(np.arange(n_roles))])
    extents, places = Rows.joined([columns, own]).distinct()
    order = extent_order(extents, n_roles)

    defined = np.full(extents.n_rows, -1, np.int32)  # for each concept, the groups that it labels
    defined[places[: columns.n_rows]] = np.arange(columns.n_rows)
    inherited = _appended(order.above, np.arange(extents.n_rows))
    groups = defined[inherited.items]
    intents = Rows.from_pairs(inherited.owners()[groups >= 0], groups[groups >= 0], extents.n_rows)
    return Concepts(extents, intents, *order.nearest())


def extent_order(extents: Rows, n_roles: int) -> Inclusions:
    """The order among distinct extents, which are given longest first."""
    # `inclusions` leaves the empty set out, so every extent gets one more item.
    return inclusions(_appended(extents, np.full(extents.n_rows, n_roles)), n_roles + 1)


def _appended(rows: Rows, items: Ints) -> Rows:
    return Rows(offsets_of(rows.sizes() + 1), np.insert(rows.items, rows.offsets[1:], items))
