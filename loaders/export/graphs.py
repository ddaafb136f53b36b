"""The formats that are no tables: GraphML, and formal contexts, gene sets and hypergraphs."""

from __future__ import annotations

from typing import IO, Any
from xml.sax.saxutils import quoteattr

import numpy as np
import pandas as pd
import pyarrow as pa
import pyarrow.compute as pc

from ...analytics.core.conversion import records_of
from ...analytics.core.entities import FlatGraph
from ...analytics.core.errors import InputError, LimitError
from ...analytics.core.two_mode import TwoModeNetwork
from ..files import MAX_BYTES
from ..formats.xml_graphs import ID_COLUMN, LABEL_KEY, OWN_GRAPH, SIDE_KEY
from ..tables.cells import narrow_type, quote
from .columns import as_json, as_text

__all__ = ["write_context", "write_gmt", "write_graphml", "write_hif"]

_TYPES = {"i": "long", "u": "long", "f": "double", "b": "boolean"}
_ESCAPES = {"&": "&amp;", "<": "&lt;", ">": "&gt;", '"': "&quot;"}
_ESCAPES |= {mark: f"&#{ord(mark)};" for mark in "\t\n\r"}
_BATCH = 100_000
_GEPHIS_OWN = ("size", "color", "r", "g", "b")  # it draws with these, and keeps no column


def _escaped(column: pd.Series | pd.Index) -> pa.Array:
    text = as_text(column)
    if column.dtype.kind in _TYPES:  # Java's programs know no `inf`
        return pc.replace_substring(text, "inf", "Infinity")
    illegal = pc.match_substring_regex(text, r"[\x00-\x08\x0b\x0c\x0e-\x1f\x{fffe}\x{ffff}]")
    if pc.any(illegal).as_py():
        raise InputError(
            f"GraphML cannot hold the control character in "
            f"{quote(text.filter(illegal)[0].as_py())}. Export to Parquet instead."
        )
    for mark, escape in _ESCAPES.items():
        text = pc.replace_substring(text, mark, escape)
    return text


def _join(*parts: Any) -> pa.Array:
    """Text end to end, row by row; missing where any part is."""
    text = [pa.scalar(it, pa.large_string()) if isinstance(it, str) else it for it in (*parts, "")]
    return pc.binary_join_element_wise(*text)


class _Keys:
    """The declarations, one for each name and type of attribute."""

    def __init__(self, names: set[str]) -> None:
        self.names = names
        self.ids: dict[tuple[str, str, str], str] = {}

    def data(self, owner: str, name: str, column: pd.Series, code: str | None = None) -> pa.Array:
        """A column's elements. If its name needs a prefix, the key's id tells `read` of it."""
        _escaped(pd.Series([name]))
        column, prefix = narrow_type(column), ""
        kind = _TYPES.get(column.dtype.kind, "string")
        while name.lower() in _GEPHIS_OWN and prefix + name in self.names:
            prefix += f"{owner}_"
        if any(known[:2] == (owner, prefix + name) and known[2] != kind for known in self.ids):
            prefix = f"group_{prefix}"  # a name has one type, and the entities have set this one's
        # Ids are not d0, d1 and so on, since Gephi takes d3 and d7 for yEd's labels.
        code = f"{prefix}.{len(self.ids)}" if prefix else code or f"k{len(self.ids)}"
        code = self.ids.setdefault((owner, prefix + name, kind), code)
        return _join(f'<data key="{code}">', _escaped(column), "</data>").fill_null("")

    def __str__(self) -> str:
        return "".join(
            f'<key id="{code}" for="{owner}" attr.name={quoteattr(name)} attr.type="{kind}"/>\n'
            for (owner, name, kind), code in self.ids.items()
        )


