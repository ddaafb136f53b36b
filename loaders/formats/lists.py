"""Formats with a list on each line: neighbours, groups, transactions, SIF and contexts."""

import re
from dataclasses import replace

import numpy as np
import pandas as pd

from ...analytics._util.arrays import Ints
from ...analytics.core.errors import InputError, option
from ..draft import Draft, ReadOptions, matrix_weights, numbered_ids
from ..graphs import labels_as_ids
from ..tables.cells import encode_ids, parse_numbers, quote, refuse_cells
from ..tables.delimited import Grid, parse_delimited, split_lines
from ..tables.headings import named_ends
from ..tables.layout import is_contact_list, read_grid


def _rows(text: str, separator: str, comments: str, *, quoted: bool = False) -> Grid:
    """Rows split at the separator if the text has it, or else at white space."""
    content = re.sub(rf"(?m)^[{comments}].*|[ \t]+$", "", text[:100_000])
    is_spaced = separator not in content or re.fullmatch(r"[0-9\s]*", content)
    grid = split_lines(text, " " if is_spaced else separator, comments, quoted=quoted)
    if not len(grid):
        raise InputError("it has no rows, only comments or empty lines.")
    return grid


def _list_separator(text: str, comments: str) -> str:
    """A tab, semicolon or comma if the lines have one, and else a space."""
    lines = re.sub(r'"[^"\n]*"', "x", text[:100_000]).split("\n")
    lines = [line.strip() for line in lines if not line.startswith(tuple(comments))]
    spaced = sum(" " in line for line in lines)
    for mark in "\t;,":
        marked = sum(mark in line for line in lines)
        if marked and (mark == "\t" or 2 * marked >= spaced):
            return mark
        if marked:
            doubt = f"some lines have {mark!r}, and most have only spaces between their words."
            raise InputError(f"{doubt} Give {option('split', ' ')} or {option('split', mark)}.")
    return " "


def _lists(text: str, comments: str, options: ReadOptions) -> Grid:
    """Lines of names, which may be in quotes, below a header if the user says there is one."""
    chosen = options.split if isinstance(options.split, str) and len(options.split) == 1 else None
    grid = _rows(text, chosen or _list_separator(text, comments), comments, quoted=True)
    return grid.rows(1) if options.header else grid


def _numbered_lists(grid: Grid) -> Draft:
    """The lines, numbered from 1, as entities, and what they list as groups."""
    rows, _, cells = grid.beyond(0)
    return Draft.of_ends((rows, numbered_ids(len(grid))), encode_ids(cells, as_text=True), True)


def _first_with_others(grid: Grid, start: int, two_mode: bool | None) -> tuple[Draft, Ints]:
    """The first name on each line with each from the column `start` on, and each pair's row."""
    firsts, ids = encode_ids(grid.column(0), as_text=True)
    rows, _, cells = grid.beyond(start)
    return Draft.of_ends((firsts[rows], ids), encode_ids(cells, as_text=True), two_mode), rows


def read_transactions(text: str, options: ReadOptions) -> Draft:
    """Each line is an entity, and its items are its groups. Tables are called `.dat` too."""
    grid = _lists(text, "#%@", options)
    if options.format is None and len(grid):
        if options.columns or is_contact_list(grid) or named_ends(grid.row(0)):
            return read_grid(parse_delimited(text, options.decimal), options)
        if len(grid) >= 5 and not np.ptp(grid.widths) and 2 <= grid.widths[0] <= 5:
            raise InputError(
                f"every line has {grid.widths[0]} items, so it could list links or transactions. "
                f"Give {option('format', 'links')} or {option('format', 'dat')}."
            )
    return _numbered_lists(grid)


def read_communities(text: str, options: ReadOptions) -> Draft:
    """Each line is a group."""
    return _numbered_lists(_lists(text, "#%", options)).swapped()


def read_adjacency_list(text: str, options: ReadOptions) -> Draft:
    """The first name on a line, which may end in a colon, is linked to each of the others."""
    if re.fullmatch(r"(?:[^:\n]++:(?:[ \t].*+)?(?:\n++|$))++", text):
        mark = next((mark for mark in ";," if mark in text), " ")
        text = re.sub(r"(?m)^([^:\n]+):\t?", rf"\1{mark}", text)
    elif not options.split and re.fullmatch(r"(?:[^\t\n,]++(?:\t[^\t\n]*+)?(?:\n++|$))++", text):
        text = text.replace("\t", ",")  # as in `Ann<tab>Bo,Cy`
    draft, _ = _first_with_others(_lists(text, "#%", options), 1, options.two_mode)
    return replace(draft, row="pair")


def read_gmt(text: str, options: ReadOptions) -> Draft:
    """A set's name, a description and its members. Enrichr gives a member a weight: `TP53,0.5`."""
    if "\t" not in text:
        raise InputError("a GMT line is a set's name, a description and its members, with tabs.")
    grid = _rows(text, "\t", "#")
    sets, ids = encode_ids(grid.column(0), as_text=True)
    again = pd.Series(sets).duplicated()
    refuse_cells(grid.column(0), again, "which names an earlier set. Rename it.")
    rows, _, cells = grid.beyond(2)
    links, weight = pd.DataFrame(), r",-?[0-9]+(?:\.[0-9]*)?(?:[eE][+-]?[0-9]+)?$"
    if len(cells) and cells.str.contains(weight).all():
        links = matrix_weights(parse_numbers(cells.str.replace(".*,", "", regex=True)))
        cells = cells.str.replace(weight, "", regex=True)
    draft = Draft.of_ends(encode_ids(cells, as_text=True), (rows, ids), True)
    groups = pd.DataFrame({"description": grid.column(1).replace("", None)}).set_axis(ids)
    return replace(draft, groups=groups, links=links)


def read_sif(text: str, options: ReadOptions) -> Draft:
    grid = _rows(text, "\t", "#")
    kinds = grid.column(1)
    refuse_cells(kinds, grid.widths == 2, "and no target. A SIF line is `source type target ...`.")
    draft, rows = _first_with_others(grid, 2, False)
    return replace(draft, links=pd.DataFrame({"interaction": kinds.array[rows]}))


def read_context(text: str, options: ReadOptions) -> Draft:
    """Burmeister's format: B, a title or none, two counts, the labels, and rows of crosses."""
    lines = split_lines(text, "\n", comments="").column(0)
    for start in (1, 2):
        counts = lines.iloc[start : start + 2].tolist()
        if len(counts) == 2 and all(re.fullmatch("[0-9]{1,9}", count) for count in counts):
            n, m = map(int, counts)
            body = lines.iloc[start + 2 :]
            if lines.iloc[0].upper() == "B" and len(body) == n + m + (n if m else 0):
                break
    else:
        raise InputError(
            "a .cxt file has B, a title, the numbers of objects and attributes, and then a line "
            f"for each label and each row. Its {len(lines):,} lines do not fit that; "
            f"they start {quote(lines.iloc[:4].tolist())}."
        )
    rows = body.iloc[n + m :]
    bad = (rows.str.len() != m) | ~rows.str.fullmatch("[Xx.]*")
    refuse_cells(rows, bad, f"where a row of {m} crosses (X) and dots is needed.")
    marks = np.frombuffer("".join(rows.tolist()).encode(), np.uint8).reshape(n, m)
    entities, groups = (
        pd.DataFrame({"label": labels}).set_axis(numbered_ids(len(labels)))
        for labels in (body.iloc[:n], body.iloc[n : n + m])
    )
    sources, targets = np.nonzero(marks != ord("."))
    return labels_as_ids(Draft(entities=entities, groups=groups, sources=sources, targets=targets))
