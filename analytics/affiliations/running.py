"""Spreading the search over threads."""

from __future__ import annotations

import threading
from itertools import pairwise
from typing import Any

import numpy as np

from ..jit import in_threads
from ..progress import progress
from .graph import Graph
from .search import Found, solve
from .workspace import largest_plex, workspace


class Job:
    def __init__(self, graph: Graph, k: int, by_size: bool, budget: int) -> None:
        self.graph, self.options = graph, (k, by_size, budget)
        self.largest = largest_plex(graph)
        self.stop = np.zeros(1, np.int64)
        self.spaces: dict[int, Any] = {}

    def run(self, start: int, end: int) -> Found:
        thread = threading.get_ident()
        if thread not in self.spaces:
            self.spaces[thread] = workspace(self.graph, self.stop)
        most = int(self.graph.offsets[end] - self.graph.offsets[start])
        found = Found(
            np.zeros(3, np.int64),
            *(np.empty(size, np.int32) for size in (most * self.largest + 1, most, most, 2 * most)),
        )
        solve(self.graph, self.spaces[thread], found, start, end, *self.options)
        groups, members, unproven = found.counts
        return Found(
            found.counts,
            found.members[:members].copy(),
            found.sizes[:groups].copy(),
            found.inside[:groups].copy(),
            found.unproven[:unproven].copy(),
        )


def search(graph: Graph, k: int, by_size: bool, budget: int, threads: int | None) -> Found:
    job = Job(graph, k, by_size, budget)
    total = int(graph.offsets[-1])
    cuts = np.searchsorted(graph.offsets, np.linspace(0, total, max(64, total >> 15)))
    chunks = list(pairwise(np.unique(cuts).tolist()))[::-1]
    parts = []
    with progress("Finding affiliations", len(chunks)) as advance:
        for part in in_threads(lambda chunk: job.run(*chunk), chunks, threads):
            parts.append(part)
            advance(1)
    return Found(*map(np.concatenate, zip(*parts, strict=True)))
