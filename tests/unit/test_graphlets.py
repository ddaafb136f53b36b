"""The candidates and the fit, against the level-by-level algorithm, SciPy and fixed values."""

from dataclasses import replace
from itertools import combinations

import igraph
import numpy as np
import pytest
from scipy.optimize import minimize
from scipy.special import kl_div
from threadpoolctl import threadpool_limits

import overlace as ol
from overlace.analytics.graphlets import candidates as search
from tests.planted_graphlets import (
    RECONSTRUCTION,
    groups_of,
    pair_sums,
    planted,
    with_noise,
)
from tests.support import BUNDLED, network, random_network, two_mode

PAW = network([(0, 1), (0, 2), (1, 2), (2, 3)], [5, 2, 2, 1])


def pairs_of(net):
    return list(zip(net.sources.tolist(), net.targets.tolist(), strict=True))


def weighted(seed, n, p, levels):
    pairs = pairs_of(random_network(seed, n, p))
    weights = np.random.default_rng(seed).integers(1, levels + 1, len(pairs))
    return network(pairs, weights, ids=range(n))


def level_by_level(net):
    found, pairs = set(), np.array(pairs_of(net))
    for level in np.unique(net.weights):
        graph = igraph.Graph(pairs[net.weights >= level].tolist())
        found.update(tuple(sorted(clique)) for clique in graph.maximal_cliques(min=2))
    return sorted(found)


def candidates(net, threads=None):
    return list(map(tuple, search.candidates(net, 10**8, threads).to_lists(net.ids)))


def divergence(groups, net):
    """The divergence of {members: weight} from the network, over the pairs within groups."""
    observed = dict(zip(pairs_of(net), net.weights, strict=True))
    return sum(kl_div(observed.get(pair, 0), rate) for pair, rate in pair_sums(groups).items())


@threadpool_limits.wrap(1)  # BLAS's threads only wait for one another on so small a job
def least_divergence(groups, net):
    pairs = sorted(pair_sums(dict.fromkeys(groups, 1)))
    holds = np.array([[set(pair) <= set(group) for group in groups] for pair in pairs], float)
    observed = net.to_scipy().toarray()[tuple(np.transpose(pairs))]

    def objective(weights):
        rates = holds @ weights
        return kl_div(observed, rates).sum(), (1 - observed / rates) @ holds

    options = {"ftol": 1e-15, "gtol": 1e-10, "maxfun": 10**5}
    bounds = [(1e-12, None)] * len(groups)
    return minimize(objective, np.ones(len(groups)), jac=True, bounds=bounds, options=options).fun


