"""Array types shared by every method, and a table of ragged rows that kernels can take."""

from __future__ import annotations

import gc
from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager
from itertools import pairwise
from typing import TYPE_CHECKING, Any, NamedTuple, cast

import numpy as np
import pyarrow as pa
from numpy.typing import NDArray

if TYPE_CHECKING:
    from scipy.sparse import csr_array

Ints = NDArray[np.signedinteger[Any]]
Floats = NDArray[np.float64]
Flags = NDArray[np.bool_]
Words = NDArray[np.uint64]

# numba compiles a function again for each constant or narrower type that it is given. This cast
# keeps that to once.
as_int = cast(Callable[[Any], int], np.int64)


def pair_keys(first: Ints, second: Ints) -> Ints:
    """One int64 for each pair of positions, which sorts as the pairs do."""
    return (first.astype(np.int64) << 32) | second


def unpack_pairs(keys: Ints) -> tuple[Ints, Ints]:
    """The two positions in each of `pair_keys`."""
    return (keys >> 32).astype(np.int32), keys.astype(np.int32)


def link_keys(first: Ints, second: Ints) -> Ints:
    """`pair_keys` of links whose ends come in either order."""
    return pair_keys(np.minimum(first, second), np.maximum(first, second))


def distinct(keys: Ints) -> Ints:
    """The keys without repeats, ascending. It sorts them in place, far quicker than `np.unique`."""
    keys.sort()
    return keys[np.diff(keys, prepend=-1) != 0]


def marked(positions: Ints, n: int) -> Flags:
    """A mask over n positions that marks these."""
    return np.bincount(positions, minlength=n) > 0


def take_or_missing(values: Ints, places: Ints) -> Ints:
    """`values[places]`, with -1 where the place is -1."""
    return np.append(values, values.dtype.type(-1))[places]


def offsets_of(sizes: Ints | Flags) -> Ints:
    """Where each of consecutive rows of these sizes starts, and where the last one ends."""
    offsets = np.zeros(len(sizes) + 1, np.int64)
    np.cumsum(sizes, out=offsets[1:])
    return offsets


def inverse(order: Ints) -> Ints:
    """The place of each position in the permutation `order`."""
    places = np.empty(len(order), np.int32)
    places[order] = np.arange(len(order), dtype=np.int32)
    return places


def stable_order(keys: Ints) -> Ints:
    """The stable `argsort` of keys that fit in 32 bits. A plain sort of pairs is much quicker."""
    return unpack_pairs(np.sort(pair_keys(keys, np.arange(len(keys)))))[1]


def shared_ranks(values: Ints | Floats) -> Ints:
    """1 for the greatest value. Equal values have equal ranks, as in 1, 1, 3."""
    return len(values) + 1 - np.searchsorted(np.sort(values), values, "right")


def hash_words(values: Ints | Words) -> Words:
    """A word for each number that looks random and never changes: SplitMix64's output step."""
    words = values.astype(np.uint64) + np.uint64(0x9E3779B97F4A7C15)
    for shift, factor in ((30, 0xBF58476D1CE4E5B9), (27, 0x94D049BB133111EB)):
        words ^= words >> np.uint64(shift)
        words *= np.uint64(factor)
    return words ^ (words >> np.uint64(31))


def row_sums(offsets: Ints, words: Words) -> Words:
    """The sum of each row's words, modulo 2**64."""
    running = np.zeros(len(words) + 1, np.uint64)
    np.cumsum(words, out=running[1:])
    return np.diff(running[offsets])


