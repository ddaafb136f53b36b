"""The Poisson fit of groups to observed weights, a block of overlapping groups at a time.

A link's rate is the sum of its groups' weights. A group's ratio is the mean, over its pairs, of
observed weight / rate. At the optimum no ratio passes 1, and it is 1 wherever there is weight.
"""

import math
from typing import Any, NamedTuple

import numpy as np
from llvmlite import ir
from numba import types
from numba.extending import intrinsic

from .._util.arrays import Floats, Ints, Rows, marked, offsets_of
from .._util.jit import inlined, inner, kernel
from .._util.progress import progress
from ..core.network import Network
from .observed import links_inside, pair_counts

MOST_SWEEPS = 10  # in one round
PLAIN_ROUNDS = 3  # rounds without momentum, while most candidates are still falling to zero
ROUNDING_SHARE = 1e-14  # of all weight: a smaller rise in the divergence is only rounding
LEAST_WEIGHT = 1e-250  # EM would take a lesser one on to subnormal numbers, which are slow
WORK_PER_CALL = 30_000_000  # pairs visited, after which Python gets a turn to see Ctrl-C
CACHED_LINKS = 100_000  # the rates of more links than this do not stay in the processor's cache
SLOTS_AHEAD = np.uint64(48)  # so they are fetched this many slots before they are needed
# The cells of `FitState.cells`, which let a call go on where the last one stopped.
BLOCK, ROUND, MOST_ROUNDS, STREAK, LEAST_STRIDE, DIVERGENCE, RESIDUAL, MOST_RESIDUAL = range(8)
LEAST_RATE_SHARE = 1e-6  # of the least rate in its group: a lesser weight counts as none


class FitProblem(NamedTuple):
    offsets: Any  # with `links`, the rows of each group's links; unsigned, which indexes faster
    links: Any
    pairs: Floats  # for each group, its number of pairs, linked or not
    observed: Floats  # for each link
    block_groups: Rows
    block_links: Rows


class FitState(NamedTuple):
    weights: Floats  # for each group, as are the next five
    previous: Floats  # the weights that the last round started from, before its momentum
    pushed: Floats  # the same, after its momentum
    ratios: Floats
    floors: Floats  # the least rate in the group
    moving: Ints  # the groups that the next sweep visits
    rates: Floats  # for each link
    cells: Floats


@inner
def _root(parents: Ints, link: int) -> int:
    while parents[link] != link:
        parents[link] = parents[parents[link]]
        link = parents[link]
    return link


@kernel
def _join_blocks(inside: Rows, parents: Ints) -> None:
    """Give one parent to all links that a chain of groups connects. Each starts as its own."""
    for group in range(len(inside.offsets) - 1):
        for slot in range(inside.offsets[group] + 1, inside.offsets[group + 1]):
            first = parents[np.uint32(inside.items[np.uint64(slot - 1)])]
            second = parents[np.uint32(inside.items[np.uint64(slot)])]
            if first != second:
                first, second = _root(parents, first), _root(parents, second)
                parents[max(first, second)] = root = min(first, second)
                parents[inside.items[slot - 1]] = parents[inside.items[slot]] = root
    for link in range(len(parents)):
        parents[link] = parents[parents[link]]


@inner
def _slots(problem: FitProblem, group: int) -> range:
    """Where a group's links are in `problem.links`."""
    return range(problem.offsets[group], problem.offsets[group + 1])


@intrinsic  # type: ignore[untyped-decorator]
def _prefetch(_: Any, array: Any, index: Any) -> Any:
    """Within kernels: ask the processor to fetch `array[index]` into its cache."""

    def emit(context: Any, builder: Any, _: Any, values: Any) -> None:
        data = context.make_array(array)(context, builder, values[0]).data
        address, flag = builder.gep(data, [values[1]]), ir.IntType(32)
        kind = ir.FunctionType(ir.VoidType(), [address.type, flag, flag, flag])
        prefetch = builder.module.declare_intrinsic("llvm.prefetch.p0", fnty=kind)
        builder.call(prefetch, [address, flag(0), flag(3), flag(1)])  # read, keep, data

    return types.void(array, types.int64), emit


