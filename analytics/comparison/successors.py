"""Which entity is which, and which groups became which, from one network to the next.

Warm starts, lasting ids, `changes`, timelines and the store all ask here. Annotations move along
these answers, so where there is doubt, there is no successor.
"""

from __future__ import annotations

from dataclasses import dataclass
from functools import cached_property
from typing import TYPE_CHECKING, Any

import numpy as np
import pandas as pd
import pyarrow.compute as pc

from .._util.arrays import (
    Flags,
    Floats,
    Ints,
    Rows,
    Words,
    hash_words,
    marked,
    pair_keys,
    take_or_missing,
)
from ..core.ids import as_text, places_among
from ..core.memberships import Memberships
from ..core.names import id_words, numbered, shortened, to_base32
from .groups import Overlaps, best_of_each, fingerprints, overlaps

if TYPE_CHECKING:
    from ..core.two_mode import AnyNetwork

EVENTS = ("merged", "split", "born", "ended", "changed", "same")
MERGED, SPLIT, BORN, ENDED, CHANGED, SAME = range(6)

# The Jaccard similarity that makes a successor, and what is enough if one holds most of the other.
SIMILAR, SIMILAR_INSIDE = 0.3, 0.2
# A part of a merger or a split has this many members of its own, and this share of the whole.
LEAST_PART, LEAST_SHARE = 3, 0.1
# The Jaccard similarity of neighbours, before and after, below which links veto a match.
NO_VETO, ANY_NEIGHBOUR, HALF_OF_NEIGHBOURS, ALL_NEIGHBOURS = 0.0, 1e-9, 0.5, 1.0


@dataclass(frozen=True, eq=False)
class Succession:
    """Steps from earlier groups to later ones. Every group of either side is in some step.

    A merger or a split has a step for each part. A group that is born has -1 for `before`, and one
    that ends has -1 for `after`. Steps are in the order of `EVENTS`, with each event's together.
    """

    earlier: Rows  # the members of both sides, as positions in one list of entities
    later: Rows
    before: Ints
    after: Ints
    kinds: Ints  # positions in `EVENTS`
    by_key: Ints | None = None  # for each earlier group, the later one with its key, if keys decide

    @property
    def events(self) -> pd.Index:
        """Each step's event, in words."""
        return pd.Index(EVENTS, name="event").take(self.kinds)

    @cached_property
    def successor(self) -> Ints:
        """For each earlier group, its one-to-one successor, or -1."""
        found, single = np.full(self.earlier.n_rows, -1), self.kinds >= CHANGED
        found[self.before[single]] = self.after[single]
        return found

    @cached_property
    def heir(self) -> Ints:
        """For each earlier group, the one that goes on with its id and its notes, or -1.

        In a merger or a split, that is the part with most members in common with the whole.
        """
        if self.by_key is not None:
            return self.by_key
        found, steps = self.successor.copy(), np.flatnonzero(self.kinds <= SPLIT)
        parts, numbers = self.earlier.take(self.before[steps]), np.arange(len(steps))
        shared = parts.sizes() - _newcomers(parts, numbers, self.later, self.after[steps]).sizes()
        steps = steps[np.lexsort([fingerprints(parts), -shared])]
        old, new = self.before[steps], self.after[steps]
        largest = ~pd.Index(old).duplicated() & ~pd.Index(new).duplicated()
        found[old[largest]] = new[largest]
        return found

    def fate(self, group: int) -> tuple[str, Ints]:
        """An earlier group's event, and the later groups that it went into."""
        steps = np.flatnonzero(self.before == group)
        return EVENTS[self.kinds[steps[0]]], self.after[steps][self.after[steps] >= 0]

    def joined(self, steps: Ints) -> Rows:
        """For each of these steps, the later group's members that no predecessor had."""
        return _newcomers(self.later, self.after[steps], self.earlier, self.before[steps])

    def left(self, steps: Ints) -> Rows:
        """For each of these steps, the earlier group's members that no successor has."""
        return _newcomers(self.earlier, self.before[steps], self.later, self.after[steps])


