"""What kind of network this is, and how it differs from random ones."""

from .measuring import profile
from .result import Profile

__all__ = ["Profile", "profile"]
