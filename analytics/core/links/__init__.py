"""From rows as they were given to simple undirected links, and the account of what was done."""

from collections.abc import Mapping
from dataclasses import dataclass, field, replace
from datetime import date
from pathlib import Path
from typing import Any, NamedTuple

import numpy as np
import pandas as pd

from ..._util import arrays
from ..._util.arrays import Flags, Floats, Ints, Rows, link_keys, pair_keys, unpack_pairs
from ..._util.checks import number, one_of
from ..._util.progress import log
from ..errors import InputError, option
from ..result import counted
from . import totals
from .totals import as_kinds, kind_columns, links_between

__all__ = ["LinkRules", "LoadReport", "links_between", "simple_links", "simple_memberships"]


@dataclass(frozen=True, kw_only=True)
class LinkRules:
    """How the rows of a file, a frame or a query become links. Every field suits JSON.

    Loops and rows of weight 0 go first, and then rows outside the period. Mirrored rows are
    counted once and repeats summed. Last come `mutual` and `min_weight`. No entity is dropped.
    """

    weight: bool = True  # False ignores the rows' weights
    mirrored: bool | None = None  # whether a link listed both ways counts once; None decides
    min_weight: float | None = None  # of a link, once its repeats are summed
    mutual: bool = False  # keep only the links that are listed both ways
    start: Any = None  # the first time that is in; a date is held as ISO text
    end: Any = None  # the first time that is out

    def __post_init__(self) -> None:
        one_of("weight", self.weight, (True, False))
        one_of("mirrored", self.mirrored, (None, True, False))
        one_of("mutual", self.mutual, (True, False))
        for name in ("min_weight", "start", "end"):
            value, is_time = getattr(self, name), name != "min_weight"
            if is_time and isinstance(value, date | np.datetime64):
                object.__setattr__(self, name, pd.Timestamp(value).isoformat())
            elif value is not None and not (is_time and isinstance(value, str)):
                number(name, value)
                object.__setattr__(self, name, np.asarray(value).item())


@dataclass(frozen=True)
class LoadReport:
    """What a load did to its input."""

    format: str = ""
    columns: Mapping[str, str] = field(default_factory=dict)  # role -> the column that filled it
    rows_read: int = 0
    row: str = "row"  # what one of those was in the input
    loops_dropped: int = 0
    zeros_dropped: int = 0  # rows of weight 0, and links whose weights sum to 0
    repeats_merged: int = 0
    mirrored: bool = False  # a link that was listed both ways counts once
    direction_dropped: bool = False
    notes: tuple[str, ...] = ()
    warnings: tuple[str, ...] = ()  # sentences on data that was dropped or reinterpreted unasked
    files: tuple[Path, ...] = ()  # those that were read, which an export must not overwrite

    def log_warnings(self, source: str = "") -> None:
        """Send the warnings to the logger `overlace`, each after the name of the source."""
        for warning in self.warnings:
            log.warning("%s", f"{source}: {warning}" if source else warning)

    def __str__(self) -> str:
        used = ", ".join(f"{role} = {column}" for role, column in self.columns.items())
        parts = [
            f"{self.format} ({used})" if used else self.format,
            f"{counted(self.rows_read, self.row)} read",
            self.loops_dropped and f"{counted(self.loops_dropped, 'loop')} dropped",
            self.zeros_dropped and f"{self.zeros_dropped:,} of weight 0 dropped",
            self.repeats_merged and f"{counted(self.repeats_merged, 'repeat')} merged",
            self.mirrored and "links listed both ways count once",
            self.direction_dropped and "direction dropped",
            *self.notes,
        ]
        return "; ".join(str(part) for part in parts if part)


def simple_links(
    sources: Ints,
    targets: Ints,
    data: pd.DataFrame,
    rules: LinkRules | None = None,
    types: Any = None,
) -> tuple[Ints, pd.DataFrame, LoadReport]:
    """Drop loops and direction, and merge repeats. The links come back as sorted `link_keys`.

    Without `rules`, every other row counts as it is: no zero is dropped and no mirror sought.
    `types` gives each row a kind, and only rows of one kind are repeats or mirrors of each other.
    """
    rows, others = _gather(link_keys(sources, targets), sources < targets, data, rules)
    if types is not None:
        if rows.kinds is not None:
            raise InputError(f"These links have kinds already. Leave out {option('type')}.")
        rows = rows._replace(kinds=as_kinds(types)[rows.places])
    proper = rows.take((sources != targets)[rows.places])
    report = LoadReport(rows_read=len(rows.keys), loops_dropped=len(rows.keys) - len(proper.keys))
    return _simplify(proper, others, rules, report)


