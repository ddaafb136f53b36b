"""A network's ties, weighed by their worths, as the plain networks that are searched."""

from __future__ import annotations

from collections.abc import Mapping
from dataclasses import dataclass
from functools import cached_property
from typing import TypeAlias

import numpy as np
import pandas as pd

from .._util.arrays import (
    Flags,
    Floats,
    Ints,
    Rows,
    hash_words,
    inverse,
    marked,
    pair_keys,
    row_sums,
    unpack_pairs,
)
from .._util.checks import number
from ..comparison.groups import overlaps
from ..core.errors import InputError
from ..core.names import id_words
from ..core.network import Network
from ..core.two_mode import AnyNetwork
from ..partitions.leiden import Affinity
from ..partitions.matrix import indicator
from .chance import cores, links_among, partition_beats_chance, surplus
from .kinds import NEAREST, Links, Things, kinds_of, ranked
from .reasons import in_words
from .sharing import Sharing, sampled_projection

__all__ = ["Ties", "ties_of"]

LEAST_GIVEN_SHARE = 0.75  # of a group's links, for the search's own test of chance to hold
CORES = 3  # that are tried for a group, each within the last
Worths: TypeAlias = Mapping[str, float] | pd.Series

ROUNDS = 3
LEAST_WORTH = 0.05  # a kind that says nothing of the whole may still hold one ring together
PRIOR = 2  # ties of each kind that are taken to fall by chance, so that a few cannot say much


