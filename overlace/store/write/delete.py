"""Deleting whole runs in batches, and sparing what analysts have put on them.

Annotations are moved before a deletion starts, but an analyst may add more at any moment. So each
node and relationship is locked, checked and only then deleted. With no `keys`, all of it goes.
"""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import partial
from itertools import compress
from typing import Any, NamedTuple

import numpy as np
import pyarrow as pa

from ...analytics._util.arrays import Rows
from ..catalog import OurKeys
from ..checksums import BOOKKEEPING, VALUE_CHECK, added_to, checked_columns, edited, renamed
from ..connection import Transaction
from ..read import CHUNKS, NODES_BY_ID, RELATIONSHIPS_BY_ID
from ..schema import ENTITY, NODES, NODES_OF_RUNS, ORPHAN, PULLED_FROM, RELATIONSHIPS
from .batches import Schedule
from .journal import Advance, Journal

PAGE = 2_000_000  # relationships that the server holds at once; more wait for another listing

# A chunk of nodes, and their relationships, each with the place of its `n` and its other end `m`.
LISTING = """
CALL (chunk) {{
    UNWIND range(0, size(chunk) - 1) AS place WITH place, chunk[place] AS n MATCH {}
    WITH r, place, m LIMIT $page
    RETURN collect(r) AS found, collect(place) AS places, collect(m) AS others
}}
UNWIND range(0, size(found), 50000) AS first
RETURN [n IN CASE first WHEN 0 THEN chunk ELSE [] END | elementId(n)],
    [r IN found[first..first + 50000] | elementId(r)], places[first..first + 50000],
    [m IN others[first..first + 50000] | elementId(m)]
"""
# A relationship belongs to the run of its end, and a PULLED_FROM to that of its start.
AT_OWN_NODES = f"{NODES_OF_RUNS} {CHUNKS}" + LISTING.format(
    f"""(n)-[r]-(m) WHERE CASE
        WHEN $theirs_too THEN true
        WHEN endNode(r) = n THEN r:{"|".join(RELATIONSHIPS)} AND m:Overlace
        ELSE r:{PULLED_FROM} END"""
)
# Only dependences have a run of their own, as they join entities that may stay.
AT_STAYING_NODES = (
    f"WITH 1 AS one WHERE COUNT {{ ()-[:DEPENDENCE]->() }} > 0 "
    f"MATCH (n:{ENTITY} {{run: $staying}}) {CHUNKS}"
    + LISTING.format("(n)-[r:DEPENDENCE]->(m) WHERE r.run IN $runs")
)

OUR_RELATIONSHIP_KEYS = "coalesce($keys[type(x)], keys(x))"
OUR_NODE_KEYS = "coalesce($keys[[l IN labels(x) WHERE l <> 'Overlace'][0]], keys(x))"
# Element ids are reused once the lock is lost, so the run is checked again. SET takes the lock.
# A relationship with a checksum is returned, since only Python can tell whether it was edited.
DELETE_RELATIONSHIPS = f"""
UNWIND $relationships AS key MATCH (a)-[x]->(b) WHERE elementId(x) = key
    AND (b.run IN $runs OR a.run IN $runs OR x.run IN $runs)
SET x.run = x.run
WITH x, {OUR_RELATIONSHIP_KEYS} AS ours WHERE $forced OR NOT {added_to("x", "ours", False)}
WITH x, NOT $forced AND x.{VALUE_CHECK} IS NOT NULL AS checked
WITH collect(CASE WHEN checked THEN x END) AS rows,
    collect(CASE WHEN NOT checked THEN x END) AS bare
FOREACH (x IN bare | DELETE x)
RETURN [x IN rows | elementId(x)], {checked_columns("rows", OUR_RELATIONSHIP_KEYS)}, size(bare)
"""
# The SET is of a key without an index: calendar releases would go on finding the deleted node.
LOCK_BARE_NODES = f"""
UNWIND range(0, size($nodes) - 1) AS place
MATCH (x) WHERE elementId(x) = $nodes[place] AND x.run IN $runs
SET x.network = x.network
WITH place, x, {OUR_NODE_KEYS} AS ours
WHERE COUNT {{ (x)--() }} = 0 AND ($forced OR NOT {added_to("x", "ours", True)})
WITH collect(place) AS places, collect(x) AS rows
RETURN places, {checked_columns("rows", OUR_NODE_KEYS)}
"""
MAKE_ORPHANS = f"""
{NODES_OF_RUNS} WITH n LIMIT 10000
REMOVE n:Overlace:{":".join(NODES)},
    {", ".join(f"n.{key}" for key in BOOKKEEPING if key != "network")}
SET n:{ORPHAN}
RETURN count(n)
"""


