"""What a refresh or a replacement changed: as a table, in words, and as the stored history."""

from collections.abc import Iterator, Mapping, Sequence
from functools import partial
from typing import Any

import numpy as np
import pandas as pd

from ..analyses import missing
from ..analytics._util.arrays import Flags, Ints, Rows, marked, take_or_missing
from ..analytics._util.plain import plain
from ..analytics.comparison.changes import bridge_changes, change_table, group_changes, new_contacts
from ..analytics.comparison.successors import SAME, take_or_none
from ..analytics.core.two_mode import AnyNetwork
from ..store.annotations import watched_among
from ..store.catalog import StoredNetwork
from ..store.checksums import NAME_CHECK, name_checks, renamed
from ..store.connection import Connection
from ..store.encode import MAX_NAME
from ..store.query import answer
from ..store.schema import CLUSTER, COMMUNITY, ENTITY, GRAPHLET, GROUP, LEVEL_GROUP, NETWORK
from ..store.values import encode_value
from .succession import Matching

COLUMNS = ["kind", "event", "watched", "before", "after", "joined", "left"]
COLUMNS += ["before_name", "after_name", "joined_names", "left_names", "n_joined", "n_left"]
COLUMNS += ["by", "before_score", "after_score", "change"]
GROUP_LABELS = (COMMUNITY, LEVEL_GROUP, CLUSTER, GRAPHLET, GROUP)  # in the order of their events
MOST_STORED = 10_000  # events of one write, and ids in one stored list
MOST_NAMES = 100  # in one stored list
SHOWN = 10  # events of one kind, in words
NAMED = 5  # entities in one sentence


def list_changes(matching: Matching) -> pd.DataFrame:
    """A row for each change from the stored network and its groups to the new ones.

    Changes to what analysts have annotated are `watched`, and come first.
    """
    labels = [label for label in GROUP_LABELS if label in matching.groups]
    tables = [_entity_changes(matching), *(_group_changes(matching, label) for label in labels)]
    # Bridges are among communities where there are any, as they are in the findings.
    bridged = [k for k in (COMMUNITY, GROUP) if k in labels and len(matching.groups[k].new)]
    if bridged and (matching.groups[bridged[0]].succession.kinds != SAME).any():
        tables.insert(2, _bridge_changes(matching, bridged[0]))
    tables.append(_renamings(matching))
    table = pd.concat([one.astype(object) for one in tables], ignore_index=True)
    table = table.reindex(columns=COLUMNS).astype(object)
    table = table.where(table.notna(), None)
    for key in ("joined", "left", "joined_names", "left_names"):
        table[key] = pd.Series([listed or [] for listed in table[key]], dtype=object)
    table = table.assign(n_joined=table["joined"].map(len), n_left=table["left"].map(len))
    table["watched"] = table["watched"].eq(True) | _has_watched_entity(matching, table)
    table["change"] = pd.Series([_in_words(row) for row in table.itertuples()], dtype="str")
    return table.sort_values("watched", ascending=False, kind="stable", ignore_index=True)


def _watched(matching: Matching, kind: str, label: str, rows: Ints) -> Flags:
    """Which of these rows of the snapshot are annotated. A row may be -1."""
    snapshot, ids = matching.snapshot, matching.snapshot.element_ids(label)
    asked = ids[np.unique(rows[rows >= 0])].tolist()
    search = partial(watched_among, snapshot.stored.parts[kind], label, asked)
    found = snapshot.connection.reading(search) if asked else set()
    return pd.Index(take_or_none(ids, rows), dtype=object).isin(found)


def _has_watched_entity(matching: Matching, table: pd.DataFrame) -> Flags:
    itself = table["after"].where(table["kind"].isin(["bridges", "entities"]))
    moved = table[table["kind"] != "affiliations"]  # which are many, and say little
    ids = pd.concat([moved["joined"].explode(), moved["left"].explode(), itself]).dropna()
    places = take_or_missing(matching.places, matching.positions[ENTITY])
    stored_ids = pd.Index(take_or_none(matching.entities.index, places), dtype=object)
    rows = np.flatnonzero(stored_ids.isin(ids.unique()))
    watched = stored_ids[rows[_watched(matching, NETWORK, ENTITY, rows)]]
    return table.index.isin(ids.index[ids.astype(object).isin(watched)])


