"""What a community saves, and the two moves that raise it. Importing this imports numba.

An entity chooses its groups, and a group merges with another. Both look only at a few totals of
each group, so a move takes time in proportion to the links of what moves.
"""

import math
from typing import Any, NamedTuple

import numpy as np

from .._util.arrays import Flags, Ints, Rows
from .._util.jit import inlined, inner, kernel
from ..partitions.kernels import entries, first_at_least
from ..partitions.matrix import Matrix

HORIZON = 700.0  # entities: a larger network is priced as if it had about this many
KEEPING = 3.0  # nats for each link of a group that keeps all its links inside
JOINING = 2.0  # nats for each member, beyond naming it
FULL_MEMBER = 0.85  # of a member's mean strength inside: with that, a hub's other links are excused
GRAIN = 1024  # strengths are multiples of its inverse, so that their sums are exact
LOW_HALF = (1 << 32) - 1  # of a key that holds two numbers
MANY_GROUPS = 16  # a neighbour with more has them looked up, and not read

GROUP = np.dtype(
    [
        *((total, "f8") for total in ("size", "inside", "volume")),
        ("saving", "f8"),
        ("most_volume", "f4"),  # that a full member counts for
        ("share", "f4"),  # of its component's volume, that a unit of volume is
        # While one entity chooses: its links to the group, as a chain through `State.chain`.
        ("pull", "f4"),  # their strength
        ("last", "i4"),  # the last of them, 0 for none, or -1 if the group has not been met
        ("own", "?"),  # whether it is a member
    ],
    align=True,
)
# The strength of a member's links inside a group, and of those that this group explains.
MEMBERSHIP = np.dtype([("group", "i4"), ("inside", "f4"), ("explained", "f4")])
# Where an entity's memberships are. The first one's group is here too, which spares a cache miss.
ENTITY = np.dtype([("start", "u4"), ("count", "i4"), ("group", "u4"), ("volume", "f4")])
CHAINED = np.dtype([("entry", "u4"), ("before", "u4")])


class State(NamedTuple):
    """Groups on a network. An entity's memberships are in order of group."""

    links: Matrix  # of strengths
    covered: Flags  # for each entry of `links`, whether a group holds both ends
    entities: Any
    groups: Any
    memberships: Any
    awake: Flags  # the entities whose neighbours have moved since they last chose
    chain: Any  # scratch: one entity's links, once for each group at their other end
    met: Ints  # scratch: those groups
    keys: Ints  # scratch, for sorting: two numbers to a word, as in `pair_keys`


def scratch(n_links: int, n_groups: int) -> tuple[Any, Ints, Ints]:
    """The last three fields of a `State`."""
    chain = np.empty(n_links + 1, CHAINED)
    chain[0] = 0  # ends every chain
    return chain, np.empty(n_groups + 1, np.int32), np.zeros(n_groups + 1, np.int64)


@inner
def _link_worth(group: Any, degree: float) -> float:
    """The nats that it takes to list one link between members of this mean volume."""
    return math.log1p(1 / (degree / HORIZON + degree * degree * group.share))


@inner
def _saving(group: Any, size: float, inside: float, volume: float, strictness: float) -> float:
    """The nats saved by describing some links as a group, in the component that `group` is in.

    Alone, a pair is linked at odds that rise with the volumes of its ends. They never fall below
    those of a network of `HORIZON` entities, which keeps distant data from mattering. Together,
    the members are named, and their pairs are linked at the group's own density. Each link inside
    earns up to `KEEPING` more, as the group keeps more of its volume inside than chance would.
    `strictness` multiplies what the density costs.
    """
    if size < 2:
        return 0.0
    pairs = size * (size - 1) / 2
    inside = min(max(inside, 1 / GRAIN), pairs)
    volume = max(volume, 2 * inside)
    degree, density = volume / size, (inside + 0.5) / (pairs + 1)
    linked = _link_worth(group, degree) + strictness * math.log(density)
    unlinked = strictness * math.log(1 - density) + math.log1p(degree * degree * group.share)
    kept = 2 * inside / volume - volume * group.share
    nearby = 1 / (1 / HORIZON + degree * group.share)
    naming = math.log1p(nearby / size) + JOINING
    return inside * (linked + KEEPING * kept) + (pairs - inside) * unlinked - size * naming


