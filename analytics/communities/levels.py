"""The levels around the communities: regions above them, and parts below."""

from __future__ import annotations

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np
import pandas as pd

from .._util.arrays import Floats, Ints, Rows, inverse, marked
from .._util.progress import log
from ..comparison.groups import fingerprints
from ..core.result import counted
from ..partitions.leiden import Affinity
from ..partitions.matrix import Matrix, n_groups, renumbered, take_or_missing
from ..partitions.merging import merges, partition_after
from .inside import joined
from .levels_input import Ties

__all__ = ["Level", "cut_to_count", "cut_to_size", "parts_below", "regions_above"]

LEVEL_RATIO = 2.5  # a level has at least this many times the groups of the one above
MOST_ON_TOP = 12
MOST_REGION_LEVELS = 4
LEAST_COMPONENT_SHARE = 0.05  # of the largest component's entities, for another to matter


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
        order = np.lexsort([fingerprints(self.members), -values, is_rest])
        return Level(
            self.members.take(order),
            self.evidence[order],
            None if self.main is None else take_or_missing(inverse(order), self.main),
            None if self.ids is None else self.ids[order],
            None if self.names is None else self.names[order],
            None if self.rest is None else len(order) - 1,
        )


def regions_above(ties: Ties, main: Ints, n_communities: int) -> list[Level]:
    """Partitions of the linked entities, from coarse to fine."""
    network = ties.broad.positive
    weights, components = network.to_scipy(), network.components
    sizes = np.bincount(components, network.degrees > 0)
    if not sizes.any():
        return []
    least = max(
        LEAST_COMPONENT_SHARE * sizes.max(), np.sort(sizes)[:-MOST_ON_TOP].max(initial=0) + 1
    )
    chains = []
    for component in np.flatnonzero(sizes >= least):
        entities = np.flatnonzero(components == component)
        links = Affinity.of(weights[entities][:, entities])
        chains.append((entities, _chain(links, main[entities]) or [np.zeros(len(entities), int)]))
    levels = []
    for depth in range(max((len(chain) for _, chain in chains), default=0)):
        labels = np.where(network.degrees > 0, 0, -1)
        for entities, chain in chains:
            labels[entities] = labels.max() + 1 + chain[min(depth, len(chain) - 1)]
        level = _level_of(Matrix.of(weights), ties.settled(labels))
        if level.members.n_rows > 1:
            levels.append(level._replace(rest=0 if (labels == 0).any() else None))
    return levels


def _chain(links: Affinity, main: Ints) -> list[Ints]:
    rng = np.random.default_rng(0)
    atoms = renumbered(main) if main.min() >= 0 else links.leiden(1.0, rng)
    steps = merges(links.merged(atoms))
    most, chain = n_groups(atoms) / LEVEL_RATIO, []
    while most >= 2 and len(chain) < MOST_REGION_LEVELS:
        count = int(most) if len(chain) < MOST_REGION_LEVELS - 1 else min(int(most), MOST_ON_TOP)
        chain.append(links.settle(partition_after(steps, count)[atoms], rng))
        most = count / LEVEL_RATIO**2
    return chain[::-1]


def _level_of(weights: Matrix, labels: Ints) -> Level:
    placed = np.flatnonzero(labels >= 0)
    rows = np.unique(labels[placed], return_inverse=True)[1]
    members = Rows.from_pairs(rows, placed, n_groups(rows))
    return Level(members, surprise(weights, members))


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


def _divided(weights: Matrix, members: Rows, resolution: float) -> tuple[Rows, Ints]:
    """Each group divided as if it were the network: the pieces, and the group of each."""
    from .level_links import inside_links

    inside, owners = inside_links(weights, members), members.owners()
    strengths = inside.row_sums()
    sizes = strengths / np.sqrt(np.bincount(owners, strengths).clip(1e-300))[owners]
    labels = Affinity(inside, sizes).leiden(resolution * sizes.sum(), np.random.default_rng(0))
    pieces = Rows.from_owners(labels, n_groups(labels))
    return Rows(pieces.offsets, members.items[pieces.items]), owners[
        pieces.items[pieces.offsets[:-1]]
    ]


def parts_below(weights: Matrix, communities: Level) -> list[Level]:
    """The level below the communities, if any of them has parts."""
    members = communities.members
    if not members.n_rows:
        return []
    pieces, wholes = _divided(weights, members, 1.0)
    parted = np.bincount(wholes, pieces.sizes() >= 5, members.n_rows) >= 2
    if not parted.any():
        return []
    parts = _distinct(pieces.take(np.flatnonzero(parted[wholes] & (pieces.sizes() >= 3))), members)
    whole = np.flatnonzero(~parted)
    evidence = np.concatenate([communities.evidence[whole], surprise(weights, parts)])
    return [Level(joined([members.take(whole), parts]), evidence)]


def _distinct(groups: Rows, others: Rows | None = None) -> Rows:
    """The groups without repeats, and without those among `others`."""
    prints = pd.Index(fingerprints(groups))
    known = prints.isin([] if others is None else fingerprints(others))
    return groups.take(np.flatnonzero(~prints.duplicated() & ~known))


def cut_to_count(ties: Ties, main: Ints, count: int) -> Level:
    """The groups of `main` joined until `count` are left, or no two are linked."""
    weights, placed = ties.broad.positive.to_scipy(), np.flatnonzero(main >= 0)
    atoms, labels = renumbered(main[placed]), np.full(len(main), -1)
    steps = merges(Affinity.of(weights[placed][:, placed]).merged(atoms))
    labels[placed] = partition_after(steps, count)[atoms]
    return _level_of(Matrix.of(weights), labels)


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
    pending, resolution = joined([*undivided, above.take(np.flatnonzero(too_large))]), 1.0
    while pending.n_rows:
        pieces = _divided(weights, pending, resolution)[0]
        chosen.append(pieces.take(np.flatnonzero(pieces.sizes() <= most)))
        pending, resolution = pieces.take(np.flatnonzero(pieces.sizes() > most)), 1.25 * resolution
    members = _distinct(joined(chosen))
    if n_alone := np.count_nonzero(members.sizes() == 1):
        log.warning("No group that small holds %s.", counted(int(n_alone), "entity"))
    members = members.take(np.flatnonzero(members.sizes() > 1))
    return Level(members, surprise(weights, members))
