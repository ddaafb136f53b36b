"""Branch and bound over the plexes that hold one entity, the *ego*, for all of its links at once.

A link belongs to its end of lower degree. `graph.py` numbers the entities and holds the memory;
`neighbourhood.py` turns an ego's surroundings into bit sets; `nodes.py` grows plexes and keeps
each link's best; and `bound.py` says what could still come of a node, given what
earlier egos found. That is fixed while egos are solved, so they can run in any order, anywhere.
"""

from typing import Any, NamedTuple

import numpy as np

from ..._util.arrays import Ints, as_int
from ..._util.jit import inlined, inner, kernel, lowest_bit
from .bits import ONE, at, count_common, drop, first, flip, has, pointers, short_range
from .bound import (
    Known,
    drop_hopeless_targets,
    keep_hopeful_targets,
    mark_useless,
    needs_free,
    recall_scores,
)
from .graph import ROW_WORDS, Ego, Graph, Workspace
from .neighbourhood import forget, row, spread, survey
from .nodes import PAYER, TRIED, Node, best_of, join, narrowed, node_at, offer, pivot, start

STEPS_PER_NODE = 4  # and one for each word of a set, and for each free candidate
CANDIDATES_PER_MISS = 8  # a node is dense if its pivot misses at most one in this many
NO_OUTSIDER: Any = np.int64(-1)  # numba would compile each callee again for a plain -1


class Found(NamedTuple):
    """The winners of some egos' links. A plex comes once for each ego whose links it wins."""

    sizes: Ints
    inside: Ints  # the number of links in each
    members: Ints  # of one after another, in no order
    unproven: Ints  # the links that ran out of budget, as places in the graph's `neighbours`


@inlined
def _most_constraining(space: Workspace, ego: Ego, node: Node) -> int:
    """The candidate that misses most others. One that misses a member would shut those out."""
    n_candidates = count_common(node.candidates, node.candidates, ego.width)
    chosen, most = -1, 0
    for word in short_range(ego.width):
        bits = node.candidates[word]
        while bits:
            place = 64 * word + lowest_bit(bits)
            bits &= bits - ONE
            linked = row(space, ego, place)
            n_missed = n_candidates - count_common(node.candidates, linked, ego.width)
            weight = n_missed * (2 if has(node.free, place) else 3)
            chosen, most = (place, weight) if weight >= most else (chosen, most)
    return chosen


@inlined
def _choose_branches(space: Workspace, ego: Ego, node: Node) -> bool:
    """Find the fewest candidates of which every useful plex holds one. Say if the node is dense.

    Three sets can serve: those that the pivot misses, the targets, and often the free candidates.
    """
    width = ego.width
    chosen, n_missed = pivot(space, ego, node)
    n_targets = count_common(node.targets, node.targets, width)
    by_target = count_common(node.targets, node.members, width) == 0 and n_targets <= n_missed
    among = node.targets if by_target else node.candidates
    for word in short_range(width):
        node.branches[word] = node.candidates[word] & among[word]
    if chosen >= 0 and not by_target:
        drop(node.branches, row(space, ego, chosen), width)
    n_branches = count_common(node.branches, node.branches, width)
    n_free = count_common(node.candidates, node.free, width)
    if n_free + 1 < n_branches and needs_free(space, ego, node):
        for word in short_range(width):
            node.branches[word] = node.candidates[word] & node.free[word]
        return False
    n_candidates = count_common(node.candidates, node.candidates, width)
    return n_branches > 1 and CANDIDATES_PER_MISS * n_missed <= n_candidates


@inlined
def _search(graph: Graph, space: Workspace, whole: Ego, ego: Ego, outsider: int) -> None:
    """Search below the root on the stack. `ego` is `whole`, or a narrower view of it."""
    width, level = ego.width, 0
    while level >= 0 and not space.stop[0]:
        node, alive, dense = node_at(space, ego, level), True, False
        tried = node.tally[TRIED]
        # A node with many branches is bounded again whenever their number has doubled.
        if tried == 0 or (tried >= 8 and tried & (tried - 1) == 0):
            alive = keep_hopeful_targets(graph, space, whole, ego, node, outsider)
        if alive and tried == 0:
            dense = _choose_branches(space, ego, node)
            if first(node.candidates, width) < 0 and first(node.excluded, width) < 0:
                offer(graph, space, whole, ego, node, outsider)
        place = first(node.branches, width) if alive else -1
        if place >= 0:
            # In a near-clique it is the few missing links that matter. So decide on the candidate
            # that has most of them: search with it, and then start this node afresh without it.
            place = _most_constraining(space, ego, node) if dense else place
            child = node_at(space, ego, level + 1)
            join(space, ego, node, place, child)
            flip(node.branches, place)
            flip(node.excluded, place)
            node.tally[TRIED] += not dense
            steps = STEPS_PER_NODE + width + count_common(child.candidates, child.free, width)
            space.steps_left[node.tally[PAYER]] -= 2 * steps if dense else steps
        level += 1 if place >= 0 else -1


