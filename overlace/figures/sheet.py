"""A page measured in points, with a title, a caption and a legend, and the room for its labels.

Text is measured before anything is drawn, so keeping labels apart is plain geometry. The report's
maps get their labels here too.
"""

import math
import re
from collections import Counter
from collections.abc import Sequence
from functools import cache
from typing import Any, NamedTuple, Self

import numpy as np
from matplotlib.collections import PathCollection
from matplotlib.colors import to_rgb
from matplotlib.font_manager import FontProperties
from matplotlib.path import Path
from matplotlib.textpath import text_to_path

from ..analytics._util.arrays import Flags, Floats
from .style import INK, PAGE, Page, Picture

SIZE = 7.0  # of labels
LINE = 9.5  # from one line of labels to the next
CAPTION_SIZE, CAPTION_LINE = 8.0, 11.0
TITLE_SIZE, TITLE_LINE = 10.0, 13.5
MARGIN = 10.0
LEAST_WIDTH = 330.0
NAME_ROOM = 110.0
KEY_INDENT, KEY_GAP = 11.0, 12.0
LONGEST_TEXT = 120  # characters; no label has room for more
SLACK = 1.04  # hinting can make text a little wider than its outlines

_turns = np.linspace(0, 2 * np.pi, 16, endpoint=False)
COMPASS = np.column_stack([np.cos(_turns), np.sin(_turns)])
# The spots that are tried: in each direction, touching the circle or this far off with a pointer.
REACHES = np.repeat([1.0, 7.0, 15.0, 26.0, 45.0], len(COMPASS))
WAYS = np.resize(COMPASS, (len(REACHES), 2))
POINTER_DOTS, DOT = 14, np.array([1.5, 1.5])  # a pointer claims room as this many dots
LEAST_DISC_RADIUS = 8.0  # a smaller circle is a dot
RIM_OVERLAP = 4.0  # how far a disc's label reaches into it
ON_ANOTHER_DISC, MOST_COST = 5.0, 7.0  # a label that costs more is left out, unless it is needed


class Circles(NamedTuple):
    centres: Floats
    radii: Floats

    def moved(self, scale: float, shift: Floats) -> Self:
        return type(self)(scale * self.centres + shift, scale * self.radii)

    def without(self, at: int) -> Self:
        return type(self)(np.delete(self.centres, at, axis=0), np.delete(self.radii, at))


class Spot(NamedTuple):
    """The middle of a label, and the two ends of the line that leads to it, if it needs one."""

    middle: Floats
    pointer: Floats | None = None


class Key(NamedTuple):
    """An entry in a legend."""

    text: str
    colour: Any
    marker: str = "o"
    tag: str = ""  # a letter to show in place of the marker


@cache
def _outline_width(text: str, bold: bool) -> float:
    font = FontProperties(size=1, weight="bold" if bold else "normal")
    return text_to_path.get_text_width_height_descent(text, font, ismath=False)[0]


def width_of(text: str, size: float = SIZE, bold: bool = False) -> float:
    """The sum of the letters' widths, which is much quicker to find than that of the text."""
    # Between two bars, a letter shows the room that it takes and not only its ink.
    letters = sum(_outline_width(f"|{letter}|", bold) for letter in text)
    return SLACK * size * (letters - len(text) * _outline_width("||", bold))


def fitted(name: str, room: float, size: float = SIZE) -> str:
    """A name on one line, cut to fit. Control characters, which SVG cannot hold, become spaces."""
    text = re.sub(r"[\s\x00-\x1f\x7f-\x9f\ufffe\uffff]+", " ", name[:LONGEST_TEXT])
    while (width := width_of(text, size)) > room and len(text) > 2:
        text = text[: min(int(len(text) * room / width), len(text) - 2)].rstrip() + "…"
    return text


def abridged(name: str, room: float) -> str:
    """A group's name, cut to fit. A list loses its middle, since its end tells it from others."""
    *others, last = name[: 4 * LONGEST_TEXT].split("; ")
    shorter = ("; ".join([*others[:count], "…", last]) for count in range(len(others) - 1, 0, -1))
    whole = (text for text in [name, *shorter] if len(text) <= LONGEST_TEXT)
    return next((text for text in whole if fitted(text, room) == text), fitted(name, room))


def tint(colour: str, strength: float) -> tuple[float, ...]:
    """A colour mixed with white."""
    return tuple(1 - strength * (1 - part) for part in to_rgb(colour))


def wrapped(text: str, room: float, size: float) -> list[str]:
    lines: list[str] = []
    for word in (fitted(word, room, size) for word in text.split()):
        if lines and width_of(longer := f"{lines[-1]} {word}", size) <= room:
            lines[-1] = longer
        else:
            lines.append(word)
    return lines


