"""Distances in the largest component, by breadth-first search."""

from __future__ import annotations

import math
from collections.abc import Iterator
from functools import partial
from itertools import chain
from typing import Any, NamedTuple

import numpy as np
import pandas as pd
from numpy.random import Generator

from .._util.arrays import Floats, Ints, Rows, Words, pair_keys
from .._util.jit import count_bits, in_threads, inner, kernel
from .._util.progress import progress
from ..core.network import Network

WORDS = 4  # the kernel's inner loop names each of them
SOURCES_A_PASS = 64 * WORDS
STEPS_AN_ENTITY = 8  # work is counted in steps: one for each link followed, and these
MOST_STEPS = 1_000_000_000  # the work allowed for the hop plot, and again for the diameter
FEWEST_SOURCES = 2 * SOURCES_A_PASS
# The diameter's proof searches from one source at a time, in rounds, for as long as each search
# rules out enough entities. Then it searches from all that are left.
SEARCHES_A_ROUND, LEAST_RULED_OUT = 6, 20


def giant(network: Network) -> tuple[Rows, Ints]:
    """The largest component's neighbours, and the position in `network` of each of its entities.

    They are numbered outwards from the entity of highest degree, which keeps neighbours close
    together in memory.
    """
    largest = np.bincount(network.components, minlength=1).argmax()
    members = np.flatnonzero(network.components == largest)
    if not len(members):
        return network.neighbours, members
    hub = members[network.degrees[members].argmax()]
    order = distances_from(network.neighbours, int(hub), len(members))[1]
    place = np.zeros(network.n_entities, np.int32)
    place[order] = np.arange(len(order))
    rows = network.neighbours.take(order)
    return Rows.from_pairs(rows.owners(), place[rows.items], len(order)), order


