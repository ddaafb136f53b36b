"""The tree whose leaves are the clusters: built by joining them, or by Park and Lee's splitting."""

from __future__ import annotations

from collections.abc import Callable
from typing import NamedTuple

import numpy as np
from scipy.linalg import eigh
from scipy.sparse.linalg import ArpackError, LinearOperator, eigsh

from .._util.arrays import Floats, Ints, Rows, inverse, take_or_missing
from .._util.progress import progress
from ..core.errors import LimitError
from ..partitions.leiden import Affinity
from ..partitions.matrix import n_groups, renumbered
from ..partitions.merging import nested_partitions
from .walk import Walk

MOST_ALWAYS_DENSE = 150  # a group up to this size gets its eigenvector from the dense solver
MOST_DENSE = 3_000  # so does a group up to this size, if the iterative solver fails
MOST_NODES = 30_000  # in a network that is divided
MOST_WORK = 2e10  # multiplications, for all the splits at one scale
SOLVER_WORK = 24  # the multiplications for each node that the iterative solver adds to a product

Product = Callable[[Floats], Floats]


class Tree(NamedTuple):
    """Nested groups. A split's gain is the group dependence that its parts have over the whole."""

    leaves: Ints  # for each member, the smallest group that holds it
    parents: Ints  # for each group; -1 at the root, and for an entity without links
    gains: Floats  # for each group; NaN at a leaf

    @staticmethod
    def above(labels: Ints, clusters: Affinity, baseline: float) -> Tree:
        """Join the clusters as the levels above communities are joined, and last into one root."""
        total, count = clusters.sizes.sum(), n_groups(labels)

        def scores(level: Affinity) -> Floats:
            return (level.matrix.to_scipy().diagonal() - baseline * level.sizes**2 / total) / total

        parents, gains = np.full(2 * count, -1), np.full(count, np.nan)
        level, tops, places = clusters, np.arange(count), clusters.singletons()
        by_size = np.argsort(clusters.sizes)
        cuts = nested_partitions(clusters, clusters.sizes, count / 2)
        for cut in [*cuts[::-1], np.zeros(count, np.int32)]:
            joined: Ints = np.empty(len(tops), np.int32)
            joined[places[by_size]] = cut[by_size]  # a group goes where its largest cluster does
            joined = renumbered(joined)
            parts, level = np.bincount(joined, scores(level)), level.merged(joined)
            new = np.bincount(joined) > 1
            next_tops = np.empty(len(new), np.int64)
            next_tops[joined] = tops
            next_tops[new] = len(gains) + np.arange(new.sum())
            parents[tops[new[joined]]] = next_tops[joined[new[joined]]]
            gains = np.concatenate([gains, (parts - scores(level))[new]])
            tops, places = next_tops, joined[places]
        return Tree(labels, parents[: len(gains)], gains)

    def over(self, entities: Ints, n_entities: int) -> Tree:
        """The tree for a whole network, in which every entity but these is a cluster alone.

        Clusters come first, in the order of their first members. The other groups follow, by
        falling size and then by first member, so the root leads them.
        """
        n_alone = n_entities - len(entities)
        leaves = np.full(n_entities, -1)
        leaves[entities] = self.leaves
        leaves[leaves < 0] = len(self.parents) + np.arange(n_alone)
        parents = np.concatenate([self.parents, np.full(n_alone, -1)])
        gains = np.concatenate([self.gains, np.full(n_alone, np.nan)])
        members = Tree(leaves, parents, gains).members()
        split = ~np.isnan(gains)
        order = np.lexsort([members.items[members.offsets[:-1]], -members.sizes() * split, split])
        return Tree(leaves, parents, gains).take(order)

    def take(self, order: Ints) -> Tree:
        """The same tree, with its groups in another order."""
        place = inverse(order)
        parents = take_or_missing(place, self.parents[order])
        return Tree(place[self.leaves], parents, self.gains[order])

    def members(self) -> Rows:
        """For each group, all of its members."""
        groups, members = [self.leaves], [np.arange(len(self.leaves))]
        while len(groups[-1]):
            above = self.parents[groups[-1]]
            groups.append(above[above >= 0])
            members.append(members[-1][above >= 0])
        return Rows.from_pairs(np.concatenate(groups), np.concatenate(members), len(self.parents))

    def depths(self) -> Ints:
        """For each group, the number of splits between it and the root."""
        depths, above = np.zeros(len(self.parents), np.int64), self.parents
        while (above >= 0).any():
            depths += above >= 0
            above = np.where(above >= 0, self.parents[above], -1)
        return depths


