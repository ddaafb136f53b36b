"""Ids and names for the nodes that a pull returned, and which of them the last pull had too.

An element id proves nothing: Neo4j gives a deleted node's to the next new one, and changes them
all in a dump and load. Only a PULLED_FROM that still exists proves a node. Otherwise the key
decides, and without a key, the node's properties do.
"""

import hashlib
import secrets
from collections.abc import Mapping, Sequence
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass, field
from functools import cached_property
from typing import Any, NamedTuple

import numpy as np
import pandas as pd

from ...analytics._util.arrays import Floats, Ints
from ...analytics._util.plain import plain
from ...analytics._util.progress import log
from ...analytics.comparison.successors import (
    ALL_NEIGHBOURS,
    ANY_NEIGHBOUR,
    NO_VETO,
    take_or_none,
    unique_places,
)
from ...analytics.core.errors import InputError, option
from ..catalog import StoredNetwork
from ..checksums import MARKS, ORIGIN, ORIGIN_KEY
from ..connection import Connection, joined
from ..read import Snapshot, columns_of, id_index, value_of
from ..schema import ENTITY, GROUP, KEY_PROPERTIES, PULLED_FROM
from ..values import decode

USUAL_KEYS = ("id", "name", "title")  # the only properties that give ids unasked
USUAL_LABELS = ("name", "title", "label")  # and names
NODE_LABEL = "node_label"  # the attribute that gives each entity's labels, where those differ
NUMBERED = "node#"  # before a number that we give, so that it cannot pass for an id of the user's
ATTACHED_NODE = f"[(n)-[:{PULLED_FROM}]->(own) | elementId(own)][0]"


class Keying(NamedTuple):
    """How the nodes of one column are told apart. It is stored with the network."""

    key: str | None = None  # the property that gives ids; without one, we give numbers
    guessed: bool = False  # whether we chose that property
    labels: Sequence[str] = ()  # those that all the nodes have
    salt: str = ""  # of the digests in MARKS
    last_number: int = 0


class Origins(NamedTuple):
    """The user's nodes behind a network's entities, given groups or shared things."""

    # By id: ORIGIN and, without a key, MARKS and any ORIGIN_KEY.
    nodes: pd.DataFrame
    key: str | None  # the property by which Cypher checks the node at an element id
    keying: Keying
    # Of stored nodes, by id: the element id at the end of each PULLED_FROM.
    attached: pd.Series | None = None
    # Of nodes that were just pulled, by id: the stored `id` that each was recognised as, and how
    # similar their neighbours are `needed` to be.
    recognised: pd.DataFrame | None = None


class Side(NamedTuple):
    """The entities of a pulled network, or its groups or things."""

    ids: pd.Index
    attributes: pd.DataFrame | None = None
    origins: Origins | None = None
    key: str | bool | None = None  # as in `Pull`, once it is decided


def values_at(
    connection: Connection, element_ids: Sequence[str], expressions: Sequence[str]
) -> list[list[Any]]:
    """A column for each expression about `n`, which is null if the node has been deleted."""
    lists = ", ".join(f"[n IN nodes | {text}] AS c{i}" for i, text in enumerate(expressions))
    query = (
        "UNWIND $keys AS key OPTIONAL MATCH (n) WHERE elementId(n) = key "
        f"WITH collect([n]) AS boxes WITH [box IN boxes | box[0]] AS nodes RETURN {lists}"
    )
    chunks = (list(element_ids[at : at + 20_000]) for at in range(0, len(element_ids), 20_000))
    with ThreadPoolExecutor(3) as pool:  # so that neither client nor server waits for the other
        records = pool.map(lambda chunk: connection.rows(query, {"keys": chunk})[0], chunks)
        return joined(records, len(expressions))


def constrained_keys(connection: Connection) -> dict[str, str]:
    """For each label that has one, a property that a constraint keeps unique."""
    query = """
        SHOW INDEXES YIELD entityType, labelsOrTypes, properties, owningConstraint
        WHERE entityType = 'NODE' AND owningConstraint IS NOT NULL AND size(properties) = 1
        RETURN labelsOrTypes[0] AS label, properties[0] AS key ORDER BY key DESC
    """
    return dict(map(tuple, connection.rows(query)))