def grow(array: NDArray[Any], used: int, room: int) -> None:
    """Give an array, of which no view exists, at least `room` zeros after the `used` rows.

    A large one grows in place by a quarter, so that it never needs its memory twice over.
    """
    if used + room > len(array):
        length = used + 2 * room + max(used // 4, min(2 * used, 1 << 18))
        array.resize((length, *array.shape[1:]), refcheck=False)


class Rows(NamedTuple):
    """Ragged rows of positions: row i is `items[offsets[i]:offsets[i + 1]]`, ascending.

    `offsets` is int64 and `items` int32 everywhere, so that a kernel compiles once.
    """

    offsets: Ints
    items: Ints

    @staticmethod
    def from_pairs(owners: Ints, items: Ints, n_rows: int) -> Rows:
        """Put each item in its owner's row. The pairs may come in any order."""
        keys = pair_keys(owners, items)
        keys.sort()
        return Rows(offsets_of(np.bincount(owners, minlength=n_rows)), keys.astype(np.int32))

    @staticmethod
    def from_owners(owners: Ints, n_rows: int) -> Rows:
        """Put each position in the row that `owners` gives for it."""
        return Rows.from_pairs(owners, np.arange(len(owners)), n_rows)

    @staticmethod
    def single(items: Ints) -> Rows:
        """One row."""
        return Rows(np.array([0, len(items)]), items.astype(np.int32))

    @staticmethod
    def joined(parts: Sequence[Rows]) -> Rows:
        """The rows of all the parts, in order."""
        sizes = np.concatenate([part.sizes() for part in parts])
        return Rows(offsets_of(sizes), np.concatenate([part.items for part in parts]))

    @property
    def n_rows(self) -> int:
        return len(self.offsets) - 1

    def sizes(self) -> Ints:
        return np.diff(self.offsets)

    def owners(self) -> Ints:
        """The row of each item."""
        return np.repeat(np.arange(self.n_rows, dtype=np.int32), self.sizes())

    def row(self, position: int) -> Ints:
        return self.items[self.offsets[position] : self.offsets[position + 1]]

    def places(self, positions: Ints) -> Ints:
        """Where in `items` the chosen rows lie, one row after another."""
        starts = self.offsets[positions]
        sizes = self.offsets[positions + 1] - starts
        offsets = offsets_of(sizes)
        return np.repeat(starts - offsets[:-1], sizes) + np.arange(offsets[-1])

    def take(self, positions: Ints) -> Rows:
        """The chosen rows, in the order given."""
        sizes = self.offsets[positions + 1] - self.offsets[positions]
        return Rows(offsets_of(sizes), self.items[self.places(positions)])

    def where(self, kept: Flags) -> Rows:
        """The same rows, with only the items that a mask over `items` marks."""
        return Rows(offsets_of(kept)[self.offsets], self.items[kept])

    def transposed(self, n_items: int) -> Rows:
        """For each item, the rows that hold it."""
        return Rows.from_pairs(self.items, self.owners(), n_items)

    def as_binary(self) -> pa.Array:
        """Each row as one string of bytes, which Arrow compares as it would the rows."""
        buffers = [None, pa.py_buffer(4 * self.offsets), pa.py_buffer(self.items.astype(">i4"))]
        return pa.Array.from_buffers(pa.large_binary(), self.n_rows, buffers)

    def distinct(self) -> tuple[Rows, Ints]:
        """The distinct rows, longest first, and the place among them of each row."""
        encoded = self.as_binary().dictionary_encode()
        codes = encoded.indices.to_numpy()
        examples = np.empty(len(encoded.dictionary), np.int64)
        examples[codes] = np.arange(self.n_rows)
        order = np.argsort(-self.sizes()[examples], kind="stable")
        return self.take(examples[order]), inverse(order)[codes]

    def to_scipy(self, n_items: int) -> csr_array:
        """The rows as a sparse matrix of ones."""
        from scipy.sparse import csr_array

        small = len(self.items) < 2**31  # SciPy is quicker with 32-bit indexes
        offsets = self.offsets.astype(np.int32 if small else np.int64)
        parts = np.ones(len(self.items)), self.items.copy(), offsets
        return csr_array(parts, shape=(self.n_rows, n_items))

    def to_lists(self, labels: Any) -> list[list[Any]]:
        """Each row as a list of its items' labels."""
        flat = np.asarray(labels, dtype=object)[self.items].tolist()
        with paused_collector():
            return [flat[start:end] for start, end in pairwise(self.offsets.tolist())]


NO_ROWS = Rows(np.zeros(1, np.int64), np.zeros(0, np.int32))


@contextmanager
def paused_collector() -> Iterator[None]:
    """For making millions of lists or dicts, which the garbage collector would go over and over."""
    was_enabled = gc.isenabled()
    gc.disable()
    try:
        yield
    finally:
        if was_enabled:
            gc.enable()
