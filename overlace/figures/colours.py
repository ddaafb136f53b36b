"""Colours and shapes for more kinds of thing than there are colours that readers can tell apart."""

from collections import Counter
from collections.abc import Sequence
from typing import Any, NamedTuple

import numpy as np
import pandas as pd

from ..analytics._util.arrays import Ints
from ..analytics._util.checks import one_of
from ..analytics.core.errors import InputError
from .sheet import Key, fitted
from .style import COLOURS

BRIDGE = COLOURS[1]
PLAIN = "#DDDDDD"
INDIGO = "#332288"  # groups get this in place of the bridges' colour
GROUP_COLOURS = (COLOURS[0], *COLOURS[2:6], INDIGO, COLOURS[6])
TOL_COLOURS = ("#999933", "#882255", "#DDCC77", "#661100", "#AA4499", "#44AA99")  # Paul Tol's
MAP_COLOURS = (*GROUP_COLOURS[:-1], *TOL_COLOURS)  # yellow is too pale for small dots
ROUTE = "#8A8A8A"
BLUES = (COLOURS[0], COLOURS[5], INDIGO)  # too alike to lie over one another
RAMP = ("#FDE725", "#5EC962", "#21918C", "#3B528B", "#440154")  # viridis, for ranges of a number
MOST_VALUES = 12  # a numeric attribute with more values is a measure, unless they repeat often
KEY_ROOM = 155.0


class Palette(NamedTuple):
    """What a picture can tell kinds apart by. A diamond always means a bridge."""

    colours: Sequence[str] = COLOURS
    markers: str = "os^v"


NODES, DOTS, IN_BOXES = Palette(), Palette(MAP_COLOURS, "o"), Palette(markers="s")
Links = tuple[Ints, Ints] | None


class Looks(NamedTuple):
    """A colour and a marker for each entity, and the legend that explains them."""

    colours: Any  # arrays of objects
    markers: Any
    keys: list[Key]


def top_colours(count: int, rest: int | None) -> list[str]:
    """The colours of the top level's groups, the same in every picture and in the report."""
    return [ROUTE if at == rest else MAP_COLOURS[at % len(MAP_COLOURS)] for at in range(count)]


def spread_colours(closeness: Any, palette: Sequence[str]) -> list[str]:
    """For each row of a square matrix, the colour that the rows close to it have used least."""
    colours: list[str] = []
    few = len(closeness) <= len(palette)  # then each has its own
    for row in closeness:
        clashes, uses = dict.fromkeys(palette, 0.0), Counter(colours)
        for colour, close in zip(colours, row, strict=False):
            clashes[colour] += close
            if colour in BLUES:
                clashes |= {blue: clashes[blue] + close / 2 for blue in BLUES if blue in clashes}
        colours.append(
            min(palette, key=lambda colour: (few and uses[colour], clashes[colour], uses[colour]))
        )
    return colours


def kind_looks(
    kinds: Ints, names: Sequence[str], drawn: Ints, palette: Palette = NODES, links: Links = None
) -> Looks:
    """A look of its own for each of the kinds that are commonest among the `drawn` entities.

    A kind of -1 is none. Kinds that `links` join get different colours where they can.
    """
    colours, markers = palette
    sizes = np.bincount(kinds + 1, minlength=len(names) + 1)[1:]
    counts = np.bincount(kinds[drawn] + 1, minlength=len(names) + 1)[1:]
    most = min(int(np.count_nonzero(counts)), len(markers) * len(colours))
    painted = np.argsort(-counts, kind="stable")[:most]
    places = np.full(len(names) + 1, most)
    places[painted] = np.arange(most)
    joined = np.zeros((most + 1, most + 1))
    if links is not None:
        joined[places[kinds[links[0]]], places[kinds[links[1]]]] = 1
    # The constant spreads the uses evenly, so that no colour runs out of shapes.
    closeness = np.maximum(joined, joined.T)[:most, :most] + 0.3
    keys, uses = [], Counter[str]()
    for kind, colour in zip(painted, spread_colours(closeness, colours), strict=True):
        if uses[colour] == len(markers):
            colour = min(colours, key=uses.__getitem__)
        text = f"{fitted(names[kind], KEY_ROOM)} ({sizes[kind]:,})"
        keys.append(Key(text, colour, markers[uses[colour]]))
        uses[colour] += 1
    return _with_others(keys, places[kinds], drawn, "others")


def attribute_looks(
    attributes: pd.DataFrame, name: str, drawn: Ints, palette: Palette = NODES, links: Links = None
) -> Looks:
    """A look for each value of an attribute, or for each fifth of the values of a measure."""
    if not len(attributes.columns):
        raise InputError(f"This network's entities have no attribute {name!r}, nor any other.")
    values = attributes[one_of("colour", name, attributes.columns)].convert_dtypes()
    is_code = values.dtype.kind in "iu" and values.nunique() <= values.count() / 10
    if values.dtype.kind not in "iuf" or values.nunique() <= MOST_VALUES or is_code:
        kinds, names = pd.factorize(values.astype("str"), sort=True)
        if names.str.fullmatch(r"[-\d.]+|True|False").all():  # a bare number would say nothing
            names = f"{name} " + names
        return kind_looks(kinds, names, drawn, palette, links)
    fifths = (values.rank(method="min") - 1) * len(RAMP) // values.count()
    spans = values.groupby(fifths).agg(["min", "max", "size"])
    keys = [
        Key(f"{name} {low:,.6g} to {high:,.6g} ({count:,})", RAMP[int(fifth)])
        for fifth, low, high, count in spans.itertuples()
    ]
    places = spans.index.get_indexer(fifths)
    return _with_others(keys, np.where(places < 0, len(keys), places), drawn, "missing")


def _with_others(keys: list[Key], places: Ints, drawn: Ints, others: str) -> Looks:
    """The looks of entities that have these places among the keys. One past the end is plain."""
    every = [*keys, Key(others, PLAIN)]
    _, colours, markers, _ = np.array(every, object)[places].T
    return Looks(colours, markers, every if len(keys) in places[drawn] else keys)
