"""What a table is, and which of its columns are the ends of links.

Options, dialects and headings decide. Values only show that a table cannot be taken as it seems,
and then we ask.
"""

import re
from collections.abc import Sequence
from dataclasses import replace
from itertools import combinations

import numpy as np
import pandas as pd

from ...analytics.core.errors import InputError, option
from ...analytics.core.result import counted
from ..draft import Draft, EndChoice, ReadOptions
from . import headings as words
from .cells import is_blank, is_numeric, overlap, quote, quote_all, refuse_cells
from .delimited import Grid
from .dialects import dialect_of, in_plain_form
from .edges import read_links
from .header import InputTable, has_header, names_ends, without_titles
from .headings import find_column, find_heading, heading_key, named_ends, numbered_columns
from .matrix import matrix_layout, read_matrix
from .neo4j import is_above_elements, read_neo4j_table
from .nodes import read_nodes_alone

_DATE = r"(1[89]|20)\d\d(\.0)?|\d{4}[./-]\d\d?([./-]\d\d?.*)?|\d\d?[./-]\d\d?[./-]\d{4}.*"
# By their `overlap`, two columns name different things below the first, and the same above this.
_APART_OVERLAP, _SAME_OVERLAP = 0.1, 0.2


def read_grid(grid: Grid, options: ReadOptions) -> Draft:
    """Rows of text as whichever they are: a link table, a matrix or a node table."""
    names = {heading_key(it) for it in options.columns if not str(it).isdecimal()}

    def is_header(row: list[str]) -> bool:
        if options.header is False or options.format == "matrix":
            return False
        if names:
            return names <= {*map(heading_key, row), *numbered_columns(row)}
        if (dialect := dialect_of(row)) and dialect.proves_header:
            return True
        return names_ends(row, grid) or is_above_elements(row, grid)

    grid = without_titles(grid, is_header)
    headed: bool | None = is_header(grid.row(0))
    if not headed and not options.columns:
        if is_contact_list(grid) and not options.header:
            options = replace(options, source=2, target=3, time=1)
        elif layout := matrix_layout(grid, options):
            return read_matrix(grid, layout, options)
    if options.header is not None:
        headed = options.header
    elif not headed:
        headed = bool(names) or has_header(grid)
    if not (headed or options.source or options.target or options.format):
        grid = _checked_without_header(grid, options)
    if headed is None:
        raise InputError(
            f"{grid.place(0)} ({quote_all(grid.row(0))}) could be a header or a link. "
            f"Give {option('header', True)} or {option('header', False)}."
        )
    if grid.widths[0] > 1 and not (headed and numbered_columns(grid.row(0))):
        problem = "and no second field. Remove it, or end it with a separator to keep the name."
        if (alone := np.diff(grid.offsets) == 1).any():
            refuse_cells(grid.column(0), alone, problem)
    return read_table(InputTable.of_grid(grid, headed=headed), options)


def is_contact_list(grid: Grid) -> bool:
    """SocioPatterns' `t i j`: times in order, in steps of 20 seconds, and then two people."""
    sample = grid.rows(0, 2000)
    if len(sample) < 5 or np.ptp(sample.widths) or sample.widths[0] not in (3, 5):
        return False
    times, first, second = (sample.column(position) for position in range(3))
    if not times.str.fullmatch("[0-9]{1,12}").all():
        return False
    steps = np.diff(times.astype("int64"))
    ticking = (steps >= 0).all() and not (steps % 20).any() and (steps > 0).sum() > 2
    return bool(ticking) and overlap(first, second) > 2 * overlap(times, first)


