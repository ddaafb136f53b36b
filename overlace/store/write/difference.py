"""How new tables differ from the stored ones, and writing just that, in place.

A stored node that has a successor becomes that successor. It keeps its element id, and so all
that analysts have put on it. A relationship that differs in any way is made again.
"""

from __future__ import annotations

from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass
from operator import attrgetter
from typing import Any, NamedTuple

import numpy as np
import pandas as pd

from ...analytics._util.arrays import Flags, Ints, marked, pair_keys
from ..annotations import Search
from ..connection import Transaction
from ..read import NODES_BY_ID, RELATIONSHIPS_BY_ID, Snapshot
from ..schema import PULLED_FROM
from ..tables import Attachments, Nodes, Part, Relationships
from ..values import comparable_column
from .batches import Batches, update_nodes
from .user_nodes import attach

__all__ = ["Difference", "InPlace", "compare", "removed_relationships"]

NONE = np.zeros(0, np.int32)


class TableDifference(NamedTuple):
    """The rows in which a stored table and a new one differ. Either table may be missing."""

    old: Any
    new: Any
    removed: Ints  # rows of the old table
    added: Ints  # rows of the new one
    changed: Ints = NONE  # rows of an old table of nodes, whose successors have other values

    @property
    def size(self) -> int:
        return len(self.removed) + len(self.added) + len(self.changed)


@dataclass(frozen=True)
class Difference:
    """How one part differs from the stored part of its kind."""

    nodes: Sequence[TableDifference]
    relationships: Sequence[TableDifference]
    attachments: Sequence[TableDifference]

    @property
    def size(self) -> int:
        return sum(table.size for table in [*self.nodes, *self.relationships, *self.attachments])


def _differing(old: pd.DataFrame, new: pd.DataFrame, old_rows: Ints, new_rows: Ints) -> Flags:
    """Which pairs of rows have other values. A name is compared through its checksum."""
    differs = np.zeros(len(old_rows), bool)
    for key in {*old, *new} - ({"name"} if "id" in new else set()):
        if key not in old or key not in new:
            only = old[key].take(old_rows) if key in old else new[key].take(new_rows)
            differs |= only.notna().to_numpy()
            continue
        before = old[key].take(old_rows).reset_index(drop=True)
        after = comparable_column(new[key].take(new_rows)).reset_index(drop=True)
        same = before.eq(after).fillna(False) | (before.isna() & after.isna())
        differs |= ~same.to_numpy(bool)
    return differs


def _all_but(rows: Ints, n_rows: int) -> Ints:
    return np.flatnonzero(~marked(rows, n_rows))


def _compare_nodes(old: Nodes, new: Nodes, successors: Mapping[str, Ints]) -> TableDifference:
    kept = np.flatnonzero(successors[old.label] >= 0)
    becomes = successors[old.label][kept]
    changed = kept[_differing(old.properties, new.stored, kept, becomes)]
    return TableDifference(old, new, _all_but(kept, len(old)), _all_but(becomes, len(new)), changed)


def _compare_relationships(
    old: Relationships, new: Relationships, successors: Mapping[str, Ints]
) -> TableDifference:
    starts, ends = successors[old.start][old.starts], successors[old.end][old.ends]
    keys = np.where((starts >= 0) & (ends >= 0), pair_keys(starts, ends), -1)
    becomes = pd.Index(pair_keys(new.starts, new.ends)).get_indexer(keys)
    kept = np.flatnonzero(becomes >= 0)
    kept = kept[~_differing(old.properties, new.stored, kept, becomes[kept])]
    return TableDifference(old, new, _all_but(kept, len(old)), _all_but(becomes[kept], len(new)))


def _compare_attachments(
    old: Attachments, new: Attachments, successors: Mapping[str, Ints]
) -> TableDifference:
    becomes = pd.Index(new.rows).get_indexer(successors[old.label][old.rows])
    kept = np.flatnonzero(becomes >= 0)
    kept = kept[old.element_ids[kept] == new.element_ids[becomes[kept]]]
    return TableDifference(old, new, _all_but(kept, len(old)), _all_but(becomes[kept], len(new)))


def compare(old: Part | None, new: Part | None, successors: Mapping[str, Ints]) -> Difference:
    """`old` is from a snapshot. `successors` gives each of its nodes' new position, or -1."""

    def tables(group: str, name: Callable[[Any], Any], compare_two: Any) -> list[TableDifference]:
        olds, news = ({name(t): t for t in getattr(part, group, ())} for part in (old, new))
        return [
            compare_two(olds[key], news[key], successors)
            if key in olds and key in news
            else TableDifference(
                olds.get(key),
                news.get(key),
                np.arange(len(olds.get(key, ()))),
                np.arange(len(news.get(key, ()))),
            )
            for key in olds | news
        ]

    return Difference(
        tables("nodes", attrgetter("label"), _compare_nodes),
        tables("relationships", attrgetter("type", "start", "end"), _compare_relationships),
        tables("attachments", attrgetter("label"), _compare_attachments),
    )


