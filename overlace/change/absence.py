"""What the archive records of a node that has no successor, and how it is known when it returns."""

from functools import cache, cached_property
from typing import Any

import numpy as np
import pandas as pd

from ..analytics._util.arrays import Flags, Ints, Rows, marked, take_or_missing
from ..analytics.comparison.successors import (
    ANY_NEIGHBOUR,
    HALF_OF_NEIGHBOURS,
    are_bare_numbers,
    contacts,
    match_groups,
    unique_places,
)
from ..analytics.core.network import Network
from ..analytics.core.two_mode import AnyNetwork
from ..store.archive import Fate, read_archived
from ..store.checksums import MARKS, ORIGIN_KEY
from ..store.encode import ids_by_label
from ..store.pull.identity import Origins, split_marks
from ..store.schema import ENTITY, GROUP, NETWORK, NODES, TIMELINE_GROUP
from .succession import Matching, members_of, side_of

DOUBTFUL = "?"  # begins an identity that links must confirm
FORMER = " (former)"  # follows the id of a member, if another entity has that id now


class Absences:
    """The nodes that leave in one write, and the archived ones that come back."""

    def __init__(self, matching: Matching) -> None:
        self.matching, self.network = matching, matching.network
        self._contacts = cache(_contacts)

    def fate(self, label: str, row: int) -> Fate:
        """What to record of a row of the snapshot."""
        matching, parts = self.matching, self.matching.snapshot.stored.parts
        kind = next(kind for kind in parts if label in parts[kind].labels)
        fate = Fate("the new data has nothing that is surely the same")
        if kind == NETWORK and (at := matching.positions[label][row]) >= 0:
            members = self._contact_ids(matching.earlier, label, at)
            fate = fate._replace(members=members, identity=self._old_identities[label][at])
        elif NODES[label].is_group or label == TIMELINE_GROUP:
            fate = fate._replace(members=self._member_ids(kind, label, row))
        else:
            fate = fate._replace(identity=str(matching.snapshot.values(label)["id"][row]))
        if label not in matching.new:
            return fate._replace(reason="it was dropped with the old network")
        if label in matching.groups and fate.identity is None:
            event, later = matching.groups[label].succession.fate(row)
            names = " and ".join(map(repr, matching.groups[label].new["name"].take(later)))
            reason = f"it {event} into {names}" if len(later) else "it ended"
            return fate._replace(reason=reason, became=later.tolist())
        return fate

    def _contact_ids(self, network: AnyNetwork, label: str, at: int) -> list[str]:
        rows, ids = self._contacts(network, label)
        return [str(ids[other]) for other in rows.row(at) if other < len(ids)]

    def _member_ids(self, kind: str, label: str, row: int) -> list[str]:
        places = self.matching.old_members(kind, label).row(row)
        ids = self.matching.entities.index[places]
        is_taken = (places >= self.network.n_entities) & (self.network.ids.get_indexer(ids) >= 0)
        return (ids.astype("str") + np.where(is_taken, FORMER, "")).tolist()

    @cached_property
    def _old_identities(self) -> dict[str, pd.Index]:
        """None for a node whose identity another has too, or which several new nodes have."""
        matching, found = self.matching, {}
        for label in matching.positions:
            sides = [_identities(matching.earlier, label, matching.origins.get(label))]
            if label in ids_by_label(self.network):
                sides.append(_identities(self.network, label, matching.source.origins.get(label)))
            shared = np.concatenate([side[side.duplicated()] for side in sides])
            found[label] = sides[0].where(~sides[0].isin(shared), None)
        return found

    def returns(self) -> dict[str, tuple[str, int]]:
        """For each archived node whose key or members are back, the new node that it is."""
        matching, snapshot = self.matching, self.matching.snapshot
        archive = read_archived(snapshot.connection, snapshot.stored.name)
        found: dict[str, tuple[str, int]] = {}
        if archive.empty:
            return found
        # The entities that an archived group's members stand for. So entities are taken first.
        known = {str(id_): at for at, id_ in enumerate(self.network.ids.tolist())}
        labels = matching.new.keys() & set(archive["label"])
        for label in sorted(labels, key=lambda label: label != ENTITY):
            part, entries = matching.new[label], archive[archive["label"] == label]
            heirs = matching.successors.get(label, np.zeros(0, int))
            is_new = ~marked(heirs[heirs >= 0], len(part.table(label)))
            tried = entries.dropna(subset="identity").drop_duplicates("identity")
            places = self._back_by_key(label, tried)
            if len(unkeyed := entries[entries["identity"].isna()]) and NODES[label].is_group:
                back = _back_by_members(unkeyed["members"], members_of(part, label), is_new, known)
                tried, places = pd.concat([tried, unkeyed]), np.append(places, back)
            for entry, at in zip(tried.itertuples(), places.tolist(), strict=True):
                if at >= 0 and is_new[at]:
                    found[entry.element_id], is_new[at] = (label, at), False
                    if label == ENTITY:
                        known[str(entry.id)] = known[f"{entry.id}{FORMER}"] = at
        return found

    def _back_by_key(self, label: str, entries: pd.DataFrame) -> Ints:
        if (part := self.matching.new[label]).kind != NETWORK:
            return pd.Index(part.table(label)["id"]).get_indexer(entries["identity"])
        identities = _identities(self.network, label, self.matching.source.origins.get(label))
        # A key may have been confirmed in the meantime, and is the same key.
        then, now = (
            pd.Index(it, "str").str.removeprefix(DOUBTFUL)
            for it in (entries["identity"], identities)
        )
        places = unique_places(then, now)
        is_numbered = are_bare_numbers(ids_by_label(self.network)[label])
        for row, entry in enumerate(entries.itertuples()):
            if (at := places[row]) >= 0 and DOUBTFUL in (entry.identity[0], identities[at][0]):
                needed = HALF_OF_NEIGHBOURS if is_numbered else ANY_NEIGHBOUR
                if _similarity(entry.members, self._contact_ids(self.network, label, at)) < needed:
                    places[row] = -1
        return places