def ties_of(
    network: AnyNetwork, *, worths: Worths | None = None, threads: int | None = None
) -> Ties:
    """Weigh a network's kinds of link and shared things. Worths that are not given are learnt."""
    kinds, things = kinds_of(network, "communities")
    names = [*kinds, *things.labels.categories]
    given = _checked(worths, names)
    unwanted = [kind for kind, worth in given.items() if not worth]
    sharing = Sharing.of(things.take(np.flatnonzero(~things.labels.isin(unwanted))), threads)
    kinds = {
        kind: links._replace(weights=ranked(links.weights))
        for kind, links in kinds.items()
        if kind not in unwanted and (given or len(names) > 1)  # a plain network is used as it is
    }
    found = (
        _learnt(kinds, sharing, given, network.ids) if len(names) > max(len(given), 1) else given
    )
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
    def _thing_worths(self) -> Floats:
        things = self.sharing.things
        return (
            _worths_by_thing(things, self.worths)
            if len(self.worths)
            else np.ones(len(things.sizes))
        )

    @cached_property
    def _direct(self) -> list[Links]:
        return [links.times(self.worths.get(kind, 1.0)) for kind, links in self.kinds.items()]

    @cached_property
    def links(self) -> Network:
        """The network in which to seek communities: links, and the nearest by shared things."""
        if isinstance(self.network, Network) and self.worths.empty and not self._has_things:
            return self.network
        nearest = self.sharing.weighted(self._thing_worths)
        return _summed([*self._direct, nearest], self.network.attributes)

    @cached_property
    def broad(self) -> Network:
        """The network for the levels above: `links`, and faint ones for all that is shared.

        All of an entity's things count, on average, as one more link. That is enough to place those
        who have only common things, and too little to blur what the nearest say.
        """
        if not self._has_things:
            return self.links
        things, links = self.sharing.things, self.links
        shared = sampled_projection(things, self._thing_worths / things.degrees.mean())
        return _summed([Links.of(links), shared], links.attributes)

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
        things, twins = self.sharing.things, self._twins
        members = self._with_twins(members)
        left_out = self._in_crowd & ~marked(members.items, things.n_entities)
        crowds = twins.take(np.unique(twins.owners()[left_out[twins.items]]))
        members, evidence = Rows.joined([members, crowds]), np.r_[evidence, np.zeros(crowds.n_rows)]
        rests_on_links = self._given_share(members) >= LEAST_GIVEN_SHARE
        evidence = np.where(rests_on_links, evidence, surplus(members, self.kinds, things))
        sound = (evidence > 0) & (members.sizes() > 2)
        rescued, surpluses = self._best_cores(members.take(np.flatnonzero(~sound)))
        members = Rows.joined([members.take(np.flatnonzero(sound)), rescued])
        return _without_riders(members, np.r_[evidence[sound], surpluses])

    def _given_share(self, members: Rows) -> Floats:
        """For each group, the share of its `links` that the network itself has."""
        if not self.kinds:
            return np.zeros(members.n_rows)

        def count(network: Network) -> Ints:
            counts, _ = links_among(members, Links.of(network), network.n_entities)
            return np.bincount(members.owners(), counts, members.n_rows)

        return count(_summed(self._direct, self.network.attributes)) / count(self.links).clip(min=1)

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
        votes = pd.DataFrame({"set": sets, "label": labels}).value_counts().reset_index()
        winners = votes.drop_duplicates("set").sort_values("set")["label"]
        return winners.to_numpy(labels.dtype)[sets]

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
        table = table[things.rarities <= things.least_tie]
        return table.sort_values("holders", ascending=False, kind="stable", ignore_index=True)

    def pairs(self, members: Rows | None = None) -> pd.DataFrame:
        """The pairs that share two or more rare things, and are in no group of `members`.

        The columns are source, target, things (their number) and reason, rarest things first.
        """
        sharing, things, ids = self.sharing, self.sharing.things, self.network.ids
        sources, targets, _ = sharing.links
        rare = (things.rarities > things.least_tie).astype(np.float64)
        counts = sharing.sums(rare).astype(np.int64)
        chosen = np.flatnonzero(counts > 1)
        if members is not None:
            groups = members.transposed(len(ids)).to_scipy(members.n_rows)
            chosen = chosen[(groups[sources[chosen]] * groups[targets[chosen]]).sum(axis=1) == 0]
        chosen = chosen[np.argsort(-sharing.totals[chosen], kind="stable")]
        held = things.held.where(rare[things.held.items] > 0).to_scipy(len(rare))
        shared = held[sources[chosen]] * held[targets[chosen]]
        by_label = (shared @ indicator(things.labels.codes.astype(np.int32))).toarray()
        columns = {
            "source": ids[sources[chosen]],
            "target": ids[targets[chosen]],
            "things": counts[chosen],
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


def _checked(worths: Worths | None, names: list[str]) -> dict[str, float]:
    """The worths that a user set, or an InputError."""
    if worths is not None and not isinstance(worths, Mapping | pd.Series):
        raise InputError(
            f"worths must give a number for each kind, as a dict does, not {worths!r}."
        )
    given = {} if worths is None else dict(worths)
    for kind in given:
        if kind not in names:
            known = f"Its kinds are {', '.join(map(repr, names))}." if names else "It has none."
            raise InputError(f"The network has no kind {kind!r} to give a worth. {known}")
    return {kind: number(f"The worth of {kind!r}", given[kind], least=0) for kind in given}


def _worths_by_thing(things: Things, worths: Worths) -> Floats:
    """Each thing's worth, which is its label's."""
    return np.array([worths[label] for label in things.labels.categories])[things.labels.codes]


def _summed(parts: list[Links], attributes: pd.DataFrame) -> Network:
    """A network in which a pair's weight is its sum over all the parts."""
    from scipy.sparse import coo_array

    sources, targets, weights = map(np.concatenate, zip(*parts, strict=True))
    ends = np.minimum(sources, targets), np.maximum(sources, targets)
    table = coo_array((weights, ends), shape=(len(attributes),) * 2).tocsr()
    table.eliminate_zeros()
    rows = Rows(table.indptr, table.indices.astype(np.int32))
    return Network(
        attributes=attributes,
        sources=rows.owners(),
        targets=rows.items,
        link_attributes=pd.DataFrame({"weight": table.data}),
    )


def _chance_inside(labels: Ints, ends: Ints) -> float:
    """The chance that two of `ends`, which lists an entity once for each tie, share a group."""
    return float(np.square(np.bincount(labels[ends]) / len(ends)).sum())


def _share_inside(labels: Ints, holders: Rows) -> Floats:
    """For each thing, the share of its holders' pairs that are in one group."""
    keys, counts = np.unique(pair_keys(holders.owners(), labels[holders.items]), return_counts=True)
    sizes = holders.sizes()
    return np.bincount(unpack_pairs(keys)[0], counts * (counts - 1), holders.n_rows) / (
        sizes * (sizes - 1)
    )


def _learnt(
    kinds: dict[str, Links], sharing: Sharing, given: dict[str, float], ids: pd.Index
) -> dict[str, float]:
    """Each kind's log(density inside groups / density between), against what degrees predict.

    That is the weight of a layer in Pamfil, Howison, Lambiotte and Porter (2019). Groups fit the
    ties that they were found in, even random ones. So each round hides another third of the links
    and things, finds groups in the rest with the worths so far, and counts only what it hid.
    """
    things, rng = sharing.things, np.random.default_rng(0)
    # The thirds go by ids, not positions, so a network that changes a little keeps its thirds.
    nobody, words = pd.DataFrame(index=ids), id_words(ids)
    link_rounds = {
        kind: hash_words(words[links.sources] + words[links.targets]) % ROUNDS
        for kind, links in kinds.items()
    }
    thing_rounds = (
        hash_words(row_sums(things.holders.offsets, words[things.holders.items])) % ROUNDS
    )
    worths = {**dict.fromkeys([*kinds, *things.labels.categories], 1.0), **given}
    tallies = {kind: np.zeros(3) for kind in worths}  # ties hidden, inside, and expected inside
    for turn in range(ROUNDS):
        seen = [
            links.take(link_rounds[kind] != turn).times(worths[kind])
            for kind, links in kinds.items()
        ]
        seen.append(sharing.weighted(_worths_by_thing(things, worths) * (thing_rounds != turn)))
        network = _summed(seen, nobody)
        labels = np.arange(things.n_entities)
        if network.n_links:
            labels = Affinity.of(network.to_scipy()).leiden(1.0, rng)

        for kind, links in kinds.items():
            inside = (labels[links.sources] == labels[links.targets])[link_rounds[kind] == turn]
            chance = _chance_inside(labels, links.ends())
            tallies[kind] += len(inside), inside.sum(), len(inside) * chance
        shares = _share_inside(labels, things.holders)
        for code, label in enumerate(things.labels.categories):
            own = things.labels.codes == code
            chance = _chance_inside(labels, things.holders.take(np.flatnonzero(own)).items)
            # Each thing counts once, so that a hub does not speak for all things of its label.
            inside = shares[own & (thing_rounds == turn)]
            tallies[label] += len(inside), inside.sum(), len(inside) * chance
        worths = {kind: given.get(kind, _worth(*tallies[kind])) for kind in worths}
    return worths


def _worth(total: float, inside: float, expected: float) -> float:
    """The log odds that a tie is inside a group, less those by chance."""
    if not 0 < expected < total:
        return LEAST_WORTH
    chance = expected / total
    share = (inside + PRIOR * chance) / (total + PRIOR)
    return max(round(float(np.log(share / chance * (1 - chance) / (1 - share))), 2), LEAST_WORTH)
