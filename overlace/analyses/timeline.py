"""A timeline: each period's groups, and the steps from one period's groups to the next's."""

from dataclasses import replace
from typing import Any

import numpy as np
import pandas as pd

from ..analytics.comparison.timeline import Timeline, timeline
from ..analytics.core.entities import beside
from ..analytics.core.names import added_columns
from ..analytics.core.network import Network
from ..analytics.core.result import counted
from ..analytics.core.two_mode import TwoModeNetwork
from ..store.encode import stored_names
from ..store.read import Reader
from ..store.schema import ENTITY, TIMELINE_GROUP
from ..store.tables import Nodes, Part, Relationships
from ..store.values import iso_text, temporal_type
from .groups import SHOWN, Top, entity_links, group_links
from .record import Kind, Results, options_of
from .sections import Family, Link, Section, Table

MEANING = (
    "A line is one group followed from period to period, and its members here are all who were "
    "ever in it. The links were cut into periods, and groups were found in each."
)
LINE_TERMS = {
    "first": "The first period in which it has a group.",
    "last": "The last such period.",
    "periods": "The number of periods in which it has a group.",
}
EVENT_TERMS = {
    "event": "From the period before to this one, a group was born, changed its members, merged, "
    "split or ended."
}
PERIOD_TERMS = {"thin": "It has too few links to find groups in, so lines pass over it."}
BOUNDS = ["start", "end"]


def _encode(result: Timeline) -> Part:
    groups, members = result.to_frame(), result.members
    periods = result.periods.take(result.group_periods).reset_index(drop=True)
    properties = groups[["period", "size"]].assign(
        id=groups["id"] + " " + groups["period"],
        name=stored_names(groups["name"]),
        line=groups["id"],
        # Within its period: a number for the whole timeline would change with every earlier group.
        number=groups.groupby("period").cumcount(),
        **periods[BOUNDS],
    )
    before, after, events = result.steps
    both = (before >= 0) & (after >= 0)
    steps = before[both], after[both], pd.DataFrame({"event": events[both]})
    relationships = [
        Relationships("IN_TIMELINE_GROUP", ENTITY, TIMELINE_GROUP, members.items, members.owners()),
        Relationships("BECAME", TIMELINE_GROUP, TIMELINE_GROUP, *steps),
    ]
    options = {name: getattr(result, name) for name in KIND.options}
    summary: dict[str, Any] = {"periods": len(result.periods), "lines": len(result.line_ids)}
    summary |= {"groups": len(groups), "memberships": len(members.items)}
    searched = result.periods["period"][~result.periods["thin"]].tolist() or [None]
    summary |= {"first_period": searched[0], "last_period": searched[-1]}
    dated = temporal_type(result.periods["start"].dtype)
    table = result.periods.assign(**{key: iso_text(result.periods[key]) for key in BOUNDS if dated})
    details = {"periods": table.to_dict("list"), "times": str(result.periods["start"].dtype)}
    nodes = [Nodes(TIMELINE_GROUP, properties)]
    return Part(KIND.name, nodes, relationships, summary, options, details)


def _restore(reader: Reader, network: Network) -> Timeline:
    details, counts = reader.part.details, reader.part.properties
    periods = pd.DataFrame(details["periods"]).astype(dict.fromkeys(BOUNDS, details["times"]))
    groups = reader.nodes(TIMELINE_GROUP, ["id", "period", "number"])
    places = pd.Index(periods["period"]).get_indexer(groups["period"])
    groups = groups.take(np.lexsort([groups["number"], places]))
    members = reader.members("IN_TIMELINE_GROUP", network, pd.Index(groups["id"]))
    if (len(groups), len(members.items)) != (counts["groups"], counts["memberships"]):
        raise reader.changed_by_hand("groups of the timeline", KIND.command)
    found = Timeline(network=network, periods=periods, members=members, **reader.part.parameters)
    if (added := reader.annotations(TIMELINE_GROUP)) is None:
        return found
    # What an analyst put on a group in one period holds for its whole line; the latest wins.
    by_line = (
        added.reindex(groups["id"]).groupby(found.line_ids[found.group_lines].to_numpy()).last()
    )
    return replace(found, annotations=by_line.dropna(how="all"))


