"""The data of a two-mode network: entities, groups, and who is a member of which."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass, field, replace
from functools import cached_property
from typing import TYPE_CHECKING, Self

import numpy as np
import pandas as pd

from .._util.arrays import Flags, Ints, Rows
from .entities import Entities, FlatGraph, Side, avoiding, beside, names_in
from .ids import Id, locate
from .result import counted

if TYPE_CHECKING:
    from scipy.sparse import csr_array


@dataclass(frozen=True, eq=False, repr=False, kw_only=True)
class Memberships(Entities):
    """The part of a `TwoModeNetwork` that holds its data and lists it."""

    group_attributes: pd.DataFrame
    members: Rows
    membership_attributes: pd.DataFrame = field(default_factory=pd.DataFrame)

    @cached_property
    def group_ids(self) -> pd.Index:
        """The groups' ids. A group's position is its place here."""
        return self.group_attributes.index

    @cached_property
    def group_names(self) -> pd.Index:
        """What to call each group: its `name` attribute, or else its id as text."""
        return names_in(self.group_attributes)

    @property
    def n_groups(self) -> int:
        """The number of groups, empty ones included."""
        return self.members.n_rows

    @property
    def n_memberships(self) -> int:
        """The number of pairs of an entity and a group that it is in."""
        return len(self.members.items)

    @cached_property
    def groups(self) -> Rows:
        """For each entity, the positions of its groups. `of` gives them as a table."""
        return self.members.transposed(self.n_entities)

    @cached_property
    def _is_positive(self) -> Flags:
        """For each of `members.items`, whether it has a positive weight or none at all."""
        if "weight" not in self.membership_attributes:
            return np.ones(self.n_memberships, bool)
        return ~(self.membership_attributes["weight"].to_numpy(np.float64) <= 0)

    @cached_property
    def _without_negatives(self) -> Self | None:
        kept = self._is_positive
        if kept.all():
            return None
        attributes = self.membership_attributes.loc[kept].reset_index(drop=True)
        return replace(self, members=self.members.where(kept), membership_attributes=attributes)

    def group_positions(self, groups: Iterable[Id]) -> Ints:
        """The positions in `group_ids` of `groups`, by id or name. An unknown one is an error."""
        return locate(groups, self.group_ids, self.group_names, "group")

    def memberships(self) -> pd.DataFrame:
        """List the memberships, group by group: entity, group and any attributes of theirs."""
        ends = {
            "entity": self.ids[self.members.items],
            "group": self.group_ids[self.members.owners()],
        }
        return beside(ends, self.membership_attributes)

    def to_frame(self) -> pd.DataFrame:
        """List the groups: id, name, members (a list of ids), size and their attributes."""
        return self._describe(np.arange(self.n_groups))

    def of(self, entity: Id) -> pd.DataFrame:
        """List the groups of one `entity`, by id or name, as `to_frame()` lists them."""
        return self._describe(self.groups.row(self.positions([entity])[0]))

    def _describe(self, groups: Ints) -> pd.DataFrame:
        members = self.members.take(groups)
        columns = {
            "id": self.group_ids[groups],
            "name": self.group_names[groups],
            "members": pd.Series(members.to_lists(self.ids), dtype=object),
            "size": members.sizes(),
        }
        others = self._group_table().drop(columns="name", errors="ignore")
        return beside(columns, others.take(groups))

    def _group_table(self) -> pd.DataFrame:
        """All that is known of the groups, indexed by id."""
        return self.group_attributes.set_axis(self.group_ids)

    def to_scipy(self) -> "csr_array":
        """Convert to a sparse matrix of weights, or else ones: `ids` by `group_ids`."""
        matrix = self.members.to_scipy(self.n_entities)
        if "weight" in self.membership_attributes:
            matrix.data = self.membership_attributes["weight"].to_numpy(np.float64)
        return matrix.T.tocsr()

    def _flattened(self, reserved: Sequence[str]) -> FlatGraph:
        sides = [
            Side("entity", avoiding(self.attributes, reserved), self.names),
            Side("group", avoiding(self._group_table(), reserved), self.group_names),
        ]
        groups = self.members.owners() + self.n_entities
        return FlatGraph(sides, self.members.items, groups, self.membership_attributes)

    @property
    def size_in_words(self) -> str:
        """The counts of entities, groups and memberships, for a message."""
        sides = f"{counted(self.n_entities, 'entity')}, {counted(self.n_groups, 'group')}"
        return f"{sides}, {counted(self.n_memberships, 'membership')}"

    def __repr__(self) -> str:
        return f"<{type(self).__name__}: {self.size_in_words}>"
