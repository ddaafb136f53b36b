"""Python objects: frames, arrays, lists of pairs, and the graphs of other libraries."""

from collections.abc import Iterable, Mapping
from dataclasses import replace
from typing import Any

import numpy as np
import pandas as pd

from ..analytics.core.errors import InputError
from .draft import Draft, ReadOptions
from .graphs import by_own_key, frame_of, split_marked_groups
from .tables.cells import encode_ids, parse_numbers, quote, refuse_cells
from .tables.delimited import Grid
from .tables.edges import with_link_data
from .tables.header import InputTable
from .tables.headings import find_heading, named_ends
from .tables.layout import read_table
from .tables.matrix import MatrixLayout, cell_values, from_cells, matrix_labels, matrix_layout
from .tables.neo4j import graph_elements, holds_elements, read_elements


def read_object(data: Any, options: ReadOptions) -> tuple[str, Draft]:
    """The kind of an object, and its draft. A library is known by name, and never imported."""
    packages = {kind.__module__.partition(".")[0] for kind in type(data).__mro__}
    if isinstance(data, pd.DataFrame):
        return "frame", read_frame(data, options)
    if isinstance(data, np.ndarray) and data.ndim == 2:
        return "array", read_frame(pd.DataFrame(data), options)
    if "scipy" in packages and hasattr(data, "tocoo") and data.ndim == 2:
        return "scipy", _sparse(data, options)
    if "networkx" in packages and hasattr(data, "adj"):
        return "networkx", _networkx(data, options)
    if "igraph" in packages and hasattr(data, "get_edgelist"):
        return "igraph", _igraph(data, options)
    if "py2neo" in packages and hasattr(data, "relationships") and hasattr(data, "types"):
        return "py2neo", _py2neo(data, options)
    if "neo4j" in packages:
        whole = hasattr(data, "relationships") or hasattr(data, "element_id")
        return "neo4j", _pairs([data] if whole else list(getattr(data, "records", data)), options)
    if isinstance(data, Mapping):
        return "dict", _mapping(data, options)
    if hasattr(data, "__arrow_c_stream__") and not isinstance(data, pd.Series | pd.Index):
        return "frame", read_frame(pd.DataFrame.from_arrow(data), options)
    if isinstance(data, Iterable) and not isinstance(data, bytes) and not hasattr(data, "read"):
        return "pairs", _pairs(list(data), options)
    raise InputError(
        f"A {type(data).__name__} cannot be read as a network. Give a path, a data frame, a list "
        "of pairs, a SciPy sparse array, or a NetworkX, igraph or py2neo graph."
    )


def _rows(values: Any, name: Any, unit: str = "row") -> pd.Series:
    cells = np.fromiter(values, object, len(values))
    return pd.Series(cells, pd.RangeIndex(1, len(cells) + 1, name=unit), object, name)


def _matrix_layout(frame: pd.DataFrame, options: ReadOptions) -> MatrixLayout | None:
    """Whether a frame is a matrix, judged as a file is. `row_labels` are in its first column."""
    indexed = MatrixLayout(column_labels=True, row_labels=False)
    headings = [*frame.index.names, *frame.columns]
    if options.format == "links" or frame.index.nlevels > 1 or frame.columns.nlevels > 1:
        return None
    if options.format != "matrix":
        square = len(frame) > 1 and set(frame.index) == set(frame.columns)
        if options.columns or frame.empty or (named_ends(headings) and not square):
            return None
        if find_heading(headings, ["weight"]) is not None:
            return None
        if any(holds_elements(column) for _, column in frame.items()):
            return None
    labelled = frame.index.dtype.kind not in "iuM" or frame.columns.name is not None
    if all(dtype.kind in "iufb" for dtype in frame.dtypes) and (
        labelled or (len(frame) > 3 and set(frame.index) == set(frame.columns))
    ):
        return indexed  # as `pandas.crosstab` gives it
    headed = labelled or list(frame.columns) != list(range(frame.shape[1]))
    head = frame.head(max(200, frame.shape[1] + 1))
    rows = [[_cell_text(cell) for cell in row] for row in head.to_numpy(object).tolist()]
    if labelled:
        rows = [[str(label), *row] for label, row in zip(head.index, rows, strict=True)]
    if headed:
        names = ["" if it == "Unnamed: 0" else str(it) for it in frame.columns]
        rows.insert(0, ["", *names] if labelled else names)
    grid = Grid.of(rows, range(len(rows)))
    layout = matrix_layout(grid, replace(options, header=headed)) if len(grid) else None
    return indexed if layout and labelled else layout


