"""Triangles, and the quick measures of a network that go with them. This imports numba."""

from typing import Any

import numpy as np

from .._util.arrays import Floats, Ints, Rows, inverse, link_keys, offsets_of, unpack_pairs
from .._util.jit import kernel
from .network import Network

ENTITIES_A_CALL = 256  # Python sees Ctrl-C only between calls of a kernel


def link_triangles(network: Network) -> Ints:
    """The number of triangles on each link (its ends' common neighbours), in O(links ** 1.5)."""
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


def clustering(degrees: Ints, at_entity: Ints) -> Floats:
    """The share of each entity's pairs of neighbours that are linked; 0 below degree 2."""
    return at_entity / np.maximum(degrees * (degrees - 1) // 2, 1)


def assortativity(network: Network) -> float | None:
    """The correlation of the degrees at a link's two ends, or None where they do not vary."""
    ends = network.degrees[np.array([network.sources, network.targets])]
    if not ends.size or ends.min() == ends.max():
        return None
    first, second = centred = ends - ends.mean()
    return float((first * second).mean() / (centred**2).mean())


def local_measures(network: Network, at_entity: Ints | None = None) -> dict[str, Any]:
    """The flat summary of these measures. `at_entity` is `entity_triangles`, if known."""
    at_entity = entity_triangles(network) if at_entity is None else at_entity
    degrees, entities = network.degrees, max(network.n_entities, 1)
    wedges = int((degrees * (degrees - 1) // 2).sum())
    sizes = np.bincount(network.components)
    return {
        "entities": network.n_entities,
        "links": network.n_links,
        "mean_degree": 2 * network.n_links / entities,
        "max_degree": int(degrees.max(initial=0)),
        "isolated_share": int((degrees == 0).sum()) / entities,
        "triangles": int(at_entity.sum()) // 3,
        "transitivity": int(at_entity.sum()) / max(wedges, 1),
        "mean_clustering": float(clustering(degrees, at_entity).sum()) / entities,
        "assortativity": assortativity(network),
        "degree_product_sum": int((degrees[network.sources] * degrees[network.targets]).sum()),
        "components": len(sizes),
        "giant_size": int(sizes.max(initial=0)),
        "giant_share": int(sizes.max(initial=0)) / entities,
    }
