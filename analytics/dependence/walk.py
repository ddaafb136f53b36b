"""The random walk behind every score. Nothing here forms its n by n power unless asked to.

P is the matrix of one step, and c = (P')^t 1 counts the walks that arrive at each node. Then
Dep = n P^t / c, by columns, and S = (Dep + Dep') / 2n. Nodes are the entities that have links.
"""

from __future__ import annotations

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field, replace
from functools import cached_property
from typing import Any, NamedTuple

import numpy as np
import pandas as pd
from scipy.sparse import block_array, csr_array, diags_array, eye_array, vstack
from scipy.sparse.csgraph import connected_components

from .._util.arrays import Floats, Ints
from .._util.checks import number, whole_number
from .._util.jit import kernel
from ..core.errors import InputError
from ..core.network import Network
from ..partitions.kernels import first_at_least, sum_between
from ..partitions.leiden import Affinity
from ..partitions.matrix import Matrix, indicator, renumbered

MOST_STEPS = 1_000  # of a walk
BLOCK_CELLS = 1 << 21  # the most probabilities in one block of rows
DENSE_GAIN = 8  # how many times cheaper a multiplication is in a dense block than in a sparse one
WALKERS = 16  # for each node, when sums are estimated


def check_scale(t: int) -> int:
    return whole_number("t", t, least=1, most=MOST_STEPS)


def check_lazy(lazy: float) -> float:
    return number("lazy", lazy, least=0, most=0.99)


class _StepCost(NamedTuple):
    cost: float  # in multiplications of a sparse block
    cells: int  # the most probabilities that the block can then hold
    dense: bool  # whether the step is cheaper in a dense block