def _cell_text(cell: Any) -> str:
    if isinstance(cell, float):
        return "" if np.isnan(cell) else f"{cell:.15g}"
    return "" if cell is None or cell is pd.NA else str(cell)


def read_frame(frame: pd.DataFrame, options: ReadOptions, *, from_file: bool = False) -> Draft:
    """A frame as whichever it is: a link table, a matrix or a node table."""
    layout = _matrix_layout(frame, options)
    if layout is None:
        table = InputTable.of_frame(frame, from_file=from_file)
        return read_table(replace(table, decimal=options.decimal), options)
    if layout.row_labels:
        frame = frame.iloc[:, 1:].set_axis(pd.Index(frame.iloc[:, 0].tolist()))
    row_ids, column_ids = (
        matrix_labels(_rows(labels, None, unit), as_text=from_file)
        for labels, unit in ((frame.index, "row"), (frame.columns, "column"))
    )
    if len(row_ids) == len(column_ids) and isinstance(frame.index, pd.RangeIndex):
        row_ids = row_ids if options.two_mode else column_ids
    values = np.zeros(frame.shape)
    for position, (name, column) in enumerate(frame.items()):
        column = column.set_axis(frame.index.to_flat_index().rename("row"))
        cells = column.dropna().rename(name)
        if cells.dtype.kind in "iufb":
            values[column.notna(), position] = parse_numbers(cells)
        else:
            text = cells.astype("str").str.strip()
            values[column.notna(), position] = cell_values(text, options.decimal)
    rows, columns = np.nonzero(values)
    return from_cells(row_ids, column_ids, (rows, columns, values[rows, columns]), options.two_mode)


def _sparse(matrix: Any, options: ReadOptions) -> Draft:
    cells = matrix.tocsr(copy=True)
    cells.sum_duplicates()
    cells = cells.tocoo()
    if cells.dtype.kind == "c":
        raise InputError("A matrix of complex numbers cannot be read. Pass abs(matrix).")
    values = parse_numbers(pd.Series(cells.data, pd.Index(cells.row, name="row")))
    sides = (pd.Index(np.arange(size)) for size in cells.shape)
    two_mode = bool(options.two_mode) or cells.shape[0] != cells.shape[1]
    return from_cells(next(sides), next(sides), (cells.row, cells.col, values), two_mode)


def _pairs(rows: list[Any], options: ReadOptions) -> Draft:
    """Rows of any kind: tuples, dicts, or the driver's records, nodes and relationships."""
    kinds = set(map(type, rows))
    if rows and all(
        kind.__module__.startswith("neo4j") or hasattr(kind, "element_id") for kind in kinds
    ):
        if not all(issubclass(kind, tuple) for kind in kinds):
            return read_elements(graph_elements(rows), options, as_text=False)
        rows = [dict(row.items()) for row in rows]
    if rows and all(isinstance(row, Mapping) for row in rows):
        return read_table(InputTable.of_frame(frame_of(rows)), options)
    listed = all(issubclass(kind, tuple | list | np.ndarray | set | frozenset) for kind in kinds)
    widths = set(map(len, rows)) or {2} if listed else {0}
    if len(widths) > 1 or min(widths) < 2:
        odd = (it for it in rows if not pd.api.types.is_list_like(it) or len(it) != len(rows[0]))
        raise InputError(
            "Each link must be (source, target) or (source, target, weight), not "
            f"{quote(next(odd, rows[0]))}. Give groups as a dict from each group to its members, "
            "with two_mode=True."
        )
    rows = [tuple(row) for row in rows] if kinds & {set, frozenset} else rows
    fields = getattr(rows[0], "_fields", None) if rows else None
    names = fields or range(1, min(widths) + 1)
    columns = [_rows([row[n] for row in rows], name) for n, name in enumerate(names)]
    if len(columns) > 2 and not fields and all(isinstance(row[-1], dict) for row in rows):
        first, second = (encode_ids(column, as_text=False) for column in columns[:2])
        links = frame_of(columns[-1].tolist()).set_axis(columns[0].index)  # as NetworkX lists them
        return with_link_data(Draft.of_ends(first, second, options.two_mode), links, options)
    return read_table(InputTable(columns, headed=bool(fields)), options)


