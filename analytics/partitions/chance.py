"""Whether a partition says more about the links than chance would let it."""

from __future__ import annotations

import numpy as np

from .._util.arrays import Floats, Ints, pair_keys
from .leiden import Affinity
from .matrix import Matrix, n_groups, renumbered

__all__ = ["description_lengths", "divide_each", "division_lengths"]

LEAST_VARIANCE = 0.01  # of weights, as a share of their mean square, so that rounding is no finding


def description_lengths(
    inside: Floats | float,
    expected: Floats | float,
    n_links: Floats | float,
    sizes: Ints,
    owners: Ints,
) -> Floats:
    """For several partitions, the nats that it takes to name each, less those that it saves.

    Below 0, it explains the links better than one group does, and chance is unlikely to give it.
    A partition has its share `inside` groups, the share `expected` and its number of links.
    `sizes` counts the nodes of every group, and `owners` gives the partition that it belongs to.
    """
    from scipy.special import gammaln, rel_entr

    inside, expected = np.minimum(inside, 1), np.clip(expected, 1e-16, 1 - 1e-16)
    n, k = np.bincount(owners, sizes), np.bincount(owners)
    saved = (rel_entr(inside, expected) + rel_entr(1 - inside, 1 - expected)) * (inside > expected)
    assignments = gammaln(n + 1) - np.bincount(owners, gammaln(sizes + 1)) - gammaln(k + 1)
    group_sizes = gammaln(n) - gammaln(k) - gammaln(n - k + 1)
    return np.where(k > 1, assignments + group_sizes - n_links * saved, 0.0)


def division_lengths(weights: Matrix, wholes: Ints, labels: Ints, unit: float = 0.0) -> Floats:
    """The description length of each whole's division by `labels`, as a network of its own.

    Links between wholes, and from a node to itself, are left out. `unit` is the weight of one link,
    for a matrix whose entries are sums of links. Otherwise a whole counts as the number of equal,
    independent links that would vary as much by chance as its own weights do among its pairs.
    """
    from .kernels import sums_within

    pieces = renumbered(pair_keys(wholes, labels))
    owners = np.empty(n_groups(pieces), np.int32)
    owners[pieces] = wholes
    strengths, kept, squared = sums = np.zeros((3, len(wholes)))
    sums_within(weights, wholes, pieces, sums)
    totals, squares = np.bincount(wholes, strengths).clip(min=1e-150), np.bincount(wholes, squared)
    shares, n = strengths / totals[wholes], np.bincount(wholes)
    with_itself = np.bincount(wholes, shares**2)
    expected = (np.bincount(owners, np.bincount(pieces, shares) ** 2) - with_itself) / (
        1 - with_itself
    )
    variance = np.maximum(squares - totals**2 / (n * (n - 1)).clip(min=1), LEAST_VARIANCE * squares)
    n_links = totals / unit if unit else totals**2 / variance.clip(min=1e-150)
    inside = np.bincount(wholes, kept) / totals
    return description_lengths(inside, expected, n_links / 2, np.bincount(pieces), owners)


def divide_each(weights: Matrix, wholes: Ints, resolution: float = 1.0) -> tuple[Ints, Floats]:
    """Divide unconnected wholes, each as if it were alone: the labels, and `division_lengths`."""
    strengths = weights.row_sums()
    # With these sizes, one search of them all maximises each one's own modularity.
    nodes = Affinity(
        weights, strengths / np.sqrt(np.bincount(wholes, strengths).clip(1e-300))[wholes]
    )
    labels = nodes.improve(nodes.singletons(), resolution)
    return labels, division_lengths(weights, wholes, labels)
