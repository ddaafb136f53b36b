"""The compiled search for each entity's nearest others. Importing this imports numba."""

import numpy as np

from .._util.arrays import Floats, Ints, Rows, Words
from .._util.jit import inlined, inner, kernel
from ..partitions.kernels import first_at_least
from .kinds import NEAREST

VISITS = 256  # holders that an entity may read, for each thing that it has
SHORTLIST = 3 * NEAREST  # candidates for whom the things that were not read are looked up


@inlined
def _span(rows: Rows, position: int) -> slice:
    return slice(rows.offsets[position], rows.offsets[position + 1])


@inner
def _shared_sum(some: Ints, others: Ints, values: Floats) -> float:
    """The sum of `values` over the things in two ascending lists. The shorter sets the time."""
    if len(some) > len(others):
        some, others = others, some
    total, low = 0.0, 0
    for thing in some:
        low = first_at_least(others, low, len(others), thing)
        if low < len(others) and others[low] == thing:
            total += values[thing]
    return total


@kernel
def shared_sums(held: Rows, sources: Ints, targets: Ints, values: Floats) -> Floats:
    """For each pair of rows of `held`, the sum of `values` over the things in both."""
    sums = np.empty(len(sources))
    for pair in range(len(sources)):
        some = held.items[_span(held, sources[pair])]
        sums[pair] = _shared_sum(some, held.items[_span(held, targets[pair])], values)
    return sums


@inner
def _meet(own: Ints, holders: Rows, rarities: Floats, sums: Floats, met: Ints) -> tuple[int, int]:
    """Add each of `own` things' rarity to its holders' `sums`, rarest first, as far as allowed.

    A thing is read whole or not at all, so the order of its holders plays no part. Gives the
    number of things read, and of the holders that are now listed in `met`.
    """
    allowed, n_met = VISITS * len(own), 0
    for n_read in range(len(own)):
        others = holders.items[_span(holders, own[n_read])]
        allowed -= len(others)
        if allowed < 0:
            return n_read, n_met
        rarity = rarities[own[n_read]]
        for other in others:
            met[n_met] = other  # overwritten unless it is new, which spares a branch
            n_met += sums[other] == 0
            sums[other] += rarity
    return len(own), n_met


@inlined
def _insert(best: Ints, scores: Floats, item: int, score: float) -> None:
    """Keep the highest `scores` in falling order, and their items in `best`."""
    place = len(best) - 1
    if score > scores[place]:
        while place and scores[place - 1] < score:
            best[place], scores[place] = best[place - 1], scores[place - 1]
            place -= 1
        best[place], scores[place] = item, score


@inlined
def _nudge(first: np.uint64, second: np.uint64) -> float:
    """A factor just above 1 that breaks ties by two rows' things, and not by their positions."""
    return 1 + 1e-9 * float((first ^ second) * np.uint64(0x9E3779B97F4A7C15)) / 2.0**64


@kernel
def nearest(
    held: Rows, holders: Rows, rarities: Floats, norms: Floats, words: Words, least: float,
    start: int, stop: int,
) -> Ints:  # fmt: skip
    """For each row from `start` to `stop`, those most like it, best first and padded with -1.

    Likeness is the sum of `rarities` over the shared things, divided by the two rows' `norms`.
    That sum must pass `least`. `sums` is all zeros between one row and the next.
    """
    found = np.full((stop - start, NEAREST), -1, np.int32)
    sums, met = np.zeros(len(norms)), np.empty(len(norms) + 1, np.int32)
    shortlist, rough, exact = np.empty(SHORTLIST, np.int32), np.empty(SHORTLIST), np.empty(NEAREST)
    for row in range(start, stop):
        own = held.items[_span(held, row)]
        n_read, n_met = _meet(own, holders, rarities, sums, met)
        unread = own[n_read:]
        needed = least - _shared_sum(unread, unread, rarities)
        rough[:], exact[:] = 0, 0
        for other in met[:n_met]:
            if sums[other] > needed and other != row:
                score = sums[other] / norms[other] * _nudge(words[row], words[other])
                _insert(shortlist, rough, other, score)
        for place in range(SHORTLIST):
            if rough[place] > 0:
                other = shortlist[place]
                total = sums[other] + _shared_sum(unread, held.items[_span(held, other)], rarities)
                if total > least:
                    score = total / norms[other] * _nudge(words[row], words[other])
                    _insert(found[row - start], exact, other, score)
        for other in met[:n_met]:
            sums[other] = 0
    return found
