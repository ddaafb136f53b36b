"""The levels around the communities: regions above them, and parts below.

For regions, each component is divided on its own. Its communities are joined into a tree, the tree
is cut where closeness falls most, and single entities then move to the region that suits them best.
"""

from __future__ import annotations

from collections.abc import Sequence
from functools import cached_property
from itertools import pairwise
from typing import NamedTuple

import numpy as np
import pandas as pd

from .._util.arrays import Flags, Floats, Ints, Rows, inverse, marked, pair_keys, take_or_missing
from .._util.progress import log
from ..comparison.groups import fingerprints
from ..core.network import Network
from ..core.result import counted
from ..partitions.leiden import Affinity, divide_each, division_lengths
from ..partitions.matrix import Matrix, majorities, n_groups, renumbered
from ..partitions.merging import (
    LEAST_RATIO,
    MOST_LEVELS,
    MOST_ON_TOP,
    absorbing_slight,
    are_close,
    joined_until,
    nested_partitions,
)
from ..ties import Ties

__all__ = [
    "REST",
    "Earlier",
    "Level",
    "are_arbitrary",
    "cut_to_count",
    "cut_to_size",
    "find_regions",
    "level_of",
    "parts_below",
]

LEAST_PART = 3  # members
MARGIN = 3.0  # nats: among a few groups, chance passes this about one time in twenty
COARSE = 0.7  # the resolution at which a few large groups are sought
REST = 0  # the label of the components that are too small to matter
LEAST_COMPONENT_SHARE = 0.1  # of the largest component's entities, for another to matter
INERTIA = 0.05  # earlier regions stay unless new ones raise modularity by more than this share


class Level(NamedTuple):
    """What is stored of one level. Whatever is left out is worked out from the members."""

    members: Rows
    evidence: Floats
    main: Ints | None = None  # for each entity, the row of its main group, or -1
    ids: pd.Index | None = None
    names: pd.Index | None = None  # the automatic ones
    rest: int | None = None  # the row that holds the components too small to matter

    def ranked(self, by_size: bool = False) -> Level:
        """Strongest or largest first, and the rest last. Ties go by members, not by given order."""
        is_rest = np.arange(self.members.n_rows) == self.rest
        values = self.members.sizes() if by_size else self.evidence
        firsts = self.members.items[self.members.offsets[:-1]]
        order = np.lexsort([fingerprints(self.members), firsts, -values, is_rest])
        return Level(
            self.members.take(order),
            self.evidence[order],
            None if self.main is None else take_or_missing(inverse(order), self.main),
            None if self.ids is None else self.ids[order],
            None if self.names is None else self.names[order],
            None if self.rest is None else len(order) - 1,
        )


def level_of(weights: Matrix, labels: Ints, rest: int | None = None) -> Level:
    """The level that gives each entity the group of its label, and none for -1."""
    placed = np.flatnonzero(labels >= 0)
    used = marked(labels[placed], 1)
    main = take_or_missing(np.cumsum(used, dtype=np.int32) - 1, labels)
    members = Rows.from_pairs(main[placed], placed, n_groups(main))
    rest = int(used[:rest].sum()) if rest is not None and used[rest] else None
    return Level(members, surprise(weights, members), main, rest=rest)


def surprise(weights: Matrix, members: Rows) -> Floats:
    """The nats by which each group's links, inside and out, differ from what degrees predict."""
    from scipy.special import rel_entr

    from .level_links import inside_links

    owners, total = members.owners(), max(len(weights.values), 1)
    ends = np.bincount(owners, np.diff(weights.offsets)[members.items], members.n_rows)
    kept = np.bincount(owners, np.diff(inside_links(weights, members).offsets), members.n_rows)
    share = ends / total
    observed = np.array([kept, 2 * (ends - kept), total - 2 * ends + kept]) / 2
    expected = total / 2 * np.array([share**2, 2 * share * (1 - share), (1 - share) ** 2])
    return rel_entr(observed, expected).sum(axis=0) * (observed[0] > expected[0])