def removed_relationships(
    tx: Transaction, snapshot: Snapshot, table: TableDifference
) -> tuple[str, list[str]]:
    """The type and the element ids of the rows that a table of relationships loses."""
    old, rows = table.old, table.removed
    if isinstance(old, Attachments):
        type_, ends = PULLED_FROM, [snapshot.element_ids(old.label)[old.rows], old.element_ids]
    else:
        type_, ends = old.type, [snapshot.element_ids(old.start)[old.starts]]
        ends.append(snapshot.element_ids(old.end)[old.ends])
    query = f"""
        UNWIND range(0, size($ends[0]) - 1) AS i
        MATCH (a) WHERE elementId(a) = $ends[0][i]
        MATCH (b) WHERE elementId(b) = $ends[1][i]
        CALL (a, b) {{ MATCH (a)-[r:{type_}]->(b) RETURN r LIMIT 1 }}
        RETURN collect(elementId(r))
    """
    return type_, tx.run(query, ends=[side[rows].tolist() for side in ends]).value()[0]


class InPlace:
    """Applies differences in one transaction. `parts` have the runs of those that they replace."""

    def __init__(
        self,
        name: str,
        parts: Sequence[Part],
        differences: Sequence[Difference],
        snapshot: Any,  # None only where nothing is stored, and so nothing is asked of it
        successors: Mapping[str, Ints],
    ) -> None:
        self.parts, self.differences = parts, differences
        self.snapshot, self.successors = snapshot, successors
        sizes = {nodes.label: len(nodes) for part in parts for nodes in part.nodes}
        present = {}
        for label, becomes in successors.items():
            present[label] = np.full(sizes.get(label, len(becomes)), None, object)
            present[label][becomes[becomes >= 0]] = snapshot.element_ids(label)[becomes >= 0]
        tables = [table for one in differences for table in [*one.nodes, *one.relationships]]
        self.batches = Batches(name, parts, present, {table.new: table.added for table in tables})

    def _tables(self, group: str) -> list[TableDifference]:
        return [table for one in self.differences for table in getattr(one, group) if table.size]

    def apply(self, search: Search, move: Callable[[], None]) -> None:
        """Write in the search's transaction. `move` deals with the notes that it has found."""
        tx, removed_nodes, removed = search.tx, [], []
        # Relationships first: an analyst who holds one's lock needs its ends' locks to commit.
        for table in [*self._tables("relationships"), *self._tables("attachments")]:
            if len(table.removed):
                type_, element_ids = removed_relationships(tx, self.snapshot, table)
                search.among(type_, element_ids)
                removed += element_ids
        for table in (table for table in self._tables("nodes") if table.old is not None):
            ids = self.snapshot.element_ids(table.old.label)
            search.among(table.old.label, ids[np.append(table.removed, table.changed)].tolist())
            removed_nodes += ids[table.removed].tolist()

        self._add_and_update(search)
        move()
        _delete(tx, RELATIONSHIPS_BY_ID, removed)
        if removed_nodes:
            search.relationships(
                f"{NODES_BY_ID} AND x:Overlace MATCH (x)-[r]-()", ids=removed_nodes
            )
            move()
            # Without DETACH, a relationship that is added at the last moment fails the commit.
            _delete(tx, f"{NODES_BY_ID} AND x:Overlace", removed_nodes)

    def _add_and_update(self, search: Search) -> None:
        for batch in self.batches.schedule.in_order():
            self.batches.write(search.tx, batch)
        for table in (table for table in self._tables("nodes") if len(table.changed)):
            label = table.old.label
            values = table.new.stored.take(self.successors[label][table.changed])
            outdated = {key for part in search.parts for key in part.keys.get(label, ())}
            ids = self.snapshot.element_ids(label)[table.changed].tolist()
            update_nodes(search.tx, ids, values, sorted(outdated - {*values, "network", "run"}))
        # Last, since each node says where its PULLED_FROM leads.
        for table in (table for table in self._tables("attachments") if len(table.added)):
            ours = self.batches.element_ids(table.new.label)[table.new.rows[table.added]]
            attach(search.tx, ours.tolist(), self.parts[0], table.new.label)


def _delete(tx: Transaction, rows: str, element_ids: list[str]) -> None:
    if element_ids:
        tx.run(f"{rows} DELETE x", ids=element_ids).consume()
