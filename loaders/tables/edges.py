"""Links or memberships from a table whose layout is known, with their weights and times.

An end of a row may hold no name, one or several.
"""

import re
from collections.abc import Sequence
from dataclasses import replace
from typing import Any, NamedTuple

import numpy as np
import pandas as pd

from ...analytics._util.arrays import Flags, Ints, Rows, link_keys, marked, offsets_of, pair_keys
from ...analytics.core.errors import InputError, option
from ...analytics.core.links.totals import DATE_LISTS
from ...analytics.core.result import counted
from ..draft import Draft, ReadOptions
from . import cells
from . import headings as words
from .cells import encode_ids, is_blank, is_numeric, literal, narrow_type, quote, refuse_cells
from .header import InputTable
from .headings import find_heading, find_role, heading_key

AFTER_INITIALS = r"(?<=\.), (?!Jr\.|Sr\.|I+\b)"  # as in `Lee J., Okafor N.`
# What programs write for no value, and what lists hold in place of a name. Each would be a hub.
_NO_VALUE = ["NA", "N/A", "n/a", "NaN", "nan", "NULL", "null", "None", "none", "-", "?"]
_NO_MEMBER = re.compile(r"(?i)\[(no author \w+ available|anonymous)\]|others|et al\.?|(?-i:None)")

Sides = tuple[list[int], list[int]]  # the positions of the columns that give each end its names


class End(NamedTuple):
    """Distinct ids, and the positions among them that each row names."""

    ids: pd.Index
    codes: Ints  # row after row
    sizes: Ints  # how many of those each row has
    splittable: bool = False  # the ids are text, and the cells were not lists already


def _read_ends(
    table: InputTable, sides: Sides, options: ReadOptions
) -> tuple[list[End], list[str]]:
    """The two ends, each from one column or several, and warnings on cells that list names."""
    ends = [_encode(table, columns, options.missing) for columns in sides]
    ours = table.headings[:2] in (["source", "target"], ["entity", "group"])
    if ours and options.has_companion and options.split is None:
        return ends, []  # `export` leaves a node table beside names that could be misread
    if options.missing is None and (mark := _mark_of_nobody(ends, table.from_file)):
        ends = [_encode(table, columns, mark) for columns in sides]
    headings = [table.headings[side[0]] for side in sides]
    promised = [
        table.lists_members(side[0]) or table.keys[side[0]] in (*words.FRIENDS, "recipients")
        for side in sides
    ]
    chosen, warnings = [end.splittable and options.split is not False for end in ends], []
    if isinstance(options.split, str):
        # The mark may also be part of names at the other end, such as a group's title.
        mark = re.escape(options.split)
        holds_mark = (end.splittable and end.ids.str.contains(mark).any() for end in ends)
        if any(promised):
            chosen = [chosen[n] and promised[n] for n in (0, 1)]
        elif options.two_mode and all(holds_mark):
            chosen = [True, False]
            warnings.append(f"Only {quote(headings[0])} is split, and not {quote(headings[1])}.")
    whole = [end.ids for end in ends if end.ids.dtype == "str"]
    for n in np.flatnonzero(chosen):
        lists, doubts = _lists_in(ends[n].ids, whole, headings[n], options.split, promised[n])
        ends[n] = ends[n] if lists is None else _expand(ends[n], lists, table, headings[n])
        warnings += doubts
    return ends, warnings


def pair_up(first: End, second: End) -> tuple[Ints | None, Ints, Ints]:
    """Each name at one end of a row with each at the other: the rows, and the two codes.

    The rows are None where each gives exactly one pair.
    """
    if (first.sizes == 1).all() and (second.sizes == 1).all():
        return None, first.codes, second.codes
    counts = first.sizes * second.sizes
    rows = np.repeat(np.arange(len(counts)), counts)
    across, down = np.divmod(np.arange(len(rows)) - offsets_of(counts)[rows], second.sizes[rows])
    sources = first.codes[offsets_of(first.sizes)[rows] + across]
    return rows, sources, second.codes[offsets_of(second.sizes)[rows] + down]


