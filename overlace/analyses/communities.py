"""Communities, with the levels above and below them, their bridges and their reasons."""

from __future__ import annotations

from collections.abc import Iterator
from dataclasses import replace
from typing import Any, NamedTuple

import numpy as np
import pandas as pd

from ..analytics._util.arrays import Ints, Rows, take_or_missing
from ..analytics.communities import Communities, communities
from ..analytics.communities.levels import Level
from ..analytics.comparison.enrichment import explaining_attribute
from ..analytics.core.result import counted
from ..analytics.core.two_mode import AnyNetwork
from ..analytics.ties import ties_of
from ..store.encode import encode_groups, stored_names
from ..store.read import Reader
from ..store.schema import COMMUNITY, ENTITY, LEVEL_GROUP
from ..store.tables import Nodes, Part, Relationships
from .groups import (
    GROUP_VIEWS,
    NAMED,
    SHOWN,
    Top,
    entity_links,
    first_few,
    properties_of,
    reason_columns,
    share_in_words,
    shown_names,
    stored_ranking,
)
from .record import Kind, Results, options_of
from .sections import Family, Link, Section, Sentence, Table

MEANING = (
    "A community is a set of entities that are linked far more closely than chance would have it. "
    "Communities can overlap. Regions, on the levels above, gather them and everyone near them, "
    "and parts, on the level below, divide them."
)
TERMS = {
    "inside": "The share of its members' link weight that stays inside it.",
    "density": "The share of its pairs of members that are tied, from 0 to 1.",
    "evidence": "How much harder the links would be to describe without this group. The higher it "
    "is, the less likely the group is an accident.",
}
TIES = "Here a link is any tie: one of any kind, or something rare that two entities share."
MOST_LINKED = "The member with most link weight inside it."
BRIDGES = (
    "A bridge is linked to groups that few others join, whether or not it is a member of them. Its "
    "brokerage grows with its links to each, with their sizes, and with its share of all the "
    "two-step paths between them."
)


def _encode(found: Communities) -> Part:
    properties = _properties(found).drop(columns=["size", "lead"])
    links = pd.DataFrame({"links": found.member_links})
    nodes, memberships = encode_groups(COMMUNITY, found, properties, links)
    tables = [replace(memberships, has_attributes=False), _main_communities(found)]
    all_nodes = [nodes]
    if others := [level for level in found.levels if level is not found]:
        rows = pd.concat([_properties(level)[level.is_new] for level in others], ignore_index=True)
        all_nodes.append(Nodes(LEVEL_GROUP, rows))
        tables += _level_relationships(found, pd.Index(rows["id"]))

    summary: dict[str, Any] = {"communities": found.n_groups, "memberships": found.n_memberships}
    summary |= {"level": found.level, "levels": len(found.levels)}
    summary["top_bridges"] = stored_ranking(found, found.brokerage.scores)
    parameters: dict[str, Any] = {"resolution": found.resolution}
    if len(found.worths) and found.ties.given_worths:
        parameters["worths"] = dict(found.ties.given_worths)
    if len(found.worths):  # Neo4j holds no maps, so these take the place of that parameter
        summary |= {"kinds": found.worths.index.tolist(), "worths": found.worths.tolist()}
    details = {"levels": [_layout(level) for level in found.levels]}
    return Part(KIND.name, all_nodes, tables, summary, parameters, details)


def _properties(level: Communities) -> pd.DataFrame:
    measures = level.group_attributes[list(TERMS)].assign(
        id=level.group_ids.array,
        name=stored_names(level.group_names),
        level=level.level,
        rank=level.ranks,
        size=level.members.sizes(),
        lead=level.lead_kinds.array,
    )
    return measures.join(reason_columns(level.reasons(), level.group_ids))


def _main_communities(found: Communities) -> Relationships:
    """From each entity to its main community. A bridge's also says whom it joins."""
    placed, brokerage = np.flatnonzero(found.main_positions >= 0), found.brokerage
    bridges = np.flatnonzero(brokerage.scores)
    joins = {
        "brokerage": brokerage.scores[bridges],
        "first": found.group_ids[brokerage.first[bridges]],
        "second": found.group_ids[brokerage.second[bridges]],
        "first_links": pd.array(brokerage.first_links[bridges]),
        "second_links": pd.array(brokerage.second_links[bridges]),
        "share": brokerage.share[bridges],
    }
    table = pd.DataFrame({"bridge_score": found.bridge_scores[placed]}, placed)
    if len(bridges):
        table = table.join(pd.DataFrame(joins, bridges))
    mains, table = found.main_positions[placed], table.reset_index(drop=True)
    return Relationships("MAIN_COMMUNITY", ENTITY, COMMUNITY, placed, mains, table)


