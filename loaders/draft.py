"""What a reader is told, and what it hands back: a network before its links are made simple."""

from __future__ import annotations

from collections.abc import Callable, Mapping
from dataclasses import dataclass, field, replace
from typing import Any

import numpy as np
import pandas as pd

from ..analytics._util.arrays import Flags, Ints, marked
from ..analytics.core.errors import InputError, option
from ..analytics.core.links import LinkRules
from ..analytics.core.links.totals import MAX_KINDS, kind_columns
from ..analytics.core.network import Network
from ..analytics.core.two_mode import AnyNetwork, TwoModeNetwork
from .tables.cells import encode_ids, narrow_type, parse_numbers, quote, refuse_cells
from .tables.headings import DISTANCES, TYPES, find_column, heading_key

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
    distance: ColumnChoice = None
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
    def link_columns(self) -> dict[str, ColumnChoice]:
        """The options that name a column of values for links."""
        return {role: getattr(self, role) for role in ("weight", "distance", "time", "type")}

    @property
    def columns(self) -> list[str | int]:
        """Every column that an option names."""
        chosen = (self.source, self.target, *self.link_columns.values())
        return [it for one in chosen for it in (one if isinstance(one, tuple) else [one]) if it]


def numbered_ids(count: int) -> pd.Index:
    """Text ids for nodes that a file only counts."""
    return encode_ids(pd.Series(np.arange(1, count + 1)), as_text=True)[1]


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

    @staticmethod
    def of_ends(
        first: tuple[Ints, pd.Index], second: tuple[Ints, pd.Index], two_mode: bool | None
    ) -> Draft:
        """A draft from each end's positions and ids, as `encode_ids` gives them."""
        entities, groups = pd.DataFrame(index=first[1]), pd.DataFrame(index=second[1])
        draft = Draft(entities=entities, groups=groups, sources=first[0], targets=second[0])
        return draft if two_mode else draft.in_one_mode()

    @property
    def roles(self) -> tuple[str, str]:
        return ("source", "target") if self.groups is None else ("entity", "group")

    def with_notes(self, *notes: str) -> Draft:
        return replace(self, notes=(*self.notes, *notes))

    def with_warnings(self, *warnings: str) -> Draft:
        return replace(self, warnings=(*self.warnings, *warnings))

    def on_each_side(self, change: Callable[[pd.DataFrame], pd.DataFrame]) -> Draft:
        groups = None if self.groups is None else change(self.groups)
        return replace(self, entities=change(self.entities), groups=groups)

    def in_one_mode(self) -> Draft:
        """Make the groups entities too. An entity and a group of one id are the same."""
        assert self.groups is not None
        sides = [self.entities, self.groups]
        if self.entities.index.dtype != self.groups.index.dtype:
            sides = [side.set_axis(side.index.astype(object)) for side in sides]
        nodes = pd.concat(sides)
        place = pd.factorize(nodes.index)[0]
        return replace(
            self,
            entities=nodes[~pd.Index(place).duplicated()],
            groups=None,
            targets=place[self.targets + len(self.entities)],
        )

    def split(self, is_group: Flags) -> Draft:
        """Make the marked nodes the groups of a two-mode network."""
        inside = is_group[self.sources] == is_group[self.targets]
        if inside.any():
            ends = self.entities.index[[self.sources[inside][0], self.targets[inside][0]]]
            raise InputError(
                f"it is not two-mode: {quote(ends[0])} and {quote(ends[1])} are linked, and on the "
                f"same side. Give {option('two_mode', False)}, or mark groups with `bipartite` = 1."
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
        if len(shared := self.entities.index.intersection(self.groups.index)):
            raise InputError(
                f"{quote(shared[0])} is both an entity and a group, so it cannot be read as one "
                f"mode. Leave out {option('two_mode', False)}."
            )
        return self.in_one_mode()

    def swapped(self) -> Draft:
        """Make the groups the entities, and the entities the groups."""
        if self.groups is None:
            advice = f"Give {option('two_mode', True)} too."
            raise InputError(f"only the sides of a two-mode network swap. {advice}")
        roles = {"entity": "group", "group": "entity"}
        return replace(
            self,
            entities=self.groups,
            groups=self.entities,
            sources=self.targets,
            targets=self.sources,
            columns={roles.get(role, role): column for role, column in self.columns.items()},
        )

    def _attribute(self, role: str, wanted: str | int) -> str:
        """The link attribute that an option names. A table's reader has found it already."""
        names = list(self.links.columns)
        return names[find_column(names, role, self.columns.get(role, wanted))]

    def with_kinds(self, wanted: ColumnChoice) -> Draft:
        """Take the kinds of link from the attribute that is named, or from one headed `type`."""
        if wanted is False or not len(self.sources):
            return self
        if wanted is None or wanted is True:
            name = next((it for it, column in self.links.items() if _tells_kinds(column)), None)
            if name is None or self.groups is not None or kind_columns(self.links):
                return self
            if (count := self.links[name].nunique()) > MAX_KINDS:
                return self.with_warnings(
                    f"The column {quote(name)} has {count:,} values, and the limit for kinds of "
                    f"link is {MAX_KINDS}. It is an attribute, and all links are of one kind."
                )
        elif self.groups is not None:
            raise InputError(f"only links between entities have kinds. Leave out {option('type')}.")
        else:
            name = self._attribute("type", wanted)
        links, columns = self.links.drop(columns=name), {**self.columns, "type": name}
        types = narrow_type(self.links[name])
        draft = replace(self, links=links, types=types, columns=columns)
        if types.dtype != "str":
            return draft
        # `Call`, `call` and `call.` are one kind, under its most common spelling.
        spellings = types.value_counts().sort_index().sort_values(kind="stable").index.to_series()
        plain = spellings.str.normalize("NFKC").str.lower().str.strip(" .")
        usual = spellings.groupby(plain).transform("last")
        if (odd := usual[usual != spellings]).empty:
            return draft
        warning = f"The kind {quote(odd.index[0])} is taken for {quote(odd.iloc[0])}."
        return replace(draft, types=types.map(usual)).with_warnings(warning)

    def with_distances(self, wanted: ColumnChoice) -> Draft:
        """Weigh links by an attribute in which less means closer: 1 at 0, and 1/2 at the median."""
        if not wanted or not len(self.sources):
            if heading_key(name := self.columns.get("weight")) not in DISTANCES:
                return self
            advice = f"If less means closer, give {option('distance', name)} instead."
            return self.with_warnings(f"Far pairs weigh most by {name!r}. {advice}")
        name = self._attribute("distance", wanted)
        column = self.links[name].set_axis(pd.RangeIndex(1, len(self.links) + 1, name="link"))
        distances = parse_numbers(column)
        refuse_cells(column, distances < 0, "where a distance of 0 or more is needed.")
        median = np.median(distances[distances > 0]) if distances.any() else 1
        links = self.links.assign(weight=1 / (1 + (distances / median) ** 2))
        columns = {role: it for role, it in self.columns.items() if role != "weight"}
        return replace(self, links=links, columns={**columns, "distance": name})

    def build(self, format: str, rules: LinkRules) -> AnyNetwork:
        links = _attributes(self.links) if len(self.links.columns) else None
        ids, ends = self.entities.index, (self.sources, self.targets)
        common: dict[str, Any] = {"attributes": _node_attributes(self.entities), "rules": rules}
        network: AnyNetwork
        if self.groups is None:
            common |= {"link_attributes": links, "types": self.types}
            network = Network.from_positions(ids, *ends, **common)
        else:
            groups = _node_attributes(self.groups)
            common |= {"group_attributes": groups, "membership_attributes": links}
            network = TwoModeNetwork.from_positions(ids, self.groups.index, *ends, **common)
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
    values = {value.lower() for value in column.dropna().astype("str").unique()}
    is_list = any(value.startswith(("[", "{")) for value in values)
    return len(values) > 1 and not is_list and not values <= {"directed", "undirected", "mixed"}


def _attributes(table: pd.DataFrame) -> pd.DataFrame:
    """The columns that hold anything or stand for a kind, each of its proper type."""
    kept = {
        name: narrow_type(column).array
        for name, column in table.items()
        if column.notna().any() or name in kind_columns(table)
    }
    return pd.DataFrame(kept, index=pd.RangeIndex(len(table)))


def _node_attributes(nodes: pd.DataFrame) -> pd.DataFrame:
    """A `label` is the name where there is no other, and a name that repeats the id is none."""
    table, ids = _attributes(nodes), nodes.index
    if "name" not in table:
        table = table.rename(columns={"label": "name"})
    if "name" in table and table["name"].astype("str").array.equals(ids.astype("str").array):
        del table["name"]
    return table