def _taken(members: Rows, groups: Ints) -> Rows:
    """The chosen rows, with an empty one for -1."""
    padded = Rows(np.append(members.offsets, len(members.items)), members.items)
    return padded.take(np.where(groups < 0, members.n_rows, groups))


def _newcomers(members: Rows, groups: Ints, other_members: Rows, others: Ints) -> Rows:
    """The members of each of `groups` that are in none of the `others` that it is paired with."""
    own, theirs = _taken(members, groups), _taken(other_members, others)
    known = pair_keys(groups[theirs.owners()], theirs.items)
    return own.where(~pd.Index(pair_keys(groups[own.owners()], own.items)).isin(known))


def common_entities(before: pd.Index, after: pd.Index) -> tuple[pd.Index, Ints]:
    """`same_entities` by ids alone."""
    return _with_departed(before, after, places_by_id(before, after))


def same_entities(before: Any, after: Any) -> tuple[pd.Index, Ints]:
    """The ids of `after` and then of those that only `before` has, and where each of `before` is.

    Both are networks, or results with a `network`. The id decides, unless ids are bare numbers,
    which a file may hand out afresh. Then a name that is unique on both sides comes first, and
    links may veto a match.
    """
    before, after = (getattr(side, "network", side) for side in (before, after))
    if (settled := before.later_ids) is not None:
        places = places_among(settled, after.ids)
    else:
        places = places_by_id(before.ids, after.ids)
        if before.attributes is not after.attributes and are_bare_numbers(before.ids):
            named = unique_places(_real_names(before), _real_names(after))
            places[np.isin(places, named)] = -1
            places = np.where(named >= 0, named, places)
            same_name = before.names.to_numpy() == take_or_none(after.names, places)
            needed = np.where(same_name, ANY_NEIGHBOUR, HALF_OF_NEIGHBOURS)
            places = unless_vetoed(before, after, places, needed, by_number=named < 0)
    return _with_departed(before.ids, after.ids, places)


def _with_departed(before: pd.Index, after: pd.Index, places: Ints) -> tuple[pd.Index, Ints]:
    gone = places < 0
    places = np.where(gone, len(after) + np.cumsum(gone) - 1, places).astype(np.int32)
    return after.append(before[gone]) if gone.any() else after, places


def places_by_id(before: pd.Index, after: pd.Index) -> Ints:
    """Where each of `before` is, or -1. A number and the same digits as text are one id."""
    if before.equals(after):
        return np.arange(len(before))
    if before.dtype == after.dtype:
        return places_among(before, after)
    return pd.Index(id_words(after)).get_indexer(id_words(before))


def unique_places(wanted: pd.Index, among: pd.Index) -> Ints:
    """Where each wanted value is, or -1 if it is missing, absent, or repeated on either side."""
    usable = np.flatnonzero(among.notna() & ~among.duplicated(keep=False))
    places = take_or_missing(usable, places_among(wanted, among[usable]))
    return np.where(wanted.duplicated(keep=False), -1, places)


def take_or_none(values: Any, places: Ints) -> Any:
    """`values[places]` as objects, with None where the place is -1."""
    return np.append(np.asarray(values, object), np.array([None]))[places]


def are_bare_numbers(ids: pd.Index) -> bool:
    return bool(pc.all(pc.ascii_is_decimal(as_text(ids))).as_py())


def _real_names(network: AnyNetwork) -> pd.Index:
    """The entities' names, missing where a name only repeats the id."""
    return network.names.where(network.names != network.ids.astype("str"))


