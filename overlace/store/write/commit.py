"""What every write does in the commit that makes it visible, whichever route it takes.

It checks the version, moves annotations, adds to the history and brings the catalog up to date.
"""

import secrets
from collections.abc import Callable, Collection, Mapping, Sequence
from dataclasses import dataclass, field, replace
from datetime import UTC, datetime
from typing import Any

import numpy as np
import pandas as pd

from ...analytics._util.arrays import Ints
from ...analytics.core.errors import StoreError, option
from ...analytics.core.result import counted
from ..annotations import End, Search
from ..archive import Fate, Moved, Mover
from ..catalog import StoredPart, merged_keys, owner_properties
from ..connection import Connection, Transaction
from ..old_formats import ADOPT_CHANGES
from ..own_nodes import check_write_back
from ..read import NODES_BY_ID, RELATIONSHIPS_BY_ID
from ..schema import ARCHIVE, ARCHIVED_LINK, CHANGE, CHANGES, FORMAT, NETWORK
from ..tables import Part
from .batches import Batches
from .journal import Lock, overtaken

NETWORK_NODE = "(n:OverlaceNetwork {name: $name})"
LOCK_VERSION = f"MATCH {NETWORK_NODE} SET n.name = n.name RETURN n.runs, n.revision"
SET_NETWORK = f"MERGE {NETWORK_NODE} SET n:Overlace, n += $properties"
SET_ANALYSIS = """
MATCH (n:OverlaceNetwork {name: $name})
MERGE (n)<-[:ANALYSIS_OF]-(a:Overlace:OverlaceAnalysis {kind: $properties.kind})
SET a += $properties
"""
DELETE_OWNERS = "MATCH (n:OverlaceNetwork|OverlaceAnalysis) WHERE n.run IN $runs DETACH DELETE n"
ARCHIVED_LINKS = f"MATCH (x)-[r:{ARCHIVED_LINK}]->(y) WHERE x.network = $name"
RETURNED_LINKS = f"""{ARCHIVED_LINKS} AND EXISTS {{
    (x)-[ours]-(y) WHERE type(ours) = r.overlace_type AND (ours:LINKED OR startNode(ours) = x) }}"""
ADD_EVENTS = f"""
UNWIND $events AS event CREATE (c:Overlace:{CHANGE} {{network: $name, date: $date}}) SET c += event
"""
MOST_EVENTS = 100_000  # in a network's history; the oldest go, unless they are annotated
OLDEST_EVENTS = f"""
WITH 1 AS one WHERE COUNT {{ (:{CHANGE}) }} > $kept
MATCH (c:{CHANGE} {{network: $name}}) RETURN elementId(c) ORDER BY c.date DESC, c.id SKIP $kept
"""
RECORDS = {ARCHIVE: "archive", CHANGE: "history"}


@dataclass(frozen=True)
class Change:
    """New parts, which replace any of their kinds, or else things to drop.

    If the network is replaced or dropped, so are all of its analyses. Annotations that have no
    place in the new parts are archived. A drop is refused if it would lose any, unless forced.
    """

    parts: Sequence[Part] = ()
    dropped: Sequence[str] = ()  # kinds, and the labels ARCHIVE and CHANGE
    force: bool = False
    # By label: for each row of the writer's snapshot, its position in the new tables, or -1.
    successors: Mapping[str, Ints] = field(default_factory=dict)
    fate: Callable[[str, int], Fate] = lambda label, row: Fate()  # of a row that has no successor
    # By the element id of an archived node, the node that takes its annotations back: an element
    # id, or a label and a position in the new tables.
    returns: Mapping[str, str | tuple[str, int]] = field(default_factory=dict)
    events: Sequence[Mapping[str, Any]] = ()  # the properties of those to add to the history
    unverified: Collection[str] = ()  # as for `Search`
    leftovers: Sequence[StoredPart] = ()  # runs without a place in the catalog, which go too


