"""Moving analysts' annotations to the nodes that succeed theirs."""

from __future__ import annotations

from collections import defaultdict
from collections.abc import Callable, Iterator
from typing import Any

from .annotations import Annotations, End, NodeNote, RelationshipNote
from .connection import Transaction, quote

__all__ = ["move_annotations"]

# The element id of the node that takes a node's place, if any does.
Successor = Callable[[End], str | None]

# The old node gives them up first, in case a constraint of the analyst's wants them unique.
# Where the new data sets a property too, it wins; an analyst's name for a node always does.
ONTO_NODE = """
UNWIND $rows AS row
MATCH (old) WHERE elementId(old) = row.old
MATCH (new) WHERE elementId(new) = row.new
WITH row, old, new, properties(new) AS written,
    [key IN keys(row.values) WHERE key <> 'name' AND new[key] <> row.values[key]] AS clashes
REMOVE old:Overlace{labels} SET old:Overlace, old += row.cleared
SET new += row.values SET new += written SET new.name = coalesce(row.values.name, new.name)
SET new:Overlace{labels}
WITH row, clashes WHERE size(clashes) > 0 RETURN row.number, clashes
"""
BETWEEN_NODES = """
UNWIND $rows AS row
MATCH (a) WHERE elementId(a) = row.start
MATCH (b) WHERE elementId(b) = row.end
MATCH ()-[old]->() WHERE elementId(old) = row.old
{find_new} SET new += row.values DELETE old RETURN row.number
"""
OUR_NEW = """
MATCH (a)-[new:{type}]->(b) WHERE new <> old
AND none(key IN keys(row.values) WHERE coalesce(new[key] <> row.values[key], false))
"""
THEIR_NEW = "CREATE (a)-[new:{type}]->(b)"


def move_annotations(tx: Transaction, found: Annotations, successor: Successor) -> list[str]:
    """Move those whose nodes have successors. Describes any that the new data has no room for."""
    return [
        *_from_nodes(tx, found.nodes, successor),
        *_from_relationships(tx, found.relationships, successor),
    ]


def _from_nodes(tx: Transaction, notes: list[NodeNote], successor: Successor) -> Iterator[str]:
    by_labels = defaultdict(list)
    for number, note in enumerate(notes):
        if new := successor(note.node):
            row = {"number": number, "old": note.node.element_id, "new": new}
            values = {"values": note.properties, "cleared": dict.fromkeys(note.properties)}
            by_labels["".join(f":{quote(label)}" for label in note.labels)].append(row | values)
    for labels, rows in by_labels.items():
        for number, keys in tx.run(ONTO_NODE.format(labels=labels), rows=rows).values():
            yield f"property {', '.join(keys)} on {notes[number].node}, which the new data sets too"


def _from_relationships(
    tx: Transaction, notes: list[RelationshipNote], successor: Successor
) -> Iterator[str]:
    by_clause: dict[str, list[dict[str, Any]]] = defaultdict(list)
    for number, note in enumerate(notes):
        start, end = successor(note.start), successor(note.end)
        if start and end:
            clause = (OUR_NEW if note.ours else THEIR_NEW).format(type=quote(note.type))
            row = {"number": number, "old": note.element_id, "start": start, "end": end}
            by_clause[clause].append({**row, "values": note.properties})
    for clause, rows in by_clause.items():
        placed = set(tx.run(BETWEEN_NODES.format(find_new=clause), rows=rows).value())
        yield from (str(notes[row["number"]]) for row in rows if row["number"] not in placed)
