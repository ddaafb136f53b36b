"""The searches that propose partitions, and the description length that chooses among them."""

from __future__ import annotations

import math
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from functools import cached_property
from typing import NamedTuple

import numpy as np

from .._util.arrays import Ints
from .._util.progress import progress
from ..partitions.leiden import Affinity, description_lengths
from ..partitions.matrix import Matrix, indicator, n_groups, renumbered
from .tree import MOST_DENSE, Tree, divide
from .walk import Walk

SCALES = (1, 2, 3, 4, 6, 8)
EXACT_WORK = 1.25e8  # sums over groups that would take more multiplications are estimated
EXPLICIT_WORK = 2e7  # a large network's matrix S is formed only within this many multiplications
POLISH_CELLS = 1e7  # single nodes are moved at the end only if nodes x clusters is at most this
LAZY = 0.5  # the chance of staying put, where an even walk would part linked entities
# In a small network a few nodes can tip the outcome, so the default search is run several times.
ATTEMPTS, MOST_REPEATED = 3, 2_000  # how many times, and on up to how many nodes


class Candidate(NamedTuple):
    """A partition of the walk's nodes, and how it was found."""

    stage: str
    t: int
    baseline: float
    labels: Ints
    q: float
    tree: Tree | None = None  # of the divisive method's splits
    length: float = 0.0  # its description length, once that is measured


@dataclass(frozen=True, eq=False)
class PartitionSearch:
    """The searches on one network, for one seed."""

    walk: Walk
    seed: int
    attempt: int = 0

    def generator(self, t: int) -> np.random.Generator:
        """Each scale has its own stream, so a sweep repeats what its scales give one by one."""
        return np.random.default_rng([self.seed, t, self.attempt])

    def description_length(self, labels: Ints) -> float:
        """The nats that it takes to name this partition, less those that it saves on the links."""
        sizes, n_links = np.bincount(labels), self.walk.weights.nnz / 2
        inside, expected = self.walk.links.shares(labels)
        return float(description_lengths(inside, expected, n_links, sizes, np.zeros_like(sizes))[0])

    def measured(self, found: Candidate) -> Candidate:
        """The candidate with its description length, rounded so that equals tie."""
        return found._replace(length=round(self.description_length(found.labels), 6))

    def holds_links(self, labels: Ints) -> bool:
        """Whether more of the links' weight lies inside the groups than chance would put there."""
        inside, expected = self.walk.links.shares(labels)
        return inside > expected + 1e-12

    def sums(self, labels: Ints, scales: Sequence[int]) -> tuple[Iterator[Affinity], bool]:
        """S summed over groups at each scale, and whether those sums are only estimates."""
        small = self.walk.n <= MOST_DENSE and len(scales) == 1
        if small or self.walk.affords(labels, max(scales), EXACT_WORK):
            return self.walk.between(labels, scales), False
        return self.walk.between_sampled(labels, scales, self.generator(max(scales))), True

    @cached_property
    def seeds(self) -> list[tuple[float, Ints]]:
        """Partitions by modularity, at resolutions that are fitted in turn."""
        found = []
        with progress("Finding small groups", 6) as advance:
            for entry in self.walk.links.tune(6, self.generator(0)):
                found.append(entry)
                advance(1)
        return found

    def finest(self) -> Ints:
        """The seed partition with most groups."""
        return max((labels for _, labels in self.seeds), key=n_groups)

    def default(self) -> list[Candidate]:
        """The candidates of the attempt that reaches the least description length."""
        if self.walk.n > MOST_REPEATED:
            return list(map(self.measured, self._tune()))
        attempts = (replace(self, attempt=attempt)._tune() for attempt in range(ATTEMPTS))
        runs = [list(map(self.measured, attempt)) for attempt in attempts]
        return min(runs, key=lambda run: min(one.length for one in run))

    def _tune(self) -> Iterator[Candidate]:
        """The seed partitions, then the finest of them joined at each scale and fitted baseline."""
        first = next(self.walk.between(self.walk.links.singletons(), [1]))
        for baseline, labels in self.seeds:
            yield Candidate("seed", 1, baseline, labels, first.score(labels, baseline))
        del first
        fine = self.finest()
        with progress("Trying scales", sum(SCALES)) as advance:
            for t, groups in zip(SCALES, self.sums(fine, SCALES)[0], strict=True):
                for baseline, joined in groups.tune(3, self.generator(t)):
                    q = groups.score(joined, baseline)
                    yield Candidate("walk", t, baseline, joined[fine], q)
                advance(t)

    def at(self, t: int, baseline: float, method: str, min_gain: float) -> Candidate:
        """The best partition that `method` finds for one scale and baseline."""
        walk, rng = self.walk, self.generator(t)
        nodes = walk.links.singletons()
        small = walk.n <= MOST_DENSE
        explicit = None
        if small or walk.affords(nodes, t, EXPLICIT_WORK):
            explicit = next(walk.between(nodes, [t]))
        if method == "divisive":
            tree = divide(walk, explicit, t, baseline, min_gain, rng)
            q = 1 - baseline + float(np.nansum(tree.gains))
            return Candidate("divisive", t, baseline, renumbered(tree.leaves), q, tree)
        if explicit is None:
            return self._cluster_groups(t, baseline)
        starts = [nodes]
        if small:
            starts.append(renumbered(divide(walk, explicit, t, baseline, min_gain, rng).leaves))
        found = [explicit.leiden(baseline, rng, start) for start in starts]
        scores = [explicit.score(labels, baseline) for labels in found]
        return Candidate("walk", t, baseline, found[int(np.argmax(scores))], max(scores))

    def at_with_lazy(self, t: int, baseline: float, method: str, min_gain: float) -> Candidate:
        """As `at`, with a lazy walk where one of even length would part linked entities."""
        if t % 2:
            return self.at(t, baseline, method, min_gain)
        search = self._with(self.walk.lazy_where_bipartite(LAZY))
        found = search.at(t, baseline, method, min_gain)
        parts_links = n_groups(found.labels) > 1 and not self.holds_links(found.labels)
        if not parts_links or np.all(search.walk.lazy):
            return found
        return self._with(replace(self.walk, lazy=LAZY)).at(t, baseline, method, min_gain)

    def _with(self, walk: Walk) -> PartitionSearch:
        return replace(self, walk=walk) if np.any(walk.lazy) else self

    def _cluster_groups(self, t: int, baseline: float) -> Candidate:
        """Cluster the small groups, since a search over nodes would fit an estimate's noise."""
        rng, fine = self.generator(t), self.finest()
        if baseline > max(resolution for resolution, _ in self.seeds):
            fine = self.walk.links.leiden(baseline, rng)
        groups = next(self.sums(fine, [t])[0])
        joined = groups.leiden(baseline, rng)
        found = Candidate("walk", t, baseline, joined[fine], groups.score(joined, baseline))
        return self._polish(found) if self.walk.n * n_groups(joined) <= POLISH_CELLS else found

    def _polish(self, found: Candidate) -> Candidate:
        """Move all nodes at once to their best clusters, for as long as that raises the score."""
        n, nodes = self.walk.n, np.arange(self.walk.n)
        best, labels = found._replace(q=-math.inf), found.labels
        with progress("Moving single entities"):
            while True:
                gains = self.walk.multiply(found.t, indicator(labels).toarray())
                gains -= found.baseline / n * np.bincount(labels)
                q = float(gains[nodes, labels].sum() / n)
                if q <= best.q + 1e-12:
                    return best
                best = found._replace(labels=labels, q=q)
                gains[nodes, labels] += found.baseline / n
                labels = renumbered(gains.argmax(axis=1))