def _contacts(network: AnyNetwork, label: str) -> tuple[Rows, pd.Index]:
    """The neighbours, groups or members of each node of a label, and their ids."""
    side = side_of(network, label)
    ids = side.ids if isinstance(side, Network) else side.group_ids
    return Rows.from_pairs(*contacts(side), side.n_entities), ids


def _similarity(first: Any, second: Any) -> float:
    either = {*first, *second}
    return len({*first} & {*second}) / len(either) if either else 1.0


def _identities(network: AnyNetwork, label: str, origins: Origins | None) -> pd.Index:
    """Text by which each node is known again after an absence; missing where nothing tells."""
    ids = ids_by_label(network)[label]
    if origins and not origins.keying.key:
        nodes = origins.nodes.reindex(ids, columns=[MARKS, ORIGIN_KEY])
        unique, whole = split_marks(nodes[MARKS])
        names = f"{DOUBTFUL}{origins.key}=" + nodes[ORIGIN_KEY].replace("", None).astype("str")
        texts = unique.where(unique.notna(), whole.where(whole.notna(), names.array))
    elif origins:
        doubt = DOUBTFUL if origins.keying.guessed else ""
        texts = f"{doubt}{origins.keying.key}=" + ids.astype("str")
    elif not are_bare_numbers(ids):
        texts = "=" + ids.astype("str")
    else:
        names = side_of(network, label).names
        texts = f"{DOUBTFUL}=" + ids.astype("str") + " " + names
        if label == GROUP:  # the lines of a file are known by their members
            texts = texts.where(names != ids.astype("str"))
    return pd.Index(np.where(texts.notna(), texts, None), dtype=object)


def _back_by_members(
    archived: pd.Series, members: Rows, is_new: Flags, known: dict[str, int]
) -> Ints:
    """For each list of archived members, the new group that has half of those of either, or -1."""
    listed = pd.Series(archived.to_numpy()).explode().map(known).dropna()
    rows = Rows.from_pairs(listed.index.to_numpy(), listed.to_numpy(np.int32), len(archived))
    born = np.flatnonzero(is_new)
    places = take_or_missing(born, match_groups(rows, members.take(born)).heir)
    for row in np.flatnonzero(places >= 0):
        then = [known.get(id_, id_) for id_ in archived.iloc[row]]
        if not then or _similarity(then, members.row(places[row]).tolist()) < HALF_OF_NEIGHBOURS:
            places[row] = -1
    return places
