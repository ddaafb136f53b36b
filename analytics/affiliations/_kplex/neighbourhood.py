"""An ego's surroundings: who, within two steps, is linked to which of its neighbours.

A 2-plex that holds the ego is made of its neighbours and at most one *outsider*, who must be
linked to all of those neighbours.
"""

from typing import Any

import numpy as np

from ..._util.arrays import Words, as_int
from ..._util.jit import inlined, inner, lowest_bit
from .bits import EMPTY, ONE, at, below, short_range
from .graph import HUB_DEGREE, Ego, Graph, Workspace

# Chains end in one of two empty pieces. The second tells the ego and its neighbours from outsiders.
UNSEEN, INSIDER, FIRST_PIECE = range(3)
NOBODY = 1 << 31
NO_HUBS: Any = np.False_  # for a plain False, numba would compile `_gather` again


@inlined
def _gather(graph: Graph, space: Workspace, ego: Ego, start: int, end: int, hubs: bool) -> int:
    """Give the bits of places within one word to those whom they reach; count those touched."""
    offsets = graph.hub_offsets if hubs else graph.offsets
    reached = graph.hub_kinds if hubs else graph.neighbours
    n_touched = 0
    for place in range(start, end):
        neighbour, bit = ego.neighbours[place], ONE << np.uint64(place & 63)
        others = at(reached, offsets[neighbour])
        for index in range(offsets[neighbour + 1] - offsets[neighbour]):
            other = others[index]
            bits = space.gathered[other]
            space.gathered[other] = bits | bit
            space.touched[n_touched] = other
            n_touched += bits == EMPTY
    return n_touched


@inlined
def _chain(graph: Graph, space: Workspace, ego: Ego) -> tuple[int, int]:
    """Build the chains, and list the kinds and then the outsiders in `seen`; say where each end.

    Hubs come first, and reach kinds. An entity's chain then ends in the chain of its kind.
    """
    first_hub = ego.degree
    while first_hub and space.degrees[first_hub - 1] > HUB_DEGREE:
        first_hub -= 1
    n_pieces, n_seen, n_kinds = FIRST_PIECE, 0, 0
    for hubs in (True, False):
        start, end = (first_hub, ego.degree) if hubs else (0, first_hub)
        while start < end:
            stop = min(end, (start | 63) + 1)
            for index in range(_gather(graph, space, ego, start, stop, hubs)):
                other = space.touched[index]
                head = space.heads[other]
                space.seen[n_seen] = other
                n_seen += head == UNSEEN
                if n_kinds and head == UNSEEN:
                    head = space.heads[graph.kinds[other]]
                space.piece_bits[n_pieces], space.gathered[other] = space.gathered[other], EMPTY
                space.piece_words[n_pieces] = start >> 6
                space.piece_next[n_pieces], space.heads[other] = head, n_pieces
                n_pieces += 1
            start = stop
        if hubs:
            n_kinds = n_seen
            for place in range(ego.degree + 1):
                other = ego.neighbours[place] if place < ego.degree else ego.entity
                inherited = space.heads[graph.kinds[other]] if n_kinds else UNSEEN
                space.heads[other] = max(inherited, INSIDER)
    return n_kinds, n_seen


@inlined
def _keep(space: Workspace, entity: int, piece: int, bits: np.uint64) -> None:
    """Give an entity a chain of one piece."""
    space.heads[entity], space.piece_bits[piece] = piece, bits
    space.piece_words[piece], space.piece_next[piece] = 0, UNSEEN


