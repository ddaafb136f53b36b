"""Communities, and affiliations chosen by evidence: one search by description length."""

from .api import communities
from .result import Communities

__all__ = ["Communities", "communities"]
