"""The names at one end of a table's links: none, one or several in each row."""

from __future__ import annotations

import re
from collections.abc import Sequence
from typing import Any, NamedTuple

import numpy as np
import pandas as pd

from ...analytics._util.arrays import Ints, Rows, offsets_of
from ...analytics.core.errors import InputError, option
from ..draft import ReadOptions
from .cells import encode_ids, literal_list, narrow_type, quote
from .header import InputTable
from .headings import FRIENDS

__all__ = ["AFTER_INITIALS", "End", "could_be_misread", "pair_up", "pieces", "read_ends"]

AFTER_INITIALS = r"(?<=\.), (?!Jr\.|Sr\.|I+\b)"  # as in `Lee J., Okafor N.`
# What programs write for no value, and what lists hold in place of a name. Each would be a hub.
_NO_VALUE = ["NA", "N/A", "n/a", "NaN", "nan", "NULL", "null", "None", "none", "-", "?"]
_NO_MEMBER = re.compile(r"(?i)\[(no author \w+ available|anonymous)\]|others|et al\.?|(?-i:None)")


class End(NamedTuple):
    """Distinct ids, and the positions among them that each row names."""

    ids: pd.Index
    codes: Ints  # row after row
    sizes: Ints  # how many of those each row has
    splittable: bool = False  # the ids are text, and the cells were not lists already


def read_ends(
    table: InputTable, sides: Sequence[Sequence[int]], options: ReadOptions, *, two_mode: bool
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
        table.lists_members(side[0]) or table.keys[side[0]] in (*FRIENDS, "recipients")
        for side in sides
    ]
    chosen, warnings = [end.splittable and options.split is not False for end in ends], []
    if isinstance(options.split, str):
        # The mark may also be part of names at the other end, such as a group's title.
        mark = re.escape(options.split)
        if any(promised):
            chosen = [chosen[n] and promised[n] for n in (0, 1)]
        elif two_mode and all(it.splittable and it.ids.str.contains(mark).any() for it in ends):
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
        lists = [literal_list(cell) for cell in cells.tolist()]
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
    listed = [literal_list(cell) or pieces(cell, pattern) for cell in cells.tolist()]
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
