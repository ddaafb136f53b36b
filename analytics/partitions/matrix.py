"""Partitions as arrays of labels, and sparse matrices in the form that kernels take."""

from __future__ import annotations

from typing import TYPE_CHECKING, Any, NamedTuple

import numpy as np
import pandas as pd

from .._util.arrays import Flags, Floats, Ints, pair_keys, unpack_pairs
from ..comparison.known import KnownSets

if TYPE_CHECKING:
    from scipy.sparse import csr_array


def renumbered(labels: Any) -> Ints:
    """The same partition, with its groups numbered from 0 in the order of their first members."""
    return pd.factorize(labels)[0].astype(np.int32)


def n_groups(labels: Ints) -> int:
    """The number of groups in a partition that is numbered from 0."""
    return int(labels.max(initial=-1)) + 1


def majorities(groups: Ints, labels: Ints, weights: Floats) -> Ints:
    """For each group, the label that has most of its nodes' weight. Ties go to the lowest."""
    codes, keys = pd.factorize(pair_keys(groups, labels), sort=True)
    owners, candidates = unpack_pairs(keys)
    heaviest_first = np.lexsort([-np.bincount(codes, weights), owners])
    return candidates[heaviest_first[np.diff(owners, prepend=-1) > 0]]


def known_labels(sets: KnownSets) -> Ints | None:
    """Each entity's known group, or -1 for none. If the groups overlap, there are no labels."""
    labels = np.full(len(sets.judged), -1, np.int32)
    labels[sets.members.items] = sets.members.owners()
    return labels if np.count_nonzero(labels >= 0) == len(sets.members.items) else None


def agreement(first: Ints, second: Ints) -> tuple[float, float]:
    """Normalised mutual information (by the mean entropy) and the adjusted Rand index.

    >>> agreement(np.array([0, 0, 1, 1]), np.array([1, 1, 0, 0]))
    (1.0, 1.0)
    """
    n = len(first)
    parts = [first, second, pair_keys(first, second)]
    sizes = [np.unique(labels, return_counts=True)[1] for labels in parts]
    if len(sizes[0]) == len(sizes[1]) == len(sizes[2]):
        return 1.0, 1.0
    one, other, joint = (float(-(size / n) @ np.log(size / n)) for size in sizes)
    in_first, in_second, in_both = (int(size @ (size - 1)) for size in sizes)
    expected = in_first * in_second / (n * (n - 1))
    rand = (in_both - expected) / ((in_first + in_second) / 2 - expected)
    return max(0.0, 2 * (one + other - joint) / (one + other)), rand


def indicator(labels: Ints, values: Floats | None = None) -> csr_array:
    """The matrix with a row for each node, holding 1, or its value, in its group's column."""
    from scipy.sparse import csr_array

    offsets = np.arange(len(labels) + 1, dtype=np.int32)
    data = np.ones(len(labels)) if values is None else values
    return csr_array((data, labels, offsets), shape=(len(labels), n_groups(labels)))


class Matrix(NamedTuple):
    """A matrix of positive values by rows, whose columns may come in any order."""

    offsets: Ints
    columns: Ints
    values: Floats

    @staticmethod
    def of(matrix: Any) -> Matrix:
        """From a dense or a SciPy matrix."""
        from scipy.sparse import csr_array

        rows = csr_array(matrix)
        columns = rows.indices.astype(np.int32, copy=False)
        return Matrix(rows.indptr.astype(np.int64), columns, rows.data)

    @property
    def n_rows(self) -> int:
        return len(self.offsets) - 1

    def among(self, nodes: Ints) -> Matrix:
        """The rows and columns of some nodes, which ascend."""
        return self if len(nodes) == self.n_rows else Matrix.of(self.to_scipy()[nodes][:, nodes])

    def inside(self, labels: Ints) -> Flags:
        """For each entry, whether its row and its column have the same label."""
        return np.repeat(labels, np.diff(self.offsets)) == labels.take(self.columns)

    def sqrt(self) -> Matrix:
        return self._replace(values=np.sqrt(self.values))

    def row_sums(self) -> Floats:
        return self.to_scipy() @ np.ones(self.n_rows)

    def to_scipy(self) -> csr_array:
        from scipy.sparse import csr_array

        parts = (self.values, self.columns, self.offsets.astype(np.int32))
        return csr_array(parts, shape=(self.n_rows, self.n_rows))
