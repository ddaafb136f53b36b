"""Finding what analysts have added to or changed on Overlace's nodes and relationships.

Writes move what they find, the history puts it first, and an export takes it along.
"""

from collections.abc import Collection, Mapping, Sequence
from dataclasses import dataclass, field
from functools import partial
from typing import Any, NamedTuple

from ..analytics.core.result import counted
from .catalog import IMPLIED_KEYS, StoredPart, merged_keys
from .checksums import BLANK, UNCHECKED, VALUE_CHECK, added_properties, annotated_ids, value_check
from .connection import Transaction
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
        if len(self.ends) == 1:
            return str(self.ends[0])
        return f"{self.table} from {self.ends[0]} to {self.ends[1]}"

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
    locks: bool = True  # whether what is found must stay as it is until the transaction ends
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

    def take_analysts(self) -> list[Note]:
        """The same, without the links that the archive itself has made."""
        return [note for note in self.take() if note.table != ARCHIVED_BECAME]

    def _lock(self, value: str) -> str:
        """A SET that changes nothing takes a lock. A key without an index is cheap to set."""
        return f"SET {value} = {value}" if self.locks else ""

    def _listed(self, table: str) -> str:
        """Cypher that binds `rows` to the nodes or relationships with the element ids `$ids`."""
        rows, key = (
            (NODES_BY_ID, "x.network") if _is_node(table) else (RELATIONSHIPS_BY_ID, "x.run")
        )
        return f"{rows} {self._lock(key)} WITH collect(x) AS rows"

    def _run(self, query: str, **parameters: Any) -> Any:
        runs = {"going": self.parts, "dropped": self.dropped}
        return self.tx.run(query, parameters, **{k: [p.run for p in v] for k, v in runs.items()})

    def among(self, table: str, element_ids: Sequence[str]) -> None:
        """Search these nodes of a label, or relationships of a type."""
        if len(element_ids):
            self._search_table(table, self._listed(table), ids=list(element_ids))

    def _search_table(self, table: str, rows: str, **parameters: Any) -> int:
        """Search the lists that the Cypher `rows` binds to that name. Returns their total size."""
        ours = [] if table in self.unverified else self._keys[table]  # so that every row is taken
        ids, total = annotated_ids(partial(self._run, **parameters), rows, ours, _is_node(table))
        self.take_notes(table, ids)
        return total

    def take_notes(self, table: str, element_ids: Sequence[str], by_hand: bool = False) -> None:
        """Describe these rows. If they may have been made `by_hand`, bare ones count."""
        if not element_ids:
            return
        ours, is_node, rows = self._keys[table], _is_node(table), self._listed(table)
        at = _end("x") if is_node else f"{_end('startNode(x)')}, {_end('endNode(x)')}"
        row = f"[elementId(x), [{at}], properties(x), {'labels(x)' if is_node else '[]'}]"
        [found] = self._run(f"{rows} RETURN [x IN rows | {row}]", ids=element_ids).value()
        for element_id, nodes, values, labels in found:
            skipped = [*UNCHECKED, *values.get(BLANK, "").splitlines()]
            written = [key for key in ours if key not in skipped]
            check = value_check((key, values.get(key)) for key in written)
            is_edited = table in self.unverified or values.get(VALUE_CHECK, check) != check
            added, edited = added_properties(values, ours), written if is_edited else ()
            ends, labels = tuple(map(End._make, nodes)), sorted({*labels} - {"Overlace", table})
            note = Note(element_id, table, ends, values, added, edited, labels)
            if note.labels or note.added or note.edited or by_hand:
                self.notes.setdefault((is_node, element_id), note)

    def relationships(self, found: str, **parameters: Any) -> int:
        """Take the relationships that the Cypher `found` binds to `r` for analysts' own.
        Returns how many of their ends are going."""
        query = (
            f"{found} WITH DISTINCT r {self._lock('r.run')} "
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
            label = "OverlaceAnalysis" if "kind" in part.properties else "OverlaceNetwork"
            self._keys[label] = [*part.layout["keys"], "revision"]
            owner = f"MATCH (x:{label} {{run: $run}}) {self._lock('x.network')} WITH x"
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


def watched_among(part: StoredPart, label: str, ids: list[str], tx: Transaction) -> set[str]:
    """Those of these element ids whose nodes have an annotation, or an analyst's relationship."""
    search, ours = Search(tx, [part], locks=False), "|".join([*RELATIONSHIPS, PULLED_FROM])
    search.among(label, ids)
    search.relationships(f"{NODES_BY_ID} MATCH (x)-[r:!({ours})]-()", ids=ids)
    return {end.element_id for note in search.take_analysts() for end in note.ends} & {*ids}
