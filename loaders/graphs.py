"""What graph files and graph objects share: nodes with keys, and links that refer to them."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field, replace
from itertools import chain
from numbers import Integral
from typing import Any

import numpy as np
import pandas as pd

from ..analytics._util.arrays import Ints
from ..analytics.core.entities import beside
from ..analytics.core.errors import InputError
from ..analytics.core.links import LinkRules
from ..analytics.core.two_mode import AnyNetwork
from .draft import Draft, ReadOptions
from .tables.cells import clean_text, encode_ids, narrow_type, refuse_cells
from .tables.edges import with_link_data
from .tables.headings import find_heading

Record = dict[Any, Any]


def frame_of(records: Sequence[Mapping[Any, Any]]) -> pd.DataFrame:
    """Records as columns of the very objects in them, with None where one lacks a value."""
    columns = {
        str(name): np.fromiter([record.get(name) for record in records], object, len(records))
        for name in dict.fromkeys(chain.from_iterable(records))
    }
    return pd.DataFrame(columns, index=pd.RangeIndex(len(records)), dtype=object)


@dataclass
class GraphRecords:
    """A graph as a file lists it. The places are numbers of lines, or of the records."""

    keys: list[Any] = field(default_factory=list)
    nodes: list[Record] = field(default_factory=list)
    node_places: list[int] = field(default_factory=list)
    sources: list[Any] = field(default_factory=list)
    targets: list[Any] = field(default_factory=list)
    links: list[Record] = field(default_factory=list)
    link_places: list[int] = field(default_factory=list)
    directed: bool = False
    units: tuple[str, str] = ("line", "line")

    def add_node(self, key: Any, attributes: Record, place: int) -> None:
        self.keys.append(key)
        self.nodes.append(attributes)
        self.node_places.append(place)

    def add_link(self, source: Any, target: Any, attributes: Record, place: int) -> None:
        self.sources.append(source)
        self.targets.append(target)
        self.links.append(attributes)
        self.link_places.append(place)

    def by_key(self, options: ReadOptions, weights: Sequence[str] = ("weight",)) -> Draft:
        """A draft whose ids are the keys as text, split if its nodes are marked as two-mode."""
        places = pd.Index(self.node_places, name=self.units[0])
        keys = pd.Series(self.keys, places, object, "id")
        codes, ids = encode_ids(keys, as_text=True)
        refuse_cells(keys, pd.Series(codes).duplicated(), "which another node has already.")
        places = pd.Index(self.link_places, name=self.units[1])
        sources, targets = (
            _positions(pd.Series(ends, places, object, role), ids)
            for role, ends in (("source", self.sources), ("target", self.targets))
        )
        nodes = frame_of(self.nodes).set_axis(ids)
        draft = Draft(entities=nodes, sources=sources, targets=targets, directed=self.directed)
        draft = with_link_data(draft, frame_of(self.links).set_axis(places), options, weights)
        return split_marked_groups(draft, options)


def _positions(ends: pd.Series, ids: pd.Index) -> Ints:
    codes, found = encode_ids(ends, as_text=True)
    positions = ids.get_indexer(found)[codes]
    refuse_cells(ends, positions < 0, "and no node has that id. Add the node, or remove the link.")
    return positions


def network_of_rows(draft: Draft, rows: pd.DataFrame, format: str, rules: LinkRules) -> AnyNetwork:
    """The network of a draft whose links have these plain values, as `weight`, `time`, `type`."""
    rows = rows.set_axis(pd.RangeIndex(1, len(rows) + 1, name="row"))
    if "type" in rows and draft.groups is not None:
        raise InputError("Only links between entities have kinds. Leave out the column `type`.")
    draft = replace(draft, types=rows.pop("type") if "type" in rows and len(rows) else None)
    return with_link_data(draft, rows, ReadOptions()).build(format, rules)


def split_marked_groups(draft: Draft, options: ReadOptions) -> Draft:
    """Split a draft by NetworkX's `bipartite` or igraph's `type`, if all its links agree."""
    for name, kinds in (("bipartite", "bif"), ("type", "b")):
        if name not in draft.entities or options.two_mode is False:
            continue
        marks = narrow_type(draft.entities[name])
        if marks.dtype.kind in kinds and marks.notna().all() and marks.isin([0, 1]).all():
            is_group = marks.to_numpy(bool)
            if options.two_mode or (is_group[draft.sources] != is_group[draft.targets]).all():
                return replace(draft, entities=draft.entities.drop(columns=name)).split(is_group)
    return draft


def by_own_key(nodes: pd.DataFrame, names: Sequence[str], *, as_text: bool = False) -> pd.DataFrame:
    """Ids from the first of these properties that every node has and no two share, if any does."""
    for name in names:
        kinds = set(map(type, nodes[name].tolist())) if name in nodes else {float}
        if all(issubclass(kind, Integral | str) for kind in kinds):
            codes, ids = encode_ids(nodes[name], as_text=as_text, optional=True)
            if np.array_equal(codes, np.arange(len(nodes))):
                return nodes.drop(columns=name).set_axis(ids)
    return nodes


def _is_serial(keys: pd.Index) -> bool:
    """Whether the keys are mere numbers, as 0, 1, 2 or yEd's n0, n0::n1."""
    if not keys.str.fullmatch(r"n?[0-9]{1,9}(::n[0-9]+)*").all():
        return False
    numbers = keys.str.replace("^n|::.*", "", regex=True).astype("int64[pyarrow]")
    return bool(numbers.max() <= 2 * len(keys))


def _use_labels(nodes: pd.DataFrame) -> pd.DataFrame:
    position = find_heading(list(nodes.columns), ["label", "name"])
    if position is None or not len(nodes):
        return nodes
    heading = nodes.columns[position]
    labels = clean_text(nodes[heading].astype("str")).replace("", None)
    if labels.isna().any() or not labels.is_unique:
        named = nodes.assign(**{heading: labels})
        return named if "name" in nodes else named.rename(columns={heading: "name"})
    rest, ids = nodes.drop(columns=heading), pd.Index(labels.array)
    if not ids.equals(nodes.index) and not _is_serial(nodes.index):
        rest = beside({"key": nodes.index.array}, rest)
    return rest.set_axis(ids)


def labels_as_ids(draft: Draft) -> Draft:
    """On each side, labels become the ids if they all differ, and the names if not."""
    return draft.on_each_side(_use_labels)
