"""Nodes, relationships and paths, as Neo4j's driver, Browser and APOC give them."""

import json
import re
from collections.abc import Iterable, Iterator, Mapping, Sequence
from contextlib import suppress
from dataclasses import replace
from itertools import product
from typing import Any, NamedTuple

import pandas as pd
import pyarrow as pa
import pyarrow.compute as pc

from ...analytics._util.arrays import marked
from ...analytics._util.plain import plain
from ...analytics.core.entities import beside, records_of
from ..draft import Draft, ReadOptions
from ..graphs import by_own_key, frame_of
from .cells import encode_ids, is_blank, plain_column
from .delimited import Grid, joined_lines, lines_of
from .edges import with_link_data
from .header import InputTable
from .headings import find_column, heading_key, named_ends

_LABELS, _STEP_COLUMNS = "labels", ["start", "end", "type"]
# Browser shows a node as (:Person {name: Ann,age: 3}), with or without quotes around text.
_MAP = r'\{(?:"(?:[^"\\]|\\.)*+"|[^{}]|\{[^{}]*+\})*+\}'
_NODE = rf"\(((?::[^:{{}}()]++)*+) ?({_MAP})?\)"
_RELATIONSHIP = rf"\[:([^{{}}\[\]]++)({_MAP})?\]"
_STEP = re.compile(rf"(<?)-{_RELATIONSHIP}->?{_NODE}")
_PROPERTY = re.compile(
    r'(`[^`]*`|\w+): ?("(?:[^"\\]|\\.)*+"|\[.*?\]|\{.*?\}|.*?)(?=, ?\w+:|$)', re.S
)


class _Node(NamedTuple):
    key: str  # Neo4j's id; or, where none is shown, all that is, after an equals sign
    labels: Sequence[str]
    properties: Mapping[str, Any]


class _Relationship(NamedTuple):
    key: str | None
    start: _Node | None  # Browser shows no ends, except in a path
    end: _Node | None
    type: str | None
    properties: Mapping[str, Any]


Element = _Node | _Relationship


def is_above_elements(row: list[str], grid: Grid) -> bool:
    """Whether a row is the first of a grid, and stands above Browser's nodes."""
    if len(grid) < 2 or row != grid.row(0):
        return False
    above, below = (any(any(graph_elements(it)) for it in cells) for cells in (row, grid.row(1)))
    return below and not above


def read_neo4j_table(table: InputTable, options: ReadOptions) -> Draft | None:
    """The graph in a table of APOC's, or in one whose cells hold nodes. Otherwise None."""
    if {"_id", "_labels"} <= {*table.headings}:
        return _read_apoc_table(table, options)
    found = {
        position: [list(graph_elements(cell)) for cell in column.tolist()]
        for position, column in enumerate(table.columns)
        if holds_elements(column)
    }
    if not found:
        return None
    elements = [element for column in found.values() for cell in column for element in cell]
    chosen = [it for it in (options.source, options.target) if isinstance(it, str | int)]
    linked = not chosen and any(isinstance(it, _Relationship) and it.start for it in elements)
    ends = [n for n, column in found.items() if any(isinstance(c[0], _Node) for c in column if c)]
    if linked or (len(table.columns) == 1 and ends):
        return read_elements(elements, options, as_text=table.from_file)
    named = named_ends(table.headings) or (len(table.columns) == 2 and (0, 1))
    pair = [find_column(table.headings, "source", it) for it in chosen] or named or ends
    if len(pair) != 2 or not {*pair} & {*ends}:
        return None
    headings = [str(table.headings[position]) for position in pair]
    if options.two_mode is None and list(map(heading_key, headings)) == ["entity", "group"]:
        options = replace(options, two_mode=True)
    draft = read_elements(_linked_rows(table, found, pair), options, as_text=table.from_file)
    used = dict(zip(draft.roles, headings, strict=True))
    return replace(draft, columns=used | dict(draft.columns))


def holds_elements(column: pd.Series) -> bool:
    """Whether a column's first cells are nodes, relationships or paths."""
    cells = column.head(200).dropna().tolist() if column.dtype.kind == "O" else []
    cells = [it for it in cells if not isinstance(it, str | list) or it not in ("", "null", [])]
    return bool(cells) and all(any(graph_elements(cell)) for cell in cells[:20])


