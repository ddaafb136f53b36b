"""Leiden's search for a partition, and the baseline that the partition itself suggests.

igraph's Leiden maximises the same score, but takes several times as long, and draws from one
generator that the whole process shares.
"""

from __future__ import annotations

import math
from collections.abc import Iterator
from typing import TYPE_CHECKING, NamedTuple

import numpy as np

from .._util.arrays import Floats, Ints
from .matrix import Matrix, n_groups, renumbered

if TYPE_CHECKING:
    from scipy.sparse import csr_array

__all__ = ["Affinity"]

RUNS = 4_096  # nodes are shuffled in at most this many runs, since consecutive rows are read faster
LARGE = 500_000  # with more entries than this, each round of tuning starts from the one before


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
    def of(weights: csr_array) -> Affinity:
        """Symmetric weights, with nodes sized by their strength: its score is modularity."""
        return Affinity(Matrix.of(weights), weights.sum(axis=1))

    def merged(self, labels: Ints) -> Affinity:
        """The same, with each group as one node."""
        from .kernels import sum_between

        sizes = np.bincount(labels, self.sizes).astype(float)
        return Affinity(sum_between(self.matrix, labels), sizes)

    def shares(self, labels: Ints) -> tuple[float, float]:
        """The share inside groups, and the share expected by chance."""
        from .kernels import sum_inside

        total = float(self.sizes.sum())
        expected = np.square(np.bincount(labels, self.sizes) / total).sum()
        return sum_inside(self.matrix, labels) / total, float(expected)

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
        return (within - across) / math.log(within / across)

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
