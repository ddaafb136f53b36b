"""Models whose entities have places: Kleinberg's grid, routes on it, and a router network."""

import math
from collections.abc import Iterator

import numpy as np
import pandas as pd
from numpy.random import Generator

from .._util.arrays import Ints, distinct, link_keys, pair_keys
from .._util.checks import generator, number, whole_number
from ..core.errors import InputError
from ..core.ids import Id
from ..core.network import Network, one_mode
from .build import check_links, entity_count, numbered_network

TIERS = ("small", "medium", "large")
TIER_SHARES = (0.90, 0.08, 0.02)
SMALL, MEDIUM, LARGE = range(3)
# A router of the first tier reaches this many of the second, on average.
ROUTERS_REACHED = {(SMALL, MEDIUM): 3, (MEDIUM, LARGE): 3, (LARGE, LARGE): 6}
CITY_RADIUS = 0.25
FEWEST_ROUTERS = 382  # with fewer routers, the longest reach would wrap around the torus


def kleinberg_grid(
    side: int, r: float = 2.0, *, long_links: int = 1, seed: int | None = None
) -> Network:
    """A square grid, `side` entities wide, in which each also draws `long_links` contacts.

    A contact d grid steps away is drawn in proportion to d ** -`r`. Links have no direction, and
    one that is drawn again counts once. Entities have the attributes `row` and `column`, and the
    same `seed` gives the same network.
    """
    side, r = whole_number("side", side, least=2), number("r", r, least=0)
    n, long_links = side * side, whole_number("long_links", long_links)
    check_links(n * (2 + long_links), "Take a shorter side, or fewer long links.")
    cells = np.arange(n)
    rows, columns = np.divmod(cells, side)
    left, upper = cells[columns < side - 1], cells[:-side]
    keys = [pair_keys(left, left + 1), pair_keys(upper, upper + side)]
    keys += _contacts(np.repeat(cells, long_links), side, r, generator(seed))
    return numbered_network(n, distinct(np.concatenate(keys)), row=rows, column=columns)


def _contacts(cells: Ints, side: int, r: float, rng: Generator) -> Iterator[Ints]:
    """A long link for each cell: drawn on an endless grid, and again if it leaves the square."""
    distances = np.arange(1, 2 * side - 1)
    weights = distances ** (1.0 - r)  # 4 d cells lie at distance d
    while len(cells):
        distance = rng.choice(distances, len(cells), p=weights / weights.sum())
        quarter, along = np.divmod(rng.integers(4 * distance), distance)
        across, sign = distance - along, 1 - (quarter & 2)
        rows = cells // side + sign * np.where(quarter & 1, across, along)
        columns = cells % side + sign * np.where(quarter & 1, -along, across)
        inside = (np.minimum(rows, columns) >= 0) & (np.maximum(rows, columns) < side)
        yield link_keys(cells[inside], (rows * side + columns)[inside])
        cells = cells[~inside]


def greedy_route(grid: Network, source: Id, target: Id) -> list[Id]:
    """The ids that a message passes from `source` to `target`, both included.

    Each entity hands it to its neighbour fewest grid steps from the target, or of equals to the
    first id. The `grid` is from `kleinberg_grid`, or any whose entities have a `row` and a
    `column`.

    Examples
    --------
    >>> ol.generate.greedy_route(ol.generate.kleinberg_grid(3, long_links=0), 0, 8)
    [0, 1, 2, 5, 8]
    """
    start, goal = _check_grid(grid).positions([source, target]).reshape(2, 1)
    return grid.ids[np.concatenate([start, *(at for _, at in _hops(grid, start, goal))])].tolist()


def greedy_routes(grid: Network, routes: int = 1000, *, seed: int | None = None) -> pd.DataFrame:
    """The source, target and steps of greedy `routes` on a `grid`, as `greedy_route` takes them.

    Their ends are drawn uniformly, by `seed`.
    """
    size = (2, whole_number("routes", routes))
    starts, goals = generator(seed).integers(_check_grid(grid).n_entities, size=size)
    steps = np.zeros(routes, np.int64)
    for moved, _ in _hops(grid, starts, goals):
        steps[moved] += 1
    return pd.DataFrame({"source": grid.ids[starts], "target": grid.ids[goals], "steps": steps})


