"""From text to rows of cells, whatever separates them."""

from __future__ import annotations

import csv
import re
from collections.abc import Iterator, Sequence
from contextlib import suppress
from dataclasses import dataclass, replace
from functools import cached_property
from typing import Any

import numpy as np
import pandas as pd
import pyarrow as pa
import pyarrow.compute as pc

from ...analytics._util.arrays import Flags, Ints, Rows, offsets_of
from ...analytics.core.errors import InputError
from ...analytics.core.result import counted
from .cells import quote
from .headings import is_heading, named_ends

# What a spreadsheet would run. The CSV writer puts one more apostrophe before it.
FORMULA = r"'*\s*[=+@-]"
_SAMPLE = 50  # lines by which the separator is judged
_TITLE_ROWS = 30
_IDS = ("index", "id", "node")  # the first heading of a node table


def _flags(array: pa.Array) -> Flags:
    return array.to_numpy(zero_copy_only=False)


@dataclass(frozen=True)
class Grid:
    """Ragged rows of trimmed text: row i is `cells[offsets[i]:offsets[i + 1]]`."""

    cells: pa.Array
    offsets: Ints
    lines: pd.Index  # where each row was; named "line" or "row"
    decimal: str | None = None  # as `parse_numbers` takes it
    notes: tuple[str, ...] = ()
    warnings: tuple[str, ...] = ()

    @staticmethod
    def of(rows: pa.Array | Sequence[Sequence[str]], lines: Any, unit: str = "line") -> Grid:
        """A grid of the rows that hold anything."""
        rows = pa.array(rows, pa.large_list(pa.large_string())) if isinstance(rows, list) else rows
        sizes = pc.list_value_length(rows).to_numpy()
        cells = pc.utf8_trim_whitespace(pc.list_flatten(rows))
        grid = Grid(cells, offsets_of(sizes), pd.Index(lines, dtype="int64", name=unit))
        return grid if grid.widths.all() else grid.take(np.flatnonzero(grid.widths))

    def __len__(self) -> int:
        return len(self.lines)

    @cached_property
    def widths(self) -> Ints:
        """The length of each row, up to its last cell that is not empty."""
        filled = pc.binary_length(self.cells).to_numpy() > 0
        if filled.all():
            return np.diff(self.offsets)
        ends = np.maximum.accumulate(np.append(0, np.where(filled, np.arange(len(filled)) + 1, 0)))
        return np.maximum(ends[self.offsets[1:]] - self.offsets[:-1], 0)

    @property
    def is_ragged(self) -> bool:
        """Whether the rows differ in length as lists do, with no empty cell before their end."""
        return bool(np.ptp(self.widths)) and len(self.filled()) == self.widths.sum()

    def place(self, row: int) -> str:
        return f"{self.lines.name} {self.lines[row]}"

    def row(self, row: int, most: int | None = None) -> list[str]:
        return self.cells.slice(self.offsets[row], self.widths[row])[:most].to_pylist()

    def head(self) -> list[list[str]]:
        """The first rows, among which a header is sought."""
        return [self.row(row) for row in range(min(len(self), _TITLE_ROWS))]

    def take(self, rows: Ints) -> Grid:
        kept = Rows(self.offsets, np.arange(len(self.cells))).take(rows)
        cells = self.cells.take(kept.items)
        return replace(self, cells=cells, offsets=kept.offsets, lines=self.lines[rows])

    def rows(self, start: int, stop: int | None = None) -> Grid:
        lines = self.lines[start:stop]
        offsets = self.offsets[min(start, len(self)) :][: len(lines) + 1]
        cells = self.cells[offsets[0] : offsets[-1]]
        return replace(self, cells=cells, offsets=offsets - offsets[0], lines=lines)

    def column(self, position: int) -> pd.Series:
        """One cell of each row, which is empty where the row is too short."""
        places = self.offsets[:-1] + position
        cells = self.cells.take(pa.array(places, mask=places >= self.offsets[1:])).fill_null("")
        return pd.Series(pd.array(cells, "str"), self.lines, name=position + 1)

    def beyond(self, position: int) -> tuple[Ints, Ints, pd.Series]:
        """The row, the column and the text of each filled cell, from a column on."""
        rows = np.repeat(np.arange(len(self)), np.diff(self.offsets))
        columns = np.arange(len(rows)) - self.offsets[rows] - position
        kept = (columns >= 0) & (pc.binary_length(self.cells).to_numpy() > 0)
        cells = pd.Series(pd.array(self.cells.filter(kept), "str"), self.lines[rows[kept]])
        return rows[kept], columns[kept], cells

    def filled(self) -> pd.Series:
        """All the cells that are not empty, row after row."""
        return self.beyond(0)[2]

    def check_width(self, width: int) -> None:
        if (self.widths > width).any():
            row = int(np.argmax(self.widths > width))
            raise InputError(
                f"{self.place(row)} has {self.widths[row]} fields where {width} are expected: "
                f"{quote(self.row(row, 9))}. Put quotes around a value that holds the separator, "
                "and remove any title above the table."
            )


