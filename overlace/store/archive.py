"""Moving annotations: to the successors of their nodes, into the archive, and back out of it.

A node without a successor leaves its annotations to a new archived node, and a relationship of ours
that is gone leaves them to an ARCHIVED_LINK. So a write loses none, and need not stop for any.
"""

from collections import defaultdict
from collections.abc import Callable, Iterable, Mapping, Sequence
from dataclasses import dataclass, field
from datetime import UTC, datetime
from itertools import chain, combinations
from typing import Any, NamedTuple

import pandas as pd

from ..analytics._util.plain import plain
from ..analytics.core.errors import InputError
from ..analytics.core.ids import suggestions
from .annotations import End, Note
from .catalog import OurKeys, StoredNetwork
from .checksums import CORRECTED, NAME_CHECK, VALUE_CHECK, value_check
from .connection import Connection, Transaction, quote
from .read import NODES_BY_ID, RELATIONSHIPS_BY_ID
from .schema import ARCHIVE, ARCHIVED_BECAME, ARCHIVED_LINK, NODES, RELATIONSHIPS
from .values import comparable

CREATE_ARCHIVED = f"""
UNWIND $rows AS row MATCH (old) WHERE elementId(old) = row.old
CREATE (a:Overlace:{ARCHIVE} {{network: old.network, id: coalesce(old.id, old.kind, old.run),
    name: old.name, {NAME_CHECK}: old.{NAME_CHECK}, overlace_date: $date}})
SET a += row.values
WITH a, row CALL (a, row) {{
    UNWIND row.became AS key MATCH (g) WHERE elementId(g) = key CREATE (a)-[:{ARCHIVED_BECAME}]->(g)
}}
RETURN row.old, elementId(a)
"""
# The old node gives them up first, in case a constraint of the analyst's wants them unique.
ONTO_NODE = """
UNWIND $rows AS row
MATCH (old) WHERE elementId(old) = row.old
MATCH (new) WHERE elementId(new) = row.new
REMOVE old:Overlace{labels} SET old:Overlace, old += row.cleared
SET new:Overlace{labels}, new += row.values
"""
ONTO_RELATIONSHIP = """
UNWIND $rows AS row MATCH ()-[x]->() WHERE elementId(x) = row.new SET x += row.values
"""
BETWEEN_ENDS = """
UNWIND $rows AS row
MATCH (a) WHERE elementId(a) = row.ends[0]
MATCH (b) WHERE elementId(b) = row.ends[1]
"""


class Fate(NamedTuple):
    """What the archive records of a node that has no successor."""

    reason: str = "it was dropped"
    members: Sequence[str] = ()  # a group's last members, or an entity's neighbours, as text
    identity: str | None = None  # what a later entity or given group must match to be this one
    became: Sequence[int] = ()  # positions among the new nodes of its label


@dataclass
class Moved:
    """In words, what a write did with the annotations that could not simply stay."""

    archived: list[str] = field(default_factory=list)
    restored: list[str] = field(default_factory=list)
    differing: list[str] = field(default_factory=list)  # those that overrule or avoid new values


