"""JSON: the node-link forms of D3, NetworkX, Cytoscape, Graphology and VOSviewer; HIF; the
exports of APOC and Browser; and rows."""

import json
import re
from dataclasses import replace
from typing import Any

import numpy as np
import pandas as pd

from ...analytics.core.errors import InputError
from ..draft import Draft, ReadOptions
from ..files import check_depth
from ..graphs import GraphRecords, frame_of, labels_as_ids
from ..tables.cells import encode_ids
from ..tables.edges import with_link_data
from ..tables.header import InputTable
from ..tables.layout import read_table
from ..tables.neo4j import graph_elements, read_apoc_lines, read_elements
from ..tables.nodes import indexed_by_id, join_nodes

Record = dict[str, Any]

_SHAPE = 'node-link JSON must look like {"nodes": [{"id": ...}], "links": [{"source": ..., '
_SHAPE += '"target": ...}]}.'
_NOT_BRACKETS = bytes(set(range(256)) - set(b"[]{}"))


def read_json(text: str, options: ReadOptions) -> Draft:
    is_apoc = re.match(r'\{"type": ?"(node|relationship)"', text)
    if is_apoc and (draft := read_apoc_lines(text, options)):
        return draft
    content = _parse(text)
    if isinstance(content, dict) and "incidences" in content:
        return _read_hif(content, options)
    if isinstance(content, dict) and isinstance(content.get("network"), dict):  # VOSviewer
        nodes, links = (content["network"].get(part, []) for part in ("items", "links"))
        nodes = [_unwrap(node, "weights", "scores") for node in _records(nodes)]
        return _read_node_link(nodes, _records(links), options, directed=False)
    body = content.get("elements", content) if isinstance(content, dict) else content
    if isinstance(body, dict) and _is_apoc(body):
        body = [body]
    if isinstance(body, list) and all(isinstance(row, dict) for row in body):
        return _read_rows(body, options)
    if isinstance(body, dict) and isinstance(body.get("graph"), dict) and "nodes" not in body:
        content = body = body["graph"]
    if not isinstance(body, dict) or not {"links", "edges"} & set(body):
        raise InputError(_SHAPE)
    nodes, links = _records(body.get("nodes")), _records(body.get("links", body.get("edges")))
    settings = content.get("options")
    stated = isinstance(settings, dict) and settings.get("type") == "directed"  # by Graphology
    directed = stated or content.get("directed") is True
    return _read_node_link(nodes, links, options, directed=directed)


def _parse(text: str) -> Any:
    """One JSON value, or a list of them where each line has its own."""
    structure = re.sub(r'"(?:[^"\\]++|\\.)*+"?', "", text)
    marks = np.frombuffer(structure.encode().translate(None, _NOT_BRACKETS), np.uint8)
    check_depth(int(np.cumsum(np.where(np.isin(marks, list(b"[{")), 1, -1)).max(initial=0)))
    try:
        if re.match(r"\s*\{.*\}[ \t]*\n\s*\{", text):
            return json.loads("[" + re.sub(r"\}([ \t]*\n\s*)\{", r"},\1{", text) + "]")
        return json.loads(text)
    except ValueError as error:
        raise InputError(f"it is not valid JSON ({error}).") from None


def _is_apoc(record: Record) -> bool:
    """Whether a record is one of APOC's nodes or relationships, or holds some."""
    keyed = (it for it in (record, *record.values()) if isinstance(it, dict) and "id" in it)
    return "rels" in record or any(it.get("type") in ("node", "relationship") for it in keyed)


def _read_rows(rows: list[Record], options: ReadOptions) -> Draft:
    if rows and all(isinstance(row.get("data"), dict) for row in rows):  # Cytoscape.js's elements
        nodes, links = list[Record](), list[Record]()
        for row in rows:
            is_link = row.get("group") == "edges" or "source" in row["data"]
            (links if is_link else nodes).append(_unwrap(row, "data"))
        return _read_node_link(nodes, links, options, directed=False)
    if rows and all(_is_apoc(row) and ("rels" in row or "type" in row) for row in rows):
        return read_elements(graph_elements(rows), options, as_text=True)
    return read_table(InputTable.of_frame(frame_of(rows), from_file=True), options)