def could_be_misread(ids: pd.Index) -> bool:
    """Whether any of these ids could be taken for a list of names, or for nobody."""
    text = ids if ids.dtype == "str" else ids[[isinstance(it, str) for it in ids]].astype("str")
    return bool(text.isin(_NO_VALUE).any() or text.str.contains(r"[;|,]|^\[").any())


def pieces(cell: str, pattern: str) -> list[str]:
    return [piece.strip() for piece in re.split(pattern, cell) if piece.strip()]


def _encode(table: InputTable, positions: Sequence[int], missing: str | None) -> End:
    columns = [narrow_type(table.columns[position]) for position in positions]
    count = len(columns[0])
    if len({column.dtype for column in columns}) > 1:
        columns = [column.astype(object) for column in columns]
    cells = pd.concat(columns) if len(columns) > 1 else columns[0]
    rows, listed = np.tile(np.arange(count), len(columns)), False
    if cells.dtype.kind == "O" and cells.dtype != "str":
        values = cells.astype(object).reset_index(drop=True)
        if listed := any(isinstance(value, list | set | np.ndarray) for value in values):
            values = values.explode()
            rows, cells = rows[values.index], values.set_axis(cells.index[values.index])
    if missing:
        cells = cells.mask(cells == missing)
    codes, ids = encode_ids(cells, as_text=table.from_file, optional=True)
    rows, codes = rows[codes >= 0], codes[codes >= 0]
    if len(columns) > 1:
        codes = codes[np.argsort(rows, kind="stable")]
    splittable = ids.dtype == "str" and not listed and not ids.str.isdecimal().all()
    return End(ids, codes, np.bincount(rows, minlength=count), splittable)


def _mark_of_nobody(ends: list[End], from_file: bool) -> str | None:
    """NA or the like, if every other id is a number. Among names, ask if it would be a hub."""
    for end in (end for end in ends if end.splittable):
        texts = end.ids[~end.ids.str.isdecimal()]
        if len(texts) == 1 and len(end.ids) > 3 and texts[0] in _NO_VALUE:
            return texts[0]
        for code in np.flatnonzero(end.ids.isin(_NO_VALUE)) if from_file else ():
            if (rows := int((end.codes == code).sum())) > 2:
                raise InputError(
                    f"{rows:,} rows have {end.ids[code]!r} at one end. Give "
                    f"{option('missing', end.ids[code])} if it is nobody, or "
                    f"{option('missing', '')} if it is a name."
                )
    return None


def _expand(end: End, lists: list[list[Any]], table: InputTable, heading: Any) -> End:
    """Put in place of each distinct cell the names that it lists."""
    sizes = np.array([len(names) for names in lists], np.int64)
    rows = np.repeat(np.arange(len(end.sizes)), end.sizes)
    row_of = np.zeros(len(lists), np.int64)
    row_of[end.codes] = rows
    flat = np.fromiter((name for names in lists for name in names), object, sizes.sum())
    places = table.columns[0].index[np.repeat(row_of, sizes)]
    codes, ids = encode_ids(pd.Series(flat, places, object, heading), as_text=table.from_file)
    listed = Rows(offsets_of(sizes), codes).take(end.codes)
    return End(ids, listed.items, np.bincount(rows[listed.owners()], minlength=len(end.sizes)))