def _checked_without_header(grid: Grid, options: ReadOptions) -> Grid:
    """Refuse rows whose first two fields are plainly not the whole link, and warn of a doubt."""
    sample = grid.rows(0, 2000)
    if sample.widths.max() < 3:
        return grid
    lists = (
        f"Give {option('format', 'adjlist')} if the first name on a line is linked to the others, "
        f"{option('format', 'cmty')} if each line is a group, or {option('source')} and "
        f"{option('target')} for a table. Names that hold spaces need commas or tabs between them."
    )
    columns = [sample.column(position) for position in range(min(sample.widths.max(), 6))]
    spare, lengths = sample.beyond(2)[2], sample.widths
    numeric = is_numeric(spare, 0.5)
    # A weight or a remark that some rows lack makes them uneven too.
    like_names = spare.str.isdecimal().all() if numeric else lengths.max() > 3 or lengths[0] < 3
    if sample.is_ragged and like_names:
        row = int(np.argmax(lengths != lengths[0]))
        raise InputError(
            f"{grid.place(row)} has {counted(lengths[row], 'field')} where {grid.place(0)} has "
            f"{lengths[0]}. {lists}"
        )
    apart = overlap(columns[0], columns[1]) < _APART_OVERLAP
    if apart and len(columns) > 3 and min(map(overlap, columns[:2], columns[2:])) >= _SAME_OVERLAP:
        raise InputError(
            f"each name seems to take two fields, as in {quote(' '.join(grid.row(0, 4)))}. Put a "
            "comma or a tab between the two names of a link, and none inside a name."
        )
    for one, other in combinations(columns, 2) if apart and not options.two_mode else ():
        if other.nunique() > 2 and overlap(one, other) > 1 / 3:
            raise InputError(
                f"columns {one.name} and {other.name} share their values, as the two ends of "
                f"links do. Name the ends, as with {option('source', one.name)} and "
                f"{option('target', other.name)}."
            )
    named = spare[spare.isin(pd.concat(columns[:2]))]
    if not numeric and 2 * named.nunique() >= max(spare.nunique(), 1):
        raise InputError(f"line {named.index[0]} has a third name, {quote(named.iloc[0])}. {lists}")
    varied = 2 * columns[2].nunique() > max(2, len(sample) / 5) and not is_numeric(columns[2], 0.5)
    if varied and not options.columns:
        doubt = f"Column 3, with {quote(spare.iloc[0])}, is an attribute of links. {lists}"
        return replace(grid, warnings=(*grid.warnings, doubt))
    return grid


def read_table(table: InputTable, options: ReadOptions) -> Draft:
    """A table that is no matrix, as links, memberships or nodes alone."""
    table, options = in_plain_form(table, options)
    if graph := read_neo4j_table(table, options):
        return graph
    sources = _given_columns(table, "source", options.source)
    targets = _given_columns(table, "target", options.target)
    if len(sources) == 1 and not targets and table.lists_members(sources[0]):
        return _read_groups(table, sources, options)
    free = _possible_ends(table, options)
    pair = _headed_ends(table, free, options)
    if not (sources or targets or pair) and (draft := _read_lists(table, free, options)):
        return draft
    if len(table.columns) < 2:
        raise InputError(
            "a link table needs two columns, with commas, semicolons, tabs or spaces between them."
        )
    if not (sources and targets):
        given = {*sources, *targets}
        rest = [
            n for n in (pair if pair and (not given or given & {*pair}) else free) if n not in given
        ]
        if len(rest) != (1 if given else 2):
            raise _unclear_ends(table)
        sources, targets = sources or rest[:1], targets or rest[-1:]
    sides = words.membership_ends([table.headings[sources[0]], table.headings[targets[0]]])
    if sides and options.two_mode is None:
        options = replace(options, two_mode=True)
        if sides == (1, 0):  # the groups come first
            sources, targets = targets, sources
    return read_links(table, (sources, targets), options)


def _unclear_ends(table: InputTable) -> InputError:
    return InputError(
        f"it is not clear which of the columns {quote_all(table.headings)} are the two ends of a "
        f"link. Name them with {option('source')} and {option('target')}."
    )


def _given_columns(table: InputTable, role: str, wanted: EndChoice) -> list[int]:
    """The columns that an option names. `friend` stands for friend1, friend2 and so on."""
    positions = []
    for name in wanted if isinstance(wanted, tuple) else [] if wanted is None else [wanted]:
        family = numbered_columns(table.headings).get(heading_key(name))
        if family and heading_key(name) not in table.keys:
            positions += family
        else:
            positions.append(find_column(table.headings, role, name))
    return positions


def _possible_ends(table: InputTable, options: ReadOptions) -> list[int]:
    """The columns that neither an option nor their heading gives another role."""
    roles = options.link_columns.items()
    taken = [words.find_role(table.headings, role, wanted) for role, wanted in roles]
    free = [position for position in range(len(table.columns)) if position not in taken]
    if not table.headed or len(free) <= 2:
        return free

    def has_role(position: int) -> bool:
        column, word = table.columns[position], table.keys[position]
        if word in ("from", "to", "start", "end") and len(free) > 3:  # as of a term of office
            cells = column.head(200)[~is_blank(column.head(200))].astype("str")
            return bool(len(cells) and cells.str.fullmatch(_DATE).all())
        counts_rows = position == 0 and word in ("", "index", "unnamed0") and is_numeric(column)
        dated = re.search(r"(?i)[ _.](time|date|year)$", str(column.name))
        return counts_rows or bool(dated) or word in words.NO_END

    return [position for position in free if not has_role(position)]


