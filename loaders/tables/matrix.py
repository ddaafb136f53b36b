"""Adjacency and incidence tables: telling one from a link table, and reading it."""

import re
from dataclasses import replace
from typing import NamedTuple

import numpy as np
import pandas as pd

from ...analytics._util.arrays import Floats, Ints
from ...analytics.core.errors import InputError, option
from ..draft import Draft, ReadOptions, matrix_weights, numbered_ids
from .cells import encode_ids, is_number, parse_numbers, quote, quote_all, refuse_cells
from .delimited import Grid
from .headings import TIMES, WEIGHTS, find_heading, heading_key, is_heading, numbered_names

MARKS = dict.fromkeys(["x", "\xd7", "✓", "true", "yes"], "1")
MARKS |= dict.fromkeys(["", "-", ".", "na", "n/a", "nan", "null", "false", "no"], "0")
_SAMPLE = 200


class MatrixLayout(NamedTuple):
    column_labels: bool
    row_labels: bool


def _rough_number(cell: str) -> float:
    """A cell's value, near enough to judge a layout by; NaN for text."""
    cell = MARKS.get(cell.lower(), cell)
    if not is_number(cell):
        return np.nan
    return float(re.sub(r"[.,](?=.*[.,])", "", cell).replace(",", "."))


def _is_text(cell: str) -> bool:
    return bool(np.isnan(_rough_number(cell)))


def _block(rows: list[list[str]], width: int) -> Floats | None:
    """The cells as numbers, unless a column is mostly text. A stray word is refused later."""
    padded = [(row + [""] * width)[:width] for row in rows]
    block = np.array([list(map(_rough_number, row)) for row in padded])
    if not block.size or (np.isnan(block).mean(axis=0) > 0.5).any():
        return None
    return np.nan_to_num(block)


def _like_adjacency(block: Floats, shape: tuple[int, int]) -> bool:
    """Square, and as no list of links would be by chance."""
    if shape[0] != shape[1] or shape[0] < 3:
        return False
    corner = block[: min(block.shape), : min(block.shape)]
    signs = [not corner.diagonal().any(), np.array_equal(corner, corner.T)]
    return all(signs) if shape[0] == 3 else any(signs)


def _refuse_labels_last(first: list[str], rows: list[list[str]], width: int) -> None:
    """Read as links, a matrix with its row labels on the right would link its 0s to its 1s."""
    labels = {row[-1] for row in rows if len(row) == width}
    if len(labels) == len(rows) > 1 and any(map(_is_text, labels)):
        block = _block(rows, width - 1)
        if block is not None and (labels == {*first[: width - 1]} or np.isin(block, (0, 1)).all()):
            raise InputError(
                "it looks like a matrix with its row labels in the last column. Move them to the "
                f"first, or give {option('format', 'links')}."
            )


def matrix_layout(grid: Grid, options: ReadOptions) -> MatrixLayout | None:
    """Where the labels are, if the grid is a matrix rather than a link table."""
    width, headed = int(grid.widths.max()), options.header
    if options.format != "matrix" and (options.format == "links" or width < 3):
        return None
    first, *rows = (grid.row(row, _SAMPLE) for row in range(min(len(grid), _SAMPLE)))
    _refuse_labels_last(first, rows, width)
    labels = [row[0] for row in rows]
    short = grid.widths[0] == width - 1 and bool((grid.widths[1:] == width).all())  # as R writes it
    cornered = short or (not first[0] and all(first[1:]))  # nothing stands above the row labels
    named_rows = 2 * sum(map(_is_text, labels)) > len(labels)
    above = sorted({*labels} & {*grid.row(0)[not short :]}) if len(grid) == width else None
    same_labels = above == sorted(labels) and (cornered or _is_text(first[0]))
    if headed is None:
        counts = ([str(start + n) for n in range(len(first))] for start in (0, 1))
        counted = len(grid) == width + 1 and first in counts
        headed = cornered or same_labels or counted or any(map(_is_text, first[1:]))
    body = rows if headed else [first, *rows]
    unique = len({row[0] for row in body}) == len(body)
    keyed = not any(labels) or (unique and is_heading(first[0]))
    row_labels = cornered or same_labels or named_rows or (headed and keyed)
    layout, shape = MatrixLayout(headed, row_labels), (len(grid) - headed, width - row_labels)
    if options.format == "matrix":
        return layout

    block = _block([row[row_labels:] for row in body], min(shape[1], _SAMPLE - 1))
    if block is None or (row_labels and not unique and not cornered):
        return None
    binary = np.isin(block, (0, 1)).all()
    # friend1 and friend2 hold ids, though those are numbers; so do lines of uneven length.
    lists = numbered_names(grid.row(0)) if headed else grid.is_ragged
    if lists and not binary and not same_labels:
        return None
    if same_labels or _like_adjacency(block, shape):
        return layout
    if headed and width == 3 and find_heading(grid.row(0), WEIGHTS + TIMES) is not None:
        return None
    if binary and len(block) > 1 and (shape[1] > 2 or headed):
        return layout
    if cornered and (named_rows or width > 4):  # else it may be a frame of pairs
        return layout
    if headed and named_rows and width > 3 and not any(map(is_heading, grid.row(0)[1:])):
        return layout
    if cornered or (width > 4 and (unique or not headed)) or (headed and named_rows):
        choices = " or ".join(option("format", name) for name in ("matrix", "links"))
        raise InputError(f"it could be a matrix or a table of links. Give {choices}.")
    return None


