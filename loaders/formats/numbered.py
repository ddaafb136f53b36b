"""The formats that declare how many nodes they have, and link them by their numbers:
Matrix Market, Pajek and UCINET's DL, each with lists or a matrix, in one or two modes."""

import re
from dataclasses import dataclass, replace
from itertools import pairwise

import numpy as np
import pandas as pd

from ...analytics._util.arrays import Floats, Ints
from ...analytics.core.errors import InputError, option
from ..draft import Draft, ReadOptions, matrix_weights, numbered_ids
from ..files import declared_count
from ..graphs import labels_as_ids
from ..tables.cells import matrix_values, node_positions, parse_numbers, quote, refuse_cells
from ..tables.delimited import Grid, split_lines

_BANNER = re.compile(
    r"\s*%+ ?MatrixMarket\s+matrix\s+(coordinate|array)\s+(?:pattern|integer|real|double)"
    r"\s+(general|symmetric)",
    re.IGNORECASE,
)
_VERTEX = re.compile(r'\s*\S+\s*(?:"(.*?)"(?!\S)|(\S*))(.*)')
_NO_LINKS = pd.DataFrame({"source": np.zeros(0, int), "target": np.zeros(0, int)})
_WORD = re.compile(r'"([^"]*)"|([^\s,]+)')
_SECTION = re.compile(r"\b(?:(row|col|column|matrix|level)\s+)?(labels|data)\s*:", re.IGNORECASE)
_EMBEDDED = re.compile(r"\b(?:(row|col|column)\s+)?(?:labels\W{1,9})?embedded\b", re.IGNORECASE)
_SETTING = re.compile(r"\b(n[rcm]?|format)\s*=\s*(\w+)", re.IGNORECASE)
_FORMATS = {"fm": "fullmatrix", "lh": "lowerhalf", "uh": "upperhalf"}
_FORMATS |= {f"{k[0]}l{n}": f"{k}list{n}" for k in ("edge", "node") for n in "12"}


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
    row_ids, column_ids = numbered_ids(n_rows), numbered_ids(n_columns)
    draft = Draft.of_ends((rows, row_ids), (columns, column_ids), two_mode)
    return replace(draft, links=matrix_weights(values), directed=not symmetric)


def _pajek_vertices(body: Grid, lines: list[str], count: int) -> pd.DataFrame:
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


def _pajek_pairs(body: Grid, count: int) -> pd.DataFrame:
    sources, targets = (node_positions(body.column(side), count) for side in (0, 1))
    third = body.column(2)
    # In place of a weight may come a drawing instruction, such as `c Blue`.
    given = (third != "") & ~(third.str.fullmatch("[A-Za-z]{1,3}[12]?") & (body.widths > 3))
    weights = np.full(len(body), np.nan)
    weights[given] = parse_numbers(third[given])
    return pd.DataFrame({"source": sources, "target": targets, "weight": weights})


def _pajek_lists(body: Grid, count: int) -> pd.DataFrame:
    rows, _, cells = body.beyond(1)
    targets = node_positions(cells.str.removeprefix("-"), count)
    return pd.DataFrame({"source": node_positions(body.column(0), count)[rows], "target": targets})


def _pajek_matrix(body: Grid, count: int, first_mode: int) -> pd.DataFrame:
    shape = (first_mode, count - first_mode) if first_mode else (count, count)
    matrix = matrix_values(body.filled(), shape[0] * shape[1]).reshape(shape)
    rows, columns = np.nonzero(matrix)
    weights = np.nan if (matrix[rows, columns] == 1).all() else matrix[rows, columns]
    return pd.DataFrame({"source": rows, "target": columns + first_mode, "weight": weights})


def _pajek_link_data(links: pd.DataFrame) -> pd.DataFrame:
    """Pajek writes 1 for no weight, so ones count only where repeats would add them up."""
    weights = links.reindex(columns=["weight"])["weight"]
    repeated = links[weights.notna()].duplicated(["source", "target"]).any()
    data = links.drop(columns=["source", "target", "weight"], errors="ignore")
    weighted = repeated or (weights.dropna() != 1).any()
    return data.assign(weight=weights.fillna(1)) if weighted else data


