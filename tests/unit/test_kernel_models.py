"""Kernel random graphs against their closed forms."""

import numpy as np
import pytest
from scipy.linalg import orthogonal_procrustes

import overlace as ol
from overlace import generate
from overlace.analytics.generators import kernels
from tests.support import BUNDLED, network

# Long and short vectors: some products are above 1, some pairs are heavy and some light.
VECTORS = np.random.default_rng(3).random((12, 3)) * np.linspace(0.1, 1.6, 12)[::-1, None]
SIGNED = VECTORS * np.random.default_rng(4).choice([-1, 1, 1], VECTORS.shape)


def dot(x, y):
    return (x * y).sum(axis=-1)


def test_very_long_vectors_are_handled_pair_by_pair():
    net = generate.inner_product(vectors=[[1e9, 0], [1e9, 0], [0, 1e9]])
    assert (net.sources.tolist(), net.targets.tolist()) == ([0], [1])


def test_growing_keeps_the_vectors_the_mean_degree_and_a_share_of_the_links():
    small = generate.inner_product(5000, mean_degree=20, seed=1)
    large = generate.grow(small, 20_000, seed=1)
    assert np.array_equal(large.attributes[:5000], small.vectors)
    assert len(np.unique(large.vectors, axis=0)) == 20_000
    assert large.degrees.mean() == pytest.approx(20, rel=0.02)
    old = large.links().query("target < 5000")
    assert len(old.merge(small.links())) == len(old)
    assert len(old) / small.n_links == pytest.approx(1 / 4, rel=0.05)


def test_growing_at_a_constant_g_keeps_every_link():
    small = generate.inner_product(100, g=3, seed=1)
    assert generate.grow(small, 300).links().query("target < 100").to_numpy().tolist() == (
        small.links().to_numpy().tolist()
    )


def test_all_pairs_of_a_larger_network_are_visited_once():
    net = generate.kernel(vectors=np.arange(900), kappa=lambda x, y: (x + y)[..., 0] % 7 == 0)
    expected = np.nonzero(np.triu(np.add.outer(np.arange(900), np.arange(900)) % 7 == 0, 1))
    assert np.array_equal([net.sources, net.targets], expected)


def test_clipping_is_reported_and_only_then(caplog):
    generate.inner_product(50, seed=1)
    generate.kernel(vectors=[0, 1, 3], kappa=lambda x, y: 1 / abs(x - y)[..., 0])
    assert not caplog.text
    generate.inner_product(vectors=VECTORS)
    assert "clipped" in caplog.text


def test_routers_are_linked_exactly_when_in_reach():
    net = generate.router_hierarchy(600, seed=1)
    places, tiers = net.attributes[["x", "y"]].to_numpy(), net.attributes["tier"].to_numpy()
    gaps = abs(places[:, None] - places)
    apart, expected = np.linalg.norm(np.minimum(gaps, 1 - gaps), axis=2), np.zeros((600, 600), bool)
    for one, other, area in [
        ("small", "medium", 3 / 0.08),
        ("medium", "large", 3 / 0.02),
        ("large", "large", 6 / 0.02),
    ]:
        expected |= np.outer(tiers == one, tiers == other) & (np.pi * apart**2 <= area / 600)
    assert np.array_equal([net.sources, net.targets], np.nonzero(np.triu(expected | expected.T, 1)))


def test_a_fit_recovers_the_vectors_up_to_rotation():
    net = generate.inner_product(1200, vectors=generate.dirichlet(3, 0.3), seed=1)
    fitted = generate.fit_vectors(net, 3).vectors
    rotation = orthogonal_procrustes(fitted, net.vectors)[0]
    assert abs(fitted @ rotation - net.vectors).mean() < 0.03
    assert np.allclose(generate.fit_vectors(net, 3, seed=5).vectors, fitted, atol=1e-5)


def test_a_disassortative_network_is_fitted_with_negative_signs():
    two_sides = network([(f"a{i}", f"b{j}") for i in range(10) for j in range(30)])
    fit = generate.fit_vectors(two_sides, 2)
    assert fit.signs.tolist() == [1, -1]
    links = fit.resample(seed=1).links()
    assert (links["source"].str[0] != links["target"].str[0]).sum() > 0.95 * max(len(links), 300)


def test_a_resample_keeps_the_entities_and_loses_local_clustering():
    net = ol.read(BUNDLED / "netscience.gml").largest_component()
    fit = generate.fit_vectors(net, 8)
    again, table = fit.resample(seed=1), fit.compare().set_index("measure")
    assert again.names.equals(net.names)
    assert np.array_equal(again.attributes["x8"], fit.to_frame()["x8"])
    assert table.loc["links", "original"] == 914
    assert table.loc["mean_clustering", "resampled"] < table.loc["mean_clustering", "original"] / 2


def with_kernel(kappa=dot, **options):
    return generate.kernel(kappa=kappa, **{"vectors": VECTORS, "seed": 1, **options})


@pytest.mark.parametrize(
    ("call", "message"),
    [
        (lambda: with_kernel(vectors=[[1, np.nan]]), "row 0 is"),
        (lambda: with_kernel(vectors=[[1, 2], [3]]), "rows of numbers"),
        (lambda: with_kernel(n=5), "must have 5 rows"),
        (lambda: with_kernel(vectors=generate.dirichlet()), "n must be"),
        (lambda: with_kernel(g=0), "g must be above 0"),
        (lambda: with_kernel(bound=0.5), "above its bound of 0.5"),
        (lambda: with_kernel(bound=1, radius=1), "not both"),
        (lambda: with_kernel("dot"), "must be a function"),
        (lambda: with_kernel(lambda x, y: x * y), "reduce the last axis"),
        (lambda: with_kernel(lambda x, y: x @ y), "reduce the last axis"),
        (lambda: with_kernel(lambda x, y: dot(x, x)), "symmetric"),
        (lambda: with_kernel(lambda x, y: dot(x, y) * np.nan), "not finite"),
        (lambda: generate.inner_product(9, g=1, mean_degree=2), "not both"),
        (lambda: generate.inner_product(9, mean_degree=9), "more than 9 entities"),
        (lambda: generate.inner_product(vectors=np.eye(3), mean_degree=1), "above 0"),
        (lambda: generate.inner_product(9, signs=[1, 2, 1, 1]), "signs must be"),
        (lambda: generate.inner_product(vectors=SIGNED, approximate=True), "negative"),
        (lambda: generate.grow(with_kernel(), 5), "at least 12"),
        (lambda: generate.grow(with_kernel(g=lambda n: 99 / n), 20), "must not fall"),
        (lambda: generate.grow(generate.erdos_renyi(5, 0.5), 9), "straight from"),
        (lambda: generate.grow(generate.inner_product(5, approximate=True), 9), "cannot grow"),
        (lambda: generate.router_hierarchy(381), "at least 382"),
        (lambda: generate.router_hierarchy(500, beta=2), "between 0 and 2"),
        (lambda: generate.fit_vectors(network([(1, 2)]), 3), "from 1 to 2"),
        (lambda: generate.fit_vectors(network([], ids=[1])), "has none"),
    ],
)
def test_impossible_parameters(call, message):
    with pytest.raises(ol.InputError, match=message):
        call()


def test_a_kernel_that_makes_too_many_links_is_stopped(monkeypatch):
    monkeypatch.setattr(kernels, "MOST_DRAWN", 1000)
    with pytest.raises(ol.LimitError, match="over 1,000 links"):
        generate.kernel(vectors=np.ones(100), kappa=dot)
