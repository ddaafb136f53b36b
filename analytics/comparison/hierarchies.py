"""Where two hierarchies agree, and where they are reversed."""

from dataclasses import dataclass

import numpy as np
import pandas as pd

from .._util.arrays import Flags, Ints, Rows, pair_keys, unpack_pairs
from ..core.errors import InputError
from ..core.result import Result
from ..core.two_mode import TwoModeNetwork
from ..hierarchy.dominance import Hierarchy
from .groups import fingerprints, groups_of
from .successors import common_entities

VERDICTS = ["reversed", "agreed", "only before", "only after"]


@dataclass(frozen=True, eq=False, repr=False, kw_only=True)
class HierarchyComparison(Result):
    """The pairs of entities that either of two hierarchies ranks, and whether the other agrees.

    `pairs` is the table of `to_frame`, and `n_shared` counts the entities in a group on both sides.
    """

    pairs: pd.DataFrame
    n_shared: int

    @property
    def totals(self) -> dict[str, int]:
        """The number of pairs with each verdict."""
        return self.pairs["verdict"].value_counts().reindex(VERDICTS, fill_value=0).to_dict()

    def to_frame(self) -> pd.DataFrame:
        """The pairs, reversals first: verdict, above, below, above_name and below_name.

        A reversed pair is given as it stands after.
        """
        return self.pairs.copy()

    def __repr__(self) -> str:
        totals = ", ".join(f"{count:,} {verdict}" for verdict, count in self.totals.items())
        return f"<HierarchyComparison: among {self.n_shared:,} shared, {totals}>"


def compare_hierarchies(before: Result, after: Result) -> HierarchyComparison:
    """Compare who dominates whom `before` and `after`, among the entities in a group on both sides.

    Each is affiliations, communities or a two-mode network, and entities are matched by id. Every
    ranked pair counts, however many lie between the two. A difference is left out if it vanishes
    once both sides are cut to the shared entities, since an absent entity made it.

    Examples
    --------
    >>> before = ol.read([("Ann", "chess"), ("Ann", "golf"), ("Bo", "golf")], two_mode=True)
    >>> after = ol.read([("Bo", "chess"), ("Bo", "golf"), ("Ann", "golf")], two_mode=True)
    >>> ol.compare_hierarchies(before, after).totals
    {'reversed': 1, 'agreed': 0, 'only before': 0, 'only after': 0}
    """
    earlier: TwoModeNetwork = groups_of(before, "before")
    later: TwoModeNetwork = groups_of(after, "after")
    ids, places = common_entities(earlier.ids, later.ids)
    sides = Rows(earlier.members.offsets, places[earlier.members.items]), later.members
    shared = np.isin(np.arange(len(ids)), np.intersect1d(sides[0].items, sides[1].items))
    if not shared.any():
        raise InputError("No entity is in a group on both sides. Entities are matched by id.")
    old, new = (_ranked_pairs(members, shared) for members in sides)
    old_cut, new_cut = (_ranked_pairs(_cut(members, shared), shared) for members in sides)
    either = np.union1d(_unordered(old), _unordered(new))
    was, now = _direction(either, old), _direction(either, new)
    told = (was == now) | (_direction(either, old_cut) != _direction(either, new_cut))
    verdicts = np.select([was == -now, was == now, now == 0], [0, 1, 2], 3)[told]
    keys = np.where(np.where(now == 0, was, now) > 0, either, _flipped(either))[told]
    order = np.lexsort([keys, verdicts])
    above, below = unpack_pairs(keys[order])
    columns = {
        "verdict": pd.Index(VERDICTS).take(verdicts[order]),
        "above": later.ids[above],
        "below": later.ids[below],
        "above_name": later.names[above],
        "below_name": later.names[below],
    }
    return HierarchyComparison(pairs=pd.DataFrame(columns), n_shared=int(shared.sum()))


def _cut(members: Rows, shared: Flags) -> Rows:
    """The groups among the shared entities, without those that only an absent one made."""
    cut = members.where(shared[members.items])
    whole = cut.sizes() == members.sizes()
    order = np.argsort(~whole, kind="stable")
    distinct = ~pd.Index(fingerprints(cut)[order]).duplicated()
    return cut.take(order[whole[order] | (distinct & (cut.sizes()[order] > 1))])


def _ranked_pairs(members: Rows, shared: Flags) -> Ints:
    """The `pair_keys` of each shared entity and each shared one that it dominates."""
    groups = members.where(shared[members.items]).transposed(len(shared))
    order = Hierarchy.of(groups, members.n_rows)
    advice = "Compare a part of the network."
    return pair_keys(*order.entity_pairs(order.above.items, order.above.owners(), advice))


def _flipped(keys: Ints) -> Ints:
    return pair_keys(*unpack_pairs(keys)[::-1])


def _unordered(keys: Ints) -> Ints:
    return np.minimum(keys, _flipped(keys))


def _direction(pairs: Ints, ranked: Ints) -> Ints:
    """For each pair: 1 if its first entity dominates, -1 if its second does, and otherwise 0."""
    return np.isin(pairs, ranked).astype(np.int8) - np.isin(_flipped(pairs), ranked)
