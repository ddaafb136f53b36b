"""A network's ties, weighed by their worths, as the plain networks that are searched."""

from dataclasses import dataclass
from functools import cached_property

import numpy as np
import pandas as pd

from .._util.arrays import Flags, Floats, Ints, Rows, inverse, marked
from ..comparison.groups import overlaps
from ..core.network import Network
from ..core.two_mode import AnyNetwork
from ..partitions.matrix import Matrix, indicator, majorities, n_groups
from .chance import cores, links_among, partition_beats_chance, surplus
from .kinds import NEAREST, Links, kinds_of, ranked, summed
from .reasons import in_words
from .sharing import Sharing, sampled_projection
from .worths import Worths, by_thing, checked, learnt

LEAST_GIVEN_SHARE = 0.75  # of a group's links, for the search's own test of chance to hold
CORES = 3  # that are tried for a group, each within the last


def ties_of(
    network: AnyNetwork, *, worths: Worths | None = None, threads: int | None = None
) -> "Ties":
    """Weigh a network's kinds of link and shared things. Worths that are not given are learnt."""
    kinds, things = kinds_of(network, "communities")
    names = [*kinds, *things.labels.categories]
    given = checked(worths, names)
    unwanted = [kind for kind, worth in given.items() if not worth]
    sharing = Sharing.of(things.take(np.flatnonzero(~things.labels.isin(unwanted))), threads)
    kinds = {
        kind: links._replace(weights=ranked(links.weights))
        for kind, links in kinds.items()
        if kind not in unwanted and (given or len(names) > 1)  # a plain network is used as it is
    }
    is_complete = len(names) <= max(len(given), 1)
    found = given if is_complete else learnt(kinds, sharing, given, network.ids)
    table = pd.Series({kind: found[kind] for kind in names if kind in found}, dtype=np.float64)
    table = table.sort_values(ascending=False, kind="stable").rename("worth").rename_axis("kind")
    return Ties(network, table, given, kinds, sharing)