def _lists_in(
    cells: pd.Index, whole: list[pd.Index], heading: Any, split: str | bool | None, promised: bool
) -> tuple[list[list[Any]] | None, list[str]]:
    """The names that each distinct cell lists, or None if each is one name; and warnings.

    `whole` has the cells of both ends, and `promised` says that the heading is that of a list.
    """
    if isinstance(split, str):
        return [pieces(cell, re.escape(split)) for cell in cells.tolist()], []
    if cells[0].startswith("["):
        lists = [literal(cell) for cell in cells.tolist()]
        if None not in lists:
            return [names or [] for names in lists], []
    if not promised:
        mark, warnings = _find_separator(cells, whole, heading)
        return [pieces(it, re.escape(mark)) for it in cells.tolist()] if mark else None, warnings
    patterns = [";", r"\|", " and "] if str(heading).lower() == "authors" else [";", r"\|"]
    pattern = next((it for it in patterns if cells.str.contains(it).any()), ",")
    if pattern == "," and len(commas := cells[cells.str.contains(",")]):
        if 2 * commas.str.endswith(".").sum() > len(commas):
            pattern = AFTER_INITIALS
        elif not _find_separator(cells, whole, heading)[0]:
            raise InputError(f"column {quote(heading)} has {quote(commas[0])}. {_choice(',')}")
    listed = [literal(cell) or pieces(cell, pattern) for cell in cells.tolist()]
    nobody = {it for names in listed for it in map(str, names) if _NO_MEMBER.fullmatch(it)}
    warnings = [f"{quote(name)} is taken to be nobody." for name in sorted(nobody)]
    return [[it for it in names if str(it) not in nobody] for names in listed], warnings


def _choice(mark: str) -> str:
    several, one = option("split", mark), option("split", False)
    return f"Give {several} if it lists several names, or {one} if it is one."


def _find_separator(
    cells: pd.Index, whole: list[pd.Index], heading: Any
) -> tuple[str | None, list[str]]:
    """The mark that plainly parts several names in a cell, if one does; and warnings.

    It is plain when the pieces are e-mail addresses, or mostly stand alone in other cells. A
    comma is often part of a name, so it takes more to raise a doubt about one.
    """
    for mark in ";|,":
        marked = cells[cells.str.contains(mark, regex=False)]
        if not len(marked):
            continue
        parts = pd.Series(marked.str.split(mark, regex=False)).explode().astype("str").str.strip()
        counts, parts = np.bincount(parts.index), parts[parts != ""]
        distinct = pd.Index(parts.unique())
        alone = np.any([ids.get_indexer(distinct) >= 0 for ids in whole], axis=0)
        share_alone = alone.sum() / max(len(distinct), 1)
        example = f"column {quote(heading)} has {quote(marked[int(counts.argmax())])}"
        if share_alone > 0.6 or (len(distinct) and distinct.str.contains(r".@.").all()):
            whole_cells = f"give {option('split', False)} to keep them whole"
            return mark, [f"The {example}. Cells are split at {mark!r}; {whole_cells}."]
        if mark != ";" and len(marked) == len(cells) and not (np.ptp(counts) or share_alone):
            continue  # every name has the same parts, as sp|P04637|P53_HUMAN has
        recur = share_alone > 0 or len(distinct) < len(parts)
        addresses = marked.str.contains(f"@.*[{mark}].*@").any()
        if addresses or (mark != "," and recur and 20 * len(marked) >= len(cells)):
            raise InputError(f"{example}. {_choice(mark)}")
        if mark == ",":
            doubtful = share_alone > 0.4 or (recur and (counts > 2).mean() > 0.2)
        else:
            doubtful = share_alone > 0 or 100 * len(marked) >= len(cells)
        if doubtful:
            return None, [f"The {example}, which is read as one name. {_choice(mark)}"]
    return None, []


