"""A page measured in points, with a title, a caption and a legend around the drawing.

Text is measured before anything is drawn, so keeping labels apart is plain geometry.
"""

from __future__ import annotations

import re
from collections.abc import Sequence
from functools import cache
from typing import Any, NamedTuple

from matplotlib.collections import PathCollection
from matplotlib.colors import to_rgb
from matplotlib.font_manager import FontProperties
from matplotlib.path import Path
from matplotlib.textpath import text_to_path

from .style import INK, Picture

__all__ = ["LINE", "SIZE", "Key", "Sheet", "abridged", "fitted", "tint", "width_of"]

SIZE = 7.0  # of labels
LINE = 9.5  # from one line of labels to the next
CAPTION_SIZE, CAPTION_LINE = 8.0, 11.0
MARGIN = 10.0
LEAST_WIDTH = 330.0
KEY_INDENT, KEY_GAP = 11.0, 12.0
LONGEST_TEXT = 120  # characters; no label has room for more
SLACK = 1.04  # hinting can make text a little wider than its outlines


class Key(NamedTuple):
    """An entry in a legend."""

    text: str
    colour: Any
    marker: str = "o"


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
    """A group's name, cut to fit. A list loses its middle, as the end tells it from others."""
    *others, last = name[: 4 * LONGEST_TEXT].split("; ")
    shorter = ("; ".join([*others[:count], "…", last]) for count in range(len(others) - 1, 0, -1))
    whole = (text for text in [name, *shorter] if len(text) <= LONGEST_TEXT)
    return next((text for text in whole if fitted(text, room) == text), fitted(name, room))


def tint(colour: str, strength: float) -> tuple[float, ...]:
    """A colour mixed with white."""
    return tuple(1 - strength * (1 - part) for part in to_rgb(colour))


def _flowed(widths: Sequence[float], room: float) -> list[tuple[int, float]]:
    """The line of each of a row of things that wraps, and its place on that line."""
    places, line, x = [], 0, 0.0
    for width in widths:
        if x and x + width > room:
            line, x = line + 1, 0.0
        places.append((line, x))
        x += width
    return places


def _wrapped(caption: str, room: float) -> list[str]:
    words = [fitted(word, room, CAPTION_SIZE) for word in caption.split()]
    widths = [width_of(word, CAPTION_SIZE) + CAPTION_SIZE / 3 for word in words]
    lines: dict[int, list[str]] = {}
    for word, (line, _) in zip(words, _flowed(widths, room), strict=True):
        lines.setdefault(line, []).append(word)
    return [" ".join(line) for line in lines.values()]


class Sheet:
    """Room for a drawing from (0, 0) at its top left to (width, height).

    The figure's label, which `get_label()` gives, is the title and the caption.
    """

    def __init__(
        self, width: float, height: float, title: str, caption: str, keys: Sequence[Key] = ()
    ) -> None:
        room = max(width, LEAST_WIDTH)
        lines = _wrapped(caption, room)
        column = KEY_INDENT + max((width_of(key.text) for key in keys), default=0) + KEY_GAP
        places = _flowed([column] * len(keys), room + KEY_GAP)
        left, top = (width - room) / 2, -CAPTION_LINE * (len(lines) + 2)
        bottom = height + (CAPTION_LINE * (places[-1][0] + 2) if keys else 0)

        inches = (room + 2 * MARGIN) / 72, (bottom - top + 2 * MARGIN) / 72
        self.figure = Picture(figsize=inches)
        self.figure.set_label(f"{title}. {caption}")
        self.axes = self.figure.add_axes((0, 0, 1, 1))
        self.axes.set(xlim=(left - MARGIN, left + room + MARGIN))
        self.axes.set(ylim=(bottom + MARGIN, top - MARGIN))
        self.axes.set_axis_off()

        self.write(left, top + 3, title, size=10, weight="bold")
        for line, text in enumerate(lines):
            y = top + CAPTION_LINE * (line + 1.5)
            self.write(left, y, text, size=CAPTION_SIZE, color="#555555")
        for key, (line, x) in zip(keys, places, strict=True):
            y = height + CAPTION_LINE * (line + 1.5)
            self.mark([(left + x + 4, y)], 3.2, key.colour, key.marker)
            self.write(left + x + KEY_INDENT, y, key.text)

    def write(self, x: float, y: float, text: str, size: float = SIZE, **style: Any) -> None:
        """One line of text, centred on the height y. Dollar signs stay what they are."""
        style = {"color": INK, "zorder": 5, **style}
        self.axes.text(x, y + 0.33 * size, text, size=size, parse_math=False, **style)

    def mark(self, points: Any, radii: Any, colours: Any, marker: str = "o", z: float = 3) -> None:
        x, y = zip(*points, strict=True)
        size = (2 * radii) ** 2 * (1 if marker in "o^v" else 0.75)
        style: dict[str, Any] = {"edgecolors": "#444444", "linewidths": 0.4, "zorder": z}
        self.axes.scatter(x, y, size, facecolors=colours, marker=marker, **style)

    def stroke(self, paths: Sequence[Path], colours: Any, width: float, z: float = 1) -> None:
        lines = PathCollection(paths, facecolors="none", edgecolors=colours, linewidths=width)
        lines.set_zorder(z)
        self.axes.add_collection(lines, autolim=False)
