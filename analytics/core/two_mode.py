"""Two-mode networks, whose groups were given or were found by a method."""

from __future__ import annotations

from dataclasses import dataclass
from functools import cached_property
from itertools import pairwise

import numpy as np
import pandas as pd

from .._util import arrays
from .._util.arrays import Flags, Floats, Ints, Rows, marked, offsets_of, pair_keys, unpack_pairs
from .._util.checks import number, one_of, whole_number
from .._util.progress import progress
from ..comparison.enrichment import SIGNIFICANT, enrichment, names_by
from ..comparison.known import Known, compare
from ..hierarchy.readings import Readings
from .entities import Time, beside, labelled_rows
from .errors import LimitError
from .ids import IdList
from .links import LinkRules, links_between, simple_memberships
from .names import added_columns, renamed, set_ids, unique_names
from .network import Network

PAIRS_PER_LINK = 40  # a projection may visit this many pairs for each link that it may keep
PAIRS_PER_BLOCK = 1 << 23
TOLERANCE = 1e-12  # ten tenths reach a minimum weight of 1, though their sum in floats does not


@dataclass(frozen=True, eq=False, repr=False, kw_only=True)
class TwoModeNetwork(Readings):
    """Entities and the groups that they belong to. The two have separate ids.

    Attributes
    ----------
    attributes, group_attributes : pandas.DataFrame
        A row for each entity, and for each group.
    members : Rows
        For each group, the positions of its entities.
    membership_attributes : pandas.DataFrame
        A row for each of `members.items`, if memberships have a weight, a time or the like.
    """

    @staticmethod
    def from_positions(
        ids: IdList,
        group_ids: IdList,
        entities: Ints,
        groups: Ints,
        *,
        attributes: pd.DataFrame | None = None,
        group_attributes: pd.DataFrame | None = None,
        membership_attributes: pd.DataFrame | None = None,
        rules: LinkRules | None = None,
    ) -> TwoModeNetwork:
        """Build a two-mode network from arrays, merging repeated memberships.

        It is as `Network.from_positions`, but each row has a position in `ids` (`entities`) and
        one in `group_ids` (`groups`). `attributes`, `group_attributes` and `membership_attributes`
        have a row for each id, each group's id and each row, and `rules` are the same.
        """
        table, place = labelled_rows(ids, attributes)
        group_table, group_place = labelled_rows(group_ids, group_attributes)
        data = pd.DataFrame() if membership_attributes is None else membership_attributes
        keys, merged, report = simple_memberships(group_place[groups], place[entities], data, rules)
        owners, members = unpack_pairs(keys)
        sizes = np.bincount(owners, minlength=len(group_table))
        return TwoModeNetwork(
            attributes=table,
            group_attributes=group_table,
            members=Rows(offsets_of(sizes), members),
            membership_attributes=merged,
            report=report,
        )

    def project(
        self,
        onto: str = "entities",
        *,
        weight: str = "count",
        min_weight: float = 0,
        max_links: int = 50_000_000,
    ) -> Network:
        """Link the entities that share a group, or the groups that share a member.

        Parameters
        ----------
        onto
            "entities" or "groups".
        weight
            "count" weighs a link by the number shared, and "newman" by the sum over those of
            1 / (size - 1). The positive weights of memberships play no part.
        min_weight
            Leave out lighter links.
        max_links
            Pairs are counted first, and a projection that may pass this raises `LimitError`.

        Examples
        --------
        >>> ol.read([("Ann", "golf"), ("Bo", "golf")], two_mode=True).project().links()
          source target  weight
        0    Ann     Bo     1.0
        """
        one_of("onto", onto, ["entities", "groups"])
        side = self.positive if onto == "entities" else self.positive.transposed()
        sources, targets, weights = _projected(
            side.members,
            side.n_entities,
            newman=one_of("weight", weight, ["count", "newman"]) == "newman",
            min_weight=number("min_weight", min_weight, least=0),
            max_links=whole_number("max_links", max_links),
        )
        data = pd.DataFrame({"weight": weights})
        projection = Network(
            attributes=side.attributes, sources=sources, targets=targets, link_attributes=data
        )
        return self._derived(projection)

    def transposed(self) -> TwoModeNetwork:
        """Swap the sides: the groups become entities, and the entities groups."""
        swapped = TwoModeNetwork.from_positions(
            self.group_ids,
            self.ids,
            self.members.owners(),
            self.members.items,
            attributes=self._group_table(),
            group_attributes=self.attributes,
            membership_attributes=self.membership_attributes,
        )
        return self._derived(swapped)

    def between(self, start: Time | None = None, end: Time | None = None) -> TwoModeNetwork:
        """Take the memberships from `start` up to `end`, as `Network.between` takes links."""
        kept, data = links_between(self.membership_attributes, start, end)
        period = TwoModeNetwork(
            attributes=self.attributes,
            group_attributes=self._group_table(),
            members=self.members.where(marked(kept, self.n_memberships)),
            membership_attributes=data,
        )
        return self._derived(period)

    def compare(self, known: Known, *others: Known) -> pd.DataFrame:
        """Score these groups against known ones, which may overlap.

        Known groups are cut to this network's entities. Against an attribute, these groups are cut
        to the entities that have it. Only distinct groups of two or more count, on either side.

        Parameters
        ----------
        known, *others
            The name of an attribute, a two-mode network or other result with groups, a Series of
            labels by id, a mapping, or lists of members.

        Returns
        -------
        pandas.DataFrame
            A row for each set of known groups: known, entities, groups, found, and the scores
            found_match, known_match, match and exact, which docs/methods/comparison.md defines.
        """
        return compare(self.positive, known, *others)

    def enrichment(self, known: Known, *, max_q: float = SIGNIFICANT) -> pd.DataFrame:
        """List the pairs of a group and a known set that share more members than chance would give.

        `known` is as for `compare`, and pairs with a q above `max_q` are left out. The columns are
        group, set, overlap, expected, p, q, name, size and set_size, least p first. p is from the
        hypergeometric test among all entities, or among those that have the attribute. q corrects
        it for every pair of a group and a set (Benjamini and Hochberg).
        """
        return enrichment(self.positive, known, max_q=max_q)

    def names_by(self, known: Known) -> pd.Series:
        """Distinct names by group id, each after the most significant `known` set that fits.

        The set must hold half of the members of whom anything is known, and a third of all. A group
        that no set fits keeps its own name. `known` is as for `compare`.
        """
        return names_by(self.positive, known)

    def _masked(self, entities: Flags, groups: Flags) -> TwoModeNetwork:
        """The memberships among the entities and groups that two masks over positions mark."""
        owners = self.members.owners()
        inside = entities[self.members.items] & groups[owners]
        data = self.membership_attributes
        part = TwoModeNetwork.from_positions(
            self.ids[entities],
            self.group_ids[groups],
            (np.cumsum(entities) - 1)[self.members.items[inside]],
            (np.cumsum(groups) - 1)[owners[inside]],
            attributes=self.attributes.loc[entities],
            group_attributes=self._group_table().loc[groups],
            membership_attributes=data.loc[inside] if len(data.columns) else None,
        )
        return self._derived(part)


