"""Answering a saved query, or any read query, as a table."""

from __future__ import annotations

import re
from collections.abc import Mapping
from typing import Any

import pandas as pd
from neo4j.graph import Node, Path, Relationship

from ..analytics.errors import InputError
from ..analytics.ids import suggestions
from ..cypher import SavedQuery, saved_queries
from .catalog import Catalog, find, look, steadily
from .connection import Connection, Transaction
from .kinds import missing
from .tables import BLANK, CHECK

__all__ = ["answer", "saved_query"]

INTERNAL = {"run", "runs", "layout", BLANK, CHECK}


def _plain(value: Any) -> Any:
    """A value without the driver's types. Our nodes lose their bookkeeping."""
    if value is None or isinstance(value, str | int | float):
        return value
    if isinstance(value, Path):
        steps = zip(value.relationships, value.nodes[1:], strict=True)
        return [_plain(value.start_node), *(_plain(item) for step in steps for item in step)]
    if isinstance(value, Relationship):
        return {"type": value.type, **_plain(dict(value))}
    if isinstance(value, Node | dict):
        hidden = INTERNAL if isinstance(value, Node) and "Overlace" in value.labels else ()
        return {key: _plain(item) for key, item in value.items() if key not in hidden}
    if isinstance(value, list):
        return list(map(_plain, value))
    return value.to_native() if hasattr(value, "to_native") else value


def _table(connection: Connection, query: str, parameters: Mapping[str, Any]) -> pd.DataFrame:
    def work(tx: Transaction) -> pd.DataFrame:
        result = tx.run(query, dict(parameters))
        rows = [list(map(_plain, record)) for record in result]
        # Objects first, so that whole numbers beside a null do not turn into floats.
        return pd.DataFrame(rows, columns=result.keys(), dtype=object).infer_objects()

    return connection.reading(work)


def saved_query(text: str) -> SavedQuery | None:
    """The saved query of this name, or None if the text is Cypher."""
    saved = saved_queries()
    if text not in saved and re.fullmatch(r"[\w-]*", text):
        hint = suggestions(text, list(saved)) or " `overlace query` lists them."
        raise InputError(f"There is no saved query {text!r}.{hint}")
    return saved.get(text)


def _complete(
    connection: Connection, query: SavedQuery, given: Mapping[str, Any]
) -> dict[str, Any]:
    if unknown := sorted(given.keys() - query.parameters.keys()):
        takes = ", ".join(query.parameters) or "none"
        raise InputError(
            f"The query {query.name} has no parameter {unknown[0]!r}. It takes {takes}."
        )
    values = {**query.defaults, **given}
    if (
        "network" in query.parameters
        and "network" not in values
        and len(stored := look(connection)) == 1
    ):
        values["network"] = next(iter(stored))
    for name, meaning in query.parameters.items():
        if name not in values:
            raise InputError(f"The query {query.name} needs {name} ({meaning}): -p {name}=...")
    return values


def answer(connection: Connection, text: str, parameters: Mapping[str, Any]) -> pd.DataFrame:
    query = saved_query(text)
    if query is None:
        return steadily(connection, None, lambda _: _table(connection, text, parameters))
    values = _complete(connection, query, parameters)
    names = [value for key, value in values.items() if key.endswith("network")]

    def read(catalog: Catalog) -> pd.DataFrame:
        for name in names:
            for kind in set(query.needs) - set(find(connection, catalog, name).analyses):
                raise missing(name, kind)
        return _table(connection, query.text, values)

    return steadily(connection, names or None, read)
