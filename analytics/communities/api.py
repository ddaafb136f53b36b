"""From a network, and perhaps its earlier communities, to its communities and their levels."""

from __future__ import annotations

from collections.abc import Mapping

from .._util.checks import number
from .._util.progress import progress
from ..core.errors import InputError
from ..core.two_mode import AnyNetwork
from .levels import Level, parts_below, regions_above
from .levels_input import ties_of
from .result import Communities
from .search import Start, find_communities

__all__ = ["communities"]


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
    ties, earlier = ties_of(network, worths=worths), None
    if start is not None and start.resolution == resolution:
        earlier = Start(start.ties.links, start.layers[start.community_level].members)
    searched = find_communities(ties.links, resolution=resolution, start=earlier, threads=threads)
    found = Communities.from_levels(ties, [Level(*ties.sifted(*searched))], resolution=resolution)
    with progress("Finding levels"):
        middle = found.layers[0]._replace(main=found.main_positions)
        above = regions_above(ties, found.main_positions, found.n_groups)
        levels = [*above, middle, *parts_below(found.weights, middle)]
        found = Communities.from_levels(ties, levels, len(above), resolution=resolution)
    return found if start is None else found.continuing(start)
