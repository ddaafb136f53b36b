"""What is read from memberships: who dominates whom, who leads a group, and who bridges groups."""

from __future__ import annotations

from dataclasses import dataclass
from functools import cached_property
from typing import TYPE_CHECKING

import numpy as np
import pandas as pd

from .._util.arrays import Flags, Floats, Ints, shared_ranks
from .._util.checks import whole_number
from ..core.ids import Id
from ..core.memberships import Memberships

if TYPE_CHECKING:
    from .dominance import Hierarchy

LARGE = 6  # Cloteaux calls a group large from this many members


@dataclass(frozen=True, eq=False, repr=False, kw_only=True)
class Readings(Memberships):
    """The part of a `TwoModeNetwork` that gives its hierarchy, leaders and bridges."""

    @cached_property
    def order(self) -> Hierarchy:
        """The hierarchy as arrays of positions. `hierarchy()` gives it as a table."""
        from .dominance import Hierarchy  # here, because it imports numba

        return Hierarchy.of(self.positive.groups, self.n_groups)

    @cached_property
    def leads(self) -> Flags:
        """For each row of `memberships()`, whether it leads: no other member dominates it."""
        # Whoever dominates an entity is in all of its groups, so it leads all of them or none.
        return ~self.order.is_dominated[self.members.items] & self._is_positive

    @cached_property
    def lead_kinds(self) -> pd.Index:
        """Each group's lead: `single`, `tied` among equals, `shared`, or `none` if it is empty."""
        leaders = self.members.where(self.leads)
        owners, roles = leaders.owners(), self.order.entity_roles[leaders.items]
        kinds = np.minimum(leaders.sizes(), 2)
        unlike_first = roles != roles[leaders.offsets[owners]]
        kinds[owners[unlike_first]] = 3
        return pd.Index(["none", "single", "tied", "shared"], name="lead").take(kinds)

    @cached_property
    def bridge_scores(self) -> Floats:
        """Each entity's effective number of separate groups, to nine decimals."""
        from .bridges import bridge_scores

        return bridge_scores(self.positive.members, self.n_entities)

    def leaders(self) -> pd.DataFrame:
        """List each group's `leads`: id, name, size, lead (see `lead_kinds`) and leaders (ids)."""
        sizes = self.positive.members.sizes()
        columns = {"id": self.group_ids, "name": self.group_names, "size": sizes}
        leaders = pd.Series(self.members.where(self.leads).to_lists(self.ids), dtype=object)
        return pd.DataFrame({**columns, "lead": self.lead_kinds, "leaders": leaders})

    def bridges(self, min_size: int = LARGE) -> pd.DataFrame:
        """Rank the entities that are in two or more groups by bridge score. Equals share a rank.

        The score is the effective number of separate groups that an entity joins: disjoint groups
        count 1 each, and near-copies count 1 together.

        The columns are id, name, affiliations (the number of its groups), bridge_score, joins
        (their names), large_affiliations (those of `min_size` members or more), paper_bridge
        (Cloteaux's rule: two or more of those) and rank.
        """
        chosen = np.flatnonzero(self.positive.groups.sizes() >= 2)
        chosen = chosen[np.argsort(-self.bridge_scores[chosen], kind="stable")]
        ranks = shared_ranks(self.bridge_scores[chosen])
        return self._bridge_rows(chosen, min_size).assign(rank=ranks)

    def _bridge_rows(self, chosen: Ints, min_size: int) -> pd.DataFrame:
        large = self.positive.members.sizes() >= whole_number("min_size", min_size, least=1)
        joined = self.positive.groups.take(chosen)
        n_large = joined.where(large[joined.items]).sizes()
        return self._entity_rows(chosen).assign(
            bridge_score=self.bridge_scores[chosen],
            joins=pd.Series(joined.to_lists(self.group_names), dtype=object),
            large_affiliations=n_large,
            paper_bridge=n_large >= 2,
        )

    def hierarchy(self, *, min_groups: int = 1) -> pd.DataFrame:
        """List each entity with each nearest one that it dominates.

        x dominates y when x is in every group of y, and in more. Nobody dominates an entity that is
        in no group. Those in fewer groups than `min_groups`, whose place rests on little, are left
        out. The columns are above, below, above_name and below_name.
        """
        min_groups = whole_number("min_groups", min_groups, least=1)
        dominating, dominated = self.order.steps
        # Whoever is above has more groups, so leaving out those with few breaks no chain.
        kept = self.order.roles.sizes()[dominated] >= min_groups
        advice = "Use above() and below(), or the lattice's dominance, which merges equals."
        above, below = self.order.entity_pairs(dominating[kept], dominated[kept], advice)
        names = {"above_name": self.names[above], "below_name": self.names[below]}
        return pd.DataFrame({"above": self.ids[above], "below": self.ids[below], **names})

    def above(self, entity: Id) -> pd.DataFrame:
        """List all who dominate an `entity`, given by id or name, those with fewest groups first.

        The columns are id, name, affiliations and nearest: whether nobody lies between the two.
        """
        chosen, nearest = self.order.relatives(self.positions([entity])[0], upwards=True)
        return self._entity_rows(chosen).assign(nearest=nearest)

    def below(self, entity: Id) -> pd.DataFrame:
        """List all whom an `entity` dominates, those with most groups first, as `above` does."""
        chosen, nearest = self.order.relatives(self.positions([entity])[0], upwards=False)
        return self._entity_rows(chosen).assign(nearest=nearest)

    def _entity_rows(self, chosen: Ints) -> pd.DataFrame:
        columns = {"id": self.ids[chosen], "name": self.names[chosen]}
        return pd.DataFrame({**columns, "affiliations": self.positive.groups.sizes()[chosen]})
