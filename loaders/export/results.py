"""Results in the shapes that other programs draw: columns beside a network, and directed graphs."""

from collections.abc import Callable, Iterable, Mapping, Sequence
from dataclasses import replace
from typing import Any

import numpy as np
import pandas as pd

from ...analytics.comparison.groups import groups_of
from ...analytics.core.entities import FlatGraph, Side, beside
from ...analytics.core.errors import InputError
from ...analytics.core.network import Network
from ...analytics.core.result import Result
from ...analytics.core.two_mode import AnyNetwork, TwoModeNetwork
from ..tables.cells import quote

# Links say whether their two ends agree in these columns, so that a drawing can fade the others.
_PARTITIONS = {"community_id": "same_community", "cluster": "same_cluster"}


def with_results(network: AnyNetwork, results: Any) -> AnyNetwork:
    """The network with what each result says of its entities and links as attributes."""
    if isinstance(results, Result) or not isinstance(results, Iterable):
        results = [results]
    columns: dict[str, Any] = {}
    for result in results.values() if isinstance(results, Mapping) else results:
        if not isinstance(result, Result):
            raise InputError(f"results= takes results, not a {type(result).__name__}.")
        table = _COLUMNS[result._kind](result) if result._kind in _COLUMNS else pd.DataFrame()
        if len(unknown := table.index[network.ids.get_indexer(table.index) < 0]):
            raise InputError(
                f"The {result._kind} hold {quote(unknown[0])}, and the network does not. "
                "Export them with the network that they were found in."
            )
        table = table if len(table) == network.n_entities else table.convert_dtypes()
        for name, column in table.reindex(network.ids).items():
            if name in columns:
                raise InputError(f"Two results give the column {name!r}. Export one at a time.")
            columns[name] = column.array
    if not columns:
        return network
    network = replace(network, attributes=beside(columns, network.attributes).set_axis(network.ids))
    if not isinstance(network, Network):
        return network
    links = network.link_attributes
    for name in (name for name in _PARTITIONS if name in columns):
        parts = pd.factorize(columns[name])[0]
        first, second = parts[network.sources], parts[network.targets]
        links = beside({_PARTITIONS[name]: (first == second) & (first >= 0)}, links)
    return replace(network, link_attributes=links)


def _group_columns(result: Any, one: str, many: str) -> pd.DataFrame:
    groups = groups_of(result, "A result")
    led = np.bincount(groups.members.items[groups.leads], minlength=groups.n_entities)
    names = [" | ".join(row) or None for row in groups.groups.to_lists(groups.group_names)]
    columns = {many: groups.groups.sizes(), f"{one}_names": names, f"{many}_led": led}
    return pd.DataFrame({**columns, f"{one}_bridge_score": groups.bridge_scores}, groups.ids)


def _community_columns(communities: Any) -> pd.DataFrame:
    table = _group_columns(communities, "community", "communities")
    for level in communities.levels:
        names = pd.Series(level.group_names, level.group_ids)
        own = level.main.where(level.groups.sizes() > 0)  # `main` is the nearest, for others
        if level.level == communities.level:
            table.insert(0, "community", own.map(names))
            table.insert(1, "community_id", own)
            table.insert(2, "community_nearby", level.main.map(names))
        else:
            table[f"level_{level.level}"] = own.map(names)
    return table


def _cluster_columns(result: Any) -> pd.DataFrame:
    clusters = getattr(result, "best", result)
    names = clusters.to_frame().set_index("cluster")["name"]
    return pd.DataFrame({"cluster": clusters.labels, "cluster_name": clusters.labels.map(names)})


_COLUMNS: dict[str | None, Callable[[Any], pd.DataFrame]] = {
    "affiliations": lambda result: _group_columns(result, "affiliation", "affiliations"),
    "communities": _community_columns,
    "clusters": _cluster_columns,
    "graphlets": lambda result: _group_columns(result, "graphlet", "graphlets"),
    "profile": lambda result: result.entities().drop(columns="name").set_index("id"),
}


def hierarchy_graph(groups: TwoModeNetwork) -> FlatGraph:
    """The entities, with an arrow from each to the nearest ones that it dominates."""
    steps = groups.hierarchy()
    measures = {"affiliations": groups.groups.sizes(), "bridge_score": groups.bridge_scores}
    nodes = Side("entity", beside(measures, groups.attributes).set_axis(groups.ids), groups.names)
    above, below = (groups.ids.get_indexer(steps[end]) for end in ("above", "below"))
    return FlatGraph([nodes], above, below, pd.DataFrame(), directed=True)


def lattice_graph(lattice: Any) -> FlatGraph:
    """The concepts, with an arrow from each to those just below it."""
    nodes = Side("concept", lattice.to_frame().set_index("id"), lattice.names)
    lower, upper = lattice.covers
    return FlatGraph([nodes], upper, lower, pd.DataFrame(), directed=True)


def levels_table(levels: Sequence[Any]) -> pd.DataFrame:
    """The groups of these levels of communities, each once, with their level and their parents."""
    groups = pd.concat([level.to_frame() for level in levels]).drop_duplicates("id")
    tree = levels[0].tree()[["id", "level", "parents"]]
    return tree.merge(groups.drop(columns=["level", "parents"], errors="ignore"), on="id")


def levels_graph(table: pd.DataFrame) -> FlatGraph:
    """The groups of a `levels_table`, with an arrow from each parent to its parts."""
    groups = table.set_index("id")
    steps = groups["parents"].explode()
    steps = steps[steps.isin(groups.index)]
    nodes = Side("group", groups.drop(columns=["parents", "members"]), pd.Index(groups["name"]))
    above, below = (groups.index.get_indexer(ids) for ids in (steps, steps.index))
    return FlatGraph([nodes], above, below, pd.DataFrame(), directed=True)
