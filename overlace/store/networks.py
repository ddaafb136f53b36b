"""A network as tables, and a stored one read back."""

from __future__ import annotations

import hashlib
import json
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import asdict, replace
from typing import Any

import numpy as np
import pandas as pd
import pyarrow.compute as pc

from ..analytics.arrays import Ints, Rows
from ..analytics.errors import InputError, LimitError, StoreError
from ..analytics.ids import as_text, sorted_ids, suggestions
from ..analytics.network import Network
from ..analytics.two_mode import AnyNetwork, TwoModeNetwork
from .catalog import Stored, StoredPart
from .connection import Connection
from .reader import CHUNKS, Reader, joined, value_of
from .schema import ENTITY, GROUP, NETWORK, TIE
from .source import Pull, Shaping, Source
from .tables import Nodes, Part, Relationships, Ties
from .values import Column, decode, decode_value, encode, encode_value, plain_value, temporal_type

__all__ = [
    "columns_of",
    "describe_network",
    "element_ids",
    "group_tables",
    "positions_of",
    "read_attribute",
    "read_members",
    "read_network",
    "read_pull",
    "read_source",
    "shape_of",
    "short",
]

MAX_ID_BYTES = 4000  # ids and names are indexed, and Neo4j's limit for that is about 8 kB
MAX_NAME = 1000
OUR_KEYS = {
    ENTITY: {"id", "name", "network", "run"},
    GROUP: {"id", "name", "network", "run", "size", "lead", "given"}
    | {"conductance", "links_inside", "links_out", "proven"},
    "LINKED": {"run"},
    "IN_AFFILIATION": {"run", "leads"},
}


def short(names: pd.Index) -> Any:
    """Names as they are stored: cut to a length that suits an index and a caption."""
    return pd.Series(names.array, dtype="str").str.slice(0, MAX_NAME)


def _named_rows(
    label: str, attributes: pd.DataFrame, names: pd.Index
) -> tuple[pd.DataFrame, list[Column]]:
    ids = attributes.index
    longest = pc.max(pc.binary_length(as_text(ids))).as_py() or 0
    if longest > MAX_ID_BYTES:
        raise LimitError(f"An id has {longest:,} bytes; Neo4j can index up to {MAX_ID_BYTES:,}.")
    own = {"id": ids.array}
    shown = short(names)
    if "name" in attributes and attributes["name"].reset_index(drop=True).equals(shown):
        own["name"], attributes = shown.array, attributes.drop(columns="name")
    table, columns = encode(pd.DataFrame(own), ())
    others, other_columns = encode(attributes, OUR_KEYS[label])
    return pd.concat([table.assign(name=shown), others], axis=1), columns + other_columns


def group_tables(
    groups: TwoModeNetwork, properties: pd.DataFrame, memberships: pd.DataFrame, given: bool
) -> tuple[Nodes, Relationships]:
    """Groups and their memberships, whether they were given or computed."""
    measures = {"size": groups.members.sizes(), "lead": groups.lead_kinds.array, "given": given}
    ends = groups.members.items, groups.members.owners()
    leads = memberships.reindex(pd.RangeIndex(groups.n_memberships)).assign(leads=groups.leads)
    return (
        Nodes(GROUP, properties.assign(**measures)),
        Relationships("IN_AFFILIATION", ENTITY, GROUP, *ends, leads),
    )


def _digest(arrays: Iterable[Any]) -> str:
    digest = hashlib.sha256()
    for values in arrays:
        if isinstance(values.dtype, np.dtype) and values.dtype.kind in "biufM":
            digest.update(np.ascontiguousarray(values).tobytes())
        else:
            digest.update(json.dumps(values.tolist(), default=str).encode())
    return digest.hexdigest()[:32]


def shape_of(network: AnyNetwork) -> str:
    """A digest of all that a method sees: ids, links or memberships, and weights."""
    if isinstance(network, Network):
        return _digest([network.ids, network.sources, network.targets, network.weights])
    return _digest([network.ids, network.group_ids, *network.members])


