"""Communities, and affiliations chosen by evidence: one search by description length."""

from .api import communities
from .result import Communities, Level

__all__ = ["Communities", "Level", "communities"]
