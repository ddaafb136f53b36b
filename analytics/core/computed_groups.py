"""Groups that a method found, whose ids and names come from their members."""

from dataclasses import dataclass
from functools import cached_property

import numpy as np
import pandas as pd

from .._util.arrays import inverse
from .entities import beside
from .names import added_columns, renamed, set_ids, unique_names
from .two_mode import TwoModeNetwork


@dataclass(frozen=True, eq=False, repr=False, kw_only=True)
class ComputedGroups(TwoModeNetwork):
    """A two-mode network of distinct groups, whose ids and names come from their members.

    `group_attributes` has a RangeIndex, and holds only what the method measured.

    Attributes
    ----------
    given_ids, given_names : pandas.Index or None
        Those that the groups were stored with, or took over from earlier groups.
    annotations : pandas.DataFrame or None
        What a user added in Neo4j, by group id: a `name`, and columns of their own.
    """

    given_ids: pd.Index | None = None
    given_names: pd.Index | None = None
    annotations: pd.DataFrame | None = None

    @cached_property
    def group_ids(self) -> pd.Index:
        """Thirteen characters a group. The same members give the same id, unless one is given."""
        return self._own_ids() if self.given_ids is None else self.given_ids.rename("id")

    @cached_property
    def group_names(self) -> pd.Index:
        """Each group's name: the user's, or else one after its leading members."""
        names = self._own_names() if self.given_names is None else self.given_names.rename("name")
        return renamed(names, self.group_ids, self.annotations)

    def _own_ids(self) -> pd.Index:
        return set_ids(self.members, self.ids)

    def _own_names(self) -> pd.Index:
        """Distinct names: a group's leaders, then other members, those in most groups first."""
        ranks = inverse(np.lexsort([-self.groups.sizes(), self.order.is_dominated]))
        n_leaders = self.members.where(self.leads).sizes()
        return unique_names(self.members, ranks, n_leaders, self.names, self.group_ids)

    def _group_table(self) -> pd.DataFrame:
        columns = {key: values.array for key, values in self.group_attributes.items()}
        added = added_columns(self.group_ids, self.annotations)
        return beside({**columns, "name": self.group_names}, added).set_axis(self.group_ids)
