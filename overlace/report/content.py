"""What the page holds: entities, links, groups and sections, as JSON for its script."""

from __future__ import annotations

import base64
import gzip
import json
from collections.abc import Sequence
from typing import Any

import numpy as np
import pandas as pd

from ..analyses.groups import shown_names
from ..analyses.reports.sections import MOST_ROWS, Family, Link, Section, Table
from ..analytics._util.arrays import Flags, Floats, Ints, Rows, inverse, marked
from ..analytics.core.computed_groups import ComputedGroups
from ..analytics.core.network import Network
from ..analytics.core.two_mode import AnyNetwork
from ..plotting import draw
from .maps import map_of

__all__ = ["key_of", "packed_content"]

MOST_BYTES = 9_000_000  # of packed content; past that, the least connected entities are left out
MOST_NAMED = 40_000  # groups of one kind; the script names later ones after their members
DIGITS = 4
PIXELS_AN_INCH = 118


def key_of(section: Section) -> str:
    """A section's part of an address."""
    return section.title.lower().replace(" ", "-")


def packed_content(
    name: str, network: AnyNetwork, sections: Sequence[Section], show: Sequence[str]
) -> str:
    """Compressed JSON, in letters that mean nothing to HTML."""
    families = [section.family for section in sections if section.family]
    families = [f._replace(properties=f.properties.filter([*f.terms, *show])) for f in families]
    bridged = {section.bridges for section in sections}
    with_groups = [family for family in families if family.groups.n_memberships]
    mapped = with_groups[:1] + [family for family in with_groups[1:] if family.always_mapped]
    maps = {family.noun: map_of(network, family.groups) for family in mapped}
    pictures = [[_picture(*picture) for picture in section.pictures] for section in sections]
    one_mode = network.positive if isinstance(network, Network) else None
    connections = one_mode.degrees if one_mode else network.groups.sizes()  # type: ignore[union-attr]
    busiest, count = np.argsort(-connections, kind="stable"), network.n_entities
    while True:
        kept = _Selection(marked(busiest[:count], network.n_entities), families)
        content = {
            "name": name,
            **_entities(network, kept),
            "links": one_mode and _links(one_mode, kept),
            "families": [_family(f, kept, f.noun in bridged, maps.get(f.noun)) for f in families],
            "sections": [_section(*pair, kept) for pair in zip(sections, pictures, strict=True)],
        }
        text = json.dumps(content, separators=(",", ":"), allow_nan=False)
        packed = base64.b64encode(gzip.compress(text.encode(), 6, mtime=0)).decode()
        if len(packed) <= MOST_BYTES or count <= 1:
            return packed
        count = int(0.85 * count * MOST_BYTES / len(packed))


class _Selection:
    """The entities and groups that the page holds, and the position of each there, or -1."""

    def __init__(self, entities: Flags, families: Sequence[Family]) -> None:
        # The members of a group go side by side, which makes the steps between positions small.
        homes = np.full(len(entities), len(entities))
        for family in families[:1]:
            homes[family.groups.members.items[::-1]] = family.groups.members.owners()[::-1]
        order = np.lexsort([homes, ~entities])
        self.entities = order[: entities.sum()]
        self.places = {"entity": np.where(entities, inverse(order), -1)}
        self.groups: dict[str, Flags] = {}
        for family in families:
            members = family.groups.members
            held = (members.where(entities[members.items]).sizes() > 0) | entities.all()
            self.groups[family.noun] = held
            self.places[family.noun] = np.where(held, np.cumsum(held) - 1, -1)

    def encode(self, value: Any) -> Any:
        """A table's cell, or a piece of a sentence. A link to what is left out becomes text."""
        if isinstance(value, Link):
            place = int(self.places[value.noun][value.position])
            if place < 0:
                return value.text
            return (
                {"entity": place}
                if value.noun == "entity"
                else {"noun": value.noun, "group": place}
            )
        if isinstance(value, list | tuple):
            return [self.encode(part) for part in value]
        return _plain(value)


def _plain(value: Any) -> Any:
    if pd.api.types.is_scalar(value) and pd.isna(value):
        return None
    if isinstance(value, np.number | np.bool_):
        value = value.item()
    if isinstance(value, float) and np.isfinite(value):
        return float(f"{value:.9g}")
    exact = isinstance(value, int) and abs(value) < 2**53  # JavaScript rounds larger integers
    return value if exact else str(value)


def _rounded(values: Floats) -> list[float | None]:
    """A few significant digits, which is all that a page shows and compresses far better."""
    distinct, places = np.unique(values, return_inverse=True)
    short = [float(f"{value:.{DIGITS}g}") if np.isfinite(value) else None for value in distinct]
    return np.array(short, object)[places].tolist()


def _column(title: str, values: pd.Series, about: str | None = None) -> dict[str, Any]:
    """Only what Overlace measured, which has `about`, is rounded."""
    if about and values.dtype == float:
        cells = _rounded(values.to_numpy())
    else:
        cells = [_plain(value) for value in values.tolist()]
    return {"title": title.replace("_", " "), "about": about, "values": cells}


