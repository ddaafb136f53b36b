"""Groups with their measures: sorted, laid over the links, trimmed and thinned.

Kernels list the links of one group at a time, since those of all groups together may be too many.
"""

from __future__ import annotations

from dataclasses import dataclass, replace

import numpy as np

from .._util.arrays import Flags, Floats, Ints, Rows, inverse, offsets_of
from .._util.jit import in_threads, inner, kernel
from ..core.errors import InputError
from ..core.ids import text_ranks
from ..core.network import Network


def conductance(inside: Ints, volumes: Ints) -> Floats:
    """One rounding of a ratio of whole numbers, so that equal ratios give equal floats."""
    return (volumes - 2 * inside) / volumes


@dataclass(frozen=True, eq=False)
class GroupTable:
    """Distinct groups: the largest first, then by least conductance, then by their ids as text."""

    network: Network
    select: str
    members: Rows
    inside: Ints  # the number of links among the members
    volumes: Ints  # the sum of the members' degrees
    preference: Ints | None = None  # see `Affiliations.preference`

    def take(self, groups: Ints) -> GroupTable:
        return replace(
            self,
            members=self.members.take(groups),
            inside=self.inside[groups],
            volumes=self.volumes[groups],
            preference=None if self.preference is None else self.preference[groups],
        )

    def _by_conductance(self) -> Ints:
        return np.argsort(conductance(self.inside, self.volumes), kind="stable")

    def by_preference(self) -> Ints:
        """The groups in an order in which each link's own is the first that holds it."""
        if self.preference is not None:
            return np.argsort(self.preference, kind="stable")
        return np.arange(len(self.inside)) if self.select == "size" else self._by_conductance()

    def winners(self) -> Ints:
        """Each link's own group."""
        return first_holders(self.network, self.members, self.by_preference())[0]

    def trimmed(self, ranks: Ints, threads: int) -> GroupTable:
        """Without each member that misses another, unless one of its own links chose the group.

        A group keeps the links that chose it, so no two become equal: each would hold the
        other's links, and the better one would have won them all.
        """
        network, kept = self.network, np.ones(len(self.members.items), bool)
        inside, levels = np.zeros((2, len(self.inside)), np.int32)
        order = self.by_preference()
        _trim(self.members, order, network.forward, network.sources, kept, inside, levels)
        members = self.members.where(kept)
        texts = Rows(members.offsets, ranks[members.items])
        return sort_groups(network, self.select, ranks, texts, inside, threads, levels)

    def thinned(self) -> GroupTable:
        """Without the groups, taken worst first, whose links all lie in others."""
        needed = np.ones(len(self.inside), bool)
        _thin(self.members, self._by_conductance()[::-1].copy(), self.network.forward, needed)
        return self.take(np.flatnonzero(needed))


def sort_groups(
    network: Network,
    select: str,
    ranks: Ints,
    texts: Rows,
    inside: Ints,
    threads: int | None = None,
    preference: Ints | None = None,
) -> GroupTable:
    """The table of groups that may repeat, given as their members' text `ranks` in any order."""
    positions, sizes = inverse(ranks), texts.sizes()
    degrees = network.degrees[positions]

    def of_size(size: int) -> tuple[Ints, Ints, Ints]:
        """The members, volumes and rows in `texts` of the distinct groups of one size, in order."""
        rows = np.flatnonzero(sizes == size)
        members = texts.items[texts.offsets[rows, None] + np.arange(size)]
        members.sort()
        volumes = degrees[members].sum(axis=1)
        # Big-endian numbers that are not negative sort as their bytes do.
        keys = np.empty(len(rows), [("conductance", ">f8"), ("members", ">u4", size)])
        keys["conductance"], keys["members"] = conductance(inside[rows], volumes), members
        # A quick sort by the leading numbers leaves the slower sort of bytes little to do.
        near = np.argsort(keys["conductance"] + members[:, 0] * 2.0**-52)
        kept = near[np.unique(keys.view(f"S{keys.itemsize}")[near], return_index=True)[1]]
        return np.sort(positions[members[kept]]), volumes[kept], rows[kept]

    # Small groups are the most numerous, so starting with them keeps all threads busy.
    parts = list(in_threads(of_size, np.flatnonzero(np.bincount(sizes)).tolist(), threads))[::-1]
    items, volumes, rows = (
        np.concatenate([np.zeros(0, np.int32), *(part[column].ravel() for part in parts)])
        for column in range(3)
    )
    members = Rows(offsets_of(sizes[rows]), items)
    levels = None if preference is None else preference[rows]
    return GroupTable(network, select, members, inside[rows].astype(np.int64), volumes, levels)


