"""A drawing of nodes and links, with labels wherever there is room for them."""

from __future__ import annotations

import math
from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass, field
from typing import Any, NamedTuple

import igraph
import numpy as np
from matplotlib.colors import to_rgba
from matplotlib.patches import Polygon

from ...analytics._util.arrays import Floats, Ints
from ..style import Picture
from .labels import COMPASS, Circles, LabelRoom
from .layout import spring_layout
from .sheet import LINE, Key, Sheet, drawing_room, fitted, width_of

__all__ = ["Hull", "Label", "Scene"]

LABEL_ROOM = 110.0
BORDER = np.array([34.0, 20.0])  # around the nodes, for labels
HULL_PAD = 3.5
WIDEST, TALLEST = 580.0, 460.0


class Label(NamedTuple):
    node: int
    text: str
    bold: bool = False


class Hull(NamedTuple):
    """A shaded area around some nodes."""

    nodes: Ints
    colour: str
    tag: str


@dataclass
class Scene:
    """Nodes by position. The most wanted labels come first."""

    sources: Ints
    targets: Ints
    lengths: Floats  # of the links, in any unit
    radii: Floats
    colours: Any  # an array of objects, like `markers`
    markers: Any
    labels: list[Label] = field(default_factory=list)
    hulls: list[Hull] = field(default_factory=list)

    def draw(self, title: str, caption: str, keys: Sequence[Key] = ()) -> Picture:
        if not len(self.radii):
            return Sheet(0, 0, title, caption).figure
        width = float(np.clip(40 * math.sqrt(len(self.radii)), 340, WIDEST))
        links = self.sources, self.targets, self.lengths
        usual = np.array([width, min(width, TALLEST)]) + 2 * BORDER
        width, height = drawing_room(usual[0], usual[1], title, caption, keys) - 2 * BORDER
        points = spring_layout(*links, self.radii, width, height) + BORDER
        frame = points.max(axis=0) + BORDER
        sheet = Sheet(frame[0], frame[1], title, caption, keys)

        crowding = max(1.0, math.sqrt(len(self.sources) / 1200))
        grey = to_rgba("#777777", 0.6 / crowding)
        sheet.segments(points[self.sources], points[self.targets], grey, 0.5)
        for marker in sorted(set(self.markers), reverse=True):  # diamonds go on top
            own = self.markers == marker
            sheet.mark(points[own], self.radii[own], list(self.colours[own]), marker)

        room, nodes = LabelRoom(frame), Circles(points, self.radii)
        held = Counter(node for hull in self.hulls for node in hull.nodes)
        for hull in self.hulls:
            fewest = min(held[node] for node in hull.nodes)
            own = [node for node in hull.nodes if held[node] == fewest]
            self._shade(sheet, room, points, hull, points[own].mean(axis=0))
        for label in self.labels:
            text = fitted(label.text, LABEL_ROOM)
            size = np.array([width_of(text, bold=label.bold) + 4, LINE])
            if spot := room.beside(points[label.node], self.radii[label.node], size, nodes):
                sheet.label(spot, text, label.bold)
        return sheet.figure

    def _shade(
        self, sheet: Sheet, room: LabelRoom, points: Floats, hull: Hull, home: Floats
    ) -> None:
        """Draw a hull, and its tag near `home`: the part that it shares least with others."""
        reach = (self.radii[hull.nodes] + HULL_PAD)[:, None, None] * COMPASS
        around = (points[hull.nodes, None] + reach).reshape(-1, 2)
        outline = around[igraph.convex_hull(around.tolist())]
        fill = to_rgba(hull.colour, 0.22)
        sheet.axes.add_artist(Polygon(outline, fc=fill, ec=hull.colour, lw=0.7, zorder=0.5))
        size = np.array([width_of(hull.tag, bold=True) + 5, LINE + 2])
        middle = points[hull.nodes].mean(axis=0)
        outwards = (outline - middle) / np.linalg.norm(outline - middle, axis=1, keepdims=True)
        spots = outline + 4 * outwards
        distances = np.linalg.norm(spots - home, axis=1)
        best = room.take(spots, size, 4 * distances / distances.max(), Circles(points, self.radii))
        if best is not None:
            sheet.tag(spots[best, 0], spots[best, 1], hull.tag, hull.colour)
