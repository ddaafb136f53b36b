"""The dependence of one entity on another, and of a whole partition."""

from __future__ import annotations

from collections.abc import Iterable
from dataclasses import dataclass
from functools import cached_property
from typing import Any

import numpy as np
import pandas as pd

from .._util.arrays import Floats, Ints
from .._util.checks import number, whole_number
from .._util.progress import log, progress
from ..comparison.known import Known, known_sets
from ..core.errors import InputError, LimitError
from ..core.ids import Id
from ..core.network import Network, one_mode
from ..core.result import Result, counted
from ..partitions.matrix import indicator, known_labels, renumbered
from .walk import Walk, check_lazy, check_scale

__all__ = ["Dependence", "check_top", "dependence", "group_dependence"]

MOST_PARTNERS = 10_000
MOST_WORK = 1e10  # multiplications that listing the strongest partners of all entities may take
RANKING_COST = 2  # the multiplications that it costs to rank one partner
EXACT_WORK = 2e9  # a group dependence that would take more multiplications is estimated


@dataclass(frozen=True, eq=False, repr=False, kw_only=True)
class Dependence(Result):
    """The dependences in a network at one scale, each worked out when it is asked for.

    `dependence` makes one.

    Attributes
    ----------
    network : Network
        The network that was given.
    t, lazy, top
        As they were given to `dependence`.
    """

    network: Network
    t: int
    lazy: float = 0.0
    top: int = 5

    def to_frame(self) -> pd.DataFrame:
        """Each entity's `top` strongest partners: source, target and score, Dep[source, target].

        An entity is not its own partner, and nor is one that its walks cannot end at. More than
        10^10 multiplications are refused by a `LimitError` that names a `t` that would do.
        """
        sources, targets, scores = self.strongest
        ids = self.network.ids
        return pd.DataFrame({"source": ids[sources], "target": ids[targets], "score": scores})

    def of(self, entity: Id, top: int | None = None) -> pd.DataFrame:
        """The strongest partners of one entity.

        Parameters
        ----------
        entity : int or str
            An id or a name.
        top : int, optional
            How many to list, if not the result's own `top`.

        Returns
        -------
        DataFrame
            id, name and score, strongest first.
        """
        top = self.top if top is None else check_top(top)
        nodes = self._nodes([entity])
        _, targets, scores = self._partners(nodes[nodes >= 0], top)
        ids, names = self.network.ids[targets], self.network.names[targets]
        return pd.DataFrame({"id": ids, "name": names, "score": scores})

    def score(self, source: Id, target: Id) -> float:
        """Dep[source, target], of which 1 is independence.

        Parameters
        ----------
        source, target : int or str
            Where the walk begins and ends, by id or name.

        Returns
        -------
        float
            NaN if either entity has no links.
        """
        return float(self.scores([(source, target)])["score"].iloc[0])

    def scores(self, pairs: Iterable[tuple[Id, Id]] | pd.DataFrame) -> pd.DataFrame:
        """`score` for many pairs at once.

        Parameters
        ----------
        pairs : iterable of pairs, or DataFrame
            Sources and targets. Of a table, the first two columns are read.

        Returns
        -------
        DataFrame
            source, target and score, in the order given.
        """
        ends = [self.network.positions(column) for column in _two_columns(pairs)]
        sources, targets = (self._node_at[end] for end in ends)
        scores = np.full(len(sources), np.nan)
        asked = np.flatnonzero((sources >= 0) & (targets >= 0))
        asked = asked[np.argsort(sources[asked])]
        nodes, rows = np.unique(sources[asked], return_inverse=True)
        with progress("Scoring pairs", len(nodes)) as advance:
            for _, first, block in self._walk.spread(self._walk.starts_at(nodes), [self.t]):
                here = slice(*np.searchsorted(rows, [first, first + block.shape[0]]))
                columns = targets[asked[here]]
                scores[asked[here]] = block[rows[here] - first, columns] * self._lift[columns]
                advance(block.shape[0])
        ids = self.network.ids
        return pd.DataFrame({"source": ids[ends[0]], "target": ids[ends[1]], "score": scores})

    def distance(self, first: Id, second: Id) -> float:
        """How differently two entities depend on all others. NaN if either has no links.

        Its square is the sum over j of Pr(X_t = j) (Dep[first, j] - Dep[second, j])^2.

        Parameters
        ----------
        first, second : int or str
            Ids or names.

        Returns
        -------
        float
            0 for entities whose walks end alike.
        """
        nodes = self._nodes([first, second])
        if nodes.min() < 0:
            return np.nan
        starts = self._walk.starts_at(nodes)
        _, _, difference = next(self._walk.spread(starts[:1] - starts[1:], [self.t]))
        return float(np.sqrt((difference * difference @ self._lift).sum()))

    @cached_property
    def _walk(self) -> Walk:
        return Walk.on(self.network, self.lazy)

    @cached_property
    def strongest(self) -> tuple[Ints, Ints, Floats]:
        """The columns of `to_frame()`, with entities as positions."""
        reach = self._reach(MOST_WORK, RANKING_COST)
        if reach < self.t:
            raise LimitError(
                f"Listing the partners of all {self._walk.n:,} entities at t = {self.t} would take "
                f"too long. Use t = {reach} or less, or ask for some with of() or scores()."
            )
        return self._partners(np.arange(self._walk.n), self.top)

    def _reach(self, work: float, cell_cost: float = 0) -> int:
        """The largest scale, up to t, at which all partners take about `work` multiplications."""
        starts = self._walk.starts_at(np.arange(self._walk.n))
        return max(1, self._walk.reach(starts, self.t, work, cell_cost))

    @cached_property
    def _lift(self) -> Floats:
        """For each node, 1 / Pr(a walk ends there)."""
        return self._walk.n / self._walk.arrivals(self.t)

    @cached_property
    def _node_at(self) -> Ints:
        """Each entity's node in the walk, or -1."""
        nodes = np.full(self.network.n_entities, -1)
        nodes[self._walk.entities] = np.arange(self._walk.n)
        return nodes

    def _nodes(self, entities: Iterable[Id]) -> Ints:
        return self._node_at[self.network.positions(entities)]

    def _partners(self, nodes: Ints, top: int) -> tuple[Ints, Ints, Floats]:
        from .kernels import strongest_ends

        top = min(top, self._walk.n)
        found: list[tuple[Ints, Ints, Floats]] = [(nodes[:0], nodes[:0], np.zeros(0))]
        with progress("Finding the strongest dependences", len(nodes)) as advance:
            for sources, chances, step in self._walk.factored_rows(nodes, self.t):
                found.append(strongest_ends(chances, step, self._lift, sources, top))
                advance(len(sources))
        sources, targets, scores = map(np.concatenate, zip(*found, strict=True))
        return self._walk.entities[sources], self._walk.entities[targets], scores

    def _repr_html_(self) -> str:
        quick = self._reach(MOST_WORK / 100, RANKING_COST) == self.t
        return super()._repr_html_() if quick else f"<p>{repr(self)[1:-1]}</p>"

    def __repr__(self) -> str:
        return f"<Dependence at t = {self.t} among {counted(self.network.n_entities, 'entity')}>"


