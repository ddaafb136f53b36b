"""What a table is, decided from its headings and its values. Where doubt is left, we ask."""

from __future__ import annotations

import re
from collections.abc import Sequence
from dataclasses import replace
from itertools import combinations

import numpy as np
import pandas as pd

from ...analytics.core.errors import InputError
from ..draft import Draft, EndChoice, ReadOptions
from . import headings as words
from .cells import is_blank, is_numeric, quote, refuse_cells
from .checks import MEETING, check_for_lists, overlap, spare_names
from .delimited import Grid
from .edges import TableLayout, read_links
from .header import InputTable, has_header, names_ends, without_titles
from .headings import (
    find_column,
    find_heading,
    heading_key,
    is_heading,
    membership_ends,
    named_ends,
    numbered_columns,
    quote_all,
)
from .matrix import matrix_layout, read_matrix
from .neo4j import as_plain_table, is_neo4j_header, read_neo4j_table
from .nodes import read_nodes_alone

__all__ = ["is_contact_list", "read_grid", "read_table"]

_DATE = r"(1[89]|20)\d\d(\.0)?|\d{4}[./-]\d\d?([./-]\d\d?.*)?|\d\d?[./-]\d\d?[./-]\d{4}.*"


def read_grid(grid: Grid, options: ReadOptions) -> Draft:
    """Rows of text as whichever they are: a link table, a matrix or a node table."""
    names = {
        heading_key(it) for it in options.columns if isinstance(it, str) and not it.isdecimal()
    }

    def is_header(row: list[str]) -> bool:
        if options.header is False or options.format == "matrix":
            return False
        if names:
            return names <= {*map(heading_key, row), *numbered_columns(row)}
        return names_ends(row, grid) or is_neo4j_header(row, grid)

    grid = without_titles(grid, is_header)
    headed = is_header(grid.row(0))
    if not headed and not options.columns:
        if not options.header and not options.format:
            check_for_lists(grid)
        if not is_contact_list(grid) and (layout := matrix_layout(grid, options)):
            return read_matrix(grid, layout, options)
    if options.header is not None:
        headed = options.header
    elif not headed:
        headed = bool(names) or has_header(grid)
    if grid.widths[0] > 1 and not (headed and numbered_columns(grid.row(0))):
        problem = "and no second field. Remove it, or end it with a separator to keep the name."
        if (alone := np.diff(grid.offsets) == 1).any():
            refuse_cells(grid.column(0), alone, problem)
    table = InputTable.of_grid(grid, headed=headed)
    if not headed and not options.columns and is_contact_list(grid):
        options = replace(options, source=2, target=3, time=1)
    elif not (headed or options.columns or options.format):
        table = replace(table, warnings=(*table.warnings, *spare_names(table.columns[2:])))
    return read_table(table, options)


def read_table(table: InputTable, options: ReadOptions) -> Draft:
    """A table that is no matrix, as links, memberships or nodes alone."""
    if graph := read_neo4j_table(table, options):
        return graph
    table, options = as_plain_table(table, options)
    chosen = options.source is not None or options.target is not None
    if options.target is None and (chosen or not _named_ends(table)):
        if (members := _member_column(table, options.source)) is not None:
            return read_links(*_groups_with_members(table, [members], options))
        if not chosen and (family := _numbered_names(table)):
            return read_links(*_numbered_layout(table, family, options))
        if not chosen and not options.two_mode and (nodes := read_nodes_alone(table)):
            return nodes
    if len(table.columns) < 2:
        raise InputError(
            "a link table needs two columns, with commas, semicolons, tabs or spaces between them."
        )
    sources, targets = _ends(table, options)
    two_mode = options.two_mode
    headings = [heading_key(table.headings[side[0]]) for side in (sources, targets)]
    if two_mode is None and headings == ["entity", "group"]:
        two_mode = True
    if headings[0] == "officialsymbolinteractora":
        table = _with_systematic_names(table, [*sources, *targets])
    return read_links(table, TableLayout(sources, targets, two_mode), options)