def read_pajek(text: str, options: ReadOptions) -> Draft:
    grid, lines = split_lines(text, comments="%"), text.split("\n")
    starts = np.flatnonzero(grid.column(0).str.startswith("*")).tolist()
    nodes, first_mode, directed, parts, notes = None, 0, False, [_NO_LINKS], []
    for start, stop in zip(starts, [*starts[1:], len(grid)], strict=False):
        (word, *rest), body = grid.row(start), grid.rows(start + 1, stop)
        section = word.lower()[1:]
        if section in ("partition", "vector", "permutation", "cluster", "hierarchy"):
            notes.append(f"sections from {grid.place(start)} on are not read")
            if not (grid.column(0).iloc[start:].str.lower() == "*network").any():
                break
        if section == "network" and nodes is None:
            continue
        if section == "vertices" and nodes is None and re.fullmatch("[0-9]+", "".join(rest[:2])):
            nodes = _pajek_vertices(body, lines, declared_count(rest[0]))
            first_mode = min(declared_count(rest[1]), len(nodes)) if len(rest) > 1 else 0
            continue
        if nodes is None or not re.fullmatch("(arcs|edges)(list)?|matrix", section):
            raise InputError(
                f"{grid.place(start)} has {quote(lines[grid.lines[start] - 1])}. A Pajek file "
                "needs one `*Vertices N`, and then *Arcs, *Edges, their lists or *Matrix."
            )
        if section == "matrix":
            part = _pajek_matrix(body, len(nodes), first_mode)
        else:
            part = (_pajek_lists if section.endswith("list") else _pajek_pairs)(body, len(nodes))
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
        links=_pajek_link_data(links),
        directed=directed,
        notes=tuple(notes),
    )
    if first_mode and options.two_mode is not False:
        draft = draft.split(np.arange(len(nodes)) >= first_mode)
    return labels_as_ids(draft)


def _words(text: str) -> list[str]:
    return [quoted or word for quoted, word in _WORD.findall(text)]


@dataclass
class _Side:
    """The rows or the columns: how many, and their labels so far."""

    count: int
    labels: list[str]
    embedded: bool

    def find(self, cells: pd.Series) -> Ints:
        if not self.embedded:
            return node_positions(cells, self.count)
        refuse_cells(cells, cells == "", "where a label is needed.")
        spelling = {label.casefold(): label for label in self.labels}  # DL ignores case
        for label in cells.unique():
            spelling.setdefault(label.casefold(), label)
        self.labels = list(spelling.values())
        found = pd.Index(list(spelling)).get_indexer(cells.map(str.casefold))
        problem = f"one label more than the {self.count:,} declared."
        refuse_cells(cells, found >= self.count, problem)
        return found

    def table(self) -> pd.DataFrame:
        too_few = not self.embedded and 0 < len(self.labels) < self.count
        if too_few or len(self.labels) > self.count:
            raise InputError(
                f"it has {len(self.labels):,} labels for {self.count:,} nodes. "
                "Put quotes around a label that has a space."
            )
        labels = pd.DataFrame({"label": pd.Series(self.labels, dtype="str")})
        return labels.reindex(range(self.count)).set_axis(numbered_ids(self.count))


def _dl_matrix(
    cells: pd.Series, rows: _Side, columns: _Side, shape: str, diagonal: bool
) -> tuple[Ints, Ints, Floats]:
    ranks = row_places = np.arange(rows.count)
    column_places = np.arange(columns.count)
    if columns.embedded and len(cells) >= columns.count:
        column_places = columns.find(cells.iloc[: columns.count])
        cells = cells.iloc[columns.count :]
    starts = ranks + (not diagonal) if shape == "upperhalf" else np.zeros_like(ranks)
    halves = {"upperhalf": columns.count - starts, "lowerhalf": ranks + diagonal}
    sizes = halves.get(shape, np.full(rows.count, columns.count - (not diagonal))).clip(0)
    offsets = np.cumsum(sizes) - sizes
    if rows.embedded and len(cells) == sizes.sum() + rows.count:
        row_places = rows.find(cells.iloc[offsets + ranks])
        cells = cells[~np.isin(np.arange(len(cells)), offsets + ranks)]
    values = matrix_values(cells, int(sizes.sum()))
    sources = np.repeat(ranks, sizes)
    targets = np.arange(len(values)) - offsets[sources] + starts[sources]
    if shape == "fullmatrix" and not diagonal:
        targets += targets >= sources
    filled = values != 0
    return row_places[sources[filled]], column_places[targets[filled]], values[filled]