def lines_of(text: str) -> pa.Array:
    return pc.split_pattern(pa.array([text], pa.large_string()), "\n").flatten()


def joined_lines(lines: pa.Array) -> pa.Buffer:
    together = pa.LargeListArray.from_arrays([0, len(lines)], lines)
    return pc.binary_join(together, pa.scalar("\n", pa.large_string()))[0].as_buffer()


def split_lines(
    text: str, separator: str = " ", comments: str = "#%", *, quoted: bool = False
) -> Grid:
    """The rows of a format whose separator is known. A space stands for any white space."""
    lines = lines_of(text)
    kept = ~_starts_with(lines, comments)
    if quoted and '"' in text:
        with suppress(InputError):  # then the quotes are part of names, as in "Blue"_Gene
            return _split_quoted(lines, kept, separator)
    return _split(lines, kept, separator)


def _starts_with(lines: pa.Array, marks: Sequence[str]) -> Flags:
    trimmed = pc.ascii_ltrim(lines, " ")
    starts = [_flags(pc.starts_with(trimmed, mark)) for mark in marks]
    return np.any([np.zeros(len(lines), bool), *starts], axis=0)


def _split(lines: pa.Array, kept: Flags, separator: str) -> Grid:
    kept = kept & (pc.binary_length(lines).to_numpy() > 0)
    lines = lines.filter(kept)
    if separator == " ":
        rows = pc.ascii_split_whitespace(pc.ascii_trim_whitespace(lines))
    else:
        rows = pc.split_pattern(lines, separator)
    return Grid.of(rows, np.flatnonzero(kept) + 1)


def _split_regular(lines: pa.Array, kept: Flags, separator: str) -> Grid | None:
    """Quoted rows by Arrow's fast reader, if each is one well-formed line and all are as long."""
    from pyarrow import csv as fast

    kept = kept & (pc.binary_length(lines).to_numpy() > 0)
    lines = lines.filter(kept)
    field = f'(?:"(?:[^"]|"")*"|[^"{separator}]*)'
    if separator == " ":  # runs of spaces are one separator, so no bare value is empty
        field = '("([^"\t]|"")*"|[^" \t]+)'
    pattern = f"^{field}(?:[{separator}]{field})*$"
    if not pc.all(pc.match_substring_regex(lines, pattern)).as_py():
        return None
    names = [str(name) for name in range(len(_fields(lines[0].as_py(), separator)))]
    try:
        table = fast.read_csv(
            pa.BufferReader(joined_lines(lines)),
            fast.ReadOptions(column_names=names),
            fast.ParseOptions(delimiter=separator),
            fast.ConvertOptions(column_types=dict.fromkeys(names, pa.large_string())),
        )
    except pa.ArrowInvalid:
        return None
    by_column = pa.concat_arrays([chunk for column in table.columns for chunk in column.chunks])
    cells = by_column.take(np.arange(len(by_column)).reshape(len(names), -1).T.ravel())
    return Grid.of(pa.FixedSizeListArray.from_arrays(cells, len(names)), np.flatnonzero(kept) + 1)


