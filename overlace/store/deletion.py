"""Deleting runs, in the reverse of the order that would write them, and sparing annotations.

Annotations are moved before a deletion starts, but an analyst may add more at any moment. So each
node and relationship is locked, looked at and only then deleted. With no `keys`, all of it goes.
"""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import dataclass
from functools import partial
from typing import Any, NamedTuple

import numpy as np
import pyarrow as pa

from ..analytics.arrays import Ints, Rows
from .annotations import ANNOTATED, renamed
from .catalog import OurKeys
from .connection import Transaction
from .journal import Advance, Steps
from .reader import CHUNKS
from .schedule import Schedule
from .schema import ENTITY, ORPHAN, RELATIONSHIPS, RUN_LABELS, TIE
from .tables import BLANK, CHECK

__all__ = ["Deletion"]

PAGE = 200_000  # relationships listed for a chunk of nodes; the rest wait for another round

OF_RUNS = " UNION ALL ".join(
    f"MATCH (n:{label}) WHERE n.run IN $runs RETURN n" for label in RUN_LABELS
)
# Each relationship with the place of its node `n` in the chunk, and its other end `m`.
LISTING = """
CALL (chunk) {{
    UNWIND range(0, size(chunk) - 1) AS place WITH place, chunk[place] AS n MATCH {}
    WITH r, place, m LIMIT $page
    RETURN collect(elementId(r)) AS found, collect(place) AS places, collect(elementId(m)) AS others
}}
RETURN [n IN chunk | elementId(n)], found, places, others
"""
# A relationship belongs to the run of its end, and a tie to that of its start.
AT_OWN_NODES = f"CALL () {{ {OF_RUNS} }} {CHUNKS}" + LISTING.format(
    f"""(n)-[r]-(m) WHERE CASE
        WHEN $all THEN true
        WHEN endNode(r) = n THEN r:{"|".join(RELATIONSHIPS)} AND m:Overlace
        ELSE r:{TIE} END"""
)
# Only dependences have a run of their own, as they join entities that may stay.
AT_STAYING_NODES = (
    f"WITH 1 AS one WHERE COUNT {{ ()-[:DEPENDENCE]->() }} > 0 "
    f"MATCH (n:{ENTITY} {{run: $staying}}) {CHUNKS}"
    + LISTING.format("(n)-[r:DEPENDENCE]->(m) WHERE r.run IN $runs")
)
# Element ids are reused once the lock is lost, so the run is checked again. SET takes the lock.
DELETE_RELATIONSHIPS = """
UNWIND $relationships AS key MATCH (a)-[r]->(b) WHERE elementId(r) = key
    AND (b.run IN $runs OR a.run IN $runs OR r.run IN $runs)
SET r.run = r.run
WITH r, $keys[type(r)] AS ours WHERE ours IS NULL OR all(key IN keys(r) WHERE key IN ours)
DELETE r
"""
BARE_NODES = f"""
UNWIND range(0, size($nodes) - 1) AS place
MATCH (n) WHERE elementId(n) = $nodes[place] AND n.run IN $runs
SET n.run = n.run
WITH place, n, coalesce($keys[[l IN labels(n) WHERE l <> 'Overlace'][0]], keys(n)) AS ours
WHERE COUNT {{ (n)--() }} = 0 AND ($forced OR NOT coalesce({ANNOTATED}, false))
WITH collect(place) AS places, collect(n) AS bare
RETURN places, [n IN bare | n.name], [n IN bare | n.{CHECK}]
"""
DELETE_NODES = "UNWIND $nodes AS key MATCH (n) WHERE elementId(n) = key DELETE n"
HAND_OVER = f"""
CALL () {{ {OF_RUNS} }} WITH n LIMIT 10000
REMOVE n:Overlace:{":".join(RUN_LABELS)}, n.run, n.{CHECK}, n.{BLANK} SET n:{ORPHAN}
RETURN count(n)
"""