def _linked_rows(
    table: InputTable, found: Mapping[int, list[list[Element]]], pair: Sequence[int]
) -> Iterator[Element]:
    """Each row as links between the nodes of two columns. A plain value is a node of that name."""

    def nodes_at(position: int, row: int) -> list[_Node]:
        if position in found:
            return [it for it in found[position][row] if isinstance(it, _Node)]
        cell = table.columns[position].iloc[row]
        if pd.isna(cell) or cell == "":
            return []
        return [_Node(f"={position} {cell}", (), {"name": cell})]

    others = table.attributes([*found, *pair])
    for row, record in enumerate(records_of(others, len(table.columns[0]))):
        kind = None
        for element in (element for column in found.values() for element in column[row]):
            if isinstance(element, _Relationship):
                kind, record = element.type, {**element.properties, **record}
        starts, ends = (nodes_at(position, row) for position in pair)
        yield from (*starts, *ends)
        yield from (_Relationship(None, *nodes, kind, record) for nodes in product(starts, ends))


def graph_elements(value: Any) -> Iterator[Element]:
    """The nodes and relationships in a value of the driver's, or in its JSON or its text."""
    if isinstance(value, str):
        yield from _parse_text(value)
    elif type(value).__module__.startswith("neo4j") and hasattr(value, "relationships"):
        yield from graph_elements([*value.nodes, *value.relationships])
    elif hasattr(value, "start_node") and hasattr(value, "element_id"):
        start, end = _driver_node(value.start_node), _driver_node(value.end_node)
        yield _Relationship(value.element_id, start, end, value.type, plain(dict(value.items())))
    elif hasattr(value, "element_id"):
        yield _driver_node(value)
    elif isinstance(value, dict):
        yield from _parse_json(value)
    elif isinstance(value, list | tuple):
        for item in value:
            if not isinstance(item, str):
                yield from graph_elements(item)


def _driver_node(node: Any) -> _Node:
    return _Node(node.element_id, sorted(node.labels), plain(dict(node.items())))


def _parse_json(record: dict[str, Any]) -> Iterator[Element]:
    """APOC's form, Browser's form, or a node's properties alone as `Record.data` gives them."""
    keyed = record.get("identity", record.get("id")) is not None
    if keyed and "start" in record and "end" in record and record.get("type"):
        key, _, properties = _json_node(record)
        start, end = _json_node(record["start"]), _json_node(record["end"])
        yield _Relationship(key, start, end, str(record.get("label") or record["type"]), properties)
    elif keyed and (record.get("type") == "node" or {"labels", "properties"} <= {*record}):
        yield _json_node(record)
    elif any(name in record for name in ("id", "name", "title")):
        yield _Node(f"={sorted(record.items(), key=str)}", (), plain(record))
    else:
        yield from graph_elements(list(record.values()))


def _json_node(record: Any) -> _Node:
    if not isinstance(record, dict):  # only its id
        return _Node(str(record), (), {})
    labels, properties = record.get("labels"), record.get("properties")
    return _Node(
        str(record.get("identity", record.get("id"))),
        list(map(str, labels)) if isinstance(labels, list) else (),
        properties if isinstance(properties, dict) else {},
    )


def _parse_map(text: str | None) -> dict[str, Any]:
    properties = {}
    for name, value in _PROPERTY.findall((text or "{}")[1:-1]):
        properties[name.strip("`")] = value
        with suppress(ValueError, RecursionError):
            properties[name.strip("`")] = json.loads(value)
    return properties


def _text_node(labels: str, properties: str | None) -> _Node:
    values = _parse_map(properties)
    return _Node(f"={labels}{sorted(values.items())}", labels.strip().split(":")[1:], values)


