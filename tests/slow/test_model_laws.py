"""The random models follow their laws, over many draws or at large sizes."""

import math
from collections import Counter

import numpy as np
import pytest
from scipy import stats

import overlace as ol
from overlace import generate
from overlace.analytics.core.triangles import entity_triangles, local_measures
from overlace.analytics.generators import kernels
from tests.support import network
from tests.unit.test_kernel_models import SIGNED, VECTORS
from tests.unit.test_models import pairs

SIGNS = np.array([1, 1, -1])


def near(x, y):
    return np.maximum(1 - np.linalg.norm(x - y, axis=-1) / 0.6, 0)


def assert_frequencies(draw, chances, draws):
    """Every pair is linked as often as its chance says, and pairs do not vary together."""
    seen, totals = np.zeros_like(chances), []
    for seed in range(draws):
        net = draw(seed)
        seen[net.sources, net.targets] += 1
        totals.append(net.n_links)
    upper = np.triu_indices(len(chances), 1)
    seen, chances = seen[upper], chances[upper].clip(0, 1)
    certain = (chances == 0) | (chances == 1)
    assert np.array_equal(seen[certain], draws * chances[certain])
    variances = (chances * (1 - chances))[~certain]
    scores = (seen - draws * chances)[~certain] ** 2 / (draws * variances)
    assert stats.chi2.sf(scores.sum(), len(scores)) > 0.001
    assert np.var(totals) == pytest.approx(variances.sum(), rel=0.2)


def test_the_inner_product_sampler_is_exact(caplog):
    caplog.set_level("ERROR", "overlace")  # every draw is clipped
    chances = VECTORS @ VECTORS.T
    assert np.triu(chances, 1).max() > 1
    assert_frequencies(lambda s: generate.inner_product(vectors=VECTORS, seed=s), chances, 6000)


def test_it_is_exact_with_negative_entries_and_signs():
    assert_frequencies(
        lambda seed: generate.inner_product(vectors=SIGNED, signs=SIGNS, g=0.8, seed=seed),
        SIGNED * SIGNS @ SIGNED.T / 0.8,
        1000,
    )


def test_pairs_on_the_border_of_heavy_are_drawn_once():
    vectors = np.array([[0.5], [1.0], [math.sqrt(0.5)], [math.sqrt(0.5)], [0.1], [5.0]])
    chances = vectors @ vectors.T
    assert_frequencies(lambda s: generate.inner_product(vectors=vectors, seed=s), chances, 1000)


def test_the_named_approximation_has_its_own_law():
    assert_frequencies(
        lambda seed: generate.inner_product(vectors=VECTORS, approximate=True, seed=seed),
        -np.expm1(-VECTORS @ VECTORS.T),
        1000,
    )


@pytest.mark.parametrize("options", [{}, {"bound": 1}, {"radius": 0.6}], ids=str)
def test_any_kernel_is_exact_and_grows_exactly(options, monkeypatch):
    monkeypatch.setattr(kernels, "BLOCK", 40 if options else 1024)  # several blocks

    def draw(seed):
        def vectors(_, n):
            return VECTORS[:7] if n == 7 else VECTORS[7:]

        small = generate.kernel(7, kappa=near, vectors=vectors, g=math.log, seed=seed, **options)
        return generate.grow(small, 12, seed=seed)

    assert_frequencies(draw, near(VECTORS[:, None], VECTORS) / math.log(12), 400)


def test_an_inner_product_network_grows_exactly():
    def draw(seed):
        def vectors(_, n):
            return VECTORS[1::2] if next(calls) else VECTORS[::2]

        calls = iter(range(2))
        small = generate.inner_product(6, vectors=vectors, g=lambda n: n / 12, seed=seed)
        return generate.grow(small, 12, seed=seed)

    ordered = np.vstack([VECTORS[::2], VECTORS[1::2]])
    assert_frequencies(draw, ordered @ ordered.T, 1000)


DIRICHLET = np.full(4, 0.25), (0.04 + 0.2 * np.eye(4)) / (0.8 * 1.8)


SQUARED = np.array([1 / 3]), np.array([[1 / 5]])


