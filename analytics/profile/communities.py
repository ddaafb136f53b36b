"""The network community profile: the least conductance found for a set of each size."""

from collections.abc import Iterator
from functools import partial
from typing import NamedTuple

import numpy as np
import pandas as pd
from numpy.random import Generator

from .._util.arrays import Floats, Ints, Rows, offsets_of
from .._util.jit import in_threads, kernel
from .._util.progress import progress
from .distances import distances_from

TELEPORTS = (0.1, 0.02)
SMALLEST_SCALE, SCALE_RATIO = 32, 4  # a scale is the volume that a push may spread over
FEWEST_SEEDS, MOST_SEEDS = 2, 500  # for each scale and teleport
SEEDED_VOLUME = 1_000_000  # between those limits, there are this many seeds divided by the scale


class _SeedBatch(NamedTuple):
    seeds: Ints
    teleport: float
    scale: int


class _PageRank(NamedTuple):
    """Room for the pushes from one seed after another."""

    limits: Floats  # an entity is due a push when its residue passes its limit,
    excess: Floats  # so what is kept is the residue less the limit
    rank: Floats
    due: Ints
    due_next: Ints
    reached: Ints


class _Cuts(NamedTuple):
    """For each size, the best cut that a search found: it sets `order[start:stop]` apart."""

    order: Ints
    sizes: Ints  # the entities on the side that has fewer
    conductances: Floats
    starts: Ints
    stops: Ints