def _rows(owners: Ints, items: Ints, n_rows: int) -> tuple[dict[str, Any], Ints]:
    """Ragged rows as `Rows.unpack` in data.js reads them, and the order that the pairs take."""
    order = np.lexsort([items, owners])
    rows = Rows.from_pairs(owners, items, n_rows)
    steps, starts = np.diff(rows.items, prepend=0), rows.offsets[:-1][rows.sizes() > 0]
    steps[starts] = np.diff(rows.items[starts], prepend=0)
    return {"sizes": rows.sizes().tolist(), "steps": steps.tolist()}, order


def _entities(network: AnyNetwork, kept: _Selection) -> dict[str, Any]:
    names, ids = shown_names(network, kept.entities).tolist(), network.ids[kept.entities].tolist()
    texts = list(map(str, ids))
    if len(set(texts)) < len(texts):  # the number 1 and the text "1" need two addresses
        texts = list(map(repr, ids))
    return {"total": network.n_entities, "names": names, "ids": None if texts == names else texts}


def _links(network: Network, kept: _Selection) -> dict[str, Any]:
    ends = kept.places["entity"][np.array([network.sources, network.targets])]
    inside = np.flatnonzero((ends >= 0).all(axis=0))
    lower, higher = np.sort(ends[:, inside], axis=0)
    rows, order = _rows(lower, higher, len(kept.entities))
    shown = network.link_attributes.filter(["weight", "time"]).take(inside[order])
    if "time" in shown and shown["time"].dtype.kind == "M":
        shown["time"] = shown["time"].astype("str")  # which leaves out the hour if all are midnight
    present = np.bincount(ends[:, inside].ravel(), minlength=len(kept.entities))
    absent = network.degrees[kept.entities] - present
    return {
        **rows,
        "total": network.n_links,
        "absent": absent.tolist() if absent.any() else None,
        "columns": [_column(title, values) for title, values in shown.items()],
    }


def _family(
    family: Family, kept: _Selection, bridged: bool, layout: pd.DataFrame | None
) -> dict[str, Any]:
    groups, held = family.groups.positive, kept.groups[family.noun]
    items = kept.places["entity"][groups.members.items]
    inside = np.flatnonzero(items >= 0)
    owners = kept.places[family.noun][groups.members.owners()[inside]]
    members, order = _rows(owners, items[inside], int(held.sum()))
    absent = groups.members.sizes()[held] - members["sizes"]
    named = np.ones(groups.n_groups, bool)
    if isinstance(groups, ComputedGroups):
        named[MOST_NAMED:] = False
        if groups.annotations is not None:
            named |= groups.group_ids.isin(groups.annotations.index)
    return {
        "noun": family.noun,
        "meaning": family.meaning,
        "leader": family.leader,
        "ordered": family.ordered,
        "total": groups.n_groups,
        "names": groups.group_names.where(named, "")[held].tolist(),
        "ids": groups.group_ids.astype("str").where(named, "")[held].tolist(),
        "members": members,
        "absent": absent.tolist() if absent.any() else None,
        "leads": groups.leads[inside[order]].astype(int).tolist() if family.leader else None,
        "scores": _rounded(groups.bridge_scores[kept.entities]) if bridged else None,
        "columns": [
            _column(str(title), values[held], family.terms.get(title))
            for title, values in family.properties.items()
        ],
        "map": None if layout is None else _map(layout, held, kept.places[family.noun]),
    }


def _map(layout: pd.DataFrame, held: Flags, places: Ints) -> dict[str, Any]:
    layout = layout[held[: len(layout)]]
    pairs = layout["nearest"].explode().dropna().astype(int)
    ends = np.unique(np.sort(places[np.column_stack([pairs.index, pairs])], axis=1), axis=0)
    return {
        **{key: layout[key].round(1).tolist() for key in ("x", "y", "radii")},
        "connections": ends[ends[:, 0] >= 0].tolist(),
    }


def _picture(result: Any, view: str) -> dict[str, Any]:
    figure = draw(result, view=view)
    return {
        "svg": figure.to_bytes("svg").decode(),
        "width": round(figure.get_figwidth() * PIXELS_AN_INCH),
        "caption": str(figure.get_label()) or f"Charts of the {view}",
    }


def _table(table: Table, kept: _Selection) -> dict[str, Any]:
    frame, total = table.frame.head(MOST_ROWS), table.total or len(table.frame)
    cut = f"Only the first {len(frame):,} of {total:,} rows are here."
    return {
        "title": table.title,
        "columns": [
            {"title": key.replace("_", " "), "about": table.terms.get(key)} for key in frame
        ],
        "rows": kept.encode(frame.astype(object).to_numpy().tolist()),
        "cut": total > len(frame) and cut,
    }


def _section(section: Section, pictures: list[dict[str, Any]], kept: _Selection) -> dict[str, Any]:
    return {
        "key": key_of(section),
        "title": section.title,
        "findings": kept.encode(section.pieces()),
        "meaning": section.meaning,
        "family": section.family and section.family.noun,
        "bridges": section.bridges,
        "pictures": pictures,
        "tables": [_table(table, kept) for table in section.tables],
    }