@inlined
def _survey_small(graph: Graph, space: Workspace, ego: Ego) -> int:
    """`survey` for one word and no hubs, the usual case. Only those who matter get a chain."""
    n_touched, n_outsiders = _gather(graph, space, ego, as_int(0), ego.degree, NO_HUBS), 0
    for place in range(ego.degree + 1):
        other = ego.neighbours[place] if place < ego.degree else ego.entity
        _keep(space, other, FIRST_PIECE + place, space.gathered[other])
        space.gathered[other] = EMPTY
    shared = at(space.piece_bits, FIRST_PIECE + ego.degree + 1)
    targets = ~below(ego.first_target, 0) if ego.k == 2 else EMPTY
    for target in range(ego.first_target if targets else ego.degree, ego.degree):
        neighbour, bit = ego.neighbours[target], ONE << np.uint64(target)
        for link in range(graph.offsets[neighbour], graph.offsets[neighbour + 1]):
            if space.gathered[graph.neighbours[link]] == bit:  # the lowest end of a path
                space.outsiders[n_outsiders], shared[n_outsiders] = graph.neighbours[link], bit
                n_outsiders += 1
                break
    for index in range(n_touched):
        other = space.touched[index]
        bits, space.gathered[other] = space.gathered[other], EMPTY
        space.outsiders[n_outsiders], shared[n_outsiders] = other, bits
        n_outsiders += (bits & (bits - ONE) != EMPTY) & (bits & targets != EMPTY)
    for index in range(n_outsiders):
        outsider = space.seen[index] = as_int(space.outsiders[index])
        _keep(space, outsider, FIRST_PIECE + ego.degree + 1 + index, shared[index])
    return n_outsiders


@inner
def survey(graph: Graph, space: Workspace, ego: Ego) -> tuple[int, int]:
    """Find what all near the ego share with it. Returns the lengths of `seen` and `outsiders`.

    Of outsiders that are linked to the same neighbours only the lowest can be in a best plex. The
    others are left out where that is cheap to see: within a kind, and at the ends of paths.
    """
    if ego.width == 1 and space.degrees[ego.degree - 1] <= HUB_DEGREE:
        n_outsiders = _survey_small(graph, space, ego)
        return n_outsiders, n_outsiders
    n_kinds, n_seen = _chain(graph, space, ego)
    if ego.k == 1:
        return n_seen, 0
    for index in range(n_kinds):
        kind = space.seen[index]
        for slot in range(graph.kind_offsets[kind], graph.kind_offsets[kind + 1]):
            other = graph.kind_members[slot]
            if space.heads[other] == UNSEEN:
                space.heads[other], space.seen[n_seen] = space.heads[kind], other
                n_seen += 1
                break
    for place in range(ego.degree + 1):
        space.path_ends[place] = NOBODY
    n_outsiders = 0
    for index in range(n_kinds, n_seen):
        other = space.seen[index]
        piece = space.heads[other]
        bits = space.piece_bits[piece]
        word, whole = space.piece_words[piece], space.piece_next[piece] == UNSEEN
        single = whole & (bits & (bits - ONE) == EMPTY)
        targetless = whole & (bits & ~below(ego.first_target, word) == EMPTY)
        place = 64 * word + lowest_bit(bits) if single else ego.degree
        space.path_ends[place] = min(space.path_ends[place], other)
        space.outsiders[n_outsiders] = other
        n_outsiders += not (single | targetless)
    for target in range(ego.first_target, ego.degree):
        space.outsiders[n_outsiders] = space.path_ends[target]
        n_outsiders += space.path_ends[target] != NOBODY
    return n_seen, n_outsiders


@inlined
def forget(space: Workspace, ego: Ego, n_seen: int) -> None:
    space.heads[ego.entity] = UNSEEN
    for place in short_range(ego.degree):
        space.heads[ego.neighbours[place]] = UNSEEN
    for index in range(n_seen):
        space.heads[space.seen[index]] = UNSEEN


@inlined
def spread(space: Workspace, entity: int, bits: Words, width: int) -> None:
    """Write the places that `entity` is linked to into `bits`."""
    for word in short_range(width):
        bits[word] = EMPTY
    piece = space.heads[entity]
    while piece >= FIRST_PIECE:
        bits[space.piece_words[piece]] |= space.piece_bits[piece]
        piece = space.piece_next[piece]


@inlined
def row(space: Workspace, ego: Ego, place: int) -> Words:
    """The places that `place` is linked to. The set is good until the next call.

    The rows of a huge ego take turns in a fixed number of slots, which keeps memory linear.
    """
    if not ego.n_slots:
        return at(ego.rows, place * ego.width)
    slot = place & (ego.n_slots - 1)
    bits = at(ego.rows, slot * ego.width)
    if space.row_places[slot] != place:
        space.row_places[slot] = place
        spread(space, as_int(ego.neighbours[place]), bits, ego.width)
    return bits
