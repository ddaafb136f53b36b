"""Networks that keep the degrees of a given one, and are otherwise random."""

from __future__ import annotations

import numpy as np
import pandas as pd

from .._util.arrays import Rows, pair_keys
from .._util.checks import generator, whole_number
from .._util.progress import progress
from ..core.computed_groups import ComputedGroups
from ..core.errors import InputError
from ..core.network import Network, one_mode
from ..core.two_mode import TwoModeNetwork
from .build import link_fields

__all__ = ["curveball", "rewired"]

SWAPS_A_CALL = 1 << 18
CELLS_A_LINK = 200  # a table of all pairs is quicker than searching rows, up to this size a link
TRADES_A_ROUND = 3  # for each group, and then for each entity


def rewired(network: Network, *, swaps: int = 10, seed: int | None = None) -> Network:
    """The same entities with the same degrees, and their links shuffled.

    Two random links exchange ends, unless that would make a loop or a repeat. In the long run every
    simple network with these degrees is equally likely.

    Parameters
    ----------
    network : Network
        Weights and other attributes of its links are dropped.
    swaps : int
        The exchanges that are tried for each link.
    seed : int, optional
        The same seed gives the same network.

    Returns
    -------
    Network

    Examples
    --------
    >>> ring = ol.generate.watts_strogatz(100, degree=4, p=0)
    >>> set(ol.generate.rewired(ring, seed=1).degrees.tolist())
    {4}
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
    return Network(attributes=network.attributes, **link_fields(keys))


def curveball(
    network: TwoModeNetwork, *, rounds: int = 10, seed: int | None = None
) -> TwoModeNetwork:
    """The same entities and groups, with the memberships shuffled.

    Every group keeps its size, and every entity its number of groups. Random pairs of groups, and
    then of entities, trade the memberships that they do not share (the curveball algorithm of
    Strona and others, 2014). In the long run every such network is equally likely.

    Parameters
    ----------
    network : TwoModeNetwork
        Weights and other attributes of its memberships are dropped.
    rounds : int
        In each, every group trades three times, and then every entity does.
    seed : int, optional
        The same seed gives the same network.

    Returns
    -------
    TwoModeNetwork
        Groups that a method had found are numbered from 0. Others keep their ids.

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
    return TwoModeNetwork(attributes=network.attributes, group_attributes=groups, members=rows)
