"""How the clusters change with the scale."""

from __future__ import annotations

from collections.abc import Iterable
from dataclasses import dataclass

import numpy as np
import pandas as pd

from .._util.progress import progress
from ..comparison.known import Known, known_sets
from ..core.errors import InputError
from ..core.network import Network, one_mode
from ..core.result import Result, counted
from ..partitions.matrix import agreement
from .clustering import check_options, cluster, search_on
from .clusters import Clusters, Options
from .search import SCALES
from .walk import check_scale

__all__ = ["Sweep", "dependence_sweep"]


@dataclass(frozen=True, eq=False, repr=False, kw_only=True)
class Sweep(Result):
    """A network's clusters at each of several scales, as `dependence_sweep` finds them.

    Attributes
    ----------
    clusterings : tuple of Clusters
        One for each scale, in rising order.
    network, known
        As they were given.
    """

    _kind = "clusters"

    network: Network
    clusterings: tuple[Clusters, ...]
    known: Known | None = None

    @property
    def best(self) -> Clusters:
        """The clustering of least description length; of equals, the one with the smallest t."""
        return min(self.clusterings, key=lambda clusters: clusters.description_length)

    @property
    def labels(self) -> pd.DataFrame:
        """Each entity's cluster, by id, with a column for each t."""
        return pd.DataFrame({clusters.t: clusters.labels for clusters in self.clusterings})

    def at(self, t: int) -> Clusters:
        """The clustering at `t`, one of the scales that were tried."""
        scales = {clusters.t: clusters for clusters in self.clusterings}
        if t not in scales:
            raise InputError(f"This sweep has no t = {t!r}. It has {', '.join(map(str, scales))}.")
        return scales[t]

    def to_frame(self) -> pd.DataFrame:
        """A row for each scale: t, clusters, largest, q, description_length and ari_previous.

        The last compares with the row before. With known groups there are also groups, nmi and ari.
        """
        rows, previous = [], None
        for clusters in self.clusterings:
            labels = clusters.nesting.leaves
            row = {
                "t": clusters.t,
                "clusters": clusters.n_clusters,
                "largest": np.bincount(labels).max(initial=0),
                "q": clusters.q,
                "description_length": clusters.description_length,
                "ari_previous": np.nan if previous is None else agreement(previous, labels)[1],
            }
            if self.known is not None:
                row |= clusters.compare(self.known)[["groups", "nmi", "ari"]].to_dict("records")[0]
            rows.append(row)
            previous = labels
        return pd.DataFrame(rows)

    def __repr__(self) -> str:
        first, last = (
            f"{counted(clusters.n_clusters, 'cluster')} at t = {clusters.t}"
            for clusters in (self.clusterings[0], self.clusterings[-1])
        )
        span = first if first == last else f"from {first} to {last}"
        return f"<Sweep: {span}; least description length at t = {self.best.t}>"


def dependence_sweep(
    network: Network,
    *,
    t: Iterable[int] = SCALES,
    known: Known | None = None,
    baseline: float = 1.0,
    method: str = "leiden",
    lazy: float | None = None,
    min_gain: float = 0.0,
    seed: int = 0,
) -> Sweep:
    """What `dependence_clusters` gives for a `network` at each scale of `t`: a table and a figure.

    `baseline`, `method`, `lazy`, `min_gain` and `seed` are as there, and the same at every scale.
    Each scale is compared with any `known` groups: an attribute's name, or a Series or mapping from
    entity to group.

    Examples
    --------
    >>> ring = ol.read([(entity, (entity + 1) % 24) for entity in range(24)])
    >>> dependence_sweep(ring, t=[1, 15]).to_frame()["clusters"].tolist()
    [5, 3]
    """
    network = one_mode(network, "dependence_sweep")
    scales = sorted({check_scale(steps) for steps in t}) if isinstance(t, Iterable) else []
    if not scales:
        raise InputError(f"t must list the scales to try, such as [1, 2, 4], not {t!r}.")
    options = check_options(Options(None, baseline, method, lazy, min_gain, seed))
    if known is not None:
        known_sets(network, known)  # so that a misspelt attribute is refused before the work
    search, clusterings = search_on(network, options), []
    with progress("Sweeping over scales", len(scales)) as advance:
        for steps in scales:
            clusterings.append(cluster(network, search, options._replace(t=steps)))
            advance(1)
    return Sweep(network=network, clusterings=tuple(clusterings), known=known)
