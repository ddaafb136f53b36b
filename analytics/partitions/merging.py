"""A tree over groups, by joining the closest two again and again."""

from __future__ import annotations

import heapq
from typing import NamedTuple

import numpy as np

from .._util.arrays import Floats, Ints
from .leiden import Affinity
from .matrix import renumbered


class Merges(NamedTuple):
    n: int
    first: Ints
    second: Ints
    heights: Floats


def merges(groups: Affinity) -> Merges:
    n, matrix, sizes = len(groups.sizes), groups.matrix, groups.sizes.tolist()
    rows = []
    for node in range(n):
        span = slice(matrix.offsets[node], matrix.offsets[node + 1])
        rows.append(
            dict(zip(matrix.columns[span].tolist(), matrix.values[span].tolist(), strict=True))
        )
        rows[node].pop(node, None)

    def height(a: int, b: int) -> float:
        return rows[a][b] / (min(sizes[a], sizes[b]) ** 1.5 * max(sizes[a], sizes[b]) ** 0.5)

    heap = [(-height(a, b), a, b) for a in range(n) for b in rows[a] if a < b]
    heapq.heapify(heap)
    found = []
    while heap:
        old, a, b = heapq.heappop(heap)
        if b not in rows[a]:
            continue
        if height(a, b) != -old:
            heapq.heappush(heap, (-height(a, b), a, b))
            continue
        if len(rows[a]) < len(rows[b]):
            a, b = b, a
        found.append((a, b, -old))
        sizes[a] += sizes[b]
        for other, weight in rows[b].items():
            del rows[other][b]
            if other != a:
                rows[a][other] = rows[other][a] = rows[a].get(other, 0) + weight
                heapq.heappush(heap, (-height(a, other), a, other))
        rows[b] = {}
    first, second, heights = np.array(found).reshape(-1, 3).T
    return Merges(n, first.astype(np.int32), second.astype(np.int32), heights)


def partition_after(steps: Merges, count: int) -> Ints:
    labels, done = np.arange(steps.n), max(steps.n - count, 0)
    labels[steps.second[:done]] = steps.first[:done]
    while (labels[labels] != labels).any():
        labels = labels[labels]
    return renumbered(labels)