@dataclass
class Mover:
    """Moves annotations within a transaction. `keys` are those of the new tables."""

    tx: Transaction
    keys: OurKeys
    successor: Callable[[End], str | None]  # the element id of the node that takes a node's place
    fate: Callable[[End], Fate]
    new_node: Callable[[str, int], str]  # the element id at a position of a new table
    moved: Moved = field(default_factory=Moved)
    lost: list[str] = field(default_factory=list)  # in words, those that could not be moved
    _archived: dict[str, str] = field(default_factory=dict)  # by the old node's element id

    def move(self, notes: Sequence[Note]) -> None:
        self._archive(end for n in notes if n.table != ARCHIVED_BECAME for end in n.ends)
        self._move_on_nodes([note for note in notes if len(note.ends) == 1])
        by_type = defaultdict(list)
        for note in (note for note in notes if len(note.ends) == 2):
            by_type[note.table, note.is_ours].append(note)
        for (type_, is_ours), some in by_type.items():
            self._move_on_relationships(type_, is_ours, some)

    def _home(self, end: End) -> str | None:
        return self.successor(end) or self._archived.get(end.element_id)

    def _archive(self, ends: Iterable[End]) -> None:
        rows = []
        for end in {end.element_id: end for end in ends if not self._home(end)}.values():
            fate = self.fate(end)
            kept = {"label": end.label, "reason": fate.reason, "identity": fate.identity}
            values: dict[str, Any] = {f"overlace_{key}": value for key, value in kept.items()}
            values["overlace_members"] = list(fate.members)
            became = [self.new_node(str(end.label), at) for at in fate.became]
            rows.append({"old": end.element_id, "values": values, "became": became})
            self.moved.archived.append(f"{end}: {fate.reason}")
        if rows:
            made = self.tx.run(CREATE_ARCHIVED, rows=rows, date=datetime.now(UTC))
            self._archived |= dict(made.values())

    def _move_on_nodes(self, notes: Sequence[Note]) -> None:
        if not notes:
            return
        homes, by_labels = [self._home(note.ends[0]) for note in notes], defaultdict(list)
        query = f"{NODES_BY_ID} RETURN key, [labels(x), properties(x)]"
        found = dict(self.tx.run(query, ids=homes).values())
        for note, home in zip(notes, homes, strict=True):
            labels, written = found[home]
            table = next(label for label in labels if label in NODES)
            row: dict[str, Any] = {"old": note.element_id, "new": home, "cleared": {}}
            row["values"] = self._settle(note, table, written)
            if home != note.element_id:  # the old node would be kept if it still looked annotated
                row["cleared"] = dict.fromkeys([*note.added, VALUE_CHECK])
            by_labels["".join(f":{quote(label)}" for label in note.labels)].append(row)
        for labels, rows in by_labels.items():
            self.tx.run(ONTO_NODE.format(labels=labels), rows=rows).consume()

    def _move_on_relationships(self, type_: str, is_ours: bool, notes: Sequence[Note]) -> None:
        rows: list[dict[str, Any]] = [
            {"old": note.element_id, "ends": list(map(self._home, note.ends)), "values": note.added}
            for note in notes
        ]
        if is_ours:
            # A link's direction follows the order of ids, which a renamed entity may change.
            step = f"-[new:{quote(type_)}]-{'' if type_ == 'LINKED' else '>'}"
            query = f"{BETWEEN_ENDS} MATCH (a){step}(b) WHERE elementId(new) <> row.old "
            query += "RETURN row.old, [elementId(new), properties(new)]"
            twins = dict(self.tx.run(query, rows=rows).values())
            for note, row in zip(notes, rows, strict=True):
                row["new"], written = twins.get(note.element_id, (None, {}))
                row["values"] = self._settle(note, type_, written)
                if not row["new"]:
                    date = note.values.get("overlace_date", datetime.now(UTC))
                    row["values"] |= {"overlace_type": type_, "overlace_date": date}
                if ("overlace_date" in note.values) == bool(row["new"]):
                    (self.moved.restored if row["new"] else self.moved.archived).append(str(note))
            self.tx.run(ONTO_RELATIONSHIP, rows=[row for row in rows if row["new"]]).consume()
        made = quote(ARCHIVED_LINK if is_ours else type_)
        query = f"{BETWEEN_ENDS} CREATE (a)-[new:{made}]->(b) SET new += row.values"
        # The old ones go first, in case a constraint of the analyst's wants a value unique.
        self.tx.run(f"{RELATIONSHIPS_BY_ID} DELETE x", ids=[row["old"] for row in rows]).consume()
        self.tx.run(query, rows=[r for r in rows if all(r["ends"]) and not r.get("new")]).consume()

    def _settle(self, note: Note, table: str, written: Mapping[str, Any]) -> dict[str, Any]:
        """The properties to set on a row that has been `written`, so that it holds this note.

        Where the source has another value, the analyst's stays and is marked as a correction. Where
        the key is that of a measure of ours, or of another note, the value moves to a free key.
        """
        mine = dict(note.added)
        corrected = [*mine.pop(CORRECTED, ()), *_edited_keys(note, written)]
        mine |= {key: note.values.get(key) for key in corrected}
        overruled = []
        for key in [k for k in mine if k != "name" and _differ(mine[k], written.get(k, mine[k]))]:
            is_data = VALUE_CHECK in written and key in self.keys.get(table, ())
            if is_data and not _is_measure(table, key):
                overruled.append(key)
                told = f"stays {plain(mine[key])!r}, and the source has {plain(written[key])!r}"
            else:
                free = key
                while free in written or free in mine:
                    free += "_annotation"
                mine[free], told = mine.pop(key), f"is now called {free}"
            self.moved.differing.append(f"{key} on {note.place} {told}")
        if overruled:  # the checksum vouches for the row as it is left, so a later edit shows
            theirs, ours = (value_check((k, row[k]) for k in overruled) for row in (written, mine))
            mine[VALUE_CHECK] = (written[VALUE_CHECK] - theirs + ours) % 2**31
        if overruled or CORRECTED in note.added:
            mine[CORRECTED] = overruled or None
        return mine


