"""What a decomposition is fitted to: links with positive weights, and those inside each group."""

from dataclasses import replace

import numpy as np
import pandas as pd

from .._util.arrays import Floats, Ints, Rows, offsets_of
from .._util.jit import in_threads, inlined, kernel
from ..core.errors import InputError
from ..core.names import set_ids
from ..core.network import Network
from ..core.triangles import link_triangles
from ..core.two_mode import TwoModeNetwork

LIGHTEST, HEAVIEST = 1e-100, 1e100  # so that squares of their ratios fit in a float
GROUPS_PER_JOB = 1 << 17
SCATTER = 0x9E3779B9  # Fibonacci hashing


def observed_links(network: Network, weights: str, min_weight: float) -> Network:
    """The links of positive weight, under this choice of weights and from `min_weight` up."""
    network = network.positive
    if weights == "common-neighbours":
        values = link_triangles(network).astype(np.float64)
    else:
        values = network.weights if weights == "given" else np.ones(network.n_links)
    kept = (values > 0) & (values >= min_weight)
    extreme = kept & ((values < LIGHTEST) | (values > HEAVIEST))
    if extreme.any():
        link = int(extreme.argmax())
        source, target = network.names[[network.sources[link], network.targets[link]]]
        raise InputError(
            f"The link between {source!r} and {target!r} has weight {values[link]:g}. "
            f"Graphlets need weights from {LIGHTEST:g} to {HEAVIEST:g}: rescale them."
        )
    if weights == "given" and kept.all():
        return network
    observed = Network(
        attributes=network.attributes,
        sources=network.sources[kept],
        targets=network.targets[kept],
        link_attributes=pd.DataFrame({"weight": values[kept]}),
    )
    return network._derived(observed)


def align_basis(basis: TwoModeNetwork, network: Network) -> tuple[Rows, Network]:
    """The distinct groups of two or more, and the network with any of their members it lacked."""
    if not isinstance(basis, TwoModeNetwork):
        raise InputError(
            "basis must be a decomposition or another two-mode network, "
            f"not a {type(basis).__name__}."
        )
    distinct = ~set_ids(basis.members, basis.ids).duplicated()
    members = basis.members.take(np.flatnonzero(distinct & (basis.members.sizes() > 1)))
    used = basis.attributes.take(np.unique(members.items))
    absent = used.loc[~used.index.isin(network.ids)]
    if len(absent):
        if len(absent) == len(used) and network.n_entities:
            raise InputError(
                f"No member of the basis, such as {used.index.tolist()[0]!r}, is in the network, "
                f"whose ids are like {network.ids.tolist()[0]!r}. Read both with the same ids."
            )
        everyone = pd.concat([network.attributes, absent])
        widened = Network.from_positions(
            everyone.index,
            network.sources,
            network.targets,
            attributes=everyone,
            link_attributes=network.link_attributes,
        )
        network = replace(widened, report=network.report)
    places = network.ids.get_indexer(basis.ids)[members.items]
    return Rows.from_pairs(members.owners(), places, members.n_rows), network


def pair_counts(members: Rows) -> Ints:
    sizes = members.sizes()
    return sizes * (sizes - 1) >> 1


@inlined
def _slot(table: Ints, forward: Rows, source: int, target: int) -> int:
    """Where `table` has the link between two entities, or else the -1 that the link would replace.

    Each source has a hash table of its own there, with room for four times its links and one more.
    """
    start = 4 * forward.offsets[source] + source
    stop = 4 * forward.offsets[source + 1] + source + 1
    slot = start + ((np.int64(target) * SCATTER & 0xFFFFFFFF) * (stop - start) >> 32)
    link = table[np.uint64(slot)]
    while link >= 0 and forward.items[np.uint32(link)] != target:
        slot = slot + 1 if slot + 1 < stop else start
        link = table[np.uint64(slot)]
    return slot


@kernel
def _fill(table: Ints, forward: Rows) -> None:
    for source in range(len(forward.offsets) - 1):
        for link in range(forward.offsets[source], forward.offsets[source + 1]):
            table[_slot(table, forward, source, forward.items[link])] = link


@kernel
def _look_up(table: Ints, forward: Rows, members: Rows, links: Ints) -> None:
    """Write the link of each pair within each group, or -1."""
    count = 0
    for group in range(len(members.offsets) - 1):
        stop = members.offsets[group + 1]
        for first in range(members.offsets[group], stop):
            source = members.items[first]
            for second in range(first + 1, stop):
                slot = _slot(table, forward, source, members.items[np.uint64(second)])
                links[np.uint64(count)] = table[np.uint64(slot)]
                count += 1


def links_inside(members: Rows, network: Network, threads: int | None = None) -> Rows:
    """For each group, the positions of the network's links that join two of its members.

    Candidates overlap so much that they may hold a hundred million pairs, so each is one look-up.
    """
    offsets = offsets_of(pair_counts(members))
    table = np.full(4 * network.n_links + network.n_entities, -1, np.int32)
    _fill(table, network.forward)
    links = np.empty(offsets[-1], np.int32)

    def look_up(start: int) -> None:
        some = Rows(members.offsets[start : start + GROUPS_PER_JOB + 1], members.items)
        _look_up(table, network.forward, some, links[offsets[start] :])

    look_up(0)  # a small network needs no threads
    if later := range(GROUPS_PER_JOB, members.n_rows, GROUPS_PER_JOB):
        list(in_threads(look_up, later, threads))
    inside = Rows(offsets, links)
    return inside if links.min(initial=0) >= 0 else inside.where(links >= 0)


@kernel
def subtract_groups(
    inside: Rows, pairs: Ints, weights: Floats, left: Floats, changes: Floats
) -> None:
    """Take each group's weight from its links in turn, and note the change in absolute error."""
    for group in range(len(weights)):
        start, end = inside.offsets[group], inside.offsets[group + 1]
        change = weights[group] * (pairs[group] - (end - start))
        for link in inside.items[start:end]:
            change += abs(left[link] - weights[group]) - abs(left[link])
            left[link] -= weights[group]
        changes[group] = change
