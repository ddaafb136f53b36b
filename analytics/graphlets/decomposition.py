"""The Graphlet decomposition of a weighted network."""

from __future__ import annotations

import numpy as np

from .._util.checks import number, one_of, whole_number
from .._util.jit import thread_count
from .._util.progress import log
from ..core.errors import LimitError, option
from ..core.network import Network, one_mode
from ..core.two_mode import TwoModeNetwork
from .candidates import candidates
from .fit import fit
from .observed import align_basis, observed_links, pair_counts
from .result import Graphlets, gamma_shape, ranked_table

__all__ = ["graphlets"]

ITERATIONS = {"coordinate": 10_000, "em": 1_000}  # each solver's default limit


def graphlets(
    network: Network,
    *,
    weights: str = "given",
    min_weight: float = 0,
    basis: TwoModeNetwork | None = None,
    solver: str = "coordinate",
    tolerance: float = 1e-6,
    max_iterations: int | None = None,
    max_pairs: int = 100_000_000,
    threads: int | None = None,
) -> Graphlets:
    """Find overlapping groups, each with a weight, that add up to the weights of the links.

    Each pair's weight is taken as Poisson around the sum of its groups' weights. The candidate
    groups are the maximal cliques at every weight level, and their weights are those of greatest
    likelihood. The fitted sums are unique. The weights need not be, but every run gives the same.
    Time and memory grow with the number of pairs within candidates.

    Parameters
    ----------
    network : Network
        Links of negative weight are left out.
    weights : str
        "given" (1 in an unweighted network), "unit", or "common-neighbours" of a link's ends.
    min_weight : float
        Leave out lighter links.
    basis : TwoModeNetwork, optional
        Fit these groups, such as another period's decomposition, instead of finding candidates. All
        stay in the result, if only with weight 0. Links outside them are left out of the fit.
    solver : str
        "coordinate" descent, or the paper's "em", which nears the same optimum far more slowly.
    tolerance : float
        Stop at this `residual`.
    max_iterations : int, optional
        Stop after this many, with a warning: by default 10,000, or 1,000 of EM.
    max_pairs : int
        Raise LimitError if the candidates hold more pairs than this. Each takes four bytes.
    threads : int, optional
        All cores by default. The result does not depend on it.

    Returns
    -------
    Graphlets
        The groups that have weight, strongest first.

    References
    ----------
    Azari and Airoldi, Graphlets, AISTATS 2012, as set out in Airoldi's talk of that name.

    Examples
    --------
    >>> net = ol.read([("a", "b", 7), ("a", "c", 4), ("b", "c", 4), ("c", "d", 1)])
    >>> ol.graphlets(net).to_frame()[["members", "weight"]].round(3)
         members  weight
    0  [a, b, c]     4.0
    1     [a, b]     3.0
    2     [c, d]     1.0
    """
    network = one_mode(network, "graphlets")
    one_of("weights", weights, ["given", "unit", "common-neighbours"])
    one_of("solver", solver, ITERATIONS)
    min_weight = number("min_weight", min_weight, least=0)
    tolerance = number("tolerance", tolerance, least=1e-12, most=1)
    max_iterations = ITERATIONS[solver] if max_iterations is None else max_iterations
    max_iterations = whole_number("max_iterations", max_iterations, least=1, most=10**15)
    max_pairs = whole_number("max_pairs", max_pairs, most=10**15)
    threads = thread_count(threads)

    if basis is None:
        observed = observed_links(network, weights, min_weight)
        members = candidates(observed, max_pairs, threads)
    else:
        members, network = align_basis(basis, network)
        observed = observed_links(network, weights, min_weight)
        if (pairs := pair_counts(members).sum()) > max_pairs:
            raise LimitError(
                f"The basis holds {pairs:,} pairs, more than max_pairs ({max_pairs:,}). "
                "Leave out its largest groups, or raise max_pairs."
            )
    found = fit(members, observed, tolerance, max_iterations, solver == "em", threads)
    if found.residual > tolerance:
        log.warning(
            f"The fit stopped after {max_iterations:,} iterations, with a divergence at most "
            f"{found.gap:.3g} above the least. Raise {option('max_iterations')} to get closer."
        )

    sizes = members.sizes()
    masses = found.weights * sizes
    kept = np.flatnonzero(masses) if basis is None else np.arange(len(masses))
    kept = kept[np.argsort(-masses[kept], kind="stable")]
    return Graphlets(
        attributes=network.attributes,
        members=members.take(kept),
        group_attributes=ranked_table(found.weights[kept], sizes[kept]),
        network=network,
        weights=weights,
        min_weight=min_weight,
        projected=basis is not None,
        solver=solver,
        tolerance=tolerance,
        max_iterations=max_iterations,
        max_pairs=max_pairs,
        n_candidates=members.n_rows,
        n_basis=len(kept),
        total_mass=float(np.cumsum(np.append(0, masses[kept]))[-1]),  # summed as `accuracy` is
        alpha=gamma_shape(masses[kept]),
        divergence=found.divergence,
        gap=found.gap,
        residual=found.residual,
        iterations=found.iterations,
    )
