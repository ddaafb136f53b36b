"""Pajek networks: arcs, edges, their lists and matrices, in one or two modes."""

from __future__ import annotations

import re

import numpy as np
import pandas as pd

from ...analytics.core.errors import InputError, option
from ..draft import Draft, ReadOptions, numbered_ids
from ..files import declared_count
from ..graphs import labels_as_ids
from ..tables.cells import matrix_values, node_positions, parse_numbers, quote, refuse_cells
from ..tables.delimited import Grid, split_lines

__all__ = ["read_pajek"]

_VERTEX = re.compile(r'\s*\S+\s*(?:"(.*?)"(?!\S)|(\S*))(.*)')
_NO_LINKS = pd.DataFrame({"source": np.zeros(0, int), "target": np.zeros(0, int)})


def _vertices(body: Grid, lines: list[str], count: int) -> pd.DataFrame:
    places = node_positions(body.column(0), count)
    refuse_cells(body.column(0), pd.Series(places).duplicated(), "which another vertex has too.")
    records = []
    for line in body.lines:
        quoted, word, rest = _VERTEX.findall(lines[line - 1])[0]
        if word.startswith('"'):
            raise InputError(f"line {line} has a quote that is not closed: {quote(word)}.")
        point = re.match(r"\s*(-?[0-9]*\.?[0-9]+)\s+(-?[0-9]*\.?[0-9]+)(?!\S)", rest)
        records.append((quoted or word, *(map(float, point.groups()) if point else [None] * 2)))
    table = pd.DataFrame(records, index=places, columns=["label", "x", "y"])
    return table.reindex(range(count)).set_axis(numbered_ids(count))


def _pairs(body: Grid, count: int) -> pd.DataFrame:
    sources, targets = (node_positions(body.column(side), count) for side in (0, 1))
    third = body.column(2)
    # In place of a weight may come a drawing instruction, such as `c Blue`.
    given = (third != "") & ~(third.str.fullmatch("[A-Za-z]{1,3}[12]?") & (body.widths > 3))
    weights = np.full(len(body), np.nan)
    weights[given] = parse_numbers(third[given])
    return pd.DataFrame({"source": sources, "target": targets, "weight": weights})


def _lists(body: Grid, count: int) -> pd.DataFrame:
    rows, _, cells = body.beyond(1)
    targets = node_positions(cells.str.removeprefix("-"), count)
    return pd.DataFrame({"source": node_positions(body.column(0), count)[rows], "target": targets})


def _matrix(body: Grid, count: int, first_mode: int) -> pd.DataFrame:
    shape = (first_mode, count - first_mode) if first_mode else (count, count)
    matrix = matrix_values(body.filled(), shape[0] * shape[1]).reshape(shape)
    rows, columns = np.nonzero(matrix)
    weights = np.nan if (matrix[rows, columns] == 1).all() else matrix[rows, columns]
    return pd.DataFrame({"source": rows, "target": columns + first_mode, "weight": weights})


def _link_data(links: pd.DataFrame) -> pd.DataFrame:
    """Pajek writes 1 for no weight, so ones count only where repeats would add them up."""
    weights = links.reindex(columns=["weight"])["weight"]
    repeated = links[weights.notna()].duplicated(["source", "target"]).any()
    data = links.drop(columns=["source", "target", "weight"], errors="ignore")
    return (
        data.assign(weight=weights.fillna(1)) if repeated or (weights.dropna() != 1).any() else data
    )


def read_pajek(text: str, options: ReadOptions) -> Draft:
    grid, lines = split_lines(text, comments="%"), text.split("\n")
    starts = np.flatnonzero(grid.column(0).str.startswith("*")).tolist()
    nodes, first_mode, directed, parts, notes = None, 0, False, [_NO_LINKS], []
    for start, stop in zip(starts, [*starts[1:], len(grid)], strict=False):
        (word, *rest), body = grid.row(start), grid.rows(start + 1, stop)
        section = word.lower()[1:]
        if section in ("partition", "vector", "permutation", "cluster", "hierarchy"):
            notes.append(f"sections from {grid.place(start)} on are not read")
            if not any(
                grid.row(later)[0].lower() == "*network" for later in starts if later > start
            ):
                break
        if section == "network" and nodes is None:
            continue
        if section == "vertices" and nodes is None and re.fullmatch("[0-9]+", "".join(rest[:2])):
            nodes = _vertices(body, lines, declared_count(rest[0]))
            first_mode = min(declared_count(rest[1]), len(nodes)) if len(rest) > 1 else 0
            continue
        if nodes is None or not re.fullmatch("(arcs|edges)(list)?|matrix", section):
            raise InputError(
                f"{grid.place(start)} has {quote(lines[grid.lines[start] - 1])}. A Pajek file "
                "needs one `*Vertices N`, and then *Arcs, *Edges, their lists or *Matrix."
            )
        if section == "matrix":
            part = _matrix(body, len(nodes), first_mode)
        else:
            part = (_lists if section.endswith("list") else _pairs)(body, len(nodes))
        relation = re.search(r'"(.*)"|:\s*(\d+)$', " ".join(rest))
        parts.append(part.assign(type=relation[1] or relation[2]) if relation else part)
        directed |= section.startswith("arcs") and len(part) > 0
    if nodes is None:
        advice = f"For a plain list, give {option('format', 'links')}."
        raise InputError(f"a Pajek file needs `*Vertices N`. {advice}")
    links = pd.concat(parts, ignore_index=True)
    draft = Draft(
        entities=nodes,
        sources=links["source"].to_numpy(),
        targets=links["target"].to_numpy(),
        links=_link_data(links),
        directed=directed,
        notes=tuple(notes),
    )
    if first_mode and options.two_mode is not False:
        draft = draft.split(np.arange(len(nodes)) >= first_mode)
    return labels_as_ids(draft)
