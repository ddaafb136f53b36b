"""The successor of every stored node that a write concerns."""

from collections.abc import Mapping
from dataclasses import replace
from functools import cached_property
from typing import Any, NamedTuple

import numpy as np
import pandas as pd

from ..analytics._util.arrays import Flags, Ints, Rows, marked, pair_keys, take_or_missing
from ..analytics.comparison.changes import everyone
from ..analytics.comparison.successors import (
    ALL_NEIGHBOURS,
    Succession,
    are_bare_numbers,
    groups_by_key,
    match_groups,
    places_by_id,
    same_entities,
    take_or_none,
    unique_places,
    unless_vetoed,
)
from ..analytics.core.errors import StoreError, option
from ..analytics.core.two_mode import AnyNetwork, TwoModeNetwork
from ..store.checksums import NAME_CHECK, name_checks, renamed
from ..store.encode import ids_by_label, stored_names
from ..store.pull.identity import Origins, read_origins
from ..store.pull.source import Source
from ..store.read import Snapshot
from ..store.schema import ENTITY, GROUP, LEVEL_GROUP, NODES, TIMELINE_GROUP
from ..store.tables import Part


class GroupMatch(NamedTuple):
    """The groups of one label before and after a write, and how they follow from each other."""

    kind: str
    old: pd.DataFrame  # with `id` and `name`
    new: pd.DataFrame
    succession: Succession


