"""Affiliations: for every link, the maximal k-plex of least conductance that holds it."""

from .finding import DEFAULT_BUDGET, affiliations
from .result import Affiliations

__all__ = ["DEFAULT_BUDGET", "Affiliations", "affiliations"]