def is_contact_list(grid: Grid) -> bool:
    """SocioPatterns' `t i j`: times in order, in steps of 20 seconds, and then two people."""
    sample = grid.rows(0, 2000)
    if len(sample) < 5 or np.ptp(sample.widths) or sample.widths[0] not in (3, 5):
        return False
    if not sample.column(0).str.fullmatch("[0-9]{1,12}").all():
        return False
    steps = np.diff(sample.column(0).astype("int64"))
    ticking = (steps >= 0).all() and not (steps % 20).any() and (steps > 0).sum() > 2
    times, first, second = (sample.column(position) for position in range(3))
    return bool(ticking) and overlap(first, second) > 2 * overlap(times, first)


def _are_dates(column: pd.Series) -> bool:
    sample = column.head(200)
    sample = sample[~is_blank(sample)].astype("str")
    return bool(len(sample) and sample.str.fullmatch(_DATE).all())


def _named_ends(table: InputTable) -> tuple[int, int] | None:
    """Two columns headed as ends, unless they are the `from` and `to` of a term of office."""
    pair = named_ends(table.headings)
    if pair is None or len(table.columns) < 4 or heading_key(table.headings[pair[0]]) != "from":
        return pair
    if not all(_are_dates(table.columns[position]) for position in pair):
        return pair
    rest = [None if n in pair else heading for n, heading in enumerate(table.headings)]
    return named_ends(rest)


def _member_column(table: InputTable, source: EndChoice) -> int | None:
    """The column that lists each row's members, in a table with a row for each group."""
    if source is not None:
        chosen = _given_columns(table, "source", source)
        listing = len(chosen) == 1 and heading_key(table.headings[chosen[0]]) in words.MEMBERS
        return chosen[0] if listing else None
    position = find_heading(table.headings, words.MEMBERS)
    if position is None:
        return None
    word = heading_key(table.headings[position])
    if word in ("af", "au"):  # Web of Science's tags
        return position if find_heading(table.headings, ["ti"]) is not None else None
    is_count = word not in ("members", "authorsid") and is_numeric(table.columns[position])
    return None if is_count or _others_meet(table, [position]) else position


def _others_meet(table: InputTable, lists: Sequence[int]) -> bool:
    """Whether the first two other columns are the ends of links, which the lists only describe."""
    others = [column for position, column in enumerate(table.columns) if position not in lists]
    if len(others) < 2 or heading_key(others[0].name) in (*words.GROUP_IDS, *words.NAMES):
        return False
    first, second = (column.head(5000).astype("str") for column in others[:2])
    return overlap(first, second) >= MEETING and (first != second).mean() > 0.5


def _groups_with_members(
    table: InputTable, members: Sequence[int], options: ReadOptions
) -> tuple[InputTable, TableLayout, ReadOptions]:
    """A row for each group. Its id is in a column headed as one, or else is the row's number."""
    word = heading_key(table.headings[members[0]])
    if word == "members":  # `size` only counts them
        kept = [column for column in table.columns if heading_key(column.name) != "size"]
        members = [find_heading([column.name for column in kept], ["members"]) or 0]
        table = replace(table, columns=kept)
    spare = [None if n in members else heading for n, heading in enumerate(table.headings)]
    for heading in (*words.GROUP_IDS, *words.GROUPS, "name"):
        ids = find_heading(spare, [heading])
        if ids is not None and not is_blank(table.columns[ids]).any():
            unique = table.columns[ids].astype("str").is_unique
            if unique or heading in words.GROUPS:
                break
            again = f"The column {quote(spare[ids])} repeats, and each row is taken as a group."
            table = replace(table, warnings=(*table.warnings, again))
    else:
        index, ids, unique = table.columns[0].index, len(table.columns), True
        numbers = pd.Series(np.arange(len(index)) + 1, index, name="row number")
        table = replace(table, columns=[*table.columns, numbers])
    year = None if word == "members" else find_heading(spare, words.YEARS)
    time = options.time if options.time is not None else year is not None and year + 1
    options = replace(options, weight=options.weight or False, time=time)
    names = find_heading(spare, ["authors"]) if word == "authorsid" else None
    return table, TableLayout(members, [ids], True, 1 if unique else None, names), options


