"""The events behind a network's links: the groups that explain them best, if some were lost."""

from __future__ import annotations

import numpy as np

from .._util.arrays import Ints, Rows
from .._util.progress import log, progress
from ..core.network import Network
from .inside import NO_GROUPS
from .prices import clique_prices, event_prices

__all__ = ["explain_links"]

ROUNDS = 3  # of pricing by the groups so far, and searching again
LEAST_WORK, WORK_A_LINK = 300_000_000, 1000  # in a round; only hubs and dense cores use it up
LOSSES = np.arange(71) / 200  # those that are tried
SINGLE_SHARES = (0.1, 0.2, 0.3, 0.5, 0.7, 0.9)  # of the entities, that are in one group only
SPARSITIES = (1, 2, 4, 10, 30, 100)  # b of Beta(1, b), for the density around any other entity
LEAST_SUPPORT = 2.0  # the nats by which a loss must fit better than none


def explain_links(network: Network) -> tuple[Rows, float]:
    """Groups that cover every positive link, and the share of their links that seem missing.

    A link that no larger group explains is a group of two.
    """
    from .improve import Plan, Search
    from .moves import ADJUST, MERGE, SEED, SPLIT

    network = network.positive
    if not network.n_links:
        return NO_GROUPS, 0.0
    search = Search(network)
    loss = estimate_loss(network, search.triangles)
    if loss == LOSSES[-1]:  # the fit has no peak, so it is not of entities in one group
        loss = 0.0
        log.warning(
            "The share of missing links cannot be estimated, so none is assumed. Either the groups "
            "are mostly pairs and triples, or they are loose, and communities would suit them."
        )
    cliques = Plan([(SEED, 0), (ADJUST, 0)], sweeps=1, tries=20)
    sweep = [(SEED, 0), (ADJUST, 0), (MERGE, 1), (MERGE, 2), (MERGE, 4), (ADJUST, 3), (SPLIT, 1)]
    budget = LEAST_WORK + WORK_A_LINK * network.n_links
    plan = Plan(sweep, sweeps=2, tries=20, least_links=1 if loss else 2, budget=budget)
    with progress("Weighing the evidence for groups", ROUNDS + 1) as advance:
        search.set_prices(clique_prices(network))
        search.improve(cliques, advance)
        for _ in range(ROUNDS):
            search.set_prices(event_prices(network, search.groups, ~search.covered, loss))
            search.improve(plan, advance)
    pairs = np.column_stack([network.sources, network.targets])[~search.covered]
    return Rows.joined([search.members, Rows(2 * np.arange(len(pairs) + 1), pairs.ravel())]), loss


def estimate_loss(network: Network, link_triangles: Ints) -> float:
    """The share of links that were lost, to the nearest 0.005, by maximum likelihood.

    Some entities are in one group only. Their neighbours would all be linked but for the loss, so
    the number of unlinked pairs among them is binomial. For any other it is beta-binomial.
    """
    from scipy.special import betaln, gammaln, xlog1py, xlogy

    ends = np.concatenate([network.sources, network.targets])
    linked = np.bincount(ends, np.tile(link_triangles, 2), network.n_entities) / 2
    pairs = network.degrees * (network.degrees - 1) / 2
    cases, counts = np.unique((pairs + 1j * linked)[pairs >= 3], return_counts=True)
    pairs, linked, losses = cases.real, cases.imag, LOSSES[:, None]
    ways = gammaln(pairs + 1) - gammaln(linked + 1) - gammaln(pairs - linked + 1)
    single = np.exp(ways + xlogy(pairs - linked, losses) + xlog1py(linked, -losses))
    others = [np.exp(ways + betaln(linked + 1, pairs - linked + b) + np.log(b)) for b in SPARSITIES]
    mixtures = (share * single + (1 - share) * other for share in SINGLE_SHARES for other in others)
    fits = np.max([np.log(mixture + 1e-300) @ counts for mixture in mixtures], axis=0)
    fits[0] += LEAST_SUPPORT
    return float(LOSSES[fits.argmax()])