def community_profile(
    neighbours: Rows, rng: Generator, threads: int | None
) -> tuple[pd.DataFrame, pd.DataFrame, list[Ints]]:
    """The curve, the best set of each doubling of size, and the members of those sets.

    The network is connected. The curve has every size to 100, then the best in each step of 1%.
    """
    n, batches = neighbours.n_rows, list(_seed_batches(neighbours, rng))
    found = [_whisker_cuts(neighbours), _ball_cuts(neighbours)] if n else []
    with progress("Looking for communities", len(batches)) as advance:
        for cuts in in_threads(partial(_sweep, neighbours), batches, threads):
            found.append(cuts)
            advance(1)
    least, finders = np.full(n // 2 + 1, np.inf), np.zeros(n // 2 + 1, np.int64)
    for number, cuts in enumerate(found):
        better = cuts.conductances < least[cuts.sizes]
        least[cuts.sizes[better]], finders[cuts.sizes[better]] = cuts.conductances[better], number

    def members(size: int) -> Ints:
        cuts = found[finders[size]]
        place = np.searchsorted(cuts.sizes, size)
        side = cuts.order[cuts.starts[place] : cuts.stops[place]]
        return side if len(side) == size else np.delete(np.arange(n), side)

    table = pd.DataFrame({"conductance": least, "whisker": finders == 0})
    table = table[np.isfinite(least)].reset_index(names="size")
    sets = _best_of(table, np.log2(table["size"]))
    curve = _best_of(table, 101 * np.log(table["size"]))  # no two sizes to 100 share a step
    return curve, sets, list(map(members, sets["size"]))


def _best_of(table: pd.DataFrame, bins: pd.Series) -> pd.DataFrame:
    return table.loc[table["conductance"].groupby(bins // 1).idxmin()].reset_index(drop=True)


def _seed_batches(neighbours: Rows, rng: Generator) -> Iterator[_SeedBatch]:
    """Scales from the whole network down. On a small one, pushes can afford to run to the end."""
    n, volume = neighbours.n_rows, len(neighbours.items)
    scale = max(2 * volume, min(16 * volume, 10_000))
    while scale >= SMALLEST_SCALE:
        count = min(max(SEEDED_VOLUME // scale, FEWEST_SEEDS), MOST_SEEDS, n)
        for teleport in TELEPORTS:
            yield _SeedBatch(rng.choice(n, count, replace=False), teleport, scale)
        scale //= SCALE_RATIO


def _ball_cuts(neighbours: Rows) -> _Cuts:
    """Balls around the last entity. They cut rings and grids, where PageRank spreads slowly."""
    n = neighbours.n_rows
    order, stops = distances_from(neighbours, n - 1, n)[1], np.arange(n + 1)
    cuts = _prefix_cuts(neighbours, order)
    return _best_cuts(neighbours, order, np.zeros_like(stops), stops, cuts)


def _sweep(neighbours: Rows, batch: _SeedBatch) -> _Cuts:
    """From each seed, cut the entities that it reaches, in the order of falling rank per link."""
    n, limits = neighbours.n_rows, 1 / batch.scale * neighbours.sizes().astype(np.float64)
    due, due_next, reached, inside = np.zeros((4, n + 1), np.int32)
    state, orders, cuts = _PageRank(limits, -limits, np.zeros(n), due, due_next, reached), [], []
    for seed in batch.seeds.tolist():
        near = reached[: _push(neighbours, seed, batch.teleport, state)]
        order = near[np.argsort(-state.rank[near], kind="stable")]
        orders.append(order)
        cuts.append(np.empty(len(order), np.int64))
        _count_cuts(neighbours, order, inside, limits, state.excess, cuts[-1])
        state.rank[order], inside[order] = 0, 0
    lengths = np.array([len(order) for order in orders])
    starts = np.repeat(offsets_of(lengths)[:-1], lengths)
    stops = np.arange(len(starts)) + 1
    return _best_cuts(neighbours, np.concatenate(orders), starts, stops, np.concatenate(cuts))


def _best_cuts(neighbours: Rows, order: Ints, starts: Ints, stops: Ints, links: Ints) -> _Cuts:
    """Of the runs of `order` that this many links leave, the best for each size."""
    n, before = neighbours.n_rows, offsets_of(neighbours.sizes()[order])
    volumes = before[stops] - before[starts]
    smaller_volumes = np.minimum(volumes, len(neighbours.items) - volumes)
    sizes = np.minimum(stops - starts, n - stops + starts)
    conductances = links / np.maximum(smaller_volumes, 1)
    least, chosen = np.full(n // 2 + 1, np.inf), np.full(n // 2 + 1, -1)
    np.minimum.at(least, sizes, conductances)
    best = np.flatnonzero((conductances == least[sizes]) & (sizes > 0))
    np.maximum.at(chosen, sizes[best], best)
    chosen = chosen[chosen >= 0]
    return _Cuts(order, sizes[chosen], conductances[chosen], starts[chosen], stops[chosen])


@kernel
def _push(neighbours: Rows, seed: int, teleport: float, state: _PageRank) -> int:
    """The local push of Andersen, Chung and Lang. Returns how many entities gained rank."""
    # An entity with an excess above 0 waits in this round's queue or in the next one's, once.
    offsets, items = neighbours
    limits, excess, rank, due, due_next, reached = state
    excess[seed] += 1.0
    due[0], n_due, count = seed, 1, 0
    while n_due:
        n_next = 0
        for entity in due[:n_due]:
            row = items[offsets[entity] : offsets[entity + 1]]
            per_link = (excess[entity] + limits[entity]) / len(row)
            excess[entity] = -limits[entity]
            reached[count] = entity
            count += rank[entity] == 0
            rank[entity] += per_link
            share = (1 - teleport) * per_link
            for item in row:
                other = np.uint32(item)
                before = excess[other]
                excess[other] = before + share
                due_next[np.uint32(n_next)] = other
                n_next += (before <= 0) & (before + share > 0)
        due, due_next, n_due = due_next, due, n_next
    return count


@kernel
def _count_cuts(
    neighbours: Rows, order: Ints, inside: Ints, limits: Floats, excess: Floats, cuts: Ints
) -> None:
    """Count the links that leave each prefix of `order`, and clear the residue on the way."""
    offsets, items = neighbours
    cut = 0
    for place, entity in enumerate(order):
        inside[entity] = 1
        for other in items[offsets[entity] : offsets[entity + 1]]:
            cut += 1 - 2 * inside[other]
            excess[other] = -limits[other]
        cuts[place] = cut


def _whisker_cuts(neighbours: Rows) -> _Cuts:
    """The parts that one link cuts off. They are runs of a depth-first order."""
    n = neighbours.n_rows
    order, stack = np.zeros((2, n), np.int32)
    starts, stops = np.full((2, n), -1, np.int32)
    _depth_first(neighbours, neighbours.offsets.copy(), order, stack, starts, stops)
    # Every link joins an entity to one of its ancestors, so a subtree's own links to the rest all
    # lead back: the cut after it is that much less than the cut before it.
    cuts = _prefix_cuts(neighbours, order)
    single = cuts[starts] - cuts[stops] == 1
    return _best_cuts(neighbours, order, starts[single], stops[single], np.ones(single.sum(), int))


def _prefix_cuts(neighbours: Rows, order: Ints) -> Ints:
    """The links that leave the first 0, 1, 2, ... entities of an order of them all."""
    cuts, unused = np.zeros(len(order) + 1, np.int64), np.zeros(len(order))
    _count_cuts(neighbours, order, np.zeros(len(order), np.int32), unused, unused, cuts[1:])
    return cuts


@kernel
def _depth_first(
    neighbours: Rows, cursors: Ints, order: Ints, stack: Ints, starts: Ints, stops: Ints
) -> None:
    """Fill `order` from entity 0, so that v's subtree is `order[starts[v]:stops[v]]`."""
    offsets, items = neighbours
    starts[0], depth, count = 0, 0, 1
    while depth >= 0:
        entity = stack[depth]
        if cursors[entity] == offsets[entity + 1]:
            stops[entity] = count
            depth -= 1
            continue
        other = items[cursors[entity]]
        cursors[entity] += 1
        if starts[other] < 0:
            depth += 1
            starts[other], order[count], stack[depth] = count, other, other
            count += 1
