"""Tables in text, with the dialects of KONECT, NetworkX, GDF and PSI-MITAB."""

from __future__ import annotations

import ast
import re
from dataclasses import replace
from typing import Any

import pandas as pd

from ...analytics.core.errors import InputError
from ..draft import Draft, ReadOptions
from ..graphs import frame_of, labels_as_ids
from ..tables.cells import encode_ids, quote
from ..tables.delimited import Grid, parse_delimited, split_lines
from ..tables.edges import with_link_data
from ..tables.header import InputTable
from ..tables.layout import read_grid, read_table
from ..tables.nodes import indexed_by_id, join_nodes

__all__ = ["read_delimited", "read_gdf", "read_konect", "read_mitab"]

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


def _attributes(cells: list[str], line: int) -> dict[Any, Any]:
    text = " ".join(cells)
    try:
        if isinstance(record := ast.literal_eval(text), dict):
            return record
    except (ValueError, TypeError, SyntaxError, MemoryError, RecursionError):
        pass
    raise InputError(f"line {line} has {quote(text)} where a dict of plain values is needed.")


def _with_dicts(text: str, options: ReadOptions) -> Draft:
    """Lines such as `a b {'weight': 2}`."""
    grid = split_lines(text, comments="#")
    records = [_attributes(grid.row(row)[2:], line) for row, line in enumerate(grid.lines)]
    first, second = (encode_ids(grid.column(n), as_text=True) for n in (0, 1))
    draft = Draft.of_ends(first, second, options.two_mode)
    return with_link_data(draft, frame_of(records).set_axis(grid.lines), options)
