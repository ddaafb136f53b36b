"""The Graphlet decomposition: ranked groups with weights, and what can be made from them."""

from __future__ import annotations

import math
from collections.abc import Sequence
from dataclasses import dataclass, replace
from functools import cached_property

import numpy as np
import pandas as pd
from scipy.sparse import diags_array, triu

from .._util.arrays import Floats, Ints, Rows
from .._util.checks import generator, number, one_of, whole_number
from .._util.jit import thread_count
from .._util.progress import log
from ..core.errors import InputError, LimitError, option
from ..core.ids import Id
from ..core.network import Network, one_mode
from ..core.result import counted
from ..core.two_mode import ComputedGroups, TwoModeNetwork
from .candidates import candidates
from .fit import fit
from .observed import align_basis, links_inside, observed_links, pair_counts, subtract_groups

ITERATIONS = {"coordinate": 10_000, "em": 1_000}  # each solver's default limit
CURVE_POINTS = 100
LEAST_SHAPE, MOST_SHAPE = 1e-6, 1e6  # of a Gamma law
TIED_SHARE = 1e-4  # masses that differ by less have one rank; the fit is little finer
ROUNDING_SHARE = 1e-12  # so that 7% of 100 groups is 7, though 0.07 * 100 > 7 in floats


@dataclass(frozen=True)
class Truncation:
    """A checked rule for how many groups to keep: by `count`, by `share` or by `accuracy`."""

    rule: str
    value: float

    @staticmethod
    def of(
        count: int | None = None, share: float | None = None, accuracy: float | None = None
    ) -> Truncation:
        if [count, share, accuracy].count(None) != 2:
            raise InputError("Give exactly one of count, share and accuracy.")
        if count is not None:
            return Truncation("count", whole_number("count", count))
        rule, value = ("accuracy", accuracy) if share is None else ("share", share)
        return Truncation(rule, number(rule, value, least=0, most=1))


def ranked_table(weights: Floats, sizes: Ints) -> pd.DataFrame:
    """The `group_attributes` of groups that come strongest first. Equals share a rank."""
    masses = weights * sizes
    # The fit is iterative, so masses that are equal in truth differ in their last digits.
    falls = masses < np.append(np.inf, masses[:-1]) * (1 - TIED_SHARE)
    ranks = np.maximum.accumulate(np.arange(1, len(masses) + 1) * falls)
    return pd.DataFrame({"weight": weights, "mass": masses, "rank": ranks}, copy=False)


def _gamma_shape(masses: Floats) -> float:
    """The shape of the Gamma law with the mean and variance of these masses."""
    spread = float((masses / masses.mean()).var()) if masses.any() else 0.0
    return 1 / min(max(spread, 1 / MOST_SHAPE), 1 / LEAST_SHAPE)


def expected_accuracy(kept: int | Sequence[int] | Ints, total: int, alpha: float) -> float | Floats:
    """The mean accuracy of the strongest `kept` of `total` groups whose masses are Gamma(`alpha`).

    This is Theorem 4 of Azari and Airoldi: the sum of the `kept` largest expected order statistics,
    over `alpha * total`. Their alternating sum is wrong as printed, so it is computed as an
    integral, which holds for any positive `alpha`. A sequence of counts gives an array.

    Examples
    --------
    >>> round(expected_accuracy(15, 30, alpha=1), 6)
    0.838379
    """
    from scipy.integrate import tanhsinh
    from scipy.special import betaincinv, gammaincc, gammainccinv

    total = whole_number("total", total, least=1)
    alpha = number("alpha", alpha, least=LEAST_SHAPE, most=MOST_SHAPE)
    counts = np.array([whole_number("kept", k, most=total) for k in np.ravel(kept).tolist()])

    def mass_above_cut(chance: Floats, count: Floats) -> Floats:
        # A group is kept when it beats the count-th largest of the others, whose upper tail is
        # Beta(count, total - count). Over that law's quantiles the integrand has no sharp step.
        cut = gammainccinv(alpha, betaincinv(count, total - count, chance))
        return gammaincc(alpha + 1, cut)

    accuracy, some = counts / total, (counts > 0) & (counts < total)
    if some.any():
        integral = tanhsinh(mass_above_cut, 1e-14, 1 - 1e-14, args=(counts[some],), atol=1e-11)
        accuracy[some] = integral.integral
    return accuracy.reshape(np.shape(kept)) if np.ndim(kept) else float(accuracy[0])


