"""What a community saves, and the two moves that raise it. Importing this imports numba.

An entity chooses its groups, and a group merges with another. Both look only at a few totals of
each group, so a move takes time in proportion to the links of what moves.
"""

from __future__ import annotations

import math
from typing import Any, NamedTuple

import numpy as np

from .._util.arrays import Flags, Floats, Ints, Rows
from .._util.jit import inner, kernel
from ..partitions.kernels import entries
from ..partitions.matrix import Matrix

HORIZON = 700.0  # entities: a larger network is priced as if it had about this many
KEEPING = 3.0  # nats for each link of a group that keeps all its links inside
JOINING = 2.0  # nats for each member, beyond naming it
FULL_MEMBER = 0.85  # of a member's mean strength inside: with that, a hub's other links are excused
GRAIN = 1024  # strengths are multiples of its inverse, so that their sums are exact
MANY_GROUPS = 16  # a neighbour with more has them looked up, and not read

GROUP = np.dtype(
    [
        *((total, "f8") for total in ("size", "inside", "volume")),
        ("most_volume", "f4"),  # that one member counts for
        ("share", "f4"),  # of its component's volume, that a unit of volume is
        # While one entity chooses: its links to the group, as a chain through `State.chain`.
        ("pull", "f4"),  # their strength
        ("last", "i4"),  # the last of them; -1 if the group has not been met
        ("links", "i4"),
        ("own", "?"),  # whether it is a member
    ],
    align=True,
)
# The strength of a member's links inside a group, and of those that this group explains.
MEMBERSHIP = np.dtype([("group", "i4"), ("inside", "f4"), ("explained", "f4")])


class State(NamedTuple):
    """Groups on a network. An entity's memberships are in order of group."""

    links: Matrix  # of strengths
    volumes: Floats  # each entity's sum of strengths
    explained: Flags  # for each entry of `links`, whether a group holds both ends
    groups: Any
    memberships: Any
    spans: Ints  # for each entity, the start and the stop of its `memberships`
    awake: Flags  # the entities whose neighbours have moved since they last chose
    chain: Ints  # scratch: an entry of `links`, and the place of the one before it
    met: Ints  # scratch: the groups beside one entity
    keys: Ints  # scratch, for sorting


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


@inner
def _saving_now(group: Any, strictness: float) -> float:
    return _saving(group, group.size, group.inside, group.volume, strictness)


@kernel
def savings(groups: Any, strictness: float, saved: Floats) -> None:
    """Write what each group saves."""
    for place in range(len(groups)):
        saved[place] = _saving_now(groups[place], strictness)


@inner
def _sort(keys: Ints, count: int) -> None:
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


@inner
def _place_of(memberships: Any, start: int, stop: int, group: int) -> int:
    """The last place from `start` to `stop` whose group is not above this one, or `start`."""
    while stop - start > 1:
        middle = (start + stop) >> 1
        if memberships[middle].group <= group:
            start = middle
        else:
            stop = middle
    return start


@inner
def _meet_groups(state: State, entity: int) -> int:
    """List an entity's own groups and its neighbours' in `met`, each with its links to them.

    A hub can be in thousands of groups, so it comes last, and is only asked about those met by
    then. So nobody joins a group for its hubs alone.
    """
    links, groups, memberships, spans = state.links, state.groups, state.memberships, state.spans
    n_met, n_chained, hubs_wait = 0, 0, False
    for place in range(spans[entity, 0], spans[entity, 1]):
        state.met[n_met] = memberships[place].group
        groups[state.met[n_met]].own, groups[state.met[n_met]].last = True, 0
        n_met += 1
    for turn in range(2):
        for entry in entries(links, entity):
            start, stop = spans[links.columns[entry], 0], spans[links.columns[entry], 1]
            is_hub = stop - start > MANY_GROUPS
            hubs_wait |= is_hub
            if is_hub != turn:
                continue
            asking = is_hub and stop - start > n_met
            for step in range(n_met if asking else stop - start):
                place = start + step
                if asking:
                    place = _place_of(memberships, start, stop, np.int64(state.met[step]))
                number = memberships[place].group
                group = groups[number]
                if (asking and number != state.met[step]) or (is_hub and group.last < 0):
                    continue
                state.met[n_met] = number  # overwritten unless it is new
                n_met += group.last < 0
                n_chained += 1
                state.chain[n_chained, 0], state.chain[n_chained, 1] = entry, group.last
                group.last = n_chained
                group.links += 1
                group.pull += links.values[entry]
        if not hubs_wait:
            break
    return n_met


