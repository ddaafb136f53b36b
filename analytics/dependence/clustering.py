"""Dependence clustering: check the call, run the searches, and keep the best partition, or all."""

from collections.abc import Iterable
from dataclasses import dataclass, replace

import numpy as np
import pandas as pd

from .._util.arrays import Flags, Ints, Rows, marked, pair_keys
from .._util.checks import number, one_of, whole_number
from .._util.progress import log, progress
from ..comparison.known import Known, known_sets
from ..comparison.links import relinked
from ..comparison.successors import match_groups, same_entities
from ..core.errors import InputError
from ..core.network import Network, one_mode
from ..core.result import Result, counted
from ..partitions.leiden import divide_each
from ..partitions.matrix import agreement, n_groups, renumbered
from .clusters import Clusters, Options
from .scores import check_top
from .search import SCALES, Candidate, PartitionSearch, rejoin
from .tree import MOST_DENSE, Tree
from .walk import Walk, check_lazy, check_scale

CANDIDATE_COLUMNS = ["stage", "t", "baseline", "clusters", "q", "description_length"]
LEAST_SEARCHED = 30  # entities in a component, for the default to try its scales there


def dependence_clusters(
    network: Network,
    *,
    t: int | None = None,
    baseline: float | None = None,
    method: str = "leiden",
    lazy: float | None = None,
    min_gain: float = 0.0,
    seed: int = 0,
    top: int = 5,
    start: Clusters | None = None,
) -> Clusters:
    """Divide a network so that entities in one cluster depend on each other most.

    With no options, it fits a baseline at each of several scales, keeps the partition of least
    description length, and tells why in `reason`. Each component is divided on its own, and an
    entity without links is a cluster alone. Time grows about in step with the number of links.

    Parameters
    ----------
    network : Network
        Steps follow its weights. Links of negative weight are left out.
    t : int, optional
        The steps in a walk. More steps usually give larger clusters.
    baseline : float, optional
        The dependence above which a pair is worth keeping together. A higher one gives smaller
        clusters. It is 1 if `t` is given or the method is divisive.
    method : str
        "leiden", or "divisive" for Park and Lee's (2014) repeated bisection, which raises
        LimitError if it would take too long.
    lazy : float, optional
        The chance that a step stays put. By default it is 0, but 0.5 where an even `t` would part
        linked entities, as in a bipartite network. Give 0 for the plain walk throughout.
    min_gain : float
        The gain in group dependence that a split of the divisive method must exceed.
    seed : int
        The same seed gives the same clusters.
    top : int
        How many partners of each entity the result's `dependence` lists, and the store keeps.
    start : Clusters, optional
        Earlier clusters of these entities. The new ones go on as in `Clusters.continuing`. If they
        were found with the same options, they change only where links did, at the same scale.

    Returns
    -------
    Clusters

    Examples
    --------
    >>> triangles = ol.read([(0, 1), (0, 2), (1, 2), (2, 3), (3, 4), (3, 5), (4, 5)])
    >>> dependence_clusters(triangles, t=1).labels.tolist()
    [0, 0, 0, 1, 1, 1]
    """
    network = one_mode(network, "dependence_clusters")
    options = _check_options(Options(t, baseline, method, lazy, min_gain, seed, top))
    if start is None:
        result = _cluster(network, _search_on(network, options), options)
    elif isinstance(start, Clusters):
        result = _cluster_from(start, network, options)
    else:
        raise InputError(f"start must be earlier clusters, not a {type(start).__name__}.")
    if result.description_length > 0:
        log.warning("These clusters explain the links no better than one cluster does.")
    return result


def _check_options(options: Options) -> Options:
    t, baseline, method, lazy, min_gain, seed, top = options
    if min_gain and method == "leiden":
        raise InputError("min_gain belongs to the divisive method. Choose that, or leave it out.")
    return Options(
        t=None if t is None else check_scale(t),
        baseline=None if baseline is None else number("baseline", baseline, least=0, most=10**9),
        method=one_of("method", method, ["leiden", "divisive"]),
        lazy=None if lazy is None else check_lazy(lazy),
        min_gain=number("min_gain", min_gain, least=0),
        seed=whole_number("seed", seed, most=2**63 - 1),
        top=check_top(top),
    )


