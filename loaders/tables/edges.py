"""Links or memberships from a table whose layout is known."""

from __future__ import annotations

import re
from collections.abc import Sequence
from dataclasses import dataclass, replace
from typing import Any

import numpy as np
import pandas as pd

from ...analytics._util.arrays import Ints
from ...analytics.core.errors import InputError
from ...analytics.core.links import DATE_LISTS
from ...analytics.core.result import counted
from ..draft import ColumnChoice, Draft, ReadOptions, bare_nodes, one_mode_draft
from .cells import (
    is_blank,
    is_numeric,
    literal_list,
    narrow_type,
    parse_numbers,
    parse_times,
    quote,
    refuse_cells,
)
from .checks import check_empty_ends, check_float_ids, check_modes, remark_on_ids, ties_among_pairs
from .ends import End, pair_up, parallel_names, read_ends
from .header import InputTable
from .headings import NAMES, TIMES, WEIGHTS, find_column, find_heading, heading_key

__all__ = ["TableLayout", "find_role", "link_data", "read_links"]

_NO_SCORE = ["", "-"]


@dataclass(frozen=True)
class TableLayout:
    """Which columns of a table give the two ends of its links. All are positions."""

    sources: Sequence[int]  # or entities; several columns each give a name
    targets: Sequence[int]  # or groups
    two_mode: bool | None = None  # None reads one mode, and looks for signs of two
    described: int | None = None  # the end, 0 or 1, that other columns describe; else the link
    names: int | None = None  # lists the names of the sources, which are given by id


def read_links(table: InputTable, layout: TableLayout, options: ReadOptions) -> Draft:
    """Link each name at one end of a row to each at the other. An empty end gives no link."""
    ends = [*layout.sources, *layout.targets]
    weight, doubts = _weight_column(table, ends, options.weight)
    spare = [None if n in ends else heading for n, heading in enumerate(table.headings)]
    time = find_role(table.headings if options.time else spare, "time", options.time, TIMES)
    kind = find_role(table.headings, "type", options.type, ())
    weight = None if weight in (time, kind) and options.weight is None else weight
    taken = [position for position in (*ends, weight, time, kind) if position is not None]
    if len(set(taken)) < len(taken):
        raise InputError("one column is given two roles. Name a different column for each.")

    (first, second), warnings = read_ends(table, (layout.sources, layout.targets), options)
    plain = first.is_plain and second.is_plain
    rows, sources, targets = (None, first.codes, second.codes) if plain else pair_up(first, second)
    columns = [table.columns[side[0]] for side in (layout.sources, layout.targets)]
    if not plain:
        warnings += check_empty_ends(columns[0], columns[1], first.sizes == 0, second.sizes == 0)
    nodes = [bare_nodes(first.ids), bare_nodes(second.ids)]
    if layout.described is not None:
        others = [*ends, weight, layout.names]
        nodes[layout.described] = _describe(table, (first, second)[layout.described], others)
        ends = [n for n in range(len(table.columns)) if n not in (weight, time)]
    if layout.names is not None:
        names = parallel_names(columns[0], table.columns[layout.names])
        nodes[0]["name"] = first.ids.astype("str").map(names)

    if layout.two_mode:
        draft = Draft(entities=nodes[0], groups=nodes[1], sources=sources, targets=targets)
    else:
        draft = one_mode_draft(first.ids, second.ids, sources, targets)
        if layout.described is not None:
            described = nodes[layout.described]
            draft = replace(draft, entities=described.reindex(draft.entities.index))
        if table.from_file:
            check_float_ids(*columns)
        if layout.two_mode is None:
            warnings += check_modes(draft, *columns)
    draft = _with_data(draft, table, rows, weight, time, ends, options)
    if options.weight is None and weight is None:
        draft = _weighed_by_ties(draft)
    roles = ("entity", "group") if layout.two_mode else ("source", "target")
    used = {
        role: " + ".join(str(table.headings[position]) for position in side)
        for role, side in zip(roles, (layout.sources, layout.targets), strict=True)
    }
    if kind is not None:
        used["type"] = table.attribute_name(kind)
    draft = replace(draft, columns=used | dict(draft.columns), row="row" if plain else "pair")
    hints = _weight_hints(table, draft.links, weight) if options.weight is not False else []
    draft = draft.with_notes(*table.notes, *hints)
    draft = draft.with_warnings(*table.warnings, *doubts, *warnings, *_copies(table, ends))
    return remark_on_ids(draft) if table.from_file else draft


def find_role(
    headings: Sequence[Any], role: str, wanted: ColumnChoice, synonyms: Sequence[str]
) -> int | None:
    """The position of the column for a weight or a time, if there is one."""
    if wanted is None or wanted is True:
        return find_heading(headings, synonyms)
    return None if wanted is False else find_column(headings, role, wanted)


