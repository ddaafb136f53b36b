"""Two costly readings of a lattice: stability, and the canonical implications."""

from collections.abc import Iterable, Iterator

import numpy as np
import pandas as pd

from .._util.arrays import Floats, Rows, Words
from .._util.progress import progress
from ..core.errors import LimitError, option
from ..core.two_mode import TwoModeNetwork
from .search import concepts_from_top, lower_covers
from .table import ReducedTable, extent_order

MOST_EXACT_CONCEPTS = 20_000  # for exact stability
MOST_COVERED = 10_000_000  # concepts met one step below those of the lattice
MOST_GROUPS, MOST_CONCEPTS, MOST_IMPLICATIONS = 128, 50_000, 20_000  # for implications


def stability_bounds(table: ReducedTable, extents: Rows) -> dict[str, Floats]:
    """Bound the stability of each of these extents by its lower covers.

    If d entities are lost down a cover, delta is the least d, and the stability lies between
    1 - sum(2 ** -d) and 1 - 2 ** -delta.
    """
    (entities, groups), n = table, extents.n_rows
    filled = np.flatnonzero(extents.sizes())  # only the last can be empty
    found = lower_covers(entities, groups.rows.n_rows, extents.take(filled), n + MOST_COVERED)
    sizes = entities.sizes(found.extents)
    lower, upper = (ends[found.upper < len(filled)] for ends in (found.lower, found.upper))
    lost = (sizes[upper] - sizes[lower]).astype(np.float64)
    delta = np.full(n, np.inf)
    np.minimum.at(delta, upper, lost)
    at_least = np.maximum(1 - np.bincount(upper, 0.5**lost, n), 0.0)
    return {"delta": delta, "at_least": at_least, "at_most": 1 - 0.5**delta}


def exact_stability(table: ReducedTable, ids: pd.Index, words: Words) -> Floats:
    """Every subset of an extent generates that concept or one below it: count from the bottom."""
    entities, groups = table
    try:
        found = concepts_from_top(entities, groups.rows.n_rows, 0, MOST_EXACT_CONCEPTS)
    except LimitError:
        raise LimitError(
            f"Exact stability takes a full lattice of at most {MOST_EXACT_CONCEPTS:,} concepts. "
            f"Ask for the bounds, without {option('exact', True)}, or choose entities or groups."
        ) from None
    extents, _ = found.extents.distinct()
    above = extent_order(extents, entities.rows.n_rows).above
    subsets = [1 << size for size in entities.sizes(extents).tolist()]
    own = np.array(subsets, dtype=object)
    for concept in reversed(range(len(own))):
        own[above.row(concept)] -= own[concept : concept + 1]
    shares = np.array([count / total for count, total in zip(own, subsets, strict=True)])
    return shares[pd.Index(entities.words(extents, ids)).get_indexer(words)]


def _bits(number: int) -> Iterator[int]:
    while number:
        lowest = number & -number
        yield lowest.bit_length() - 1
        number ^= lowest


def _packed(positions: Iterable[int], n: int) -> int:
    flags = np.zeros(n, bool)
    flags[list(positions)] = True
    return int.from_bytes(np.packbits(flags, bitorder="little").tobytes(), "little")


class _Basis:
    """The implications found so far, indexed by group so that closing a set reads none of them."""

    def __init__(self, n_groups: int) -> None:
        self.size = 0
        self.needing = [0] * n_groups  # for each group, the implications with it in the premise
        self.giving = [0] * n_groups  # and those with it in the conclusion

    def add(self, premise: int, conclusion: int) -> None:
        for index, groups in (self.needing, premise), (self.giving, conclusion):
            for group in _bits(groups):
                index[group] |= 1 << self.size
        self.size += 1

    def following(self, current: int) -> int | None:
        """The next set, in lectic order, that every implication respects."""
        n = len(self.needing)
        for first in reversed(range(n)):
            if not current >> first & 1:
                closed = self._closed(current & ((1 << first) - 1) | 1 << first, first)
                if closed is not None:
                    return closed
        return None

    def _closed(self, groups: int, first: int) -> int | None:
        """The closure, or None if that gains a group before `first`."""
        outside = [group for group in range(len(self.needing)) if not groups >> group & 1]
        while True:
            blocked = 0
            for group in outside:
                blocked |= self.needing[group]
            ready = ~blocked
            remaining = []
            for group in outside:
                if not self.giving[group] & ready:
                    remaining.append(group)
                elif group < first:
                    return None
                else:
                    groups |= 1 << group
            if len(remaining) == len(outside):
                return groups
            outside = remaining


def _too_large(excess: str) -> LimitError:
    return LimitError(
        f"Implications are for small tables, and this one has more than {excess}. "
        "Choose some groups: --group NAME, or ol.lattice(..., groups=[...])."
    )


def canonical_implications(context: TwoModeNetwork, table: ReducedTable) -> pd.DataFrame:
    """A row for each implication, by falling support: premise, conclusion, support.

    This is Ganter's Next Closure. Sets of groups, of entities and of implications are Python
    integers, with one bit for each.
    """
    n = context.n_groups
    if n > MOST_GROUPS:
        raise _too_large(f"{MOST_GROUPS} groups")
    try:
        found = concepts_from_top(table.entities, table.groups.rows.n_rows, 0, MOST_CONCEPTS)
    except LimitError:
        raise _too_large(f"{MOST_CONCEPTS:,} concepts") from None

    columns = [_packed(context.members.row(group), context.n_entities) for group in range(n)]
    ids, basis, rows = context.group_ids.tolist(), _Basis(n), []
    premise: int | None = 0
    with progress("Finding implications", found.extents.n_rows) as advance:
        while premise is not None:  # each is an intent, or the premise of an implication
            extent = (1 << context.n_entities) - 1
            for group in _bits(premise):
                extent &= columns[group]
            gained = sum(1 << g for g in range(n) if extent & columns[g] == extent) & ~premise
            if gained:
                basis.add(premise, gained)
                sides = ([ids[group] for group in _bits(side)] for side in (premise, gained))
                rows.append((*sides, extent.bit_count()))
            if basis.size > MOST_IMPLICATIONS:
                raise _too_large(f"{MOST_IMPLICATIONS:,} implications")
            advance(not gained)
            premise = basis.following(premise)
    frame = pd.DataFrame(rows, columns=["premise", "conclusion", "support"])
    frame = frame.astype({"support": np.int64})
    return frame.sort_values("support", ascending=False, kind="stable", ignore_index=True)