def _usual_regions(found: Communities, regions: Communities) -> Ints:
    """For each community, the region of most of the entities whose main community it is.

    It is -1 if one of them is in no region, since no relationship could then make the exception.
    """
    placed = found.main_positions >= 0
    pairs = pd.DataFrame({"own": found.main_positions, "region": regions.main_positions})[placed]
    most = pairs.value_counts().reset_index().drop_duplicates("own")
    usual = np.full(found.n_groups, -1)
    usual[most["own"]] = most["region"]
    usual[pairs["own"][pairs["region"] < 0]] = -1
    return usual


def _level_relationships(found: Communities, ids: pd.Index) -> Iterator[Relationships]:
    """How the groups of the other levels, which have these `ids`, get their members and parents.

    A region holds nearly all of the entities around a community, so one MAINLY_IN from the
    community stands for them. Only the exceptions, and the most linked members, get an
    IN_LEVEL_GROUP of their own.
    """
    memberships, mainly, parents = [], [], []
    for level in found.levels:
        rows = ids.get_indexer(level.group_ids)  # -1 for a community
        if level.level:
            parents.append(_parent_rows(level))
        if level is found:
            continue
        entities, groups = level.members.items, level.members.owners()
        kept = level.is_new[groups]
        if level.role == "region":
            usual = _usual_regions(found, level)
            own = np.flatnonzero(usual >= 0)
            mainly.append(np.column_stack([own, rows[usual[own]]]))
            kept = level.leads | (take_or_missing(usual, found.main_positions[entities]) != groups)
        columns = {"start": entities, "end": rows[groups]}
        columns |= {"leads": level.leads, "links": level.member_links}
        memberships.append(pd.DataFrame(columns)[kept])

    def table(type_: str, start: str, end: str, rows: pd.DataFrame) -> Relationships:
        properties = rows.drop(columns=["start", "end"]).reset_index(drop=True)
        starts, ends = rows["start"].to_numpy(), rows["end"].to_numpy()
        return Relationships(type_, start, end, starts, ends, properties)

    yield table("IN_LEVEL_GROUP", ENTITY, LEVEL_GROUP, pd.concat(memberships))
    if mainly:
        yield Relationships("MAINLY_IN", COMMUNITY, LEVEL_GROUP, *np.concatenate(mainly).T)
    by_label = {COMMUNITY: found.group_ids, LEVEL_GROUP: ids}
    for (start, end), steps in pd.concat(parents).groupby(["start_label", "end_label"]):
        rows = steps[["share"]].assign(
            start=by_label[start].get_indexer(steps["start"]),
            end=by_label[end].get_indexer(steps["end"]),
        )
        yield table("PART_OF", start, end, rows)


def _parent_rows(level: Communities) -> pd.DataFrame:
    """The ids and labels at both ends of each step up from the groups that are new on a level."""

    def end(side: str, level: Communities, groups: Ints) -> dict[str, Any]:
        is_community = ~level.is_new[groups] | (level.role == "community")
        labels = np.where(is_community, COMMUNITY, LEVEL_GROUP)
        return {side: level.group_ids[groups], f"{side}_label": labels}

    groups, above = level.parents.owners(), level.levels[level.level - 1]
    columns = end("start", level, groups) | end("end", above, level.parents.items)
    return pd.DataFrame({**columns, "share": level.parent_shares})[level.is_new[groups]]


def _layout(level: Communities) -> dict[str, Any]:
    """What reading a level back needs beside its nodes, and the counts that show it to be whole."""
    layout: dict[str, Any] = {"groups": level.n_groups, "memberships": level.n_memberships}
    if level.rest is not None:
        layout["rest"] = level.group_ids[level.rest]
    if level.role == "part":  # the other communities stand for themselves on this level
        all_ids = level.levels[level.community_level].group_ids
        layout["divided"] = sorted(set(all_ids) - set(level.group_ids[~level.is_new]))
    return layout


