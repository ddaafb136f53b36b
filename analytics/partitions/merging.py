"""Coarser and coarser partitions, by joining the closest groups: the one way to build a tree."""

from __future__ import annotations

from collections.abc import Iterable, Iterator

import numpy as np

from .._util.arrays import Flags, Floats, Ints
from .leiden import Affinity
from .matrix import renumbered

__all__ = ["absorbing_slight", "joined_until", "nested_partitions"]

MOST_ON_TOP = 12  # groups
MOST_LEVELS = 4
LEAST_RATIO = 2.0  # between the numbers of groups on two levels
# With k groups, a round makes k * k / PACE joins, but at least one and at most k / 2. The last
# joins matter most, and come one by one; the whole takes little more than linear time.
PACE = 2_000
SLIGHT = 0.1  # of the mean number of members on a level
LOPSIDED = 2 / 3  # of all members, in one group


def _closest(groups: Affinity) -> tuple[Ints, Floats]:
    """For each group, the closest of the larger ones and how close it is; or itself and 0.

    Closeness is the weight between two groups over small^1.5 * large^0.5, for their sizes. That is
    the weight against chance, with a bonus for unequal sizes, so small groups are absorbed first.
    """
    from .kernels import closest_larger

    partners, closeness = np.arange(len(groups.sizes)), np.zeros(len(groups.sizes))
    closest_larger(groups.matrix, groups.sizes, np.sqrt(groups.sizes), partners, closeness)
    return partners, closeness


def _joining(partners: Ints, chosen: Ints) -> Ints:
    """The partition in which the chosen groups go with their partners, wherever those go."""
    labels = np.arange(len(partners))
    labels[chosen] = partners[chosen]
    while (labels[labels] != labels).any():
        labels = labels[labels]
    return renumbered(labels)


def _rounds(groups: Affinity, least: int = 1) -> Iterator[tuple[Ints, float]]:
    """For each round of joins, where its groups went, and the mean log closeness of the joins."""
    while len(groups.sizes) > least:
        partners, closeness = _closest(groups)
        if not (linked := np.count_nonzero(closeness)):
            return
        n_joins = max(min(linked * linked // PACE, linked // 2, len(partners) - least), 1)
        chosen = np.argsort(-closeness, kind="stable")[:n_joins]
        step = _joining(partners, chosen)
        yield step, float(np.log(closeness[chosen]).mean())
        groups = groups.merged(step)


def _partition_after(groups: Affinity, steps: Iterable[Ints]) -> Ints:
    labels = groups.singletons()
    for step in steps:
        labels = step[labels]
    return labels


def _is_slight(counts: Floats | Ints) -> Flags:
    return counts < SLIGHT * counts[counts > 0].mean()


def _spread_out(falls: Floats, counts: Floats, finest: float) -> list[int]:
    """The places of the steepest falls whose counts are well apart. The first can be the top."""
    ratio = max(LEAST_RATIO, (finest / 2) ** (1 / (MOST_LEVELS + 1)))
    free = (counts >= 2) & (counts * ratio <= finest)
    chosen: list[int] = []
    allowed = free & (counts <= MOST_ON_TOP)
    while allowed.any() and len(chosen) < MOST_LEVELS:
        chosen.append(int(np.flatnonzero(allowed)[np.argmax(falls[allowed])]))
        count = counts[chosen[-1]]
        free &= (counts >= count * ratio) | (counts * ratio <= count)
        # On the way down, a group opens into about a dozen at most, if four levels can do that.
        allowed = free & (counts <= counts[chosen].max() * max(MOST_ON_TOP, 1.5 * ratio))
    return chosen


def joined_until(groups: Affinity, count: int) -> Ints:
    """The partition into `count` groups, or into more if no two of them are linked."""
    return _partition_after(groups, (step for step, _ in _rounds(groups, count)))


def nested_partitions(groups: Affinity, n_members: Floats | Ints, finest: float) -> list[Ints]:
    """Up to four partitions of the groups, coarse to fine, where closeness falls most.

    They are spread between two groups and `finest`, the number on the level below them. A small,
    tight group that hangs by a few links stays apart to the very end, but it is no peer of the
    others. So such slight groups are not counted, and join their closest. Only the
    largest component sets the cuts.
    """
    rounds = list(_rounds(groups))
    if not rounds:
        return []
    steps, heights = zip(*rounds, strict=True)
    components = _partition_after(groups, steps)
    n_members = n_members * (components == np.bincount(components, n_members).argmax())
    # Entry r describes the partition before round r.
    falls, members = -np.diff(heights, prepend=np.inf), n_members
    counts, lopsided = np.zeros(len(steps)), np.zeros(len(steps), bool)
    for number, step in enumerate(steps):
        counts[number] = np.count_nonzero(~_is_slight(members))
        lopsided[number] = members.max() > LOPSIDED * members.sum()
        members = np.bincount(step, members)
    chosen = _spread_out(falls, counts, finest)
    if len(chosen) > 1 and lopsided[chosen][counts[chosen] <= MOST_ON_TOP].all():
        # The only view of a few groups should say more than that one of them holds most.
        chosen = _spread_out(np.where(lopsided, -np.inf, falls), counts, finest)
    cuts = (_partition_after(groups, steps[:number]) for number in sorted(chosen, reverse=True))
    return [absorbing_slight(groups, n_members, labels) for labels in cuts]


def absorbing_slight(groups: Affinity, n_members: Floats | Ints, labels: Ints) -> Ints:
    """A partition of the groups, after each part with very few members has joined its closest."""
    slight = np.flatnonzero(_is_slight(np.bincount(labels, n_members)))
    return _joining(_closest(groups.merged(labels))[0], slight)[labels]
