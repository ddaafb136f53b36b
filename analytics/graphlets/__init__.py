"""Azari and Airoldi's Graphlets: a weighted network as a sum of overlapping weighted groups."""

from .accuracy import expected_accuracy
from .decomposition import graphlets
from .result import Graphlets

__all__ = ["Graphlets", "expected_accuracy", "graphlets"]
