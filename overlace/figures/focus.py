"""What a picture draws attention to: the large groups, the bridges, and what was asked for."""

from collections import deque
from collections.abc import Iterator
from dataclasses import dataclass
from functools import cached_property
from itertools import islice
from typing import Any, Self

import numpy as np

from ..analytics._util.arrays import Flags, Floats, Ints, marked
from ..analytics._util.checks import one_of, whole_number
from ..analytics.affiliations import Affiliations
from ..analytics.communities import Communities, communities
from ..analytics.core.errors import InputError
from ..analytics.core.ids import Id
from ..analytics.core.result import counted, plural
from ..analytics.core.two_mode import ComputedGroups, TwoModeNetwork
from ..analytics.hierarchy.readings import LARGE
from ..analytics.lattice import Lattice
from .colours import BRIDGE, GROUP_COLOURS, spread_colours
from .sheet import Key, abridged, fitted

FOCUS_OPTIONS = ("min_size", "around", "affiliation", "bridges", "marks")
NAME_ROOM = 160.0
FAN_OUT = 4  # the groups of one entity that a spreading excerpt takes in one turn
MOST_EXAMINED = 2_000  # near-copies that a spreading excerpt passes over before it takes them
MOST_FIXED = 26  # with up to this many large groups, each has the same colour in every picture
MOST_BRIDGES = 10  # that are marked, and at most a fifth of the entities drawn
LEAST_SCORE = 1.5  # an entity with a lower bridge score is nearer to having one group than two


BridgeMarks = tuple[Flags, Key]  # the entities to mark, and the legend's entry for the mark


def by_falling(values: Ints | Floats, chosen: Ints) -> Ints:
    """The chosen positions, those of the greatest values first."""
    return chosen[np.argsort(-values[chosen], kind="stable")]


def share(shown: int, total: int, noun: str) -> str:
    """'12 of 300 groups', or '300 groups' if all are shown."""
    return f"{shown:,} of {counted(total, noun)}" if shown < total else counted(total, noun)


