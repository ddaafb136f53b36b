"""Where communities and their entities lie on a map. Nothing here draws, or imports matplotlib.

Each entity lies in the disc of its main community, and discs lie near those that they have most
links to. If there are too many communities for that, closely linked ones share a region, and the
regions are placed in the same way.
"""

from __future__ import annotations

from typing import TYPE_CHECKING, Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from ..analytics._util.arrays import Floats, Ints, Rows, inverse
from ..analytics.partitions.leiden import Affinity
from ..analytics.partitions.matrix import Matrix, indicator

if TYPE_CHECKING:
    from scipy.sparse import csr_array

    from ..analytics.communities import Communities

__all__ = ["MOST_DISCS", "MapLayout", "map_layout", "place_groups"]

MOST_DISCS = 200
MOST_REGIONS = 60
ROUTES_A_DISC = 3
GOLDEN_ANGLE = np.pi * (3 - np.sqrt(5))
FILL = 0.52  # the share of a region that its communities cover
GAP = 0.8  # between discs, as a share of their typical radius
STRESS_ROUNDS, PUSHES = 100, 150

Points = NDArray[np.complexfloating[Any, Any]]  # x + iy, which makes turning and shifting short


class MapLayout(NamedTuple):
    """Places as rows of (x, y), in a unit that is about the distance between two entities."""

    centres: Floats  # of the communities
    radii: Floats
    points: Floats  # of the entities; NaN for one that has no main community
    regions: Ints  # each community's region, which is its own number if each has a region alone
    region_centres: Floats  # regions are numbered in the order of their strongest communities
    region_radii: Floats
    routes: tuple[Ints, Ints, Floats]  # the closest pairs of regions, and the links between them
    families: Ints  # for each region, a number that it shares with those it is closely linked to
    leftover: bool  # whether the last region holds all that are too small to have their own


def map_layout(
    communities: Communities, most_discs: int = MOST_DISCS, aspect: float = 1.4
) -> MapLayout:
    """Lay out a map that is about `aspect` times as wide as it is high. There must be a community.

    The same result gives the same layout. The time is about linear in the number of links.
    """
    network, n = communities.network.positive, communities.n_groups
    placed = np.flatnonzero(communities.main_positions >= 0)
    homes = communities.main_positions[placed]
    links = network.neighbours.to_scipy(network.n_entities)[placed][:, placed]
    holds = indicator(homes)
    holds.resize(len(placed), n)
    radii = 0.56 * np.sqrt(np.bincount(homes, minlength=n)) + 0.45
    layout = _lay_out_groups(holds.T @ links @ holds, radii, most_discs, aspect)

    # An entity faces the other communities that it has links into.
    centres = (layout.centres @ np.array([1, 1j]))[homes]
    towards = links @ centres - links.sum(axis=1) * centres
    rings = _place_in_rings(homes, _centrality(communities)[placed], towards, n)
    points = np.full((network.n_entities, 2), np.nan)
    points[placed] = _as_rows(centres + rings * (radii[homes] - 0.55))
    return layout._replace(points=points)


def place_groups(
    between: csr_array, radii: Floats, most_discs: int = MOST_DISCS, aspect: float = 1.4
) -> Floats:
    """The centres of discs for one or more groups of any kind, as `map_layout` would place them.

    `between` is symmetric, and counts the links between each two groups and inside each.
    """
    return _lay_out_groups(between, radii, most_discs, aspect).centres


def _lay_out_groups(between: csr_array, radii: Floats, most_discs: int, aspect: float) -> MapLayout:
    """All of a layout but its points."""
    between = between.astype(float)
    between.eliminate_zeros()
    regions = families = np.arange(len(radii), dtype=np.int32)
    region_radii, offsets, leftover = radii, np.zeros(len(radii), complex), False
    if between.nnz:
        modularity = Affinity(Matrix.of(between), between.sum(axis=1))
        families = modularity.leiden(1.0, np.random.default_rng(0))
    if len(radii) > most_discs:
        regions, leftover = _largest_families(families, radii, min(most_discs, MOST_REGIONS))
        offsets, region_radii = _pack_regions(regions, radii)
        families = np.arange(len(region_radii), dtype=np.int32)
        between = indicator(regions).T @ between @ indicator(regions)
    counts = between.toarray()
    if leftover:  # its communities have nothing in common, so it gets no routes
        counts[-1] = counts[:, -1] = 0
    places, routes = _place_discs(counts, region_radii, families, aspect)
    return MapLayout(
        centres=_as_rows(places[regions] + offsets),
        radii=radii,
        points=np.zeros((0, 2)),
        regions=regions,
        region_centres=_as_rows(places),
        region_radii=region_radii,
        routes=routes,
        families=families,
        leftover=leftover,
    )


