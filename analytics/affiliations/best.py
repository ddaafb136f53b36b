"""Each link's best plex so far, and the rule by which one plex beats another."""

from __future__ import annotations

from ..jit import count_bits, inner, lowest_bit
from .bits import ONE, at
from .graph import Graph
from .nodes import MISSING, SIZE, VOLUME, Node, Plex
from .workspace import Ego, Workspace

NO_RANK = 1 << 40


@inner
def best_of(space: Workspace, ego: Ego, target: int) -> Plex:
    return Plex(
        at(space.best_members, (target - ego.first_target) * ego.width),
        space.best_outsiders[target],
        space.best_sizes[target],
        space.best_inside[target],
        space.best_volumes[target],
    )


@inner
def _first_text(graph: Graph, ego: Ego, plex: Plex, other: Plex) -> int:
    """The least text rank among the members of `plex` that `other` lacks."""
    least = NO_RANK
    if plex.outsider >= 0 and plex.outsider != other.outsider:
        least = graph.text_ranks[plex.outsider]
    for word in range(ego.width):
        bits = plex.members[word] & ~other.members[word]
        while bits:
            least = min(least, graph.text_ranks[ego.neighbours[64 * word + lowest_bit(bits)]])
            bits &= bits - ONE
    return least


@inner
def beats(graph: Graph, ego: Ego, plex: Plex, other: Plex) -> bool:
    """Less conductance wins, then more members, then the ids that come first as text."""
    lead = plex.inside * other.volume - other.inside * plex.volume
    if plex.size != other.size and (ego.by_size or lead == 0):
        return plex.size > other.size
    if lead:
        return lead > 0
    return _first_text(graph, ego, plex, other) < _first_text(graph, ego, other, plex)


@inner
def _best_outsider(space: Workspace, ego: Ego, node: Node) -> int:
    """The lowest outsider that is linked to all of the node's members, or -1."""
    lowest = -1
    for index in range(ego.n_outsiders):
        outsider = space.outsiders[index]
        piece, count = space.heads[outsider], 0
        while piece:
            count += count_bits(space.piece_bits[piece] & node.members[space.piece_words[piece]])
            piece = space.piece_next[piece]
        if count == node.tally[SIZE] - 1 and (lowest < 0 or outsider < lowest):
            lowest = outsider
    return lowest


@inner
def offer(graph: Graph, space: Workspace, ego: Ego, node: Node, outsider: int) -> None:
    """Offer a plex that no neighbour can join to its links, with an outsider if one can."""
    size, missing, volume = node.tally[SIZE], node.tally[MISSING], node.tally[VOLUME]
    if outsider < 0:
        outsider = _best_outsider(space, ego, node)
        if outsider >= 0:
            size, missing = size + 1, missing + 1
            volume += graph.offsets[outsider + 1] - graph.offsets[outsider]
    plex = Plex(node.members, outsider, size, size * (size - 1) // 2 - missing, volume)
    for word in range(ego.first_target >> 6, ego.width):
        bits = node.members[word]
        while bits:
            target = 64 * word + lowest_bit(bits)
            bits &= bits - ONE
            if target < ego.first_target:
                continue
            best = best_of(space, ego, target)
            if beats(graph, ego, plex, best):
                for each in range(ego.width):
                    best.members[each] = plex.members[each]
                space.best_outsiders[target] = plex.outsider
                space.best_sizes[target] = plex.size
                space.best_inside[target] = plex.inside
                space.best_volumes[target] = plex.volume
