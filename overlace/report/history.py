"""The section on what refreshes and replacements changed. It names only who is there now."""

from collections import defaultdict
from collections.abc import Sequence
from typing import Any

import pandas as pd

from ..analyses.sections import Link, Section, Table
from ..analytics.communities import Communities
from ..analytics.core.result import counted, plural
from ..analytics.core.two_mode import AnyNetwork
from ..change.history import without_departed
from .families import level_key

MEANING = (
    "The history lists what each new version of the network changed. A group that goes on with "
    "other members has changed; else groups merge, split, are born or end. Two have touched when "
    "they first get a tie, through those under Joined. Those who have left the network, and groups "
    "that have ended, are not named."
)
FIRST = ("entities", "communities", "levels")  # of the tables


def history_section(
    history: pd.DataFrame, network: AnyNetwork, sections: Sequence[Section]
) -> Section:
    """A table for each kind of thing that has changed, newest first."""
    links = defaultdict[str, dict[Any, Link]](dict)  # by the history's word for a kind, and by id
    for family in (section.family for section in sections if section.family):
        listed = [(plural(family.noun), family.noun, family.groups)]
        if isinstance(family.groups, Communities):
            listed += [("levels", level_key(level), level) for level in family.groups.levels]
        for kind, noun, groups in listed:
            if kind in history["kind"].array:
                links[kind] |= _links_by_id(noun, groups.group_ids, groups.group_names)
    names = {kind: pd.Series({k: to.text for k, to in own.items()}) for kind, own in links.items()}
    history = without_departed(history, network, names)
    history = history[(history["event"] != "renamed") & (history["kind"] != "bridges")]
    # The stored order has annotated groups first, which would point them out.
    history = history.sort_values(["date", "event"], ascending=False, kind="stable")
    people = _links_by_id("entity", network.ids, network.names)

    def moved(ids: list[Any], count: int) -> list[Link | str]:
        others = [f"{count - len(ids):,} not named"] if count > len(ids) else []
        return [*(people[id_] for id_ in ids), *others]

    tables, days = [], pd.Series([str(date)[:10] for date in history["date"]], history.index)
    for kind in dict.fromkeys([*FIRST, *history["kind"]]):
        rows = history[history["kind"] == kind]
        columns = {"date": days[rows.index], "event": rows["event"]}
        columns |= {side: [*map(links[kind].get, rows[side])] for side in ("before", "after")}
        columns |= {way: [*map(moved, rows[way], rows[f"n_{way}"])] for way in ("joined", "left")}
        if len(rows):
            frame = pd.DataFrame(columns, dtype=object)
            filled = frame.loc[:, frame.map(bool).any()]
            tables.append(Table(f"Changes to {kind}", filled, case="Its history"))
    said = [f"{counted(len(history), 'change')} on {counted(days.nunique(), 'day')}."]
    return Section("History", said, MEANING, tables=tables)


def _links_by_id(noun: str, ids: pd.Index, names: pd.Index) -> dict[Any, Link]:
    pairs = enumerate(zip(ids.tolist(), names.tolist(), strict=True))
    return {id_: Link(noun, at, name) for at, (id_, name) in pairs}
