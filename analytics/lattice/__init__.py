"""Concept lattices of two-mode networks."""

from .build import lattice
from .concept import Concept
from .result import Lattice

__all__ = ["Concept", "Lattice", "lattice"]