@dataclass(frozen=True, eq=False)
class Ties:
    """What ties the entities of `network`. A plain network passes through every method unchanged.

    `worths` has each kind of link and each label of thing, highest first. It is empty if there is
    only one, which has nothing to be weighed against.
    """

    network: AnyNetwork
    worths: pd.Series
    given_worths: dict[str, float]  # those that the user set; the others were learnt
    kinds: dict[str, Links]
    sharing: Sharing

    @property
    def _has_things(self) -> bool:
        return len(self.sharing.things.sizes) > 0

    @cached_property
    def _direct(self) -> list[Links]:
        return [links.times(self.worths.get(kind, 1.0)) for kind, links in self.kinds.items()]

    @cached_property
    def links(self) -> Network:
        """The network in which to seek communities: links, and the nearest by shared things."""
        if isinstance(self.network, Network) and self.worths.empty and not self._has_things:
            return self.network
        nearest = self.sharing.weighted(by_thing(self.sharing.things, self.worths))
        return summed([*self._direct, nearest], self.network.attributes)

    @cached_property
    def broad(self) -> Network:
        """The network for the levels above: `links`, and faint ones for all that is shared.

        All of an entity's things count, on average, as one more link. That is enough to place those
        who have only common things, and too little to blur what the nearest say.
        """
        if not self._has_things:
            return self.links
        things, links = self.sharing.things, self.links
        shared = sampled_projection(things, by_thing(things, self.worths) / things.degrees.mean())
        return summed([Links.of(links), shared], links.attributes)

    @cached_property
    def matrix(self) -> Matrix:
        """The positive weights of `links`."""
        return Matrix.of(self.links.positive.to_scipy())

    @cached_property
    def broad_matrix(self) -> Matrix:
        return Matrix.of(self.broad.to_scipy()) if self._has_things else self.matrix

    @cached_property
    def _in_crowd(self) -> Flags:
        """For each entity, whether its things tie it to more twins than it has links for."""
        twins, links = self.sharing.twins, self.sharing.links
        return (np.bincount(twins)[twins] > NEAREST + 1) & marked(links.ends(), len(twins))

    @cached_property
    def _twins(self) -> Rows:
        """The sets of entities that no group may divide; most hold one entity.

        Their own links can tell twins apart, except in a crowd, which the search sees in sample.
        """
        sharing, n = self.sharing, self.network.n_entities
        alone = np.zeros(n, bool)
        for links in self.kinds.values():
            alone[links.ends()] = True
        alone = (alone & ~self._in_crowd) | (sharing.things.held.sizes() == 0)
        sets, distinct = pd.factorize(np.where(alone, -1 - np.arange(n), sharing.twins))
        return Rows.from_owners(sets, len(distinct))

    def sifted(self, members: Rows, evidence: Floats) -> tuple[Rows, Floats]:
        """The groups that a search of `links` found, less those that chance would give.

        Any thing makes a clique of its holders, so the links overstate the case for a group that
        rests on things. It is judged again on the things themselves, and that surplus is its
        evidence. A group with none may be such a clique around a true bloc, so its cores are tried.
        """
        if not self._has_things:
            return members, evidence
        things, members = self.sharing.things, self._with_twins(members)
        missed = self._missed(marked(members.items, things.n_entities))
        members, evidence = Rows.joined([members, missed]), np.r_[evidence, np.zeros(missed.n_rows)]
        rests_on_links = self._given_share(members) >= LEAST_GIVEN_SHARE
        evidence = np.where(rests_on_links, evidence, surplus(members, self.kinds, things))
        sound = (evidence > 0) & (members.sizes() > 2)
        rescued, surpluses = self._best_cores(members.take(np.flatnonzero(~sound)))
        members = Rows.joined([members.take(np.flatnonzero(sound)), rescued])
        return _without_riders(members, np.r_[evidence[sound], surpluses])

    def _missed(self, is_member: Flags) -> Rows:
        """Sets that the search left out, since links cannot show how rare their things are.

        They are crowds of twins, and islands, which things tie to nobody else. Chance makes islands
        of one thing or a chain of them, so two members must share several rare things.
        """
        twins, left_out = self._twins, self._in_crowd & ~is_member
        crowds = twins.take(np.unique(twins.owners()[left_out[twins.items]]))
        labels = summed([self.sharing.links], self.network.attributes).components
        with_pairs = labels[self.sharing.links.sources[self._n_rare > 1]]
        islands = np.setdiff1d(with_pairs, labels[is_member | left_out])
        return Rows.joined([crowds, Rows.from_owners(labels, n_groups(labels)).take(islands)])

    @cached_property
    def _n_rare(self) -> Ints:
        """For each of the links by shared things, how many of those things are no hubs."""
        return self.sharing.sums(self.sharing.things.is_rare.astype(float)).astype(np.int64)

    def _given_share(self, members: Rows) -> Floats:
        """For each group, the share of its `links` that the network itself has."""
        if not self.kinds:
            return np.zeros(members.n_rows)

        def count(network: Network) -> Ints:
            counts, _ = links_among(members, Links.of(network), network.n_entities)
            return np.bincount(members.owners(), counts, members.n_rows)

        return count(summed(self._direct, self.network.attributes)) / count(self.links).clip(min=1)

    def _best_cores(self, groups: Rows) -> tuple[Rows, Floats]:
        """Of each group's core, that core's core and so on, the one with most surplus, if any."""
        things, tries, inner = self.sharing.things, [], groups
        for _ in range(CORES):
            tries.append(inner := self._with_twins(cores(inner, things)))
        scores = np.array([surplus(one, self.kinds, things) * (one.sizes() > 2) for one in tries])
        sound = np.flatnonzero(scores.max(axis=0) > 0)
        best = scores.argmax(axis=0)[sound] * groups.n_rows + sound
        return Rows.joined(tries).take(best), scores.ravel()[best]

    def _with_twins(self, members: Rows) -> Rows:
        """The groups, with each set of twins wholly in or out. Of a crowd, a few are enough."""
        twins, n = self._twins, self.network.n_entities
        table = (members.to_scipy(n) @ twins.to_scipy(n).T).tocoo()
        enough = 2 * table.data >= twins.sizes()[table.col].clip(max=NEAREST)
        whole = twins.take(table.col[enough])
        return Rows.from_pairs(table.row[enough][whole.owners()], whole.items, members.n_rows)

    def settled(self, labels: Ints) -> Ints:
        """A partition of `broad`, with twins together where most of them are."""
        if not self._has_things:
            return labels
        sets = self._twins.transposed(len(labels)).items
        return majorities(sets, labels + 1, np.ones(len(labels)))[sets] - 1

    def beats_chance(self, labels: Ints) -> bool:
        """Whether a partition of `broad` says more than any of random memberships would."""
        given = sum(len(links.sources) for links in self.kinds.values())
        if not self._has_things or given >= LEAST_GIVEN_SHARE * self.broad.n_links:
            return True
        return partition_beats_chance(labels, self.kinds, self.sharing.things)

    def hubs(self) -> pd.DataFrame:
        """The things too common to tie two entities alone: thing, name, label and holders."""
        things = self.sharing.things
        table = things.table[["thing", "name", "label"]].assign(holders=things.sizes)
        table = table[~things.is_rare]
        return table.sort_values("holders", ascending=False, kind="stable", ignore_index=True)

    def pairs(self, members: Rows) -> pd.DataFrame:
        """The pairs that share two or more rare things, and are in no group of `members`.

        The columns are source, target, things (their number) and reason, rarest things first.
        """
        sharing, things, ids = self.sharing, self.sharing.things, self.network.ids
        sources, targets, _ = sharing.links
        chosen = np.flatnonzero(self._n_rare > 1)
        groups = members.transposed(len(ids)).to_scipy(members.n_rows)
        chosen = chosen[(groups[sources[chosen]] * groups[targets[chosen]]).sum(axis=1) == 0]
        chosen = chosen[np.argsort(-sharing.totals[chosen], kind="stable")]
        held = things.held.where(things.is_rare[things.held.items]).to_scipy(len(things.sizes))
        shared = held[sources[chosen]] * held[targets[chosen]]
        by_label = (shared @ indicator(things.labels.codes.astype(np.int32))).toarray()
        columns = {
            "source": ids[sources[chosen]],
            "target": ids[targets[chosen]],
            "things": self._n_rare[chosen],
            "reason": in_words(by_label, things.labels.categories),
        }
        return pd.DataFrame(columns)


def _without_riders(members: Rows, evidence: Floats) -> tuple[Rows, Floats]:
    """Without the groups that hold most of a stronger one, to which they owe their evidence."""
    ranks, kept = inverse(np.argsort(-evidence, kind="stable")), np.ones(len(evidence), bool)
    for pairs in overlaps(members, members):
        first, second, _, _ = pairs.take(2 * pairs.shared > members.sizes()[pairs.second])
        kept[first[ranks[second] < ranks[first]]] = False
    return members.take(np.flatnonzero(kept)), evidence[kept]
