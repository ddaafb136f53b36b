"""Finding what analysts have added to or changed on Overlace's nodes, and moving it to new ones.

What is found is locked, by a SET that changes nothing, so it stays as it is until it is moved.
"""

from __future__ import annotations

from collections import defaultdict
from collections.abc import Callable, Collection, Iterator, Mapping, Sequence
from dataclasses import dataclass, field
from itertools import compress
from typing import Any, NamedTuple

from ..analytics.core.result import counted
from .catalog import OurKeys, StoredPart, merged_keys
from .checksums import (
    BLANK,
    NAME_CHECK,
    UNCHECKED,
    VALUE_CHECK,
    added_properties,
    added_to,
    checked_columns,
    edited,
    renamed,
)
from .connection import Transaction, quote
from .read import CHUNKS, joined, match
from .schema import NODES, PULLED_FROM, RELATIONSHIPS

__all__ = [
    "NODES_BY_ID",
    "RELATIONSHIPS_BY_ID",
    "Annotations",
    "End",
    "Search",
    "Successor",
    "move_annotations",
]

NODES_BY_ID = "UNWIND $ids AS key MATCH (x) WHERE elementId(x) = key"
RELATIONSHIPS_BY_ID = "UNWIND $ids AS key MATCH ()-[x]->() WHERE elementId(x) = key"
# The locks are taken through keys without an index, which are cheap to set.
LOCKED_NODES = f"{NODES_BY_ID} SET x.network = x.network WITH collect(x) AS rows"
LOCKED_RELATIONSHIPS = f"{RELATIONSHIPS_BY_ID} SET x.run = x.run WITH collect(x) AS rows"


class End(NamedTuple):
    """A node. `label` is set only if the node belongs to a part that is being replaced."""

    element_id: str
    label: str | None
    id: Any
    name: Any

    def __str__(self) -> str:
        return f"{self.label or 'node'} {self.name or self.id or self.element_id!r}"


Successor = Callable[[End], str | None]  # the element id of the node that takes a node's place


class NodeNote(NamedTuple):
    node: End
    labels: list[str]
    added: dict[str, Any]
    edits: dict[str, Any]  # all the values that Overlace wrote, as they are now, if one changed

    def __str__(self) -> str:
        what = [f"label {label}" for label in self.labels]
        what += [f"property {key}" for key in self.added]
        if self.edits:
            what.append("an edited value")
        return f"{', '.join(what)} on {self.node}"


class RelationshipNote(NamedTuple):
    element_id: str
    type: str
    start: End
    end: End
    added: dict[str, Any]
    edits: dict[str, Any]
    ours: bool  # whether Overlace made the relationship, and an analyst only its properties

    @property
    def place(self) -> str:
        return f"{self.type} from {self.start} to {self.end}"

    def __str__(self) -> str:
        if not self.ours:
            return f"relationship {self.place}"
        what = f"property {', '.join(self.added)}" if self.added else "an edited value"
        return f"{what} on {self.place}"


@dataclass
class Annotations:
    nodes: list[NodeNote] = field(default_factory=list)
    relationships: list[RelationshipNote] = field(default_factory=list)
    immovable: list[str] = field(default_factory=list)

    def homeless(self, fate: Callable[[End], str | None]) -> list[str]:
        """Describes those on a node without a successor. `fate` says why a node has none."""
        notes = [(str(note), fate(note.node)) for note in self.nodes]
        notes += [(str(r), fate(r.start) or fate(r.end)) for r in self.relationships]
        return [*self.immovable, *(f"{note} ({why})" for note, why in notes if why)]


def _end(node: str) -> str:
    """Cypher for the fields of an `End`."""
    label = f"[label IN labels({node}) WHERE label IN {list(NODES)}][0]"
    going = f"CASE WHEN {node}:Overlace AND {node}.run IN $going THEN {label} END"
    return f"[elementId({node}), {going}, {node}.id, {node}.name]"


