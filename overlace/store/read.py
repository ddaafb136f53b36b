"""Reading stored tables back. Each record costs the driver dearly, so the server sends columns."""

from collections.abc import Iterable, Mapping, Sequence
from concurrent.futures import Future, ThreadPoolExecutor
from dataclasses import dataclass, replace
from itertools import compress
from typing import Any, NamedTuple, Self

import neo4j
import numpy as np
import pandas as pd
from numpy.typing import NDArray

from ..analytics._util.arrays import Flags, Ints, Rows, pair_keys
from ..analytics._util.plain import plain
from ..analytics.core.errors import StoreError
from ..analytics.core.ids import places_among
from ..analytics.core.network import Network
from ..analytics.core.two_mode import AnyNetwork, TwoModeNetwork
from .catalog import Pattern, StoredNetwork, StoredPart
from .checksums import BLANK, CORRECTED, NAME_CHECK, VALUE_CHECK, added_properties, annotated_ids
from .connection import Connection, joined, quote
from .schema import ENTITY, GROUP, NETWORK, NODES, PULLED_FROM, THING
from .tables import OWN_NODES, Nodes, Part, Relationships
from .values import Column, comparable_column, decode, decode_value, each_time, temporal_type

# Continues a query that has bound `n`. Only references are held, and values are made a chunk at
# a time, so that a small heap suffices.
CHUNKS = """
WITH collect(n) AS nodes
UNWIND range(0, size(nodes) - 1, 10000) AS first
WITH nodes[first..first + 10000] AS chunk
"""
NODES_BY_ID = "UNWIND $ids AS key MATCH (x) WHERE elementId(x) = key"
RELATIONSHIPS_BY_ID = "UNWIND $ids AS key MATCH ()-[x]->() WHERE elementId(x) = key"


def value_of(variable: str, key: str | Column) -> str:
    """Cypher for a property. A column of times is read as text, which is much faster."""
    if isinstance(key, str):
        return f"{variable}.{quote(key)}"
    return each_time(key.dtype, "toStringOrNull", value_of(variable, key.key))


