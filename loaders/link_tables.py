"""Tables with a row for each link or membership: which column plays which role."""

from __future__ import annotations

import json
from collections.abc import Sequence
from dataclasses import replace
from typing import Any

import numpy as np
import pandas as pd

from ..analytics.errors import InputError
from . import columns as words
from .columns import chosen, first_of, key, listed, named_ends
from .draft import Draft, Options, bare, from_ends
from .grid import Grid
from .matrices import matrix_layout, read_matrix
from .node_tables import keyed
from .tables import Table, has_header, without_titles
from .values import blank, coded_ids, is_number, numbers, refuse, times

__all__ = ["link_data", "read_grid", "read_table", "role_of"]


def read_grid(grid: Grid, options: Options) -> Draft:
    """Rows of text as whichever they are: a link table, a matrix or a node table."""
    given = [options.source, options.target, options.weight, options.time]
    names = {key(name) for name in given if isinstance(name, str) and not name.isdecimal()}

    def is_header(row: list[str]) -> bool:
        if options.header is False or options.format == "matrix":
            return False
        return names <= set(map(key, row)) if names else bool(named_ends(row))

    grid = without_titles(grid, is_header)
    headed = is_header(grid.row(0))
    if not headed and not any(given) and (layout := matrix_layout(grid, options)):
        return read_matrix(grid, layout, options)
    if options.header is not None:
        headed = options.header
    elif not headed:
        headed = bool(names) or has_header(grid)
    return read_table(Table.of_grid(grid, headed=headed), options)


def role_of(
    headings: Sequence[Any], role: str, wanted: str | int | None, synonyms: Sequence[str]
) -> int | None:
    """The position of the column for a weight or a time, if there is one."""
    if wanted is None or wanted is True:
        return first_of(headings, synonyms)
    return None if wanted is False else chosen(headings, role, wanted)


def link_data(
    table: Table, weight: int | None, time: int | None, ends: Sequence[int] = ()
) -> tuple[pd.DataFrame, dict[str, str]]:
    """The links' attributes, and the columns that gave `weight` and `time`."""
    data = table.attributes([*ends, weight, time], reserved=("weight", "time"))
    used = {}
    if weight is not None and not blank(table.columns[weight]).all():
        data.insert(0, "weight", numbers(table.columns[weight], table.decimal))
        used["weight"] = str(table.headings[weight])
    if time is not None and not blank(table.columns[time]).all():
        data.insert(len(used), "time", times(table.columns[time], table.decimal).array)
        used["time"] = str(table.headings[time])
    return data, used


def read_table(table: Table, options: Options) -> Draft:
    headings = table.headings
    if options.source is options.target is None and not named_ends(headings):
        if first_of(headings, ["members"]) is not None:
            return _groups_with_members(table)
        if not options.two_mode and (nodes := _nodes_alone(table)):
            return nodes
    if len(headings) < 2:
        raise InputError(
            f"a link table needs two columns, and this has only {listed(headings) or 'none'}. "
            "Separate them with commas, semicolons, tabs or spaces."
        )
    ends = _ends(table, options)
    spare = [None if position in ends else heading for position, heading in enumerate(headings)]
    time = role_of(spare if options.time is None else headings, "time", options.time, words.TIMES)
    weight = role_of(
        spare if options.weight is None else headings, "weight", options.weight, words.WEIGHTS
    )
    if not table.headed and options.weight is None and len(headings) > 2:
        weight = 2 if 2 not in (*ends, time) and _is_numeric(table.columns[2], 0.5) else None
    if len({*ends, weight, time} - {None}) < 2 + (weight is not None) + (time is not None):
        raise InputError("one column is given two roles. Name a different column for each.")
    two_mode = options.two_mode
    if two_mode is None:
        two_mode = [key(headings[end]) for end in ends] == ["entity", "group"]
    first, second = (table.columns[end] for end in ends)
    draft = from_ends(first, second, two_mode=two_mode, as_text=table.from_file)
    if (
        options.two_mode is None
        and not two_mode
        and _membership_ends(headings) in (ends, ends[::-1])
    ):
        draft = _read_as_one_mode(draft, first, second)
    links, used = link_data(table, weight, time, ends)
    roles = ("entity", "group") if two_mode else ("source", "target")
    used = {role: str(headings[end]) for role, end in zip(roles, ends, strict=True)} | used
    directed = "Type" in links and bool((links["Type"] == "Directed").any())  # as Gephi writes it
    notes = (*table.notes, *draft.notes, *_hints(table, links, weight))
    return replace(draft, links=links, columns=used, directed=directed, notes=notes)


def _read_as_one_mode(draft: Draft, first: pd.Series, second: pd.Series) -> Draft:
    """Headings such as person and board suggest two modes, where person 1 is not board 1."""
    doubt = f"and so has {first.name!r}. Give two_mode=True if they differ, or two_mode=False."
    refuse(second, np.isin(draft.targets, draft.sources), doubt)
    return draft.noting("two_mode=True would read these as memberships")


def _hints(table: Table, links: pd.DataFrame, weight: int | None) -> list[str]:
    """Notes on a choice of weights that the user may not expect."""
    if "weight" not in links or weight is None:
        spare = [name for name in links.select_dtypes("number") if name != "time"]
        if weight is not None and len(links):
            return [f"column {table.headings[weight]!r} is empty, so there are no weights"]
        return [f"weight={spare[0]!r} would weigh links"] if spare and table.headed else []
    if not table.headed and "time" not in links and links["weight"].between(3e8, 3e9).all():
        return ["the weights look like Unix times, which time=3 would read"]
    return []


