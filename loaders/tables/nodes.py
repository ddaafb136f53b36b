"""Node tables, which add names, attributes and nodes that have no links."""

import re
from dataclasses import replace
from typing import TypeAlias

import numpy as np
import pandas as pd

from ...analytics.core.errors import InputError, option
from ...analytics.core.result import counted
from ..draft import Draft, ReadOptions
from .cells import encode_ids, is_blank, is_number, quote_all, refuse_cells
from .delimited import Grid
from .dialects import in_plain_form
from .header import InputTable, without_titles
from .headings import find_heading

NodeSource: TypeAlias = InputTable | Grid | pd.DataFrame

_IDS = ("id", "nodeid", "node", "index", "key", "entity", "group", "name", "label", "title")


def has_id(row: list[str]) -> bool:
    return find_heading(row, _IDS[:3]) is not None


def indexed_by_id(table: InputTable, position: int, *, as_text: bool = False) -> pd.DataFrame:
    """The table's other columns, indexed by the ids in this one."""
    column = table.columns[position]
    codes, ids = encode_ids(column, as_text=as_text or table.from_file)
    attributes = table.attributes([position]).reindex(range(len(column)))
    if len(ids) < len(codes):
        again = pd.Series(codes).duplicated().to_numpy()
        same = attributes.astype("str").set_index(codes).reset_index(names=[0]).duplicated()
        problem = "which an earlier row describes differently. Remove one."
        refuse_cells(column, again & ~same, problem)
        attributes = attributes.loc[~again]
    shown_as = find_heading(list(attributes.columns), ["name", "label"])
    if shown_as is not None:
        attributes = attributes.rename(columns={attributes.columns[shown_as]: "name"})
    return attributes.set_axis(ids)


def read_nodes_alone(table: InputTable) -> Draft | None:
    """A node table read by itself gives entities and no links."""
    ids = find_heading(table.headings, ["id"])
    if ids is None or not table.columns[ids].is_unique:
        return None
    if len(table.columns) > 1 and find_heading(table.headings, ["label", "name"]) is None:
        raise InputError(
            f"with the columns {quote_all(table.headings)} it could be a node table or a link "
            f"table. Give it as {option('nodes')} beside the links, or name the two ends with "
            f"{option('source')} and {option('target')}."
        )
    none = np.zeros(0, np.int64)
    draft = Draft(entities=indexed_by_id(table, ids), sources=none, targets=none)
    return draft.with_notes(*table.notes, "a node table, which has no links")


def _coverage(column: pd.Series, known: pd.Index) -> int:
    """How many of the known ids a column holds."""
    if column.dtype.kind == "f" and (column.dropna() % 1 != 0).any():
        return 0
    ids = encode_ids(column[~is_blank(column)], as_text=False)[1]
    if ids.dtype != known.dtype:
        ids, known = ids.astype("str").unique(), known.astype("str")
    return int((ids.get_indexer(known) >= 0).sum())


def _id_column(table: InputTable, known: pd.Index) -> tuple[int, int]:
    """Of the columns headed like ids and the first, the one with most known ids, and how many."""
    keys = table.keys
    places = [place for word in _IDS for place, found in enumerate(keys) if found == word]
    best, most = (places or [0])[0], 0
    for place in dict.fromkeys([*places, 0] if keys else []):
        if most < len(known) and (count := _coverage(table.columns[place], known)) > most:
            best, most = place, count
    return best, most


def _table(source: NodeSource, known: pd.Index) -> InputTable:
    if isinstance(source, InputTable):
        return source
    if isinstance(source, Grid):
        grid = without_titles(source, has_id)
        first = grid.row(0)
        data = is_number(first[0]) or first[0] in known.astype("str")
        table = InputTable.of_grid(grid, headed=has_id(first) or not data)
        return in_plain_form(table, ReadOptions())[0] if ":ID" in "".join(first) else table
    table = InputTable.of_frame(source)
    if source.index.names != [None] or has_id(table.headings):
        return table
    # An index without a name may hold the ids, or only number the rows.
    place, most = _id_column(table, known)
    if table.columns and _coverage(source.index.to_series(), known) <= most:
        return table
    if most and table.columns[place].is_unique:
        raise InputError(
            f"the ids of the node table could be in its index or in {table.headings[place]!r}. "
            "Name one of them `id`."
        )
    return InputTable.of_frame(source.rename_axis("id"))


def _read_node_table(
    source: NodeSource, known: pd.Index, *, as_text: bool, only: bool
) -> pd.DataFrame:
    table = _table(source, known)
    place, most = _id_column(table, known)
    if not table.columns or (len(known) and not most and (only or not has_id(table.headings))):
        raise InputError(
            f"none of the node table's columns ({quote_all(table.headings)}) holds the network's "
            f"ids ({quote_all(known[:3].tolist())}). Head the column that should with `id`."
        )
    described = indexed_by_id(table, place, as_text=as_text)
    if table.from_file and known.dtype != "str" and len(known):  # a file for an object's own ids
        own = dict(zip(known.astype("str"), known.tolist(), strict=True))
        whole = re.compile(r"-?(0|[1-9][0-9]{0,17})").fullmatch
        ids = [own.get(text, int(text) if whole(text) else text) for text in described.index]
        return described.set_axis(pd.Index(ids))
    return described


def join_nodes(nodes: pd.DataFrame, described: pd.DataFrame) -> pd.DataFrame:
    """The nodes in their places and then the new ones. The table's columns replace namesakes."""
    old, new = nodes.index, described.index
    if old.dtype != new.dtype:
        old, new = old.astype(object), new.astype(object)
    ids = old.append(new[old.get_indexer(new) < 0])
    columns = {}
    for table, index in ((nodes, old), (described, new)):
        places = index.get_indexer(ids)
        for name, column in table.items():
            becomes_float = column.dtype.kind in "iub" and (places < 0).any()
            exact = column.astype(object) if becomes_float else column
            columns[name] = exact.array.take(places, allow_fill=True)
    return pd.DataFrame(columns, index=ids)


def with_node_tables(
    draft: Draft, sources: list[NodeSource], side: str, *, as_text: bool, alone: bool
) -> Draft:
    """Describe a side: the "entities" or the "groups". Tables that come `alone` may list both.

    Of two rows for one id in different tables, the first gives what it has.
    """
    if (nodes := getattr(draft, side)) is None:
        raise InputError(
            f"the option {option('groups')} is for a two-mode network. Give "
            f"{option('two_mode', True)}, or use {option('nodes')}."
        )
    known, only = nodes.index, len(sources) == 1
    tables = [_read_node_table(source, known, as_text=as_text, only=only) for source in sources]
    described = tables[0] if only else pd.concat([table.astype(object) for table in tables])
    if not described.index.is_unique:
        described = described.groupby(level=0, sort=False).first()
    if alone and draft.groups is not None and len(groups := draft.groups.index):
        is_group = groups.get_indexer(described.index) >= 0
        if is_group.sum() == len(groups) and (known.get_indexer(groups) < 0).all():
            draft = replace(draft, groups=join_nodes(draft.groups, described.loc[is_group]))
            described = described.loc[~is_group]
    nodes = join_nodes(nodes, described)
    if absent := len(nodes) - len(described):
        noun = "group" if side == "groups" else "entity"
        draft = draft.with_notes(f"{counted(absent, noun)} not in the node table")
    return replace(draft, **{side: nodes})
