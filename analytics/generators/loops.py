"""The compiled loops of the models in which each step depends on the one before."""

from __future__ import annotations

from typing import NamedTuple

import numpy as np
from numpy.random import Generator

from .._util.arrays import Flags, Ints, Rows
from .._util.jit import inner, kernel

LINKS_A_CALL = 4_000_000


@kernel
def attach(
    first: int, stop: int, offsets: Ints, ends: Ints, chosen_by: Ints, rng: Generator
) -> None:
    """Fill in the (older, newer) ends of the links that these newcomers bring."""
    for newcomer in range(first, stop):
        # An entity stands in `ends` once for each of its links, so a uniform end is preferential.
        known = 2 * offsets[newcomer]
        for link in range(offsets[newcomer], offsets[newcomer + 1]):
            older = ends[int(rng.random() * known)]
            while chosen_by[older] == newcomer:
                older = ends[int(rng.random() * known)]
            chosen_by[older] = newcomer
            ends[2 * link] = older
            ends[2 * link + 1] = newcomer


class Forest(NamedTuple):
    """A growing network that lists each link from both of its ends."""

    offsets: Ints  # entity v linked to older[offsets[v]:offsets[v + 1]]
    older: Ints
    starts: Ints  # newer[starts[v]:][:counts[v]] linked to v; starts[-1] is the first free place
    counts: Ints
    newer: Ints
    burnt_by: Ints

    @staticmethod
    def empty(n: int) -> Forest:
        offsets, starts = np.zeros((2, n + 1), np.int64)
        counts, burnt_by = np.zeros((2, n), np.int32)
        return Forest(offsets, np.empty(0, np.int32), starts, counts, counts[:0], burnt_by)

    def with_room(self, newcomer: int) -> Forest:
        """This forest, in larger arrays if the newcomer's fire might not fit."""
        links, used = self.offsets[newcomer], self.starts[-1]
        if links + newcomer <= len(self.older):
            return self
        room = 2 * links + 8 * len(self.counts)
        # A row of `newer` doubles when it is full, so it has used under four times its length.
        older, newer = np.empty(room, np.int32), np.empty(4 * room, np.int32)
        older[:links], newer[:used] = self.older[:links], self.newer[:used]
        return self._replace(older=older, newer=newer)


@kernel
def burn(
    forest: Forest, first: int, stop: int, forward: float, backward: float, rng: Generator
) -> int:
    """Let entities arrive while there is room for their links. Returns the next to arrive."""
    offsets, older, starts, counts, newer, burnt_by = forest
    for newcomer in range(first, stop):
        start = offsets[newcomer]
        if start + newcomer > len(older) or start - offsets[first] > LINKS_A_CALL:
            return newcomer
        older[start] = int(rng.random() * newcomer)
        burnt_by[older[start]] = newcomer
        # The newcomer's own row is the queue of burning entities.
        head, tail = start, start + 1
        while head < tail:
            at = older[head]
            head += 1
            tail = _spread(
                forest, older, offsets[at], offsets[at + 1], forward, newcomer, tail, rng
            )
            tail = _spread(
                forest, newer, starts[at], starts[at] + counts[at], backward, newcomer, tail, rng
            )
        offsets[newcomer + 1] = tail
        for link in range(start, tail):
            _add_newer(forest, older[link], newcomer)
    return stop


@inner
def _spread(
    forest: Forest,
    row: Ints,
    start: int,
    stop: int,
    chance: float,
    newcomer: int,
    tail: int,
    rng: Generator,
) -> int:
    """Burn random unburnt entities of row[start:stop] until a coin fails. Returns the new tail."""
    while start < stop and rng.random() < chance:
        while start < stop:
            place = start + int(rng.random() * (stop - start))
            entity = row[place]
            row[place], row[start] = row[start], entity  # those tried gather before `start`
            start += 1
            if forest.burnt_by[entity] != newcomer:
                forest.burnt_by[entity] = newcomer
                forest.older[tail] = entity
                tail += 1
                break
    return tail


@inner
def _add_newer(forest: Forest, entity: int, newcomer: int) -> None:
    _, _, starts, counts, newer, _ = forest
    count = counts[entity]
    if count & (count - 1) == 0:  # full at each power of two: move to twice the room
        for place in range(count):
            newer[starts[-1] + place] = newer[starts[entity] + place]
        starts[entity] = starts[-1]
        starts[-1] += max(2 * count, 1)
    newer[starts[entity] + count] = newcomer
    counts[entity] += 1


@kernel
def swap_ends(neighbours: Rows, table: Flags, mates: Ints, picks: Ints) -> None:
    """For each two picked places, turn a-b and c-d into a-d and c-b if both are new links.

    A link has a place in the row of each end, and `mates` leads from one to the other. `table`
    marks the same links, by their lower end and then their higher, unless it is empty.
    """
    items = neighbours.items
    for pick in range(len(picks)):
        at_a, at_c = picks[pick, 0], picks[pick, 1]
        at_b, at_d = mates[at_a], mates[at_c]
        a, b, c, d = items[at_b], items[at_a], items[at_d], items[at_c]
        if (
            a == d
            or c == b
            or _has_link(neighbours, table, a, d)
            or _has_link(neighbours, table, c, b)
        ):
            continue
        items[at_a], items[at_d], items[at_c], items[at_b] = d, a, b, c
        mates[at_a], mates[at_d], mates[at_c], mates[at_b] = at_d, at_a, at_b, at_c
        if len(table):
            table[min(a, b), max(a, b)] = table[min(c, d), max(c, d)] = False
            table[min(a, d), max(a, d)] = table[min(c, b), max(c, b)] = True


@inner
def _has_link(neighbours: Rows, table: Flags, one: int, other: int) -> bool:
    if len(table):
        return bool(table[min(one, other), max(one, other)])
    offsets, items = neighbours
    if offsets[one + 1] - offsets[one] > offsets[other + 1] - offsets[other]:
        one, other = other, one
    found = False
    for item in items[offsets[one] : offsets[one + 1]]:
        found |= item == other
    return found


@kernel
def trade_items(rows: Rows, order: Ints, marks: Flags, rng: Generator) -> None:
    """Pair the rows as `order` lists them. Each pair deals out anew the items that only one holds.

    Rows keep their sizes but not their order. `marks` has a cell for each item, all False.
    """
    offsets, items = rows
    for pair in range(0, len(order) - 1, 2):
        short = items[offsets[order[pair]] : offsets[order[pair] + 1]]
        long = items[offsets[order[pair + 1]] : offsets[order[pair + 1] + 1]]
        if len(short) > len(long):
            short, long = long, short
        n_shared = _shared_first(short, long, marks)
        _shared_first(long, short, marks)
        # The first steps of Fisher and Yates's shuffle, over the two rows' remainders as one.
        for place in range(n_shared, len(short)):
            other = place + int(rng.random() * (len(short) - place + len(long) - n_shared))
            if other < len(short):
                short[place], short[other] = short[other], short[place]
            else:
                other += n_shared - len(short)
                short[place], long[other] = long[other], short[place]


@inner
def _shared_first(row: Ints, other: Ints, marks: Flags) -> int:
    """Move the items that `other` also holds to the front of a row, and count them."""
    for item in other:
        marks[item] = True
    count = 0
    for place in range(len(row)):
        if marks[row[place]]:
            row[count], row[place] = row[place], row[count]
            count += 1
    for item in other:
        marks[item] = False
    return count