def simple_memberships(
    groups: Ints, entities: Ints, data: pd.DataFrame, rules: LinkRules | None = None
) -> tuple[Ints, pd.DataFrame, LoadReport]:
    """As `simple_links`, for memberships. They come back as `pair_keys` of group and entity."""
    if rules and (rules.mutual or rules.mirrored):
        given = option("mutual" if rules.mutual else "mirrored", True)
        raise InputError(f"A membership has only one direction. Leave out {given}.")
    rows, others = _gather(pair_keys(groups, entities), np.ones(len(groups), bool), data, rules)
    return _simplify(rows, others, rules, LoadReport(rows_read=len(rows.keys)))


class _Rows(NamedTuple):
    """Rows on their way to becoming links, as arrays of equal length."""

    keys: Ints  # of the link
    forward: Flags  # which of its two directions the row has
    places: Ints  # in the table of attributes
    weights: Floats | None
    times: Any  # numbers, datetime64 or None
    kinds: pd.Categorical | None = None

    def take(self, chosen: Flags | Ints) -> "_Rows":
        if chosen.dtype == bool and chosen.all():
            return self
        return _Rows._make(None if column is None else column[chosen] for column in self)

    def weights_or_ones(self) -> Floats:
        return np.ones(len(self.keys)) if self.weights is None else self.weights

    def sorted_keys(self) -> "_Rows":
        """As `sorted`, but faster, for rows that have no attributes to carry along."""
        marked = np.sort(self.keys << 1 | self.forward)
        return self._replace(keys=marked >> 1, forward=(marked & 1).astype(bool))

    def sorted(self) -> "_Rows":
        """By link, time and weight, so that the order of the input cannot show in a sum."""
        rows = self.take(np.argsort(self.keys))
        values = [column for column in (rows.weights, rows.times) if column is not None]
        links = _runs(rows.keys)
        if not values or not len(links) or links[-1] + 1 == len(links):
            return rows
        ranks = arrays.inverse(np.lexsort(values) if len(values) > 1 else np.argsort(values[0]))
        return rows.take(np.argsort(pair_keys(links, ranks)))


def _gather(
    keys: Ints, forward: Flags, data: pd.DataFrame, rules: LinkRules | None
) -> tuple[_Rows, pd.DataFrame]:
    """The rows, and their attributes. A link that has several dates or kinds gives a row each."""
    weights = data["weight"].to_numpy(np.float64) if "weight" in data else None
    times = data["time"].to_numpy() if "time" in data else None
    rows, lists = _Rows(keys, forward, np.arange(len(keys)), weights, times), {}
    try:
        lists = totals.date_lists(data)
    except InputError:
        if rules is not None:  # a stored network must open, however it was edited
            raise
    merged_before = [*lists, *kind_columns(data)]
    if merged_before and rules is None and pd.Index(keys).is_unique:
        return rows, data.assign(**{n: pd.arrays.ArrowExtensionArray(v) for n, v in lists.items()})
    if merged_before:
        places, *values = totals.unmerged_rows(data)
        rows = _Rows(keys[places], forward[places], places, *values)
        data = data.drop(columns=merged_before)
    if rules and not rules.weight:
        rows = rows._replace(weights=None)
    return rows, data


def _runs(*columns: Any) -> Ints:
    """Number the runs of rows that are equal in every column. Missing values are equal."""
    starts = np.zeros(len(columns[0]), bool)
    for column in columns:
        if column is not None:
            differs = column[1:] != column[:-1]
            if column.dtype.kind != "i":
                differs &= ~(pd.isna(column[1:]) & pd.isna(column[:-1]))
            starts[1:] |= differs
    return np.cumsum(starts)


