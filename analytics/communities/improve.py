"""The search for the groups that describe a network's links most briefly.

It knows nothing of where its prices come from. Importing this imports numba.
"""

from __future__ import annotations

from collections.abc import Callable, Sequence
from typing import NamedTuple

import numpy as np

from .._util.arrays import Flags, Floats, Ints, Rows, inverse, offsets_of
from ..core.network import Network
from . import moves
from .climb import END, ENTITY, LISTS, SET, Climber
from .inside import NO_GROUPS, joined
from .prices import Prices
from .seeds import link_triangles, rough_clusters

__all__ = ["Plan", "Search"]

LARGE = 16  # a smaller group is found from its links
LOG_FACTORIALS = np.cumsum(np.log(np.arange(1 << 16).clip(min=1)))
GRAIN = 1024  # worths and weights are multiples of its inverse, so that their sums are exact


class Plan(NamedTuple):
    """How hard to search."""

    moves: Sequence[tuple[int, int]]  # those of one sweep, each with its number of partners
    sweeps: int
    tries: int  # how many of an entity's links may fail as seeds
    least_links: int = 2  # into a set, for an entity to join it
    budget: float = np.inf  # of work, after which no more moves are tried
    margin: float = 0.0  # what a change to a group must gain


_UNLIMITED = Plan((), sweeps=0, tries=0)


