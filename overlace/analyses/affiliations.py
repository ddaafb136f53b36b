"""Affiliations, with their lattice, the hierarchy, bridges and leaders."""

import base64
import zlib
from collections.abc import Mapping
from dataclasses import replace
from typing import Any

import numpy as np
import pandas as pd

from ..analytics._util.arrays import Flags, Ints, Rows
from ..analytics.affiliations import Affiliations, affiliations
from ..analytics.analysis import Analysis, analyze
from ..analytics.core.names import added_columns
from ..analytics.core.result import counted
from ..analytics.core.two_mode import AnyNetwork, TwoModeNetwork
from ..analytics.hierarchy.readings import LARGE
from ..analytics.lattice import Lattice
from ..store.catalog import StoredPart
from ..store.encode import encode_groups, stored_names
from ..store.read import Reader
from ..store.schema import CONCEPT, ENTITY, GROUP
from ..store.tables import Nodes, Part, Relationships
from .groups import (
    GROUP_VIEWS,
    SHOWN,
    UNDOMINATED,
    Top,
    bridge_section,
    entity_links,
    hierarchy_section,
    main_groups,
    properties_of,
    share_in_words,
    stored_ranking,
)
from .record import Kind, Results, options_of
from .sections import MOST_ROWS, Family, Section, Table

SEARCH_OPTIONS = ("k", "select", "minimal", "budget", "trim")
LATTICE = (
    "A concept is a set of entities together with all the groups that they share. The lattice "
    "puts each concept below the larger ones that hold it."
)
CONCEPT_TERMS = {
    "entities": "How many are in all of its groups: its extent.",
    "groups": "How many groups those entities all share: its intent.",
    "in no other group": "The entities that are in exactly these groups.",
}


def _encode(analysis: Analysis) -> Part:
    groups, lattice = analysis.groups, analysis.lattice
    concepts = {
        "id": lattice.ids.array,
        "name": stored_names(lattice.names),
        "level": lattice.levels,
    }
    concepts |= {"extent_size": lattice.extent_sizes, "intent_size": lattice.intent_sizes}
    places = pd.DataFrame(
        {"affiliations": groups.positive.groups.sizes(), "bridge_score": groups.bridge_scores}
    )
    nodes = [Nodes(CONCEPT, pd.DataFrame(concepts))]
    relationships = [
        Relationships("SUBCONCEPT_OF", CONCEPT, CONCEPT, *lattice.covers),
        Relationships("DOMINATES", CONCEPT, CONCEPT, *lattice.dominance),
        Relationships("AT_CONCEPT", ENTITY, CONCEPT, *_from_each(lattice.entity_concepts), places),
        Relationships("DEFINES", GROUP, CONCEPT, *_from_each(lattice.group_concepts)),
    ]
    parameters: dict[str, Any] = {"lattice": analysis.lattice_kind}
    summary: dict[str, Any] = {
        "lattice": "full" if lattice.full else "labelled",
        "affiliations": groups.n_groups,
    }
    summary |= {"memberships": groups.n_memberships, "concepts": lattice.n_concepts}
    scores = groups.bridge_scores * (places["affiliations"].to_numpy() > 1)
    summary |= {"covers": lattice.n_covers, "top_bridges": stored_ranking(groups, scores)}
    details: dict[str, Any] = {}
    if isinstance(groups, Affiliations):
        measures = groups.group_attributes[["conductance", "links_inside", "links_out", "proven"]]
        properties = measures.assign(
            id=groups.group_ids.array, name=stored_names(groups.group_names), given=False
        )
        if groups.preference is not None:
            properties["preference"] = groups.preference
        found, memberships = encode_groups(GROUP, groups, properties, pd.DataFrame())
        nodes.append(found)
        relationships.append(memberships)
        parameters |= {name: getattr(groups, name) for name in SEARCH_OPTIONS}
        summary |= {"unproven": groups.n_unproven, "loss": groups.loss}
        details["all_links"] = groups.all_links
        if groups.n_unproven:
            details["unproven"] = _pack(~groups.link_proven)
    return Part(KIND.name, nodes, relationships, summary, parameters, details)


def _from_each(ends: Ints) -> tuple[Ints, Ints]:
    return np.arange(len(ends), dtype=np.int32), ends


def _pack(flags: Flags) -> str:
    return base64.b64encode(zlib.compress(np.packbits(flags).tobytes())).decode()


def _unpack(text: str, count: int) -> Flags:
    packed = np.frombuffer(zlib.decompress(base64.b64decode(text)), np.uint8)
    return np.unpackbits(packed, count=count).astype(bool)


def _stored_options(part: StoredPart) -> Mapping[str, Any]:
    """Format 1 knew no trimming."""
    return {"trim": False, **part.parameters} if "k" in part.parameters else part.parameters


def _restore(reader: Reader, network: AnyNetwork) -> Analysis:
    options, details = dict(_stored_options(reader.part)), reader.part.details
    lattice_kind = options.pop("lattice")
    if isinstance(network, TwoModeNetwork):
        groups = network
    else:
        proven = np.ones(network.n_links, bool)
        if "unproven" in details:
            proven = ~_unpack(details["unproven"], network.n_links)
        table = reader.nodes(GROUP, ["id", "preference"])
        if "preference" in reader.part.labels[GROUP]:
            options["preference"] = table["preference"].fillna(0).to_numpy(np.int32)
        found = Affiliations.from_members(
            network,
            reader.members("IN_AFFILIATION", network, pd.Index(table["id"])),
            proven,
            loss=reader.part.properties.get("loss"),
            all_links=details.get("all_links", True),  # format 1 searched negative links too
            **options,
        )
        groups = replace(found, annotations=reader.annotations(GROUP))
    return Analysis(
        groups=groups, lattice_kind=lattice_kind, concept_annotations=reader.annotations(CONCEPT)
    )


