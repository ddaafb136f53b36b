"""Climbing from a seed to the set nearby that saves most.

For every entity that it has touched, the climber keeps that entity's links into the current set.
So a step reads one entity's links and looks once at the candidates, whatever the network's size.
"""

from collections.abc import Callable
from typing import Any, NamedTuple, cast

import numpy as np

from .._util.arrays import Floats, Ints
from .._util.jit import inlined, inner

STEPS_PAST_PEAK = 3  # that a climb may fall before it ends
LEAST_HUB_LINKS = 256  # a member with no more links than this always has them all read
MOST_NOMINATING_LINKS = 32  # one link to a member with more than this never makes a candidate
LEAST_GAIN = 1e-6  # less is rounding

# numba compiles a function again for each constant or narrower type that it is given. This cast
# keeps that to once.
as_int = cast(Callable[[Any], int], np.int64)

# A link, as one of its two entities lists it.
END = np.dtype(
    [
        ("to", "i4"),
        ("covers", "i4"),  # how many groups in place hold both entities
        ("worth", "f4"),  # what the first of them saves
        ("promise", "f4"),  # as a seed
    ]
)
ENTITY = np.dtype(
    [
        ("cost", "f8"),  # of naming it as a member
        ("worth", "f8"),  # of its uncovered links into the set
        ("links", "i4"),  # into the set, covered or not
        ("degree", "i4"),
        ("moved", "i4"),  # the step of the climb at which it last came or went
        *((flag, "?") for flag in ("touched", "candidate", "hub", "inside")),
    ],
    align=True,
)
# Three lists of entities side by side: those that have each of the flags above.
LISTS = np.dtype([("touched", "i4"), ("candidate", "i4"), ("hub", "i4")])
SET = np.dtype(
    [
        ("worth", "f8"),  # of its uncovered links, less its members' costs
        ("missing_cost", "f8"),  # of each unlinked pair
        *((count, "i8") for count in ("size", "links", "n_touched", "n_candidates", "n_hubs")),
        ("work", "i8"),  # done so far, in units of about one link read
        ("least_links", "i8"),  # into the set, for an entity to be a candidate
    ]
)


class Climber(NamedTuple):
    """A network with its prices, and the current set of entities."""

    offsets: Ints  # of each entity's links in `ends`, where they are in order of `to`
    ends: Any
    entities: Any
    size_costs: Floats
    lists: Any
    set: Any  # one record


@inner
def find_end(offsets: Ints, ends: Any, entity: int, other: int) -> int:
    """The place in `ends` of an entity's link to another, or -1."""
    low, high = offsets[entity], offsets[entity + 1]
    while low < high:
        middle = (low + high) >> 1
        if ends[middle].to < other:
            low = middle + 1
        else:
            high = middle
    return low if low < offsets[entity + 1] and ends[low].to == other else -1


