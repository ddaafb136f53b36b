"""What the page holds: entities, links, groups and sections, as JSON for its script.

Nothing that came from the user is here unless `show` names it, but for names, weights and times.
"""

import base64
import gzip
import json
from collections.abc import Sequence
from typing import Any

import numpy as np
import pandas as pd
from scipy.sparse import coo_array
from scipy.sparse.csgraph import reverse_cuthill_mckee

from ..analyses.groups import GROUP_VIEWS, share_in_words, shown_names
from ..analyses.sections import MOST_ROWS, Link, Section, Table
from ..analytics._util.arrays import Flags, Floats, Ints, Rows, inverse, marked, take_or_missing
from ..analytics.communities import Communities
from ..analytics.core.entities import beside
from ..analytics.core.network import Network
from ..analytics.core.two_mode import AnyNetwork, ComputedGroups
from ..figures.colours import DOTS, attribute_looks, top_colours
from ..figures.disclosure import checked_show, is_category, label_lines
from ..plotting import draw
from .families import Listed, drawn_plan, families_of

MOST_BYTES = 9_700_000  # of packed content; past that, the least connected entities are left out
MOST_NAMED = 20_000  # groups of one kind; the script names later ones after their members
MOST_BRIDGES = 20_000
DIGITS = 3  # as in dom.js
PIXELS_AN_INCH = 118
TITLES = {"evidence": "strength"}


def key_of(section: Section) -> str:
    """A section's part of an address."""
    return section.title.lower().replace(" ", "-")


class _Selection:
    """The entities and groups that the page holds, and the position of each there, or -1."""

    def __init__(self, network: AnyNetwork, entities: Flags, families: Sequence[Listed]) -> None:
        order = _seating(network, families)
        order = order[np.argsort(~entities[order], kind="stable")]
        self.entities = order[: entities.sum()]
        self.places = {"entity": np.where(entities, inverse(order), -1)}
        for listed in families:
            groups = listed.family.groups
            present = groups.members.where(entities[groups.members.items]).sizes()
            held = (present > 0) | entities.all()
            if isinstance(groups, Communities):
                held &= groups.is_new
            self.places[listed.key] = np.where(held, np.cumsum(held) - 1, -1)

    def encode(self, value: Any) -> Any:
        """A table's cell, or a piece of a sentence. A link to what is left out becomes text."""
        if isinstance(value, Link):
            place = int(self.places[value.noun][value.position])
            if place < 0:
                return value.text
            if value.noun == "entity":
                return {"entity": place}
            return {"family": value.noun, "group": place}
        if isinstance(value, list | tuple):
            return [self.encode(part) for part in value]
        return _plain(value)


def packed_content(
    name: str, network: AnyNetwork, sections: Sequence[Section], show: str | Sequence[str]
) -> str:
    """Compressed JSON, in letters that mean nothing to HTML."""
    show = checked_show(show, _showable(network, sections))
    families = families_of(network, sections, show)
    bridged = next((f for f in families if f.key in {s.bridges for s in sections}), None)
    found = bridged.family.groups if bridged else None
    pictures = [[_picture(*drawn, found, show) for drawn in s.pictures] for s in sections]
    one_mode = network.positive if isinstance(network, Network) else None
    connections = one_mode.degrees if one_mode else network.groups.sizes()  # type: ignore[union-attr]
    busiest, count = np.argsort(-connections, kind="stable"), network.n_entities
    while True:
        kept = _Selection(network, marked(busiest[:count], network.n_entities), families)
        content = {
            "name": name,
            **_entities(network, kept, show),
            "links": one_mode and _links(one_mode, kept, show),
            "families": [_family(families, at, kept, show) for at in range(len(families))],
            "bridges": _bridges(bridged, kept) if bridged else None,
            "sections": [_section(*p, kept, show) for p in zip(sections, pictures, strict=True)],
        }
        text = json.dumps(content, separators=(",", ":"), allow_nan=False)
        packed = base64.b64encode(gzip.compress(text.encode(), 6, mtime=0)).decode()
        if len(packed) <= MOST_BYTES or count <= 1:
            return packed
        count = int(0.85 * count * MOST_BYTES / len(packed))


