"""From a column of cells to ids, weights, times or an attribute of its proper type.

A column says where it came from: its `name` is its heading, and its index holds line or row
numbers and is named for them. So every refusal can name the place and the value.
"""

import ast
import json
import re
from collections.abc import Sequence
from contextlib import suppress
from datetime import datetime
from numbers import Integral
from typing import Any

import numpy as np
import pandas as pd
import pyarrow as pa
import pyarrow.compute as pc

from ...analytics._util.arrays import Floats, Ints, take_or_missing
from ...analytics.core.errors import InputError, option
from ...analytics.core.ids import as_text as ids_as_text

_NUMBER = re.compile(r"[+-]?(\d[\d.,]*|[.,]\d+)([eE][+-]?\d+)?", re.ASCII)
_MISSING = ["", "NA", "N/A", "n/a", "#N/A", "NaN", "nan"]
_CLOCKS = [" %H:%M", " %H:%M:%S", " %I:%M %p", " %I:%M:%S %p"]


def quote(value: Any) -> str:
    """A value as a message quotes it: on one line, and short."""
    text = repr(value.item() if isinstance(value, np.generic) else value)
    return text if len(text) <= 60 else f"{text[:57]}..."


def quote_all(values: Sequence[Any]) -> str:
    return ", ".join(map(quote, values[:12])) + (", ..." if len(values) > 12 else "")


def refuse_cells(column: pd.Series, bad: Any, problem: str) -> None:
    """If any cell is bad, stop at the first. `problem` ends the sentence that names it."""
    if bad.any():
        cell = column.iloc[[int(np.argmax(bad))]]
        value = "nothing" if is_blank(cell).all() else quote(cell.iloc[0])
        place = f"{cell.index.name} {cell.index[0]}"
        within = "" if column.name is None else f" in column {quote(column.name)}"
        raise InputError(f"{place} has {value}{within}, {problem}")


def is_blank(column: pd.Series) -> pd.Series:
    return column.isna() | (column == "") if column.dtype == "str" else column.isna()


def is_number(cell: str) -> bool:
    return _NUMBER.fullmatch(cell) is not None


def is_numeric(column: pd.Series, share: float = 1) -> bool:
    """Whether this share of a column's first filled cells, at least, are numbers."""
    sample = column.head(1000)
    cells = [str(cell) for cell in sample[~is_blank(sample)].tolist() if cell != ""]
    return bool(cells) and sum(is_number("".join(it.split())) for it in cells) >= share * len(cells)


def overlap(first: pd.Series, second: pd.Series) -> float:
    """The share of two columns' distinct values that are in both, judged by their first rows."""
    samples = (column.head(20_000).dropna().astype("str") for column in (first, second))
    one, other = ({*sample.str.removesuffix(".0").tolist()} - {""} for sample in samples)
    return len(one & other) / max(len(one | other), 1)


def literal(cell: str, kind: type = list) -> Any:
    """The list, or the dict, that a cell spells in JSON or as Python prints it; else None."""
    for parse in (json.loads, ast.literal_eval) if cell.startswith(("[", "{")) else ():
        with suppress(ValueError, TypeError, SyntaxError, MemoryError, RecursionError):
            if isinstance(found := parse(cell), kind):
                return found
    return None


def clean_text(text: pd.Series) -> pd.Series:
    """Text trimmed and NFC-normalised, with a no-break space as a space."""
    wide = (~text.str.isascii() & text.notna()).to_numpy()
    if wide.any():
        text = text.copy()
        text[wide] = text[wide].str.normalize("NFC").str.replace("\xa0", " ").array
    return text.str.strip()


