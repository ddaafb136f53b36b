"""Cutting the time that a network spans into periods."""

import re
from numbers import Real
from typing import Any, NamedTuple

import numpy as np
import pandas as pd

from .._util.arrays import Flags, Floats, Ints
from .._util.checks import number
from .._util.progress import log
from ..core.errors import InputError, LimitError, option
from ..core.links.totals import as_time, dated_rows, in_period
from ..core.network import Network
from ..core.result import counted

Length = str | float

MOST_PERIODS = 2000
LONG_GAP = 12  # empty periods: a longer run of them, if longer than the data too, is left out
STRAY_SHARE = 0.05  # of the rows: fewer, beyond a long gap, are taken for mistakes
THIN_SHARE, THIN_REACH = 0.5, 6  # of the links of the busier periods among so many on each side

# Each as a number of hours or of months, which numpy counts from 1970.
UNITS = {
    "hour": (1, "h"),
    "day": (24, "h"),
    "week": (168, "h"),
    "month": (1, "M"),
    "quarter": (3, "M"),
    "year": (12, "M"),
}
FIRST_MONDAY = 96  # in hours
LAST_MOMENT = np.datetime64("9999-12-31T23:59:59.999999")
LONGEST = {"h": 1000 * 8766, "M": 1000 * 12, "": 1e18}  # a thousand years, where times are dates


class _Span(NamedTuple):
    """A length of time. Its unit is "h", "M", or "" for the network's own numbers."""

    size: float
    unit: str


def cut_periods(
    network: Network, every: Length, window: Length | None, start: Any, end: Any
) -> pd.DataFrame:
    """A row for each period: its label `period`, its `start`, and its `end`, which is outside it.

    Periods begin on the calendar's boundaries, weeks on Mondays, and are cut to `start` and `end`.
    """
    times = dated_rows(network.link_attributes).times
    times = times[in_period(times, start, end)]
    if not len(times):
        raise InputError("No link has a time" + (" in that range." if start or end else "."))
    step = _span("every", every, times)
    width = step if window is None else _span("window", window, times)
    for name, span, given in (("every", step, every), ("window", width, window)):
        if span.size > LONGEST[span.unit]:
            raise InputError(f"{option(name, given)} is too long for a period. Give a shorter one.")
    if width.unit != step.unit or width.size < step.size:
        raise InputError(
            f"window must be at least as long as every ({every!r}), not {window!r}. Give both in "
            "hours, days and weeks, or both in months, quarters and years."
        )
    if step.unit and times.dtype.kind != "M":
        times = pd.to_datetime(times, unit="s").to_numpy()
    origin = FIRST_MONDAY if step.unit == "h" and step.size % 168 == 0 else 0
    ticks = times.astype(f"M8[{step.unit}]").astype(np.int64) if step.unit else times
    if float(np.abs(ticks).max()) > step.size * 2**53:
        raise InputError(
            f"{option('every', every)} is too short for these times. Give a longer one."
        )
    slots = np.floor((ticks - origin) / step.size + 1e-9).astype(np.int64)
    steps_a_window = int(min(width.size // step.size, 2**53))
    begins = origin + step.size * _slots_to_keep(slots, times, steps_a_window)
    starts, ends = begins, begins + width.size
    if step.unit:
        starts, ends = (it.astype(f"M8[{step.unit}]").astype("M8[us]") for it in (starts, ends))
        ends = np.minimum(ends, LAST_MOMENT)  # 9999-12-31 often stands for "no end"
    elif starts.dtype.kind == "f":  # three tenths are 0.3, and no more
        starts, ends = starts.round(12), ends.round(12)
    labels = _labels(starts, step, width)
    if start is not None:
        starts = np.maximum(starts, as_time(start, starts))
    if end is not None:
        ends = np.minimum(ends, as_time(end, ends))
    return pd.DataFrame({"period": labels, "start": starts, "end": ends})


def _span(name: str, length: Length, times: Any) -> _Span:
    """Read "month", "2 weeks" or a number, and check that it suits these times."""
    dated = times.dtype.kind == "M"
    words = re.fullmatch(rf"([1-9]\d{{0,30}})? *({'|'.join(UNITS)})s?", str(length).strip().lower())
    if words:
        count, (size, unit) = int(words[1] or 1), UNITS[words[2]]
        if dated or (times.min() >= 1e8 and times.max() <= 1e10):  # seconds since 1970
            return _Span(count * size, unit)
        if words[2] == "year" and times.min() >= 1000 and times.max() <= 3000:
            return _Span(count, "")
        raise InputError(
            f"The times are numbers, such as {times.min():g}, so {name} must be a number too, "
            f"not {length!r}."
        )
    value = pd.to_numeric(length, errors="coerce") if isinstance(length, str | Real) else np.nan
    if dated or not value > 0:
        raise InputError(
            f"{name} must be one of {', '.join(UNITS)}, or several such as '2 weeks'"
            f"{'' if dated else ', or a positive number'}, not {length!r}."
        )
    return _Span(number(name, np.asarray(value).item()), "")


def _slots_to_keep(slots: Ints, times: Any, reach: int) -> Ints:
    """The slots at which periods begin: none in a long gap, at stray times, or too near the end."""
    used, counts = np.unique(slots, return_counts=True)
    cuts = np.flatnonzero(np.diff(used) > max(LONG_GAP, len(used))) + 1
    runs, rows = np.split(used, cuts), np.add.reduceat(counts, [0, *cuts])
    stray = rows < STRAY_SHARE * len(slots)
    if rows[stray].sum() > 2 * STRAY_SHARE * len(slots):  # the data itself is scattered
        stray[:] = False
    runs = [run for run, is_stray in zip(runs, stray, strict=True) if not is_stray]
    spans = [range(run[0], max(run[-1] + 1 - reach, run[0]) + 1) for run in runs]
    if (count := sum(map(len, spans))) > MOST_PERIODS:
        raise LimitError(
            f"That makes {count:,} periods, and the limit is {MOST_PERIODS:,}. "
            f"Choose longer ones, or give {option('start')} and {option('end')}."
        )
    if stray.any():
        far = times[~np.isin(slots, np.concatenate(runs))]
        log.warning(
            "Left out %s dated far from the rest, such as %s. To see them, give start and end.",
            counted(len(far), "row"),
            far.min().astype("M8[D]") if far.dtype.kind == "M" else far.min(),
        )
    return np.concatenate(spans)


def _labels(starts: Any, step: _Span, width: _Span) -> pd.Index:
    """Each period's start, as precisely as tells them apart: '2001', '2001-Q3', '2001-08'."""
    if not step.unit:
        return pd.Index([f"{start:.12g}" for start in starts])
    dates = pd.DatetimeIndex(starts)
    if step == width == (3, "M"):
        return dates.to_period("Q").strftime("%Y-Q%q")
    if step.unit == "M":
        return dates.strftime("%Y-%m" if step.size % 12 else "%Y")
    return dates.strftime("%Y-%m-%d %H:00" if step.size % 24 else "%Y-%m-%d")


def thin_periods(links: Ints) -> Flags:
    """For each period, whether it has no links, or under half of those both before and after it.

    So a holiday is thin, and a lasting rise or fall is not. The last period is judged by those
    before it alone, since the data often stops part of the way through it.
    """

    def usual(counts: Ints) -> Floats:
        earlier = pd.Series(counts).where(counts > 0).shift()
        return earlier.rolling(THIN_REACH, min_periods=1).quantile(0.75).ffill().to_numpy()

    before, after = usual(links), usual(links[::-1])[::-1]
    return (links == 0) | (links < THIN_SHARE * np.fmin(np.nan_to_num(before), after))
