"""The page's maps, ready to draw: discs, routes and labels, in the units of a frame."""

from __future__ import annotations

from collections.abc import Sequence
from typing import Any

import numpy as np

from ..analytics._util.arrays import Ints
from ..analytics.communities import Communities
from ..analytics.core.network import Network
from ..analytics.core.two_mode import AnyNetwork, TwoModeNetwork
from ..figures.drawing.labels import Circles, LabelRoom
from ..figures.drawing.sheet import width_of, wrapped
from ..figures.map_layout import MOST_DISCS, Plan, nested_plans, plan_of

__all__ = ["drawn_plan", "flat_plan", "level_plans"]

FRAME = np.array([580.0, 470.0])
MARGIN = 14.0
ASPECT = 1.25
FONT_SIZE, LINE = 12.0, 13.0  # as in report.css
LEAST_ROOM, MOST_ROOM = 70.0, 160.0  # for a line of a label
MOST_LINES = 3  # for one name or value
MOST_LABELS = 24
ALWAYS_NAMED = 13  # a top level has twelve regions at most, and the small components


def level_plans(found: Communities) -> list[dict[int, Plan]]:
    """For each level, its plans by parent. A community without parts has none."""
    sizes = [level.members.sizes() * level.is_new for level in found.levels]
    return nested_plans(found.levels, sizes, MOST_DISCS, ASPECT)


def flat_plan(network: AnyNetwork, groups: TwoModeNetwork) -> Plan:
    """The largest groups of a kind without levels, near those that share members and links."""
    sizes = groups.positive.members.sizes()
    largest = np.argsort(-sizes, kind="stable")[:MOST_DISCS]
    holds = groups.positive.members.take(largest).to_scipy(network.n_entities)
    between = holds @ holds.T
    if isinstance(network, Network):
        between += holds @ network.positive.neighbours.to_scipy(network.n_entities) @ holds.T
    plan = plan_of(np.arange(len(largest)), sizes[largest], between, MOST_DISCS, aspect=ASPECT)
    return plan._replace(groups=largest[plan.groups], total=groups.n_groups)


def drawn_plan(plan: Plan, labels: Sequence[list[str]], places: Ints) -> dict[str, Any]:
    """A plan as map.js reads it. `places` has each group's position in the page, or -1."""
    span = 2 * (np.abs(plan.discs.centres) + plan.discs.radii[:, None]).max(axis=0)
    scale = float(((FRAME - 2 * MARGIN) / span).min())
    frame = np.array([FRAME[0], scale * span[1] + 2 * MARGIN])
    discs = Circles(scale * plan.discs.centres + frame / 2, scale * plan.discs.radii)
    room, written = LabelRoom(frame), []
    for at, group in enumerate(plan.groups[:MOST_LABELS]):
        lines = [line for text in labels[group] for line in _lines(text, discs.radii[at])]
        width = max((width_of(line, FONT_SIZE) for line in lines), default=0)
        size = np.array([width + 4, LINE * len(lines) + 2])
        if spot := room.upon(discs.centres[at], discs.radii[at], size, discs, at < ALWAYS_NAMED):
            middle, pointer = (
                None if p is None else (p - frame / 2).round().tolist() for p in spot
            )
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
