"""The one conversion of NumPy's, pandas' and the Neo4j driver's values to Python's own."""

from collections.abc import Callable
from typing import Any

_EXACT = {type(None), bool, int, str}


def plain(value: Any, convert: Callable[[Any], Any] | None = None) -> Any:
    """A value made of dicts, lists and Python's scalars. Tuples, sets and arrays become lists.

    `convert` is given every item that is no container, None, bool, int or text.

    >>> import numpy as np
    >>> plain({"sizes": np.arange(2), "tags": {"b", "a"}, "share": np.float32(0.5)}, str)
    {'sizes': [0, 1], 'tags': ['a', 'b'], 'share': '0.5'}
    """
    if hasattr(value, "tolist"):
        value = value.tolist()
    elif hasattr(value, "to_native"):
        value = value.to_native()
    if type(value) in _EXACT:
        return value
    if isinstance(value, dict):
        return {key: plain(item, convert) for key, item in value.items()}
    if isinstance(value, set | frozenset):
        value = sorted(value, key=repr)
    if type(value) in (list, tuple):
        return [item if type(item) in _EXACT else plain(item, convert) for item in value]
    return convert(value) if convert else value
