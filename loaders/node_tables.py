"""Node tables, which add names, attributes and nodes that have no links."""

from __future__ import annotations

import re
from dataclasses import replace

import pandas as pd

from ..analytics.errors import InputError
from ..analytics.result import counted
from .columns import first_of, key, listed
from .draft import Draft
from .grid import Grid
from .tables import Table, without_titles
from .values import blank, coded_ids, refuse, shown

__all__ = ["has_id", "keyed", "with_groups", "with_nodes"]

_IDS = ("id", "nodeid", "node", "key", "entity", "group", "name", "label")


def has_id(row: list[str]) -> bool:
    return first_of(row, _IDS[:3]) is not None


def keyed(table: Table, position: int, *, as_text: bool = False) -> pd.DataFrame:
    """The table's other columns, indexed by the ids in this one."""
    column = table.columns[position]
    codes, ids = coded_ids(column, as_text=as_text or table.from_file)
    attributes = table.attributes([position]).reindex(range(len(column)))
    if len(ids) < len(codes):
        again = pd.Series(codes).duplicated().to_numpy()
        same = attributes.astype("str").set_index(codes).reset_index(names=[0]).duplicated()
        refuse(column, again & ~same, "which an earlier row describes differently. Remove one.")
        attributes = attributes.loc[~again]
    shown_as = first_of(list(attributes.columns), ["name", "label"])
    if shown_as is not None:
        attributes = attributes.rename(columns={attributes.columns[shown_as]: "name"})
    return attributes.set_axis(ids)


def _headed(grid: Grid, known: pd.Index) -> Table:
    grid = without_titles(grid, has_id) if grid.widths.max() > 1 else grid
    first = grid.row(0)
    return Table.of_grid(grid, headed=has_id(first) or first[0] not in known.astype("str"))


def _id_column(table: Table, known: pd.Index) -> int:
    """Of the first column and those headed like ids, the one that holds most of the known ids."""
    keys = [key(heading) for heading in table.headings]
    places = [place for word in _IDS for place, found in enumerate(keys) if found == word]
    texts = known.astype("str")
    best, most = (places or [0])[0], 0
    for place in dict.fromkeys([*places, 0]):
        column = table.columns[place]
        if column.dtype.kind == "f" and (column.dropna() % 1 != 0).any():
            continue
        ids = coded_ids(column[~blank(column)], as_text=False)[1]
        alike = ids.dtype == known.dtype
        found = (
            (ids if alike else ids.astype("str")).unique().get_indexer(known if alike else texts)
        )
        if (count := int((found >= 0).sum())) > most:
            best, most = place, count
        if most == len(known):
            return best
    if not most:
        raise InputError(
            f"none of its columns ({listed(table.headings)}) holds the network's ids, such as "
            f"{shown(known[0])}. Head the column that should with `id`."
        )
    return best


def _described(source: Table | Grid, known: pd.Index, *, as_text: bool) -> pd.DataFrame:
    table = _headed(source, known) if isinstance(source, Grid) else source
    if not table.columns:
        raise InputError("a node table needs a column of ids.")
    described = keyed(table, _id_column(table, known), as_text=as_text)
    if table.from_file and known.dtype != "str" and len(known):
        own = dict(zip(known.astype("str"), known.tolist(), strict=True))
        whole = re.compile(r"-?(0|[1-9][0-9]{0,17})").fullmatch
        ids = [own.get(text, int(text) if whole(text) else text) for text in described.index]
        return described.set_axis(pd.Index(ids))
    return described


def _joined(nodes: pd.DataFrame, described: pd.DataFrame) -> pd.DataFrame:
    """The nodes in their places and then the new ones. The table's columns replace namesakes."""
    old, new = nodes.index, described.index
    if old.dtype != new.dtype:
        old, new = old.astype(object), new.astype(object)
    ids = old.append(new[old.get_indexer(new) < 0])
    columns = {}
    for table, index in ((nodes, old), (described, new)):
        places = index.get_indexer(ids)
        for name, column in table.items():
            exact = column.astype(object) if column.dtype.kind in "iub" and -1 in places else column
            columns[name] = exact.array.take(places, allow_fill=True)
    return pd.DataFrame(columns, index=ids)


def with_nodes(draft: Draft, source: Table | Grid, *, as_text: bool, alone: bool) -> Draft:
    """Describe the entities. A table that comes `alone` may list the groups as well."""
    known = draft.entities.index
    described = _described(source, known, as_text=as_text)
    if alone and draft.groups is not None and len(groups := draft.groups.index):
        is_group = groups.get_indexer(described.index) >= 0
        if is_group.sum() == len(groups) and (known.get_indexer(groups) < 0).all():
            draft = replace(draft, groups=_joined(draft.groups, described.loc[is_group]))
            described = described.loc[~is_group]
    entities = _joined(draft.entities, described)
    return replace(draft, entities=entities).noting(*_left_out(entities, described, "entity"))


def with_groups(draft: Draft, source: Table | Grid, *, as_text: bool) -> Draft:
    if draft.groups is None:
        raise InputError(
            "the option groups= is for a two-mode network. Give two_mode=True, or use nodes=."
        )
    described = _described(source, draft.groups.index, as_text=as_text)
    groups = _joined(draft.groups, described)
    return replace(draft, groups=groups).noting(*_left_out(groups, described, "group"))


def _left_out(nodes: pd.DataFrame, described: pd.DataFrame, noun: str) -> list[str]:
    absent = len(nodes) - len(described)
    return [f"{counted(absent, noun)} not in the node table"] if absent else []