def _mapping(data: Mapping[Any, Any], options: ReadOptions) -> Draft:
    """Columns by heading; or each group's members; or each entity's neighbours."""
    for name, values in data.items():
        if not pd.api.types.is_list_like(values) or isinstance(values, Mapping):
            raise InputError(f"Each value of a dict must be a list; that of {quote(name)} is not.")
    lists = {name: list(values) for name, values in data.items()}
    sizes = [len(values) for values in lists.values()]
    if named_ends(list(data)) and len(set(sizes)) == 1:
        return read_table(InputTable([_rows(lists[name], name) for name in lists]), options)
    if options.two_mode is None:
        raise InputError(
            "A dict could give each group's members or each entity's neighbours. "
            "Give two_mode=True for the first, or two_mode=False for the second."
        )
    owners, keys = encode_ids(_rows(data, None, "key"), as_text=False)
    items = _rows([item for values in lists.values() for item in values], None, "value")
    ends = [(np.repeat(owners, sizes), keys), encode_ids(items, as_text=False)]
    first, second = ends[::-1] if options.two_mode else ends
    return Draft.of_ends(first, second, options.two_mode)


def _own_ids(nodes: pd.DataFrame) -> pd.DataFrame:
    """Index nodes by the ids that their index now holds as objects of any kind."""
    keys = _rows(nodes.index, None, "node")
    exact = keys.map(lambda it: str(it) if isinstance(it, float) and it % 1 else it)
    codes, ids = encode_ids(exact, as_text=False)
    refuse_cells(keys, pd.Series(codes).duplicated(), "which is also the id of another node.")
    return nodes.set_axis(ids)


def _graph(
    nodes: pd.DataFrame, ends: list[tuple[int, int]], links: pd.DataFrame, options: ReadOptions
) -> Draft:
    sources, targets = np.array(ends, np.int64).reshape(-1, 2).T
    draft = Draft(entities=nodes, sources=sources, targets=targets)
    links = links.set_axis(pd.RangeIndex(1, len(links) + 1, name="link"))
    return split_marked_groups(with_link_data(draft, links, options), options)


def _networkx(graph: Any, options: ReadOptions) -> Draft:
    keys, edges = list(graph), list(graph.edges(data=True))
    place = {key: position for position, key in enumerate(keys)}
    nodes = frame_of([graph.nodes[key] for key in keys])
    # `to_networkx` tells apart an entity and a group of one id as ("entity", id) and ("group", id).
    sided = all(isinstance(key, tuple) and key[:-1] in [("entity",), ("group",)] for key in keys)
    ids = [key[1] for key in keys] if sided and options.two_mode is not False else keys
    nodes = nodes.set_axis(pd.Index(ids, dtype=object, tupleize_cols=False))
    ends = [(place[source], place[target]) for source, target, _ in edges]
    draft = _graph(nodes, ends, frame_of([edge[2] for edge in edges]), options)
    return replace(draft.on_each_side(_own_ids), directed=graph.is_directed())


def _igraph(graph: Any, options: ReadOptions) -> Draft:
    def frame(items: Any) -> pd.DataFrame:
        columns = {name: _rows(items[name], name).array for name in items.attributes()}
        return pd.DataFrame(columns, index=np.arange(len(items)), dtype=object)

    def with_ids(nodes: pd.DataFrame) -> pd.DataFrame:
        nodes = by_own_key(nodes, ["id", "_nx_name", "name"])
        if "name" not in nodes:
            return nodes
        unnamed = nodes["name"] == list(map(str, nodes.index))  # as `to_igraph` fills it in
        return nodes.assign(name=nodes["name"].mask(unnamed, None))

    draft = _graph(frame(graph.vs), graph.get_edgelist(), frame(graph.es), options)
    return replace(draft.on_each_side(with_ids), directed=graph.is_directed())


def _py2neo(subgraph: Any, options: ReadOptions) -> Draft:
    members = sorted(subgraph.nodes, key=lambda node: repr(sorted(node.items())))
    place = {node: position for position, node in enumerate(members)}
    nodes = by_own_key(frame_of([dict(node) for node in members]), ["id", "name", "title"])
    links = list(subgraph.relationships)
    ends = [(place[link.start_node], place[link.end_node]) for link in links]
    records = [{"type": type(link).__name__, **link} for link in links]
    return replace(_graph(nodes, ends, frame_of(records), options), directed=bool(links))
