"""Affiliations: for every link, the maximal k-plex of least conductance that holds it."""

from .api import Affiliations, affiliations

__all__ = ["Affiliations", "affiliations"]
