"""Tables in files: workbooks, Parquet, and text, as CSV or as KONECT, GDF and PSI-MITAB have it."""

import io
import re
import warnings
import zipfile
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from dataclasses import replace
from functools import partial
from typing import Any

import pandas as pd
import pyarrow as pa

from ...analytics.core.errors import InputError, OverlaceError, option
from ..draft import Draft, ReadOptions
from ..files import check_size
from ..graphs import frame_of, labels_as_ids
from ..tables.cells import encode_ids, literal, plain_column, quote, quote_all, refuse_cells
from ..tables.delimited import Grid, parse_delimited, split_lines
from ..tables.edges import with_link_data
from ..tables.header import InputTable
from ..tables.layout import read_grid, read_table
from ..tables.nodes import indexed_by_id, join_nodes

# The columns of PSI-MITAB that describe an interaction, by their position.
_MITAB = {6: "method", 8: "publication", 11: "interaction", 12: "database", 14: "confidence"}
_MITAB_NEGATIVE = 35
# An interactor's name is the first of these that its aliases or its other ids have.
_MITAB_NAMES = [
    r'\|[^|:]*:"?([^|"]*)"?\(gene name\)',
    r'\|[^|:]*:"?([^|"]*)"?\(display_short\)',
    r"\|entrez gene/locuslink:([^|(]*[^|(0-9][^|(]*)\|",  # BioGRID's symbol
]
_GDF_CELL = re.compile(r"""\s*(?:"((?:[^"]|"")*)"|'((?:[^']|'')*)'|([^,]*))\s*(?:,|$)""")
_GDF_SECTION = re.compile(r"(?i)\s*(node|edge)def>")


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
        grids = {sheet.title: _grid(sheet, options.decimal) for sheet in wanted}
    grids = {title: grid for title, grid in grids.items() if len(grid)}
    tables = [title for title, grid in grids.items() if grid.widths.max() > 1] or list(grids)
    headed = [title for title in tables if any(map(is_header, grids[title].head()))]
    titles = headed or tables
    if len(titles) != 1:
        found = "several sheets hold tables" if titles else "no sheet of that name holds a table"
        found = found if titles or options.sheet else "its sheets are empty"
        raise InputError(f"{found}. Give {option('sheet')}, of {quote_all(book.sheetnames)}.")
    notes = (f"sheet {titles[0]!r}",) if len(book.sheetnames) > 1 else ()
    return replace(grids[titles[0]], decimal=options.decimal, notes=notes)


def read_delimited(text: str, options: ReadOptions) -> Draft:
    if re.match(r"(#.*\n)*+\S+ \S+ \{('.*)?\}\s*(\n|$)", text):
        return _with_dicts(text, options)
    draft = read_grid(parse_delimited(text, options.decimal), options)
    return replace(draft, directed=True) if text.startswith("# Directed graph") else draft


def read_konect(text: str, options: ReadOptions) -> Draft:
    grid = parse_delimited(text, options.decimal)
    if options.two_mode is None:
        options = replace(options, two_mode=bool(re.match(r"\s*%\s*bip", text)))
    if options.time is None and grid.widths[0] > 3:
        options = replace(options, time=4)
    options = replace(options, source=options.source or 1, target=options.target or 2)
    draft = read_grid(grid, options)
    return replace(draft, directed=bool(re.match(r"\s*%\s*asym", text)))


