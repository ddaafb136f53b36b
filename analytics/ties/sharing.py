"""Links between entities that share things, in numbers that stay far below the projection's."""

from __future__ import annotations

from typing import NamedTuple

import numpy as np
import pandas as pd

from .._util import arrays
from .._util.arrays import Floats, Ints, Rows, Words, link_keys
from ..comparison.groups import fingerprints
from .kinds import NEAREST, Links, Things, ranked

REACH = NEAREST // 2  # an entity is linked to at most this many of another set of twins
ROWS_A_TASK = 8192
LINKS_A_TASK = NEAREST * ROWS_A_TASK
MOST_SAMPLED = 1_000_000  # links in the sample of a projection, or one for each membership


class Sharing(NamedTuple):
    """Each entity's links to those whose things are most like its own.

    Entities with exactly the same shared things are twins. The search for the nearest sees each
    set of twins once, so it cannot prefer one twin to another, and costs nothing for a crowd.
    """

    things: Things
    twins: Ints  # for each entity, the number of its set of twins
    links: Links  # each pair once; a weight is the rank of the pair's likeness
    totals: Floats  # for each link, the summed rarity of the things that its ends share
    threads: int | None

    @staticmethod
    def of(things: Things, threads: int | None) -> Sharing:
        twins, words = pd.factorize(fingerprints(things.held), sort=True)
        sets = Rows.from_owners(twins, len(words))
        held = things.held.take(sets.items[sets.offsets[:-1]])
        own = np.bincount(held.owners(), things.rarities[held.items], held.n_rows)
        norms = np.sqrt(own, dtype=np.float64)
        among = _next_in_rows(sets.where(own[twins[sets.items]] > things.least_tie), REACH)
        between = _between_sets(sets, _nearest_sets(things, held, norms, words, threads))
        keys = arrays.distinct(np.concatenate([link_keys(*among), link_keys(*between)]))
        sources, targets = arrays.unpack_pairs(keys)
        totals = _shared_sums(things, sources, targets, things.rarities, threads)
        cosines = totals / (norms[twins[sources]] * norms[twins[targets]])
        links = Links(sources, targets, ranked(cosines.round(9)))
        return Sharing(things, twins, links, totals, threads)

    def sums(self, values: Floats) -> Floats:
        """For each link, the sum of `values` over the things that its ends share."""
        sources, targets, _ = self.links
        return _shared_sums(self.things, sources, targets, values, self.threads)

    def weighted(self, worths: Floats) -> Links:
        """The links, each times the mean worth of its things, in which rare ones count most."""
        return self.links.times(self.sums(worths * self.things.rarities) / self.totals)


def _shared_sums(
    things: Things, sources: Ints, targets: Ints, values: Floats, threads: int | None
) -> Floats:
    if not len(sources):
        return np.zeros(0)
    from .._util.jit import in_threads
    from .kernels import shared_sums

    def from_pair(start: int) -> Floats:
        pairs = slice(start, start + LINKS_A_TASK)
        return shared_sums(things.held, sources[pairs], targets[pairs], values)

    starts = range(0, len(sources), LINKS_A_TASK)
    return np.concatenate(list(in_threads(from_pair, starts, threads)))


def _nearest_sets(
    things: Things, held: Rows, norms: Floats, words: Words, threads: int | None
) -> Ints:
    """For each row of `held`, the `NEAREST` most like it, best first and padded with -1."""
    if not len(held.items):
        return np.full((held.n_rows, NEAREST), -1, np.int32)
    from .._util.jit import in_threads
    from .kernels import nearest

    holders = held.transposed(things.holders.n_rows)

    def from_row(start: int) -> Ints:
        stop = min(start + ROWS_A_TASK, held.n_rows)
        return nearest(held, holders, things.rarities, norms, words, things.least_tie, start, stop)

    return np.concatenate(list(in_threads(from_row, range(0, held.n_rows, ROWS_A_TASK), threads)))


def _counting(counts: Ints) -> Ints:
    """0 up to each count, one run after another: [2, 3] gives [0, 1, 0, 1, 2]."""
    offsets = arrays.offsets_of(counts)
    return np.arange(offsets[-1]) - np.repeat(offsets[:-1], counts)


def _between_sets(sets: Rows, nearest: Ints) -> tuple[Ints, Ints]:
    """Links from each entity to the members of its set's nearest, until it has `NEAREST`.

    A small set is taken whole. Of a larger one each entity takes `REACH` members, and each begins
    at another place, so that the links spread over the set.
    """
    sizes = sets.sizes()
    counts = np.append(sizes.clip(max=REACH), 0).astype(np.int16)[nearest]  # 0 for the padding
    before = np.cumsum(counts, axis=1, dtype=np.int16) - counts
    choosing, place = np.nonzero((counts > 0) & (before < NEAREST))
    sources = sets.take(choosing).items
    chosen = np.repeat(nearest[choosing, place], sizes[choosing])
    reach = sizes[chosen].clip(max=REACH)
    sources, chosen = np.repeat(sources, reach), np.repeat(chosen, reach)
    steps = (REACH * sources.astype(np.int64) + _counting(reach)) % sizes[chosen]
    return sources, sets.items[sets.offsets[chosen] + steps]


def _next_in_rows(rows: Rows, reach: int) -> tuple[Ints, Ints]:
    """Each item paired with the `reach` after it, as if its row were a circle, or with all."""
    owners, sizes = rows.owners(), rows.sizes()
    counts = (sizes - 1).clip(max=reach)[owners]
    places, owners = np.repeat(np.arange(len(owners)), counts), np.repeat(owners, counts)
    starts = rows.offsets[owners]
    others = starts + (places - starts + 1 + _counting(counts)) % sizes[owners]
    return rows.items[places], rows.items[others]


def sampled_projection(things: Things, worths: Floats) -> Links:
    """Each thing's worth, spread from each of its holders over the others or a sample of them.

    The holders stand in a shuffled circle, and each is linked to the next few. So a pair's weight
    is, exactly or on average, the sum of worth / (holders - 1) over the things that it shares.
    """
    owners, items = things.holders.owners(), things.holders.items
    reach = max(MOST_SAMPLED // max(len(items), 1), 1)
    shuffled = items[np.lexsort([arrays.hash_words(arrays.pair_keys(owners, items)), owners])]
    sources, targets = _next_in_rows(Rows(things.holders.offsets, shuffled), reach)
    counts = (things.sizes - 1).clip(max=reach)
    return Links(sources, targets, np.repeat(worths / (2 * counts), counts * things.sizes))
