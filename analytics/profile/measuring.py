"""Take every measure of a network's profile."""

from collections.abc import Iterable
from typing import Any

import numpy as np
import pandas as pd
from numpy.random import Generator

from .._util.arrays import NO_ROWS, Ints, Rows, pair_keys
from .._util.checks import generator, one_of, whole_number
from .._util.progress import progress
from ..core.errors import InputError
from ..core.network import Network, one_mode
from ..core.triangles import entity_triangles, local_measures
from ..core.two_mode import AnyNetwork, ComputedGroups, TwoModeNetwork
from ..generators.build import numbered_network
from ..hierarchy.readings import LARGE
from .communities import community_profile
from .comparison import ChanceTest, group_measures, model_names
from .distances import diameter_bounds, giant, hop_plot, quick_distances
from .result import Profile

EIGENVALUES = 10
SNAPSHOTS = 10

Measured = tuple[dict[str, Any], dict[str, pd.DataFrame]]  # entries of the summary, and curves


def profile(
    network: AnyNetwork,
    *,
    against: str | Iterable[str] = (),
    samples: int = 40,
    min_size: int = LARGE,
    min_groups: int = 2,
    trim: bool = True,
    sources: int | None = None,
    seed: int = 0,
    threads: int | None = None,
) -> Profile:
    """Measure what kind of network this is, and whether that is more than chance.

    For a one-mode network, the measures are of degrees, eigenvalues, triangles, distances,
    communities and growth. Distances and communities are those of the largest component. For a
    two-mode network, they are of nesting, the hierarchy and bridge scores, and a comparison adds
    the same for a one-mode network's affiliations.

    Parameters
    ----------
    network : Network or TwoModeNetwork
        Weights are ignored, except that groups and communities leave out links of negative weight.
        Give memberships as they are: in their projection every group is a clique, so even random
        ones would look like more than chance.
    against : str or list of str
        The models to compare with. For a two-mode network that is "curveball". For a one-mode one,
        "rewired" is always included, and the others are "erdos_renyi", "preferential_attachment",
        "watts_strogatz", "forest_fire" and "inner_product".
    samples : int
        The networks to draw from each model. With under 39, no p can reach 0.05.
    min_size : int
        The least size of a large affiliation.
    min_groups : int
        Entities in fewer groups are left out of the hierarchy.
    trim : bool
        As for `affiliations`.
    sources : int, optional
        How many entities to measure distances from. By default that is all where it is quick, and
        otherwise a sample.
    seed : int
        Seeds all sampling.
    threads : int, optional
        All cores by default. The result does not depend on it.

    Returns
    -------
    Profile

    Examples
    --------
    >>> ring = ol.profile(ol.generate.watts_strogatz(20, degree=4, p=0)).to_dict()
    >>> ring["triangles"], ring["transitivity"], ring["diameter"]
    (20, 0.5, 5)
    """
    if isinstance(network, ComputedGroups):
        raise InputError(
            "These groups were found in a network, and even a random network has some. "
            "Profile the network itself: ol.profile(groups.network)."
        )
    if not isinstance(network, TwoModeNetwork):
        network = one_mode(network, "A profile")
    models = model_names(network, against)
    sources = None if sources is None else whole_number("sources", sources, least=1)
    options: dict[str, Any] = {
        "samples": whole_number("samples", samples, least=2),
        "min_size": whole_number("min_size", min_size, least=1),
        "min_groups": whole_number("min_groups", min_groups, least=1),
        "trim": bool(one_of("trim", trim, [True, False])),
        "seed": whole_number("seed", seed),
    }
    if isinstance(network, TwoModeNetwork):
        parts, members = [_memberships(network.positive, min_groups)], NO_ROWS
    else:
        parts, members = _measure_links(network, sources, seed, threads)
    if models:
        parts.append(ChanceTest(threads=threads, **options).run(network, models))
    return Profile(
        network=network,
        summary={key: value for summary, _ in parts for key, value in summary.items()},
        curves={name: curve for _, curves in parts for name, curve in curves.items()},
        community_members=members,
        against=models,
        sources=sources,
        **options,
    )


def _measure_links(
    network: Network, sources: int | None, seed: int, threads: int | None
) -> tuple[list[Measured], Rows]:
    """The parts of a one-mode network's profile, and the members of its best-separated sets."""
    tail_rng, spectrum_rng, distance_rng, community_rng, growth_rng = generator(seed).spawn(5)
    largest = giant(network)
    positive = largest if network.positive is network else giant(network.positive)
    communities, members = _communities(*positive, community_rng, threads)
    parts = [
        _local(network),
        _degrees(network, tail_rng),
        _eigenvalues(network, spectrum_rng),
        _distances(largest[0], sources, distance_rng, threads),
        communities,
        _growth(network, growth_rng, threads),
    ]
    return parts, members


