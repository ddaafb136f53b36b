"""Who dominates whom: x dominates y when x is in every group of y, and in more.

An entity in no group is outside the hierarchy. Importing this imports numba.
"""

from __future__ import annotations

from dataclasses import dataclass
from functools import cached_property

import numpy as np
import pandas as pd

from .._util.arrays import Flags, Ints, Rows
from ..core.errors import LimitError
from .containment import Inclusions, distinct_rows, inclusions

__all__ = ["Hierarchy"]

MOST_ROWS = 20_000_000


@dataclass(frozen=True, eq=False)
class Hierarchy:
    """The hierarchy among roles. A role is a set of groups; entities that have it are equals."""

    roles: Rows  # for each role, its groups; longest first
    entity_roles: Ints
    n_groups: int

    @staticmethod
    def of(groups: Rows, n_groups: int) -> Hierarchy:
        """The hierarchy of entities with these groups."""
        return Hierarchy(*distinct_rows(groups), n_groups)

    @cached_property
    def entities(self) -> Rows:
        """For each role, the entities that have it."""
        return Rows.from_owners(self.entity_roles, self.roles.n_rows)

    @cached_property
    def _inclusions(self) -> Inclusions:
        return inclusions(self.roles, self.n_groups)

    @property
    def above(self) -> Rows:
        """For each role, all that dominate it."""
        return self._inclusions.above

    @cached_property
    def steps(self) -> tuple[Ints, Ints]:
        """The roles (dominating, dominated) that have no other between them."""
        dominated, dominating = self._inclusions.nearest()
        return dominating, dominated

    @cached_property
    def is_dominated(self) -> Flags:
        """For each entity, whether another dominates it. Those that are not lead their groups."""
        above = inclusions(self.roles, self.n_groups, one_each=True).above
        return (above.sizes() > 0)[self.entity_roles]

    def lead_kinds(self, leaders: Rows) -> pd.Index:
        """For each group's leaders, whether they are none, one, all of one role, or of several."""
        owners, roles = leaders.owners(), self.entity_roles[leaders.items]
        kinds = np.minimum(leaders.sizes(), 2)
        kinds[owners[roles != roles[leaders.offsets[owners]]]] = 3
        return pd.Index(["none", "single", "tied", "shared"], name="lead").take(kinds)

    def entities_above(self, entity: int) -> tuple[Ints, Flags]:
        """Those that dominate an entity, fewest groups first, and which of them are nearest."""
        role, (dominating, dominated) = self.entity_roles[entity], self.steps
        return self._entities_of(self.above.row(role), dominating[dominated == role], 1)

    def entities_below(self, entity: int) -> tuple[Ints, Flags]:
        """Those that an entity dominates, most groups first, and which of them are nearest."""
        role, (dominating, dominated) = self.entity_roles[entity], self.steps
        roles = self.above.owners()[self.above.items == role]
        return self._entities_of(roles, dominated[dominating == role], -1)

    def _entities_of(self, roles: Ints, nearest: Ints, direction: int) -> tuple[Ints, Flags]:
        chosen = self.entities.take(roles).items
        n_groups = self.roles.sizes()[self.entity_roles[chosen]]
        chosen = chosen[np.lexsort([chosen, direction * n_groups])]
        return chosen, np.isin(self.entity_roles[chosen], nearest)

    def entity_steps(self, min_groups: int = 1) -> tuple[Ints, Ints]:
        """`steps` between the entities in `min_groups` or more, sorted by the dominating one."""
        # Whoever is above has more groups, so leaving out those with few breaks no chain.
        kept = self.roles.sizes()[self.steps[1]] >= min_groups
        advice = "Use above() and below(), or the lattice's dominance, which merges equals."
        return self.entity_pairs(self.steps[0][kept], self.steps[1][kept], advice)

    def entity_pairs(self, dominating: Ints, dominated: Ints, advice: str) -> tuple[Ints, Ints]:
        """The pairs of entities that have these pairs of roles. Too many are refused."""
        sizes = self.entities.sizes()
        if (count := int(sizes[dominating] @ sizes[dominated])) > MOST_ROWS:
            raise LimitError(
                f"The hierarchy would have {count:,} rows, and the limit is {MOST_ROWS:,}. {advice}"
            )
        uppers = self.entities.take(dominating)
        lowers = self.entities.take(dominated[uppers.owners()])
        pairs = Rows.from_pairs(uppers.items[lowers.owners()], lowers.items, len(self.entity_roles))
        return pairs.owners(), pairs.items
