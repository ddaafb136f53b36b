"""The moves that improve a list of events.

Every move is a trial. It lifts some groups, so that their links are uncovered again, and grows new
ones. If those save more than the lifted ones did they stay, and otherwise all is put back.
"""

from __future__ import annotations

from typing import Any, NamedTuple

import numpy as np

from .._util.arrays import Ints, Rows
from .._util.jit import inner, kernel
from .climb import LEAST_GAIN, Climber, as_int, clear, climb, find_end, gain_now, include

__all__ = ["ADJUST", "MERGE", "SEED", "SPLIT", "Pool", "run"]

WORK_A_CALL = 5_000_000  # Ctrl-C is heard between calls
MOST_PARTNER_GROUPS = 32  # of one entity, that are looked at as partners
MOST_LINKS_A_MEMBER = 16  # times its group's size: a member with more does not have them all read
MOST_FAILURES = 3  # of seeds inside one lifted group

# A task is a group and a number of partners to lift with it. For SEED it is a link's two entities.
SEED = 0  # grow a group from the link, if it is uncovered
ADJUST = 1  # grow a group from each lifted one
MERGE = 2  # grow one from their union
SPLIT = 3  # grow groups from the links inside them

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
            end = find_end(offsets, ends, as_int(member), as_int(other))
            if end >= 0:
                ends[end].covers += sign
    for member in members:
        notes[member].marked = False
    climber.set[0].work += len(members) ** 2


@inner
def _load(climber: Climber, pool: Pool, first: int, stop: int) -> None:
    """Make the union of `pool.lifted[first:stop]` the climber's set."""
    clear(climber)
    for group in pool.lifted[first:stop]:
        include(climber, pool.items[pool.offsets[group] : pool.offsets[group + 1]])


@inner
def _grow(climber: Climber, pool: Pool, least: float) -> float:
    """Climb, and place the best set if it saves more than `least`. Returns what it saves."""
    group = pool.n_groups[0]
    start = pool.offsets[group]
    if start + len(climber.entities) >= len(pool.items):
        return 0.0  # the next run has an emptier pool
    gain, size = climb(climber, pool.items[start:])
    if gain <= least + LEAST_GAIN:
        return 0.0
    pool.offsets[group + 1] = start + size
    pool.n_groups[0] += 1
    _switch(climber, pool, group)
    return gain


@inner
def _grow_from_link(climber: Climber, pool: Pool, first: int, second: int) -> float:
    pool.pair[0], pool.pair[1] = first, second
    clear(climber)
    include(climber, pool.pair)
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
            found = _grow_from_link(climber, pool, as_int(member), chosen)
            gain, failures = gain + found, failures + (found == 0)
    return gain


@inner
def _fill_out(climber: Climber, pool: Pool, first_new: int) -> float:
    """Grow each new group into the links that the others left. Returns what that adds."""
    added = 0.0
    for group in range(first_new, pool.n_groups[0]):
        _switch(climber, pool, group)
        clear(climber)
        include(climber, pool.items[pool.offsets[group] : pool.offsets[group + 1]])
        before = gain_now(climber)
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
            before += gain_now(climber)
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
    if not climber.ends[find_end(climber.offsets, climber.ends, first, second)].covers:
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
