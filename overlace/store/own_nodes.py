"""Finding the user's own nodes behind a stored network, and reading their properties."""

from __future__ import annotations

from contextlib import suppress
from itertools import compress

import pandas as pd

from ..analytics.core.errors import InputError
from ..analytics.core.ids import sorted_ids, suggestions
from .catalog import StoredNetwork
from .checksums import BOOKKEEPING, ORIGIN
from .connection import Connection, quote
from .pull.identity import Origins, UserNodes, read_origins, values_at
from .pull.network import pull_network
from .pull.source import read_pull
from .read import Reader, Snapshot, columns_of, id_index, value_of
from .schema import ENTITY
from .values import Column, decode

__all__ = ["find_own_nodes", "read_attribute"]


def find_own_nodes(connection: Connection, graph: Connection, stored: StoredNetwork) -> pd.Series:
    """The element id in `graph` of each entity's node, by the entity's id, where it has one.

    The stored element ids are only hints. The nodes there must be recognised, and if some are not,
    the pull's query is asked for the rest.
    """
    with Snapshot(connection, stored) as snapshot:
        origins, (pull, memory) = read_origins(snapshot), read_pull(stored)
    if ENTITY not in origins:
        return pd.Series([], dtype=object)
    found = _at_hints(graph, origins[ENTITY])
    if pull and len(found) < len(origins[ENTITY].nodes):
        with suppress(InputError):  # the query no longer gives a network
            now = pull_network(graph, pull, memory, origins).reshaped(pull).origins.get(ENTITY)
            if now and now.recognised is not None:
                more = pd.Series(now.nodes[ORIGIN].to_numpy(object), now.recognised["id"])
                free = more.index.notna() & ~more.index.isin(found.index) & ~more.isin(found)
                found = pd.concat([found, more[free]])
    return found


def _at_hints(graph: Connection, origins: Origins) -> pd.Series:
    hints = origins.nodes[ORIGIN].dropna().unique().tolist()
    fits = "".join(f" AND n:{quote(label)}" for label in origins.keying.labels)
    [present] = values_at(graph, hints, [f"NOT n:Overlace{fits}"])
    nodes = UserNodes(graph, list(compress(hints, present)))
    rows = nodes.recognise(origins)[0]
    ids = origins.nodes.index.astype(object)[rows]
    return pd.Series(nodes.element_ids, ids, object)[rows >= 0]


def read_attribute(
    connection: Connection, graph: Connection, stored: StoredNetwork, key: str
) -> pd.Series:
    """A property of each entity, or else of the node in `graph` that it was pulled from."""
    columns, untyped = columns_of(stored.network, ENTITY), Column(key, key, "object", False)
    column = next((c for c in columns[1:] if c.name == key), untyped)
    ours = "null" if column.key in BOOKKEEPING else value_of("n", column)
    ids, cells = Reader(connection, stored, stored.network).node_values(ENTITY, ["n.id", ours])
    index, order = sorted_ids(id_index(stored.network, ENTITY, ids))
    values = decode(cells, column).take(order).set_axis(index)
    # A pulled entity's id and name may come from other properties than those of the same names.
    made_by_us = key in ("id", "name")
    if made_by_us or values.hasnans:
        own = find_own_nodes(connection, graph, stored)
        cells = UserNodes(graph, own.tolist()).values(key)
        theirs = decode(cells, untyped).set_axis(own.index).reindex(index)
        if theirs.notna().any():
            values = theirs if made_by_us else values.astype(object).where(values.notna(), theirs)
    if values.isna().all():
        hint = suggestions(key, [c.name for c in columns])
        raise InputError(f"No entity of {stored.name!r} has the property {key!r}.{hint}")
    return values.infer_objects().rename(key)
