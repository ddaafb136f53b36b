"""The candidate groups: the maximal cliques of every weight level at once, within a budget.

Links are ranked heaviest first, so a clique has one last link, whose weight is the clique's level.
Each link looks among its ends' common neighbours for the cliques that it is the last link of,
and that nobody can join at that level. So no clique is found twice, and links are independent.
"""

from typing import NamedTuple

import numpy as np

from .._util.arrays import NO_ROWS, Ints, Rows, Words, inverse, offsets_of, pair_keys, stable_order
from .._util.jit import count_bits, in_threads, inlined, inner, kernel, lowest_bit
from .._util.progress import progress
from ..core.errors import LimitError, option
from ..core.network import Network

MOST_IN_COMMON = 32_768  # neighbours of one link; their bit tables then take 270 MB
UNLINKED = np.iinfo(np.int32).max
ONE = np.uint64(1)
MEMBERS, CLIQUES, PAIRS, BUDGET = range(4)  # the cells of `CliqueBuffer.counts`
LINKS_PER_JOB = 2_048
MOST_JOBS = 128
FIRST_ROOM = 1 << 22  # a job that finds more members only counts them, and is run again


class RankedLinks(NamedTuple):
    """Each entity's links in the order of their ranks. Entities are numbered hubs first."""

    offsets: Ints
    others: Ints
    ranks: Ints


class WeightLevels(NamedTuple):
    """A network's ranked links. A link's hub is its end of higher degree."""

    links: RankedLinks
    up: RankedLinks  # only the links to hubs, which makes every row short
    hubs: Ints  # with `others` and `ranks`, every link, sorted by hub
    others: Ints
    ranks: Ints
    lasts: Ints  # for each rank, the last rank of the same weight


class LinkRanks(NamedTuple):
    """The rank of one entity's link to each other entity, or `UNLINKED`."""

    entity: Ints  # one cell: whose ranks these are, or -1
    ranks: Ints


class HubLinks(NamedTuple):
    """Rows of `WeightLevels.up` cut down to the neighbours of one hub.

    A row is cut when it is first needed, and then serves all the links of that hub.
    """

    spans: Ints  # for each entity: 1 + the hub that its row was cut for, its start and its stop
    others: Ints
    ranks: Ints
    used: Ints  # one cell: how much of `others` and `ranks` is filled


class CommonNeighbours(NamedTuple):
    """The common neighbours of one link, numbered from 0, and bit sets over them.

    A neighbour is free to join the clique if its links to it rank before this one. It is barred
    if one ranks later within the level: it still keeps the clique from being maximal.
    """

    hub: LinkRanks
    witness: LinkRanks  # of a barred entity, which may show that the link has no maximal clique
    among: HubLinks
    barred: Ints
    entities: Ints  # the free, then the barred
    places: Ints  # each entity's place in `entities`, or -1
    linked: Words  # a row for each: its neighbours at the link's level
    before: Words  # a row for each: its neighbours by links that rank before this one
    near: Words  # a row for each depth: who is linked to all of the clique
    free: Words  # a row for each depth: those of `near` that may still join it
    branches: Words  # a row for each depth: those of `free` that are yet to be tried
    clique: Ints


class CliqueBuffer(NamedTuple):
    """One job's cliques. They are counted whether or not there is room to keep them."""

    members: Ints
    sizes: Ints
    counts: Ints


@inlined
def _slots(links: RankedLinks, entity: int) -> range:
    """An entity's row. Unsigned indices, here and below, spare the check for negative ones."""
    return range(np.uint64(links.offsets[entity]), np.uint64(links.offsets[entity + 1]))


@inlined
def _record(found: CliqueBuffer, clique: Ints, size: int) -> None:
    start = found.counts[MEMBERS]
    if start + size <= len(found.members):
        found.sizes[found.counts[CLIQUES]] = size
        for index in range(size):
            found.members[start + index] = clique[index]
    found.counts[MEMBERS] += size
    found.counts[CLIQUES] += 1
    found.counts[PAIRS] += size * (size - 1) // 2


