"""What a decomposition is fitted to: a network's links with positive weights, and a given basis."""

from __future__ import annotations

from dataclasses import replace

import numpy as np
import pandas as pd

from .._util.arrays import Rows
from ..core.errors import InputError
from ..core.names import set_ids
from ..core.network import Network
from ..core.triangles import link_triangles
from ..core.two_mode import TwoModeNetwork

__all__ = ["WEIGHTS", "align_basis", "observed_links"]

WEIGHTS = ("given", "unit", "common-neighbours")
LIGHTEST, HEAVIEST = 1e-100, 1e100  # so that squares of their ratios fit in a float


def observed_links(network: Network, weights: str, min_weight: float) -> Network:
    """The links of positive weight, under this choice of weights and from `min_weight` up."""
    network = network.positive
    if weights == "common-neighbours":
        values = link_triangles(network).astype(np.float64)
    else:
        values = network.weights if weights == "given" else np.ones(network.n_links)
    kept = (values > 0) & (values >= min_weight)
    extreme = kept & ((values < LIGHTEST) | (values > HEAVIEST))
    if extreme.any():
        link = int(extreme.argmax())
        source, target = network.names[[network.sources[link], network.targets[link]]]
        raise InputError(
            f"The link between {source!r} and {target!r} has weight {values[link]:g}. "
            f"Graphlets need weights from {LIGHTEST:g} to {HEAVIEST:g}: rescale them."
        )
    if weights == "given" and kept.all():
        return network
    return Network(
        attributes=network.attributes,
        sources=network.sources[kept],
        targets=network.targets[kept],
        link_attributes=pd.DataFrame({"weight": values[kept]}),
    )


def align_basis(basis: TwoModeNetwork, network: Network) -> tuple[Rows, Network]:
    """The distinct groups of two or more, and the network with any of their members it lacked."""
    if not isinstance(basis, TwoModeNetwork):
        raise InputError(
            "basis must be a decomposition or another two-mode network, "
            f"not a {type(basis).__name__}."
        )
    distinct = ~set_ids(basis.members, basis.ids).duplicated()
    members = basis.members.take(np.flatnonzero(distinct & (basis.members.sizes() > 1)))
    used = basis.attributes.take(np.unique(members.items))
    absent = used.loc[~used.index.isin(network.ids)]
    if len(absent):
        if len(absent) == len(used) and network.n_entities:
            raise InputError(
                f"No member of the basis, such as {used.index.tolist()[0]!r}, is in the network, "
                f"whose ids are like {network.ids.tolist()[0]!r}. Read both with the same ids."
            )
        everyone = pd.concat([network.attributes, absent])
        widened = Network.from_positions(
            everyone.index,
            network.sources,
            network.targets,
            attributes=everyone,
            link_attributes=network.link_attributes,
        )
        network = replace(widened, report=network.report)
    places = network.ids.get_indexer(basis.ids)[members.items]
    return Rows.from_pairs(members.owners(), places, members.n_rows), network
