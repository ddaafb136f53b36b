"""The bridge score: the effective number of separate groups of an entity.

The score of x is the sum, over x's groups A, of the mean of 1 / c(y) over the other members y of
A, where c(y) counts the groups that x and y share. Summed by y instead, it is the sum of
w(y) / c(y), where w(y) adds 1 / (|A| - 1) for each of those shared groups.

Entities are visited in the order of their lists of groups, largest group first. From one to the
next, only the groups in which the lists differ are taken out of c and w and put in, so a large
group is read a few times and not once for each member. Importing this imports numba.
"""

from typing import NamedTuple

import numpy as np
import pyarrow.compute as pc

from .._util.arrays import Floats, Ints, Rows, hash_words, row_sums
from .._util.jit import inner, kernel
from .._util.progress import STEPS_PER_CALL, progress

DECIMALS = 9  # so that scores which are equal but for rounding tie


class _Tally(NamedTuple):
    """The state for a stack of groups."""

    shared: Ints  # c, for each entity
    weights: Floats  # w, for each entity
    earlier: Floats  # for each membership of a stacked group, w before it was put in
    totals: Floats  # for each height of the stack, the sum of w / c


def bridge_scores(members: Rows, n_entities: int) -> Floats:
    """Each entity's score. A group of one joins nobody to anybody, and adds nothing."""
    # Ordering groups by their members makes the rounding independent of the order given.
    sizes = members.sizes()
    order = np.lexsort([row_sums(members.offsets, hash_words(members.items)), -sizes])
    members = members.take(order[: np.count_nonzero(sizes > 1)])
    groups = members.transposed(n_entities)
    visits = pc.sort_indices(groups.as_binary()).to_numpy().astype(np.int32)
    tally = _Tally(
        np.zeros(n_entities, np.int32),
        np.zeros(n_entities),
        np.empty(len(members.items)),
        np.zeros(members.n_rows + 1),
    )
    scores, done = np.zeros(n_entities), 0
    with progress("Scoring bridges", n_entities) as advance:
        while done < n_entities:
            stop = _score(members, groups, visits, done, tally, scores)
            advance(stop - done)
            done = stop
    return scores.round(DECIMALS)


@kernel
def _score(
    members: Rows, groups: Rows, visits: Ints, start: int, tally: _Tally, scores: Floats
) -> int:
    """Score `visits[start:]` for a while. The stack holds the groups of the entity before."""
    steps = 0
    for visit in range(start, len(visits)):
        if steps > STEPS_PER_CALL:
            return visit
        entity, before = visits[visit], visits[max(visit - 1, 0)]
        new, old = groups.offsets[entity], groups.offsets[before]
        height = groups.offsets[entity + 1] - new
        stacked = groups.offsets[before + 1] - old if visit else 0
        kept = 0
        while kept < min(height, stacked) and groups.items[new + kept] == groups.items[old + kept]:
            kept += 1
        for level in range(stacked - 1, kept - 1, -1):
            group = groups.items[old + level]
            for place in range(members.offsets[group], members.offsets[group + 1]):
                tally.shared[members.items[place]] -= 1
                tally.weights[members.items[place]] = tally.earlier[place]
        for level in range(kept, height):
            group = groups.items[new + level]
            tally.totals[level + 1] = tally.totals[level] + _put_in(members, group, tally)
            steps += members.offsets[group + 1] - members.offsets[group]
        if height:
            scores[entity] = tally.totals[height] - tally.weights[entity] / height
    return len(visits)


@inner
def _put_in(members: Rows, group: int, tally: _Tally) -> float:
    """Stack a group, and return the change in the sum of w / c."""
    first, last = members.offsets[group], members.offsets[group + 1]
    share, change = 1 / (last - first - 1), 0.0
    for place in range(first, last):
        member = members.items[place]
        shared, weight = tally.shared[member], tally.weights[member]
        tally.earlier[place] = weight
        tally.shared[member], tally.weights[member] = shared + 1, weight + share
        change += (shared * share - weight) / (shared * (shared + 1.0)) if shared else share
    return change