def _why_not_ids(values: list[Any]) -> str | None:
    if not set(map(type, values)) <= {int, str}:
        return "is missing from some nodes" if None in values else "is not text or a whole number"
    if len(set(values)) < len(values):
        repeats = pd.Index(values, dtype=object)
        return f"is {repeats[repeats.duplicated()][0]!r} on more than one node"
    return None


def _as_keys(values: Any) -> pd.Index:
    """Values that can be looked up: text and whole numbers. Any other, and '', is missing."""
    usable = [v if type(v) in (int, str) and v != "" else None for v in plain(values)]
    return pd.Index(usable, dtype=object)


def _digest(salt: str, value: Any) -> str:
    return hashlib.blake2b(repr(value).encode(), key=salt.encode(), digest_size=10).hexdigest()


def split_marks(marks: pd.Series) -> tuple[pd.Index, pd.Index]:
    """The digests of the value under a constraint, and those of all properties."""
    pairs = [mark.partition(",") for mark in marks.astype("str").fillna("").tolist()]
    return _as_keys([pair[0] for pair in pairs]), _as_keys([pair[2] for pair in pairs])


@dataclass
class UserNodes:
    """Nodes of the user's graph. `known` holds those of their properties that have been read."""

    connection: Connection
    element_ids: Sequence[str]
    known: dict[str, list[Any]] = field(default_factory=dict)
    secret: bool = False  # whether they are things, of which no value at all may be copied
    _marks: dict[str, pd.Series] = field(default_factory=dict)  # by salt

    def values(self, key: str) -> list[Any]:
        if key not in self.known:
            [self.known[key]] = values_at(self.connection, self.element_ids, [value_of("n", key)])
        return self.known[key]

    @cached_property
    def labels(self) -> pd.Series:
        """Each node's labels, sorted and joined by colons."""
        text = "reduce(text = '', label IN labels(n) | text + ':' + label)"
        labels = pd.Series(values_at(self.connection, self.element_ids, [text])[0], dtype="str")
        labels = labels.fillna("")
        return labels.map({it: ":".join(sorted(it.split(":")[1:])) for it in labels.unique()})

    @cached_property
    def common_labels(self) -> list[str]:
        each = [set(text.split(":")) for text in self.labels.unique()] or [set()]
        return sorted(set.intersection(*each) - {""})

    def marks(self, salt: str) -> pd.Series:
        """Two digests for each node: of a value that a constraint keeps unique, if it has one, and
        of all its properties. So a node is known again without a copy of anything unnamed."""
        if salt not in self._marks:
            constrained, marks = constrained_keys(self.connection), []
            pairs = "[key IN keys(n) WHERE NOT key STARTS WITH 'overlace_' | [key, n[key]]]"
            [nodes] = values_at(self.connection, self.element_ids, [pairs])
            for labels, node in zip(self.labels.tolist(), nodes, strict=True):
                values = dict(sorted(plain(node or [], str)))
                keys = [(label, constrained.get(label)) for label in labels.split(":")]
                unique = [(label, key, values[key]) for label, key in keys if key in values]
                # An entity's labels come and go, but a thing's tell a phone from an SSN.
                whole = _digest(salt, (labels if self.secret else "", values))
                if not (self.secret or values.keys() - set(USUAL_LABELS)):
                    whole = ""  # a bare name is weaker proof, and is weighed as a name
                marks.append(f"{_digest(salt, unique[0]) if unique else ''},{whole}")
            self._marks[salt] = pd.Series(marks, dtype="str")
        return self._marks[salt]

    def recognise(self, earlier: Origins) -> tuple[Ints, Floats]:
        """Each node's row in `earlier`, or -1, and the similarity of neighbours that must hold."""
        old, keying = earlier.nodes, earlier.keying
        here = pd.Index(self.element_ids, dtype=object)
        rows, needed = np.full(len(here), -1), np.zeros(len(here))

        def accept(found: Ints, similarity: float) -> None:
            free = (rows < 0) & (found >= 0) & ~np.isin(found, rows)
            rows[free], needed[free] = found[free], similarity

        if earlier.attached is not None:
            accept(unique_places(here, _as_keys(earlier.attached)), NO_VETO)
        if keying.labels and self.common_labels and not {*keying.labels} & {*self.common_labels}:
            return rows, needed  # another kind of node, whatever its key
        if keying.key:
            by_key = unique_places(_as_keys(self.values(keying.key)), _as_keys(old.index))
            accept(by_key, ANY_NEIGHBOUR if keying.guessed else NO_VETO)
            return rows, needed

        old = old.reindex(columns=[ORIGIN, ORIGIN_KEY, MARKS]).astype(object)
        unique, whole = split_marks(self.marks(keying.salt))
        old_unique, old_whole = split_marks(old[MARKS])
        names = _as_keys(self.values(earlier.key) if earlier.key else [None] * len(here))
        old_names = _as_keys(old[ORIGIN_KEY])
        accept(unique_places(unique, old_unique), NO_VETO)
        accept(unique_places(whole, old_whole), NO_VETO)
        by_name = unique_places(names, old_names)
        constrained = unique.notna() & np.append(old_unique.notna(), False)[by_name]
        accept(np.where(constrained, -1, by_name), ANY_NEIGHBOUR)
        # Nodes that are alike in every property, and those of format 2, which has no digests, are
        # taken for the same only if nothing at all about them has changed, not even a link.
        hinted = unique_places(here, _as_keys(old[ORIGIN]))
        then_whole, then_name = take_or_none(old_whole, hinted), take_or_none(old_names, hinted)
        alike = np.where(pd.isna(then_whole), then_name == names, then_whole == whole)
        alike |= pd.isna(then_whole) & pd.isna(then_name) & names.isna()
        accept(np.where(alike, hinted, -1), ALL_NEIGHBOURS)
        return rows, needed

    def side(
        self, key: str | bool | None, label: str | Sequence[str] | None, earlier: Origins | None
    ) -> Side:
        """Ids and names, as a `Pull`'s options ask. A node that is recognised keeps its number."""
        before = earlier.keying if earlier else Keying()
        # Names that were asked for may be meant to hide the usual ones, which must not be ids then.
        hidden = set(USUAL_LABELS) - set(_listed(label)) if label else set()
        keying = self._keying(key, before, [name for name in USUAL_KEYS if name not in hidden])
        nodes = pd.DataFrame({ORIGIN: pd.Series(self.element_ids, dtype="str")})
        recognised = pd.DataFrame({"id": None, "needed": NO_VETO}, nodes.index)
        if earlier:
            rows, recognised["needed"] = self.recognise(earlier)
            recognised["id"] = take_or_none(earlier.nodes.index, rows)
        if checked_by := keying.key:
            ids = pd.Index(self.values(checked_by))
        else:
            kept = pd.Series(None, nodes.index, object) if before.key else recognised["id"]
            numbers = kept.astype("str").str.removeprefix(NUMBERED).astype(float)
            numbers = numbers.fillna(keying.last_number + nodes[ORIGIN][numbers.isna()].rank())
            keying = keying._replace(last_number=int(max(keying.last_number, numbers.max())))
            ids = pd.Index(NUMBERED + numbers.astype(np.int64).astype("str"))
            nodes[MARKS] = self.marks(keying.salt)
            choices = [] if self.secret else [*(_listed(label) or USUAL_LABELS), "id"]
            if checked_by := next(filter(self._any_has, choices), None):
                values = ["" if value is None else value for value in self.values(checked_by)]
                nodes[ORIGIN_KEY] = pd.Series(values, dtype=object)
        origins = Origins(nodes.set_axis(ids), checked_by, keying, None, recognised.set_axis(ids))
        attributes = None if self.secret else self._attributes(label, ids)
        return Side(ids, attributes, origins, keying.key or False)

    def _keying(self, key: str | bool | None, before: Keying, usual: Sequence[str]) -> Keying:
        guessed = key is None or (before.guessed and key == before.key)
        if key is None:
            key = next((name for name in usual if not _why_not_ids(self.values(name))), False)
        if isinstance(key, str) and (why := _why_not_ids(self.values(key))):
            if not guessed:
                raise InputError(
                    f"The property {key!r} cannot be the key: it {why}. Name another with "
                    f"{option('key')}, or have the nodes numbered with {option('key', False)}."
                )
            log.warning(f"The property {key!r} {why} now, so the nodes are numbered instead.")
            key = False
        chosen, salt = key if isinstance(key, str) else None, before.salt
        if not (chosen or salt):
            salt = secrets.token_hex(16)
        if guessed and chosen:  # a constraint confirms the guess
            guessed = chosen not in map(constrained_keys(self.connection).get, self.common_labels)
        return Keying(chosen, guessed, self.common_labels, salt, before.last_number)

    def _any_has(self, key: str) -> bool:
        return self.values(key).count(None) < len(self.element_ids)

    def _text(self, key: str) -> pd.Series:
        return pd.Series(self.values(key), dtype=object).astype("str")

    def _attributes(self, label: str | Sequence[str] | None, ids: pd.Index) -> pd.DataFrame | None:
        names, columns = pd.Series(None, pd.RangeIndex(len(ids)), "str"), {}
        for key in _listed(label):
            if not self._any_has(key):
                raise InputError(f"None of the nodes has the property {key!r} to be named by.")
            names = (names + " " + self._text(key)).fillna(names).fillna(self._text(key))
        if label:  # which may be meant to hide the key, so the key must not stand in for it
            columns["name"] = names.fillna(f"(no {' '.join(_listed(label))})")
        elif any(map(self._any_has, USUAL_LABELS)):
            for key in USUAL_LABELS:
                names = names.fillna(self._text(key)) if names.hasnans else names
            columns["name"] = names.fillna(pd.Series(ids.astype("str")))
        if not self.common_labels and self.labels.nunique() > 1:
            columns[NODE_LABEL] = self.labels
        return pd.DataFrame(columns) if columns else None