@inlined
def _pivot(search: CommonNeighbours, row: int, words: int) -> int:
    """The near entity with most free neighbours, or -1 if nobody is near."""
    n_free = 0
    for word in range(words):
        n_free += count_bits(search.free[row + word])
    pivot, most = -1, -1
    for word in range(words - 1, -1, -1):
        waiting = search.near[row + word]
        while waiting:
            place = 64 * word + lowest_bit(waiting)
            waiting &= waiting - ONE
            count = 0
            for other in range(words):
                count += count_bits(search.linked[place * words + other] & search.free[row + other])
            if count > most:
                pivot, most = place, count
                if count >= n_free - (words > 1):  # in a wide search, one branch is good enough
                    return pivot
    return pivot


@inner
def _extend(search: CommonNeighbours, found: CliqueBuffer, n_free: int, n_near: int) -> None:
    """Bron and Kerbosch's search with a pivot, from the link in `search.clique[:2]`."""
    near, free, branches = search.near, search.free, search.branches
    words = (n_near + 63) // 64
    for word in range(words):
        near[word] = free[word] = 0
    for place in range(n_near):
        near[place >> 6] |= ONE << np.uint64(place & 63)
        free[place >> 6] |= np.uint64(place < n_free) << np.uint64(place & 63)
    depth, entered = 0, True
    while depth >= 0 and found.counts[PAIRS] <= found.counts[BUDGET]:
        row = depth * words
        if entered:
            pivot = _pivot(search, row, words)
            if pivot < 0:
                _record(found, search.clique, depth + 2)
                depth, entered = depth - 1, False
                continue
            for word in range(words):
                branches[row + word] = free[row + word] & ~search.linked[pivot * words + word]
        word = 0
        while word < words and not branches[row + word]:
            word += 1
        entered = word < words
        if not entered:
            depth -= 1
            continue
        bit = lowest_bit(branches[row + word])
        branches[row + word] ^= ONE << np.uint64(bit)
        free[row + word] ^= ONE << np.uint64(bit)
        place = 64 * word + bit
        search.clique[depth + 2] = search.entities[place]
        for word in range(words):
            near[row + words + word] = near[row + word] & search.linked[place * words + word]
            free[row + words + word] = free[row + word] & search.before[place * words + word]
        depth += 1


@inlined
def _set_bits(search: CommonNeighbours, row: int, place: int, earlier: bool) -> None:
    cell, bit = row + (place >> 6), np.uint64(place & 63)
    search.linked[cell] |= ONE << bit
    search.before[cell] |= np.uint64(earlier) << bit


@inlined
def _row_among_neighbours(search: CommonNeighbours, up: RankedLinks, entity: int) -> range:
    """Where `search.among` has those links of an entity that lead to neighbours of the hub."""
    spans, others, ranks, used = search.among
    if spans[entity, 0] != search.hub.entity[0] + 1:
        stop = used[0]
        for slot in _slots(up, entity):
            others[np.uint64(stop)], ranks[np.uint64(stop)] = up.others[slot], up.ranks[slot]
            stop += search.hub.ranks[np.uint32(up.others[slot])] != UNLINKED
        spans[entity, 0], spans[entity, 1] = search.hub.entity[0] + 1, used[0]
        spans[entity, 2] = used[0] = stop
    return range(np.uint64(spans[entity, 1]), np.uint64(spans[entity, 2]))


@inner
def _tabulate(search: CommonNeighbours, up: RankedLinks, n_near: int, rank: int, last: int) -> None:
    """Fill `linked` and `before` for the link of this rank, whose level ends at rank `last`."""
    words = (n_near + 63) // 64
    for cell in range(n_near * words):
        search.linked[cell] = search.before[cell] = 0
    for place in range(n_near):
        search.places[search.entities[place]] = place
    for place in range(n_near):
        for slot in _row_among_neighbours(search, up, search.entities[place]):
            if search.among.ranks[slot] > last:
                break
            other = search.places[np.uint32(search.among.others[slot])]
            if other >= 0:
                earlier = search.among.ranks[slot] < rank
                _set_bits(search, place * words, other, earlier)
                _set_bits(search, other * words, place, earlier)
    for place in range(n_near):
        search.places[search.entities[place]] = -1