def narrow_type(column: pd.Series) -> pd.Series:
    """Give a column of Python objects the one type that its values have, if they have one."""
    if isinstance(column.dtype, pd.CategoricalDtype):
        column = column.astype(object)
    if column.dtype != object:
        return column.astype("str") if pd.api.types.is_string_dtype(column.dtype) else column
    whole, kind = column.notna().all(), pd.api.types.infer_dtype(column)
    dtype = {
        "string": "str",
        "integer": "int64" if whole else "Int64",
        "boolean": "bool" if whole else "boolean",
        "floating": "float64",
        "mixed-integer-float": "float64",
    }.get(kind)
    if kind == "mixed-integer-float" and column.dropna().abs().max() > 2**53:
        return column
    with suppress(OverflowError, TypeError):  # integers past 64 bits stay as they are
        return column.astype(dtype) if dtype else column.infer_objects()
    return column


def plain_column(values: pa.ChunkedArray) -> pd.Series:
    """Arrow's values, with whole numbers exact beside missing ones, and lists as Python's."""
    if pa.types.is_nested(values.type):
        return pd.Series(values.to_pylist(), dtype=object)
    return values.to_pandas(integer_object_nulls=True)


def _own_id(value: Any) -> int | str:
    if isinstance(value, Integral) and not isinstance(value, bool):
        return int(value)
    if isinstance(value, float) and value.is_integer() and abs(value) < 2**53:
        return int(value)
    return str(value)


def encode_ids(
    column: pd.Series, *, as_text: bool, optional: bool = False
) -> tuple[Ints, pd.Index]:
    """Each cell's position among the column's distinct ids, and those ids.

    Ids from files are cleaned text (`as_text`). Others stay integers or strings as they were.
    An empty cell is refused, unless ids are `optional`: then its position is -1.
    """
    column = narrow_type(column)
    if as_text and column.dtype == "str" and (serials := _serials(column)) is not None:
        codes, found = pd.factorize(serials)  # faster than with text
        return codes, pd.Index(ids_as_text(pd.Index(found)), dtype="str")
    if column.dtype.kind == "f":
        inexact = column.notna() & ((column % 1 != 0) | (column.abs() >= 2**53))
        refuse_cells(column, inexact, "where an id must be text or an exact whole number.")
    try:
        codes, found = pd.factorize(column)
    except TypeError:
        refuse_cells(column, ~column.map(pd.api.types.is_hashable), "where one id is needed.")
        raise
    ids = pd.Series(found)
    if ids.dtype.kind == "i":
        ids = ids.astype("int64")
    elif ids.dtype != "str":
        ids = narrow_type(pd.Series([_own_id(value) for value in ids.tolist()], dtype=object))
    if as_text:
        ids = clean_text(pd.Series(ids_as_text(pd.Index(ids)), dtype="str"))
    empty = is_blank(ids).to_numpy() & (as_text or optional)
    if not optional:  # a missing cell has the code -1, and so takes the flag that is appended
        problem = "where an id is needed. Fill it in, or remove the row."
        refuse_cells(column, np.append(empty, True)[codes], problem)
    if as_text or found.dtype.kind != "i":
        merged, distinct = pd.factorize(ids.mask(empty) if empty.any() else ids)
        return take_or_missing(merged, codes), distinct
    return codes, pd.Index(ids)


def _serials(text: pd.Series) -> Ints | None:
    """The text as integers, if they would be spelt the same again."""
    cells = pa.array(text)
    if not pc.all(pc.ascii_is_decimal(cells), skip_nulls=False).as_py():
        return None
    padded = pc.and_(pc.starts_with(cells, "0"), pc.greater(pc.binary_length(cells), 1))
    return None if pc.any(padded).as_py() else _cast(text, pa.int64())


def _cast(text: pd.Series, kind: pa.DataType) -> Any:
    """The text as a NumPy array of this type, or None if Arrow cannot read all of it."""
    try:
        return pa.array(text).cast(kind).to_numpy(zero_copy_only=False)
    except pa.ArrowInvalid:
        return None


