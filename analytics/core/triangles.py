"""Triangles, counted on each link or at each entity in O(links ** 1.5). This imports numba."""

from __future__ import annotations

import numpy as np

from .._util.arrays import Ints, Rows, inverse, link_keys, offsets_of, unpack_pairs
from .._util.jit import kernel
from .network import Network

__all__ = ["entity_triangles", "link_triangles"]

ENTITIES_A_CALL = 256  # Python sees Ctrl-C only between calls of a kernel


def link_triangles(network: Network) -> Ints:
    """The number of triangles on each link, which is that of its ends' common neighbours."""
    keys, _ = _by_degree(network)
    order = np.argsort(keys)
    return _count(keys[order], network.n_entities)[1][inverse(order)]


def entity_triangles(network: Network) -> Ints:
    """The number of triangles at each entity."""
    (keys, ranks), n = _by_degree(network), network.n_entities
    upward, counts = _count(np.sort(keys), n)
    twice = np.bincount(upward.owners(), counts, n) + np.bincount(upward.items, counts, n)
    return twice.astype(np.int64)[ranks] // 2


def _by_degree(network: Network) -> tuple[Ints, Ints]:
    """Each link's key with the entities numbered by rising degree, and each entity's number."""
    ranks = inverse(np.argsort(network.degrees, kind="stable"))
    return link_keys(ranks[network.sources], ranks[network.targets]), ranks


def _count(keys: Ints, n: int) -> tuple[Rows, Ints]:
    """Sorted keys as rows that lead from each link's lower end, and the triangles on each link."""
    lower, higher = unpack_pairs(keys)
    upward = Rows(offsets_of(np.bincount(lower, minlength=n)), higher)
    counts, marks, met = np.zeros(len(keys), np.int32), np.zeros(n, np.int8), np.zeros(n, np.int32)
    for first in range(0, n, ENTITIES_A_CALL):
        _count_from(upward, first, min(first + ENTITIES_A_CALL, n), marks, met, counts)
    return upward, counts


@kernel
def _count_from(upward: Rows, first: int, stop: int, marks: Ints, met: Ints, counts: Ints) -> None:
    # A triangle is met once, from its lowest corner. That corner's row is marked, and `met` counts
    # how often each marked entity is the highest corner. Both are 0 between rows.
    offsets, items = upward
    for low in range(first, stop):
        links = range(offsets[low], offsets[low + 1])
        for link in links:
            marks[items[link]] = 1
        for link in links:
            middle, closed = items[link], 0
            for onward in range(np.uint64(offsets[middle]), np.uint64(offsets[middle + 1])):
                high = np.uint32(items[onward])
                closed += marks[high]
                met[high] += marks[high]
                counts[onward] += marks[high]
            counts[link] += closed
        for link in links:
            counts[link] += met[items[link]]
            marks[items[link]] = met[items[link]] = 0
