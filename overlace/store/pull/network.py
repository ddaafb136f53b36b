"""A network out of the rows of a user's Cypher query."""

from __future__ import annotations

import math
import re
import textwrap
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field, replace
from itertools import chain, compress
from typing import Any

import numpy as np
import pandas as pd
from neo4j.graph import Entity, Path

from ...analytics._util.arrays import Flags, Ints
from ...analytics._util.progress import log
from ...analytics.core.errors import InputError
from ...analytics.core.links import LinkRules
from ...analytics.core.network import Network
from ...analytics.core.result import counted
from ...analytics.core.two_mode import AnyNetwork, TwoModeNetwork
from ...loaders.draft import Draft
from ...loaders.graphs import network_of_rows
from ..catalog import Catalog, StoredNetwork, read_consistently
from ..connection import Connection, quote
from ..read import value_of
from ..schema import ENTITY, GROUP, PULLED_FROM, THING
from .identity import USUAL_KEYS, USUAL_LABELS, Origins, Side, UserNodes, stored_side, values_at
from .plan import Plan, check_isolated, explain
from .run import EXAMPLE, NODE_ROLES, Gathered, gather, roles_of
from .source import Pull, Source
from .survey import entities_query

# The columns that share their ids, under the label that their values are stored with.
SPACES = {ENTITY: ["source", "target", "entity"], GROUP: ["group"], THING: ["thing"]}
ISO_DATE = re.compile(r"\d{4}(-\d\d|$)")
# For each node: '' if it is the user's, its run if it is ours, and null if it has been deleted.
RUN = "CASE WHEN n:Overlace THEN coalesce(n.run, '?') WHEN n IS NOT NULL THEN '' END"


@dataclass
class _Ends:
    """The distinct values in some columns, and each row's position among them, or -1 for null."""

    codes: list[Ints]
    values: list[Any]
    runs: Any = None  # an array of RUN, if the values are nodes
    known: dict[str, list[Any]] = field(default_factory=dict)  # some of the nodes' properties

    def rows_with(self, marked: Flags) -> Flags:
        """The rows that hold a marked value."""
        return np.logical_or.reduce([np.append(marked, False)[codes] for codes in self.codes])

    def within(self, rows: Flags) -> _Ends:
        """Only these rows, and the values in them."""
        if rows.all():
            return self
        codes = [column[rows] for column in self.codes]
        used = np.bincount(np.concatenate(codes) + 1, minlength=len(self.values) + 1)[1:] > 0
        places = np.append(np.cumsum(used) - 1, -1)
        return _Ends(
            [places[column] for column in codes],
            list(compress(self.values, used)),
            None if self.runs is None else self.runs[used],
            {key: list(compress(column, used)) for key, column in self.known.items()},
        )


def _as_id(value: Any) -> int | str | None:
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


def _read_ends(connection: Connection, rows: Gathered, roles: list[str]) -> _Ends:
    values = list(chain.from_iterable(map(rows.columns.pop, roles)))
    if not (kinds := set(map(type, values))) <= {int, str}:
        values = [value if type(value) is str else _as_id(value) for value in values]
    codes, distinct = pd.factorize(pd.Series(values, dtype="str" if kinds == {str} else object))
    ends = _Ends(np.split(codes, len(roles)), distinct.tolist())
    if n_nodes := sum(rows.n_nodes[role] for role in roles):
        if n_nodes < np.count_nonzero(codes >= 0):
            raise InputError(f"The query returns both nodes and other values as ends. {EXAMPLE}")
        wanted = [RUN, *(value_of("n", key) for key in USUAL_KEYS)]
        runs, *usual = values_at(connection, ends.values, wanted)
        ends.runs, ends.known = np.array(runs, object), dict(zip(USUAL_KEYS, usual, strict=True))
    return ends


def _choose_rows(sides: list[_Ends], catalog: Catalog | None) -> tuple[Flags, StoredNetwork | None]:
    """The rows to keep, and the stored network that they come from, if they do.

    There is a `catalog` only if the query asks for Overlace's nodes.
    """
    nodes = [side for side in sides if side.runs is not None]

    def rows_with_none_but(runs: list[str]) -> Flags:
        others = [side.rows_with(~pd.Index(side.runs, object).isin(runs)) for side in nodes]
        return ~np.logical_or.reduce([np.zeros(len(sides[0].codes[0]), bool), *others])

    theirs = rows_with_none_but([""])
    if catalog is None or theirs.any():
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