def _unwrap(record: Record, *wrappers: str) -> Record:
    for wrapper in wrappers:
        if isinstance(record.get(wrapper), dict):
            record.update(record.pop(wrapper))
    return record


def _records(items: Any) -> list[Record]:
    """Records, out of the `data` in which Cytoscape wraps them."""
    if not isinstance(items, list):
        raise InputError(_SHAPE)
    return [_unwrap(item, "data") if isinstance(item, dict) else {"id": item} for item in items]


def _key_field(nodes: list[Record], ends: list[Any]) -> str | None:
    """What links call nodes by: an id, their position (None), or their name."""
    for name in ("id", "key"):
        if any(name in node for node in nodes):
            return name
    field = "name" if any("name" in node for node in nodes) else "label"
    names = {str(node.get(field)) for node in nodes}
    texts = {end for end in ends if isinstance(end, str)}
    if all(text.isdecimal() for text in texts) and not texts & names:
        return "index" if all("index" in node for node in nodes) else None
    return field


def _read_node_link(
    nodes: list[Record], links: list[Record], options: ReadOptions, *, directed: bool
) -> Draft:
    sources, targets = (
        [link.pop(next((it for it in names if it in link), ""), None) for link in links]
        for names in (("source", "from", "source_id"), ("target", "to", "target_id"))
    )
    field = _key_field(nodes, sources + targets)
    keys = [node.pop(field, None) if field else place for place, node in enumerate(nodes)]
    if field == "id" and all(isinstance(key, str) and not key.isdecimal() for key in keys):
        # Older D3 refers to nodes by position even when they have ids.
        sources, targets = (
            [keys[end] if type(end) is int and 0 <= end < len(keys) else end for end in ends]
            for ends in (sources, targets)
        )
    # Graphology's `attributes` are opened last, since they may have an `id` that is not the key.
    graph = GraphRecords(directed=directed, units=("node", "link"))
    for place, (key, node) in enumerate(zip(keys, nodes, strict=True), 1):
        graph.add_node(key, _unwrap(node, "attributes"), place)
    for place, (source, target, link) in enumerate(zip(sources, targets, links, strict=True), 1):
        graph.add_link(source, target, _unwrap(link, "attributes"), place)
    return labels_as_ids(graph.by_key(options, weights=("weight", "value", "strength")))


def _hif_part(content: Record, part: str, *keys: str) -> tuple[list[pd.Series], pd.DataFrame]:
    """The columns of ids in one of HIF's three lists, and the attributes."""
    records = content.get(part, [])
    if not isinstance(records, list) or not all(isinstance(it, dict) for it in records):
        raise InputError(f"HIF's {part!r} must be a list of objects.")
    places = pd.RangeIndex(1, len(records) + 1, name=part.removesuffix("s"))
    ids = [pd.Series([it.pop(key, None) for it in records], places, object, key) for key in keys]
    return ids, frame_of([_unwrap(record, "attrs") for record in records]).set_axis(places)


def _read_hif(content: Record, options: ReadOptions) -> Draft:
    """The Hypergraph Interchange Format: nodes are entities, and edges are groups."""
    (nodes, edges), attributes = _hif_part(content, "incidences", "node", "edge")
    first, second = encode_ids(nodes, as_text=True), encode_ids(edges, as_text=True)
    draft = with_link_data(Draft.of_ends(first, second, True), attributes, options)
    sides = []
    for known, part in ((draft.entities, "nodes"), (draft.groups, "edges")):
        (ids,), attributes = _hif_part(content, part, part.removesuffix("s"))
        table = InputTable([ids, *(column for _, column in attributes.items())], from_file=True)
        sides.append(join_nodes(known, indexed_by_id(table, 0)))
    return replace(draft, entities=sides[0], groups=sides[1])