def rejoin(weights: Matrix, labels: Ints, rng: np.random.Generator) -> Ints:
    """Join clusters that have most of the possible links between them, then gather the strays.

    In a large network, the one fitted baseline can ask more of entities with many links than even
    a clique gives, and so shatter it. "Most" is halfway from the network's own density to all. A
    link that is lighter than the median counts as part of one.
    """
    n = weights.n_rows
    links = weights._replace(values=np.minimum(weights.values / np.median(weights.values), 1))
    most = (1 + links.values.sum() / (n * (n - 1))) / 2
    joined = Affinity(links, np.ones(n)).merged(labels).leiden(most * n, rng)
    labels, grown = joined[labels], np.bincount(joined) > 1
    if not grown.any():
        return labels
    # A stray is an entity with links to most of a joined cluster, and to fewer in its own.
    into = (links.to_scipy() @ indicator(labels)).tocoo()
    own = np.bincount(into.row, into.data * (into.col == labels[into.row]), n)
    close = (into.data > most * np.bincount(labels)[into.col]) & (into.data > own[into.row])
    moves = np.flatnonzero(close & grown[into.col])
    moves = moves[np.lexsort([-into.data[moves], into.row[moves]])]
    strays, strongest = np.unique(into.row[moves], return_index=True)
    labels[strays] = into.col[moves[strongest]]
    return renumbered(labels)
