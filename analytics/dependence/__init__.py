"""Dependence between entities under a random walk, and the clusters that it defines.

H. Park and K. Lee, "Dependence clustering, a method revealing community structure with group
dependence", Knowledge-Based Systems 60 (2014), 58-72. docs/methods/dependence.md tells which
parts are theirs and which are Overlace's own.
"""

from .clustering import Sweep, dependence_clusters, dependence_sweep
from .clusters import Clusters
from .scores import Dependence, dependence, group_dependence

__all__ = [
    "Clusters",
    "Dependence",
    "Sweep",
    "dependence",
    "dependence_clusters",
    "dependence_sweep",
    "group_dependence",
]