def link_data(
    table: InputTable,
    weight: int | None,
    time: int | None,
    options: ReadOptions,
    ends: Sequence[int] = (),
) -> tuple[pd.DataFrame, dict[str, str]]:
    """The links' attributes, and the columns that gave `weight` and `time`."""
    data = table.attributes([*ends, weight, time], reserved=("weight", "time"))
    used = {}
    if weight is not None and not is_blank(table.columns[weight]).all():
        data.insert(0, "weight", parse_numbers(table.columns[weight], table.decimal))
        used["weight"] = str(table.headings[weight])
    if time is not None and not is_blank(table.columns[time]).all():
        times = parse_times(table.columns[time], table.decimal, options.day_first)
        data.insert(len(used), "time", times.array)
        used["time"] = str(table.headings[time])
        for name in set(DATE_LISTS) & set(data):
            data[name] = _decode_lists(data[name].set_axis(table.columns[time].index)).array
    return data, used


def _decode_lists(column: pd.Series) -> pd.Series:
    """The lists that `export` writes as JSON where a format has none."""
    if narrow_type(column).dtype != "str":
        return column
    lists = column.map(literal_list, na_action="ignore").astype(object)
    refuse_cells(column, column.notna() & lists.isna(), "where a list such as [1, 2] is needed.")
    return lists


def _lacks_score(column: pd.Series) -> pd.Series:
    return column.isna() | column.isin(_NO_SCORE) if column.dtype == "str" else column.isna()


def _weight_column(
    table: InputTable, ends: Sequence[int], wanted: ColumnChoice
) -> tuple[int | None, list[str]]:
    """The column of weights, and a warning if a likely one is passed over."""
    if wanted is not None:
        return find_role(table.headings, "weight", wanted, WEIGHTS), []
    if not table.headed:
        third = len(table.columns) > 2 and 2 not in ends and is_numeric(table.columns[2], 0.5)
        return 2 if third else None, []
    spare = [None if n in ends else heading for n, heading in enumerate(table.headings)]
    weight = find_heading(spare, WEIGHTS)
    if weight is None or heading_key(spare[weight]) == "weight":
        return weight, []
    lacking = _lacks_score(table.columns[weight])
    if not is_numeric(table.columns[weight][~lacking], 0.01):
        return None, []
    if lacking.mean() <= 0.1:
        return weight, []
    heading = quote(spare[weight])
    return None, [
        f"The column {heading} is not taken as the weight, since {counted(lacking.sum(), 'row')} "
        f"of {len(lacking):,} lack it. Give weight={heading} to use it, with 1 for those."
    ]


def _with_data(
    draft: Draft,
    table: InputTable,
    rows: Ints | None,
    weight: int | None,
    time: int | None,
    unused: Sequence[int],
    options: ReadOptions,
) -> Draft:
    """Give each link the weight, time and attributes of its row. `rows` is None for one each."""
    columns = list(table.columns)
    if rows is not None:
        linking, rows = np.unique(rows, return_inverse=True)
        columns = [column.iloc[linking] for column in columns]
    if options.weight and weight is not None:
        lacking = _lacks_score(columns[weight])
        if lacking.any() and not lacking.all():
            columns[weight] = columns[weight].astype(object).mask(lacking, 1)
            draft = draft.with_warnings(f"No weight in {counted(lacking.sum(), 'row')}: 1 is used.")
    links, used = link_data(replace(table, columns=columns), weight, time, options, unused)
    directed = "Type" in links and bool((links["Type"] == "Directed").any())  # as Gephi writes it
    links = links if rows is None else links.take(rows).reset_index(drop=True)
    return replace(draft, links=links, columns=used, directed=directed)


def _weighed_by_ties(draft: Draft) -> Draft:
    """A table of all pairs is weighed by the column that has 0 for no tie, whatever its heading."""
    ties, warnings = ties_among_pairs(draft)
    if ties is not None:
        links = draft.links.astype({ties: float}).fillna({ties: 0}).rename(columns={ties: "weight"})
        draft = replace(draft, links=links, columns={"weight": ties, **draft.columns})
    return draft.with_warnings(*warnings)


def _describe(table: InputTable, end: End, used: Sequence[int | None]) -> pd.DataFrame:
    """The other columns as attributes of an end that has a name of its own in each row."""
    attributes = table.attributes(used).set_axis(end.ids[end.codes]).reindex(end.ids)
    name = find_heading(list(attributes.columns), NAMES)
    if name is None:
        return attributes
    return attributes.rename(columns={attributes.columns[name]: "name"})


def _copies(table: InputTable, ends: Sequence[int]) -> list[str]:
    """A warning where a table of e-mail has recipients in columns that give no links."""
    return [
        f"The names in column {quote(column.name)} give no links. To include them, give "
        "target= several columns."
        for position, column in enumerate(table.columns)
        if heading_key(column.name) in ("cc", "bcc")
        and position not in ends
        and not is_blank(column).all()
    ]


def _weight_hints(table: InputTable, links: pd.DataFrame, weight: int | None) -> list[str]:
    """Notes on a choice of weights that the user may not expect."""
    if "weight" not in links:
        spare = [name for name in links.select_dtypes("number") if name != "time"]
        spare = [name for name in spare if not re.search(r"(?i)(\b|_)id\b", name)]
        if weight is not None and len(links):
            return [f"column {table.headings[weight]!r} is empty, so there are no weights"]
        return (
            [f"weight={spare[0]!r} would weigh links"]
            if 0 < len(spare) < 4 and table.headed
            else []
        )
    if not table.headed and "time" not in links and links["weight"].between(3e8, 3e9).all():
        return ["the weights look like Unix times, which time=3 would read"]
    return []