@inner
def _load_ranks(marks: LinkRanks, links: RankedLinks, entity: int) -> None:
    old = marks.entity[0]
    if entity != old:
        if old >= 0:
            for slot in _slots(links, old):
                marks.ranks[np.uint32(links.others[slot])] = UNLINKED
        for slot in _slots(links, entity):
            marks.ranks[np.uint32(links.others[slot])] = links.ranks[slot]
        marks.entity[0] = entity


@inner
def _witness_joins(
    search: CommonNeighbours, links: RankedLinks, other: int, rank: int, last: int
) -> bool:
    """Whether the witness is linked at this level to every free neighbour of the link."""
    for slot in _slots(links, other):
        if links.ranks[slot] >= rank:
            break
        entity = np.uint32(links.others[slot])
        if search.witness.ranks[entity] > last and search.hub.ranks[entity] < rank:
            return False
    return True


@inner
def _gather(
    search: CommonNeighbours, links: RankedLinks, other: int, rank: int, last: int
) -> tuple[int, int]:
    """List the link's common neighbours, the free and then the barred, and count both kinds."""
    n_free = n_barred = 0
    for slot in _slots(links, other):
        if links.ranks[slot] > last:
            break
        entity = np.uint32(links.others[slot])
        later = max(search.hub.ranks[entity], links.ranks[slot])
        search.entities[np.uint64(n_free)] = search.barred[np.uint64(n_barred)] = entity
        n_free += later < rank
        n_barred += (rank < later) & (later <= last)
    for place in range(n_barred):
        search.entities[n_free + place] = search.barred[place]
    return n_free, n_barred


@kernel
def _find_cliques(
    levels: WeightLevels, start: int, stop: int, search: CommonNeighbours, found: CliqueBuffer
) -> bool:
    """Find the cliques of a run of links. False if one of them has too many neighbours."""
    links, up = levels.links, levels.up
    for link in range(start, stop):
        hub, other, rank = levels.hubs[link], levels.others[link], levels.ranks[link]
        last, witness = levels.lasts[rank], search.witness.entity[0]
        if hub != search.hub.entity[0]:
            search.among.used[0] = 0
        _load_ranks(search.hub, links, hub)
        # If a barred entity is linked to all the free ones, no clique of this link is maximal.
        # In a large clique one such witness serves link after link, so it is tried first.
        later = max(search.hub.ranks[witness], search.witness.ranks[other])
        if rank < later <= last and _witness_joins(search, links, other, rank, last):
            continue
        n_free, n_barred = _gather(search, links, other, rank, last)
        # Loading a new witness costs about a row, which pays only if the table would be larger.
        if n_barred and (n_free + n_barred) ** 2 > 8 * len(_slots(links, other)):
            witness = search.barred[0]
            for entity in search.barred[:n_barred]:
                witness = max(witness, entity)
            _load_ranks(search.witness, up, witness)
            if _witness_joins(search, links, other, rank, last):
                continue
        if n_free + n_barred > MOST_IN_COMMON:
            return False
        search.clique[0], search.clique[1] = hub, other
        _tabulate(search, up, n_free + n_barred, rank, last)
        _extend(search, found, n_free, n_free + n_barred)
        if found.counts[PAIRS] > found.counts[BUDGET]:
            break
    return True


def _ranked_links(owners: Ints, ranks: Ints, both_ends: Ints, n_entities: int) -> RankedLinks:
    """Put each link in its owner's row. `both_ends` is the XOR of each rank's two entities."""
    rows = Rows.from_pairs(owners, ranks, n_entities)
    return RankedLinks(rows.offsets, both_ends[rows.items] ^ rows.owners(), rows.items)


def _weight_levels(network: Network, numbers: Ints) -> WeightLevels:
    """Rank the links heaviest first, with the entities under their new `numbers`."""
    ends = numbers[network.sources], numbers[network.targets]
    hubs, others = np.minimum(*ends), np.maximum(*ends)
    # Among equal weights the links of hubs come first, which leaves few of their neighbours free.
    lightness = np.unique(-network.weights, return_inverse=True)[1]
    by_other, ranks = np.argsort(pair_keys(others, hubs)), np.arange(network.n_links)
    by_rank = by_other[stable_order(lightness[by_other])]
    hubs, others = hubs[by_rank], others[by_rank]
    both, count = np.bitwise_xor(hubs, others), network.n_entities
    by_hub = Rows.from_owners(hubs, count).items
    return WeightLevels(
        links=_ranked_links(np.append(hubs, others), np.append(ranks, ranks), both, count),
        up=_ranked_links(others, ranks, both, count),
        hubs=hubs[by_hub],
        others=others[by_hub],
        ranks=by_hub,
        lasts=(np.cumsum(np.bincount(lightness)) - 1).astype(np.int32)[lightness[by_rank]],
    )


