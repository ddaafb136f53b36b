"""The classic models: uniform links, small worlds, preferential attachment and forest fires."""

from __future__ import annotations

import math
from dataclasses import replace

import numpy as np
import pandas as pd
from numpy.random import Generator

from .._util.arrays import Ints, link_keys, offsets_of, pair_keys
from .._util.checks import generator, number, whole_number
from .._util.progress import progress
from ..core.errors import InputError, LimitError
from ..core.network import Network
from .build import (
    MOST_DRAWN,
    check_links,
    entity_count,
    n_pairs,
    numbered_network,
    pairs_at,
    successes,
)

__all__ = [
    "attach_newcomers",
    "burn_forest",
    "erdos_renyi",
    "forest_fire",
    "preferential_attachment",
    "small_world",
    "watts_strogatz",
]

REWIRING_ROUNDS = 50
ARRIVALS_A_CALL = 100_000  # Python sees Ctrl-C only between calls of a kernel


def erdos_renyi(
    n: int, p: float | None = None, *, m: int | None = None, seed: int | None = None
) -> Network:
    """Link each pair of n entities with probability p, or exactly m pairs chosen uniformly.

    The time is proportional to the number of links.

    Parameters
    ----------
    n : int
        The number of entities.
    p : float, optional
        The probability of each link.
    m : int, optional
        The number of links, in place of `p`.
    seed : int, optional
        The same seed gives the same network.

    Returns
    -------
    Network

    Examples
    --------
    >>> ol.generate.erdos_renyi(100, m=250, seed=1)
    <Network: 100 entities, 250 links>
    """
    n, rng = entity_count(n), generator(seed)
    pairs = n_pairs(n)
    if (p is None) == (m is None):
        raise InputError("Give either p, the probability of a link, or m, the number of links.")
    if m is None:
        p = number("p", p, least=0, most=1)
        check_links(p * pairs, "Lower n or p.")
        chosen = successes(pairs, p, rng)
    else:
        check_links(whole_number("m", m, most=pairs), "Lower m.")
        chosen = _uniform_subset(int(m), pairs, rng)
    return numbered_network(n, pair_keys(*pairs_at(chosen)))


def _uniform_subset(count: int, among: int, rng: Generator) -> Ints:
    """A uniform subset of one size: draw slightly too many, and drop the excess."""
    chosen: Ints = np.empty(0, np.int64)
    while len(chosen) < count:
        chosen = successes(among, min(1, (count + 4 * math.sqrt(count)) / among), rng)
    return np.delete(chosen, rng.choice(len(chosen), len(chosen) - count, replace=False))


