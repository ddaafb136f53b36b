"""The communities of a network and the levels around them, each as a two-mode network."""

from __future__ import annotations

from collections.abc import Iterable, Sequence
from dataclasses import dataclass, replace
from functools import cached_property
from typing import TYPE_CHECKING, Any

import numpy as np
import pandas as pd

from .._util import arrays
from .._util.arrays import Flags, Floats, Ints, Rows
from .._util.checks import whole_number
from ..comparison.enrichment import with_known_names
from ..comparison.groups import Overlaps, overlaps
from ..comparison.known import Known
from ..comparison.successors import carried_on, same_entities
from ..core.errors import InputError, option
from ..core.names import id_words, names_around, renamed, to_base32
from ..core.result import counted
from ..core.two_mode import AnyNetwork, ComputedGroups
from ..hierarchy.readings import LARGE
from ..ties import Ties, reason_names, reasons, ties_of
from ..ties.kinds import Links, summed
from .levels import Level, cut_to_count, cut_to_size, same_members
from .regions import are_arbitrary
from .search import arbitrary_cuts

if TYPE_CHECKING:
    from scipy.sparse import csr_array

    from .brokerage import Brokerage


PARENT_SHARE = 1 / 3  # of a group's members, that a parent holds
# How a name starts. A region within a region often has the same most linked member.
PREFIXES = {
    "region": ["Region of ", "Inner region of ", "Innermost region of "],
    "community": ["Around "],
    "part": ["Part around "],
}
REST = "Small components"