class _Batched(NamedTuple):
    element_ids: pa.Array
    rows: Rows  # for each batch, its places in `element_ids`

    def batch(self, number: int) -> list[str]:
        return self.element_ids.take(self.rows.row(number)).to_pylist()


class Listing(NamedTuple):
    """The nodes and relationships that are to go, in the order of their deletion."""

    schedule: Schedule
    nodes: _Batched
    relationships: _Batched


def _concatenated(arrays: Sequence[pa.Array]) -> pa.Array:
    return pa.chunked_array(arrays, pa.large_string()).combine_chunks()


@dataclass(frozen=True)
class Deletion:
    journal: Journal
    runs: Sequence[str]
    keys: OurKeys
    staying: str | None  # the run of the network's entities, if those stay

    def list_all(self, tx: Transaction, theirs_too: bool = False) -> Listing:
        """Relationships of analysts' own kinds are left out, unless `theirs_too`."""
        scope = {"runs": self.runs, "staying": self.staying, "theirs_too": theirs_too, "page": PAGE}
        queries = [AT_OWN_NODES] if self.runs else []
        if self.runs and self.staying:
            queries.append(AT_STAYING_NODES)
        chunks, relationships, others, places = [], [], [], [np.zeros(0, np.int32)]
        n_listed = n_going = start = 0
        for query in queries:
            for chunk, found, at, far in tx.run(query, scope):
                start, n_listed = n_listed if chunk else start, n_listed + len(chunk)
                chunks.append(pa.array(chunk, pa.large_string()))
                relationships.append(pa.array(found, pa.large_string()))
                others.append(pa.array(far, pa.large_string()))
                places.append(start + np.array(at, np.int32))
            n_going = n_listed if query == AT_OWN_NODES else n_going
        coded = _concatenated(chunks + others).dictionary_encode()
        numbers = coded.indices.to_numpy()
        n_going = numbers[:n_going].max(initial=-1) + 1  # those that go were listed first
        ends = numbers[np.concatenate(places)], numbers[n_listed:]
        schedule = Schedule.of(np.arange(n_going), *ends, len(coded.dictionary)).backwards()
        of_nodes, of_relationships = (
            Rows.from_owners(batches, len(schedule.sizes))
            for batches in np.split(schedule.batch_of, [n_going])
        )
        return Listing(
            schedule,
            _Batched(coded.dictionary, of_nodes),
            _Batched(_concatenated(relationships), of_relationships),
        )

    def delete(self, advance: Advance, listing: Listing | None = None) -> bool:
        """Delete all but what is annotated, starting with a `listing`. Says if that was all."""
        if listing:
            self._delete_listed(listing, advance)
        return self._rounds(False, advance) or (not self.keys and self._rounds(True, advance))

    def _rounds(self, theirs_too: bool, advance: Advance) -> bool:
        while self.runs:
            listing = self.journal.step(partial(self.list_all, theirs_too=theirs_too))
            if not listing.schedule.sizes:
                break
            if not self._delete_listed(listing, advance):
                return False
        return True

    def make_orphans(self) -> int:
        """Make what is left the analyst's own. Returns the number of nodes."""
        total = 0
        while count := self.journal.step(lambda tx: tx.run(MAKE_ORPHANS, self._scope).value()[0]):
            total += count
        return total

    @property
    def _scope(self) -> dict[str, Any]:
        return {"runs": self.runs, "keys": self.keys, "forced": not self.keys}

    def _delete_listed(self, listing: Listing, advance: Advance) -> bool:
        """Returns whether anything was deleted."""
        deleted = []

        def work(batch: int, tx: Transaction) -> None:
            deleted.append(self._delete_relationships(tx, listing.relationships.batch(batch)))
            deleted.append(self._delete_nodes(tx, listing.nodes.batch(batch)))

        self.journal.batches(listing.schedule, work, advance)
        return any(deleted)

    def _delete_relationships(self, tx: Transaction, ids: list[str]) -> int:
        result = tx.run(DELETE_RELATIONSHIPS, self._scope, relationships=ids)
        checked, _, _, cells, checks, n_deleted = result.single(strict=True)
        if unedited := list(compress(checked, ~edited(cells, checks))):
            tx.run(f"{RELATIONSHIPS_BY_ID} DELETE x", ids=unedited).consume()
        return n_deleted + len(unedited)

    def _delete_nodes(self, tx: Transaction, ids: list[str]) -> int:
        places, *checks = tx.run(LOCK_BARE_NODES, self._scope, nodes=ids).single(strict=True)
        if self.keys:
            places = compress(places, ~(renamed(*checks[:2]) | edited(*checks[2:])))
        bare = [ids[place] for place in places]
        tx.run(f"{NODES_BY_ID} DELETE x", ids=bare).consume()
        return len(bare)