def _split_quoted(lines: pa.Array, kept: Flags, separator: str) -> Grid:
    rows: list[list[str]] = []
    starts: list[int] = []

    def feed() -> Iterator[str]:
        for number, (line, wanted) in enumerate(zip(lines.to_pylist(), kept, strict=True), 1):
            if len(starts) == len(rows):  # between rows, not inside a quoted value
                if not wanted:
                    continue
                starts.append(number)
            line = line.replace("\t", " ").strip() if separator == " " else line
            yield (line.rstrip(" ") if line.rstrip(" ").endswith('"') else line) + "\n"

    try:
        for row in csv.reader(feed(), delimiter=separator, skipinitialspace=True, strict=True):
            rows.append(row)
    except csv.Error as error:
        raise InputError(
            f"line {starts[-1]} has a quote that is not closed where its value ends ({error}): "
            f"{quote(lines[starts[-1] - 1].as_py())}. Write a quote inside a quoted value twice."
        ) from None
    return Grid.of(rows, starts)


def _fields(line: str, separator: str) -> list[str]:
    line = line[: csv.field_size_limit()]
    line = " ".join(line.split()) if separator == " " else line
    return next(csv.reader([line], delimiter=separator, skipinitialspace=True), [])


def _separator(sample: list[str]) -> str:
    """The mark that reveals a known header, or else the first that splits every line."""
    rows = {mark: [_fields(line.strip(), mark) for line in sample] for mark in "\t;,| "}
    for mark in "\t;,|":
        if any(named_ends(row) for row in rows[mark]):
            return mark
    splits = {mark: sum(len(row) > 1 for row in rows[mark]) for mark in "\t;,|"}
    best = max(splits, key=splits.__getitem__)
    spaced = {len(row) for row in rows[" "]}
    if spaced == {1} and not splits[best] and sample[0].startswith('"'):
        return ","  # one quoted column, whose values may hold any white space
    decimal_commas = best == "," and not any(re.search(r"\D,|,\D", line) for line in sample)
    if len(spaced) == 1 and max(spaced) > 2 and decimal_commas:
        return " "
    if splits[best] == len(sample):
        return best
    tabs_and_spaces = best == "\t" and len(spaced) == 1
    return " " if tabs_and_spaces or 2 * splits[best] < len(sample) else best


def parse_delimited(text: str, decimal: str | None = None) -> Grid:
    """The rows of a CSV file or a list, with the separator found and comments left out.

    The last comment above the rows is kept if it names the columns.
    """
    lines = lines_of(text)
    comment = _starts_with(lines, ["#", "%", "```"])
    told = re.match(r'"?sep=(.)"?[,;]*\n', text, re.IGNORECASE)
    comment[0] |= bool(told)
    filled = np.flatnonzero(pc.binary_length(pc.utf8_trim_whitespace(lines)).to_numpy())
    plain = filled[~comment[filled]]
    sample = lines.take((plain if len(plain) else filled)[:_SAMPLE]).to_pylist()
    separator = told[1] if told and told[1] in "\t;,|" else _separator(sample)
    comment[_rows_like_comments(lines, comment, plain, separator)] = False
    if '"' not in text:
        grid = _split(lines, ~comment, separator)
    else:
        tidied = _without_bare_na(text, sample, separator) or lines
        grid = _split_with_quotes(tidied, ~comment, separator)
    if not len(grid):
        raise InputError("it has no rows, only comments or empty lines.")
    above = np.flatnonzero(comment[: grid.lines[0]])
    if len(above) and not named_ends(grid.row(0)):
        grid = _with_comment_as_header(lines[above[-1]].as_py(), above[-1] + 1, grid, separator)
    if "'" in text:
        grid = replace(grid, cells=pc.replace_substring_regex(grid.cells, f"^'({FORMULA})", r"\1"))
    skipped = np.flatnonzero(comment) + 1
    skipped = skipped[skipped > grid.lines[min(1, len(grid) - 1)]]
    if len(skipped) and not (first := lines[skipped[0] - 1].as_py()).startswith("```"):
        count = counted(len(skipped), "comment")
        warning = f"{count} among the rows skipped, from line {skipped[0]}: {quote(first)}."
        grid = replace(grid, warnings=(warning,))
    return replace(grid, decimal=decimal or ("?" if separator == ";" else None))


