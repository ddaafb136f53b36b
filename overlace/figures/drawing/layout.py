"""Where linked circles go: the nodes of a network, or the discs of a map. Nothing is random."""

from __future__ import annotations

import math

import igraph
import numpy as np

from ...analytics._util.arrays import Floats, Ints
from ...analytics._util.jit import kernel

__all__ = ["GOLDEN_ANGLE", "packed_layout", "spring_layout"]

GOLDEN_ANGLE = math.pi * (3 - math.sqrt(5))
ASPECT = 1.45  # of the page that components are packed onto
COMPONENT_GAP = 1.2  # in link lengths
LONGEST_LINK = 45.0  # points, in a small network with room to spare
NODE_PAD = 0.8  # points that each node keeps clear
MOVES = 30  # of Kamada and Kawai's, for each node; the start is good, so few are needed
PUSHES = 120
PACKED_SHARE = 0.8  # of its ellipse, that a packed layout aims to cover


def spring_layout(
    sources: Ints, targets: Ints, lengths: Floats, radii: Floats, width: float, height: float
) -> Floats:
    """Points within this width and height, from (0, 0), where these circles lie apart."""
    points = _springs(len(radii), sources, targets, lengths)
    span = np.maximum(np.ptp(points, axis=0), 1e-9)
    points *= min(LONGEST_LINK + len(radii) / 3, width / span[0], height / span[1])
    _push_apart(points, radii + NODE_PAD, PUSHES // 3)
    points -= points.min(axis=0)
    return points / max(1, *(points.max(axis=0) / (width, height)))


def packed_layout(
    sources: Ints, targets: Ints, lengths: Floats, radii: Floats, aspect: float
) -> Floats:
    """Centres for circles that nearly touch, in an ellipse `aspect` times as wide as high."""
    half = np.array([aspect, 1]) * math.sqrt(np.sum(radii**2) / aspect / PACKED_SHARE)
    points = _springs(len(radii), sources, targets, lengths)
    points -= (points.min(axis=0) + points.max(axis=0)) / 2
    points *= half / np.maximum(points.max(axis=0), 0.5)
    _squeeze(points, radii, half, PUSHES)
    _push_apart(points, radii, PUSHES)
    return points


def _springs(n: int, sources: Ints, targets: Ints, lengths: Floats) -> Floats:
    """Each component laid out alone, and all side by side. The unit is the mean link length."""
    graph = igraph.Graph(n, np.column_stack([sources, targets]).tolist())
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
