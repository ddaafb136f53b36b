"""The affiliations of a network, as a two-mode network of entities and groups."""

from __future__ import annotations

from dataclasses import dataclass
from typing import Any

import numpy as np
import pandas as pd

from ..arrays import Flags, Floats, Ints, Rows
from ..computed_groups import ComputedGroups
from ..errors import InputError
from ..ids import text_ranks
from ..network import Network

__all__ = ["Affiliations"]


@dataclass(frozen=True, eq=False, repr=False, kw_only=True)
class Affiliations(ComputedGroups):
    """The groups that `affiliations` found."""

    network: Network
    k: int
    select: str
    minimal: bool
    budget: int | None
    link_proven: Flags  # in the network's order of links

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
    ) -> Affiliations:
        """Build the result again from its groups, given in any order."""
        from .cover import Cover

        inside, holders = Cover(network, members).claim(np.arange(members.n_rows))
        if (holders < 0).any():
            raise InputError("These are not the network's affiliations: some link is in none.")
        return assemble(
            network,
            members,
            inside,
            link_proven,
            text_ranks(network.ids),
            k=k,
            select=select,
            minimal=minimal,
            budget=budget,
        )

    @property
    def n_unproven(self) -> int:
        """How many links ran out of budget."""
        return int(np.count_nonzero(~self.link_proven))

    def by_link(self) -> pd.DataFrame:
        """A row for each link: source, target, its best affiliation, conductance and proven."""
        conductance = self.group_attributes["conductance"].to_numpy()
        holders = best_groups(self.network, self.members, conductance, self.select)
        return pd.DataFrame(
            {
                "source": self.ids[self.network.sources],
                "target": self.ids[self.network.targets],
                "affiliation": self.group_ids[holders],
                "conductance": conductance[holders],
                "proven": self.link_proven,
            }
        )


def best_groups(network: Network, members: Rows, conductance: Floats, select: str) -> Ints:
    from .cover import Cover

    order = (
        np.arange(members.n_rows) if select == "size" else np.argsort(conductance, kind="stable")
    )
    return Cover(network, members).claim(order)[1]


def assemble(network, members, inside, link_proven, ranks, **options: Any) -> Affiliations:
    from .cover import Cover

    sizes = members.sizes()
    volumes = np.add.reduceat(network.degrees[members.items], members.offsets[:-1])
    conductance = (volumes - 2 * inside) / volumes
    order = [np.zeros(0, np.int64)]
    for size in np.unique(sizes)[::-1]:
        same = np.flatnonzero(sizes == size)
        text = np.sort(ranks[members.take(same).items].reshape(-1, size)).astype(">u4")
        keys = np.hstack(
            [conductance[same, None].astype(">f8").view(np.uint8), text.view(np.uint8)]
        )
        order.append(same[np.unique(keys.view(f"V{keys.shape[1]}").ravel(), return_index=True)[1]])
    kept = np.concatenate(order)
    if not link_proven.all():
        kept = kept[
            np.unique(
                best_groups(network, members.take(kept), conductance[kept], options["select"])
            )
        ]
    if options["minimal"]:
        kept = kept[
            Cover(network, members.take(kept)).needed(
                np.argsort(conductance[kept], kind="stable")[::-1]
            )
        ]
    members, sizes, inside = members.take(kept), sizes[kept], inside[kept].astype(np.int64)
    proven = np.ones(len(kept), bool)
    if not link_proven.all():
        proven[
            best_groups(network, members, conductance[kept], options["select"])[~link_proven]
        ] = False
    table = {
        "conductance": conductance[kept],
        "missing_links": sizes * (sizes - 1) // 2 - inside,
        "links_inside": inside,
        "links_out": volumes[kept] - 2 * inside,
        "proven": proven,
    }
    return Affiliations(
        attributes=network.attributes,
        group_attributes=pd.DataFrame(table),
        members=members,
        network=network,
        link_proven=link_proven,
        **options,
    )