@pytest.mark.parametrize("levels", [1, 2, 5, 1000])
def test_candidates_are_the_maximal_cliques_of_every_level_once_each(levels):
    for seed in range(40):
        net = weighted(seed, 2 + seed // 2, [0.2, 0.5, 0.8, 1][seed % 4], levels)
        assert sorted(candidates(net)) == level_by_level(net)


@pytest.mark.parametrize("levels", [1, 3])
def test_candidates_among_more_neighbours_than_a_word_holds(levels):
    random = np.random.default_rng(levels)
    pairs = [(a, b) for a, b in combinations(range(200), 2) if a < 4 or random.random() < 0.05]
    weights = [1 if b < 4 else random.integers(1, levels + 1) for _, b in pairs]
    for net in network(pairs, weights), network(list(combinations(range(140), 2))[3:]):
        assert sorted(candidates(net)) == level_by_level(net)


def test_threads_and_room_do_not_change_the_candidates(monkeypatch):
    net = weighted(1, 400, 0.15, 4)
    alone = candidates(net, threads=1)
    assert sorted(alone) == level_by_level(net)
    monkeypatch.setattr(search, "FIRST_ROOM", 10)
    monkeypatch.setattr(search, "LINKS_PER_JOB", 300)
    assert candidates(net, threads=3) == alone


def test_threads_do_not_change_the_fit(monkeypatch):
    net = weighted(1, 60, 0.3, 4)
    alone = groups_of(ol.graphlets(net, threads=1))
    monkeypatch.setattr("overlace.analytics.graphlets.observed.GROUPS_PER_JOB", 7)
    assert groups_of(ol.graphlets(net, threads=3)) == alone


@pytest.mark.parametrize("solver", ["coordinate", "em"])
def test_small_networks_by_eye(solver):
    assert groups_of(ol.graphlets(network([(0, 1)], [6]), solver=solver)) == {(0, 1): 6}
    result = ol.graphlets(PAW, solver=solver)
    assert groups_of(result) == pytest.approx({(0, 1, 2): 2, (0, 1): 3, (2, 3): 1}, rel=1e-5)
    assert result.divergence == pytest.approx(0, abs=1e-9)
    assert result.converged


@pytest.mark.parametrize("seed", range(12))
def test_the_fit_is_scipys_optimum_and_the_gap_bounds_any_shortfall(seed):
    net = weighted(seed, 12, 0.6, [1, 4, 50][seed % 3])
    least, result = least_divergence(level_by_level(net), net), ol.graphlets(net)
    assert result.divergence == pytest.approx(least, abs=1e-6)
    assert result.divergence == pytest.approx(divergence(groups_of(result), net), abs=1e-8)
    for solver, iterations in ("coordinate", 2), ("em", 1), ("em", 30):
        early = ol.graphlets(net, solver=solver, max_iterations=iterations)
        assert early.divergence - early.gap <= least + 1e-9 <= early.divergence + 1e-6


def test_em_takes_the_papers_steps_and_says_when_it_stops_short(caplog):
    net = weighted(3, 10, 0.7, 6)
    groups = dict.fromkeys(level_by_level(net), 1.0)
    observed = dict(zip(pairs_of(net), net.weights, strict=True))
    for _ in range(5):
        rates = pair_sums(groups)
        for group in groups:
            groups[group] *= np.mean([observed[p] / rates[p] for p in combinations(group, 2)])
    result = ol.graphlets(net, solver="em", max_iterations=5)
    assert groups_of(result) == pytest.approx(groups)
    assert (result.iterations, result.converged) == (5, False)
    assert "not converged" in repr(result)
    assert "stopped after 5 iterations" in caplog.text


@pytest.mark.parametrize("spread", [0.01, 1, 5, 30])
def test_the_fit_converges_however_widely_weights_spread(spread):
    for seed in range(15):
        pairs = pairs_of(random_network(seed, 14, [0.4, 0.7, 1][seed % 3]))
        net = network(pairs, np.random.default_rng(seed).lognormal(0, spread, len(pairs)))
        result = ol.graphlets(net)
        assert result.converged
        rates = pair_sums(groups_of(result))
        ratios = dict(zip(pairs, net.weights / [rates[pair] for pair in pairs], strict=True))
        for group in level_by_level(net):
            assert np.mean([ratios[pair] for pair in combinations(group, 2)]) < 1 + 1e-4


def test_momentum_does_not_keep_a_noisy_fit_from_a_tight_tolerance():
    for seed in range(10):
        net = with_noise(planted(seed, **RECONSTRUCTION)[1], seed)
        assert ol.graphlets(net, tolerance=1e-11, max_iterations=2_000).converged


@pytest.mark.parametrize("scale", [1e-90, 1e90])
def test_the_unit_of_weight_does_not_matter(scale):
    scaled = ol.graphlets(network(pairs_of(PAW), PAW.weights * scale))
    weights = {group: weight / scale for group, weight in groups_of(scaled).items()}
    assert weights == pytest.approx(groups_of(ol.graphlets(PAW)), rel=1e-5)


def test_the_order_of_rows_does_not_matter():
    net = weighted(5, 30, 0.5, 3)
    backwards = network([pair[::-1] for pair in pairs_of(net)[::-1]], net.weights[::-1])
    assert ol.graphlets(backwards).to_frame().equals(ol.graphlets(net).to_frame())


def test_choices_of_weights():
    assert groups_of(ol.graphlets(PAW, weights="unit")) == {(0, 1, 2): 1, (2, 3): 1}
    assert groups_of(ol.graphlets(PAW, min_weight=3)) == {(0, 1): 5}
    assert groups_of(ol.graphlets(network([(0, 1), (1, 2)], [0, 2]))) == {(1, 2): 2}
    net = random_network(2, 40, 0.2)
    linked = net.to_scipy().toarray()
    observed = ol.graphlets(net, weights="common-neighbours").observed
    assert np.array_equal(observed.to_scipy().toarray(), linked @ linked * linked)


@pytest.mark.parametrize("seed", range(8))
def test_projection_is_scipys_optimum(seed):
    basis, later = ol.graphlets(weighted(seed, 10, 0.6, 5)), weighted(seed + 50, 10, 0.5, 9)
    result = ol.graphlets(later, basis=basis)
    groups = groups_of(result)
    assert result.projected
    assert set(result.group_ids) == set(basis.group_ids)
    assert result.divergence == pytest.approx(least_divergence(list(groups), later), abs=1e-6)
    assert result.divergence == pytest.approx(divergence(groups, later), abs=1e-8)
    outside = [pair for pair in pairs_of(later) if pair not in pair_sums(groups)]
    assert list(result.unexplained()[["source", "target"]].itertuples(index=False)) == outside


def test_projection_on_given_groups_with_members_that_are_absent():
    basis = two_mode({"team": "abc", "again": "abc", "lone": "a", "gone": "xy"})
    result = ol.graphlets(network(["ab", "bc", "cd"], [4, 2, 7]), basis=basis)
    assert groups_of(result) == {("a", "b", "c"): 2, ("x", "y"): 0}
    assert result.unexplained().to_numpy().tolist() == [["c", "d", 7]]
    assert result.error == pytest.approx((2 + 0 + 2 + 7) / 13)
    assert result.reconstruct().n_links == 3


def test_too_many_candidates_are_refused():
    # Forty couples, each person linked to all but their partner: 2 ** 40 maximal cliques.
    party = network([(a, b) for a, b in combinations(range(80), 2) if a // 2 != b // 2])
    with pytest.raises(ol.LimitError, match=r"over 100,000,000 pairs.*min_weight"):
        ol.graphlets(party)
    assert ol.graphlets(PAW, max_pairs=5).n_candidates == 3
    with pytest.raises(ol.LimitError, match="over 4 pairs"):
        ol.graphlets(PAW, max_pairs=4)
    with pytest.raises(ol.LimitError, match="basis holds 5 pairs"):
        ol.graphlets(PAW, basis=ol.graphlets(PAW), max_pairs=4)


def test_two_hubs_with_very_many_neighbours_in_common():
    pairs = [(0, 1)] + [(hub, leaf) for hub in (0, 1) for leaf in range(2, 33_002)]
    assert ol.graphlets(network(pairs)).n_candidates == 33_000
    with pytest.raises(ol.LimitError, match="more than 32,768 neighbours in common"):
        ol.graphlets(network(pairs, [1] + [2] * 66_000))


@pytest.mark.parametrize(
    ("net", "options", "message"),
    [
        (network(["ab"], [1e200]), {}, r"weight 1e\+200.*rescale"),
        (two_mode({"g": "ab"}), {}, "needs a one-mode network"),
        (BUNDLED / "karate.gml", {}, "needs a network"),
        (PAW, {"weights": "value"}, "weights must be one of 'given'"),
        (PAW, {"solver": "newton"}, "solver must be one of 'coordinate', 'em'"),
        (PAW, {"tolerance": 0}, "tolerance must be a number from 1e-12"),
        (PAW, {"max_iterations": 0}, "max_iterations must be a whole number"),
        (PAW, {"min_weight": -1}, "min_weight must be a number of at least 0"),
        (PAW, {"threads": 0}, "threads must be a whole number"),
        (PAW, {"basis": PAW}, "basis must be a decomposition"),
        (PAW, {"basis": two_mode({"g": "01"})}, "No member of the basis, such as '0'"),
    ],
)
def test_bad_input_is_refused(net, options, message):
    with pytest.raises(ol.InputError, match=message):
        ol.graphlets(net, **options)


@pytest.mark.parametrize("weights", ["given", "unit", "common-neighbours"])
def test_links_of_negative_weight_are_left_out(weights):
    signed = network([*pairs_of(PAW), (1, 3)], [*PAW.weights, -4])
    result = ol.graphlets(signed, weights=weights)
    assert result.network is signed
    assert groups_of(result) == groups_of(ol.graphlets(PAW, weights=weights))


def test_stored_groups_that_hold_a_negative_link_can_still_be_read():
    signed = network(["ab", "ac", "bc"], [1, 1, -1])
    stored = replace(ol.graphlets(network(["ab", "ac", "bc"]), weights="unit"), network=signed)
    assert groups_of(stored) == {("a", "b", "c"): 1}
    assert (stored.by_link()["fitted"].tolist(), stored.error) == ([1, 1], 0.5)
