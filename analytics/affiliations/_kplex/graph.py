"""The data of the search: the network numbered by degree, and the memory of one thread."""

from typing import NamedTuple

import numpy as np

from ..._util.arrays import Ints, Rows, Words, inverse, offsets_of, pair_keys, unpack_pairs
from ...core.network import Network

HUB_DEGREE = 512  # a hub has more links than this
SETS_PER_NODE, TALLIES_PER_NODE = 6, 6
ROW_WORDS = 1 << 20  # room for every row of an ego with 8,192 neighbours


class Graph(NamedTuple):
    """Entities ascend by degree and then by id as text, so of two alike the lower one wins.

    Entities that are linked to the same hubs are of one *kind*. A hub's neighbours are visited a
    kind at a time; otherwise each leaf of a star would visit all the others. Kinds are numbered
    after the entities, so that one table has room for both.
    """

    offsets: Ints
    neighbours: Ints
    text_ranks: Ints
    kinds: Ints  # of each entity
    hub_offsets: Ints  # rows of `hub_kinds`, by entity; empty unless that is a hub
    hub_kinds: Ints  # the kinds that a hub is linked to
    kind_offsets: Ints
    kind_members: Ints


def _kinds(neighbours: Rows, first_hub: int) -> tuple[Ints, Rows, Rows]:
    """Each entity's kind, each hub's kinds and each kind's members."""
    n = neighbours.n_rows
    labels, n_labels = np.zeros(n, np.int64), 1
    for hub in range(first_hub, n):  # each hub splits every kind into its neighbours and the rest
        old, new = np.unique(labels[neighbours.row(hub)], return_inverse=True)
        labels[neighbours.row(hub)] = n_labels + new
        n_labels += len(old)
    linked = np.flatnonzero(labels)
    _, firsts, numbers = np.unique(labels[linked], return_index=True, return_inverse=True)
    kinds = np.full(n, n + len(firsts), np.int32)  # the last kind is linked to no hub
    kinds[linked] = n + numbers
    samples = neighbours.take(linked[firsts])
    to_hub = samples.items >= first_hub
    hub_kinds = Rows.from_pairs(samples.items[to_hub], n + samples.owners()[to_hub], n)
    return kinds, hub_kinds, Rows.from_pairs(kinds[linked], linked, n + len(firsts) + 1)


def ranked(network: Network, text_ranks: Ints) -> tuple[Graph, Ints]:
    """The graph, and the position in `network` of each of its entities."""
    degrees, texts = unpack_pairs(np.sort(pair_keys(network.degrees, text_ranks)))
    positions = inverse(text_ranks)[texts]
    ranks = inverse(positions)
    sources, targets = ranks[network.sources], ranks[network.targets]
    ends = np.concatenate([pair_keys(sources, targets), pair_keys(targets, sources)])
    ends.sort()
    neighbours = Rows(offsets_of(degrees), ends.astype(np.int32))
    kinds, hub_kinds, members = _kinds(neighbours, int(np.sum(degrees <= HUB_DEGREE)))
    return Graph(*neighbours, texts, kinds, *hub_kinds, *members), positions


class Workspace(NamedTuple):
    stop: Ints  # one flag, which another thread sets to end the search

    # The neighbours that an entity or kind shares with the ego are a chain of one-word pieces.
    heads: Ints  # the first piece; zero between one ego and the next
    gathered: Words  # the piece being made; zero between one piece and the next
    piece_bits: Words
    piece_words: Ints
    piece_next: Ints

    # Lists of entities and kinds.
    touched: Ints
    seen: Ints
    outsiders: Ints
    n_outsiders: Ints  # one number

    # By place among the ego's neighbours.
    all_places: Ints  # 0, 1, 2 and so on
    degrees: Ints
    path_ends: Ints  # the lowest outsider that is linked to this neighbour alone
    rows: Words
    row_places: Ints  # by slot, where rows must share slots

    # By target: its link's best plex so far, and the steps left to improve on it.
    scores: Ints  # the score to beat, which may be of a plex that another ego found
    useless: Words
    best_members: Words
    best_outsiders: Ints
    best_sizes: Ints  # 0 until this ego has found a plex with that score
    best_inside: Ints
    best_volumes: Ints
    steps_left: Ints

    # For a view of the ego in one word: its places, and its rows and useless sets.
    narrow_places: Ints
    narrow_sets: Words

    # The classes into which the bound last split a node's candidates.
    classes: Words
    n_classes: Ints  # how many are of unfree candidates, which come first, and how many in all

    # The stack of nodes, and six sets for passing use.
    sets: Words
    tallies: Ints
    spare: Words


class Ego(NamedTuple):
    """An entity whose links are being solved. Bit sets hold *places* among its neighbours.

    A link belongs to its lower end. So the ego's *targets*, the far ends of its own links, are its
    neighbours from `first_target` on. A narrower view of an ego has only some of the places.
    """

    width: int  # of a set, in words
    n_slots: int  # for rows that are spread out on demand; 0 if there is room for them all
    first_target: int
    places: Ints  # for each place of this view, its place among all the neighbours
    rows: Words  # for each place, those that it is linked to
    useless: Words  # for each target, the places that cannot be in its best plex
    entity: int
    neighbours: Ints
    degree: int
    k: int
    by_size: bool


def workspace(graph: Graph, largest_plex: int, stop: Ints) -> Workspace:
    """Room for any ego of the graph. Most of it is never touched, and so costs nothing."""
    n_marks, n_ends = len(graph.kind_offsets), len(graph.neighbours)
    n_places = int(np.diff(graph.offsets[-2:]).sum()) + 1  # the last entity has most links
    width, depth, n_pieces = n_places // 64 + 1, largest_plex + 1, n_ends + 4
    return Workspace(
        stop=stop,
        heads=np.zeros(n_marks, np.int32),
        gathered=np.zeros(n_marks, np.uint64),
        piece_bits=np.zeros(n_pieces, np.uint64),
        piece_words=np.zeros(n_pieces, np.int32),
        piece_next=np.zeros(n_pieces, np.int32),
        touched=np.empty(n_marks, np.int32),
        seen=np.empty(n_marks, np.int32),
        outsiders=np.empty(n_marks, np.int32),
        n_outsiders=np.zeros(1, np.int64),
        all_places=np.arange(n_places),
        degrees=np.empty(n_places, np.int64),
        path_ends=np.empty(n_places, np.int64),
        rows=np.empty(ROW_WORDS + width, np.uint64),
        row_places=np.empty(n_places, np.int32),
        scores=np.empty(n_places, np.int64),
        # No target has fewer links than its ego, so targets x degree is at most `n_ends`.
        useless=np.empty(n_ends // 64 + n_places, np.uint64),
        best_members=np.empty(n_ends // 64 + n_places, np.uint64),
        best_outsiders=np.empty(n_places, np.int64),
        best_sizes=np.empty(n_places, np.int64),
        best_inside=np.empty(n_places, np.int64),
        best_volumes=np.empty(n_places, np.int64),
        steps_left=np.empty(n_places, np.int64),
        narrow_places=np.empty(64, np.int64),
        narrow_sets=np.empty(128, np.uint64),
        classes=np.empty(ROW_WORDS + width, np.uint64),
        n_classes=np.empty(2, np.int64),
        sets=np.empty(depth * SETS_PER_NODE * width, np.uint64),
        tallies=np.empty(depth * TALLIES_PER_NODE, np.int64),
        spare=np.empty(6 * width, np.uint64),
    )
