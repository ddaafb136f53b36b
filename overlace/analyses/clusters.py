"""Dependence clusters, their tree, and the strongest dependences."""

import numpy as np
import pandas as pd

from ..analytics.core.errors import InputError
from ..analytics.core.names import added_columns
from ..analytics.core.network import Network
from ..analytics.core.result import counted
from ..analytics.dependence import Clusters, Sweep, dependence_clusters
from ..analytics.dependence.clusters import Options
from ..analytics.dependence.tree import Tree
from ..store.encode import stored_names
from ..store.read import Reader
from ..store.schema import CLUSTER, ENTITY
from ..store.tables import Nodes, Part, Relationships
from .groups import SHOWN, Top, group_links, reason_columns
from .record import Kind, Results, options_of
from .sections import Family, Section, Table

TREE_TERMS = {
    "part of": "The larger part of the network that it was split from.",
    "gain": "How much splitting it further adds to the group dependence, the score of a division.",
}
MEASURES = ("stage", "t", "baseline", "q", "estimated", "description_length")


def _storable(result: Clusters | Sweep) -> Clusters:
    if isinstance(result, Sweep):
        raise InputError("A Sweep cannot be stored, only exported to a file. Its `best` can be.")
    return result


def _encode(result: Clusters) -> Part:
    tree, (leaves, parents, _) = result.tree(), result.nesting
    properties = tree[["cluster", "id", "name", "size", "depth", "gain"]].assign(
        name=stored_names(tree["name"]), leaf=np.arange(len(tree)) < result.n_clusters
    )
    properties = properties.join(reason_columns(result.reasons(), tree["id"]))
    children = np.flatnonzero(parents >= 0)
    sources, targets, scores = result.dependence.strongest
    relationships = [
        Relationships("IN_CLUSTER", ENTITY, CLUSTER, np.arange(len(leaves)), leaves),
        Relationships("SUBCLUSTER_OF", CLUSTER, CLUSTER, children, parents[children]),
        Relationships(
            "DEPENDENCE", ENTITY, ENTITY, sources, targets, pd.DataFrame({"score": scores})
        ),
    ]
    summary = result.to_dict() | {"dependences": len(scores), "dependence_t": result.dependence.t}
    parameters = {
        key: value for key, value in result.options._asdict().items() if value is not None
    }
    details = {name: getattr(result, name) for name in MEASURES}
    details |= {"candidates": result.candidates.to_dict("list"), "groups": len(tree)}
    nodes = [Nodes(CLUSTER, properties)]
    return Part(KIND.name, nodes, relationships, summary, parameters, details)


def _restore(reader: Reader, network: Network) -> Clusters:
    details = reader.part.details
    groups = reader.nodes(CLUSTER, ["cluster", "id", "name", "gain"]).sort_values("cluster")
    ids = pd.Index(groups["id"], dtype="str")
    leaves = reader.targets("IN_CLUSTER", network.ids, ids)
    if len(ids) != details["groups"] or (leaves < 0).any():
        raise reader.changed_by_hand(KIND.name, KIND.command)
    parents = reader.targets("SUBCLUSTER_OF", ids, ids)
    return Clusters(
        network=network,
        options=Options(**reader.part.parameters),
        nesting=Tree(leaves, parents, groups["gain"].to_numpy(float)),
        candidates=pd.DataFrame(details["candidates"]),
        numbers=groups["cluster"].to_numpy(),
        ids=ids,
        names=pd.Index(groups["name"], dtype="str"),
        annotations=reader.annotations(CLUSTER),
        **{name: details[name] for name in MEASURES},
    )


def _sections(results: Results) -> list[Section]:
    found = results[KIND.name]
    groups, tree = found.as_groups, found.tree()
    score = f"{'about ' if found.estimated else ''}{found.q:z.3f}"
    said = [f"{counted(found.n_clusters, 'cluster')}, with group dependence {score}."]
    if found.description_length > 0:
        said.append("They explain the links no better than one cluster does, so may be chance.")
    meaning = (
        "Clusters are parts that do not overlap, in which a short random walk along the links "
        "reaches other members more often than by chance. Group dependence measures by how much. "
        f"Here, a walk has {counted(found.t, 'step')}."
    )
    properties = added_columns(groups.group_ids, found.annotations)
    top = Top.of(groups.members.sizes(), SHOWN)
    largest = tree.take(top.positions)[["cluster", "id", "name", "size"]]
    section = Section(
        "Clusters",
        said,
        meaning,
        tables=[_nesting(found, tree)],
        family=Family("cluster", groups, meaning, properties, always_mapped=True),
        highlights=[Table(top.titled("Largest clusters"), largest.drop(columns="id"))],
        data={"largest_clusters": largest, "reason": found.reason, "candidates": found.candidates},
    )
    return [section]


def _nesting(found: Clusters, tree: pd.DataFrame) -> Table:
    leaves = group_links("cluster", found.as_groups, range(found.n_clusters))
    nesting = {
        "part": pd.Series([*leaves, *tree["name"][found.n_clusters :]], tree.index, object),
        "size": tree["size"],
        "part of": tree["parent"].map(dict(zip(tree["cluster"], tree["name"], strict=True))),
        "gain": tree["gain"],
    }
    frame = pd.DataFrame(nesting).sort_values("size", ascending=False, kind="stable")
    return Table("How the clusters nest", frame, TREE_TERMS)


KIND = Kind(
    name="clusters",
    command="cluster",
    compute=dependence_clusters,
    options=options_of(dependence_clusters),
    encode=_encode,
    restore=_restore,
    sections=_sections,
    queries=["clusters", "cluster_tree"],
    views={Clusters: {"clusters": "networks:draw_clusters"}, Sweep: {"sweep": "flows:draw_sweep"}},
    whole_of=_storable,
    continues=True,
)
