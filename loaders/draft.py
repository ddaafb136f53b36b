"""What a reader is told, and what it hands back: a network before its links are made simple."""

from __future__ import annotations

from collections.abc import Mapping
from dataclasses import dataclass, field, replace
from typing import Any

import numpy as np
import pandas as pd

from ..analytics._util.arrays import Flags, Ints, marked
from ..analytics.core.errors import InputError
from ..analytics.core.links import MAX_KINDS, LinkRules, kind_columns
from ..analytics.core.network import Network
from ..analytics.core.two_mode import AnyNetwork, TwoModeNetwork
from .tables.cells import encode_ids, narrow_type, quote
from .tables.headings import TYPES, find_column, heading_key

__all__ = [
    "ColumnChoice",
    "Draft",
    "EndChoice",
    "ReadOptions",
    "bare_nodes",
    "from_ends",
    "matrix_weights",
    "numbered_ids",
    "one_mode_draft",
]

ColumnChoice = str | int | None  # a heading, a number from 1, False for none, or None to find it
EndChoice = ColumnChoice | tuple[str | int, ...]  # an end may take its names from several columns


@dataclass(frozen=True, kw_only=True)
class ReadOptions:
    """The options of `read`."""

    two_mode: bool | None = None
    format: str | None = None
    header: bool | None = None
    source: EndChoice = None
    target: EndChoice = None
    weight: ColumnChoice = None
    time: ColumnChoice = None
    type: ColumnChoice = None
    decimal: str | None = None
    day_first: bool | None = None
    sheet: str | None = None
    encoding: str | None = None
    split: str | bool | None = None
    missing: str | None = None
    has_companion: bool = False  # a node table lies beside the file, as `export` leaves one

    @property
    def columns(self) -> list[str | int]:
        """Every column that an option names."""
        chosen = (self.source, self.target, self.weight, self.time, self.type)
        return [it for one in chosen for it in (one if isinstance(one, tuple) else [one]) if it]


def bare_nodes(ids: Any) -> pd.DataFrame:
    """A table of nodes that have no attributes."""
    return pd.DataFrame(index=ids)


def numbered_ids(count: int, first: int = 1) -> pd.Index:
    """Text ids for nodes that a file only counts."""
    column = pd.Series(np.arange(first, first + count))
    return encode_ids(column, as_text=True)[1]


def matrix_weights(weights: Any) -> pd.DataFrame:
    """Link attributes for the cells of a matrix, where ones alone mean no weights."""
    return pd.DataFrame() if (weights == 1).all() else pd.DataFrame({"weight": weights})


