"""The regions above the communities, for which each component is divided on its own.

Its communities are joined into a tree, the tree is cut where closeness falls most, and single
entities then move to the region that suits them best.
"""

from collections.abc import Sequence
from functools import cached_property
from itertools import accumulate, pairwise
from typing import NamedTuple

import numpy as np
import pandas as pd

from .._util.arrays import Flags, Floats, Ints
from ..partitions import merging
from ..partitions.leiden import Affinity, division_lengths
from ..partitions.matrix import Matrix, majorities, n_groups, renumbered
from ..partitions.merging import MOST_LEVELS, MOST_ON_TOP

MARGIN = 3.0  # nats: among a few groups, chance passes this about one time in twenty
COARSE = 0.7  # the resolution at which a few large groups are sought
MANY = 2 * MOST_ON_TOP  # groups
REST = 0  # the label of the components that are too small to matter
LEAST_COMPONENT_SHARE = 0.1  # of the largest component's entities, for another to matter
INERTIA = 0.05  # earlier regions stay unless new ones raise modularity by more than this share


class Earlier(NamedTuple):
    """The regions of an earlier result, by the entities' present positions."""

    levels: Sequence[Ints]  # labels; -1 in the rest
    touched: Flags  # whose links have changed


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
        n_below += len(pd.unique(main[entities]))
    depth = max((len(chain) for _, chain in chains), default=0)
    if not depth and n_below >= 2 * len(chains) > 2:  # whole components are regions too
        depth = 1
    levels = [np.where(linked, REST, -1) for _ in range(depth)]
    for level, labels in enumerate(levels):
        for entities, chain in chains:
            own = chain[min(level, len(chain) - 1)] if chain else 0
            labels[entities] = labels.max() + 1 + own
    return levels


def are_arbitrary(weights: Matrix, finer: Ints, labels: Ints, above: Ints) -> bool:
    """Whether regions bundle the groups below them at random. All three are labels by entity."""
    finer = renumbered(np.where(finer < 0, -1 - np.arange(len(finer)), finer))
    lengths = Component(weights).bundling(finer, renumbered(labels), renumbered(above))
    return bool(lengths.any() and lengths.min() >= -MARGIN)


class Component:
    """The links among entities that are to be divided into regions.

    Regions are sought in `damped`, where a hub's links count for less, since they say little of
    where their other ends belong. They are tested against chance in `links`.
    """

    def __init__(self, weights: Matrix) -> None:
        self.links = Affinity.of(weights.sqrt())  # so that a few heavy links do not decide

    @cached_property
    def damped(self) -> Affinity:
        offsets, columns, values = self.links.matrix
        roots = self.links.sizes**0.25
        values = values / (np.repeat(roots, np.diff(offsets)) * roots[columns])
        return Affinity.of(Matrix(offsets, columns, values))

    def regions(
        self, main: Ints, is_member: Flags, earlier: Earlier, threads: int | None
    ) -> list[Ints]:
        """Partitions of a connected component, coarse to fine. There are none if it is random."""
        from .._util.jit import in_threads

        # Those in no community start alone, and gather into small groups or join a community.
        links, below = self.damped, renumbered(np.where(is_member, main, -1 - np.arange(len(main))))
        atoms = links.move(below, 1 / links.sizes.sum())
        groups = links.merged(atoms)
        # Regions lead down to the communities. Where n are in none, take at least √n groups.
        finest = max(len(pd.unique(main[is_member])), np.sqrt(np.count_nonzero(~is_member)))
        cuts = merging.nested_partitions(groups, np.bincount(atoms), finest)
        found = list(in_threads(lambda cut: renumbered(links.settle(cut[atoms])), cuts, threads))
        found = self._beyond_chance(self._with_large_groups(found, atoms, finest), below)
        found = [one for one in self._nested(found) if n_groups(one) < finest]  # nesting cuts some
        before = [renumbered(one) for one in earlier.levels if 0 <= one.min() < one.max()]
        if found and before and abs(len(found) - len(before)) <= 1:
            # The last joins of a tree turn on small differences, which a refresh should not follow.
            kept = [renumbered(np.where(earlier.touched, links.settle(one), one)) for one in before]
            rivals = [merging.joined_until(groups, n_groups(one))[atoms] for one in kept]
            old = sum(links.score(one, 1) for one in kept)
            if old >= (1 - INERTIA) * sum(links.score(links.settle(one), 1) for one in rivals):
                return self._nested(kept)
        return found

    def _nested(self, cuts: list[Ints]) -> list[Ints]:
        return list(accumulate(cuts, lambda above, one: merging.nested_in(above, one, self.damped)))

    def _with_large_groups(self, cuts: list[Ints], atoms: Ints, finest: float) -> list[Ints]:
        """The cuts, with a search's few large groups among them if those explain the links best.

        Among sparse classes, a tree grows from guesses, and its top inherits their errors.
        """
        links, whole = self.damped, np.zeros_like(atoms)
        lengths = [division_lengths(self.links.matrix, whole, one)[0] for one in cuts]
        if cuts and min(lengths) < 0 and n_groups(cuts[np.argmin(lengths)]) > MANY:
            return cuts  # many small groups explain these links best
        large = links.improve(atoms, COARSE / links.sizes.sum())
        large = merging.absorbing_slight(links, np.ones(len(atoms)), large)
        large = renumbered(links.settle(large))
        count = n_groups(large)
        if not 1 < count <= min(MOST_ON_TOP, finest - 1):
            return cuts
        if division_lengths(self.links.matrix, whole, large)[0] > min(lengths, default=0):
            return cuts
        apart = [one for one in cuts if not merging.are_close(n_groups(one), count)]
        return sorted([large, *apart], key=n_groups)[:MOST_LEVELS]

    def _beyond_chance(self, partitions: list[Ints], below: Ints) -> list[Ints]:
        """Those that bundle the groups below them better than chance, from the finest up.

        The finest must also explain the links better than the partition above it. Where the way
        down would pass more than a dozen groups at one step, a level need not bundle them.
        """
        # A leaf belongs with its one neighbour, however the links came about.
        links = self.links.matrix
        mostly_leaves = np.mean(np.diff(links.offsets) == 1) > 1 / 2
        kept: list[Ints] = []
        for above, labels in reversed(list(pairwise([np.zeros_like(below), *partitions]))):
            finer = kept[0] if kept else below
            is_step = n_groups(finer) > MOST_ON_TOP * n_groups(above)
            if not is_step and self.bundling(finer, labels, above).min() >= -MARGIN:
                continue
            if kept or mostly_leaves or division_lengths(links, above, labels).min() < 0:
                kept.insert(0, labels)
        return kept

    def bundling(self, finer: Ints, labels: Ints, above: Ints) -> Floats:
        """In each group `above`, the description length of `labels` as bundles of finer groups."""
        wholes = renumbered(majorities(finer, above, self.links.sizes))
        bundled = renumbered(majorities(finer, labels, self.links.sizes))
        values = self.links.matrix.values
        unit = float(values @ values / values.sum())
        return division_lengths(self.links.merged(finer).matrix, wholes, bundled, unit)