def _describe_relationship(x: str) -> str:
    ends = f"{_end(f'startNode({x})')}, {_end(f'endNode({x})')}"
    return f"[elementId({x}), type({x}), {ends}, properties({x})]"


@dataclass
class Search:
    """A search for annotations on `parts`, which are about to be replaced or dropped.

    Tables in `unverified` have no checksums, and are known to hold an edit somewhere. All of
    their values count as edited.
    """

    tx: Transaction
    parts: Sequence[StoredPart]
    unverified: Collection[str] = ()
    found: Annotations = field(default_factory=Annotations)

    @property
    def _keys(self) -> OurKeys:
        return merged_keys(part.keys for part in self.parts)

    def _run(self, query: str, **parameters: Any) -> Any:
        return self.tx.run(query, parameters, going=[part.run for part in self.parts])

    def among(self, table: str, element_ids: Sequence[str]) -> None:
        """Lock these nodes of a label, or relationships of a type, and search them."""
        if len(element_ids):
            rows = LOCKED_NODES if table in NODES else LOCKED_RELATIONSHIPS
            self._search_table(table, rows, ids=list(element_ids))

    def _search_table(self, table: str, rows: str, **parameters: Any) -> int:
        """Search the lists that the Cypher `rows` binds to that name. Returns their total size."""
        is_node, ours = table in NODES, self._keys[table]
        added = "true" if table in self.unverified else added_to("x", "$ours", is_node)
        columns = [f"[x IN rows WHERE {added} | elementId(x)]", "[size(rows)]"]
        if checked := is_node or VALUE_CHECK in ours:
            columns.append(checked_columns("rows", "$ours"))
        records = self._run(f"{rows} RETURN {', '.join(columns)}", ours=ours, **parameters)
        ids, sizes, *checks = joined(records, 6 if checked else 2)
        if checked:
            names = list(compress(checks[1], renamed(*checks[:2])))
            values = list(compress(checks[3], edited(*checks[2:])))
            if names or values:
                suspect = f"x.{NAME_CHECK} IN $names OR x.{VALUE_CHECK} IN $values"
                query = f"{rows} RETURN [x IN rows WHERE {suspect} | elementId(x)]"
                ids += joined(self._run(query, names=names, values=values, **parameters), 1)[0]
        if ids:
            self._take_notes(table, sorted(set(ids)))
        return sum(sizes)

    def _take_notes(self, table: str, ids: list[str]) -> None:
        is_node, ours = table in NODES, self._keys[table]
        rows = LOCKED_NODES if is_node else LOCKED_RELATIONSHIPS
        row = f"[{_end('x')}, labels(x), properties(x)]" if is_node else _describe_relationship("x")
        query = f"{rows} RETURN [x IN rows | {row}], {checked_columns('rows', '$ours')}"
        described, _, _, cells, checks = self._run(query, ids=ids, ours=ours).single(strict=True)
        for (*about, values), changed in zip(described, edited(cells, checks), strict=True):
            added, edits = added_properties(values, ours), {}
            if changed or table in self.unverified:
                skipped = [*UNCHECKED, *values.get(BLANK, "").splitlines()]
                edits = {key: values.get(key) for key in ours if key not in skipped}
            if is_node:
                labels = sorted(set(about[1]) - {"Overlace", table})
                if labels or added or edits:
                    self.found.nodes.append(NodeNote(End(*about[0]), labels, added, edits))
            elif added or edits:
                key, type_, start, end = about
                note = RelationshipNote(key, type_, End(*start), End(*end), added, edits, True)
                self.found.relationships.append(note)

    def relationships_at(self, nodes: str, condition: str = "true", **parameters: Any) -> None:
        """Take the relationships `r` at the nodes that the Cypher `nodes` binds to `x` for
        analysts' own, where they meet a condition."""
        query = (
            f"{nodes} MATCH (x)-[r]-() WITH DISTINCT r WHERE {condition} "
            f"SET r.run = r.run RETURN {_describe_relationship('r')}"
        )
        known = {note.element_id for note in self.found.relationships}
        self.found.relationships += [
            RelationshipNote(key, type_, End(*start), End(*end), values, {}, False)
            for key, type_, start, end, values in self._run(query, **parameters).value()
            if key not in known
        ]

    def on_owners(self, parts: Sequence[StoredPart]) -> None:
        """Search the OverlaceNetwork or OverlaceAnalysis nodes of parts that go for good."""
        query = """
            MATCH (n:OverlaceNetwork|OverlaceAnalysis) WHERE n.run = $run SET n.network = n.network
            RETURN n.name, labels(n), keys(n), COLLECT {
                MATCH (n)-[r]-(m) WHERE NOT (r:ANALYSIS_OF AND m:Overlace) RETURN type(r) }
        """
        for part in parts:
            for name, labels, keys, types in self._run(query, run=part.run):
                label = "OverlaceNetwork" if "OverlaceNetwork" in labels else "OverlaceAnalysis"
                ours = [*part.layout["keys"], "revision"]
                added = [f"label {other}" for other in labels if other not in ("Overlace", label)]
                added += [f"property {key}" for key in keys if key not in ours]
                added += [f"relationship {type_}" for type_ in types]
                self.found.immovable += [f"{what} on {label} {name!r}" for what in added]

    def everywhere(self, network_run: str | None) -> None:
        """Search all nodes and relationships of the parts. `network_run` is their entities' run."""
        labels = [label for part in self.parts for label in part.labels]
        unexplained = 0  # the ends of relationships at these nodes, less those of our own tables
        for part in self.parts:
            runs = {"run": part.run, "network_run": network_run}
            for label in part.labels:
                nodes = f"MATCH (n:{label} {{run: $run}})"
                self._search_table(label, f"{nodes} {CHUNKS} WITH chunk AS rows", **runs)
                degrees = f"{nodes} RETURN sum(COUNT {{ (n)--() }})"
                unexplained += self._run(degrees, **runs).value()[0]
            for pattern in part.patterns:
                anchor, step, _ = match(pattern, part)
                gather = (
                    f"CALL (chunk) {{ UNWIND chunk AS n MATCH {step} RETURN collect(r) AS rows }}"
                )
                total = self._search_table(
                    pattern.type, f"MATCH {anchor} {CHUNKS} {gather}", **runs
                )
                unexplained -= total * ((pattern.start in labels) + (pattern.end in labels))
                if pattern.size is not None and total > pattern.size:
                    added = counted(total - pattern.size, f"{pattern.type} relationship")
                    self.found.immovable.append(
                        f"{added} added by hand, which cannot be told from Overlace's own"
                    )
        if unexplained:
            self._search_other_relationships(unexplained)

    def _search_other_relationships(self, n_ends: int) -> None:
        """Find the relationships that account for `n_ends` ends at the parts' nodes."""
        patterns: list[Any] = [
            (type_, *ends) for type_, usual in RELATIONSHIPS.items() for ends in usual.ends()
        ]
        patterns += [p[:3] for part in self.parts for p in part.patterns if p.type == PULLED_FROM]
        unlike_ours = """none(ours IN $patterns WHERE type(r) = ours[0]
            AND ours[1] IN labels(startNode(r))
            AND (ours[2] IS NULL OR ours[2] IN labels(endNode(r))))"""
        for part in self.parts:
            for label in part.labels:
                nodes = f"MATCH (x:{label} {{run: $run}})"
                self.relationships_at(nodes, unlike_ours, run=part.run, patterns=patterns)
        for note in self.found.relationships:
            if not note.ours:
                n_ends -= len({end.element_id for end in (note.start, note.end) if end.label})
        if n_ends > 0:
            self.found.immovable.append(
                "relationships of Overlace's own types that were added by hand"
            )


