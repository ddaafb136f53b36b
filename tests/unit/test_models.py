"""The classic random models show what they are known for."""

import random
from itertools import combinations

import igraph
import numpy as np
import pytest
from scipy import stats

import overlace as ol
from overlace import generate
from overlace.analytics.core.triangles import local_measures
from overlace.analytics.generators import build, classic
from tests.support import network, random_network, two_mode


def pairs(net):
    return list(zip(net.sources.tolist(), net.targets.tolist(), strict=True))


def assert_simple(net):
    assert net.sources.dtype == net.targets.dtype == np.int32
    assert pairs(net) == sorted(set(pairs(net)))
    assert all(0 <= source < target < net.n_entities for source, target in pairs(net))
    assert len(net.links()) == net.n_links


MAKERS = {
    "n, p": lambda seed: generate.erdos_renyi(200, 0.05, seed=seed),
    "n, m": lambda seed: generate.erdos_renyi(200, m=700, seed=seed),
    "attachment": lambda seed: generate.preferential_attachment(200, 3, seed=seed),
    "ring": lambda seed: generate.watts_strogatz(200, 6, 0.3, seed=seed),
    "dense ring": lambda seed: generate.watts_strogatz(20, 16, 1, seed=seed),
    "grid": lambda seed: generate.kleinberg_grid(15, long_links=2, seed=seed),
    "fire": lambda seed: generate.forest_fire(200, seed=seed),
    "rewired": lambda seed: generate.rewired(random_network(0, 50, 0.2), seed=seed),
    "routers": lambda seed: generate.router_hierarchy(500, seed=seed),
    "product": lambda seed: generate.inner_product(200, mean_degree=6, seed=seed),
    "grown": lambda seed: generate.grow(generate.inner_product(20, seed=0), 60, seed=seed),
}


@pytest.mark.parametrize("make", MAKERS.values(), ids=MAKERS)
def test_a_seed_gives_one_simple_network_and_leaves_global_state_alone(make):
    before = random.getstate(), np.random.get_state()[1].tolist()
    assert_simple(make(1))
    assert pairs(make(1)) == pairs(make(1)) != pairs(make(2))
    assert (random.getstate(), np.random.get_state()[1].tolist()) == before


