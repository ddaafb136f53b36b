"""From a network, and perhaps its earlier communities, to its communities and their levels."""

from collections.abc import Callable, Mapping
from dataclasses import replace
from functools import partial
from typing import Any

import numpy as np

from .._util.arrays import Rows, marked
from .._util.checks import number
from .._util.progress import progress
from ..comparison.links import relinked
from ..comparison.successors import same_entities
from ..core.errors import InputError
from ..core.two_mode import AnyNetwork
from ..partitions.matrix import Matrix
from ..ties import ties_of
from .levels import Level, level_of, parts_below
from .regions import REST, Earlier, find_regions
from .result import Communities
from .search import Start, find_communities


def communities(
    network: AnyNetwork,
    *,
    resolution: float = 1.0,
    worths: Mapping[str, float] | None = None,
    start: Communities | None = None,
    threads: int | None = None,
) -> Communities:
    """Find overlapping groups of any size and density, the regions above them and their parts.

    A community is three or more entities whose links are briefer to describe together than one by
    one, and more than their degrees would give by chance. An entity may be in several, or in none.
    Heavier links count for more, and links of weight 0 or less not at all. The result does not
    depend on the order of the input. The time is about linear in the links.

    Parameters
    ----------
    network : Network or TwoModeNetwork
        It may have kinds of link and shared things. The groups of a two-mode network are things.
    resolution : float
        From 0.1 to 10. Higher gives smaller and denser communities, lower gives larger and looser.
    worths : mapping, optional
        What a kind of link or of thing counts for. Those not given are learnt.
    start : Communities, optional
        Earlier communities to begin from, with entities matched by id. The same network gives the
        same communities, and groups keep their ids and names as in `Communities.continuing`.
    threads : int, optional
        By default, one for each core. The result is the same for any number.

    Returns
    -------
    Communities
        Strongest first, with the other `levels`. There are none if the network looks random.

    Examples
    --------
    >>> from itertools import combinations
    >>> found = ol.communities(ol.read([*combinations("ABCDE", 2), *combinations("EFGHIJ", 2)]))
    >>> found.to_frame()[["members", "density"]]
                  members  density
    0  [E, F, G, H, I, J]      1.0
    1     [A, B, C, D, E]      1.0
    >>> found.bridges()["id"].tolist()
    ['E']
    """
    resolution = number("resolution", resolution, least=0.1, most=10)
    if start is not None and not isinstance(start, Communities):
        raise InputError(f"start must be earlier communities, not a {type(start).__name__}.")
    ties, earlier = ties_of(network, worths=worths, threads=threads), None
    if start is not None and start.resolution == resolution:
        earlier = Start(start.ties.links, start.layers[start.community_level].members)
    searched = find_communities(ties.links, resolution=resolution, start=earlier, threads=threads)
    found = Communities.from_levels(ties, [Level(*ties.sifted(*searched))], resolution=resolution)
    with progress("Finding levels"):
        found = _with_levels(found, start if earlier else None, threads)
    return found if start is None else found.continuing(start)


def _with_levels(found: Communities, start: Communities | None, threads: int | None) -> Communities:
    """The communities with regions above them, which go on from those of `start`, and parts."""
    from .._util.jit import in_threads

    ties, middle = found.ties, found.layers[0]._replace(main=found.main_positions)
    weights, components = ties.broad_matrix, ties.broad.positive.components
    is_member = marked(found.members.items, found.n_entities)
    earlier = _earlier_regions(start, found, weights)
    cuts = find_regions(weights, components, found.main_positions, is_member, earlier, threads)

    # The parts wait for the search for regions, since both at once would need most memory.
    jobs: list[Callable[[], Any]] = [partial(parts_below, ties, middle)]
    for labels in filter(ties.beats_chance, map(ties.settled, cuts)):
        jobs.append(partial(level_of, weights, labels, REST))
    parts, *regions = in_threads(lambda job: job(), jobs, threads)
    above, below = [one.ranked(by_size=True) for one in regions], [one.ranked() for one in parts]
    layers = (*above, middle, *below)
    return replace(found, layers=layers, level=len(above), community_level=len(above))


def _earlier_regions(start: Communities | None, found: Communities, weights: Matrix) -> Earlier:
    """Each entity's earlier region on each level. A newcomer has that of its neighbours."""
    from .level_links import main_groups

    if start is None or not start.community_level:
        return Earlier([], np.ones(found.n_entities, bool))
    places, levels = same_entities(start, found)[1], []
    for level in start.layers[: start.community_level]:
        members = Rows(level.members.offsets, places[level.members.items])
        members = members.where(
            (members.items < found.n_entities) & (members.owners() != level.rest)
        )
        levels.append(main_groups(weights, members, np.ones(len(members.items))))
    return Earlier(
        levels, relinked(start.ties.broad.positive, found.ties.broad.positive, places)[0]
    )