# Continues a query in which `new` is to take a row's annotations, and gives the keys for which the
# new data has other values. Those values win, except that an analyst's name for a node always does.
WITH_CLASHES = """
WITH row, old, new, properties(new) AS written,
    [key IN keys(row.added) WHERE key <> 'name' AND new[key] <> row.added[key]] +
    [key IN keys(row.edits) WHERE NOT coalesce(
        new[key] = row.edits[key], new[key] IS NULL AND row.edits[key] IS NULL)] AS clashes
"""
# The old node gives them up first, in case a constraint of the analyst's wants them unique.
ONTO_NODE = f"""
UNWIND $rows AS row
MATCH (old) WHERE elementId(old) = row.old
MATCH (new) WHERE elementId(new) = row.new
{WITH_CLASHES}
REMOVE old:Overlace{{labels}} SET old:Overlace, old += row.cleared
SET new += row.added SET new += written SET new.name = coalesce(row.added.name, new.name)
SET new:Overlace{{labels}}
RETURN row.number, clashes
"""
ONTO_RELATIONSHIP = f"""
UNWIND $rows AS row
MATCH (a) WHERE elementId(a) = row.start
MATCH (b) WHERE elementId(b) = row.end
MATCH ()-[old]->() WHERE elementId(old) = row.old
{{bind_new}}
{WITH_CLASHES}
SET new += row.added SET new += written DELETE old
RETURN row.number, clashes
"""