def _as_rows(places: Points) -> Floats:
    return np.column_stack([places.real, places.imag])


def _centrality(communities: Communities) -> Floats:
    """Each entity's link weight in its main community, or -1 if it is only near that."""
    members, weights = communities.members, np.full(communities.n_entities, -1.0)
    at_home = communities.main_positions[members.items] == members.owners()
    weights[members.items[at_home]] = communities.strengths[at_home]
    return weights


def _place_in_rings(homes: Ints, centrality: Floats, towards: Points, n_homes: int) -> Points:
    """Places in a unit disc, the most central innermost, each facing `towards`."""
    counts = np.bincount(homes, minlength=n_homes)
    ranks = inverse(np.lexsort([-centrality, homes])) - (np.cumsum(counts) - counts)[homes]
    # Rings are equally wide, and each has as many entities as its area warrants.
    n_rings = np.rint(np.sqrt(counts / np.pi) + 0.5)[homes]
    rings = np.floor(np.sqrt((ranks + 0.5) / counts[homes]) * (n_rings - 0.5) + 0.5)
    rings = np.where(ranks == 0, 0, np.clip(rings, 1, np.maximum(n_rings - 1, 1)))
    _, circles, sizes = np.unique(homes + 1j * rings, return_inverse=True, return_counts=True)
    free = np.abs(towards) < 1e-6
    wanted = np.where(free, GOLDEN_ANGLE * ranks, np.angle(towards)) % (2 * np.pi)
    seats = inverse(np.lexsort([wanted, circles])) - (np.cumsum(sizes) - sizes)[circles]
    even = np.exp(2j * np.pi * seats / sizes[circles])
    turns = np.zeros(len(sizes), complex)
    np.add.at(turns, circles, np.exp(1j * wanted) / even * np.where(free, 0.01, 1))
    return rings / np.maximum(n_rings - 1, 1) * even * np.exp(1j * np.angle(turns))[circles]


def _largest_families(families: Ints, radii: Floats, most: int) -> tuple[Ints, bool]:
    """Each community's region, and whether all but the largest families share the last one."""
    areas = np.bincount(families, radii**2)
    if len(areas) <= most:
        return families, False
    own = np.sort(np.argsort(-areas, kind="stable")[: most - 1])
    numbers = np.full(len(areas), most - 1, np.int32)
    numbers[own] = np.arange(most - 1)
    return numbers[families], True


def _pack_regions(regions: Ints, radii: Floats) -> tuple[Points, Floats]:
    """Each community's place in its region, largest innermost, and the regions' radii."""
    members = Rows.from_owners(regions, regions.max() + 1)
    offsets, outer = np.zeros(len(radii), complex), np.zeros(members.n_rows)
    for region in range(members.n_rows):
        own = members.row(region)
        own = own[np.argsort(-radii[own], kind="stable")]
        areas = radii[own] ** 2  # they wind outwards as a sunflower's seeds do
        spiral = np.sqrt((np.cumsum(areas) - areas / 2) / FILL)
        places = spiral * np.exp(1j * GOLDEN_ANGLE * np.arange(len(own)))
        offsets[own] = places - np.average(places, weights=areas)
        outer[region] = (np.abs(offsets[own]) + radii[own]).max()
    return offsets, outer


