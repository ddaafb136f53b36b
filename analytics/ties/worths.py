"""What each kind of link, and each label of thing, counts for: as given, or as learnt."""

from collections.abc import Mapping
from typing import TypeAlias

import numpy as np
import pandas as pd

from .._util.arrays import Floats, Ints, Rows, hash_words, row_sums
from .._util.checks import number
from ..core.errors import InputError
from ..core.names import id_words
from ..partitions.leiden import Affinity
from ..partitions.matrix import indicator
from .kinds import Links, Things, summed
from .sharing import Sharing

Worths: TypeAlias = Mapping[str, float] | pd.Series

ROUNDS = 3
LEAST_WORTH = 0.05  # a kind that says nothing of the whole may still hold one ring together
PRIOR = 2  # ties of each kind that are taken to fall by chance, so that a few cannot say much


def checked(worths: Worths | None, names: list[str]) -> dict[str, float]:
    """The worths that a user set, or an InputError."""
    if worths is not None and not isinstance(worths, Mapping | pd.Series):
        raise InputError(f"worths must be a dict with a number for each kind, not {worths!r}.")
    given = {} if worths is None else dict(worths)
    for kind in given:
        if kind not in names:
            known = f"Its kinds are {', '.join(map(repr, names))}." if names else "It has none."
            raise InputError(f"The network has no kind {kind!r} to give a worth. {known}")
    return {kind: number(f"The worth of {kind!r}", given[kind], least=0) for kind in given}


def by_thing(things: Things, worths: Worths) -> Floats:
    """Each thing's worth, which is its label's, or 1 if there is nothing to weigh that against."""
    by_label = np.array([worths.get(label, 1.0) for label in things.labels.categories], float)
    return by_label[things.labels.codes]


def _chance_inside(labels: Ints, ends: Ints) -> float:
    """The chance that two of `ends`, which lists an entity once for each tie, share a group."""
    return float(np.square(np.bincount(labels[ends]) / len(ends)).sum())


def _share_inside(labels: Ints, holders: Rows) -> Floats:
    """For each thing, the share of its holders' pairs that are in one group."""
    counts, sizes = holders.to_scipy(len(labels)) @ indicator(labels), holders.sizes()
    return np.asarray((counts.power(2).sum(axis=1) - sizes) / (sizes * (sizes - 1)))


def learnt(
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
    thing_words = row_sums(things.holders.offsets, words[things.holders.items])
    thing_rounds = hash_words(thing_words) % ROUNDS
    worths = {**dict.fromkeys([*kinds, *things.labels.categories], 1.0), **given}
    tallies = {kind: np.zeros(3) for kind in worths}  # ties hidden, inside, and expected inside
    for turn in range(ROUNDS):
        seen = [
            links.take(link_rounds[kind] != turn).times(worths[kind])
            for kind, links in kinds.items()
        ]
        seen.append(sharing.weighted(by_thing(things, worths) * (thing_rounds != turn)))
        network = summed(seen, nobody)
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
