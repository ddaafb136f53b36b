"""What every comparison needs of a result, and the members that two lists of groups share."""

from __future__ import annotations

from collections.abc import Iterator
from itertools import chain, pairwise
from typing import Any, NamedTuple

import numpy as np

from .._util.arrays import Flags, Floats, Ints, Rows, Words, hash_words, row_sums
from ..core.errors import InputError
from ..core.memberships import Memberships

PAIRS_A_BLOCK = 1 << 22


def groups_of(result: object, role: str) -> Any:
    """Any result as a two-mode network of groups, with only the positive memberships.

    That is the result itself, its clusters, those of a sweep's best scale, or the groups that an
    analysis or a lattice holds. `role` names the argument, for the error if it has none.
    """
    best = getattr(result, "best", result)
    held = (getattr(best, name, None) for name in ("as_groups", "context", "groups"))
    groups = next((one for one in chain([best], held) if isinstance(one, Memberships)), None)
    if groups is None:
        raise InputError(
            f"{role} must be communities, affiliations, clusters or a two-mode network, not a "
            f"{type(result).__name__}."
        )
    return groups.positive


def fingerprints(members: Rows) -> Words:
    """A word for each row, which rows with the same items share."""
    return row_sums(members.offsets, hash_words(members.items))


class Overlaps(NamedTuple):
    """Pairs of groups, one from each of two lists, that share members."""

    first: Ints
    second: Ints
    shared: Ints
    jaccard: Floats

    def take(self, chosen: Flags | Ints) -> Overlaps:
        """The pairs that a mask or positions choose."""
        return Overlaps(*(column[chosen] for column in self))  # type: ignore[arg-type]

    @staticmethod
    def joined(blocks: list[Overlaps]) -> Overlaps:
        """The pairs of all the blocks."""
        return Overlaps(*map(np.concatenate, zip(*blocks, strict=True)))


def overlaps(first: Rows, second: Rows) -> Iterator[Overlaps]:
    """Every pair that shares a member, in at least one block. A block has whole rows of `first`.

    An entity in many groups makes many pairs, so callers keep only what they need of each block.
    """
    n = int(max(first.items.max(initial=0), second.items.max(initial=0))) + 1
    by_group, by_entity = first.to_scipy(n), second.to_scipy(n).T.tocsr()
    work = np.cumsum(by_group @ np.diff(by_entity.indptr))
    cuts = np.flatnonzero(np.diff(work // PAIRS_A_BLOCK)) + 1
    first_sizes, second_sizes = first.sizes(), second.sizes()
    for start, stop in pairwise([0, *cuts.tolist(), first.n_rows]):
        block = (by_group[start:stop] @ by_entity).tocoo()
        rows, shared = block.row + start, block.data.astype(np.int64)
        either = first_sizes[rows] + second_sizes[block.col] - shared
        yield Overlaps(rows, block.col, shared, shared / either)


def best_of_each(owners: Ints, n_owners: int) -> Ints:
    """For each owner, the first place in `owners` that names it, or -1."""
    places = np.full(n_owners, len(owners))
    np.minimum.at(places, owners, np.arange(len(owners)))
    return np.where(places < len(owners), places, -1)
