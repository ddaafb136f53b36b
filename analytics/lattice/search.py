"""All concepts and their covers, from the top down.

The rows of the table are called objects and its columns attributes. They are entities and groups,
or the other way round where that is quicker.

For a concept (A, B), each attribute m outside B picks out the objects A_m of A that have it. Every
A_m is an extent, and every lower cover is one of them. One pass over the rows of A sums a
fingerprint for each, so an extent is written out only when it is first met. A_m is a cover just
if its intent is B and the attributes that pick it out: a matter of counts, settled at the end.

A fingerprint is two words, the sum of its objects'. The lowest bits of the second hold the weight
and the count of the objects, and all other bits are random: 88 of them for a million objects, when
the chance that two of ten million extents are taken for one is below 1e-12.
"""

from typing import NamedTuple

import numpy as np

from .._util.arrays import NO_ROWS, Ints, Rows, Words, as_int, grow, hash_words, marked
from .._util.jit import inner, kernel
from .._util.progress import STEPS_PER_CALL, progress
from ..core.errors import LimitError, option
from ..partitions.kernels import first_at_least
from .table import Classes, Concepts, totals

BYTES_PER_CONCEPT = 512  # the memory allowed for each concept that is allowed,
LEAST_BYTES = 1 << 30  # or this in all
# What a finished lattice needs at its peak, with a quarter more for arrays that have just grown.
ITEM_BYTES, STEP_BYTES, CONCEPT_BYTES = 5, 36, 120
HUB_RATIO = 16  # a row this many times longer than the others together is only searched
DONE, FOUND, STEPS, INDEXED = range(4)
WEIGHT, COUNT = range(2)


def concepts_from_top(objects: Classes, n_attributes: int, least: int, most: int) -> Concepts:
    """The concepts whose extents weigh `least` or more, or LimitError if they pass `most`."""
    n = objects.rows.n_rows
    top = Rows.single(np.arange(n)) if n else NO_ROWS
    search = _Expansion(objects, n_attributes, top, most)
    search.expand(least)
    found = search.concepts()
    found = found if least else _with_bottom(found, n_attributes)
    search.check(found.extents.n_rows)
    return found


def lower_covers(objects: Classes, n_attributes: int, extents: Rows, most: int) -> Concepts:
    """The concepts of these distinct, non-empty extents, and then at least all that they cover."""
    search = _Expansion(objects, n_attributes, extents, most)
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
        Rows.joined([intents, Rows.single(np.arange(n_attributes))]),
        np.append(lower, np.full(len(lowest), extents.n_rows, np.int32)),
        np.append(upper, lowest.astype(np.int32)),
    )