class Matching:
    """What is stored, beside the network of `source` and those of its analyses that are added.

    `part` is that network's own if it replaces the stored one, and None if that stays.
    """

    def __init__(self, snapshot: Snapshot, source: Source, part: Part | None) -> None:
        self.snapshot, self.source, self.network = snapshot, source, source.network
        # By label: for each row of the snapshot, its position in the new tables, or -1.
        self.successors: dict[str, Ints] = {}
        self.groups: dict[str, GroupMatch] = {}
        self._old_members: dict[str, Rows] = {}
        # By label, the new part that has such nodes.
        self.new = {nodes.label: part for nodes in part.nodes} if part else {}
        self.earlier = self._as_written(snapshot.network()) if part else self.network
        # For each row of the snapshot, its position in `earlier`.
        self.positions = {
            label: snapshot.positions(label, ids)
            for label, ids in ids_by_label(self.earlier).items()
        }
        found: dict[str, Any] = {label: self._recognise(label, part) for label in self.positions}
        later_ids = take_or_none(self.network.ids, found[ENTITY])
        if part:
            self.earlier = replace(self.earlier, later_ids=pd.Index(later_ids, dtype=object))
        # For each entity of `earlier`, its new position. Those that are gone follow the new ones.
        self.places = same_entities(self.earlier, self.network)[1]
        for label, places in found.items():
            if places is not None:
                self.successors[label] = take_or_missing(places, self.positions[label])
        if part and GROUP in found and GROUP in self.new:
            self._match_groups(part, GROUP, self.successors.get(GROUP))

    @cached_property
    def entities(self) -> pd.Series:
        """The names of all entities by id, at their `places`."""
        return everyone(self.earlier, self.network, self.places)

    def _as_written(self, earlier: AnyNetwork) -> AnyNetwork:
        """A name that an analyst changed is known by its checksum, if the new network has it."""
        tables = {ENTITY: ("attributes", self.network.names)}
        if isinstance(earlier, TwoModeNetwork) and isinstance(self.network, TwoModeNetwork):
            tables[GROUP] = "group_attributes", self.network.group_names
        for label, (field, names) in tables.items():
            values, table = self.snapshot.values(label), getattr(earlier, field)
            rows = np.flatnonzero(renamed(values["name"], values[NAME_CHECK]))
            if len(rows) and "name" in table:
                by_check = dict(zip(name_checks(stored_names(names)).tolist(), names, strict=True))
                column = table["name"].to_numpy(object, copy=True)
                places = self.snapshot.positions(label, table.index)
                for row in rows:
                    column[places[row]] = by_check.get(values[NAME_CHECK][row], values["name"][row])
                changed: dict[str, Any] = {field: table.assign(name=column)}
                earlier = replace(earlier, **changed)
        return earlier

    def _recognise(self, label: str, part: Part | None) -> Ints | None:
        """For each of the earlier network's nodes of a label, its new position or -1.

        None for groups that only their members can tell apart.
        """
        before, after = ids_by_label(self.earlier)[label], ids_by_label(self.network).get(label)
        if part is None:
            rows = self.positions[label]
            if len(rows) != len(before) or (rows < 0).any():
                raise StoreError(
                    f"{self.snapshot.stored.name!r} was changed by hand. "
                    f"Load it again with {option('replace', True)}."
                )
            return np.arange(len(before))
        if after is None:
            return np.full(len(before), -1)
        origins = self.source.origins.get(label)
        if origins and origins.recognised is not None and label in self.origins:
            recognised = origins.recognised.reindex(after)
            known = pd.Index(recognised["id"], dtype=object)
            places = unique_places(pd.Index(before.tolist(), dtype=object), known)
            if not (needed := np.append(recognised["needed"], 0.0)[places]).any():
                return places
            sides = side_of(self.earlier, label), side_of(self.network, label)
            by_number = (needed == ALL_NEIGHBOURS) | are_bare_numbers(before)
            return unless_vetoed(*sides, places, needed, by_number)
        if label == ENTITY:
            places = same_entities(self.earlier, self.network)[1]
            return np.where(places < len(after), places, -1)
        if label == GROUP:
            return groups_by_key(self.earlier, self.network)  # type: ignore[arg-type]
        return places_by_id(before, after)

    @cached_property
    def origins(self) -> Mapping[str, Origins]:
        return read_origins(self.snapshot)

    def add(self, new: Part) -> None:
        """Match the tables of an analysis."""
        stored = self.snapshot.stored.parts.get(new.kind)
        self.new |= {nodes.label: new for nodes in new.nodes}
        labels = [nodes.label for nodes in new.nodes if stored and nodes.label in stored.labels]
        for label in sorted(labels, key=lambda label: not NODES[label].is_group):
            ids = (part.table(label)["id"] for part in (self.snapshot.part(new.kind), new))
            by_id = unique_places(*map(pd.Index, ids))
            if NODES[label].is_group or label == TIMELINE_GROUP:
                # Groups of different levels lie inside each other, so there the id comes first.
                self._match_groups(new, label, by_id if label == LEVEL_GROUP else None)
            if NODES[label].has_lasting_ids:
                _pair_unmatched(by_id, np.arange(len(by_id)), self.successors[label])
                self.successors[label] = by_id
            elif NODES[label].parents:
                self._match_concepts(new, label, by_id)

    def old_members(self, kind: str, label: str) -> Rows:
        """The stored groups' members, at their `places`."""
        if label not in self._old_members:
            places = take_or_missing(self.places, self.positions[ENTITY])
            self._old_members[label] = members_of(self.snapshot.part(kind), label, places)
        return self._old_members[label]

    def _match_groups(self, new: Part, label: str, by_key: Ints | None) -> None:
        before, after = self.snapshot.part(new.kind).table(label), new.table(label)
        earlier, later = self.old_members(new.kind, label), members_of(new, label)
        sides = (earlier, later)
        if label == TIMELINE_GROUP:
            sides = _within_periods(earlier, later, pd.concat([before["period"], after["period"]]))
        succession = replace(match_groups(*sides, by_key), earlier=earlier, later=later)
        has_members = (earlier.sizes() > 0) | (by_key is not None)
        self.successors[label] = np.where(has_members, succession.heir, -1)
        self.groups[label] = GroupMatch(new.kind, before, after, succession)

    def _match_concepts(self, new: Part, label: str, found: Ints) -> None:
        """Their ids come from entities' ids, so one is no proof if those have changed hands."""
        old = self.snapshot.part(new.kind)
        same_id = places_by_id(self.earlier.ids, self.network.ids)
        if (reassigned := (same_id >= 0) & (same_id != self.places)).any():
            found[_containing(old, label, reassigned[self.positions[ENTITY]])] = -1
        # The top holds everyone, so its id changes with any entity. It stays the same node.
        old_roots, new_roots = _roots(old, label), _roots(new, label)
        if len(old_roots) == len(new_roots) == 1:
            _pair_unmatched(found, old_roots, new_roots)
        # A concept that holds just the members of a group follows that group.
        before, after = (part.of_type(NODES[label].definers) for part in (old, new))
        if before is not None and after is not None and before.start in self.successors:
            rows = pd.Index(after.starts).get_indexer(self.successors[before.start][before.starts])
            _pair_unmatched(found, before.ends, take_or_missing(after.ends, rows))
        self.successors[label] = found


