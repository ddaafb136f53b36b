"""What each kind of tie is worth: how much likelier it is inside groups than between them."""

from __future__ import annotations

from collections.abc import Mapping
from typing import TypeAlias

import numpy as np
import pandas as pd

from .._util.arrays import Floats, Ints, Rows, hash_words, pair_keys, row_sums, unpack_pairs
from .._util.checks import number
from ..core.errors import InputError
from ..core.names import id_words
from ..core.network import Network
from ..partitions.leiden import Affinity
from .kinds import Links, Things
from .sharing import Sharing

__all__ = ["Worths", "checked", "learnt", "summed", "thing_worths"]

Worths: TypeAlias = Mapping[str, float] | pd.Series

ROUNDS = 3
LEAST_WORTH = 0.05  # a kind that says nothing of the whole may still hold one ring together
PRIOR = 2  # ties of each kind that are taken to fall by chance, so that a few cannot say much


def checked(worths: Worths | None, names: list[str]) -> dict[str, float]:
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


def thing_worths(things: Things, worths: Worths) -> Floats:
    """Each thing's worth, which is its label's."""
    return np.array([worths[label] for label in things.labels.categories])[things.labels.codes]


def summed(parts: list[Links], attributes: pd.DataFrame) -> Network:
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
        seen.append(sharing.weighted(thing_worths(things, worths) * (thing_rounds != turn)))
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
