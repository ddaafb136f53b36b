"""Groups in place on a network, and the steps that improve them. Importing this imports numba."""

from dataclasses import replace
from typing import Any

import numpy as np
import pandas as pd
from scipy.sparse import csr_array

from .._util.arrays import Flags, Floats, Ints, Rows, marked, offsets_of, pair_keys
from .._util.jit import in_threads
from ..core.network import Network
from ..partitions.kernels import move_nodes, sum_between
from ..partitions.matrix import Matrix, renumbered
from . import objective
from .objective import ENTITY, FULL_MEMBER, GROUP, HORIZON, MEMBERSHIP, State

SURROUNDINGS = 250.0  # volume: a component is priced as if it had this much more
HUB_VOLUME = 3.0  # times that of a typical member, beyond which a member's links are no leaks
BLOCKS = 4  # of a large component, that choose side by side; fixed, so that threads change nothing
MIN_BLOCKED_LINKS = 100_000  # in a component


class Cover:
    """Overlapping groups on a network whose weights are strengths, above 0 and up to 1.

    The memberships are listed by entity and then by group: `entities` has the entity of each, and
    `held` its group and its links there. `covered` marks the entries of `links` inside a group.
    """

    def __init__(self, network: Network, resolution: float, threads: int | None = None) -> None:
        self.network, self.links = network, Matrix.of(network.to_scipy())
        self.volumes, self.strictness = self.links.row_sums(), resolution**0.5
        wholes = np.bincount(network.components, self.volumes) + SURROUNDINGS
        self.shares = 1 / wholes[network.components]
        self.entities, self.held = np.zeros(0, np.int32), np.zeros(0, MEMBERSHIP)
        self.covered = np.zeros(len(self.links.columns), bool)
        self.blocks, self.threads = [np.arange(network.n_entities, dtype=np.int32)], threads

    @property
    def numbers(self) -> Ints:
        """Each membership's group."""
        return self.held["group"].astype(np.int64)

    @property
    def n_groups(self) -> int:
        return int(self.held["group"].max(initial=-1)) + 1

    @property
    def members(self) -> Rows:
        """Each group's entities."""
        return Rows.from_pairs(self.numbers, self.entities, self.n_groups)

    def add(self, entities: Ints, numbers: Ints) -> None:
        """Add groups, given as memberships and numbered from 0, but for those under three."""
        kept = np.bincount(numbers)[numbers] >= 3
        held = np.zeros(np.count_nonzero(kept), MEMBERSHIP)
        held["group"] = numbers[kept] + self.n_groups
        changed = np.r_[np.zeros(len(self.held), bool), np.ones(len(held), bool)]
        self._place(np.r_[self.entities, entities[kept]], np.r_[self.held, held], changed)

    def start_with(self, entities: Ints, numbers: Ints) -> None:
        """`add` groups in place of all that there are."""
        self.entities, self.held, self.covered[:] = self.entities[:0], self.held[:0], False
        self.add(entities, numbers)

    def keep(self, groups: Flags) -> None:
        """Lift all groups but those marked."""
        lifted = ~groups[self.numbers]
        self.held["group"][lifted] = -1
        self._place(self.entities, self.held, lifted)

    def uncovered(self) -> Network:
        """The links that no group holds."""
        rows = Rows(self.links.offsets, self.links.columns)
        sources = rows.owners()
        kept = np.flatnonzero(~self.covered & (sources < rows.items))
        return with_links(self.network, sources[kept], rows.items[kept], self.links.values[kept])

    def add_seeds(self, links: Network, triangles: Ints) -> Flags:
        """Add rough groups of these links, by one level of the Louvain method; mark their members.

        A link pulls by the neighbours that its ends have in common, for their degrees. The pull
        to beat is that of chance among the entities `nearby`, and not in the whole network.
        """
        degrees = links.degrees
        pulls = links.weights * (triangles + 1)
        pulls /= np.sqrt(degrees[links.sources] * degrees[links.targets])
        matrix = Matrix.of(with_links(links, links.sources, links.targets, pulls).to_scipy())
        totals = matrix.row_sums()
        nearby = 1 / (1 / HORIZON + self.volumes * self.shares)
        baseline = totals / (self.volumes + nearby / 2 / self.strictness**2)
        labels = np.arange(len(totals), dtype=np.int32)
        move_nodes(matrix, np.sqrt(baseline), 1.0, labels, labels.copy())
        if not len(self.held):
            self._form_blocks(labels)
        self.add(np.arange(len(labels)), labels)
        return np.bincount(labels)[labels] >= 3

    def around(self, entities: Flags) -> Flags:
        """These entities and their neighbours."""
        return entities | (self.links.to_scipy() @ entities > 0)

    def settle(self, awake: Flags, sweeps: int = 1, margin: float = 0.0) -> None:
        """Let these entities choose groups, and then those whom their moves affect."""
        for _ in range(sweeps):
            awake = self._sweep(awake, margin)
            self._count(awake)

    def merge(self) -> Flags:
        """Merge groups for as long as that gains. Marks the members of those that did."""
        groups, (first, second, between) = self._groups("explained"), self._neighbours()
        count, merged = len(groups), np.arange(len(groups))
        restless = np.ones(count, bool)  # those that have not chosen since a neighbour grew
        while restless.any():
            apart = first != second
            pairs = csr_array((between[apart], (first[apart], second[apart])), shape=(count, count))
            beside = Rows(pairs.indptr.astype(np.int64), pairs.indices.astype(np.int32))
            into, order = np.full(count, -1), np.flatnonzero(restless)
            order = order[np.argsort(groups["size"][order], kind="stable")]
            objective.merge_groups(groups, beside, pairs.data, order, self.strictness, into)
            grown, into = into >= 0, np.where(into < 0, np.arange(count), into)
            first, second, between = into[beside.owners()], into[beside.items], pairs.data
            merged, restless = into[merged], marked(first[grown[second]], count)
        self.held["group"] = merged[self.numbers]
        changed = np.bincount(merged)[self.numbers] > 1
        return self._place(self.entities, self.held, changed)

    def evidence(self) -> Floats:
        """What each group saves on the links that it explains."""
        return np.array(self._groups("explained")["saving"])

    def counted(self, volumes: Floats) -> tuple[Floats, Floats]:
        """Each group's total of these volumes, and the most that a full member adds to it."""
        numbers, inside, own = self.numbers, self.held["inside"], volumes[self.entities]
        sizes = np.bincount(numbers)
        most = HUB_VOLUME * sizes / np.bincount(numbers, 1 / own.clip(min=1e-3))  # harmonic mean
        full = inside >= FULL_MEMBER * (np.bincount(numbers, inside) / sizes)[numbers]
        excused = np.where(full, np.minimum(own, most[numbers]), own)
        return np.asarray(np.bincount(numbers, excused), float), most

    def _groups(self, inside: str) -> Any:
        """The groups' records, which count all links "inside" or only those "explained"."""
        numbers, groups = self.numbers, np.zeros(self.n_groups, GROUP)
        groups["size"], groups["last"] = np.bincount(numbers), -1
        groups["inside"] = np.bincount(numbers, self.held[inside]) / 2
        groups["volume"], groups["most_volume"] = self.counted(self.volumes)
        groups["share"][numbers] = self.shares[self.entities]
        objective.price_groups(groups, self.strictness)
        return groups

    def _place(self, entities: Ints, held: Any, changed: Flags) -> Flags:
        """Take these memberships, without repeats or group -1. Marks the entities of `changed`."""
        moved = marked(entities[changed], len(self.volumes))
        keys = pair_keys(entities, held["group"])
        order = np.argsort(keys, kind="stable")
        order = order[np.diff(keys[order], prepend=-1) > 0]  # the key of group -1 is -1
        self.entities, self.held = entities[order], held.take(order)
        self._count(moved)
        return moved

    def _form_blocks(self, seeds: Ints) -> None:
        """Divide each large component into runs of whole seeds, with about equally many links."""
        degrees, components = self.network.degrees, self.network.components
        blocks = np.zeros(len(seeds), np.int32)
        for large in np.flatnonzero(np.bincount(components, degrees) >= 2 * MIN_BLOCKED_LINKS):
            inside = components == large
            own = renumbered(seeds[inside])
            ends = offsets_of(np.bincount(own, degrees[inside]).astype(np.int64))
            blocks[inside] = BLOCKS * ends[own] // ends[-1]
        numbers = range(blocks.max(initial=0) + 1)
        self.blocks = [np.flatnonzero(blocks == at).astype(np.int32) for at in numbers]

    def _count(self, awake: Flags) -> None:
        """Bring `covered`, and the links of these entities' memberships, up to date."""
        self._close_gaps()
        groups, entities = np.zeros(self.n_groups, GROUP), self._entity_records()
        groups["last"] = -1

        def count(block: Ints) -> None:
            state = self._state(entities, groups, self.held)
            state.awake[:] = awake
            objective.choose_groups(state, block, 0, self.strictness, np.inf)

        list(in_threads(count, self.blocks, self.threads))

    def _sweep(self, awake: Flags, margin: float) -> Flags:
        """Let these entities choose, and those that they wake in time. Marks whom they leave awake.

        Each block works on its own copies, and sees the others as they were before the sweep.
        """
        groups, before = self._groups("inside"), self._entity_records()
        after, most = _copy(before), before["count"] + self.network.degrees
        # An entity joins a group only for a link that no other explains, so this is room for all.
        # Most of it is never touched, and takes no memory.
        rooms = len(self.held) + offsets_of(np.array([most[block].sum() for block in self.blocks]))
        memberships = np.empty(rooms[-1], MEMBERSHIP)
        memberships[: len(self.held)] = self.held

        def sweep(at: int) -> Flags:
            block, state = self.blocks[at], self._state(_copy(before), groups, memberships)
            state.awake[block] = awake[block]
            objective.choose_groups(state, block, rooms[at], self.strictness, margin)
            after.put(block, state.entities.take(block))
            return state.awake

        woken = list(in_threads(sweep, range(len(self.blocks)), self.threads))
        self.entities = np.repeat(np.arange(len(awake), dtype=np.int32), after["count"])
        shifts = after["start"] - offsets_of(after["count"])[:-1]
        self.held = memberships.take(shifts[self.entities] + np.arange(len(self.entities)))
        return np.any(woken, axis=0)

    def _entity_records(self) -> Any:
        counts = np.bincount(self.entities, minlength=len(self.volumes))
        entities, starts = np.empty(len(counts), ENTITY), offsets_of(counts)[:-1]
        entities["start"], entities["count"], entities["volume"] = starts, counts, self.volumes
        entities["group"] = np.append(self.held["group"], 0)[starts]
        return entities

    def _state(self, entities: Any, groups: Any, memberships: Any) -> State:
        """What one thread works on, with its own groups and scratch space."""
        scratch = objective.scratch(len(self.held) + len(self.covered), len(groups))
        own = entities, _copy(groups), memberships, np.zeros(len(entities), bool)
        return State(self.links, self.covered, *own, *scratch)

    def _close_gaps(self) -> None:
        """Number the groups from 0, in the same order, without those that have no member."""
        used = np.bincount(self.numbers) > 0
        self.held["group"] = (np.cumsum(used) - 1)[self.numbers]

    def _neighbours(self) -> tuple[Ints, Ints, Any]:
        """Pairs of groups, with their unexplained strength and shared members as a complex number.

        That lets one sparse matrix add up both. An entity counts only for its home, the group
        that explains most of its links, so hubs make few pairs.
        """
        none, numbers, explained = self.n_groups, self.numbers, self.held["explained"]
        most, homes = np.zeros(len(self.volumes), np.float32), np.full(len(self.volumes), none)
        np.maximum.at(most, self.entities, explained)
        best = explained == most[self.entities]
        np.minimum.at(homes, self.entities[best], numbers[best])
        loose = Rows(self.links.offsets, self.links.columns).where(~self.covered)
        loose_links = Matrix(*loose, self.links.values[~self.covered])
        links = sum_between(loose_links, homes.astype(np.int32))
        shared = homes[self.entities] != numbers
        one, other = homes[self.entities[shared]], numbers[shared]
        first = np.r_[Rows(links.offsets, links.columns).owners(), one, other]
        second = np.r_[links.columns, other, one]
        between = np.r_[links.values, np.full(2 * len(one), 1j)]
        real = (first < none) & (second < none)
        return first[real], second[real], between[real]


def _copy(records: Any) -> Any:
    """A copy of records as bytes, which is much quicker than numpy's, field by field."""
    return records.view(np.uint8).copy().view(records.dtype)


def with_links(network: Network, sources: Ints, targets: Ints, weights: Floats) -> Network:
    """The same entities with other links, which must be in order."""
    data = pd.DataFrame({"weight": weights})
    return replace(network, sources=sources, targets=targets, link_attributes=data)
