"""Answering a saved query, or any read query, as a table."""

import re
import unicodedata
from collections.abc import Callable, Iterable, Mapping
from numbers import Integral
from shlex import quote
from typing import Any

import pandas as pd
from neo4j import Record
from neo4j.graph import Node, Path, Relationship

from ..analytics._util.checks import one_of, whole_number
from ..analytics._util.plain import plain
from ..analytics.core.errors import InputError, StoreError
from ..analytics.core.ids import Id, suggestions
from ..cypher import KINDS, NAMED, SavedQuery, saved_queries, templates
from .catalog import Catalog, StoredNetwork, find_network, read_catalog, read_consistently
from .checksums import BOOKKEEPING, ORIGIN
from .connection import Connection, Transaction, joined
from .own_nodes import OWN_NODE, find_own_nodes
from .pull.plan import explain
from .pull.survey import check_property
from .read import CHUNKS, columns_of
from .schema import ENTITY, PULLED_FROM

SCALARS = {type(None), bool, int, float, str}
MOST_ROWS = 1_000_000_000

Missing = Callable[[str, str], StoreError]  # the error for a network that lacks a kind of analysis


class Route(list[dict[str, Any]]):
    """The driver's `path` as its nodes' and relationships' properties. As text, 'A -> B <- C'."""

    def __init__(self, path: Path) -> None:
        super().__init__([_from_graph(path.start_node)])
        self._arrows = [""]
        for relationship, node in zip(path.relationships, path.nodes[1:], strict=True):
            self.extend([_from_graph(relationship), _from_graph(node)])
            self._arrows.append(" -> " if relationship.end_node == node else " <- ")

    def __str__(self) -> str:
        steps = zip(self._arrows, self[::2], strict=False)
        return "".join(f"{arrow}{node.get('name', node)}" for arrow, node in steps)


def _is_hidden(key: str) -> bool:
    return key in ("run", "runs", "revision", "layout") or key.startswith("overlace_")


def _from_graph(value: Any) -> Any:
    """A node or a relationship as a dict, without Overlace's bookkeeping; a path as a `Route`."""
    if isinstance(value, Node):
        ours = "Overlace" in value.labels
        return {key: plain(item) for key, item in value.items() if not (ours and _is_hidden(key))}
    if isinstance(value, Relationship):
        shown = {key: item for key, item in value.items() if not key.startswith("overlace_")}
        return plain({"type": value.type, **shown})
    return Route(value) if isinstance(value, Path) else value


def _column(values: list[Any]) -> pd.Series:
    types = set(map(type, values))
    column = pd.Series(values if types <= SCALARS else plain(values, _from_graph), dtype=object)
    # Whole numbers beside a null would turn into floats, and large ids be rounded.
    return column if types == {int, type(None)} else column.infer_objects()


def _table(connection: Connection, query: str, parameters: Mapping[str, Any]) -> pd.DataFrame:
    def work(tx: Transaction) -> tuple[list[str], list[Any]]:
        result = tx.run(query, dict(parameters))
        # One flat list: rows that were kept would each be work for the garbage collector.
        return list(result.keys()), [value for record in result for value in record]

    keys, cells = connection.for_users_query().reading(work)
    columns = {key: _column(cells[place :: len(keys)]) for place, key in enumerate(keys)}
    return pd.DataFrame(columns, copy=False)


def saved_query(text: str) -> SavedQuery | None:
    """The saved query of this name, or None if the text is Cypher."""
    saved = saved_queries()
    if text not in saved and re.fullmatch(r"[\w-]*", text):
        hint = suggestions(text, list(saved)) or " `overlace query` lists them."
        raise InputError(f"There is no saved query {text!r}.{hint}")
    return saved.get(text)