def _search_on(network: Network, options: Options) -> PartitionSearch:
    return PartitionSearch(Walk.on(network, options.lazy or 0.0), options.seed)


def _cluster_from(start: Clusters, network: Network, options: Options) -> Clusters:
    places, search = same_entities(start, network)[1], _search_on(network, options)
    touched, turnover = relinked(start.network.positive, network.positive, places)
    alike = start.options._replace(top=options.top) == options
    if alike and np.array_equal(places, np.arange(network.n_entities)) and not touched.any():
        return replace(start, network=network, options=options, annotations=None).continuing(start)
    if not (alike and search.walk.n and start.stage in ("seed", "walk", "rejoined")):
        return _cluster(network, search, options).continuing(start)
    tried = [search.measured(found) for found in _continued(start, places, touched, search)]
    result = _result(network, search, options, tried, 1)
    if turnover > 1 / 2:  # the earlier scale may no longer suit the network
        afresh = _cluster(network, search, options)
        if search.description_length(afresh.nesting.leaves[search.walk.entities]) < tried[1].length:
            result = afresh
    return result.continuing(start)


def _cluster(network: Network, search: PartitionSearch, options: Options) -> Clusters:
    """The clusters that checked options ask for."""
    if not search.walk.n:
        return _without_links(network, search, options)
    choose = _choose_by_component if options.is_default else _choose
    return _result(network, search, options, *choose(search, options))


def _choose(search: PartitionSearch, options: Options) -> tuple[list[Candidate], int]:
    """Every partition that was tried, and the place of the one to keep."""
    tried = search.default() if options.is_default else _at_scales(search, options)
    chosen = int(np.argmin([found.length for found in tried]))
    best = tried[chosen]
    # A clique, or two sides linked throughout, scores as well in pieces as it does whole.
    in_pieces = n_groups(best.labels) > 1 and not search.holds_links(best.labels)
    if in_pieces and options.lazy is None and (options.baseline or 1) <= 1:
        whole = Candidate("components", best.t, best.baseline, search.walk.components, np.nan)
        return [*tried, search.measured(whole)], len(tried)
    if options.is_default:
        labels = rejoin(search.walk.links.matrix, best.labels, search.generator(0))
        if n_groups(labels) < n_groups(best.labels):
            rejoined = best._replace(stage="rejoined", labels=labels)
            return [*tried, search.measured(rejoined)], len(tried)
    return tried, chosen


def _choose_by_component(search: PartitionSearch, options: Options) -> tuple[list[Candidate], int]:
    """As `_choose`, with each component divided as if it were alone.

    The candidates are those of the largest, and the others' clusters are the same in all of them.
    A small component is divided by modularity if that beats chance, and otherwise stays whole.
    """
    walk, components = search.walk, search.walk.components
    sizes = np.bincount(components)
    labels = pair_keys(components, np.zeros_like(components))  # a component, and a cluster in it
    small = np.flatnonzero(sizes[components] < LEAST_SEARCHED)
    if len(small):
        wholes = renumbered(components[small])
        pieces, lengths = divide_each(walk.among(small).links.matrix, wholes)
        labels[small] = pair_keys(components[small], np.where(lengths[wholes] < 0, pieces, 0))
    stage = "seed" if len(np.unique(labels)) > len(sizes) else "components"
    tried, chosen = [search.measured(Candidate(stage, 1, 1.0, renumbered(labels), np.nan))], 0
    members = Rows.from_owners(components, len(sizes))
    large = np.flatnonzero(sizes >= LEAST_SEARCHED)
    for component in large[np.argsort(sizes[large], kind="stable")]:
        nodes = members.row(component)
        tried, chosen = _choose(replace(search, walk=walk.among(nodes)), options)
        labels[nodes] = pair_keys(components[nodes], tried[chosen].labels)
    if len(large) and len(sizes) > 1:
        for place, found in enumerate(tried):
            labels[nodes] = pair_keys(components[nodes], found.labels)
            # Dependence within a component grows with the number of entities outside it.
            baseline = found.baseline * walk.n / len(nodes)
            tried[place] = found._replace(labels=renumbered(labels), baseline=baseline, q=np.nan)
    return tried, chosen


