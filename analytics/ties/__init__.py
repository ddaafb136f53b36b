"""What ties entities together: kinds of link and shared things, as links that can be searched."""

from .reasons import reason_names, reasons
from .result import Ties, ties_of

__all__ = ["Ties", "reason_names", "reasons", "ties_of"]
