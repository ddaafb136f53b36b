"""The quick measures by which a network is compared with a model's samples."""

from __future__ import annotations

from typing import Any

import numpy as np

from .._util.arrays import Floats, Ints
from ..core.network import Network
from ..core.triangles import entity_triangles

__all__ = ["assortativity", "clustering", "local_measures"]


def clustering(degrees: Ints, at_entity: Ints) -> Floats:
    """The share of each entity's pairs of neighbours that are linked; 0 below degree 2."""
    return at_entity / np.maximum(degrees * (degrees - 1) // 2, 1)


def assortativity(network: Network) -> float | None:
    """The correlation of the degrees at a link's two ends, or None where they do not vary."""
    ends = network.degrees[np.array([network.sources, network.targets])]
    if not ends.size or ends.min() == ends.max():
        return None
    first, second = centred = ends - ends.mean()
    return float((first * second).mean() / (centred**2).mean())


def local_measures(network: Network, at_entity: Ints | None = None) -> dict[str, Any]:
    """The flat summary of these measures. `at_entity` is `entity_triangles`, if known."""
    at_entity = entity_triangles(network) if at_entity is None else at_entity
    degrees, entities = network.degrees, max(network.n_entities, 1)
    wedges = int((degrees * (degrees - 1) // 2).sum())
    sizes = np.bincount(network.components)
    return {
        "entities": network.n_entities,
        "links": network.n_links,
        "mean_degree": 2 * network.n_links / entities,
        "max_degree": int(degrees.max(initial=0)),
        "isolated_share": int((degrees == 0).sum()) / entities,
        "triangles": int(at_entity.sum()) // 3,
        "transitivity": int(at_entity.sum()) / max(wedges, 1),
        "mean_clustering": float(clustering(degrees, at_entity).sum()) / entities,
        "assortativity": assortativity(network),
        "degree_product_sum": int((degrees[network.sources] * degrees[network.targets]).sum()),
        "components": len(sizes),
        "giant_size": int(sizes.max(initial=0)),
        "giant_share": int(sizes.max(initial=0)) / entities,
    }