def _check_grid(grid: Network) -> Network:
    places = one_mode(grid, "Greedy routing").attributes.reindex(columns=["row", "column"])
    if places.empty or any(dtype.kind not in "iu" for dtype in places.dtypes):
        raise InputError(
            "Greedy routing needs entities with whole numbers as their row and column, such as "
            "those of kleinberg_grid()."
        )
    return grid


def _hops(grid: Network, at: Ints, goals: Ints) -> Iterator[tuple[Ints, Ints]]:
    """Move all the messages a step at a time, and yield which of them moved and where to."""
    rows, columns = (grid.attributes[name].to_numpy(np.int64) for name in ("row", "column"))

    def gap(cells: Ints, ends: Ints) -> Ints:
        return abs(rows[cells] - rows[ends]) + abs(columns[cells] - columns[ends])

    messages = np.arange(len(at))
    while (under_way := at != goals).any():
        messages, at, goals = messages[under_way], at[under_way], goals[under_way]
        choices = grid.neighbours.take(at)
        owners = choices.owners()
        staying = pair_keys(gap(at, goals), np.zeros_like(at))  # only a nearer entity beats this
        best = staying.copy()
        np.minimum.at(best, owners, pair_keys(gap(choices.items, goals[owners]), choices.items))
        if (stuck := at[best == staying]).size:
            raise InputError(
                f"A route is stuck at {grid.ids[stuck].tolist()[0]!r}, which has no neighbour "
                "nearer to the target. Greedy routing needs all the links of the grid."
            )
        at = best.astype(np.int32)
        yield messages, at


def router_hierarchy(
    n: int, *, beta: float = 1.5, cities: int = 20, seed: int | None = None
) -> Network:
    """`n` small, medium and large routers on the unit torus, linked by tier and by distance.

    Medium and large routers lie uniformly. Small ones crowd around `cities`, with a density that
    falls as distance ** -`beta`, between 0 and 2, so the medium routers there become hubs. There
    must be at least 382 routers, and the mean degree is 6. Entities have the attributes `x`, `y`
    and `tier`, and the same `seed` gives the same network.
    """
    from scipy.spatial import KDTree

    n, rng = entity_count(n, least=FEWEST_ROUTERS), generator(seed)
    if not 0 < number("beta", beta) < 2:
        raise InputError(f"beta must lie between 0 and 2, not {beta!r}.")
    check_links(3 * n, "Lower n.")
    centres = rng.random((whole_number("cities", cities, least=1, most=n), 2))
    tiers = rng.choice(len(TIERS), n, p=TIER_SHARES)
    routers = [np.flatnonzero(tiers == tier) for tier in range(len(TIERS))]
    places, count = rng.random((n, 2)), len(routers[SMALL])
    angles, spread = 2 * math.pi * places[routers[SMALL]].T[0], rng.random(count)
    away = CITY_RADIUS * spread ** (1 / (2 - beta)) * [np.cos(angles), np.sin(angles)]
    # The second remainder turns the 1.0 that a tiny negative number leaves into 0.
    places[routers[SMALL]] = (rng.choice(centres, count) + away.T) % 1 % 1

    trees = [KDTree(places[tier], boxsize=1, balanced_tree=False) for tier in routers]
    keys = []
    for (lower, upper), reach in ROUTERS_REACHED.items():
        radius = math.sqrt(reach / (math.pi * n * TIER_SHARES[upper]))
        near = trees[lower].sparse_distance_matrix(trees[upper], radius, output_type="ndarray")
        near = near[near["i"] < near["j"]] if lower == upper else near
        keys.append(link_keys(routers[lower][near["i"]], routers[upper][near["j"]]))
    names = pd.array(TIERS, dtype="str").take(tiers)
    return numbered_network(n, np.concatenate(keys), x=places[:, 0], y=places[:, 1], tier=names)