class _Listed(NamedTuple):
    """What there is to delete. Nodes are numbered, and `ends` may also be nodes that stay."""

    node_ids: pa.Array
    relationship_ids: pa.Array
    nodes: Ints
    ends: tuple[Ints, Ints]


def _text(arrays: Sequence[pa.Array]) -> pa.Array:
    return pa.chunked_array(arrays, pa.large_string()).combine_chunks()


@dataclass(frozen=True)
class Deletion:
    steps: Steps
    runs: Sequence[str]
    keys: OurKeys
    staying: str | None  # the run of the network's entities, if those stay

    def delete(self, advance: Advance) -> bool:
        """Delete all but what is annotated. Returns whether that was all."""
        return self._rounds(False, advance) or (not self.keys and self._rounds(True, advance))

    def _rounds(self, theirs_too: bool, advance: Advance) -> bool:
        while self.runs:
            listed = self.steps.step(partial(self._list, theirs_too))
            if not len(listed.nodes) + len(listed.relationship_ids):
                break
            if not self._delete_listed(listed, advance):
                return False
        return True

    def hand_over(self) -> int:
        """Make what is left the analyst's own. Returns the number of nodes."""
        total = 0
        while count := self.steps.step(lambda tx: tx.run(HAND_OVER, self._scope).value()[0]):
            total += count
        return total

    @property
    def _scope(self) -> dict[str, Any]:
        return {"runs": self.runs, "keys": self.keys, "forced": not self.keys}

    def _list(self, theirs_too: bool, tx: Transaction) -> _Listed:
        scope = {**self._scope, "all": theirs_too, "staying": self.staying, "page": PAGE}
        chunks, relationships, others = [], [], []
        going, places, n_listed = [np.zeros(0, np.int32)], [np.zeros(0, np.int32)], 0
        for query in [AT_OWN_NODES, *[AT_STAYING_NODES] * bool(self.staying)]:
            for chunk, found, at, far in tx.run(query, scope):
                chunks.append(pa.array(chunk, pa.large_string()))
                relationships.append(pa.array(found, pa.large_string()))
                others.append(pa.array(far, pa.large_string()))
                places.append(n_listed + np.array(at, np.int32))
                if query == AT_OWN_NODES:
                    going.append(n_listed + np.arange(len(chunk), dtype=np.int32))
                n_listed += len(chunk)
        coded = _text(chunks + others).dictionary_encode()
        numbers = coded.indices.to_numpy()
        ends = numbers[np.concatenate(places)], numbers[n_listed:]
        return _Listed(coded.dictionary, _text(relationships), numbers[np.concatenate(going)], ends)

    def _delete_listed(self, listed: _Listed, advance: Advance) -> bool:
        """Returns whether anything was deleted."""
        schedule = Schedule.of(listed.nodes, *listed.ends, len(listed.node_ids)).backwards()
        nodes, relationships = (
            Rows.from_owners(batches, len(schedule.sizes))
            for batches in np.split(schedule.batch_of, [len(listed.nodes)])
        )
        deleted = []

        def work(tx: Transaction, batch: int) -> None:
            ids = listed.relationship_ids.take(relationships.row(batch)).to_pylist()
            outcome = tx.run(DELETE_RELATIONSHIPS, self._scope, relationships=ids).consume()
            ids = listed.node_ids.take(listed.nodes[nodes.row(batch)]).to_pylist()
            deleted.append(outcome.counters.relationships_deleted + self._delete_nodes(tx, ids))

        self.steps.batches(schedule, work, advance)
        return any(deleted)

    def _delete_nodes(self, tx: Transaction, ids: list[str]) -> int:
        places, names, checks = tx.run(BARE_NODES, self._scope, nodes=ids).single(strict=True)
        spared = renamed(names, checks) & bool(self.keys)
        bare = [ids[place] for place, spare in zip(places, spared, strict=True) if not spare]
        tx.run(DELETE_NODES, nodes=bare).consume()
        return len(bare)
