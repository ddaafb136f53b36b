"""Brokerage: how much of the traffic between groups can pass through an entity.

Let k_c be the number of an entity's neighbours in or beside group c, each counted for its main
group, and n_c the size of c. The entity offers k_c k_d paths from c to d, and its brokerage is the
sum over pairs of groups of

    (n_c n_d)^(1/4) * h * (its share of all entities' paths from c to d)

where h is the harmonic mean of k_c - 1/2 and k_d - 1/2. That is near the smaller of the two, so the
hub of one group gains little from a stray link to another. To that is added its brokerage among
the groups one level up, since whoever joins whole regions shortens more paths.

Importing this imports numba.
"""

from typing import NamedTuple

import numpy as np
import pandas as pd

from .._util.arrays import Floats, Ints, Rows, pair_keys, shared_ranks
from .._util.jit import kernel
from ..partitions.matrix import Matrix

MOST_GROUPS = 16  # that count for one entity, so that a hub's pairs of groups stay few
DIGITS = 9  # so that scores which are equal but for rounding tie


class Brokerage(NamedTuple):
    """Arrays by entity position. An entity that joins no two groups has 0, and -1 for groups."""

    scores: Floats
    first: Ints  # of the two groups that add most to the score, the one that it has more links to
    second: Ints
    first_links: Ints
    second_links: Ints
    share: Floats  # of the two-step paths from the first group to the second

    def ranked(self) -> tuple[Ints, Ints]:
        """The entities with a score, highest first, and their ranks from 1. Equals share a rank."""
        order = np.argsort(-self.scores, kind="stable")[: np.count_nonzero(self.scores)]
        return order, shared_ranks(self.scores[order])


def brokerage(weights: Matrix, members: Rows, main: Ints, above: Floats) -> Brokerage:
    """Everyone's brokerage among the groups of `main`, given that `above`. A link counts as 1."""
    groups, counts = _neighbouring_groups(weights, members, main)
    sizes = np.bincount(main[main >= 0]).astype(np.float64)
    by_group = Rows.from_owners(groups.items, len(sizes))
    scores, largest, share = np.zeros((3, len(main)))
    ends, links = np.full((2, len(main)), -1), np.zeros((2, len(main)), np.int64)
    found = Brokerage(scores, ends[0], ends[1], links[0], links[1], share)
    _add_terms(groups, groups.owners(), counts, by_group, sizes, largest, found)
    return found._replace(scores=np.where(scores > 0, scores + above, 0).round(DIGITS))


def _neighbouring_groups(weights: Matrix, members: Rows, main: Ints) -> tuple[Rows, Ints]:
    """Each entity's groups, those that it has most links to first, and the counts of links."""
    from scipy.sparse import csr_array

    n_own = np.bincount(members.items, minlength=len(main))
    near = np.where(weights.to_scipy() @ n_own > 0, main, -1)  # the others are in no group's reach
    labels, own = near[weights.columns], np.repeat(main, np.diff(weights.offsets))
    # A link to a fellow member leads nowhere else, even if the fellow's main group is another.
    doubtful = np.flatnonzero((labels != own) & (n_own > 1)[weights.columns])
    asked = pd.Index(pair_keys(own[doubtful], weights.columns[doubtful]))
    fellows = doubtful[asked.isin(pair_keys(members.owners(), members.items))]
    labels[fellows] = own[fellows]
    offsets, labels = Rows(weights.offsets, labels).where(labels >= 0)
    shape = len(main), main.max(initial=0) + 1
    table = csr_array((np.ones(len(labels), np.int64), labels, offsets), shape=shape)
    table.sum_duplicates()
    groups = Rows(table.indptr.astype(np.int64), table.indices.astype(np.int32))
    owners = groups.owners()
    order = np.argsort(pair_keys(owners, len(main) - table.data), kind="stable")
    is_kept = np.arange(len(order)) - groups.offsets[owners] < MOST_GROUPS
    is_kept &= groups.sizes()[owners] > 1  # a single group makes no pair
    most_linked_first = Rows(groups.offsets, groups.items[order])
    return most_linked_first.where(is_kept), table.data[order][is_kept]


@kernel
def _add_terms(
    groups: Rows, owners: Ints, counts: Ints, by_group: Rows, sizes: Floats, largest: Floats,
    found: Brokerage,
) -> None:  # fmt: skip
    """Take one group c at a time: count everyone's paths from c, and then share them out.

    `near` and `far` are places in an entity's row of `groups`. `largest` has its best term so far.
    """
    paths = np.zeros(len(sizes))  # from c to each group; all zeros between one c and the next
    for c in range(len(sizes)):
        beside = by_group.items[by_group.offsets[c] : by_group.offsets[c + 1]]
        for near in beside:
            for far in range(groups.offsets[owners[near]], groups.offsets[owners[near] + 1]):
                paths[groups.items[far]] += counts[near] * counts[far]
        for near in beside:
            entity = owners[near]
            for far in range(near + 1, groups.offsets[entity + 1]):
                d = groups.items[far]
                share = counts[near] * counts[far] / paths[d]
                harmonic = 2 / (1 / (counts[near] - 0.5) + 1 / (counts[far] - 0.5))
                term = np.sqrt(np.sqrt(sizes[c] * sizes[d])) * harmonic * share
                found.scores[entity] += term
                if term > largest[entity]:
                    largest[entity], found.share[entity] = term, share
                    found.first[entity], found.first_links[entity] = c, counts[near]
                    found.second[entity], found.second_links[entity] = d, counts[far]
        for near in beside:
            for far in range(groups.offsets[owners[near]], groups.offsets[owners[near] + 1]):
                paths[groups.items[far]] = 0
