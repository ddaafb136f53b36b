"""The memory that one thread searches in, and the views of it that kernels pass around."""

from __future__ import annotations

from typing import NamedTuple

import numpy as np

from ..arrays import Ints, Words
from .graph import Graph

__all__ = ["SETS_PER_NODE", "Ego", "Workspace", "largest_plex", "workspace"]

SETS_PER_NODE = 6
ROW_WORDS = 1 << 20


class Workspace(NamedTuple):
    stop: Ints  # set from another thread to end the search

    # By entity or kind. Zero between one ego and the next.
    gathered: Words
    heads: Ints
    # Lists of entities and kinds.
    touched: Ints
    seen: Ints
    outsiders: Ints

    # The neighbours that an entity shares with the ego: a chain of pieces, one word each.
    piece_bits: Words
    piece_words: Ints
    piece_next: Ints

    # By place among the ego's neighbours.
    degrees: Ints
    rows: Words
    row_places: Ints
    ideal: Ints

    # By target: its link's best plex so far, and the steps left to improve on it.
    best_members: Words
    best_outsiders: Ints
    best_sizes: Ints
    best_inside: Ints
    best_volumes: Ints
    steps_left: Ints

    # The stack of nodes, and sets for passing use.
    sets: Words
    tallies: Ints
    spare: Words


class Ego(NamedTuple):
    """An entity whose links are being solved. Bit sets hold *places* among its neighbours.

    A link belongs to its lower end. So the ego's *targets*, the far ends of its own links, are its
    neighbours from `first_target` on.
    """

    entity: int
    neighbours: Ints
    degree: int
    first_target: int
    width: int
    slot_mask: int  # a row's slot in `Workspace.rows` is its place & slot_mask
    n_outsiders: int
    k: int
    by_size: bool


def largest_plex(graph: Graph) -> int:
    """A bound on the size of a 2-plex, whose s members each have s - 2 links or more."""
    degrees = np.diff(graph.offsets)[::-1]
    return int(np.count_nonzero(degrees > np.arange(len(degrees)))) + 2


def workspace(graph: Graph, stop: Ints) -> Workspace:
    """Room for any ego of the graph. Most of it is never touched, and so costs nothing."""
    n_marks, n_ends = len(graph.kind_offsets), len(graph.neighbours)
    degree = int(graph.offsets[-1] - graph.offsets[-2]) + 1
    width, depth = degree // 64 + 1, largest_plex(graph) + 1
    n_pieces = n_ends + 2
    return Workspace(
        stop=stop,
        gathered=np.zeros(n_marks, np.uint64),
        heads=np.zeros(n_marks, np.int32),
        touched=np.empty(n_marks + 1, np.int32),
        seen=np.empty(n_marks + 1, np.int32),
        outsiders=np.empty(n_marks, np.int32),
        piece_bits=np.empty(n_pieces, np.uint64),
        piece_words=np.empty(n_pieces, np.int32),
        piece_next=np.empty(n_pieces, np.int32),
        degrees=np.empty(degree, np.int64),
        rows=np.empty(ROW_WORDS + width, np.uint64),
        row_places=np.empty(2 * degree, np.int32),
        ideal=np.empty(degree, np.int64),
        # An ego's targets each have at least its degree, so targets x degree <= n_ends.
        best_members=np.empty(n_ends // 64 + degree, np.uint64),
        best_outsiders=np.empty(degree, np.int64),
        best_sizes=np.empty(degree, np.int64),
        best_inside=np.empty(degree, np.int64),
        best_volumes=np.empty(degree, np.int64),
        steps_left=np.empty(degree, np.int64),
        sets=np.empty(depth * SETS_PER_NODE * width, np.uint64),
        tallies=np.empty(depth * 3, np.int64),
        spare=np.empty(3 * width, np.uint64),
    )
