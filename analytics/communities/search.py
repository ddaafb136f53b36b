"""The search for one level of communities."""

from __future__ import annotations

from typing import NamedTuple

import numpy as np
import pandas as pd

from .._util.arrays import Flags, Floats, Rows, link_keys, marked, pair_keys
from .._util.progress import progress
from ..comparison.successors import common_entities
from ..core.network import Network
from .improve import Plan, Search
from .inside import NO_GROUPS, links_inside
from .prices import community_prices, ranked_weights
from .sifting import beats_chance, near_copies, telling_links

__all__ = ["Start", "find_communities"]

LEAST_EVIDENCE = 1.0
# The nats that a change to an earlier community must gain, if all links have been replaced. The
# more links come and go, the likelier it is that a small gain is only noise.
INERTIA = 16.0
FEW = 0.1  # of the links; if communities hold less, leaky ones are sought
MORE = 1.2  # times as many links, which those must hold to be preferred


class Start(NamedTuple):
    """Earlier communities, as positions in the network that was searched for them."""

    network: Network
    members: Rows


def find_communities(
    network: Network,
    *,
    resolution: float = 1.0,
    start: Start | None = None,
    threads: int | None = None,
) -> tuple[Rows, Floats]:
    """The communities of a one-mode network, in no order, and the evidence for each."""
    links = telling_links(network)
    if not links.n_links:
        return NO_GROUPS, np.zeros(0)
    found = _search(links, resolution, start, leaky=False)
    held = _n_links_held(links, found[0])
    if held < FEW * links.n_links:
        more = _search(links, resolution, start, leaky=True)
        if _n_links_held(links, more[0]) > MORE * held:
            return more
    return found


def _n_links_held(network: Network, members: Rows) -> int:
    return int(marked(links_inside(network, members)[2], network.n_links).sum())


def _search(
    network: Network, resolution: float, start: Start | None, leaky: bool
) -> tuple[Rows, Floats]:
    """The communities, in no order, and the evidence for each."""
    from .moves import ADJUST, MERGE, SEED, SPLIT

    plan = Plan([(ADJUST, 0), (SEED, 0), (ADJUST, 0), (MERGE, 1), (SPLIT, 0)], sweeps=4, tries=2)
    free = np.ones(network.n_entities, bool)
    with progress("Finding communities", 1) as advance:
        weights = ranked_weights(network)
        search = Search(network, weights)
        search.set_prices(community_prices(network, weights, resolution, leaky))
        if start is not None:
            search.place(_carried_over(start, network))
            free, turnover = _relinked(telling_links(start.network), network)
            plan = plan._replace(margin=INERTIA * turnover)
        search.add_clusters(free)
        search.improve(plan, free, advance)

        members, evidence = search.members, search.evidence()
        sound = (evidence > LEAST_EVIDENCE) & beats_chance(network, members)
        kept = np.where(search.holding(free), sound, evidence > 0)
        kept &= ~near_copies(members, np.where(kept, evidence, -np.inf))
        search.place(members.take(np.flatnonzero(kept)))  # which can only add to the evidence
        return search.members, search.evidence()


def _carried_over(start: Start, network: Network) -> Rows:
    """The earlier communities, without the members that have no link inside them any more."""
    places = common_entities(start.network.ids, network.ids)[1][start.members.items]
    members = Rows.from_pairs(start.members.owners(), places, start.members.n_rows)
    members = members.where(members.items < network.n_entities)
    first, second, _ = links_inside(network, members)
    members = members.where(marked(np.concatenate([first, second]), len(members.items)))
    return members.take(np.flatnonzero(members.sizes() >= 3))


def _relinked(before: Network, after: Network) -> tuple[Flags, float]:
    """Which entities of `after` had a link come, go or change weight, and the links' turnover."""
    ids, places = common_entities(before.ids, after.ids)
    old = link_keys(places[before.sources], places[before.targets])
    new = pair_keys(after.sources, after.targets)
    twins = pd.Index(new).get_indexer(old)
    same = (twins >= 0) & (after.weights[twins] == before.weights)
    changed = np.concatenate([old[~same], new[~marked(twins[same], len(new))]])
    relinked = marked(np.concatenate([changed >> 32, changed.astype(np.int32)]), len(ids))
    lasting = int(np.count_nonzero(twins >= 0))
    return relinked[: after.n_entities], 1 - lasting / (len(old) + len(new) - lasting)
