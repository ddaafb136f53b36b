"""The public function."""

from __future__ import annotations

from typing import Any

import numpy as np

from ..arrays import Rows, pair_keys
from ..checks import one_of, whole_number
from ..ids import text_ranks
from ..network import Network, one_mode
from .graph import ranked
from .result import Affiliations, assemble

DEFAULT_BUDGET = 100_000


def affiliations(
    network: Network,
    *,
    k: int = 2,
    select: str = "conductance",
    minimal: bool = False,
    budget: int | None = DEFAULT_BUDGET,
    threads: int | None = None,
    client: Any = None,
) -> Affiliations:
    """For every link, the maximal k-plex of least conductance that holds it."""
    from .running import search

    network = one_mode(network, "affiliations")
    k = whole_number("k", k, least=1, most=2)
    select = one_of("select", select, ["conductance", "size"])
    budget = None if budget is None else whole_number("budget", budget)
    options = {"k": k, "select": select, "minimal": bool(minimal), "budget": budget}
    proven = np.ones(network.n_links, bool)
    ranks = text_ranks(network.ids)
    if not network.n_links:
        none = np.zeros(0, np.int32)
        return assemble(network, Rows.from_pairs(none, none, 0), none, proven, ranks, **options)
    graph, positions = ranked(network, ranks)
    found = search(graph, k, select == "size", 1 << 62 if budget is None else budget, threads)
    owners = np.repeat(np.arange(len(found.sizes)), found.sizes)
    members = Rows.from_pairs(owners, positions[found.members], len(found.sizes))
    if len(found.unproven):
        ends = np.sort(positions[found.unproven].reshape(-1, 2))
        proven[np.searchsorted(pair_keys(network.sources, network.targets), pair_keys(*ends.T))] = (
            False
        )
    return assemble(network, members, found.inside, proven, ranks, **options)