class _Surround:
    """The title and the caption above a drawing, and the legend below it."""

    def __init__(self, title: str, caption: str, keys: Sequence[Key], room: float) -> None:
        page, seen = PAGE.get(Page()), Counter[str]()
        self.titles = wrapped(title if page.title is None else page.title, room, 1.15 * TITLE_SIZE)
        self.lines = wrapped(caption, room, CAPTION_SIZE) if page.caption else []
        text = TITLE_LINE * len(self.titles) + CAPTION_LINE * len(self.lines)
        self.above = text + 8 if text else 0

        distinct = []
        for key in keys:  # names can be alike, or become so when they are cut
            seen[key.text] += 1
            number = f" [{seen[key.text]}]" if seen[key.text] > 1 and not key.tag else ""
            distinct.append(key._replace(text=key.text + number))
        widths = {key: KEY_INDENT + width_of(key.text) + KEY_GAP for key in distinct}
        # Bridges' entry is long, and should not widen the columns of the others.
        column = max((widths[key] for key in distinct if key.marker != "D"), default=1)
        self.keys, line, x = [], 0, 0.0  # each key with its line, and its place on that line
        for key in distinct:
            width = column * math.ceil(widths[key] / column)
            if x and x + width > room + KEY_GAP:
                line, x = line + 1, 0.0
            self.keys.append((key, line, x))
            x += width
        self.below = CAPTION_LINE * (line + 2) if keys else 0


def drawing_room(
    width: float, height: float, title: str, caption: str, keys: Sequence[Key] = ()
) -> tuple[float, float]:
    """The room that the page's size leaves for a drawing, which would otherwise have this much."""
    page = PAGE.get(Page())
    if page.width is None:
        return width, height
    room = page.width - 2 * MARGIN
    if page.height is None:
        return room, height * room / width
    surround = _Surround(title, caption, keys, room)
    return room, max(page.height - 2 * MARGIN - surround.above - surround.below, room / 4)


class Sheet:
    """Room for a drawing from (0, 0) at its top left to (width, height).

    The figure's label, which `get_label()` gives, is the title and the caption.
    """

    def __init__(
        self, width: float, height: float, title: str, caption: str, keys: Sequence[Key] = ()
    ) -> None:
        page = PAGE.get(Page())
        room = max(width, page.width - 2 * MARGIN if page.width else LEAST_WIDTH)
        surround = _Surround(title, caption, keys, room)
        left, top, bottom = (width - room) / 2, -surround.above, height + surround.below

        inches = (room + 2 * MARGIN) / 72, (bottom - top + 2 * MARGIN) / 72
        self.room = LabelRoom(np.array([width, height]))
        self.figure = Picture(figsize=inches)
        self.figure.set_label(f"{page.title or title}. {caption}")
        self.axes = self.figure.add_axes((0, 0, 1, 1))
        self.axes.axis((left - MARGIN, left + room + MARGIN, bottom + MARGIN, top - MARGIN))
        self.axes.set_axis_off()

        for text in surround.titles:
            self.write(left, top + 3, text, size=TITLE_SIZE, weight="bold")
            top += TITLE_LINE
        for line, text in enumerate(surround.lines):
            self.write(left, top + 3 + CAPTION_LINE * line, text, CAPTION_SIZE, color="#555555")
        for key, line, x in surround.keys:
            y = height + CAPTION_LINE * (line + 1.5)
            if key.tag:
                self.tag((left + x + 3, y), key.tag, key.colour, strong=True, size=6)
            else:
                self.mark([(left + x + 4, y)], 3.2, key.colour, key.marker)
            self.write(left + x + KEY_INDENT, y, key.text)

    def tag(self, middle: Any, text: str, colour: str, strong: bool, size: float = SIZE) -> None:
        """Lines of text in a coloured box."""
        fill, weight = tint(colour, 0.3 if strong else 0.04), "bold" if strong else "normal"
        box = {"boxstyle": "round,pad=0.25,rounding_size=0.35", "fc": fill, "ec": colour, "lw": 0.6}
        x, last = middle[0], middle[1] + 0.6 * size * text.count("\n")
        self.write(x, last, text, size, ha="center", weight=weight, bbox=box)

    def name(self, dots: Circles, at: int, name: str, bold: bool = False) -> None:
        """Write a name on a pale ground beside one of the dots, if there is room."""
        text = fitted(name, NAME_ROOM)
        size = np.array([width_of(text, bold=bold) + 4, LINE])
        if spot := self.room.beside(dots, at, size):
            self.point_to(spot)
            box = {"boxstyle": "round,pad=0.08", "fc": (1, 1, 1, 0.8), "ec": "none"}
            x, y = spot.middle
            self.write(x, y, text, ha="center", weight="bold" if bold else "normal", bbox=box)

    def point_to(self, spot: Spot) -> None:
        if spot.pointer is not None:
            self.stroke([Path(spot.pointer)], INK, 0.5, z=4)

    def segments(self, ends: Any, colour: Any, width: float, z: float = 1) -> None:
        """Straight lines between pairs of points. They make one path, which keeps an SVG small."""
        codes = np.tile([Path.MOVETO, Path.LINETO], len(ends))
        self.stroke([Path(np.reshape(ends, (-1, 2)), codes)], colour, width, z)

    def write(self, x: float, y: float, text: str, size: float = SIZE, **style: Any) -> None:
        """One line of text, centred on the height y. Dollar signs stay what they are."""
        style = {"color": INK, "zorder": 5, **style}
        self.axes.text(x, y + 0.33 * size, text, size=size, parse_math=False, **style)

    def mark(self, points: Any, radii: Any, colours: Any, marker: str = "o", z: float = 3) -> None:
        x, y = np.reshape(points, (-1, 2)).T
        size = (2 * radii) ** 2 * (1 if marker in "o^v" else 0.75)
        style: dict[str, Any] = {"edgecolors": "#444444", "linewidths": 0.4, "zorder": z}
        self.axes.scatter(x, y, size, facecolors=colours, marker=marker, **style)

    def stroke(self, paths: Sequence[Path], colours: Any, width: Any, z: float = 1) -> None:
        lines = PathCollection(paths, facecolors="none", edgecolors=colours, linewidths=width)
        lines.set_zorder(z)
        self.axes.add_collection(lines, autolim=False)