def _both_ways(rows: _Rows, links: Ints) -> Flags:
    """For each link, whether it has rows in both directions."""
    if not len(links) or links[-1] + 1 == len(links):
        return np.zeros(len(links), bool)
    forward = np.bincount(links, rows.forward)
    return (forward > 0) & (forward < np.bincount(links))


def _simplify(
    rows: _Rows, data: pd.DataFrame, rules: LinkRules | None, report: LoadReport
) -> tuple[Ints, pd.DataFrame, LoadReport]:
    if rules is not None:
        rows, report = _choose_rows(rows, rules, report)
    # With times and no weights, or a least weight and no weights, each row weighs 1.
    has_minimum = rules is not None and rules.min_weight is not None
    weighed = rows.weights is not None or rows.times is not None or has_minimum
    if rows.kinds is None:
        rows = rows.sorted() if len(data.columns) else rows.sorted_keys()
        rows, counting, report = _apply_rules(rows, rules, report, weighed=weighed)
    else:
        # While the rules are applied, each kind of each link has a key of its own.
        link_key, link = np.unique(rows.keys, return_inverse=True)
        rows = rows._replace(keys=pair_keys(link, rows.kinds.codes)).sorted()
        *chosen, report = _apply_rules(rows, rules, report, weighed=weighed)
        rows, counting = (it._replace(keys=link_key[unpack_pairs(it.keys)[0]]) for it in chosen)
        if counting.times is not None:
            counting = counting.take(np.lexsort([counting.times, counting.keys]))
    links = _runs(rows.keys)
    keys, merged = rows.keys[_firsts(links)], {}
    if weighed or rows.kinds is not None:
        values = counting.weights_or_ones(), counting.times, counting.kinds
        merged = totals.link_totals(totals.DatedRows(counting.keys, *values))
    columns = {"weight": merged["weight"]} if merged and "weight" not in data else {}
    for name, column in data.items():
        if name not in ("weight", "time"):
            columns[name] = _distinct_values(column, rows.places, links)
        elif name in merged:
            columns[name] = merged[name]
    return keys, pd.DataFrame(columns | merged, index=pd.RangeIndex(len(keys))), report


def _apply_rules(
    rows: _Rows, rules: LinkRules | None, report: LoadReport, *, weighed: bool
) -> tuple[_Rows, _Rows, LoadReport]:
    """Of sorted rows: those of the links that stay, and those of them that are no mere mirror."""
    links = _runs(rows.keys)
    both_ways = _both_ways(rows, links)
    mirrored = bool(rules and rules.mirrored)
    report = replace(report, mirrored=mirrored, direction_dropped=bool(both_ways.any()))
    if rules is not None and both_ways.any():
        report = _judge_mirror(rows, links, rules.mirrored, report, weighed=weighed)
    counts = _one_direction(rows) if report.mirrored else np.ones(len(links), bool)
    report = replace(report, repeats_merged=int(counts.sum()) - len(both_ways))
    if rules is None:
        return rows, rows, report
    weights = np.bincount(links, rows.weights_or_ones() * counts).astype(np.float64)
    kept, report = _choose_links(weights, both_ways, rules, report)
    return rows.take(kept[links]), rows.take(kept[links] & counts), report


def _firsts(runs: Ints) -> Ints:
    return np.flatnonzero(np.diff(runs, prepend=-1))


def _distinct_values(column: pd.Series, places: Ints, links: Ints) -> Any:
    """Each link's value. If the rows of any link differ, each link has a sorted list instead."""
    chosen = places[_firsts(links)]
    if len(chosen) == len(places):
        return column.array.take(chosen)
    present = column.notna().to_numpy()[places]
    places, links = places[present], links[present]
    repeated = np.bincount(links)[links] > 1
    values = column.take(places[repeated])
    ranks = np.zeros(len(places), np.int64)
    ranks[repeated] = pd.factorize(values.map(repr) if _is_mixed(values) else values, sort=True)[0]
    distinct = np.unique(pair_keys(links, ranks), return_index=True)[1]
    places, links = places[distinct], links[distinct]
    sizes = np.bincount(links, minlength=len(chosen))
    if sizes.max(initial=0) <= 1:
        chosen[links] = places
        return column.array.take(chosen)
    if not _is_mixed(column):
        return totals.list_column(column.take(places), sizes)
    lists = Rows(arrays.offsets_of(sizes), places).to_lists(column)
    return pd.Series([items or None for items in lists], dtype=object)