def _parse_text(text: str) -> Iterator[Element]:
    if text.startswith("{"):
        try:
            record = json.loads(text)
        except (ValueError, RecursionError):
            record = _parse_map(text) if text.endswith("}") else {}
        yield from _parse_json(record)
    elif text.startswith("[(") and text.endswith(")]"):
        yield from (_text_node(*node.groups()) for node in re.finditer(_NODE, text))
    elif found := re.fullmatch(_RELATIONSHIP, text):
        yield _Relationship(None, None, None, found[1].strip(), _parse_map(found[2]))
    elif text.startswith(("(:", "({")) and (found := re.match(_NODE, text)):
        yield (here := _text_node(*found.groups()))
        while found := _STEP.match(text, found.end()):
            there = _text_node(found[4], found[5])
            start, end = (there, here) if found[1] else (here, there)
            step = found[2].strip(), _parse_map(found[3])
            yield _Relationship(f"{start.key} {step} {end.key}", start, end, *step)
            here = there


def read_elements(elements: Iterable[Element], options: ReadOptions, *, as_text: bool) -> Draft:
    """A graph from its nodes and relationships, each of which may come many times."""
    nodes: list[_Node] = []
    links: dict[str | int, tuple[str, str, str | None, Mapping[str, Any]]] = {}
    for it in elements:
        if isinstance(it, _Node):
            nodes.append(it)
        elif it.start and it.end:
            nodes += [it.start, it.end]
            links[it.key or len(links)] = (it.start.key, it.end.key, it.type, it.properties)
    steps = pd.DataFrame([link[:3] for link in links.values()], columns=_STEP_COLUMNS, dtype="str")
    properties = frame_of([link[3] for link in links.values()])
    return _property_graph(_node_table(nodes), steps, properties, options, as_text=as_text)


def read_apoc_lines(text: str, options: ReadOptions) -> Draft | None:
    """APOC's JSON Lines, or None if it must be read record by record, as other JSON is.

    Relationships are many, and each repeats its two nodes. So Arrow reads them as columns, and
    Python parses only the lines of nodes, and one line for each node that has none of its own.
    """
    lines = lines_of(text)
    is_link = pc.match_substring_regex(lines, r'^\{"type": ?"relationship"')
    others, lines = lines.filter(pc.invert(is_link)).to_pylist(), lines.filter(is_link)
    try:
        records = json.loads(f"[{','.join(filter(str.strip, others))}]")
        columns = _json_columns(lines)
        keys = [columns[name] for name in ("start.id", "end.id", "label")]
        steps = pa.table(keys, _STEP_COLUMNS).to_pandas().astype("str")
        is_plain = all(record["type"] == "node" for record in records) and len(steps) == len(lines)
        if not is_plain or pc.count_distinct(columns["id"]).as_py() < len(steps):
            return None
    except (ValueError, KeyError, TypeError, RecursionError, pa.ArrowException):
        return None  # as where a property is a number in one line, and text in another
    nodes = list(map(_json_node, records))
    listed = pd.Index([node.key for node in nodes], dtype="str").unique()
    for end in ("start", "end"):
        firsts = steps[end].drop_duplicates()
        unlisted = firsts.index[listed.get_indexer(firsts) < 0].to_numpy()
        nodes += [_json_node(json.loads(line)[end]) for line in lines.take(unlisted).to_pylist()]
    properties = pd.DataFrame(index=steps.index)
    for name in (name for name in columns.column_names if name.startswith("properties.")):
        properties[name.removeprefix("properties.")] = plain_column(columns[name])
    return _property_graph(_node_table(nodes), steps, properties, options, as_text=True)


def _json_columns(lines: pa.Array) -> pa.Table:
    """A column for each field of the lines and of their objects. Text stays text."""
    from pyarrow import json as arrow_json

    text = joined_lines(lines)
    table = arrow_json.read_json(pa.BufferReader(text))
    if "timestamp[" in str(table.schema.types):  # Arrow takes any text for a date that could be
        schema = pa.schema([field.with_type(_without_dates(field.type)) for field in table.schema])
        as_text = arrow_json.ParseOptions(explicit_schema=schema)
        table = arrow_json.read_json(pa.BufferReader(text), parse_options=as_text)
    return table.flatten()


def _without_dates(kind: pa.DataType) -> pa.DataType:
    if pa.types.is_struct(kind):
        return pa.struct([field.with_type(_without_dates(field.type)) for field in kind])
    if pa.types.is_list(kind):
        return pa.list_(_without_dates(kind.value_type))
    return pa.string() if pa.types.is_timestamp(kind) else kind


