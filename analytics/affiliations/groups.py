"""The affiliations of a network, as a two-mode network of entities and groups."""

from __future__ import annotations

from dataclasses import dataclass
from typing import TYPE_CHECKING, Any

import numpy as np
import pandas as pd

from .._util.arrays import Flags, Ints, Rows, pair_keys
from ..core.computed_groups import ComputedGroups
from ..core.errors import InputError
from ..core.network import Network

if TYPE_CHECKING:  # methods import this module where they need it, because it imports numba
    from .table import GroupTable

__all__ = ["Affiliations", "from_table"]


@dataclass(frozen=True, eq=False, repr=False, kw_only=True)
class Affiliations(ComputedGroups):
    """The groups that `ol.affiliations` found, as a two-mode network.

    The largest come first, then those of least conductance, then those whose ids come first as
    text. `to_frame()` gives each one's `conductance`, `missing_links`, `links_inside` and
    `links_out`, and `proven` if every link that chose it was searched to the end.

    Attributes
    ----------
    network : Network
        The whole network, with any links that were left out for their weight.
    k, select, minimal, budget, trim
        The options that they were found with.
    loss : float or None
        With `select="evidence"`, the share of links that seem to be missing.
    link_proven : numpy.ndarray
        For each link of `network`, False if the search ran out of budget on it.
    preference : numpy.ndarray or None
        A level for each trimmed group, since links choose before trimming: of the groups that
        hold a link, its own has the lowest level.
    all_links : bool
        Whether links of weight 0 or less were searched too, as in an analysis stored by 0.1.0.

    Examples
    --------
    >>> ol.affiliations(ol.read("karate.gml"))
    <Affiliations: 34 entities, 31 groups, 94 memberships>
    """

    _kind = "affiliations"

    network: Network
    k: int
    select: str
    minimal: bool
    budget: int | None
    trim: bool
    link_proven: Flags
    loss: float | None = None
    preference: Ints | None = None
    all_links: bool = False

    @staticmethod
    def from_members(
        network: Network,
        members: Rows,
        link_proven: Flags,
        *,
        k: int,
        select: str,
        minimal: bool,
        budget: int | None,
        trim: bool = False,
        loss: float | None = None,
        preference: Ints | None = None,
        all_links: bool = False,
    ) -> Affiliations:
        """Build a result again from its groups, without a search.

        Parameters
        ----------
        network, link_proven, k, select, minimal, budget, trim, loss, all_links
            The attributes of the same names.
        members, preference
            Each group's entities and level, with the groups in any order.

        Returns
        -------
        Affiliations
        """
        from .table import table_of

        table = table_of(network if all_links else network.positive, select, members, preference)
        if len(link_proven) != network.n_links:
            raise InputError("link_proven must have an item for each of the network's links.")
        options = {"k": k, "minimal": minimal, "budget": budget, "trim": trim, "loss": loss}
        return from_table(network, table, link_proven, all_links=all_links, **options)

    @property
    def n_unproven(self) -> int:
        """The number of links on which the search ran out of budget."""
        return int(np.count_nonzero(~self.link_proven))

    def by_link(self) -> pd.DataFrame:
        """List the affiliation that each link chose. Links left out for their weight have none.

        The columns are source, target, affiliation (an id), its conductance, and proven.
        """
        table = self._table()
        winners = table.winners()
        return self._link_rows(table.network.sources, table.network.targets, winners).assign(
            conductance=self.group_attributes["conductance"].to_numpy()[winners],
            proven=_proven_in(table, self.network, self.link_proven),
        )

    def missing_links(self) -> pd.DataFrame:
        """List the pairs of entities that share an affiliation and have no link.

        With `select="evidence"`, these are the links that the data seems to have lost. The columns
        are source, target and affiliation: the id of the best one that holds both.
        """
        from .table import first_holders

        incomplete = self.group_attributes["missing_links"].to_numpy() > 0
        pairs = self._masked(np.ones(self.n_entities, bool), incomplete).project()
        holders, _ = first_holders(pairs, self.members, self._table().by_preference())
        links = pair_keys(self.network.sources, self.network.targets)
        missing = ~pd.Index(pair_keys(pairs.sources, pairs.targets)).isin(links)
        return self._link_rows(pairs.sources[missing], pairs.targets[missing], holders[missing])

    def _link_rows(self, sources: Ints, targets: Ints, groups: Ints) -> pd.DataFrame:
        ends = {"source": self.ids[sources], "target": self.ids[targets]}
        return pd.DataFrame({**ends, "affiliation": self.group_ids[groups]})

    def _table(self) -> GroupTable:
        from .table import GroupTable

        searched = self.network if self.all_links else self.network.positive
        inside, out = self.group_attributes[["links_inside", "links_out"]].to_numpy().T
        volumes = 2 * inside + out
        return GroupTable(searched, self.select, self.members, inside, volumes, self.preference)


def _proven_in(table: GroupTable, network: Network, link_proven: Flags) -> Flags:
    """`link_proven`, which is over all links of `network`, for the links that were searched."""
    return link_proven if table.network is network else link_proven[network.weights > 0]


def from_table(
    network: Network, table: GroupTable, link_proven: Flags, **options: Any
) -> Affiliations:
    """The result that holds these groups of `network`."""
    from .table import conductance

    sizes, proven = table.members.sizes(), np.ones(len(table.inside), bool)
    if not link_proven.all():
        proven[table.winners()[~_proven_in(table, network, link_proven)]] = False
    measures = {
        "conductance": conductance(table.inside, table.volumes),
        "missing_links": sizes * (sizes - 1) // 2 - table.inside,
        "links_inside": table.inside,
        "links_out": table.volumes - 2 * table.inside,
        "proven": proven,
    }
    return Affiliations(
        attributes=network.attributes,
        group_attributes=pd.DataFrame(measures, copy=False),
        members=table.members,
        network=network,
        select=table.select,
        link_proven=link_proven,
        preference=table.preference,
        **options,
    )
