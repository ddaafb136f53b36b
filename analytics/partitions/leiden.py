"""Leiden's search for a partition, the baseline that it suggests, and whether it beats chance.

igraph's Leiden maximises the same score, but takes several times as long, and draws from one
generator that the whole process shares.
"""

from __future__ import annotations

from collections.abc import Iterator
from typing import TYPE_CHECKING, NamedTuple, TypeAlias

import numpy as np

from .._util.arrays import Floats, Ints, pair_keys
from .matrix import Matrix, n_groups, renumbered

if TYPE_CHECKING:
    from scipy.sparse import csr_array


Numbers: TypeAlias = Floats | float
RUNS = 4_096  # nodes are shuffled in at most this many runs, since consecutive rows are read faster
LARGE = 500_000  # with more entries than this, each round of tuning starts from the one before
LEAST_VARIANCE = 0.01  # of weights, as a share of their mean square, so that rounding is no finding
TINY = 1e-150  # a divisor in place of 0, whose square is still above 0


def _shuffled(n: int, rng: np.random.Generator | None) -> Ints:
    """Every node once, in runs of consecutive nodes that come in random order, or else in turn."""
    if rng is None:
        return np.arange(n, dtype=np.int32)
    run = -(-n // RUNS)
    order = (rng.permutation(-(-n // run))[:, None] * run + np.arange(run)).ravel()
    return order[order < n].astype(np.int32)


class Affinity(NamedTuple):
    """A symmetric matrix over nodes that have sizes. Its values and the sizes have the same sum.

    A partition scores the share of the matrix inside its groups, less a baseline times the share
    that groups of those sizes would hold by chance.
    """

    matrix: Matrix
    sizes: Floats

    @staticmethod
    def of(weights: Matrix | csr_array) -> Affinity:
        """Symmetric weights, with nodes sized by their strength: its score is modularity."""
        matrix = weights if isinstance(weights, Matrix) else Matrix.of(weights)
        return Affinity(matrix, matrix.row_sums())

    def merged(self, labels: Ints) -> Affinity:
        """The same, with each group as one node."""
        from .kernels import sum_between

        sizes = np.bincount(labels, self.sizes).astype(float)
        return Affinity(sum_between(self.matrix, labels), sizes)

    def shares(self, labels: Ints) -> tuple[float, float]:
        """The share inside groups, and the share expected by chance."""
        total = float(self.sizes.sum())
        expected = np.square(np.bincount(labels, self.sizes) / total).sum()
        inside = np.einsum("i,i", self.matrix.values, self.matrix.inside(labels))
        return float(inside) / total, float(expected)

    def score(self, labels: Ints, baseline: float) -> float:
        inside, expected = self.shares(labels)
        return inside - baseline * expected

    def singletons(self) -> Ints:
        return np.arange(len(self.sizes), dtype=np.int32)

    def leiden(self, baseline: float, rng: np.random.Generator, start: Ints | None = None) -> Ints:
        """A partition that scores well, and no worse than `start`."""
        penalty = baseline / float(self.sizes.sum())
        labels = self.singletons() if start is None else start
        for _ in range(2):
            labels = self.improve(labels, penalty, rng)
        return self.move(labels, penalty, rng)

    def tune(self, rounds: int, rng: np.random.Generator) -> Iterator[tuple[float, Ints]]:
        """Baselines and their partitions: first 1, then the one fitted to the last partition."""
        baseline, labels = 1.0, self.singletons()
        for _ in range(rounds):
            if len(self.matrix.values) > LARGE:
                labels = self.improve(labels, baseline / float(self.sizes.sum()), rng)
            else:
                labels = self.leiden(baseline, rng)
            yield baseline, labels
            last, baseline = baseline, self.fitted_baseline(labels) or baseline
            if abs(baseline - last) < 0.05 * last:
                return

    def fitted_baseline(self, labels: Ints) -> float | None:
        """The baseline at which the score is this partition's likelihood (Newman 2016), if any."""
        inside, expected = self.shares(labels)
        if not expected + 1e-12 < inside < 1 - 1e-12:
            return None
        within, across = inside / expected, (1 - inside) / (1 - expected)
        return (within - across) / float(np.log(within / across))

    def settle(self, labels: Ints) -> Ints:
        """Move single nodes among these groups, at the baseline that fits them. Some may empty."""
        from .kernels import move_nodes

        penalty, moved = (self.fitted_baseline(labels) or 1) / self.sizes.sum(), labels.copy()
        move_nodes(self.matrix, self.sizes, penalty, moved, self.singletons())
        return np.where(moved < n_groups(labels), moved, labels)

    def move(self, labels: Ints, penalty: float, rng: np.random.Generator | None = None) -> Ints:
        """Move single nodes. `penalty` is the baseline over the sum of the sizes."""
        from .kernels import move_nodes

        moved = labels.copy()
        move_nodes(self.matrix, self.sizes, penalty, moved, _shuffled(len(moved), rng))
        return renumbered(moved)

    def improve(self, labels: Ints, penalty: float, rng: np.random.Generator | None = None) -> Ints:
        """Move nodes, cut the groups into tight parts, and go on with the parts as nodes."""
        from .kernels import refine

        level, places = self, self.singletons()
        while True:
            labels = level.move(labels, penalty, rng)
            if n_groups(labels) == len(labels):
                return labels[places]
            order = _shuffled(len(labels), rng)
            parts = renumbered(refine(level.matrix, level.sizes, penalty, labels, order))
            if n_groups(parts) == len(parts):
                parts = labels
            groups = np.empty(n_groups(parts), np.int32)
            groups[parts] = labels
            level, labels, places = level.merged(parts), groups, parts[places]


def description_lengths(
    inside: Numbers, expected: Numbers, n_links: Numbers, sizes: Ints, owners: Ints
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
    totals = np.bincount(wholes, strengths).clip(min=TINY)
    if unit:  # a node that is a group counts by all of its weight, that inside it included
        strengths = strengths + weights.to_scipy().diagonal()
        n_links = totals / unit
    else:
        n, squares = np.bincount(wholes), np.bincount(wholes, squared)
        variance = squares - totals**2 / (n * (n - 1)).clip(min=1)
        n_links = totals**2 / np.maximum(variance, LEAST_VARIANCE * squares).clip(min=TINY)
    # By chance, a link joins two different nodes that are drawn by their strengths.
    shares = strengths / np.bincount(wholes, strengths).clip(min=TINY)[wholes]
    same_node = np.bincount(wholes, shares**2)
    same_piece = np.bincount(owners, np.bincount(pieces, shares) ** 2)
    expected = (same_piece - same_node) / (1 - same_node).clip(min=TINY)
    inside = np.bincount(wholes, kept) / totals
    return description_lengths(inside, expected, n_links / 2, np.bincount(pieces), owners)


def divide_each(weights: Matrix, wholes: Ints, resolution: float = 1.0) -> tuple[Ints, Floats]:
    """Divide unconnected wholes, each as if it were alone: the labels, and `division_lengths`."""
    strengths = weights.row_sums()
    # With these sizes, one search of them all maximises each one's own modularity.
    totals = np.bincount(wholes, strengths).clip(min=TINY)
    nodes = Affinity(weights, strengths / np.sqrt(totals)[wholes])
    labels = nodes.improve(nodes.singletons(), resolution)
    return labels, division_lengths(weights, wholes, labels)