class Search:
    """Groups in place on a network, which `improve` changes. `weights` are around 1."""

    def __init__(self, network: Network, weights: Floats) -> None:
        self.network, self.groups = network, NO_GROUPS
        n, degrees = network.n_entities, network.degrees
        sources, targets = network.sources, network.targets
        order = np.argsort(np.concatenate([targets, sources]), kind="stable")
        self._links = order % network.n_links  # of each end
        self._ends = inverse(order)[: network.n_links]  # one of each link's
        self.triangles = link_triangles(network)
        either = degrees[sources] + degrees[targets] - self.triangles
        promise = (weights * self.triangles / np.sqrt(either)).astype(np.float32)
        seeds = np.argsort(-promise, kind="stable")
        self._seeds = np.column_stack([sources[seeds], targets[seeds]]).astype(np.int64)

        ends, entities = np.zeros(len(order), END), np.zeros(n, ENTITY)
        ends["to"] = np.concatenate([sources, targets])[order]
        ends["weight"], ends["promise"] = _grained(weights)[self._links], promise[self._links]
        entities["degree"], entities["volume"] = degrees, np.bincount(ends["to"], ends["weight"], n)
        lists, now = np.zeros(n, LISTS), np.zeros(1, SET)
        tables = np.zeros(n + 1), LOG_FACTORIALS
        self._climber = Climber(offsets_of(degrees), ends, entities, *tables, lists, now)

    @property
    def members(self) -> Rows:
        """The groups, each in ascending order."""
        return Rows.from_pairs(self.groups.owners(), self.groups.items, self.groups.n_rows)

    @property
    def covered(self) -> Flags:
        """For each link, whether a group holds it."""
        return self._climber.ends["covers"][self._ends] > 0

    def place(self, groups: Rows) -> None:
        """Put these groups, of three or more, in place of any others."""
        self.groups = groups
        self._climber.ends["covers"] = 0
        self._run(moves.PLACE, _tasks(np.arange(groups.n_rows), 0))

    def add_clusters(self, free: Flags) -> None:
        """Place the large rough clusters that hold a `free` entity and save something."""
        climber, kept = self._climber, self.groups
        clusters = rough_clusters(climber.offsets, climber.ends, climber.entities["volume"])
        chosen = (clusters.sizes() >= LARGE) & (clusters.where(free[clusters.items]).sizes() > 0)
        both = joined([kept, clusters.take(np.flatnonzero(chosen))])
        self.place(both)
        worthy = (self.evidence() > 0) | (np.arange(both.n_rows) < kept.n_rows)
        self.place(both.take(np.flatnonzero(worthy)))

    def set_prices(self, prices: Prices) -> None:
        """Judge groups by these prices from now on."""
        climber = self._climber
        climber.ends["worth"] = _grained(prices.links)[self._links]
        climber.entities["cost"], climber.size_costs[:] = _grained(prices.members), prices.sizes
        for name in ("missing_cost", "density_cost", "leak_cost", "leak_floor", "bulk_cost"):
            climber.set[name] = getattr(prices, name)

    def evidence(self) -> Floats:
        """For each group, how much would be lost if it alone were lifted."""
        count = self.groups.n_rows
        return self._run(moves.WEIGH, _tasks(np.arange(count), 0)).groups["gain"][:count].copy()

    def improve(self, plan: Plan, free: Flags, advance: Callable[[float], None]) -> None:
        """Sweep until nothing changes, or the plan ends. `advance` is given 1 in all.

        Only a group that holds a `free` entity may change, and only the link of one may be a seed.
        A move is tried again only where something has changed since it last ran.
        """
        self._climber.set["least_links"], self._climber.set["work"] = plan.least_links, 0
        # A link in no triangle can grow only if one link into the set is enough to join it.
        seeds = self._seeds[: np.count_nonzero(self.triangles) if plan.least_links > 1 else None]
        pending = {step: free.copy() for step in plan.moves}
        tries, left = np.full(len(free), plan.tries), 1.0
        for step in [*plan.moves] * plan.sweeps:
            (move, partners), awake = step, pending[step]
            if move == moves.SEED:
                ready = [mask[seeds[:, side]] for mask in (awake, tries > 0) for side in (0, 1)]
                tasks = seeds[(ready[0] | ready[1]) & ready[2] & ready[3]]
            else:
                tasks = _tasks(np.flatnonzero(self.holding(awake)), partners)
            if not len(tasks):
                continue
            holders = NO_GROUPS
            if partners:
                movable = self.groups.where(self.holding(free)[self.groups.owners()])
                holders = movable.transposed(len(free))
            share = left / len(plan.moves)
            notes = self._run(move, tasks, tries, plan, holders, advance, share).notes
            changed, left = notes["changed"] & free, left - share
            # An entity gets another try where groups were rebuilt, which may have uncovered links.
            tries = np.maximum(notes["tries"], changed & (move != moves.SEED))
            for other in pending.values():
                other |= changed
            pending[step] = changed & (partners > 0)  # a new group may have new partners
        advance(left)

    def holding(self, entities: Flags) -> Flags:
        """For each group, whether it holds one of these entities."""
        return self.groups.where(entities[self.groups.items]).sizes() > 0

    def _run(
        self,
        move: int,
        tasks: Ints,
        tries: Ints | int = 0,
        plan: Plan = _UNLIMITED,
        holders: Rows = NO_GROUPS,
        advance: Callable[[float], None] = lambda _: None,
        share: float = 0.0,
    ) -> moves.Pool:
        """Make one move for each task. `advance` is given `share` in all."""
        groups, n = self.groups, self.network.n_entities
        room = 2 * (len(groups.items) + n) + 3 * self.network.n_links
        pool = moves.Pool(
            offsets=np.zeros(room // 3 + 1, np.int64),
            items=np.zeros(room, np.int32),
            groups=np.zeros(room // 3, moves.GROUP),
            n_groups=np.array([groups.n_rows]),
            notes=np.zeros(n, moves.NOTE),
            lifted=np.zeros(moves.MOST_PARTNERS + 1, np.int64),
            pair=np.zeros(2, np.int32),
        )
        pool.offsets[: groups.n_rows + 1], pool.items[: len(groups.items)] = groups
        pool.groups["placed"][: groups.n_rows] = move != moves.PLACE
        pool.notes["tries"], self._climber.set["wasted"] = tries, 0
        done = 0
        while done < len(tasks) and self._climber.set["work"][0] < plan.budget:
            count = moves.run(self._climber, pool, holders, move, tasks[done:], plan.margin)
            advance(share * count / len(tasks))
            done += count
        placed = np.flatnonzero(pool.groups["placed"][: pool.n_groups[0]])
        self.groups = Rows(pool.offsets, pool.items).take(placed)
        return pool


def _grained(values: Floats) -> Floats:
    return np.round(values * GRAIN) / GRAIN


def _tasks(groups: Ints, partners: int) -> Ints:
    return np.column_stack([groups, np.full(len(groups), partners)])
