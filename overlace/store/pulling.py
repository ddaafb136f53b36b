"""A network out of the rows of a user's Cypher query."""

from __future__ import annotations

import re
from dataclasses import dataclass, replace
from itertools import chain, compress
from typing import Any

import numpy as np
import pandas as pd
from neo4j.graph import Entity, Path

from ..analytics.arrays import Flags, Ints
from ..analytics.errors import InputError
from ..analytics.network import Network
from ..analytics.result import counted
from ..analytics.two_mode import TwoModeNetwork
from .catalog import Catalog, Stored, steadily
from .connection import Connection
from .gathering import EXAMPLE, gather
from .pulled_nodes import Side, own_nodes, stored_nodes, values_at
from .reader import value_of
from .schema import ENTITY, GROUP, LABELS
from .source import AnyNetwork, Pull, Source

__all__ = ["pull_network"]

# A query is about a stored network only if it says so.
OUR_WORDS = re.compile(
    rf"\b({'|'.join(LABELS)}|Overlace|LINKED|IN_AFFILIATION|DEPENDENCE|network)\b"
)
# For each node: '' if it is the user's, its run if it is ours, and null if it has been deleted.
RUN = "CASE WHEN n:Overlace THEN coalesce(n.run, '?') WHEN n IS NOT NULL THEN '' END"


@dataclass
class _Ends:
    """The distinct things in some columns, and each row's position among them, or -1 for null."""

    codes: list[Ints]
    things: list[Any]
    runs: Any = None  # an array of RUN, if the things are nodes
    usual: list[list[Any]] | None = None  # their id, name and title

    def flags(self, marked: Flags) -> Flags:
        """The rows that hold a marked thing."""
        return np.logical_or.reduce([np.append(marked, False)[codes] for codes in self.codes])


def _plain_id(value: Any) -> int | str | None:
    if value is False:
        return None
    if isinstance(value, Entity | Path | list | dict):
        raise InputError(
            "An end must be a node or a plain value, not a relationship, path, list or map. "
            + EXAMPLE
        )
    if isinstance(value, float) and value.is_integer():
        return int(value)
    return value if type(value) in (int, str) else str(value)


def _ends(connection: Connection, columns: list[list[Any]], of_nodes: bool) -> _Ends:
    values = list(chain.from_iterable(columns))
    kinds = set(map(type, values))
    if of_nodes and list in kinds:
        if any(type(value) is list and value != [False] for value in values):
            raise InputError(f"The query returns both nodes and other values as ends. {EXAMPLE}")
        values = [None if type(value) is list else value for value in values]
    elif not of_nodes and not kinds <= {int, str}:
        values = list(map(_plain_id, values))
    codes, things = pd.factorize(pd.Series(values, dtype="str" if kinds == {str} else object))
    ends = _Ends(np.split(codes, len(columns)), things.tolist())
    if of_nodes:
        wanted = [RUN, *(value_of("n", key) for key in ("id", "name", "title"))]
        runs, *ends.usual = values_at(connection, ends.things, wanted)
        ends.runs = np.array(runs, object)
    return ends


def _choose_rows(pull: Pull, sides: list[_Ends], catalog: Catalog) -> tuple[Flags, Stored | None]:
    """The rows to keep, and the stored network that they come from, if they do."""
    nodes = [side for side in sides if side.runs is not None]

    def rows_with_none_but(runs: list[str]) -> Flags:
        others = [side.flags(~pd.Index(side.runs, object).isin(runs)) for side in nodes]
        return ~np.logical_or.reduce([np.zeros(len(sides[0].codes[0]), bool), *others])

    theirs = rows_with_none_but([""])
    of_stored = pull.of_stored
    if of_stored is None:
        of_stored = not theirs.any() and bool(OUR_WORDS.search(pull.query))
    if not of_stored:
        return theirs, None
    seen = {run for side in nodes for run in set(side.runs)}
    sources = [stored for stored in catalog.values() if seen & set(stored.runs)]
    if len(sources) > 1:
        names = ", ".join(repr(stored.name) for stored in sources)
        raise InputError(
            f"The query returns nodes of several stored networks: {names}. Keep to one, as in "
            f"(a:{ENTITY} {{network: {sources[0].name!r}}})."
        )
    return (rows_with_none_but(sources[0].runs), sources[0]) if sources else (theirs & False, None)