@dataclass
class Write:
    """One write. The kinds `going` are replaced or dropped; of those, `kept` keep their runs."""

    connection: Connection
    lock: Lock
    snapshot: Any  # a Snapshot; None where nothing is stored, and so nothing is asked of it
    change: Change
    going: Sequence[str]
    kept: Collection[str]
    batches: Batches = field(init=False)

    def __post_init__(self) -> None:
        change, stored = self.change, self.snapshot and self.snapshot.stored
        self.name, self.moved = self.lock.name, Moved()
        self.old = stored.parts if stored else {}
        self.is_drop = not (change.parts or change.returns)
        self.parts = [
            replace(part, run=self.old[part.kind].run) if part.kind in self.kept else part
            for part in change.parts
        ]
        self.owners = {part.kind: owner_properties(self.name, part) for part in self.parts}
        ending = [kind for kind in self.old if kind in self.going or kind == CHANGES]
        self.dropped = [self.old[kind] for kind in ending if kind not in self.owners]
        self.dropped += change.leftovers
        runs = [part.run for kind, part in self.old.items() if kind not in ending]
        runs += [part.run for part in self.parts]
        self.version_before: Any = stored.version if stored else ([], None)
        self.version_after = runs, secrets.token_hex(6) if runs else None
        was_written_back = bool(stored and stored.network.properties.get("write_back"))
        self.write_back = was_written_back or "write_back" in self.owners.get(NETWORK, ())
        if self.write_back and not was_written_back:
            check_write_back(self.connection, self.name)
        self._rows: dict[str, pd.Index] = {}  # by label, the snapshot's element ids

    def _lock_version(self, tx: Transaction) -> tuple[list[str], str | None]:
        """The network's version as it is now, locked until this transaction ends."""
        found = tx.run(LOCK_VERSION, name=self.name).values()
        return (found[0][0], found[0][1]) if found else ([], None)

    def _check_version(self, tx: Transaction) -> None:
        if self._lock_version(tx) != self.version_before:
            raise overtaken(self.name)

    def _complete(self, tx: Transaction, mover: Mover) -> None:
        """The end of the commit that makes the change visible."""
        if CHANGES in self.old:
            tx.run(ADOPT_CHANGES, name=self.name, run=self.old[CHANGES].run).consume()
        if self.is_drop:
            mover.lost += self._drop_outside_runs(tx)
        elif self.snapshot:
            self._take_back(mover)
        self._refuse_to_lose(mover.lost)  # only now, so that all are listed; it undoes the rest
        if self.change.events:
            events = list(self.change.events)
            tx.run(ADD_EVENTS, name=self.name, events=events, date=datetime.now(UTC)).consume()
            self._trim_history(tx)
        self._write_owners(tx)
        self.moved = mover.moved

    def _trim_history(self, tx: Transaction) -> None:
        if oldest := tx.run(OLDEST_EVENTS, name=self.name, kept=MOST_EVENTS).value():
            search = Search(tx, [])
            search.outside_runs(CHANGE, oldest)
            annotated = {end.element_id for note in search.take() for end in note.ends}
            tx.run(f"{NODES_BY_ID} DELETE x", ids=list(set(oldest) - annotated)).consume()

    def _take_back(self, mover: Mover) -> None:
        """Move annotations out of the archive, to the nodes and relationships that are back."""
        search, ids = Search(mover.tx, []), list(self.change.returns)
        if ids:
            named = mover.tx.run(f"{NODES_BY_ID} RETURN x.overlace_label, x.name", ids=ids)
            mover.moved.restored += [f"{label} {name!r}" for label, name in named]
            search.outside_runs(ARCHIVE, ids)
            mover.move(search.take_analysts())
            mover.tx.run(f"{NODES_BY_ID} DETACH DELETE x", ids=ids).consume()
        search.relationships(RETURNED_LINKS, name=self.name)
        mover.move(search.take())

    def _drop_outside_runs(self, tx: Transaction) -> list[str]:
        """Delete the archive or the history. Returns the annotations that were there, in words."""
        lost = []
        for label in (label for label in RECORDS if label in self.change.dropped):
            nodes, search = f"MATCH (x:{label} {{network: $name}})", Search(tx, [])
            if not self.change.force:
                ids = tx.run(f"{nodes} RETURN elementId(x)", name=self.name).value()
                search.outside_runs(label, ids)
            if label == ARCHIVE:
                search.relationships(ARCHIVED_LINKS, name=self.name)
                tx.run(f"{ARCHIVED_LINKS} DELETE r", name=self.name).consume()
            lost += [f"{note}, in the {RECORDS[label]}" for note in search.take_analysts()]
            tx.run(f"{nodes} DETACH DELETE x", name=self.name).consume()
        return lost

    def _write_owners(self, tx: Transaction) -> None:
        """Each owner stays the same node, with what analysts have put on it."""
        if self.dropped:
            tx.run(DELETE_OWNERS, runs=[part.run for part in self.dropped]).consume()
        owners = {
            kind: dict.fromkeys(self.old[kind].layout["keys"] if kind in self.old else ()) | owner
            for kind, owner in self.owners.items()
        }
        runs, revision = self.version_after
        if runs:
            own = owners.pop(NETWORK, {}) | {"runs": runs, "revision": revision, "format": FORMAT}
            tx.run(SET_NETWORK, name=self.name, properties=own).consume()
        for properties in owners.values():
            tx.run(SET_ANALYSIS, name=self.name, properties=properties).consume()

    def _old_row(self, end: End) -> int:
        """A node's row in the snapshot, or -1 if the snapshot does not have it."""
        if not (self.snapshot and end.label) or end.label not in self.change.successors:
            return -1
        if end.label not in self._rows:
            self._rows[end.label] = pd.Index(self.snapshot.element_ids(end.label), dtype=object)
        return int(self._rows[end.label].get_indexer([end.element_id])[0])

    def _successor(self, end: End) -> str | None:
        if (target := self.change.returns.get(end.element_id)) is not None:
            return target if isinstance(target, str) else self._new_node(*target)
        if end.label is None:
            return end.element_id
        if (row := self._old_row(end)) >= 0:
            position = self.change.successors[end.label][row]
            return self._new_node(end.label, position) if position >= 0 else None
        # A leftover analysis is not in the snapshot. Its ids come from members, so they still
        # mean the same if the network stays.
        if self.snapshot and (NETWORK not in self.going or NETWORK in self.kept):
            for nodes in (n for part in self.parts for n in part.nodes if n.label == end.label):
                for position in np.flatnonzero(nodes.properties["id"] == end.id).tolist():
                    return self._new_node(end.label, position)
        return None

    def _new_node(self, label: str, position: int) -> str:
        return self.batches.element_ids(label)[position]

    def _fate(self, end: End) -> Fate:
        row = self._old_row(end)
        return self.change.fate(str(end.label), row) if row >= 0 else Fate()

    def _mover(self, tx: Transaction) -> Mover:
        keys = merged_keys(StoredPart(owner).keys for owner in self.owners.values())
        return Mover(tx, keys, self._successor, self._fate, self._new_node)

    def _move(self, search: Search, mover: Mover) -> None:
        """Move the notes that a search has found. A drop has nowhere to move them."""
        mover.lost += search.unexplained
        if not self.is_drop:
            mover.move(search.take())
            return
        ids = [note.element_id for note in search.notes.values() if len(note.ends) == 2]
        mover.lost += [*map(str, search.take_analysts()), *search.surplus]
        search.tx.run(f"{RELATIONSHIPS_BY_ID} DELETE x", ids=ids).consume()

    def _refuse_to_lose(self, lost: list[str]) -> None:
        if lost and not self.change.force:
            listed = sorted(lost)[:20]
            if len(lost) > len(listed):
                listed.append(f"and {len(lost) - len(listed):,} more")
            refusal = (
                f"This would lose {counted(len(lost), 'annotation')} in {self.name!r}, so nothing "
                f"was changed. Use {option('force', True)} to go ahead."
            )
            raise StoreError("\n  ".join([refusal, *listed]))
