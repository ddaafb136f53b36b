"""The profile against known values, igraph and brute force."""

import math
from dataclasses import replace
from itertools import combinations

import igraph
import networkx as nx
import numpy as np
import pandas as pd
import pytest
from scipy import optimize, special, stats

import overlace as ol
from overlace import generate
from overlace.analytics.core.triangles import entity_triangles, link_triangles
from overlace.analytics.profile.power_law import power_law
from tests.support import BUNDLED, network, random_network, two_mode

ODD = {
    "empty": network([]),
    "one entity": network([], ids="a"),
    "no links": network([], ids=range(500)),
    "one link": network([("a", "b")]),
    "two parts": network([(1, 2), (3, 4), (4, 5)], ids=[9]),
    "clique": network(list(combinations(range(6), 2))),
    "star": network([(0, leaf) for leaf in range(1, 40)]),
}


def as_igraph(net):
    return igraph.Graph(net.n_entities, np.column_stack([net.sources, net.targets]).tolist())


def conductance(net, members):
    inside = net.ids.isin(members)
    volume = net.degrees[inside].sum()
    return (inside[net.sources] != inside[net.targets]).sum() / min(
        volume, 2 * net.n_links - volume
    )


@pytest.mark.parametrize(("n", "p"), [(9, 0.4), (65, 0.1), (257, 0.008), (450, 0.3), (700, 0.003)])
def test_measures_equal_igraphs(n, p):
    net = random_network(n, n, p)
    result, graph, giant = ol.profile(net), as_igraph(net), as_igraph(net.largest_component())
    apart = np.array(giant.distances())[np.triu_indices(giant.vcount(), 1)]
    expected = {
        "triangles": len(graph.list_triangles()),
        "transitivity": graph.transitivity_undirected(),
        "mean_clustering": graph.transitivity_avglocal_undirected("zero"),
        "assortativity": graph.assortativity_degree(),
        "components": len(graph.components()),
        "diameter": giant.diameter(),
        "mean_distance": giant.average_path_length(),
        "median_distance": np.quantile(apart, 0.5, method="inverted_cdf"),
        "effective_diameter": np.quantile(apart, 0.9, method="inverted_cdf"),
    }
    assert {key: result.summary[key] for key in expected} == pytest.approx(expected)
    hops = result.curves["hops"]
    assert hops["pairs"].tolist() == np.bincount(apart)[1:].tolist()
    between = np.interp(0.9, hops["share_within"], hops["distance"])
    assert result.summary["effective_diameter_interpolated"] == pytest.approx(between)
    assert np.allclose(
        result.entities()["clustering"], graph.transitivity_local_undirected(mode="zero")
    )


def fit(degrees):
    return power_law(np.asarray(degrees).astype(int), np.random.default_rng(0))[0]


@pytest.mark.parametrize("alpha", [1.8, 2.5, 3.5])
def test_a_true_power_law_is_recovered(alpha):
    values = np.random.default_rng(1).zipf(alpha, 20_000)
    found = fit(values)
    least, tail = found["power_law_xmin"], values[values >= found["power_law_xmin"]]
    best = optimize.minimize_scalar(
        lambda a: a * np.log(tail).mean() + np.log(special.zeta(a, least)), bounds=(1.1, 9)
    )
    assert found["power_law_alpha"] == pytest.approx(best.x, abs=1e-4)
    assert found["power_law_alpha"] == pytest.approx(alpha, abs=0.06)
    assert found["exponential_ratio"] > 0
    assert found["power_law_verdict"].startswith("A power law is plausible")


def test_the_rival_tails_have_their_greatest_likelihood():
    values = np.rint(np.random.default_rng(1).lognormal(2, 1, 5000))
    found = fit(values)
    least, alpha = found["power_law_xmin"], found["power_law_alpha"]
    tail = values[values >= least]
    own = (-alpha * np.log(tail) - np.log(special.zeta(alpha, least))).sum()

    def loss(parameters):
        above = stats.lognorm(abs(parameters[1]), scale=math.exp(parameters[0])).sf
        return -np.log((above(tail - 0.5) - above(tail + 0.5)) / above(least - 0.5)).sum()

    lognormal = -optimize.minimize(loss, [2, 1], method="Nelder-Mead").fun
    geometric = stats.geom.logpmf(tail - least + 1, 1 / (tail - least + 1).mean()).sum()
    assert found["lognormal_ratio"] == pytest.approx(own - lognormal, abs=0.01)
    assert found["exponential_ratio"] == pytest.approx(own - geometric, abs=0.01)


@pytest.mark.parametrize("mean", [8, 5000])
def test_binomial_degrees_are_no_power_law(mean):
    found = fit(np.random.default_rng(1).poisson(mean, 100_000))
    assert found["power_law_verdict"].startswith("The degrees do not follow a power law")
    assert math.isfinite(found["power_law_alpha"])