def _listed(label: str | Sequence[str] | None) -> list[str]:
    return [label] if isinstance(label, str) else list(label or ())


def _origins(
    stored: StoredNetwork, label: str, ids: pd.Index, values: Mapping[str, Any]
) -> Origins:
    """From columns for those of PULLED_FROM, ORIGIN, MARKS and ORIGIN_KEY that are stored."""
    attached, hinted = (pd.Series(values.get(key), ids, "str") for key in (PULLED_FROM, ORIGIN))
    nodes = pd.DataFrame({ORIGIN: attached.fillna(hinted)})
    for key, dtype in {MARKS: "str", ORIGIN_KEY: "object"}.items():
        if (column := pd.Series(values.get(key), ids, dtype)).notna().any():
            nodes[key] = column
    checked_by = stored.network.properties.get(KEY_PROPERTIES.get(label, ""))
    return Origins(nodes, checked_by, Keying(**stored.network.details["keying"][label]), attached)


def read_origins(snapshot: Snapshot) -> dict[str, Origins]:
    """The user's nodes behind a stored network, by our label."""
    found, stored = {}, snapshot.stored
    for label in stored.network.details["keying"]:
        values = {**snapshot.values(label), PULLED_FROM: snapshot.attached(label)}
        ids = id_index(stored.network, label, snapshot.values(label)["id"])
        found[label] = _origins(stored, label, ids, values)
    return found