def _restore(reader: Reader, network: AnyNetwork) -> Communities:
    counts, details = reader.part.properties, reader.part.details
    # Formats 1 and 2 have no other level.
    layouts = details.get("levels", [{**counts, "groups": counts["communities"]}])
    place, annotations = counts.get("level", 0), [reader.annotations(COMMUNITY)]
    levels = list(_read_levels(reader, network, place, layouts))
    if len(layouts) > 1:
        annotations.append(reader.annotations(LEVEL_GROUP))
    for level, layout in zip(levels, layouts, strict=True):
        sizes = level.members.n_rows, len(level.members.items)
        if sizes != (layout["groups"], layout["memberships"]):
            raise reader.changed_by_hand(KIND.name, KIND.command)

    parameters = reader.part.parameters
    worths = dict(zip(counts.get("kinds", ()), counts.get("worths", ()), strict=True))
    ties = replace(ties_of(network, worths=worths), given_worths=parameters.get("worths", {}))
    found = Communities.from_levels(ties, levels, place, resolution=parameters["resolution"])
    notes = [table for table in annotations if table is not None]
    return replace(found, annotations=pd.concat(notes) if notes else None)


class _Groups(NamedTuple):
    """Stored groups, with the members that they have relationships from."""

    table: pd.DataFrame  # by id
    members: Rows

    @staticmethod
    def read(reader: Reader, network: AnyNetwork, label: str, membership: str) -> _Groups:
        table = reader.nodes(label, ["id", "name", "evidence", "level"])
        table = table.set_axis(pd.Index(table["id"], dtype="str"))
        return _Groups(table, reader.members(membership, network, table.index))

    def take(self, rows: Ints) -> _Groups:
        return _Groups(self.table.take(rows), self.members.take(rows))

    def level(self, main: Ints | None = None, rest: int | None = None) -> Level:
        evidence, names = self.table["evidence"].to_numpy(np.float64), self.table["name"]
        return Level(
            self.members, evidence, main, self.table.index, pd.Index(names, dtype="str"), rest
        )


def _read_levels(
    reader: Reader, network: AnyNetwork, place: int, layouts: list[dict[str, Any]]
) -> Iterator[Level]:
    """Every level from the top. The communities are at `place`."""
    middle = _Groups.read(reader, network, COMMUNITY, "IN_COMMUNITY")
    mains = reader.targets("MAIN_COMMUNITY", network.ids, middle.table.index)
    if len(layouts) == 1:
        yield middle.level(mains)
        return
    others = _Groups.read(reader, network, LEVEL_GROUP, "IN_LEVEL_GROUP")
    ids = middle.table.index, others.table.index
    own, regions = reader.pairs("MAINLY_IN", *ids) if place else np.zeros((2, 0), int)
    for number, layout in enumerate(layouts):
        rows = np.flatnonzero(others.table["level"] == number)
        table, members = others.take(rows)
        if number == place:
            yield middle.level(mains)
        elif number > place:
            whole = middle.take(np.flatnonzero(~middle.table.index.isin(layout["divided"])))
            both = pd.concat([table, whole.table]), Rows.joined([members, whole.members])
            yield _Groups(*both).level()
        else:
            usual, here = np.full(len(middle.table), -1), np.isin(regions, rows)
            usual[own[here]] = np.searchsorted(rows, regions[here])
            main = take_or_missing(usual, mains).astype(np.int32)
            main[members.items] = members.owners()  # the exceptions
            placed = np.flatnonzero(main >= 0)
            rest = (
                table.index.get_loc(layout["rest"]) if layout.get("rest") in table.index else None
            )
            yield _Groups(table, Rows.from_pairs(main[placed], placed, len(rows))).level(main, rest)


def _sections(results: Results) -> list[Section]:
    """The network as a whole, and then the level in hand: the communities, unless one is chosen."""
    found = results[KIND.name]
    top = found.levels[0]
    said: list[Sentence] = []
    highlights: list[Table | str] = []
    data: dict[str, Any] = {"levels": [_level_counts(level) for level in found.levels]}
    if top.role == "region":
        said += _about_regions(top)
        data["regions"] = regions = _regions(top)
        if found.role != "region":
            highlights.append(Table("Regions", regions.drop(columns="id")))
    said += [_about_level(found), *_about_ties(found)]
    if arbitrary := [str(level.level) for level in found.levels if level.arbitrary]:
        which = f"level {arbitrary[0]}" if len(arbitrary) == 1 else f"levels {', '.join(arbitrary)}"
        where = f" of {which}" if len(found.levels) > 1 else ""
        said.append(f"The cuts{where} are arbitrary: others would divide the network as well.")
    if found.role == "region":
        title = f"Regions of level {found.level}"
        highlights.append(Table(title, _regions(found).drop(columns="id")))
    else:
        data["strongest_communities"], shown = _strongest(found)
        highlights += shown
        if found.n_groups:
            first = Top.of_ranks(found.ranks, NAMED)
            sizes = (counted(size, "member") for size in found.members.sizes()[first.positions])
            said.append(first.sentence("The strongest:", _links_to(found, first.positions), sizes))
    if len(found.worths):
        data |= {"worths": found.worths.to_dict(), "hubs": found.hubs().head(SHOWN)}
    meaning = MEANING if found.ties.links is found.network else f"{MEANING} {TIES}"
    family = Family("community", found, meaning, properties_of(found, TERMS), TERMS, MOST_LINKED)
    section = Section("Communities", said, meaning, highlights=highlights, data=data)
    if any(level.n_groups for level in found.levels):
        section = section._replace(family=family)
    if len(found.levels) > 1:
        section = section._replace(pictures=[(found, "levels")])
    return [section, _bridges(found)] if found.n_groups else [section]


