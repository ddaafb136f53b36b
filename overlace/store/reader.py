"""Reading a run's tables back. Records cost the driver dearly, so the server gathers columns."""

from __future__ import annotations

from collections.abc import Collection, Iterable, Sequence
from dataclasses import dataclass
from itertools import chain
from typing import Any

import neo4j

from .catalog import Pattern, Stored, StoredPart
from .connection import Connection, quote

__all__ = ["CHUNKS", "Reader", "joined", "match", "value_of"]

# Continues a query that has bound `n`. Only references are held, and values are made a chunk at
# a time, so that a small heap suffices.
CHUNKS = """
WITH collect(n) AS nodes
UNWIND range(0, size(nodes) - 1, 10000) AS first
WITH nodes[first..first + 10000] AS chunk
"""


def joined(records: Iterable[neo4j.Record], width: int) -> list[list[Any]]:
    """Whole columns from records that each hold a stretch of every column."""
    stretches = list(records)
    return [list(chain.from_iterable(row[i] for row in stretches)) for i in range(width)]


def value_of(variable: str, key: str, as_text: bool = False) -> str:
    value = f"{variable}.{quote(key)}"
    return f"toStringOrNull({value})" if as_text else value


def match(pattern: Pattern, part: StoredPart) -> tuple[str, str, Sequence[str]]:
    """How to find a part's relationships `(a)-[r]->(b)` from their end `n` that is indexed.

    Returns the pattern for `n`, the pattern from it, and the two ends' variables. The parameters
    are the part's `run` and the network's `network_run`.
    """
    end = f":{pattern.end}" if pattern.end else ""
    if pattern.start in part.labels:
        return f"(n:{pattern.start} {{run: $run}})", f"(n)-[r:{pattern.type}]->(m{end})", "nm"
    if pattern.end in part.labels:
        return f"(n{end} {{run: $run}})", f"(n)<-[r:{pattern.type}]-(m:{pattern.start})", "mn"
    step = f"(n)-[r:{pattern.type} {{run: $run}}]->(m{end})"
    return f"(n:{pattern.start} {{run: $network_run}})", step, "nm"


@dataclass(frozen=True)
class Reader:
    """Reads one part of a stored network. Rows come in no fixed order."""

    connection: Connection
    stored: Stored
    part: StoredPart

    def _columns(self, query: str, width: int) -> list[list[Any]]:
        runs = {"run": self.part.run, "network_run": self.stored.network.run}
        return joined(self.connection.rows(query, runs), width)

    def node_values(self, label: str, expressions: Sequence[str]) -> list[list[Any]]:
        """A column for each Cypher expression about the node `n`."""
        lists = ", ".join(f"[n IN chunk | {text}] AS c{i}" for i, text in enumerate(expressions))
        query = f"MATCH (n:{label} {{run: $run}}) {CHUNKS} RETURN {lists}"
        return self._columns(query, len(expressions))

    def nodes(self, label: str, keys: Sequence[str]) -> dict[str, list[Any]]:
        """These properties of the part's nodes with a label."""
        columns = self.node_values(label, [value_of("n", key) for key in keys])
        return dict(zip(keys, columns, strict=True))

    def relationships(
        self, type_: str, keys: Sequence[str] = (), as_text: Collection[str] = ()
    ) -> tuple[list[Any], list[Any], dict[str, list[Any]]]:
        """The ids of the starts and the ends of the part's relationships, and these properties."""
        pattern = next(pattern for pattern in self.part.patterns if pattern.type == type_)
        anchor, step, ends = match(pattern, self.part)
        gathered = [f"collect({end}.id) AS {end}_ids" for end in ends]
        gathered += ["collect(r) AS found"] * bool(keys)
        lists = [f"{end}_ids" for end in ends] + [
            f"[r IN found | {value_of('r', key, key in as_text)}] AS c{i}"
            for i, key in enumerate(keys)
        ]
        starts, stops, *columns = self._columns(
            f"MATCH {anchor} {CHUNKS} "
            f"CALL (chunk) {{ UNWIND chunk AS n MATCH {step} RETURN {', '.join(gathered)} }} "
            f"RETURN {', '.join(lists)}",
            len(lists),
        )
        return starts, stops, dict(zip(keys, columns, strict=True))