@dataclass(frozen=True, eq=False, repr=False, kw_only=True)
class Communities(ComputedGroups):
    """The overlapping groups that `communities` found, or another of their `levels`.

    Regions, on the levels above the communities, come largest first, and other groups strongest
    first. Each group has a `density`, the share of its pairs that are linked; `inside`, the share
    of its members' link weight that stays in it; and its strength in nats, `evidence`. It is named
    after its most linked member.

    Attributes
    ----------
    resolution : float
        The resolution that was asked for.
    level, community_level : int
        The place in `levels` of these groups, and of the communities. 0 is the top.
    main_positions : ndarray
        For each entity, the position of its `main` group, or -1.
    strengths, member_links : ndarray
        For each row of `memberships()`, the weight and the number of its links inside the group.
    """

    _kind = "communities"

    ties: Ties
    layers: tuple[Level, ...]  # every level, as it is stored
    resolution: float
    level: int
    community_level: int
    main_positions: Ints
    strengths: Floats
    member_links: Ints

    @staticmethod
    def from_levels(
        network: AnyNetwork | Ties,
        levels: Sequence[Level],
        community_level: int = 0,
        *,
        resolution: float,
    ) -> Communities:
        """Build a result again from what was stored of it, without a search.

        `network` and `resolution` are as `communities` had them. `levels` go from coarse to fine,
        with their groups in any order, and `community_level` is the place of the communities.
        """
        ties = network if isinstance(network, Ties) else ties_of(network)
        layers = tuple(level.ranked(at < community_level) for at, level in enumerate(levels))
        return Communities(
            attributes=ties.links.attributes,
            ties=ties,
            layers=layers,
            resolution=resolution,
            level=community_level,
            community_level=community_level,
            **_measured(layers[community_level], ties),
        )

    @property
    def network(self) -> AnyNetwork:
        """The network that was given."""
        return self.ties.network

    @cached_property
    def levels(self) -> tuple[Communities, ...]:
        """Every level from coarse to fine: any regions, the communities, and any parts."""
        return _acquainted(
            self if at == self.level else replace(self, level=at, **_measured(layer, self.ties))
            for at, layer in enumerate(self.layers)
        )

    @property
    def role(self) -> str:
        """What a group of this level is called: 'region', 'community' or 'part'."""
        if self.level == self.community_level:
            return "community"
        return "region" if self.level < self.community_level else "part"

    @property
    def rest(self) -> int | None:
        """The position of the region that holds the components too small to matter, if any."""
        return self.layers[self.level].rest

    @cached_property
    def arbitrary(self) -> bool:
        """Whether other cuts would do as well, as in a ring, or among unrelated teams."""
        if self.role != "region":
            return self.role == "community" and arbitrary_cuts(self.ties.links, self.main_positions)
        finer, above = self.levels[self.level + 1], self.ties.broad.positive.components
        if self.level:
            above = arrays.pair_keys(above, self.levels[self.level - 1].main_positions + 1)
        if are_arbitrary(self.ties.broad_matrix, finer.main_positions, self.main_positions, above):
            return True
        # Or the groups below may be as alike as entities in a ring.
        links, parents = finer.between.astype(float).tocoo(), finer.parents
        among_finer = summed([Links(links.row, links.col, links.data)], finer.group_attributes)
        return arbitrary_cuts(among_finer, parents.items[parents.offsets[:-1]])

    @cached_property
    def is_new(self) -> Flags:
        """For each group, whether it is new on this level, and not a community without parts."""
        return self._as_communities < 0

    @cached_property
    def ranks(self) -> Ints:
        """Each group's rank from 1, by size for regions and else by strength. Equals share one."""
        values = self.members.sizes() if self.role == "region" else self.layers[self.level].evidence
        starts = np.append(True, ~np.isclose(values[1:], values[:-1], rtol=1e-9))[: self.n_groups]
        return np.flatnonzero(starts)[np.cumsum(starts) - 1] + 1

    @cached_property
    def main(self) -> pd.Series:
        """Each entity's own group with most of its link weight, or else the nearest, by id."""
        ids = self.group_ids.array.take(self.main_positions, allow_fill=True)
        return pd.Series(ids, self.ids, name="community")

    @cached_property
    def leads(self) -> Flags:
        """For each row of `memberships()`, whether no member has more link weight in that group."""
        most = np.maximum.reduceat(self.strengths, self.members.offsets[:-1])
        return np.isclose(self.strengths, most[self.members.owners()], rtol=1e-9, atol=0)

    @cached_property
    def lead_kinds(self) -> pd.Index:
        """Whether each group's most linked member is `single`, or `tied` with others."""
        counts = np.bincount(self.members.owners()[self.leads], minlength=self.n_groups)
        return pd.Index(np.where(counts > 1, "tied", "single"), dtype="str", name="lead")

    @cached_property
    def group_ids(self) -> pd.Index:
        """Ids that come from the members and the level, unless earlier groups passed theirs on."""
        ids = self.layers[self.level].ids
        if ids is None:
            sums = arrays.row_sums(self.members.offsets, id_words(self.ids)[self.members.items])
            depth = np.full(self.n_groups, self.level - self.community_level).astype(np.uint64)
            ids = to_base32(arrays.hash_words(arrays.hash_words(sums) + depth))
        return self._shared_with_communities(ids, "group_ids").rename("id")

    @cached_property
    def automatic_names(self) -> pd.Index:
        """Names before a user's: 'Region of Ann', 'Around Ann', 'Part around Ann and Bo'."""
        names = self.layers[self.level].names
        names = self._names() if names is None else names
        return self._shared_with_communities(names, "automatic_names").rename("name")

    @cached_property
    def group_names(self) -> pd.Index:
        """The automatic names, with those that a user gave in their place."""
        return renamed(self.automatic_names, self.group_ids, self.annotations)

    @property
    def parents(self) -> Rows:
        """For each group, its parents' positions one level up, the one that holds most first."""
        return self._parentage[0]

    @property
    def parent_shares(self) -> Floats:
        """For each of `parents.items`, the share of the group that it holds."""
        return self._parentage[1]

    def tree(self) -> pd.DataFrame:
        """List the groups of every level, from the top: id, level, name, size and parents (ids).

        A group's parents are those one level up that hold a third of it or more, or else the one
        that holds most. A community without parts is listed once.
        """
        tables = []
        for level in self.levels:
            parents = level.parents.to_lists(self.levels[level.level - 1].group_ids)
            columns = {"id": level.group_ids, "level": level.level, "name": level.group_names}
            table = pd.DataFrame({**columns, "size": level.members.sizes()})
            tables.append(table.assign(parents=pd.Series(parents, dtype=object))[level.is_new])
        return pd.concat(tables, ignore_index=True)

    def cut(self, count: int | None = None, *, max_size: int | None = None) -> Communities:
        """Take one set of groups from the tree, by their number or by their size.

        If no level has `count` groups, those of the next finer one are joined until it has. Small
        components count as one group, and others are never joined. `max_size` takes the highest
        groups with at most that many members, and a larger one without parts is divided anew.

        The result is a level of the tree if one fits. A group of the tree keeps its id and name.
        """
        if (count is None) == (max_size is None):
            raise InputError(f"Give either a number of groups or {option('max_size')}.")
        if count is None:
            most = whole_number("max_size", max_size, least=2)
            steps = [(level.members, level.parents) for level in self.levels]
            return self._of_one_level(cut_to_size(self.ties.matrix, steps, most).ranked())
        count, top = whole_number("count", count, least=1), self.levels[0]
        finer = next((level for level in self.levels if level.n_groups >= count), None)
        if finer is None or finer.n_groups == count:
            return self.levels[-1] if finer is None else finer
        cut = cut_to_count(self.ties, finer.main_positions, count, top.main_positions == top.rest)
        if finer.n_groups - count < count - cut.members.n_rows:  # the rest held most of its groups
            return finer
        return self._of_one_level(cut.ranked())

    @cached_property
    def between(self) -> csr_array:
        """The number of links between each two groups, with each entity in its `main` group."""
        from scipy.sparse import coo_array

        links = self.ties.links.positive
        first, second = self.main_positions[links.sources], self.main_positions[links.targets]
        across = (first != second) & (first >= 0) & (second >= 0)
        ones, shape = np.ones(np.count_nonzero(across), np.int64), (self.n_groups, self.n_groups)
        one_way = coo_array((ones, (first[across], second[across])), shape=shape).tocsr()
        return one_way + one_way.T

    def joins(self) -> pd.DataFrame:
        """The rows of `between`, most first: first, second, first_name, second_name and links."""
        from scipy.sparse import triu

        pairs = triu(self.between, format="coo")
        order = np.lexsort([pairs.col, pairs.row, -pairs.data])
        first, second = pairs.row[order], pairs.col[order]
        columns = {"first": self.group_ids[first], "second": self.group_ids[second]}
        columns |= {"first_name": self.group_names[first], "second_name": self.group_names[second]}
        return pd.DataFrame({**columns, "links": pairs.data[order]})

    @cached_property
    def brokerage(self) -> Brokerage:
        """What `bridges()` lists, as arrays by entity position."""
        from .brokerage import brokerage

        real = [one for one in self.levels[: self.level] if not one.arbitrary]
        above = real[-1].brokerage.scores if real else np.zeros(self.n_entities)
        return brokerage(self.ties.matrix, self.members, self.main_positions, above)

    def bridges(self, min_size: int = LARGE) -> pd.DataFrame:
        """Rank the entities that link groups of this level, members or not, by brokerage.

        Brokerage grows with an entity's links to each of two groups, with the groups' sizes, with
        its share of all the two-step paths between them, and with its brokerage among the regions
        above. Equal scores share a rank. For Cloteaux's rule, a group is large from `min_size`.

        Returns
        -------
        pandas.DataFrame
            The columns id, name, rank and brokerage; first and second, the names of the two groups
            that it joins most; first_links and second_links, its links to each; and share, of the
            paths between them. The columns that affiliations' bridges have follow, and describe
            the groups that it is a member of.
        """
        found = self.brokerage
        chosen, ranks = found.ranked()
        table = self._bridge_rows(chosen, min_size)
        columns = {
            "rank": ranks,
            "brokerage": found.scores[chosen],
            "first": self.group_names[found.first[chosen]],
            "second": self.group_names[found.second[chosen]],
            "first_links": found.first_links[chosen],
            "second_links": found.second_links[chosen],
            "share": found.share[chosen],
        }
        return table[["id", "name"]].assign(**columns).join(table.drop(columns=["id", "name"]))

    def continuing(self, earlier: Communities) -> Communities:
        """The same groups, each with the id of the one of `earlier` that it carries on.

        That holds on every level. A group takes the automatic name too, for as long as those whom
        it names are members.
        """
        places = same_entities(earlier, self)[1]
        used = earlier.group_ids.append([level.group_ids for level in earlier.levels]).unique()
        layers: list[Level] = []
        taken: list[str] = []
        for level, before in zip(self.levels, _predecessors(earlier, self), strict=True):
            new = level._as_groups(level.is_new)
            old = level._as_groups(False) if before is None else before._as_groups(before.is_new)
            ids, names = pd.Series(level.group_ids), pd.Series(level.automatic_names)
            ids[level.is_new], names[level.is_new] = carried_on(
                old, new, places, taken=used, annotations=earlier.annotations
            )
            if level.role == "region":  # a name that stayed above may be a new region's own
                names = level._names(pd.Index(names.mask(names.isin(taken))), taken)
                taken += names.tolist()
            layer = self.layers[level.level]
            layers.append(layer._replace(ids=pd.Index(ids), names=pd.Index(names)))
        return _acquainted(replace(one, layers=tuple(layers)) for one in self.levels)[self.level]

    def named(self, known: Known) -> Communities:
        """The same groups, with every level named after `known` sets as `names_by` does it.

        The names reach tables, plots and exports. A group that no set fits, or that a user has
        named, keeps its name.
        """
        new = [level._as_groups(level.is_new) for level in self.levels]
        roles = ["" if level.role == "community" else f"{level.role} " for level in self.levels]
        return replace(self, annotations=with_known_names(new, roles, known, self.annotations))

    def reasons(self) -> pd.DataFrame:
        """The things and kinds of link that set groups apart: group, reason, members, expected."""
        return reasons(self, self.network)

    @property
    def worths(self) -> pd.Series:
        """What each kind of link or shared thing counts for. Empty for a plain network."""
        return self.ties.worths

    def hubs(self) -> pd.DataFrame:
        """The things that are too common to tie anybody on their own."""
        return self.ties.hubs()

    def pairs(self) -> pd.DataFrame:
        """The pairs of entities that share several rare things, and no group of this level."""
        return self.ties.pairs(self.members)

    def _names(self, kept: pd.Index | None = None, taken: Sequence[str] | None = None) -> pd.Index:
        """Names that no higher level has. `kept` holds those that are settled, and gaps."""
        if taken is None:
            above = self.levels[: self.level] if self.role == "region" else ()
            taken = [name for level in above for name in level.automatic_names]
        prefixes = PREFIXES[self.role]
        given = prefixes[0] + reason_names(self.members, self.ties.sharing.things)
        if kept is not None:
            given = pd.Series(kept).fillna(given)
        # A community without parts has its own name, and must not use up a part's.
        new = np.flatnonzero(self.is_new & (np.arange(self.n_groups) != self.rest))
        members, strengths = self.members.take(new), self.strengths[self.members.places(new)]
        settled = pd.Index(given[new])
        given[new] = names_around(self.ties.links, members, strengths, prefixes, settled, taken)
        return pd.Index(given.mask(given.index == self.rest, REST))

    @cached_property
    def _as_communities(self) -> Ints:
        """For each group below the communities, the one that has the same members, or -1."""
        if self.role != "part":
            return np.full(self.n_groups, -1)
        return same_members(self.members, self.layers[self.community_level].members)

    def _shared_with_communities(self, values: pd.Index, attribute: str) -> pd.Index:
        if self.is_new.all():
            return values
        theirs = getattr(self.levels[self.community_level], attribute)
        return values.where(self.is_new, theirs[self._as_communities])

    def _as_groups(self, chosen: Flags | bool) -> ComputedGroups:
        """Some of the groups, under their ids and automatic names."""
        new = np.flatnonzero(chosen)
        return ComputedGroups(
            attributes=self.attributes,
            group_attributes=pd.DataFrame(index=range(len(new))),
            members=self.members.take(new),
            given_ids=self.group_ids[new],
            given_names=self.automatic_names[new],
        )

    @cached_property
    def _parentage(self) -> tuple[Rows, Floats]:
        if not self.level:
            return Rows.from_owners(np.zeros(0, np.int32), self.n_groups), np.zeros(0)
        above = self.layers[self.level - 1].members
        pairs = Overlaps.joined(list(overlaps(self.members, above)))
        pairs = pairs.take(np.lexsort([pairs.second, -pairs.jaccard, -pairs.shared, pairs.first]))
        shares = pairs.shared / self.members.sizes()[pairs.first]
        kept = (shares >= PARENT_SHARE) & self.is_new[pairs.first]
        kept |= np.diff(pairs.first, prepend=-1) > 0
        offsets = arrays.offsets_of(np.bincount(pairs.first[kept], minlength=self.n_groups))
        return Rows(offsets, pairs.second[kept].astype(np.int32)), shares[kept]

    def _of_one_level(self, cut: Level) -> Communities:
        """Ranked groups as a result of their own. Those of the tree stay as they are in it."""
        fresh = Communities.from_levels(self.ties, [cut], resolution=self.resolution)
        ids, evidence = fresh.group_ids, cut.evidence
        names = pd.Index([None] * fresh.n_groups, dtype="str")
        for level in reversed(self.levels):
            same = same_members(cut.members, level.members)
            if level.n_groups:
                ids = ids.where(same < 0, level.group_ids[same])
                names = names.where(same < 0, level.automatic_names[same])
                evidence = np.where(same < 0, evidence, level.layers[level.level].evidence[same])
        cut = cut._replace(evidence=evidence, ids=ids, names=fresh._names(names))
        found = Communities.from_levels(self.ties, [cut], resolution=self.resolution)
        return replace(found, annotations=self.annotations)

    def __repr__(self) -> str:
        inside = np.count_nonzero(self.groups.sizes())
        what = "" if self.role == "community" else f" {self.role}s"
        entities = counted(self.n_entities, "entity")
        return f"<Communities: {self.n_groups:,}{what}, which hold {inside:,} of {entities}>"