def _level_counts(level: Communities) -> dict[str, Any]:
    return {"level": level.level, "role": level.role, "groups": int(level.is_new.sum())}


def _links_to(level: Communities, positions: Ints) -> list[Link]:
    noun = "community" if level.role == "community" else f"level-{level.level}"
    return [Link(noun, at, level.group_names[at]) for at in positions.tolist()]


def _about_regions(top: Communities) -> list[Sentence]:
    counts = [counted(one.is_new.sum() - (one.rest is not None), one.role) for one in top.levels]
    parts = " of communities" if top.levels[-1].role == "part" else ""
    said: list[Sentence] = [f"Its levels, from the top down: {'; '.join(counts)}{parts}."]
    sizes = top.members.sizes() * (np.arange(top.n_groups) != top.rest)
    largest = Top.of(sizes, NAMED)
    shares = (share_in_words(size / top.n_entities) for size in sizes[largest.positions])
    said.append(largest.sentence("The largest regions:", _links_to(top, largest.positions), shares))
    if len(joins := top.joins()):
        first, second = _links_to(top, top.group_positions(joins.iloc[0][["first", "second"]]))
        links = counted(joins["links"].iloc[0], "link")
        said.append(["Most links run between ", first, " and ", second, f" ({links})."])
    return said


def _about_level(found: Communities) -> str:
    if not found.n_groups:
        return "There is no community: no set of entities stands apart from the rest."
    counts = found.groups.sizes()
    groups = counted(found.n_groups, "group" if found.role == "part" else found.role)
    held = f"{share_in_words((counts > 0).mean())} of the entities"
    if found.n_groups == 1:
        return f"{groups} holds {held}."
    several = int((counts > 1).sum())
    overlap = f"{several:,} are" if several > 1 else "One is" if several else "None is"
    return f"{groups} hold {held}. {overlap} in more than one."


def _about_ties(found: Communities) -> Iterator[str]:
    """Which kinds of link and thing hold groups together, and which things are too common to."""
    worths = found.worths.sort_values(ascending=False, kind="stable")
    if (worths > 0).any():
        shares = worths[worths > 0] / worths.max()
        listed = ", ".join(f"{kind} {share:.2f}" for kind, share in shares.items())
        yield f"What ties members most, with the strongest as 1: {listed}."
    if (worths <= 0).any():
        yield f"Of no account: {', '.join(worths.index[worths <= 0])}."
    if len(hubs := found.hubs()):
        names = hubs["name"].fillna("one " + hubs["label"])
        held = [f"{name} ({n:,} holders)" for name, n in zip(names, hubs["holders"], strict=True)]
        yield f"So common that they count for little: {'; '.join(first_few(held))}."


def _regions(regions: Communities) -> pd.DataFrame:
    """The largest regions, each with its largest groups and the region that it is most tied to."""
    shown = np.arange(min(regions.n_groups, SHOWN + NAMED))
    holds = [[] if at == regions.rest else _groups_within(regions, at) for at in shown.tolist()]
    joined = []
    for links in regions.between[shown].toarray():
        most = np.flatnonzero((links == links.max()) & (links > 0))
        joined.append(first_few([f"{regions.group_names[at]} ({links[at]:,})" for at in most]))
    return pd.DataFrame(
        {
            "id": regions.group_ids[shown],
            "region": regions.group_names[shown],
            "size": regions.members.sizes()[shown],
            "inside": regions.group_attributes["inside"].to_numpy()[shown].round(2),
            "holds": pd.Series(map(first_few, holds), dtype=object),
            "most links to": pd.Series(joined, dtype=object),
        }
    )


