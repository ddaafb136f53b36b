"""A table with headings, and how one is found in rows of text."""

from __future__ import annotations

from collections.abc import Callable, Collection, Mapping, Sequence
from dataclasses import dataclass, replace
from typing import Any

import numpy as np
import pandas as pd

from ...analytics.core.entities import avoiding
from ...analytics.core.errors import InputError, option
from ...analytics.core.result import counted
from ..files import check_size
from . import headings as words
from .cells import clean_text, infer_type, is_number, quote_all
from .delimited import Grid
from .headings import heading_key, named_ends


@dataclass(frozen=True)
class InputTable:
    """Columns of equal length, each named for its heading, or else numbered from 1."""

    columns: Sequence[pd.Series]
    headed: bool = True
    typed: bool = True  # False when every cell is text, whatever it stands for
    from_file: bool = False
    decimal: str | None = None
    members: str | None = None  # the heading under which a dialect lists each row's members
    names: Mapping[str, str] | None = None  # of entities, by id, where a dialect gives both
    notes: tuple[str, ...] = ()
    warnings: tuple[str, ...] = ()

    @staticmethod
    def of_frame(frame: pd.DataFrame, *, from_file: bool = False, unit: str = "row") -> InputTable:
        """A frame's columns. Levels of its index that have a name count as columns."""
        named = [name for name in frame.index.names if name is not None and name not in frame]
        frame = frame.reset_index(named) if named else frame
        rows = pd.RangeIndex(1, len(frame) + 1, name=unit)
        columns = [column.set_axis(rows) for _, column in frame.items()]
        if list(frame.columns) != list(range(len(columns))):
            return InputTable(columns, from_file=from_file)
        numbered = [column.rename(number) for number, column in enumerate(columns, 1)]
        return InputTable(numbered, headed=False, from_file=from_file)

    @staticmethod
    def of_grid(grid: Grid, *, headed: bool) -> InputTable:
        headings = grid.row(0)
        body = grid.rows(1) if headed else grid
        if headed and _starts_with_row_numbers(body, len(headings)):
            headings = ["", *headings]
        elif headed and len(body) and body.widths.min() == grid.offsets[1] - grid.offsets[0]:
            headings += [""] * (body.widths.min() - len(headings))  # full columns without a heading
        width = len(headings)
        body.check_width(width)
        check_size(8 * width * len(body))
        columns = [body.column(position) for position in range(width)]
        if headed:
            again = np.ones(len(body), bool)  # where files were joined end to end
            for column, heading in zip(columns, headings, strict=True):
                again &= column == heading if again.any() else False
            names = clean_text(pd.Series(headings, dtype="str"))
            columns = [
                (column[~again] if width > 1 and again.any() else column).rename(name)
                for column, name in zip(columns, names, strict=True)
            ]
        table = InputTable(columns, headed, typed=False, from_file=True, decimal=grid.decimal)
        return replace(table, notes=grid.notes, warnings=grid.warnings)

    @property
    def headings(self) -> list[Any]:
        return [column.name for column in self.columns]

    @property
    def keys(self) -> list[str]:
        return [heading_key(column.name) for column in self.columns]

    def lists_members(self, position: int) -> bool:
        return self.keys[position] in words.MEMBERS or self.headings[position] == self.members

    def with_column(self, column: pd.Series) -> InputTable:
        """The table with a column in place of its namesake, or else after the others."""
        if column.name not in self.headings:
            return replace(self, columns=[*self.columns, column])
        columns = [column if it.name == column.name else it for it in self.columns]
        return replace(self, columns=columns)

    def without(self, headings: Collection[Any]) -> InputTable:
        return replace(self, columns=[it for it in self.columns if it.name not in headings])

    def attribute_name(self, position: int) -> str:
        heading = self.columns[position].name
        return str(heading) if self.headed and heading != "" else f"column_{position + 1}"

    def attribute(self, position: int) -> pd.Series:
        column = self.columns[position]
        if self.typed:
            return column
        if heading_key(column.name) in ("name", "label"):
            return clean_text(column).replace("", None)
        return infer_type(column, self.decimal)

    def attributes(
        self, used: Collection[int | None], reserved: Sequence[str] = ()
    ) -> pd.DataFrame:
        """The columns that play no role. One named as a `reserved` role gains a suffix."""
        others = [position for position in range(len(self.columns)) if position not in used]
        rows = pd.RangeIndex(len(self.columns[0]) if self.columns else 0)
        table = pd.DataFrame({n: self.attribute(n).array for n in others}, index=rows)
        names = [self.attribute_name(position) for position in others]
        return avoiding(table.set_axis(names, axis=1), reserved)


