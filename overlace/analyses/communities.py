"""Communities, with their leaders, their bridges and each entity's main one."""

from __future__ import annotations

from dataclasses import replace
from typing import Any

import numpy as np
import pandas as pd

from ..analytics.communities import Communities, communities
from ..analytics.comparison.enrichment import explaining_attribute
from ..analytics.core.network import Network
from ..store.encode import encode_groups, stored_names
from ..store.read import Reader, positions_of
from ..store.schema import COMMUNITY, ENTITY
from ..store.tables import Part, Relationships
from .groups import (
    GROUP_VIEWS,
    SHOWN,
    bridge_section,
    first_few,
    properties_of,
    shown_names,
    stored_ranking,
)
from .record import Kind, Results, options_of
from .sections import Family, Section, Table

__all__ = ["KIND"]

MEANING = (
    "A community is a set of entities that are linked far more closely than chance would have it. "
    "Communities can overlap, and each is named after the member with most links inside it."
)
TERMS = {
    "density": "The share of its pairs of members that are linked, from 0 to 1.",
    "evidence": "How much harder the links would be to describe without this community. The "
    "higher it is, the less likely the community is an accident.",
}
LEADER = "The leader is the member with most links inside the community, counted by their weight."


def _encode(result: Communities) -> Part:
    properties = result.group_attributes[["density", "evidence"]].assign(
        id=result.group_ids.array,
        name=stored_names(result.group_names),
        rank=np.arange(1, result.n_groups + 1),
    )
    nodes, memberships = encode_groups(COMMUNITY, result, properties, pd.DataFrame())
    placed = np.flatnonzero(result.main_positions >= 0)
    scores = pd.DataFrame({"bridge_score": result.bridge_scores[placed]})
    ends = placed, result.main_positions[placed]
    main = Relationships("MAIN_COMMUNITY", ENTITY, COMMUNITY, *ends, scores)
    summary: dict[str, Any] = {"communities": result.n_groups, "memberships": result.n_memberships}
    summary |= {
        "top_bridges": stored_ranking(result, result.bridge_scores * (result.groups.sizes() > 1))
    }
    parameters, details = {"resolution": result.resolution}, {"leaky": True} if result.leaky else {}
    return Part(KIND.name, [nodes], [memberships, main], (), summary, parameters, details)


def _restore(reader: Reader, network: Network) -> Communities:
    table = reader.nodes(COMMUNITY, ["id", "evidence"])
    ids, counts = pd.Index(table["id"]), reader.part.properties
    members = reader.members("IN_COMMUNITY", network, ids)
    if (len(ids), len(members.items)) != (counts["communities"], counts["memberships"]):
        raise reader.changed_by_hand(KIND.name, KIND.command)
    entities, groups = reader.relationships("MAIN_COMMUNITY")
    main = np.full(network.n_entities, -1, np.int32)
    main[positions_of(network.ids, entities)] = positions_of(ids, groups)
    evidence = table["evidence"].to_numpy(np.float64)
    settings = reader.part.parameters | reader.part.details
    found = Communities.from_members(network, members, evidence, main, **settings)
    return replace(found, annotations=reader.annotations(COMMUNITY))


def _strongest(found: Communities) -> pd.DataFrame:
    shown = range(min(SHOWN, found.n_groups))
    leaders = []
    for position in shown:
        start, end = found.members.offsets[position : position + 2]
        leading = found.members.items[start:end][found.leads[start:end]]
        leaders.append(first_few(shown_names(found, leading).tolist()))
    table = pd.DataFrame(
        {"community": found.group_names[shown], "size": found.members.sizes()[shown]}
    )
    measures = found.group_attributes[["density", "evidence"]].round({"density": 2, "evidence": 0})
    table = table.join(measures).assign(leaders=leaders)
    if explained := explaining_attribute(found):
        table[f"mostly {explained.attribute}"] = explained.names.fillna("").array[: len(shown)]
    return table


def _overview(found: Communities) -> str:
    if not found.n_groups:
        return "There is no community: no set of entities stands apart from the rest."
    counts = found.groups.sizes()
    held = f"{np.mean(counts > 0):.0%} of the entities"
    if found.n_groups == 1:
        return f"1 community holds {held}."
    several = int((counts > 1).sum())
    overlap = f"{several:,} are" if several > 1 else "One is" if several else "None is"
    return f"{found.n_groups:,} communities hold {held}. {overlap} in more than one."


def _sections(results: Results) -> list[Section]:
    found = results[KIND.name]
    strongest = _strongest(found)
    section = Section(
        "Communities", [_overview(found)], MEANING, data={"strongest_communities": strongest}
    )
    if not found.n_groups:
        return [section]
    family = Family("community", found, MEANING, properties_of(found, TERMS), TERMS, LEADER)
    highlights = [Table("Strongest communities", strongest)]
    return [
        section._replace(family=family, highlights=highlights),
        bridge_section(found, "group")._replace(title="Bridges", bridges="community"),
    ]


KIND = Kind(
    name="communities",
    command="communities",
    compute=communities,
    options=options_of(communities),
    encode=_encode,
    restore=_restore,
    sections=_sections,
    queries=["communities", "bridges"],
    views={Communities: {"communities": "communities:draw", **GROUP_VIEWS}},
    continues=True,
)
