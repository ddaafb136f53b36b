"""The classic models: uniform links, small worlds, newcomers, and shuffles that keep degrees."""

import math
from dataclasses import replace

import numpy as np
import pandas as pd
from numpy.random import Generator

from .._util.arrays import Ints, Rows, link_keys, offsets_of, pair_keys
from .._util.checks import generator, number, whole_number
from .._util.progress import progress
from ..core.errors import InputError, LimitError
from ..core.network import Network, one_mode
from ..core.two_mode import ComputedGroups, TwoModeNetwork
from .build import (
    MOST_DRAWN,
    check_links,
    entity_count,
    link_fields,
    n_pairs,
    numbered_network,
    pairs_at,
    successes,
)

REWIRING_ROUNDS = 50
ARRIVALS_A_CALL = 100_000  # Python sees Ctrl-C only between calls of a kernel
SWAPS_A_CALL = 1 << 18
CELLS_A_LINK = 200  # a table of all pairs is quicker than searching rows, up to this size a link
TRADES_A_ROUND = 3  # for each group, and then for each entity


def erdos_renyi(
    n: int, p: float | None = None, *, m: int | None = None, seed: int | None = None
) -> Network:
    """Link each pair of `n` entities with probability `p`, or exactly `m` pairs chosen uniformly.

    The time is proportional to the number of links. The same `seed` gives the same network.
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
    """A ring of `n` entities, each linked to its `degree` nearest, with some links rewired.

    With probability `p` a link keeps one end, and moves the other to a uniform entity beyond that
    end's neighbours on the ring. No link repeats: one that finds no free place stays where it is.
    The degree is even, and the same `seed` gives the same network.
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
    """Each of `n` entities arrives with `links` links, to others chosen by their degrees.

    The first `links` + 1 form a clique. A link's `time` is its newer end's id, and the same `seed`
    gives the same network.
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
    """Each of `n` newcomers links to a uniform entity, and to all that a fire lit there reaches.

    From a burning entity the fire spreads to a geometric number of those that it linked to, with
    mean `forward` / (1 - `forward`), and likewise by `backward` to those that linked to it. Not far
    above the defaults the network becomes nearly complete. A link's `time` is its newer end's id,
    and the same `seed` gives the same network.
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


def rewired(network: Network, *, swaps: int = 10, seed: int | None = None) -> Network:
    """The entities of a `network` with the same degrees, and their links shuffled by `seed`.

    Two random links exchange ends, unless that would make a loop or a repeat; `swaps` exchanges are
    tried for each link. In the long run every simple network with these degrees is equally likely.
    Weights and other attributes of the links are dropped.
    """
    from .loops import swap_ends

    if isinstance(network, TwoModeNetwork):
        raise InputError("Rewiring needs a one-mode network. Shuffle a two-mode one by curveball.")
    network, rng = one_mode(network, "Rewiring"), generator(seed)
    trials = whole_number("swaps", swaps) * network.n_links
    owners, items = network.neighbours.owners(), network.neighbours.items.copy()
    mates = np.argsort(pair_keys(items, owners)).astype(np.int32)
    table = np.zeros((0, 0), bool)
    if network.n_entities**2 <= CELLS_A_LINK * network.n_links:
        table = np.zeros((network.n_entities,) * 2, bool)
        table[network.sources, network.targets] = True
    with progress("Rewiring", trials) as advance:
        for done in range(0, trials, SWAPS_A_CALL):
            count = min(SWAPS_A_CALL, trials - done)
            picks = rng.integers(len(items), size=(count, 2), dtype=np.int32)
            swap_ends(Rows(network.neighbours.offsets, items), table, mates, picks)
            advance(count)
    keys = pair_keys(owners, items)[owners < items]
    return network._derived(Network(attributes=network.attributes, **link_fields(keys)))


def curveball(
    network: TwoModeNetwork, *, rounds: int = 10, seed: int | None = None
) -> TwoModeNetwork:
    """The entities and groups of a two-mode `network`, with the memberships shuffled by `seed`.

    Every group keeps its size, and every entity its number of groups. In each of the `rounds`,
    random pairs of groups, and then of entities, trade three times the memberships that they do not
    share (Strona and others, 2014). In the long run every such network is equally likely.

    The memberships' weights and other attributes are dropped. Groups that a method had found are
    numbered from 0, and others keep their ids.

    Examples
    --------
    >>> rows = [("Ann", "Acme"), ("Bo", "Acme"), ("Bo", "Bolt"), ("Cy", "Crane")]
    >>> shuffled = ol.generate.curveball(ol.read(rows, two_mode=True), seed=1)
    >>> shuffled.to_frame()["size"].tolist(), len(shuffled.of("Bo"))
    ([2, 1, 1], 2)
    """
    from .loops import trade_items

    if not isinstance(network, TwoModeNetwork):
        raise InputError(
            f"Curveball needs a two-mode network, not a {type(network).__name__}. "
            "Shuffle a one-mode one with rewired."
        )
    rounds, rng = whole_number("rounds", rounds), generator(seed)
    rows = Rows(network.members.offsets, network.members.items.copy())
    # A large row trades few items with a small one. From the other side, all its items move.
    with progress("Trading memberships", 2 * rounds) as advance:
        for n_items in (network.n_entities, network.n_groups) * rounds:
            marks = np.zeros(n_items, bool)
            for _ in range(TRADES_A_ROUND):
                trade_items(rows, rng.permutation(rows.n_rows), marks, rng)
            rows = rows.transposed(n_items)
            advance(1)
    groups = network.group_attributes
    if isinstance(network, ComputedGroups):  # their ids, names and measures came from the members
        groups = pd.DataFrame(index=pd.RangeIndex(network.n_groups, name="id"))
    shuffled = TwoModeNetwork(attributes=network.attributes, group_attributes=groups, members=rows)
    return network._derived(shuffled)