def match(pattern: Pattern, part: StoredPart) -> tuple[str, str, Sequence[str]]:
    """How to find a part's relationships `r` from the end `n` that is indexed, to the other, `m`.

    Returns the pattern for `n`, the pattern from it, and the variables of the start and the end.
    The parameters are the part's `run` and the network's `network_run`.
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
    stored: StoredNetwork
    part: StoredPart

    def _columns(self, query: str, width: int) -> list[list[Any]]:
        runs = {"run": self.part.run, "network_run": self.stored.network.run}
        return joined(self.connection.rows(query, runs), width)

    def node_values(self, label: str, expressions: Sequence[str]) -> list[list[Any]]:
        """A column for each Cypher expression about the node `n`."""
        lists = ", ".join(f"[n IN chunk | {text}] AS c{i}" for i, text in enumerate(expressions))
        query = f"MATCH (n:{label} {{run: $run}}) {CHUNKS} RETURN {lists}"
        return self._columns(query, len(expressions))

    def nodes(self, label: str, keys: Sequence[str]) -> pd.DataFrame:
        """These properties of the part's nodes with a label."""
        columns = self.node_values(label, [value_of("n", key) for key in keys])
        return pd.DataFrame(dict(zip(keys, columns, strict=True)))

    def relationships(
        self, type_: str | Pattern, expressions: Sequence[str] = (), end: str = "{}.id"
    ) -> list[list[Any]]:
        """Columns for the starts and the ends, as `end` gives a node, and for each expression
        about `r`."""
        pattern = next(p for p in self.part.patterns if type_ in (p, p.type))
        anchor, step, ends = match(pattern, self.part)
        gathered = [f"collect({end.format(node)}) AS {node}_ids" for node in ends]
        if expressions:
            gathered.append("collect(r) AS found")
        lists = [f"{node}_ids" for node in ends]
        lists += [f"[r IN found | {text}] AS c{i}" for i, text in enumerate(expressions)]
        return self._columns(
            f"MATCH {anchor} {CHUNKS} "
            f"CALL (chunk) {{ UNWIND chunk AS n MATCH {step} RETURN {', '.join(gathered)} }} "
            f"RETURN {', '.join(lists)}",
            len(lists),
        )

    def pairs(self, type_: str, start_ids: pd.Index, end_ids: pd.Index) -> tuple[Ints, Ints]:
        """The starts and the ends of a type's relationships, as positions among these ids."""
        starts, ends = self.relationships(type_)
        return positions_of(start_ids, starts), positions_of(end_ids, ends)

    def targets(self, type_: str, start_ids: pd.Index, end_ids: pd.Index) -> Ints:
        """For each start, the position of the end of its one relationship of a type, or -1."""
        starts, ends = self.pairs(type_, start_ids, end_ids)
        found = np.full(len(start_ids), -1, np.int32)
        found[starts] = ends
        return found

    def members(self, type_: str, network: AnyNetwork, group_ids: pd.Index) -> Rows:
        """The members of these stored groups, by a type of membership."""
        entities, groups = self.pairs(type_, network.ids, group_ids)
        return Rows.from_pairs(groups, entities, len(group_ids))

    def annotations(self, label: str) -> pd.DataFrame | None:
        """The names and properties that analysts gave to nodes, by id; None if there are none."""
        ours = self.part.keys[label]

        def run(query: str, **parameters: Any) -> list[neo4j.Record]:
            return self.connection.rows(query, {"run": self.part.run, **parameters})

        rows = f"MATCH (n:{label} {{run: $run}}) {CHUNKS} WITH chunk AS rows"
        ids = annotated_ids(run, rows, ours, is_node=True, edits=False)[0]
        nodes = run(f"{NODES_BY_ID} RETURN properties(x)", ids=ids) if ids else []
        found = {node["id"]: plain(added_properties(node, [*ours, CORRECTED])) for [node] in nodes}
        found = {id_: values for id_, values in found.items() if values}
        return pd.DataFrame(list(found.values()), list(found)).sort_index(axis=1) if found else None

    def changed_by_hand(self, what: str, command: str) -> StoreError:
        """The error for an analysis that no longer fits together, and the command that mends it."""
        name = self.stored.name
        return StoreError(f"The {what} were changed by hand. Run: overlace {command} {name}")


def columns_of(network: StoredPart, table: str) -> list[Column]:
    """How the attributes of a label or a relationship type are stored. A node's first is its id."""
    return [Column(*column) for column in network.details.get("columns", {}).get(table, ())]


def id_index(network: StoredPart, label: str, stored_ids: Sequence[Any]) -> pd.Index:
    """Ids as they were given, from ids as they are stored."""
    as_json = columns_of(network, label)[0].json
    return pd.Index(list(map(decode_value, stored_ids)) if as_json else stored_ids)


def positions_of(ids: pd.Index, stored_ids: Sequence[Any]) -> Ints:
    """The positions of ids as the store returned them."""
    positions = places_among(stored_ids, ids)
    if others := np.flatnonzero(positions < 0).tolist():  # ids that were stored as JSON
        positions[others] = places_among([decode_value(stored_ids[at]) for at in others], ids)
    for at in np.flatnonzero(positions < 0).tolist():
        raise StoreError(f"The stored network was changed by hand, at {stored_ids[at]!r}.")
    return positions


@dataclass(frozen=True)
class _SnapshotReader(Reader):
    """A reader that takes from a snapshot the tables which that reads anyway."""

    snapshot: "Snapshot"
    kind: str

    def nodes(self, label: str, keys: Sequence[str]) -> pd.DataFrame:
        return self.snapshot.part(self.kind).table(label).reindex(columns=keys)

    def pairs(self, type_: str, start_ids: pd.Index, end_ids: pd.Index) -> tuple[Ints, Ints]:
        table, values = self.snapshot.part(self.kind).of_type(type_), self.snapshot.values
        assert table is not None
        starts = positions_of(start_ids, values(table.start)["id"])[table.starts]
        return starts, positions_of(end_ids, values(table.end)["id"])[table.ends]