def read_links(
    table: InputTable, sides: Sides, options: ReadOptions, described: int | None = None
) -> Draft:
    """Link each name at one end of a row to each at the other. An empty end gives no link.

    The other columns describe the link, or else the end `described`, 0 or 1.
    """
    ends = [*sides[0], *sides[1]]
    roles, warnings = _link_roles(table, ends, options)
    names, doubts = _read_ends(table, sides, options)
    rows, sources, targets = pair_up(*names)
    first, second = (table.columns[side[0]] for side in sides)
    warnings += doubts + _check_empty_ends(first, second, names[0].sizes == 0, names[1].sizes == 0)

    nodes = [pd.DataFrame(index=end.ids) for end in names]
    unused = ends
    if described is not None:
        others = table.attributes([*ends, roles.get("weight")])
        nodes[described] = _describe(names[described], others)
        unused = [n for n in range(len(table.columns)) if n not in roles.values()]
    draft = Draft(entities=nodes[0], groups=nodes[1], sources=sources, targets=targets)
    if not options.two_mode:
        draft = draft.in_one_mode()
        if table.from_file:
            _check_float_ids(first, second)
        if options.two_mode is None:
            warnings += _check_modes(draft, first, second)
    if table.names:
        shown = draft.entities.index.astype("str").map(table.names)
        draft = replace(draft, entities=draft.entities.assign(name=shown))

    linking = table
    if rows is not None:  # a row that gives no link needs no weight
        kept, rows = np.unique(rows, return_inverse=True)
        linking = replace(table, columns=[column.iloc[kept] for column in table.columns])
    draft = _with_values(draft, linking, roles, options, unused, fill_weights=bool(options.weight))
    if rows is not None:
        draft = replace(draft, links=draft.links.take(rows).reset_index(drop=True), row="pair")
    if options.weight is None and not {"weight", "distance"} & {*roles}:
        draft = _weighed_by_ties(draft)
    used = {
        role: " + ".join(str(table.headings[position]) for position in side)
        for role, side in zip(draft.roles, sides, strict=True)
    }
    for copies in (n for n, word in enumerate(table.keys) if word in ("cc", "bcc")):
        if copies not in ends and not is_blank(table.columns[copies]).all():
            both = option("target", [str(second.name), str(table.headings[copies])])
            warnings.append(
                f"The names in {quote(table.headings[copies])} give no links. Give {both}."
            )
    draft = replace(draft, columns=used | dict(draft.columns))
    draft = draft.with_notes(*table.notes, *_hints(table, draft, options))
    return draft.with_warnings(*table.warnings, *warnings)


def _link_roles(
    table: InputTable, ends: Sequence[int], options: ReadOptions
) -> tuple[dict[str, int], list[str]]:
    """The columns of the weight, the time and so on, and a warning if a score is passed over."""
    wanted = options.link_columns
    found = {role: find_role(table.headings, role, choice) for role, choice in wanted.items()}
    roles = {role: position for role, position in found.items() if position is not None}
    taken = [*ends, *roles.values()]
    if len(set(taken)) < len(taken):
        raise InputError("one column is given two roles. Name a different column for each.")
    spare = [None if n in taken else heading for n, heading in enumerate(table.headings)]
    if (time := find_heading(spare, words.TIMES)) is not None and options.time is not False:
        roles.setdefault("time", time)
    if options.weight is False or "weight" in roles or "distance" in roles:
        return roles, []
    weight = find_heading(spare, words.WEIGHTS)
    if not table.headed and len(spare) > 2 and spare[2] and is_numeric(table.columns[2], 0.5):
        weight = 2
    elif weight is not None and table.keys[weight] != "weight":  # `value` may be anything
        lacking = _is_absent(table.columns[weight])
        if not is_numeric(table.columns[weight][~lacking], 0.01):
            return roles, []
        if lacking.any():
            return roles, [
                f"The column {quote(spare[weight])} is not taken as the weight, since it is empty "
                f"in {counted(lacking.sum(), 'row')} of {len(lacking):,}. Give "
                f"{option('weight', spare[weight])} to use it, with 1 for those."
            ]
    return roles if weight is None else {"weight": weight, **roles}, []


def _is_absent(column: pd.Series) -> pd.Series:
    if column.dtype == object:  # among a graph's plain values, NaN is a wrong value, not none
        return pd.Series([it is None or it is pd.NA for it in column.tolist()], column.index, bool)
    return column.isna() | column.isin(["", "-"]) if column.dtype == "str" else column.isna()