class LabelRoom:
    """What is free of a frame. Each label takes the cheapest spot that is left."""

    def __init__(self, frame: Floats) -> None:
        self.frame = frame
        self.middles, self.sizes = np.zeros((0, 2)), np.zeros((0, 2))

    def claim(self, spots: Floats, size: Floats) -> None:
        self.middles = np.vstack([self.middles, spots])
        self.sizes = np.vstack([self.sizes, np.broadcast_to(size, spots.shape)])

    def take(
        self, spots: Floats, size: Floats, costs: Floats, avoid: Circles, needed: bool = False
    ) -> int | None:
        """Claim a box at one of these spots. Hiding a circle of `avoid` adds to a spot's cost."""
        outside = ((spots < size / 2) | (spots > self.frame - size / 2)).any(axis=1)
        gaps = np.maximum(np.abs(spots[:, None] - avoid.centres) - size / 2, 0)
        clear = np.hypot(gaps[..., 0], gaps[..., 1]) - avoid.radii
        hidden = np.maximum(-clear, 0) @ np.minimum(1.5, LEAST_DISC_RADIUS / avoid.radii)
        # A label near another circle might be read as that circle's, and all the more on a disc.
        confusing = (clear < 4) @ (np.minimum(avoid.radii, 4) ** 2 / 14)
        confusing += (clear < 0) @ (ON_ANOTHER_DISC * (avoid.radii >= LEAST_DISC_RADIUS))
        costs = np.where(outside | self._taken(spots, size), np.inf, costs + hidden + confusing)
        best = int(costs.argmin())
        if np.isinf(costs[best]) or (costs[best] > MOST_COST and not needed):
            return None
        self.claim(spots[[best]], size)
        return best

    def beside(self, circles: Circles, at: int, size: Floats, needed: bool = False) -> Spot | None:
        """A spot beside a dot, or across the top or the bottom of a disc; else further off."""
        centre, radius = circles.centres[at], circles.radii[at]
        is_disc, far = radius >= LEAST_DISC_RADIUS, REACHES[0] < REACHES
        tips = centre + (radius + REACHES - is_disc * ~far * RIM_OVERLAP)[:, None] * WAYS
        spots = tips + np.clip(2 * WAYS, -1, 1) * size / 2
        unwanted = 5 * np.abs(WAYS[:, 0]) + WAYS[:, 1] if is_disc else np.abs(WAYS[:, 1])
        costs = REACHES / 9 + 0.1 * unwanted - 0.02 * WAYS[:, 0]
        pointers = np.linspace(centre + radius * WAYS, tips, POINTER_DOTS, axis=1)
        costs[far & self._taken(pointers, DOT).any(axis=1)] = np.inf
        best = self.take(spots, size, costs, circles.without(at), needed)
        if best is None:
            return None
        if not far[best]:
            return Spot(spots[best])
        self.claim(pointers[best], DOT)
        return Spot(spots[best], pointers[best, [0, -1]])

    def upon(self, discs: Circles, at: int, size: Floats, needed: bool = False) -> Spot | None:
        """A spot on a disc, best its middle, if that is clear of the others; else one beside it."""
        spots = discs.centres[at] + discs.radii[at] * np.array([[0, 0], [0, -0.7], [0, 0.7]])
        costs = size[0] / discs.radii[at] + np.array([-3, 4, 4])  # it may overhang, a little
        best = self.take(spots, size, costs, discs.without(at))
        return self.beside(discs, at, size, needed) if best is None else Spot(spots[best])

    def _taken(self, spots: Floats, size: Floats) -> Flags:
        """Whether a box of this size at each of these spots would overlap one that is claimed."""
        (x, y), (across, down) = self.middles.T, (size + self.sizes).T / 2
        within = (np.abs(spots[..., :1] - x) < across) & (np.abs(spots[..., 1:] - y) < down)
        return np.any(within, axis=-1)