def _read_apoc_table(table: InputTable, options: ReadOptions) -> Draft:
    """APOC's CSV has rows of nodes and rows of relationships, which fill different columns."""

    def part(*own: str) -> tuple[pd.DataFrame, pd.DataFrame]:
        """The rows that fill the first of APOC's `own` columns: those, and the properties."""
        keys = pd.DataFrame({it.name: it for it in table.columns if it.name in (*own, "_id")})
        keys = keys.reindex(columns=own)
        rows = ~is_blank(keys[own[0]])
        keys = keys[rows].convert_dtypes().astype("str").reset_index(drop=True)
        filled = [it[rows] for it in table.without(own).columns if not is_blank(it[rows]).all()]
        return keys, replace(table, columns=filled).attributes(()).reindex(keys.index)

    keys, properties = part("_id", "_labels")
    labels = [":".join(sorted(it.split(":")[1:])) or None for it in keys["_labels"].fillna("")]
    nodes = beside({_LABELS: pd.array(labels, "str")}, properties).set_axis(keys["_id"].array)
    steps, properties = part("_start", "_end", "_type")
    nodes, steps = nodes[~nodes.index.duplicated()], steps.set_axis(_STEP_COLUMNS, axis=1)
    return _property_graph(nodes, steps, properties, options, as_text=table.from_file)


def _node_table(nodes: Sequence[_Node]) -> pd.DataFrame:
    """The labels and properties by key. Of a node that comes many times, the fullest counts."""
    fullest = sorted(nodes, key=lambda node: len(node.labels) + len(node.properties))
    found = {node.key: node for node in fullest}
    labels = pd.array([":".join(sorted(node.labels)) or None for node in found.values()], "str")
    table = beside({_LABELS: labels}, frame_of([node.properties for node in found.values()]))
    return table.set_axis(pd.Index(list(found), dtype="str"))


def _property_graph(
    nodes: pd.DataFrame,
    steps: pd.DataFrame,
    properties: pd.DataFrame,
    options: ReadOptions,
    *,
    as_text: bool,
) -> Draft:
    """It is two-mode if it has two labels, and every relationship goes from one to the other."""
    places = pd.RangeIndex(1, len(steps) + 1, name="relationship")
    ends = [encode_ids(steps[end].set_axis(places), as_text=True) for end in ("start", "end")]
    keys = nodes.index.append([ids for _, ids in ends]).unique().sort_values()
    sources, targets = (keys.get_indexer(ids)[codes] for codes, ids in ends)
    nodes = nodes.reindex(keys)
    ids = [f"node {n}" if key[:1] == "=" else key for n, key in enumerate(keys, 1)]
    nodes.index = pd.Index(ids, dtype="str")
    labels = nodes[_LABELS].fillna("")
    starts, stops = ({*labels[marked(end, len(keys))]} for end in (sources, targets))
    by_label = len(starts) == len(stops) == 1 and starts != stops
    by_label = by_label and {*labels} == starts | stops and all(labels)
    two_mode = by_label and options.two_mode is not False
    if two_mode or labels.nunique() < 2:
        nodes = nodes.drop(columns=_LABELS)
    draft = Draft(entities=nodes, sources=sources, targets=targets)
    if steps["type"].notna().any():
        properties = beside({"type": steps["type"].array}, properties)
    draft = with_link_data(draft, properties.set_axis(places), options)
    if two_mode:
        draft = draft.split(labels.isin(stops).to_numpy())
    draft = replace(draft.in_mode(options.two_mode), directed=len(steps) > 0)
    return draft.on_each_side(
        lambda side: by_own_key(_titled(side), ["id", "name"], as_text=as_text)
    )


def _titled(nodes: pd.DataFrame) -> pd.DataFrame:
    """A node that has no `name` is named by its `title`."""
    if "title" not in nodes or ("name" in nodes and nodes["name"].notna().all()):
        return nodes
    names = nodes.get("name", nodes["title"]).astype(object)
    nodes = nodes.assign(name=names.where(names.notna(), nodes["title"]))
    only_titles = nodes["name"].equals(nodes["title"].astype(object))
    return nodes.drop(columns="title") if only_titles else nodes
