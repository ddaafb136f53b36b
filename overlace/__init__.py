"""Overlapping communities at every level, and the people who bridge them, kept in Neo4j.

The public names are listed in `__init__.pyi` and imported on first use, to start quickly.
"""

import lazy_loader

__getattr__, __dir__, __all__ = lazy_loader.attach_stub(__name__, __file__)
__version__ = "0.3.0"
