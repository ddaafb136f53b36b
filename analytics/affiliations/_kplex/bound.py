"""The best that could come of a node, and which targets would gain from it.

Two facts carry over from earlier egos. A plex that was found gives each of its links a score to
beat. And no plex that holds a proven link scores more than that link's best.
"""

from typing import NamedTuple

from ..._util.arrays import Ints, Rows, Words
from ..._util.jit import inlined, inner, kernel, lowest_bit
from ..table import list_links
from .bits import EMPTY, ONE, at, below, count_common, drop, find, first, flip, keep, short_range
from .graph import Ego, Graph, Workspace
from .neighbourhood import row
from .nodes import (
    BAR,
    MISSING,
    PAYER,
    SIZE,
    TRIED,
    UNBEATABLE,
    VOLUME,
    Node,
    Plex,
    best_of,
    degree_of,
    join,
    links_in,
    score,
    widened,
    wins_tie,
)

EASY_DEGREE = 32  # egos with no more links are solved quickly, and their results are not shared


@inlined
def _class_at(space: Workspace, ego: Ego, number: int) -> Words:
    """Room for a class of candidates. Those of a huge ego are not kept, and share one place."""
    return at(space.classes, 0 if ego.n_slots else number * ego.width)


@inlined
def _colour(space: Workspace, ego: Ego, rest: Words, lowest: int, colour: Words) -> bool:
    """Fill `colour` from `rest` so that no k + 1 of it make a k-plex; say if it holds a link.

    Three members of a 2-plex have two links among them, so in a colour nobody has two. It starts
    as a set without links, which is all that it may be for k = 1.
    """
    width, size = ego.width, 0
    # The rest that are linked to nobody in the colour, and to one who has no link in it yet.
    to_none, to_one = at(space.spare, 3 * width), at(space.spare, 4 * width)
    for word in short_range(width):
        colour[word], to_none[word], to_one[word] = EMPTY, rest[word], EMPTY
    place = lowest
    while place >= 0:
        flip(colour, place)
        flip(to_none, place)
        linked = row(space, ego, place)
        for word in short_range(width):
            to_one[word] = (to_one[word] & ~linked[word]) | (to_none[word] & linked[word])
            to_none[word] &= ~linked[word]
        place, size = first(to_none, width), size + 1
    # A colour of one would only grow to two, who could both join, so it takes no more.
    place = first(to_one, width) if ego.k == 2 and size > 1 else -1
    holds_link = place >= 0
    while place >= 0:
        linked = row(space, ego, place)
        drop(to_one, linked, width)
        drop(to_one, row(space, ego, find(colour, linked, True, width)), width)
        flip(colour, place)
        place = first(to_one, width)
    return holds_link


@inlined
def _pick_unfree(
    space: Workspace, ego: Ego, node: Node, free: Words, picks: Words
) -> tuple[int, int]:
    """Split the candidates who miss a member into classes of which one can join; pick the lowest.

    A class is all who miss the same member. If that is one candidate, it may miss nobody else, so
    the class takes in others who miss all of it: unfree ones, and then one out of `free`. Returns
    the number of classes, and of those with such a free one.
    """
    width, n_classes, n_with_free = ego.width, 0, 0
    rest, linked = at(space.spare, 2 * width), at(space.spare, 3 * width)
    for word in short_range(width):
        picks[word], rest[word] = EMPTY, node.candidates[word] & ~node.free[word]
    lowest = first(rest, width)
    while lowest >= 0:
        own = _class_at(space, ego, n_classes)
        for word in short_range(width):
            own[word] = rest[word] | free[word]
        flip(rest, lowest)
        others = row(space, ego, find(node.members, row(space, ego, lowest), False, width))
        alone = find(rest, others, False, width) < 0
        keep(rest, others, width)
        if alone:
            for word in short_range(width):
                linked[word] = EMPTY  # to someone in the class
            place = lowest
            while place >= 0:
                others = row(space, ego, place)
                for word in short_range(width):
                    linked[word] |= others[word]
                place = find(rest, linked, False, width)
                if place >= 0:
                    flip(rest, place)
            place = find(free, linked, False, width)
            if place >= 0:
                flip(free, place)
                lowest, n_with_free = min(lowest, place), n_with_free + 1
        for word in short_range(width):
            own[word] &= ~(rest[word] | free[word])
        flip(picks, lowest)
        lowest, n_classes = first(rest, width), n_classes + 1
    return n_classes, n_with_free


