"""A network as another graph: one of NetworkX or igraph, or the projection of its memberships."""

from __future__ import annotations

from itertools import pairwise
from typing import TYPE_CHECKING, Any

import numpy as np
import pandas as pd

from .._util.arrays import Floats, Ints, Rows, pair_keys
from .._util.progress import progress
from .entities import Entities, beside
from .errors import LimitError

if TYPE_CHECKING:
    import igraph
    import networkx

__all__ = ["project", "records_of", "to_igraph", "to_networkx"]

PAIRS_PER_LINK = 40  # a projection may visit this many pairs for each link that it may keep
PAIRS_PER_BLOCK = 1 << 23
TOLERANCE = 1e-12  # ten tenths reach a minimum weight of 1, though their sum in floats does not


def _lists(table: pd.DataFrame) -> dict[str, list[Any]]:
    """Each column as plain Python values, with None for a missing one."""
    return {
        name: [
            None if absent else value
            for value, absent in zip(column.tolist(), column.isna().tolist(), strict=True)
        ]
        for name, column in table.items()
    }


def records_of(table: pd.DataFrame, count: int) -> list[dict[str, Any]]:
    """Each row as a dict of the plain values that it has."""
    records: list[dict[str, Any]] = [{} for _ in range(count)]
    for name, values in _lists(table).items():
        for record, value in zip(records, values, strict=True):
            if value is not None:
                record[name] = value
    return records


def to_networkx(network: Entities) -> networkx.Graph:
    """The network as NetworkX has it; see the methods of this name."""
    import networkx

    sides, sources, targets, links, _ = network._flattened(reserved=("bipartite",))
    keys = [key for side in sides for key in side.attributes.index.tolist()]
    if len(set(keys)) < len(keys):
        keys = [(side.role, key) for side in sides for key in side.attributes.index.tolist()]
    tables = [side.attributes for side in sides]
    if len(sides) > 1:
        tables = [table.assign(bipartite=number) for number, table in enumerate(tables)]
    graph = networkx.Graph()
    records = [record for table in tables for record in records_of(table, len(table))]
    graph.add_nodes_from(zip(keys, records, strict=True))
    ends = ([keys[position] for position in end.tolist()] for end in (sources, targets))
    graph.add_edges_from(zip(*ends, records_of(links, len(sources)), strict=True))
    return graph


def to_igraph(network: Entities) -> igraph.Graph:
    """The network as igraph has it; see the methods of this name."""
    import igraph

    sides, sources, targets, links, _ = network._flattened(reserved=("type",))
    tables = []
    for side in sides:
        ours = {"id": side.attributes.index, "name": side.names}
        table = beside(ours, side.attributes.drop(columns="name", errors="ignore"))
        if len(sides) > 1:
            table["type"] = side.role == "group"
        tables.append(table.astype(object))
    nodes = pd.concat(tables)
    edges = np.column_stack([sources, targets]).astype(np.int64)
    return igraph.Graph(len(nodes), edges, vertex_attrs=_lists(nodes), edge_attrs=_lists(links))


def project(
    members: Rows, n: int, *, newman: bool, min_weight: float, max_links: int
) -> tuple[Ints, Ints, Floats]:
    """The sorted pairs among n entities that share a row of `members`, and their weights."""
    # Summing in order of size makes the rounding independent of the order of the groups.
    members = members.take(np.argsort(members.sizes(), kind="stable"))
    sizes = members.sizes()
    shares = 1 / np.maximum(sizes - 1, 1) if newman else np.ones(len(sizes))
    pairs = sizes * (sizes - 1) // 2
    unfiltered = int(pairs[shares >= min_weight].sum())  # these pass on one shared group alone
    if min(unfiltered, n * (n - 1) // 2) > max_links or pairs.sum() > PAIRS_PER_LINK * max_links:
        raise _too_many_links(members, max_links)

    by_group = members.to_scipy(n)
    by_entity = by_group.T.tocsr()
    work = np.cumsum(by_entity @ sizes)
    by_entity.data = shares[by_entity.indices]
    cuts = np.flatnonzero(np.diff(work // PAIRS_PER_BLOCK)) + 1
    blocks, count = [], 0
    with progress("Projecting", n) as advance:
        for start, stop in pairwise([0, *cuts.tolist(), n]):
            block = by_entity[start:stop] @ by_group
            sources = np.repeat(np.arange(start, stop, dtype=np.int32), np.diff(block.indptr))
            kept = (sources < block.indices) & (block.data >= min_weight * (1 - TOLERANCE))
            blocks.append((sources[kept], block.indices[kept].astype(np.int32), block.data[kept]))
            count += int(kept.sum())
            if count > max_links:
                raise _too_many_links(members, max_links)
            advance(stop - start)
    sources, targets, weights = (np.concatenate(column) for column in zip(*blocks, strict=True))
    order = np.argsort(pair_keys(sources, targets))
    return sources[order], targets[order], weights[order]


def _too_many_links(members: Rows, max_links: int) -> LimitError:
    sizes = members.sizes()
    return LimitError(
        f"The projection would link up to {int(sizes @ (sizes - 1)) // 2:,} pairs, in cliques of "
        f"up to {int(sizes.max()):,}, and the limit is {max_links:,} links. "
        "Project onto the other side, leave out the largest, or raise min_weight or max_links."
    )
