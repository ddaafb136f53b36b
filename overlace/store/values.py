"""Users' attributes as Neo4j properties, and back, without loss or a clash of names."""

import datetime
import json
import re
from collections.abc import Callable, Collection, Sequence
from typing import Any, NamedTuple

import numpy as np
import pandas as pd
import pyarrow as pa

from ..analytics._util.arrays import offsets_of
from ..analytics._util.plain import plain

SIMPLE = (bool, float, str, datetime.date, datetime.time)
ARROW_LIST = re.compile(r"large_list<item: (.*)>\[pyarrow\]")
EPOCH = datetime.datetime(1970, 1, 1, tzinfo=datetime.UTC)


class Column(NamedTuple):
    """How one attribute is stored."""

    name: str
    key: str  # the property: the name, with a prefix if that is one of ours
    dtype: str
    json: bool  # whether text that parses as JSON stands for the value that it spells


def is_list(dtype: Any) -> bool:
    """Whether a column holds Arrow lists, as repeated rows give."""
    return ARROW_LIST.fullmatch(str(dtype)) is not None


def temporal_type(dtype: Any) -> str | None:
    """Neo4j's name for the times in a column or its lists. They travel as text, for speed."""
    if not re.match("datetime64|large_list<item: timestamp", str(dtype)):
        return None
    return "datetime" if "," in str(dtype) else "localdatetime"


def each_time(dtype: Any, function: str, value: str) -> str:
    """Cypher that applies a function to the time or times in `value`, if its column has times."""
    if not temporal_type(dtype):
        return value
    return f"[t IN {value} | {function}(t)]" if is_list(dtype) else f"{function}({value})"


def _with_items(lists: pd.Series, convert: Callable[[pd.Series], pd.Series]) -> pd.Series:
    """A column of Arrow lists as Python's lists, with all their items converted at once."""
    arrow = pa.chunked_array([pa.array(lists)]).combine_chunks()
    items = pa.chunked_array([pa.array(convert(arrow.flatten().to_pandas()))]).combine_chunks()
    offsets = offsets_of(arrow.value_lengths().fill_null(0).to_numpy())
    converted = pa.LargeListArray.from_arrays(offsets, items, mask=arrow.is_null())
    return _objects(converted.to_pylist()).set_axis(lists.index)


def iso_text(times: pd.Series) -> pd.Series:
    """Times as ISO 8601 text; those with a zone are given in UTC."""
    if is_list(times.dtype):
        return _with_items(times, iso_text)
    aware = times.dt.tz is not None
    naive = (times.dt.tz_convert(None) if aware else times).to_numpy()
    text = np.datetime_as_string(naive, timezone="UTC" if aware else "naive")
    return pd.Series(text, times.index, "str").mask(times.isna())


def comparable_cypher(value: str) -> str:
    """Cypher for a stored value as `comparable_column` gives it, which is quick to read."""
    is_time = "IS :: LOCAL DATETIME NOT NULL | ZONED DATETIME NOT NULL"
    microseconds = "[t IN [datetime({datetime: v, timezone: 'UTC'})] | "
    microseconds += "t.epochSeconds * 1000000 + t.microsecond][0]"
    one = f"CASE WHEN v {is_time} THEN {microseconds} ELSE v END"
    return (
        f"CASE WHEN {value} IS :: LIST<ANY> NOT NULL THEN [v IN {value} | {one}] "
        f"ELSE [v IN [{value}] | {one}][0] END"
    )


def _microseconds(value: Any) -> Any:
    if not isinstance(value, datetime.datetime):
        return value
    zoned = value.replace(tzinfo=value.tzinfo or datetime.UTC)
    return (zoned - EPOCH) // datetime.timedelta(microseconds=1)


def comparable(value: Any) -> Any:
    """A value of Python's own, with each time as the microseconds since 1970."""
    return plain(value, _microseconds)