def _headed_ends(table: InputTable, free: list[int], options: ReadOptions) -> Sequence[int] | None:
    """The two columns that are headed as ends; in a table without headings, the first two."""
    if not table.headed:
        return free[:2]
    headings = [heading if n in free else None for n, heading in enumerate(table.headings)]
    members = words.membership_ends(headings)
    if pair := named_ends(headings) or (members if options.two_mode else None):
        return pair
    if len(free) < 2 or words.numbered_names(headings):
        return None
    # Twins such as u and v, or city1 and city2, are the ends only if they come first.
    first, second = (table.keys[position] for position in free[:2])
    steps = [abs(ord(one) - ord(other)) for one, other in zip(first, second, strict=False)]
    twins = len(first) == len(second) and sum(steps) == 1
    alone = all(len(it) == 2 for it in numbered_columns(headings).values() if free[0] in it)
    return free[:2] if (twins and alone) or {*(members or ())} == {*free[:2]} else None


def _read_lists(table: InputTable, free: list[int], options: ReadOptions) -> Draft | None:
    """A table whose headings name no two ends, but members, friends or only nodes."""
    members = find_heading(table.headings, words.MEMBERS)
    if members is not None and not _counts(table, members):
        keyed = find_heading(table.headings, (*words.GROUP_IDS, *words.GROUPS, *words.NAMES))
        if keyed is None and len(free) > 2:  # the list may only describe a link between two others
            raise _unclear_ends(table)
        return _read_groups(table, [members], options)
    friends = find_heading(table.headings, words.FRIENDS)
    if friends is not None and not _counts(table, friends):
        return _read_numbered(table, "friend", [friends], free, options)
    if numbered := words.numbered_names(table.headings):
        return _read_numbered(table, *numbered, free, options)
    return None if options.two_mode else read_nodes_alone(table)


def _counts(table: InputTable, position: int) -> bool:
    """Whether a column such as `authors` only says how many there are."""
    return table.keys[position] != "members" and is_numeric(table.columns[position])


def _read_numbered(
    table: InputTable, stem: str, family: list[int], free: list[int], options: ReadOptions
) -> Draft:
    """Several names in each row: an entity's friends or groups, or a group's members."""
    others = [position for position in free if position not in family]
    if not others:
        return _read_groups(table, family, options)
    # Friends are named as the rows' owners are, be that by their id or by their name.
    names = pd.concat([table.columns[position].head(5000).astype(object) for position in family])
    shares = [overlap(names, table.columns[position]) for position in others]
    owner, recur = others[int(np.argmax(shares))], max(shares) > 0
    if stem in words.TARGETS and not recur and not words.is_heading(table.headings[owner]):
        raise _unclear_ends(table)
    column, two_mode = table.columns[owner], options.two_mode
    own_row = column.astype("str").is_unique and not is_blank(column).any()
    if stem in words.GROUPS:
        two_mode = two_mode is not False
    elif two_mode is None and stem in words.ENTITIES:
        two_mode = table.keys[owner].removesuffix("id") in words.GROUPS or not recur
    options = replace(options, two_mode=two_mode)
    if stem in words.GROUPS or not two_mode:
        return read_links(table, ([owner], family), options, 0 if own_row else None)
    if find_heading(table.headings, (*words.GROUP_IDS, *words.GROUPS)) is not None:
        return _read_groups(table, family, options)
    return read_links(table, (family, [owner]), options, 1 if own_row else None)


def _read_groups(table: InputTable, members: list[int], options: ReadOptions) -> Draft:
    """A row for each group. Its id is in a column headed as one, or else is the row's number."""
    ours = table.keys[members[0]] == "members"  # as `export` writes groups
    if ours:
        table = table.without(["size"])
        members = [table.keys.index("members")]
    spare = [None if n in members else heading for n, heading in enumerate(table.headings)]
    for heading in (*words.GROUP_IDS, *words.GROUPS, "name", "term"):
        ids = find_heading(spare, [heading])
        if ids is not None and not is_blank(table.columns[ids]).any():
            unique = table.columns[ids].astype("str").is_unique
            if unique or heading in words.GROUPS:
                break
            again = f"The column {quote(spare[ids])} repeats, and each row is taken as a group."
            table = replace(table, warnings=(*table.warnings, again))
    else:
        index, ids, unique = table.columns[0].index, len(table.columns), True
        table = table.with_column(pd.Series(np.arange(len(index)) + 1, index, name="row number"))
    if options.time is None:
        year = None if ours else find_heading(spare, words.YEARS)
        options = replace(options, time=False if year is None else year + 1)
    options = replace(options, two_mode=True, weight=options.weight or False)
    return read_links(table, (members, [ids]), options, 1 if unique else None)
