"""The search for one level of communities, afresh or going on from earlier ones."""

from __future__ import annotations

from typing import TYPE_CHECKING, Any, NamedTuple

import numpy as np
import pandas as pd

from .._util.arrays import Flags, Floats, Ints, Rows, hash_words, pair_keys, row_sums
from .._util.progress import progress
from ..comparison.groups import Overlaps, fingerprints, overlaps
from ..comparison.links import relinked
from ..comparison.successors import same_entities
from ..core.network import Network
from ..partitions.matrix import renumbered

if TYPE_CHECKING:
    from .cover import Cover


# The nats that a change to an earlier community must gain, if all links have been replaced. The
# more links come and go, the likelier it is that a small gain is only noise.
INERTIA = 16.0
SWEEPS = 2  # for the first seeds and for earlier communities; after small steps, one does as well
SEARCH_NOISE = 0.1  # the share of their evidence by which two searches' groups differ by luck
MIN_FRESH_MATCH = 0.9  # of each component's communities with those of a fresh search
MIN_ALIKE_SHARE = 0.8  # of the entities, for cuts to be arbitrary


class Start(NamedTuple):
    """Earlier communities, as positions in the network that was searched for them."""

    network: Network
    members: Rows


def find_communities(
    network: Network,
    *,
    resolution: float = 1.0,
    start: Start | None = None,
    threads: int | None = None,
) -> tuple[Rows, Floats]:
    """The communities of a one-mode network, in no order, and the nats that each saves.

    Seeds are settled, merged and settled again. That is done twice: the second time, the seeds come
    from the links that the first left open, which finds groups whose members are all in others.
    No step lets one component affect another.
    """
    from .._util.jit import in_threads
    from ..core.triangles import link_triangles
    from .cover import Cover
    from .sifting import beats_chance, with_strengths

    with progress("Finding communities", 2) as advance:
        links = with_strengths(network)
        jobs = [lambda: Cover(links, resolution, threads), lambda: link_triangles(links)]
        prepared: list[Any] = list(in_threads(lambda job: job(), jobs, threads))
        cover, triangles = prepared
        for turn in range(2):
            rest = cover.uncovered() if turn else links
            seeded = cover.add_seeds(rest, link_triangles(rest) if turn else triangles)
            cover.settle(cover.around(seeded), 1 if turn else SWEEPS)
            cover.settle(cover.around(cover.merge()))
            cover.keep(cover.evidence() > 0)
            advance(1)
        cover.keep(beats_chance(cover, triangles))
        if start is not None:
            _go_on_from(start, network, cover, triangles)
        return cover.members, cover.evidence()


def _go_on_from(start: Start, network: Network, cover: Cover, triangles: Ints) -> None:
    """Put earlier communities in place of the fresh ones of `cover`, wherever they may stay."""
    from .sifting import beats_chance

    fresh, fresh_evidence = cover.members, cover.evidence()
    places = same_entities(start.network, network)[1]
    touched, turnover = relinked(start.network.positive, network.positive, places)
    earlier = Rows(start.members.offsets, places[start.members.items])
    earlier = earlier.where(earlier.items < network.n_entities)
    earlier = _in_fixed_order(earlier)
    pieces = pair_keys(earlier.owners(), cover.network.components[earlier.items])
    cover.start_with(earlier.items, renumbered(pieces))  # a group lies within one component
    cover.settle(touched, SWEEPS, INERTIA * turnover)
    cover.keep(beats_chance(cover, triangles) | ~_holds(cover.members, touched))

    old = cover.members
    both, (disputes, likeness) = Rows.joined([old, fresh]), _disputes(old, fresh)
    groups = pd.DataFrame(
        {
            "component": cover.network.components[both.items[both.offsets[:-1]]],
            "gain": np.r_[-(1 + SEARCH_NOISE) * cover.evidence(), fresh_evidence],
            "unlike": 1 - likeness,
            "touched": _holds(both, touched),
        }
    )
    stays = _earlier_groups_stay(groups, disputes, INERTIA * turnover)[disputes]
    kept = _in_fixed_order(old.take(np.flatnonzero(stays[: old.n_rows])))
    chosen = Rows.joined([kept, fresh.take(np.flatnonzero(~stays[old.n_rows :]))])
    cover.start_with(chosen.items, chosen.owners())


