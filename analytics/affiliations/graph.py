"""The network as the search wants it: entities numbered by degree, and hubs made cheap to visit."""

from __future__ import annotations

from typing import NamedTuple

import numpy as np

from ..arrays import Ints, Rows, inverse
from ..network import Network

__all__ = ["Graph", "ranked"]

HUB_DEGREE = 512


class Graph(NamedTuple):
    """Entities ascend by degree and then by id as text, so of two alike the lower one wins.

    Entities that are linked to the same hubs are of one *kind*. A hub's neighbours are visited a
    kind at a time; otherwise each leaf of a star would visit all the others.
    """

    offsets: Ints
    neighbours: Ints
    text_ranks: Ints
    kinds: Ints  # of each entity; 0 if it is linked to no hub
    hub_offsets: Ints  # rows of `hub_kinds`, by entity; empty unless that is a hub
    hub_kinds: Ints  # the kinds that a hub is linked to
    kind_offsets: Ints
    kind_members: Ints


def ranked(network: Network, text_ranks: Ints) -> tuple[Graph, Ints]:
    """The graph, and the position in `network` of each of its entities."""
    n = network.n_entities
    by_text = inverse(text_ranks)
    positions = by_text[np.argsort(network.degrees[by_text], kind="stable")]
    ranks = inverse(positions)
    ends = [ranks[network.sources], ranks[network.targets]]
    neighbours = Rows.from_pairs(np.concatenate(ends), np.concatenate(ends[::-1]), n)

    kinds, n_kinds = np.zeros(n, np.int64), 1
    hubs = np.flatnonzero(neighbours.sizes() > HUB_DEGREE)
    for hub in hubs:  # each hub splits every kind into its neighbours and the rest
        old, new = np.unique(kinds[neighbours.row(hub)], return_inverse=True)
        kinds[neighbours.row(hub)] = n_kinds + new
        n_kinds += len(old)
    linked = np.flatnonzero(kinds)
    _, firsts, kind = np.unique(kinds[linked], return_index=True, return_inverse=True)
    # A kind is numbered after the entities, so that one table has room for both.
    kinds[linked] = n + kind
    samples = neighbours.take(linked[firsts])
    to_hub = samples.items >= n - len(hubs)
    hub_kinds = Rows.from_pairs(samples.items[to_hub], n + samples.owners()[to_hub], n)
    members = Rows.from_pairs(kinds[linked], linked, n + len(firsts))
    graph = Graph(*neighbours, text_ranks[positions], kinds.astype(np.int32), *hub_kinds, *members)
    return graph, positions