def _fits_decimal_mark(text: pd.Series, mark: str) -> pd.Series:
    """Which cells are numbers when `mark` is the decimal mark."""
    thousands = "[,'\u2019 \xa0\u202f]" if mark == "." else "[.'\u2019 \xa0\u202f]"
    whole = rf"(\d+|[1-9]\d{{0,2}}({thousands}\d{{3}})+)"
    pattern = rf"[+-]?({whole}([{mark}]\d*)?|[{mark}]\d+)([eE][+-]?\d+)?"
    return text.str.fullmatch(pattern.replace(r"\d", "[0-9]"))


def parse_numbers(column: pd.Series, decimal: str | None = None) -> Floats:
    """A finite number from every cell.

    `decimal` is the decimal mark if the user gave it, or "?" in a file whose separator makes a
    decimal comma likely. Where both marks fit and give different numbers, the user is asked.
    """
    problem = "where a finite number is needed. Correct it, or remove the row."
    column = narrow_type(column)
    if column.dtype.kind in "iufb":
        values = column.to_numpy(np.float64, na_value=np.nan)
    else:
        text = column.astype("str").str.strip()
        values = _cast(text, pa.float64()) if decimal in (None, ".") else None
        if values is None:
            fits = {mark: _fits_decimal_mark(text, mark) for mark in ".,"}
            mark = decimal if decimal in fits else max(fits, key=lambda mark: fits[mark].sum())
            refuse_cells(column, ~fits[mark], problem)
            if decimal not in fits and all(fit.all() for fit in fits.values()):
                choices = " or ".join(option("decimal", it) for it in ".,")
                doubt = f"which can be read in two ways. Give {choices}."
                refuse_cells(column, text.str.contains("[.,]"), doubt)
            digits = text.str.replace(f"[^0-9eE+{mark}-]", "", regex=True)
            values = _cast(digits.str.replace(",", "."), pa.float64())
    refuse_cells(column, ~np.isfinite(values), problem)
    return values


def _dates(text: pd.Series, pattern: str) -> pd.Series:
    return pd.to_datetime(text, format=pattern, utc=True, errors="coerce").dt.tz_localize(None)


def _local_dates(text: pd.Series, order: str) -> pd.Series:
    dates = _dates(text, order)
    for clock in _CLOCKS:
        dates = dates.fillna(_dates(text.where(dates.isna()), order + clock))
    return dates


def parse_times(column: pd.Series, decimal: str | None, day_first: bool | None) -> pd.Series:
    """Numbers, or dates in UTC without a zone. A cell may be empty."""
    column = narrow_type(column)
    if column.dtype.kind == "M":
        return _within_calendar(pd.to_datetime(column, utc=True).dt.tz_localize(None))
    if column.dtype.kind not in "iuf":
        column = column.astype("str").str.strip().replace("", None)
    given = column.dropna()
    if given.dtype == "str" and not _fits_decimal_mark(given.head(1), ".").all():
        return _written_dates(column, day_first)
    whole = _cast(given, pa.int64()) if given.dtype.kind != "f" else None
    if whole is not None and len(given) == len(column):
        return pd.Series(whole, column.index)
    values = np.full(len(column), np.nan)
    values[column.notna()] = parse_numbers(given, decimal)
    return pd.Series(values, column.index)