def describe_network(source: Source) -> Part:
    network = source.network
    columns = {}
    entities, columns[ENTITY] = _named_rows(ENTITY, network.attributes, network.names)
    nodes = [Nodes(ENTITY, entities)]
    summary: dict[str, Any] = {"two_mode": False, "entities": network.n_entities}
    if isinstance(network, Network):
        data, columns["LINKED"] = encode(network.link_attributes, OUR_KEYS["LINKED"])
        links = Relationships("LINKED", ENTITY, ENTITY, network.sources, network.targets, data)
        summary["links"] = network.n_links
    else:
        given = network.group_attributes.set_axis(network.group_ids)
        properties, columns[GROUP] = _named_rows(GROUP, given, network.group_names)
        data, columns["IN_AFFILIATION"] = encode(
            network.membership_attributes, OUR_KEYS["IN_AFFILIATION"]
        )
        groups, links = group_tables(network, properties, data, given=True)
        nodes.append(groups)
        summary |= {"two_mode": True, "groups": len(groups), "memberships": len(links)}
    frames = [*(table.properties for table in nodes), links.properties]
    values = [np.array(sorted(frame), object) for frame in frames]
    values += [frame[key] for frame in frames for key in sorted(frame) if key != "id"]
    details: dict[str, Any] = {
        "columns": columns,
        "shape": shape_of(network),
        "values": _digest(values),
    }
    ties = []
    for label, ids in zip((ENTITY, GROUP), _id_spaces(network), strict=False):
        if label in source.ties:
            theirs, key = source.ties[label]
            theirs = theirs.reindex(ids)
            ties.append(Ties(label, np.flatnonzero(theirs.notna()), theirs.dropna().tolist(), key))
    if source.pull:
        summary |= {"query": source.pull.query, **_stored_parameters(source.pull.parameters)}
        details["pull"] = asdict(replace(source.pull, query="", parameters={}))
    details["numbered"] = source.numbered
    return Part(NETWORK, nodes, [links], ties, summary=summary, details=details)


def _id_spaces(network: AnyNetwork) -> list[pd.Index]:
    return [network.ids] if isinstance(network, Network) else [network.ids, network.group_ids]


def _stored_parameters(parameters: Mapping[str, Any]) -> dict[str, Any]:
    stored = {}
    for name, value in parameters.items():
        value = value.to_native() if hasattr(value, "to_native") else value
        stored[f"parameter_{name}"] = kept = encode_value(value)
        if isinstance(kept, str) and decode_value(kept) != plain_value(value):
            raise InputError(f"The parameter {name} cannot be kept for a refresh: {value!r}.")
    return stored


def read_pull(stored: Stored) -> Pull | None:
    """The pull that made a network, if one did."""
    properties, fields = stored.network.properties, stored.network.details.get("pull")
    if fields is None:
        return None
    parameters = {
        key.removeprefix("parameter_"): decode_value(properties.get(key))
        for key in stored.network.layout["keys"]
        if key.startswith("parameter_")
    }
    rest = {"query": properties["query"], "shaping": Shaping(**fields["shaping"])}
    return Pull(**{**fields, **rest, "parameters": parameters})


def columns_of(network: StoredPart, table: str) -> list[Column]:
    """How the attributes of a label or a relationship type are stored."""
    return [Column(*column) for column in network.details["columns"][table]]


def _id_index(values: Sequence[Any], as_json: bool) -> pd.Index:
    return pd.Index(list(map(decode_value, values)) if as_json else values)


def positions_of(ids: pd.Index, stored_ids: Sequence[Any]) -> Ints:
    """The positions of ids as the store returned them."""
    lookup = pd.Index(ids.tolist(), dtype=object)  # Python's own strings need no conversion
    positions = lookup.get_indexer(pd.Index(stored_ids, dtype=object))
    for at in np.flatnonzero(positions < 0).tolist():  # an id that was stored as JSON
        if (plain := decode_value(stored_ids[at])) not in lookup:
            raise StoreError(f"The stored network was changed by hand, at {stored_ids[at]!r}.")
        positions[at] = lookup.get_loc(plain)
    return positions


def _read_nodes(reader: Reader, label: str) -> tuple[list[Any], pd.Index, pd.DataFrame]:
    """The ids as they are stored and as they were given, and the attributes."""
    columns = columns_of(reader.part, label)
    wanted = [value_of("n", c.key, bool(temporal_type(c.dtype))) for c in columns]
    stored_ids, *values = reader.node_values(label, wanted)
    decoded = {c.name: decode(column, c) for c, column in zip(columns[1:], values, strict=True)}
    attributes = pd.DataFrame(decoded, index=pd.RangeIndex(len(stored_ids)))
    return stored_ids, _id_index(stored_ids, columns[0].json), attributes


