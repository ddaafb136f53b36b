"""A Graphlet decomposition: its groups, with their weights and members."""

from typing import Any

import numpy as np
import pandas as pd

from ..analytics.core.errors import InputError, StoreError
from ..analytics.core.network import Network
from ..analytics.core.result import counted
from ..analytics.graphlets import Graphlets, graphlets
from ..analytics.graphlets.result import Truncation, ranked_table
from ..store.encode import stored_names
from ..store.read import Reader
from ..store.schema import ENTITY, GRAPHLET
from ..store.tables import Nodes, Part, Relationships
from .groups import GROUP_VIEWS, SHOWN, Top, properties_of
from .record import Kind, Results, options_of
from .sections import Family, Section, Table

PARAMETERS = ["weights", "min_weight", "projected", "solver"]
PARAMETERS += ["tolerance", "max_iterations", "max_pairs"]
FIT = ["n_candidates", "n_basis", "total_mass", "alpha"]
FIT += ["divergence", "gap", "residual", "iterations"]
MEANING = (
    "A graphlet is a group with a weight, which it adds to each link among its members. Together "
    "the graphlets fit the weights that were observed."
)
TERMS = {
    "weight": "What it adds to each link among its members.",
    "mass": "Its size times its weight, by which graphlets are ranked.",
}
RULES = ("count", "share", "accuracy")


def _compute(network: Network, *, projected: bool = False, **options: Any) -> Graphlets:
    """`graphlets`, truncated if one of `count`, `share` and `accuracy` is given."""
    if projected:
        raise StoreError(
            "The stored graphlets were fitted to a given basis, so they cannot be repeated. "
            "Drop them first: overlace drop NAME --analysis graphlets"
        )
    rule = {name: options.pop(name) for name in RULES if name in options}
    if rule:
        Truncation.of(**rule)  # a bad rule is refused before the long part
    result = graphlets(network, **options)
    if result.network is not network:
        raise InputError(
            "The basis has members that this network lacks. To store it with them added, use "
            "db.save(ol.graphlets(network, basis=basis), name)."
        )
    return result.truncate(**rule) if rule else result


def _encode(result: Graphlets) -> Part:
    members = result.members
    properties = result.group_attributes.assign(
        id=result.group_ids.array,
        name=stored_names(result.group_names),
        size=members.sizes(),
        position=np.arange(result.n_groups),
    )
    memberships = Relationships("IN_GRAPHLET", ENTITY, GRAPHLET, members.items, members.owners())
    parameters = {name: getattr(result, name) for name in PARAMETERS}
    if result.truncation:
        parameters[result.truncation.rule] = result.truncation.value
    summary = {
        "graphlets": result.n_groups,
        "basis_size": result.n_basis,
        "candidates": result.n_candidates,
        "memberships": result.n_memberships,
    }
    for name in ("divergence", "gap", "converged", "tau_error", "error"):
        summary[name] = getattr(result, name)
    details = {name: getattr(result, name) for name in FIT}
    nodes = [Nodes(GRAPHLET, properties)]
    return Part(KIND.name, nodes, [memberships], summary, parameters, details)


def _restore(reader: Reader, network: Network) -> Graphlets:
    parameters, counts = reader.part.parameters, reader.part.properties
    groups = reader.nodes(GRAPHLET, ["id", "weight", "rank", "position"])
    groups = groups.sort_values(["rank", "position"])
    members = reader.members("IN_GRAPHLET", network, pd.Index(groups["id"]))
    if (len(groups), len(members.items)) != (counts["graphlets"], counts["memberships"]):
        raise reader.changed_by_hand(KIND.name, KIND.command)
    rule = {name: parameters[name] for name in RULES if name in parameters}
    return Graphlets(
        attributes=network.attributes,
        members=members,
        group_attributes=ranked_table(groups["weight"].to_numpy(np.float64), members.sizes()),
        network=network,
        annotations=reader.annotations(GRAPHLET),
        truncation=Truncation.of(**rule) if rule else None,
        **{name: parameters[name] for name in PARAMETERS},
        **reader.part.details,
    )


def _sections(results: Results) -> list[Section]:
    found = results[KIND.name]
    kept = f", of which {found.n_groups:,} kept" if found.n_groups < found.n_basis else ""
    said = [
        f"{counted(found.n_basis, 'group')} from {counted(found.n_candidates, 'candidate')}{kept}.",
        f"They miss the observed weights by {found.error:.1%}.",
    ]
    strongest = found.truncate(count=min(SHOWN, found.n_groups)).to_frame()
    strongest = strongest.assign(name=found.group_names[:SHOWN])
    shown = strongest[["rank", "name", "size", "weight"]]
    title = Top.of_ranks(found.group_attributes["rank"].to_numpy(), SHOWN).titled(
        "Strongest groups, by size times weight"
    )
    section = Section(
        "Graphlets",
        said,
        MEANING,
        [(found, "graphlets")],
        family=Family("graphlet", found, MEANING, properties_of(found, TERMS), TERMS),
        highlights=[Table(title, shown)],
        data={"strongest_groups": strongest},
    )
    return [section]


KIND = Kind(
    name="graphlets",
    command="graphlets",
    compute=_compute,
    options=[*options_of(_compute, graphlets), *RULES],
    encode=_encode,
    restore=_restore,
    sections=_sections,
    queries=["graphlets"],
    views={Graphlets: {"graphlets": "charts:draw_accuracy", **GROUP_VIEWS}},
)
