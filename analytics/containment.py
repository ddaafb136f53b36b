"""The order of inclusion among sets, held as ascending rows. Importing this imports numba."""

from __future__ import annotations

import numpy as np
import pyarrow as pa

from .arrays import Flags, Ints, Rows, Words, inverse, offsets_of
from .errors import LimitError
from .jit import inner, kernel
from .naming import mixed
from .progress import progress

__all__ = ["STEPS_A_CALL", "as_binary", "distinct_rows", "first_at_least", "nearest", "supersets"]

STEPS_A_CALL = 1 << 22  # kernels return to Python this often, for the progress bar and Ctrl-C
MOST_PAIRS = 500_000_000


def as_binary(rows: Rows) -> pa.Array:
    """Each row as one string of bytes, which Arrow compares as it would the rows."""
    buffers = [None, pa.py_buffer(4 * rows.offsets), pa.py_buffer(rows.items.astype(">i4"))]
    return pa.Array.from_buffers(pa.large_binary(), rows.n_rows, buffers)


def distinct_rows(rows: Rows) -> tuple[Rows, Ints]:
    """The distinct rows, longest first, and the place among them of each row given."""
    encoded = as_binary(rows).dictionary_encode()
    codes = encoded.indices.to_numpy()
    examples = np.empty(len(encoded.dictionary), np.int64)
    examples[codes] = np.arange(rows.n_rows)
    order = np.argsort(-rows.sizes()[examples], kind="stable")
    return rows.take(examples[order]), inverse(order)[codes]


def supersets(sets: Rows, n_items: int, *, one_each: bool = False) -> Rows:
    """For each of distinct sets, longest first, the others that hold it. The empty set gets none.

    A set is compared only with the longer sets that hold its rarest item.
    """
    holders = sets.transposed(n_items)
    bits = np.uint64(1) << (mixed(np.arange(n_items)) & np.uint64(63))
    sizes = np.zeros(sets.n_rows, np.int64)
    found = np.empty(sets.n_rows + STEPS_A_CALL, np.int32)
    filled = sets.offsets[:-1][sets.sizes() > 0]
    sketches = np.bitwise_or.reduceat(bits[sets.items], filled)
    parts, done, total = [found[:0]], 0, 0
    with progress("Finding the hierarchy", len(filled)) as advance:
        while done < len(filled):
            stop, count = _find_supersets(sets, holders, sketches, one_each, done, sizes, found)
            parts.append(found[:count].copy())
            advance(stop - done)
            done, total = stop, total + count
            if total > MOST_PAIRS:
                raise LimitError(
                    f"The hierarchy has more than {MOST_PAIRS:,} ordered pairs. "
                    "Choose some of the entities or groups."
                )
    return Rows(offsets_of(sizes), np.concatenate(parts))


@kernel
def _find_supersets(
    sets: Rows, holders: Rows, sketches: Words, one_each: bool, start: int, sizes: Ints, found: Ints
) -> tuple[int, int]:
    """Fill `found` from set `start` on. Returns the set to go on from, and the number found."""
    count = steps = 0
    for small in range(start, len(sketches)):
        if steps > STEPS_A_CALL:
            return small, count
        size = sets.offsets[small + 1] - sets.offsets[small]
        first, last = 0, len(sketches) + 1
        for place in range(sets.offsets[small], sets.offsets[small + 1]):
            item = sets.items[place]
            if holders.offsets[item + 1] - holders.offsets[item] < last - first:
                first, last = holders.offsets[item], holders.offsets[item + 1]
        for place in range(first, last):
            large = holders.items[place]
            if sets.offsets[large + 1] - sets.offsets[large] <= size:
                break
            steps += 1
            # A sketch has a bit for each item, so a subset's bits are among its superset's.
            if not sketches[small] & ~sketches[large] and _holds(sets, large, small):
                found[count] = large
                count += 1
                sizes[small] += 1
                if one_each:
                    break
    return len(sketches), count


@inner
def _holds(sets: Rows, large: int, small: int) -> bool:
    low, end = sets.offsets[large], sets.offsets[large + 1]
    for place in range(sets.offsets[small], sets.offsets[small + 1]):
        low = first_at_least(sets.items, low, end, sets.items[place])
        if low == end or sets.items[low] != sets.items[place]:
            return False
    return True


@inner
def first_at_least(items: Ints, low: int, high: int, item: int) -> int:
    """Where `item` is or belongs in the ascending `items[low:high]`."""
    while low < high:
        middle = (low + high) >> 1
        if items[middle] < item:
            low = middle + 1
        else:
            high = middle
    return low


def nearest(larger: Rows) -> tuple[Ints, Ints]:
    """The pairs (set, superset) of `supersets` that have no third set between them."""
    direct = np.zeros(len(larger.items), bool)
    reached = np.full(larger.n_rows, -1, np.int32)
    done = 0
    while done < larger.n_rows:
        done = _mark_nearest(larger, done, reached, direct)
    return larger.owners()[direct], larger.items[direct]


@kernel
def _mark_nearest(larger: Rows, start: int, reached: Ints, direct: Flags) -> int:
    steps = 0
    for small in range(start, len(reached)):
        if steps > STEPS_A_CALL:
            return small
        # Shortest first: whatever lies between two sets has been seen before the longer one.
        for place in range(larger.offsets[small + 1] - 1, larger.offsets[small] - 1, -1):
            large = larger.items[place]
            if reached[large] != small:
                direct[place] = True
                for beyond in range(larger.offsets[large], larger.offsets[large + 1]):
                    reached[larger.items[beyond]] = small
                    steps += 1
    return len(reached)