class _StoredNodes(NamedTuple):
    values: dict[str, list[Any]]  # by key, as the server sent them
    element_ids: NDArray[np.object_]
    # Cypher's `id()`, by which relationships are matched with their ends. Both sides handle these
    # integers three times as fast as element ids.
    numbers: pd.Index


class _StoredRelationships(NamedTuple):
    values: dict[str, list[Any]]  # by key; for PULLED_FROM, the element ids of the far ends
    starts: Ints  # rows of the tables of nodes
    ends: Ints


class Snapshot:
    """The tables of a stored network and of its analyses, each read once.

    They give the network in memory, and the parts that a write compares its own with. Two threads
    do the reading, so that analyses can run meanwhile. `is_regular` turns false once a table shows
    a repeated id, or a relationship that Overlace did not write. A `brief` snapshot reads only what
    the network needs.
    """

    def __init__(self, connection: Connection, stored: StoredNetwork, brief: bool = False) -> None:
        self.connection, self.stored, self._brief = connection, stored, brief
        self.is_regular = True
        self._pool = ThreadPoolExecutor(2)
        self._nodes: dict[str, Future[_StoredNodes]] = {}
        self._relationships: dict[tuple[str, int], Future[_StoredRelationships]] = {}
        self._parts: dict[str, Part] = {}

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self._pool.shutdown(cancel_futures=True)

    def reader(self, kind: str) -> Reader:
        return _SnapshotReader(self.connection, self.stored, self.stored.parts[kind], self, kind)

    def start_reading(self, kinds: Iterable[str]) -> None:
        """Begin to read the network's nodes, and those of these parts that are stored, in turn."""
        asked = [kind for kind in kinds if kind in self.stored.parts]
        for kind in dict.fromkeys([NETWORK, *asked]):
            # Nodes are queued first, since the relationships wait for their ends.
            for label in self.stored.parts[kind].labels.keys() - self._nodes.keys():
                self._nodes[label] = self._pool.submit(self._read_nodes, kind, label)
            for number, pattern in enumerate(self.stored.parts[kind].patterns):
                if kind in asked and (pattern.end or not self._brief):
                    self._pattern(kind, number)

    def values(self, label: str) -> dict[str, list[Any]]:
        """The properties of the network's nodes, or those of a part that is being read, by key."""
        self.start_reading([])
        return self._nodes[label].result().values

    def element_ids(self, label: str) -> NDArray[np.object_]:
        """The element id of each of those nodes. It lasts for as long as the lock is held."""
        self.start_reading([])
        return self._nodes[label].result().element_ids

    def attached(self, label: str) -> NDArray[np.object_]:
        """For each of those nodes, the element id at the end of its PULLED_FROM, or None."""
        found = np.full(len(self.values(label)["id"]), None, object)
        for number, pattern in enumerate(self.stored.network.patterns):
            if (pattern.start, pattern.end) == (label, None):
                table = self._pattern(NETWORK, number).result()
                found[table.starts] = table.values[PULLED_FROM]
        return found

    def part(self, kind: str) -> Part:
        """All tables of a stored part, with `comparable` values."""
        if kind not in self._parts:
            self.start_reading([kind])
            stored, relationships = self.stored.parts[kind], []
            for number, (type_, start, end, *_) in enumerate(stored.patterns):
                values, starts, ends = self._pattern(kind, number).result()
                if end is None:
                    end, ends, values = OWN_NODES, np.array(values[type_], object), {}
                properties = _comparable(stored, type_, values, len(starts))
                relationships.append(Relationships(type_, start, end, starts, ends, properties))
            tables = {label: self.values(label) for label in stored.labels}
            nodes = [Nodes(k, _comparable(stored, k, v, len(v["id"]))) for k, v in tables.items()]
            self._parts[kind] = Part(kind, nodes, relationships, run=stored.run)
        return self._parts[kind]

    def is_complete(self) -> bool:
        """Whether the network still has as many nodes and links as were written."""
        found, written = self.part(NETWORK), self.stored.network
        # A PULLED_FROM goes with the user's node, which is theirs to delete.
        detached = sum(pattern.size or 0 for pattern in written.patterns if not pattern.end)
        detached -= sum(len(table) for table in found.relationships if table.end == OWN_NODES)
        return found.size + detached >= written.size

    def _pattern(self, kind: str, number: int) -> Future[_StoredRelationships]:
        if (kind, number) not in self._relationships:
            pattern = self.stored.parts[kind].patterns[number]
            self._relationships[kind, number] = self._pool.submit(self._read_pattern, kind, pattern)
        return self._relationships[kind, number]

    def _wanted(self, kind: str, table: str, keys: Sequence[str], variable: str) -> dict[str, str]:
        """Cypher for each key that is to be read."""
        columns = {column.key: column for column in columns_of(self.stored.parts[kind], table)}
        keys = list(columns) if self._brief else keys
        return {key: value_of(variable, columns.get(key, key)) for key in keys}

    def _read_nodes(self, kind: str, label: str) -> _StoredNodes:
        # The checksum stands for the name, which is itself needed only for networks and changes.
        named = kind == NETWORK or NODES[label].is_group
        keys = [key for key in self.stored.parts[kind].labels[label] if named or key != "name"]
        wanted, places = self._wanted(kind, label, keys, "n"), ["id(n)"]
        if not self._brief:
            wanted[NAME_CHECK] = f"CASE WHEN n.name IS NOT NULL THEN n.{NAME_CHECK} END"
            places.append("elementId(n)")
        columns = self.reader(kind).node_values(label, [*wanted.values(), *places])
        values = dict(zip(wanted, columns, strict=False))
        if not _usable(values["id"]).all():
            self.is_regular = False
        numbers = pd.Index(np.array(columns[len(wanted)], np.int64))
        return _StoredNodes(values, np.array([] if self._brief else columns[-1], object), numbers)

    def _read_pattern(self, kind: str, pattern: Pattern) -> _StoredRelationships:
        wanted = {PULLED_FROM: "elementId(endNode(r))"}
        if pattern.end:
            wanted = self._wanted(kind, pattern.type, pattern.keys, "r")
        starts, ends, *columns = self.reader(kind).relationships(
            pattern, list(wanted.values()), "id({})"
        )
        first = self._rows_of(pattern.start, starts)
        second = self._rows_of(pattern.end, ends) if pattern.end else np.zeros_like(first)
        if not (known := (first >= 0) & (second >= 0)).all():
            columns = [list(compress(column, known)) for column in columns]
        distinct = self._brief or pd.Index(pair_keys(first, second)).is_unique
        if not (known.all() and distinct and len(starts) <= (pattern.size or 0)):
            self.is_regular = False
        values = dict(zip(wanted, columns, strict=True))
        return _StoredRelationships(values, first[known], second[known])

    def _rows_of(self, label: str, numbers: list[int]) -> Ints:
        known = self._nodes[label].result().numbers
        return known.get_indexer(np.fromiter(numbers, np.int64, len(numbers))).astype(np.int32)

    def network(self, annotated: bool = False) -> AnyNetwork:
        """The network; if `annotated`, with the names and properties that analysts gave it."""
        self.start_reading([NETWORK])
        part = self.stored.network
        nodes = {label: self._attributes(label, annotated) for label in part.labels}
        found: dict[str, Any] = {}
        for number, (type_, start, end, *_) in enumerate(part.patterns):
            if end is None:
                continue
            values, starts, ends = self._pattern(NETWORK, number).result()
            (entities, first), (others, second) = nodes[start], nodes[end]
            kept = (first[starts] >= 0) & (second[ends] >= 0)
            data = _decoded(columns_of(part, type_), values, len(starts)).loc[kept]
            if "weight" in data:
                data["weight"] = data["weight"].fillna(1.0)  # of a link that was added by hand
            rows, data = (first[starts][kept], second[ends][kept]), data.reset_index(drop=True)
            if end == ENTITY:
                found[end] = _links(entities, *rows, data)
            else:
                tables = {"attributes": entities, "group_attributes": others}
                found[end] = TwoModeNetwork.from_positions(
                    entities.index, others.index, *rows, membership_attributes=data, **tables
                )
        if (network := found.get(GROUP)) is None:
            network = replace(found[ENTITY], things=found.get(THING))
        report = replace(network.report, format="Neo4j")
        return replace(network, name=self.stored.name, report=report)

    def positions(self, label: str, ids: pd.Index) -> Ints:
        """For each of the network's stored nodes of a label, its position among `ids`, or -1."""
        stored_ids = self.values(label)["id"]
        places = places_among(id_index(self.stored.network, label, stored_ids), ids)
        return np.where(_usable(stored_ids), places, -1)

    def _attributes(self, label: str, annotated: bool) -> tuple[pd.DataFrame, Ints]:
        """The attributes under the ids as they were given, and each stored node's row there."""
        values, columns = self.values(label), columns_of(self.stored.network, label)
        attributes = _decoded(columns[1:], values, len(values["id"]))
        if annotated and (added := self.reader(NETWORK).annotations(label)) is not None:
            added = added.reindex(pd.Index(values["id"], dtype=object)).reset_index(drop=True)
            if "name" in added and "name" in attributes:
                attributes["name"] = added["name"].fillna(attributes["name"])
            # A value that fills a gap in an attribute has been read with that attribute.
            known = [*attributes.columns, *(column.key for column in columns)]
            attributes = attributes.join(added.drop(columns=known, errors="ignore"))
        usable = _usable(values["id"])
        ids = id_index(self.stored.network, label, list(compress(values["id"], usable)))
        return attributes.loc[usable].set_axis(ids), np.where(usable, np.cumsum(usable) - 1, -1)


