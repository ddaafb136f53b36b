"""Bare pointers and bit sets, for the search's kernels.

The search passes some thirty arrays from function to function, millions of times a second. As
arrays they take seven words each and check every index for its sign; as pointers they take one.
A bit set is a pointer to `width` 64-bit words.
"""

from collections.abc import Callable
from typing import Any

import numpy as np
from llvmlite import ir
from numba import types
from numba.extending import intrinsic

from ..._util.arrays import Words
from ..._util.jit import count_bits, inlined, lowest_bit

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


def _short_range(_: Any, end: Any) -> Any:
    def emit(context: Any, builder: Any, signature: Any, values: Any) -> Any:
        builder.function.attributes.add("optsize")
        return context.get_function(range, signature)(builder, values)

    return types.range_state64_type(types.int64), emit


def _gather_bits(_: Any, word: Any, mask: Any) -> Any:
    def emit(context: Any, builder: Any, signature: Any, values: Any) -> Any:
        if "+bmi2" not in context.codegen().magic_tuple()[2]:
            return context.compile_internal(builder, _gather_bits_one_by_one, signature, values)
        kind = ir.FunctionType(values[0].type, [values[0].type] * 2)
        return builder.call(
            builder.module.declare_intrinsic("llvm.x86.bmi.pext.64", (), kind), values
        )

    return types.uint64(types.uint64, types.uint64), emit


def _gather_bits_one_by_one(word: np.uint64, mask: np.uint64) -> np.uint64:
    gathered, word = EMPTY, word & mask
    while word:
        gathered |= ONE << np.uint64(count_bits(mask & ~word & (word - ONE)))
        word &= word - ONE
    return gathered


#: Within kernels: the bits of a word that a mask marks, moved together at the low end.
gather_bits: Callable[[Any, Any], np.uint64] = intrinsic(_gather_bits)
#: Within kernels: a named tuple of contiguous arrays, with a pointer in place of each.
pointers: Callable[[Any], Any] = intrinsic(_pointers)
#: Within kernels: the pointer that lies `offset` items further on.
at: Callable[[Any, Any], Any] = intrinsic(_at)
#: Within kernels: `range(end)`, and the function that calls it has no loop unrolled or vectorised.
#: Most sets are a word or two long, so that would only slow the search, and its compiling more.
short_range: Callable[[int], range] = intrinsic(_short_range)


@inlined
def has(bits: Words, place: int) -> bool:
    return (bits[place >> 6] >> np.uint64(place & 63)) & ONE != EMPTY


@inlined
def flip(bits: Words, place: int) -> None:
    bits[place >> 6] ^= ONE << np.uint64(place & 63)


@inlined
def below(end: int, word: int) -> np.uint64:
    """One word of the set of all places below `end`."""
    count = end - 64 * word
    return ~EMPTY if count >= 64 else (ONE << np.uint64(max(count, 0))) - ONE


@inlined
def keep(bits: Words, other: Words, width: int) -> None:
    for word in short_range(width):
        bits[word] &= other[word]


@inlined
def drop(bits: Words, other: Words, width: int) -> None:
    for word in short_range(width):
        bits[word] &= ~other[word]


@inlined
def count_common(bits: Words, other: Words, width: int) -> int:
    count = 0
    for word in short_range(width):
        count += count_bits(bits[word] & other[word])
    return count


@inlined
def first(bits: Words, width: int) -> int:
    """The lowest place in the set, or -1. A search that stopped early would be mispredicted."""
    place = -1
    for step in short_range(width):
        word = width - 1 - step
        place = 64 * word + lowest_bit(bits[word]) if bits[word] else place
    return place


@inlined
def find(bits: Words, other: Words, shared: bool, width: int) -> int:
    """A place of `bits` that is in `other` or, unless `shared`, that is not; or else -1."""
    place = -1
    for word in short_range(width):
        found = bits[word] & (other[word] if shared else ~other[word])
        place = 64 * word + lowest_bit(found) if found else place
    return place


@inlined
def extract(bits: Words, mask: Words, width: int) -> np.uint64:
    """The set as one word, with a bit for each place of `mask`. That has at most 64."""
    word, count = EMPTY, 0
    for each in short_range(width):
        word |= gather_bits(bits[each], mask[each]) << np.uint64(count & 63)
        count += count_bits(mask[each])
    return word