def _is_mixed(column: pd.Series) -> bool:
    """Whether a column holds objects or lists, which may be neither hashed nor sorted."""
    return bool(column.dtype.kind == "O" and not isinstance(column.dtype, pd.StringDtype))


def _choose_rows(rows: _Rows, rules: LinkRules, report: LoadReport) -> tuple[_Rows, LoadReport]:
    if rows.weights is not None:
        report = replace(report, zeros_dropped=int((rows.weights == 0).sum()))
        rows = rows.take(rows.weights != 0)
    if rules.start is None and rules.end is None:
        return rows, report
    inside = totals.in_period(rows.times, rules.start, rules.end)
    note = f"{counted(int((~inside).sum()), 'row')} outside the period left out"
    return rows.take(inside), replace(report, notes=(*report.notes, note))


def _choose_links(
    weights: Floats, both_ways: Flags, rules: LinkRules, report: LoadReport
) -> tuple[Flags, LoadReport]:
    kept = weights != 0
    zeros = report.zeros_dropped + int((~kept).sum())
    filters = {}
    if rules.mutual:
        filters["listed one way only"] = both_ways
    if rules.min_weight is not None:
        filters[f"lighter than {rules.min_weight:g}"] = weights >= rules.min_weight
    notes, warnings = list(report.notes), list(report.warnings)
    for reason, passing in filters.items():
        notes.append(f"{counted(int((kept & ~passing).sum()), 'link')} {reason} left out")
        kept &= passing
    if notes and not kept.any():
        warnings.append(f"No link is left: {'; '.join(notes)}.")
    found = []
    if zeros:
        found.append(f"A weight of 0 is no link: {counted(zeros, 'row')} left out.")
    if negatives := int((weights[kept] < 0).sum()):
        found.append(f"Groups are sought without the {counted(negatives, 'negative link')}.")
    if found:
        advice = f"Give {option('weight', False)} to make every row a link."
        warnings.append(" ".join([*found, advice]))
    return kept, replace(report, zeros_dropped=zeros, notes=tuple(notes), warnings=tuple(warnings))


def _judge_mirror(
    rows: _Rows, links: Ints, mirrored: bool | None, report: LoadReport, *, weighed: bool
) -> LoadReport:
    """Decide whether the list gives each link both ways, as undirected data often does.

    A row's mirror has the other direction, and the same weight and time. The list is mirrored if
    most rows have one, and the two directions of a link hardly ever differ. In directed data
    they often do, and those that agree do so by chance.
    """
    alike, both_ways = _runs(rows.keys, rows.times, rows.weights), _both_ways(rows, links)
    unmatched = np.abs(np.bincount(alike, np.where(rows.forward, 1.0, -1.0)))
    lone = int(unmatched.sum())
    differing = int((both_ways & (np.bincount(links, unmatched[alike]) > 0)).sum())
    agreeing = int(both_ways.sum()) - differing
    if mirrored is None:
        mostly = 2 * lone < len(links) and differing <= max(1, agreeing // 20)
        mirrored = mostly if weighed else not lone
        if weighed and lone and (mirrored or agreeing > 3 * differing):
            done = "counts once" if mirrored else "weighs the sum of both"
            warning = (
                f"The list is partly mirrored: {len(links) - lone:,} of {len(links):,} rows have "
                f"an equal row in the other direction. A link that is listed both ways {done}. "
                f"Give {option('mirrored', True)} to count it once, or "
                f"{option('mirrored', False)} to sum."
            )
            report = replace(report, warnings=(*report.warnings, warning))
    return replace(report, mirrored=mirrored, direction_dropped=bool(lone) or not mirrored)


def _one_direction(rows: _Rows) -> Flags:
    """For each link and time, the rows of the heavier direction."""
    events = _runs(rows.keys, rows.times)
    weights = rows.weights_or_ones()
    forth, back = (np.bincount(events, weights * way) for way in (rows.forward, ~rows.forward))
    forward = np.where(abs(forth) == abs(back), forth >= back, abs(forth) > abs(back))
    return (rows.forward == forward[events]) | ~_both_ways(rows, events)[events]