def _read_rows(
    reader: Reader, type_: str, start_ids: list[Any], end_ids: list[Any]
) -> tuple[Ints, Ints, pd.DataFrame]:
    columns = columns_of(reader.part, type_)
    times = [c.key for c in columns if temporal_type(c.dtype)]
    starts, ends, values = reader.relationships(type_, [c.key for c in columns], times)
    decoded = {column.name: decode(values[column.key], column) for column in columns}
    data = pd.DataFrame(decoded, index=pd.RangeIndex(len(starts)))
    if "weight" in data:
        data["weight"] = data["weight"].fillna(1.0)  # of a link that was added by hand
    return (
        positions_of(pd.Index(start_ids, dtype=object), starts),
        positions_of(pd.Index(end_ids, dtype=object), ends),
        data,
    )


def read_network(connection: Connection, stored: Stored) -> AnyNetwork:
    reader = Reader(connection, stored, stored.network)
    stored_ids, ids, attributes = _read_nodes(reader, ENTITY)
    network: AnyNetwork
    if GROUP in stored.network.labels:
        stored_group_ids, group_ids, group_attributes = _read_nodes(reader, GROUP)
        entities, groups, data = _read_rows(reader, "IN_AFFILIATION", stored_ids, stored_group_ids)
        network = TwoModeNetwork.from_positions(
            ids,
            group_ids,
            entities,
            groups,
            attributes=attributes,
            group_attributes=group_attributes,
            membership_attributes=data,
        )
    else:
        sources, targets, data = _read_rows(reader, "LINKED", stored_ids, stored_ids)
        network = Network.from_positions(
            ids, sources, targets, attributes=attributes, link_attributes=data
        )
        # Links with times alone have just been counted, as a file's repeats are; these had none.
        network = replace(network, link_attributes=network.link_attributes[list(data)])
    return replace(network, name=stored.name, report=replace(network.report, format="Neo4j"))


def read_members(reader: Reader, type_: str, network: AnyNetwork) -> tuple[Rows, pd.Index]:
    """The members of stored groups by a type of membership, and the id of each row's group."""
    entities, owners, _ = reader.relationships(type_)
    codes, group_ids = pd.factorize(np.array(owners, object))
    members = Rows.from_pairs(codes, positions_of(network.ids, entities), len(group_ids))
    return members, pd.Index(group_ids)


def read_attribute(connection: Connection, stored: Stored, key: str) -> pd.Series:
    columns = columns_of(stored.network, ENTITY)
    column = next((c for c in columns[1:] if c.name == key), Column(key, key, "object", False))
    as_time = bool(temporal_type(column.dtype))
    pulled = f"[(n)-[:{TIE}]->(own) | {value_of('own', key)}][0]"
    wanted = ["n.id", f"coalesce({value_of('n', column.key, as_time)}, {pulled})"]
    ids, values = Reader(connection, stored, stored.network).node_values(ENTITY, wanted)
    if all(value is None for value in values):
        hint = suggestions(key, [c.name for c in columns])
        raise InputError(f"No entity of {stored.name!r} has the property {key!r}.{hint}")
    index, order = sorted_ids(_id_index(ids, columns[0].json))
    return decode(values, column).infer_objects().take(order).set_axis(index).rename(key)


def read_source(connection: Connection, stored: Stored) -> Source:
    """A stored network with all that a copy of it needs."""
    network = read_network(connection, stored)
    ties = {}
    for label, ids in zip((ENTITY, GROUP), _id_spaces(network), strict=False):
        query = (
            f"MATCH (n:{label} {{run: $run}}) {CHUNKS} CALL (chunk) {{ "
            f"UNWIND chunk AS n MATCH (n)-[:{TIE}]->(own) WITH n, min(elementId(own)) AS own "
            "RETURN collect(n.id) AS ids, collect(own) AS theirs } RETURN ids, theirs"
        )
        tied, theirs = joined(connection.rows(query, {"run": stored.network.run}), 2)
        if tied:
            ties[label] = pd.Series(theirs, ids[positions_of(ids, tied)]), None
    return Source(network, read_pull(stored), ties, stored.network.details["numbered"])


def element_ids(connection: Connection, stored: Stored, network: AnyNetwork) -> dict[str, Any]:
    """The element ids of a stored network's nodes, by label, in the order of their positions."""
    reader = Reader(connection, stored, stored.network)
    found = {}
    for label, ids in zip((ENTITY, GROUP), _id_spaces(network), strict=False):
        stored_ids, keys = reader.node_values(label, ["n.id", "elementId(n)"])
        if len(keys) != len(ids):
            raise StoreError(f"{stored.name!r} was changed by hand. Load it again with --replace.")
        found[label] = np.empty(len(ids), object)
        found[label][positions_of(ids, stored_ids)] = keys
    return found
