"""Who dominates whom: x dominates y when x is in every group of y, and in more.

That is the order of inclusion among sets of groups, which are held as ascending rows. An entity in
no group is outside the hierarchy. Importing this imports numba.
"""

from __future__ import annotations

from dataclasses import dataclass
from functools import cached_property
from typing import NamedTuple

import numpy as np

from .._util.arrays import Flags, Ints, Rows, Words, grow, hash_words
from .._util.jit import inner, kernel
from .._util.progress import STEPS_PER_CALL, progress
from ..core.errors import LimitError
from ..partitions.kernels import first_at_least

MOST_PAIRS = 500_000_000  # of sets, of which one holds the other
MOST_ROWS = 20_000_000  # in a table of entities


@dataclass(frozen=True, eq=False)
class Hierarchy:
    """The hierarchy among roles. A role is a set of groups; entities that have it are equals."""

    roles: Rows  # for each role, its groups; longest first
    entity_roles: Ints
    n_groups: int

    @staticmethod
    def of(groups: Rows, n_groups: int) -> Hierarchy:
        """The hierarchy of entities with these groups."""
        return Hierarchy(*groups.distinct(), n_groups)

    @cached_property
    def entities(self) -> Rows:
        """For each role, the entities that have it."""
        return Rows.from_owners(self.entity_roles, self.roles.n_rows)

    @cached_property
    def _inclusions(self) -> Inclusions:
        return inclusions(self.roles, self.n_groups)

    @property
    def above(self) -> Rows:
        """For each role, all that dominate it."""
        return self._inclusions.above

    @cached_property
    def steps(self) -> tuple[Ints, Ints]:
        """The roles (dominating, dominated) that have no other between them."""
        dominated, dominating = self._inclusions.nearest()
        return dominating, dominated

    @cached_property
    def is_dominated(self) -> Flags:
        """For each entity, whether another dominates it. Those that are not lead their groups."""
        above = inclusions(self.roles, self.n_groups, one_each=True).above
        return (above.sizes() > 0)[self.entity_roles]

    def relatives(self, entity: int, upwards: bool) -> tuple[Ints, Flags]:
        """Those above or below an entity, closest in number of groups first, and the nearest."""
        role, (dominating, dominated) = self.entity_roles[entity], self.steps
        if upwards:
            roles, nearest = self.above.row(role), dominating[dominated == role]
        else:
            roles = self.above.owners()[self.above.items == role]
            nearest = dominated[dominating == role]
        chosen, sizes = self.entities.take(roles).items, self.roles.sizes()
        chosen = chosen[np.lexsort([chosen, abs(sizes[self.entity_roles[chosen]] - sizes[role])])]
        return chosen, np.isin(self.entity_roles[chosen], nearest)

    def entity_pairs(self, dominating: Ints, dominated: Ints, advice: str) -> tuple[Ints, Ints]:
        """The pairs of entities that have these pairs of roles. Too many are refused."""
        sizes = self.entities.sizes()
        if (count := int(sizes[dominating] @ sizes[dominated])) > MOST_ROWS:
            raise LimitError(
                f"The hierarchy would have {count:,} rows, and the limit is {MOST_ROWS:,}. {advice}"
            )
        uppers = self.entities.take(dominating)
        lowers = self.entities.take(dominated[uppers.owners()])
        pairs = Rows.from_pairs(uppers.items[lowers.owners()], lowers.items, len(self.entity_roles))
        return pairs.owners(), pairs.items


class Inclusions(NamedTuple):
    """Which sets hold which."""

    above: Rows  # for each set, the others that hold it
    direct: Flags  # for each of `above.items`, whether no third set lies between the two

    def nearest(self) -> tuple[Ints, Ints]:
        """The direct pairs (set, superset)."""
        return self.above.owners()[self.direct], self.above.items[self.direct]