def table_of(
    network: Network, select: str, members: Rows, preference: Ints | None = None
) -> GroupTable:
    """The table of groups that come in any order, and must cover the links."""
    holders, inside = first_holders(network, members, np.arange(members.n_rows))
    if (holders < 0).any() or not inside.all():
        raise InputError("These affiliations do not fit the network's links. Find them again.")
    ranks = text_ranks(network.ids)
    texts = Rows(members.offsets, ranks[members.items])
    return sort_groups(network, select, ranks, texts, inside, preference=preference)


def first_holders(network: Network, groups: Rows, order: Ints) -> tuple[Ints, Ints]:
    """The first group in `order` that holds each link, or -1, and each group's number of links."""
    holders, inside = np.full(network.n_links, -1, np.int32), np.zeros(groups.n_rows, np.int64)
    _claim(groups, order, network.forward, np.empty_like(holders), holders, inside)
    return holders, inside


@inner
def list_links(groups: Rows, group: int, forward: Rows, links: Ints) -> int:
    """List the links among a group's members in `links`, and return their number."""
    count, end = 0, groups.offsets[group + 1]
    for first in range(groups.offsets[group], end):
        source = groups.items[first]
        link, last = forward.offsets[source], forward.offsets[source + 1]
        for second in range(first + 1, end):
            target, stride = groups.items[second], 1
            while stride:  # gallop to the first link that reaches `target` or beyond
                if link + stride <= last and forward.items[link + stride - 1] < target:
                    link += stride
                    stride *= 2
                else:
                    stride //= 2
            if link < last and forward.items[link] == target:
                links[count] = link
                count += 1
                link += 1
    return count


@kernel
def _claim(
    groups: Rows, order: Ints, forward: Rows, links: Ints, holders: Ints, inside: Ints
) -> None:
    for group in order:
        inside[group] = list_links(groups, group, forward, links)
        for index in range(inside[group]):
            if holders[links[index]] < 0:
                holders[links[index]] = group


@kernel
def _trim(
    groups: Rows, order: Ints, forward: Rows, sources: Ints, kept: Flags, inside: Ints, levels: Ints
) -> None:
    links = np.empty(len(sources), np.int32)
    next_levels = np.zeros(len(sources), np.int32)  # by link: its group's level + 1, once chosen
    n_linked = np.zeros(len(forward.offsets), np.int32)  # by entity: its links within the group
    stays = np.zeros(len(forward.offsets), np.bool_)
    for group in order:
        first, last = groups.offsets[group], groups.offsets[group + 1]
        own = links[: list_links(groups, group, forward, links)]
        for link in own:
            for end in (sources[link], forward.items[link]):
                n_linked[end] += 1
                stays[end] |= not next_levels[link] or n_linked[end] == last - first - 1
        for link in own:
            if stays[sources[link]] and stays[forward.items[link]]:
                inside[group] += 1
                levels[group] = max(levels[group], next_levels[link])
        for link in own:
            next_levels[link] = next_levels[link] or levels[group] + 1
        for place in range(first, last):
            member = groups.items[place]
            kept[place], n_linked[member], stays[member] = stays[member], 0, False


@kernel
def _thin(groups: Rows, order: Ints, forward: Rows, needed: Flags) -> None:
    links = np.empty(len(forward.items), np.int32)
    n_holders = np.zeros(len(forward.items), np.int32)
    for group in order:
        for index in range(list_links(groups, group, forward, links)):
            n_holders[links[index]] += 1
    for group in order:
        n_inside = list_links(groups, group, forward, links)
        needed[group] = False
        for index in range(n_inside):
            needed[group] |= n_holders[links[index]] == 1
        if not needed[group]:
            for index in range(n_inside):
                n_holders[links[index]] -= 1
