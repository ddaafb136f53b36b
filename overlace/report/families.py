"""The kinds of group that a page lists, with every level and shared things, and their maps."""

from collections.abc import Iterator, Mapping, Sequence
from typing import Any, NamedTuple

import numpy as np
import pandas as pd

from ..analyses.groups import properties_of
from ..analyses.sections import Family, Section
from ..analytics._util.arrays import Ints
from ..analytics.communities import Communities
from ..analytics.core.network import Network
from ..analytics.core.two_mode import AnyNetwork, TwoModeNetwork
from ..analytics.ties import reasons
from ..figures.disclosure import mostly
from ..figures.layout import MOST_DISCS, Plan, links_between, nested_plans, plan_of
from ..figures.sheet import LabelRoom, width_of, wrapped

MEANINGS = {
    "region": "A region is a broad division of the network: communities that are closely linked, "
    "with the entities around them.",
    "part": "A part is a tighter group inside a community.",
    "thing": "A thing is something that several entities have in common, such as an address.",
}

FRAME = np.array([580.0, 470.0])
MARGIN = 14.0
ASPECT = 1.25
FONT_SIZE, LINE = 12.0, 13.0  # as in report.css
LEAST_ROOM, MOST_ROOM = 70.0, 160.0  # for a line of a label
MOST_LINES = 3  # for one name or value
MOST_LABELS = 24  # a map with no more discs than this names them all


class Listed(NamedTuple):
    """A family as the page lists it."""

    key: str  # in addresses, and as the noun of a `Link`
    family: Family
    fitting: pd.DataFrame  # by group, the values of the attributes shown that its members have
    plans: Mapping[int, Plan] = {}  # by parent; 0 stands for the whole map
    reasons: pd.DataFrame | None = None
    holds_things: bool = False  # whether its groups are what the entities share


def level_key(level: Communities) -> str:
    return "community" if level.role == "community" else f"level-{level.level}"


def families_of(
    network: AnyNetwork, sections: Sequence[Section], show: Sequence[str]
) -> list[Listed]:
    """Levels come from the top down."""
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
        listed.append(Listed(family.noun, family, fitting, plans, why, given))
    if isinstance(network, Network) and network.things is not None:
        listed.append(_things(network.things))
    return listed


def _levels(family: Family, found: Communities, show: Sequence[str]) -> Iterator[Listed]:
    sizes = [level.members.sizes() * level.is_new for level in found.levels]
    all_plans = nested_plans(found.levels, sizes, MOST_DISCS, ASPECT)
    if found.ties.links is not found.network:
        family = family._replace(leader=f"{family.leader} Sharing something rare is a link too.")
    for level, plans in zip(found.levels, all_plans, strict=True):
        own = family
        if level is not found:
            meaning, terms = MEANINGS.get(level.role, family.meaning), family.terms
            own = Family(level.role, level, meaning, properties_of(level, terms), terms, own.leader)
        key = family.noun if level is found else level_key(level)
        yield Listed(key, own, mostly(level, show), plans, level.reasons())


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


def flat_plan(network: AnyNetwork, groups: TwoModeNetwork) -> Plan:
    """The largest groups of a kind without levels, near those that share members and links."""
    sizes = groups.positive.members.sizes()
    largest = np.argsort(-sizes, kind="stable")[:MOST_DISCS]
    members = groups.positive.members.take(largest)
    holds = members.to_scipy(network.n_entities)
    between = holds @ holds.T
    if isinstance(network, Network):
        between += links_between(members, network)
    plan = plan_of(np.arange(len(largest)), sizes[largest], between, MOST_DISCS, aspect=ASPECT)
    return plan._replace(groups=largest[plan.groups], total=groups.n_groups)


def drawn_plan(plan: Plan, labels: Sequence[list[str]], places: Ints) -> dict[str, Any]:
    """A plan as map.js reads it. `places` has each group's position in the page, or -1."""
    span = 2 * (np.abs(plan.discs.centres) + plan.discs.radii[:, None]).max(axis=0)
    scale = float(((FRAME - 2 * MARGIN) / span).min())
    frame = np.array([FRAME[0], scale * span[1] + 2 * MARGIN])
    discs = plan.discs.moved(scale, frame / 2)
    room, written = LabelRoom(frame), []
    for at, group in enumerate(plan.groups[: MOST_LABELS if labels else 0]):
        lines = [line for text in labels[group] for line in _lines(text, discs.radii[at])]
        width = max((width_of(line, FONT_SIZE) for line in lines), default=0)
        size = np.array([width + 4, LINE * len(lines) + 2])
        if spot := room.upon(discs, at, size, needed=len(plan.groups) <= MOST_LABELS):
            middle, pointer = (p if p is None else (p - frame / 2).round().tolist() for p in spot)
            written.append({"disc": at, "lines": lines, "middle": middle, "pointer": pointer})
    return {
        "frame": frame.round().tolist(),  # (0, 0) is its middle
        "reach": round(scale / plan.fill, 1),  # the radius of its parent
        "groups": places[plan.groups].tolist(),
        "discs": (scale * np.column_stack(plan.discs)).round(1).tolist(),
        "routes": np.column_stack([plan.routes, plan.links]).astype(int).tolist(),
        "labels": written,
        "total": plan.total,
    }


def _lines(text: str, radius: float) -> list[str]:
    """Text wrapped to the width of its disc, or of its longest word."""
    words = (width_of(word, FONT_SIZE) + 1 for word in text.split())
    lines = wrapped(text, min(max(2.4 * radius, LEAST_ROOM, *words), MOST_ROOM), FONT_SIZE)
    if len(lines) > MOST_LINES:
        return [*lines[: MOST_LINES - 1], f"{lines[MOST_LINES - 1]}…"]
    return lines
