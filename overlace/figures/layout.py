"""Where the nodes of a network and the discs of a map go, in pictures and in the report.

A map is made of plans. One plan places the groups of the top level, and each group has a plan that
places its parts. In a plan, discs lie near those that they have most links to. Nothing is random.
"""

import math
from collections.abc import Sequence
from itertools import pairwise
from typing import NamedTuple

import igraph
import numpy as np
from scipy.sparse import csr_array

from ..analytics._util.arrays import Floats, Ints, Rows, inverse
from ..analytics._util.jit import kernel
from ..analytics.communities import Communities
from ..analytics.core.network import Network
from .sheet import Circles

MOST_DISCS = 200  # in one plan
MOST_PLACED = 8_000  # discs in all plans; past that, the smaller groups get no plan of their parts
ROUTES_A_DISC = 3
LEAST_RADIUS = 0.8  # a disc has this radius, and the root of its size
MOST_SCALE = 0.75  # of a plan against its parent's, so that a few small parts do not look large
GAP = 0.45  # between discs, as a share of their typical radius

GOLDEN_ANGLE = math.pi * (3 - math.sqrt(5))
ASPECT = 1.45  # of the page that components are packed onto
COMPONENT_GAP = 1.2  # in link lengths
LONGEST_LINK = 45.0  # points, in a small network with room to spare
NODE_PAD = 0.8  # points that each node keeps clear
MOVES = 30  # of Kamada and Kawai's, for each node; the start is good, so few are needed
PUSHES = 120
PACKED_SHARE = 0.8  # of its ellipse, that a packed layout aims to cover


class Plan(NamedTuple):
    """Discs for some groups, largest first, within a distance of 1 from (0, 0)."""

    groups: Ints
    discs: Circles
    routes: Ints  # pairs of places in `groups`: the closest, and enough to join all that are linked
    links: Floats  # along each route; 0 if the two are joined only through others
    total: int  # the number of groups, with those that had no room
    fill: float  # the share of its parent's radius that it takes when it is drawn inside that


def plan_of(
    groups: Ints, sizes: Ints, between: csr_array, limit: int, *, aspect: float = 1, whole: int = 1
) -> Plan:
    """Place the largest of these groups, whose parent has the size `whole`.

    `between` counts the links of each two groups.
    """
    shown = groups[np.argsort(-sizes[groups], kind="stable")[:limit]]
    links = between[shown][:, shown].toarray()
    radii = np.sqrt(sizes[shown]) + LEAST_RADIUS
    padded = radii + GAP / 2 * np.sqrt(np.mean(radii**2))
    routes, closeness = _routes(links)
    lengths = padded[routes].sum(axis=1) * (2 - np.sqrt(closeness))
    centres = _packed_layout(routes, lengths, padded, aspect)
    centres -= ((centres - radii[:, None]).min(axis=0) + (centres + radii[:, None]).max(axis=0)) / 2
    reach = (np.hypot(*centres.T) + (radii + padded) / 2).max()
    discs = Circles(centres / reach, radii / reach)
    fill = float(np.clip(MOST_SCALE * reach / (np.sqrt(whole) + LEAST_RADIUS), 0.4, 1))
    return Plan(shown, discs, routes, links[*routes.T], len(groups), fill)


def _routes(links: Floats) -> tuple[Ints, Floats]:
    """The pairs that a line joins, and how close each is, with 1 for the closest."""
    volumes = np.sqrt(np.maximum(links.sum(axis=1), 1))
    closeness = links / np.outer(volumes, volumes) * (1 - np.eye(len(links)))
    chosen = (-closeness).argsort(axis=1, kind="stable").argsort(axis=1) < ROUTES_A_DISC
    chosen &= closeness >= closeness.max(axis=1, keepdims=True) / 4
    pairs = np.argwhere(np.triu(closeness))
    values, kept = closeness[*pairs.T], (chosen | chosen.T)[*pairs.T]
    # Without a spanning tree, groups that are closest to one another would look like an island.
    graph = igraph.Graph(len(links), pairs.tolist())
    kept[graph.spanning_tree((-values).tolist(), return_tree=False)] = True
    return pairs[kept], values[kept] / values.max(initial=0)


def first_parents(level: Communities, above: Communities) -> Ints:
    """For each group, the one that holds most of it on a higher level, by way of those between."""
    places = np.arange(level.n_groups)
    for step in level.levels[level.level : above.level : -1]:
        places = step.parents.items[step.parents.offsets[places]]
    return places


