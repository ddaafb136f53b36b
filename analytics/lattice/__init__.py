"""Concept lattices of two-mode networks."""

from .api import lattice
from .result import Concept, Lattice

__all__ = ["Concept", "Lattice", "lattice"]
