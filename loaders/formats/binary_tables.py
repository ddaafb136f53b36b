"""Excel workbooks and Parquet files."""

from __future__ import annotations

import io
import warnings
import zipfile
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from dataclasses import replace
from typing import Any

import pandas as pd
import pyarrow as pa

from ...analytics.core.errors import InputError, OverlaceError, option
from ..draft import ReadOptions
from ..files import check_size
from ..tables.cells import plain_column, quote_all
from ..tables.delimited import Grid

__all__ = ["parquet_frame", "sheet_grid"]


@contextmanager
def _library_reading(kind: str) -> Iterator[None]:
    """These libraries report a damaged file with errors of every type."""
    try:
        yield
    except (OverlaceError, MemoryError):
        raise
    except Exception as error:
        cause = " ".join(str(error).split())[:200]
        raise InputError(f"it is not a readable {kind} file ({cause}). Save it again.") from None


def parquet_frame(data: bytes) -> pd.DataFrame:
    from pyarrow import parquet

    with _library_reading("Parquet"):
        file = parquet.ParquetFile(pa.BufferReader(data))
        parts = [file.metadata.row_group(n) for n in range(file.num_row_groups)]
        check_size(sum(part.total_byte_size for part in parts))
        check_size(8 * file.metadata.num_rows * file.metadata.num_columns)
        table = file.read()
        table.validate(full=True)
        frame = table.to_pandas(integer_object_nulls=True)
        for field in table.schema:
            if pa.types.is_nested(field.type):
                frame[field.name] = plain_column(table[field.name]).set_axis(frame.index)
        return frame


def _cell(value: Any, decimal: str | None) -> str:
    if isinstance(value, float) and value.is_integer() and abs(value) < 2**53:
        value = int(value)
    if isinstance(value, float) and decimal == ",":  # spelt as the cells that hold text are
        return str(value).replace(".", ",")
    return "" if value is None else str(value)


def _grid(sheet: Any, decimal: str | None) -> Grid:
    sheet.reset_dimensions()  # what a sheet claims of its size is often wrong
    rows, cells = [], 0
    for row in sheet.iter_rows(values_only=True):
        cells += len(row) + 1
        check_size(64 * cells)
        rows.append([_cell(value, decimal) for value in row])
    margin = min((next(n for n, it in enumerate(row) if it) for row in rows if any(row)), default=0)
    return Grid.of([row[margin:] for row in rows], range(1, len(rows) + 1), "row")


def sheet_grid(data: bytes, options: ReadOptions, is_header: Callable[[list[str]], Any]) -> Grid:
    """The chosen sheet; or else the only one with a table, or with a row that `is_header`."""
    import openpyxl

    with _library_reading(".xlsx"), warnings.catch_warnings(action="ignore"):
        check_size(sum(part.file_size for part in zipfile.ZipFile(io.BytesIO(data)).infolist()))
        book = openpyxl.load_workbook(io.BytesIO(data), read_only=True, data_only=True)
        wanted = [sheet for sheet in book.worksheets if options.sheet in (None, sheet.title)]
        grids = {
            sheet.title: grid for sheet in wanted if len(grid := _grid(sheet, options.decimal))
        }
    tables = [title for title, grid in grids.items() if grid.widths.max() > 1] or list(grids)
    headed = [
        title
        for title in tables
        if any(is_header(grids[title].row(row)) for row in range(min(30, len(grids[title]))))
    ]
    titles = headed or tables
    if len(titles) != 1:
        found = "several sheets hold tables" if titles else "no sheet of that name holds a table"
        found = found if titles or options.sheet else "its sheets are empty"
        raise InputError(f"{found}. Give {option('sheet')}, of {quote_all(book.sheetnames)}.")
    notes = (f"sheet {titles[0]!r}",) if len(book.sheetnames) > 1 else ()
    return replace(grids[titles[0]], decimal=options.decimal, notes=notes)
