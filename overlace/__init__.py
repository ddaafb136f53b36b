"""Overlapping groups, their hierarchy and the people who bridge them, kept in Neo4j.

The public names are listed in `__init__.pyi` and imported on first use, to start quickly.
"""

from typing import Any

import lazy_loader

from .analytics.result import Result

__getattr__, __dir__, __all__ = lazy_loader.attach_stub(__name__, __file__)
__version__ = "0.1.0"


def _draw(result: Result, *arguments: Any, **options: Any) -> Any:
    from .figures import draw

    return draw(result, *arguments, **options)


Result.painter = _draw