def _entity_changes(matching: Matching) -> pd.DataFrame:
    """One row for all who are new or gone, if there are any."""
    n_new, entities = matching.network.n_entities, matching.entities
    joined = np.flatnonzero(~marked(matching.places, len(entities)))
    moves = Rows.single(joined), Rows.single(np.arange(n_new, len(entities)))
    table = change_table("changed", [(entities, np.array([-1]))] * 2, moves, entities)
    return table.assign(kind="entities").head(len(joined) + len(entities) - n_new)


def _renamings(matching: Matching) -> pd.DataFrame:
    earlier, now = matching.earlier, matching.entities.take(matching.places)
    rows = np.flatnonzero(earlier.ids.astype("str") != now.index.astype("str"))
    sides = [(pd.Series(earlier.names, earlier.ids), rows), (now, rows)]
    nobody = Rows.from_owners(rows[:0], len(rows))
    return change_table("renamed", sides, [nobody, nobody], now).assign(kind="entities")


def _group_changes(matching: Matching, label: str) -> pd.DataFrame:
    kind, old, new, succession = matching.groups[label]
    heirs = matching.successors[label]
    before, after = (
        pd.Series(side["name"].to_numpy(object, copy=True), side["id"]) for side in (old, new)
    )
    # A name that an analyst gave goes to the heir.
    named = renamed(before.tolist(), matching.snapshot.values(label)[NAME_CHECK]) & (heirs >= 0)
    after.iloc[heirs[named]] = before.to_numpy()[named]
    table = group_changes(succession, before, after, matching.entities)
    steps = succession.kinds != SAME
    table["watched"] = _watched(matching, kind, label, succession.before[steps])
    # The groups above clusters have no members of their own.
    has_moves = (table["joined"] + table["left"]).map(bool)
    table = table[has_moves | table["event"].isin(["merged", "split"])]
    if label == COMMUNITY:
        networks = matching.earlier, matching.network
        touched = new_contacts(succession, after, matching.entities, networks, matching.places)
        predecessors = pd.Series(np.flatnonzero(heirs >= 0), after.index[heirs[heirs >= 0]])
        rows = predecessors.reindex([*touched["before"], *touched["after"]], fill_value=-1)
        touched["watched"] = _watched(matching, kind, label, rows.to_numpy()).reshape(2, -1).any(0)
        table = pd.concat([table.astype(object), touched.astype(object)])
    if kind == NETWORK:
        kind = "groups"
    return table.assign(kind="levels" if label == LEVEL_GROUP else kind)


def _bridge_changes(matching: Matching, label: str) -> pd.DataFrame:
    moved = bridge_changes(matching.groups[label].succession, matching.entities)
    table = moved.rename(columns={"before": "before_score", "after": "after_score"})
    ids, names = moved["id"], moved["name"]
    return table.assign(kind="bridges", before=ids, after=ids, before_name=names, after_name=names)


def _listed(names: Sequence[str], total: int) -> str:
    """The first names of a total, of which not all need be known."""
    shown = list(names[: NAMED if total > NAMED + 1 else total])
    if rest := total - len(shown):
        shown.append(f"{rest:,} more" if shown else f"{rest:,}")
    return "; ".join(shown)


def _quoted(name: str | None) -> str:
    return f"“{name}”" if name else "a former group"


def _in_words(row: Any) -> str:
    joined, left = _listed(row.joined_names, row.n_joined), _listed(row.left_names, row.n_left)
    moves = ", and ".join(filter(None, [joined and f"{joined} joined", left and f"{left} left"]))
    before, after = _quoted(row.before_name), _quoted(row.after_name)
    if row.kind == "bridges":
        return f"{row.after_name} {row.event} from {row.before_score:.1f} to {row.after_score:.1f}"
    if row.event == "renamed":
        same_name = row.before_name == row.after_name
        return f"{after} has the id {row.after} now" if same_name else f"{before} is now {after}"
    if row.event == "touched":
        by = "a link" if row.by == "link" else f"a shared {row.by}"
        return f"{before} and {after} now touch, by {by}: {joined}"
    if row.event == "changed":
        now = "" if row.before_name == row.after_name else f", now {after}"
        return moves if row.kind == "entities" else f"{before}{now}: {moves}"
    if row.event == "born":
        return f"{after} was born" + ("" if joined == row.after_name else f", with {joined}")
    return f"{before} ended" if row.event == "ended" else f"{before} {row.event} into {after}"


