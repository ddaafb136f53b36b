"""The two things that Overlace puts on a user's own nodes, and only when asked.

`attach` gives them a PULLED_FROM, and `write_back` gives them results as properties.
"""

from __future__ import annotations

from collections.abc import Mapping, Sequence
from functools import partial
from typing import Any

from ...analytics.core.errors import StoreError
from ..catalog import StoredNetwork
from ..checksums import ORIGIN, ORIGIN_KEY
from ..connection import Connection, Transaction, quote
from ..own_nodes import find_own_nodes
from ..read import CHUNKS, NODES_BY_ID, id_index, joined
from ..schema import COMMUNITY, ENTITY, KEY_PROPERTIES, PULLED_FROM
from ..tables import Part
from .journal import Journal
from .schedule import BATCH_ROWS

__all__ = ["attach", "check_write_back", "update_write_back"]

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


def attach(tx: Transaction, element_ids: Sequence[str], network: Part, label: str) -> None:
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