def _split_with_quotes(lines: pa.Array, kept: Flags, separator: str) -> Grid:
    try:
        return _split_regular(lines, kept, separator) or _split_quoted(lines, kept, separator)
    except InputError:
        # Some programs quote nothing, so that a value may have quotes of its own: "Desk" <201>.
        # Then the header has none, and no row is longer than another for a separator in quotes.
        grid = _split(lines, kept, separator)
        unpaired = (pc.count_substring(grid.cells, '"').to_numpy() % 2).any() and separator != "\t"
        if len(grid) < 2 or unpaired or np.ptp(np.diff(grid.offsets)[1:]):
            raise
        if any(re.fullmatch('".*"', cell) for cell in grid.row(0)):
            raise
        return grid


def _without_bare_na(text: str, sample: list[str], separator: str) -> pa.Array | None:
    """R quotes all text, so its bare NA is a missing value. Give the lines with those emptied."""
    bare = f"(?<![^\\n{separator}])NA(?![^\\n{separator}])"
    unquoted = re.sub(r'"[^"]*"|\b(NA|NaN|Inf|TRUE|FALSE)\b|\de', "", "\n".join(sample))
    if any(map(str.isalpha, unquoted)) or "NA" not in text or not re.search(bare, text):
        return None
    return lines_of(re.sub(f'"[^"]*"|{bare}', lambda it: it[0] if it[0] != "NA" else '""', text))


def _rows_like_comments(lines: pa.Array, comment: Flags, plain: Ints, separator: str) -> Ints:
    """The lines that start with # or % and yet are rows, as `#2024,ann` is. `# remark` never is.

    Below a header, such a line needs only the right number of fields. Without a header it may
    also be a link that was commented out, so it needs a separator other than spaces, and a word.
    """
    marked = np.flatnonzero(comment)
    marked = marked[_flags(pc.match_substring_regex(lines.take(marked), r"^ *[#%]\S"))]
    tag = f"^ *[#%]([0-9]*[^\\s0-9#%{separator}][^{separator}]*)?[{separator}]"
    is_row = _flags(pc.match_substring_regex(lines.take(marked), tag)) & (separator != " ")
    first = plain[0] if len(plain) else 0
    headings = _fields(lines[first].as_py(), separator)
    headed = bool(named_ends(headings)) or any(map(is_heading, headings))
    for place in np.flatnonzero(~is_row):
        line = lines[marked[place]].as_py()
        worded = separator != " " and any(map(str.isalpha, line))
        if marked[place] > first if headed else worded:
            is_row[place] = len(_fields(line, separator)) == len(headings)
    return marked[is_row]


def _with_comment_as_header(comment: str, line: int, grid: Grid, separator: str) -> Grid:
    """Put a comment above the grid as its header, if it is one."""
    names = _fields(comment.lstrip("#% \t"), " " if separator not in comment else separator)
    if len(names) != grid.widths[0] or not (named_ends(names) or names[0].lower() in _IDS):
        return grid
    head = Grid.of([names], [line])
    offsets = np.append(0, grid.offsets + len(names))
    return Grid(pa.concat_arrays([head.cells, grid.cells]), offsets, head.lines.append(grid.lines))
