"""The successor of every stored node that a write concerns."""

from __future__ import annotations

from collections.abc import Iterable
from dataclasses import dataclass, field
from typing import NamedTuple

import numpy as np
import pandas as pd

from ..analytics._util.arrays import Flags, Ints, Rows, marked
from ..analytics.comparison.successors import Succession, match_groups
from ..analytics.core.errors import StoreError
from ..analytics.core.two_mode import AnyNetwork
from ..store.checksums import name_checks
from ..store.encode import ids_by_label
from ..store.read import positions_of
from ..store.schema import ENTITY, NETWORK, NODES
from ..store.tables import Part, Relationships
from ..store.write.snapshot import Snapshot
from .entities import Side, match_nodes

__all__ = ["GroupMatch", "Matching", "match_parts"]


class GroupMatch(NamedTuple):
    """The groups of one label before and after a write, and how they follow from each other."""

    kind: str
    old: pd.DataFrame  # with `id` and `name`
    new: pd.DataFrame
    succession: Succession


@dataclass
class Matching:
    # By label: for each row of the snapshot, its position in the new tables, or -1.
    successors: dict[str, Ints] = field(default_factory=dict)
    groups: dict[str, GroupMatch] = field(default_factory=dict)
    # For each stored entity, its new position. Those that are gone come after all the new ones.
    entity_places: Ints = field(default_factory=lambda: np.zeros(0, np.int32))

    def fate(self, label: str, row: int) -> str:
        """What became of a node that has no successor."""
        if label not in self.groups:
            return "the new data has no node that is surely the same"
        event, later = self.groups[label].succession.fate(row)
        names = " and ".join(map(repr, self.groups[label].new["name"].take(later)))
        return f"it {event} into {names}" if event in ("merged", "split") else "it ended"


def _table(part: Part, type_: str | None) -> Relationships | None:
    return next((table for table in part.relationships if table.type == type_), None)


def _members(part: Part, label: str, n_groups: int, places: Ints | None = None) -> Rows:
    table = _table(part, NODES[label].members)
    assert table is not None
    return Rows.from_pairs(
        table.ends, table.starts if places is None else places[table.starts], n_groups
    )


def _containing(part: Part, label: str, entities: Flags, n_nodes: int) -> Flags:
    """The nodes that hold one of these entities, themselves or through those below."""
    members, parents = (
        _table(part, type_) for type_ in (NODES[label].members, NODES[label].parents)
    )
    assert members is not None
    holding = marked(members.ends[entities[members.starts]], n_nodes)
    while parents is not None and (more := holding[parents.starts] & ~holding[parents.ends]).any():
        holding[parents.ends[more]] = True
    return holding


def _roots(part: Part, label: str, n_nodes: int) -> Ints:
    parents = _table(part, NODES[label].parents)
    return np.zeros(0, int) if parents is None else np.flatnonzero(~marked(parents.starts, n_nodes))


def _pair_unmatched(successors: Ints, old: Ints, new: Ints) -> None:
    """Add those of the pairs in which neither side has a partner yet, each node at most once."""
    free = (successors[old] < 0) & ~np.isin(new, successors)
    pairs = pd.DataFrame({"old": old[free], "new": new[free]}).sort_values(["new", "old"])
    pairs = pairs.drop_duplicates("old").drop_duplicates("new")
    successors[pairs["old"]] = pairs["new"]