@inner
def _gain(group: Any, volume: float, fresh: float, strictness: float) -> float:
    """What an entity's being in a group saves, if only `fresh` of its pull is unexplained."""
    sign = -1.0 if group.own else 1.0
    size, inside = group.size + sign, group.inside + sign * group.pull
    other = _saving(group, size, inside, group.volume + sign * volume, strictness)
    gain = sign * (other - _saving_now(group, strictness))
    if fresh < group.pull:  # a link is saved once, however many groups hold it
        worth = _link_worth(group, group.volume / group.size)
        gain -= (group.pull - fresh) * (worth + KEEPING * 2 * group.inside / group.volume)
    return gain


@inner
def _choose(state: State, entity: int, strictness: float, margin: float) -> bool:
    """Let an entity choose its groups, and say whether they changed.

    It goes through those beside it, most linked first. It is in each where that gains, given the
    links that earlier ones explain. Coming or going must gain `margin`, which may be infinite.
    """
    links, groups, keys, chain = state.links, state.groups, state.keys, state.chain
    n_met, n_options, n_chosen, changed = (
        _meet_groups(state, entity),
        np.int64(0),
        np.int64(0),
        False,
    )
    for number in state.met[:n_met]:
        if groups[number].own or (groups[number].links >= 2 and margin < np.inf):
            keys[n_options] = number - (np.int64(groups[number].pull * GRAIN) << 32)
            n_options += 1
    _sort(keys, n_options)
    for entry in entries(links, entity):
        state.explained[entry] = False
    for option in range(n_options):
        number = keys[option] & 0xFFFFFFFF
        group, fresh = groups[number], 0.0
        place, volume = group.last, state.volumes[entity]
        if group.pull * group.size >= FULL_MEMBER * 2 * group.inside:
            volume = min(volume, group.most_volume)
        while place > 0:
            fresh += links.values[chain[place, 0]] * (not state.explained[chain[place, 0]])
            place = chain[place, 1]
        member = group.own
        if margin < np.inf:
            least = -margin if group.own else margin
            linked = fresh > 0 and (group.links >= 2 or margin > 0)
            member = linked and _gain(group, volume, fresh, strictness) > least
        if member != group.own:
            sign, changed = 1 if member else -1, True
            group.size += sign
            group.inside += sign * group.pull
            group.volume += sign * volume
        if member:
            keys[n_chosen] = (number << 32) + np.int64(fresh * GRAIN)
            n_chosen, place = n_chosen + 1, group.last
            while place > 0:
                state.explained[chain[place, 0]] = True
                place = chain[place, 1]
    _sort(keys, n_chosen)
    state.spans[entity, 1] = state.spans[entity, 0] + n_chosen
    for place in range(n_chosen):
        held = state.memberships[state.spans[entity, 0] + place]
        held.group, held.explained = keys[place] >> 32, (keys[place] & 0xFFFFFFFF) / GRAIN
        held.inside = groups[held.group].pull
    for number in state.met[:n_met]:
        group = groups[number]
        group.pull, group.last, group.links, group.own = 0, -1, 0, False
    return changed


@kernel
def choose_groups(state: State, strictness: float, margin: float) -> None:
    """Let each entity that is awake choose its groups. One that moves wakes its neighbours."""
    for entity in range(len(state.awake)):
        if state.awake[entity]:
            state.awake[entity] = False
            if _choose(state, entity, strictness, margin):
                for entry in entries(state.links, entity):
                    state.awake[state.links.columns[entry]] = True


@kernel
def merge_groups(
    groups: Any,
    beside: Rows,
    between: Any,
    order: Ints,
    strictness: float,
    into: Ints,
) -> None:
    """Merge each group in turn with the one `beside` it that gains most, if any does.

    `between` has each such pair's unexplained strength and shared members, as a complex number.
    That is out of date once either has merged, so a group that has grown does not choose, and one
    whose choice is gone waits. `into` begins at -1, and gets each merged group's new number.
    """
    for number in order:
        if into[number] >= 0:
            continue
        group, best, most, union = groups[number], -1, 0.0, (0.0, 0.0, 0.0)
        alone = _saving_now(group, strictness)
        for entry in range(beside.offsets[number], beside.offsets[number + 1]):
            other = groups[beside.items[entry]]
            shared = min(between[entry].imag, group.size, other.size)
            degree = min(group.volume / group.size, other.volume / other.size)
            size = group.size + other.size - shared
            inside = group.inside + other.inside + between[entry].real
            volume = group.volume + other.volume - shared * degree
            gain = (
                _saving(group, size, inside, volume, strictness)
                - alone
                - _saving_now(other, strictness)
            )
            if gain > most:
                best, most, union = beside.items[entry], gain, (size, inside, volume)
        if best >= 0 and (into[best] < 0 or into[best] == best):
            into[number] = into[best] = best
            groups[best].size, groups[best].inside, groups[best].volume = union
