"""A dated network's groups, period by period, and the lines of successors that join them."""

from dataclasses import dataclass
from datetime import date
from functools import cached_property
from typing import Any, NamedTuple

import numpy as np
import pandas as pd

from .._util.arrays import (
    NO_ROWS,
    Ints,
    Rows,
    hash_words,
    offsets_of,
    pair_keys,
    row_sums,
    take_or_missing,
    unpack_pairs,
)
from .._util.checks import number, one_of
from .._util.progress import log, progress
from ..communities import communities
from ..communities.level_links import inside_links
from ..core.entities import Time, beside
from ..core.errors import InputError
from ..core.names import added_columns, id_words, names_around, renamed, to_base32
from ..core.network import Network, one_mode
from ..core.result import Result, counted
from ..partitions.matrix import Matrix
from .changes import group_changes
from .groups import best_of_each
from .periods import Length, cut_periods, thin_periods
from .successors import BORN, CHANGED, ENDED, SAME, Succession, match_groups

MOST_SILENT = 2  # periods in a row without its group, after which a line has ended


class Steps(NamedTuple):
    """Steps between rows of a timeline's `members`, with -1 before a birth and after an end."""

    before: Ints
    after: Ints
    events: pd.Index


@dataclass(frozen=True, eq=False, repr=False, kw_only=True)
class Timeline(Result):
    """The groups of each period of a dated network, followed from one period to the next.

    A line is a group and its successors. Through a merger or a split, it goes on in the part that
    shares most members, and it outlasts two periods in which its group is not found. All else
    follows from the attributes below, without a search.

    Attributes
    ----------
    network : Network
        The whole network.
    periods : DataFrame
        A row for each period: `period` (its label), `start`, `end`, `links`, `groups` and `thin`.
        A thin period has no groups, and lines pass over it.
    members : Rows
        The groups of all periods, in order of period, as positions in the network.
    every, window, start, end, of, resolution
        The arguments of `timeline`, with dates as text.
    annotations : DataFrame or None
        What a user added in Neo4j, by the line's id: a `name`, and columns of their own.
    """

    _kind = "timeline"

    network: Network
    periods: pd.DataFrame
    members: Rows
    every: Length
    window: Length | None
    of: str
    resolution: float
    start: str | float | None = None
    end: str | float | None = None
    annotations: pd.DataFrame | None = None

    @cached_property
    def group_periods(self) -> Ints:
        """For each row of `members`, the position of its period."""
        return np.repeat(np.arange(len(self.periods)), self.periods["groups"])

    @cached_property
    def _succession(self) -> tuple[Succession, Ints]:
        """The steps among all rows of `members`, in order of time, and the period of each."""
        offsets = offsets_of(self.periods["groups"].to_numpy())
        searched = np.flatnonzero(~self.periods["thin"])
        steps = np.zeros((0, 4), np.int64)  # before, after, event, and the place in `searched`
        for turn in range(1, len(searched)):
            old, new = (np.arange(*offsets[at : at + 2]) for at in searched[turn - 1 : turn + 1])
            how = match_groups(self.members.take(old), self.members.take(new))
            ends = take_or_missing(old, how.before), take_or_missing(new, how.after)
            now = np.column_stack([*ends, how.kinds, np.full_like(how.kinds, turn)])
            # A group that seems to be born may be one that fell silent a period or two ago.
            silent = np.flatnonzero((steps[:, 2] == ENDED) & (steps[:, 3] >= turn - MOST_SILENT))
            born = np.flatnonzero(how.kinds == BORN)
            back = match_groups(
                self.members.take(steps[silent, 0]), self.members.take(now[born, 1])
            )
            one = back.kinds >= CHANGED
            resumed, rows = silent[back.before[one]], born[back.after[one]]
            now[rows, 0], now[rows, 2] = steps[resumed, 0], back.kinds[one]
            steps = np.concatenate([np.delete(steps, resumed, axis=0), now])
        return Succession(self.members, self.members, *steps.T[:3]), searched[steps[:, 3]]

    @cached_property
    def steps(self) -> Steps:
        """Every step from a group to one of a later period, in order of the later period."""
        succession = self._succession[0]
        return Steps(succession.before, succession.after, succession.events)

    @cached_property
    def group_lines(self) -> Ints:
        """For each row of `members`, the position of its line. Lines are in order of birth."""
        firsts = np.arange(self.members.n_rows)
        for group, heir in enumerate(self._succession[0].heir.tolist()):
            if heir >= 0:
                firsts[heir] = firsts[group]
        return np.unique(firsts, return_inverse=True)[1]

    @cached_property
    def line_ids(self) -> pd.Index:
        """Each line's id. It comes from its first period and members, so later data keeps it."""
        firsts = best_of_each(self.group_lines, self.group_lines.max(initial=-1) + 1)
        members = self.members.take(firsts)
        sums = row_sums(members.offsets, id_words(self.network.ids)[members.items])
        labels = id_words(pd.Index(self.periods["period"]))[self.group_periods[firsts]]
        return to_base32(hash_words(hash_words(sums) + labels))

    @cached_property
    def line_names(self) -> pd.Index:
        """Each line's name, after the member with most links inside its groups."""
        inside = inside_links(Matrix.of(self.network.positive.to_scipy()), self.members)
        links = np.diff(inside.offsets)
        keys = pair_keys(self.group_lines[self.members.owners()], self.members.items)
        keys, codes = np.unique(keys, return_inverse=True)
        everyone = Rows.from_pairs(*unpack_pairs(keys), len(self.line_ids))
        names = names_around(self.network, everyone, np.bincount(codes, links).astype(np.float64))
        return renamed(names, self.line_ids, self.annotations)

    def to_frame(self) -> pd.DataFrame:
        """Each period's groups: `period`, the line's `id` and `name`, `members` and `size`."""
        columns = {
            "period": self.periods["period"].array[self.group_periods],
            "id": self.line_ids[self.group_lines],
            "name": self.line_names[self.group_lines],
            "members": pd.Series(self.members.to_lists(self.network.ids), dtype=object),
            "size": self.members.sizes(),
        }
        added = added_columns(self.line_ids, self.annotations)
        return beside(columns, added.take(self.group_lines))

    def events(self) -> pd.DataFrame:
        """What happened on the way to each `period`, as `changes` tells it, by lines' ids."""
        succession, periods = self._succession
        lines = pd.Series(self.line_names, self.line_ids).take(self.group_lines)
        entities = pd.Series(self.network.names, self.network.ids)
        table = group_changes(succession, lines, lines, entities)
        table.insert(0, "period", self.periods["period"].array[periods[succession.kinds != SAME]])
        return table

    def __repr__(self) -> str:
        labels = self.periods["period"]
        lines, periods = counted(len(self.line_ids), "line"), counted(len(labels), "period")
        span = f"{labels.iloc[0]} to {labels.iloc[-1]}"
        return f"<Timeline: {lines} of {self.of} through {periods}, {span}>"


