"""Clusters that go on from earlier ones, and change only where links did."""

from __future__ import annotations

import numpy as np

from .._util.arrays import Flags, Ints, Rows, marked, pair_keys
from ..comparison.successors import match_groups
from ..partitions.matrix import n_groups, renumbered
from .clusters import Clusters
from .search import Candidate, PartitionSearch, rejoin
from .tree import MOST_DENSE

__all__ = ["continue_from"]


def continue_from(
    start: Clusters, places: Ints, touched: Flags, search: PartitionSearch
) -> tuple[Candidate, Candidate]:
    """The earlier partition of the walk's nodes, and the next, at the same scale and baseline.

    `places` has the earlier entities' positions now, and `touched` those whose links changed.
    """
    walk, t, baseline, rng = search.walk, start.t, start.baseline, search.generator(start.t)
    earlier = start.n_clusters + np.arange(len(touched) + len(places))  # a newcomer starts alone
    earlier[places] = start.nesting.leaves
    earlier, touched = renumbered(earlier[walk.entities]), touched[walk.entities]
    found = start.candidates.query("stage in ['seed', 'walk']")
    stage = found["stage"][found["description_length"].idxmin()]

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
