"""The result of dependence clustering."""

from __future__ import annotations

from dataclasses import dataclass, replace
from functools import cached_property, partial
from typing import Any, NamedTuple

import numpy as np
import pandas as pd

from .._util.arrays import Ints, take_or_missing
from ..comparison.enrichment import enrichment, names_by, with_known_names
from ..comparison.known import Known, compare, known_sets
from ..comparison.successors import carried_on, same_entities
from ..core.entities import beside
from ..core.ids import Id
from ..core.names import added_columns, names_around, renamed
from ..core.network import Network
from ..core.result import Result, counted
from ..core.two_mode import ComputedGroups
from ..partitions.matrix import agreement, known_labels, n_groups
from ..ties import reasons
from .scores import Dependence
from .tree import Tree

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
    ids: pd.Index | None = None  # for each such group, if it was stored or carried on
    names: pd.Index | None = None  # the automatic ones, likewise
    annotations: pd.DataFrame | None = None  # what users added in Neo4j, by id

    @property
    def n_clusters(self) -> int:
        """The number of clusters. Each entity without links is one."""
        return n_groups(self.nesting.leaves)

    @property
    def labels(self) -> pd.Series:
        """The number of each entity's cluster, by id."""
        return pd.Series(self._numbers[self.nesting.leaves], self.network.ids, name="cluster")

    @property
    def reason(self) -> str:
        """Why this partition and scale were chosen, in a sentence or two."""
        if self.stage == "components":
            return "No division found holds more links than chance, so components stay whole."
        if (self.candidates["stage"] == "earlier").any():
            return (
                f"These continue earlier clusters, at their t = {self.t} and baseline "
                f"{self.baseline:.3g}, and changed only where links did."
            )
        rejoined = self.stage == "rejoined"
        tried = self.candidates.iloc[:-1] if rejoined else self.candidates
        best = tried.loc[tried["description_length"].idxmin()]
        found = f"t = {self.t} with baseline {self.baseline:.3g}"
        if best["stage"] == "seed":
            found = f"Modularity at resolution {self.baseline:.3g} (so t = 1)"
        if len(self.candidates) == 1:
            return f"{found} was {'used' if self.options.is_default else 'asked for'}."
        reason = f"{found} describes the links most briefly, of {len(tried)} partitions tried."
        if rejoined:
            reason += (
                f" Its {best['clusters']:,} clusters became {self.n_clusters:,} by joining those "
                "that have most of the possible links between them."
            )
        return reason

    def to_frame(self) -> pd.DataFrame:
        """A row for each cluster: cluster, id, name, size and members (a list of ids)."""
        table = self._table({}).iloc[: self.n_clusters]
        members = pd.Series(self.as_groups.members.to_lists(self.network.ids), dtype=object)
        return beside({**table.iloc[:, :4], "members": members}, table.iloc[:, 4:])

    def of(self, entity: Id) -> pd.DataFrame:
        """The members of the cluster of an `entity`, given by id or name: id, name and cluster."""
        cluster = self.nesting.leaves[self.network.positions([entity])[0]]
        members = self._groups.members.row(cluster)
        ids, names = self.network.ids[members], self.network.names[members]
        return pd.DataFrame({"id": ids, "name": names, "cluster": self._numbers[cluster]})

    def tree(self) -> pd.DataFrame:
        """The clusters, then the groups above: cluster, id, name, size, parent, depth and gain.

        The gain is what splitting a group adds to Q. Entities without links lie outside the tree.
        """
        parents = pd.Series(self._numbers[self.nesting.parents], dtype="Int64")
        columns = {"parent": parents.mask(self.nesting.parents < 0), "depth": self.nesting.depths()}
        return self._table({**columns, "gain": self.nesting.gains})

    def compare(self, known: Known, *others: Known) -> pd.DataFrame:
        """How closely the clusters agree with `known` groups, and with any `others`.

        They come in any form that `TwoModeNetwork.compare` takes. The columns are known, entities,
        groups, clusters, nmi, ari, and the scores of any groups. Normalised mutual information and
        the adjusted Rand index compare the entities that have a known group, and are missing if
        those groups overlap.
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
        matches = compare(self.as_groups, known, *others).loc[:, "match":]
        return pd.DataFrame(rows, columns=columns).join(matches)

    def enrichment(self, known: Known, *, max_q: float = 0.05) -> pd.DataFrame:
        """The `known` sets that a cluster is rich in, to `max_q`: `TwoModeNetwork.enrichment`."""
        return enrichment(self.as_groups, known, max_q=max_q)

    def names_by(self, known: Known) -> pd.Series:
        """For each id, the `known` set that its cluster is richest in, as "Sales (14 of 16)"."""
        return names_by(self.as_groups, known)

    def named(self, known: Known) -> Clusters:
        """Name the clusters as `names_by` does from `known`, for tables, plots and exports."""
        annotations = with_known_names([self.as_groups], [""], known, self.annotations)
        return replace(self, annotations=annotations)

    def reasons(self) -> pd.DataFrame:
        """What sets each cluster apart, as `Communities.reasons` gives it."""
        return reasons(self.as_groups, self.network)

    def continuing(self, earlier: Clusters) -> Clusters:
        """Give each group the id, name and number of the one in `earlier` that it carries on.

        New clusters get higher numbers than the earlier ones.
        """
        places, taken = same_entities(earlier, self)[1], earlier._groups.group_ids
        carry = partial(carried_on, places=places, taken=taken, annotations=earlier.annotations)
        ids, names = carry(earlier._side(leaves=True), self._side(leaves=True))
        upper_ids, upper_names = carry(earlier._side(leaves=False), self._side(leaves=False))
        ids, names = ids.append(upper_ids), names.append(upper_names)
        before = earlier._numbers[: earlier.n_clusters]
        numbers = take_or_missing(before, earlier.as_groups.group_ids.get_indexer(ids))
        new = numbers < 0
        numbers[new] = before.max(initial=-1) + 1 + np.arange(np.count_nonzero(new))
        order = np.argsort(numbers)
        lasting = {"numbers": numbers[order], "ids": ids[order], "names": names[order]}
        return replace(self, nesting=self.nesting.take(order), **lasting)

    @cached_property
    def dependence(self) -> Dependence:
        """The scores at this `t`, or at the largest smaller one with partners quick to list."""
        lazy, top = self.options.lazy or 0.0, self.options.top
        scores = Dependence(network=self.network, t=self.t, lazy=lazy, top=top)
        reach = scores._reach(PARTNER_WORK)
        return scores if reach == self.t else replace(scores, t=reach)

    def to_dict(self) -> dict[str, Any]:
        """The figures that sum the result up, and its `reason`."""
        names = ["stage", "t", "baseline", "q", "estimated", "description_length", "reason"]
        return {"clusters": self.n_clusters, **{name: getattr(self, name) for name in names}}

    @cached_property
    def as_groups(self) -> ComputedGroups:
        """The clusters as the groups of a two-mode network, under the ids of `to_frame()`."""
        numbers = pd.DataFrame({"cluster": self._numbers[: self.n_clusters]})
        clusters = self.network._derived(self._side(leaves=True))
        return replace(clusters, group_attributes=numbers, annotations=self.annotations)

    @cached_property
    def _numbers(self) -> Ints:
        given = np.arange(len(self.nesting.parents)) if self.numbers is None else self.numbers
        return given.astype(np.int64)

    @cached_property
    def _groups(self) -> ComputedGroups:
        """Every group of the tree, under its automatic name."""
        network, members, names = self.network, self.nesting.members(), self.names
        if names is None:
            degrees = network.positive.degrees[members.items].astype(np.float64)
            is_leaf = np.arange(members.n_rows) < self.n_clusters
            prefixes = np.where(is_leaf, "Cluster around ", "Clusters around ")
            names = names_around(network, members, degrees, [pd.Series(prefixes, dtype="str")])
        return ComputedGroups(
            attributes=network.attributes,
            group_attributes=pd.DataFrame(),
            members=members,
            given_ids=self.ids,
            given_names=names,
        )

    def _side(self, leaves: bool) -> ComputedGroups:
        """The clusters, or else the groups above them."""
        groups = self._groups
        rows = np.flatnonzero((np.arange(groups.n_groups) < self.n_clusters) == leaves)
        ids, names = groups.group_ids[rows], groups.group_names[rows]
        return replace(groups, members=groups.members.take(rows), given_ids=ids, given_names=names)

    def _table(self, more: dict[str, Any]) -> pd.DataFrame:
        """A row for each group of the tree, with the names and properties that users gave."""
        groups, ids = self._groups, self._groups.group_ids
        names = renamed(groups.group_names, ids, self.annotations)
        columns = {"cluster": self._numbers, "id": ids, "name": names}
        columns |= {"size": groups.members.sizes(), **more}
        return beside(columns, added_columns(ids, self.annotations))

    def __repr__(self) -> str:
        scale = "by modularity" if self.stage == "seed" else f"at t = {self.t}"
        weak = ", no better than one cluster" if self.description_length > 0 else ""
        entities = counted(self.network.n_entities, "entity")
        return f"<Clusters: {self.n_clusters:,} among {entities}, {scale}, Q = {self.q:z.3f}{weak}>"