def nested_plans(
    levels: Sequence[Communities], sizes: Sequence[Ints], limit: int, aspect: float
) -> list[dict[int, Plan]]:
    """For each level, the plans that place its groups, by parent. The top level's parent is 0."""
    top, sizes = np.arange(levels[0].n_groups), list(sizes)
    if not len(top):
        return [{} for _ in levels]
    # The small components together must not catch the eye.
    sizes[0] = np.where(top == levels[0].rest, sizes[0].min(), sizes[0])
    plans = [{0: plan_of(top, sizes[0], levels[0].between, limit, aspect=aspect)}]
    room = MOST_PLACED
    for (above, level), (parent_sizes, own) in zip(pairwise(levels), pairwise(sizes), strict=True):
        parts = Rows.from_owners(first_parents(level, above), above.n_groups)
        plans.append({})
        for parent in np.argsort(-parent_sizes, kind="stable").tolist():
            groups = parts.row(parent)[own[parts.row(parent)] > 0]
            if len(groups) and room > 0:
                plan = plan_of(groups, own, level.between, limit, whole=parent_sizes[parent])
                if len(groups) == 1 and level.role == "region":  # it would be a ring in a ring
                    plan = plan._replace(fill=1 / plan.discs.radii[0])
                plans[-1][parent] = plan
                room -= len(plan.groups)
    for level, own_plans in zip(levels, plans, strict=True):
        # `between` has each entity in its nearest group, but only members' links widen a route.
        direct = links_between(level.members, level.ties.links)
        for plan in (plan for plan in own_plans.values() if len(plan.routes)):
            plan.links[:] = direct[*plan.groups[plan.routes].T]
    return plans


def links_between(members: Rows, network: Network) -> csr_array:
    """For each two groups, the links from the members of one to those of the other."""
    holds = members.to_scipy(network.n_entities)
    return holds @ network.positive.neighbours.to_scipy(network.n_entities) @ holds.T


def places_in_discs(level: Communities, discs: Circles) -> Floats:
    """A point for each entity in the disc of its main group, or NaN if that has none.

    Those with most link weight in the group are innermost, and each faces its links to others.
    """
    centres = np.append(discs.centres @ [1, 1j], np.nan)[level.main_positions]  # as x + iy
    placed = np.flatnonzero(~np.isnan(centres))
    homes, centres = level.main_positions[placed], centres[placed]
    links = level.ties.links.positive.neighbours.to_scipy(level.n_entities)[placed][:, placed]
    towards = links @ centres - links.sum(axis=1) * centres

    members, weights = level.members, np.full(level.n_entities, -1.0)
    at_home = level.main_positions[members.items] == members.owners()
    weights[members.items[at_home]] = level.strengths[at_home]
    places = centres + _in_rings(homes, weights[placed], towards) * discs.radii[homes]
    points = np.full((level.n_entities, 2), np.nan)
    points[placed] = np.column_stack([places.real, places.imag])
    return points


def _in_rings(homes: Ints, centrality: Floats, towards: Floats) -> Floats:
    """Complex places in a unit disc for each home, the most central innermost."""
    counts = np.bincount(homes)
    ranks = inverse(np.lexsort([-centrality, homes])) - (np.cumsum(counts) - counts)[homes]
    # Rings are equally wide, and each has as many entities as its area warrants.
    n_rings = np.maximum(np.rint(np.sqrt(counts / np.pi) + 0.5), 2)[homes]
    rings = np.floor(np.sqrt((ranks + 0.5) / counts[homes]) * (n_rings - 0.5) + 0.5)
    rings = np.where(ranks == 0, 0, np.clip(rings, 1, n_rings - 1))
    _, circles, sizes = np.unique(homes + 1j * rings, return_inverse=True, return_counts=True)
    # A ring's seats are evenly spaced, in the order of the directions wanted, and turned to fit.
    free = np.abs(towards) < 1e-6
    wanted = np.where(free, GOLDEN_ANGLE * ranks, np.angle(towards)) % (2 * np.pi)
    seats = inverse(np.lexsort([wanted, circles])) - (np.cumsum(sizes) - sizes)[circles]
    even = np.exp(2j * np.pi * seats / sizes[circles])
    turns = np.zeros(len(sizes), complex)
    np.add.at(turns, circles, np.exp(1j * wanted) / even * np.where(free, 0.01, 1))
    return rings / (n_rings - 0.4) * even * np.exp(1j * np.angle(turns))[circles]


