"""Cutting the search into rounds and chunks of egos, and running the chunks on threads.

An ego sees what was found in earlier rounds, and nothing of its own round. Rounds depend on the
network alone, so budgets run out in the same way on any number of threads or workers.
"""

import threading
from collections.abc import Callable, Iterable, Iterator
from concurrent.futures import ThreadPoolExecutor
from contextlib import contextmanager
from itertools import repeat
from typing import NamedTuple

import numpy as np

from .._util.arrays import Ints, Rows, hash_words, offsets_of, row_sums
from .._util.progress import progress
from ._kplex.bound import EASY_DEGREE, Known, raise_scores
from ._kplex.graph import Graph, Workspace, workspace
from ._kplex.search import Found, solve

UNLIMITED = 1 << 62
MOST_BUDGETS = 2000  # that one link is ever given


class Runner(NamedTuple):
    """Whatever runs the chunks: threads here, or a cluster."""

    n_threads: int
    map: Callable[[list[Ints], int], Iterable[Found]]  # chunks and a budget to results in any order
    learn: Callable[[Ints, Found], None]  # calls `PlexSearch.learn` before later chunks run


class PlexSearch:
    """One search, as one process holds it: the graph, what is known, and each thread's memory."""

    def __init__(self, graph: Graph, k: int, by_size: bool) -> None:
        self.graph, self.k, self.by_size = graph, k, by_size
        self.neighbours = Rows(graph.offsets, graph.neighbours)
        self.degrees = self.neighbours.sizes()
        # Each of a 2-plex's s members has s - 2 links or more.
        self._largest = int(np.count_nonzero(self.degrees[::-1] > np.arange(len(self.degrees)))) + 2
        n_ends = len(graph.neighbours)
        self._known = Known(np.zeros(n_ends, np.int64), np.zeros(n_ends, np.int8))
        self._learnt: set[int] = set()  # a hash of each plex whose score is in `_known`
        self._stop = np.zeros(1, np.int64)
        self._spaces: dict[int, Workspace] = {}

    def run(self, egos: Ints, budget: int) -> Found:
        """Solve the links of these egos."""
        thread = threading.get_ident()
        if thread not in self._spaces:
            self._spaces[thread] = workspace(self.graph, self._largest, self._stop)
        # This bounds the size of an ego's plexes and, as targets have more links, their number.
        most = np.minimum(self.degrees[egos] + 2, self._largest)
        room = Found(sizes=most.sum(), inside=most.sum(), members=most @ most, unproven=most.sum())
        found, lengths = Found(*(np.empty(size, np.int32) for size in room)), np.zeros(4, np.int64)
        space = self._spaces[thread]
        solve(self.graph, self._known, space, egos, self.k, self.by_size, budget, found, lengths)
        return Found(*(part[:length].copy() for part, length in zip(found, lengths, strict=True)))

    def learn(self, egos: Ints, found: Found) -> None:
        """Take in the results of a round. No chunk may be running."""
        plexes = Rows(offsets_of(found.sizes), found.members)
        hashes = row_sums(plexes.offsets, hash_words(plexes.items)).tolist()
        new = {key: row for row, key in enumerate(hashes) if key not in self._learnt}
        self._learnt.update(new)
        plexes = plexes.take(np.array(list(new.values()), np.int64))
        plexes = Rows.from_pairs(plexes.owners(), plexes.items, plexes.n_rows)
        links = np.empty(found.inside.max(initial=0), np.int32)
        raise_scores(self.neighbours, plexes, self.by_size, links, self._known.scores)
        self._known.proven[self.neighbours.places(egos)] = True
        self._known.proven[found.unproven] = False

    def stop(self) -> None:
        """End the chunks that are under way, at their next node."""
        self._stop[0] = 1

    @property
    def stopped(self) -> bool:
        return bool(self._stop[0])


@contextmanager
def on_threads(job: PlexSearch, threads: int) -> Iterator[Runner]:
    """A runner on the threads of this process."""
    job.run(np.arange(0), 0)  # compile on this thread, where Ctrl-C is felt
    with ThreadPoolExecutor(threads) as pool:
        try:
            yield Runner(
                threads, lambda chunks, budget: pool.map(job.run, chunks, repeat(budget)), job.learn
            )
        finally:
            job.stop()


def _joined(parts: list[Found]) -> Found:
    return Found(*map(np.concatenate, zip(*parts, strict=True)))


def _chunks(egos: Ints, degrees: Ints, n_threads: int) -> list[Ints]:
    """Chunks that last about as long as each other: each has runs of low and of high degree."""
    ends = np.cumsum(degrees[egos])
    n_ends = int(ends[-1:].sum())
    n_chunks = max(1, n_ends >> 16, min(len(egos), n_ends >> 6, 8 * (n_threads - 1)))
    runs = np.split(egos, np.searchsorted(ends, np.linspace(0, n_ends, 4 * n_chunks + 1)[1:-1]))
    return [np.concatenate(runs[start::n_chunks]) for start in range(n_chunks)][::-1]


def _rounds(job: PlexSearch, egos: Ints) -> list[Ints]:
    """The easy egos, and then the others, by the number of lower neighbours to learn from.

    That number grows by two fifths from round to round, so the members of a dense group are
    spread over a dozen rounds, whatever else is in the network.
    """
    is_easy = job.degrees[egos] <= EASY_DEGREE
    hard = egos[~is_easy]
    near = job.neighbours.take(hard)
    teaches = (near.items < hard[near.owners()]) & (job.degrees[near.items] > EASY_DEGREE)
    numbers = np.log2((near.where(teaches).sizes() + 1) ** 2).astype(np.int64)
    return [egos[is_easy], *(hard[numbers == number] for number in np.unique(numbers))]


def _sweep(job: PlexSearch, runner: Runner, egos: Ints, budget: int, description: str) -> Found:
    """Solve the links of these egos, round by round."""
    parts: list[Found] = []
    with progress(description, int(job.degrees[egos].sum())) as advance:
        for number, chosen in enumerate(_rounds(job, egos)):
            chunks = _chunks(chosen, job.degrees, runner.n_threads)
            share = job.degrees[chosen].sum() / len(chunks)
            for part in runner.map(chunks, min(budget, UNLIMITED)):
                parts.append(part)
                advance(share)
            if number:
                runner.learn(chosen, _joined(parts[-len(chunks) :]))
    return _joined(parts)


def search(job: PlexSearch, runner: Runner, budget: int | None) -> tuple[Found, bool]:
    """Solve every link, and say whether every plex found is sure to be some link's best.

    While few links run out of budget, they try again on what the others left unspent: all links'
    budgets among them, if that is at least three times what each had before.
    """
    budget, n_links = UNLIMITED if budget is None else budget, len(job.graph.neighbours) // 2
    found = _sweep(job, runner, np.flatnonzero(job.degrees), budget, "Finding affiliations")
    all_win, n_budgets = not len(found.unproven), 1
    while len(found.unproven):
        share = min(n_links // len(found.unproven), MOST_BUDGETS)
        if share < 3 * n_budgets:
            break
        egos, n_budgets = np.unique(job.neighbours.owners()[found.unproven]).astype(np.int64), share
        again = _sweep(job, runner, egos, share * budget, "Trying the hardest links again")
        still = np.intersect1d(found.unproven, again.unproven)
        found = _joined([found, again])._replace(unproven=still)
    return found, all_win