def _showable(network: AnyNetwork, sections: Sequence[Section]) -> list[str]:
    names = ["id", *network.attributes, *getattr(network, "link_attributes", ())]
    for section in sections:
        if family := section.family:
            names += [name for name in family.properties if name not in family.terms]
        names += [name for t in section.tables if t.notes is not None for name in t.notes]
    return names


def _seating(network: AnyNetwork, families: Sequence[Listed]) -> Ints:
    """The entities with each group's members side by side, and among those, neighbours near.

    A drawing seats them in this order, and the small steps between positions compress well. What
    is left open goes by name, since the order of hidden ids could give them away.
    """
    kinds = [listed.family.groups for listed in families]
    homes = [level.main_positions for level in kinds if isinstance(level, Communities)]
    if not homes:
        homes = [np.full(network.n_entities, -1)]
        for members in (groups.members for groups in kinds[:1]):
            homes[0][members.items[::-1]] = members.owners()[::-1]
    places = inverse(network.names.argsort())
    if isinstance(network, Network) and network.n_links:
        at_home = homes[-1][network.sources] == homes[-1][network.targets]
        ends = places[network.sources[at_home]], places[network.targets[at_home]]
        links = coo_array((np.ones(len(ends[0])), ends), shape=(len(places), len(places)))
        places = inverse(reverse_cuthill_mckee(links.tocsr()))[places]
    return np.lexsort([places, *homes[::-1]])


def _plain(value: Any) -> Any:
    if pd.api.types.is_scalar(value) and pd.isna(value):
        return None
    if isinstance(value, np.number | np.bool_):
        value = value.item()
    if isinstance(value, float) and np.isfinite(value):
        return value
    exact = isinstance(value, int) and abs(value) < 2**53  # JavaScript rounds larger integers
    return value if exact else str(value)


def _rounded(values: Floats) -> list[float | None]:
    """Just the digits that the page shows, so that it never rounds again. They compress well."""

    def short(value: float) -> float | None:
        if not np.isfinite(value):
            return None
        return round(value) if abs(value) >= 100 else float(f"{value:.{DIGITS}g}")

    distinct, places = np.unique(values, return_inverse=True)
    return np.array(list(map(short, distinct.tolist())), object)[places].tolist()


def _column(title: str, values: pd.Series, about: str | None = None) -> dict[str, Any]:
    """What Overlace measured has `about`, and is rounded. A user's values show as they are."""
    if about and values.dtype == float:
        cells = _rounded(values.to_numpy())
    else:
        cells = [_plain(value) for value in values.tolist()]
    return {"title": title.replace("_", " "), "about": about, "exact": not about, "values": cells}


def _rows(owners: Ints, items: Ints, n_rows: int) -> tuple[dict[str, Any], Ints]:
    """Ragged rows as `Rows.unpack` in data.js reads them, and the order that the pairs take."""
    order = np.lexsort([items, owners])
    rows = Rows.from_pairs(owners, items, n_rows)
    steps, starts = np.diff(rows.items, prepend=0), rows.offsets[:-1][rows.sizes() > 0]
    steps[starts] = np.diff(rows.items[starts], prepend=0)
    return {"sizes": rows.sizes().tolist(), "steps": steps.tolist()}, order


def _entities(network: AnyNetwork, kept: _Selection, show: Sequence[str]) -> dict[str, Any]:
    names = pd.Series(shown_names(network, kept.entities))
    turns = names[names.duplicated(keep=False)].pipe(lambda some: some.groupby(some).cumcount() + 1)
    attributes = []
    for name, values in network.attributes.filter(show).items():
        column = _column(str(name), values.take(kept.entities))
        if is_category(values) or (values.dtype.kind in "iuf" and values.count()):
            looks = attribute_looks(network.attributes, name, kept.entities, DOTS)
            colours = pd.Index([key.colour for key in looks.keys])
            column["keys"] = [{"text": key.text, "colour": key.colour} for key in looks.keys]
            column["kinds"] = colours.get_indexer(looks.colours[kept.entities]).tolist()
        attributes.append(column)
    return {
        "total": network.n_entities,
        "names": names.tolist(),
        "namesakes": turns.to_dict(),  # a number for each, which tells their addresses apart
        "ids": list(map(str, network.ids[kept.entities])) if "id" in show else None,
        "attributes": attributes,
    }


