"""An order of nodes that keeps neighbours close, so that a batch touches few old nodes.

Moves that raise modularity gather nodes into small clusters, those into larger ones, and so on.
Sorting by cluster, coarsest first, gives the order.
"""

import numpy as np
from scipy.sparse import csr_array

from ..partitions.leiden import Affinity
from .arrays import Ints, inverse

MOST_TELLING_DEGREE = 1000  # a node with more relationships is near everything, and tells nothing
RESOLUTIONS = (1000, 100, 10, 2, 0.5, 0.2)  # of the modularity, for ever larger clusters


def local_order(n_nodes: int, starts: Ints, ends: Ints) -> Ints:
    """The nodes in order, given the two ends of each relationship."""
    degrees = np.bincount(starts, minlength=n_nodes) + np.bincount(ends, minlength=n_nodes)
    telling = np.maximum(degrees[starts], degrees[ends]) <= MOST_TELLING_DEGREE
    ones = np.ones(np.count_nonzero(telling))
    one_way = csr_array((ones, (starts[telling], ends[telling])), shape=(n_nodes, n_nodes))
    clusters, volume, levels = Affinity.of(one_way + one_way.T), max(2 * len(ones), 1), []
    for resolution in RESOLUTIONS:
        levels.append(clusters.move(clusters.singletons(), resolution / volume))
        clusters = clusters.merged(levels[-1])
    order = clusters.singletons()
    for labels in reversed(levels):
        order = np.argsort(inverse(order)[labels], kind="stable")
    return order
