"""Where a network comes from, and how that is stored with it so that it can be pulled again."""

from __future__ import annotations

import re
from collections.abc import Mapping, Sequence
from dataclasses import KW_ONLY, asdict, dataclass, field, fields, replace
from datetime import date
from typing import Any

import numpy as np

from ...analytics._util.plain import plain
from ...analytics.core.errors import InputError, option
from ...analytics.core.links import LinkRules
from ...analytics.core.network import one_mode
from ...analytics.core.two_mode import AnyNetwork, TwoModeNetwork
from ..catalog import StoredNetwork
from ..checksums import ORIGIN
from ..connection import Connection
from ..encode import encode_network, ids_by_label
from ..read import Snapshot
from ..schema import ENTITY, GROUP, KEY_PROPERTIES, PULLED_FROM
from ..tables import OWN_NODES, Part, Relationships
from ..values import decode_value, encode_value
from .identity import Origins, read_origins


@dataclass(frozen=True)
class Pull:
    """How a network is taken from your graph: by the label of its entities, or by a read query.

    `Database.save` and `Database.analyze` store that network and keep the query for
    `Database.refresh`; `Database.network` gives it in memory.

    Parameters
    ----------
    query : str, optional
        Cypher that returns the columns `source` and `target`, with `weight`, `time`, `type` and
        `thing` if wanted; or `entity` and `group`. Ends are nodes or plain values.
    parameters : dict, optional
        The query's parameters.
    entities : str, optional
        In place of a query, the label whose groups are wanted. Relationships among those nodes
        are kinds of link, and so is a node that stands between exactly two, such as a payment.
        Their other neighbours are shared things. It takes up to 5,000,000 relationships.
    via : list of str, optional
        With `entities`, the relationship types to follow. By default, all.
    key, group_key : str or False, optional
        The property that gives ids. By default, the first of `id`, `name` and `title` that every
        node has and no two share. Otherwise, or with False, ids are `node#1` and so on.
    label, group_label : str or list of str, optional
        The properties that give names, joined by spaces. By default `name`, `title` or `label`.
    thing_label : str or list of str, optional
        The properties that name shared things, as "Phone.number". Reports show these names. By
        default only `name`, `title` or `label` is copied.
    attach : bool, optional
        Give each of your nodes a PULLED_FROM from its entity. That changes your own paths and
        degrees, so it is off unless the network that is replaced has it.
    write_back : bool, optional
        Keep each entity's groups and scores on your node, as `overlace_NAME_...`. Off, likewise.
    server : str, optional
        The URI of another server to read from, which is never written to. The login is in
        OVERLACE_SOURCE_USERNAME, OVERLACE_SOURCE_PASSWORD and OVERLACE_SOURCE_DATABASE.
    weight : bool or str
        False ignores weights. With `entities`, the property that weighs a link; else each counts 1.
    mirrored, mutual, start, end
        As for `ol.read`. What is decided about mirrored rows is kept for refreshes.
    min_weight : float, optional
        Leave out lighter links; with `project`, those of the projection.
    project : {"entities", "groups"}, optional
        Store this projection of a two-mode network.
    largest_component : bool
        Keep only the largest connected component.

    Examples
    --------
    >>> pull = ol.Pull("UNWIND range(1, $n) AS i RETURN i AS source, i + 1 AS target", {"n": 3})
    >>> with ol.connect() as db:
    ...     db.network(pull)
    <Network: 4 entities, 3 links>
    """

    query: str = ""
    parameters: Mapping[str, Any] = field(default_factory=dict)
    _: KW_ONLY
    entities: str | None = None
    via: str | Sequence[str] | None = None
    key: str | bool | None = None
    label: str | Sequence[str] | None = None
    group_key: str | bool | None = None
    group_label: str | Sequence[str] | None = None
    thing_label: str | Sequence[str] | None = None
    attach: bool | None = None
    write_back: bool | None = None
    server: str | None = None
    weight: bool | str = True
    mirrored: bool | None = None
    min_weight: float | None = None
    mutual: bool = False
    start: str | float | date | None = None
    end: str | float | date | None = None
    project: str | None = None
    largest_component: bool = False

    def __post_init__(self) -> None:
        if bool(self.query) == bool(self.entities):
            raise InputError("A pull takes either a query, or the label of its entities.")
        if self.entities and not isinstance(self.entities, str):
            raise InputError(f"{option('entities')} takes one label, not {self.entities!r}.")
        if self.query and self.via:
            raise InputError(f"A query names its own types, so leave out {option('via')}.")
        if self.query and isinstance(self.weight, str):
            raise InputError(f"A query returns its own weight, so leave out {option('weight')}.")
        for name in ("via", "thing_label"):
            if isinstance(getattr(self, name), str):
                object.__setattr__(self, name, [getattr(self, name)])
        for text in self.thing_label or ():
            if not re.fullmatch(r"[^.]+\..+", text):
                example = option("thing_label", "Phone.number")
                raise InputError(f"Give {text!r} with the things' label, as in {example}.")
        if self.server and (self.attach or self.write_back):
            writing = option("attach" if self.attach else "write_back")
            raise InputError(f"Another server is only read, so leave out {writing}.")
        for name, value in asdict(self._rules).items():  # checked, and with dates as text
            if value is not None and name != "weight":
                object.__setattr__(self, name, value)

    @property
    def _rules(self) -> LinkRules:
        given = {rule.name: getattr(self, rule.name) for rule in fields(LinkRules)}
        given["min_weight"] = None if self.project else self.min_weight or None
        if isinstance(self.weight, str):
            given["weight"] = True
        return LinkRules(**given)