def move_annotations(tx: Transaction, found: Annotations, successor: Successor) -> list[str]:
    """Move those whose nodes have successors. Describes any that the new data has no room for."""
    return [
        *_move_node_notes(tx, found.nodes, successor),
        *_move_relationship_notes(tx, found.relationships, successor),
    ]


def _clash(keys: Sequence[str], place: object, edits: Mapping[str, Any]) -> str:
    if any(key in edits for key in keys):
        return f"an edit to {place}, for which the new data has another {' and '.join(keys)}"
    return f"property {', '.join(keys)} on {place}, which the new data sets too"


def _move_node_notes(tx: Transaction, notes: list[NodeNote], successor: Successor) -> Iterator[str]:
    by_labels = defaultdict(list)
    for number, note in enumerate(notes):
        if new := successor(note.node):
            row = {"number": number, "old": note.node.element_id, "new": new, "added": note.added}
            row |= {"edits": note.edits, "cleared": dict.fromkeys([*note.added, VALUE_CHECK])}
            by_labels["".join(f":{quote(label)}" for label in note.labels)].append(row)
    for labels, rows in by_labels.items():
        for number, keys in tx.run(ONTO_NODE.format(labels=labels), rows=rows).values():
            if keys:
                yield _clash(keys, notes[number].node, notes[number].edits)


def _move_relationship_notes(
    tx: Transaction, notes: list[RelationshipNote], successor: Successor
) -> Iterator[str]:
    by_clause: dict[str, list[dict[str, Any]]] = defaultdict(list)
    for number, note in enumerate(notes):
        if (start := successor(note.start)) and (end := successor(note.end)):
            pattern = f"(a)-[new:{quote(note.type)}]->(b)"
            clause = f"MATCH {pattern} WHERE new <> old" if note.ours else f"CREATE {pattern}"
            ids = {"number": number, "old": note.element_id, "start": start, "end": end}
            by_clause[clause].append(ids | {"added": note.added, "edits": note.edits})
    for clause, rows in by_clause.items():
        clashes = dict(tx.run(ONTO_RELATIONSHIP.format(bind_new=clause), rows=rows).values())
        for row in rows:
            note = notes[row["number"]]
            if row["number"] not in clashes:
                yield f"{note} (it is not in the new data)"
            elif keys := clashes[row["number"]]:
                yield _clash(keys, note.place, note.edits)