def unless_vetoed(
    before: AnyNetwork, after: AnyNetwork, places: Ints, needed: Floats, by_number: Flags
) -> Ints:
    """`places`, with -1 for each entity whose neighbours are less similar than `needed`.

    In a network that was numbered afresh, some neighbours agree by chance. So if few links have
    lasted, and hardly more than chance would give, no match stands that was made `by_number`.
    """
    if not needed.any() or isinstance(before, Memberships) != isinstance(after, Memberships):
        return places
    (owners, others), (new_owners, new_others) = contacts(before), contacts(after)
    others = _contact_places(before, after, places)[others]
    comparable = (places[owners] >= 0) & (others >= 0)
    old_keys = pair_keys(places[owners][comparable], others[comparable])
    lasting = owners[comparable][pd.Index(old_keys).isin(pair_keys(new_owners, new_others))]
    shared, old_degrees = (np.bincount(it, minlength=len(places)) for it in (lasting, owners))
    new_degrees = np.bincount(new_owners, minlength=after.n_entities + 1)[places]
    vetoed = (shared < needed * (old_degrees + new_degrees - shared)) & (places >= 0)
    vetoed &= (np.minimum(old_degrees, new_degrees) > 0) | (needed > ANY_NEIGHBOUR)
    # Among random links with the new degrees, a pair is linked with probability d * d' / ends.
    far_degrees = np.bincount(new_others, minlength=others.max(initial=0) + 1)[others[comparable]]
    by_chance = new_degrees[owners[comparable]] @ far_degrees / max(len(new_owners), 1)
    if len(lasting) < min(len(old_keys) / 2, len(new_owners) / 2, 3 * by_chance + 10):
        vetoed |= by_number & (needed > NO_VETO)
    return np.where(vetoed, -1, places)


def contacts(network: AnyNetwork) -> tuple[Ints, Ints]:
    """Each entity beside each of its groups, or each of its neighbours and then of its things.

    Things are numbered after the entities.
    """
    if isinstance(network, Memberships):
        return network.members.items, network.members.owners()
    owners, others = [network.sources, network.targets], [network.targets, network.sources]
    if network.things is not None:
        owners.append(network.things.members.items)
        others.append(network.things.members.owners() + network.n_entities)
    return np.concatenate(owners), np.concatenate(others)


def _contact_places(before: Any, after: Any, places: Ints) -> Ints:
    """For each possible contact in `before`, its number in `after`, or -1."""
    if isinstance(before, Memberships):
        groups = successors(before, after, _with_departed(before.ids, after.ids, places)[1])
        return np.maximum(groups.heir, groups.successor)
    if before.things is None:
        return places
    now = pd.Index([]) if after.things is None else after.things.group_ids
    things = now.get_indexer(before.things.group_ids)
    return np.append(places, np.where(things < 0, -1, things + after.n_entities))


def successors(before: Memberships, after: Memberships, places: Ints | None = None) -> Succession:
    """Match two results' groups. `places` are those of `same_entities`, if they are at hand."""
    places = same_entities(before, after)[1] if places is None else places
    members = before.members
    earlier = Rows.from_pairs(members.owners(), places[members.items], members.n_rows)
    return match_groups(earlier, after.members, groups_by_key(before, after))


def groups_by_key(before: Memberships, after: Memberships) -> Ints | None:
    """For each given group, the later one with its id or, where ids are bare numbers, its name.

    None if groups are known only by their members: computed ones, and the lines of a file.
    """
    if hasattr(before, "given_ids"):
        return None
    by_id = places_by_id(before.group_ids, after.group_ids)
    if not are_bare_numbers(before.group_ids):
        return by_id
    if (before.group_names == before.group_ids.astype("str")).all():
        return None
    same_name = before.group_names.to_numpy() == take_or_none(after.group_names, by_id)
    return np.where(same_name, by_id, unique_places(before.group_names, after.group_names))