@dataclass(frozen=True, kw_only=True)
class Draft:
    """Nodes, and rows of positions among them. With `groups`, the targets are groups."""

    entities: pd.DataFrame  # attributes, indexed by distinct ids
    sources: Ints
    targets: Ints
    groups: pd.DataFrame | None = None
    links: pd.DataFrame = field(default_factory=pd.DataFrame)  # a row a link, or no columns
    types: pd.Series | None = None  # the kind of each row
    directed: bool = False
    row: str = "row"  # as `LoadReport` has it
    columns: Mapping[str, str] = field(default_factory=dict)
    notes: tuple[str, ...] = ()
    warnings: tuple[str, ...] = ()

    def with_notes(self, *notes: str) -> Draft:
        return replace(self, notes=(*self.notes, *notes))

    def with_warnings(self, *warnings: str) -> Draft:
        return replace(self, warnings=(*self.warnings, *warnings))

    def split(self, is_group: Flags) -> Draft:
        """Make the marked nodes the groups of a two-mode network."""
        inside = is_group[self.sources] == is_group[self.targets]
        if inside.any():
            ends = self.entities.index[[self.sources[inside][0], self.targets[inside][0]]]
            raise InputError(
                f"it is not two-mode: {quote(ends[0])} and {quote(ends[1])} are linked, and on "
                "the same side. Give two_mode=False, or mark groups with `bipartite` = 1."
            )
        place = np.where(is_group, np.cumsum(is_group), np.cumsum(~is_group)) - 1
        backward = is_group[self.sources]
        return replace(
            self,
            entities=self.entities.loc[~is_group],
            groups=self.entities.loc[is_group],
            sources=place[np.where(backward, self.targets, self.sources)],
            targets=place[np.where(backward, self.sources, self.targets)],
        )

    def in_mode(self, two_mode: bool | None) -> Draft:
        """Follow the user's choice of mode, where the reader has not already done so."""
        if two_mode and self.groups is None:
            return self.split(marked(self.targets, len(self.entities)))
        if two_mode is not False or self.groups is None:
            return self
        nodes = pd.concat([self.entities, self.groups])
        if not nodes.index.is_unique:
            raise InputError(
                f"{quote(nodes.index[nodes.index.duplicated()][0])} is both an entity and a "
                "group, so it cannot be read as one mode. Leave out two_mode=False."
            )
        return replace(self, entities=nodes, groups=None, targets=self.targets + len(self.entities))

    def swapped(self) -> Draft:
        """Make the groups the entities, and the entities the groups."""
        if self.groups is None:
            raise InputError("only the sides of a two-mode network swap. Give two_mode=True too.")
        roles = {"entity": "group", "group": "entity"}
        return replace(
            self,
            entities=self.groups,
            groups=self.entities,
            sources=self.targets,
            targets=self.sources,
            columns={roles.get(role, role): column for role, column in self.columns.items()},
        )

    def with_kinds(self, wanted: ColumnChoice) -> Draft:
        """Take the kinds of link from the attribute that is named, or from one headed `type`."""
        names = list(self.links.columns)
        if wanted is None or wanted is True:
            if self.groups is not None or kind_columns(self.links):
                return self
            name = next((name for name in names if _tells_kinds(self.links[name])), None)
            if name is None:
                return self
            if (count := self.links[name].astype("str").nunique()) > MAX_KINDS:
                return self.with_warnings(
                    f"The column {quote(name)} has {count:,} values, and the limit for kinds of "
                    f"link is {MAX_KINDS}. It is an attribute, and all links are of one kind."
                )
        elif wanted is False or not len(self.sources):
            return self
        elif self.groups is not None:
            raise InputError("only links between entities have kinds. Leave out type=.")
        else:  # the reader of a table has found the column already, perhaps by its number
            name = names[find_column(names, "type", self.columns.get("type", wanted))]
        links, columns = self.links.drop(columns=name), {**self.columns, "type": name}
        return replace(self, links=links, types=narrow_type(self.links[name]), columns=columns)

    def build(self, format: str, rules: LinkRules) -> AnyNetwork:
        links = _attributes(self.links) if len(self.links.columns) else None
        network: AnyNetwork
        if self.groups is None:
            network = Network.from_positions(
                self.entities.index,
                self.sources,
                self.targets,
                attributes=_node_attributes(self.entities),
                link_attributes=links,
                types=self.types,
                rules=rules,
            )
        else:
            network = TwoModeNetwork.from_positions(
                self.entities.index,
                self.groups.index,
                self.sources,
                self.targets,
                attributes=_node_attributes(self.entities),
                group_attributes=_node_attributes(self.groups),
                membership_attributes=links,
                rules=rules,
            )
        one_way = self.directed and self.groups is None and not network.report.mirrored
        report = replace(
            network.report,
            format=format,
            row=self.row,
            columns=dict(self.columns),
            direction_dropped=network.report.direction_dropped or one_way,
            notes=(*self.notes, *network.report.notes),
            warnings=(*self.warnings, *network.report.warnings),
        )
        return replace(network, report=report)


def _tells_kinds(column: pd.Series) -> bool:
    """Whether a column headed `type` or the like has several values, which are not Gephi's."""
    if heading_key(column.name) not in TYPES:
        return False
    values = {str(value).lower() for value in column.dropna().astype("str").unique()}
    is_list = any(value.startswith("[") for value in values)
    return len(values) > 1 and not is_list and not values <= {"directed", "undirected", "mixed"}


def _attributes(table: pd.DataFrame) -> pd.DataFrame:
    """The columns that hold anything, each of its proper type."""
    kept = {
        name: narrow_type(column).array
        for name, column in table.items()
        if column.notna().any() or name in kind_columns(table)
    }
    return pd.DataFrame(kept, index=pd.RangeIndex(len(table)))


def _node_attributes(nodes: pd.DataFrame) -> pd.DataFrame:
    """A `label` is the name where there is no other, and a name that repeats the id is none."""
    table = _attributes(nodes)
    if "name" not in table:
        table = table.rename(columns={"label": "name"})
    if "name" in table and table["name"].astype("str").array.equals(
        nodes.index.astype("str").array
    ):
        del table["name"]
    return table


def one_mode_draft(entities: pd.Index, groups: pd.Index, sources: Ints, targets: Ints) -> Draft:
    """A one-mode draft from positions in two lists of ids, in which equal ids are one entity."""
    if entities.dtype != groups.dtype:
        entities, groups = entities.astype(object), groups.astype(object)
    place, ids = pd.factorize(entities.append(groups))
    return Draft(
        entities=bare_nodes(ids), sources=place[sources], targets=place[targets + len(entities)]
    )


def from_ends(first: pd.Series, second: pd.Series, *, two_mode: bool, as_text: bool) -> Draft:
    """A draft from two columns of ids."""
    sources, entities = encode_ids(first, as_text=as_text)
    targets, groups = encode_ids(second, as_text=as_text)
    if two_mode:
        return Draft(
            entities=bare_nodes(entities),
            groups=bare_nodes(groups),
            sources=sources,
            targets=targets,
        )
    return one_mode_draft(entities, groups, sources, targets)