@kernel
def price_groups(groups: Any, strictness: float) -> None:
    """Work out each group's saving."""
    for group in groups:
        group.saving = _saving(group, group.size, group.inside, group.volume, strictness)


@inner
def _sort(keys: Ints, count: Any) -> None:
    """Shell's sort of `keys[:count]`. numba's own sort takes seconds to compile."""
    gap = count
    while gap > 1:
        gap = gap // 3 + 1
        for first in range(gap, count):
            key, place = keys[first], first
            while place >= gap and keys[place - gap] > key:
                keys[place] = keys[place - gap]
                place -= gap
            keys[place] = key


@inlined
def _chain(group: Any, chain: Any, n_chained: Any, entry: int, strength: float) -> Any:
    """Add a link to those that lead to a group. Returns the new length of `chain`."""
    link = chain[np.uint64(n_chained)]
    link.entry, link.before = entry, max(group.last, 0)
    group.last = n_chained
    group.pull += strength
    return n_chained + 1


@inlined
def _meet_groups(state: State, position: int) -> int:
    """List an entity's own groups and its neighbours' in `met`, each with its links to them.

    A hub can be in thousands of groups, so it comes last, and counts only for those met by then.
    """
    links, _, entities, groups, memberships, _, chain, met, _ = state
    # A counter starts as np.int64: for a bare number, numba would compile what it calls twice.
    n_met, n_chained, n_hubs = entities[position].count, np.int64(1), 0
    for place in range(n_met):
        met[place] = memberships[entities[position].start + place].group
        groups[met[place]].own, groups[met[place]].last = True, 0
    for entry in entries(links, position):
        other = entities[np.uint32(links.columns[entry])]
        if other.count > MANY_GROUPS:
            n_hubs += 1
            continue
        for place in range(other.count):
            number = np.uint32(memberships[other.start + place].group) if place else other.group
            met[np.uint64(n_met)] = number  # overwritten unless it is new
            n_met += groups[number].last < 0
            n_chained = _chain(groups[number], chain, n_chained, entry, links.values[entry])
    if not n_hubs:
        return int(n_met)
    for entry in entries(links, position):
        hub = entities[links.columns[entry]]
        if hub.count <= MANY_GROUPS:
            continue
        for place in range(min(hub.count, n_met)):  # the shorter list, looked up in the other
            if n_met < hub.count:
                number, start = met[place], int(hub.start)
                at = first_at_least(memberships["group"], start, start + hub.count - 1, number)
                in_both = memberships[at].group == number
            else:
                number = memberships[hub.start + place].group
                in_both = groups[number].last >= 0
            if in_both:
                n_chained = _chain(groups[number], chain, n_chained, entry, links.values[entry])
    return int(n_met)


@inner
def _belongs(group: Any, volume: float, fresh: float, strictness: float, margin: float) -> bool:
    """Whether an entity should be in a group, if only `fresh` of its pull is still unexplained.

    The group's totals follow the answer. A hub's other links are excused only where most of its
    pull is fresh, or the hubs of a dense core would join every group and draw them all together.
    """
    if 2 * fresh > group.pull and group.pull * group.size >= FULL_MEMBER * 2 * group.inside:
        volume = min(volume, group.most_volume)
    sign = -1.0 if group.own else 1.0
    size, inside = group.size + sign, group.inside + sign * group.pull
    volume = group.volume + sign * volume
    saving = _saving(group, size, inside, volume, strictness)
    gain = sign * (saving - group.saving - margin)  # of being in it
    if fresh < group.pull:  # a link is saved once, however many groups hold it
        worth = _link_worth(group, group.volume / group.size)
        gain -= (group.pull - fresh) * (worth + KEEPING * 2 * group.inside / group.volume)
    member = fresh > 0 and gain > 0
    if member != group.own:
        group.size, group.inside, group.volume, group.saving = size, inside, volume, saving
    return bool(member)