def _dl_lists(grid: Grid, rows: _Side, columns: _Side, shape: str) -> tuple[Ints, Ints, Floats]:
    sources = rows.find(grid.column(0))
    if shape.startswith("node"):
        owners, _, cells = grid.beyond(1)
        return sources[owners], columns.find(cells), np.ones(len(owners))
    grid.check_width(3)
    return sources, columns.find(grid.column(1)), parse_numbers(grid.column(2).replace("", "1"))


def read_dl(text: str, options: ReadOptions) -> Draft:
    marks = list(_SECTION.finditer(text))
    data = next((mark for mark in marks if mark[2].lower() == "data"), None)
    if data is None or not re.match(r"\s*dl\b", text, re.IGNORECASE):
        raise InputError("a DL file starts with `DL`, and has `data:` above its links.")
    marks = marks[: marks.index(data) + 1]
    head = text[: data.start()]
    labels = {}  # by "row", "col" or ""
    for mark, after in pairwise(marks):
        listed = _SETTING.sub("", _EMBEDDED.sub("", text[mark.end() : after.start()]))
        labels[(mark[1] or "").lower()[:3]] = _words(listed)
    opening = head[: marks[0].start()].lower()  # only here may a setting lack its equals sign
    settings = dict(re.findall(r"\b(n[rcm]?|format)\b[\s=]*(\w+)", opening))
    settings |= dict(_SETTING.findall(head[marks[0].start() :].lower()))
    shape = _FORMATS.get(settings.get("format", "fm"), settings.get("format", ""))
    counts = [settings.get(name, settings.get("n", "")) for name in ("nr", "nc")]
    if shape not in _FORMATS.values() or not all(re.fullmatch("[0-9]+", n) for n in counts):
        raise InputError(
            f"its header, {quote(head)}, needs N= (or NR= and NC=) and one of the formats "
            f"{', '.join(_FORMATS.values())}."
        )
    if settings.get("nm", "1") != "1":
        raise InputError(f"it holds {settings['nm']} matrices. Export one of them alone.")
    embedded = {side.lower()[:3] for side in _EMBEDDED.findall(head)}
    rows, columns = (
        _Side(count, labels.get(side, labels.get("", [])), bool({side, ""} & embedded))
        for side, count in zip(("row", "col"), map(declared_count, counts), strict=True)
    )
    lines = text[data.end() :].split("\n")
    first = text.count("\n", 0, data.end()) + 1
    grid = Grid.of([_words(line) for line in lines], range(first, first + len(lines)))
    two_mode = "n" not in settings or shape.endswith("2") or bool(options.two_mode)
    if "list" in shape:
        rows.labels = rows.labels or ([] if two_mode else columns.labels)
        sources, targets, weights = _dl_lists(grid, rows, columns if two_mode else rows, shape)
    else:
        diagonal = not re.search(r"diagonal\W+absent", head, re.IGNORECASE)
        # With one side for both, a label has one place, in whatever order the two list it.
        across = rows if not two_mode and rows == columns else columns
        sources, targets, weights = _dl_matrix(grid.filled(), rows, across, shape, diagonal)
    if options.two_mode is None and rows.labels and rows.labels == columns.labels:
        two_mode = shape.endswith("2")
    if not two_mode and rows.count != columns.count:
        raise InputError("its header gives one set of nodes two different sizes.")
    draft = Draft(
        entities=(rows if two_mode or rows.labels else columns).table(),
        groups=columns.table() if two_mode else None,
        sources=sources,
        targets=targets,
        links=matrix_weights(weights),
    )
    return labels_as_ids(draft)