@inlined
def _link_at(problem: FitProblem, state: FitState, slot: int) -> int:
    if len(state.rates) > CACHED_LINKS:
        later = problem.links[min(slot + SLOTS_AHEAD, np.uint64(len(problem.links) - 1))]
        _prefetch(state.rates, later)
        _prefetch(problem.observed, later)
    return problem.links[slot]


@inner
def _set_rates(problem: FitProblem, state: FitState, groups: Ints, links: Ints) -> None:
    for link in links:
        state.rates[link] = 0.0
    for group in groups:
        weight = state.weights[group]
        if weight > 0:
            for slot in _slots(problem, group):
                state.rates[_link_at(problem, state, slot)] += weight


@inner
def _divergence(
    problem: FitProblem, state: FitState, groups: Ints, links: Ints
) -> tuple[float, float]:
    """The block's divergence, and its total observed weight."""
    divergence = total = 0.0
    for link in links:
        observed, rate = problem.observed[link], state.rates[link]
        divergence += observed * math.log(observed / rate) + (rate - observed)
        total += observed
    for group in groups:
        unlinked = problem.pairs[group] - len(_slots(problem, group))
        divergence += unlinked * state.weights[group]
    return divergence, total


@inner
def _measure(problem: FitProblem, state: FitState, groups: Ints, weightless: bool) -> float:
    """Set the ratios and floors of the groups with or without weight; return their residual."""
    residual = 0.0
    for group in groups:
        if (state.weights[group] == 0) == weightless:
            total, floor = 0.0, math.inf
            for slot in _slots(problem, group):
                link = _link_at(problem, state, slot)
                total += problem.observed[link] / state.rates[link]
                floor = min(floor, state.rates[link])
            ratio = total / problem.pairs[group]
            state.ratios[group], state.floors[group] = ratio, floor
            residual = max(residual, abs(min(state.weights[group] / floor, 1 - ratio)))
    return residual


@inner
def _em_step(state: FitState, groups: Ints) -> None:
    """The paper's step, from measured ratios. It never raises the divergence."""
    for group in groups:
        weight = state.weights[group] * state.ratios[group]
        state.weights[group] = weight if weight > LEAST_WEIGHT else 0.0


@inner
def _sweep(problem: FitProblem, state: FitState, count: int, tolerance: float) -> int:
    """Step each of `moving[:count]` towards a ratio of 1, and return how many to visit again.

    Those are the groups left with weight, or none if no step was larger than the tolerance.
    """
    kept, moved = 0, False
    for group in state.moving[:count]:
        pairs = problem.pairs[group]
        total, slope, floor = 0.0, 0.0, math.inf
        for slot in _slots(problem, group):
            link = _link_at(problem, state, slot)
            share = 1 / state.rates[link]
            total += problem.observed[link] * share
            slope += problem.observed[link] * share * share
            floor = min(floor, state.rates[link])
        # Newton's step for 1 / ratio, which is exact for a lone group. No rate may reach zero.
        step = max((total / pairs - 1) * total / slope, -state.weights[group], -0.9 * floor)
        state.weights[group] += step
        for slot in _slots(problem, group):
            state.rates[problem.links[slot]] += step
        state.moving[kept] = group
        kept += state.weights[group] > 0
        moved |= abs(step) > tolerance * floor
    return kept if moved else 0


@inner
def _review_streak(state: FitState, groups: Ints) -> None:
    """Restart the momentum if the sweeps worked against it, or their steps have begun to grow.

    Momentum can make the weights drift from the optimum too slowly for the divergence to show.
    """
    cells, agreement, stride = state.cells, 0.0, 0.0
    for group in groups:
        weight = state.weights[group]
        swept = weight - state.pushed[group]
        agreement += swept * (weight - state.previous[group]) / state.floors[group]
        stride += swept * swept / state.floors[group]
    if cells[STREAK] and agreement >= 0 and stride <= 2 * cells[LEAST_STRIDE]:
        cells[STREAK], cells[LEAST_STRIDE] = cells[STREAK] + 1, min(stride, cells[LEAST_STRIDE])
    else:
        cells[STREAK], cells[LEAST_STRIDE] = 1, stride


