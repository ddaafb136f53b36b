"""A node of the search: a plex so far, who may yet join it, and the best that could come of it."""

from __future__ import annotations

from typing import NamedTuple

from ..arrays import Ints, Words
from ..jit import count_bits, inner, lowest_bit
from .bits import EMPTY, ONE, at, bit, flip, has
from .neighbourhood import row
from .workspace import SETS_PER_NODE, Ego, Workspace

SIZE, MISSING, VOLUME = range(3)


class Node(NamedTuple):
    members: Words  # besides the ego and the outsider
    candidates: Words  # may join
    excluded: Words  # could join, but every plex with them has been dealt with
    free: Words  # the candidates and the excluded that are linked to every member
    targets: Words  # those whose links may still gain from this node
    branches: Words  # candidates still to be tried
    tally: Ints  # of all members: their SIZE, the links MISSING among them, and their VOLUME


class Plex(NamedTuple):
    members: Words
    outsider: int  # or -1
    size: int
    inside: int  # links among the members
    volume: int


@inner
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
        at(space.tallies, 3 * level),
    )


@inner
def _missed(space: Workspace, ego: Ego, node: Node, place: int) -> int:
    """The one member that a candidate who is not free has no link to."""
    linked, word = row(space, ego, place), 0
    while node.members[word] & ~linked[word] == EMPTY:
        word += 1
    return 64 * word + lowest_bit(node.members[word] & ~linked[word])


@inner
def join(space: Workspace, ego: Ego, node: Node, place: int, child: Node) -> None:
    """Make `child`, which may be `node` itself, the node in which `place` has joined."""
    free = has(node.free, place)
    # A member can miss one other. Two that miss each other admit only common neighbours.
    partner = place if free else _missed(space, ego, node, place)
    may_miss = ~EMPTY if free and ego.k == 2 else EMPTY
    linked = row(space, ego, place)
    for word in range(ego.width):
        kept = linked[word] | (node.free[word] & may_miss)
        child.members[word] = node.members[word]
        child.candidates[word] = node.candidates[word] & kept
        child.excluded[word] = node.excluded[word] & kept
        child.free[word] = node.free[word] & linked[word]
        child.targets[word] = node.targets[word]
    child.candidates[place >> 6] &= ~bit(place)
    flip(child.members, place)
    if not free:
        linked = row(space, ego, partner)
        for word in range(ego.width):
            child.candidates[word] &= linked[word]
            child.excluded[word] &= linked[word]
    child.tally[SIZE] = node.tally[SIZE] + 1
    child.tally[MISSING] = node.tally[MISSING] + (not free)
    child.tally[VOLUME] = node.tally[VOLUME] + space.degrees[place]


@inner
def _shortlist(space: Workspace, ego: Ego, node: Node, picks: Words) -> int:
    """Split the candidates into classes, and pick the lowest of each as far as it can supply.

    Those who miss the same member can supply one. A class of free candidates with no links among
    them can supply k, the second at the cost of a missing link. Returns the number of classes.
    """
    width, n_classes = ego.width, 0
    rest, unlinked = at(space.spare, width), at(space.spare, 2 * width)
    for word in range(width):
        picks[word] = EMPTY
        rest[word] = node.candidates[word] & ~node.free[word]
    for start in range(width):
        while rest[start]:
            place = 64 * start + lowest_bit(rest[start])
            flip(picks, place)
            n_classes += 1
            linked = row(space, ego, _missed(space, ego, node, place))
            for word in range(start, width):
                rest[word] &= linked[word]
    for word in range(width):
        rest[word] = node.candidates[word] & node.free[word]
    for start in range(width):
        while rest[start]:
            n_classes += 1
            for word in range(start, width):
                unlinked[word] = rest[word]
            supplied = 0
            for word in range(start, width):
                while unlinked[word]:
                    place = 64 * word + lowest_bit(unlinked[word])
                    picks[word] |= bit(place) if supplied < ego.k else EMPTY
                    supplied += 1
                    rest[word] ^= bit(place)
                    unlinked[word] ^= bit(place)
                    linked = row(space, ego, place)
                    for later in range(word, width):
                        unlinked[later] &= ~linked[later]
    return n_classes


@inner
def ideal(space: Workspace, ego: Ego, node: Node, outsider: int) -> Plex:
    """A set that no plex below this node can beat, even in a tie. It need not be a plex itself.

    It adds the lowest of the shortlist to the members, as many as give the least conductance.
    """
    picks = space.spare
    n_whole = _shortlist(space, ego, node, picks)
    size, volume = node.tally[SIZE], node.tally[VOLUME]
    inside = size * (size - 1) // 2 - node.tally[MISSING]
    best_size, best_inside, best_volume, last = size, inside, volume, -1
    for word in range(ego.width):
        bits = picks[word]
        while bits:
            place = 64 * word + lowest_bit(bits)
            bits &= bits - ONE
            inside += size - (n_whole <= 0)
            n_whole -= 1
            size += 1
            volume += space.degrees[place]
            if last < 0 or ego.by_size or inside * best_volume >= best_inside * volume:
                best_size, best_inside, best_volume, last = size, inside, volume, place
    for word in range(ego.width):
        if word == last >> 6:
            picks[word] &= bit(last) | (bit(last) - ONE)
        picks[word] = node.members[word] | (picks[word] if word <= last >> 6 else EMPTY)
    return Plex(picks, outsider, best_size, best_inside, best_volume)


@inner
def _misses(space: Workspace, ego: Ego, node: Node, place: int) -> int:
    """How many candidates `place` has no link to, itself included."""
    linked, count = row(space, ego, place), 0
    for word in range(ego.width):
        count += count_bits(node.candidates[word] & ~linked[word])
    return count


@inner
def pivot(space: Workspace, ego: Ego, node: Node):
    """The free entity that misses fewest candidates, or -1, and how many it misses.

    Every maximal plex below the node holds one of those. So a candidate that misses only itself
    is in them all, and joins here and now.
    """
    chosen, fewest = -1, ego.degree + 1
    for among in (node.candidates, node.excluded):
        for word in range(ego.width):
            bits = among[word] & node.free[word]
            while bits:
                place = 64 * word + lowest_bit(bits)
                bits &= bits - ONE
                count = _misses(space, ego, node, place)
                if count == 1 and has(node.candidates, place):
                    join(space, ego, node, place, node)
                elif count < fewest:
                    chosen, fewest = place, count
    return chosen, fewest