@pytest.mark.parametrize(
    ("vectors", "moments", "g", "p", "clustering"),
    [
        (generate.dirichlet(4, 0.2), DIRICHLET, 1, 0.25, 0.3786),
        (generate.dirichlet(4, 0.2), DIRICHLET, 4, 0.25 / 4, 0.3786 / 4),
        (lambda rng, n: rng.random(n) ** 2, SQUARED, 1, 1 / 9, 0.36),
    ],
)
def test_closed_forms(vectors, moments, g, p, clustering):
    n, (mean, second) = 200, moments
    w, tau = mean @ second @ mean / g**2, np.trace(second @ second @ second) / g**3
    assert (mean @ mean / g, tau / w) == pytest.approx((p, clustering), rel=1e-3)
    nets = [generate.inner_product(n, vectors=vectors, g=g, seed=seed) for seed in range(200)]
    degrees = np.concatenate([net.degrees for net in nets])
    closed, wedges = (
        sum(entity_triangles(net).sum() for net in nets),
        (degrees * (degrees - 1) / 2).sum(),
    )
    variance = (n - 1) * p * (1 - p) + (n - 1) * (n - 2) * (w - p * p)
    assert degrees.mean() == pytest.approx((n - 1) * p, rel=0.03)
    assert degrees.var() == pytest.approx(variance, rel=0.04)
    assert closed / 3 / len(nets) == pytest.approx(math.comb(n, 3) * tau, rel=0.06)
    assert wedges / len(nets) == pytest.approx(3 * math.comb(n, 3) * w, rel=0.05)
    assert closed / wedges == pytest.approx(clustering, rel=0.02)


def test_router_hierarchy():
    net = generate.router_hierarchy(100_000, seed=1)
    found, degrees, tiers = local_measures(net), net.degrees, net.attributes["tier"].to_numpy()
    for tier, mean in {"small": 3, "medium": 36.75, "large": 18}.items():
        assert degrees[tiers == tier].mean() == pytest.approx(mean, rel=0.15)
    top = np.sort(degrees[tiers == "medium"])[-401:]
    assert 1.1 < 1 / np.log(top[1:] / top[0]).mean() < 1.7
    assert -0.22 < found["assortativity"] < -0.12
    assert degrees[tiers == "large"].max() < 50 < 700 < found["max_degree"]
    assert set(tiers[np.argsort(degrees)[-100:]]) == {"medium"}
    assert found["giant_share"] > 0.9
    assert found["degree_product_sum"] / ((degrees**2).sum() ** 2 / (4 * net.n_links)) < 0.12


def test_erdos_renyi_with_m_makes_every_network_equally_often():
    seen = Counter(tuple(pairs(generate.erdos_renyi(4, m=2, seed=seed))) for seed in range(900))
    assert len(seen) == 15
    assert stats.chisquare(list(seen.values())).pvalue > 0.01


def test_preferential_attachment_fits_an_exponent_near_three():
    found = ol.profile(generate.preferential_attachment(20_000, 3, seed=1), sources=1).to_dict()
    assert 2.7 < found["power_law_alpha"] < 3.2


def test_a_little_rewiring_shortens_paths_and_keeps_clustering():
    ring, small = (
        ol.profile(generate.watts_strogatz(1000, 10, p, seed=1)).to_dict() for p in (0, 0.02)
    )
    assert ring["mean_clustering"] == pytest.approx(3 * 8 / (4 * 9))
    assert small["mean_clustering"] > 0.9 * ring["mean_clustering"]
    assert small["mean_distance"] < 0.2 * ring["mean_distance"]


def test_long_links_fall_with_distance():
    side, r, draws = 5, 1.5, 600
    cells = np.array(np.divmod(np.arange(side * side), side)).T
    apart = abs(cells[:, None] - cells).sum(axis=2).astype(float)
    picks = np.where(apart > 0, apart, np.inf) ** -r
    picks /= picks.sum(axis=1, keepdims=True)
    chances = (1 - (1 - picks) * (1 - picks.T))[np.triu(apart > 1)]
    seen = sum(generate.kleinberg_grid(side, r, seed=s).to_scipy().toarray() for s in range(draws))
    assert (seen[apart == 1] == draws).all()
    scores = (seen[np.triu(apart > 1)] - draws * chances) ** 2 / (draws * chances * (1 - chances))
    assert stats.chi2.sf(scores.sum(), len(scores)) > 0.01


def test_greedy_routes_are_shortest_near_r_two():
    steps = {
        r: generate.greedy_routes(generate.kleinberg_grid(600, r, seed=1), seed=1)["steps"].mean()
        for r in (0, 1, 1.75, 2.5, 3.5)
    }
    assert steps[0] > steps[1] > steps[1.75] < steps[2.5] < steps[3.5]


def test_forest_fire_densifies():
    net = generate.forest_fire(10_000, seed=1)
    assert np.array_equal(net.links()["time"], net.targets)
    assert ol.profile(net, sources=1).to_dict()["densification"] > 1.15


def test_rewiring_is_uniform():
    path = network([(0, 1), (1, 2), (2, 3), (3, 4)])  # 6 paths, or a triangle and a link
    seen = Counter(tuple(pairs(generate.rewired(path, swaps=30, seed=s))) for s in range(1400))
    assert len(seen) == 7
    assert stats.chisquare(list(seen.values())).pvalue > 0.01