def _divided(weights: Matrix, members: Rows, resolution: float) -> tuple[Rows, Ints, Floats]:
    """Divide each group as if it were the whole network.

    Returns the pieces, the group of each piece, and the description length of each division.
    """
    from .level_links import inside_links

    owners = members.owners()
    labels, lengths = divide_each(tempered(inside_links(weights, members)), owners, resolution)
    pieces = Rows.from_owners(labels, n_groups(labels))
    wholes = owners[pieces.items[pieces.offsets[:-1]]]
    return Rows(pieces.offsets, members.items[pieces.items]), wholes, lengths


def parts_below(ties: Ties, weights: Matrix, communities: Level) -> list[Level]:
    """The level below the communities, if any divides better than chance would let it."""
    members = communities.members
    large = np.flatnonzero(members.sizes() >= 2 * LEAST_PART)
    if not len(large):
        return []
    pieces, wholes, lengths = _divided(weights, members.take(large), 1.0)
    sound = pieces.sizes() >= LEAST_PART
    parted = (lengths < 0) & (np.bincount(wholes, sound) >= 2)
    parts = pieces.take(np.flatnonzero(sound & parted[wholes]))
    parts, evidence = ties.sifted(parts, surprise(weights, parts))
    if not len(new := _distinct(parts, members)):
        return []
    whole = np.flatnonzero(~marked(large[parted], members.n_rows))
    evidence = np.concatenate([communities.evidence[whole], evidence[new]])
    return [Level(Rows.joined([members.take(whole), parts.take(new)]), evidence)]


def _distinct(groups: Rows, others: Rows | None = None) -> Ints:
    """The positions of the groups that repeat no earlier one, and none of `others`."""
    prints = pd.Index(fingerprints(groups))
    known = prints.isin([] if others is None else fingerprints(others))
    return np.flatnonzero(~prints.duplicated() & ~known)


def cut_to_count(ties: Ties, main: Ints, count: int) -> Level:
    """The groups of `main` joined until `count` are left, or no two are linked."""
    weights, placed = Matrix.of(ties.broad.positive.to_scipy()), np.flatnonzero(main >= 0)
    links = Component(weights.among(placed)).damped
    groups, labels = renumbered(main[placed]), np.full(len(main), -1)
    labels[placed] = joined_until(links.merged(groups), count)[groups]
    return level_of(weights, labels)