@pytest.mark.parametrize("seed", range(6))
def test_the_community_profile_is_a_true_upper_bound(seed):
    net = random_network(seed, 12, 0.25).largest_component()
    result = ol.profile(net)
    least = {
        size: min(conductance(net, members) for members in combinations(net.ids, size))
        for size in range(1, net.n_entities // 2 + 1)
    }
    for size, found, _ in result.curves["conductance"].to_numpy():
        assert found >= least[size]
    assert result.summary["least_conductance"] == min(least.values())


def test_the_best_sets_have_the_conductance_that_is_reported():
    net = ol.read(BUNDLED / "netscience.gml")
    giant, result = net.largest_component(), ol.profile(net)
    for size, found, _, members in result.communities().to_numpy():
        assert (len(set(members) & set(giant.ids)), conductance(giant, members)) == (size, found)
    curve = result.curves["conductance"].set_index("size")
    graph = as_igraph(giant)
    for bridge in graph.bridges():
        cut = graph.copy()
        cut.delete_edges([bridge])
        whisker = giant.ids[min(cut.components(), key=len)]
        assert curve.loc[len(whisker), "conductance"] <= conductance(giant, whisker)
    assert curve["whisker"].any()


def test_the_best_cuts_of_karate_and_of_a_ring_are_found(karate):
    assert ol.profile(karate).summary["least_conductance"] == 10 / 78
    assert ol.profile(generate.watts_strogatz(400, 2, 0)).summary["least_conductance"] == 1 / 200


@pytest.mark.parametrize("start", [0, pd.Timestamp("2020-01-01")])
def test_growth(start):
    clique = generate.erdos_renyi(200, 1)
    times = start + clique.targets * (pd.Timedelta(days=1) if start else 1)
    timed = pd.DataFrame({"time": times}).where(pd.Series(clique.targets < 199), axis=0)
    result = ol.profile(replace(clique, link_attributes=timed))
    growth = result.curves["growth"]
    assert growth["links"].tolist() == [math.comb(n, 2) for n in growth["entities"]]
    assert (len(growth), growth["entities"].iloc[-1]) == (10, 199)
    assert result.summary["densification"] == pytest.approx(2, abs=0.02)
    assert len(result.plot().axes) == 9


def test_links_that_all_came_at_once_have_no_exponent():
    net = replace(ODD["one link"], link_attributes=pd.DataFrame({"time": [5]}))
    assert ol.profile(net).summary["densification"] is None


@pytest.mark.parametrize(
    ("call", "message"),
    [
        (lambda net: ol.profile(two_mode({"g": "ab"}), against="rewired"), "one of 'curveball'"),
        (lambda net: ol.profile(ol.affiliations(net)), "Profile the network itself"),
        (lambda net: ol.profile("karate.gml"), "needs a network"),
        (lambda net: ol.profile(net, against="grid"), "against must be one of 'rewired'"),
        (lambda net: ol.profile(net, against=True), "against must be one of"),
        (lambda net: ol.profile(net, samples=1), "samples must be"),
        (lambda net: ol.profile(net, sources=0), "sources must be"),
        (lambda net: ol.profile(net, threads=0), "threads must be"),
        (lambda net: ol.profile(net).comparison(), "has no models"),
    ],
)
def test_bad_calls(karate, call, message):
    with pytest.raises(ol.InputError, match=message):
        call(karate)


def test_distances_along_a_long_path():
    n = 700
    summary = ol.profile(network([(i, i + 1) for i in range(n - 1)])).to_dict()
    assert (summary["diameter"], summary["distances_exact"]) == (n - 1, True)
    assert summary["mean_distance"] == pytest.approx((n + 1) / 3)


@pytest.mark.parametrize("seed", range(5))
def test_eigenvalues_of_many_components(seed):
    net = ol.generate.erdos_renyi(300, m=120 + 20 * seed, seed=seed)
    expected = np.linalg.eigvalsh(net.to_scipy().toarray())[::-1][:10]
    assert ol.profile(net).curves["eigenvalues"]["eigenvalue"].to_numpy() == pytest.approx(expected)


@pytest.mark.parametrize("seed", range(5))
def test_triangles_on_links_and_at_entities_agree_with_networkx(seed):
    net = ol.generate.forest_fire(60, seed=seed)
    graph = net.to_networkx()
    ends = zip(net.sources.tolist(), net.targets.tolist(), strict=True)
    assert link_triangles(net).tolist() == [len(nx.common_neighbors(graph, *two)) for two in ends]
    assert entity_triangles(net).tolist() == list(nx.triangles(graph).values())