@inlined
def _one_word(ego: Ego) -> Ego:
    """The same view with a width that the compiler knows, so that loops over words vanish."""
    return Ego(1, 0, *ego[2:])


@inlined
def _start_greedily(graph: Graph, space: Workspace, ego: Ego) -> None:
    """Fill in the ego's rows, and give every link a plex for the bound to beat."""
    for place in short_range(0 if ego.n_slots else ego.degree):
        spread(space, as_int(ego.neighbours[place]), row(space, ego, place), ego.width)
    for target in range(ego.first_target, ego.degree):
        if space.scores[target] == 0 and not space.stop[0]:
            node, place = start(graph, space, ego, NO_OUTSIDER), target
            while place >= 0:
                join(space, ego, node, place, node)
                place, _ = pivot(space, ego, node)
                place = place if place >= 0 else first(node.candidates, ego.width)
            offer(graph, space, ego, ego, node, NO_OUTSIDER)


@inlined
def _open_root(graph: Graph, space: Workspace, ego: Ego, outsider: int) -> tuple[bool, Ego]:
    """Put a root on the stack. Returns whether it needs a search, and the view to search it in."""
    root = start(graph, space, ego, outsider)
    if not drop_hopeless_targets(space, ego, root):
        return False, ego
    return True, narrowed(space, ego, root)


@inner
def _prepare(
    graph: Graph, space: Workspace, entity: int, k: int, by_size: bool, budget: int
) -> Ego:
    neighbours = at(graph.neighbours, graph.offsets[entity])
    degree = graph.offsets[entity + 1] - graph.offsets[entity]
    first_target = 0
    for place in short_range(degree):
        neighbour = neighbours[place]
        first_target += neighbour < entity
        space.degrees[place] = graph.offsets[neighbour + 1] - graph.offsets[neighbour]
        space.best_sizes[place], space.steps_left[place], space.row_places[place] = 0, budget, -1
    width = (degree + 63) >> 6
    n_slots = int(degree * width > ROW_WORDS)
    while n_slots and 2 * n_slots * width <= ROW_WORDS:
        n_slots *= 2
    view = first_target, space.all_places, space.rows, space.useless
    return Ego(width, n_slots, *view, entity, neighbours, degree, k, by_size)


@inner
def _report(graph: Graph, space: Workspace, ego: Ego, found: Found, lengths: Ints) -> None:
    """Add the ego's distinct winners to `found`, whose arrays are filled as far as `lengths`."""
    for target in range(ego.first_target, ego.degree):
        if space.steps_left[target] < 0:
            found.unproven[lengths[3]] = graph.offsets[ego.entity] + target
            lengths[3] += 1
        plex = best_of(space, ego, target)
        if plex.size == 0:  # its best was reported already, by this ego or an earlier one
            continue
        found.sizes[lengths[0]], found.inside[lengths[1]] = plex.size, plex.inside
        members = at(found.members, lengths[2])
        lengths[0] += 1
        lengths[1] += 1
        lengths[2] += plex.size
        members[0], members[1], count = ego.entity, plex.outsider, 1 + (plex.outsider >= 0)
        for word in short_range(ego.width):
            bits = plex.members[word]
            while bits:
                place = 64 * word + lowest_bit(bits)
                bits &= bits - ONE
                members[count] = ego.neighbours[place]
                count += 1
                # Where two links' best plexes each hold the other link, they are one plex.
                if place > target and has(best_of(space, ego, place).members, target):
                    space.best_sizes[place] = 0


@kernel
def solve(
    graph: Graph,
    known: Known,
    space: Workspace,
    egos: Ints,
    k: int,
    by_size: bool,
    budget: int,
    found: Found,
    lengths: Ints,
) -> None:
    """Solve the links of these entities, into `found`."""
    graph_, known_, space_ = pointers(graph), pointers(known), pointers(space)
    for index in short_range(len(egos)):
        ego = _prepare(graph_, space_, egos[index], k, by_size, budget)
        if ego.first_target == ego.degree or space.stop[0]:
            continue
        recall_scores(graph_, known_, space_, ego)
        n_seen, space.n_outsiders[0] = survey(graph_, space_, ego)
        if ego.width == 1:
            _start_greedily(graph_, space_, _one_word(ego))
        else:
            _start_greedily(graph_, space_, ego)
        mark_useless(graph_, known_, space_, ego)
        # The search with no outsider is the largest, and gains most from coming last.
        for turn in short_range(space.n_outsiders[0] + 1):
            outsider = space.outsiders[turn] if turn < space.n_outsiders[0] else NO_OUTSIDER
            if ego.width == 1:
                hopeful, view = _open_root(graph_, space_, _one_word(ego), outsider)
            else:
                hopeful, view = _open_root(graph_, space_, ego, outsider)
            if hopeful and view.width == 1:
                _search(graph_, space_, ego, _one_word(view), outsider)
            elif hopeful:
                _search(graph_, space_, ego, ego, outsider)
        if not space.stop[0]:
            _report(graph_, space_, ego, pointers(found), lengths)
        forget(space_, ego, n_seen)