def _differ(first: Any, second: Any) -> bool:
    first, second = comparable(first), comparable(second)
    return first != second and repr(first) != repr(second)  # NaN is not equal to itself


def _is_measure(table: str, key: str) -> bool:
    usual = NODES.get(table) or RELATIONSHIPS.get(table)
    return usual is not None and key in usual.keys


def _edited_keys(note: Note, written: Mapping[str, Any]) -> list[str]:
    """Which of a row's values an analyst changed, as against those that the source has changed.

    One checksum covers them all. The edits are those whose undoing, with the source's present
    values, gives that checksum again. If none does, each value that differs is kept as an edit.
    """
    now = {key: note.values.get(key) for key in note.edited}
    differing = [key for key in now if _differ(now[key], written.get(key))]
    for keys in chain(combinations(differing, 1), combinations(differing, 2)):
        undone = now | {key: written.get(key) for key in keys}
        if value_check(undone.items()) == note.values.get(VALUE_CHECK):
            differing = list(keys)
            break
    return [key for key in differing if not _is_measure(note.table, key)]


def read_archived(connection: Connection, name: str) -> pd.DataFrame:
    """The archived nodes of a network, newest first."""
    query = f"""MATCH (a:{ARCHIVE} {{network: $name}}) RETURN elementId(a), a.id, a.name,
        a.overlace_label, a.overlace_members, a.overlace_identity ORDER BY a.overlace_date DESC"""
    rows = [list(row) for row in connection.on_leader().rows(query, {"name": name})]
    columns = ["element_id", "id", "name", "label", "members", "identity"]
    return pd.DataFrame(rows, columns=columns, dtype=object)


def find_restoration(
    connection: Connection, stored: StoredNetwork, archived: Any, to: Any
) -> dict[str, str]:
    """The element id of the newest archived node with an id or name, and that of the node `to`."""
    table = read_archived(connection, stored.name)
    named = table[(table["id"].astype("str") == str(archived)) | (table["name"] == str(archived))]
    if named.empty:
        hint = suggestions(archived, table["name"].dropna())
        raise InputError(f"The archive of {stored.name!r} has no {archived!r}.{hint}")
    if named["id"].nunique() > 1:
        ids = ", ".join(map(repr, named["id"].unique()))
        raise InputError(f"More than one archived node is named {archived!r}. Give an id: {ids}.")
    element_id, label = named.iloc[0][["element_id", "label"]]
    groups = [key for key, usual in NODES.items() if usual.is_group]
    labels = map(quote, groups if label in groups else [label])
    query = f"""MATCH (n:{"|".join(labels)}) WHERE n.run IN $runs
        AND $to IN [toString(n.id), n.name] RETURN elementId(n), n.id"""
    found = connection.on_leader().rows(query, {"runs": stored.runs, "to": str(to)})
    found = [row for row in found if str(row[1]) == str(to)] or found
    if len(found) != 1:
        choices = f" Give an id: {', '.join(repr(row[1]) for row in found[:10])}." if found else ""
        how_many = "more than one" if found else "no"
        raise InputError(f"{stored.name!r} has {how_many} {label} called {to!r}.{choices}")
    return {element_id: found[0][0]}
