"""The compiled loops of the walks. Importing this imports numba."""

from __future__ import annotations

import numpy as np

from .._util.arrays import Floats, Ints
from .._util.jit import inner, kernel
from ..partitions.kernels import MARGIN, entries
from ..partitions.matrix import Matrix

__all__ = ["step_walkers", "strongest_ends"]


@kernel
def step_walkers(chances: Matrix, uniform: bool, walkers: Ints, draws: Floats) -> None:
    """Move each walker one step, in place. `chances` holds the running total of all its values."""
    for walker in range(len(walkers)):
        node = walkers[walker]
        low, high = chances.offsets[node], chances.offsets[node + 1] - 1
        if uniform:
            low += int(draws[walker] * (high - low + 1))
        else:
            wanted = node + draws[walker]  # each earlier row adds 1 to the running total
            while low < high:
                middle = (low + high) // 2
                if chances.values[middle] > wanted:
                    high = middle
                else:
                    low = middle + 1
        walkers[walker] = chances.columns[low]


@kernel
def strongest_ends(
    chances: Matrix, step: Matrix, lift: Floats, sources: Ints, top: int
) -> tuple[Ints, Ints, Floats]:
    """Take one more step from each row of `chances`, and keep the `top` ends that score highest.

    An end scores its chance times its `lift`, and row i leaves out the end `sources[i]`. Returns
    the source, the end and the score of each pair, by source and then best first.
    """
    room = 0
    for row in range(len(sources)):
        reached = 0
        for entry in entries(chances, row):
            reached += len(entries(step, chances.columns[entry]))
        room += min(reached, top)
    owners, ends, scores = np.empty(room, np.int64), np.empty(room, np.int64), np.empty(room)
    sums, met = np.zeros(len(lift)), np.zeros(len(lift) + 1, np.int32)
    stop = 0
    for row, source in enumerate(sources):
        first = stop
        for end in met[: _step_on(chances, row, step, sums, met)]:
            score, sums[end] = sums[end] * lift[end], 0
            if end == source:
                continue
            if stop - first < top:
                owners[stop] = source
                stop += 1
            elif not _outranks(score, end, scores[stop - 1], ends[stop - 1]):
                continue
            place = stop - 1
            while place > first and _outranks(score, end, scores[place - 1], ends[place - 1]):
                ends[place], scores[place] = ends[place - 1], scores[place - 1]
                place -= 1
            ends[place], scores[place] = end, score
    return owners[:stop], ends[:stop], scores[:stop]


@inner
def _step_on(chances: Matrix, row: int, step: Matrix, sums: Floats, met: Ints) -> int:
    """Add a row of `chances` times `step` to `sums`. List its ends in `met`, and count them."""
    n_met = 0
    for entry in entries(chances, row):
        for onward in entries(step, chances.columns[entry]):
            end = np.uint32(step.columns[onward])
            chance = chances.values[entry] * step.values[onward]
            met[np.uint64(n_met)] = end
            n_met += (sums[end] == 0) & (chance > 0)
            sums[end] += chance
    return n_met


@inner
def _outranks(score: float, end: int, rival_score: float, rival: int) -> bool:
    """Scores that are equal but for rounding go by their ends' numbers."""
    if abs(score - rival_score) <= MARGIN * rival_score:
        return end < rival
    return score > rival_score
