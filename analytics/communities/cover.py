"""Groups in place on a network, and the steps that improve them. Importing this imports numba."""

from __future__ import annotations

from dataclasses import replace
from typing import Any

import numpy as np
import pandas as pd

from .._util.arrays import Flags, Floats, Ints, Rows, marked, offsets_of, pair_keys, unpack_pairs
from ..core.network import Network
from ..partitions.kernels import move_nodes, sum_between
from ..partitions.matrix import Matrix
from .objective import (
    FULL_MEMBER,
    GROUP,
    HORIZON,
    MEMBERSHIP,
    State,
    choose_groups,
    merge_groups,
    savings,
)

__all__ = ["Cover"]

SURROUNDINGS = 250.0  # volume: a component is priced as if it had this much more
HUB_VOLUME = 3.0  # times that of a typical member, beyond which a member's links are no leaks
SWEEPS = 2  # of all who are awake; with more, groups drift from what their seeds stood for


class Cover:
    """Overlapping groups on a network whose weights are strengths, above 0 and up to 1.

    `entities` and `numbers` list the memberships, by entity and then by group. After `measure` or
    `settle`, `held` has the strength of each one's links, and `covered` marks the entries of
    `links` that are inside a group.
    """

    def __init__(self, network: Network, resolution: float) -> None:
        self.network, self.links = network, Matrix.of(network.to_scipy())
        self.strictness = resolution**0.5
        self.volumes = self.links.row_sums()
        wholes = np.bincount(network.components, self.volumes) + SURROUNDINGS
        self.shares = 1 / wholes[network.components]
        self.entities = self.numbers = np.zeros(0, np.int32)
        self.covered = np.zeros(len(self.links.columns), bool)

    @property
    def members(self) -> Rows:
        """Each group's entities."""
        return Rows.from_pairs(self.numbers, self.entities, self.numbers.max(initial=-1) + 1)

    def place(self, entities: Ints, numbers: Ints) -> None:
        """Take these memberships, in any order and with repeats, but for groups under three."""
        keys = np.sort(pair_keys(entities, numbers))
        self.entities, self.numbers = unpack_pairs(keys[np.diff(keys, prepend=-1) > 0])
        self.keep(np.bincount(self.numbers) >= 3)

    def keep(self, groups: Flags) -> None:
        """Lift all groups but those marked."""
        kept, numbers = groups[self.numbers], np.cumsum(groups, dtype=np.int32) - 1
        self.entities, self.numbers = self.entities[kept], numbers[self.numbers[kept]]

    def uncovered(self) -> Network:
        """The links that no group holds."""
        rows = Rows(self.links.offsets, self.links.columns)
        sources = rows.owners()
        kept = np.flatnonzero(~self.covered & (sources < rows.items))
        return with_links(self.network, sources[kept], rows.items[kept], self.links.values[kept])

    def add_seeds(self, links: Network, triangles: Ints) -> Flags:
        """Add rough groups of these links, by one level of the Louvain method; mark their members.

        A link pulls by the neighbours that its ends have in common, for their degrees.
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
        seeded = np.bincount(labels)[labels] >= 3
        numbers = labels[seeded] + self.numbers.max(initial=-1) + 1
        self.place(np.r_[self.entities, np.flatnonzero(seeded)], np.r_[self.numbers, numbers])
        return seeded

    def measure(self, links: Matrix) -> State:
        """Total these links for each membership."""
        counts = np.bincount(self.entities, minlength=links.n_rows)
        # An entity joins a group only for a link that no other explains, so it has room for all.
        starts = offsets_of(np.diff(links.offsets) + counts)
        room, groups = starts[-1] + 1, np.zeros(self.numbers.max(initial=-1) + 1, GROUP)
        groups["last"] = -1
        state = State(
            links=links,
            volumes=self.volumes,
            explained=self.covered,
            groups=groups,
            memberships=np.empty(room, MEMBERSHIP),
            spans=np.column_stack([starts[:-1], starts[:-1] + counts]),
            awake=np.ones(links.n_rows, bool),
            chain=np.empty((room, 2), np.int64),
            met=np.empty(len(groups) + 1, np.int32),
            keys=np.empty(len(groups), np.int64),
        )
        state.memberships["group"][_places(state)] = self.numbers
        self._read(state)
        return state

    def settle(self, awake: Flags, margin: float = 0.0) -> None:
        """Let these entities and their neighbours choose groups, and then those they affect."""
        state = self.measure(self.links)
        state.groups[:] = self._groups()
        state.awake[:] = awake | (self.links.to_scipy() @ awake > 0)
        for _ in range(SWEEPS):
            choose_groups(state, self.strictness, margin)
        self._read(state)
        sizes = state.groups["size"]
        self.held = self.held[sizes[self.numbers] > 0]
        self.keep(sizes > 0)

    def merge(self) -> Flags:
        """Merge groups for as long as that gains. Marks the members of those that did."""
        from scipy.sparse import csr_array

        groups, (first, second, between) = self._explaining(), self._neighbours()
        count, merged = len(groups), np.arange(len(groups))
        while True:
            apart = first != second
            pairs = csr_array((between[apart], (first[apart], second[apart])), shape=(count, count))
            beside = Rows(pairs.indptr.astype(np.int64), pairs.indices.astype(np.int32))
            into, order = np.full(count, -1), np.argsort(groups["size"], kind="stable")
            merge_groups(groups, beside, pairs.data, order, self.strictness, into)
            if (into < 0).all():
                break
            into = np.where(into < 0, np.arange(count), into)
            first, second, between = into[beside.owners()], into[beside.items], pairs.data
            merged = into[merged]
        numbers = merged[self.numbers]
        moved = marked(self.entities[np.bincount(merged)[numbers] > 1], len(self.volumes))
        self.place(self.entities, numbers)
        return moved

    def evidence(self) -> Floats:
        """What each group saves on the links that it explains."""
        groups = self._explaining()
        saved = np.zeros(len(groups))
        savings(groups, self.strictness, saved)
        return saved

    def counted(self, volumes: Floats) -> Floats:
        """For each membership, the entity's volume, or the most that counts in that group."""
        sizes, own = np.bincount(self.numbers), volumes[self.entities]
        typical = sizes / np.bincount(self.numbers, 1 / own.clip(min=1e-3))
        self.most = HUB_VOLUME * typical
        inside = self.held["inside"]
        fits = inside >= FULL_MEMBER * (np.bincount(self.numbers, inside) / sizes)[self.numbers]
        return np.where(fits, np.minimum(own, self.most[self.numbers]), own)

    def _groups(self) -> Any:
        sizes = np.bincount(self.numbers)
        groups = np.zeros(len(sizes), GROUP)
        groups["size"], groups["last"] = sizes, -1
        groups["volume"] = np.bincount(self.numbers, self.counted(self.volumes))
        groups["most_volume"] = self.most
        groups["inside"] = np.bincount(self.numbers, self.held["inside"]) / 2
        groups["share"][self.numbers] = self.shares[self.entities]
        return groups

    def _explaining(self) -> Any:
        """The groups, with each link inside only one of them."""
        groups = self._groups()
        groups["inside"] = np.bincount(self.numbers, self.held["explained"]) / 2
        return groups

    def _read(self, state: State) -> None:
        """Bring the totals of those who are awake up to date, and take the memberships."""
        choose_groups(state, self.strictness, np.inf)
        self.held = state.memberships[_places(state)]
        counts = state.spans[:, 1] - state.spans[:, 0]
        self.entities = np.repeat(np.arange(len(counts), dtype=np.int32), counts)
        self.numbers = self.held["group"].copy()

    def _neighbours(self) -> tuple[Ints, Ints, Any]:
        """Pairs of groups, with their unexplained strength and shared members as a complex number.

        An entity counts for the group that explains most of its links, so hubs make few pairs.
        """
        none, explained = self.numbers.max(initial=-1) + 1, self.held["explained"]
        most, homes = np.zeros(len(self.volumes), np.float32), np.full(len(self.volumes), none)
        np.maximum.at(most, self.entities, explained)
        best = explained == most[self.entities]
        np.minimum.at(homes, self.entities[best], self.numbers[best].astype(np.int64))
        loose = Rows(self.links.offsets, self.links.columns).where(~self.covered)
        links = sum_between(
            Matrix(*loose, self.links.values[~self.covered]), homes.astype(np.int32)
        )
        shared = homes[self.entities] != self.numbers
        one, other = homes[self.entities[shared]], self.numbers[shared]
        first = np.r_[Rows(links.offsets, links.columns).owners(), one, other]
        second = np.r_[links.columns, other, one]
        between = np.r_[links.values, np.full(2 * len(one), 1j)]
        real = (first < none) & (second < none)
        return first[real], second[real], between[real]


def with_links(network: Network, sources: Ints, targets: Ints, weights: Floats) -> Network:
    """The same entities with other links, which must be in order."""
    data = pd.DataFrame({"weight": weights})
    return replace(network, sources=sources, targets=targets, link_attributes=data)


def _places(state: State) -> Ints:
    """The places in `memberships` that are in use."""
    starts, counts = state.spans[:, 0], state.spans[:, 1] - state.spans[:, 0]
    offsets = offsets_of(counts)
    return np.repeat(starts - offsets[:-1], counts) + np.arange(offsets[-1])
