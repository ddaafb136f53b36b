"""A node of the search, which is a plex so far and who may yet join it; and each link's best."""

from typing import NamedTuple

from ..._util.arrays import Ints, Words, as_int
from ..._util.jit import count_bits, inlined, inner, lowest_bit
from .bits import (
    EMPTY,
    ONE,
    at,
    below,
    count_common,
    extract,
    find,
    first,
    flip,
    has,
    keep,
    short_range,
)
from .graph import HUB_DEGREE, SETS_PER_NODE, TALLIES_PER_NODE, Ego, Graph, Workspace
from .neighbourhood import FIRST_PIECE, NOBODY, row, spread

# A node's tallies: the SIZE of its plex, ego and outsider included; the links MISSING from it; its
# VOLUME; the branches TRIED so far; the PAYER, the target whose budget they are charged to; and the
# BAR, a score below which no target gains.
SIZE, MISSING, VOLUME, TRIED, PAYER, BAR = range(TALLIES_PER_NODE)
UNBEATABLE = 1 << 62  # a score


class Node(NamedTuple):
    members: Words  # besides the ego and the outsider
    candidates: Words  # may join
    excluded: Words  # could join, but every plex with them has been dealt with
    free: Words  # the candidates and the excluded that are linked to every member
    targets: Words  # those whose links may still gain from this node
    branches: Words  # candidates still to be tried
    tally: Ints


class Plex(NamedTuple):
    members: Words  # besides the ego and the outsider
    outsider: int  # or -1
    size: int
    inside: int  # links among the members
    volume: int


@inlined
def links_in(size: int, missing: int) -> int:
    return (size * (size - 1) >> 1) - missing


@inlined
def score(by_size: bool, size: int, inside: int, volume: int) -> int:
    """A plex with a higher score is better. Equal scores are left to `wins_tie`."""
    return int(inside / volume * 2.0**40) + (size << 40) * by_size


@inlined
def degree_of(space: Workspace, ego: Ego, place: int) -> int:
    return space.degrees[ego.places[place]]


@inlined
def node_at(space: Workspace, ego: Ego, level: int) -> Node:
    width = ego.width
    sets = at(space.sets, level * SETS_PER_NODE * width)
    return Node(
        sets,
        at(sets, width),
        at(sets, 2 * width),
        at(sets, 3 * width),
        at(sets, 4 * width),
        at(sets, 5 * width),
        at(space.tallies, level * TALLIES_PER_NODE),
    )


@inlined
def start(graph: Graph, space: Workspace, ego: Ego, outsider: int) -> Node:
    """The root for the plexes that hold the ego and this outsider, or none if that is -1."""
    root = node_at(space, ego, as_int(0))
    spread(space, ego.entity if outsider < 0 else outsider, root.candidates, ego.width)
    for word in short_range(ego.width):
        root.members[word] = root.excluded[word] = EMPTY
        root.free[word] = root.candidates[word]
        root.targets[word] = root.candidates[word] & ~below(ego.first_target, word)
    root.tally[SIZE], root.tally[VOLUME] = 1, ego.degree
    root.tally[MISSING] = root.tally[TRIED] = 0
    if outsider >= 0:  # who misses the ego, and so may miss no other member
        root.tally[SIZE], root.tally[MISSING] = 2, 1
        root.tally[VOLUME] += graph.offsets[outsider + 1] - graph.offsets[outsider]
    return root


@inlined
def narrowed(space: Workspace, ego: Ego, root: Node) -> Ego:
    """A view of the ego with only the root's candidates, if they fit in one word and all do not.

    The root is rewritten for that view, in which the search runs several times as fast.
    """
    width, kept = ego.width, root.candidates
    if width == 1 or count_common(kept, kept, width) > 64:
        return ego
    rows, useless, count, first_target = space.narrow_sets, at(space.narrow_sets, 64), 0, 0
    for word in short_range(width):
        bits = kept[word]
        while bits:
            place = 64 * word + lowest_bit(bits)
            bits &= bits - ONE
            space.narrow_places[count] = place
            rows[count] = extract(row(space, ego, place), kept, width)
            if place < ego.first_target:
                first_target += 1
            else:
                marked = at(ego.useless, (place - ego.first_target) * width)
                useless[count - first_target] = extract(marked, kept, width)
            count += 1
    targets = extract(root.targets, kept, width)
    view = Ego(1, 0, first_target, space.narrow_places, rows, useless, *ego[6:])
    root = node_at(space, view, as_int(0))
    root.members[0], root.excluded[0], root.targets[0] = EMPTY, EMPTY, targets
    root.candidates[0] = root.free[0] = below(count, 0)
    return view


@inlined
def widened(space: Workspace, whole: Ego, ego: Ego, plex: Plex) -> Plex:
    """A plex of the view `ego` as one of `whole`. It is good until the next call."""
    if ego.width == whole.width:
        return plex
    members, bits = at(space.spare, 5 * whole.width), plex.members[0]
    for word in short_range(whole.width):
        members[word] = EMPTY
    while bits:
        flip(members, ego.places[lowest_bit(bits)])
        bits &= bits - ONE
    return Plex(members, *plex[1:])