def _numbered_names(table: InputTable) -> list[int] | None:
    """Columns such as friend1, friend2 and friend3, or `friends`, if they hold names."""
    friends = find_heading(table.headings, ["friends", "neighbours", "neighbors"])
    if friends is not None and not is_numeric(table.columns[friends]):
        return [friends]
    for stem, family in numbered_columns(table.headings).items():
        values = pd.concat([table.columns[n].head(5000).astype(object) for n in family])
        others = [column for n, column in enumerate(table.columns) if n not in family]
        if stem in (*words.ENTITIES, *words.GROUPS, *words.TARGETS):
            return family
        if stem in words.WEIGHTS or _others_meet(table, family):
            continue
        numeric = is_numeric(values)  # numbers meet by chance, so ask more of them
        owners = [it for it in others[:2] if not numeric or it.astype("str").is_unique]
        if any(overlap(values, it) >= (0.5 if numeric else MEETING) for it in owners):
            return family
    return None


def _numbered_layout(
    table: InputTable, family: list[int], options: ReadOptions
) -> tuple[InputTable, TableLayout, ReadOptions]:
    """Nominations if the names recur in another column, and otherwise memberships."""
    stem = re.sub(r"\d+$", "", heading_key(table.headings[family[0]]))
    values = pd.concat([table.columns[n].head(5000).astype(object) for n in family])
    free = [n for n in _candidates(table, options) if n not in family]
    owner = max(free, key=lambda n: overlap(values, table.columns[n]), default=None)
    meets = owner is not None and overlap(values, table.columns[owner]) > 0
    if owner is None:
        return _groups_with_members(table, family, options)
    owner = owner if meets else free[0]
    if stem in words.TARGETS and not meets and not is_heading(table.headings[owner]):
        raise InputError(
            f"it is not clear whom the names in {quote(table.headings[family[0]])} are linked to. "
            f"Name the ends with source= and target=, where {stem!r} stands for all such columns."
        )
    column = table.columns[owner]
    described = 0 if column.astype("str").is_unique and not is_blank(column).any() else None
    if stem in words.GROUPS:
        return (
            table,
            TableLayout([owner], family, options.two_mode is not False, described),
            options,
        )
    two_mode = options.two_mode
    if two_mode is None and stem not in words.TARGETS:
        two_mode = heading_key(column.name).removesuffix("id") in words.GROUPS or not meets
    if not two_mode:
        return table, TableLayout([owner], family, two_mode, described), options
    if find_heading(table.headings, (*words.GROUP_IDS, *words.GROUPS)) is not None:
        return _groups_with_members(table, family, options)
    return table, TableLayout(family, [owner], True, None if described is None else 1), options


def _with_systematic_names(table: InputTable, ends: Sequence[int]) -> InputTable:
    """BioGRID writes `-` for a gene that has no symbol. Its systematic name or id stands in."""
    columns = list(table.columns)
    for position, side in zip(ends, "ab", strict=False):
        for word in ("systematicname", "biogridid"):
            other = find_heading(table.headings, [f"{word}interactor{side}"])
            if other is not None:
                stand_in = columns[other].astype("str")
                columns[position] = columns[position].mask(columns[position] == "-", stand_in)
    return replace(table, columns=columns)


def _given_columns(table: InputTable, role: str, wanted: EndChoice) -> list[int]:
    """The columns that an option names. `friend` stands for friend1, friend2 and so on."""
    positions = []
    for name in wanted if isinstance(wanted, tuple) else [] if wanted is None else [wanted]:
        family = numbered_columns(table.headings).get(heading_key(name))
        if family and find_heading(table.headings, [heading_key(name)]) is None:
            positions += family
        else:
            positions.append(find_column(table.headings, role, name))
    return positions


