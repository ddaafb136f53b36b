"""Bare pointers and bit sets, for the search's kernels.

The search passes some thirty arrays from function to function, millions of times a second. As
arrays they take seven words each and check every index for its sign; as pointers they take one.
A bit set is a pointer to 64-bit words, and its length in words is called its `width`.
"""

from __future__ import annotations

from collections.abc import Callable
from typing import Any

import numpy as np
from numba import types
from numba.extending import intrinsic

from ..arrays import Words
from ..jit import inner, lowest_bit

__all__ = ["EMPTY", "ONE", "at", "bit", "clear", "first", "flip", "has", "pointers"]

EMPTY = np.uint64(0)
ONE = np.uint64(1)


def _pointers(_: Any, arrays: Any) -> Any:
    kinds = [types.CPointer(array.dtype) for array in arrays]
    result = types.BaseTuple.from_types(kinds, arrays.instance_class)

    def emit(context: Any, builder: Any, _: Any, values: Any) -> Any:
        data = [
            context.make_array(array)(context, builder, builder.extract_value(values[0], i)).data
            for i, array in enumerate(arrays)
        ]
        return context.make_tuple(builder, result, data)

    return result(arrays), emit


def _at(_: Any, pointer: Any, offset: Any) -> Any:
    def emit(_: Any, builder: Any, __: Any, values: Any) -> Any:
        return builder.gep(values[0], [values[1]])

    return pointer(pointer, types.int64), emit


#: Within kernels: a named tuple of contiguous arrays, with a pointer in place of each.
pointers: Callable[[Any], Any] = intrinsic(_pointers)
#: Within kernels: the pointer that lies `offset` items further on.
at: Callable[[Any, Any], Any] = intrinsic(_at)


@inner
def bit(place: int) -> np.uint64:
    """The bit of `place` within its word."""
    return ONE << np.uint64(place & 63)


@inner
def has(bits: Words, place: int) -> bool:
    return bits[place >> 6] & bit(place) != EMPTY


@inner
def flip(bits: Words, place: int) -> None:
    bits[place >> 6] ^= bit(place)


@inner
def clear(bits: Words, width: int) -> None:
    for word in range(width):
        bits[word] = EMPTY


@inner
def first(bits: Words, width: int) -> int:
    """The lowest place in the set, or -1."""
    for word in range(width):
        if bits[word]:
            return 64 * word + lowest_bit(bits[word])
    return -1
