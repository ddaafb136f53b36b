"""Matrix Market, with the Network Repository's one-percent banner."""

from __future__ import annotations

import re
from dataclasses import replace

import numpy as np

from ...analytics.core.errors import InputError, option
from ..draft import Draft, ReadOptions, matrix_weights, numbered_ids
from ..files import declared_count
from ..tables.cells import matrix_values, node_positions, parse_numbers
from ..tables.delimited import split_lines

__all__ = ["read_matrix_market"]

_BANNER = re.compile(
    r"\s*%+ ?MatrixMarket\s+matrix\s+(coordinate|array)\s+(?:pattern|integer|real|double)"
    r"\s+(general|symmetric)",
    re.IGNORECASE,
)


def read_matrix_market(text: str, options: ReadOptions) -> Draft:
    banner = _BANNER.match(text)
    if not banner:
        raise InputError(
            "line 1 must be like `%%MatrixMarket matrix coordinate real general`, with real "
            f"values, general or symmetric. For a plain list, give {option('format', 'links')}."
        )
    dense, symmetric = banner[1].lower() == "array", banner[2].lower() == "symmetric"
    grid = split_lines(text)
    size = grid.row(0) if len(grid) else []
    if not re.fullmatch(r"[0-9]+ [0-9]+" + ("" if dense else " [0-9]{1,18}"), " ".join(size)):
        raise InputError("the line after its comments must count the rows, columns and entries.")
    n_rows, n_columns, body = declared_count(size[0]), declared_count(size[1]), grid.rows(1)
    if symmetric and n_rows != n_columns:
        raise InputError(f"{grid.place(0)} gives a symmetric matrix two different sizes.")
    if dense:
        count = n_rows * (n_rows + 1) // 2 if symmetric else n_rows * n_columns
        values = matrix_values(body.filled(), count)
        places = np.arange(len(values))
        columns, rows = np.triu_indices(n_rows) if symmetric else np.divmod(places, n_rows or 1)
        rows, columns, values = (part[values != 0] for part in (rows, columns, values))
    else:
        if len(body) != int(size[2]):
            raise InputError(
                f"{grid.place(0)} declares {int(size[2]):,} entries, and {len(body):,} follow. "
                "The file may be cut short."
            )
        body.check_width(3)
        rows = node_positions(body.column(0), n_rows)
        columns = node_positions(body.column(1), n_columns)
        values = parse_numbers(body.column(2)) if 3 in body.widths else np.ones(len(rows))
    two_mode = bool(options.two_mode) or n_rows != n_columns
    if two_mode and symmetric:
        mirror = np.flatnonzero(rows != columns)
        rows, columns = np.append(rows, columns[mirror]), np.append(columns, rows[mirror])
        values = np.append(values, values[mirror])
    draft = Draft.of_ends(
        (rows, numbered_ids(n_rows)), (columns, numbered_ids(n_columns)), two_mode
    )
    return replace(draft, links=matrix_weights(values), directed=not symmetric)