@inner
def _descend(
    problem: FitProblem, state: FitState, groups: Ints, links: Ints, tolerance: float
) -> None:
    """Push the weights on as Nesterov does, then sweep."""
    streak, count = state.cells[STREAK], 0
    momentum = streak / (streak + 3) if state.cells[ROUND] > PLAIN_ROUNDS else 0.0
    for group in groups:
        weight = state.weights[group]
        pushed = max(weight + momentum * (weight - state.previous[group]), 0.1 * weight)
        state.previous[group] = weight
        state.weights[group] = state.pushed[group] = pushed
        state.moving[count] = group
        count += (weight > 0) | (state.ratios[group] > 1)
    if momentum:
        _set_rates(problem, state, groups, links)
    # Spare sweeps bring faint weights down to zero, which is worth their cost in a small block.
    enough = tolerance if len(links) > CACHED_LINKS else 0.0
    for _ in range(MOST_SWEEPS):
        count = _sweep(problem, state, count, enough)
    _review_streak(state, groups)


@inner
def _undo(problem: FitProblem, state: FitState, groups: Ints, links: Ints) -> None:
    """Replace a round that raised the divergence by an EM step."""
    for group in groups:
        state.weights[group] = state.previous[group]
    _em_step(state, groups)
    _set_rates(problem, state, groups, links)
    state.cells[STREAK] = 0


@inner
def _round(
    problem: FitProblem, state: FitState, groups: Ints, links: Ints, tolerance: float, em: bool
) -> float:
    """Return the block's residual, and improve its weights if that is above the tolerance."""
    cells = state.cells
    _set_rates(problem, state, groups, links)
    if not em and cells[ROUND]:
        divergence, total = _divergence(problem, state, groups, links)
        if divergence <= cells[DIVERGENCE] + ROUNDING_SHARE * (total + cells[DIVERGENCE]):
            cells[DIVERGENCE] = divergence
        else:
            _undo(problem, state, groups, links)
    residual = _measure(problem, state, groups, False)
    # Most candidates have no weight. They are measured only once the residual has fallen far.
    if residual <= max(tolerance, 0.2 * cells[RESIDUAL]) or cells[ROUND] <= PLAIN_ROUNDS:
        residual = cells[RESIDUAL] = max(residual, _measure(problem, state, groups, True))
    if not cells[ROUND]:
        _em_step(state, groups)
        return math.inf if len(groups) > 1 else 0.0
    if residual > tolerance:
        if em:
            _em_step(state, groups)
        else:
            _descend(problem, state, groups, links, tolerance)
    return residual


@inner
def _next_round(
    problem: FitProblem, state: FitState, tolerance: float, max_rounds: int, em: bool
) -> int:
    """Run one round on the current block, move on if that is finished, and return the work."""
    cells, block = state.cells, int(state.cells[BLOCK])
    group_offsets, all_groups = problem.block_groups
    link_offsets, all_links = problem.block_links
    groups = all_groups[group_offsets[block] : group_offsets[block + 1]]
    links = all_links[link_offsets[block] : link_offsets[block + 1]]
    if not cells[ROUND]:
        cells[STREAK], cells[DIVERGENCE] = 0, math.inf
    residual = _round(problem, state, groups, links, tolerance, em)
    cells[ROUND] += 1
    cells[MOST_ROUNDS] = max(cells[MOST_ROUNDS], cells[ROUND])
    if residual <= tolerance or cells[ROUND] == max_rounds:
        if residual > tolerance or cells[ROUND] == 1:  # the weights moved after the measuring
            _set_rates(problem, state, groups, links)
            residual = _measure(problem, state, groups, False)
            residual = max(residual, _measure(problem, state, groups, True))
        cells[MOST_RESIDUAL] = max(cells[MOST_RESIDUAL], residual)
        cells[BLOCK], cells[ROUND] = cells[BLOCK] + 1, 0
    work = 0
    for group in groups:
        work += 1 + MOST_SWEEPS * len(_slots(problem, group)) * (state.weights[group] > 0)
    return work