class HopPlot(NamedTuple):
    """How far entities are from a uniform sample of sources, which may be all of them."""

    pairs: Ints  # [h]: how many (source, entity) pairs are h apart; 0 at h = 0
    batch_means: Floats  # the mean distance from each 64 sources
    sources: int
    entities: int

    @property
    def exact(self) -> bool:
        return self.sources == self.entities

    def to_frame(self) -> pd.DataFrame:
        """For each distance, the pairs that far apart, and the share no farther apart."""
        pairs = self.pairs[1:] * self.entities / max(2 * self.sources, 1)
        within = np.cumsum(self.pairs[1:]) / max(self.pairs.sum(), 1)
        distances = np.arange(1, len(self.pairs))
        return pd.DataFrame({"distance": distances, "pairs": pairs, "share_within": within})

    def summary(self) -> dict[str, Any]:
        within = np.cumsum(self.pairs)
        total = int(within[-1])
        mean = float(self.pairs @ np.arange(len(within), dtype=float)) / max(total, 1)
        margin = 0.0
        if not self.exact:
            from scipy.special import stdtrit

            batches, unsampled = len(self.batch_means), 1 - self.sources / self.entities
            variance = self.batch_means.var(ddof=1) / batches * unsampled
            margin = float(stdtrit(batches - 1, 0.975)) * math.sqrt(variance)
        effective = int(np.searchsorted(within, -(-9 * total // 10)))
        overshoot = (within[effective] - 0.9 * total) / max(self.pairs[effective], 1)
        return {
            "distance_sources": self.sources,
            "mean_distance": mean,
            "mean_distance_low": mean - margin,
            "mean_distance_high": mean + margin,
            "median_distance": int(np.searchsorted(within, -(-total // 2))),
            "effective_diameter": effective,
            "effective_diameter_interpolated": float(effective - overshoot),
        }


def hop_plot(neighbours: Rows, sources: int | None, rng: Generator, threads: int | None) -> HopPlot:
    """Search from this many sources, in whole passes; by default, up to `MOST_STEPS`."""
    n = neighbours.n_rows
    order = rng.permutation(n)
    trial = search(neighbours, order[:SOURCES_A_PASS])
    if sources is None:
        sources = max(FEWEST_SOURCES, MOST_STEPS // max(trial.steps, 1) * SOURCES_A_PASS)
    rest = order[SOURCES_A_PASS : math.ceil(sources / SOURCES_A_PASS) * SOURCES_A_PASS]
    sources = len(order[:SOURCES_A_PASS]) + len(rest)
    if sources == n:  # no batch need be a sample, and sources that lie together are quicker
        rest.sort()
    pairs, sums = np.zeros(n + 1, np.int64), []
    for found, _ in chain([trial], _search_batches(neighbours, rest, threads)):
        pairs[: len(found)] += found.sum(axis=1)
        sums.append(np.arange(len(found)) @ found)
    pairs = pairs[: np.flatnonzero(pairs).max(initial=0) + 1]
    return HopPlot(pairs, np.concatenate(sums) / (64 * max(n - 1, 1)), sources, n)


def quick_distances(network: Network, rng: Generator, threads: int | None) -> dict[str, Any]:
    """The largest component's `HopPlot.summary`, from a small sample."""
    return hop_plot(giant(network)[0], FEWEST_SOURCES, rng, threads).summary()


def _search_batches(neighbours: Rows, sources: Ints, threads: int | None) -> Iterator[SearchCounts]:
    batches = [sources[at : at + SOURCES_A_PASS] for at in range(0, len(sources), SOURCES_A_PASS)]
    with progress("Measuring distances", len(batches)) as advance:
        for found in in_threads(partial(search, neighbours), batches, threads):
            advance(1)
            yield found


class _EccentricityBounds:
    """What the searches so far prove about each entity's eccentricity."""

    def __init__(self, neighbours: Rows, longest: int) -> None:
        n = neighbours.n_rows
        self.neighbours, self.longest = neighbours, longest
        self.lower, self.upper = np.zeros(n, np.int32), np.full(n, n, np.int32)
        self.from_centre: Ints = self.upper.copy()

    def tighten(self, turn: int) -> None:
        """Search from the likeliest centre, the likeliest rim, or amid the open ends, in turn."""
        aim = ("centre", "rim", "open ends")[turn % 3]
        promise = pair_keys(self.upper, self.lower) if aim == "rim" else -self.lower
        eligible = self.upper > (self.longest if aim == "open ends" else self.lower)
        source = int(np.where(eligible, promise, promise.min() - 1).argmax())
        distances = distances_from(self.neighbours, source, len(self.lower))[0]
        reach = int(distances.max())
        self.longest = max(self.longest, reach)
        self.lower = np.maximum(self.lower, np.maximum(distances, reach - distances))
        self.upper = np.minimum(self.upper, reach + distances)
        if reach < self.from_centre.max():
            self.from_centre = distances

    def open_ends(self) -> Ints:
        """The entities that a longer path might start from.

        A path is no longer than its way through the centre, so one end is over half as far out.
        """
        return np.flatnonzero((self.upper > self.longest) & (2 * self.from_centre > self.longest))

    def at_most(self) -> int:
        open_ends = self.open_ends()
        limits = np.minimum(self.upper[open_ends], 2 * self.from_centre[open_ends])
        return int(limits.max(initial=self.longest))


def diameter_bounds(neighbours: Rows, longest: int, threads: int | None) -> tuple[int, int]:
    """The least and the most that the diameter can be, given a distance that is known to occur.

    They are equal unless the work runs out. That takes a large network whose entities are all
    about equally eccentric, such as a ring.
    """
    bounds, steps = _EccentricityBounds(neighbours, longest), 0
    single = len(neighbours.items) + STEPS_AN_ENTITY * neighbours.n_rows
    in_doubt, singly = neighbours.n_rows, True
    with progress("Proving the diameter", MOST_STEPS) as advance:
        while len(open_ends := bounds.open_ends()) and steps <= MOST_STEPS:
            if singly:
                for turn in range(SEARCHES_A_ROUND):
                    bounds.tighten(turn)
                before, in_doubt = in_doubt, len(bounds.open_ends())
                singly = not steps or before - in_doubt > SEARCHES_A_ROUND * LEAST_RULED_OUT
                work = SEARCHES_A_ROUND * single
            else:
                outermost = np.argsort(-bounds.from_centre[open_ends], kind="stable")
                batch, work = open_ends[outermost[:FEWEST_SOURCES]], 0
                for found in _search_batches(neighbours, batch, threads):
                    bounds.longest = max(bounds.longest, len(found.pairs) - 1)
                    work += found.steps
                bounds.upper[batch] = bounds.longest
            steps += work
            advance(work)
    return bounds.longest, bounds.at_most()


class SearchCounts(NamedTuple):
    """What a search from up to `SOURCES_A_PASS` sources found."""

    pairs: Ints  # [h, w]: how often one of the w-th 64 sources has an entity at distance h
    steps: int  # the work that it took


@kernel
def distances_from(neighbours: Rows, source: int, reachable: int) -> tuple[Ints, Ints]:
    """Each entity's distance from the source, and those of its component from near to far."""
    offsets, items = neighbours
    distances, queue = np.full(len(offsets) - 1, -1, np.int32), np.empty(reachable, np.int32)
    distances[source], queue[0], tail = 0, source, 1
    for entity in queue:  # the tail stays ahead until the queue is full
        for other in items[offsets[entity] : offsets[entity + 1]]:
            if distances[other] < 0:
                distances[other] = distances[entity] + 1
                queue[tail] = other
                tail += 1
    return distances, queue


def search(neighbours: Rows, sources: Ints) -> SearchCounts:
    """Count the entities at each distance from these sources, in a connected network."""
    return (_one_by_one if _is_deep(neighbours) else _all_at_once)(neighbours, sources)


def _is_deep(neighbours: Rows) -> bool:
    """Whether searches would reach an entity at so many different levels as to share no work.

    Entities are numbered outwards, so the lowest neighbour of each is one step further in.
    """
    entity = neighbours.n_rows - 1
    for _ in range(2 * SOURCES_A_PASS):
        if entity <= 0:
            return False
        entity = int(neighbours.row(entity)[0])
    return True


def _one_by_one(neighbours: Rows, sources: Ints) -> SearchCounts:
    n = neighbours.n_rows
    pairs, levels = np.zeros((WORDS, n), np.int64), 1
    for number, source in enumerate(sources.tolist()):
        counts = np.bincount(distances_from(neighbours, source, n)[0])
        pairs[number >> 6, 1 : len(counts)] += counts[1:]
        levels = max(levels, len(counts))
    steps_each = len(neighbours.items) + STEPS_AN_ENTITY * n
    return SearchCounts(pairs.T[:levels], len(sources) * steps_each)


def _all_at_once(neighbours: Rows, sources: Ints) -> SearchCounts:
    n, bits = neighbours.n_rows, np.arange(len(sources))
    seen, grown = np.zeros((2, n, WORDS), np.uint64)
    seen[sources, bits >> 6] = np.uint64(1) << (bits & 63).astype(np.uint64)
    pairs = np.zeros((n + 1, WORDS), np.int64)
    levels, steps = _search_many(neighbours, sources, seen, grown, pairs)
    return SearchCounts(pairs[:levels].copy(), steps)


@kernel
def _search_many(
    neighbours: Rows, sources: Ints, seen: Words, grown: Words, pairs: Ints
) -> tuple[int, int]:
    """Search from all sources at once, a bit for each. Gives the levels and the steps taken.

    After each level, seen[v] has the bits of the sources within that distance of v, missing[v]
    counts the others, and `fresh` lists the entities that gained a bit. New bits wait in `grown`
    until the level ends, so that none travels two links in one level.
    """
    offsets, items = neighbours
    fresh, waiting, queued = np.zeros((3, len(offsets)), np.int32)
    missing, n_fresh = np.full(len(seen), len(sources), np.int32), len(sources)
    for place, source in enumerate(sources):
        fresh[place], missing[source] = source, len(sources) - 1
    level = steps = 0
    while n_fresh:
        level += 1
        n_waiting = _may_gain(neighbours, fresh[:n_fresh], missing, level, queued, waiting)
        for place in range(n_waiting):
            entity = waiting[place]
            a, b, c, d = seen[entity, 0], seen[entity, 1], seen[entity, 2], seen[entity, 3]
            for item in items[offsets[entity] : offsets[entity + 1]]:
                other = np.uint32(item)
                a |= seen[other, 0]
                b |= seen[other, 1]
                c |= seen[other, 2]
                d |= seen[other, 3]
            grown[place, 0], grown[place, 1], grown[place, 2], grown[place, 3] = a, b, c, d
            steps += STEPS_AN_ENTITY + offsets[entity + 1] - offsets[entity]
        n_fresh = 0
        for place in range(n_waiting):
            entity, gained = waiting[place], 0
            for word in range(WORDS):
                new = count_bits(grown[place, word] ^ seen[entity, word])
                seen[entity, word] = grown[place, word]
                pairs[level, word] += new
                gained += new
            missing[entity] -= gained
            fresh[n_fresh] = entity
            n_fresh += gained > 0
    return level, steps


@inner
def _may_gain(
    neighbours: Rows, fresh: Ints, missing: Ints, level: int, queued: Ints, waiting: Ints
) -> int:
    """List the unfinished entities next to a fresh one, or all if that is as quick."""
    offsets, items = neighbours
    count = 0
    if 8 * len(fresh) > len(missing):
        for entity in range(len(missing)):
            waiting[count] = entity
            count += missing[entity] > 0
        return count
    for entity in fresh:
        for other in items[offsets[entity] : offsets[entity + 1]]:
            waiting[count] = other
            count += (queued[other] != level) & (missing[other] > 0)
            queued[other] = level
    return count