def _notes(pull: Pull, sides: list[Side], kept: Flags) -> list[str]:
    notes = [f"ids from the property {side.key}" for side in sides if side.key]
    asked = (pull.key, pull.group_key)
    if any(side.key is False and key is None for side, key in zip(sides, asked, strict=False)):
        notes.append("no id, name or title tells the nodes apart, so they are numbered")
    if dropped := int((~kept).sum()):
        notes.append(f"{counted(dropped, 'row')} with Overlace's own or deleted nodes left out")
    return notes


def _table(side: Side) -> pd.DataFrame:
    if side.attributes is None:
        return pd.DataFrame(index=side.ids)
    return side.attributes.set_axis(side.ids)


def _check_cell(role: str, value: Any) -> None:
    """A file's cells are all text, and are interpreted. A query's must be what they stand for."""
    if value is None or (type(value) in (int, float) and math.isfinite(value)):
        return
    if role == "weight":
        raise InputError(f"The query returns the weight {value!r}, which is not a finite number.")
    if role == "time" and not (type(value) is str and ISO_DATE.match(value)):
        raise InputError(f"The query returns the time {value!r}, which is no date.")
    if role == "type" and type(value) not in (str, bool):
        raise InputError(f"The query returns the type {value!r}. Return text, such as type(r).")


def _linked(draft: Draft, rows: Gathered, places: Ints, rules: LinkRules) -> AnyNetwork:
    """The network of a draft whose links are the rows at these places."""
    data = pd.DataFrame(index=range(len(places)))
    for role, column in rows.columns.items():
        values = [None if column[place] is False else column[place] for place in places.tolist()]
        for value in values:
            _check_cell(role, value)
        data[role] = pd.Series(values, dtype=object)
    return network_of_rows(draft, data, "Cypher", rules)


def _with_things(network: AnyNetwork, sides: dict[str, Side], holders: Ints, held: Ints) -> Network:
    """Add the things that rows give to entities, as positions in their sides, or -1 for null."""
    assert isinstance(network, Network)  # a two-mode query has no column of things
    whole = (holders >= 0) & (held >= 0)
    things = TwoModeNetwork.from_positions(
        network.ids,
        sides[THING].ids,
        network.ids.get_indexer(sides[ENTITY].ids)[holders[whole]],
        held[whole],
        attributes=network.attributes,
        group_attributes=sides[THING].attributes,
    )
    return replace(network, things=things)


def _thing_attributes(nodes: UserNodes, named: Sequence[str]) -> pd.DataFrame:
    """Each thing's label, and its name if it may be shown: as `named`, or by the usual rule."""
    choices = []
    for text in named:
        label, _, key = text.partition(".")
        choices.append(f"CASE WHEN n:{quote(label)} THEN {value_of('n', key)} END")
    choices += [value_of("n", key) for key in USUAL_LABELS]
    as_text = [f"toStringOrNull({choice})" for choice in choices]
    values = values_at(nodes.connection, nodes.element_ids, as_text)
    for text, column in zip(named, values, strict=False):
        if not any(column):
            log.warning("No shared thing has %s to be named by.", text)
    names = [next(filter(None, row), None) for row in zip(*values, strict=True)]
    table = pd.DataFrame({"label": nodes.labels.replace("", "node"), "name": names}, dtype="str")
    return table.dropna(axis=1, how="all")


def _what_was_used(network: AnyNetwork) -> list[str]:
    """How many links there are of each kind, and how many things of each label."""
    if not isinstance(network, Network):
        return []
    counts = {"links": network.kinds.count()}
    if network.things is not None:
        counts["shared things"] = network.things.group_attributes["label"].value_counts()
    return [
        f"{noun}: {', '.join(f'{name} {count:,}' for name, count in sizes.sort_index().items())}"
        for noun, sizes in counts.items()
        if len(sizes)
    ]


