"""Nodes of Overlace's that no network accounts for, and removing them.

They are left by a write that was killed, whose journal lists them, or by deleting an
OverlaceNetwork or OverlaceAnalysis node by hand.
"""

import json
from collections import Counter
from collections.abc import Collection, Iterator
from contextlib import contextmanager
from typing import NamedTuple

from ...analytics._util.progress import log, progress
from ...analytics.core.errors import OverlaceError
from ...analytics.core.result import counted
from ..catalog import Catalog, Pattern, StoredPart, read_catalog
from ..connection import Connection
from ..own_nodes import update_write_back
from ..schema import CLUSTER, NODES, ORPHAN, PULLED_FROM, RELATIONSHIPS
from .delete import Deletion
from .journal import Advance, Journal, locked_networks

JOURNALS = "MATCH (w:OverlaceWrite {network: $name}) RETURN 1"
LABELS = (*NODES, "OverlaceAnalysis")


class Leftover(NamedTuple):
    """The nodes of one label in a run that has no place in the catalog."""

    network: str
    run: str
    label: str
    n_nodes: int


def find_leftovers(connection: Connection, catalog: Catalog) -> list[Leftover]:
    """`catalog` must list all networks."""
    parts = [part for stored in catalog.values() for part in stored.parts.values()]
    expected = Counter({"OverlaceAnalysis": len(parts) - len(catalog)})
    for part in parts:
        if "layout" in part.properties:
            expected.update(part.layout.get("counts", {}))
    # Counting by label takes no scan, so only labels with an unexpected count are scanned.
    counts = ", ".join(f"COUNT {{ (:{label}) }}" for label in LABELS)
    totals = connection.rows(f"RETURN [{counts}]")[0][0]
    runs = [part.run for part in parts]
    runs += [run for stored in catalog.values() if not stored.shape for run in stored.runs]
    return [
        Leftover(network, run, label, count)
        for label, total in zip(LABELS, totals, strict=True)
        if total != expected[label]
        for network, run, count in connection.rows(
            f"MATCH (n:{label}) WHERE n.run IS NOT NULL AND NOT n.run IN $runs AND n:Overlace "
            "RETURN n.network, n.run, count(*)",
            {"runs": runs},
        )
    ]


def count_leftovers(connection: Connection, catalog: Catalog) -> dict[str, int]:
    """The number of nodes left over from each network, except those that are being written."""
    counts: Counter[str] = Counter()
    for leftover in find_leftovers(connection, catalog):
        counts[leftover.network] += leftover.n_nodes
    counts.update(row[0] for row in connection.rows("MATCH (w:OverlaceWrite) RETURN w.network"))
    busy = locked_networks(connection) if counts else set()
    return {name: count for name, count in counts.items() if name not in busy}


def recover_part(connection: Connection, run: str, labels: Collection[str]) -> StoredPart:
    """The record of a leftover run, made again from the schema if its owner is gone."""
    if "OverlaceAnalysis" in labels:
        owner = "MATCH (a:OverlaceAnalysis {run: $run}) RETURN properties(a)"
        return StoredPart(connection.rows(owner, {"run": run})[0][0])

    def keys(rows: str, usual: Collection[str]) -> list[str]:
        # On a row with a checksum of its values, an added key shows as an edit.
        query = (
            f"MATCH {rows} WHERE x.overlace_values IS NOT NULL OR x.overlace_node IS NOT NULL "
            "UNWIND keys(x) AS key WITH x, key "
            "WHERE x.overlace_values IS NOT NULL OR key STARTS WITH 'overlace_' RETURN DISTINCT key"
        )
        return [*usual, *(row[0] for row in connection.rows(query, {"run": run}))]

    nodes = {
        label: keys(f"(x:{label} {{run: $run}})", ["id", "name", *NODES[label].keys])
        for label in labels
    }
    patterns = [Pattern(PULLED_FROM, label, None, None, []) for label in labels]
    for type_, usual in RELATIONSHIPS.items():
        for start, end in usual.ends():
            if (CLUSTER if type_ == "DEPENDENCE" else end) in labels:
                rows = f"()-[x:{type_}]->(:{end} {{run: $run}})"
                patterns.append(Pattern(type_, start, end, None, keys(rows, usual.keys)))
    layout = {"keys": [], "labels": nodes, "patterns": patterns, "size": 0}
    return StoredPart({"run": run, "layout": json.dumps(layout)})


@contextmanager
def after_commit() -> Iterator[None]:
    """Work whose failure does not fail the write, since a journal lists it for the next one."""
    try:
        yield
    except OverlaceError as error:
        log.warning("The change is stored, and the next write tidies up after it. %s", error)


def finish_earlier_writes(connection: Connection, name: str) -> None:
    if connection.on_leader().rows(JOURNALS, {"name": name}):
        with progress(f"Finishing a write of {name}") as advance:
            finish(connection, name, Journal(connection, name, [], {}, False), advance)


def finish(
    connection: Connection, name: str, journal: Journal, advance: Advance, deleted: bool = False
) -> None:
    """Delete the journal's runs that are not current, update any write-back, and close it."""
    journal.step(lambda tx: None)  # waits for a step that the server is still working on
    stored = read_catalog(connection, [name]).get(name)
    if not deleted:
        unused = [run for run in journal.runs if not stored or run not in stored.runs]
        staying = stored.network.run if stored else None
        delete_or_keep(Deletion(journal, unused, journal.keys, staying), advance)
    if journal.write_back:
        update_write_back(connection, journal, name, stored)
    journal.close()


def delete_or_keep(deletion: Deletion, advance: Advance) -> None:
    if not deletion.delete(advance) and (kept := deletion.make_orphans()):
        log.warning(
            "Annotations were made during a write, on nodes that have gone from the network. "
            f"They are kept, on {counted(kept, 'node')} with the label {ORPHAN}."
        )
