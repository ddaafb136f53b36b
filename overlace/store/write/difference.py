"""How new tables differ from the stored ones, and writing just that, in place.

A stored node that has a successor becomes that successor. It keeps its element id, and so all
that analysts have put on it. A relationship is made again if the user's data on it differs.
"""

from collections.abc import Callable, Collection, Mapping, Sequence
from dataclasses import dataclass
from operator import attrgetter
from typing import Any, NamedTuple

import numpy as np
import pandas as pd

from ...analytics._util.arrays import Flags, Ints, marked, pair_keys
from ...analytics._util.progress import progress
from ..annotations import Search
from ..archive import Moved
from ..checksums import VALUE_CHECK
from ..connection import Transaction
from ..own_nodes import attach
from ..read import NODES_BY_ID, RELATIONSHIPS_BY_ID, Snapshot
from ..tables import OWN_NODES, Nodes, Part, Relationships
from ..values import comparable_column
from .batches import Batches, update
from .commit import Write
from .journal import overtaken
from .leftovers import JOURNALS, after_commit, finish_earlier_writes

NONE = np.zeros(0, np.int32)
NODE_ROWS = """
UNWIND range(0, size($table[0]) - 1) AS i MATCH (x) WHERE elementId(x) = $table[0][i] AND x:Overlace
"""
# A journal that asks only for the results on the user's nodes to be brought up to date.
NOTE_WRITE_BACK = """
CREATE (:Overlace:OverlaceWrite
    {network: $name, name: 'unfinished write', token: '', runs: [], write_back: true})
"""


class TableDifference(NamedTuple):
    """The rows in which a stored table and a new one differ. Either table may be missing."""

    old: Any
    new: Any
    removed: Ints  # rows of the old table
    added: Ints  # rows of the new one
    changed: Ints = NONE  # rows of the old table, whose successors have other values
    becomes: Ints = NONE  # those successors

    @property
    def size(self) -> int:
        return len(self.removed) + len(self.added) + len(self.changed)


@dataclass(frozen=True)
class Difference:
    """How one part differs from the stored part of its kind."""

    nodes: Sequence[TableDifference]
    relationships: Sequence[TableDifference]

    @property
    def size(self) -> int:
        return sum(table.size for table in [*self.nodes, *self.relationships])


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
        if before.dtype == after.dtype == float and VALUE_CHECK not in new:
            # These are our own measures, whose last digits depend on the order of a sum.
            same |= np.isclose(before, after, rtol=1e-10, atol=0)
        differs |= ~same.to_numpy(bool)
    return differs


def _all_but(rows: Ints, n_rows: int) -> Ints:
    return np.flatnonzero(~marked(rows, n_rows))


def _compare_rows(old: Any, new: Any, successors: Ints, remade: bool = False) -> TableDifference:
    """`successors` are those of the old rows. With `remade`, a row that differs has none."""
    kept = np.flatnonzero(successors >= 0)
    changed: Ints = kept[_differing(old.properties, new.stored, kept, successors[kept])]
    if remade:
        kept, changed = np.setdiff1d(kept, changed, assume_unique=True), NONE
    removed, added = _all_but(kept, len(old)), _all_but(successors[kept], len(new))
    return TableDifference(old, new, removed, added, changed, successors[changed])


def _compare_nodes(old: Nodes, new: Nodes, successors: Mapping[str, Ints]) -> TableDifference:
    return _compare_rows(old, new, successors[old.label])


def _compare_relationships(
    old: Relationships, new: Relationships, successors: Mapping[str, Ints]
) -> TableDifference:
    starts = successors[old.start][old.starts]
    if old.end == OWN_NODES:
        ends, new_ends = np.split(pd.factorize(np.append(old.ends, new.ends))[0], [len(old)])
    else:
        ends, new_ends = successors[old.end][old.ends], new.ends
    keys = np.where((starts >= 0) & (ends >= 0), pair_keys(starts, ends), -1)
    becomes = pd.Index(pair_keys(new.starts, new_ends)).get_indexer(keys)
    # Measures are simply overwritten. An analyst may have corrected anything else.
    has_measures_only = not new.has_attributes and {*old.properties} == {*new.stored}
    return _compare_rows(old, new, becomes, remade=not has_measures_only)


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
    )