def comparable_column(values: pd.Series) -> pd.Series:
    """An encoded column of `comparable` values."""
    if is_list(values.dtype):
        return _with_items(values, comparable_column)
    if temporal_type(values.dtype):
        return values.dt.as_unit("us").astype("int64").astype("Int64").mask(values.isna())
    if values.dtype == object:
        return _objects(list(map(comparable, values))).set_axis(values.index)
    return values


def _is_storable(value: Any) -> bool:
    if isinstance(value, list):
        kinds = set(map(type, value))
        return len(kinds) <= 1 and list not in kinds and all(map(_is_storable, value))
    return -(2**63) <= value < 2**63 if isinstance(value, int) else isinstance(value, SIMPLE)


def encode_value(value: Any) -> Any:
    """The value itself if Neo4j can hold it and it is no JSON text, and otherwise its JSON."""
    value = plain(value)
    if _is_storable(value) and not (isinstance(value, str) and decode_value(value) is not value):
        return value
    return json.dumps(value, default=str, ensure_ascii=False)


def decode_value(value: Any) -> Any:
    try:
        return json.loads(value) if isinstance(value, str) else plain(value)
    except (ValueError, RecursionError):
        return value


def _objects(values: Sequence[Any]) -> pd.Series:
    return pd.Series(np.fromiter(values, object, len(values)), dtype=object)


def _encode_column(values: pd.Series) -> tuple[pd.Series, bool]:
    is_text = isinstance(values.dtype, pd.StringDtype)
    if is_text or values.dtype.kind in "bifM" or temporal_type(values.dtype):
        return values, False
    if values.dtype.kind == "u" and not (values >= 2**63).any():
        return values.astype("Int64"), False
    present = values.notna().tolist()
    cells = [plain(value) if there else None for value, there in zip(values, present, strict=True)]
    needs_json = not all(value is None or _is_storable(value) for value in cells)
    if needs_json:
        cells = [None if value is None else encode_value(value) for value in cells]
    textual = all(value is None or isinstance(value, str) for value in cells)
    return (pd.Series(cells, dtype="str") if textual else _objects(cells)), needs_json


def encode(attributes: pd.DataFrame, ours: Collection[str]) -> tuple[pd.DataFrame, list[Column]]:
    """A table that Neo4j can hold and that has none of our keys, and how to undo that."""
    stored, columns = {}, []
    names = set(map(str, attributes.columns))
    for given, values in attributes.reset_index(drop=True).items():
        key = name = str(given)
        if not key or "\0" in key or key in ours or key.startswith("overlace_"):
            key = key.replace("\0", "")
            while (key := f"input_{key}") in names or key in stored:
                pass
        stored[key], as_json = _encode_column(values)
        columns.append(Column(name, key, str(values.dtype), as_json))
    return pd.DataFrame(stored, index=pd.RangeIndex(len(attributes))), columns


def decode(values: Sequence[Any], column: Column) -> pd.Series:
    """An attribute from its stored values, with the type that it had if they still fit it."""
    try:
        if (lists := ARROW_LIST.fullmatch(column.dtype)) and not column.json:
            items = pa.large_list(pa.type_for_alias(lists[1]))
            return pd.Series(pd.arrays.ArrowExtensionArray(pa.array(values).cast(items)))
        if temporal_type(column.dtype):
            times = pd.to_datetime(pd.Series(values), format="ISO8601", utc=True)
            aware = "," in column.dtype
            return (times if aware else times.dt.tz_localize(None)).astype(column.dtype)
        if not column.json and column.dtype in ("str", "float64"):
            return pd.Series(values, dtype=column.dtype)
        cells = _objects(list(map(decode_value if column.json else plain, values)))
        typed = cells.astype(column.dtype)
        return typed if typed.astype(object).where(typed.notna(), None).equals(cells) else cells
    except (TypeError, ValueError, NotImplementedError):  # an analyst has set or removed a value
        return _objects(values)
