"""Coarser and coarser partitions, by joining the closest groups: the one way to build a tree."""

from __future__ import annotations

from collections.abc import Iterator

import numpy as np

from .._util.arrays import Ints
from .leiden import Affinity
from .matrix import n_groups, renumbered

__all__ = ["MOST_ON_TOP", "joined_until", "nested_partitions"]

MOST_ON_TOP = 12  # groups
MOST_LEVELS = 4
LEAST_RATIO = 2.0  # between the numbers of groups on two levels
# With k groups, a round makes k * k / PACE joins, but at least one and at most k / 2. The last
# joins matter most, and come one by one; the whole takes little more than linear time.
PACE = 2_000


def _rounds(groups: Affinity, least: int = 1) -> Iterator[tuple[Ints, float]]:
    """For each round of joins, where its groups went, and the mean log closeness of those joined.

    Closeness is the weight between two groups over small^1.5 * large^0.5, for their sizes. That is
    the weight against chance, with a bonus for unequal sizes, so small groups are absorbed first.
    """
    from .kernels import closest_larger

    while (count := len(groups.sizes)) > least:
        partners, heights = np.arange(count), np.zeros(count)
        closest_larger(groups.matrix, groups.sizes, np.sqrt(groups.sizes), partners, heights)
        if not (linked := np.count_nonzero(heights)):
            return
        n_joins = min(max(linked * linked // PACE, 1), max(linked // 2, 1), count - least)
        chosen = np.argsort(-heights, kind="stable")[:n_joins]
        labels = np.arange(count)
        labels[chosen] = partners[chosen]
        while (labels[labels] != labels).any():  # a partner may itself join a larger group
            labels = labels[labels]
        labels = renumbered(labels)
        yield labels, float(np.log(heights[chosen]).mean())
        groups = groups.merged(labels)


def joined_until(groups: Affinity, count: int) -> Ints:
    """The partition into `count` groups, or into more if no two of them are linked."""
    labels = groups.singletons()
    for step, _ in _rounds(groups, count):
        labels = step[labels]
    return labels


def nested_partitions(groups: Affinity, finest: float) -> list[Ints]:
    """Up to four partitions of the groups, coarse to fine, where closeness falls most steeply.

    They are spread between two groups and `finest`, which is the number on the level below them.
    """
    rounds = list(_rounds(groups))
    if len(rounds) < 2:
        return []
    # Counts leave out the groups that can never be joined. After round r there are counts[r].
    counts = np.array([n_groups(step) for step, _ in rounds]) - n_groups(rounds[-1][0]) + 1
    falls = -np.diff([height for _, height in rounds])
    counts, ratio = counts[:-1], max(LEAST_RATIO, (finest / 2) ** (1 / (MOST_LEVELS + 1)))
    free, chosen = counts * ratio <= finest, []
    allowed = free & (counts <= MOST_ON_TOP)
    while allowed.any() and len(chosen) < MOST_LEVELS:
        chosen.append(int(np.argmax(np.where(allowed, falls, -np.inf))))
        count = counts[chosen[-1]]
        allowed = free = free & ((counts >= count * ratio) | (counts * ratio <= count))
    partitions, labels = [], groups.singletons()
    for number, (step, _) in enumerate(rounds):
        labels = step[labels]
        if number in chosen:
            partitions.append(labels)
    return partitions[::-1]