def test_pair_numbers_decode_exactly_up_to_the_limit():
    higher = np.concatenate(
        [np.arange(1, 2000), np.arange(build.MOST_DRAWN - 20_000, build.MOST_DRAWN)]
    )
    for lower in (0 * higher, higher - 1):
        found = build.pairs_at(higher * (higher - 1) // 2 + lower)
        assert np.array_equal(found, [lower, higher])


def test_erdos_renyi_degrees_are_binomial():
    n, p = 20_000, 0.0003
    counts = np.bincount(np.minimum(generate.erdos_renyi(n, p, seed=1).degrees, 14))
    chances = np.append(stats.binom.pmf(range(14), n - 1, p), stats.binom.sf(13, n - 1, p))
    assert stats.chisquare(counts, n * chances).pvalue > 0.01


@pytest.mark.parametrize(("degree", "share"), [(0.8, 0), (1.2, 0.3137), (2, 0.7968)])
def test_the_giant_component_appears_at_mean_degree_one(degree, share):
    net = generate.erdos_renyi(100_000, degree / 100_000, seed=1)
    assert local_measures(net)["giant_share"] == pytest.approx(share, abs=0.03)


def test_preferential_attachment_has_its_exact_degree_law():
    net = generate.preferential_attachment(250_000, 3, seed=1)
    for k in (3, 4, 10, 30):  # Pr(degree >= k) = m (m + 1) / (k (k + 1)): a tail exponent of 3
        assert (net.degrees >= k).mean() == pytest.approx(12 / (k * (k + 1)), rel=0.05)
    assert np.array_equal(net.links()["time"], net.targets)


def test_a_share_p_of_the_ring_is_rewired():
    net = generate.watts_strogatz(10_000, 6, 0.3, seed=1)
    gaps = net.targets - net.sources
    assert (np.minimum(gaps, 10_000 - gaps) > 3).mean() == pytest.approx(0.3, abs=0.01)


@pytest.mark.parametrize("n", range(9))
def test_size_matched_models_have_any_number_of_links(n):
    for m in range(n * (n - 1) // 2 + 1):
        rng = np.random.default_rng(m)
        for net in (classic.attach_newcomers(n, m, rng), classic.small_world(n, m, 0.5, rng)):
            assert_simple(net)
            assert (net.n_entities, net.n_links) == (n, m)


def test_a_greedy_route_follows_links_and_is_the_one_that_is_counted():
    grid = generate.kleinberg_grid(12, seed=1)
    for source, target, steps in generate.greedy_routes(grid, 40, seed=1).to_numpy().tolist():
        route = generate.greedy_route(grid, source, target)
        assert (route[0], route[-1], len(route)) == (source, target, steps + 1)
        assert all(grid.to_scipy()[route[hop], route[hop + 1]] for hop in range(steps))


def test_a_route_that_cannot_go_on_says_so():
    broken = generate.kleinberg_grid(3, long_links=0).subnetwork([0, 2])
    with pytest.raises(ol.InputError, match="stuck at 0"):
        generate.greedy_route(broken, 0, 2)


def test_forest_fire_makes_as_many_links_as_igraphs():
    random.seed(1)
    theirs = [igraph.Graph.Forest_Fire(300, 0.35, 0.8).ecount() for _ in range(200)]
    ours = [generate.forest_fire(300, 0.35, 0.28, seed=seed).n_links for seed in range(200)]
    assert stats.ttest_ind(ours, theirs).pvalue > 0.01


def test_a_fire_that_always_spreads_links_everyone_and_is_stopped_at_the_limit(monkeypatch):
    assert pairs(generate.forest_fire(150, 1, 1)) == list(combinations(range(150), 2))
    monkeypatch.setattr(classic, "MOST_DRAWN", 1000)
    with pytest.raises(ol.LimitError, match="over 1,000 links"):
        generate.forest_fire(10_000, 1, 1)


def test_rewiring_keeps_entities_and_degrees_and_loses_triangles():
    net = generate.watts_strogatz(500, 8, 0.1, seed=1)
    shuffled = generate.rewired(net, seed=1)
    assert np.array_equal(shuffled.degrees, net.degrees)
    assert local_measures(shuffled)["transitivity"] < 0.03 < local_measures(net)["transitivity"]
    assert generate.rewired(network([("a", "b")], ids="c")).ids.tolist() == ["a", "b", "c"]


@pytest.mark.parametrize("n", [0, 1])
def test_networks_too_small_for_a_link(n):
    made = [generate.erdos_renyi(n, 1), generate.erdos_renyi(n, m=0), generate.forest_fire(n)]
    made += [generate.watts_strogatz(n, 0), generate.inner_product(n), generate.rewired(made[0])]
    assert {(net.n_entities, net.n_links) for net in made} == {(n, 0)}


def test_extreme_probabilities():
    assert generate.erdos_renyi(30, 1).n_links == generate.erdos_renyi(30, m=435).n_links == 435
    assert generate.erdos_renyi(10**6, 1e-320).n_links == generate.erdos_renyi(9, 0).n_links == 0


@pytest.mark.parametrize(
    ("call", "message"),
    [
        (lambda: generate.erdos_renyi(10), "either p"),
        (lambda: generate.erdos_renyi(10, 0.5, m=3), "either p"),
        (lambda: generate.erdos_renyi(10, 1.5), "p must be a number from 0 to 1"),
        (lambda: generate.erdos_renyi(10, m=46), "m must be a whole number from 0 to 45"),
        (lambda: generate.erdos_renyi(-1, 0.5), "n must be a whole number"),
        (lambda: generate.erdos_renyi(5, 0.5, seed=-1), "seed must be"),
        (lambda: generate.preferential_attachment(3, 3), "n must be a whole number of at least 4"),
        (lambda: generate.watts_strogatz(10, 3), "must be even"),
        (lambda: generate.watts_strogatz(10, 10), "from 0 to 9"),
        (lambda: generate.kleinberg_grid(1), "side must be"),
        (lambda: generate.kleinberg_grid(5, -1), "r must be"),
        (lambda: generate.forest_fire(10, 1.1), "forward must be"),
        (lambda: generate.greedy_routes(network([(1, 2)])), "row and column"),
        (lambda: generate.rewired(two_mode({"g": "ab"})), "two-mode one by curveball"),
        (lambda: generate.curveball(network([(1, 2)])), "one-mode one with rewired"),
    ],
)
def test_impossible_parameters(call, message):
    with pytest.raises(ol.InputError, match=message):
        call()


@pytest.mark.parametrize(
    "call",
    [
        lambda: generate.erdos_renyi(10**6, 0.5),
        lambda: generate.erdos_renyi(10**12, 0),
        lambda: generate.preferential_attachment(10**7, 100),
        lambda: generate.watts_strogatz(10**7, 100),
        lambda: generate.kleinberg_grid(10**5),
        lambda: generate.inner_product(10**5),
        lambda: generate.router_hierarchy(10**8),
    ],
)
def test_a_network_past_the_limit_is_refused(call):
    with pytest.raises(ol.LimitError, match="100,000,000"):
        call()


def test_rewiring_is_the_same_with_a_table_of_pairs_and_without(monkeypatch):
    net = ol.generate.erdos_renyi(60, p=0.3, seed=1)
    with_table = ol.generate.rewired(net, seed=1).links()
    monkeypatch.setattr("overlace.analytics.generators.classic.CELLS_A_LINK", 0)
    assert ol.generate.rewired(net, seed=1).links().equals(with_table)
    assert not with_table.equals(net.links())
