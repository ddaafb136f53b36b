"""Random networks, to compare a real one with. Entities are numbered from 0.

In every model, `n` is the number of entities, and the same `seed` gives the same network.

>>> ol.generate.erdos_renyi(1000, m=5000, seed=1)
<Network: 1,000 entities, 5,000 links>
"""

from .analytics.generators.classic import (
    curveball,
    erdos_renyi,
    forest_fire,
    preferential_attachment,
    rewired,
    watts_strogatz,
)
from .analytics.generators.inner_products import Embedding, dirichlet, fit_vectors, inner_product
from .analytics.generators.kernels import KernelNetwork, grow, kernel
from .analytics.generators.spatial import (
    greedy_route,
    greedy_routes,
    kleinberg_grid,
    router_hierarchy,
)

__all__ = [
    "Embedding",
    "KernelNetwork",
    "curveball",
    "dirichlet",
    "erdos_renyi",
    "fit_vectors",
    "forest_fire",
    "greedy_route",
    "greedy_routes",
    "grow",
    "inner_product",
    "kernel",
    "kleinberg_grid",
    "preferential_attachment",
    "rewired",
    "router_hierarchy",
    "watts_strogatz",
]
