"""The two-mode network: entities, groups, and who is a member of which."""

from __future__ import annotations

from collections.abc import Iterable
from dataclasses import dataclass, field
from functools import cached_property
from typing import Any

import numpy as np
import pandas as pd

from .arrays import Ints, Rows, offsets_of, pair_keys
from .entities import Entities, beside, labelled_rows, names_in
from .ids import Id, locate
from .links import LoadReport, merge_repeats
from .result import counted

__all__ = ["TwoModeNetwork"]


@dataclass(frozen=True, eq=False, repr=False, kw_only=True)
class TwoModeNetwork(Entities):
    """Entities and the groups that they belong to. The two have separate ids."""

    group_attributes: pd.DataFrame  # indexed by group id; a group's position is its row
    members: Rows  # for each group, its entities
    # A row for each of `members.items`, if memberships have a weight, a time or other attributes.
    membership_attributes: pd.DataFrame = field(default_factory=pd.DataFrame)

    @staticmethod
    def from_positions(
        ids: Any,
        group_ids: Any,
        entities: Ints,
        groups: Ints,
        *,
        attributes: pd.DataFrame | None = None,
        group_attributes: pd.DataFrame | None = None,
        membership_attributes: pd.DataFrame | None = None,
    ) -> TwoModeNetwork:
        """Build from distinct ids and rows of positions among them, in any order.

        Repeats are merged, and the tables are laid out, as in `Network.from_positions`.
        """
        table, place = labelled_rows(ids, attributes)
        group_table, group_place = labelled_rows(group_ids, group_attributes)
        keys, merged = merge_repeats(
            pair_keys(group_place[groups], place[entities]),
            pd.DataFrame() if membership_attributes is None else membership_attributes,
        )
        sizes = np.bincount(keys >> 32, minlength=len(group_table))
        return TwoModeNetwork(
            attributes=table,
            group_attributes=group_table,
            members=Rows(offsets_of(sizes), keys.astype(np.int32)),
            membership_attributes=merged,
            report=LoadReport(rows_read=len(entities), repeats_merged=len(entities) - len(keys)),
        )

    @property
    def group_ids(self) -> pd.Index:
        return self.group_attributes.index

    @cached_property
    def group_names(self) -> pd.Index:
        return names_in(self.group_attributes)

    @property
    def n_groups(self) -> int:
        return self.members.n_rows

    @property
    def n_memberships(self) -> int:
        return len(self.members.items)

    @cached_property
    def groups(self) -> Rows:
        """For each entity, its groups."""
        return self.members.transposed(self.n_entities)

    def group_positions(self, groups: Iterable[Id]) -> Ints:
        """The positions of groups given by id or name. An unknown one gets suggestions."""
        return locate(groups, self.group_ids, self.group_names, "group")

    def memberships(self) -> pd.DataFrame:
        """A row for each membership: entity, group, and any attribute that memberships have."""
        ends = {
            "entity": self.ids[self.members.items],
            "group": self.group_ids[self.members.owners()],
        }
        return beside(ends, self.membership_attributes)

    def to_frame(self) -> pd.DataFrame:
        """A row for each group: id, name, members (a list of ids), size, and its attributes."""
        return self._describe(np.arange(self.n_groups))

    def of(self, entity: Id) -> pd.DataFrame:
        """The rows of `to_frame()` for the groups of one entity, given by id or name."""
        return self._describe(self.groups.row(self.positions([entity])[0]))

    def _describe(self, groups: Ints) -> pd.DataFrame:
        members = self.members.take(groups)
        columns = {
            "id": self.group_ids[groups],
            "name": self.group_names[groups],
            "members": pd.Series(members.to_lists(self.ids), dtype=object),
            "size": members.sizes(),
        }
        others = self.group_attributes.drop(columns="name", errors="ignore").take(groups)
        return beside(columns, others)

    def __repr__(self) -> str:
        counts = [(self.n_entities, "entity"), (self.n_groups, "group")]
        counts.append((self.n_memberships, "membership"))
        return f"<{type(self).__name__}: {', '.join(counted(*count) for count in counts)}>"