def _relationships(snapshot: Snapshot, old: Relationships, rows: Ints) -> tuple[str, list[Any]]:
    """Cypher that binds `x` to the `i`th of these rows, and the first columns of its `$table`."""
    starts, ends = snapshot.element_ids(old.start)[old.starts[rows]], old.ends[rows]
    if old.end != OWN_NODES:
        ends = snapshot.element_ids(old.end)[ends]
    query = f"""
        UNWIND range(0, size($table[0]) - 1) AS i
        MATCH (a) WHERE elementId(a) = $table[0][i]
        MATCH (b) WHERE elementId(b) = $table[1][i]
        CALL (a, b) {{ MATCH (a)-[x:{old.type}]->(b) RETURN x LIMIT 1 }}
    """
    return query, [starts.tolist(), ends.tolist()]


def removed_relationships(tx: Transaction, snapshot: Snapshot, table: TableDifference) -> list[str]:
    """The element ids of the rows that a table of relationships loses."""
    query, ends = _relationships(snapshot, table.old, table.removed)
    return tx.run(f"{query} RETURN collect(elementId(x))", table=ends).value()[0]


class InPlaceWrite(Write):
    """A write of differences, in one commit. The new parts keep the runs of the old."""

    def run(self, differences: Collection[Difference]) -> Moved:
        self.nodes = [table for one in differences for table in one.nodes]
        self.relationships = [table for one in differences for table in one.relationships]
        with progress(f"Writing {self.name}"):
            self.connection.writing(self._apply)
        if self.write_back:
            with after_commit():
                finish_earlier_writes(self.connection, self.name)
        return self.moved

    def _apply(self, tx: Transaction) -> None:
        if self._lock_version(tx) == self.version_after:  # a repeat, after an answer was lost
            return
        if tx.run(JOURNALS, name=self.name).peek():
            raise overtaken(self.name)
        self._check_version(tx)
        going = [self.old[kind] for kind in self.going]
        search, mover = Search(tx, going, self.dropped, self.change.unverified), self._mover(tx)
        search.on_owners()
        relationships, nodes = self._search_old_rows(search)
        self._add_and_update(search)
        self._move(search, mover)
        if relationships:
            tx.run(f"{RELATIONSHIPS_BY_ID} DELETE x", ids=relationships).consume()
        if nodes:
            ours = f"{NODES_BY_ID} AND x:Overlace"
            search.relationships(f"{ours} MATCH (x)-[r]-()", ids=nodes)
            self._move(search, mover)
            # Without DETACH, a relationship that is added at the last moment fails the commit.
            tx.run(f"{ours} DELETE x", ids=nodes).consume()
        self._complete(tx, mover)
        if self.write_back:
            tx.run(NOTE_WRITE_BACK, name=self.name).consume()

    def _search_old_rows(self, search: Search) -> tuple[list[str], list[str]]:
        """Lock and search the rows that go or change. Returns the relationships and nodes to go."""
        relationships, nodes = [], []
        # Relationships first: an analyst who holds one's lock needs its ends' locks to commit.
        for table in (table for table in self.relationships if len(table.removed)):
            element_ids = removed_relationships(search.tx, self.snapshot, table)
            search.among(table.old.type, element_ids)
            relationships += element_ids
        for table in (table for table in self.nodes if table.old is not None):
            ids = self.snapshot.element_ids(table.old.label)
            search.among(table.old.label, ids[np.append(table.removed, table.changed)].tolist())
            nodes += ids[table.removed].tolist()
        return relationships, nodes

    def _add_and_update(self, search: Search) -> None:
        successors, present = self.change.successors, {}
        sizes = {nodes.label: len(nodes) for part in self.parts for nodes in part.nodes}
        for label, becomes in successors.items():
            present[label] = np.full(sizes.get(label, len(becomes)), None, object)
            present[label][becomes[becomes >= 0]] = self.snapshot.element_ids(label)[becomes >= 0]
        added = {table.new: table.added for table in [*self.nodes, *self.relationships]}
        self.batches = Batches(self.name, self.parts, present, added)
        for batch in self.batches.schedule.in_order():
            self.batches.write(batch, search.tx)
        for table in (table for table in self.nodes if len(table.changed)):
            label = table.old.label
            values = table.new.stored.take(table.becomes)
            outdated = {key for part in search.parts for key in part.keys.get(label, ())}
            ids = self.snapshot.element_ids(label)[table.changed].tolist()
            update(search.tx, NODE_ROWS, [ids], values, outdated - {*values, "network", "run"})
        for table in (table for table in self.relationships if len(table.changed)):
            found = _relationships(self.snapshot, table.old, table.changed)
            update(search.tx, *found, table.new.stored.take(table.becomes))
        # Last, since each node says where its PULLED_FROM leads.
        for table in self.relationships:
            if len(table.added) and table.new.end == OWN_NODES:
                ours = self.batches.element_ids(table.new.start)[table.new.starts[table.added]]
                attach(self.parts[0], table.new.start, ours.tolist(), search.tx)