def carried_on(
    earlier: Memberships,
    later: Memberships,
    places: Ints | None = None,
    *,
    taken: pd.Index | None = None,
    annotations: pd.DataFrame | None = None,
) -> tuple[pd.Index, pd.Index]:
    """Ids and names for the groups of `later`, in which each heir has those of its predecessor.

    A name stays unless it names somebody who has left the group or is called otherwise now. A name
    that a user gave, in the `annotations` of `earlier`, moves as an annotation and not here. Other
    groups keep their own ids, unless those are `taken`: by default, the ids of `earlier`.
    """
    places = same_entities(earlier, later)[1] if places is None else places
    heirs = successors(earlier, later, places).heir
    old = np.flatnonzero(heirs >= 0)
    ids, is_born = later.group_ids.to_numpy(object, copy=True), ~marked(heirs[old], later.n_groups)
    used = earlier.group_ids if taken is None else taken
    while (clashing := is_born & (places_among(ids, used) >= 0)).any():
        ids[clashing] = to_base32(id_words(pd.Index(ids[clashing], dtype="str")))
    ids[heirs[old]] = earlier.group_ids[old]

    old = old[~_have_stale_names(earlier, later, places, old, heirs[old])]
    annotations = getattr(earlier, "annotations", None) if annotations is None else annotations
    if annotations is not None and "name" in annotations:
        old = old[~earlier.group_ids[old].isin(annotations["name"].dropna().index)]
    names = later.group_names.to_numpy(object, copy=True)
    names[heirs[old]] = earlier.group_names[old]
    order = np.argsort(~marked(heirs[old], len(names)), kind="stable")  # a kept name comes first
    names[order] = numbered(pd.Index(names[order], dtype="str"))
    return pd.Index(ids, dtype="str", name="id"), pd.Index(names, dtype="str", name="name")


def _have_stale_names(
    earlier: Memberships, later: Memberships, places: Ints, old: Ints, new: Ints
) -> Flags:
    """Which `old` groups have a name that holds a count, or a member whom the `new` one lacks."""
    members, heirs = earlier.members.take(old), later.members.take(new)
    now = pair_keys(members.owners(), places[members.items])
    stays = pd.Index(now).isin(pair_keys(heirs.owners(), heirs.items))
    stays[stays] = earlier.names[members.items[stays]] == later.names[places[members.items[stays]]]
    names = earlier.group_names[old].fillna("")
    stale = np.array(names.str.contains(r"^$| \+\d+(?: \(\d+\))?$"), bool)
    padded = (" " + names.str.replace(r"[;,] ", " ", regex=True) + " ").tolist()
    gone = members.where(~stays)
    leavers = pd.Index(shortened(earlier.names[gone.items]), dtype="str")
    leavers = " " + leavers.str.replace(r"[;,] ", " ", regex=True) + " "
    for group, leaver in zip(gone.owners().tolist(), leavers.tolist(), strict=True):
        stale[group] |= leaver in padded[group]
    return stale


def match_groups(earlier: Rows, later: Rows, by_key: Ints | None = None) -> Succession:
    """Match two lists of groups, whose members are positions in one list of entities.

    Groups are paired first `by_key`, and then those with the same members. That is linear, and
    only the rest are compared with each other: for mergers, for splits, and then one to one, most
    similar first.
    """
    prints = fingerprints(earlier), fingerprints(later)
    old, new = np.ones(earlier.n_rows, bool), np.ones(later.n_rows, bool)
    steps: list[tuple[Ints, Ints, Ints]] = []

    def record(kind: int | Ints, before: Ints, after: Ints) -> None:
        old[before[before >= 0]] = new[after[after >= 0]] = False
        steps.append((before, after, np.broadcast_to(kind, len(before))))

    if by_key is not None:
        before, after = np.flatnonzero(by_key >= 0), by_key[by_key >= 0]
        record(np.where(prints[0][before] == prints[1][after], SAME, CHANGED), before, after)
    record(SAME, *_equal_pairs(prints[0], old, prints[1], new))

    pairs = _related(earlier, old, later, new)
    ties = prints[1][pairs.second], prints[0][pairs.first]
    pairs = pairs.take(np.lexsort([*ties, -pairs.jaccard]))
    record(MERGED, *_parts(pairs, earlier, later))
    pairs = pairs.take(old[pairs.first] & new[pairs.second])
    flipped = pairs._replace(first=pairs.second, second=pairs.first)
    record(SPLIT, *_parts(flipped, later, earlier)[::-1])
    pairs = pairs.take(pairs.jaccard >= SIMILAR_INSIDE)
    while len((pairs := pairs.take(old[pairs.first] & new[pairs.second])).first):
        mutual = np.intersect1d(
            best_of_each(pairs.first, len(old)), best_of_each(pairs.second, len(new))
        )
        record(CHANGED, pairs.first[mutual[mutual >= 0]], pairs.second[mutual[mutual >= 0]])
    record(ENDED, np.flatnonzero(old), np.full(np.count_nonzero(old), -1))
    record(BORN, np.full(np.count_nonzero(new), -1), np.flatnonzero(new))

    before, after, kinds = map(np.concatenate, zip(*steps, strict=True))
    order = np.lexsort([after, before, np.where(kinds == SPLIT, 0, after), kinds])
    return Succession(earlier, later, before[order], after[order], kinds[order], by_key)


