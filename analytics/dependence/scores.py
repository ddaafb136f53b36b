"""The dependence of one entity on another, and of a whole partition."""

from collections.abc import Iterable
from dataclasses import dataclass
from functools import cached_property
from typing import Any

import numpy as np
import pandas as pd

from .._util.arrays import Flags, Floats, Ints
from .._util.checks import number, whole_number
from .._util.jit import inner, kernel
from .._util.progress import log, progress
from ..comparison.known import Known, known_sets
from ..core.errors import InputError, LimitError
from ..core.ids import Id
from ..core.network import Network, one_mode
from ..core.result import Result, counted
from ..partitions.kernels import MARGIN, entries
from ..partitions.matrix import Matrix, indicator, known_labels, renumbered
from .walk import Walk, check_lazy, check_scale

MOST_PARTNERS = 10_000
MOST_WORK = 1e10  # multiplications that listing the strongest partners of all entities may take
RANKING_COST = 2  # the multiplications that it costs to rank one partner
EXACT_WORK = 2e9  # a group dependence that would take more multiplications is estimated


@dataclass(frozen=True, eq=False, repr=False, kw_only=True)
class Dependence(Result):
    """The dependences in a network at one scale, each worked out when it is asked for.

    It holds the `network`, `t`, `lazy` and `top` that `dependence` was given.
    """

    network: Network
    t: int
    lazy: float = 0.0
    top: int = 5

    def to_frame(self) -> pd.DataFrame:
        """Each entity's `top` strongest partners: source, target, score and tied.

        The score is Dep[source, target]. A partner is tied if another, listed or not, scores the
        same; those go by id. An entity is not its own partner, and nor is one that its walks cannot
        end at. More than 10^10 multiplications are a `LimitError` that names a `t` that would do.
        """
        sources, targets, scores, tied = self._all_partners
        ends = {"source": self.network.ids[sources], "target": self.network.ids[targets]}
        return pd.DataFrame({**ends, "score": scores, "tied": tied})

    def of(self, entity: Id, top: int | None = None) -> pd.DataFrame:
        """The `top` strongest partners of an `entity`, by id or name: id, name, score and tied."""
        top = self.top if top is None else check_top(top)
        nodes = self._node_at[self.network.positions([entity])]
        _, targets, scores, tied = self._partners(nodes[nodes >= 0], top)
        ids, names = self.network.ids[targets], self.network.names[targets]
        return pd.DataFrame({"id": ids, "name": names, "score": scores, "tied": tied})

    def score(self, source: Id, target: Id) -> float:
        """Dep[`source`, `target`], of which 1 is independence. NaN if either has no links."""
        return float(self.scores([(source, target)])["score"].iloc[0])

    def scores(self, pairs: Iterable[tuple[Id, Id]] | pd.DataFrame) -> pd.DataFrame:
        """`score` for many `pairs`, or a table's first two columns: source, target and score."""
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
        """How differently the entities `first` and `second` depend on all others.

        Its square is the sum over j of Pr(X_t = j) (Dep[first, j] - Dep[second, j])^2. It is 0 if
        their walks end alike, and NaN if either has no links.
        """
        nodes = self._node_at[self.network.positions([first, second])]
        if nodes.min() < 0:
            return np.nan
        starts = self._walk.starts_at(nodes)
        _, _, difference = next(self._walk.spread(starts[:1] - starts[1:], [self.t]))
        return float(np.sqrt((difference * difference @ self._lift).sum()))

    @cached_property
    def _walk(self) -> Walk:
        return Walk.on(self.network, self.lazy)

    @property
    def strongest(self) -> tuple[Ints, Ints, Floats]:
        """The sources, targets and scores of `to_frame()`, with entities as positions."""
        return self._all_partners[:3]

    @cached_property
    def _all_partners(self) -> tuple[Ints, Ints, Floats, Flags]:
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

    def _partners(self, nodes: Ints, top: int) -> tuple[Ints, Ints, Floats, Flags]:
        """One more than `top` are found for each node, to tell whether the last is tied."""
        found: list[tuple[Ints, Ints, Floats]] = [(nodes[:0], nodes[:0], np.zeros(0))]
        with progress("Finding the strongest dependences", len(nodes)) as advance:
            for sources, chances, step in self._walk.factored_rows(nodes, self.t):
                found.append(_strongest_ends(chances, step, self._lift, sources, top + 1))
                advance(len(sources))
        sources, targets, scores = map(np.concatenate, zip(*found, strict=True))
        equals_next = (np.diff(sources) == 0) & (abs(np.diff(scores)) <= MARGIN * scores[:-1])
        tied = np.zeros(len(scores), bool)
        tied[:-1] |= equals_next
        tied[1:] |= equals_next
        kept = np.arange(len(sources)) - np.searchsorted(sources, sources) < top
        entities = self._walk.entities
        return entities[sources[kept]], entities[targets[kept]], scores[kept], tied[kept]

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
    """How much likelier a walk of `t` steps is to end at one entity, given where it began.

    Dep[i, j] = Pr(X_t = j | X_0 = i) / Pr(X_t = j), where X_0 is uniform over the entities that
    have links (Park and Lee 2014, definition 2.1). It is not symmetric. Steps follow the positive
    weights of the `network`, and stay put with the chance `lazy`.

    The result lists each entity's `top` partners, and works out each score when it is asked for.
    One entity's scores cost at most t passes over the links.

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

    `groups` is an attribute's name, or a Series or mapping from entity to group. An entity without
    a group stands alone, and one without links is left out. `network`, `t`, `baseline` and `lazy`
    are as for `dependence_clusters`.

    The result lies from -baseline to 1, and compares only with those of the same t and baseline.
    Where the exact sum would take minutes, it is estimated from sampled walks, with a warning.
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


@kernel
def _strongest_ends(
    chances: Matrix, step: Matrix, lift: Floats, sources: Ints, top: int
) -> tuple[Ints, Ints, Floats]:
    """Take one more step from each row of `chances`, and keep the `top` ends that score highest.

    An end scores its chance times its `lift`, and row i leaves out the end `sources[i]`. Returns
    the source, the end and the score of each pair, by source and then best first.
    """
    room = 0
    for row in range(len(sources)):
        reached = 0
        for entry in entries(chances, row):
            reached += len(entries(step, chances.columns[entry]))
        room += min(reached, top)
    owners, ends, scores = np.empty(room, np.int64), np.empty(room, np.int64), np.empty(room)
    sums, met = np.zeros(len(lift)), np.zeros(len(lift) + 1, np.int32)
    stop = 0
    for row, source in enumerate(sources):
        first = stop
        for end in met[: _step_on(chances, row, step, sums, met)]:
            score, sums[end] = sums[end] * lift[end], 0
            if end == source:
                continue
            if stop - first < top:
                owners[stop] = source
                stop += 1
            elif not _outranks(score, end, scores[stop - 1], ends[stop - 1]):
                continue
            place = stop - 1
            while place > first and _outranks(score, end, scores[place - 1], ends[place - 1]):
                ends[place], scores[place] = ends[place - 1], scores[place - 1]
                place -= 1
            ends[place], scores[place] = end, score
    return owners[:stop], ends[:stop], scores[:stop]


@inner
def _step_on(chances: Matrix, row: int, step: Matrix, sums: Floats, met: Ints) -> int:
    """Add a row of `chances` times `step` to `sums`. List its ends in `met`, and count them."""
    n_met = 0
    for entry in entries(chances, row):
        for onward in entries(step, chances.columns[entry]):
            end = np.uint32(step.columns[onward])
            chance = chances.values[entry] * step.values[onward]
            met[np.uint64(n_met)] = end
            n_met += (sums[end] == 0) & (chance > 0)
            sums[end] += chance
    return n_met


@inner
def _outranks(score: float, end: int, rival_score: float, rival: int) -> bool:
    """Scores that are equal but for rounding go by their ends' numbers."""
    if abs(score - rival_score) <= MARGIN * rival_score:
        return end < rival
    return score > rival_score
