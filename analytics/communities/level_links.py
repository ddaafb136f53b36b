"""The links inside groups, and the links between them. Importing this imports numba."""

import numpy as np

from .._util.arrays import Floats, Ints, Rows, stable_order
from .._util.jit import kernel
from ..partitions.kernels import entries, first_at_least
from ..partitions.matrix import Matrix

LOOK_UP_COST = 16  # finding one entity in a long row costs about as much as reading this many


def inside_links(weights: Matrix, members: Rows) -> Matrix:
    """The links inside each group, as a matrix over memberships: places in `members.items`.

    It is the groups' networks side by side. The columns of `weights` must ascend in each row.
    """
    degrees, sizes = np.diff(weights.offsets)[members.items], members.sizes()[members.owners()]
    room = int(np.minimum(degrees, sizes).sum())
    inside = Matrix(np.zeros(len(degrees) + 1, np.int64), np.empty(room, np.int32), np.empty(room))
    _list_inside(weights, members, np.full(weights.n_rows, -1, np.int32), inside)
    end = inside.offsets[-1]
    return Matrix(inside.offsets, inside.columns[:end], inside.values[:end])


@kernel
def _list_inside(weights: Matrix, members: Rows, places: Ints, inside: Matrix) -> None:
    """Fill `inside`. `places` has each entity's latest membership, so older ones lie below."""
    end = 0
    for group in range(len(members.offsets) - 1):
        first, stop = members.offsets[group], members.offsets[group + 1]
        for place in range(first, stop):
            places[members.items[place]] = place
        for place in range(first, stop):
            member = members.items[place]
            if len(entries(weights, member)) <= LOOK_UP_COST * (stop - first):
                for entry in entries(weights, member):
                    other = places[weights.columns[entry]]
                    if other >= first:
                        inside.columns[end], inside.values[end] = other, weights.values[entry]
                        end += 1
            else:  # a hub is in many small groups, and its row must not be read for each
                low, high = weights.offsets[member], weights.offsets[member + 1]
                for fellow in range(first, stop):
                    low = first_at_least(weights.columns, low, high, members.items[fellow])
                    if low < high and weights.columns[low] == members.items[fellow]:
                        inside.columns[end], inside.values[end] = fellow, weights.values[low]
                        end += 1
            inside.offsets[place + 1] = end


def main_groups(weights: Matrix, members: Rows, strengths: Floats) -> Ints:
    """Each entity's main group, or -1 where no path leads to one. Ties go to the earlier group.

    A member takes its own group to which it has most link weight. The others are placed outward
    from there, a step at a time: each takes the group that has most of its weight so far.
    """
    main, most = np.full(weights.n_rows, members.n_rows, np.int32), np.zeros(weights.n_rows)
    np.maximum.at(most, members.items, strengths)
    strongest = strengths >= most[members.items]
    np.minimum.at(main, members.items[strongest], members.owners()[strongest])
    main[main == members.n_rows] = -1
    steps = main.clip(max=0)
    queue = stable_order(-steps)
    _spread(weights, main, queue, int(np.count_nonzero(main >= 0)), steps, np.zeros(members.n_rows))
    return main


@kernel
def _spread(weights: Matrix, main: Ints, queue: Ints, end: int, steps: Ints, sums: Floats) -> None:
    """Breadth first from the members, in `queue[:end]`. `steps` is the distance from them, or -1.

    Only neighbours that are fewer steps away count, so order plays no part. `sums` is all zeros
    between one entity and the next.
    """
    place = 0
    while place < end:
        entity = queue[place]
        place += 1
        for entry in entries(weights, entity):
            other = weights.columns[entry]
            if steps[other] < 0:
                queue[end], steps[other] = other, steps[entity] + 1
                end += 1
            elif steps[other] < steps[entity]:
                group, best = main[other], main[entity]
                sums[group] += weights.values[entry]
                if best < 0 or (sums[group], -group) > (sums[best], -best):
                    main[entity] = group
        if steps[entity]:
            for entry in entries(weights, entity):
                sums[max(main[weights.columns[entry]], 0)] = 0
