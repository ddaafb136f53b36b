"""What links, members and events cost to write down, in nats. docs/methods/communities.md has more.

The constants were tuned together, with one setting for every network.
"""

from __future__ import annotations

from typing import NamedTuple

import numpy as np

from .._util.arrays import Flags, Floats, Rows
from ..core.network import Network

__all__ = ["Prices", "clique_prices", "event_prices"]

SIZE_PRIOR = 4.0  # groups of size s that are expected before any is seen, times s squared
SIZE_BLUR = 0.12  # of the logarithm of a size: a group vouches for sizes near its own
LEAST_PAIR = 0.5
SCALE = 2000  # a larger network is priced as if it had this many entities
EVENT_BONUS = 0.5
MISSING_FACTOR = 1.15
LEAST_LOSS = 1e-4


class Prices(NamedTuple):
    """What a group saves on each link that it alone covers, and all that it pays."""

    links: Floats
    members: Floats  # by entity
    sizes: Floats  # by size
    missing_cost: float  # for each unlinked pair


def clique_prices(network: Network) -> Prices:
    """Prices at which a group is a clique, and the more links it covers the better."""
    n = network.n_entities
    return Prices(np.ones(network.n_links), np.full(n, 0.05), np.zeros(n + 1), missing_cost=n)


def event_prices(network: Network, groups: Rows, bare: Flags, loss: float) -> Prices:
    """The prices of events that lose this share of their links, given the groups so far.

    An entity that is often mentioned is cheap to name, so its links are weak evidence. A size is
    cheap if there are many `groups`, or `bare` links that none covers, of about that size.
    """
    from scipy.special import gammaln

    held = np.concatenate([groups.items, network.sources[bare], network.targets[bare]])
    mentions = np.bincount(held, minlength=network.n_entities).clip(min=1) - 0.5
    shift = max(np.log(np.count_nonzero(network.degrees) / SCALE), 0)
    members = np.log(len(held) / mentions) - shift
    sizes = np.arange(network.n_entities + 1).clip(min=1)
    rates = SIZE_PRIOR / sizes**2.0
    rates[2] += bare.sum()
    seen, counts = np.unique(groups.sizes(), return_counts=True)
    near = slice(3, 2 * seen.max(initial=0))
    bells = np.exp(-0.5 * (np.log(sizes[near, None] / seen) / SIZE_BLUR) ** 2)
    rates[near] += (bells / bells.sum(axis=0)) @ counts
    size_costs = shift - gammaln(sizes + 1) - np.log(rates)  # members come in any order
    pairs = members[network.sources] + members[network.targets] + size_costs[2]
    loss = max(loss, LEAST_LOSS)
    links = np.maximum(pairs, LEAST_PAIR) + EVENT_BONUS + np.log1p(-loss)
    return Prices(links, members, size_costs, -MISSING_FACTOR * np.log(loss))
