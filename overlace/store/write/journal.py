"""One writer for each network: its lock, and the journal that holds even if the lock is lost.

The lock is an open transaction, which a cut connection ends silently. So a write in several
transactions also keeps an OverlaceWrite node for each lane. Every step first writes to that node,
stops if a later holder of the lock has marked it dead, and leaves its number as a receipt, by
which a repeat after a lost answer sees that it is done. The nodes also say what to delete if
the writer dies.
"""

import json
import secrets
import threading
from collections.abc import Callable, Iterator
from concurrent.futures import FIRST_EXCEPTION, ThreadPoolExecutor, wait
from contextlib import contextmanager, suppress
from dataclasses import dataclass
from functools import partial
from typing import TypeVar

import neo4j

from ...analytics._util.progress import progress
from ...analytics.core.errors import StoreError
from ..catalog import OurKeys, merged_keys
from ..connection import Connection, Transaction, explained
from .batches import LANES, Schedule

Outcome = TypeVar("Outcome")
Advance = Callable[[float], None]
BatchWork = Callable[[int, Transaction], None]  # is given the number of a batch


def overtaken(name: str) -> StoreError:
    return StoreError(
        f"This write lost its lock on {name!r} and another writer took over. Run it again."
    )


@dataclass(frozen=True)
class Lock:
    name: str
    transaction: neo4j.Transaction

    def check(self) -> None:
        try:
            self.transaction.run("RETURN 1").consume()
        except neo4j.exceptions.GqlError:
            raise StoreError(f"This write lost its lock on {self.name!r}. Run it again.") from None


@contextmanager
def hold_lock(connection: Connection, name: str) -> Iterator[Lock]:
    """Wait for the lock on a network. While it is held, Neo4j reuses no element id."""
    session = connection.session()
    try:
        with explained(), progress(f"Waiting for the lock on {name}"):
            transaction = session.begin_transaction({"overlace_lock": name}, timeout=0)
            transaction.run("MERGE (:OverlaceLock {name: $name})", name=name).consume()
        yield Lock(name, transaction)
    finally:
        with suppress(neo4j.exceptions.GqlError):
            session.close()  # rolls back


def locked_networks(connection: Connection) -> set[str]:
    """The networks whose lock a writer is seen to hold."""
    query = "SHOW TRANSACTIONS YIELD metaData RETURN metaData.overlace_lock"
    return {row[0] for row in connection.on_leader().rows(query)}


def abandoned_networks(connection: Connection) -> list[str]:
    """The networks that have a journal, although no writer is seen to hold their lock."""
    journals = connection.on_leader().rows("MATCH (w:OverlaceWrite) RETURN w.network")
    names = {row[0] for row in journals}
    return sorted(names - locked_networks(connection)) if names else []


class Journal:
    """The journal of one write. Opening it takes over from every earlier one on the network.

    It holds the `runs` of them all, the `keys` that deleting those needs, and whether any of them
    leaves results on the user's own nodes to be brought up to date (`write_back`).
    """

    def __init__(
        self, connection: Connection, name: str, runs: list[str], keys: OurKeys, write_back: bool
    ) -> None:
        self._connection = connection
        self._key = {"network": name, "token": secrets.token_hex(8)}
        self._steps = [0] * LANES
        self.runs, self.keys, self.write_back = runs, keys, write_back
        connection.writing(self._open)

    def _open(self, tx: Transaction) -> None:
        earlier = tx.run(
            "MATCH (w:OverlaceWrite {network: $network}) WHERE w.token <> $token "
            "SET w.dead = true RETURN w.runs, coalesce(w.keys, '{}'), w.write_back",
            self._key,
        )
        for runs, keys, write_back in earlier:
            self.runs = sorted({*self.runs, *runs})
            self.keys = merged_keys([self.keys, json.loads(keys)])
            self.write_back |= bool(write_back)
        entry = {"runs": self.runs, "keys": json.dumps(self.keys), "write_back": self.write_back}
        tx.run(
            "UNWIND range(0, $lanes - 1) AS lane "
            "MERGE (w:Overlace:OverlaceWrite {network: $network, token: $token, lane: lane}) "
            "SET w.name = 'unfinished write', w += $entry, w.step = 0",
            self._key,
            lanes=LANES,
            entry=entry,
        ).consume()

    def step(self, work: Callable[[Transaction], Outcome], lane: int = 0) -> Outcome:
        """Do `work` exactly once, unless another writer has taken over."""
        self._steps[lane] += 1
        number = self._steps[lane]
        outcomes = []

        def attempt(tx: Transaction) -> None:
            # The first SET takes the node's lock, so what is read after it is final.
            done = tx.run(
                "MATCH (w:OverlaceWrite {network: $network, token: $token, lane: $lane}) "
                "SET w.trying = $number WITH w, w.step AS done WHERE w.dead IS NULL "
                "SET w.step = $number RETURN done",
                self._key,
                lane=lane,
                number=number,
            ).value()
            if not done:
                raise overtaken(self._key["network"])
            if done[0] < number:
                outcomes.append(work(tx))

        self._connection.writing(attempt)
        return outcomes[-1]

    def batches(self, schedule: Schedule, work: BatchWork, advance: Advance) -> None:
        """Make a step of each batch, with a thread for each lane."""
        stop = threading.Event()

        def drive(lane: int, batches: range) -> None:
            for batch in batches:
                if not stop.is_set():
                    self.step(partial(work, batch), lane)
                    advance(schedule.sizes[batch])

        with ThreadPoolExecutor(LANES) as pool:
            try:
                for stage in schedule.stages:
                    lanes = [pool.submit(drive, *lane) for lane in enumerate(stage)]
                    for lane in wait(lanes, return_when=FIRST_EXCEPTION).done:
                        lane.result()
            finally:
                stop.set()

    def close(self) -> None:
        """Remove this journal and those that it took over, unless it was taken over itself."""
        query = (
            "MATCH (own:OverlaceWrite {network: $network, token: $token, lane: 0}) "
            "SET own.trying = -1 WITH own WHERE own.dead IS NULL "
            "MATCH (w:OverlaceWrite {network: $network}) WHERE w.dead OR w.token = $token "
            "DETACH DELETE w"
        )
        self._connection.writing(lambda tx: tx.run(query, self._key).consume())
