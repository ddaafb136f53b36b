"""Users' attributes as Neo4j properties, and back, without loss or a clash of names."""

from __future__ import annotations

import datetime
import json
from collections.abc import Collection, Sequence
from typing import Any, NamedTuple

import numpy as np
import pandas as pd

__all__ = [
    "Column",
    "decode",
    "decode_value",
    "encode",
    "encode_value",
    "plain_value",
    "temporal_type",
]

SIMPLE = (bool, float, str, datetime.date, datetime.time)


class Column(NamedTuple):
    """How one attribute is stored."""

    name: str
    key: str  # the property: the name, with a prefix if that is one of ours
    dtype: str
    json: bool  # whether text that parses as JSON stands for the value that it spells


def temporal_type(dtype: Any) -> str | None:
    """Neo4j's name for a column of times. Those travel as ISO text, which is much faster."""
    if not str(dtype).startswith("datetime64"):
        return None
    return "datetime" if "," in str(dtype) else "localdatetime"


def plain_value(value: Any) -> Any:
    """NumPy's values as Python's, and tuples and sets as lists."""
    if isinstance(value, np.generic | np.ndarray):
        return value.tolist()
    if isinstance(value, set | frozenset):
        return sorted(value, key=repr)
    return list(value) if isinstance(value, tuple) else value


def _holdable(value: Any) -> bool:
    if isinstance(value, list):
        kinds = set(map(type, value))
        return len(kinds) <= 1 and list not in kinds and all(map(_holdable, value))
    return -(2**63) <= value < 2**63 if isinstance(value, int) else isinstance(value, SIMPLE)


def _json_default(value: Any) -> Any:
    plain = plain_value(value)
    return str(value) if plain is value else plain


def encode_value(value: Any) -> Any:
    """The value itself if Neo4j can hold it and it is no JSON text, and otherwise its JSON."""
    value = plain_value(value)
    if _holdable(value) and not (isinstance(value, str) and decode_value(value) is not value):
        return value
    return json.dumps(value, default=_json_default, ensure_ascii=False)


def decode_value(value: Any) -> Any:
    try:
        return json.loads(value) if isinstance(value, str) else _native(value)
    except (ValueError, RecursionError):
        return value


def _native(value: Any) -> Any:
    if isinstance(value, list):
        return list(map(_native, value))
    return value.to_native() if hasattr(value, "to_native") else value


def _objects(values: Sequence[Any]) -> pd.Series:
    return pd.Series(np.fromiter(values, object, len(values)), dtype=object)


def _encode_column(values: pd.Series) -> tuple[pd.Series, bool]:
    if values.dtype.kind in "bifM" or isinstance(values.dtype, pd.StringDtype):
        return values, False
    if values.dtype.kind == "u" and not (values >= 2**63).any():
        return values.astype("Int64"), False
    present = values.notna().tolist()
    plain = [
        plain_value(value) if there else None for value, there in zip(values, present, strict=True)
    ]
    needs_json = not all(value is None or _holdable(value) for value in plain)
    if needs_json:
        plain = [None if value is None else encode_value(value) for value in plain]
    textual = all(value is None or isinstance(value, str) for value in plain)
    return (pd.Series(plain, dtype="str") if textual else _objects(plain)), needs_json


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
        if temporal_type(column.dtype):
            times = pd.to_datetime(pd.Series(values), format="ISO8601", utc=True)
            aware = "," in column.dtype
            return (times if aware else times.dt.tz_localize(None)).astype(column.dtype)
        if not column.json and column.dtype in ("str", "float64"):
            return pd.Series(values, dtype=column.dtype)
        plain = _objects(list(map(decode_value if column.json else _native, values)))
        typed = plain.astype(column.dtype)
        return typed if typed.astype(object).where(typed.notna(), None).equals(plain) else plain
    except (TypeError, ValueError):  # an analyst has set or removed a value
        return _objects(values)