def _equal_pairs(old_keys: Words, old: Flags, new_keys: Words, new: Flags) -> tuple[Ints, Ints]:
    """Pairs of unmatched groups with equal keys. Repeats of a key are paired in their order."""

    def distinct(keys: Words) -> pd.Index:
        turns = pd.Series(keys).groupby(keys, sort=False).cumcount().to_numpy()
        return pd.Index(hash_words(keys) + turns.astype(np.uint64))

    places = distinct(new_keys[new]).get_indexer(distinct(old_keys[old]))
    return np.flatnonzero(old)[places >= 0], np.flatnonzero(new)[places[places >= 0]]


def _are_inside(pairs: Overlaps, sizes: Ints) -> Flags:
    """Whether the pairs share most of these sizes. Half will do, if it makes a part."""
    return 2 * pairs.shared + (pairs.shared >= LEAST_PART) > sizes


def _related(earlier: Rows, old: Flags, later: Rows, new: Flags) -> Overlaps:
    """The pairs of unmatched groups that are similar, or of which one holds most of the other."""
    blocks, old_sizes, new_sizes = [], earlier.sizes(), later.sizes()
    for pairs in overlaps(earlier.where(old[earlier.owners()]), later.where(new[later.owners()])):
        inside = _are_inside(pairs, np.minimum(old_sizes[pairs.first], new_sizes[pairs.second]))
        blocks.append(pairs.take(inside | ((pairs.jaccard >= SIMILAR) & (pairs.shared > 1))))
    return Overlaps.joined(blocks)


def _parts(pairs: Overlaps, parts: Rows, wholes: Rows) -> tuple[Ints, Ints]:
    """The pairs (part, whole) in which two or more parts make up a whole. `pairs` are best first.

    A part lies mostly in the whole, and is more like it than like any other. Each but the closest
    must bring members of its own, so a group that takes in a pair or a near-copy has only changed.
    """
    closest = best_of_each(pairs.first, parts.n_rows)
    pairs = pairs.take(np.sort(closest[closest >= 0]))
    pairs = pairs.take(_are_inside(pairs, parts.sizes()[pairs.first]))
    main = pairs.first[best_of_each(pairs.second, wholes.n_rows)[pairs.second]]
    numbers = np.arange(len(main))
    outside = _newcomers(parts.take(pairs.first), numbers, wholes, pairs.second)
    beyond_main = _newcomers(parts.take(pairs.first), numbers, parts, main)
    brought = _newcomers(beyond_main, numbers, outside, numbers).sizes()
    least = np.maximum(LEAST_SHARE * wholes.sizes()[pairs.second], pairs.shared / 2)
    counts = brought >= np.maximum(least, LEAST_PART)
    several = marked(pairs.second[counts], wholes.n_rows)[pairs.second]
    chosen = several & (counts | (pairs.first == main))
    return pairs.first[chosen], pairs.second[chosen]