def _written_dates(text: pd.Series, day_first: bool | None) -> pd.Series:
    way_out = f"Write dates as 2024-01-31, or give {option('time', False)} to keep them as text."
    first = text.dropna().iloc[0]
    if text.str.endswith("]").any():  # Neo4j names the zone after the offset: +01:00[Europe/Paris]
        text = text.str.replace(r"\[.*\]$", "", regex=True)
    if re.match(r"\d{4}-", first) and (iso := _cast(text, pa.timestamp("us"))) is not None:
        return pd.Series(iso, text.index)  # much faster than pandas, where all are plain
    if re.match(r"\d\d?[./-]\d\d?[./-]\d{4}", first):
        slashed = text.str.replace("[.-]", "/", regex=True)
        dates = _local_dates(slashed, "%m/%d/%Y" if day_first is False else "%d/%m/%Y")
        if day_first is None and "." not in first:  # dates with dots always have the day first
            other = _local_dates(slashed, "%m/%d/%Y")
            if dates.count() == other.count() == text.count():
                doubt = "where the day or the month may come first. "
                doubt += f"Give {option('day_first', True)} or {option('day_first', False)}."
                refuse_cells(text, text.notna() & (dates != other), doubt)
            dates = max(dates, other, key=pd.Series.count)
    elif re.match(r"\d{4}[./-]", first):
        written = text.where(text.str.match(r"\d{4}"))  # pandas would also take `now`
        dates = _dates(written, "ISO8601")
        if dates.count() < text.count():  # in nanoseconds, dates reach only to the year 2262
            dates = _dates(written.str.replace(r"(\.\d{6})\d+", r"\1", regex=True), "ISO8601")
    else:
        spelt = text.str.replace("[ ,./-]+", "/", regex=True)
        orders = ["%d/%b/%Y", "%d/%B/%Y", "%b/%d/%Y", "%B/%d/%Y"]
        spelt = spelt.where(spelt.str.contains(r"\d"))
        dates = max((_dates(spelt, order) for order in orders), key=pd.Series.count)
    refuse_cells(text, text.notna() & dates.isna(), f"where a time is needed. {way_out}")
    return _within_calendar(dates)


def _within_calendar(dates: pd.Series) -> pd.Series:
    """Databases write the first or last day for `never`, which UTC can move out of the calendar."""
    if dates.dt.unit == "ns":
        return dates
    return dates.clip(datetime.min, datetime(9999, 12, 31, 23, 59, 59))


def infer_type(text: pd.Series, decimal: str | None = None) -> pd.Series:
    """A column of text as numbers or truth values if it plainly holds them. 007 stays text."""
    given = ~text.isin(_MISSING) & text.notna()
    cells = text[given]

    def all_match(pattern: str) -> bool:
        return all(part.str.fullmatch(pattern).all() for part in (cells.head(20), cells))

    mark = "[.,]" if decimal in ("?", ",") else "[.]"
    fraction = rf"-?(0|[1-9][0-9]{{0,14}})({mark}[0-9]+([eE][+-]?[0-9]+)?|[eE][+-][0-9]+)?"
    values = None
    if len(cells) and all_match("-?(0|[1-9][0-9]*)"):
        values, dtype = _cast(cells, pa.int64()), "Int64"
    elif len(cells) and all_match(fraction):
        with suppress(InputError):
            values, dtype = parse_numbers(cells, decimal), "float64"
    elif len(cells) and all_match("(?i:true|false)"):
        values, dtype = (cells.str.lower() == "true").to_numpy(), "boolean"
    if values is None:
        return clean_text(text).replace("", None)
    if given.all():
        return pd.Series(values, text.index)
    places = np.where(given, np.cumsum(given) - 1, -1)
    return pd.Series(pd.array(values, dtype).take(places, allow_fill=True), text.index)


def node_positions(column: pd.Series, count: int) -> Ints:
    """Numbers of nodes, from 1 to `count`, as positions."""
    problem = f"where the number of a node, from 1 to {count:,}, is needed."
    refuse_cells(column, ~column.str.fullmatch("[0-9]{1,15}"), problem)
    found = pa.array(column).cast(pa.int64()).to_numpy()
    refuse_cells(column, (found < 1) | (found > count), problem)
    return found - 1


def matrix_values(cells: pd.Series, count: int) -> Floats:
    """All the numbers of a matrix, however they are spread over lines."""
    if len(cells) != count:
        raise InputError(
            f"its matrix has {len(cells):,} values where {count:,} are declared. "
            "The file may be cut short."
        )
    return parse_numbers(cells) if count else np.zeros(0)