def _links(network: Network, kept: _Selection, show: Sequence[str]) -> dict[str, Any]:
    ends = kept.places["entity"][np.array([network.sources, network.targets])]
    inside = np.flatnonzero((ends >= 0).all(axis=0))
    lower, higher = np.sort(ends[:, inside], axis=0)
    rows, order = _rows(lower, higher, len(kept.entities))
    kinds = network.kinds
    weights = kinds if len(kinds.columns) else network.link_attributes.filter(["weight"])
    others = network.link_attributes.filter(dict.fromkeys(["time", *show]).keys() - {"weight"})
    shown = pd.concat([weights, others.sort_index(axis=1)], axis=1).take(inside[order])
    present = np.bincount(ends[:, inside].ravel(), minlength=len(kept.entities))
    absent = network.degrees[kept.entities] - present
    # As text, times leave out the hour if all are midnight.
    columns = [(t, v.astype("str") if v.dtype.kind == "M" else v) for t, v in shown.items()]
    return {
        **rows,
        "total": network.n_links,
        "absent": absent.tolist() if absent.any() else None,
        "columns": [_column(str(title), values) | {"exact": False} for title, values in columns],
    }


def _family(families: list[Listed], at: int, kept: _Selection, show: list[str]) -> dict[str, Any]:
    listed = families[at]
    family, places = listed.family, kept.places[listed.key]
    groups, held = family.groups.positive, places >= 0
    items, owners = kept.places["entity"][groups.members.items], places[groups.members.owners()]
    inside = np.flatnonzero((items >= 0) & (owners >= 0))
    members, order = _rows(owners[inside], items[inside], int(held.sum()))
    absent = groups.members.sizes()[held] - members["sizes"]
    names, ids = groups.group_names, pd.Index([""] * groups.n_groups)
    if len(listed.fitting.columns):
        common = pd.Index(listed.fitting.iloc[:, 0].str.rpartition(" (")[0])  # without its counts
        names = names.where(common.isna(), common + " · " + names)
    if isinstance(groups, ComputedGroups):
        named = np.cumsum(held) <= MOST_NAMED
        if groups.annotations is not None:
            named |= groups.group_ids.isin(groups.annotations.index)
        names = names.where(named | isinstance(groups, Communities), "")
        ids = groups.group_ids.where(named, "")
    # A property that no term explains is a user's note.
    columns = listed.fitting.to_dict("series")
    columns |= {c: v for c, v in family.properties.items() if c in family.terms or c in show}
    content = {
        "key": listed.key,
        "noun": family.noun,
        "meaning": family.meaning,
        "leader": family.leader,
        "ordered": family.ordered,
        "holdsThings": listed.holds_things,
        "total": int(groups.is_new.sum()) if isinstance(groups, Communities) else groups.n_groups,
        "names": names[held].tolist(),
        "ids": ids[held].tolist(),
        "members": members,
        "absent": absent.tolist() if absent.any() else None,
        "leads": groups.leads[inside[order]].astype(int).tolist() if family.leader else None,
        "columns": [
            _column(TITLES.get(title, str(title)), values[held], family.terms.get(title))
            for title, values in columns.items()
        ],
        "reasons": _reasons(listed, places),
    }
    parent_places = np.zeros(1, int)  # the whole map is the parent of the top
    if isinstance(groups, Communities):
        content["main"] = take_or_missing(places, groups.main_positions[kept.entities]).tolist()
        content["rest"] = None if groups.rest is None else int(places[groups.rest])
        if groups.level:
            above = families[at - 1].key
            parent_places = kept.places[above]
            parents = groups.parents.where(parent_places[groups.parents.items] >= 0)
            content["above"] = above
            content["parents"] = parents.take(np.flatnonzero(held)).to_lists(parent_places)
        else:
            content["colours"] = np.array(top_colours(groups.n_groups, groups.rest))[held].tolist()
    # What members have in common goes above a name. Parts are only drawn inside others, unnamed.
    lines = label_lines(groups, listed.fitting) if listed.plans and family.noun != "part" else []
    labels = [[*common, name] for name, *common in lines]
    content["plans"] = {
        int(parent_places[parent]): drawn_plan(plan, labels, places)
        for parent, plan in listed.plans.items()
    }
    return content


