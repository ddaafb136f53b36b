"""Finding what analysts have added to or changed on Overlace's nodes and relationships.

What a write finds is locked, by a SET that changes nothing, so it stays as it is until it is moved.
"""

from __future__ import annotations

from collections.abc import Collection, Mapping, Sequence
from dataclasses import dataclass, field
from functools import partial
from typing import Any, NamedTuple

from ..analytics.core.result import counted
from .catalog import IMPLIED_KEYS, StoredPart, merged_keys
from .checksums import BLANK, UNCHECKED, VALUE_CHECK, added_properties, annotated_ids, value_check
from .connection import Connection, Transaction, joined
from .read import CHUNKS, NODES_BY_ID, RELATIONSHIPS_BY_ID, match
from .schema import (
    ARCHIVE,
    ARCHIVED_BECAME,
    ARCHIVED_LINK,
    CHANGE,
    NODES,
    PULLED_FROM,
    RELATIONSHIPS,
)

__all__ = ["End", "Note", "Search", "watched_among"]

# The locks are taken through keys without an index on these labels, which are cheap to set.
LOCKED_NODES = f"{NODES_BY_ID} SET x.network = x.network WITH collect(x) AS rows"
LOCKED_RELATIONSHIPS = f"{RELATIONSHIPS_BY_ID} SET x.run = x.run WITH collect(x) AS rows"
OWNERS = ("OverlaceNetwork", "OverlaceAnalysis")
KEYS_OUTSIDE_RUNS = {
    label: ["id", "name", *NODES[label].keys, *IMPLIED_KEYS] for label in (ARCHIVE, CHANGE)
}


class End(NamedTuple):
    """A node. `label` is set only if the node belongs to a part that is being replaced."""

    element_id: str
    label: str | None
    id: Any
    name: Any

    def __str__(self) -> str:
        return f"{self.label or 'node'} {self.name or self.id or self.element_id!r}"


class Note(NamedTuple):
    """All that analysts have done to one node or relationship, or a relationship of theirs."""

    element_id: str
    table: str  # the label or the type
    ends: tuple[End, ...]  # the node itself, or a relationship's start and end
    values: Mapping[str, Any]  # all of its properties
    added: Mapping[str, Any]
    edited: Sequence[str] = ()  # all the keys that Overlace wrote, if one has another value now
    labels: Sequence[str] = ()
    is_ours: bool = True  # whether Overlace writes such a relationship itself

    @property
    def place(self) -> str:
        return (
            str(self.ends[0])
            if len(self.ends) == 1
            else "{} from {} to {}".format(self.table, *self.ends)
        )

    def __str__(self) -> str:
        what = [f"label {label}" for label in self.labels]
        what += [f"property {key}" for key in self.added if not key.startswith("overlace_")]
        if self.edited or len(what) < len(self.labels) + len(self.added):
            what.append("an edited value")
        if what and self.is_ours:
            return f"{', '.join(what)} on {self.place}"
        return f"relationship {self.place}"


def _end(node: str) -> str:
    """Cypher for the fields of an `End`."""
    going = f"CASE WHEN {node}:{'|'.join(OWNERS)} THEN $dropped ELSE $going END"
    label = f"[label IN labels({node}) WHERE label IN {[*NODES, *OWNERS]}][0]"
    if_going = f"CASE WHEN {node}:Overlace AND {node}.run IN {going} THEN {label} END"
    return f"[elementId({node}), {if_going}, {node}.id, {node}.name]"


def _is_node(table: str) -> bool:
    return table in NODES or table in OWNERS


