"""Regions: partitions of the linked entities, on the levels above the communities.

Each component is divided on its own. Its communities are joined into a tree, the tree is cut where
closeness falls most, and single entities then move to the region that suits them best.
"""

from __future__ import annotations

from collections.abc import Sequence
from itertools import pairwise
from typing import NamedTuple

import numpy as np

from .._util.arrays import Flags, Floats, Ints, pair_keys
from ..core.network import Network
from ..partitions.chance import division_lengths
from ..partitions.leiden import Affinity
from ..partitions.matrix import Matrix, n_groups, renumbered
from ..partitions.merging import (
    LEAST_RATIO,
    MOST_LEVELS,
    MOST_ON_TOP,
    absorbing_slight,
    joined_until,
    nested_partitions,
)

__all__ = ["REST", "Earlier", "are_arbitrary", "find_regions", "tempered"]

MARGIN = 3.0  # nats: among a few groups, chance passes this about one time in twenty
COARSE = 0.7  # the resolution at which a few large groups are sought
REST = 0  # the label of the components that are too small to matter
LEAST_COMPONENT_SHARE = 0.1  # of the largest component's entities, for another to matter
INERTIA = 0.05  # earlier regions stay unless new ones raise modularity by more than this share


class Earlier(NamedTuple):
    """The regions of an earlier result, by the entities' present positions."""

    levels: Sequence[Ints]  # labels; -1 in the rest
    touched: Flags  # whose links have changed


def tempered(weights: Matrix) -> Matrix:
    """The square roots of the weights, so that a few very heavy links do not decide."""
    return weights._replace(values=np.sqrt(weights.values))


def find_regions(
    weights: Matrix,
    components: Ints,
    main: Ints,
    is_member: Flags,
    earlier: Earlier,
    threads: int | None,
) -> list[Ints]:
    """Each entity's region on each level, coarse to fine, or -1 if it has no link.

    `main` is each entity's main community.
    """
    linked = np.diff(weights.offsets) > 0
    sizes = np.bincount(components[linked], minlength=1)
    too_many = np.sort(sizes)[:-MOST_ON_TOP].max(initial=0)  # equals are all in, or all out
    matter = (sizes >= LEAST_COMPONENT_SHARE * sizes.max()) & (sizes > too_many)
    chains, n_below = [], 0
    for number in np.flatnonzero(matter):
        entities = np.flatnonzero(components == number)
        component = Component(weights.among(entities))
        before = Earlier([labels[entities] for labels in earlier.levels], earlier.touched[entities])
        chain = component.regions(main[entities], is_member[entities], before, threads)
        chains.append((entities, chain))
        n_below += len(np.unique(main[entities]))
    depth = max((len(chain) for _, chain in chains), default=0)
    if not depth and n_below >= 2 * len(chains) > 2:  # whole components are regions too
        depth = 1
    levels = [np.where(linked, REST, -1) for _ in range(depth)]
    for level, labels in enumerate(levels):
        for entities, chain in chains:
            own = chain[min(level, len(chain) - 1)] if chain else 0
            labels[entities] = labels.max() + 1 + own
    return levels


def are_arbitrary(network: Network, finer: Ints, labels: Ints, above: Ints) -> bool:
    """Whether regions bundle the groups below them at random. All three are labels by entity."""
    wholes = renumbered(pair_keys(network.components, above + 1))
    finer = renumbered(np.where(finer < 0, -1 - np.arange(len(finer)), finer))
    lengths = Component(Matrix.of(network.to_scipy())).bundling(finer, renumbered(labels), wholes)
    return bool(lengths.any() and lengths.min() >= -MARGIN)


