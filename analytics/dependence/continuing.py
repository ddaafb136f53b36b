"""Clusters that go on from earlier ones: they change only where links did, and keep numbers."""

from __future__ import annotations

from dataclasses import replace
from typing import NamedTuple

import numpy as np

from .._util.arrays import Flags, Ints, Rows, link_keys, marked, pair_keys
from ..comparison.successors import common_entities, match_groups, successors
from ..core.network import Network
from ..partitions.matrix import n_groups, renumbered
from .clusters import Clusters
from .search import Candidate, PartitionSearch, rejoin
from .tree import MOST_DENSE

__all__ = ["LinkChanges", "continue_from", "keep_numbers", "link_changes"]


class LinkChanges(NamedTuple):
    """A network beside the one that earlier clusters were found in."""

    earlier: Ints  # each entity's earlier cluster; a newcomer has one of its own
    touched: Flags  # the entities that gained or lost a link, or whose link changed its weight
    kept_share: float  # the links that are as they were, as a share of the larger network's


def link_changes(start: Clusters, network: Network) -> LinkChanges:
    before, after = start.network.positive, network.positive
    ids, places = common_entities(before.ids, after.ids)
    ends = places[before.sources], places[before.targets]
    keys = link_keys(*ends), pair_keys(after.sources, after.targets)
    _, old, new = np.intersect1d(*keys, assume_unique=True, return_indices=True)
    same = before.weights[old] == after.weights[new]
    gone, added = ~marked(old[same], before.n_links), ~marked(new[same], after.n_links)
    touched = [ends[0][gone], ends[1][gone], after.sources[added], after.targets[added]]
    earlier = start.n_clusters + np.arange(len(ids))
    earlier[places] = start.nesting.leaves
    return LinkChanges(
        earlier[: after.n_entities],
        marked(np.concatenate(touched), len(ids))[: after.n_entities],
        int(same.sum()) / max(before.n_links, after.n_links, 1),
    )


def continue_from(
    start: Clusters, changes: LinkChanges, search: PartitionSearch
) -> tuple[Candidate, Candidate]:
    """The earlier partition of the walk's nodes, and the next, at the same scale and baseline."""
    walk, t, baseline, rng = search.walk, start.t, start.baseline, search.generator(start.t)
    earlier, touched = renumbered(changes.earlier[walk.entities]), changes.touched[walk.entities]
    found = start.candidates.query("stage in ['seed', 'walk']")
    stage = found["stage"][found["description_length"].round(6).idxmin()]

    # The search moves pieces of the earlier clusters: single nodes, where that is affordable.
    pieces = walk.links.singletons()
    if stage == "seed":
        affinity = walk.links
    else:
        if t > 1 and walk.n > MOST_DENSE:
            pieces = renumbered(pair_keys(earlier, search.finest()))
        affinity = next(search.sums(pieces, [t])[0])
    first_labels = np.empty(n_groups(pieces), np.int32)
    first_labels[pieces] = earlier
    proposed = affinity.leiden(baseline, rng, first_labels)[pieces]
    if start.options.is_default:
        proposed = rejoin(walk.links.matrix, proposed, rng)

    labels = _undo_idle_moves(earlier, proposed, touched)
    before = Candidate("earlier", t, baseline, earlier, np.nan)
    return before, before._replace(stage=stage, labels=labels)


def _undo_idle_moves(earlier: Ints, proposed: Ints, touched: Flags) -> Ints:
    """Keep only the changes that a changed link can account for.

    A cluster with no touched member stays whole. In the others, an untouched member stays with
    the cluster's successor, unless the cluster merged or split.
    """
    before, after = (Rows.from_owners(labels, n_groups(labels)) for labels in (earlier, proposed))
    homes = match_groups(before, after).successor.copy()
    idle = (homes < 0) & ~marked(earlier[touched], len(homes))
    homes[idle] = n_groups(proposed) + np.flatnonzero(idle)
    return renumbered(np.where(touched | (homes[earlier] < 0), proposed, homes[earlier]))


def keep_numbers(start: Clusters, clusters: Clusters) -> Clusters:
    """Give each successor its predecessor's number, and the others numbers after all of those."""
    earlier = start.as_groups.group_attributes["cluster"].to_numpy()
    successor = successors(start.as_groups, clusters.as_groups).successor
    numbers = np.full(len(clusters.nesting.parents), -1)  # the groups above clusters come last
    numbers[successor[successor >= 0]] = earlier[successor >= 0]
    new = numbers < 0
    numbers[new] = earlier.max(initial=-1) + 1 + np.arange(np.count_nonzero(new))
    order = np.argsort(numbers)
    return replace(clusters, nesting=clusters.nesting.take(order), numbers=numbers[order])
