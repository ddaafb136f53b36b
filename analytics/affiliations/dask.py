"""Running chunks of the search on a Dask cluster. Importing this imports `distributed`."""

import threading
import uuid
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from functools import partial
from typing import Any

from distributed import Reschedule, WorkerPlugin, as_completed, get_worker

from .._util.arrays import Ints
from ._kplex.search import Found
from .parallel import PlexSearch, Runner


@dataclass(frozen=True)
class Round:
    """The egos of a round that is over, and what they found."""

    egos: Ints
    found: Found


class _Holder(WorkerPlugin):  # type: ignore[misc]
    """Holds the job on a worker. Dask gives a plugin once to each, and to any that comes later."""

    def __init__(self, job: PlexSearch) -> None:
        self.job, self.n_learnt = job, 0

    def setup(self, worker: Any) -> None:
        self.lock = threading.Lock()

    def teardown(self, worker: Any) -> None:
        self.job.stop()


def _run(egos: Ints, plugin: str, budget: int, rounds: list[Round]) -> Found:
    holder = get_worker().plugins[plugin]
    with holder.lock:  # a worker that comes late first catches up on the earlier rounds
        for earlier in rounds[holder.n_learnt :]:
            holder.job.learn(earlier.egos, earlier.found)
            holder.n_learnt += 1
    found = holder.job.run(egos, budget)
    if holder.job.stopped:  # the worker is closing, and Dask must not take a part for the whole
        raise Reschedule
    return found


@contextmanager
def on_cluster(job: PlexSearch, client: Any) -> Iterator[Runner]:
    """A runner on the workers of a Dask client."""
    plugin = f"overlace-{uuid.uuid4().hex}"
    futures: list[Any] = []
    rounds: list[Any] = []

    def submit(chunks: list[Ints], budget: int) -> Iterator[Found]:
        options = {"plugin": plugin, "budget": budget, "rounds": list(rounds)}
        futures[:] = client.map(_run, chunks, pure=False, **options)
        return (found for _, found in as_completed(futures, with_results=True, loop=client.loop))

    def learn(egos: Ints, found: Found) -> None:
        # As a task, unlike scattered data, a round's results outlive the loss of a worker.
        rounds.append(client.submit(partial(Round, egos, found), pure=False))

    client.register_plugin(_Holder(job), name=plugin)
    try:
        yield Runner(max(1, sum(client.nthreads().values())), submit, learn)
    finally:
        client.cancel(futures + rounds)
        client.unregister_worker_plugin(plugin)