class _Sets(NamedTuple):
    rows: Rows
    holders: Rows  # for each item, the sets that hold it
    longer: Ints  # for each set, how many are longer
    sketches: Words  # a bit for each item, so that a subset's bits are among its superset's
    reached: Ints  # for each set, the latest that is known to lie within it


def inclusions(sets: Rows, n_items: int, *, one_each: bool = False) -> Inclusions:
    """The order among distinct sets, given longest first. The empty set is left out of it.

    A set is compared only with the longer sets that hold its rarest item. `one_each` stops at
    the first that holds it.
    """
    sizes = sets.sizes()
    bits = np.uint64(1) << (hash_words(np.arange(n_items)) & np.uint64(63))
    sketches = np.bitwise_or.reduceat(bits[sets.items], sets.offsets[:-1][sizes > 0])
    n, longer = len(sketches), np.searchsorted(-sizes, -sizes)
    known = _Sets(sets, sets.transposed(n_items), longer, sketches, np.full(n, -1, np.int32))
    offsets, done = np.zeros(sets.n_rows + 1, np.int64), 0
    items, direct = np.empty(0, np.int32), np.empty(0, bool)
    with progress("Finding the hierarchy", n) as advance:
        while done < n:
            if offsets[done] > MOST_PAIRS:
                raise LimitError(
                    f"The hierarchy has more than {MOST_PAIRS:,} ordered pairs. "
                    "Choose some of the entities or groups."
                )
            grow(items, offsets[done], n)
            grow(direct, offsets[done], n)
            stop = _find_supersets(known, one_each, done, Rows(offsets, items), direct)
            advance(stop - done)
            done = stop
    offsets[n:] = total = offsets[n]
    return Inclusions(Rows(offsets, items[:total]), direct[:total])


@kernel
def _find_supersets(sets: _Sets, one_each: bool, start: int, above: Rows, direct: Flags) -> int:
    """Fill `above` from set `start` on, for a while. Returns the set to go on from."""
    steps = 0
    for small in range(start, len(sets.sketches)):
        first = end = above.offsets[small]
        if steps > STEPS_PER_CALL or first + small > len(direct):
            return small
        low, high = _candidates(sets, small)
        steps += high - low
        # Shortest first: a superset that no earlier one has reached has nothing in between.
        for place in range(high - 1, low - 1, -1):
            large = sets.holders.items[place]
            if sets.reached[large] != small:
                lacks_some = sets.sketches[small] & ~sets.sketches[large]
                if lacks_some or not _holds(sets.rows, large, small):
                    continue
                direct[end] = True
                for beyond in range(above.offsets[large], above.offsets[large + 1]):
                    sets.reached[above.items[beyond]] = small
                    steps += 1
            above.items[end] = large
            end += 1
            if one_each:
                break
        for left in range(first, (first + end) // 2):
            right = first + end - 1 - left
            above.items[left], above.items[right] = above.items[right], above.items[left]
            direct[left], direct[right] = direct[right], direct[left]
        above.offsets[small + 1] = end
    return len(sets.sketches)


@inner
def _candidates(sets: _Sets, small: int) -> tuple[int, int]:
    """Where `holders` has the longer sets that hold a set's rarest item."""
    offsets = sets.holders.offsets
    low, high = 0, len(sets.sketches) + 1
    for place in range(sets.rows.offsets[small], sets.rows.offsets[small + 1]):
        item = sets.rows.items[place]
        if offsets[item + 1] - offsets[item] < high - low:
            low, high = offsets[item], offsets[item + 1]
    return low, first_at_least(sets.holders.items, low, high, sets.longer[small])


@inner
def _holds(sets: Rows, large: int, small: int) -> bool:
    low, end = sets.offsets[large], sets.offsets[large + 1]
    for place in range(sets.offsets[small], sets.offsets[small + 1]):
        low = first_at_least(sets.items, low, end, sets.items[place])
        if low == end or sets.items[low] != sets.items[place]:
            return False
    return True