@dataclass(frozen=True, eq=False)
class Walk:
    """A walk along links, in proportion to their weights."""

    given: csr_array  # the weights, symmetric and positive
    entities: Ints  # each node's position in the network
    lazy: Floats | float = 0.0  # the chance of staying put, at every node or at each
    _arrivals: dict[int, Floats] = field(default_factory=dict, init=False)

    @staticmethod
    def on(network: Network, lazy: float = 0.0) -> Walk:
        """The walk on a network's links of positive weight."""
        given, weights = network.positive.weights, network.positive.to_scipy()
        if len(given) and given.min() < given.max() * 1e-150:
            raise InputError(
                f"Weights from {given.min():g} to {given.max():g} are too far apart to "
                "compute with. Drop the faintest links, or rescale the weights."
            )
        entities = np.flatnonzero(np.diff(weights.indptr))
        if len(entities) < network.n_entities:
            weights = weights[entities][:, entities]
        return Walk(weights, entities, lazy)

    def among(self, nodes: Ints) -> Walk:
        """The walk on some components, each scaled as it is alone, so that it rounds alike."""
        if not self.components.any():  # there is only one
            return self
        part = self.given[nodes][:, nodes]
        components = np.repeat(self.components[nodes], np.diff(part.indptr))
        part.data = part.data / pd.Series(part.data).groupby(components).transform("max").to_numpy()
        return Walk(part, self.entities[nodes], self.lazy)

    @cached_property
    def weights(self) -> csr_array:
        """As shares of the heaviest, so that no sum overflows."""
        shares = self.given.data / self.given.data.max(initial=0)
        return csr_array((shares, self.given.indices, self.given.indptr), self.given.shape)

    @property
    def n(self) -> int:
        return len(self.entities)

    @cached_property
    def links(self) -> Affinity:
        """The weights, with nodes sized by their strength: its score is modularity."""
        return Affinity.of(self.weights)

    @cached_property
    def step(self) -> csr_array:
        """P, the chance of each step."""
        step = self.weights.copy()
        step.data *= np.repeat((1 - self.lazy) / self.links.sizes, np.diff(step.indptr))
        if not np.any(self.lazy):
            return step
        return step + diags_array(self.lazy * np.ones(self.n), format="csr")

    @cached_property
    def components(self) -> Ints:
        return renumbered(connected_components(self.weights, connection="strong")[1])

    def lazy_where_bipartite(self, lazy: float) -> Walk:
        """This walk, made lazy in each component that has two sides with no link inside either."""
        # In two copies with every link crossing over, only an odd cycle joins a node to its twin.
        doubled = block_array([[None, self.weights], [self.weights, None]], format="csr")
        first, second = np.split(connected_components(doubled, connection="strong")[1], 2)
        return replace(self, lazy=np.where(first != second, lazy, self.lazy))

    def arrivals(self, t: int) -> Floats:
        """c: how many walks of t steps, one from each node, are expected to end at each node."""
        if t not in self._arrivals:
            done = max((known for known in list(self._arrivals) if known < t), default=0)
            arrivals = self._arrivals.get(done, np.ones(self.n))
            for _ in range(done, t):
                arrivals = arrivals @ self.step
            self._arrivals[t] = arrivals
        return self._arrivals[t]

    def multiply(self, t: int, columns: Floats) -> Floats:
        """S times a dense matrix."""
        arrivals = self.arrivals(t)[:, None]
        forward, backward = columns / arrivals, columns
        for _ in range(t):
            forward, backward = self.step @ forward, self.step.T @ backward
        return (forward + backward / arrivals) / 2

    def starts_at(self, nodes: Ints) -> csr_array:
        """A row for each of these nodes, from which `spread` gives its row of P^t."""
        return eye_array(self.n, format="csr")[nodes]

    def spread(
        self, starts: csr_array, scales: Sequence[int], spare_step: bool = False
    ) -> Iterator[tuple[int, int, Any]]:
        """The rows of `starts` times P^t for each t of `scales`, in blocks of bounded size.

        Yields t, the block's first row and the block, which is sparse until the walks fill it.
        The blocks of one t come in order. With `spare_step`, they have room for one more step.
        """
        steps = max(scales)
        pending = [(0, 0, starts)] if starts.shape[0] else []
        while pending:
            t, first, block = pending.pop()
            half = block.shape[0] // 2
            if half and (t < steps or spare_step) and self._next_step(block).cells > BLOCK_CELLS:
                pending += [(t, first + half, block[half:]), (t, first, block[:half])]
                continue
            if t in scales:
                yield t, first, block
            if t < steps:
                pending.append((t + 1, first, self._advance(block)))

    def reach(self, starts: csr_array, t: int, budget: float, cell_cost: float = 0) -> int:
        """How many of t steps `spread` can take in `budget` multiplications, judged by 32 rows.

        Each probability that the last of those steps gives costs `cell_cost` more.
        """
        n_rows = starts.shape[0]
        if n_rows * (t * self.step.nnz / DENSE_GAIN + cell_cost * self.n) <= budget:
            return t
        block = starts[np.random.default_rng(0).choice(n_rows, min(n_rows, 32), replace=False)]
        budget *= block.shape[0] / n_rows
        for taken in range(t):
            cost, cells, _ = self._next_step(block)
            budget -= cost
            if budget < cell_cost * cells:
                return taken
            block = self._advance(block)
        return t

    def factored_rows(self, nodes: Ints, t: int) -> Iterator[tuple[Ints, Matrix, Matrix]]:
        """The rows of P^t for these nodes, in batches: the nodes, and two factors of their rows.

        The second factor is P, so that a hub's neighbours, which all reach one another, never
        have their rows written out. Where a dense step is cheaper, it is the identity.
        """
        step, identity = Matrix.of(self.step), Matrix.of(eye_array(self.n))
        for _, first, block in self.spread(self.starts_at(nodes), [t - 1], spare_step=True):
            sources = nodes[first : first + block.shape[0]]
            cost, cells, dense = self._next_step(block)
            if isinstance(block, np.ndarray) or (dense and cost > cells):
                yield sources, Matrix.of(self._advance(block)), identity
            else:
                yield sources, Matrix.of(block), step

    def _next_step(self, block: Any) -> _StepCost:
        dense_cost, cells = block.shape[0] * self.step.nnz / DENSE_GAIN, block.shape[0] * self.n
        if not isinstance(block, np.ndarray):
            offsets = self.step.indptr
            cost = int((offsets[block.indices + 1] - offsets[block.indices]).sum())
            if cost < dense_cost:
                return _StepCost(cost, min(cost, cells), dense=False)
        return _StepCost(dense_cost, cells, dense=True)

    def _advance(self, block: Any) -> Any:
        if self._next_step(block).dense and not isinstance(block, np.ndarray):
            block = block.toarray(order="F")
        return block @ self.step

    def between(self, labels: Ints, scales: Sequence[int]) -> Iterator[Affinity]:
        """S summed over the groups of a partition, for each t of `scales`."""
        ends = {t: indicator(labels, 1 / self.arrivals(t)) for t in scales}
        blocks: dict[int, list[csr_array]] = {t: [] for t in scales}
        for t, _, block in self.spread(indicator(labels).T.tocsr(), scales):
            blocks[t].append(csr_array(block @ ends[t]))
        for t in scales:
            yield _symmetric(vstack(blocks.pop(t), format="csr"), labels)

    def between_sampled(
        self, labels: Ints, scales: Sequence[int], rng: np.random.Generator
    ) -> Iterator[Affinity]:
        """An unbiased estimate of `between`, from a few walks out of every node."""
        uniform = not np.any(self.lazy) and bool((self.weights.data == 1).all())
        chances = Matrix.of(self.step)._replace(values=self.step.data.cumsum())
        offsets = np.arange(self.n + 1) * WALKERS
        walkers = np.repeat(np.arange(self.n, dtype=np.int32), WALKERS)
        for t in range(1, max(scales) + 1):
            _step_walkers(chances, uniform, walkers, rng.random(len(walkers)))
            if t in scales:
                ends = Matrix(offsets, walkers, (1 / WALKERS / self.arrivals(t))[walkers])
                yield _symmetric(sum_between(ends, labels).to_scipy(), labels)

    def affords(self, labels: Ints, t: int, budget: float) -> bool:
        """Whether `between` takes at most about `budget` multiplications."""
        return self.reach(indicator(labels).T.tocsr(), t, budget) == t


def _symmetric(sums: csr_array, labels: Ints) -> Affinity:
    both = sums + sums.T
    both.data /= 2
    both.eliminate_zeros()
    return Affinity(Matrix.of(both), np.bincount(labels).astype(float))


@kernel
def _step_walkers(chances: Matrix, uniform: bool, walkers: Ints, draws: Floats) -> None:
    """Move each walker one step, in place. `chances` holds the running total of all its values."""
    for walker in range(len(walkers)):
        node = walkers[walker]
        low, high = chances.offsets[node], chances.offsets[node + 1] - 1
        if uniform:
            low += int(draws[walker] * (high - low + 1))
        else:
            wanted = node + draws[walker]  # each earlier row adds 1 to the running total
            low = first_at_least(chances.values, low, high, wanted)  # type: ignore[arg-type]
        walkers[walker] = chances.columns[low]
