"""A network, and groups of any kind, as the tables that store them."""

import hashlib
import json
from collections.abc import Iterable
from typing import Any

import numpy as np
import pandas as pd
import pyarrow.compute as pc

from ..analytics.core.errors import LimitError
from ..analytics.core.ids import as_text
from ..analytics.core.network import Network
from ..analytics.core.two_mode import AnyNetwork, TwoModeNetwork
from .schema import ENTITY, GROUP, NETWORK, NODES, THING
from .tables import Nodes, Part, Relationships
from .values import Column, encode

MAX_ID_BYTES = 4000  # ids and names are indexed, and Neo4j's limit for that is about 8 kB
MAX_NAME = 1000


def stored_names(names: pd.Index) -> Any:
    """Names cut to a length that suits an index and a caption."""
    return pd.Series(names.array, dtype="str").str.slice(0, MAX_NAME)


def _encode_nodes(
    label: str, attributes: pd.DataFrame, names: pd.Index
) -> tuple[pd.DataFrame, list[Column]]:
    ids = attributes.index
    longest = pc.max(pc.binary_length(as_text(ids))).as_py() or 0
    if longest > MAX_ID_BYTES:
        raise LimitError(f"An id has {longest:,} bytes; Neo4j can index up to {MAX_ID_BYTES:,}.")
    own = {"id": ids.array}
    shown = stored_names(names)
    if "name" in attributes and attributes["name"].reset_index(drop=True).equals(shown):
        own["name"], attributes = shown.array, attributes.drop(columns="name")
    table, columns = encode(pd.DataFrame(own), ())
    # A thing's label is an attribute like any other, so that it is read back with them.
    reserved = {"id", "name", "network", "run", *NODES[label].keys} - {"label"}
    others, other_columns = encode(attributes, reserved)
    return pd.concat([table.assign(name=shown), others], axis=1), columns + other_columns


def encode_groups(
    label: str, groups: TwoModeNetwork, properties: pd.DataFrame, memberships: pd.DataFrame
) -> tuple[Nodes, Relationships]:
    """Groups with their sizes and leads, and their memberships.

    `properties` has a row for each group, and `memberships` the user's data on each membership.
    """
    type_ = NODES[label].members
    assert type_
    ends = groups.members.items, groups.members.owners()
    leads = memberships.reindex(pd.RangeIndex(groups.n_memberships)).assign(leads=groups.leads)
    has_attributes = bool(set(properties) - {"id", "name", *NODES[label].keys})
    measures = properties.assign(size=groups.members.sizes(), lead=groups.lead_kinds.array)
    return (
        Nodes(label, measures, has_attributes),
        Relationships(type_, ENTITY, label, *ends, leads, bool(len(memberships.columns))),
    )


def _encode_things(things: TwoModeNetwork) -> tuple[Nodes, Relationships, list[Column]]:
    """A thing whose name may not be shown goes by its label."""
    attributes = things.group_attributes.set_axis(things.group_ids)
    labels = attributes["label"]
    names = attributes.get("name", labels).fillna(labels)
    table, columns = _encode_nodes(THING, attributes, pd.Index(names))
    ends = things.members.items, things.members.owners()
    holders = Relationships("HAS_THING", ENTITY, THING, *ends)
    return Nodes(THING, table.assign(size=things.members.sizes()), True), holders, columns


def _digest(arrays: Iterable[Any]) -> str:
    digest = hashlib.sha256()
    for values in arrays:
        if isinstance(values.dtype, np.dtype) and values.dtype.kind in "biufM":
            digest.update(np.ascontiguousarray(values).tobytes())
        else:
            digest.update(json.dumps(values.tolist(), default=str).encode())
    return digest.hexdigest()[:32]


def shape_of(network: AnyNetwork) -> str:
    """A digest of all that a method sees: ids, links or memberships, weights, kinds and things."""
    if isinstance(network, Network):
        arrays: list[Any] = [network.ids, network.sources, network.targets, network.weights]
        for kind, weights in sorted(network.kinds.items()):
            arrays += [pd.Index([kind]), weights.fillna(0).to_numpy(float)]
        if (things := network.things) is not None:
            arrays += [things.group_ids, things.group_attributes["label"], *things.members]
        return _digest(arrays)
    return _digest([network.ids, network.group_ids, *network.members])


def encode_network(network: AnyNetwork) -> Part:
    """The tables of a network. Its `details` hold digests by which the same data is recognised."""
    columns = {}
    entities, columns[ENTITY] = _encode_nodes(ENTITY, network.attributes, network.names)
    nodes = [Nodes(ENTITY, entities, has_attributes=len(entities.columns) > 2)]
    summary: dict[str, Any] = {"two_mode": False, "entities": network.n_entities}
    if isinstance(network, Network):
        data, columns["LINKED"] = encode(network.link_attributes, {"run"})
        ends = network.sources, network.targets
        links = Relationships("LINKED", ENTITY, ENTITY, *ends, data, bool(len(data.columns)))
        relationships = [links]
        summary |= {"links": network.n_links, "kinds": list(network.kinds) or None}
        if network.things is not None:
            things, holders, columns[THING] = _encode_things(network.things)
            columns["HAS_THING"] = []
            nodes.append(things)
            relationships.append(holders)
            summary["things"] = len(things)
    else:
        given = network.group_attributes.set_axis(network.group_ids)
        properties, columns[GROUP] = _encode_nodes(GROUP, given, network.group_names)
        data, columns["IN_AFFILIATION"] = encode(network.membership_attributes, {"run", "leads"})
        groups, links = encode_groups(GROUP, network, properties.assign(given=True), data)
        nodes.append(groups)
        relationships = [links]
        summary |= {"two_mode": True, "groups": len(groups), "memberships": len(links)}
    frames = [*(table.properties for table in nodes), links.properties]
    values = [np.array(sorted(frame), object) for frame in frames]
    values += [frame[key] for frame in frames for key in sorted(frame) if key != "id"]
    details = {"columns": columns, "shape": shape_of(network), "values": _digest(values)}
    return Part(NETWORK, nodes, relationships, summary=summary, details=details)


def ids_by_label(network: AnyNetwork) -> dict[str, pd.Index]:
    """The ids of a network's own nodes."""
    if isinstance(network, TwoModeNetwork):
        return {ENTITY: network.ids, GROUP: network.group_ids}
    if network.things is None:
        return {ENTITY: network.ids}
    return {ENTITY: network.ids, THING: network.things.group_ids}
