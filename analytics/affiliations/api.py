"""From a network and options to its affiliations."""

from __future__ import annotations

from typing import TYPE_CHECKING

import numpy as np

from .._util.arrays import Flags, Ints, Rows, link_keys, offsets_of, pair_keys
from .._util.checks import one_of, whole_number
from .._util.progress import log
from ..communities.events import explain_links
from ..core.errors import InputError, option
from ..core.ids import text_ranks
from ..core.network import Network, one_mode
from ..core.result import counted
from .groups import Affiliations, from_table

if TYPE_CHECKING:
    from distributed import Client

    from .table import GroupTable

__all__ = ["DEFAULT_BUDGET", "affiliations"]

DEFAULT_BUDGET = 80_000


def affiliations(
    network: Network,
    *,
    k: int = 2,
    select: str = "conductance",
    minimal: bool = False,
    trim: bool = True,
    budget: int | None = DEFAULT_BUDGET,
    threads: int | None = None,
    client: Client | None = None,
) -> Affiliations:
    """Find, for every link, the maximal k-plex of least conductance that holds both of its ends.

    In a k-plex each member is linked to all but at most k - 1 of the others. Conductance is the
    share of the members' link ends that lead outside. Ties go to the larger plex, then to the one
    whose ids, sorted as text, come first. Links of weight 0 or less are left out; other weights
    play no part. An entity without links is in no group.

    Parameters
    ----------
    network
        A one-mode network.
    k
        2, or 1 for cliques.
    select
        "conductance", or "size" to put size before conductance. "evidence" instead takes the
        groups that best explain the links, such as the papers behind co-authorships, and estimates
        the share of links that are missing. Its groups need not be plexes, so `k`, `trim`,
        `budget` and `client` play no part.
    minimal
        Drop, worst conductance first, each affiliation whose links all lie in others.
    trim
        Keep a member that misses another only if one of its own links chose the group. False
        gives the paper's groups, in which a hub's quietest neighbour fills many groups' slack.
    budget
        Search steps for each link, as the problem is NP-hard. A link that uses them up keeps the
        best maximal plex found, and is marked unproven. None searches to the end.
    threads
        How many to search on; by default, one for each core. The result is the same.
    client
        A Dask client, to search on its workers instead.

    Returns
    -------
    Affiliations

    References
    ----------
    Cloteaux, "Extracting hierarchies with overlapping structure from network data".

    Examples
    --------
    >>> bow_tie = ol.read([(1, 2), (1, 3), (2, 3), (3, 4), (3, 5), (4, 5)])
    >>> ol.affiliations(bow_tie).to_frame()[["members", "conductance"]]
         members  conductance
    0  [1, 2, 3]         0.25
    1  [3, 4, 5]         0.25
    """
    from .._util.jit import thread_count  # kernels are imported late, as numba takes a while
    from .table import table_of

    whole = one_mode(network, "affiliations")
    network = whole.positive
    k = whole_number("k", k, least=1, most=2)
    select = one_of("select", select, ["conductance", "size", "evidence"])
    minimal = bool(one_of("minimal", minimal, [False, True]))
    trim = bool(one_of("trim", trim, [False, True]))
    budget = None if budget is None else whole_number("budget", budget)
    threads = thread_count(threads)
    if client is not None and not hasattr(client, "register_plugin"):
        raise InputError(f"client must be a distributed.Client, not {client!r}.")

    loss, unproven = None, np.zeros(0, np.int64)
    if select == "evidence":
        members, loss = explain_links(network)
        table, trim = table_of(network, select, members), False
    else:
        table, unproven = _best_plexes(network, k, select, trim, budget, threads, client)
    table = table.thinned() if minimal else table
    options = {"k": k, "minimal": minimal, "budget": budget, "trim": trim, "loss": loss}
    result = from_table(whole, table, _all_but(whole, unproven), **options)
    if result.n_unproven:
        log.warning(
            "The search ran out of budget on %s of %s. Each keeps the best group found, which may "
            "not be its best; a larger %s proves more.",
            f"{result.n_unproven:,}",
            counted(network.n_links, "link"),
            option("budget"),
        )
    return result


def _best_plexes(
    network: Network,
    k: int,
    select: str,
    trim: bool,
    budget: int | None,
    threads: int,
    client: Client | None,
) -> tuple[GroupTable, Ints]:
    """The plexes that links choose, and the `link_keys` of the unproven links."""
    from ._kplex.graph import ranked
    from .parallel import PlexSearch, on_threads, search
    from .table import sort_groups

    ranks = text_ranks(network.ids)
    graph, positions = ranked(network, ranks)
    job = PlexSearch(graph, k, by_size=select == "size")
    if client is None:
        workers = on_threads(job, threads)
    else:
        from .dask import on_cluster

        workers = on_cluster(job, client)
    with workers as runner:
        found, all_win = search(job, runner, budget)

    texts = Rows(offsets_of(found.sizes), graph.text_ranks[found.members])
    table = sort_groups(network, select, ranks, texts, found.inside, threads)
    if not all_win:  # a link that ran out of budget may lie in a better plex than its own
        table = table.take(np.unique(table.winners()))
    egos = np.searchsorted(graph.offsets, found.unproven, "right") - 1
    unproven = link_keys(positions[egos], positions[graph.neighbours[found.unproven]])
    return table.trimmed(ranks, threads) if trim and k > 1 else table, unproven


def _all_but(network: Network, keys: Ints) -> Flags:
    """A mask over links that leaves out those with these `link_keys`."""
    mask = np.ones(network.n_links, bool)
    if len(keys):
        mask[np.searchsorted(pair_keys(network.sources, network.targets), keys)] = False
    return mask