def _at_scales(search: PartitionSearch, options: Options) -> list[Candidate]:
    find = search.at_with_lazy if options.lazy is None else search.at
    baseline = 1.0 if options.baseline is None else options.baseline
    found = []
    # The longest walks come first, so that a refusal comes before any other work.
    for t in reversed(SCALES) if options.t is None else [options.t]:
        with progress(f"Clustering at t = {t}"):
            found.append(search.measured(find(t, baseline, options.method, options.min_gain)))
    return found[::-1]


def _result(
    network: Network, search: PartitionSearch, options: Options, tried: list[Candidate], chosen: int
) -> Clusters:
    """The chosen candidate with its tree."""
    best = tried[chosen]
    sums, estimated = search.sums(best.labels, [best.t])
    groups = next(sums)
    tried[chosen] = best = best._replace(q=groups.score(groups.singletons(), best.baseline))
    tree = best.tree or Tree.above(best.labels, groups, best.baseline)
    n_alone = network.n_entities - search.walk.n
    rows = [
        (one.stage, one.t, one.baseline, n_groups(one.labels) + n_alone, one.q, one.length)
        for one in tried
    ]
    candidates = pd.DataFrame(rows, columns=CANDIDATE_COLUMNS)
    return Clusters(
        network=network,
        options=options,
        nesting=tree.over(search.walk.entities, network.n_entities),
        stage=best.stage,
        t=best.t,
        baseline=best.baseline,
        q=best.q,
        estimated=estimated,
        description_length=best.length,
        candidates=candidates.assign(chosen=candidates.index == chosen),
    )


def _without_links(network: Network, search: PartitionSearch, options: Options) -> Clusters:
    nothing = Tree(np.zeros(0, np.int32), np.zeros(0, np.int32), np.zeros(0))
    return Clusters(
        network=network,
        options=options,
        nesting=nothing.over(search.walk.entities, network.n_entities),
        stage="components",
        t=options.t or 1,
        baseline=1.0 if options.baseline is None else options.baseline,
        q=0.0,
        estimated=False,
        description_length=0.0,
        candidates=pd.DataFrame(columns=[*CANDIDATE_COLUMNS, "chosen"]),
    )


def _continued(
    start: Clusters, places: Ints, touched: Flags, search: PartitionSearch
) -> tuple[Candidate, Candidate]:
    """The earlier partition of the walk's nodes, and the next, at the same scale and baseline.

    `places` has the earlier entities' positions now, and `touched` those whose links changed.
    """
    walk, t, baseline, rng = search.walk, start.t, start.baseline, search.generator(start.t)
    earlier = start.n_clusters + np.arange(len(touched) + len(places))  # a newcomer starts alone
    earlier[places] = start.nesting.leaves
    earlier, touched = renumbered(earlier[walk.entities]), touched[walk.entities]
    found = start.candidates.query("stage in ['seed', 'walk']")
    stage = found["stage"][found["description_length"].idxmin()]

    # The search moves pieces of the earlier clusters: single nodes, where that is affordable.
    pieces = walk.links.singletons()
    if stage == "seed":
        affinity = walk.links
    else:
        if t > 1 and walk.n > MOST_DENSE:
            pieces = renumbered(pair_keys(earlier, search.finest()))
        affinity = next(search.sums(pieces, [t])[0])
    first_labels = np.empty(n_groups(pieces), np.int32)
    first_labels[pieces] = earlier
    proposed = affinity.leiden(baseline, rng, first_labels)[pieces]
    if start.options.is_default:
        proposed = rejoin(walk.links.matrix, proposed, rng)

    labels = _undo_idle_moves(earlier, proposed, touched)
    before = Candidate("earlier", t, baseline, earlier, np.nan)
    return before, before._replace(stage=stage, labels=labels)