def side_of(network: Any, label: str) -> AnyNetwork:
    """The network in which the nodes of a label are the entities."""
    if label == ENTITY:
        return network
    return (network if label == GROUP else network.things).transposed()


def _ends(part: Part, type_: str | None, start: str, end: str) -> pd.DataFrame:
    if table := part.of_type(type_):
        return pd.DataFrame({start: table.starts, end: table.ends})
    return pd.DataFrame(columns=[start, end], dtype=np.int32)


def members_of(part: Part, label: str, places: Ints | None = None) -> Rows:
    """The entities of each group, as rows of the network's table or else at their `places`."""
    pairs = _ends(part, NODES[label].members, "entity", "group")
    if label == LEVEL_GROUP:  # a region also has its communities' entities that are in no other
        mains = _ends(part, "MAIN_COMMUNITY", "entity", "community")
        inherited = mains.merge(_ends(part, "MAINLY_IN", "community", "group"))
        levels = part.table(label)["level"].to_numpy(np.int64, na_value=0)
        own = pair_keys(levels[pairs["group"]], pairs["entity"].to_numpy())
        others = pair_keys(levels[inherited["group"]], inherited["entity"].to_numpy())
        pairs = pd.concat([pairs, inherited[~pd.Index(others).isin(own)]])
    entities, groups = pairs["entity"].to_numpy(), pairs["group"].to_numpy()
    entities = entities if places is None else places[entities]
    return Rows.from_pairs(groups[entities >= 0], entities[entities >= 0], len(part.table(label)))


def _within_periods(earlier: Rows, later: Rows, periods: pd.Series) -> tuple[Rows, Rows]:
    """Both with members that are pairs of a period and an entity, so that only groups of one
    period can have any in common."""
    both = Rows.joined([earlier, later])
    items = pd.factorize(pair_keys(pd.factorize(periods)[0][both.owners()], both.items))[0]
    both = Rows.from_pairs(both.owners(), items, both.n_rows)
    old, new = np.split(np.arange(both.n_rows), [earlier.n_rows])
    return both.take(old), both.take(new)


def _containing(part: Part, label: str, entities: Flags) -> Flags:
    """The nodes that hold one of these entities, themselves or through those below."""
    members, nodes = _ends(part, NODES[label].members, "entity", "node").to_numpy().T
    below, above = _ends(part, NODES[label].parents, "below", "above").to_numpy().T
    holding = marked(nodes[entities[members]], len(part.table(label)))
    while (more := holding[below] & ~holding[above]).any():
        holding[above[more]] = True
    return holding


def _roots(part: Part, label: str) -> Ints:
    children = _ends(part, NODES[label].parents, "below", "above")["below"].to_numpy()
    return np.flatnonzero(~marked(children, len(part.table(label))))


def _pair_unmatched(successors: Ints, old: Ints, new: Ints) -> None:
    """Add those of the pairs in which neither side has a partner yet, each node at most once."""
    free = (successors[old] < 0) & (new >= 0) & ~np.isin(new, successors)
    pairs = pd.DataFrame({"old": old[free], "new": new[free]}).sort_values(["new", "old"])
    pairs = pairs.drop_duplicates("old").drop_duplicates("new")
    successors[pairs["old"]] = pairs["new"]