@inlined
def _shortlist(space: Workspace, ego: Ego, node: Node, picks: Words) -> int:
    """Split the candidates into classes, and pick the lowest of each, as many as could join.

    Of a colour of free candidates, k can. Returns how many of the picks could join without leaving
    another link missing.
    """
    width = ego.width
    rest = at(space.spare, width)
    for word in short_range(width):
        rest[word] = node.candidates[word] & node.free[word]
    n_classes, n_whole = _pick_unfree(space, ego, node, rest, picks)
    space.n_classes[0] = n_classes
    place = first(rest, width)
    while place >= 0:
        colour, n_classes = _class_at(space, ego, n_classes), n_classes + 1
        n_whole += 1 + _colour(space, ego, rest, place, colour)
        drop(rest, colour, width)
        flip(picks, place)
        flip(colour, place)
        second = first(colour, width)
        flip(colour, place)
        if second >= 0 and ego.k == 2:
            flip(picks, second)
        place = first(rest, width)
    space.n_classes[1] = n_classes
    return n_whole


@inlined
def _ideal(space: Workspace, ego: Ego, node: Node, outsider: int) -> tuple[Plex, int]:
    """A set that no plex below this node can beat, even in a tie. It need not be a plex itself.

    It adds the lowest of the shortlist to the members, as many as give the least conductance.
    Also returns the highest score without the whole shortlist.
    """
    picks = space.spare
    n_whole = _shortlist(space, ego, node, picks)
    size, volume = node.tally[SIZE], node.tally[VOLUME]
    inside = links_in(size, node.tally[MISSING])
    best_size, best_inside, best_volume, end = size, inside, volume, 0
    short_size, short_inside, short_volume = size, inside, volume
    for word in short_range(ego.width):
        bits = picks[word]
        while bits:
            short_size, short_inside, short_volume = best_size, best_inside, best_volume
            place = 64 * word + lowest_bit(bits)
            bits &= bits - ONE
            inside += size - (n_whole <= 0)
            n_whole -= 1
            size += 1
            volume += degree_of(space, ego, place)
            # While there is a candidate, the members alone are not maximal.
            if (end == 0) | ego.by_size | (inside * best_volume >= best_inside * volume):
                best_size, best_inside, best_volume, end = size, inside, volume, place + 1
    for word in short_range(ego.width):
        picks[word] = node.members[word] | (picks[word] & below(end, word))
    if_short = score(ego.by_size, short_size, short_inside, short_volume)
    return Plex(picks, outsider, best_size, best_inside, best_volume), if_short


@inlined
def _fill_classes(space: Workspace, ego: Ego, node: Node) -> bool:
    """Where every class must give all it can, let those join who must. Say if that is possible.

    A class with just as many candidates left as it must give has no choice. Their joining shuts
    out others, which may leave further classes no choice, or too few.
    """
    width, changed = ego.width, True
    while changed:
        changed = False
        for number in short_range(space.n_classes[1]):
            own = _class_at(space, ego, number)
            most = 1 if number < space.n_classes[0] else min(ego.k, count_common(own, own, width))
            wanted = most - count_common(own, node.members, width)
            n_left = count_common(own, node.candidates, width)
            if n_left < wanted:
                return False
            if n_left == wanted > 0:
                join(space, ego, node, find(own, node.candidates, True, width), node)
                changed = True
    return True


@inlined
def keep_hopeful_targets(
    graph: Graph, space: Workspace, whole: Ego, ego: Ego, node: Node, outsider: int
) -> bool:
    """Keep the targets that could gain from the node, and say if there are any.

    Candidates that are useless to all of those are excluded.
    """
    width = ego.width
    hope, if_short = _ideal(space, ego, node, outsider)
    value = score(ego.by_size, hope.size, hope.inside, hope.volume)
    if value < node.tally[BAR]:
        return False
    payer, bar, unwanted, narrow = -1, UNBEATABLE, at(space.spare, width), True
    for word in short_range(width):
        unwanted[word] = node.candidates[word]
    for word in short_range(width):
        bits, kept = node.targets[word] & (node.members[word] | node.candidates[word]), EMPTY
        while bits:
            target, bit = 64 * word + lowest_bit(bits), bits & ~(bits - ONE)
            bits ^= bit
            place = ego.places[target]
            useless = at(ego.useless, (target - ego.first_target) * width)
            to_beat = space.scores[place]
            gains = value >= to_beat
            if value == to_beat:
                if narrow:
                    hope, narrow = widened(space, whole, ego, hope), False
                gains = wins_tie(graph, whole, hope, best_of(space, whole, place))
            gains &= space.steps_left[place] >= 0
            gains &= count_common(useless, node.members, width) == 0
            kept |= bit if gains else EMPTY
            bar = min(bar, to_beat if gains else bar)
            for each in short_range(width):
                unwanted[each] &= useless[each] if gains else ~EMPTY
        node.targets[word] = kept
        if kept & node.members[word]:  # a target that has joined pays before any other
            payer = ego.places[64 * word + lowest_bit(kept & node.members[word])]
        elif kept and payer < 0:
            payer = ego.places[64 * word + lowest_bit(kept)]
    node.tally[PAYER], node.tally[BAR] = payer, bar
    for word in short_range(width):
        node.candidates[word] &= ~unwanted[word]
        node.branches[word] &= ~unwanted[word]
        node.excluded[word] |= unwanted[word]
    if payer >= 0 and if_short < bar and node.tally[TRIED] == 0 and not ego.n_slots:
        return _fill_classes(space, ego, node)
    return payer >= 0