def _undo_idle_moves(earlier: Ints, proposed: Ints, touched: Flags) -> Ints:
    """Keep only the changes that a changed link can account for.

    A cluster with no touched member stays whole. In the others, an untouched member stays with
    the cluster's successor, unless the cluster merged or split.
    """
    before, after = (Rows.from_owners(labels, n_groups(labels)) for labels in (earlier, proposed))
    homes = match_groups(before, after).successor.copy()
    idle = (homes < 0) & ~marked(earlier[touched], len(homes))
    homes[idle] = n_groups(proposed) + np.flatnonzero(idle)
    return renumbered(np.where(touched | (homes[earlier] < 0), proposed, homes[earlier]))


@dataclass(frozen=True, eq=False, repr=False, kw_only=True)
class Sweep(Result):
    """A network's clusters at each of several scales, as `dependence_sweep` finds them.

    `clusterings` has the `Clusters` of each, in rising order. `network` and `known` are as given.
    """

    _kind = "clusters"

    network: Network
    clusterings: tuple[Clusters, ...]
    known: Known | None = None

    @property
    def best(self) -> Clusters:
        """The clustering of least description length; of equals, the one with the smallest t."""
        return min(self.clusterings, key=lambda clusters: clusters.description_length)

    @property
    def labels(self) -> pd.DataFrame:
        """Each entity's cluster, by id, with a column for each t."""
        return pd.DataFrame({clusters.t: clusters.labels for clusters in self.clusterings})

    def at(self, t: int) -> Clusters:
        """The clustering at `t`, one of the scales that were tried."""
        scales = {clusters.t: clusters for clusters in self.clusterings}
        if t not in scales:
            raise InputError(f"This sweep has no t = {t!r}. It has {', '.join(map(str, scales))}.")
        return scales[t]

    def to_frame(self) -> pd.DataFrame:
        """A row for each scale: t, clusters, largest, q, description_length and ari_previous.

        The last compares with the row before. With known groups there are also groups, nmi and ari.
        """
        rows, previous = [], None
        for clusters in self.clusterings:
            labels = clusters.nesting.leaves
            row = {
                "t": clusters.t,
                "clusters": clusters.n_clusters,
                "largest": np.bincount(labels).max(initial=0),
                "q": clusters.q,
                "description_length": clusters.description_length,
                "ari_previous": np.nan if previous is None else agreement(previous, labels)[1],
            }
            if self.known is not None:
                row |= clusters.compare(self.known)[["groups", "nmi", "ari"]].to_dict("records")[0]
            rows.append(row)
            previous = labels
        return pd.DataFrame(rows)

    def __repr__(self) -> str:
        first, last = (
            f"{counted(clusters.n_clusters, 'cluster')} at t = {clusters.t}"
            for clusters in (self.clusterings[0], self.clusterings[-1])
        )
        span = first if first == last else f"from {first} to {last}"
        return f"<Sweep: {span}; least description length at t = {self.best.t}>"


def dependence_sweep(
    network: Network,
    *,
    t: Iterable[int] = SCALES,
    known: Known | None = None,
    baseline: float = 1.0,
    method: str = "leiden",
    lazy: float | None = None,
    min_gain: float = 0.0,
    seed: int = 0,
) -> Sweep:
    """What `dependence_clusters` gives for a `network` at each scale of `t`: a table and a figure.

    `baseline`, `method`, `lazy`, `min_gain` and `seed` are as there, and the same at every scale.
    Each scale is compared with any `known` groups: an attribute's name, or a Series or mapping from
    entity to group.
    """
    network = one_mode(network, "dependence_sweep")
    scales = sorted({check_scale(steps) for steps in t}) if isinstance(t, Iterable) else []
    if not scales:
        raise InputError(f"t must list the scales to try, such as [1, 2, 4], not {t!r}.")
    options = _check_options(Options(None, baseline, method, lazy, min_gain, seed))
    if known is not None:
        known_sets(network, known)  # so that a misspelt attribute is refused before the work
    search, clusterings = _search_on(network, options), []
    with progress("Sweeping over scales", len(scales)) as advance:
        for steps in scales:
            clusterings.append(_cluster(network, search, options._replace(t=steps)))
            advance(1)
    return Sweep(network=network, clusterings=tuple(clusterings), known=known)