@dataclass(frozen=True, eq=False, repr=False, kw_only=True)
class ComputedGroups(TwoModeNetwork):
    """A two-mode network of distinct groups, whose ids and names come from their members.

    `group_attributes` has a RangeIndex, and holds only what the method measured.

    Attributes
    ----------
    given_ids, given_names : pandas.Index or None
        Those that the groups were stored with, or took over from earlier groups.
    annotations : pandas.DataFrame or None
        What a user added in Neo4j, by group id: a `name`, and columns of their own.
    """

    given_ids: pd.Index | None = None
    given_names: pd.Index | None = None
    annotations: pd.DataFrame | None = None

    @cached_property
    def group_ids(self) -> pd.Index:
        """Thirteen characters a group. The same members give the same id, unless one is given."""
        return self._own_ids() if self.given_ids is None else self.given_ids.rename("id")

    @cached_property
    def group_names(self) -> pd.Index:
        """Each group's name: the user's, or else one after its leading members."""
        names = self._own_names() if self.given_names is None else self.given_names.rename("name")
        return renamed(names, self.group_ids, self.annotations)

    def _own_ids(self) -> pd.Index:
        return set_ids(self.members, self.ids)

    def _own_names(self) -> pd.Index:
        """Distinct names: a group's leaders, then other members, those in most groups first."""
        ranks = arrays.inverse(np.lexsort([-self.groups.sizes(), self.order.is_dominated]))
        n_leaders = self.members.where(self.leads).sizes()
        return unique_names(self.members, ranks, n_leaders, self.names, self.group_ids)

    def _group_table(self) -> pd.DataFrame:
        columns = {key: values.array for key, values in self.group_attributes.items()}
        added = added_columns(self.group_ids, self.annotations)
        return beside({**columns, "name": self.group_names}, added).set_axis(self.group_ids)


AnyNetwork = Network | TwoModeNetwork


def _projected(
    members: Rows, n: int, *, newman: bool, min_weight: float, max_links: int
) -> tuple[Ints, Ints, Floats]:
    """The sorted pairs among n entities that share a row of `members`, and their weights."""
    # Summing in order of size makes the rounding independent of the order of the groups.
    members = members.take(np.argsort(members.sizes(), kind="stable"))
    sizes = members.sizes()
    shares = 1 / np.maximum(sizes - 1, 1) if newman else np.ones(len(sizes))
    pairs = sizes * (sizes - 1) // 2
    unfiltered = int(pairs[shares >= min_weight].sum())  # these pass on one shared group alone
    too_many = LimitError(
        f"The projection would link up to {int(pairs.sum()):,} pairs, in cliques of "
        f"up to {int(sizes.max(initial=0)):,}, and the limit is {max_links:,} links. "
        "Project onto the other side, leave out the largest, or raise min_weight or max_links."
    )
    if min(unfiltered, n * (n - 1) // 2) > max_links or pairs.sum() > PAIRS_PER_LINK * max_links:
        raise too_many

    by_group = members.to_scipy(n)
    by_entity = by_group.T.tocsr()
    work = np.cumsum(by_entity @ sizes)
    by_entity.data = shares[by_entity.indices]
    cuts = np.flatnonzero(np.diff(work // PAIRS_PER_BLOCK)) + 1
    blocks, count = [], 0
    with progress("Projecting", n) as advance:
        for start, stop in pairwise([0, *cuts.tolist(), n]):
            block = by_entity[start:stop] @ by_group
            sources = np.repeat(np.arange(start, stop, dtype=np.int32), np.diff(block.indptr))
            kept = (sources < block.indices) & (block.data >= min_weight * (1 - TOLERANCE))
            blocks.append((sources[kept], block.indices[kept].astype(np.int32), block.data[kept]))
            count += int(kept.sum())
            if count > max_links:
                raise too_many
            advance(stop - start)
    sources, targets, weights = (np.concatenate(column) for column in zip(*blocks, strict=True))
    order = np.argsort(pair_keys(sources, targets))
    return sources[order], targets[order], weights[order]
