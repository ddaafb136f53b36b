"""Running a user's read query, and getting its rows as whole columns."""

from __future__ import annotations

import re
from collections.abc import Mapping, Sequence
from typing import Any, NamedTuple

from neo4j.graph import Node

from ...analytics.core.errors import InputError, LimitError
from ..connection import Connection, Transaction, quote
from ..read import joined
from .plan import COMMENTS, Plan

__all__ = ["EXAMPLE", "NODE_ROLES", "Gathered", "gather", "roles_of"]

EXAMPLE = "For example: MATCH (a:Person)-[:KNOWS]->(b) RETURN a AS source, b AS target"
NODE_ROLES = ("source", "target", "entity", "group", "thing")  # the columns that may hold nodes
STRETCH = 50_000  # rows in one record
SEMICOLON = re.compile(rf";{COMMENTS}\Z", re.DOTALL)  # Browser accepts it, a subquery does not


class Gathered(NamedTuple):
    """The columns of a query by role, each with a value for every row.

    `False` stands for null, which gathered lists cannot hold. In a column of nodes, each is its
    element id, and anything else is wrapped in a list. Times are numbers or ISO text.
    """

    columns: dict[str, list[Any]]
    of_nodes: dict[str, bool]


def roles_of(keys: Sequence[str]) -> dict[str, str]:
    """The column that fills each role, the two ends first."""
    named = {key.lower(): key for key in keys}
    one_mode = ("source", "target", "thing", "weight", "time", "type")
    for roles in (one_mode, ("entity", "group", "weight", "time")):
        if set(roles[:2]) <= set(named):
            return {role: named[role] for role in roles if role in named}
    raise InputError(
        f"The query returns {', '.join(keys) or 'nothing'}, but a pull needs the columns source "
        f"and target, or entity and group. {EXAMPLE}"
    )


def _gathering(body: str, roles: dict[str, str]) -> str:
    """A query that gives the columns of `body` as lists, in stretches, since records are slow.

    After the lists comes, for each column of `NODE_ROLES`, whether it holds any node.
    """
    collected, untyped, lists, tests = [], [], [], []
    for role, key in roles.items():
        column, stretch = f"all_{role}", f"all_{role}[first..first + {STRETCH}]"
        collected.append(f"collect(coalesce({quote(key)}, false)) AS {column}")
        untyped.append(f"[{column}, 0][0] AS {column}")  # defers the checks of types
        if role in NODE_ROLES:
            tests.append(f"any(x IN {column} WHERE x IS :: NODE) AS nodes_{role}")
            ids = f"[x IN {stretch} | CASE WHEN x IS :: NODE THEN elementId(x) ELSE [x] END]"
            lists.append(f"CASE WHEN nodes_{role} THEN {ids} ELSE {stretch} END AS list_{role}")
        else:
            is_time = "x IS :: DATE | LOCAL DATETIME | ZONED DATETIME"
            value = f"CASE WHEN {is_time} THEN toStringOrNull(x) ELSE x END"
            lists.append(f"[x IN {stretch} | {value}] AS list_{role}")
    flags = [f"nodes_{role}" for role in roles if role in NODE_ROLES]
    return f"""CALL () {{\n{body}\n}}
        WITH {", ".join(collected)}
        WITH {", ".join(untyped)}
        WITH *, {", ".join(tests)}
        UNWIND range(0, size(all_{next(iter(roles))}) - 1, {STRETCH}) AS first
        RETURN {", ".join([*lists, *flags])}
    """


def _streamed(
    tx: Transaction, query: str, parameters: dict[str, Any], roles: dict[str, str]
) -> Gathered:
    columns: dict[str, list[Any]] = {role: [] for role in roles}
    of_nodes = {role: False for role in roles if role in NODE_ROLES}
    for record in tx.run(query, parameters):
        for role, key in roles.items():
            value = False if record[key] is None else record[key]
            if role in of_nodes:
                of_nodes[role] |= isinstance(value, Node)
                value = value.element_id if isinstance(value, Node) else [value]
            columns[role].append(value.iso_format() if hasattr(value, "iso_format") else value)
    for role in (role for role, nodes in of_nodes.items() if not nodes):
        columns[role] = [wrapped[0] for wrapped in columns[role]]
    return Gathered(columns, of_nodes)


def gather(connection: Connection, plan: Plan, parameters: Mapping[str, Any]) -> Gathered:
    """Run a query that has the columns of a network."""
    options, body, roles = plan.options, plan.body, roles_of(plan.columns)
    wrapped = options + _gathering(SEMICOLON.sub("", body), roles)
    try:
        records = connection.rows(wrapped, parameters)
    except (InputError, LimitError):
        # It cannot be a subquery, or its columns overflow the server's memory.
        return connection.reading(lambda tx: _streamed(tx, options + body, dict(parameters), roles))
    of_nodes = {
        role: bool(records and records[0][f"nodes_{role}"]) for role in roles if role in NODE_ROLES
    }
    return Gathered(dict(zip(roles, joined(records, len(roles)), strict=True)), of_nodes)
