"""Running a user's read query, and getting its rows as whole columns."""

import re
from collections import Counter
from collections.abc import Mapping, Sequence
from typing import Any, NamedTuple

from neo4j.graph import Node

from ...analytics.core.errors import InputError, LimitError
from ..connection import Connection, Transaction, joined, quote
from .plan import COMMENTS, Plan

EXAMPLE = "For example: MATCH (a:Person)-[:KNOWS]->(b) RETURN a AS source, b AS target"
NODE_ROLES = ("source", "target", "entity", "group", "thing")  # the columns that may hold nodes
STRETCH = 50_000  # rows in one record
SEMICOLON = re.compile(rf";{COMMENTS}\Z", re.DOTALL)  # Browser accepts it, a subquery does not


class Gathered(NamedTuple):
    """The columns of a query by role, each with a value for every row.

    `False` stands for null, which gathered lists cannot hold. Times are numbers or ISO text, and
    nodes are element ids. `n_nodes` counts those in each column, which tells them from other text.
    """

    columns: dict[str, list[Any]]
    n_nodes: Counter[str]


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

    After the lists comes the number of nodes in each.
    """
    collected, untyped, lists, counts = [], [], [], []
    for role, key in roles.items():
        column, stretch = f"all_{role}", f"all_{role}[first..first + {STRETCH}]"
        collected.append(f"collect(coalesce({quote(key)}, false)) AS {column}")
        untyped.append(f"[{column}, 0][0] AS {column}")  # defers the checks of types
        case = "x IS :: DATE | LOCAL DATETIME | ZONED DATETIME THEN toStringOrNull(x)"
        if role in NODE_ROLES:
            case = "x IS :: NODE THEN elementId(x)"
        lists.append(f"[x IN {stretch} | CASE WHEN {case} ELSE x END] AS list_{role}")
        counts.append(f"size([x IN {stretch} WHERE x IS :: NODE]) AS nodes_{role}")
    return f"""CALL () {{\n{body}\n}}
        WITH {", ".join(collected)}
        WITH {", ".join(untyped)}
        UNWIND range(0, size(all_{next(iter(roles))}) - 1, {STRETCH}) AS first
        RETURN {", ".join([*lists, *counts])}
    """


def gather(connection: Connection, plan: Plan, parameters: Mapping[str, Any]) -> Gathered:
    """Run a query that has the columns of a network."""
    options, body, roles = plan.options, plan.body, roles_of(plan.columns)

    def streamed(tx: Transaction) -> Gathered:
        rows = Gathered({role: [] for role in roles}, Counter())
        for record in tx.run(options + body, dict(parameters)):
            for role, key in roles.items():
                value = False if record[key] is None else record[key]
                if isinstance(value, Node) and role in NODE_ROLES:
                    rows.n_nodes[role] += 1
                    value = value.element_id
                rows.columns[role].append(
                    value.iso_format() if hasattr(value, "iso_format") else value
                )
        return rows

    try:
        records = connection.rows(options + _gathering(SEMICOLON.sub("", body), roles), parameters)
    except (InputError, LimitError):  # it cannot be a subquery, or overflows the server's memory
        return connection.reading(streamed)
    n_nodes = Counter({role: sum(one[f"nodes_{role}"] for one in records) for role in roles})
    return Gathered(dict(zip(roles, joined(records, len(roles)), strict=True)), n_nodes)