def answer(
    connection: Connection, text: str, parameters: Mapping[str, Any], missing: Missing
) -> pd.DataFrame:
    query = saved_query(text)
    if query is None:
        explain(connection.for_users_query(), text, parameters)
        return read_consistently(connection, None, lambda _: _table(connection, text, parameters))
    values = with_defaults(query, parameters, lambda: read_catalog(connection))
    for name in query.required:
        if name not in values:
            meaning = query.parameters[name]
            if name.endswith("network"):
                meaning = ", ".join(read_catalog(connection)) or "none is stored yet"
            raise InputError(
                f"The query {query.name} needs {name} ({meaning}): "
                f"-p {name}=..., or {name}=... in Python."
            )
    if values.get("limit", 0) is None:
        values["limit"] = MOST_ROWS
    names = [values[key] for key in query.parameters if key.endswith("network")]

    def read(catalog: Catalog) -> pd.DataFrame:
        networks = [find_network(connection, catalog, name) for name in names]
        for stored in networks:
            if error := unmet_need(query, stored, missing):
                raise error
        exact = identified(connection, networks[0], query, values) if networks else values
        return _table(connection, query.text, exact)

    return read_consistently(connection, names or None, read)


def with_defaults(
    query: SavedQuery, given: Mapping[str, Any], catalog: Callable[[], Catalog]
) -> dict[str, Any]:
    """The given values, checked, and the defaults. That of `network` is the only one stored."""
    if unknown := sorted(given.keys() - query.parameters.keys()):
        takes = ", ".join(query.parameters) or "none"
        raise InputError(
            f"The query {query.name} has no parameter {unknown[0]!r}. It takes {takes}."
        )
    values = {**query.defaults, **{key: given[key] for key in given if given[key] is not None}}
    for name, value in values.items():
        default = query.defaults.get(name)
        if type(default) is int or (name == "limit" and value is not None):
            values[name] = min(whole_number(name, value), MOST_ROWS)
        elif name in NAMED and not isinstance(value, str | Integral):
            raise InputError(f"{name} must be one id or name, not {value!r}.")
        elif name == "among":
            one_of(name, value, ["communities", "affiliations"])
        elif name.endswith("network"):
            values[name] = str(value)
    wants_network = "network" in query.parameters and "network" not in values
    if wants_network and len(stored := catalog()) == 1:
        values["network"] = next(iter(stored))
    return values


def _has_origins(stored: StoredNetwork) -> bool:
    attached = any(pattern.type == PULLED_FROM for pattern in stored.network.patterns)
    elsewhere = stored.network.details.get("pull", {}).get("server")
    return attached or (ORIGIN in stored.network.labels[ENTITY] and not elsewhere)


def unmet_need(query: SavedQuery, stored: StoredNetwork, missing: Missing) -> StoreError | None:
    """Why a query has nothing to answer from, which would otherwise look like no rows."""
    has = {*stored.analyses, "groups" if stored.two_mode else "links"}
    has |= {"groups"} if "affiliations" in has else set()
    has |= {"nodes"} if _has_origins(stored) else set()
    for need in query.needs:
        if has & set(choices := need.split("|")):
            continue
        if need == "links":
            return StoreError(
                f"The query {query.name} reads links, and {stored.name!r} is two-mode. Ask it of a "
                f"projection: overlace analyze {quote(stored.name)} --project entities --as linked"
            )
        if need == "nodes" and stored.network.details.get("pull", {}).get("server"):
            return StoreError(
                f"The query {query.name} reads your own nodes, and those of {stored.name!r} are "
                "on another server. To ask it, store the network there."
            )
        if need == "nodes":
            return StoreError(
                f"The query {query.name} reads your own nodes, and {stored.name!r} knows none in "
                "this database. It needs a pull that returns nodes; refresh one made by 0.1.0."
            )
        return missing(stored.name, "affiliations" if choices[0] == "groups" else choices[0])
    return None


def identified(
    connection: Connection, stored: StoredNetwork, query: SavedQuery, values: Mapping[str, Any]
) -> dict[str, Any]:
    """The values with the stored id of each thing that was named, and the key of an attribute."""
    found = dict(values)
    for name, value in values.items():
        if name in NAMED:
            found[name] = _find_id(connection, stored, query, name, value)
        elif name == "attribute":
            _check_attribute(connection, stored, str(value))
        elif name in ("amount", "date", "label") and value is not None:
            check_property(connection, str(value))
    # Cypher can check a key. Without one, only Python can tell which node is whose.
    keyed = stored.network.details.get("keying", {}).get(ENTITY, {}).get("key")
    if values.keys() & {"nodes", "own_nodes"} and not keyed:
        nodes = find_own_nodes(connection, connection, stored).to_dict()
        if "own_nodes" in values:
            found["own_nodes"] = {str(id_): node for id_, node in nodes.items()}
        elif "group" in values:
            members = templates().from_string("{{ group() }}\n{{ members() }}\nRETURN e.id")
            ids = connection.rows(members.render(), found)
            found["nodes"] = [[id_, nodes[id_]] for (id_,) in ids if id_ in nodes]
    return found


