"""Where labels go, in pictures and on the report's maps. They never overlap one another."""

from __future__ import annotations

from typing import NamedTuple

import numpy as np

from ...analytics._util.arrays import Flags, Floats

__all__ = ["COMPASS", "Circles", "LabelRoom", "Spot"]

_turns = np.linspace(0, 2 * np.pi, 16, endpoint=False)
COMPASS = np.column_stack([np.cos(_turns), np.sin(_turns)])
# The spots that are tried: in each direction, touching the circle or this far off with a pointer.
REACHES = np.repeat([1.0, 7.0, 15.0, 26.0, 45.0], len(COMPASS))
WAYS = np.resize(COMPASS, (len(REACHES), 2))
POINTER_DOTS, DOT = 14, np.array([1.5, 1.5])  # a pointer claims room as this many dots
LEAST_DISC_RADIUS = 8.0  # a smaller circle is a dot
RIM_OVERLAP = 4.0  # how far a disc's label reaches into it
MOST_COST = 7.0  # a label that would hide more is left out, unless it is needed


class Circles(NamedTuple):
    centres: Floats
    radii: Floats


class Spot(NamedTuple):
    """The middle of a label, and the two ends of the line that leads to it, if it needs one."""

    middle: Floats
    pointer: Floats | None = None


class LabelRoom:
    """What is free of a frame. Each label takes the cheapest spot that is left."""

    def __init__(self, frame: Floats) -> None:
        self.frame = frame
        self.middles, self.sizes = np.zeros((0, 2)), np.zeros((0, 2))

    def claim(self, spots: Floats, size: Floats) -> None:
        self.middles = np.vstack([self.middles, spots])
        self.sizes = np.vstack([self.sizes, np.broadcast_to(size, spots.shape)])

    def take(
        self, spots: Floats, size: Floats, costs: Floats, avoid: Circles, needed: bool = False
    ) -> int | None:
        """Claim a box at one of these spots. Hiding a circle of `avoid` adds to a spot's cost."""
        outside = ((spots < size / 2) | (spots > self.frame - size / 2)).any(axis=1)
        gaps = np.maximum(np.abs(spots[:, None] - avoid.centres) - size / 2, 0)
        clear = np.hypot(gaps[..., 0], gaps[..., 1]) - avoid.radii
        hidden = np.maximum(-clear, 0) @ np.minimum(1.5, LEAST_DISC_RADIUS / avoid.radii)
        # A label that all but touches another circle might be read as that circle's.
        confusing = (clear < 4) @ (np.minimum(avoid.radii, 4) ** 2 / 14)
        costs = np.where(outside | self._taken(spots, size), np.inf, costs + hidden + confusing)
        best = int(costs.argmin())
        if np.isinf(costs[best]) or (costs[best] > MOST_COST and not needed):
            return None
        self.claim(spots[[best]], size)
        return best

    def beside(
        self, centre: Floats, radius: float, size: Floats, avoid: Circles, needed: bool = False
    ) -> Spot | None:
        """A spot beside a dot, or across the top or the bottom of a disc; else further off."""
        is_disc, far = radius >= LEAST_DISC_RADIUS, REACHES[0] < REACHES
        tips = centre + (radius + REACHES - is_disc * ~far * RIM_OVERLAP)[:, None] * WAYS
        spots = tips + np.clip(2 * WAYS, -1, 1) * size / 2
        unwanted = 5 * np.abs(WAYS[:, 0]) + WAYS[:, 1] if is_disc else np.abs(WAYS[:, 1])
        costs = REACHES / 9 + 0.1 * unwanted - 0.02 * WAYS[:, 0]
        pointers = np.linspace(centre + radius * WAYS, tips, POINTER_DOTS, axis=1)
        costs[far & self._taken(pointers, DOT).any(axis=1)] = np.inf
        best = self.take(spots, size, costs, _without(avoid, centre, radius), needed)
        if best is None:
            return None
        if not far[best]:
            return Spot(spots[best])
        self.claim(pointers[best], DOT)
        return Spot(spots[best], pointers[best, [0, -1]])

    def upon(
        self, centre: Floats, radius: float, size: Floats, avoid: Circles, needed: bool = False
    ) -> Spot | None:
        """The middle of a disc, if a label there stays clear of the others; else a spot beside."""
        others = _without(avoid, centre, radius)
        overhang = np.array([size[0] / radius - 3])  # a label may be wider than its disc, a little
        if self.take(centre[None], size, overhang, others) is None:
            return self.beside(centre, radius, size, others, needed)
        return Spot(centre)

    def _taken(self, spots: Floats, size: Floats) -> Flags:
        """Whether a box of this size at each of these spots would overlap one that is claimed."""
        (x, y), (across, down) = self.middles.T, (size + self.sizes).T / 2
        within = (np.abs(spots[..., :1] - x) < across) & (np.abs(spots[..., 1:] - y) < down)
        return np.any(within, axis=-1)


def _without(circles: Circles, centre: Floats, radius: float) -> Circles:
    others = (circles.centres != centre).any(axis=1) | (circles.radii != radius)
    return Circles(circles.centres[others], circles.radii[others])