def matrix_labels(labels: pd.Series, *, as_text: bool) -> pd.Index:
    """The ids along one side of a matrix, which must all differ."""
    codes, ids = encode_ids(labels, as_text=as_text)
    refuse_cells(labels, pd.Series(codes).duplicated(), "which labels another too. Rename it.")
    if len(ids) and heading_key(ids[-1]) in ("total", "totals", "sum", "grandtotal"):
        advice = "Remove its row or column of totals."
        raise InputError(f"the matrix ends in {quote(ids[-1])}. {advice}")
    return ids


def read_matrix(grid: Grid, layout: MatrixLayout, options: ReadOptions) -> Draft:
    body = grid.rows(1) if layout.column_labels else grid
    width = int(grid.widths.max()) - layout.row_labels
    row_ids = column_ids = None
    if layout.row_labels:
        row_ids = matrix_labels(body.column(0), as_text=True)
    if layout.column_labels:
        headings = grid.row(0)
        short = len(headings) == width and headings[0] and (body.widths == width + 1).all()
        headings = headings[layout.row_labels and not short :]
        body.check_width(len(headings) + layout.row_labels)
        places = grid.lines[:1].repeat(len(headings))
        column_ids = matrix_labels(pd.Series(headings, places, "str"), as_text=True)
    rows, columns, cells = body.beyond(layout.row_labels)
    values = cell_values(cells, grid.decimal)
    if len(body) == width and not options.two_mode:  # labels on one side serve for both
        row_ids = column_ids if row_ids is None else row_ids
        column_ids = row_ids if column_ids is None else column_ids
    row_ids = numbered_ids(len(body)) if row_ids is None else row_ids
    column_ids = numbered_ids(width) if column_ids is None else column_ids
    draft = from_cells(row_ids, column_ids, (rows, columns, values), options.two_mode)
    return draft.with_notes(*grid.notes).with_warnings(*grid.warnings)


def cell_values(cells: pd.Series, decimal: str | None) -> Floats:
    """The number in each cell. Each distinct text is read once, where it first stands."""
    codes, _ = pd.factorize(cells)
    firsts = np.flatnonzero(np.diff(np.maximum.accumulate(codes), prepend=-1))
    texts = cells.iloc[firsts]
    marks = texts.str.lower().map(MARKS)
    texts = texts.where(marks.isna(), marks.to_numpy()).astype("str")
    return parse_numbers(texts, decimal)[codes]


def _comparable_labels(ids: pd.Index) -> list[str]:
    """Labels without what R changes in a heading: `Ann Lee` becomes `Ann.Lee`, and `1`, `X1`."""
    return [re.sub(r"^[xv](?=\d)", "", heading_key(label)) for label in ids.tolist()]


def from_cells(
    row_ids: pd.Index, column_ids: pd.Index, cells: tuple[Ints, Ints, Floats], two_mode: bool | None
) -> Draft:
    """A matrix is one-mode if its two sides have the same labels. A zero is no link."""
    rows, columns, values = (part[cells[2] != 0] for part in cells)
    shared = int(row_ids.isin(column_ids).sum())
    square = len(row_ids) == len(column_ids)
    if shared < len(row_ids) and _comparable_labels(row_ids) == _comparable_labels(column_ids):
        column_ids, shared = row_ids, len(row_ids)
    if two_mode is None:
        two_mode = not (square and shared == len(row_ids))
        if two_mode and shared and (square or not all(map(is_number, _comparable_labels(row_ids)))):
            raise InputError(
                f"the matrix has {quote(row_ids[row_ids.isin(column_ids)][0])} on both sides, "
                f"but not all of its labels. Give {option('two_mode', True)} or "
                f"{option('two_mode', False)}."
            )
    draft = Draft.of_ends((rows, row_ids), (columns, column_ids), two_mode)
    valued = np.unique(columns[values != 1])
    if two_mode and 0 < len(valued) < len(column_ids) / 5:
        draft = draft.with_warnings(
            f"Most columns hold only 0 and 1, but not {quote_all(column_ids[valued].tolist())}. "
            f"They are read as groups too. Move attributes to a table for {option('nodes')}."
        )
    kind = "an incidence matrix" if two_mode else "an adjacency matrix"
    return replace(draft, links=matrix_weights(values), row="filled cell", notes=(kind,))