def _starts_with_row_numbers(body: Grid, width: int) -> bool:
    """R writes row numbers in a first column that has no heading."""
    if len(body) < 2 or not (body.widths == width + 1).all():
        return False
    return body.column(0).tolist() == [str(number + 1) for number in range(len(body))]


def without_titles(grid: Grid, is_header: Callable[[list[str]], Any]) -> Grid:
    """Leave out what stands above a row that `is_header`, or else any rows of one cell."""
    head = grid.head()
    filled = [sum(map(bool, row)) for row in head]
    start = next((row for row, cells in enumerate(head) if is_header(cells)), None)
    if start is None:
        start = next((row for row, count in enumerate(filled) if count > 1), 0)
    elif (
        start and min(filled[:start]) >= filled[start] and np.ptp(grid.lines[: start + 1]) == start
    ):
        raise InputError(
            f"{grid.place(start)} looks like the header ({quote_all(head[start])}), but the rows "
            f"above it look like data. Remove them, or give {option('header', False)}."
        )
    if not start:
        return grid
    note = f"{counted(start, 'title row')} skipped"
    if not is_header(head[start]):  # they could have been names without links
        warning = (
            f"Skipped as a title: {quote_all([' '.join(row).strip() for row in head[:start]])}."
        )
        grid = replace(grid, warnings=(*grid.warnings, warning))
    return replace(grid.rows(start), notes=(*grid.notes, note))


def names_ends(row: list[str], grid: Grid) -> bool:
    """Whether a row of a grid heads two ends. `node1,node2` does not if those are also names."""
    pair = named_ends(row)
    if pair is None or tuple(heading_key(row[position]) for position in pair) in words.PAIRS:
        return pair is not None
    sample, ends = grid.rows(0, 2000), [row[position] for position in pair]
    first, second = (sample.column(position) for position in pair)
    others = ~((first == ends[0]) & (second == ends[1]))
    return not any(column[others].isin(ends).any() for column in (first, second, sample.column(0)))


def has_header(grid: Grid) -> bool | None:
    """Whether a first row that does not name both ends is a header all the same; None in doubt."""
    first, body = grid.row(0), grid.rows(1, 5000)
    below = [[cell for cell in body.rows(0, 200).column(n) if cell] for n in range(len(first[:50]))]
    numeric = [bool(cells) and all(map(is_number, cells)) for cells in below]
    if numbers := [n for n, cell in enumerate(first[:50]) if is_number(cell)]:
        # Numbers head columns only if they count them, as 0, 1 or 1, 2, 3, above names.
        counting = [first[n] for n in numbers[:2]] in (["0", "1"], ["1", "2"]) and len(body) > 0
        return counting and not any(is_number(cell) for n in numbers[:2] for cell in below[n])
    if not first[0] and len(first) > 2:  # the corner above a frame's index
        return True
    if any(heading_key(cell) in words.WEIGHTS + words.TIMES for cell in first[2:]):
        return True
    ids = [cell for cell in first[:2] if cell]
    if any(grid.rows(1).column(position).isin(ids).any() for position in (0, 1)):
        return False
    if any(numeric) or words.numbered_names(first):
        return True
    # One word, such as `paper`, may be a name. It is a heading if few rows have only new names.
    known = sum(map(words.is_heading, first))
    new = [(~body.column(n).duplicated(keep=False)).mean() for n in (0, 1)]
    if known >= min(2, len(first)) or (known and len(body) >= 20 and new[0] * new[1] < 0.1):
        return True
    return None
