"""What analysts added to a stored network, as rows to lay over the files for Neo4j's importer."""

from __future__ import annotations

from collections import defaultdict
from collections.abc import Iterator, Mapping, Sequence
from typing import Any, NamedTuple

import pandas as pd

from ...analytics._util.plain import plain
from ..checksums import NAME_CHECK, added_properties, added_to
from ..read import Reader
from ..schema import NODES, RELATIONSHIPS
from ..tables import Nodes, Part, Relationships

__all__ = ["Notes", "read_notes"]

OWN_RELATIONSHIPS = """
MATCH (a:Overlace)-[r]->(b:Overlace)
WHERE a.run IN $runs AND b.run IN $runs AND NOT type(r) IN $ours
RETURN [label IN labels(a) WHERE label IN $labels][0], a.id,
       [label IN labels(b) WHERE label IN $labels][0], b.id, type(r), properties(r)
"""


class Notes(NamedTuple):
    """`rows` has, for each table, the properties to set on some of its rows, by their position."""

    rows: Mapping[Nodes | Relationships, Mapping[int, dict[str, Any]]]
    relationships: Sequence[Relationships]  # that analysts made between the nodes


def read_notes(readers: Sequence[Reader], parts: Sequence[Part]) -> Notes:
    """The notes on stored parts, placed in `parts`, which are the same ones encoded afresh."""
    ids = {it.label: pd.Index(it.properties["id"], object) for part in parts for it in part.nodes}
    rows: dict[Nodes | Relationships, dict[int, dict[str, Any]]] = {}
    for reader, part in zip(readers, parts, strict=True):
        for nodes in (it for it in part.nodes if it.label in reader.part.labels):
            rows[nodes] = dict(_on_nodes(reader, nodes.label, ids[nodes.label]))
        for table in part.relationships:
            rows[table] = dict(_on_relationships(reader, table, ids))
    parameters = {"runs": [reader.part.run for reader in readers], "labels": list(NODES)}
    made = defaultdict(list)
    for start, a, end, b, type_, properties in readers[0].connection.rows(
        OWN_RELATIONSHIPS, {**parameters, "ours": list(RELATIONSHIPS)}
    ):
        if start in ids and end in ids:
            made[type_, start, end].append((ids[start].get_loc(a), ids[end].get_loc(b), properties))
    relationships = []
    for pattern, found in made.items():
        steps = pd.DataFrame(found, columns=["start", "end", "properties"])
        relationships.append(Relationships(*pattern, *steps[["start", "end"]].to_numpy().T))
        rows[relationships[-1]] = dict(enumerate(plain(steps["properties"])))
    return Notes(rows, relationships)


def _on_nodes(reader: Reader, label: str, ids: pd.Index) -> Iterator[tuple[int, dict[str, Any]]]:
    """Each node keeps the checksum of its first name, by which a new name stays the analyst's."""
    ours = reader.part.keys[label]
    noted = f"CASE WHEN {added_to('n', '$ours', True)} THEN [properties(n), labels(n)] END"
    keys, *columns = reader.node_values(
        label, ["n.id", "n.name", f"n.{NAME_CHECK}", noted], ours=ours
    )
    places = ids.get_indexer(pd.Index(keys, object)).tolist()
    for place, name, check, notes in zip(places, *columns, strict=True):
        added = plain(added_properties(notes[0], ours)) if notes else {}
        if notes and (labels := sorted({*notes[1]} - {"Overlace", label})):
            added[":LABEL"] = labels
        if place >= 0:
            yield place, {**added, "name": name, NAME_CHECK: check}


def _on_relationships(
    reader: Reader, table: Relationships, ids: Mapping[str, pd.Index]
) -> Iterator[tuple[int, dict[str, Any]]]:
    for pattern in reader.part.patterns:
        if pattern[:3] != (table.type, table.start, table.end):
            continue
        ours = reader.part.keys[table.type]
        noted = f"CASE WHEN {added_to('r', '$ours', False)} THEN properties(r) END"
        rows = zip(*reader.relationships(pattern, [noted], ours=ours), strict=True)
        if notes := {(start, end): it for start, end, it in rows if it}:
            ends = zip(ids[table.start][table.starts], ids[table.end][table.ends], strict=True)
            for place, pair in enumerate(ends):
                if pair in notes:
                    yield place, plain(added_properties(notes[pair], ours))