def _in_fixed_order(groups: Rows) -> Rows:
    """Order breaks ties over shared links, so it must come from the members alone."""
    return groups.take(np.argsort(fingerprints(groups)))


def _earlier_groups_stay(groups: pd.DataFrame, disputes: Ints, margin: float) -> Flags:
    """For each dispute, whether its earlier groups stay in place of its fresh ones.

    They do if no link of theirs has changed. Others have a claim if they are nearly the fresh ones,
    or those gain no more than `margin`. But history must fade, so claims are met only while each
    component keeps its match with the fresh search: the least alike first, whose ids are at stake.
    """
    by_dispute, spare = groups.groupby(disputes), 1 - MIN_FRESH_MATCH
    table = by_dispute.sum().assign(component=by_dispute["component"].first())
    table["mean_unlike"] = by_dispute["unlike"].mean()
    table["idle"] = table["touched"] == 0
    claims = table[table["idle"] | (table["mean_unlike"] <= 2 * spare) | (table["gain"] <= margin)]
    claims = claims.sort_values(["idle", "mean_unlike"], ascending=False)
    spent = claims.groupby("component")["unlike"].cumsum()
    allowed = spare * np.bincount(groups["component"])[claims["component"]]
    stays = table["idle"] | table.index.isin(claims.index[spent <= allowed])
    return (stays & (table["unlike"] > 0)).to_numpy()  # equal groups count as the fresh ones


def _holds(members: Rows, entities: Flags) -> Flags:
    """For each group, whether it holds one of these entities."""
    return members.where(entities[members.items]).sizes() > 0


def _disputes(old: Rows, new: Rows) -> tuple[Ints, Floats]:
    """For the groups of both lists in turn: the dispute that each is in, and its best Jaccard.

    Two groups, one of each list, are in the same dispute if one holds most of the other.
    """
    from scipy.sparse import coo_array
    from scipy.sparse.csgraph import connected_components

    pairs, n = Overlaps.joined(list(overlaps(old, new))), old.n_rows + new.n_rows
    smaller = np.minimum(old.sizes()[pairs.first], new.sizes()[pairs.second])
    first, second, _, jaccard = pairs.take(2 * pairs.shared > smaller)
    second, best = second + old.n_rows, np.zeros(n)
    np.maximum.at(best, np.r_[first, second], np.tile(jaccard, 2))
    rivals = coo_array((jaccard, (first, second)), shape=(n, n))
    return connected_components(rivals, directed=False)[1], best


def arbitrary_cuts(network: Network, main: Ints) -> bool:
    """Whether entities are so alike that the groups could as well be others, as in a ring.

    A link's type is its weight and its number of triangles, and an entity's type is those of its
    links. Most entities must be of one type, and most links between `main` groups of a type that is
    commoner inside them.
    """
    from ..core.triangles import link_triangles

    network = network.positive
    cut, degrees = main[network.sources] != main[network.targets], network.degrees
    most = MIN_ALIKE_SHARE * np.count_nonzero(degrees)
    if not cut.any() or np.bincount(degrees)[1:].max() < most:
        return False
    types = pd.factorize(pair_keys(pd.factorize(network.weights)[0], link_triangles(network)))[0]
    ends = Rows.from_pairs(np.r_[network.sources, network.targets], np.tile(types, 2), len(degrees))
    sorts = row_sums(ends.offsets, hash_words(ends.items))[degrees > 0]
    mostly_inside = 2 * np.bincount(types, cut) < np.bincount(types)
    alike = np.unique(sorts, return_counts=True)[1].max() >= most
    return bool(alike and mostly_inside[types[cut]].mean() > 0.5)
