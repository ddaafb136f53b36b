"""A level of groups as it is stored, the parts below the communities, and cuts across levels."""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np
import pandas as pd
import pyarrow.compute as pc

from .._util.arrays import Flags, Floats, Ints, Rows, inverse, marked, take_or_missing
from .._util.progress import log
from ..comparison.groups import fingerprints
from ..core.result import counted
from ..partitions.leiden import divide_each
from ..partitions.matrix import Matrix, n_groups, renumbered
from ..partitions.merging import joined_until
from ..ties import Ties
from .regions import Component

LEAST_PART = 3  # members


class Level(NamedTuple):
    """What is stored of one level. Whatever is left out is worked out from the members."""

    members: Rows
    evidence: Floats
    main: Ints | None = None  # for each entity, the row of its main group, or -1
    ids: pd.Index | None = None
    names: pd.Index | None = None  # the automatic ones
    rest: int | None = None  # the row that holds the components too small to matter

    def ranked(self, by_size: bool = False) -> "Level":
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
    labels, lengths = divide_each(inside_links(weights, members).sqrt(), owners, resolution)
    pieces = Rows.from_owners(labels, n_groups(labels))
    wholes = owners[pieces.items[pieces.offsets[:-1]]]
    return Rows(pieces.offsets, members.items[pieces.items]), wholes, lengths


def parts_below(ties: Ties, communities: Level) -> list[Level]:
    """The level below the communities, if any divides better than chance would let it."""
    weights, members = ties.matrix, communities.members
    large = np.flatnonzero(members.sizes() >= 2 * LEAST_PART)
    if not len(large):
        return []
    pieces, wholes, lengths = _divided(weights, members.take(large), 1.0)
    sound = pieces.sizes() >= LEAST_PART
    parted = (lengths < 0) & (np.bincount(wholes, sound) >= 2)
    parts = pieces.take(np.flatnonzero(sound & parted[wholes]))
    parts, evidence = ties.sifted(parts, surprise(weights, parts))
    is_first = same_members(parts, parts) == np.arange(parts.n_rows)
    new = np.flatnonzero(is_first & (same_members(parts, members) < 0))
    if not len(new):
        return []
    whole = np.flatnonzero(~marked(large[parted], members.n_rows))
    evidence = np.concatenate([communities.evidence[whole], evidence[new]])
    return [Level(Rows.joined([members.take(whole), parts.take(new)]), evidence)]


def same_members(groups: Rows, others: Rows) -> Ints:
    """For each group, the first of `others` that has the same members, or -1."""
    return pc.index_in(groups.as_binary(), others.as_binary()).fill_null(-1).to_numpy()


def cut_to_count(ties: Ties, main: Ints, count: int, in_rest: Flags) -> Level:
    """The groups of `main` joined until `count` are left, or no two are linked. The rest is one."""
    weights, placed = ties.broad_matrix, np.flatnonzero((main >= 0) | in_rest)
    groups, labels = renumbered(np.where(in_rest, -1, main)[placed]), np.full(len(main), -1)
    links = Component(weights.among(placed)).damped
    labels[placed] = joined_until(links.merged(groups), count)[groups]
    return level_of(weights, labels, labels[in_rest][0] if in_rest.any() else None)


def cut_to_size(weights: Matrix, tree: Sequence[tuple[Rows, Rows]], most: int) -> Level:
    """The highest groups of at most `most` members. `tree` has levels of members and parents."""
    chosen, undivided = [], []  # a group is wanted if its first parent is wanted and too large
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
    members, _ = Rows.joined(chosen).distinct()
    if n_alone := np.count_nonzero(members.sizes() == 1):
        log.warning("No group that small holds %s.", counted(int(n_alone), "entity"))
    members = members.take(np.flatnonzero(members.sizes() > 1))
    return Level(members, surprise(weights, members))
