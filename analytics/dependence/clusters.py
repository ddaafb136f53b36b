"""The result of dependence clustering."""

from __future__ import annotations

from dataclasses import dataclass, replace
from functools import cached_property
from typing import Any, NamedTuple

import numpy as np
import pandas as pd

from .._util.arrays import Ints, Rows, inverse
from ..comparison.enrichment import enrichment, names_by
from ..comparison.known import Known, known_sets
from ..comparison.scores import SCORES, compare
from ..core.entities import beside
from ..core.ids import Id
from ..core.names import added_columns, renamed, set_ids, unique_names
from ..core.network import Network
from ..core.result import Result, counted
from ..core.two_mode import TwoModeNetwork
from ..partitions.matrix import agreement, known_labels, n_groups
from .scores import Dependence
from .tree import Tree

__all__ = ["Clusters", "Options"]

PARTNER_WORK = 2e8  # multiplications that `Clusters.dependence` may take to list all partners


class Options(NamedTuple):
    """The arguments of `dependence_clusters`, as they were given."""

    t: int | None = None
    baseline: float | None = None
    method: str = "leiden"
    lazy: float | None = None
    min_gain: float = 0.0
    seed: int = 0
    top: int = 5

    @property
    def is_default(self) -> bool:
        """Whether the search chooses the scale and the baseline."""
        return self.t is None and self.baseline is None and self.method == "leiden"