def _link_attributes(columns: dict[str, list[Any]], kept: Flags, notes: list[str]) -> pd.DataFrame:
    data = pd.DataFrame(index=pd.RangeIndex(int(kept.sum())))
    for role in [role for role in ("weight", "time") if role in columns]:
        values = [None if value is False else value for value in compress(columns[role], kept)]
        kinds = set(map(type, values)) - {type(None)}
        if kinds and kinds <= {int, float}:
            data[role] = pd.Series(values)
            if data[role].isna().sum() > values.count(None):
                raise InputError(f"The query returns the {role} NaN, which is not a number.")
        elif kinds == {str} and role == "time":
            text = pd.Series(values, dtype="str").str.replace(r"\[.*\]$", "", regex=True)
            times = pd.to_datetime(text, format="ISO8601", utc=True, errors="coerce")
            if (bad := times.isna() & text.notna()).any():
                raise InputError(
                    f"The query returns the time {text[bad].iloc[0]!r}, which is no date."
                )
            data[role] = times.dt.tz_localize(None)
        elif kinds:
            bad = next(
                value for value in values if value is not None and type(value) not in (int, float)
            )
            raise InputError(f"The query returns the {role} {bad!r}, which is not a number.")
    if "weight" in data and data["weight"].hasnans:
        notes.append(f"{counted(int(data['weight'].isna().sum()), 'missing weight')} taken as 1")
        data["weight"] = data["weight"].fillna(1)
    return data


def _side(
    connection: Connection,
    ends: _Ends,
    kept: Flags,
    naming: tuple[str | None, str | None],
    stored: Stored | None,
) -> tuple[Side, Ints]:
    """The things in the rows that are kept, and where each of all the things went."""
    used = np.zeros(len(ends.things) + 1, bool)
    for codes in ends.codes:
        used[codes[kept]] = True
    used = used[:-1]
    things = list(compress(ends.things, used))
    if ends.usual is None or not things:
        side = Side(pd.Index(things))
    elif stored:
        side = stored_nodes(connection, things, stored)
    else:
        usual = [list(compress(column, used)) for column in ends.usual]
        side = own_nodes(
            connection, things, *naming, dict(zip(("id", "name", "title"), usual, strict=True))
        )
    return side, np.cumsum(used) - 1


def _pull(connection: Connection, pull: Pull, catalog: Catalog) -> Source:
    columns, of_nodes = gather(connection, pull.query, pull.parameters)
    spaces = [["entity"], ["group"]] if "entity" in columns else [["source", "target"]]
    if "source" in columns and len(set(of_nodes.values())) > 1:
        plain = next(role for role, nodes in of_nodes.items() if not nodes)
        columns[plain] = [[value] for value in columns[plain]]
    ends = [
        _ends(connection, [columns.pop(role) for role in roles], any(map(of_nodes.get, roles)))
        for roles in spaces
    ]
    kept, stored = _choose_rows(pull, ends, catalog)
    namings = [(pull.key, pull.label), (pull.group_key, pull.group_label)]
    found = [
        _side(connection, *pair[:1], kept, pair[1], stored)
        for pair in zip(ends, namings, strict=False)
    ]
    sides = [side for side, _ in found]
    if not len(sides[0].ids):
        why = (
            "only rows with Overlace's own nodes" if len(kept) and not kept.any() else "no entities"
        )
        raise InputError(f"The query returns {why}, so there is no network to store.")
    codes = [(codes, place) for e, (_, place) in zip(ends, found, strict=True) for codes in e.codes]
    whole = kept & (codes[0][0] >= 0) & (codes[1][0] >= 0)
    first, second = (place[column[whole]] for column, place in codes)
    notes = [f"ids from the property {side.key}" for side in sides if side.key]
    if any(side.numbered for side in sides):
        notes.append("no property tells the nodes apart, so they are numbered (see key=)")
    for rows, why in (
        (~kept, "with Overlace's own or deleted nodes"),
        (kept & ~whole, "with a null end"),
    ):
        if rows.any():
            notes.append(f"{counted(int(rows.sum()), 'row')} {why} gave no link")
    network = _network(sides, first, second, _link_attributes(columns, whole, notes))
    report = replace(network.report, format="Cypher", rows_read=len(kept), notes=tuple(notes))
    ties = {
        label: (pd.Series(side.element_ids, side.ids, object), side.key)
        for label, side in zip((ENTITY, GROUP), sides, strict=False)
        if pull.attach and side.element_ids is not None
    }
    # The keys are kept, so that ids mean the same after a refresh.
    keys = dict(zip(("key", "group_key"), (side.key for side in sides), strict=False))
    settled = replace(pull, of_stored=stored is not None, **keys)  # type: ignore[arg-type]
    return Source(replace(network, report=report), settled, ties, any(s.numbered for s in sides))


def _network(sides: list[Side], first: Ints, second: Ints, data: pd.DataFrame) -> AnyNetwork:
    if len(sides) == 1:
        return Network.from_positions(
            sides[0].ids, first, second, attributes=sides[0].attributes, link_attributes=data
        )
    entities, groups = sides
    return TwoModeNetwork.from_positions(
        entities.ids,
        groups.ids,
        first,
        second,
        attributes=entities.attributes,
        group_attributes=groups.attributes,
        membership_attributes=data,
    )


def pull_network(connection: Connection, pull: Pull) -> Source:
    """Run a pull. Hold the lock first, so that no element id is reused until it is stored."""
    watched: list[str] | None = None if OUR_WORDS.search(pull.query) else []
    source = steadily(connection, watched, lambda catalog: _pull(connection, pull, catalog))
    return source.shaped(pull.shaping)
