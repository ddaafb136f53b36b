"""All concepts and their covers, from the top down.

The rows of the table are called objects and its columns attributes. They are entities and groups,
or the other way round where that is quicker.
"""

from __future__ import annotations

import numpy as np

from .._util.arrays import Rows, hash_words, marked
from .._util.progress import progress
from ..core.errors import LimitError, option
from ..hierarchy.containment import grow
from .expansion import DONE, FOUND, INDEXED, STEPS, Objects, Store, expand
from .table import Concepts, Side, totals

__all__ = ["concepts_from_top", "lower_covers"]

BYTES_PER_CONCEPT = 512  # the memory allowed for each concept that is allowed,
LEAST_BYTES = 1 << 30  # or this in all
# What a finished lattice needs at its peak, with a quarter more for arrays that have just grown.
ITEM_BYTES, STEP_BYTES, CONCEPT_BYTES = 5, 36, 120


def concepts_from_top(objects: Side, n_attributes: int, least: int, most: int) -> Concepts:
    """The concepts whose extents weigh `least` or more, or LimitError if they pass `most`."""
    n = objects.rows.n_rows
    top = Rows(np.array([0, n] if n else [0]), np.arange(n, dtype=np.int32))
    search = _Search(objects, n_attributes, top, most)
    search.expand(least)
    found = search.concepts()
    found = found if least else _with_bottom(found, n_attributes)
    search.check(found.extents.n_rows)
    return found


def lower_covers(objects: Side, n_attributes: int, extents: Rows, most: int) -> Concepts:
    """The concepts of these distinct, non-empty extents, and then at least all that they cover."""
    search = _Search(objects, n_attributes, extents, most)
    search.expand(0, stop=extents.n_rows)
    search.expand(len(objects.classes) + 1)  # no extent is this large, so this only adds intents
    return _with_bottom(search.concepts(), n_attributes)


def _with_bottom(found: Concepts, n_attributes: int) -> Concepts:
    """Add the empty extent, unless some object has every attribute."""
    extents, intents, lower, upper = found
    if (intents.sizes() == n_attributes).any():
        return found
    lowest = np.flatnonzero(~marked(upper, extents.n_rows))
    return Concepts(
        Rows(np.append(extents.offsets, len(extents.items)), extents.items),
        Rows(
            np.append(intents.offsets, len(intents.items) + n_attributes),
            np.append(intents.items, np.arange(n_attributes, dtype=np.int32)),
        ),
        np.append(lower, np.full(len(lowest), extents.n_rows, np.int32)),
        np.append(upper, lowest.astype(np.int32)),
    )


class _Search:
    """Runs the kernel, and between calls makes room and checks the limits."""

    def __init__(self, objects: Side, n_attributes: int, first: Rows, most: int) -> None:
        n = objects.rows.n_rows
        bits = len(objects.classes).bit_length()
        prints = hash_words(np.arange(2 * n)).reshape(n, 2)
        prints[:, 1] = (prints[:, 1] << 2 * bits) + (objects.weights + (1 << bits)).astype(
            np.uint64
        )
        spare = n_attributes + 1  # the last stands for all that only a hub has
        self.table = Objects(
            *objects.rows,
            bits=bits,
            prints=prints,
            tallies=np.zeros((spare, 2), np.uint64),
            touched=np.empty(spare, np.int32),
            cursors=np.zeros(spare, np.int64),
        )
        self.most, self.most_bytes = most, max(LEAST_BYTES, most * BYTES_PER_CONCEPT)
        self.store = Store(
            counts=np.array([0, first.n_rows, 0, 0]),
            prints=np.column_stack([totals(first, word.copy()) for word in prints.T]),
            latest=np.zeros(first.n_rows, np.int64),
            extent_offsets=first.offsets.copy(),
            intent_offsets=np.zeros(1, np.int64),
            extents=first.items.copy(),
            intents=np.empty(0, np.int32),
            steps=np.empty((0, 3), np.int32),
            slots=np.empty(0, np.int32),
        )

    def expand(self, least: int, stop: int = 1 << 62) -> None:
        counts = self.store.counts
        with progress("Building the lattice"):
            while counts[DONE] < min(stop, counts[FOUND]):
                self._make_room()
                expand(self.table, self.store, least, stop)

    def check(self, n_concepts: int, n_bytes: int = 0) -> None:
        if n_concepts > self.most or n_bytes > self.most_bytes:
            excess = (
                f"has more than {self.most:,} concepts"
                if n_concepts > self.most
                else f"needs more than {self.most_bytes / 2**30:.1f} GB"
            )
            raise LimitError(
                f"The lattice {excess}. Set {option('min_support')}, choose entities or groups, "
                f"take only the labelled concepts ({option('kind', 'labelled')}), or in Python "
                "raise max_concepts."
            )

    def _make_room(self) -> None:
        """Leave room for the most that one concept can add."""
        store, room = self.store, len(self.table.touched)
        done, found, steps, _ = store.counts.tolist()
        objects, attributes = store.extent_offsets[found], store.intent_offsets[done]
        n_bytes = ITEM_BYTES * (objects + attributes) + STEP_BYTES * steps + CONCEPT_BYTES * found
        self.check(found, n_bytes)
        grow(store.prints, found, room)
        grow(store.latest, found, room)
        grow(store.extent_offsets, found + 1, room)
        grow(store.intent_offsets, done + 1, room)
        grow(store.extents, objects, len(self.table.items))
        grow(store.intents, attributes, room)
        grow(store.steps, steps, room)
        if 2 * (found + room) > len(store.slots):
            slots = np.full(1 << (4 * (found + room)).bit_length(), -1, np.int32)
            self.store, store.counts[INDEXED] = store._replace(slots=slots), 0

    def concepts(self) -> Concepts:
        store, end = self.store, self.store.counts[FOUND] + 1
        extents = Rows(store.extent_offsets[:end], store.extents[: store.extent_offsets[end - 1]])
        intents = Rows(store.intent_offsets[:end], store.intents[: store.intent_offsets[end - 1]])
        lower, upper, gains = store.steps[: store.counts[STEPS]].T
        sizes = intents.sizes().astype(np.int32)
        covers = sizes[lower] == sizes[upper] + gains
        return Concepts(extents, intents, lower[covers], upper[covers])
