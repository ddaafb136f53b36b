"""A writer for each format, and an account of what that format cannot give back."""

import json
import math
from collections.abc import Iterator
from typing import IO, Any
from xml.sax.saxutils import quoteattr

import numpy as np
import pandas as pd
import pyarrow as pa
import pyarrow.compute as pc

from ...analytics._util.plain import plain
from ...analytics.core.entities import FlatGraph, records_of
from ...analytics.core.errors import InputError, LimitError
from ...analytics.core.links.totals import DATE_LISTS
from ...analytics.core.names import joined
from ...analytics.core.two_mode import TwoModeNetwork
from ..files import MAX_BYTES
from ..formats.xml_graphs import ID_COLUMN, LABEL_KEY, OWN_GRAPH, SIDE_KEY
from ..tables.cells import clean_text, infer_type, narrow_type, quote, quote_all
from ..tables.delimited import FORMULA

_ILLEGAL_IN_IDS = {"csv": r"\x00", "cxt": r"[\x00\r\n]", "gmt": r"[\x00\t\r\n]"}
_TYPES = {"i": "long", "u": "long", "f": "double", "b": "boolean"}
_ESCAPES = {"&": "&amp;", "<": "&lt;", ">": "&gt;", '"': "&quot;"}
_ESCAPES |= {mark: f"&#{ord(mark)};" for mark in "\t\n\r"}
_BATCH = 100_000
_GEPHIS_OWN = ("size", "color", "r", "g", "b")  # it draws with these, and keeps no column


def as_json(value: Any) -> str:
    """Valid JSON, in which dates, infinity and whatever else it has no type for are text."""

    def leaf(item: Any) -> Any:
        if isinstance(item, float) and not math.isinf(item):
            return None if math.isnan(item) else item
        return str(item)

    try:
        return json.dumps(value, ensure_ascii=False, allow_nan=False)
    except (TypeError, ValueError):
        return json.dumps(plain(value, leaf), ensure_ascii=False, skipkeys=True)


def _arrow(column: pd.Series) -> pa.Array:
    return pa.chunked_array([pa.array(column)]).combine_chunks()


def as_text(values: pd.Series | pd.Index) -> pa.Array:
    """Each value as text, with lists and dicts as JSON. A missing value stays missing."""
    column = narrow_type(pd.Series(values))
    if column.dtype == "str" or column.dtype.kind in "iufbM":
        return _arrow(column).cast(pa.large_string())
    cells = [as_json(it) if pd.api.types.is_list_like(it) else str(it) for it in column.tolist()]
    return pa.array(cells, pa.large_string(), mask=column.isna().to_numpy())


def _as_arrow(column: pd.Series) -> pa.Array:
    """The column in its own type, or as text if Parquet has no such type."""
    column = narrow_type(column)
    try:
        values = _arrow(column)
    except (pa.ArrowException, OverflowError, TypeError):
        return as_text(column)
    # Arrow also makes one type of values that had none, as by filling a dict with missing keys.
    exact = column.dtype != object or pa.types.is_list(values.type)
    exact = exact or values.drop_null().to_pylist() == column.dropna().tolist()
    return values if exact and "struct<>" not in str(values.type) else as_text(column)


def write_parquet(frame: pd.DataFrame, file: IO[bytes]) -> None:
    from pyarrow import parquet

    arrays = [_as_arrow(column) for _, column in frame.items()]
    parquet.write_table(pa.Table.from_arrays(arrays, [str(name) for name in frame.columns]), file)


def _inert(text: pa.Array) -> pa.Array:
    """An apostrophe before whatever a spreadsheet would run, which `read` takes off again."""
    risky = pc.match_substring_regex(text, f"^{FORMULA}")
    if not pc.any(risky).as_py():
        return text
    number = pc.match_substring_regex(text, r"^-[0-9]+(\.[0-9]+)?$")
    return pc.if_else(pc.and_not(risky, number), pc.utf8_replace_slice(text, 0, 0, "'"), text)


def write_csv(frame: pd.DataFrame, file: IO[bytes]) -> None:
    """UTF-8 CSV in which all text is quoted, and stays text in a spreadsheet."""
    from pyarrow import csv

    columns = [narrow_type(column) for _, column in frame.items()]
    arrays = [_arrow(it) if it.dtype.kind in "iufb" else _inert(as_text(it)) for it in columns]
    headings = _inert(pa.array([str(name) for name in frame.columns], pa.large_string()))
    csv.write_csv(pa.Table.from_arrays(arrays, headings.to_pylist()), file)