def _nodes_of(labels: Iterable[str]) -> str:
    """Cypher for each node `n` of these labels in `$runs`, with `turn`, the place of its label."""
    nodes = (
        f"MATCH (n:{label}) WHERE n.run IN $runs RETURN n, {turn} AS turn"
        for turn, label in enumerate(labels)
    )
    return f"CALL () {{ {' UNION ALL '.join(nodes)} }}"


def _called(connection: Connection, runs: list[str], labels: list[str], typed: Id) -> list[Record]:
    """The nodes with this id, or else with this name, of the first label that has any."""
    text = unicodedata.normalize("NFC", str(typed).strip())
    ids = [str(typed), text, int(text) if re.fullmatch(r"-?[0-9]{1,18}", text) else text]
    nodes = _nodes_of(labels).replace(" RETURN", " AND (n.id IN $ids OR n.name = $text) RETURN")
    records = connection.rows(
        f"{nodes} RETURN n.id AS id, n.network AS network, turn, "
        "[n.id <> $typed, NOT n.id IN $ids, turn] AS choice ORDER BY choice, id",
        {"runs": runs, "ids": ids, "text": text, "typed": typed if typed in ids else text},
    )
    return [record for record in records if record["choice"] == records[0]["choice"]]


def _find_id(
    connection: Connection, stored: StoredNetwork, query: SavedQuery, parameter: str, typed: Id
) -> Id:
    """The id of what a parameter names, or an error that says where else that name is."""
    noun, labels, shown = NAMED[parameter], query.labels(parameter), repr(str(typed).strip())
    if found := _called(connection, stored.runs, labels, typed):
        if len(found) == 1:
            return found[0]["id"]
        choices = ", ".join(repr(record["id"]) for record in found[:10])
        raise InputError(f"More than one {noun} is named {shown}. Give an id: {choices}.")
    kinds = KINDS[noun]
    if found := _called(connection, stored.runs, list(kinds), typed):
        kind = list(kinds.values())[found[0]["turn"]]
        takes = " or ".join(kinds[label] for label in labels)
        raise InputError(f"{shown} is {kind}, and the query {query.name} takes {takes}.")
    all_names = f"{_nodes_of(labels)} {CHUNKS} RETURN [n IN chunk | n.name]"
    [names] = joined(connection.rows(all_names, {"runs": stored.runs}), 1)
    hint = suggestions(typed, names)
    all_runs = [run for other in read_catalog(connection).values() for run in other.runs]
    if found := _called(connection, all_runs, labels, typed):
        elsewhere = sorted({record["network"] for record in found})
        hint += f" There is one in {' and in '.join(map(repr, elsewhere))}."
    raise InputError(f"There is no {noun} {shown} in {stored.name!r}.{hint}")


def _check_attribute(connection: Connection, stored: StoredNetwork, name: str) -> None:
    names = ["name", *(column.name for column in columns_of(stored.network, ENTITY))]
    if name in names:
        return
    keys = f"""MATCH (n:{ENTITY} {{run: $run}})
        UNWIND [key IN keys(n) WHERE NOT key IN $hidden]
            + coalesce([(n)-[:{PULLED_FROM}]->(own) | keys(own)][0], [])
            + coalesce(COLLECT {{ {OWN_NODE} RETURN keys(own) }}[0], []) AS found"""
    parameters: dict[str, Any] = {"run": stored.network.run, "name": name, "hidden": BOOKKEEPING}
    parameters["key"] = stored.network.properties.get("node_key")
    if not connection.rows(f"{keys} WITH found WHERE found = $name RETURN 1 LIMIT 1", parameters):
        names += [row[0] for row in connection.rows(f"{keys} RETURN DISTINCT found", parameters)]
        hint = suggestions(name, names)
        raise InputError(f"No entity of {stored.name!r} has the property {name!r}.{hint}")