def _place_discs(
    between: Floats, radii: Floats, families: Ints, aspect: float
) -> tuple[Points, tuple[Ints, Ints, Floats]]:
    """Places for discs with these numbers of links between them, and the main routes."""
    from scipy.sparse.csgraph import connected_components, minimum_spanning_tree, shortest_path

    volumes = np.sqrt(np.maximum(between.sum(axis=1), 1))
    closeness = between / np.outer(volumes, volumes) * (1 - np.eye(len(radii)))
    chosen = (-closeness).argsort(axis=1, kind="stable").argsort(axis=1) < ROUTES_A_DISC
    chosen &= (closeness > 0) & (closeness >= closeness.max(axis=1, keepdims=True) / 4)
    chosen |= minimum_spanning_tree(-closeness).toarray() != 0
    chosen |= chosen.T
    padded = radii + GAP / 2 * np.sqrt(np.mean(radii**2))
    weakness = 1 - np.sqrt(closeness / (closeness.max() or 1))
    stretch = (1 + weakness) * np.where(families[:, None] == families, 1, 1.8)
    distances = shortest_path(chosen * np.add.outer(padded, padded) * stretch)

    parts = connected_components(chosen)[1]
    places, done = np.zeros(len(radii), complex), np.zeros(len(radii), bool)
    for part in np.argsort(-np.bincount(parts, radii**2), kind="stable"):
        own = parts == part
        shape = _compact(_least_stress(distances[own][:, own]), padded[own], aspect)
        if done.any():
            shape += _nearest_free_spot(shape, padded[own], places[done], padded[done], aspect)
        places[own], done[own] = shape, True
    first, second = np.nonzero(np.triu(chosen))
    return places, (first, second, between[first, second])


def _least_stress(distances: Floats) -> Points:
    """Places at about these distances, by classical scaling and then majorisation."""
    n = len(distances)
    if n < 3:
        return distances[0].astype(complex)
    centring = np.eye(n) - 1 / n
    values, vectors = np.linalg.eigh(-centring @ distances**2 @ centring / 2)
    axes = vectors[:, -2:] * np.sqrt(np.abs(values[-2:])) * np.where(vectors[0, -2:] > 0, -1, 1)
    places = axes @ [1j, 1] + 0.1 * np.exp(1j * GOLDEN_ANGLE * np.arange(n))
    weights = (1 - np.eye(n)) / (distances + np.eye(n)) ** 2
    solver = np.linalg.inv(np.diag(weights.sum(axis=1)) - weights + 1 / n)
    for _ in range(STRESS_ROUNDS):
        gaps = places[:, None] - places
        places = solver @ (weights * distances * gaps / (np.abs(gaps) + 1e-9)).sum(axis=1)
    return places * np.exp(-0.5j * np.angle(np.sum(places**2)))  # on its long side


def _compact(places: Points, radii: Floats, aspect: float) -> Points:
    """Draw discs towards a rectangle that they would fill, while pushing them off one another."""
    if len(places) == 1:
        return places
    half_height = np.sqrt(np.pi * np.sum(radii**2) / aspect / 0.55) / 2
    half = np.array([aspect * half_height, half_height])
    x, y = (
        (side - (side.max() + side.min()) / 2) * min(1, 2.3 * room / (np.ptp(side) + 1e-9))
        for side, room in zip((places.real, places.imag), half, strict=True)
    )
    places = x + 1j * y + 0.01 * np.exp(1j * GOLDEN_ANGLE * np.arange(len(x)))
    wanted = np.add.outer(radii, radii) * (1 - np.eye(len(radii)))
    shares = radii**2 / np.add.outer(radii**2, radii**2)  # a small disc yields to a large one
    rooms = np.maximum(half[:, None] - radii, 0)
    for push in range(PUSHES):
        if push < 0.7 * PUSHES:
            inside = places.real.clip(-rooms[0], rooms[0]) + 1j * places.imag.clip(
                -rooms[1], rooms[1]
            )
            places += 0.2 * (inside - places)
        gaps = places[:, None] - places
        lengths = np.abs(gaps) + 1e-9
        places += 0.8 * (shares * np.maximum(wanted - lengths, 0) * gaps / lengths).sum(axis=1)
    return places


def _nearest_free_spot(
    shape: Points, radii: Floats, places: Points, others: Floats, aspect: float
) -> complex:
    """The shift that takes some discs as near to the middle as the discs at `places` allow."""
    turns = np.arange(1_500)
    reach = 1.5 * (np.abs(places).max() + others.max() + np.abs(shape).max() + radii.max())
    spots = reach * np.sqrt(turns / len(turns)) * np.exp(1j * GOLDEN_ANGLE * turns)
    for place, radius in zip(shape, radii, strict=True):
        spots = spots[(np.abs((spots + place)[:, None] - places) >= radius + others).all(axis=1)]
    return complex(spots[np.maximum(np.abs(spots.real) / aspect, np.abs(spots.imag)).argmin()])
