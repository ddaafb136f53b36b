"""Who dominates whom: x dominates y when x is in every group of y, and in more.

That is the order of inclusion among sets of groups, which are held as ascending rows. An entity in
no group is outside the hierarchy. Importing this imports numba.
"""

from __future__ import annotations

from dataclasses import dataclass
from functools import cached_property
from typing import NamedTuple

import numpy as np
import pandas as pd

from .._util.arrays import Flags, Ints, Rows, Words, grow, hash_words
from .._util.jit import inner, kernel
from .._util.progress import STEPS_PER_CALL, progress
from ..core.errors import LimitError

__all__ = ["Hierarchy", "Inclusions", "first_at_least", "inclusions"]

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

    def lead_kinds(self, leaders: Rows) -> pd.Index:
        """For each group's leaders, whether they are none, one, all of one role, or of several."""
        owners, roles = leaders.owners(), self.entity_roles[leaders.items]
        kinds = np.minimum(leaders.sizes(), 2)
        unlike_first = roles != roles[leaders.offsets[owners]]
        kinds[owners[unlike_first]] = 3
        return pd.Index(["none", "single", "tied", "shared"], name="lead").take(kinds)

    def entities_above(self, entity: int) -> tuple[Ints, Flags]:
        """Those that dominate an entity, fewest groups first, and which of them are nearest."""
        role, (dominating, dominated) = self.entity_roles[entity], self.steps
        return self._entities_of(self.above.row(role), dominating[dominated == role], 1)

    def entities_below(self, entity: int) -> tuple[Ints, Flags]:
        """Those that an entity dominates, most groups first, and which of them are nearest."""
        role, (dominating, dominated) = self.entity_roles[entity], self.steps
        roles = self.above.owners()[self.above.items == role]
        return self._entities_of(roles, dominated[dominating == role], -1)

    def _entities_of(self, roles: Ints, nearest: Ints, direction: int) -> tuple[Ints, Flags]:
        chosen = self.entities.take(roles).items
        n_groups = self.roles.sizes()[self.entity_roles[chosen]]
        chosen = chosen[np.lexsort([chosen, direction * n_groups])]
        return chosen, np.isin(self.entity_roles[chosen], nearest)

    def entity_steps(self, min_groups: int = 1) -> tuple[Ints, Ints]:
        """`steps` between the entities in `min_groups` or more, sorted by the dominating one."""
        # Whoever is above has more groups, so leaving out those with few breaks no chain.
        kept = self.roles.sizes()[self.steps[1]] >= min_groups
        advice = "Use above() and below(), or the lattice's dominance, which merges equals."
        return self.entity_pairs(self.steps[0][kept], self.steps[1][kept], advice)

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


@inner
def first_at_least(items: Ints, low: int, high: int, item: int) -> int:
    """Where `item` is or belongs in the ascending `items[low:high]`."""
    while low < high:
        middle = (low + high) >> 1
        if items[middle] < item:
            low = middle + 1
        else:
            high = middle
    return low