def _groups_within(regions: Communities, region: int) -> list[str]:
    """The names of a region's groups, largest first, on the first level that divides it."""
    within, names = np.array([region]), []
    for below in regions.levels[regions.level + 1 : regions.community_level + 1]:
        placed = np.flatnonzero(below.parents.sizes())
        within = placed[np.isin(below.parents.items[below.parents.offsets[placed]], within)]
        by_size = within[np.argsort(-below.members.sizes()[within], kind="stable")]
        names = below.group_names[by_size].tolist()
        if len(names) > 1:
            break
    return names


def _strongest(found: Communities) -> tuple[pd.DataFrame, list[Table | str]]:
    """The first groups for --json, and for a reader."""
    top = Top.of_ranks(found.ranks, SHOWN)
    rows = top.positions
    leading = found.members.where(found.leads).take(rows)
    most_linked = [shown_names(found, leading.row(at)).tolist() for at in range(len(rows))]
    measures = found.group_attributes.take(rows).round({"inside": 2, "density": 2, "evidence": 0})
    table = pd.DataFrame({"rank": found.ranks[rows], "id": found.group_ids[rows]})
    table = table.assign(community=found.group_names[rows], size=found.members.sizes()[rows])
    table = table.join(measures).assign(leaders=list(map(first_few, most_linked)))
    if "reasons" in (reasons := reason_columns(found.reasons(), found.group_ids)):
        table["reasons"] = [(texts or [])[:NAMED] for texts in reasons["reasons"].take(rows)]
    remarks = []
    if explained := explaining_attribute(found):
        attribute = explained.attribute
        table[f"mostly {attribute}"] = explained.names.fillna("").array[rows]
        remarks.append(f"A report or a picture shows {attribute} only with --show {attribute}.")
    shown = table.drop(columns=["id", "density", "evidence"])
    shown = shown.rename(columns={"leaders": "most linked", "community": found.role})
    title = f"Strongest {'communities' if found.role == 'community' else 'parts'}"
    return table, [Table(top.titled(title), shown), *remarks]


def _bridges(found: Communities) -> Section:
    brokerage, groups = found.brokerage, counted(2, found.role).removeprefix("2 ")
    top = Top.of(brokerage.scores, SHOWN // 2)
    rows = top.positions
    if not len(rows):
        return Section("Bridges", [f"Nobody links two {groups}."], BRIDGES)
    # Those who share things are tied, though no link of the user's runs between them.
    tie = "link" if found.ties.links is found.network else "tie"
    joins: list[list[str | Link]] = []
    for at in rows:
        first, second = _links_to(found, np.array([brokerage.first[at], brokerage.second[at]]))
        near, far = counted(brokerage.first_links[at], tie), brokerage.second_links[at]
        share = f", and is on {share_in_words(brokerage.share[at])} of the short paths between them"
        joins.append([f"{near} to ", first, f" and {far:,} to ", second, share])
    count = int(np.count_nonzero(brokerage.scores))
    said: list[Sentence] = [
        f"{counted(count, 'entity')} {'links' if count == 1 else 'link'} two or more {groups}."
    ]
    said += [
        [name, " has ", *has, "."]
        for name, has in zip(entity_links(found, rows[:NAMED]), joins, strict=False)
    ]
    if tied := Top.of(brokerage.scores, NAMED).n_tied:
        said.append([f"The last of these ties with {counted(tied, 'other')}."])
    table = found.bridges().head(len(rows)).assign(name=shown_names(found, rows))
    quoted = ["".join(f'"{p.text}"' if isinstance(p, Link) else p for p in has) for has in joins]
    shown = table[["rank", "name", "brokerage"]].round(1).assign(has=quoted)
    return Section(
        "Bridges",
        said,
        BRIDGES,
        bridges="community",
        highlights=[Table(top.titled("Top bridges"), shown)],
        data={"top_bridges": table.assign(communities=found.groups.sizes()[rows])},
    )


KIND = Kind(
    name="communities",
    command="communities",
    compute=communities,
    options=options_of(communities),
    encode=_encode,
    restore=_restore,
    sections=_sections,
    queries=["regions", "communities", "bridges"],
    views={
        Communities: {
            "communities": "communities:draw_map",
            "levels": "communities:draw_levels",
            **GROUP_VIEWS,
        }
    },
    whole_of=lambda level: level.levels[level.community_level],
    takes_two_mode=True,
    continues=True,
    history_fades=True,
)