def describe_changes(changes: pd.DataFrame) -> Iterator[str]:
    """Lines that give the watched events, and then count each kind's and give the first few."""
    if changes.empty:
        yield "No entity or group has changed."
    if len(watched := changes["change"][changes["watched"]]):
        yield f"About what you have annotated: {len(watched):,}."
        yield from "  " + watched.head(2 * SHOWN)
    for kind, rows in changes.groupby("kind", sort=False):
        counts = [f"{n:,} {event}" for event, n in rows["event"].value_counts(sort=False).items()]
        heading = "Bridge scores" if kind == "bridges" else str(kind).capitalize()
        yield f"{heading}:" if kind == "entities" else f"{heading}: {', '.join(counts)}."
        # Affiliations and levels are many and alike, so beside communities they are only counted.
        if kind not in ("affiliations", "levels") or "communities" not in changes["kind"].array:
            yield from "  " + rows["change"][~rows["watched"] | (kind == "entities")].head(SHOWN)


def encode_events(changes: pd.DataFrame) -> list[dict[str, Any]]:
    """The properties of the first changes, each named by its sentence."""
    events = []
    for number, row in enumerate(plain(changes.head(MOST_STORED).to_dict("records")), 1):
        name = row.pop("change")[:MAX_NAME]
        for key in ("before", "after"):
            row[key] = _storable([row[key]])[0]
        for key in ("joined", "left"):
            row[key] = _storable(row[key][:MOST_STORED])
            row[f"{key}_names"] = row[f"{key}_names"][:MOST_NAMES]
        events.append(row | {"id": number, "name": name, NAME_CHECK: int(name_checks([name])[0])})
    return events


def _storable(ids: list[Any]) -> list[Any]:
    """Neo4j's lists hold one type, and its integers have 64 bits."""
    return ids if ids == [None] or encode_value(ids) == ids else list(map(str, ids))


def read_history(connection: Connection, stored: StoredNetwork) -> pd.DataFrame:
    """The saved query `changes`: all stored events, newest first."""
    return answer(connection, "changes", {"network": stored.name}, missing)


def without_departed(
    history: pd.DataFrame, network: AnyNetwork, group_names: Mapping[str, pd.Series]
) -> pd.DataFrame:
    """The history with only the entities and groups that are there now, under their present names.

    `group_names` has names by id for each kind. The others are counted, and so is an entity whose
    id has since gone to a newcomer. No stored name or sentence is kept.
    """
    ids = dict(zip(network.ids.astype("str"), network.ids.tolist(), strict=True))
    names, rows = dict(zip(ids, network.names, strict=True)), []
    groups = {
        kind: dict(zip(it.index.astype("str"), it, strict=True)) for kind, it in group_names.items()
    }
    for _, events in history[history["n_joined"].notna()].groupby("date", sort=False):
        own = events[events["kind"] == "entities"]
        arrived = {str(id_) for id_ in [*own["after"].dropna(), *own["joined"].explode().dropna()]}
        for row in events.to_dict("records"):
            is_entity = row["kind"] in ("entities", "bridges")
            for key in ("before", "after"):
                name = (names if is_entity else groups.get(row["kind"], {})).get(str(row[key]))
                row[key], row[f"{key}_name"] = row[key] if name else None, name
            for key, excluded in (("joined", ()), ("left", arrived)):
                there = [
                    text for text in map(str, row[key]) if text in names and text not in excluded
                ]
                row[key], row[f"{key}_names"] = [ids[t] for t in there], [names[t] for t in there]
            if row["event"] == "renamed":
                row["before"], row["before_name"] = None, row["after_name"]
            if row["after_name"] or not (row["kind"] == "bridges" or row["event"] == "renamed"):
                rows.append(row | {"n_joined": int(row["n_joined"]), "n_left": int(row["n_left"])})
        # Earlier events mean others by these ids. If the lists were cut, any id may be among them.
        is_whole = len(events) < MOST_STORED and not (own["n_joined"] > MOST_STORED).any()
        for text in arrived if is_whole else list(names):
            names.pop(text, None)
    table = pd.DataFrame(rows, columns=history.columns, dtype=object)
    return table.assign(change=[_in_words(row) for row in table.itertuples()])
