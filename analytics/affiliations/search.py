"""Branch and bound over the plexes that hold one entity, for all of its links at once."""

from __future__ import annotations

from typing import NamedTuple

from ..arrays import Ints
from ..jit import inner, kernel, lowest_bit
from .best import beats, best_of, offer
from .bits import EMPTY, ONE, at, bit, first, flip, has, pointers
from .graph import Graph
from .neighbourhood import forget, row, spread, survey
from .nodes import MISSING, SIZE, VOLUME, Node, ideal, join, node_at, pivot
from .workspace import ROW_WORDS, Ego, Workspace


class Found(NamedTuple):
    counts: Ints
    members: Ints
    sizes: Ints
    inside: Ints
    unproven: Ints


@inner
def _start(graph: Graph, space: Workspace, ego: Ego, outsider: int) -> Node:
    root = node_at(space, ego, 0)
    spread(space, ego.entity if outsider < 0 else outsider, root.candidates, ego.width)
    for word in range(ego.width):
        root.members[word] = root.excluded[word] = EMPTY
        root.free[word] = root.candidates[word]
        root.targets[word] = root.candidates[word] if word >= ego.first_target >> 6 else EMPTY
    root.targets[ego.first_target >> 6] &= ~(bit(ego.first_target) - ONE)
    root.tally[SIZE], root.tally[MISSING], root.tally[VOLUME] = 1, 0, ego.degree
    if outsider >= 0:
        root.tally[SIZE], root.tally[MISSING] = 2, 1
        root.tally[VOLUME] += graph.offsets[outsider + 1] - graph.offsets[outsider]
    return root


@inner
def _guess(graph: Graph, space: Workspace, ego: Ego, target: int) -> None:
    node = _start(graph, space, ego, -1)
    place = target
    while place >= 0:
        join(space, ego, node, place, node)
        place, _ = pivot(space, ego, node)
        if place < 0:
            place = first(node.candidates, ego.width)
    offer(graph, space, ego, node, -1)


@inner
def _plan(graph: Graph, space: Workspace, ego: Ego, node: Node, outsider: int) -> bool:
    hope = ideal(space, ego, node, outsider)
    n_targets, payer = 0, -1
    for word in range(ego.width):
        bits = node.targets[word] & (node.members[word] | node.candidates[word])
        node.targets[word] = EMPTY
        while bits:
            target = 64 * word + lowest_bit(bits)
            bits &= bits - ONE
            if space.steps_left[target] >= 0 and beats(
                graph, ego, hope, best_of(space, ego, target)
            ):
                flip(node.targets, target)
                n_targets += 1
                if payer < 0 or has(node.members, target):
                    payer = target
    if payer < 0:
        return False
    space.steps_left[payer] -= 1
    chosen, n_missed = pivot(space, ego, node)
    if first(node.candidates, ego.width) < 0:
        if first(node.excluded, ego.width) < 0:
            offer(graph, space, ego, node, outsider)
        return False
    among_members = False
    for word in range(ego.width):
        among_members |= node.targets[word] & node.members[word] != EMPTY
    by_target = not among_members and n_targets <= n_missed
    for word in range(ego.width):
        node.branches[word] = node.targets[word] if by_target else node.candidates[word]
    if chosen >= 0 and not by_target:
        linked = row(space, ego, chosen)
        for word in range(ego.width):
            node.branches[word] &= ~linked[word]
    return True


@inner
def _explore(graph: Graph, space: Workspace, ego: Ego, outsider: int) -> None:
    _start(graph, space, ego, outsider)
    level, fresh = 0, True
    while level >= 0 and not space.stop[0]:
        node = node_at(space, ego, level)
        alive = not fresh or _plan(graph, space, ego, node, outsider)
        place = first(node.branches, ego.width) if alive else -1
        fresh = place >= 0
        if fresh:
            join(space, ego, node, place, node_at(space, ego, level + 1))
            flip(node.branches, place)
            flip(node.candidates, place)
            flip(node.excluded, place)
        level += 1 if fresh else -1


@inner
def _report(space: Workspace, ego: Ego, found: Found) -> None:
    for target in range(ego.first_target, ego.degree):
        if space.steps_left[target] < 0:
            found.unproven[found.counts[2]] = ego.entity
            found.unproven[found.counts[2] + 1] = ego.neighbours[target]
            found.counts[2] += 2
        plex = best_of(space, ego, target)
        if plex.size == 0:
            continue
        found.sizes[found.counts[0]], found.inside[found.counts[0]] = plex.size, plex.inside
        members = at(found.members, found.counts[1])
        found.counts[0] += 1
        found.counts[1] += plex.size
        members[0], members[1], count = ego.entity, plex.outsider, 1 + (plex.outsider >= 0)
        for word in range(ego.width):
            bits = plex.members[word]
            while bits:
                place = 64 * word + lowest_bit(bits)
                bits &= bits - ONE
                members[count] = ego.neighbours[place]
                count += 1
                if place > target:
                    other = best_of(space, ego, place)
                    same = other.outsider == plex.outsider
                    for each in range(ego.width):
                        same &= other.members[each] == plex.members[each]
                    if same:
                        space.best_sizes[place] = 0


@kernel
def solve(arrays, room, output, start: int, end: int, k: int, by_size: bool, budget: int) -> None:
    graph, space, found = pointers(arrays), pointers(room), pointers(output)
    for entity in range(start, end):
        neighbours = at(graph.neighbours, graph.offsets[entity])
        degree = first_target = graph.offsets[entity + 1] - graph.offsets[entity]
        while first_target and neighbours[first_target - 1] > entity:
            first_target -= 1
        if first_target == degree or space.stop[0]:
            continue
        width, n_slots = (degree + 63) >> 6, 1
        while n_slots < degree and 2 * n_slots * width <= ROW_WORDS:
            n_slots *= 2
        n_seen, n_outsiders = survey(graph, space, len(arrays.kinds), entity, k)
        ego = Ego(
            entity, neighbours, degree, first_target, width, n_slots - 1, n_outsiders, k, by_size
        )
        for slot in range(n_slots):
            space.row_places[slot] = -1
        for place in range(degree):
            space.degrees[place] = (
                graph.offsets[neighbours[place] + 1] - graph.offsets[neighbours[place]]
            )
            space.best_sizes[place], space.best_inside[place], space.best_volumes[place] = 0, 0, 1
            space.steps_left[place] = budget
        for target in range(first_target, degree):
            if space.best_sizes[target] == 0:
                _guess(graph, space, ego, target)
        for index in range(-1, n_outsiders):
            _explore(graph, space, ego, space.outsiders[index] if index >= 0 else -1)
        _report(space, ego, found)
        forget(space, n_seen)