@dataclass
class Search:
    """A search for annotations on `parts`, which are about to be replaced or `dropped` for good.

    Tables in `unverified` have no checksums, and are known to hold an edit somewhere. All of
    their values count as edited.
    """

    tx: Transaction
    parts: Sequence[StoredPart]
    dropped: Sequence[StoredPart] = ()
    unverified: Collection[str] = ()
    # By whether it is on a node, and its element id.
    notes: dict[tuple[bool, str], Note] = field(default_factory=dict)
    # Relationships of our own types that were added by hand. They show only in the counts.
    surplus: list[str] = field(default_factory=list)
    unexplained: list[str] = field(default_factory=list)

    def __post_init__(self) -> None:
        self._keys = merged_keys([KEYS_OUTSIDE_RUNS, *(part.keys for part in self.parts)])

    def take(self) -> list[Note]:
        """The notes that were found since the last call, those on nodes first."""
        notes, self.notes = self.notes, {}
        return sorted(notes.values(), key=lambda note: len(note.ends))

    def _run(self, query: str, **parameters: Any) -> Any:
        runs = {"going": self.parts, "dropped": self.dropped}
        return self.tx.run(query, parameters, **{k: [p.run for p in v] for k, v in runs.items()})

    def among(self, table: str, element_ids: Sequence[str]) -> None:
        """Lock these nodes of a label, or relationships of a type, and search them."""
        if len(element_ids):
            rows = LOCKED_NODES if _is_node(table) else LOCKED_RELATIONSHIPS
            self._search_table(table, rows, ids=list(element_ids))

    def _search_table(self, table: str, rows: str, **parameters: Any) -> int:
        """Search the lists that the Cypher `rows` binds to that name. Returns their total size."""
        ours = [] if table in self.unverified else self._keys[table]  # so that every row is taken
        ids, total = annotated_ids(partial(self._run, **parameters), rows, ours, _is_node(table))
        self.take_notes(table, ids)
        return total

    def take_notes(self, table: str, element_ids: Sequence[str], by_hand: bool = False) -> None:
        """Lock and describe these rows. If they may have been made `by_hand`, bare ones count."""
        if not element_ids:
            return
        ours, is_node = self._keys[table], _is_node(table)
        rows = LOCKED_NODES if is_node else LOCKED_RELATIONSHIPS
        ends = _end("x") if is_node else f"{_end('startNode(x)')}, {_end('endNode(x)')}"
        row = f"[elementId(x), [{ends}], properties(x), {'labels(x)' if is_node else '[]'}]"
        [found] = self._run(f"{rows} RETURN [x IN rows | {row}]", ids=element_ids).value()
        for element_id, nodes, values, labels in found:
            skipped = [*UNCHECKED, *values.get(BLANK, "").splitlines()]
            written = [key for key in ours if key not in skipped]
            check = value_check((key, values.get(key)) for key in written)
            is_edited = table in self.unverified or values.get(VALUE_CHECK, check) != check
            note = Note(
                element_id,
                table,
                tuple(End(*node) for node in nodes),
                values,
                added_properties(values, ours),
                written if is_edited else (),
                sorted(set(labels) - {"Overlace", table}),
            )
            if note.labels or note.added or note.edited or by_hand:
                self.notes.setdefault((is_node, element_id), note)

    def relationships(self, found: str, **parameters: Any) -> int:
        """Take the relationships that the Cypher `found` binds to `r` for analysts' own.
        Returns how many of their ends are going."""
        query = (
            f"{found} WITH DISTINCT r SET r.run = r.run "
            f"RETURN elementId(r), type(r), {_end('startNode(r)')}, {_end('endNode(r)')}, "
            "properties(r)"
        )
        n_ends = 0
        for element_id, type_, start, end, values in self._run(query, **parameters):
            ends = End(*start), End(*end)
            note = Note(element_id, type_, ends, values, values, is_ours=False)
            if type_ == ARCHIVED_LINK:  # it stands for one of ours, which may have come back
                added = {k: v for k, v in values.items() if not k.startswith("overlace_")}
                note = Note(element_id, values["overlace_type"], ends, values, added)
            n_ends += len({end.element_id for end in ends if end.label in NODES})
            self.notes[False, element_id] = note
        return n_ends

    def on_owners(self) -> None:
        """Search the OverlaceNetwork or OverlaceAnalysis nodes of the parts that go for good."""
        for part in self.dropped:
            label = OWNERS["kind" in part.properties]
            self._keys[label] = [*part.layout["keys"], "revision"]
            owner = f"MATCH (x:{label} {{run: $run}}) SET x.network = x.network WITH x"
            self._search_table(label, f"{owner} WITH collect(x) AS rows", run=part.run)
            theirs = "MATCH (x)-[r]-() WHERE NOT (r:ANALYSIS_OF AND startNode(r):Overlace)"
            self.relationships(f"{owner} {theirs}", run=part.run)

    def outside_runs(self, label: str, element_ids: Sequence[str]) -> None:
        """Search events, or archived nodes, with all their relationships."""
        if element_ids:
            self.among(label, element_ids)
            self.relationships(f"{NODES_BY_ID} MATCH (x)-[r]-()", ids=list(element_ids))

    def everywhere(self, network_run: str | None) -> None:
        """Search all nodes and relationships of the parts. `network_run` is their entities' run."""
        labels = [label for part in self.parts for label in part.labels]
        n_ends = 0  # of relationships at these nodes, less those of our own tables
        for part in self.parts:
            runs = {"run": part.run, "network_run": network_run}
            for label in part.labels:
                nodes = f"MATCH (n:{label} {{run: $run}})"
                self._search_table(label, f"{nodes} {CHUNKS} WITH chunk AS rows", **runs)
                n_ends += self._run(f"{nodes} RETURN sum(COUNT {{ (n)--() }})", **runs).value()[0]
            for pattern in part.patterns:
                anchor, step, _ = match(pattern, part)
                rows = (
                    f"CALL (chunk) {{ UNWIND chunk AS n MATCH {step} RETURN collect(r) AS rows }}"
                )
                total = self._search_table(pattern.type, f"MATCH {anchor} {CHUNKS} {rows}", **runs)
                n_ends -= total * ((pattern.start in labels) + (pattern.end in labels))
                if pattern.size is not None and total > pattern.size:
                    added = counted(total - pattern.size, f"{pattern.type} relationship")
                    self.surplus.append(f"{added} added by hand")
        if (n_ends or self.surplus) and n_ends > self._search_other_relationships():
            self.unexplained.append("relationships of Overlace's own types, added by hand")

    def _search_other_relationships(self) -> int:
        """Find those at the parts' nodes that we cannot have written, and count their ends."""
        patterns: list[Any] = [
            (type_, *ends) for type_, usual in RELATIONSHIPS.items() for ends in usual.ends()
        ]
        patterns += [p[:3] for part in self.parts for p in part.patterns if p.type == PULLED_FROM]
        unlike_ours = """none(ours IN $patterns WHERE type(r) = ours[0]
                AND ours[1] IN labels(startNode(r))
                AND (ours[2] IS NULL OR ours[2] IN labels(endNode(r))))
            OR (endNode(r):Overlace AND startNode(r).network <> endNode(r).network)
            OR (r:DEPENDENCE AND r.run IS NULL)"""
        nodes = " UNION ALL ".join(
            f"MATCH (x:{label}) WHERE x.run IN $going RETURN x"
            for label in {label for part in self.parts for label in part.labels}
        )
        found = f"CALL () {{ {nodes} }} MATCH (x)-[r]-() WHERE {unlike_ours}"
        return self.relationships(found, patterns=patterns)


def watched_among(
    connection: Connection, part: StoredPart, label: str, element_ids: Sequence[str]
) -> set[str]:
    """Those of a part's nodes that have an annotation, or a relationship of an analyst's."""

    def run(query: str, **parameters: Any) -> Any:
        return connection.rows(query, {"ids": list(element_ids), **parameters})

    if not len(element_ids):
        return set()
    rows = f"{NODES_BY_ID} WITH collect(x) AS rows"
    ours = "|".join([*RELATIONSHIPS, PULLED_FROM, ARCHIVED_BECAME])
    related = run(
        f"{rows} RETURN [x IN rows WHERE EXISTS {{ (x)-[:!({ours})]-() }} | elementId(x)]"
    )
    return {*annotated_ids(run, rows, part.keys[label], is_node=True)[0], *joined(related, 1)[0]}
