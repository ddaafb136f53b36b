"""The user's own nodes behind a stored network: finding them, and reading their properties.

Only when asked, `attach` gives them a PULLED_FROM, and `write_back` gives them results.
"""

from collections.abc import Mapping, Sequence
from contextlib import suppress
from functools import partial
from itertools import compress
from typing import Any

import pandas as pd

from ..analytics.core.errors import InputError, StoreError
from ..analytics.core.ids import sorted_ids, suggestions
from .catalog import StoredNetwork
from .checksums import BOOKKEEPING, ORIGIN, ORIGIN_KEY
from .connection import Connection, Transaction, joined, quote
from .pull.identity import Origins, UserNodes, read_origins, values_at
from .pull.network import pull_network
from .pull.source import read_pull
from .read import CHUNKS, NODES_BY_ID, Reader, Snapshot, columns_of, id_index, value_of
from .schema import COMMUNITY, ENTITY, KEY_PROPERTIES, PULLED_FROM
from .tables import Part
from .values import Column, decode
from .write.batches import BATCH_ROWS
from .write.journal import Journal

# A node that was deleted since the pull is not found. The writer's lock keeps Neo4j from giving
# its element id to another.
OWN_NODE = f"""
WITH n, n.{ORIGIN} AS origin MATCH (own) WHERE elementId(own) = origin
WITH n, own WHERE NOT own:Overlace
    AND ($key IS NULL OR coalesce(own[$key], '') = coalesce(n.{ORIGIN_KEY}, n.id))
"""
ATTACH = f"{NODES_BY_ID} WITH x AS n {OWN_NODE} CREATE (n)-[:{PULLED_FROM}]->(own)"
# Binds, for the entity `n`: its main or nearest community and its relationship to that, whether it
# is a member, its cluster, and its groups on the levels above, the top first.
GROUPS_OF = """
OPTIONAL MATCH (n)-[main:MAIN_COMMUNITY]->(nearest) WHERE nearest.run IN $runs
WITH n, main, nearest, CASE WHEN (n)-[:IN_COMMUNITY]->(nearest) THEN nearest END AS community,
    [(n)-[:IN_CLUSTER]->(g) WHERE g.run IN $runs | g][0] AS cluster,
    [(n)-[:IN_LEVEL_GROUP]->(g) WHERE g.run IN $runs AND g.level < $level | g] AS own
WITH *, COLLECT {
    UNWIND own + coalesce(
        [(nearest)-[:MAINLY_IN]->(g) WHERE none(other IN own WHERE other.level = g.level) | g], []
    ) AS g RETURN g ORDER BY g.level
} AS regions
"""
# What is written back, by the end of each property's name.
RESULTS = {
    "community": "community.name",
    "community_id": "community.id",
    "community_nearby": "nearest.name",
    "regions": "nullIf([g IN regions | g.name], [])",
    "region_ids": "nullIf([g IN regions | g.id], [])",
    "cluster": "cluster.name",
    "cluster_id": "cluster.id",
    "brokerage": "CASE WHEN $has_communities THEN coalesce(main.brokerage, 0.0) END",
    "bridge_score": """CASE WHEN $has_communities THEN coalesce(main.bridge_score, 0.0)
        ELSE [(n)-[r:AT_CONCEPT]->(g) WHERE g.run IN $runs | r.bridge_score][0] END""",
}


def find_own_nodes(connection: Connection, graph: Connection, stored: StoredNetwork) -> pd.Series:
    """The element id in `graph` of each entity's node, by the entity's id, where it has one.

    The stored element ids are only hints. The nodes there must be recognised, and if some are not,
    the pull's query is asked for the rest.
    """
    with Snapshot(connection, stored) as snapshot:
        origins, (pull, memory) = read_origins(snapshot), read_pull(stored)
    if ENTITY not in origins:
        return pd.Series([], dtype=object)
    found = _at_hints(graph, origins[ENTITY])
    if pull and len(found) < len(origins[ENTITY].nodes):
        with suppress(InputError):  # the query no longer gives a network
            now = pull_network(graph, pull, memory, origins).reshaped(pull).origins.get(ENTITY)
            if now and now.recognised is not None:
                more = pd.Series(now.nodes[ORIGIN].to_numpy(object), now.recognised["id"])
                free = more.index.notna() & ~more.index.isin(found.index) & ~more.isin(found)
                found = pd.concat([found, more[free]])
    return found


def _at_hints(graph: Connection, origins: Origins) -> pd.Series:
    hints = origins.nodes[ORIGIN].dropna().unique().tolist()
    fits = "".join(f" AND n:{quote(label)}" for label in origins.keying.labels)
    [present] = values_at(graph, hints, [f"NOT n:Overlace{fits}"])
    nodes = UserNodes(graph, list(compress(hints, present)))
    rows = nodes.recognise(origins)[0]
    ids = origins.nodes.index.astype(object)[rows]
    return pd.Series(nodes.element_ids, ids, object)[rows >= 0]


