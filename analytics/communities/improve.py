"""The search for the events that describe a network's links most briefly.

It knows nothing of where its prices come from. Importing this imports numba.
"""

from __future__ import annotations

from collections.abc import Callable, Sequence
from typing import Any, NamedTuple

import numpy as np

from .._util.arrays import Flags, Floats, Ints, Rows, inverse, offsets_of
from ..core.network import Network
from ..core.triangles import link_triangles
from . import moves
from .climb import END, ENTITY, LISTS, SET, Climber
from .inside import NO_GROUPS
from .prices import Prices

__all__ = ["Plan", "Search"]

GRAIN = 1024  # prices are multiples of its inverse, so that their sums are exact


class Plan(NamedTuple):
    """How hard to search."""

    moves: Sequence[tuple[int, int]]  # those of one sweep, each with its number of partners
    sweeps: int
    tries: int  # how many of an entity's links may fail as seeds
    least_links: int = 2  # into a set, for an entity to join it
    budget: float = np.inf  # of work, after which no more moves are tried


class Search:
    """Groups in place on a network, which `improve` changes."""

    def __init__(self, network: Network) -> None:
        self.network, self.groups = network, NO_GROUPS
        n, degrees = network.n_entities, network.degrees
        sources, targets = network.sources, network.targets
        order = np.argsort(np.concatenate([targets, sources]), kind="stable")
        self._links = order % network.n_links  # of each end
        self._ends = inverse(order)[: network.n_links]  # one of each link's
        self.triangles = link_triangles(network)
        either = degrees[sources] + degrees[targets] - self.triangles
        promise = (self.triangles / np.sqrt(either)).astype(np.float32)
        seeds = np.argsort(-promise, kind="stable")
        self._seeds = np.column_stack([sources[seeds], targets[seeds]]).astype(np.int64)

        ends, entities = np.zeros(len(order), END), np.zeros(n, ENTITY)
        ends["to"] = np.concatenate([sources, targets])[order]
        ends["promise"], entities["degree"] = promise[self._links], degrees
        lists, now = np.zeros(n, LISTS), np.zeros(1, SET)
        self._climber = Climber(offsets_of(degrees), ends, entities, np.zeros(n + 1), lists, now)

    @property
    def members(self) -> Rows:
        """The groups, each in ascending order."""
        return Rows.from_pairs(self.groups.owners(), self.groups.items, self.groups.n_rows)

    @property
    def covered(self) -> Flags:
        """For each link, whether a group holds it."""
        return self._climber.ends["covers"][self._ends] > 0

    def set_prices(self, prices: Prices) -> None:
        """Judge groups by these prices from now on."""
        climber = self._climber
        climber.ends["worth"] = _grained(prices.links)[self._links]
        climber.entities["cost"], climber.size_costs[:] = _grained(prices.members), prices.sizes
        climber.set["missing_cost"] = prices.missing_cost

    def improve(self, plan: Plan, advance: Callable[[float], None]) -> None:
        """Sweep until nothing changes, or the plan ends. `advance` is given 1 in all.

        A move is tried again only where something has changed since it last ran.
        """
        self._climber.set["least_links"], self._climber.set["work"] = plan.least_links, 0
        # A link in no triangle can grow only if one link into the set is enough to join it.
        seeds = self._seeds[: np.count_nonzero(self.triangles) if plan.least_links > 1 else None]
        n = self.network.n_entities
        pending = {step: np.ones(n, bool) for step in plan.moves}
        tries, left = np.full(n, plan.tries), 1.0
        for step in [*plan.moves] * plan.sweeps:
            (move, partners), awake = step, pending[step]
            if move == moves.SEED:
                ready = [mask[seeds[:, side]] for mask in (awake, tries > 0) for side in (0, 1)]
                tasks = seeds[(ready[0] | ready[1]) & ready[2] & ready[3]]
            else:
                groups = np.flatnonzero(self.groups.where(awake[self.groups.items]).sizes())
                tasks = np.column_stack([groups, np.full(len(groups), partners)])
            if not len(tasks):
                continue
            holders = self.groups.transposed(n) if partners else NO_GROUPS
            share = left / len(plan.moves)
            notes = self._run(move, tasks, tries, plan, holders, advance, share)
            changed, left = notes["changed"].copy(), left - share
            # An entity gets another try where groups were rebuilt, which may have uncovered links.
            tries = np.maximum(notes["tries"], changed & (move != moves.SEED))
            for other in pending.values():
                other |= changed
            pending[step] = changed & (partners > 0)  # a new group may have new partners
        advance(left)

    def _run(
        self,
        move: int,
        tasks: Ints,
        tries: Ints,
        plan: Plan,
        holders: Rows,
        advance: Callable[[float], None],
        share: float,
    ) -> Any:
        """Make one move for each task, and return the pool's notes. `advance` is given `share`."""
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
        pool.groups["placed"][: groups.n_rows] = True
        pool.notes["tries"] = tries
        done = 0
        while done < len(tasks) and self._climber.set["work"][0] < plan.budget:
            count = moves.run(self._climber, pool, holders, move, tasks[done:])
            advance(share * count / len(tasks))
            done += count
        placed = np.flatnonzero(pool.groups["placed"][: pool.n_groups[0]])
        self.groups = Rows(pool.offsets, pool.items).take(placed)
        return pool.notes


def _grained(values: Floats) -> Floats:
    return np.round(values * GRAIN) / GRAIN