@dataclass
class _Matcher:
    snapshot: Snapshot
    network: AnyNetwork
    matching: Matching = field(default_factory=Matching)
    # The stored entities whose ids now belong to others.
    reassigned: Flags = field(default_factory=lambda: np.zeros(0, bool))

    def keep_network(self) -> None:
        """The stored nodes stay, and `network` has the same ids."""
        for label, ids in ids_by_label(self.network).items():
            stored_ids = self.snapshot.ids(label)
            if len(stored_ids) != len(ids) or not stored_ids.is_unique:
                name = self.snapshot.stored.name
                raise StoreError(f"{name!r} was changed by hand. Load it again with --replace.")
            self.matching.successors[label] = positions_of(ids, stored_ids.tolist())
        self.matching.entity_places = self.matching.successors[ENTITY]

    def replace_network(self, new: Part, stable_ids: bool) -> None:
        old, successors = self.snapshot.part(NETWORK), self.matching.successors
        labels = [
            nodes.label for nodes in new.nodes if nodes.label in self.snapshot.stored.network.labels
        ]
        sides = {label: (Side.of(old, label, True), Side.of(new, label, False)) for label in labels}
        entities = sides.pop(ENTITY)
        places = successors[ENTITY] = match_nodes(*entities, stable_ids)
        gone = self.network.n_entities + np.cumsum(places < 0) - 1
        self.matching.entity_places = np.where(places < 0, gone, places).astype(np.int32)
        same_id = entities[1].ids.get_indexer(entities[0].ids)
        self.reassigned = (same_id >= 0) & (same_id != places)
        for label, (before, after) in sides.items():
            # Groups without a name, whose ids are numbers, may only be counting a file's lines.
            named = not (
                before.ids.astype("str").str.isdecimal() & (name_checks(before.ids) == before.names)
            ).all()
            known = match_nodes(before, after, stable_ids) if named or before.has_origins else None
            self._match_groups(old, new, label, known)

    def _match_groups(self, old: Part, new: Part, label: str, known: Ints | None = None) -> None:
        """Match by members, or follow `known` successors and only describe the changes."""
        before, after = self.snapshot.nodes(label).properties, _properties(new, label)
        earlier = _members(old, label, len(before), self.matching.entity_places)
        later = _members(new, label, len(after))
        succession = match_groups(earlier, later, known)
        self.matching.successors[label] = succession.successor.copy() if known is None else known
        self.matching.groups[label] = GroupMatch(new.kind, before, after, succession)

    def replace_analysis(self, new: Part) -> None:
        old = self.snapshot.part(new.kind)
        labels = {nodes.label for nodes in old.nodes} & {nodes.label for nodes in new.nodes}
        for label in (label for label in labels if NODES[label].is_group):
            self._match_groups(old, new, label)
        for label in (
            label for label in labels if NODES[label].parents or not NODES[label].is_group
        ):
            self._match_by_id(old, new, label)

    def _match_by_id(self, old: Part, new: Part, label: str) -> None:
        """Match concepts and the like, whose ids come from the ids of entities."""
        ids, new_ids = (
            self.snapshot.ids(label),
            pd.Index(_properties(new, label)["id"].tolist(), dtype=object),
        )
        found = new_ids.get_indexer(ids)
        if self.reassigned.any():
            found[_containing(old, label, self.reassigned, len(ids))] = -1
        # The top holds everyone, so its id changes with any entity. It stays the same node.
        old_roots, new_roots = _roots(old, label, len(ids)), _roots(new, label, len(new_ids))
        if len(old_roots) == len(new_roots) == 1:
            _pair_unmatched(found, old_roots, new_roots)
        # A concept that holds just the members of a group follows that group.
        before, after = (_table(part, NODES[label].definers) for part in (old, new))
        if before is not None and after is not None and before.start in self.matching.successors:
            later_groups = self.matching.successors[before.start][before.starts]
            rows = pd.Index(after.starts).get_indexer(later_groups)
            _pair_unmatched(found, before.ends[rows >= 0], after.ends[rows[rows >= 0]])
        if (groups := self.matching.groups.get(label)) is not None:
            by_members = groups.succession.successor.copy()
            by_members[groups.succession.earlier.sizes() == 0] = -1
            found[np.isin(found, by_members) | (groups.succession.earlier.sizes() > 0)] = -1
            found = np.maximum(found, by_members)
        self.matching.successors[label] = found


def _properties(part: Part, label: str) -> pd.DataFrame:
    return next(nodes.properties for nodes in part.nodes if nodes.label == label)


def match_parts(
    snapshot: Snapshot,
    network: AnyNetwork,
    part: Part | None,
    analyses: Iterable[Part],
    stable_ids: bool,
) -> Matching:
    """Match what is stored with the analyses of `network`, and with its own `part` if it is new."""
    matcher = _Matcher(snapshot, network)
    if part:
        matcher.replace_network(part, stable_ids)
    else:
        matcher.keep_network()
    for analysis in analyses:
        if analysis.kind in snapshot.stored.parts:
            matcher.replace_analysis(analysis)
    return matcher.matching
