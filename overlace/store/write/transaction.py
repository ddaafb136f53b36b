"""Becoming the one writer of a network, and writing a change all or nothing.

A small difference is written in place, in one commit. Anything else is staged: new runs are added
unseen, one commit switches to them, and then the old runs are deleted.
"""

from __future__ import annotations

from collections import defaultdict
from collections.abc import Callable, Iterator, Sequence
from concurrent.futures import ThreadPoolExecutor
from contextlib import contextmanager, suppress
from dataclasses import dataclass, replace
from functools import partial
from typing import Any

import neo4j
import numpy as np

from ...analytics._util.progress import progress
from ...analytics.core.errors import LimitError, OverlaceError
from ..annotations import Search
from ..archive import Moved
from ..catalog import StoredNetwork, StoredPart, merged_keys, read_catalog
from ..connection import Connection, Transaction
from ..indexes import prepare
from ..own_nodes import attach
from ..read import Snapshot
from ..schema import CHANGES, ENTITY, NETWORK
from ..tables import OWN_NODES
from .batches import BATCH_ROWS, Batches
from .commit import Change, Write
from .delete import Deletion, Listing
from .difference import Difference, InPlaceWrite, compare, removed_relationships
from .journal import Journal, Lock, abandoned_networks, hold_lock
from .leftovers import (
    after_commit,
    delete_or_keep,
    find_leftovers,
    finish,
    finish_earlier_writes,
    recover_part,
)

ONE_COMMIT = 100_000  # nodes and relationships that are always written in place
LARGEST_DIFFERENCE = 1_000_000  # and the most, where that spares at least half of the work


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
                    return size, InPlaceWrite(*holder, new.keys() & old.keys()).run(
                        differences.values()
                    )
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
            was_two_mode = snapshot.stored.two_mode
            changes_mode = NETWORK in new and new[NETWORK].summary["two_mode"] != was_two_mode
            if changes_mode or not snapshot.is_regular:
                return change, None
        if change.leftovers or (not before and sum(p.size for p in change.parts) > ONE_COMMIT):
            return change, None
        return change, {k: compare(before.get(k), new.get(k), successors) for k in before | new}


class StagedWrite(Write):
    """A write in many commits, of which one makes it visible."""

    def run(self) -> Moved:
        self.new = [part for part in self.parts if part.kind not in self.kept]
        self.replaced = [self.old[kind] for kind in self.going if kind not in self.kept]
        self.replaced += self.change.leftovers
        self.batches = Batches(self.name, self.new, self._staying_nodes())
        # Refuse before a journal marks any leftovers for deletion.
        if self.is_drop and self.change.leftovers and not self.change.force:
            self.connection.writing(self._refuse_early)
        deletion = self._open_journal()
        try:
            listing = self._add_and_switch(deletion)
        except BaseException:
            self._remove_unfinished(deletion.journal)
            raise
        size = sum(part.size for part in self.replaced)
        with after_commit(), progress(f"Deleting the old data of {self.name}", size) as advance:
            if not deletion.delete(advance, listing()):
                deletion.journal.step(self._move_late_annotations)
                delete_or_keep(deletion, advance)
            finish(self.connection, self.name, deletion.journal, advance, deleted=True)
        return self.moved

    @property
    def _destroys(self) -> bool:
        return self.is_drop and self.change.force

    @property
    def _network_stays(self) -> bool:
        return NETWORK in self.kept or (NETWORK in self.old and NETWORK not in self.going)

    def _staying_nodes(self) -> dict[str, Any]:
        """The element ids of the network's nodes by their positions, if new parts refer to them."""
        if not (self.snapshot and self._network_stays and any(p.relationships for p in self.new)):
            return {}
        return {
            label: self.snapshot.element_ids(label)[np.argsort(self.change.successors[label])]
            for label in self.old[NETWORK].labels
        }

    def _open_journal(self) -> Deletion:
        old_runs = [part.run for part in self.replaced]
        # These keys tell annotations from our own properties, whichever side is deleted in the end.
        sides = [*self.replaced, *map(StoredPart, self.owners.values())]
        keys = {} if self._destroys else merged_keys(part.keys for part in sides)
        runs = old_runs + [part.run for part in self.new]
        journal = Journal(self.connection, self.name, runs, keys, self.write_back)
        staying = self.old[NETWORK].run if self._network_stays else None
        return Deletion(journal, old_runs, keys, staying)

    def _add_and_switch(self, deletion: Deletion) -> Callable[[], Listing]:
        """Returns what gives the listing of the old runs, which is made during the switch."""
        journal = deletion.journal
        with progress(f"Writing {self.name}", sum(part.size for part in self.new)) as advance:
            journal.batches(self.batches.schedule, self.batches.write, advance)
            for part in self.new:
                for table in (table for table in part.relationships if table.end == OWN_NODES):
                    ours = self.batches.element_ids(table.start)[table.starts].tolist()
                    for first in range(0, len(ours), BATCH_ROWS):
                        journal.step(
                            partial(attach, part, table.start, ours[first : first + BATCH_ROWS])
                        )
                    self.lock.check()  # while it is held, no element id is reused
        with ThreadPoolExecutor(1) as pool:
            listing = pool.submit(self.connection.reading, deletion.list_all)
            journal.step(self._switch)
        return listing.result

    def _remove_unfinished(self, journal: Journal) -> None:
        """If the server does not answer, or after a second Ctrl-C, the next write does this."""
        with suppress(OverlaceError, neo4j.exceptions.GqlError, OSError):
            self.connection.driver.verify_connectivity()
            with progress("Removing the unfinished write") as advance:
                finish(self.connection, self.name, journal, advance)

    def _search(self, tx: Transaction) -> Search:
        search = Search(tx, self.replaced, self.dropped, self.change.unverified)
        holders = (part for part in [*self.old.values(), *self.replaced] if ENTITY in part.labels)
        if not self._destroys:
            with progress("Looking for annotations"):
                search.everywhere(next((part.run for part in holders), None))
                search.on_owners()
        return search

    def _refuse_early(self, tx: Transaction) -> None:
        search = self._search(tx)
        self._refuse_to_lose(
            [*map(str, search.take_analysts()), *search.surplus, *search.unexplained]
        )

    def _note_surplus(self, search: Search) -> None:
        """Where a table has more relationships than were written, some are an analyst's. They
        cannot be told from ours, so all that the new table lacks are archived."""
        new = {part.kind: part for part in self.parts}
        for kind in (kind for kind in self.going if kind not in self.kept):
            written = {pattern[:3]: pattern.size or 0 for pattern in self.old[kind].patterns}
            difference = compare(self.snapshot.part(kind), new.get(kind), self.change.successors)
            for table in difference.relationships:
                if (old := table.old) and len(old) > written[old.type, old.start, old.end or None]:
                    lacking = removed_relationships(search.tx, self.snapshot, table)
                    search.take_notes(old.type, lacking, by_hand=True)

    def _switch(self, tx: Transaction) -> None:
        search, mover = self._search(tx), self._mover(tx)
        if search.surplus and self.snapshot and not self.is_drop:
            self._note_surplus(search)
        self._check_version(tx)
        self._move(search, mover)
        self._complete(tx, mover)

    def _move_late_annotations(self, tx: Transaction) -> None:
        if not self.is_drop:
            self._mover(tx).move(self._search(tx).take())