def _as_read(values: pd.Series | pd.Index, kind: str) -> pd.Series:
    """Values as the text that `read` makes of an id, or of any cell of a CSV file."""
    text = pd.Series(pd.array(as_text(values), "str"))
    return clean_text(text.str.replace("\r\n?", "\n", regex=True) if kind == "csv" else text)


def check_ids(graph: FlatGraph, kind: str) -> None:
    """Refuse ids that would not come back as the same number of nodes."""
    for ids in (side.attributes.index for side in graph.sides):
        text = _as_read(ids, kind)
        if (clash := text.duplicated(keep=False) | (text == "")).any():
            raise InputError(
                f"Ids in a file are trimmed text, which is empty or the same for "
                f"{quote_all(ids[clash].tolist())}. Use to_networkx(), or change those ids."
            )
        if kind in _ILLEGAL_IN_IDS and len(found := ids[text.str.contains(_ILLEGAL_IN_IDS[kind])]):
            raise InputError(f"A .{kind} file cannot hold the id {quote(found[0])}. Use Parquet.")


def _survives(column: pd.Series, kind: str) -> bool:
    column = narrow_type(column)
    if kind == "csv":
        text = _as_read(column, kind).fillna("")
        back = text.replace("", None) if column.name in ("name", "label") else infer_type(text)
        return bool(back.dropna().tolist() == column.dropna().tolist())
    if kind == "parquet":
        return column.dtype != object or _as_arrow(column).type != pa.large_string()
    if kind == "hif":
        return column.dtype.kind in "ibfO" and not column.isin([math.inf, -math.inf]).any()
    return column.dtype.kind in "ibf" or column.dtype == "str"


def describe_losses(graph: FlatGraph, kind: str) -> Iterator[str]:
    """A sentence for each thing that `read` will not give back as it is."""
    ids = [side.attributes.index for side in graph.sides if len(side.attributes)]
    if any(index.dtype != "str" for index in ids):
        yield "ids that are numbers will be read back as text"
    elif any((_as_read(index, kind) != index).any() for index in ids):
        yield "ids will be read back trimmed and NFC-normalised"
    nodes = [column for side in graph.sides for _, column in side.attributes.items()]
    links = [column for _, column in graph.link_attributes.items()]
    if kind in ("cxt", "gmt"):  # the second is meant for members alone, so only theirs are missed
        lost = links if kind == "gmt" else nodes + links
        fate = "left out; GraphML holds every attribute"
    else:
        others = [it for it in links if it.name not in ("weight", "time", *DATE_LISTS)]
        lost = [column for column in nodes + others if not _survives(column, kind)]
        better = "to_networkx()" if kind == "parquet" else "Parquet"
        fate = f"will be read back with another type, or trimmed; {better} keeps more"
    if lost:
        yield f"{quote_all(list(dict.fromkeys(column.name for column in lost)))} {fate}"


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
        return joined(f'<data key="{code}">', _escaped(column), "</data>").fill_null("")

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
        ids.append(joined(prefix, _escaped(side.attributes.index)))
        data = [keys.data("node", name, column) for name, column in side.attributes.items()]
        if not labelled:
            data.append(keys.data("node", "label", side.names.to_series(), LABEL_KEY))
        if named or labelled:  # else Cytoscape keeps the id itself, as `name`
            own_ids = prefix + pd.Series(pd.array(as_text(side.attributes.index), "str"))
            data.append(keys.data("node", ID_COLUMN, own_ids))
        if len(sides) > 1:
            marks = pd.Series(number, side.attributes.index)
            data.append(keys.data("node", "bipartite", marks, SIDE_KEY))
        elements.append(joined('<node id="', ids[-1], '">', *data, "</node>\n"))
    ends = pa.concat_arrays(ids)
    data = [keys.data("edge", name, column) for name, column in links.items()]
    tags = ['<edge source="', ends.take(sources), '" target="', ends.take(targets), '">']
    elements.append(joined(*tags, *data, "</edge>\n"))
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