def _usable(stored_ids: list[Any]) -> Flags:
    """Which ids have been neither removed nor repeated by hand."""
    ids = pd.Index(stored_ids, dtype=object, tupleize_cols=False)
    return ids.notna() & ~ids.duplicated()


def _decoded(columns: Sequence[Column], values: Mapping[str, Any], n_rows: int) -> pd.DataFrame:
    return pd.DataFrame({c.name: decode(values[c.key], c) for c in columns}, pd.RangeIndex(n_rows))


def _comparable(
    part: StoredPart, table: str, values: Mapping[str, list[Any]], n_rows: int
) -> pd.DataFrame:
    """The table as Overlace wrote it: a gap that an analyst has filled is still a gap."""
    times = {c.key: c for c in columns_of(part, table) if temporal_type(c.dtype)}
    blanks = "\n" + pd.Series(values.get(BLANK, []) if VALUE_CHECK in values else [], dtype="str")
    typed = {}
    for key, cells in values.items():
        if (gaps := blanks.str.contains(f"\n{key}\n", regex=False)).any():
            cells = [None if gap else cell for gap, cell in zip(gaps.tolist(), cells, strict=True)]
        if (types := set(map(type, cells))) in ({bool}, {int}, {float}):
            typed[key] = pd.Series(np.fromiter(cells, types.pop(), len(cells)))
        else:
            column = decode(cells, times[key]) if key in times else pd.Series(cells)
            typed[key] = comparable_column(column)
    return pd.DataFrame(typed, pd.RangeIndex(n_rows), copy=False)


def _links(entities: pd.DataFrame, sources: Ints, targets: Ints, data: pd.DataFrame) -> Network:
    network = Network.from_positions(
        entities.index, sources, targets, attributes=entities, link_attributes=data
    )
    # Building counts the rows of links that have times and no weights; these had no weights.
    return replace(network, link_attributes=network.link_attributes[list(data)])


def read_network(
    connection: Connection, stored: StoredNetwork, annotated: bool = False
) -> AnyNetwork:
    """A stored network; if `annotated`, with the names and properties that analysts gave it."""
    with Snapshot(connection, stored, brief=True) as snapshot:
        return snapshot.network(annotated)