def _acquainted(levels: Iterable[Communities]) -> tuple[Communities, ...]:
    """The levels, each with all of them as its cached `levels`, so that they agree."""
    together = tuple(levels)
    for level in together:
        vars(level)["levels"] = together
    return together


def _measured(layer: Level, ties: Ties) -> dict[str, Any]:
    """The fields of a `Communities` that are measured from the links of one level."""
    from .level_links import inside_links, main_groups

    weights, members, main = ties.matrix, layer.members, layer.main
    inside, owners, sizes = inside_links(weights, members), members.owners(), members.sizes()
    strengths, member_links = inside.row_sums(), np.diff(inside.offsets)
    volumes = np.bincount(owners, weights.row_sums()[members.items], members.n_rows)
    measures = {
        "density": np.bincount(owners, member_links, len(sizes)) / (sizes * (sizes - 1)).clip(1),
        "evidence": layer.evidence,
        "inside": np.bincount(owners, strengths, len(sizes)) / np.where(volumes, volumes, 1),
    }
    return {
        "members": members,
        "group_attributes": pd.DataFrame(measures),
        "main_positions": main_groups(weights, members, strengths) if main is None else main,
        "strengths": strengths,
        "member_links": member_links,
    }


def _predecessors(earlier: Communities, later: Communities) -> list[Communities | None]:
    """For each later level, any earlier one of its role with about as many groups."""
    from scipy.optimize import linear_sum_assignment

    found: list[Communities | None] = [None] * len(later.levels)
    for role in PREFIXES:
        old, new = ([one for one in side.levels if one.role == role] for side in (earlier, later))
        old_counts, new_counts = (np.log1p([one.n_groups for one in side]) for side in (old, new))
        rows, columns = linear_sum_assignment(np.subtract.outer(new_counts, old_counts) ** 2)
        for row, column in zip(rows, columns, strict=True):
            found[new[row].level] = old[column]
    return found