@dataclass(frozen=True)
class _Puller:
    connection: Connection
    pull: Pull
    plan: Plan
    earlier: Mapping[str, Origins]  # the nodes of the network that this one replaces, by column

    def run(self, catalog: Catalog | None) -> Source:
        pull = self.pull
        rows = gather(self.connection.for_users_query(), self.plan, pull.parameters)
        spaces = {
            label: _read_ends(self.connection, rows, present)
            for label, roles in SPACES.items()
            if (present := [role for role in roles if role in rows.columns])
        }
        kept, stored = _choose_rows(list(spaces.values()), catalog)
        by_label = {label: ends.within(kept) for label, ends in spaces.items()}
        things = by_label.pop(THING, None)
        if not by_label[ENTITY].values:
            ours = len(kept) and not kept.any()
            why = "no entities besides Overlace's own nodes" if ours else "no entities"
            raise InputError(f"The query returns {why}, so there is no network to store.")
        sides = {label: self._side(label, space, stored) for label, space in by_label.items()}

        first, second = (codes for space in by_label.values() for codes in space.codes)
        whole = (first >= 0) & (second >= 0)  # a row with a null end gives only an entity
        draft = Draft(
            entities=_table(sides[ENTITY]),
            groups=_table(sides[GROUP]) if GROUP in sides else None,
            sources=first[whole],
            targets=second[whole],
            notes=tuple(_notes(pull, list(sides.values()), kept)),
        )
        network = _linked(draft, rows, np.flatnonzero(kept)[whole], pull._rules)
        if things and things.values:
            sides[THING] = self._things(things, stored)
            network = _with_things(network, sides, first, things.codes[0])
        notes = (*network.report.notes, *_what_was_used(network))
        report = replace(network.report, rows_read=len(kept), columns={}, notes=notes)
        # What was decided is kept, so that ids and weights mean the same after a refresh.
        group_key = sides[GROUP].key if GROUP in sides else None
        decided = replace(
            pull, key=sides[ENTITY].key, group_key=group_key, mirrored=report.mirrored
        )
        origins = {label: side.origins for label, side in sides.items() if side.origins}
        return Source(replace(network, report=report), decided, origins)

    def _things(self, ends: _Ends, stored: StoredNetwork | None) -> Side:
        """Things are numbered, since any of their properties may be a secret."""
        if ends.runs is None or stored:
            raise InputError("The column thing must hold nodes of your own graph, or null.")
        nodes = UserNodes(self.connection, ends.values, ends.known, secret=True)
        side = nodes.side(False, None, self.earlier.get(THING))
        return side._replace(attributes=_thing_attributes(nodes, self.pull.thing_label or ()))

    def _side(self, label: str, ends: _Ends, stored: StoredNetwork | None) -> Side:
        if ends.runs is None or not ends.values:
            return Side(pd.Index(ends.values))
        if stored:
            return stored_side(self.connection, ends.values, stored)
        pull, nodes = self.pull, UserNodes(self.connection, ends.values, ends.known)
        options = {ENTITY: (pull.key, pull.label), GROUP: (pull.group_key, pull.group_label)}
        return nodes.side(*options[label], self.earlier.get(label))


def _as_query(connection: Connection, pull: Pull) -> Pull:
    """A pull by label as the pull of its Cypher, which is then kept and refreshed like any."""
    assert pull.entities
    weight = pull.weight if isinstance(pull.weight, str) else None
    query = entities_query(connection.for_users_query(), pull.entities, pull.via or (), weight)
    log.info("Pulling with this Cypher:\n%s", textwrap.indent(query, "    "))
    return replace(pull, query=query, entities=None, via=None, weight=bool(pull.weight))


def _check_tied(network: AnyNetwork, label: str) -> None:
    if isinstance(network, Network) and not network.n_links and network.things is None:
        raise InputError(
            f"No two {label} nodes are linked or share a neighbour through those types. A link "
            "through a node needs the types of both its sides. `overlace suggest` shows what ties "
            "each label."
        )


def pull_network(
    connection: Connection,
    pull: Pull,
    memory: Mapping[str, Any] | None = None,
    earlier: Mapping[str, Origins] | None = None,
) -> Source:
    """Run a pull. To store it, hold the lock first, so that no element id is reused meanwhile.

    `memory` and the `earlier` nodes, by our label, are those of the network that it replaces.
    """
    memory = dict(memory or {})
    by_label = pull.entities
    if by_label:
        pull = _as_query(connection, pull)
    plan = explain(connection.for_users_query(), pull.query, pull.parameters)
    if plan.writes:
        raise InputError(f"A pull only reads, and this query can write. {EXAMPLE}")
    roles = roles_of(plan.columns)
    if "time" not in roles and (pull.start, pull.end) != (None, None):
        raise InputError("A period needs a query that returns a column `time`.")
    ends = [key for role, key in roles.items() if role in NODE_ROLES]
    earlier = earlier or {}
    if pull.project == "groups":  # the stored entities came from the column of groups
        earlier = {GROUP: earlier[ENTITY]} if ENTITY in earlier else {}
    puller = _Puller(connection, pull, plan, earlier)
    if plan.names_overlace or memory.get("reads_stored"):
        source = read_consistently(connection, None, puller.run)
    else:
        if not pull.server or connection.rows("RETURN COUNT { (:Overlace) }")[0][0]:
            attached = connection.rows(f"RETURN COUNT {{ ()-[:{PULLED_FROM}]->() }}")[0][0]
            check_isolated(plan, ends, bool(attached or pull.attach))
        source = puller.run(None)
    if by_label:
        _check_tied(source.network, by_label)
    if pull.write_back and not source.origins.keys() - {THING}:
        raise InputError("To write back, the query must return nodes, not their values.")
    source.network.report.log_warnings()
    return replace(source, memory=memory)