def _memberships(network: TwoModeNetwork, min_groups: int) -> Measured:
    counts, sizes = network.groups.sizes(), network.members.sizes()
    summary = {
        "entities": network.n_entities,
        "groups": network.n_groups,
        "memberships": network.n_memberships,
        "mean_groups": network.n_memberships / max(network.n_entities, 1),
        "max_groups": int(counts.max(initial=0)),
        "mean_size": network.n_memberships / max(network.n_groups, 1),
        "max_size": int(sizes.max(initial=0)),
    }
    return summary | group_measures(network, min_groups), {
        "groups": _histogram(counts, "groups", "entities"),
        "sizes": _histogram(sizes, "size", "groups"),
        "communities": pd.DataFrame({"size": sizes[:0]}),
    }


def _histogram(values: Ints, name: str, counted: str) -> pd.DataFrame:
    distinct, counts = np.unique(values, return_counts=True)
    at_least = np.cumsum(counts[::-1])[::-1] / max(len(values), 1)
    return pd.DataFrame({name: distinct, counted: counts, "share_at_least": at_least})


def _local(network: Network) -> Measured:
    with progress("Counting triangles"):
        at_entity = entity_triangles(network)
    return local_measures(network, at_entity), {
        "triangles": _histogram(at_entity, "triangles", "entities"),
        "components": _histogram(np.bincount(network.components), "size", "components"),
    }


def _degrees(network: Network, rng: Generator) -> Measured:
    from .power_law import power_law  # here, as SciPy's optimisers are slow to import

    with progress("Fitting a power law"):
        summary, fitted = power_law(network.degrees, rng)
    curve = _histogram(network.degrees, "degree", "entities").assign(fitted=fitted)
    return summary, {"degrees": curve}


def _leading_components(network: Network) -> Network:
    """The components that may hold the leading eigenvalues.

    That of a component is at least its mean degree, and at most sqrt(2m - n + 1) (Hong's bound).
    """
    sizes = np.bincount(network.components)
    if len(sizes) <= EIGENVALUES:
        return network
    volumes = np.bincount(network.components, network.degrees)
    sure = np.argsort(-volumes / sizes, kind="stable")[:EIGENVALUES]
    kept = np.sqrt(volumes - sizes + 1) > (volumes / sizes)[sure[-1]]
    kept[sure] = True
    return network._masked(kept[network.components])


def _eigenvalues(network: Network, rng: Generator) -> Measured:
    from .._util.spectrum import leading_eigenpairs

    with progress("Finding eigenvalues"):
        part = _leading_components(network)
        matrix = part.neighbours.to_scipy(part.n_entities)
        values, _, exact = leading_eigenpairs(matrix, EIGENVALUES, rng)
    curve = pd.DataFrame({"rank": np.arange(len(values)) + 1, "eigenvalue": values})
    summary = {"top_eigenvalue": float(values.max(initial=0)), "eigenvalues_exact": exact}
    return summary, {"eigenvalues": curve}


def _distances(
    neighbours: Rows, sources: int | None, rng: Generator, threads: int | None
) -> Measured:
    hops = hop_plot(neighbours, sources, rng, threads)
    diameter = at_most = len(hops.pairs) - 1
    if not hops.exact:
        diameter, at_most = diameter_bounds(neighbours, diameter, threads)
    summary = {"diameter": diameter, "diameter_at_most": at_most, **hops.summary()}
    return {**summary, "distances_exact": hops.exact}, {"hops": hops.to_frame()}


def _communities(
    neighbours: Rows, positions: Ints, rng: Generator, threads: int | None
) -> tuple[Measured, Rows]:
    curve, sets, members = community_profile(neighbours, rng, threads)
    summary: dict[str, Any] = {"least_conductance": None, "best_community_size": None}
    if len(sets):
        best = sets.loc[sets["conductance"].idxmin()]
        summary["least_conductance"] = float(best["conductance"])
        summary["best_community_size"] = int(best["size"])
    inside = positions[np.concatenate([np.empty(0, np.int64), *members])]
    owners = np.repeat(np.arange(len(sets)), sets["size"])
    curves = {"conductance": curve, "communities": sets}
    return (summary, curves), Rows.from_pairs(owners, inside, len(sets))


def _growth(network: Network, rng: Generator, threads: int | None) -> Measured:
    """The network as each tenth of its dated links had arrived. An entity comes with its first."""
    if "time" not in network.link_attributes or network.link_attributes["time"].isna().all():
        return {"densification": None}, {}
    times = network.link_attributes["time"]
    ordered = np.sort(times.dropna().to_numpy())
    arrived = np.ceil(np.arange(1, SNAPSHOTS + 1) * len(ordered) / SNAPSHOTS).astype(int)
    moments = np.unique(ordered[arrived - 1])
    keys, rows = pair_keys(network.sources, network.targets), []
    with progress("Following growth", len(moments)) as advance:
        for moment in moments:
            then = numbered_network(network.n_entities, keys[times.to_numpy() <= moment])
            diameter = quick_distances(then, rng, threads)["effective_diameter_interpolated"]
            rows.append((moment, np.count_nonzero(then.degrees), then.n_links, diameter))
            advance(1)
    growth = pd.DataFrame(rows, columns=["time", "entities", "links", "effective_diameter"])
    exponent = None  # the a in links ~ entities ** a
    if growth["entities"].nunique() > 1:
        exponent = float(np.polyfit(np.log(growth["entities"]), np.log(growth["links"]), 1)[0])
    return {"densification": exponent}, {"growth": growth}