def divide(
    walk: Walk,
    explicit: Affinity | None,
    t: int,
    baseline: float,
    min_gain: float,
    rng: np.random.Generator,
) -> Tree:
    """Split each group by the signs of an eigenvector, for as long as that gains.

    `explicit` is the walk's matrix S, if that was small enough to form. A job that is too long is
    refused: at once where its size shows that, and otherwise when `MOST_WORK` is spent.
    """
    n, work = walk.n, 0.0
    too_long = LimitError(
        f"The divisive method would take too long on {n:,} linked entities at t = {t}. "
        "Use the default method, which has no such limit."
    )
    if n > MOST_NODES or (explicit is None and n * walk.step.nnz * t > MOST_WORK):
        raise too_long

    def product(columns: Floats) -> Floats:
        """The block of S among `nodes`, times a dense matrix."""
        nonlocal work
        entries = 2 * t * walk.step.nnz if block is None else block.nnz
        work += (entries + SOLVER_WORK * len(nodes)) * columns.shape[1]
        if work > MOST_WORK and n > MOST_DENSE:
            raise too_long
        if block is not None:
            return block @ columns
        padded = np.zeros((n, columns.shape[1]))
        padded[nodes] = columns
        return walk.multiply(t, padded)[nodes]

    leaves, parents, gains = np.zeros(n, np.int32), [-1], [np.nan]
    pending = [(0, np.arange(n), None if explicit is None else explicit.matrix.to_scipy())]
    with progress("Dividing", n) as advance:
        while pending:
            group, nodes, block = pending.pop()
            side = _leading_vector(product, len(nodes), baseline / n, rng) > 1e-10
            across = product(side[:, None].astype(float))[~side].sum()
            gain = 2 / n * (baseline / n * side.sum() * (~side).sum() - across)
            if gain <= min_gain + 1e-12:
                leaves[nodes] = group
                advance(len(nodes))
                continue
            gains[group] = gain
            for part in (side, ~side):
                inside = None if block is None else block[part][:, part]
                pending.append((len(parents), nodes[part], inside))
                parents.append(group)
                gains.append(np.nan)
    return Tree(leaves, np.array(parents), np.array(gains))


def _leading_vector(product: Product, size: int, level: float, rng: np.random.Generator) -> Floats:
    """The top eigenvector of G - diag(G 1), where G is a block of S less `level` everywhere."""
    # Adding the identity keeps the top eigenvalue from 0, where a relative tolerance is never met.
    diagonal = 1 - (product(np.ones((size, 1))) - level * size)

    def times(columns: Floats) -> Floats:
        columns = columns.reshape(size, -1)
        return product(columns) - level * columns.sum(axis=0) + diagonal * columns

    def solve_dense() -> Floats:
        return eigh(times(np.eye(size)), driver="evd")[1][:, -1]

    if size <= MOST_ALWAYS_DENSE:
        vector = solve_dense()
    else:
        operator = LinearOperator((size, size), times, dtype=float)
        restarts = size // 10 if size <= MOST_DENSE else 2_000
        try:
            found = eigsh(operator, 1, which="LA", ncv=32, tol=1e-12, maxiter=restarts, rng=rng)
            vector = found[1][:, 0]
        except ArpackError:
            if size > MOST_DENSE:
                raise LimitError(
                    f"The divisive method did not converge on a group of {size:,} entities. "
                    "Use the default method, or a larger t."
                ) from None
            vector = solve_dense()
    return vector * np.sign(vector[np.abs(vector).argmax()])
