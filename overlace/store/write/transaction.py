"""Becoming the one writer of a network, and choosing the route that a change takes."""

from __future__ import annotations

from collections import defaultdict
from collections.abc import Iterator, Sequence
from contextlib import contextmanager, suppress
from dataclasses import dataclass, replace

import numpy as np

from ...analytics._util.progress import progress
from ...analytics.core.errors import LimitError
from ..archive import Moved
from ..catalog import StoredNetwork, StoredPart, read_catalog
from ..connection import Connection
from ..indexes import prepare
from ..read import Snapshot
from ..schema import CHANGES, NETWORK
from .difference import Difference, compare
from .journal import Lock, abandoned_networks, hold_lock
from .leftovers import find_leftovers, finish_earlier_writes, recover_part
from .routes import Change, InPlaceWrite, StagedWrite

__all__ = ["Change", "Writer", "writer_of"]

ONE_COMMIT = 100_000  # nodes and relationships that are always written in place
LARGEST_DIFFERENCE = 400_000  # and the most, where that spares at least half of the work


@contextmanager
def writer_of(connection: Connection, name: str) -> Iterator[Writer]:
    """Become the one writer of a network, after finishing what killed writers left."""
    prepare(connection)
    for other in abandoned_networks(connection):
        if other != name:
            with hold_lock(connection, other):
                finish_earlier_writes(connection, other)
    with hold_lock(connection, name) as lock:
        finish_earlier_writes(connection, name)
        if stored := read_catalog(connection, [name]).get(name):
            with Snapshot(connection, stored) as snapshot:
                yield Writer(connection, lock, snapshot)
        else:
            yield Writer(connection, lock, None)


@dataclass(frozen=True)
class Writer:
    """The holder of a network's lock. `snapshot` reads what it found there, if anything."""

    connection: Connection
    lock: Lock
    snapshot: Snapshot | None

    @property
    def stored(self) -> StoredNetwork | None:
        return self.snapshot.stored if self.snapshot else None

    def leftovers(self, all_runs: bool = False) -> list[StoredPart]:
        """The runs under this name whose owner was deleted by hand.

        Beside a stored network, only those that it still lists count, unless `all_runs`.
        """
        listed = self.stored.runs if self.stored and not all_runs else None
        if self.stored and listed and len(listed) == len(self.stored.parts):
            return []
        labels = defaultdict(list)
        for one in find_leftovers(self.connection, read_catalog(self.connection)):
            if one.network == self.lock.name and (listed is None or one.run in listed):
                labels[one.run].append(one.label)
        return [recover_part(self.connection, run, labels[run]) for run in sorted(labels)]

    def write(self, change: Change) -> tuple[int, Moved]:
        """Make the change whole or not at all. Returns how many nodes and relationships were
        added, changed or deleted, and what became of annotations."""
        old = self.stored.parts if self.stored else {}
        new = {part.kind: part for part in change.parts}
        touched = {*new, *change.dropped}
        going = [kind for kind in old if touched & {kind, NETWORK} and kind != CHANGES]
        whole = sum(part.size for part in change.parts) + sum(old[kind].size for kind in going)
        change, differences = self._compare(change, going)
        holder, unchanged = (self.connection, self.lock, self.snapshot, change, going), set()
        if differences is not None:
            size = sum(difference.size for difference in differences.values())
            if size <= ONE_COMMIT or (size <= LARGEST_DIFFERENCE and 2 * size <= whole):
                with suppress(LimitError):  # on a small heap, staging needs less memory
                    return size, InPlaceWrite(*holder, new.keys() & old.keys()).run(differences)
            if NETWORK not in going or (NETWORK in new and not differences[NETWORK].size):
                unchanged = {kind for kind in new.keys() & old.keys() if not differences[kind].size}
        moved = StagedWrite(*holder, unchanged).run()
        return whole - 2 * sum(new[kind].size for kind in unchanged), moved

    def _compare(
        self, change: Change, going: Sequence[str]
    ) -> tuple[Change, dict[str, Difference] | None]:
        """The change with a successor or -1 for every stored node that it concerns, and the
        difference in each kind. That is None where the change cannot be made in place."""
        new, snapshot = {part.kind: part for part in change.parts}, self.snapshot
        before, successors = {}, dict(change.successors)
        if snapshot:
            if not new and sum(snapshot.stored.parts[kind].size for kind in going) > ONE_COMMIT:
                return change, None
            snapshot.start_reading(going)
            with progress(f"Comparing with what {self.lock.name} holds"):
                before = {kind: snapshot.part(kind) for kind in going}
            for kind in [*going, NETWORK]:
                for label in snapshot.stored.parts[kind].labels.keys() - successors.keys():
                    rows = np.arange(len(snapshot.element_ids(label)))
                    successors[label] = np.full_like(rows, -1) if kind in going else rows
            change = replace(change, successors=successors)
            same_mode = (
                NETWORK not in new or new[NETWORK].summary["two_mode"] == snapshot.stored.two_mode
            )
            if not (snapshot.is_regular and same_mode):
                return change, None
        if change.leftovers or (not before and sum(p.size for p in change.parts) > ONE_COMMIT):
            return change, None
        return change, {k: compare(before.get(k), new.get(k), successors) for k in before | new}
