"""Any network as its kinds of tie: links of each kind, and shared things of each label."""

from __future__ import annotations

from dataclasses import dataclass
from functools import cached_property
from typing import NamedTuple

import numpy as np
import pandas as pd

from .._util.arrays import NO_ROWS, Flags, Floats, Ints, Rows
from ..core.network import Network, one_mode
from ..core.two_mode import TwoModeNetwork

NEAREST = 20  # how many others each entity is linked to for the things that they share
PLAIN_KIND, PLAIN_LABEL = "links", "Thing"  # for links without a kind, and things without a label


class Links(NamedTuple):
    """Weighted pairs of positions. A pair may come more than once, and in either order."""

    sources: Ints
    targets: Ints
    weights: Floats

    @staticmethod
    def of(network: Network) -> Links:
        return Links(network.sources, network.targets, network.weights)

    def take(self, chosen: Flags) -> Links:
        return Links(self.sources[chosen], self.targets[chosen], self.weights[chosen])

    def times(self, factors: float | Floats) -> Links:
        return self._replace(weights=self.weights * factors)

    def ends(self) -> Ints:
        return np.concatenate([self.sources, self.targets])

    def neighbours(self, n: int) -> Rows:
        return Rows.from_pairs(self.ends(), np.concatenate([self.targets, self.sources]), n)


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


def ranked(weights: Floats) -> Floats:
    """Weights without a unit: from 1/2 to 3/2 by their rank, and all 1 if they are equal."""
    _, codes, counts = np.unique(weights, return_inverse=True, return_counts=True)
    return 0.5 + ((np.cumsum(counts) - counts / 2) / max(len(weights), 1))[codes]


@dataclass(frozen=True, eq=False)
class Things:
    """The things that two or more entities hold, rarest first.

    `table` has a row for each: its id as `thing`, its `label`, and its `name` if it may be shown.
    `degrees` counts each entity's things, shared or not, and is at least 1: a network may leave
    out what nobody shares, and whoever shares no phone still has one.
    """

    holders: Rows
    table: pd.DataFrame
    degrees: Ints

    @staticmethod
    def of(network: Network | TwoModeNetwork) -> Things:
        """A two-mode network's groups, or the `things` of a one-mode network."""
        given = network if isinstance(network, TwoModeNetwork) else network.things
        if given is None:
            table = pd.DataFrame(columns=["name", "label", "thing"], dtype="str")
            return Things(NO_ROWS, table, np.ones(network.n_entities, np.int64))
        if isinstance(network, TwoModeNetwork):
            table = pd.DataFrame({"name": given.group_names, "label": PLAIN_LABEL})
        else:
            table = given.group_attributes.reindex(columns=["name", "label"]).astype("str")
        table = table.fillna({"label": PLAIN_LABEL}).assign(thing=given.group_ids)
        members = given.positive.members
        degrees = np.bincount(members.items, minlength=network.n_entities).clip(min=1)
        rarest_first = np.argsort(members.sizes(), kind="stable")
        return Things(members, table, degrees).take(rarest_first[members.sizes()[rarest_first] > 1])

    def take(self, things: Ints) -> Things:
        table = self.table.take(things).reset_index(drop=True)
        return Things(self.holders.take(things), table, self.degrees)

    @property
    def n_entities(self) -> int:
        return len(self.degrees)

    @cached_property
    def sizes(self) -> Ints:
        return self.holders.sizes()

    @cached_property
    def held(self) -> Rows:
        """Each entity's things, rarest first."""
        return self.holders.transposed(self.n_entities)

    @cached_property
    def labels(self) -> pd.Categorical:
        return pd.Categorical(self.table["label"])

    @cached_property
    def rarities(self) -> Floats:
        """For each thing, -log of the chance that some other entity holds it too."""
        return np.log(self.n_entities / (self.sizes - 1))

    @property
    def least_tie(self) -> float:
        """The rarity that the things of a pair must pass, in sum, to tie it.

        By chance, no more than `NEAREST` others then share as much with an entity; in a small
        network, no more than the square root of its size. A thing below this is a hub.
        """
        n = max(self.n_entities, 1)
        return float(np.log(n / min(NEAREST + 0.5, n**0.5)))

    @property
    def is_rare(self) -> Flags:
        return self.rarities > self.least_tie


def kinds_of(network: object, method: str) -> tuple[dict[str, Links], Things]:
    """The positive links of each kind, and the shared things. No kind has the name of a label."""
    if isinstance(network, TwoModeNetwork):
        return {}, Things.of(network)
    network = one_mode(network, method).positive
    things, kinds = Things.of(network), {}
    columns = network.kinds if len(network.kinds.columns) else {PLAIN_KIND: network.weights}
    for kind, weights in columns.items():
        links = Links(network.sources, network.targets, np.asarray(weights, np.float64))
        if (present := links.weights > 0).any():
            name = f"{kind} (links)" if kind in things.labels.categories else str(kind)
            kinds[name] = links.take(present)
    return kinds, things
