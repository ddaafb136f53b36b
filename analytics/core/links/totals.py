"""What a link keeps of the rows that it was merged from: its weight in each kind, and its dates.

Weights of different kinds, such as calls and payments, are never added to each other. Each kind is
a numeric link attribute, `weight__call`, which is missing where a link lacks that kind. So whatever
stores or exports attributes keeps the kinds too.

A link's `time` is its first. Where a link came from several rows, the attribute `all_times` lists
their times in order, `all_weights` their weights unless every such weight is 1, and `all_kinds`
their kinds, if links have any. All are missing for a link of one row. A row without a time is in
no list, nor in any period.
"""

from contextlib import suppress
from numbers import Real
from typing import Any, NamedTuple

import numpy as np
import pandas as pd
import pyarrow as pa
import pyarrow.compute as pc

from ..._util.arrays import Flags, Floats, Ints, offsets_of
from ..errors import InputError, LimitError, option

KIND_PREFIX = "weight__"
MAX_KINDS = 100  # each costs a column of 8 bytes for every link
UNNAMED_KIND = "other"  # of a row whose type is empty, and of a link that was added by hand
DATE_LISTS = ALL_TIMES, ALL_WEIGHTS, ALL_KINDS = "all_times", "all_weights", "all_kinds"


def as_kinds(types: Any) -> pd.Categorical:
    """Each row's type as one of a sorted list of kinds."""
    names = pd.Series(types).convert_dtypes().astype("str")  # so that 1.0 is "1"
    kinds = pd.Categorical(names.replace("", None).fillna(UNNAMED_KIND))
    if len(kinds.categories) > MAX_KINDS:
        raise LimitError(
            f"There are {len(kinds.categories):,} kinds of link, and the limit is {MAX_KINDS}. "
            "Merge the rare ones, or leave them out."
        )
    return kinds


def kind_columns(data: pd.DataFrame) -> list[str]:
    """The link attributes that hold the weights of kinds."""
    return sorted(name for name in data if str(name).startswith(KIND_PREFIX))


def kind_weights(data: pd.DataFrame) -> pd.DataFrame:
    """A column of weights for each kind. If there are kinds, every link has at least one."""
    columns = {
        name.removeprefix(KIND_PREFIX): pd.to_numeric(data[name], errors="coerce")
        for name in kind_columns(data)
    }
    kinds = pd.DataFrame(columns, index=data.index, dtype=np.float64)
    if columns and (bare := kinds.isna().all(axis=1)).any():
        kinds.loc[bare, UNNAMED_KIND] = 1.0
    return kinds


def kind_totals(links: Ints, weights: Floats, kinds: pd.Categorical) -> dict[str, Floats]:
    """From rows of links numbered 0, 1, 2: each link's `weight`, and its weight in each kind.

    With one kind, that kind's weight is the `weight`. With several, `weight` counts the link's
    kinds of positive weight. Where it has none, it is minus the count of its negative ones.
    """
    shape = len(kinds.categories), links.max(initial=-1) + 1
    cells = np.ravel_multi_index((kinds.codes, links), shape)
    sums = np.bincount(cells, weights, shape[0] * shape[1]).reshape(shape)
    positive, negative = (sums > 0).sum(axis=0), (sums < 0).sum(axis=0)
    overall = sums[0] if len(sums) == 1 else np.where(positive > 0, positive, -negative)
    totals = {"weight": overall.astype(np.float64)}
    for name, column in zip(kinds.categories, sums, strict=True):
        totals[KIND_PREFIX + name] = np.where(column == 0, np.nan, column)
    return totals


class DatedRows(NamedTuple):
    """The rows that links were merged from, by link and then by time."""

    links: Ints  # the position of each row's link
    weights: Floats
    times: Any  # numbers, datetime64 or None
    kinds: pd.Categorical | None = None


def _no_times() -> InputError:
    return InputError(f"A period needs links with times. Name their column with {option('time')}.")


def as_time(value: Any, times: Any) -> Any:
    """A date, a number or the text of either, as a value to compare with an array of times.

    A year stands for its first day, and a date may be set against times in Unix seconds.
    """
    dated = times.dtype.kind == "M"
    if not dated and isinstance(value, str | Real):
        with suppress(ValueError):
            return pd.to_numeric(value)
    written = value if isinstance(value, pd.Timestamp) else str(value)
    moment = pd.to_datetime(written, format="ISO8601", utc=True, errors="coerce")
    if pd.isna(moment):
        raise InputError(f"{value!r} is not a time. Write a date as 2024-01-31.")
    if dated:
        return moment.tz_localize(None).to_datetime64()
    if ((times < 1e8) | (times > 1e10)).any():
        raise InputError(
            f"The times are numbers, such as {np.nanmin(times):g}, and {value!r} is a date. "
            "Give a number."
        )
    return moment.timestamp()


def in_period(times: Any, start: Any, end: Any) -> Flags:
    """Which times lie from `start` up to, but not at, `end`. A missing time is in no period."""
    if times is None:
        raise _no_times()
    first, last = (None if it is None else as_time(it, times) for it in (start, end))
    if first is not None and last is not None and first >= last:
        raise InputError(f"The period's start, {start!r}, must come before its end, {end!r}.")
    inside = ~pd.isna(times)
    if first is not None:
        inside &= times >= first
    if last is not None:
        inside &= times < last
    return inside


def list_column(values: Any, sizes: Ints) -> Any:
    """Consecutive values as a column of lists of these sizes. An empty list is missing."""
    flat = pa.chunked_array([pa.array(values)]).combine_chunks()
    lists = pa.LargeListArray.from_arrays(offsets_of(sizes), flat, mask=pa.array(sizes == 0))
    return pd.arrays.ArrowExtensionArray(lists)


