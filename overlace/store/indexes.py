"""Making a database ready for the store: its labels must be free, and its indexes exist."""

import re
from typing import NamedTuple

import neo4j

from ..analytics._util.progress import progress
from ..analytics.core.errors import ServerError, StoreError
from ..cypher import schema_statements
from .connection import Connection, Transaction
from .schema import LABELS

SHOW = """
SHOW INDEXES YIELD name, type, entityType, labelsOrTypes, properties, owningConstraint, state
"""


class Index(NamedTuple):
    """What makes two range indexes equivalent, whatever their names."""

    labels: tuple[str, ...]
    properties: tuple[str, ...]
    unique: bool


def prepare(connection: Connection) -> None:
    """Refuse a database that has another use for our labels, then add missing indexes."""
    connection = connection.on_leader()
    wanted = {_index_made_by(text): text for text in schema_statements().values()}
    existing = _read_indexes(connection)
    for index, row in existing.items():
        if index.unique and index not in wanted and (taken := set(index.labels) & set(LABELS)):
            raise _clash(taken.pop(), f"your constraint {row['owningConstraint']}")
    connection.reading(_check_labels)
    if all(index in existing and existing[index]["state"] == "ONLINE" for index in wanted):
        return
    with progress("Building indexes"):
        try:
            _create(connection, wanted)
        except ServerError:  # another writer may have been creating them too
            _create(connection, wanted)
        for index, row in _read_indexes(connection).items():
            if index in wanted:
                connection.rows("CALL db.awaitIndex($name, 86400)", {"name": row["name"]})


def _index_made_by(statement: str) -> Index:
    labels, properties = re.findall(r"\(\w+:(\w+)\)", statement), re.findall(r"\.(\w+)", statement)
    return Index(tuple(labels), tuple(properties), statement.startswith("CREATE CONSTRAINT"))


def _read_indexes(connection: Connection) -> dict[Index, neo4j.Record]:
    return {
        Index(tuple(r["labelsOrTypes"]), tuple(r["properties"]), bool(r["owningConstraint"])): r
        for r in connection.rows(SHOW)
        if (r["type"], r["entityType"]) == ("RANGE", "NODE")
    }


def _create(connection: Connection, wanted: dict[Index, str]) -> None:
    existing = _read_indexes(connection)
    missing = [text for index, text in wanted.items() if index not in existing]
    connection.writing(lambda tx: [tx.run(text).consume() for text in missing])


def _check_labels(tx: Transaction) -> None:
    # Each of our nodes has `Overlace` and one label more. Counting by label takes no scan.
    totals = ", ".join(f"COUNT {{ (:{label}) }}" for label in ("Overlace", *LABELS))
    ours, *by_label = tx.run(f"RETURN [{totals}]").value()[0]
    if ours == sum(by_label):
        return
    mark = "n:Overlace AND n.network IS NOT NULL"
    for label in ("Overlace", *LABELS):
        if tx.run(f"MATCH (n:{label}) WHERE NOT ({mark}) RETURN 1 LIMIT 1").peek():
            raise _clash(label, "nodes of your own")


def _clash(label: str, use: str) -> StoreError:
    return StoreError(
        f"This database uses the label {label} for {use}, and Overlace needs that label. "
        "Nothing was written. Rename it, or use another database."
    )
