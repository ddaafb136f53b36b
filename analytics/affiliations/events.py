"""The events behind a network's links: the groups that explain them best, if some were lost.

An event links all of its members, and then each link is lost by chance. The best events are those
that let the links be written down most briefly, so every price here is in nats. The constants were
tuned together, with one setting for every network.
"""

from collections.abc import Callable, Sequence
from typing import NamedTuple

import numpy as np

from .._util.arrays import NO_ROWS, Flags, Floats, Ints, Rows, inverse, offsets_of
from .._util.progress import log, progress
from ..core.network import Network
from ..core.triangles import link_triangles
from .moves import ADJUST, END, ENTITY, LISTS, MERGE, SEED, SET, SPLIT, Climber, Pool, run

ROUNDS = 3  # of pricing by the groups so far, and searching again
# The moves of one round, each with the number of partners that it lifts with a group.
CLIQUE_MOVES = [(SEED, 0), (ADJUST, 0)]
EVENT_MOVES = 2 * [*CLIQUE_MOVES, (MERGE, 1), (MERGE, 2), (MERGE, 4), (ADJUST, 3), (SPLIT, 1)]
MOST_FAILED_SEEDS = 20  # among one entity's links, in a round
LEAST_WORK, WORK_A_LINK = 300_000_000, 1000  # in a round; only hubs and dense cores use it up

PRICE_STEP = 1 / 1024  # prices are multiples of this, so that their sums are exact
SIZE_PRIOR = 4.0  # groups of size s that are expected before any is seen, times s squared
SIZE_BLUR = 0.12  # of the logarithm of a size: a group vouches for sizes near its own
MOST_PRICED_ENTITIES = 2000  # a larger network is priced as if it had this many
LEAST_PAIR_PRICE = 0.5  # of a link that is written down alone
COVERED_LINK_BONUS = 0.5  # what a group saves on a link, beyond that price
MISSING_LINK_FACTOR = 1.15  # on the price of an unlinked pair within a group
LEAST_PRICED_LOSS = 1e-4

LOSSES = np.arange(71) / 200  # those that are tried
SINGLE_SHARES = (0.1, 0.2, 0.3, 0.5, 0.7, 0.9)  # of the entities, that are in one group only
SPARSITIES = (1, 2, 4, 10, 30, 100)  # b of Beta(1, b), for the density around any other entity
LEAST_SUPPORT = 2.0  # the nats by which a fit must beat a simpler one


def explain_links(network: Network) -> tuple[Rows, float | None]:
    """Groups that cover every link, and the share of their links that seem missing, if known.

    A link that no larger group explains is a group of two.
    """
    if not network.n_links:
        return NO_ROWS, None
    search = EventSearch(network)
    loss = estimate_loss(network, search.triangles)
    if loss is None:
        log.warning(
            "The share of missing links cannot be estimated, so the search assumes none. Either "
            "the groups are mostly pairs and triples, or they are loose and communities suit them."
        )
    # At first a group is a clique, and the more links it covers the better.
    n, budget = network.n_entities, LEAST_WORK + WORK_A_LINK * network.n_links
    cliques = Prices(np.ones(network.n_links), np.full(n, 0.05), np.zeros(n + 1), missing_link=n)
    with progress("Weighing the evidence for groups", ROUNDS + 1) as advance:
        search.improve(CLIQUE_MOVES, cliques, 2, np.inf, advance)
        for _ in range(ROUNDS):
            prices = _event_prices(network, search.groups, search.uncovered(), loss or 0.0)
            search.improve(EVENT_MOVES, prices, 1 if loss else 2, budget, advance)
    groups = Rows.from_pairs(search.groups.owners(), search.groups.items, search.groups.n_rows)
    pairs = np.column_stack([network.sources, network.targets])[search.uncovered()]
    return Rows.joined([groups, Rows(2 * np.arange(len(pairs) + 1), pairs.ravel())]), loss


def estimate_loss(network: Network, triangles: Ints) -> float | None:
    """The share of links that were lost, to the nearest 0.005, by maximum likelihood.

    Some entities are in one group only. Their neighbours would all be linked but for the loss, so
    the number of unlinked pairs among them is binomial. For any other it is beta-binomial. The
    loss is unknown if the fit has no peak, or if it is 0 only because no such entity can be seen.
    """
    from scipy.special import betaln, gammaln, xlog1py, xlogy

    ends = np.concatenate([network.sources, network.targets])
    linked = np.bincount(ends, np.tile(triangles, 2), network.n_entities) / 2
    pairs = network.degrees * (network.degrees - 1) / 2
    cases, counts = np.unique((pairs + 1j * linked)[pairs >= 3], return_counts=True)
    pairs, linked, losses = cases.real, cases.imag, LOSSES[:, None]
    ways = gammaln(pairs + 1) - gammaln(linked + 1) - gammaln(pairs - linked + 1)
    single = np.exp(ways + xlogy(pairs - linked, losses) + xlog1py(linked, -losses))
    others = [np.exp(ways + betaln(linked + 1, pairs - linked + b) + np.log(b)) for b in SPARSITIES]
    mixtures = (share * single + (1 - share) * other for share in SINGLE_SHARES for other in others)
    fits = np.max([np.log(mixture + 1e-300) @ counts for mixture in mixtures], axis=0)
    best = int(fits.argmax()) if fits.max() > fits[0] + LEAST_SUPPORT else 0
    if best == len(LOSSES) - 1:
        return None
    without_singles = np.max(np.log(np.array(others) + 1e-300) @ counts)
    if best == 0 and fits[0] <= without_singles + LEAST_SUPPORT:
        return None
    return float(LOSSES[best])