def _highest(scores: Floats, candidates: Ints, n_drawn: int) -> Flags:
    """The few highest scores. Equals are all marked, or else, if they are very many, none is."""
    most = max(min(MOST_BRIDGES, n_drawn // 5), 1)
    ranked = by_falling(scores, candidates)
    chosen = ranked[scores[ranked] >= scores[ranked[:most]].min(initial=np.inf)]
    if len(chosen) > 2 * most:
        chosen = chosen[scores[chosen] > scores[chosen[-1]]]
    return marked(chosen, len(scores))


def top_brokers(found: Communities, drawn: Ints) -> BridgeMarks:
    """Those of the entities drawn that come first in `found.bridges()`."""
    scores = found.brokerage.scores
    flags = _highest(scores, drawn[scores[drawn] > 0], len(drawn))
    order, ranks = found.brokerage.ranked()
    first, last = ranks[flags[order]][[0, -1]] if flags.any() else (0, 0)
    span = f"ranks {first:,} to {last:,}" if first < last else f"rank {first:,}"
    text = f"bridges between {plural(found.role)}: {span} by brokerage"
    return flags, Key(text, BRIDGE, "D")


@dataclass(frozen=True)
class Focus:
    """Groups as a picture sees them: which are large, who bridges them, and what was asked for."""

    groups: TwoModeNetwork
    min_size: int | None = None
    around: Id | None = None
    affiliation: Id | None = None
    bridges: str | Communities = "brokerage"  # or "score", or "paper" for Cloteaux's rule
    marks: bool = True
    lattice: Lattice | None = None  # if that is what is drawn
    is_whole: bool = True  # or they may be a part, whose large groups and bridges would mislead

    @classmethod
    def of(cls, source: Any, **options: Any) -> Self:
        """The focus on some groups, or on those of a lattice."""
        if not isinstance(source, Lattice):
            return cls(source, **options)
        is_whole = isinstance(source.context, ComputedGroups)
        if not is_whole and not options.keys() & {"bridges", "min_size"}:
            options["marks"] = False
        return cls(source.context, **options, lattice=source, is_whole=is_whole)

    def __post_init__(self) -> None:
        if not isinstance(self.bridges, Communities):
            one_of("bridges", self.bridges, ["brokerage", "score", "paper"])
        elif not self.bridges.ids.equals(self.groups.ids):
            raise InputError("The communities given as bridges are those of another network.")
        if self.around is not None and self.affiliation is not None:
            raise InputError("Give just one of around, affiliation and entities.")

    @property
    def asked(self) -> bool:
        return self.around is not None or self.affiliation is not None

    @property
    def noun(self) -> str:
        if isinstance(self.groups, Communities):
            return self.groups.role
        return "affiliation" if isinstance(self.groups, Affiliations) else "group"

    @cached_property
    def sizes(self) -> Ints:
        return self.groups.members.sizes()

    @cached_property
    def counts(self) -> Ints:
        """Each entity's number of groups."""
        return self.groups.groups.sizes()

    @cached_property
    def least(self) -> int:
        """The size of a large group: the paper's, or less if fewer than two groups have that."""
        if self.min_size is not None:
            return whole_number("min_size", self.min_size, least=1)
        return max(1, int(np.sort(self.sizes)[-2:].min(initial=LARGE)))

    @cached_property
    def large(self) -> Ints:
        """The large groups, largest first."""
        return by_falling(self.sizes, np.flatnonzero(self.sizes >= self.least))

    @cached_property
    def in_two_large(self) -> Flags:
        """Whether each entity is in two or more large groups."""
        return self._in_two(self.large)

    def bridge_marks(self, drawn: Ints, shown: Ints | None = None) -> BridgeMarks:
        """Which of the entities drawn to mark. The paper's rule counts only the groups `shown`."""
        if not self.marks:
            return np.zeros(self.groups.n_entities, bool), Key("", BRIDGE, "D")
        if self.bridges == "score":
            scores = self.groups.bridge_scores
            flags = _highest(scores, drawn[scores[drawn] >= LEAST_SCORE], len(drawn))
            return flags, Key("the highest bridge scores here", BRIDGE, "D")
        if self.bridges != "paper":
            known = [one for one in (self.bridges, self.groups) if isinstance(one, Communities)]
            found = known[0] if known else communities(getattr(self.groups, "network", self.groups))
            return top_brokers(found, drawn)
        large = self.large if shown is None else shown[self.sizes[shown] >= self.least]
        which = "two of these" if len(large) < len(self.large) else "two"
        text = f"the paper's bridge: in {which} {plural(self.noun)} of {self.least:,} or more"
        return self._in_two(large), Key(text, BRIDGE, "D")

    def _in_two(self, chosen: Ints) -> Flags:
        members = self.groups.members.take(chosen).items
        return np.bincount(members, minlength=self.groups.n_entities) >= 2

    @cached_property
    def centre(self) -> int:
        """The entity asked for, or else the one in most separate groups, large ones first."""
        if self.around is not None:
            return int(self.groups.positions([self.around])[0])
        return int(np.lexsort([-self.groups.bridge_scores, ~self.in_two_large])[0])

    @cached_property
    def group(self) -> int | None:
        """The group asked for."""
        if self.affiliation is None:
            return None
        return int(self.groups.group_positions([self.affiliation])[0])

    @property
    def where(self) -> str:
        if self.group is not None:
            return f"the {self.noun} “{abridged(self.groups.group_names[self.group], NAME_ROOM)}”"
        return fitted(self.groups.names[self.centre], NAME_ROOM)

    def members_of(self, chosen: Ints) -> Ints:
        return np.unique(self.groups.members.take(chosen).items)

    def groups_of(self, entities: Ints) -> Ints:
        """All the groups of these entities, largest first."""
        return by_falling(self.sizes, np.unique(self.groups.groups.take(entities).items))

    def overlapping(self, group: int) -> Ints:
        """A group, and then all that share members with it, those that share most first."""
        held = self.groups.groups.take(self.groups.members.row(group)).items
        others, shared = np.unique(held[held != group], return_counts=True)
        return np.append(group, others[np.lexsort([-self.sizes[others], -shared])])

    def some_groups(self, count: int) -> tuple[Ints, str]:
        """At most `count` groups, the most wanted first, and the words for how they were chosen."""
        if self.group is not None:
            chosen = self.overlapping(self.group)
        elif self.around is not None:
            chosen = self.groups_of(np.array([self.centre]))
        elif len(self.large) <= count:
            return self.large, f"those with {self.least:,} or more members"
        else:
            chosen = np.fromiter(islice(self._spreading(), count), np.int64)
        return chosen[:count], f"around {self.where}"

    def _spreading(self) -> Iterator[int]:
        """Large groups, outwards from the centre. Near-copies of earlier ones come last."""
        groups, reached = self.groups, np.zeros(self.groups.n_entities, bool)
        seen, copies, turns = self.sizes < self.least, list[int](), deque([self.centre])
        while turns and len(copies) < MOST_EXAMINED:
            own = groups.groups.row(entity := turns.popleft())
            taken = 0
            # Middling groups first: the very largest would fill a picture by themselves.
            for group in sorted(own[~seen[own]], key=lambda g: abs(self.sizes[g] - 2 * self.least)):
                if taken == FAN_OUT:
                    turns.append(entity)
                    break
                seen[group], members = True, groups.members.row(group)
                new = members[~reached[members]]
                if 2 * len(new) < len(members):
                    copies.append(group)
                    continue
                taken, reached[new] = taken + 1, True
                turns.extend(by_falling(self.counts, new[self.in_two_large[new]]).tolist())
                yield group
        yield from copies
        yield from self.large[~seen[self.large]]


def group_colours(focus: Focus, shown: Ints) -> dict[int, str]:
    """Colours of the large groups among these. Where they are few, all pictures use the same."""
    few = len(focus.large) <= MOST_FIXED
    large = focus.large if few else shown[focus.sizes[shown] >= focus.least]
    members = focus.groups.members.take(large).to_scipy(focus.groups.n_entities)
    shared = (members @ members.T).toarray()
    closeness = shared + 0.01 * np.sign(shared @ shared)  # and, if it can be, two steps apart
    return dict(zip(large.tolist(), spread_colours(closeness, GROUP_COLOURS), strict=True))