def watts_strogatz(n: int, degree: int = 4, p: float = 0.1, *, seed: int | None = None) -> Network:
    """A ring on which each entity links to its `degree` nearest, with some links rewired.

    With probability p a link keeps one end, and moves the other to a uniform entity beyond that
    end's neighbours on the ring. No link repeats: one that finds no free place stays where it is.

    Parameters
    ----------
    n : int
        The number of entities.
    degree : int
        An even number, half on each side.
    p : float
        The probability that a link is rewired.
    seed : int, optional
        The same seed gives the same network.

    Returns
    -------
    Network
    """
    n = entity_count(n)
    degree = whole_number("degree", degree, most=max(n - 1, 0))
    if degree % 2:
        raise InputError(f"degree must be even, half on each side of the ring, not {degree}.")
    check_links(n * degree // 2, "Lower n or degree.")
    return small_world(n, n * degree // 2, number("p", p, least=0, most=1), generator(seed))


def small_world(n: int, m: int, p: float, rng: Generator) -> Network:
    """The small world with any number of links: a random part of the last lap makes up m."""
    laps, rest = divmod(m, max(n, 1))
    # Opposite entities on an even ring share their link, so only half of them can start one.
    starters = n // 2 if 2 * (laps + 1) == n else n
    ring = np.arange(n, dtype=np.int32)
    kept = np.concatenate([np.tile(ring, laps), ring[_uniform_subset(rest, starters, rng)]])
    other = kept + np.repeat(np.arange(1, laps + 2, dtype=np.int32), [n] * laps + [rest])
    other[other >= n] -= n
    keys = link_keys(kept, other)

    reach = laps + (rest > 0)
    moving = successes(m, p if 2 * reach + 1 < n else 0, rng)
    taken = np.array([np.iinfo(np.int64).max])  # ascending; the last entry ends every search
    for _ in range(REWIRING_ROUNDS):
        if not len(moving):
            break
        ends = kept[moving]
        wanted = link_keys(ends, (ends + rng.integers(reach + 1, n - reach, len(ends))) % n)
        order = np.argsort(wanted, kind="stable")
        wanted = wanted[order]
        places = np.searchsorted(taken, wanted)
        free = (np.diff(wanted, prepend=-1) != 0) & (taken[places] != wanted)
        keys[moving[order[free]]] = wanted[free]
        taken, moving = np.insert(taken, places[free], wanted[free]), moving[order[~free]]
    return numbered_network(n, keys)


def preferential_attachment(n: int, links: int = 2, *, seed: int | None = None) -> Network:
    """Each newcomer links to `links` distinct entities, chosen in proportion to their degrees.

    The first `links` + 1 entities form a clique. A link's `time` is its newer end's id.

    Parameters
    ----------
    n : int
        The number of entities.
    links : int
        The links that each newcomer brings.
    seed : int, optional
        The same seed gives the same network.

    Returns
    -------
    Network
    """
    n, links = entity_count(n), whole_number("links", links, least=1)
    whole_number("n", n, least=links + 1)
    m = links * n - n_pairs(links + 1)
    check_links(m, "Lower n or links.")
    return attach_newcomers(n, m, generator(seed))


def attach_newcomers(n: int, m: int, rng: Generator) -> Network:
    """Preferential attachment with any number of links, shared evenly among the newcomers."""
    from .loops import attach

    # Each newcomer brings `each` links, or one to all before it; `extra` of them bring one more.
    arrival = np.arange(n)
    totals = np.cumsum(arrival[:0:-1])  # the links in all, if each newcomer brings 1, 2, ...
    each = int(np.searchsorted(totals, m, side="right"))
    brought = np.minimum(arrival, each)
    if extra := m - int(brought.sum()):
        brought[each + 1 + np.arange(extra) * (n - each - 1) // extra] += 1
    offsets, ends = offsets_of(brought), np.zeros(2 * m, np.int32)
    chosen_by = np.zeros(n, np.int32)
    for first in range(1, n, ARRIVALS_A_CALL):
        attach(first, min(first + ARRIVALS_A_CALL, n), offsets, ends, chosen_by, rng)
    return _with_times(n, pair_keys(ends[::2], ends[1::2]))


def forest_fire(
    n: int, forward: float = 0.37, backward: float = 0.32, *, seed: int | None = None
) -> Network:
    """Each newcomer links to a uniform entity, and to all that a fire lit there reaches.

    From a burning entity the fire spreads to a geometric number of those that it linked to, with
    mean forward / (1 - forward), and likewise by `backward` to those that linked to it. Not far
    above the defaults the network becomes nearly complete. A link's `time` is its newer end's id.

    Parameters
    ----------
    n : int
        The number of entities.
    forward, backward : float
        The chances of burning on to an older entity, and to a newer one.
    seed : int, optional
        The same seed gives the same network.

    Returns
    -------
    Network
    """
    forward = number("forward", forward, least=0, most=1)
    backward = number("backward", backward, least=0, most=1)
    network = burn_forest(entity_count(n), forward, backward, MOST_DRAWN, generator(seed))
    if network is None:
        raise LimitError(f"The fires made over {MOST_DRAWN:,} links. Lower n, forward or backward.")
    return network


def burn_forest(
    n: int, forward: float, backward: float, most: int, rng: Generator
) -> Network | None:
    """A forest-fire network, or None as soon as it has more than `most` links."""
    from .loops import Forest, burn

    forest, arrived = Forest.empty(n), 1
    with progress("Burning", n) as advance:
        while arrived < n:
            forest = forest.with_room(arrived)
            stop = min(arrived + ARRIVALS_A_CALL, n)
            reached = burn(forest, arrived, stop, forward, backward, rng)
            advance(reached - arrived)
            arrived = reached
            if forest.offsets[arrived] > most:
                return None
    newer = np.repeat(np.arange(n, dtype=np.int32), np.diff(forest.offsets))
    return _with_times(n, pair_keys(forest.older[: len(newer)], newer))


def _with_times(n: int, keys: Ints) -> Network:
    network = numbered_network(n, keys)
    times = pd.DataFrame({"time": network.targets.astype(np.int64)}, copy=False)
    return replace(network, link_attributes=times)
