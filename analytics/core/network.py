"""The one-mode network: entities, and simple undirected links between them."""

from __future__ import annotations

from collections.abc import Iterable, Sequence
from dataclasses import dataclass, replace
from functools import cached_property
from typing import TYPE_CHECKING, Any

import numpy as np
import pandas as pd

from .._util.arrays import Flags, Floats, Ints, Rows, marked, offsets_of, unpack_pairs
from .entities import Entities, FlatGraph, Side, Time, beside, labelled_rows
from .errors import InputError
from .ids import Id, IdList
from .links import LinkRules, links_between, simple_links
from .links.totals import KIND_PREFIX, kind_columns, kind_weights
from .result import counted

if TYPE_CHECKING:
    from scipy.sparse import csr_array


@dataclass(frozen=True, eq=False, repr=False, kw_only=True)
class Network(Entities):
    """A simple undirected network. `ol.read` makes one from a file or a Python object.

    Attributes
    ----------
    attributes : pandas.DataFrame
        A row for each entity, indexed by id.
    sources, targets : numpy.ndarray
        The ends of each link, as positions in `ids`. The source is the lower, and links are
        sorted by source and then by target.
    link_attributes : pandas.DataFrame
        A row for each link: `weight`, `time` and others, where given.
    things : TwoModeNetwork or None
        What the same entities share, such as phones and addresses. Each is a group, with the
        attribute `label` for what sort of thing it is.
    report : LoadReport
        What reading did to the input.
    """

    sources: Ints
    targets: Ints
    link_attributes: pd.DataFrame
    things: Any = None  # a TwoModeNetwork, whose module imports this one

    @staticmethod
    def from_positions(
        ids: IdList,
        sources: Ints,
        targets: Ints,
        *,
        attributes: pd.DataFrame | None = None,
        link_attributes: pd.DataFrame | None = None,
        types: Any = None,
        things: Any = None,
        rules: LinkRules | None = None,
    ) -> Network:
        """Build a network from arrays. Loops and direction are dropped, and repeats merged.

        Parameters
        ----------
        ids
            Distinct ids, in any order.
        sources, targets
            For each row, the positions in `ids` of its two ends.
        attributes, link_attributes, types
            A row for each id; one for each of those rows, in which `weight` is numeric, and `time`
            numeric or datetime64 without a zone; and each row's kind of link.
        things
            A two-mode network over the same ids, whose groups are things that they share.
        rules
            What to do with zeros, mirrored rows and filters. Without them, every row counts.
        """
        table, place = labelled_rows(ids, attributes)
        if link_attributes is None:
            link_attributes = pd.DataFrame(index=pd.RangeIndex(len(sources)))
        if things is not None and not things.ids.equals(table.index):
            raise InputError("The shared things must have the same entities as the network.")
        ends = place[sources], place[targets]
        keys, merged, report = simple_links(*ends, link_attributes, rules, types)
        sources, targets = unpack_pairs(keys)
        return Network(
            attributes=table,
            sources=sources,
            targets=targets,
            link_attributes=merged,
            things=things,
            report=report,
        )

    @property
    def n_links(self) -> int:
        """The number of links."""
        return len(self.sources)

    @property
    def weighted(self) -> bool:
        """Whether the links have weights."""
        return "weight" in self.link_attributes

    @cached_property
    def weights(self) -> Floats:
        """Each link's weight; 1 in an unweighted network."""
        if self.weighted:
            return self.link_attributes["weight"].to_numpy(np.float64, copy=True)
        return np.ones(self.n_links)

    @cached_property
    def kinds(self) -> pd.DataFrame:
        """A row for each link and a column of weights for each kind, or no columns.

        A weight is missing where the link lacks that kind. Weights of different kinds are never
        added: where there are several kinds, `weights` counts how many each link has.
        """
        return kind_weights(self.link_attributes)

    @cached_property
    def degrees(self) -> Ints:
        """Each entity's number of links."""
        return np.bincount(np.concatenate([self.sources, self.targets]), minlength=self.n_entities)

    @cached_property
    def neighbours(self) -> Rows:
        """For each entity, the positions of those that it is linked to."""
        ends = [self.sources, self.targets]
        return Rows.from_pairs(np.concatenate(ends), np.concatenate(ends[::-1]), self.n_entities)

    @cached_property
    def forward(self) -> Rows:
        """For each entity, the targets of its links. A link's position is its place in `items`."""
        return Rows(offsets_of(np.bincount(self.sources, minlength=self.n_entities)), self.targets)

    @cached_property
    def components(self) -> Ints:
        """Each entity's connected component, numbered in the order of their first entities."""
        from scipy.sparse.csgraph import connected_components

        return connected_components(self.forward.to_scipy(self.n_entities), directed=False)[1]

    def links(self) -> pd.DataFrame:
        """List the links: source, target and weight, and any other attribute that they have."""
        ends = {"source": self.ids[self.sources], "target": self.ids[self.targets]}
        others = self.link_attributes.drop(columns="weight", errors="ignore")
        return beside({**ends, "weight": self.weights}, others)

    to_frame = links

    def subnetwork(self, entities: Iterable[Id]) -> Network:
        """Take some `entities`, by id or name, and the links among them."""
        return self._masked(marked(self.positions(entities), self.n_entities))

    def between(self, start: Time | None = None, end: Time | None = None) -> Network:
        """Take the links from `start` up to, but not at, `end`. All entities stay.

        Give dates, ISO text or numbers; None leaves that side open. A link's weight counts only
        the period's rows, and its `time` is the first of them. Rows without a time are in no
        period. Shared things stay, unless they have times of their own.
        """
        kept, data = links_between(self.link_attributes, start, end)
        things = self.things
        if things is not None and "time" in things.membership_attributes:
            things = things.between(start, end)
        return self._derived(replace(self._with_links(kept, data), things=things, name=None))

    def _with_links(self, kept: Flags | Ints, data: pd.DataFrame) -> Network:
        sources, targets = self.sources[kept], self.targets[kept]
        return replace(self, sources=sources, targets=targets, link_attributes=data)

    def largest_component(self) -> Network:
        """Take the connected component with most entities; of equals, that with the first id."""
        return self._masked(self.components == np.bincount(self.components, minlength=1).argmax())

    def _masked(self, entities: Flags) -> Network:
        """The network among the entities that a mask over positions marks."""
        place = np.cumsum(entities) - 1
        inside = entities[self.sources] & entities[self.targets]
        things = self.things
        if things is not None:
            held = things.members.where(entities[things.members.items]).sizes() > 0
            things = things._masked(entities, held)
        part = Network.from_positions(
            self.ids[entities],
            place[self.sources[inside]],
            place[self.targets[inside]],
            attributes=self.attributes.loc[entities],
            link_attributes=self.link_attributes.loc[inside],
            things=things,
        )
        return self._derived(part)

    @cached_property
    def _without_negatives(self) -> Network | None:
        if not self.weighted:
            return None
        kept, kinds = self.weights > 0, self.kinds
        if kept.all() and not (kinds < 0).any(axis=None):
            return None
        data = self.link_attributes.assign(**kinds.where(kinds > 0).add_prefix(KIND_PREFIX))
        return self._with_links(kept, data.loc[kept].reset_index(drop=True))

    def to_scipy(self) -> csr_array:
        """Convert to a symmetric sparse matrix of weights, in the order of `ids`."""
        upper = self.forward.to_scipy(self.n_entities)
        upper.data = self.weights
        return (upper + upper.T).tocsr()

    def _flattened(self, reserved: Sequence[str]) -> FlatGraph:
        side = Side("entity", self.attributes, self.names)
        return FlatGraph([side], self.sources, self.targets, self.link_attributes)

    @property
    def size_in_words(self) -> str:
        """The counts of entities and links, for a message."""
        links = counted(self.n_links, "weighted link" if self.weighted else "link")
        if kinds := kind_columns(self.link_attributes):
            links = f"{counted(self.n_links, 'link')} of {counted(len(kinds), 'kind')}"
        shared = "" if self.things is None else f", {counted(self.things.n_groups, 'shared thing')}"
        return f"{counted(self.n_entities, 'entity')}, {links}{shared}"

    def __repr__(self) -> str:
        return f"<Network: {self.size_in_words}>"


def one_mode(network: object, method: str) -> Network:
    """Check that `method` was given a one-mode network, and say what to do if it was not."""
    if isinstance(network, Network):
        return network
    if isinstance(network, Entities):
        raise InputError(
            f"{method} needs a one-mode network, and this one is two-mode. Project it first: "
            "network.project() in Python, or --project entities on the command line."
        )
    raise InputError(
        f"{method} needs a network, not a {type(network).__name__}. ol.read() makes one."
    )