def cut_to_size(weights: Matrix, tree: Sequence[tuple[Rows, Rows]], most: int) -> Level:
    """The highest groups of at most `most` members. `tree` has levels of members and parents."""
    chosen, undivided = [], []
    too_large, above = np.zeros(0, bool), tree[0][0]
    for depth, (members, parents) in enumerate(tree):
        wanted = np.ones(members.n_rows, bool)
        if depth:
            first = parents.items[parents.offsets[:-1]]
            wanted = too_large[first]
            undivided.append(above.take(np.flatnonzero(too_large & ~marked(first, above.n_rows))))
        too_large, above = wanted & (members.sizes() > most), members
        chosen.append(members.take(np.flatnonzero(wanted & ~too_large)))
    pending, resolution = Rows.joined([*undivided, above.take(np.flatnonzero(too_large))]), 1.0
    while pending.n_rows:
        pieces = _divided(weights, pending, resolution)[0]
        chosen.append(pieces.take(np.flatnonzero(pieces.sizes() <= most)))
        pending, resolution = pieces.take(np.flatnonzero(pieces.sizes() > most)), 1.25 * resolution
    members = Rows.joined(chosen)
    members = members.take(_distinct(members))
    if n_alone := np.count_nonzero(members.sizes() == 1):
        log.warning("No group that small holds %s.", counted(int(n_alone), "entity"))
    members = members.take(np.flatnonzero(members.sizes() > 1))
    return Level(members, surprise(weights, members))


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
    """The links among entities that are to be divided into regions.

    Regions are sought in `damped`, where a hub's links count for less, since they say little of
    where their other ends belong. They are tested against chance in `links`.
    """

    def __init__(self, weights: Matrix) -> None:
        self.links = Affinity.of(tempered(weights))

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
        cuts = [cut[atoms] for cut in nested_partitions(groups, np.bincount(atoms), finest)]
        found = [renumbered(labels) for labels in in_threads(links.settle, cuts, threads)]
        found = self._with_large_groups(found, atoms, below, min(MOST_ON_TOP, finest - 1))
        found = self._beyond_chance(found, below)
        before = [renumbered(one) for one in earlier.levels if 0 <= one.min() < one.max()]
        if not found or not before or abs(len(found) - len(before)) > 1:
            return found
        # The last joins of a tree turn on small differences, which a refresh should not follow.
        kept = [renumbered(np.where(earlier.touched, links.settle(one), one)) for one in before]
        rivals = [links.settle(joined_until(groups, n_groups(one))[atoms]) for one in kept]
        old, new = (sum(links.score(one, 1) for one in side) for side in (kept, rivals))
        return kept if old >= (1 - INERTIA) * new else found

    def _with_large_groups(
        self, partitions: list[Ints], atoms: Ints, below: Ints, most: float
    ) -> list[Ints]:
        """The partitions, with a search's few large groups among them if those bundle `below` best.

        Among sparse classes, a tree grows from guesses, and its top inherits their errors.
        """
        links, whole = self.damped, np.zeros_like(atoms)
        lengths = [division_lengths(self.links.matrix, whole, one)[0] for one in partitions]
        if min(lengths, default=0) < 0:
            best = partitions[np.argmin(lengths)]
            if n_groups(best) > LEAST_RATIO * MOST_ON_TOP:
                return partitions  # many small groups explain these links best
        penalty = COARSE / links.sizes.sum()
        large = links.improve(links.improve(atoms, penalty), penalty)
        large = renumbered(links.settle(absorbing_slight(links, np.ones(len(atoms)), large)))
        count = n_groups(large)
        if not 1 < count <= most:
            return partitions
        length = self.bundling(below, large, whole)[0]
        if any(self.bundling(below, rival, whole)[0] < length for rival in partitions):
            return partitions
        apart = [one for one in partitions if not are_close(n_groups(one), count)]
        return sorted([large, *apart], key=n_groups)[:MOST_LEVELS]

    def _beyond_chance(self, partitions: list[Ints], below: Ints) -> list[Ints]:
        """Those that explain the links better than the one above, and bundle those below them.

        Where the way down would pass more than a dozen groups at one step, a level need not bundle
        them better than chance. If those groups are regions, it need pass neither test.
        """
        # A leaf belongs with its one neighbour, however the links came about.
        mostly_leaves = np.mean(np.diff(self.links.matrix.offsets) == 1) > 1 / 2
        kept: list[Ints] = []
        for above, labels in reversed(list(pairwise([np.zeros_like(below), *partitions]))):
            finer = kept[0] if kept else below
            is_real = mostly_leaves or division_lengths(self.links.matrix, above, labels).min() < 0
            if n_groups(finer) > MOST_ON_TOP * n_groups(above):
                is_wanted = is_real or bool(kept)
            else:
                is_wanted = is_real and self.bundling(finer, labels, above).min() < -MARGIN
            if is_wanted:
                kept.insert(0, labels)
        return kept

    def bundling(self, finer: Ints, labels: Ints, above: Ints) -> Floats:
        """In each group `above`, the description length of `labels` as bundles of finer groups."""
        wholes = renumbered(majorities(finer, above, self.links.sizes))
        bundled = renumbered(majorities(finer, labels, self.links.sizes))
        values = self.links.matrix.values
        unit = float(values @ values / values.sum())
        return division_lengths(self.links.merged(finer).matrix, wholes, bundled, unit)
