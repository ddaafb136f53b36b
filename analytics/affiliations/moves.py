"""The moves that improve a list of events, and the climb from a seed to the best set nearby.

Every move is a trial. It lifts some groups, so that their links are uncovered again, and grows new
ones. If those save more than the lifted ones did they stay, and otherwise all is put back.

For every entity that it has touched, the climber keeps that entity's links into the current set.
So a step reads one entity's links and looks once at the candidates, whatever the network's size.
"""

from __future__ import annotations

from typing import Any, NamedTuple

import numpy as np

from .._util.arrays import Floats, Ints, Rows, as_int
from .._util.jit import inlined, inner, kernel

WORK_A_CALL = 5_000_000  # Ctrl-C is heard between calls
MOST_PARTNER_GROUPS = 32  # of one entity, that are looked at as partners
MOST_LINKS_A_MEMBER = 16  # times its group's size: a member with more does not have them all read
MOST_FAILURES = 3  # of seeds inside one lifted group
STEPS_PAST_PEAK = 3  # that a climb may fall before it ends
LEAST_HUB_LINKS = 256  # a member with no more links than this always has them all read
MOST_NOMINATING_LINKS = 32  # one link to a member with more than this never makes a candidate
LEAST_GAIN = 1e-6  # less is rounding

# A task is a group and a number of partners to lift with it. For SEED it is a link's two entities.
SEED = 0  # grow a group from the link, if it is uncovered
ADJUST = 1  # grow a group from each lifted one
MERGE = 2  # grow one from their union
SPLIT = 3  # grow groups from the links inside them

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
GROUP = np.dtype([("votes", "f8"), ("placed", "?")], align=True)
NOTE = np.dtype(  # on an entity
    [
        ("tries", "i4"),  # how many more of its links may fail as seeds
        ("last_split", "i4"),  # the last of its groups that a trial split, plus 1
        ("changed", "?"),  # whether one of its groups did
        ("marked", "?"),
    ],
    align=True,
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
def _find_end(offsets: Ints, ends: Any, entity: int, other: int) -> int:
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
def _gain_now(climber: Climber) -> float:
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
        end = _find_end(offsets, ends, position, as_int(lists[place].hub))
        if end >= 0 and entities[lists[place].hub].inside:
            _count_link(now, lists, entities[position], position, ends[end], as_int(1))


@inner
def _toggle(climber: Climber, position: int) -> None:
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
            end = _find_end(offsets, ends, position, as_int(lists[place].touched))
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
def _clear(climber: Climber) -> None:
    """Empty the set."""
    now = climber.set[0]
    for place in range(now.n_touched):
        entity = climber.entities[climber.lists[place].touched]
        entity.worth = entity.links = entity.moved = 0
        entity.touched = entity.candidate = entity.hub = entity.inside = False
    now.worth = now.size = now.links = now.n_touched = now.n_candidates = now.n_hubs = 0


@inner
def _include(climber: Climber, members: Ints) -> None:
    """Put entities into the set. The first has its links read, so hubs come last."""
    entities, fewest = climber.entities, len(climber.entities)
    for member in members:
        fewest = min(fewest, entities[member].degree)
    for most in (max(fewest, LEAST_HUB_LINKS), len(entities)):
        for member in members:
            if not entities[member].inside and entities[member].degree <= most:
                _toggle(climber, as_int(member))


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
def _climb(climber: Climber, best: Ints) -> tuple[float, int]:
    """Climb from the current set. Returns the gain and size of the best set of three or more.

    Its members are written to `best`. Each step drops a member whose going gains, or adds the best
    candidate, even at a loss. The climb ends if it still falls `STEPS_PAST_PEAK` after a peak.
    """
    now, gain = climber.set[0], _gain_now(climber)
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
        _toggle(climber, chosen)
        gain, step = after, step + 1
        climber.entities[chosen].moved = step


class Pool(NamedTuple):
    """The groups that there have been in one run of a move. New ones go at the end."""

    offsets: Ints
    items: Ints
    groups: Any
    n_groups: Ints  # one number
    notes: Any
    lifted: Ints  # the groups that the trial has lifted
    pair: Ints

    @staticmethod
    def of(groups: Rows, tries: Ints, n_links: int, n_partners: int) -> Pool:
        """These groups, in place, with room for those that one run adds."""
        room = 2 * (len(groups.items) + len(tries)) + 3 * n_links
        offsets, items = np.zeros(room // 3 + 1, np.int64), np.zeros(room, np.int32)
        offsets[: groups.n_rows + 1], items[: len(groups.items)] = groups
        records, notes = np.zeros(room // 3, GROUP), np.zeros(len(tries), NOTE)
        records["placed"][: groups.n_rows], notes["tries"] = True, tries
        lifted, pair = np.zeros(n_partners + 1, np.int64), np.zeros(2, np.int32)
        return Pool(offsets, items, records, np.array([groups.n_rows]), notes, lifted, pair)

    def placed(self) -> Rows:
        placed = np.flatnonzero(self.groups["placed"][: self.n_groups[0]])
        return Rows(self.offsets, self.items).take(placed)


@inner
def _switch(climber: Climber, pool: Pool, group: int) -> None:
    """Lift a group that is in place, or put a lifted one in place."""
    offsets, ends, notes = climber.offsets, climber.ends, pool.notes
    members = pool.items[pool.offsets[group] : pool.offsets[group + 1]]
    sign = -1 if pool.groups[group].placed else 1
    pool.groups[group].placed = sign > 0
    for member in members:
        notes[member].marked = True
    for member in members:
        if offsets[member + 1] - offsets[member] < MOST_LINKS_A_MEMBER * len(members):
            for end in range(offsets[member], offsets[member + 1]):
                ends[end].covers += sign * notes[ends[end].to].marked
            continue
        for other in members:
            end = _find_end(offsets, ends, as_int(member), as_int(other))
            if end >= 0:
                ends[end].covers += sign
    for member in members:
        notes[member].marked = False
    climber.set[0].work += len(members) ** 2


@inner
def _load(climber: Climber, pool: Pool, first: int, stop: int) -> None:
    """Make the union of `pool.lifted[first:stop]` the climber's set."""
    _clear(climber)
    for group in pool.lifted[first:stop]:
        _include(climber, pool.items[pool.offsets[group] : pool.offsets[group + 1]])


@inner
def _grow(climber: Climber, pool: Pool, least: float) -> float:
    """Climb, and place the best set if it saves more than `least`. Returns what it saves."""
    group = pool.n_groups[0]
    start = pool.offsets[group]
    if start + len(climber.entities) >= len(pool.items):
        return 0.0  # the next run has an emptier pool
    gain, size = _climb(climber, pool.items[start:])
    if gain <= least + LEAST_GAIN:
        return 0.0
    pool.offsets[group + 1] = start + size
    pool.n_groups[0] += 1
    _switch(climber, pool, group)
    return gain


@inner
def _grow_from_link(climber: Climber, pool: Pool, first: int, second: int) -> float:
    pool.pair[0], pool.pair[1] = first, second
    _clear(climber)
    _include(climber, pool.pair)
    return _grow(climber, pool, 0.0)


@inner
def _grow_inside(climber: Climber, pool: Pool, group: int) -> float:
    """Grow groups from each member's most promising uncovered link inside a lifted group."""
    members = pool.items[pool.offsets[group] : pool.offsets[group + 1]]
    offsets, ends, gain, failures = climber.offsets, climber.ends, 0.0, 0
    for member in members:
        pool.notes[member].last_split = group + 1
    for member in members:
        is_hub = offsets[member + 1] - offsets[member] > MOST_LINKS_A_MEMBER * len(members)
        if is_hub or failures == MOST_FAILURES:
            continue
        chosen, most = -1, 0.0
        for end in ends[offsets[member] : offsets[member + 1]]:
            if not end.covers and end.promise > most and pool.notes[end.to].last_split == group + 1:
                chosen, most = end.to, end.promise
        if chosen >= 0:
            found = _grow_from_link(climber, pool, as_int(member), as_int(chosen))
            gain, failures = gain + found, failures + (found == 0)
    return gain


@inner
def _fill_out(climber: Climber, pool: Pool, first_new: int) -> float:
    """Grow each new group into the links that the others left. Returns what that adds."""
    added = 0.0
    for group in range(first_new, pool.n_groups[0]):
        _switch(climber, pool, group)
        _clear(climber)
        _include(climber, pool.items[pool.offsets[group] : pool.offsets[group + 1]])
        before = _gain_now(climber)
        after = _grow(climber, pool, max(before, 0.0))
        if after:
            added += after - before
        else:
            _switch(climber, pool, group)
    return added


@inner
def _choose_partners(climber: Climber, pool: Pool, holders: Rows, wanted: int) -> int:
    """List, after the first lifted group, those with most links to it for their size."""
    for turn in range(wanted + 2):
        # The first turn counts votes, each later one picks a partner, and the last wipes the votes.
        best, most = -1, 0.0
        for place in range(climber.set[0].n_candidates):
            near = climber.lists[place].candidate
            if climber.entities[near].links < 2 and not climber.entities[near].inside:
                continue
            climber.set[0].work += MOST_PARTNER_GROUPS // 2
            held = holders.items[holders.offsets[near] : holders.offsets[near + 1]]
            for other in held[:MOST_PARTNER_GROUPS]:
                group, size = pool.groups[other], pool.offsets[other + 1] - pool.offsets[other]
                if turn == 0:
                    group.votes += climber.entities[near].links / size
                elif turn > wanted:
                    group.votes = 0
                elif group.placed and group.votes > most:
                    best, most = other, group.votes
        if 0 < turn <= wanted:
            pool.lifted[turn] = best
            if best >= 0:
                pool.groups[best].votes = 0
    while wanted and pool.lifted[wanted] < 0:
        wanted -= 1
    return wanted


@inner
def _settle(climber: Climber, pool: Pool, n_lifted: int, first_new: int, keep: bool) -> None:
    """End a trial: keep the groups from `first_new` on, or put the lifted ones back."""
    for place in range(-n_lifted, pool.n_groups[0] - first_new):
        group = pool.lifted[place + n_lifted] if place < 0 else first_new + place
        if keep:
            for member in pool.items[pool.offsets[group] : pool.offsets[group + 1]]:
                pool.notes[member].changed = True
        elif place < 0 or pool.groups[group].placed:
            _switch(climber, pool, group)
    if not keep:
        pool.n_groups[0] = first_new


@inner
def _rebuild(climber: Climber, pool: Pool, holders: Rows, move: int, wanted: int) -> None:
    """The trial of one move on `pool.lifted[0]` and its partners."""
    first_new, n_lifted, before, after = pool.n_groups[0], as_int(1), 0.0, 0.0
    for place in range(wanted + 1):
        if place < n_lifted:
            _switch(climber, pool, pool.lifted[place])
            _load(climber, pool, place, place + 1)
            before += _gain_now(climber)
        if place == 0 and wanted:
            n_lifted += _choose_partners(climber, pool, holders, wanted)
    if move == SPLIT:
        for place in range(n_lifted):
            after += _grow_inside(climber, pool, pool.lifted[place])
        if pool.n_groups[0] > first_new + 1:
            after += _fill_out(climber, pool, first_new)
    elif move == MERGE and n_lifted > 1:
        _load(climber, pool, as_int(0), n_lifted)
        after = _grow(climber, pool, max(before, 0.0))
    elif move == ADJUST and n_lifted == 1:
        after = _grow(climber, pool, max(before, 0.0))
    elif move == ADJUST:
        for place in range(n_lifted):
            _load(climber, pool, place, place + 1)
            after += _grow(climber, pool, 0.0)
    _settle(climber, pool, n_lifted, first_new, after > before + LEAST_GAIN)


@inner
def _seed(climber: Climber, pool: Pool, first: int, second: int) -> None:
    """The trial of a new group from one link."""
    notes, first_new = pool.notes, pool.n_groups[0]
    if notes[first].tries <= 0 or notes[second].tries <= 0:
        return
    if not climber.ends[_find_end(climber.offsets, climber.ends, first, second)].covers:
        found = _grow_from_link(climber, pool, first, second) > 0
        _settle(climber, pool, as_int(0), first_new, found)
        notes[first].tries -= not found
        notes[second].tries -= not found


@kernel
def run(climber: Climber, pool: Pool, holders: Rows, move: int, tasks: Ints) -> int:
    """Make a move for each of `tasks`, for a while, and return how many are done.

    `holders` gives each entity's groups that may be partners.
    """
    enough = climber.set[0].work + WORK_A_CALL
    for done in range(len(tasks)):
        if climber.set[0].work > enough:
            return done
        if move == SEED:
            _seed(climber, pool, tasks[done, 0], tasks[done, 1])
        elif pool.groups[tasks[done, 0]].placed:
            pool.lifted[0] = tasks[done, 0]
            _rebuild(climber, pool, holders, move, tasks[done, 1])
    return len(tasks)