def write_graphml(graph: FlatGraph, file: IO[bytes]) -> None:
    """In a two-mode network, ids start `entity:` or `group:`, and groups have `bipartite` 1."""
    sides, sources, targets, links, directed = graph
    keys = _Keys({*links, *(name for side in sides for name in side.attributes)})
    ids, elements = [], []
    labelled = any("label" in side.attributes for side in sides)
    named = any("name" in side.attributes for side in sides)
    for number, side in enumerate(sides):
        prefix = f"{side.role}:" if len(sides) > 1 else ""
        ids.append(_join(prefix, _escaped(side.attributes.index)))
        data = [keys.data("node", name, column) for name, column in side.attributes.items()]
        if not labelled:
            data.append(keys.data("node", "label", side.names.to_series(), LABEL_KEY))
        if named or labelled:  # else Cytoscape keeps the id itself, as `name`
            own_ids = prefix + pd.Series(pd.array(as_text(side.attributes.index), "str"))
            data.append(keys.data("node", ID_COLUMN, own_ids))
        if len(sides) > 1:
            marks = pd.Series(number, side.attributes.index)
            data.append(keys.data("node", "bipartite", marks, SIDE_KEY))
        elements.append(_join('<node id="', ids[-1], '">', *data, "</node>\n"))
    ends = pa.concat_arrays(ids)
    data = [keys.data("edge", name, column) for name, column in links.items()]
    tags = ['<edge source="', ends.take(sources), '" target="', ends.take(targets), '">']
    elements.append(_join(*tags, *data, "</edge>\n"))
    direction = "directed" if directed else "undirected"
    file.write(
        '<?xml version="1.0" encoding="UTF-8"?>\n'
        '<graphml xmlns="http://graphml.graphdrawing.org/xmlns">\n'
        f'{keys}<graph id="{OWN_GRAPH}" edgedefault="{direction}">\n'.encode()
    )
    for lines in elements:
        for start in range(0, len(lines), _BATCH):
            file.write("".join(lines[start : start + _BATCH].to_pylist()).encode())
    file.write(b"</graph>\n</graphml>\n")


def write_context(network: TwoModeNetwork, file: IO[bytes]) -> None:
    """Burmeister's `.cxt`, with entities as objects and groups as attributes."""
    n, m = network.n_entities, network.n_groups
    if n * (m + 1) > MAX_BYTES:
        raise LimitError(
            f"A .cxt file of {n:,} entities by {m:,} groups would pass the limit of "
            f"{MAX_BYTES >> 20:,} MiB. Export to .csv, which lists only the memberships."
        )
    labels = as_text(network.ids).to_pylist() + as_text(network.group_ids).to_pylist()
    file.write("\n".join(["B", "", str(n), str(m), "", *labels, ""]).encode())
    for entity in range(n):
        row = np.full(m, ord("."), np.uint8)
        row[network.groups.row(entity)] = ord("X")
        file.write(row.tobytes() + b"\n")


def write_gmt(network: TwoModeNetwork, file: IO[bytes]) -> None:
    """A line for each group: a label, a description, and the ids of its members.

    Groups that were found are labelled by name and described by id, and given ones the reverse.
    """
    heads = [network.group_ids, network.group_attributes.get("description", network.group_names)]
    if type(network) is not TwoModeNetwork and network.group_names.is_unique:
        heads = [network.group_names, network.group_ids]
    members = network.members.to_lists(as_text(network.ids).to_pylist())
    for *head, row in zip(*(as_text(it).to_pylist() for it in heads), members, strict=True):
        if head[0].startswith("#"):
            raise InputError(f"In a .gmt file, {quote(head[0])} would be a comment. Use .csv.")
        fields = [*(" ".join((text or "").split()) for text in head), *row]
        file.write(("\t".join(fields) + "\n").encode())


def write_hif(network: TwoModeNetwork, file: IO[bytes]) -> None:
    """The Hypergraph Interchange Format, with entities as nodes and groups as edges."""
    graph = network._flattened(())
    entities, groups = (side.attributes for side in graph.sides)
    ends = {
        "edge": groups.index[graph.targets - len(entities)],
        "node": entities.index[graph.sources],
    }
    content = {
        "network-type": "undirected",
        "nodes": _hif_records({"node": entities.index}, entities),
        "edges": _hif_records({"edge": groups.index}, groups),
        "incidences": _hif_records(ends, graph.link_attributes),
    }
    file.write(as_json(content).encode())


def _hif_records(keys: dict[str, pd.Index], attributes: pd.DataFrame) -> list[dict[str, Any]]:
    """HIF has a field for a finite weight, and keeps every other attribute under `attrs`."""
    fields = pd.DataFrame(keys)
    if "weight" in attributes.select_dtypes("number") and not np.isinf(attributes["weight"]).any():
        fields["weight"], attributes = attributes["weight"].array, attributes.drop(columns="weight")
    pairs = zip(records_of(fields, len(fields)), records_of(attributes, len(fields)), strict=True)
    return [{**record, "attrs": others} if others else record for record, others in pairs]
