"""Any column as Arrow values or text, tables of them, and what a format cannot give back."""

from __future__ import annotations

import json
import math
from collections.abc import Iterator
from typing import IO, Any

import pandas as pd
import pyarrow as pa
import pyarrow.compute as pc

from ...analytics._util.plain import plain
from ...analytics.core.entities import FlatGraph
from ...analytics.core.errors import InputError
from ...analytics.core.links.dates import DATE_LISTS
from ..tables.cells import clean_text, infer_type, narrow_type, quote, quote_all
from ..tables.delimited import FORMULA

__all__ = ["as_json", "as_text", "check_ids", "describe_losses", "write_csv", "write_parquet"]

_ILLEGAL_IN_IDS = {"csv": r"\x00", "cxt": r"[\x00\r\n]", "gmt": r"[\x00\t\r\n]"}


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