def read_mitab(text: str, options: ReadOptions) -> Draft:
    """Interactors are known by their first identifier, and named by the gene in their aliases."""
    grid = split_lines(text, "\t", comments="#")
    grid = grid.rows(1) if len(grid) and ":" not in "".join(grid.row(0, 2)) else grid
    denied = (grid.column(_MITAB_NEGATIVE).str.lower() == "true").to_numpy()
    ends = [grid.column(n).str.replace(r"\|.*", "", regex=True).replace("-", "") for n in (0, 1)]
    columns = [ends[0].rename("source"), ends[1].rename("target")]
    columns += [grid.column(n).replace("-", "").rename(name) for n, name in _MITAB.items()]
    # Authors' own scores have no common scale, so only the database's is taken.
    miscore, plain = (
        columns[-1].str.extract(rf"(?:^|\|){name}:(-?[0-9.]+(?:[eE][+-]?[0-9]+)?)", expand=False)
        for name in (r"[\w-]*miscore", r"(?:\w+-)?score")
    )
    columns.append(miscore.fillna(plain).fillna("").rename("confidence_score"))
    table = InputTable([column[~denied] for column in columns], typed=False, from_file=True)
    options = replace(options, two_mode=bool(options.two_mode), split=False)
    draft = read_table(table, options)
    aliases = pd.concat(["|" + grid.column(n + 4) + "|" + grid.column(n + 2) + "|" for n in (0, 1)])
    aliases = aliases.groupby(pd.concat(ends).array).first().reindex(draft.entities.index)
    names = pd.concat([aliases.str.extract(it) for it in _MITAB_NAMES], axis=1, ignore_index=True)
    draft = replace(draft, entities=draft.entities.assign(name=names.bfill(axis=1)[0]))
    if denied.any():
        return draft.with_warnings(f"Rows marked negative give no link: {denied.sum():,} left out.")
    return draft


def read_gdf(text: str, options: ReadOptions) -> Draft:
    """GUESS's format: a table of nodes after `nodedef>`, and one of links after `edgedef>`."""
    lines = text.split("\n")
    starts = [n for n, line in enumerate(lines) if _GDF_SECTION.match(line)]
    if not 1 <= len(starts) <= 2 or "nodedef>" not in lines[starts[0]].lower():
        raise InputError("a GDF file has one line `nodedef>name ...`, and then one `edgedef>`.")
    if len(starts) == 1:
        starts.append(len(lines))
        lines.append("edgedef>node1,node2")
    nodes, links = _gdf_table(lines, *starts), _gdf_table(lines, starts[1], len(lines))
    chosen = replace(options, source=options.source or 1, target=options.target or 2)
    draft = read_table(links, replace(chosen, two_mode=False, split=False))
    described = indexed_by_id(nodes, 0).rename(columns={"name": "label"})
    directed = "directed" in draft.links and bool(draft.links["directed"].any())
    entities = join_nodes(draft.entities, described)
    draft = replace(draft, entities=entities, directed=directed)
    return labels_as_ids(draft.in_mode(options.two_mode))


def _gdf_cells(line: str) -> list[str]:
    """Gephi puts text in double quotes and colours in single ones, on the same line."""
    if "'" not in line and '"' not in line:
        return line.split(",")
    cells = _GDF_CELL.findall(line)
    return [
        double.replace('""', '"') + single.replace("''", "'") + bare
        for double, single, bare in cells
    ]


def _gdf_table(lines: list[str], start: int, stop: int) -> InputTable:
    """A section's rows under its headings, which have types. Text is in either kind of quotes."""
    declared = re.sub(r"\(.*?\)", "", lines[start].partition(">")[2]).split(",")
    kinds = r"(?i)\s+(varchar|text|string|\w*int(eger)?|long|double|float|bool(ean)?)\b.*"
    rows = [[re.sub(kinds, "", heading.strip()).strip("'\"") for heading in declared]]
    rows += map(_gdf_cells, lines[start + 1 : stop])
    if len(rows[0]) < (2 if "edgedef>" in lines[start].lower() else 1) or not all(rows[0]):
        raise InputError(f"line {start + 1} must name its columns: {quote(lines[start])}.")
    return InputTable.of_grid(Grid.of(rows, range(start + 1, stop + 1)), headed=True)


def _with_dicts(text: str, options: ReadOptions) -> Draft:
    """Lines such as `a b {'weight': 2}`."""
    grid = split_lines(text, comments="#")
    texts = pd.Series([" ".join(grid.row(row)[2:]) for row in range(len(grid))], grid.lines)
    records = texts.map(partial(literal, kind=dict))
    refuse_cells(texts, records.isna(), "where a dict of plain values is needed.")
    first, second = (encode_ids(grid.column(n), as_text=True) for n in (0, 1))
    draft = Draft.of_ends(first, second, options.two_mode)
    return with_link_data(draft, frame_of(records.tolist()).set_axis(grid.lines), options)