def _reasons(listed: Listed, places: Ints) -> dict[int, list[Any]]:
    """For each group that has reasons, rows of the reason, its members and those expected."""
    rows: dict[int, list[Any]] = {}
    if (table := listed.reasons) is not None:
        owners = places[listed.family.groups.group_ids.get_indexer(table["group"])].tolist()
        cells = table["reason"], table["members"], _rounded(table["expected"].to_numpy(float))
        for owner, *row in zip(owners, *cells, strict=True):
            rows.setdefault(owner, []).append(list(map(_plain, row)))
    return rows


def _bridges(listed: Listed, kept: _Selection) -> dict[str, Any]:
    found = listed.family.groups
    assert isinstance(found, Communities)
    brokerage, places = found.brokerage, kept.places[listed.key]
    entities, ranks = brokerage.ranked()
    columns = {
        "entity": kept.places["entity"][entities],
        "rank": ranks,
        "first": places[brokerage.first[entities]],
        "second": places[brokerage.second[entities]],
        "firstLinks": brokerage.first_links[entities],
        "secondLinks": brokerage.second_links[entities],
    }
    rows = np.flatnonzero((np.array(list(columns.values())) >= 0).all(axis=0))[:MOST_BRIDGES]
    rows = rows[np.lexsort([columns["entity"][rows], ranks[rows]])]
    plain = isinstance(found.network, Network) and found.network.things is None
    return {
        "family": listed.key,
        "total": len(entities),
        "noun": "link" if plain else "tie",
        "brokerage": _rounded(brokerage.scores[entities[rows]]),
        "share": list(map(share_in_words, brokerage.share[entities[rows]])),
        **{key: values[rows].tolist() for key, values in columns.items()},
    }


def _picture(result: Any, view: str, found: Any, show: Sequence[str]) -> dict[str, Any]:
    """A picture marks the page's own bridges, or none if the page has none."""
    options: dict[str, Any] = {}
    if view in GROUP_VIEWS:
        options = {"marks": False} if found is None else {"bridges": found}
    elif view == "levels":
        options = {"show": result.attributes.filter(show).columns}
    figure = draw(result, view=view, **options)
    return {
        "svg": figure.to_bytes("svg").decode(),
        "width": round(figure.get_figwidth() * PIXELS_AN_INCH),
        "caption": str(figure.get_label()) or f"Charts of the {view}",
    }


def _table(table: Table, kept: _Selection, show: Sequence[str]) -> dict[str, Any]:
    frame, total = table.frame.head(MOST_ROWS), table.total or len(table.frame)
    if table.notes is not None:
        frame = beside(dict(frame.items()), table.notes.filter(show).head(MOST_ROWS))
    cut = f"Only the first {len(frame):,} of {total:,} rows are here."
    return {
        "title": table.title,
        "case": table.case,
        "columns": [{"title": c.replace("_", " "), "about": table.terms.get(c)} for c in frame],
        "rows": kept.encode(frame.astype(object).to_numpy().tolist()),
        "cut": total > len(frame) and cut,
    }


def _section(
    section: Section, pictures: list[dict[str, Any]], kept: _Selection, show: Sequence[str]
) -> dict[str, Any]:
    return {
        "key": key_of(section),
        "title": section.title,
        "findings": kept.encode(list(section.findings)),
        "meaning": section.meaning,
        "family": section.family and section.family.noun,
        "bridges": section.bridges is not None,
        "pictures": pictures,
        "tables": [_table(table, kept, show) for table in section.tables],
    }