def _workspace(levels: WeightLevels) -> CommonNeighbours:
    """Room for the largest search. Memory is touched only as far as a search reaches."""
    offsets, busiest = levels.links.offsets, levels.others.min()
    count, most_near = len(offsets) - 1, int(offsets[busiest + 1] - offsets[busiest])
    width, depth = min(most_near, MOST_IN_COMMON), np.diff(levels.up.offsets).max() + 2
    words = (width + 63) // 64
    others, ranks = np.empty((2, len(levels.ranks) + 1), np.int32)
    return CommonNeighbours(
        hub=LinkRanks(np.full(1, -1, np.int32), np.full(count, UNLINKED, np.int32)),
        witness=LinkRanks(np.full(1, -1, np.int32), np.full(count, UNLINKED, np.int32)),
        among=HubLinks(np.zeros((count, 3), np.int32), others, ranks, np.zeros(1, np.int32)),
        barred=np.empty(most_near, np.int32),
        entities=np.empty(most_near, np.int32),
        places=np.full(count, -1, np.int32),
        linked=np.empty(width * words, np.uint64),
        before=np.empty(width * words, np.uint64),
        near=np.empty(depth * words, np.uint64),
        free=np.empty(depth * words, np.uint64),
        branches=np.empty(depth * words, np.uint64),
        clique=np.empty(depth, np.int32),
    )


def _search(levels: WeightLevels, start: int, stop: int, budget: int, room: int) -> CliqueBuffer:
    """The cliques of this run of links. If they pass `budget` pairs, only the counts are of use."""
    counts = np.array([0, 0, 0, budget], np.int64)
    found = CliqueBuffer(np.empty(room, np.int32), np.empty(room // 2, np.int32), counts)
    if not _find_cliques(levels, start, stop, _workspace(levels), found):
        raise LimitError(
            f"Two linked entities have more than {MOST_IN_COMMON:,} neighbours in common, "
            "which is too many for graphlets. Leave out the largest hubs."
        )
    n_members, n_cliques, n_pairs, _ = counts
    if n_members > room and n_pairs <= budget:
        return _search(levels, start, stop, budget, n_members)
    return CliqueBuffer(found.members[:n_members], found.sizes[:n_cliques], counts)


def candidates(network: Network, max_pairs: int, threads: int | None) -> Rows:
    """The members of each candidate, in an order that depends only on the network."""
    if not network.n_links:
        return NO_ROWS
    entities = np.argsort(-network.degrees, kind="stable")
    levels = _weight_levels(network, inverse(entities))
    step = max(LINKS_PER_JOB, network.n_links // MOST_JOBS + 1)
    starts = range(0, network.n_links, step)
    spent: list[int] = []

    def search(start: int) -> Rows:
        stop = min(start + step, network.n_links)
        found = _search(levels, start, stop, max_pairs - sum(spent), FIRST_ROOM)
        spent.append(int(found.counts[PAIRS]))
        if sum(spent) > max_pairs:
            raise LimitError(
                f"This network has too many candidate groups: they hold over {max_pairs:,} pairs. "
                f"Leave out light links with {option('min_weight')}, round the weights to fewer "
                f"levels, take a sparser part of the network, or raise {option('max_pairs')}."
            )
        cliques = Rows(offsets_of(found.sizes), found.members)
        return Rows.from_pairs(cliques.owners(), entities[cliques.items], cliques.n_rows)

    parts = [search(start) for start in starts[:2]]  # a small network needs no threads
    if starts[2:]:
        with progress("Finding candidate groups", len(starts[2:])) as advance:
            for part in in_threads(search, starts[2:], threads):
                parts.append(part)
                advance(1)
    return Rows.joined(parts)
