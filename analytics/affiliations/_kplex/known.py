"""What earlier egos found, and how it shortens the search of later ones.

Two facts carry over. A plex that was found gives each of its links a score to beat. And no plex
that holds a proven link scores more than that link's best.
"""

from typing import NamedTuple

from ..._util.arrays import Ints, Rows
from ..._util.jit import inlined, inner, kernel
from ..table import list_links
from .bits import EMPTY, at, flip, short_range
from .graph import Ego, Graph, Workspace
from .nodes import UNBEATABLE, score

__all__ = ["EASY_DEGREE", "Known", "mark_useless", "raise_scores", "recall_scores"]

EASY_DEGREE = 32  # egos with no more links are solved quickly, and their results are not shared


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