def with_link_data(
    draft: Draft, links: pd.DataFrame, options: ReadOptions, weights: Sequence[str] = ("weight",)
) -> Draft:
    """Give a graph's links their attributes. A link without a weight, among others, weighs 1."""
    found = {
        "weight": find_role(list(links.columns), "weight", options.weight, weights),
        "time": find_role(list(links.columns), "time", options.time, ["time"]),
    }
    roles = {role: position for role, position in found.items() if position is not None}
    table = InputTable([column for _, column in links.items()], decimal=options.decimal)
    return _with_values(draft, table, roles, options, (), fill_weights=True)


def _with_values(
    draft: Draft,
    table: InputTable,
    roles: dict[str, int],
    options: ReadOptions,
    unused: Sequence[int],
    *,
    fill_weights: bool,
) -> Draft:
    """Give each link its row's weight, time and attributes. A column that is empty has no role."""
    weight, time = roles.get("weight"), roles.get("time")
    links = table.attributes([*unused, weight, time], reserved=("weight", "time"))
    used = {role: n for role, n in roles.items() if not _is_absent(table.columns[n]).all()}
    if "time" in used:
        column = table.columns[used["time"]]
        links.insert(0, "time", cells.parse_times(column, table.decimal, options.day_first).array)
        for name in set(DATE_LISTS) & set(links):
            links[name] = _decode_lists(links[name].set_axis(column.index)).array
    if "weight" in used:
        column = table.columns[used["weight"]]
        if fill_weights and (lacking := _is_absent(column)).any():
            column = column.astype(object).mask(lacking, 1)
            filled = f"weight 1 for {counted(lacking.sum(), 'row')} without one"
            named = options.weight is not None  # in a graph file, 1 is what no weight means
            draft = draft.with_warnings(f"Taking {filled}.") if named else draft.with_notes(filled)
        links.insert(0, "weight", cells.parse_numbers(column, table.decimal))
    columns = {
        role: str(table.headings[n]) if role in ("weight", "time") else table.attribute_name(n)
        for role, n in used.items()
    }
    directed = "Type" in links and bool((links["Type"] == "Directed").any())  # as Gephi writes it
    return replace(draft, links=links, columns=columns, directed=draft.directed or directed)


def _decode_lists(column: pd.Series) -> pd.Series:
    """The lists that `export` writes as JSON where a format has none."""
    if narrow_type(column).dtype != "str":
        return column
    lists = column.map(literal, na_action="ignore").astype(object)
    refuse_cells(column, column.notna() & lists.isna(), "where a list such as [1, 2] is needed.")
    return lists


def _describe(end: End, attributes: pd.DataFrame) -> pd.DataFrame:
    """The rows' attributes as those of an end that has a name of its own in each row."""
    rows = np.repeat(np.arange(len(end.sizes)), end.sizes)  # a name may be `missing`, or be split
    first_mentions = np.unique(end.codes, return_index=True)[1]
    attributes = attributes.reindex(rows[first_mentions]).set_axis(end.ids)
    if (name := find_heading(list(attributes.columns), words.NAMES)) is None:
        return attributes
    return attributes.rename(columns={attributes.columns[name]: "name"})


def _hints(table: InputTable, draft: Draft, options: ReadOptions) -> list[str]:
    """Notes on options that would make use of columns which are now mere attributes."""
    links = draft.links.drop(columns=[*draft.columns.values(), "time"], errors="ignore")
    if not table.headed:
        if "weight" in links and not options.time and links["weight"].between(3e8, 3e9).all():
            return [f"the weights look like Unix times, which {option('time', 3)} would read"]
        texts = links.select_dtypes("str") if draft.groups is None and not options.type else {}
        kinds = [name for name in texts if 1 < links[name].nunique() <= 10]
        return [f"{option('type', int(name[7:]))} would give kinds of link" for name in kinds[:1]]
    if "weight" in draft.links or options.weight is False or options.distance:
        return []
    numbers = links.select_dtypes("number").filter(regex=r"(?i)^(?!.*(\b|_)id\b)")
    for name in numbers:
        if heading_key(name) in words.DISTANCES:
            return [f"{option('distance', name)} would weigh near pairs most"]
    names = list(numbers)[:1] if len(numbers.columns) < 4 else []
    return [f"{option('weight', name)} would weigh links, if more means closer" for name in names]