class Component:
    """The links among entities that are to be divided into regions."""

    def __init__(self, weights: Matrix) -> None:
        matrix = tempered(weights)
        self.links = Affinity(matrix, matrix.row_sums())

    def regions(
        self, main: Ints, is_member: Flags, earlier: Earlier, threads: int | None
    ) -> list[Ints]:
        """Partitions of a connected component, coarse to fine. There are none if it is random."""
        from .._util.jit import in_threads

        # Those in no community start alone, and gather into small groups or join a community.
        start = renumbered(np.where(is_member, main, -1 - np.arange(len(main))))
        atoms = self.links.move(start, 1 / self.links.sizes.sum())
        groups = self.links.merged(atoms)
        # The communities would number this many, if they held everyone.
        finest = len(np.unique(main)) / is_member.mean() if is_member.any() else len(main) / 3
        cuts = [cut[atoms] for cut in nested_partitions(groups, np.bincount(atoms), finest)]
        found = [renumbered(labels) for labels in in_threads(self.links.settle, cuts, threads)]
        below = renumbered(main)
        if is_member.mean() <= 1 / 2:
            found, below = self._with_large_groups(found, atoms), self.links.singletons()
        found = self._beyond_chance(found, below)
        before = [renumbered(one) for one in earlier.levels if 0 <= one.min() < one.max()]
        if not found or not before or abs(len(found) - len(before)) > 1:
            return found
        # The last joins of a tree turn on small differences, which a refresh should not follow.
        moved = (np.where(earlier.touched, self.links.settle(one), one) for one in before)
        kept = [renumbered(labels) for labels in moved]
        rivals = [self.links.settle(joined_until(groups, n_groups(one))[atoms]) for one in kept]
        old, new = (sum(self.links.score(one, 1) for one in side) for side in (kept, rivals))
        return kept if old >= (1 - INERTIA) * new else found

    def _with_large_groups(self, partitions: list[Ints], atoms: Ints) -> list[Ints]:
        """The partitions, with a search's few large groups among them if those explain links best.

        Where few are in a community, a tree grows from guesses, and its top inherits their errors.
        """
        whole, penalty = np.zeros_like(atoms), COARSE / self.links.sizes.sum()
        large = self.links.improve(self.links.improve(atoms, penalty), penalty)
        large = absorbing_slight(self.links, np.ones(len(atoms)), large)
        large = renumbered(self.links.settle(large))
        lengths = [division_lengths(self.links.matrix, whole, p)[0] for p in (large, *partitions)]
        count = n_groups(large)
        if np.argmin(lengths) or not 1 < count <= MOST_ON_TOP:
            return partitions
        apart = [p for p in partitions if not 1 / LEAST_RATIO < n_groups(p) / count < LEAST_RATIO]
        return sorted([large, *apart], key=n_groups)[:MOST_LEVELS]

    def _beyond_chance(self, partitions: list[Ints], below: Ints) -> list[Ints]:
        """Those that explain the links better than the one above them does.

        A level that only bundles the groups below it at random is left out too, unless the way
        down would then pass more than a dozen groups at one step.
        """
        # A leaf belongs with its one neighbour, however the links came about.
        mostly_leaves = np.mean(np.diff(self.links.matrix.offsets) == 1) > 1 / 2
        kept, downward = [below], [np.zeros(len(below), np.int32), *partitions]
        for above, labels in reversed(list(pairwise(downward))):
            real = mostly_leaves or division_lengths(self.links.matrix, above, labels).min() < 0
            needed = n_groups(kept[0]) > MOST_ON_TOP * n_groups(above)
            if real and (needed or self.bundling(kept[0], labels, above).min() < -MARGIN):
                kept.insert(0, labels)
        return kept[:-1]

    def bundling(self, finer: Ints, labels: Ints, above: Ints) -> Floats:
        """In each group `above`, the description length of `labels` as bundles of finer groups."""
        from scipy.sparse import coo_array

        wholes, bundled = (
            renumbered(coo_array((self.links.sizes, (finer, level))).tocsr().argmax(axis=1))
            for level in (above, labels)
        )
        values = self.links.matrix.values
        unit = float(values @ values / values.sum())
        return division_lengths(self.links.merged(finer).matrix, wholes, bundled, unit)