def link_totals(rows: DatedRows) -> dict[str, Any]:
    """The weights and the dates of each link that has rows."""
    links, weights, times, kinds = rows
    firsts = np.flatnonzero(np.diff(links, prepend=-1))
    sizes = np.diff(firsts, append=len(links))
    with np.errstate(over="ignore"):
        totals = {"weight": np.add.reduceat(weights, firsts)}
    if not np.isfinite(totals["weight"]).all():
        raise InputError("Every weight, and every sum of repeated ones, must be finite.")
    if kinds is not None:
        totals = kind_totals(np.repeat(np.arange(len(sizes)), sizes), weights, kinds)
    if times is None:
        return totals
    totals["time"] = times[firsts]
    listed = np.repeat(sizes > 1, sizes) & ~pd.isna(times)
    if listed.any():
        sizes = np.add.reduceat(listed, firsts, dtype=np.int64)
        totals[ALL_TIMES] = list_column(times[listed], sizes)
        if (weights[listed] != 1).any():
            totals[ALL_WEIGHTS] = list_column(weights[listed], sizes)
        if kinds is not None:
            totals[ALL_KINDS] = list_column(pd.Series(kinds[listed]).astype("str"), sizes)
    return totals


def date_lists(data: pd.DataFrame) -> dict[str, Any]:
    """Those of the three lists that links have, as Arrow arrays, whatever held them."""
    if "time" not in data or ALL_TIMES not in data:
        return {}
    with suppress(pa.ArrowException, TypeError):
        types = {
            ALL_TIMES: pa.from_numpy_dtype(data["time"].to_numpy().dtype),
            ALL_WEIGHTS: pa.float64(),
            ALL_KINDS: pa.large_string(),
        }
        given = {name: pa.chunked_array([pa.array(data[name])]) for name in types if name in data}
        lists = {n: it.cast(pa.large_list(types[n])).combine_chunks() for n, it in given.items()}
        sizes = [pc.list_value_length(column).fill_null(0) for column in lists.values()]
        if all(sizes[0].equals(other) for other in sizes):
            return lists
    raise InputError(
        f"The link attribute {ALL_TIMES} must hold lists of times, and {ALL_WEIGHTS} lists of "
        "as many numbers. Correct them, or rename them."
    )


def _weights_by_kind(data: pd.DataFrame) -> tuple[Floats, pd.Index | None]:
    """A row of weights for each link, and the kind of each column. Without kinds there is one."""
    if kind_columns(data):
        kinds = kind_weights(data)
        return kinds.fillna(0).to_numpy(), kinds.columns
    weights = data["weight"].to_numpy(np.float64) if "weight" in data else np.ones(len(data))
    return weights[:, None], None


def _listed_rows(data: pd.DataFrame, totals: Floats, names: pd.Index | None) -> DatedRows:
    """The rows that links list. A link that lists none gives one, for its first kind."""
    lists = date_lists(data)
    sizes = np.zeros(len(data), np.int64)
    if lists:
        sizes = pc.list_value_length(lists[ALL_TIMES]).fill_null(0).to_numpy()
    links = np.repeat(np.arange(len(data)), np.maximum(sizes, 1))
    codes = (totals != 0).argmax(axis=1)[links]
    weights = totals[links, codes]
    times: Any = data["time"].to_numpy()[links] if "time" in data else None
    if lists:
        listed = sizes[links] > 0
        flat = {name: it.flatten().to_numpy(zero_copy_only=False) for name, it in lists.items()}
        times[listed], weights[listed] = flat[ALL_TIMES], flat.get(ALL_WEIGHTS, 1)
        if names is not None and ALL_KINDS in flat:
            codes[listed] = names.get_indexer(flat[ALL_KINDS])
    if (codes < 0).any():
        raise InputError(f"The link attribute {ALL_KINDS} lists a kind that has no weights.")
    kinds = None if names is None else pd.Categorical.from_codes(codes, names)
    return DatedRows(links, weights, times, kinds)


def dated_rows(data: pd.DataFrame) -> DatedRows:
    """Undo the merging of repeats, from the attributes of links or of memberships."""
    if "time" not in data:
        raise _no_times()
    return _listed_rows(data, *_weights_by_kind(data))


def unmerged_rows(data: pd.DataFrame) -> DatedRows:
    """As `dated_rows`, and then a row without a time for any weight that those leave over."""
    totals, names = _weights_by_kind(data)
    links, weights, times, kinds = _listed_rows(data, totals, names)
    if kinds is None and "weight" not in data:
        return DatedRows(links, weights, times)
    codes = np.zeros(len(links), np.int8) if kinds is None else kinds.codes
    sums = np.zeros(totals.shape)
    np.add.at(sums, (links, codes), weights)
    over = np.nonzero(~np.isclose(sums, totals))
    links, weights = np.append(links, over[0]), np.append(weights, (totals - sums)[over])
    if times is not None:
        times = pd.Series(times).reindex(range(len(links))).to_numpy()
    if kinds is not None:
        kinds = pd.Categorical.from_codes(np.append(codes, over[1]), names)
    return DatedRows(links, weights, times, kinds)


def links_between(data: pd.DataFrame, start: Any, end: Any) -> tuple[Ints, pd.DataFrame]:
    """The positions of the links that have rows in a period, and their attributes in it."""
    rows = dated_rows(data)
    inside = in_period(rows.times, start, end)
    rows = DatedRows._make(None if column is None else column[inside] for column in rows)
    kept = rows.links[np.flatnonzero(np.diff(rows.links, prepend=-1))]
    period = data.drop(columns=list(date_lists(data))).take(kept).assign(**link_totals(rows))
    linked = period["weight"].to_numpy() != 0
    return kept[linked], period.loc[linked].reset_index(drop=True)