@inlined
def join(space: Workspace, ego: Ego, node: Node, place: int, child: Node) -> None:
    """Make `child`, which may be `node` itself, the node in which a candidate has joined.

    A member of a 2-plex may miss one other. Two that miss each other admit only common neighbours.
    """
    free, linked = has(node.free, place), row(space, ego, place)
    partner = find(node.members, linked, False, ego.width)
    may_miss = ~EMPTY if free and ego.k == 2 else EMPTY
    flip(node.candidates, place)
    for word in short_range(ego.width):
        kept = linked[word] | (node.free[word] & may_miss)
        child.members[word] = node.members[word]
        child.candidates[word] = node.candidates[word] & kept
        child.excluded[word] = node.excluded[word] & kept
        child.free[word] = node.free[word] & linked[word]
        child.targets[word] = node.targets[word]
    flip(child.members, place)
    if not free:
        linked = row(space, ego, partner)
        keep(child.candidates, linked, ego.width)
        keep(child.excluded, linked, ego.width)
    child.tally[SIZE] = node.tally[SIZE] + 1
    child.tally[MISSING] = node.tally[MISSING] + (not free)
    child.tally[VOLUME] = node.tally[VOLUME] + degree_of(space, ego, place)
    child.tally[TRIED], child.tally[BAR] = 0, node.tally[BAR]


@inlined
def pivot(space: Workspace, ego: Ego, node: Node) -> tuple[int, int]:
    """The free entity that misses fewest candidates, or -1, and how many it misses.

    Every maximal plex below the node holds one of those. So a candidate that misses only itself
    is in them all, and joins here and now.
    """
    n_candidates = count_common(node.candidates, node.candidates, ego.width)
    chosen, fewest = -1, ego.degree + 1
    for among in (node.candidates, node.excluded):
        for word in short_range(ego.width):
            bits = among[word] & node.free[word]
            while bits:
                place = 64 * word + lowest_bit(bits)
                bits &= bits - ONE
                linked = row(space, ego, place)
                n_missed = n_candidates - count_common(node.candidates, linked, ego.width)
                if n_missed == 1 and has(node.candidates, place):
                    join(space, ego, node, place, node)
                    n_candidates -= 1
                elif n_missed < fewest:
                    chosen, fewest = place, n_missed
    return chosen, fewest


@inlined
def best_of(space: Workspace, ego: Ego, target: int) -> Plex:
    return Plex(
        at(space.best_members, (target - ego.first_target) * ego.width),
        space.best_outsiders[target],
        space.best_sizes[target],
        space.best_inside[target],
        space.best_volumes[target],
    )


@inlined
def _first_text(graph: Graph, ego: Ego, plex: Plex, other: Plex) -> int:
    """The least text rank among the members of `plex` that `other` lacks."""
    least = NOBODY
    if plex.outsider >= 0 and plex.outsider != other.outsider:
        least = graph.text_ranks[plex.outsider]
    for word in short_range(ego.width):
        bits = plex.members[word] & ~other.members[word]
        while bits:
            least = min(least, graph.text_ranks[ego.neighbours[64 * word + lowest_bit(bits)]])
            bits &= bits - ONE
    return least


@inner
def wins_tie(graph: Graph, ego: Ego, plex: Plex, other: Plex) -> bool:
    """Of equal scores: less conductance wins, then more members, then the first ids as text."""
    if other.size == 0:  # only its score is known, from another ego, so it must be found again
        return True
    lead = plex.inside * other.volume - other.inside * plex.volume
    if lead:
        return lead > 0
    if plex.size != other.size:
        return plex.size > other.size
    return _first_text(graph, ego, plex, other) < _first_text(graph, ego, other, plex)


@inlined
def _lowest_to_join(graph: Graph, space: Workspace, ego: Ego, plex: Plex) -> int:
    """The lowest outsider that is linked to all of the plex's members, or -1."""
    # It is also a neighbour of the lowest member, and those may be fewer. A hub's have no chains.
    lowest, pool, n_pool = NOBODY, space.outsiders, space.n_outsiders[0]
    member = first(plex.members, ego.width)
    if member >= 0 and space.degrees[member] < min(n_pool, HUB_DEGREE):
        pool = at(graph.neighbours, graph.offsets[ego.neighbours[member]])
        n_pool = space.degrees[member]
    for index in short_range(n_pool):
        outsider = pool[index]
        piece, count = space.heads[outsider], 0
        while piece >= FIRST_PIECE:
            count += count_bits(space.piece_bits[piece] & plex.members[space.piece_words[piece]])
            piece = space.piece_next[piece]
        can_join = (count == plex.size - 1) & (outsider != ego.entity)
        lowest = min(lowest, outsider if can_join else NOBODY)
    return -1 if lowest == NOBODY else lowest


@inlined
def offer(graph: Graph, space: Workspace, whole: Ego, ego: Ego, node: Node, outsider: int) -> None:
    """Offer a plex that no neighbour can join to its links, with an outsider if one can."""
    size, volume = node.tally[SIZE], node.tally[VOLUME]
    plex = Plex(node.members, outsider, size, links_in(size, node.tally[MISSING]), volume)
    _offer(graph, space, whole, widened(space, whole, ego, plex))


@inner
def _offer(graph: Graph, space: Workspace, ego: Ego, plex: Plex) -> None:
    outsider = _lowest_to_join(graph, space, ego, plex) if plex.outsider < 0 else -1
    if outsider >= 0:
        volume = plex.volume + graph.offsets[outsider + 1] - graph.offsets[outsider]
        plex = Plex(plex.members, outsider, plex.size + 1, plex.inside + plex.size - 1, volume)
    value = score(ego.by_size, plex.size, plex.inside, plex.volume)
    for word in short_range(ego.width):
        bits = plex.members[word] & ~below(ego.first_target, word)
        while bits:
            target = 64 * word + lowest_bit(bits)
            bits &= bits - ONE
            best, to_beat = best_of(space, ego, target), space.scores[target]
            if value > to_beat or (value == to_beat and wins_tie(graph, ego, plex, best)):
                for each in short_range(ego.width):
                    best.members[each] = plex.members[each]
                space.scores[target] = value
                space.best_outsiders[target] = plex.outsider
                space.best_sizes[target] = plex.size
                space.best_inside[target] = plex.inside
                space.best_volumes[target] = plex.volume