def _is_numeric(column: pd.Series, share: float = 1) -> bool:
    cells = [str(cell) for cell in column.head(1000)[~blank(column.head(1000))].tolist()]
    return bool(cells) and sum(map(is_number, cells)) >= share * len(cells)


def _ends(table: Table, options: Options) -> tuple[int, int]:
    """The columns of the two ends: as given, by their headings, or as the only two left."""
    headings = table.headings
    given = {"source": options.source, "target": options.target}
    source, target = (None if it is None else chosen(headings, n, it) for n, it in given.items())
    if source is not None and target is not None:
        return source, target
    free = _candidates(table, options)
    pair = named_ends(headings) or (_membership_ends(headings) if options.two_mode else None)
    if pair is None and source is target is None:
        pair = _first_two(table, free)
    if pair and source is target is None:
        return pair
    rest = [n for n in (pair if pair and {source, target} & {*pair} else free)]
    rest = [position for position in rest if position not in (source, target)]
    if len(rest) == 1 and (source, target) != (None, None):
        return (rest[0] if source is None else source), (rest[0] if target is None else target)
    raise InputError(
        f"it is not clear which of the columns {listed(headings)} are the two ends of a link. "
        "Name them with source= and target=."
    )


def _membership_ends(headings: Sequence[Any]) -> tuple[int, int] | None:
    plain = [key(heading).removesuffix("id") for heading in headings]
    sides = [
        [position for position, word in enumerate(plain) if word in kind]
        for kind in (words.ENTITIES, words.GROUPS)
    ]
    if len(sides[0]) == len(sides[1]) == 1:
        return sides[0][0], sides[1][0]
    return None


def _candidates(table: Table, options: Options) -> list[int]:
    """The columns that could hold ids."""
    headings = table.headings
    given = {"weight": options.weight, "time": options.time}
    taken = [chosen(headings, role, it) for role, it in given.items() if it and it is not True]
    free = [position for position in range(len(headings)) if position not in taken]
    if table.headed and len(free) > 2:
        other = (*words.WEIGHTS, *words.TIMES, *words.DESCRIPTIVE, "", "index", "unnamed0")
        return [position for position in free if key(headings[position]) not in other]
    return free


def _first_two(table: Table, free: list[int]) -> tuple[int, int] | None:
    """The first two candidates, unless a heading or a later column casts doubt on them."""
    if len(free) < 2:
        return None
    if table.headed:
        roles = [key(table.headings[position]) for position in free[:2]]
        if any(role in words.WEIGHTS[:3] for role in roles):
            return None
        if not all(_is_numeric(table.columns[position]) for position in free[2:]):
            return None
    return free[0], free[1]


def _nodes_alone(table: Table) -> Draft | None:
    """A node table read by itself gives entities and no links."""
    ids = first_of(table.headings, ["id"])
    if ids is None or not table.columns[ids].is_unique:
        return None
    if len(table.columns) > 1 and first_of(table.headings, ["label", "name"]) is None:
        raise InputError(
            f"with the columns {listed(table.headings)} it could be a node table or a link table. "
            "Pass it as nodes= beside the links, or name the two ends with source= and target=."
        )
    none = np.zeros(0, np.int64)
    draft = Draft(entities=keyed(table, ids), sources=none, targets=none)
    return draft.noting(*table.notes, "a node table, which has no links")


def _member_list(cell: Any) -> list[Any] | None:
    if not isinstance(cell, str):
        return list(cell) if pd.api.types.is_list_like(cell) else None
    if not cell.startswith("["):
        return [member for member in cell.split(";") if member.strip()] if "," not in cell else None
    try:
        return json.loads(cell)
    except (ValueError, RecursionError):
        return None


def _groups_with_members(table: Table) -> Draft:
    """A row for each group, as `TwoModeNetwork.to_frame` gives it."""
    headings = table.headings
    position = first_of(headings, ["members"])
    assert position is not None
    column = table.columns[position]
    lists = pd.Series([_member_list(cell) for cell in column.tolist()], dtype=object)
    refuse(column, lists.isna(), 'where a list such as ["Ann", "Bo"] or Ann; Bo is needed.')
    rest = [it for it in table.columns if key(it.name) not in ("members", "size")]
    ids = first_of([it.name for it in rest], ["id", *words.GROUPS, "name"])
    if ids is None:
        ids, rest = 0, [pd.Series(np.arange(len(column)) + 1, column.index), *rest]
    rows = replace(table, columns=rest)
    groups = keyed(rows, ids)
    owners = np.repeat(np.arange(len(lists)), [len(members) for members in lists])
    members = pd.Series(
        [member for row in lists for member in row], column.index[owners], object, column.name
    )
    sources, entities = coded_ids(members, as_text=table.from_file)
    targets = coded_ids(rest[ids], as_text=table.from_file)[0][owners]
    return Draft(
        entities=bare(entities),
        groups=groups,
        sources=sources,
        targets=targets,
        columns={"entity": str(column.name)},
        notes=table.notes,
    )