def _ends(table: InputTable, options: ReadOptions) -> tuple[list[int], list[int]]:
    """The columns of the two ends: as given, by their headings, or by their values."""
    sources = _given_columns(table, "source", options.source)
    targets = _given_columns(table, "target", options.target)
    if sources and targets:
        return sources, targets
    free, given = _candidates(table, options), {*sources, *targets}
    pair = _named_ends(table) or (membership_ends(table.headings) if options.two_mode else None)
    if not given and (pair := pair or _ends_by_values(table, free, options)):
        return [pair[0]], [pair[1]]
    rest = [n for n in (pair if pair and given & {*pair} else free) if n not in given]
    if given and len(rest) == 1:
        return sources or rest, targets or rest
    raise InputError(
        f"it is not clear which of the columns {quote_all(table.headings)} are the two ends of a "
        "link. Name them with source= and target=."
    )


def _candidates(table: InputTable, options: ReadOptions) -> list[int]:
    """The columns that could hold ids."""
    headings = table.headings
    given = {"weight": options.weight, "time": options.time, "type": options.type}
    taken = [find_column(headings, role, it) for role, it in given.items() if it and it is not True]
    free = [position for position in range(len(headings)) if position not in taken]
    if not table.headed or len(free) <= 2:
        return free
    if heading_key(headings[0]) in ("", "index", "unnamed0") and is_numeric(table.columns[0]):
        free = [position for position in free if position]
    other = (*words.WEIGHTS, *words.TIMES, *words.DESCRIPTIVE)
    terms = [n for n in free if heading_key(headings[n]) in ("from", "to", "start", "end")]
    terms = [n for n in terms if _are_dates(table.columns[n])]
    terms += [n for n in free if re.search(r"(?i)[ _.](time|date|year)$", str(headings[n]))]
    return [n for n in free if heading_key(headings[n]) not in other and n not in terms]


def _counts_rows(column: pd.Series) -> bool:
    sample = pd.to_numeric(column.head(1000).astype("str"), errors="coerce")
    return len(sample) > 2 and bool((sample.diff().iloc[1:] == 1).all())


def _ends_by_values(
    table: InputTable, free: list[int], options: ReadOptions
) -> tuple[int, int] | None:
    """The first two candidates, unless other columns look as much like the ends of links.

    The two ends name the same entities, so their values overlap.
    """
    columns = [table.columns[position] for position in free[:6]]
    if len(free) < 2 or any(heading_key(column.name) == "weight" for column in columns[:2]):
        return None
    if len(free) == 2 or not (table.headed or table.from_file):
        return free[0], free[1]
    numeric = [is_numeric(column) for column in columns]
    own = overlap(columns[0], columns[1])
    rivals = {
        (one, other): overlap(columns[one], columns[other])
        for one, other in list(combinations(range(len(columns) if table.headed else 3), 2))[1:]
        if (any(numeric[:2]) or not numeric[other])
        and columns[other].head(1000).astype("str").nunique() > 2
    }
    (one, other), best = max(rivals.items(), key=lambda item: item[1], default=((0, 1), 0))
    counter = _counts_rows(columns[0]) and rivals.get((1, 2), 0) >= MEETING
    if counter and table.headed and not own and not options.two_mode:
        return free[1], free[2]
    if not table.headed:  # a third column is most often a weight, which may equal ids by chance
        doubt = own < MEETING / 2 and best > 1 / 3
    else:
        doubt = counter or (best >= MEETING and best > (2 * own if numeric[other] else own / 2))
    if doubt and not options.two_mode:
        if own >= MEETING:  # the first two may be meant as well, so advise neither pair
            return None
        first, second = (quote(columns[n].name) for n in ((1, 2) if counter else (one, other)))
        raise InputError(
            f"columns {first} and {second} share their values, as the two ends of links do. "
            f"Name the ends, as with source={first} and target={second}."
        )
    if not table.headed:
        return free[0], free[1]
    flags = numeric[1] and set(columns[1].head(1000).astype("str")) <= {"0", "1"}
    meet = own >= MEETING and not options.two_mode
    only_counts = _counts_rows(columns[0]) and not own and not options.two_mode
    plain = numeric[0] == numeric[1] and not (flags or only_counts) and (all(numeric[2:]) or meet)
    return (free[0], free[1]) if plain else None