@inlined
def _choose(
    state: State, position: int, n_met: int, free: int, strictness: float, margin: float
) -> bool:
    """Let an entity choose among the groups that it has met, and say whether it moved.

    It goes through them, most linked first, and is in each where that gains, given the links that
    earlier ones explain. Coming or going must gain `margin`; if that is infinite, it only counts.
    Its memberships are written anew at `free`, since other threads may be reading the old ones.
    """
    links, covered, entities, groups, memberships, _, chain, met, keys = state
    entity, n_options, n_chosen, moved = entities[position], np.int64(0), np.int64(0), False
    for place in range(n_met):
        group = groups[met[place]]
        has_two_links = chain[group.last].before > 0
        if group.own or (has_two_links and margin < np.inf):
            keys[n_options] = met[place] - (np.int64(group.pull * GRAIN) << 32)
            n_options += 1
    _sort(keys, n_options)
    for entry in entries(links, position):
        covered[entry] = False
    for option in range(n_options):
        number = keys[option] & LOW_HALF
        group, fresh = groups[number], 0.0
        link = np.uint32(group.last)
        while link:
            fresh += links.values[chain[link].entry] * (not covered[chain[link].entry])
            link = chain[link].before
        member = group.own
        if margin < np.inf:
            if not margin and not chain[group.last].before:  # with no inertia, one link is too few
                fresh = 0.0
            member = _belongs(group, entity.volume, fresh, strictness, margin)
            moved |= member != group.own
        if member:
            keys[n_chosen] = (number << 32) + np.int64(fresh * GRAIN)
            n_chosen, link = n_chosen + 1, np.uint32(group.last)
            while link:
                covered[chain[link].entry] = True
                link = chain[link].before
    _sort(keys, n_chosen)
    entity.start, entity.count, entity.group = free, n_chosen, keys[0] >> 32
    for place in range(n_chosen):
        held = memberships[entity.start + place]
        held.group, held.explained = keys[place] >> 32, (keys[place] & LOW_HALF) / GRAIN
        held.inside = groups[held.group].pull
    return moved


@kernel
def choose_groups(state: State, block: Ints, free: int, strictness: float, margin: float) -> None:
    """Let each entity of `block` that is awake choose. One that moves wakes its neighbours."""
    _choose_all(state, block, free, strictness, margin)  # `inner` code counts no references


@inner
def _choose_all(state: State, block: Ints, free: int, strictness: float, margin: float) -> None:
    links, groups, awake, met = state.links, state.groups, state.awake, state.met
    for position in block:
        if awake[position]:
            awake[position], n_met = False, _meet_groups(state, position)
            if margin == np.inf:  # a count changes nothing that others read, so it writes in place
                free = state.entities[position].start
            if _choose(state, position, n_met, free, strictness, margin):
                for entry in entries(links, position):
                    awake[links.columns[entry]] = True
            free += state.entities[position].count
            for place in range(n_met):
                group = groups[np.uint32(met[place])]
                group.pull, group.last, group.own = 0, -1, False


@kernel
def merge_groups(
    groups: Any, beside: Rows, between: Any, order: Ints, strictness: float, into: Ints
) -> None:
    """Merge each group of `order` with the one `beside` it that gains most, if any does.

    `between` has each such pair's unexplained strength and shared members, as a complex number.
    That is out of date once either has merged, so a group that has grown does not choose, and one
    whose choice is gone waits. `into` begins at -1, and gets each merged group's new number.
    """
    offsets, others = beside
    for number in order:
        if into[number] >= 0:
            continue
        group, best, most, union = groups[number], -1, 0.0, (0.0, 0.0, 0.0, 0.0)
        for entry in range(offsets[number], offsets[number + 1]):
            other = groups[others[entry]]
            shared = min(between[entry].imag, group.size, other.size)
            degree = min(group.volume / group.size, other.volume / other.size)
            size = group.size + other.size - shared
            inside = group.inside + other.inside + between[entry].real
            volume = group.volume + other.volume - shared * degree
            saving = _saving(group, size, inside, volume, strictness)
            gain = saving - group.saving - other.saving
            if gain > most:
                best, most, union = others[entry], gain, (size, inside, volume, saving)
        if best >= 0 and (into[best] < 0 or into[best] == best):
            into[number] = into[best] = best
            grown = groups[best]
            grown.size, grown.inside, grown.volume, grown.saving = union