@kernel
def _solve(
    problem: FitProblem, state: FitState, tolerance: float, max_rounds: int, em: bool
) -> None:
    """Work on the blocks, from `cells[BLOCK]` on, for a fraction of a second."""
    work = 0
    while state.cells[BLOCK] < len(problem.block_groups.offsets) - 1 and work < WORK_PER_CALL:
        work += _next_round(problem, state, tolerance, max_rounds, em)


@kernel
def _certify(problem: FitProblem, state: FitState, peaks: Floats) -> float:
    """The divergence of a finished fit. Each link's peak becomes the top ratio of its groups."""
    groups, links = problem.block_groups.items, problem.block_links.items
    for group in groups:
        for slot in _slots(problem, group):
            link = problem.links[slot]
            peaks[link] = max(peaks[link], state.ratios[group])
    return _divergence(problem, state, groups, links)[0]


class FittedWeights(NamedTuple):
    weights: Floats
    divergence: float
    gap: float
    residual: float
    iterations: int


def _problem(members: Rows, observed: Network, threads: int) -> FitProblem:
    """Split the job into blocks. Groups without links, and links without groups, are in none."""
    inside = links_inside(members, observed, threads)
    parents = np.arange(observed.n_links, dtype=np.int32)
    _join_blocks(inside, parents)
    groups = np.flatnonzero(inside.sizes())
    roots = parents[inside.items[inside.offsets[groups]]]
    is_root = marked(roots, observed.n_links)
    blocks, count = offsets_of(is_root), int(is_root.sum())
    links = np.flatnonzero(is_root[parents])
    block_groups = Rows.single(groups)
    if count != 1:  # a dense network is one block, whose millions of groups need no sorting
        block_groups = Rows.from_pairs(blocks[roots], groups, count)
    return FitProblem(
        inside.offsets.view(np.uint64),
        inside.items.view(np.uint32),
        pair_counts(members).astype(np.float64),
        observed.weights,
        block_groups,
        Rows.from_pairs(blocks[parents[links]], links, count),
    )


def fit(
    members: Rows, observed: Network, tolerance: float, max_iterations: int, em: bool, threads: int
) -> FittedWeights:
    """The weights of least divergence from `observed`, whose own weights are all positive."""
    problem, count = _problem(members, observed, threads), members.n_rows
    state = FitState(
        weights=np.minimum(np.diff(problem.offsets), 1.0),
        previous=np.zeros(count),
        pushed=np.zeros(count),
        ratios=np.zeros(count),
        floors=np.zeros(count),
        moving=np.empty(count, np.int32),
        rates=np.zeros(observed.n_links),
        cells=np.zeros(MOST_RESIDUAL + 1),
    )

    def unfinished_after_a_turn() -> bool:
        _solve(problem, state, tolerance, max_iterations, em)
        return bool(state.cells[BLOCK] < problem.block_groups.n_rows)

    if unfinished_after_a_turn():  # most fits end here, sooner than a progress bar could start
        with progress("Fitting the groups' weights"):
            while unfinished_after_a_turn():
                pass
    peaks, links = np.zeros(observed.n_links), problem.block_links.items
    divergence = _certify(problem, state, peaks)
    # Dividing each link's observed / rate by its peak leaves no ratio above 1, which makes it a
    # feasible point of the dual problem. No weights can beat its value, so this bounds the gap.
    gap = (state.weights * problem.pairs).sum()
    gap += (problem.observed[links] * (np.log(peaks[links]) - 1)).sum()
    return FittedWeights(
        np.where(state.weights > LEAST_RATE_SHARE * state.floors, state.weights, 0.0),
        max(0.0, divergence),
        max(0.0, min(float(gap), divergence)),
        float(state.cells[MOST_RESIDUAL]),
        int(state.cells[MOST_ROUNDS]),
    )