def read_attribute(
    connection: Connection, graph: Connection, stored: StoredNetwork, key: str
) -> pd.Series:
    """A property of each entity, or else of the node in `graph` that it was pulled from."""
    columns, untyped = columns_of(stored.network, ENTITY), Column(key, key, "object", False)
    column = next((c for c in columns[1:] if c.name == key), untyped)
    ours = "null" if column.key in BOOKKEEPING else value_of("n", column)
    ids, cells = Reader(connection, stored, stored.network).node_values(ENTITY, ["n.id", ours])
    index, order = sorted_ids(id_index(stored.network, ENTITY, ids))
    values = decode(cells, column).take(order).set_axis(index)
    # A pulled entity's id and name may come from other properties than those of the same names.
    made_by_us = key in ("id", "name")
    if made_by_us or values.hasnans:
        own = find_own_nodes(connection, graph, stored)
        cells = UserNodes(graph, own.tolist()).values(key)
        theirs = decode(cells, untyped).set_axis(own.index).reindex(index)
        if theirs.notna().any():
            values = theirs if made_by_us else values.astype(object).where(values.notna(), theirs)
    if values.isna().all():
        hint = suggestions(key, [c.name for c in columns])
        raise InputError(f"No entity of {stored.name!r} has the property {key!r}.{hint}")
    return values.infer_objects().rename(key)


def attach(network: Part, label: str, element_ids: Sequence[str], tx: Transaction) -> None:
    """Give these nodes of a network a PULLED_FROM to the user's nodes that they stand for."""
    tx.run(ATTACH, ids=list(element_ids), key=network.summary.get(KEY_PROPERTIES[label])).consume()


def _properties(name: str) -> list[str]:
    return [f"overlace_{name}_{ending}" for ending in RESULTS]


def _written_back(connection: Connection, name: str) -> dict[str, list[Any]]:
    """The values that the user's nodes hold now, by element id."""
    values = [f"n.{quote(key)}" for key in _properties(name)]
    query = (
        f"MATCH (n) WHERE {' OR '.join(f'{value} IS NOT NULL' for value in values)} {CHUNKS} "
        f"RETURN [n IN chunk | elementId(n)], [n IN chunk | [{', '.join(values)}]]"
    )
    return dict(zip(*joined(connection.on_leader().rows(query), 2), strict=True))


def check_write_back(connection: Connection, name: str) -> None:
    """Refuse to start writing back under names that the user's graph has a use for."""
    if _written_back(connection, name):
        raise StoreError(
            f"Some of your nodes already have one of {', '.join(_properties(name))}, "
            "so nothing was written. Choose another name for the network."
        )


def _results(connection: Connection, stored: StoredNetwork) -> dict[str, list[Any]]:
    """The values that the user's nodes should hold, by element id."""
    query = (
        f"MATCH (n:{ENTITY} {{run: $run}}) {CHUNKS} CALL (chunk) {{ UNWIND chunk AS n {GROUPS_OF} "
        f"RETURN collect(n.id) AS ids, collect([{', '.join(RESULTS.values())}]) AS rows "
        "} RETURN ids, rows"
    )
    connection, runs = connection.on_leader(), {"run": stored.network.run, "runs": stored.runs}
    level = connection.rows(
        f"MATCH (c:{COMMUNITY}) WHERE c.run IN $runs RETURN c.level LIMIT 1", runs
    )
    # Where there is no community, any other group is a region.
    parameters = {"level": level[0][0] if level else 2**31, "has_communities": bool(level)}
    ids, rows = joined(connection.rows(query, runs | parameters), 2)
    own = find_own_nodes(connection, connection, stored).to_dict()
    ids = id_index(stored.network, ENTITY, ids).tolist()
    return {own[id_]: row for id_, row in zip(ids, rows, strict=True) if id_ in own}


def update_write_back(
    connection: Connection, journal: Journal, name: str, stored: StoredNetwork | None
) -> None:
    """Make the results on the user's nodes those that are stored now; none, if none are wanted."""
    wanted: Mapping[str, list[Any]] = {}
    if stored and stored.network.properties.get("write_back"):
        wanted = _results(connection, stored)
    current, nothing = _written_back(connection, name), [None] * len(RESULTS)
    rows = [
        [key, *wanted.get(key, nothing)]
        for key in wanted.keys() | current.keys()
        if wanted.get(key, nothing) != current.get(key, nothing)
    ]
    values = ", ".join(f"{quote(key)}: row[{i}]" for i, key in enumerate(_properties(name), 1))
    query = f"UNWIND $rows AS row MATCH (n) WHERE elementId(n) = row[0] SET n += {{{values}}}"

    def write(batch: list[list[Any]], tx: Transaction) -> None:
        tx.run(query, rows=batch).consume()

    for first in range(0, len(rows), BATCH_ROWS):
        journal.step(partial(write, rows[first : first + BATCH_ROWS]))