def _sections(results: Results) -> list[Section]:
    found = results[KIND.name]
    first, last = found.periods["period"].iloc[[0, -1]]
    lines, periods = counted(len(found.line_ids), "line"), counted(len(found.periods), "period")
    said = f"{lines} of {found.of} through {periods}, {first} to {last}."

    ever, groups, events = _ever_members(found), found.to_frame(), found.events()
    by_line = groups.groupby(found.group_lines)
    spans = by_line["period"].agg(first="first", last="last", periods="size")
    top = Top.of(by_line["size"].sum().to_numpy(), SHOWN)
    longest = spans.assign(line=found.line_names, largest_size=by_line["size"].max())
    longest = longest[["line", "first", "last", "largest_size"]].take(top.positions)
    counts = pd.crosstab(events["period"], events["event"])
    counts = found.periods[["period", "links", "groups"]].join(counts, on="period").fillna(0)
    notes = added_columns(found.line_ids, found.annotations)
    section = Section(
        "Timeline",
        [said],
        MEANING,
        [(found, "timeline")] if ever.n_groups else [],
        _tables(found, group_links("line", ever, range(ever.n_groups)), events),
        Family("line", ever, MEANING, beside(dict(spans), notes), LINE_TERMS),
        highlights=[
            Table("Groups in each period, by how they came about or ended", counts),
            Table(top.titled("The largest and longest lines"), longest),
        ],
        data={"periods": counts, "longest_lines": longest.assign(id=found.line_ids[top.positions])},
    )
    return [section]


def _ever_members(found: Timeline) -> TwoModeNetwork:
    """Each line as one group, of all who were ever in it."""
    ever = TwoModeNetwork.from_positions(
        found.network.ids,
        np.arange(len(found.line_ids)),
        found.members.items,
        found.group_lines[found.members.owners()],
        attributes=found.network.attributes,
        group_attributes=pd.DataFrame({"name": found.line_names}),
    )
    return replace(ever, group_attributes=ever.group_attributes.set_axis(found.line_ids))


def _tables(found: Timeline, lines: list[Link], events: pd.DataFrame) -> list[Table]:
    network, sizes = found.network, found.members.sizes()
    people = entity_links(network, np.arange(network.n_entities))
    members = [[people[at] for at in found.members.row(row)] for row in range(len(sizes))]
    groups = {
        "period": found.periods["period"].array[found.group_periods],
        "line": pd.Series([lines[line] for line in found.group_lines], dtype=object),
        "size": sizes,
        "members": pd.Series(members, dtype=object),
    }
    by_line = dict(zip(found.line_ids, lines, strict=True))
    by_id = dict(zip(network.ids, people, strict=True))
    happened = events[["period", "event"]].copy()
    for side in ("before", "after"):
        happened[side] = pd.Series([by_line.get(id_) for id_ in events[side]], events.index, object)
    for move in ("joined", "left"):
        happened[move] = events[move].map(lambda ids: [by_id[id_] for id_ in ids])
    return [
        Table("Events", happened, EVENT_TERMS, case="Its history"),
        Table("The groups of each period", pd.DataFrame(groups), case="Its periods"),
        Table("Periods", found.periods[["period", "links", "groups", "thin"]], PERIOD_TERMS),
    ]


KIND = Kind(
    name="timeline",
    command="timeline",
    compute=timeline,
    options=options_of(timeline),
    encode=_encode,
    restore=_restore,
    sections=_sections,
    queries=["timeline", "timeline_events"],
    views={Timeline: {"timeline": "flows:draw_timeline"}},
)