class _Expansion:
    """Runs the kernel, and between calls makes room and checks the limits."""

    def __init__(self, objects: Classes, n_attributes: int, first: Rows, most: int) -> None:
        n = objects.rows.n_rows
        bits = len(objects.classes).bit_length()
        prints = hash_words(np.arange(2 * n)).reshape(n, 2)
        count_and_weight = (1 << bits) + objects.weights
        prints[:, 1] = (prints[:, 1] << 2 * bits) + count_and_weight.astype(np.uint64)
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
        self.arena = Arena(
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
        counts = self.arena.counts
        with progress("Building the lattice"):
            while counts[DONE] < min(stop, counts[FOUND]):
                self._make_room()
                _expand(self.table, self.arena, least, stop)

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
        arena, room = self.arena, len(self.table.touched)
        done, found, steps, _ = arena.counts.tolist()
        objects, attributes = arena.extent_offsets[found], arena.intent_offsets[done]
        n_bytes = ITEM_BYTES * (objects + attributes) + STEP_BYTES * steps + CONCEPT_BYTES * found
        self.check(found, n_bytes)
        grow(arena.prints, found, room)
        grow(arena.latest, found, room)
        grow(arena.extent_offsets, found + 1, room)
        grow(arena.intent_offsets, done + 1, room)
        grow(arena.extents, objects, len(self.table.items))
        grow(arena.intents, attributes, room)
        grow(arena.steps, steps, room)
        if 2 * (found + room) > len(arena.slots):
            slots = np.full(1 << (4 * (found + room)).bit_length(), -1, np.int32)
            self.arena, arena.counts[INDEXED] = arena._replace(slots=slots), 0

    def concepts(self) -> Concepts:
        arena, end = self.arena, self.arena.counts[FOUND] + 1
        extents = Rows(arena.extent_offsets[:end], arena.extents[: arena.extent_offsets[end - 1]])
        intents = Rows(arena.intent_offsets[:end], arena.intents[: arena.intent_offsets[end - 1]])
        lower, upper, gains = arena.steps[: arena.counts[STEPS]].T
        sizes = intents.sizes().astype(np.int32)
        covers = sizes[lower] == sizes[upper] + gains
        return Concepts(extents, intents, lower[covers], upper[covers])


class Objects(NamedTuple):
    """The rows of the table, longest first, and room to work on one concept."""

    offsets: Ints
    items: Ints
    bits: int  # the width of a fingerprint's weight, and of its count
    prints: Words  # for each object
    tallies: Words  # for each attribute, the fingerprint of A_m; zero between concepts
    touched: Ints  # the attributes with a tally
    cursors: Ints  # for each attribute, where the next object of a new A_m goes; else zero


class Arena(NamedTuple):
    """What has been found. Concepts are expanded in the order found."""

    counts: Ints  # DONE and FOUND concepts, STEPS, and the concepts INDEXED in `slots`
    prints: Words
    latest: Ints  # for each concept, one more than the latest step that led to it
    extent_offsets: Ints
    intent_offsets: Ints
    extents: Ints
    intents: Ints
    steps: Ints  # rows of (A_m, A, the number of attributes that pick it out)
    slots: Ints  # an open hash table of concepts; -1 is free


@kernel
def _expand(table: Objects, arena: Arena, least: int, stop: int) -> None:
    """Expand concepts up to `stop`. Return early if room may run out, or to allow Ctrl-C."""
    counts, room, work = arena.counts, len(table.touched), 0
    for concept in range(counts[INDEXED], counts[FOUND]):
        arena.slots[_slot(arena, arena.prints, concept)] = concept
    while (
        counts[DONE] < min(stop, counts[FOUND])
        and work < 8 * STEPS_PER_CALL
        and counts[FOUND] + room <= min(len(arena.prints), len(arena.slots) // 2)
        and counts[FOUND] + room < len(arena.extent_offsets)
        and counts[DONE] + room < len(arena.intent_offsets)
        and counts[STEPS] + room <= len(arena.steps)
        and arena.extent_offsets[counts[FOUND]] + len(table.items) <= len(arena.extents)
        and arena.intent_offsets[counts[DONE]] + room <= len(arena.intents)
    ):
        work += _expand_one(table, arena, counts[DONE], least)
        counts[DONE] += 1
    counts[INDEXED] = counts[FOUND]


@inner
def _expand_one(table: Objects, arena: Arena, concept: int, least: int) -> int:
    """Record a concept's intent, and a step to each A_m. Returns a measure of the work done."""
    first, last = arena.extent_offsets[concept], arena.extent_offsets[concept + 1]
    hub = as_int(arena.extents[first])  # the longest row
    second = as_int(arena.extents[min(first + 1, last - 1)])
    others = _length(table, second) * (last - first - 1)  # at least the cells of the other rows
    if 0 < HUB_RATIO * others < _length(table, hub):
        first += 1
    else:
        hub = -1
    count = _tally(table, arena.extents, first, last)
    private = 0
    if hub >= 0:
        private = _tally_hub(table, hub, count)
        count += 1

    first_step, lowest = arena.counts[STEPS], len(table.touched)
    end = arena.intent_offsets[concept]
    for place in range(count):
        attribute = as_int(table.touched[place])
        measures = table.tallies[attribute, 1]
        if measures == arena.prints[concept, 1]:
            arena.intents[end] = attribute  # ascending, as all were met in the first row read
            end += 1
        elif _field(table, measures, WEIGHT) >= least:
            gain = private if attribute == len(table.touched) - 1 else 1
            _step(table, arena, concept, attribute, gain, first_step, hub)
            if table.cursors[attribute]:
                lowest = min(lowest, attribute)
    arena.intent_offsets[concept + 1] = end

    if lowest < len(table.touched):
        _write_extents(table, arena.extents, first, last, lowest)
    for place in range(count):
        attribute = table.touched[place]
        table.cursors[attribute] = 0
        for word in range(2):
            table.tallies[attribute, word] = 0
    return count + others


@inner
def _field(table: Objects, measures: np.uint64, which: int) -> int:
    return int(np.int64(measures)) >> (which * table.bits) & ((1 << table.bits) - 1)


@inner
def _length(table: Objects, row: int) -> int:
    return table.offsets[row + 1] - table.offsets[row]


@inner
def _tally(table: Objects, extents: Ints, first: int, last: int) -> int:
    """Add each object's fingerprint to its attributes. Returns how many were touched."""
    count = 0
    for place in range(first, last):
        row = extents[place]
        word, measures = table.prints[row, 0], table.prints[row, 1]
        # Unsigned indexes spare the test for a negative one.
        for cell in range(np.uint64(table.offsets[row]), np.uint64(table.offsets[row + 1])):
            attribute = np.uint32(table.items[cell])
            tally = table.tallies[attribute]
            before = tally[1]
            tally[0], tally[1] = tally[0] + word, before + measures
            if not before:
                table.touched[count] = attribute
                count += 1
    return count


@inner
def _has(table: Objects, row: int, attribute: int) -> bool:
    """Whether a hub has an attribute. The last one stands for all that only the hub has."""
    end = table.offsets[row + 1]
    place = first_at_least(table.items, table.offsets[row], end, attribute)
    return attribute == len(table.touched) - 1 or (place < end and table.items[place] == attribute)


@inner
def _tally_hub(table: Objects, hub: int, count: int) -> int:
    """Tally a hub for the attributes that others touched. Returns how many only the hub has."""
    table.touched[count] = len(table.touched) - 1
    private = _length(table, hub) + 1
    for place in range(count + 1):
        attribute = table.touched[place]
        if _has(table, hub, attribute):
            private -= 1
            for word in range(2):
                table.tallies[attribute, word] += table.prints[hub, word]
    return private


@inner
def _slot(arena: Arena, prints: Words, row: int) -> int:
    """The slot that holds the concept with this fingerprint, or the free one where it belongs."""
    mask = len(arena.slots) - 1
    slot = int(np.int64(prints[row, 0])) & mask
    while arena.slots[slot] >= 0:
        other = arena.slots[slot]
        if arena.prints[other, 0] == prints[row, 0] and arena.prints[other, 1] == prints[row, 1]:
            break
        slot = (slot + 1) & mask
    return slot


@inner
def _step(
    table: Objects, arena: Arena, upper: int, attribute: int, gain: int, first_step: int, hub: int
) -> None:
    """Count an attribute towards the step to its A_m, and reserve that extent if it is new."""
    slot = _slot(arena, table.tallies, attribute)
    lower = int(arena.slots[slot])
    if lower < 0:
        lower = arena.slots[slot] = arena.counts[FOUND]
        arena.counts[FOUND] += 1
        for word in range(2):
            arena.prints[lower, word] = table.tallies[attribute, word]
        start = arena.extent_offsets[lower]
        arena.extent_offsets[lower + 1] = start + _field(table, table.tallies[attribute, 1], COUNT)
        if hub >= 0 and _has(table, hub, attribute):
            arena.extents[start] = hub
            start += 1
        table.cursors[attribute] = start
    if arena.latest[lower] <= first_step:
        step = arena.counts[STEPS]
        arena.steps[step, 0], arena.steps[step, 1] = lower, upper
        arena.latest[lower] = arena.counts[STEPS] = step + 1
    arena.steps[arena.latest[lower] - 1, 2] += gain


@inner
def _write_extents(table: Objects, extents: Ints, first: int, last: int, lowest: int) -> None:
    """Copy each object to the new extents that hold it. None is of an attribute below `lowest`."""
    for place in range(first, last):
        row = extents[place]
        for cell in range(table.offsets[row + 1] - 1, table.offsets[row] - 1, -1):
            attribute = np.uint32(table.items[np.uint64(cell)])
            if attribute < lowest:
                break
            if table.cursors[attribute]:
                extents[table.cursors[attribute]] = row
                table.cursors[attribute] += 1
