"""An ego's surroundings: who, within two steps, is linked to which of its neighbours.

A 2-plex that holds the ego is made of its neighbours and at most one *outsider*, who must be
linked to all of those neighbours.
"""

from __future__ import annotations

from ..arrays import Words
from ..jit import inner
from .bits import EMPTY, ONE, at, bit, clear
from .graph import Graph
from .workspace import Ego, Workspace

__all__ = ["forget", "row", "spread", "survey"]


@inner
def _gather(offsets, items, space: Workspace, neighbours, start: int, end: int) -> int:
    """Give the bit of each place from `start` to `end` to all on that neighbour's list."""
    n_touched = 0
    for place in range(start, end):
        neighbour, mark = neighbours[place], bit(place)
        for slot in range(offsets[neighbour], offsets[neighbour + 1]):
            other = items[slot]
            space.touched[n_touched] = other
            n_touched += space.gathered[other] == EMPTY
            space.gathered[other] |= mark
    return n_touched


@inner
def _chain(graph: Graph, space: Workspace, neighbours, degree: int, first_hub: int) -> int:
    """Build every chain of pieces, and return how many entities and kinds are in `seen`.

    Hubs come first and reach kinds. An entity's chain then ends in the chain of its kind.
    """
    n_seen, n_pieces = 0, 1
    for of_hubs in (True, False):
        start, end = (first_hub, degree) if of_hubs else (0, first_hub)
        offsets = graph.hub_offsets if of_hubs else graph.offsets
        items = graph.hub_kinds if of_hubs else graph.neighbours
        while start < end:
            stop = min(end, (start | 63) + 1)
            for index in range(_gather(offsets, items, space, neighbours, start, stop)):
                other = space.touched[index]
                head = space.heads[other]
                if head == 0:
                    space.seen[n_seen] = other
                    n_seen += 1
                    if first_hub < degree and not of_hubs and graph.kinds[other]:
                        head = space.heads[graph.kinds[other]]
                space.piece_bits[n_pieces] = space.gathered[other]
                space.piece_words[n_pieces] = start >> 6
                space.piece_next[n_pieces] = head
                space.heads[other] = n_pieces
                space.gathered[other] = EMPTY
                n_pieces += 1
            start = stop
    return n_seen


@inner
def survey(graph: Graph, space: Workspace, n_entities: int, entity: int, k: int):
    """Find what each entity near `entity` shares with it; count those seen and the outsiders."""
    neighbours = at(graph.neighbours, graph.offsets[entity])
    degree = first_hub = graph.offsets[entity + 1] - graph.offsets[entity]
    while first_hub and (
        graph.hub_offsets[neighbours[first_hub - 1] + 1]
        > graph.hub_offsets[neighbours[first_hub - 1]]
    ):
        first_hub -= 1
    n_seen = _chain(graph, space, neighbours, degree, first_hub)

    # `gathered` is free again, and for a moment marks those who are not outsiders.
    for place in range(degree + 1):
        other = neighbours[place] if place < degree else entity
        space.gathered[other] = ONE
        if space.heads[other] == 0 and graph.kinds[other]:
            space.heads[other] = space.heads[graph.kinds[other]]
            space.seen[n_seen] = other
            n_seen += 1
    n_outsiders = 0
    for index in range(n_seen if k == 2 else 0):
        other = space.seen[index]
        if other >= n_entities:  # of a kind's members that only hubs reach, the lowest is best
            kind, other = other, -1
            for slot in range(graph.kind_offsets[kind], graph.kind_offsets[kind + 1]):
                if space.heads[graph.kind_members[slot]] == 0:
                    other = space.seen[n_seen] = graph.kind_members[slot]
                    space.heads[other] = space.heads[kind]
                    n_seen += 1
                    break
        if other >= 0 and not space.gathered[other]:
            space.outsiders[n_outsiders] = other
            n_outsiders += 1
    space.gathered[entity] = EMPTY
    for place in range(degree):
        space.gathered[neighbours[place]] = EMPTY
    return n_seen, n_outsiders


@inner
def forget(space: Workspace, n_seen: int) -> None:
    for index in range(n_seen):
        space.heads[space.seen[index]] = 0


@inner
def spread(space: Workspace, entity: int, bits: Words, width: int) -> None:
    """Write the ego's neighbours that `entity` is linked to into `bits`."""
    clear(bits, width)
    piece = space.heads[entity]
    while piece:
        bits[space.piece_words[piece]] |= space.piece_bits[piece]
        piece = space.piece_next[piece]


@inner
def row(space: Workspace, ego: Ego, place: int) -> Words:
    """The places that `place` is linked to. The set is good until the next call.

    Rows are spread out on demand, and those of a huge ego share slots, to keep memory linear.
    """
    slot = place & ego.slot_mask
    bits = at(space.rows, slot * ego.width)
    if space.row_places[slot] != place:
        space.row_places[slot] = place
        spread(space, ego.neighbours[place], bits, ego.width)
    return bits