def stored_side(connection: Connection, nodes: Sequence[str], stored: StoredNetwork) -> Side:
    """Nodes of a stored network. They keep their ids, their attributes and their origins."""
    identity, *columns = columns_of(stored.network, ENTITY)
    columns = [column for column in columns if column.key != "name"]
    wanted = [f"n:{ENTITY}", "n.id", "n.name", *(value_of("n", column) for column in columns)]
    entities, ids, names, *values = values_at(connection, nodes, wanted)
    if why := _why_not_ids(ids):
        raise InputError(f"A column of the query mixes kinds of Overlace's nodes: the id {why}.")
    attributes = {"name": pd.Series(names, dtype="str")}
    if all(entities):
        attributes |= {c.name: decode(column, c) for c, column in zip(columns, values, strict=True)}
        ids = decode(ids, identity).tolist()
    side, label = Side(pd.Index(ids), pd.DataFrame(attributes)), ENTITY if all(entities) else GROUP
    if label not in stored.network.details["keying"]:
        return side
    ways = {PULLED_FROM: ATTACHED_NODE} | {key: f"n.{key}" for key in (ORIGIN, MARKS, ORIGIN_KEY)}
    theirs = dict(zip(ways, values_at(connection, nodes, list(ways.values())), strict=True))
    return side._replace(origins=_origins(stored, label, side.ids, theirs))