def check_top(top: int) -> int:
    return whole_number("top", top, least=1, most=MOST_PARTNERS)


def _two_columns(pairs: Any) -> tuple[list[Id], list[Id]]:
    if isinstance(pairs, pd.DataFrame):
        pairs = pairs.iloc[:, :2].itertuples(index=False, name=None)
    rows = list(pairs)
    for row in rows:
        if not pd.api.types.is_list_like(row) or len(row) != 2:
            raise InputError(f"Each pair needs a source and a target, not {row!r}.")
    return [source for source, _ in rows], [target for _, target in rows]


def dependence(network: Network, *, t: int = 1, top: int = 5, lazy: float = 0.0) -> Dependence:
    """How much likelier a walk of t steps is to end at one entity, given that it began at another.

    Dep[i, j] = Pr(X_t = j | X_0 = i) / Pr(X_t = j), where X_0 is uniform over the entities that
    have links (Park and Lee 2014, definition 2.1). It is not symmetric. One entity's scores cost at
    most t passes over the links.

    Parameters
    ----------
    network : Network
        Steps follow its weights. Links of negative weight are left out.
    t : int
        The steps in a walk.
    top : int
        How many partners of each entity the result lists.
    lazy : float
        The chance that a step stays put.

    Returns
    -------
    Dependence
        It works each score out when asked.

    Examples
    --------
    >>> path = ol.read([("a", "b"), ("b", "c"), ("c", "d")])
    >>> dependence(path).score("b", "a")
    4.0
    """
    result = Dependence(
        network=one_mode(network, "dependence"),
        t=check_scale(t),
        lazy=check_lazy(lazy),
        top=check_top(top),
    )
    _ = result._walk  # so that bad weights are refused now, and not at the first question
    return result


def group_dependence(
    network: Network, groups: Known, *, t: int = 1, baseline: float = 1.0, lazy: float = 0.0
) -> float:
    """The sum of Dep[i, j] - baseline over ordered pairs in one group, i = j included, over n^2.

    Where the exact sum would take minutes, it is estimated from sampled walks, with a warning.

    Parameters
    ----------
    network : Network
        Steps follow its weights. Links of negative weight are left out.
    groups : str, Series or mapping
        An attribute's name, or a Series or mapping from entity to group. An entity without a group
        stands alone, and one without links is left out.
    t : int
        The steps in a walk.
    baseline : float
        The dependence above which a pair is worth keeping together.
    lazy : float
        The chance that a step stays put.

    Returns
    -------
    float
        From -baseline to 1. It compares only with scores of the same t and baseline.

    Examples
    --------
    >>> triangles = ol.read([(0, 1), (0, 2), (1, 2), (2, 3), (3, 4), (3, 5), (4, 5)])
    >>> round(group_dependence(triangles, {entity: entity // 3 for entity in range(6)}), 4)
    0.4167
    """
    network = one_mode(network, "group_dependence")
    t, baseline = check_scale(t), number("baseline", baseline, least=0)
    walk = Walk.on(network, check_lazy(lazy))
    labels = known_labels(known_sets(network, groups))
    if labels is None:
        raise InputError("These groups overlap, and group dependence needs one for each entity.")
    labels = labels[walk.entities]
    if not walk.n:
        return 0.0
    if missing := int((labels < 0).sum()):
        log.info("Counting %s without a group as alone.", counted(missing, "entity"))
    labels = renumbered(np.where(labels < 0, -1 - np.arange(walk.n), labels))
    if not walk.affords(labels, t, EXACT_WORK):
        log.warning("Group dependence is estimated from sampled walks: the network is large.")
        sums = next(walk.between_sampled(labels, [t], np.random.default_rng(0)))
        return sums.score(sums.singletons(), baseline)
    ends, inside = indicator(labels, 1 / walk.arrivals(t)), 0.0
    with progress("Following walks", ends.shape[1]) as advance:
        for _, first, block in walk.spread(indicator(labels).T.tocsr(), [t]):
            inside += (block @ ends).diagonal(first).sum()
            advance(block.shape[0])
    return float(inside / walk.n - baseline * np.square(np.bincount(labels) / walk.n).sum())