def _weighed_by_ties(draft: Draft) -> Draft:
    """Weigh a table of nearly all pairs, which cannot all be links, by its column of zeros."""
    numbers = draft.links.select_dtypes(["number", "bool"]).drop(columns="time", errors="ignore")
    zeros = (numbers == 0).mean()
    found = [it for it in zeros.index[zeros > 0.1] if heading_key(it) not in words.DISTANCES]
    if not found:
        return draft
    n, ends = len(draft.entities), (draft.sources, draft.targets)
    if draft.groups is None:
        pairs, keys = n * (n - 1) / 2, link_keys(*ends)[ends[0] != ends[1]]
    else:
        pairs, keys = n * len(draft.groups), pair_keys(*ends)
    name = found[0]
    choice = f"Give {option('weight', name)} if 0 there is no link, or {option('weight', False)}."
    if pairs < 6 or len(keys) < 0.9 * pairs or len(pd.unique(keys)) < 0.9 * pairs:
        if zeros[name] < 0.5 or len(keys) < 10:
            return draft
        return draft.with_warnings(f"Most rows have 0 in {quote(name)}, and are links. {choice}")
    if len(found) > 1:
        raise InputError(f"it lists all pairs, with zeros in {cells.quote_all(found)}. {choice}")
    links = draft.links.astype({name: float}).fillna({name: 0}).rename(columns={name: "weight"})
    draft = replace(draft, links=links, columns={"weight": name, **draft.columns})
    return draft.with_warnings(f"It lists all pairs, so {quote(name)} is taken as the weight.")


def _check_empty_ends(
    first: pd.Series, second: pd.Series, no_first: Flags, no_second: Flags
) -> list[str]:
    """Refuse a row of totals or a footnote, and warn of any other row with an empty end."""
    empty = no_first | no_second
    if not empty.any():
        return []
    trailing = np.logical_and.accumulate(empty[::-1])[::-1]
    set_apart = np.diff(first.index, prepend=first.index[0]) > 1
    totals = first.astype("str").str.fullmatch(r"(?i)(grand |sub)?(totals?|sum|summe|gesamt):?")
    sentences = first.astype("str").str.contains(" ", regex=False).to_numpy(bool)
    footer = trailing & (totals.to_numpy(bool) | (sentences & set_apart & (set_apart.sum() == 1)))
    problem = "and looks like a total or a note below the table. Remove it."
    refuse_cells(second, footer & no_second, problem)
    place = f"{first.index.name} {first.index[int(np.argmax(empty))]}"
    return [
        f"An end is empty in {counted(empty.sum(), 'row')}, from {place}. Any name at the other "
        "end is kept, without a link."
    ]


def _check_modes(draft: Draft, first: pd.Series, second: pd.Series) -> list[str]:
    """Say so if a one-mode reading looks like two modes, which its headings did not tell."""
    sources, targets = (marked(it, len(draft.entities)) for it in (draft.sources, draft.targets))
    if (
        (sources & targets).any()
        or len(draft.sources) < 10
        or min(sources.sum(), targets.sum()) < 3
    ):
        return []
    return [
        f"The columns {first.name!r} and {second.name!r} have no name in common. Give "
        f"{option('two_mode', True)} to read entities and their groups, or "
        f"{option('two_mode', False)}."
    ]


def _check_float_ids(first: pd.Series, second: pd.Series) -> None:
    """One column saved as 1.0, 2.0 and the other as 1, 2 would double every entity."""
    for floats, others in ((first, second), (second, first)):
        if floats.dtype == "str" and floats.head(1000).str.fullmatch(r"([0-9]+\.0)?").all():
            twice = floats.str.removesuffix(".0").isin(others.unique()) & (floats != "")
            problem = "which the other column spells without .0. Save both alike."
            refuse_cells(floats, twice, problem)
