"""Coarser and coarser partitions, by joining the closest groups: the one way to build a tree."""

from collections.abc import Iterable, Iterator

import numpy as np

from .._util.arrays import Flags, Floats, Ints, pair_keys
from .leiden import Affinity
from .matrix import n_groups, renumbered

MOST_ON_TOP = 12  # groups
MOST_LEVELS = 4
LEAST_RATIO = 2.0  # between the numbers of groups on two levels
# With k groups, a round makes k * k / PACE joins, but at least one and at most k / 2. The last
# joins matter most, and come one by one; the whole takes little more than linear time.
PACE = 2_000
PULL = 0.25  # the fall in log closeness that makes up for a count e times off its ideal
SLIGHT = 0.1  # of the mean number of members on a level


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


def _spread_out(falls: Floats, counts: Ints, finest: float) -> list[int]:
    """The places of up to four steep falls whose counts lead evenly from one group to `finest`.

    Each level has an ideal count, and a fall loses by its distance from that. So a marked fall is
    taken wherever it lies, and where there is none, every step down divides about equally. The
    top chooses first, since it is what a reader sees first.
    """
    n_levels = int(np.clip(np.log(finest) / np.log(LEAST_RATIO), 1, MOST_LEVELS))
    free = (counts >= 2) & (counts < finest)
    chosen: list[int] = []
    for ideal in np.geomspace(1, finest, n_levels + 2)[1:-1]:
        allowed = np.flatnonzero(free if chosen else free & (counts <= MOST_ON_TOP))
        if not len(allowed):
            break
        scores = falls[allowed] - PULL * np.abs(np.log(counts[allowed] / ideal))
        chosen.append(int(allowed[scores.argmax()]))
        free &= ~are_close(counts, counts[chosen[-1]])
    return chosen


def are_close(counts: Ints | int, other: int) -> Flags:
    """Whether numbers of groups are too alike for each to have a level."""
    return np.maximum(counts, other) < LEAST_RATIO * np.minimum(counts, other)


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
    counts, members = np.zeros(len(steps), int), n_members
    for number, step in enumerate(steps):
        counts[number] = np.count_nonzero(~_is_slight(members))
        members = np.bincount(step, members)
    n_joins = [len(step) - n_groups(step) for step in steps]
    # A join can make the next one closer, and the fall back from there marks no cut.
    falls = -np.diff(np.minimum.accumulate(heights), prepend=np.inf) / n_joins
    chosen = _spread_out(falls, counts, finest)
    cuts = (_partition_after(groups, steps[:number]) for number in sorted(chosen, reverse=True))
    return [absorbing_slight(groups, n_members, labels) for labels in cuts]


def absorbing_slight(groups: Affinity, n_members: Floats | Ints, labels: Ints) -> Ints:
    """A partition of the groups, after each part with very few members has joined its closest."""
    slight = np.flatnonzero(_is_slight(np.bincount(labels, n_members)))
    return _joining(_closest(groups.merged(labels))[0], slight)[labels]


def nested_in(above: Ints, labels: Ints, links: Affinity) -> Ints:
    """The groups of `labels`, cut at the borders of those `above`.

    A piece with under half of its group, and of the mean group, joins its closest on its own side.
    """
    pieces = renumbered(pair_keys(above, labels))
    counts, whole_counts = np.bincount(pieces), np.bincount(labels)
    examples = np.empty(len(counts), np.int32)  # a member of each piece
    examples[pieces] = np.arange(len(pieces))
    torn = 2 * counts < np.minimum(whole_counts[labels[examples]], whole_counts.mean())
    matrix, sizes = links.merged(pieces)
    same_side = matrix._replace(values=matrix.values * matrix.inside(above[examples]))
    return _joining(_closest(Affinity(same_side, sizes))[0], np.flatnonzero(torn))[pieces]