@inlined
def _gain(climber: Climber, now: Any, entity: Any, sign: int) -> float:
    """What the set would save with an entity put in (1), taken out (-1) or left as it is (0)."""
    size, links = now.size + sign, now.links + sign * entity.links
    gain = now.worth + sign * (entity.worth - entity.cost) - climber.size_costs[size]
    return gain - now.missing_cost * (size * (size - 1) // 2 - links)


@inner
def gain_now(climber: Climber) -> float:
    """What the current set would save as a group."""
    return _gain(climber, climber.set[0], climber.entities[0], as_int(0))


@inlined
def _nominate(now: Any, lists: Any, entity: Any, position: int) -> None:
    if not entity.candidate:
        entity.candidate = True
        lists[now.n_candidates].candidate = position
        now.n_candidates += 1


@inlined
def _count_link(now: Any, lists: Any, entity: Any, position: int, end: Any, sign: int) -> None:
    """Note that an entity has gained or lost a link into the set."""
    entity.links += sign
    entity.worth += sign * end.worth * (end.covers == 0)
    if entity.links >= 2:
        _nominate(now, lists, entity, position)


@inlined
def _touch(offsets: Ints, ends: Any, entities: Any, lists: Any, now: Any, position: int) -> None:
    """Start to count an entity's links into the set. So far they can only be to hubs."""
    entities[position].touched = True
    lists[now.n_touched].touched = position
    now.n_touched += 1
    for place in range(now.n_hubs):
        end = find_end(offsets, ends, position, as_int(lists[place].hub))
        if end >= 0 and entities[lists[place].hub].inside:
            _count_link(now, lists, entities[position], position, ends[end], as_int(1))


@inner
def toggle(climber: Climber, position: int) -> None:
    """Put an entity into the set, or take it out.

    A hub has many more links than there are touched entities. Its links are not read: the touched
    entities are looked up among them. So nobody becomes a candidate through hubs alone.
    """
    offsets, ends, entities, lists = climber.offsets, climber.ends, climber.entities, climber.lists
    now, member = climber.set[0], entities[position]
    n_touched = now.n_touched
    if not member.touched:
        _touch(offsets, ends, entities, lists, now, position)
    _nominate(now, lists, member, position)
    if now.size and not member.moved and member.degree > LEAST_HUB_LINKS + 8 * now.n_touched:
        member.hub = True
        lists[now.n_hubs].hub = position
        now.n_hubs += 1
    sign, n_read = -1 if member.inside else 1, now.n_touched if member.hub else member.degree
    for place in range(n_read):
        if member.hub:
            end = find_end(offsets, ends, position, as_int(lists[place].touched))
        else:
            end = offsets[position] + place
        if end >= 0:
            other = as_int(ends[end].to)
            if not entities[other].touched:
                _touch(offsets, ends, entities, lists, now, other)
            _count_link(now, lists, entities[other], other, ends[end], sign)
            if now.least_links == 1 and member.degree <= MOST_NOMINATING_LINKS:
                _nominate(now, lists, entities[other], other)
    member.inside, member.moved = not member.inside, 1
    now.size += sign
    now.links += sign * member.links
    now.worth += sign * (member.worth - member.cost)
    look_ups = n_read * member.hub + now.n_hubs * (now.n_touched - n_touched)
    now.work += n_read + 8 * look_ups


@inner
def clear(climber: Climber) -> None:
    """Empty the set."""
    now = climber.set[0]
    for place in range(now.n_touched):
        entity = climber.entities[climber.lists[place].touched]
        entity.worth = entity.links = entity.moved = 0
        entity.touched = entity.candidate = entity.hub = entity.inside = False
    now.worth = now.size = now.links = now.n_touched = now.n_candidates = now.n_hubs = 0


@inner
def include(climber: Climber, members: Ints) -> None:
    """Put entities into the set. The first has its links read, so hubs come last."""
    entities, fewest = climber.entities, len(climber.entities)
    for member in members:
        fewest = min(fewest, entities[member].degree)
    for most in (max(fewest, LEAST_HUB_LINKS), len(entities)):
        for member in members:
            if not entities[member].inside and entities[member].degree <= most:
                toggle(climber, as_int(member))


@inner
def _best_step(climber: Climber, gain: float, since: int) -> tuple[int, float]:
    """The entity to toggle next or -1, and the gain after. None moves twice after step `since`."""
    now, chosen, most = climber.set[0], -1, -np.inf
    for place in range(now.n_candidates):
        position = climber.lists[place].candidate
        entity = climber.entities[position]
        may_move = now.size > 3 if entity.inside else entity.links >= now.least_links
        if may_move and entity.moved <= since:
            after = _gain(climber, now, entity, -1 if entity.inside else 1)
            if after > most and (not entity.inside or after > gain + LEAST_GAIN):
                chosen, most = position, after
    now.work += 4 * now.n_candidates
    return chosen, most


@inner
def climb(climber: Climber, best: Ints) -> tuple[float, int]:
    """Climb from the current set. Returns the gain and size of the best set of three or more.

    Its members are written to `best`. Each step drops a member whose going gains, or adds the best
    candidate, even at a loss. The climb ends if it still falls `STEPS_PAST_PEAK` after a peak.
    """
    now, gain = climber.set[0], gain_now(climber)
    peak, peak_step, size, step = -np.inf, as_int(1), 0, 1
    while True:
        if now.size >= 3 and gain > peak + LEAST_GAIN:
            peak, peak_step, size = gain, step, 0
            for place in range(now.n_candidates):
                best[size] = climber.lists[place].candidate
                size += climber.entities[best[size]].inside
        chosen, after = _best_step(climber, gain, peak_step)
        if chosen < 0 or (step - peak_step >= STEPS_PAST_PEAK and after <= gain):
            return peak, size
        toggle(climber, chosen)
        gain, step = after, step + 1
        climber.entities[chosen].moved = step