def timeline(
    network: Network,
    *,
    every: Length = "month",
    window: Length | None = None,
    start: Time | None = None,
    end: Time | None = None,
    of: str = "communities",
    resolution: float = 1.0,
) -> Timeline:
    """Cut a dated network into periods, and follow its groups through them.

    Each period's search begins from the groups of the one before, so a group changes only where
    its links did. A period with under half the links of those around it is thin: it is reported
    and passed over, and ends no line. A few dates far from the rest are left out, with a warning.

    Parameters
    ----------
    network : Network
        A one-mode network whose links have times.
    every : str or float
        From one period's start to the next: "hour", "day", "week", "month", "quarter", "year", or
        several, as in "2 weeks". Where times are numbers, a number.
    window : str or float, optional
        The length of a period, if it is longer than `every`, so that periods overlap.
    start, end : date, str or float, optional
        The times to cover. The start is in, and the end is out.
    of : {"communities", "clusters"}
        What to follow. Clusters of fewer than three are left out.
    resolution : float
        That of `communities`.

    Returns
    -------
    Timeline

    Examples
    --------
    >>> from itertools import combinations
    >>> teams = {1: ["ABCDE", "FGHIJ", "VWXYZ"], 2: ["ABCDE", "FGHIJ", "KLMNO"]}
    >>> rows = [(*two, t) for t in teams for team in teams[t] for two in combinations(team, 2)]
    >>> ol.timeline(ol.read(rows, time=3), every=1).events()[["period", "event"]]
      period  event
    0      2   born
    1      2  ended
    """
    network = one_mode(network, "timeline")
    of = one_of("of", of, ["communities", "clusters"])
    resolution = number("resolution", resolution, least=0.1, most=10)
    if of == "clusters" and resolution != 1:
        raise InputError("resolution applies to communities, not to clusters.")
    periods = cut_periods(network, every, window, start, end)
    bounds = list(zip(periods["start"], periods["end"], strict=True))
    links = np.array([network.between(*period).positive.n_links for period in bounds])
    thin = thin_periods(links)
    if thin.any():
        labels = periods["period"][thin].tolist()
        listed = ", ".join(labels[:6]) + (", ..." if len(labels) > 6 else "")
        log.warning("Passed over %s with few links: %s.", counted(len(labels), "period"), listed)

    groups, found = [NO_ROWS] * len(periods), None
    with progress("Following groups", int(np.count_nonzero(~thin))) as advance:
        for period in np.flatnonzero(~thin):
            found, groups[period] = _groups(network.between(*bounds[period]), of, resolution, found)
            advance(1)
    return Timeline(
        network=network,
        periods=periods.assign(links=links, groups=[it.n_rows for it in groups], thin=thin),
        members=Rows.joined(groups),
        every=every,
        window=window,
        start=_plain(start),
        end=_plain(end),
        of=of,
        resolution=resolution,
    )


def _plain(time: Time | None) -> str | float | None:
    """A time as JSON can hold it."""
    if isinstance(time, date | np.datetime64):
        return pd.Timestamp(time).isoformat()
    return time.item() if isinstance(time, np.generic) else time


def _groups(period: Network, of: str, resolution: float, earlier: Any) -> tuple[Any, Rows]:
    """One period's result, to start the next from, and its groups."""
    if of == "communities":
        found = communities(period, resolution=resolution, start=earlier)
        return found, found.members
    from ..dependence import dependence_clusters

    clusters = dependence_clusters(period, start=earlier)
    members = clusters.as_groups.members
    return clusters, members.take(np.flatnonzero(members.sizes() >= 3))