@dataclass(frozen=True)
class Copy:
    """The stored network `name` as the source of another, for `Database.save` and `analyze`.

    `project`, its `min_weight` and `largest_component` are as in `Pull`. A copy of a pulled network
    can be refreshed too.

    Examples
    --------
    >>> with ol.connect() as db:
    ...     _ = db.save("netscience.gml", "all")
    ...     db.save(ol.Copy("all", largest_component=True), "core").network
    <Network: 379 entities, 914 weighted links>
    """

    name: str
    _: KW_ONLY
    project: str | None = None
    min_weight: float | None = None
    largest_component: bool = False

    def reshape(self, network: AnyNetwork) -> AnyNetwork:
        """Take the same projection and component of a `network` that is in memory."""
        if self.project:
            if not isinstance(network, TwoModeNetwork):
                raise InputError(f"This network is one-mode, so leave out {option('project')}.")
            network = network.project(self.project, min_weight=self.min_weight or 0)
        if self.largest_component:
            network = one_mode(network, "The largest component").largest_component()
        return network


@dataclass(frozen=True)
class Source:
    """A network on its way into the store."""

    network: AnyNetwork
    pull: Pull | None = None
    origins: Mapping[str, Origins] = field(default_factory=dict)  # by our label
    # Of a pull in format 1: whether its query `reads_stored` networks, and any `guessed_keys`.
    memory: Mapping[str, Any] = field(default_factory=dict)

    def reshaped(self, how: Pull | Copy) -> Source:
        origins = self.origins
        if how.project:
            side = origins.get(GROUP if how.project == "groups" else ENTITY)
            origins = {ENTITY: side} if side else {}
        shaping = {one.name: getattr(how, one.name) for one in fields(Copy) if one.kw_only}
        return replace(self, network=Copy("", **shaping).reshape(self.network), origins=origins)

    def copied(self, copy: Copy) -> Source:
        """A copy of this stored network, with a pull that makes the same copy on a refresh."""
        if copy.min_weight and not copy.project:
            raise InputError("On a stored network, a minimum weight applies to a projection.")
        pull = self.pull
        if pull and copy.project:  # one pull cannot have a minimum weight for each step
            projection: dict[str, Any] = {"project": copy.project, "min_weight": copy.min_weight}
            pull = None if pull.min_weight else replace(pull, **projection)
        if pull:
            largest = pull.largest_component or copy.largest_component
            pull = replace(pull, largest_component=largest, write_back=False)
        return replace(self.reshaped(copy), pull=pull)


def encode_source(source: Source) -> Part:
    """The tables of a network, with where it came from."""
    part, pull = encode_network(source.network), source.pull
    ids, summary, keying = ids_by_label(source.network), dict(part.summary), {}
    nodes, steps = [], list(part.relationships)
    for table in part.nodes:
        if origins := source.origins.get(table.label):
            theirs = origins.nodes.reindex(ids[table.label]).reset_index(drop=True)
            table = replace(table, properties=table.properties.join(theirs))
            keying[table.label] = origins.keying._asdict()
            if table.label in KEY_PROPERTIES:
                summary[KEY_PROPERTIES[table.label]] = origins.key
            if table.label == ENTITY:
                summary["node_labels"] = list(origins.keying.labels) or None
            if pull and pull.attach and table.label in KEY_PROPERTIES:
                rows = np.flatnonzero(theirs[ORIGIN].notna())
                element_ids = theirs[ORIGIN].to_numpy(object)[rows]
                steps.append(Relationships(PULLED_FROM, table.label, OWN_NODES, rows, element_ids))
        nodes.append(table)
    details = {**part.details, "keying": keying, "memory": dict(source.memory)}
    if pull:
        summary |= {"query": pull.query, "write_back": pull.write_back or None}
        summary["thing_label"] = list(pull.thing_label or ()) or None  # for the query evidence
        summary |= _encode_parameters(pull.parameters)
        details["pull"] = asdict(replace(pull, parameters={})) | {"query": ""}
    return replace(part, nodes=nodes, relationships=steps, summary=summary, details=details)


def _encode_parameters(parameters: Mapping[str, Any]) -> dict[str, Any]:
    stored = {}
    for name, value in parameters.items():
        stored[f"parameter_{name}"] = kept = encode_value(value)
        if isinstance(kept, str) and decode_value(kept) != plain(value):
            raise InputError(f"The parameter {name} cannot be kept for a refresh: {value!r}.")
    return stored


def read_pull(stored: StoredNetwork) -> tuple[Pull | None, Mapping[str, Any]]:
    """The pull that made a network, if one did, and its `Source.memory`."""
    details, properties = stored.network.details, stored.network.properties
    options, memory = dict(details.get("pull", {})), details.get("memory", {})
    if not options:
        return None, memory
    parameters = {
        key.removeprefix("parameter_"): decode_value(properties.get(key))
        for key in stored.network.layout["keys"]
        if key.startswith("parameter_")
    }
    options |= {"query": properties["query"], "parameters": parameters}
    return Pull(**options), memory


def read_source(connection: Connection, stored: StoredNetwork) -> Source:
    """A stored network with all that a copy of it needs."""
    pull, memory = read_pull(stored)
    with Snapshot(connection, stored) as snapshot:
        return Source(snapshot.network(), pull, read_origins(snapshot), memory)