def spring_layout(pairs: Ints, lengths: Floats, radii: Floats, frame: Floats) -> Floats:
    """Points within a frame of this size, from (0, 0), where these circles lie apart."""
    points = _springs(len(radii), pairs, lengths)
    span = np.maximum(np.ptp(points, axis=0), 1e-9)
    points *= min(LONGEST_LINK + len(radii) / 3, *(frame / span))
    _push_apart(points, radii + NODE_PAD, PUSHES // 3)
    points -= points.min(axis=0)
    return points / max(1, *(points.max(axis=0) / frame))


def _packed_layout(pairs: Ints, lengths: Floats, radii: Floats, aspect: float) -> Floats:
    """Centres for circles that nearly touch, in an ellipse `aspect` times as wide as high."""
    half = np.array([aspect, 1]) * math.sqrt(np.sum(radii**2) / aspect / PACKED_SHARE)
    points = _springs(len(radii), pairs, lengths)
    points -= (points.min(axis=0) + points.max(axis=0)) / 2
    points *= half / np.maximum(points.max(axis=0), 0.5)
    _squeeze(points, radii, half, PUSHES)
    _push_apart(points, radii, PUSHES)
    return points


def _springs(n: int, pairs: Ints, lengths: Floats) -> Floats:
    """Each component laid out alone, and all side by side. The unit is the mean link length."""
    graph = igraph.Graph(n, pairs.tolist())
    graph.es["length"] = (lengths / (lengths.mean() if len(lengths) else 1)).tolist()
    parts = sorted(graph.connected_components(), key=len, reverse=True)
    points = np.empty((n, 2))
    points[np.concatenate(parts)] = _pack_in_rows([_component(graph, part) for part in parts])
    return points + 1e-3 * _spiral(n)


def _spiral(n: int) -> Floats:
    """Small pushes, no two alike. Without them, twins would lie on a point and paths on a line."""
    turns = GOLDEN_ANGLE * np.arange(n)
    return np.column_stack([np.cos(turns), np.sin(turns)])


def _component(whole: igraph.Graph, nodes: list[int]) -> Floats:
    """Kamada and Kawai's layout from classical scaling, lying on its long side."""
    n = len(nodes)
    if n < 3:
        return np.eye(2)[::-1][:n] * [1, 0]
    graph = whole.subgraph(nodes)
    distances = graph.distances(weights="length")
    scale = math.sqrt(n) / max(map(max, distances))  # the one that igraph works at
    start = scale * (np.array(graph.layout_mds(distances).coords) + 0.2 * _spiral(n))
    layout = graph.layout_kamada_kawai(maxiter=MOVES * n, seed=start.tolist(), weights="length")
    points = np.array(layout.coords)
    points -= points.mean(axis=0)
    points = points @ np.linalg.eigh(points.T @ points)[1][:, ::-1]
    points *= np.where(points[0] > 0, -1, 1) / scale
    return points - points.min(axis=0)


def _pack_in_rows(parts: list[Floats]) -> Floats:
    boxes = np.array([part.max(axis=0) for part in parts]) + COMPONENT_GAP
    room = max(boxes[:, 0].max(), math.sqrt(ASPECT * boxes.prod(axis=1).sum()))
    placed, x, y, bottom = [], 0.0, 0.0, 0.0
    for part, (width, height) in zip(parts, boxes, strict=True):
        if x + width > room:
            x, y = 0, bottom
        placed.append(part + np.array([x, y]))
        x, bottom = x + width, max(bottom, y + height)
    return np.concatenate(placed)


@kernel
def _push_apart(points: Floats, radii: Floats, rounds: int) -> None:
    """Move each two circles that overlap until they touch. The smaller yields more."""
    for _ in range(rounds):
        for a in range(len(radii)):
            for b in range(a):
                dx, dy = points[a, 0] - points[b, 0], points[a, 1] - points[b, 1]
                square, wanted = dx * dx + dy * dy, radii[a] + radii[b]
                if 0 < square < wanted * wanted:
                    stretch = wanted / math.sqrt(square) - 1
                    share = radii[b] ** 2 / (radii[a] ** 2 + radii[b] ** 2)
                    points[a, 0] += share * stretch * dx
                    points[a, 1] += share * stretch * dy
                    points[b, 0] -= (1 - share) * stretch * dx
                    points[b, 1] -= (1 - share) * stretch * dy


@kernel
def _squeeze(points: Floats, radii: Floats, half: Floats, rounds: int) -> None:
    """Draw circles into the ellipse with these half axes, while pushing them off one another."""
    for _ in range(rounds):
        for a in range(len(radii)):
            across = points[a, 0] / max(half[0] - radii[a], 1e-9)
            down = points[a, 1] / max(half[1] - radii[a], 1e-9)
            reach = math.sqrt(across * across + down * down)  # 1 if it touches the rim
            if reach > 1:
                points[a, 0] *= 0.7 + 0.3 / reach
                points[a, 1] *= 0.7 + 0.3 / reach
        _push_apart(points, radii, 1)
