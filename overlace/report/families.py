"""The kinds of group that a page lists: those of its sections, every level, and shared things."""

from __future__ import annotations

from collections.abc import Iterator, Mapping, Sequence
from typing import NamedTuple

import pandas as pd

from ..analyses.groups import properties_of
from ..analyses.sections import Family, Section
from ..analytics.communities import Communities
from ..analytics.core.network import Network
from ..analytics.core.two_mode import AnyNetwork, TwoModeNetwork
from ..analytics.ties import reasons
from ..figures.disclosure import label_lines, mostly
from ..figures.map_layout import Plan
from .maps import flat_plan, level_plans

__all__ = ["Listed", "families_of", "level_key", "notes_of"]

MEANINGS = {
    "region": "A region is a broad division of the network: communities that are closely linked, "
    "with the entities around them.",
    "part": "A part is a tighter group inside a community.",
    "thing": "A thing is something that several entities have in common, such as an address.",
}


class Listed(NamedTuple):
    """A family as the page lists it."""

    key: str  # in addresses, and as the noun of a `Link`
    family: Family
    fitting: pd.DataFrame  # by group, the values of the attributes shown that its members have
    plans: Mapping[int, Plan] = {}  # by parent; 0 stands for the whole map
    reasons: pd.DataFrame | None = None
    holds_things: bool = False  # whether its groups are what the entities share

    @property
    def labels(self) -> list[list[str]]:
        """For each group on a map, what its members have in common, and then its name."""
        return [[*rest, name] for name, *rest in label_lines(self.family.groups, self.fitting)]


def level_key(level: Communities) -> str:
    return "community" if level.role == "community" else f"level-{level.level}"


def notes_of(family: Family) -> list[str]:
    """The columns that came from the user."""
    return [column for column in family.properties if column not in family.terms]


def families_of(
    network: AnyNetwork, sections: Sequence[Section], show: Sequence[str]
) -> list[Listed]:
    """Levels come from the top down. Only the notes that `show` names are kept."""
    listed: list[Listed] = []
    for family in (section.family for section in sections if section.family):
        groups = family.groups
        if isinstance(groups, Communities):
            listed += _levels(family, groups, show)
            continue
        first = not any(earlier.plans for earlier in listed)
        mapped = groups.n_memberships > 0 and (first or family.always_mapped)
        fitting = mostly(groups, show if mapped else ())
        plans = {0: flat_plan(network, groups)} if mapped else {}
        given = isinstance(network, TwoModeNetwork) and groups.members is network.members
        why = None if given else reasons(groups, network)
        listed.append(Listed(family.noun, _with_notes(family, show), fitting, plans, why, given))
    if isinstance(network, Network) and network.things is not None:
        listed.append(_things(network.things))
    return listed


def _with_notes(family: Family, show: Sequence[str]) -> Family:
    hidden = [column for column in notes_of(family) if column not in show]
    return family._replace(properties=family.properties.drop(columns=hidden))


def _levels(family: Family, found: Communities, show: Sequence[str]) -> Iterator[Listed]:
    for level, plans in zip(found.levels, level_plans(found), strict=True):
        own = family
        if level is not found:
            terms = {
                key: text for key, text in family.terms.items() if key in level.group_attributes
            }
            meaning = MEANINGS.get(level.role, family.meaning)
            own = Family(level.role, level, meaning, properties_of(level, terms), terms, own.leader)
        key = family.noun if level is found else level_key(level)
        yield Listed(key, _with_notes(own, show), mostly(level, show), plans, level.reasons())


def _things(things: TwoModeNetwork) -> Listed:
    """Things that two or more hold. Their ids may be secrets, so one without a name is numbered."""
    shared = things.members.sizes() > 1
    table = things.group_attributes[shared].reset_index(drop=True)
    labels = table["label"].astype("str")
    names = labels + " no. " + (labels.groupby(labels).cumcount() + 1).astype("str")
    if "name" in table:
        names = table["name"].fillna(names)
    groups = TwoModeNetwork(
        attributes=things.attributes,
        group_attributes=pd.DataFrame({"name": names}),
        members=things.members.take(shared.nonzero()[0]),
    )
    terms = {"label": "What kind of thing it is."}
    family = Family("thing", groups, MEANINGS["thing"], table[["label"]], terms)
    return Listed("thing", family, table[[]], holds_things=True)