@dataclass(frozen=True, eq=False, repr=False, kw_only=True)
class Clusters(Result):
    """A partition of a network's entities, as `dependence_clusters` finds it.

    Clusters are numbered from 0 in the order of their first members, unless they have the numbers
    of earlier clusters.

    Attributes
    ----------
    network : Network
        The network that was given.
    stage : str
        What found the partition: "seed", "walk", "divisive", "rejoined" or "components".
    t, baseline
        The scale and the baseline that it was found at.
    q : float
        Its group dependence at those.
    estimated : bool
        Whether `q` and the tree's gains come from sampled walks.
    description_length : float
        In nats. Below 0, the clusters explain the links better than one cluster does.
    candidates : DataFrame
        Every partition that was tried, with the winner marked `chosen`.
    annotations : DataFrame or None
        For stored clusters, the names and properties that users gave them, by id.

    Examples
    --------
    >>> triangles = ol.read([(0, 1), (0, 2), (1, 2), (2, 3), (3, 4), (3, 5), (4, 5)])
    >>> clusters = ol.dependence_clusters(triangles, t=1)
    >>> clusters
    <Clusters: 2 among 6 entities, at t = 1, Q = 0.417, no better than one cluster>
    """

    _kind = "clusters"

    network: Network
    options: Options
    nesting: Tree
    stage: str
    t: int
    baseline: float
    q: float
    estimated: bool
    description_length: float
    candidates: pd.DataFrame
    # The number of each group of `nesting`, ascending, if that is not its position.
    numbers: Ints | None = None
    annotations: pd.DataFrame | None = None

    @property
    def n_clusters(self) -> int:
        """The number of clusters. Each entity without links is one.

        Examples
        --------
        >>> triangles = ol.read([(0, 1), (0, 2), (1, 2), (2, 3), (3, 4), (3, 5), (4, 5)])
        >>> clusters = ol.dependence_clusters(triangles, t=1)
        >>> clusters.n_clusters
        2
        """
        return n_groups(self.nesting.leaves)

    @property
    def labels(self) -> pd.Series:
        """Each entity's cluster.

        Returns
        -------
        Series
            Numbers of clusters, indexed by id.

        Examples
        --------
        >>> triangles = ol.read([(0, 1), (0, 2), (1, 2), (2, 3), (3, 4), (3, 5), (4, 5)])
        >>> clusters = ol.dependence_clusters(triangles, t=1)
        >>> clusters.labels.tolist()
        [0, 0, 0, 1, 1, 1]
        """
        return pd.Series(self._numbers[self.nesting.leaves], self.network.ids, name="cluster")

    @property
    def reason(self) -> str:
        """Why this partition and scale were chosen.

        Returns
        -------
        str
            One or two sentences.

        Examples
        --------
        >>> triangles = ol.read([(0, 1), (0, 2), (1, 2), (2, 3), (3, 4), (3, 5), (4, 5)])
        >>> clusters = ol.dependence_clusters(triangles, t=1)
        >>> clusters.reason[:36]
        't = 1 with baseline 1 was asked for.'
        """
        if self.stage == "components":
            return "No division found holds more links than chance, so components stay whole."
        if (self.candidates["stage"] == "earlier").any():
            return (
                f"These continue earlier clusters, at their t = {self.t} and baseline "
                f"{self.baseline:.3g}, and changed only where links did."
            )
        rejoined = self.stage == "rejoined"
        tried = self.candidates.iloc[:-1] if rejoined else self.candidates
        best = tried.loc[tried["description_length"].round(6).idxmin()]
        found = f"t = {self.t} with baseline {self.baseline:.3g}"
        if best["stage"] == "seed":
            found = f"The seed stage (modularity at resolution {self.baseline:.3g}, so t = 1)"
        length = f"{best['description_length']:,.1f} nats against 0 for one cluster"
        if len(self.candidates) == 1:
            return f"{found} was asked for. Its description length is {length}."
        reason = f"{found} has the least description length of {len(tried)} tried: {length}."
        if rejoined:
            reason += (
                f" Its {best['clusters']:,} clusters became {self.n_clusters:,} by joining those "
                "that have most of the possible links between them."
            )
        return reason

    def to_frame(self) -> pd.DataFrame:
        """A row for each cluster.

        Returns
        -------
        DataFrame
            cluster, id, name, size and members (a list of ids). The id comes from the members, and
            the name lists those with most links.

        Examples
        --------
        >>> triangles = ol.read([(0, 1), (0, 2), (1, 2), (2, 3), (3, 4), (3, 5), (4, 5)])
        >>> clusters = ol.dependence_clusters(triangles, t=1)
        >>> clusters.to_frame()["members"].tolist()
        [[0, 1, 2], [3, 4, 5]]
        """
        members = self._members.take(np.arange(self.n_clusters)).to_lists(self.network.ids)
        table = self._groups.iloc[: self.n_clusters]
        return self._annotate(table.assign(members=pd.Series(members, dtype=object)))

    def of(self, entity: Id) -> pd.DataFrame:
        """The members of one entity's cluster.

        Parameters
        ----------
        entity : int or str
            An id or a name.

        Returns
        -------
        DataFrame
            id, name and cluster.

        Examples
        --------
        >>> triangles = ol.read([(0, 1), (0, 2), (1, 2), (2, 3), (3, 4), (3, 5), (4, 5)])
        >>> clusters = ol.dependence_clusters(triangles, t=1)
        >>> clusters.of(4)["id"].tolist()
        [3, 4, 5]
        """
        cluster = self.nesting.leaves[self.network.positions([entity])[0]]
        members = self._members.row(cluster)
        ids, names = self.network.ids[members], self.network.names[members]
        return pd.DataFrame({"id": ids, "name": names, "cluster": self._numbers[cluster]})

    def tree(self) -> pd.DataFrame:
        """The clusters, and then the groups above them. Entities without links lie outside it.

        Returns
        -------
        DataFrame
            cluster, id, name, size, parent, depth and gain, which is what splitting a group into
            its children adds to the group dependence.

        Examples
        --------
        >>> triangles = ol.read([(0, 1), (0, 2), (1, 2), (2, 3), (3, 4), (3, 5), (4, 5)])
        >>> clusters = ol.dependence_clusters(triangles, t=1)
        >>> clusters.tree()["size"].tolist()
        [3, 3, 6]
        """
        parents = pd.Series(self._numbers[self.nesting.parents], dtype="Int64")
        table = self._groups.assign(
            parent=parents.mask(self.nesting.parents < 0),
            depth=self.nesting.depths(),
            gain=self.nesting.gains,
        )
        return self._annotate(table)

    def compare(self, known: Known, *others: Known) -> pd.DataFrame:
        """How closely the clusters agree with known groups.

        Parameters
        ----------
        known, *others : str, Series, mapping, list or TwoModeNetwork
            An attribute's name, a Series or mapping from entity to group, a list of groups, or a
            two-mode network.

        Returns
        -------
        DataFrame
            A row for each that was given: known, entities, groups, clusters, nmi, ari, match,
            exact, precision and recall. Normalised mutual information and the adjusted Rand index
            compare the entities that have a known group, and are missing if those groups overlap.
            The other four are as for any groups.

        Examples
        --------
        >>> triangles = ol.read([(0, 1), (0, 2), (1, 2), (2, 3), (3, 4), (3, 5), (4, 5)])
        >>> clusters = ol.dependence_clusters(triangles, t=1)
        >>> clusters.compare({0: "left", 1: "left", 5: "right"})["ari"].tolist()
        [1.0]
        """
        rows = []
        for given in (known, *others):
            sets = known_sets(self.as_groups, given)
            entities = np.unique(sets.members.items)
            found, labels = self.nesting.leaves[entities], known_labels(sets)
            scores = (np.nan, np.nan) if labels is None else agreement(found, labels[entities])
            counts = len(entities), sets.members.n_rows, len(np.unique(found))
            rows.append((sets.title, *counts, *scores))
        columns = ["known", "entities", "groups", "clusters", "nmi", "ari"]
        matches = compare(self.as_groups, known, *others)[SCORES]
        return pd.DataFrame(rows, columns=columns).join(matches)

    def enrichment(self, known: Known, *, max_q: float = 0.05) -> pd.DataFrame:
        """Which known sets are more common in a cluster than chance would make them.

        Parameters
        ----------
        known : str, Series, mapping, list or TwoModeNetwork
            An attribute's name, a Series or mapping from entity to group, a list of groups, or a
            two-mode network.
        max_q : float
            Leave out the pairs whose corrected p is above this.

        Returns
        -------
        DataFrame
            As `TwoModeNetwork.enrichment` gives.

        Examples
        --------
        >>> clusters = ol.dependence_clusters(ol.read("karate.gml"), t=3)
        >>> len(clusters.enrichment("gt"))
        2
        """
        return enrichment(self.as_groups, known, max_q=max_q)

    def names_by(self, known: Known) -> pd.Series:
        """Name each cluster after the known set that it is richest in, as in "Sales (14 of 16)".

        Parameters
        ----------
        known : str, Series, mapping, list or TwoModeNetwork
            An attribute's name, a Series or mapping from entity to group, a list of groups, or a
            two-mode network.

        Returns
        -------
        Series
            Names, indexed by the clusters' ids.

        Examples
        --------
        >>> clusters = ol.dependence_clusters(ol.read("karate.gml"), t=3)
        >>> len(clusters.names_by("gt"))
        2
        """
        return names_by(self.as_groups, known)

    @cached_property
    def dependence(self) -> Dependence:
        """The scores behind the clusters.

        Returns
        -------
        Dependence
            At this `t`, or at the largest smaller one at which all partners are quick to list.

        Examples
        --------
        >>> triangles = ol.read([(0, 1), (0, 2), (1, 2), (2, 3), (3, 4), (3, 5), (4, 5)])
        >>> clusters = ol.dependence_clusters(triangles, t=1)
        >>> clusters.dependence
        <Dependence at t = 1 among 6 entities>
        """
        lazy, top = self.options.lazy or 0.0, self.options.top
        scores = Dependence(network=self.network, t=self.t, lazy=lazy, top=top)
        reach = scores._reach(PARTNER_WORK)
        return scores if reach == self.t else replace(scores, t=reach)

    def to_dict(self) -> dict[str, Any]:
        """The figures that sum the result up.

        Returns
        -------
        dict
            clusters, stage, t, baseline, q, estimated, description_length and reason.

        Examples
        --------
        >>> triangles = ol.read([(0, 1), (0, 2), (1, 2), (2, 3), (3, 4), (3, 5), (4, 5)])
        >>> clusters = ol.dependence_clusters(triangles, t=1)
        >>> clusters.to_dict()["clusters"]
        2
        """
        names = ["stage", "t", "baseline", "q", "estimated", "description_length", "reason"]
        return {"clusters": self.n_clusters, **{name: getattr(self, name) for name in names}}

    @cached_property
    def as_groups(self) -> TwoModeNetwork:
        """The clusters as the groups of a two-mode network, under the ids of `to_frame()`."""
        table = self._groups.iloc[: self.n_clusters].set_index("id")[["name", "cluster"]]
        members = self._members.take(np.arange(self.n_clusters))
        attributes = self.network.attributes
        return TwoModeNetwork(attributes=attributes, group_attributes=table, members=members)

    @cached_property
    def _numbers(self) -> Ints:
        given = np.arange(len(self.nesting.parents)) if self.numbers is None else self.numbers
        return given.astype(np.int64)

    @cached_property
    def _members(self) -> Rows:
        return self.nesting.members()

    @cached_property
    def _groups(self) -> pd.DataFrame:
        network, members = self.network, self._members
        ids = set_ids(members, network.ids)
        ranks = inverse(np.argsort(-network.positive.degrees, kind="stable"))
        sizes = members.sizes()
        names = unique_names(members, ranks, sizes, network.names, ids)
        names = renamed(names, ids, self.annotations)
        columns = {"cluster": self._numbers, "id": ids, "name": names, "size": sizes}
        return pd.DataFrame(columns)

    def _annotate(self, table: pd.DataFrame) -> pd.DataFrame:
        """A table of groups, with the properties that users gave them."""
        if self.annotations is None:
            return table
        return beside(dict(table.items()), added_columns(pd.Index(table["id"]), self.annotations))

    def __repr__(self) -> str:
        scale = "from the seed stage" if self.stage == "seed" else f"at t = {self.t}"
        weak = ", no better than one cluster" if self.description_length > 0 else ""
        entities = counted(self.network.n_entities, "entity")
        return f"<Clusters: {self.n_clusters:,} among {entities}, {scale}, Q = {self.q:z.3f}{weak}>"