class Prices(NamedTuple):
    """What a group saves on each link that it alone covers, and all that it pays."""

    links: Floats
    members: Floats  # by entity
    sizes: Floats  # by size
    missing_link: float  # for each unlinked pair


def _event_prices(network: Network, groups: Rows, bare: Flags, loss: float) -> Prices:
    """The prices of events that lose this share of their links, given the groups so far.

    An entity that is often mentioned is cheap to name, so its links are weak evidence. A size is
    cheap if there are many `groups`, or `bare` links that none covers, of about that size.
    """
    from scipy.special import gammaln

    held = np.concatenate([groups.items, network.sources[bare], network.targets[bare]])
    mentions = np.bincount(held, minlength=network.n_entities).clip(min=1) - 0.5
    shift = max(np.log(np.count_nonzero(network.degrees) / MOST_PRICED_ENTITIES), 0)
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
    loss = max(loss, LEAST_PRICED_LOSS)
    links = np.maximum(pairs, LEAST_PAIR_PRICE) + COVERED_LINK_BONUS + np.log1p(-loss)
    return Prices(_in_steps(links), members, size_costs, -MISSING_LINK_FACTOR * np.log(loss))


def _in_steps(prices: Floats) -> Floats:
    return np.round(prices / PRICE_STEP) * PRICE_STEP


class EventSearch:
    """Groups in place on a network, which `improve` changes."""

    def __init__(self, network: Network) -> None:
        self.network, self.groups, self.triangles = network, NO_ROWS, link_triangles(network)
        n, degrees = network.n_entities, network.degrees
        sources, targets = network.sources, network.targets
        order = np.argsort(np.concatenate([targets, sources]), kind="stable")
        self._links = order % network.n_links  # of each end
        self._ends = inverse(order)[: network.n_links]  # one of each link's
        # A link is a promising seed if its ends have most of their neighbours in common.
        either = degrees[sources] + degrees[targets] - self.triangles
        promise = (self.triangles / np.sqrt(either)).astype(np.float32)
        seeds = np.argsort(-promise, kind="stable")
        self._seeds = np.column_stack([sources[seeds], targets[seeds]]).astype(np.int64)

        ends, entities = np.zeros(len(order), END), np.zeros(n, ENTITY)
        ends["to"] = np.concatenate([sources, targets])[order]
        ends["promise"], entities["degree"] = promise[self._links], degrees
        lists, now = np.zeros(n, LISTS), np.zeros(1, SET)
        self._climber = Climber(offsets_of(degrees), ends, entities, np.zeros(n + 1), lists, now)

    def uncovered(self) -> Flags:
        """For each link, whether no group holds it."""
        return self._climber.ends["covers"][self._ends] == 0

    def improve(
        self,
        moves: Sequence[tuple[int, int]],
        prices: Prices,
        least_links: int,
        budget: float,
        advance: Callable[[float], None],
    ) -> None:
        """Make each move in turn, within a `budget` of work. `advance` is given 1 in all.

        An entity needs `least_links` into a set to join it. A move is tried again only where
        something has changed since it last ran.
        """
        climber, n = self._climber, self.network.n_entities
        climber.ends["worth"], climber.size_costs[:] = prices.links[self._links], prices.sizes
        climber.entities["cost"] = _in_steps(prices.members)
        climber.set["missing_cost"] = prices.missing_link
        climber.set["least_links"], climber.set["work"] = least_links, 0
        # A link in no triangle can grow only if one link into the set is enough to join it.
        seeds = self._seeds if least_links == 1 else self._seeds[: np.count_nonzero(self.triangles)]
        pending = {step: np.ones(n, bool) for step in moves}  # the entities to try each one around
        tries = np.full(n, MOST_FAILED_SEEDS)
        for step in moves:
            (move, partners), awake = step, pending[step]
            if move == SEED:
                tasks = seeds[awake[seeds].any(axis=1) & (tries > 0)[seeds].all(axis=1)]
            else:
                groups = np.flatnonzero(self.groups.where(awake[self.groups.items]).sizes())
                tasks = np.column_stack([groups, np.full(len(groups), partners)])
            if not len(tasks):
                advance(1 / len(moves))
                continue
            pool, done = Pool.of(self.groups, tries, self.network.n_links, partners), 0
            holders = self.groups.transposed(n) if partners else NO_ROWS
            while done < len(tasks) and climber.set["work"][0] < budget:
                count = run(climber, pool, holders, move, tasks[done:])
                advance(count / len(tasks) / len(moves))
                done += count
            self.groups, changed = pool.placed(), pool.notes["changed"].copy()
            # An entity gets another try where groups were rebuilt, which may have uncovered links.
            tries = np.maximum(pool.notes["tries"], changed & (move != SEED))
            for other in pending.values():
                other |= changed
            pending[step] = changed & (partners > 0)  # a new group may have new partners
