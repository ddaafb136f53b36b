"""Azari and Airoldi's Graphlets: a weighted network as a sum of overlapping weighted groups."""

from .result import Graphlets, expected_accuracy, graphlets

__all__ = ["Graphlets", "expected_accuracy", "graphlets"]