@inlined
def needs_free(space: Workspace, ego: Ego, node: Node) -> bool:
    """Whether no link would gain from a plex to which only candidates that miss a member join."""
    picks, nobody = space.spare, at(space.spare, ego.width)
    for word in short_range(ego.width):
        nobody[word] = EMPTY
    _pick_unfree(space, ego, node, nobody, picks)
    size, missing, volume = node.tally[SIZE], node.tally[MISSING], node.tally[VOLUME]
    for word in short_range(ego.width):
        bits = picks[word]
        while bits:
            size, missing = size + 1, missing + 1
            volume += degree_of(space, ego, 64 * word + lowest_bit(bits))
            bits &= bits - ONE
            if score(ego.by_size, size, links_in(size, missing), volume) >= node.tally[BAR]:
                return False
    return True


@inlined
def drop_hopeless_targets(space: Workspace, ego: Ego, root: Node) -> bool:
    """Drop the targets that would not gain if all candidates joined, at the lowest one's degree.

    Most outsiders share two or three neighbours with the ego, and this spares them the colouring.
    Returns whether any target is left.
    """
    n_candidates = count_common(root.candidates, root.candidates, ego.width)
    size = root.tally[SIZE] + n_candidates
    inside = links_in(size, root.tally[MISSING])
    others = (n_candidates - 1) * space.degrees[first(root.candidates, ego.width)]
    bar = UNBEATABLE
    for word in short_range(ego.width):
        bits, kept = root.targets[word], EMPTY
        while bits:
            target, bit = 64 * word + lowest_bit(bits), bits & ~(bits - ONE)
            bits ^= bit
            volume = root.tally[VOLUME] + space.degrees[target] + others
            gains = score(ego.by_size, size, inside, volume) >= space.scores[target]
            kept |= bit if gains else EMPTY
            bar = min(bar, space.scores[target] if gains else bar)
        root.targets[word] = kept
    root.tally[BAR] = bar
    return bar < UNBEATABLE


class Known(NamedTuple):
    """By place in the graph's `neighbours`, in the row of a link's lower end."""

    scores: Ints  # of the best plex found that holds the link, or 0
    proven: Ints  # 1 if no plex scores more


@kernel
def raise_scores(neighbours: Rows, plexes: Rows, by_size: bool, links: Ints, scores: Ints) -> None:
    """Give each plex's score to those of its links that have a lower one."""
    for plex in range(len(plexes.offsets) - 1):
        start, end, volume = plexes.offsets[plex], plexes.offsets[plex + 1], 0
        for place in range(start, end):
            member = plexes.items[place]
            volume += neighbours.offsets[member + 1] - neighbours.offsets[member]
        inside = list_links(plexes, plex, neighbours, links)
        value = score(by_size, end - start, inside, volume)
        for index in range(inside):
            scores[links[index]] = max(scores[links[index]], value)


@inlined
def recall_scores(graph: Graph, known: Known, space: Workspace, ego: Ego) -> None:
    """Set the score that each target starts from. A link that is proven is not searched again."""
    for target in range(ego.first_target, ego.degree):
        link = graph.offsets[ego.entity] + target
        space.scores[target] = UNBEATABLE if known.proven[link] else known.scores[link]


@inlined
def _ceiling(known: Known, link: int) -> int:
    return known.scores[link] if known.proven[link] else UNBEATABLE


@inner
def mark_useless(graph: Graph, known: Known, space: Workspace, ego: Ego) -> None:
    """For each target, mark the lower neighbours that cannot be in its best plex.

    Those are the ones whose link to the ego, or to the target, is proven to score less.
    """
    for word in short_range((ego.degree - ego.first_target) * ego.width):
        ego.useless[word] = EMPTY
    place = ego.first_target - 1 if space.n_outsiders[0] else -1  # a lone clique needs no help
    while place >= 0 and space.degrees[place] > EASY_DEGREE:
        neighbour = ego.neighbours[place]
        link, last = graph.offsets[neighbour], graph.offsets[neighbour + 1] - 1
        while graph.neighbours[link] < ego.entity:
            link += 1
        with_ego = _ceiling(known, link)
        for target in range(ego.first_target, ego.degree):
            while link < last and graph.neighbours[link] < ego.neighbours[target]:
                link += 1
            linked = graph.neighbours[link] == ego.neighbours[target]
            if min(with_ego, _ceiling(known, link) if linked else with_ego) < space.scores[target]:
                flip(at(ego.useless, (target - ego.first_target) * ego.width), place)
        place -= 1