@dataclass(frozen=True, eq=False, repr=False, kw_only=True)
class Graphlets(ComputedGroups):
    """Overlapping groups whose weights add up to the links' weights, as `graphlets` finds them.

    They come by falling mass, which is weight times size. The attributes from `n_candidates` on
    describe the whole fit, and stay as they are when it is truncated.

    Attributes
    ----------
    network, weights, min_weight, solver, tolerance, max_iterations, max_pairs
        As they were given to `graphlets`.
    projected : bool
        Whether the groups were given as a `basis`.
    n_candidates, n_basis : int
        The groups that were considered, and those that were given weight.
    total_mass : float
        The paper's tau.
    alpha : float
        The shape of the Gamma law with the masses' mean and variance.
    divergence, gap : float
        The fit's divergence, and a proven bound on how much lower any weights could take it.
    residual : float
        The largest breach of the conditions for an optimum.
    iterations : int
        The most that any block of overlapping groups took.
    """

    _kind = "graphlets"

    network: Network
    weights: str
    min_weight: float
    projected: bool
    solver: str
    tolerance: float
    max_iterations: int
    max_pairs: int
    truncation: Truncation | None = None
    n_candidates: int
    n_basis: int
    total_mass: float
    alpha: float
    divergence: float
    gap: float
    residual: float
    iterations: int

    @property
    def converged(self) -> bool:
        """Whether the `residual` is within the `tolerance`."""
        return self.residual <= self.tolerance

    @property
    def accuracy(self) -> float:
        """The kept groups' share of the whole fit's mass. It says nothing of how good that is."""
        return float(self._accuracies[-1])

    @property
    def tau_error(self) -> float:
        """The share of the whole fit's mass that truncation left out: the paper's error."""
        return 1 - self.accuracy

    @property
    def error(self) -> float:
        """The sum of `abs(observed - fitted)` over all pairs, as a share of the sum observed."""
        return float(self._errors[-1])

    @cached_property
    def observed(self) -> Network:
        """The links that were fitted, with the weights that they were given."""
        return observed_links(self.network, self.weights, self.min_weight)

    @cached_property
    def _group_weights(self) -> Floats:
        return self.group_attributes["weight"].to_numpy(np.float64, copy=True)

    @cached_property
    def _inside(self) -> Rows:
        return links_inside(self.members, self.observed)

    @cached_property
    def _accuracies(self) -> Floats:
        """For each count from 0, the accuracy of that many groups."""
        masses = np.cumsum(np.append(0, self.group_attributes["mass"]))
        return masses / self.total_mass if self.total_mass else masses + 1

    @cached_property
    def _errors(self) -> Floats:
        """For each count from 0, the error of that many groups."""
        left, changes = self.observed.weights.copy(), np.empty(self.n_groups)
        subtract_groups(self._inside, pair_counts(self.members), self._group_weights, left, changes)
        total = self.observed.weights.sum()
        return np.maximum(np.cumsum(np.append(total, changes)), 0) / (total or 1)

    def truncate(
        self, *, count: int | None = None, share: float | None = None, accuracy: float | None = None
    ) -> Graphlets:
        """Keep the strongest groups, with their weights as they are.

        Give one rule: their `count`; their `share` of all the groups, rounded up; or the
        `accuracy`, the share of all the mass that the fewest of them must reach.
        """
        truncation = Truncation.of(count, share, accuracy)
        if truncation.rule == "accuracy":
            kept = int(np.searchsorted(self._accuracies, truncation.value * (1 - ROUNDING_SHARE)))
        else:
            scale = self.n_basis * (1 - ROUNDING_SHARE) if truncation.rule == "share" else 1
            kept = min(math.ceil(truncation.value * scale), self.n_basis)
        if kept > self.n_groups:
            raise InputError(
                f"This decomposition was already cut to {counted(self.n_groups, 'group')}. "
                "Truncate the whole one instead."
            )
        members, table = self.members.take(np.arange(kept)), self.group_attributes.iloc[:kept]
        return replace(self, members=members, group_attributes=table, truncation=truncation)

    def accuracy_curve(self, alpha: float | None = None) -> pd.DataFrame:
        """Accuracy and error by the number of groups kept.

        The columns are count, share, accuracy, tau_error, expected and error. That is the
        `expected_accuracy` for the shape `alpha`, by default this result's own. A long curve is
        thinned to at most 200 counts, which lie closer together at its steep start.
        """
        spreads = [np.linspace(1, self.n_groups + 1, CURVE_POINTS)]
        spreads.append(np.geomspace(1, self.n_groups + 1, CURVE_POINTS))
        counts, total = np.unique(np.rint(spreads).astype(int)) - 1, max(self.n_basis, 1)
        columns = {
            "count": counts,
            "share": counts / total,
            "accuracy": self._accuracies[counts],
            "tau_error": 1 - self._accuracies[counts],
            "expected": expected_accuracy(counts, total, self.alpha if alpha is None else alpha),
            "error": self._errors[counts],
        }
        return pd.DataFrame(columns)

    def by_link(self) -> pd.DataFrame:
        """Each observed link beside what the kept groups give it.

        The columns are source, target, weight, fitted, and groups: how many hold the link.
        """
        links, count = self._inside.items, self.observed.n_links
        shares = np.repeat(self._group_weights, self._inside.sizes())
        return self.observed.links()[["source", "target", "weight"]].assign(
            fitted=np.bincount(links, shares, count).astype(np.float64),
            groups=np.bincount(links, minlength=count),
        )

    def unexplained(self) -> pd.DataFrame:
        """The observed links that no kept group holds: source, target and weight."""
        links = self.by_link()
        return links.loc[links["groups"] == 0, :"weight"].reset_index(drop=True)

    def explain(self, source: Id, target: Id) -> pd.DataFrame:
        """The groups that hold both `source` and `target`, given by id or name, heaviest first.

        These are rows of `to_frame()`, with each one's share of their sum.
        """
        first, second = self.positions([source, target])
        if first == second:
            raise InputError(f"A link joins two entities, and both ends here are {source!r}.")
        groups = np.intersect1d(self.groups.row(first), self.groups.row(second))
        groups = groups[np.argsort(-self._group_weights[groups], kind="stable")]
        weights = self._group_weights[groups]
        return self._describe(groups).assign(share=weights / (weights.sum() or 1))

    def reconstruct(self) -> Network:
        """The network that the kept groups add up to: a link has the sum of its groups' weights."""
        members = self.members.to_scipy(self.n_entities)
        rates = triu(members.T @ diags_array(self._group_weights) @ members, 1)
        return self._network_of(rates.row, rates.col, rates.data)

    def sample(self, *, seed: int | None = None) -> Network:
        """Draw a network whose weights are Poisson around those of `reconstruct()`, by `seed`."""
        rates = self.reconstruct()
        if rates.weights.max(initial=0) > 1e18:
            raise InputError("Weights above 1e18 are too large to draw counts for: rescale them.")
        counts = generator(seed).poisson(rates.weights)
        return self._network_of(rates.sources, rates.targets, counts)

    def _network_of(self, sources: Ints, targets: Ints, weights: Floats | Ints) -> Network:
        kept = weights > 0
        network = Network.from_positions(
            self.ids,
            sources[kept],
            targets[kept],
            attributes=self.attributes,
            link_attributes=pd.DataFrame({"weight": weights[kept]}),
        )
        return self._derived(network)

    def __repr__(self) -> str:
        groups = counted(self.n_basis, "group")
        if self.n_groups < self.n_basis:
            groups = f"{self.n_groups:,} of {groups}"
        return (
            f"<Graphlets: {groups} from {counted(self.n_candidates, 'candidate')}, "
            f"tau error {self.tau_error:.1%}, error against the weights {self.error:.1%}"
            f"{'' if self.converged else ', not converged'}>"
        )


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
        alpha=_gamma_shape(masses[kept]),
        divergence=found.divergence,
        gap=found.gap,
        residual=found.residual,
        iterations=found.iterations,
    )