def _sections(results: Results) -> list[Section]:
    """Beside communities, which say more, a command only counts the affiliations."""
    analysis = results[KIND.name]
    groups, leading = analysis.groups, main_groups(results) == KIND.name
    return [*group_sections(groups, leading), _lattice_section(analysis.lattice)]


def group_sections(groups: TwoModeNetwork, leading: bool) -> list[Section]:
    """The sections on affiliations, or on the groups that a two-mode network came with."""
    family = _family(groups)
    listed, hierarchy = _list_section(family), hierarchy_section(groups, family.noun)
    if not leading:
        return [listed._replace(highlights=()), hierarchy]
    return [listed, bridge_section(groups, family.noun), hierarchy]


def _certainty(groups: Affiliations) -> list[str]:
    if groups.select == "evidence":
        if groups.loss is None:
            return ["How many of the links within them are missing could not be estimated."]
        return [f"Of the links within them, {share_in_words(groups.loss)} seem to be missing."]
    if groups.n_unproven:
        links = counted(groups.n_unproven, "link")
        return [f"For {links} the search stopped early, so a tighter group may exist."]
    return []


def _family(groups: TwoModeNetwork) -> Family:
    if not isinstance(groups, Affiliations):
        meaning = "These groups came with the data."
        properties = groups.group_attributes.drop(columns="name", errors="ignore")
        return Family("group", groups, meaning, properties, leader=UNDOMINATED, ordered=True)
    slack = " but at most one" if groups.k > 1 else ""
    rule = f"a tight group, in which everyone is linked to all the others{slack}"
    if groups.select == "evidence":
        rule = "a paper, board or case that would explain the links among its members"
    meaning = (
        f"An affiliation is {rule}. Affiliations can overlap, and each is named after its leading "
        "members."
    )
    properties = properties_of(groups, {})
    return Family("affiliation", groups, meaning, properties, leader=UNDOMINATED, ordered=True)


def _list_section(family: Family) -> Section:
    groups, sizes = family.groups, family.groups.members.sizes()
    large = int((sizes >= LARGE).sum())
    how_many = f"{large:,}" if large else "none"
    said = [f"{counted(groups.n_groups, family.noun)}, {how_many} with {LARGE} or more members."]
    top = Top.of(sizes, SHOWN // 2)
    rows = top.positions
    largest = pd.DataFrame(
        {"group": groups.group_names[rows], "size": sizes[rows], "lead": groups.lead_kinds[rows]}
    )
    highlights = [Table(top.titled("Largest groups"), largest)]
    if isinstance(groups, Affiliations):
        said += _certainty(groups)
        conductance = groups.group_attributes["conductance"].to_numpy()[rows]
        largest = largest.assign(conductance=conductance.round(3))
    return Section(
        f"{family.noun.title()}s",
        said,
        family.meaning,
        family=family,
        highlights=highlights,
        data={"largest_groups": largest},
    )


def _lattice_section(lattice: Lattice) -> Section:
    concepts = counted(lattice.n_concepts, "concept")
    said = f"The concept lattice has {concepts}."
    if not lattice.full:
        said = f"Of the lattice, only the {concepts} that hold the whole hierarchy are kept."
    pictures = [(lattice.context, "lattice")]
    return Section("Lattice", [said], LATTICE, pictures, [_concepts(lattice)])


def _concepts(lattice: Lattice) -> Table:
    shown = min(lattice.n_concepts, MOST_ROWS)
    own = np.flatnonzero((lattice.entity_concepts >= 0) & (lattice.entity_concepts < shown))
    labels = Rows.from_pairs(lattice.entity_concepts[own], np.arange(len(own)), shown)
    links = entity_links(lattice.context, own)
    columns = {
        "concept": lattice.names[:shown],
        "entities": lattice.extent_sizes[:shown],
        "groups": lattice.intent_sizes[:shown],
        "in no other group": pd.Series(
            [[links[at] for at in labels.row(concept)] for concept in range(shown)], dtype=object
        ),
    }
    frame, notes = pd.DataFrame(columns), added_columns(lattice.ids[:shown], lattice.annotations)
    return Table("Concepts, largest first", frame, CONCEPT_TERMS, lattice.n_concepts, notes)


KIND = Kind(
    name="affiliations",
    command="analyze",
    compute=analyze,
    options=options_of(analyze, affiliations),
    encode=_encode,
    restore=_restore,
    sections=_sections,
    queries=["affiliations", "bridges", "hierarchy"],
    views={
        Affiliations: {"affiliations": GROUP_VIEWS["affiliations"], **GROUP_VIEWS},
        Lattice: {view: GROUP_VIEWS[view] for view in ("lattice", "hierarchy")},
    },
    pieces={"affiliations": lambda whole: whole.groups, "lattice": lambda whole: whole.lattice},
    stored_options=_stored_options,
    whole_of=Analysis.of,
    takes_two_mode=True,
)
