"""A network's affiliations, and the search for them."""

from __future__ import annotations

from dataclasses import dataclass
from typing import TYPE_CHECKING, Any

import numpy as np
import pandas as pd

from .._util.arrays import Flags, Ints, Rows, link_keys, offsets_of, pair_keys
from .._util.checks import one_of, whole_number
from .._util.jit import thread_count
from .._util.progress import log
from ..core.errors import InputError, option
from ..core.ids import text_ranks
from ..core.network import Network, one_mode
from ..core.result import counted
from ..core.two_mode import ComputedGroups
from ._kplex.graph import ranked
from .events import explain_links
from .parallel import PlexSearch, on_threads, search
from .table import GroupTable, conductance, first_holders, sort_groups, table_of

if TYPE_CHECKING:
    from distributed import Client


@dataclass(frozen=True, eq=False, repr=False, kw_only=True)
class Affiliations(ComputedGroups):
    """The groups that `ol.affiliations` found, as a two-mode network.

    The largest come first, then those of least conductance, then those whose ids come first as
    text. `to_frame()` gives each one's `conductance`, `missing_links`, `links_inside` and
    `links_out`, and `proven` if every link that chose it was searched to the end.

    Attributes
    ----------
    network, k, select, minimal, budget, trim
        As they were given. The network keeps any links that were left out for their weight.
    loss : float or None
        With `select="evidence"`, the share of links that seem to be missing, or None if that could
        not be estimated.
    link_proven : numpy.ndarray
        For each link of `network`, False if the search ran out of budget on it.
    preference : numpy.ndarray or None
        A level for each trimmed group, since links choose before trimming: of the groups that
        hold a link, its own has the lowest level.
    all_links : bool
        Whether links of weight 0 or less were searched too, as in an analysis stored by 0.1.0.
    """

    _kind = "affiliations"

    network: Network
    k: int
    select: str
    minimal: bool
    budget: int | None
    link_proven: Flags
    trim: bool = False
    loss: float | None = None
    preference: Ints | None = None
    all_links: bool = False

    @staticmethod
    def from_members(
        network: Network, members: Rows, link_proven: Flags, **options: Any
    ) -> Affiliations:
        """Build a result again without a search, from its `members`, with the groups in any order.

        `network`, `link_proven` and the keyword `options` are the attributes of the same names.
        """
        if len(link_proven) != network.n_links:
            raise InputError("link_proven must have an item for each of the network's links.")
        searched = network if options.get("all_links") else network.positive
        table = table_of(searched, options.pop("select"), members, options.pop("preference", None))
        return _from_table(network, table, link_proven, **options)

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
        searched = self.network if self.all_links else self.network.positive
        inside, out = self.group_attributes[["links_inside", "links_out"]].to_numpy().T
        volumes = 2 * inside + out
        return GroupTable(searched, self.select, self.members, inside, volumes, self.preference)


def _proven_in(table: GroupTable, network: Network, link_proven: Flags) -> Flags:
    """`link_proven`, which is over all links of `network`, for the links that were searched."""
    return link_proven if table.network is network else link_proven[network.weights > 0]


def _from_table(
    network: Network, table: GroupTable, link_proven: Flags, **options: Any
) -> Affiliations:
    """The result that holds these groups of `network`."""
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


def affiliations(
    network: Network,
    *,
    k: int = 2,
    select: str = "conductance",
    minimal: bool = False,
    trim: bool = True,
    budget: int | None = 80_000,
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

    loss, link_proven = None, np.ones(whole.n_links, bool)
    if select == "evidence":
        members, loss = explain_links(network)
        table, trim = table_of(network, select, members), False
    else:
        table, unproven = _best_plexes(network, k, select, trim, budget, threads, client)
        if len(unproven):
            link_proven[np.searchsorted(pair_keys(whole.sources, whole.targets), unproven)] = False
    table = table.thinned() if minimal else table
    options = {"k": k, "minimal": minimal, "budget": budget, "trim": trim, "loss": loss}
    result = _from_table(whole, table, link_proven, **options)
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
