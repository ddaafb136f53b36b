"""From a two-mode network to its lattice: the choice of table, kind and direction."""

import math
from collections.abc import Iterable
from fractions import Fraction

import numpy as np

from .._util.arrays import Ints, Rows, inverse, marked, stable_order, take_or_missing
from .._util.checks import one_of, whole_number
from .._util.jit import kernel
from .._util.progress import log
from ..core.errors import InputError, LimitError
from ..core.ids import Id
from ..core.two_mode import TwoModeNetwork
from .result import Lattice
from .search import concepts_from_top
from .table import Classes, Concepts, ReducedTable, labelled_concepts

# The default cap on concepts is the greater of this, and a number for each entity and group.
LEAST_CAPS = {"full": 2_000_000, "auto": 50_000, "labelled": 1}
CONCEPTS_PER_LABEL = 3


def lattice(
    two_mode: TwoModeNetwork,
    *,
    entities: Iterable[Id] | None = None,
    groups: Iterable[Id] | None = None,
    affiliation: Id | None = None,
    min_support: float | None = None,
    kind: str = "full",
    max_concepts: int | None = None,
) -> Lattice:
    """The concept lattice of a two-mode network, with its covers and reduced labels.

    A concept is a set of entities (its extent) and a set of groups (its intent), each of which is
    all that the other has in common. Memberships of weight 0 or less are left out; other weights
    play no part. The cost is about the sum, over concepts, of the memberships of their entities or
    of their groups, whichever is less.

    Parameters
    ----------
    two_mode
        A two-mode network: memberships from a file, or groups that a method found.
    entities, groups
        Use only these, by id or name. Given alone, either brings all of the other side that it
        has a membership with.
    affiliation
        A group, by id or name, whose members are taken as `entities`.
    min_support
        Keep the concepts with at least this many entities, or with this share of them if it is
        between 0 and 1. No bottom is added.
    kind
        "full" for every concept; "labelled" for those of an entity or a group (the AOC-poset);
        "auto" for the full lattice if it is within `max_concepts`, and else the labelled ones.
    max_concepts
        Past this, "full" raises LimitError. The default is three for each entity and group, and
        at least 2,000,000 for "full" and 50,000 for "auto".

    Returns
    -------
    Lattice

    Examples
    --------
    >>> pairs = [(1, "a"), (2, "a"), (3, "a"), (2, "b"), (3, "b"), (4, "b"), (3, "c"), (5, "c")]
    >>> ol.lattice(ol.read(pairs, two_mode=True))
    <Lattice: 6 concepts, 7 covers>
    """
    one_of("kind", kind, LEAST_CAPS)
    if not isinstance(two_mode, TwoModeNetwork):
        raise InputError(
            f"lattice needs a two-mode network, not a {type(two_mode).__name__}. Find a one-mode "
            "network's groups first with ol.affiliations(network), or read it with two_mode=True."
        )
    context = _chosen_part(two_mode, entities, groups, affiliation)
    least = _least_entities(min_support, context.n_entities)
    if max_concepts is None:
        n_labels = context.n_entities + context.n_groups
        max_concepts = max(LEAST_CAPS[kind], CONCEPTS_PER_LABEL * n_labels)
    most = whole_number("max_concepts", max_concepts, least=1, most=1_000_000_000)
    table = ReducedTable.of(context)
    if kind != "labelled":
        try:
            return _numbered(context, table, _all_concepts(table, least, most), True, least)
        except LimitError:
            if kind == "full":
                raise
            log.info("The full lattice is too large, so only its labelled concepts are kept.")
    found = labelled_concepts(table, context.order.above)
    labelled = _numbered(context, table, found, False, least)
    return labelled._masked(labelled.extent_sizes >= least) if least else labelled


def _chosen_part(
    whole: TwoModeNetwork,
    entities: Iterable[Id] | None,
    groups: Iterable[Id] | None,
    affiliation: Id | None,
) -> TwoModeNetwork:
    """The part of the network that was asked for."""
    if affiliation is not None and entities is not None:
        raise InputError("Give entities or affiliation, not both: an affiliation is its members.")
    columns = None if groups is None else whole.group_positions(groups)
    if affiliation is not None:
        rows = whole.positive.members.row(whole.group_positions([affiliation])[0])
    elif entities is not None:
        rows = whole.positions(entities)
    elif columns is not None:
        rows = whole.positive.members.take(columns).items
    else:
        return whole
    columns = whole.positive.groups.take(rows).items if columns is None else columns
    return whole._masked(marked(rows, whole.n_entities), marked(columns, whole.n_groups))


def _least_entities(min_support: float | None, n_entities: int) -> int:
    if isinstance(min_support, float) and 0 < min_support < 1:
        return math.ceil(Fraction(str(min_support)) * n_entities)  # 0.07 of 100 is 7, not 8
    if min_support is None:
        return 0
    return whole_number("min_support, unless a share below 1,", min_support, most=n_entities)


def _all_concepts(table: ReducedTable, least: int, most: int) -> Concepts:
    """Search down from the entities or up from the groups, whichever has the shorter rows."""
    entities, groups = table
    cost_down, cost_up = (np.square(side.rows.sizes()).sum() for side in table)
    if least or cost_down <= cost_up:
        return concepts_from_top(entities, groups.rows.n_rows, least, most)
    return concepts_from_top(groups, entities.rows.n_rows, 0, most).flipped()


def _numbered(
    context: TwoModeNetwork, table: ReducedTable, found: Concepts, full: bool, least: int
) -> Lattice:
    """Number the concepts, largest extent first and then by id, and find each label's."""
    words = table.entities.words(found.extents, context.ids)
    sizes = table.entities.sizes(found.extents)
    by_word = np.argsort(words)
    order = by_word[stable_order(-sizes[by_word])]
    places = inverse(order)
    covers = Rows.from_pairs(places[found.lower], places[found.upper], len(order))
    entity_labels = _labels(table.entities, found.extents, found.intents)
    group_labels = _labels(table.groups, found.intents, found.extents)
    return Lattice(
        context=context,
        full=full,
        min_support=least,
        _words=words[order],
        extent_sizes=sizes[order],
        intent_sizes=table.groups.sizes(found.intents)[order],
        covers=(covers.owners(), covers.items),
        entity_concepts=take_or_missing(places, entity_labels),
        group_concepts=take_or_missing(places, group_labels),
        _table=table,
        _packed_extents=found.extents,
        _packed_intents=found.intents,
        _packed_rows=order,
    )


def _labels(side: Classes, holding: Rows, others: Rows) -> Ints:
    """For each entity the concept whose intent is its row, or likewise each group; else -1."""
    concepts = np.full(side.rows.n_rows, -1, np.int32)
    _find_labels(holding, others.sizes(), side.rows.sizes(), concepts)
    return concepts[side.classes]


@kernel
def _find_labels(holding: Rows, other_sizes: Ints, row_sizes: Ints, concepts: Ints) -> None:
    # Of the concepts that hold an entity, only its own has as many groups as it has.
    for concept in range(len(other_sizes)):
        for place in range(holding.offsets[concept], holding.offsets[concept + 1]):
            if row_sizes[holding.items[place]] == other_sizes[concept]:
                concepts[holding.items[place]] = concept
