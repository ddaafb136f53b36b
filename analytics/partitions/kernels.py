"""The compiled loops of the search for a partition. Importing this imports numba.

Labels are int32, and lie below the number of nodes.
"""

import numpy as np

from .._util.arrays import Floats, Ints, Rows
from .._util.jit import inner, kernel
from .matrix import Matrix, n_groups

# A move must gain this share of the terms compared, so that rounding cannot make nodes circle.
MARGIN = 1e-11


@inner
def entries(matrix: Matrix, node: int) -> range:
    """A row's entries. Unsigned indices, here and below, spare the check for negative ones."""
    return range(np.uint64(matrix.offsets[node]), np.uint64(matrix.offsets[node + 1]))


@inner
def first_at_least(items: Ints, low: int, high: int, wanted: int) -> int:
    """The first place in the ascending `items[low:high]` that has `wanted` or more, or `high`."""
    while low < high:
        middle = (low + high) // 2
        if items[middle] < wanted:
            low = middle + 1
        else:
            high = middle
    return low


@inner
def _tally(matrix: Matrix, node: int, labels: Ints, sums: Floats, met: Ints, n_met: int) -> int:
    """Add a row to `sums` by group. `met[:n_met]` lists the groups whose sum is not zero."""
    for entry in entries(matrix, node):
        group = np.uint32(labels[np.uint32(matrix.columns[entry])])
        met[np.uint64(n_met)] = group  # overwritten unless it is new, which spares a branch
        n_met += sums[group] == 0
        sums[group] += matrix.values[entry]
    return n_met


def sum_between(matrix: Matrix, labels: Ints) -> Matrix:
    """The sum between each two groups, with the sum inside a group on the diagonal."""
    return Matrix(*_merge(matrix, labels, *Rows.from_owners(labels, n_groups(labels))))


@kernel
def _merge(matrix: Matrix, labels: Ints, starts: Ints, members: Ints) -> tuple[Ints, Ints, Floats]:
    """The matrix summed by groups; group g is `members[starts[g]:starts[g + 1]]`."""
    count = len(starts) - 1
    offsets = np.zeros(count + 1, np.int64)
    columns = np.empty(min(len(matrix.columns), count * count) + 1, np.int32)
    values = np.empty(len(columns))
    sums = np.zeros(count)
    end = 0
    for group in range(count):
        for place in range(starts[group], starts[group + 1]):
            end = _tally(matrix, members[place], labels, sums, columns, end)
        for entry in range(offsets[group], end):
            values[entry] = sums[columns[entry]]
            sums[columns[entry]] = 0
        offsets[group + 1] = end
    return offsets, columns[:end], values[:end]


@kernel
def sums_within(matrix: Matrix, wholes: Ints, pieces: Ints, sums: Floats) -> None:
    """For each node, add up its values within its whole, within its piece, and their squares."""
    for node in range(len(wholes)):
        for entry in entries(matrix, node):
            other, value = np.uint32(matrix.columns[entry]), matrix.values[entry]
            if wholes[other] == wholes[node] and other != node:
                sums[0, node] += value
                sums[1, node] += value * (pieces[other] == pieces[node])
                sums[2, node] += value * value


@inner
def _best_group(
    sums: Floats, met: Ints, n_met: int, totals: Floats, price: float, least: float
) -> int:
    """The group met that gains most, if that is more than `least`, or else -1. Clears `sums`."""
    best = -1
    for place in range(n_met):
        group = np.uint32(met[place])
        gain = sums[group] - price * totals[group]
        sums[group] = 0
        if gain > least:
            best, least = met[place], gain
    return best


@kernel
def move_nodes(matrix: Matrix, sizes: Floats, penalty: float, labels: Ints, queue: Ints) -> None:
    """Move nodes to their best groups, in place; a move queues the neighbours left outside.

    The score is the sum inside groups, less `penalty` times each group's squared size. `queue`
    starts with every node, and is used as a ring.
    """
    n = len(labels)
    totals, counts = np.zeros(n + 1), np.zeros(n + 1, np.int32)
    for node in range(n):
        totals[labels[node]] += sizes[node]
        counts[labels[node]] += 1
    sums, met = np.zeros(n + 1), np.zeros(n + 2, np.int32)
    resting = np.zeros(n, np.int32)
    head, n_queued, vacant = 0, n, 0
    while n_queued:
        node = queue[head]
        head, n_queued, resting[node] = (head + 1) % n, n_queued - 1, 1
        home, price = labels[node], penalty * sizes[node]
        totals[home] -= sizes[node]
        counts[home] -= 1
        labels[node] = n  # a spare group, so that the node's link to itself counts for none
        n_met = _tally(matrix, node, labels, sums, met, 0)
        sums[n] = 0
        cost = price * totals[home] if counts[home] else 0.0
        staying = sums[home] - cost + MARGIN * (sums[home] + cost + price * sizes[node])
        best = _best_group(sums, met, n_met, totals, price, max(staying, 0.0))
        if best < 0 and staying < 0:  # the node scores more alone, so it gets an empty group
            while counts[vacant]:
                vacant = (vacant + 1) % n
            best = vacant
        labels[node] = home if best < 0 else best
        totals[labels[node]] += sizes[node]
        counts[labels[node]] += 1
        if labels[node] != home:
            for entry in entries(matrix, node):
                other = np.uint32(matrix.columns[entry])
                if resting[other] & (labels[other] != best):
                    queue[(head + n_queued) % n] = other
                    n_queued, resting[other] = n_queued + 1, 0


@kernel
def refine(matrix: Matrix, sizes: Floats, penalty: float, labels: Ints, order: Ints) -> Ints:
    """Parts of the groups: in turn, each node that is still alone joins its group's best part."""
    n = len(labels)
    parts, totals, joined = np.zeros(n, np.int32), np.zeros(n), np.zeros(n, np.int32)
    for node in range(n):
        parts[node], totals[node] = node, sizes[node]
    sums, met = np.zeros(n), np.zeros(n + 1, np.int32)
    for node in order:
        if joined[node]:
            continue
        n_met = _tally(matrix, node, parts, sums, met, 0)
        for place in range(n_met):  # a part is named after the node that it grew from
            if met[place] == node or labels[met[place]] != labels[node]:
                sums[met[place]] = 0
        best = _best_group(sums, met, n_met, totals, penalty * sizes[node], 0.0)
        if best >= 0:
            parts[node], joined[best] = best, 1
            totals[best] += sizes[node]
    return parts


@kernel
def closest_larger(
    matrix: Matrix, sizes: Floats, roots: Floats, partners: Ints, heights: Floats
) -> None:
    """Fill in each node's closest larger one. Of two equal nodes, the earlier counts as larger."""
    for node in range(len(sizes)):
        for entry in entries(matrix, node):
            other = matrix.columns[entry]
            if sizes[other] > sizes[node] or (sizes[other] == sizes[node] and other < node):
                height = matrix.values[entry] / (sizes[node] * roots[node] * roots[other])
                if height > heights[node]:
                    partners[node], heights[node] = other, height
