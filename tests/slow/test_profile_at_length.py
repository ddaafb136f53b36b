"""Profiles of larger networks, and the estimates' long-run behaviour."""

import json

import numpy as np
import pytest

import overlace as ol
from overlace import generate
from overlace.analytics.profile import distances
from overlace.analytics.profile.comparison import MODELS
from tests.support import BUNDLED, network, shared
from tests.unit.test_profile import ODD, as_igraph, fit

KEYS = "triangles transitivity mean_clustering assortativity giant_size diameter mean_distance"


KEYS += " median_distance effective_diameter power_law_alpha power_law_xmin top_eigenvalue"


KNOWN = {
    "ca-GrQc.txt": "48260 .629842 .529636 .659325 4158 17 6.049380 6 8 2.1134 3 45.61665",
    "ca-CondMat.txt.gz": "173361 .264317 .633413 .133955 21363 15 5.352153 5 7 3.4257 27 37.88972",
    "facebook_combined.txt.gz": (
        "1612010 .519174 .605547 .063577 4039 8 3.692507 4 5 2.5104 47 162.37394"
    ),
}


@pytest.mark.parametrize("file", KNOWN)
def test_known_values(file):
    found = ol.profile(ol.read(shared(f"data/networks/{file}"))).to_dict()
    for key, text in zip(KEYS.split(), KNOWN[file].split(), strict=True):
        assert round(found[key], len(text.partition(".")[2])) == float(text), key
    assert found["distances_exact"]
    assert found["eigenvalues_exact"]


CLIQUES = [
    (1000 + 10 * c + a, 1000 + 10 * c + b) for c in range(6) for a in range(8) for b in range(a)
]


@pytest.mark.parametrize(
    "net",
    [
        network(
            [
                *generate.erdos_renyi(500, m=1200, seed=1).links().to_numpy(int)[:, :2].tolist(),
                *CLIQUES,
            ]
        ),
        generate.watts_strogatz(450, 4, 0),
        generate.erdos_renyi(450, 1),
        network([(0, 1)], weights=[7], ids=range(450)),
    ],
    ids=["equal cliques", "ring", "complete", "weighted link"],
)
def test_repeated_eigenvalues_are_all_found(net):
    expected = np.linalg.eigvalsh(net.to_scipy().toarray() > 0)[::-1][:10]
    assert np.allclose(ol.profile(net).curves["eigenvalues"]["eigenvalue"], expected)


def test_crowded_eigenvalues_are_marked_as_estimates():
    result = ol.profile(generate.watts_strogatz(6000, 2, 0))
    assert result.notes()["top_eigenvalue"] == "estimate"
    assert np.allclose(result.curves["eigenvalues"]["eigenvalue"], 2, rtol=0.02)


@pytest.mark.parametrize("seed", range(4))
@pytest.mark.parametrize(
    "make",
    [
        lambda seed: generate.erdos_renyi(2000, m=(2000, 8000)[seed % 2], seed=seed),
        lambda seed: generate.watts_strogatz(1500, 4, 0.01 * seed, seed=seed),
        lambda seed: generate.forest_fire(2000, seed=seed),
    ],
)
def test_the_diameter_is_proven_without_a_search_from_every_entity(make, seed):
    net = make(seed)
    expected = as_igraph(net.largest_component()).diameter()
    assert distances.diameter_bounds(distances.giant(net)[0], 0, None) == (expected, expected)


def test_the_interval_holds_the_mean_distance_as_often_as_it_claims():
    neighbours = distances.giant(generate.forest_fire(3000, 0.3, 0.2, seed=1))[0]
    found = [
        distances.hop_plot(neighbours, sources, np.random.default_rng(seed), 1).summary()
        for seed, sources in enumerate([3000, *[512] * 200])
    ]
    truth = found.pop(0)["mean_distance"]
    held = np.mean(
        [each["mean_distance_low"] < truth < each["mean_distance_high"] for each in found]
    )
    assert 0.9 <= held < 1


def test_estimates_and_bounds_are_marked(monkeypatch):
    monkeypatch.setattr(distances, "MOST_STEPS", 1)
    result = ol.profile(generate.watts_strogatz(3001, 2, 0))
    notes = result.to_frame().set_index("measure")["note"]
    assert notes["mean_distance"] == "estimate from 512 sources"
    assert notes["diameter"].startswith("lower bound; at most")
    assert (notes["least_conductance"], notes["triangles"]) == ("upper bound", "")
    assert "diameter at least 1,500" in repr(result)
    assert ol.profile(ODD["two parts"]).notes()["diameter"] == "largest component"


def test_the_bootstrap_rejects_a_true_power_law_about_a_tenth_of_the_time(monkeypatch):
    monkeypatch.setattr("overlace.analytics.profile.power_law.BOOTSTRAPS", 40)
    ps = [fit(np.random.default_rng(seed).zipf(2.5, 1000))["power_law_p"] for seed in range(60)]
    assert np.mean(np.array(ps) < 0.1) < 0.2
    assert 0.35 < np.mean(ps) < 0.65


@pytest.mark.filterwarnings("error")
@pytest.mark.parametrize("net", ODD.values(), ids=ODD)
def test_odd_networks_give_defined_values(net):
    result = ol.profile(net, against=MODELS, samples=2)
    found = json.loads(json.dumps(result.to_dict(), allow_nan=False))
    assert found.keys() == ol.profile(ODD["star"], against="rewired", samples=2).summary.keys()
    assert found["diameter"] == as_igraph(net.largest_component()).diameter() or not net.n_entities
    assert len(result.comparison()) == 16 * len(MODELS)
    assert len(result.entities()) == net.n_entities
    assert len(result.communities()) == len(result.curves["communities"])
    assert "transitivity" in result._repr_html_()


@pytest.mark.filterwarnings("error")
@pytest.mark.parametrize("name", ["empty", "no links", "clique"])
def test_odd_networks_can_be_drawn(name, tmp_path):
    ol.profile(ODD[name], against="rewired", samples=2).plot(tmp_path / "profile.svg")
    assert "<svg" in (tmp_path / "profile.svg").read_text()


def test_a_profile_is_repeatable_on_any_number_of_threads():
    net = generate.forest_fire(1200, seed=1)
    one, two = (ol.profile(net, sources=600, threads=threads) for threads in (1, 2))
    assert one.to_dict() == two.to_dict() != ol.profile(net, sources=600, seed=1).to_dict()
    assert all(one.curves[name].equals(two.curves[name]) for name in one.curves)


def test_research_groups_are_more_than_chance():
    net = ol.read(BUNDLED / "netscience.gml").largest_component()
    result = ol.profile(net, against=["erdos-renyi", "forest_fire"], samples=9)
    table = result.comparison().set_index(["measure", "model"])
    assert result.against == ("rewired", "erdos_renyi", "forest_fire")
    large = table.loc["large_affiliations", "rewired"]
    assert large["observed"] == (ol.affiliations(net).to_frame()["size"] >= 6).sum()
    assert (large["verdict"], large["p"]) == ("higher", 0.2)
    assert table.loc[("max_degree", "rewired"), "verdict"] == "within"
    assert np.allclose(table.loc["links", ["low", "high"]], 914, rtol=0.1)
    alone = ol.profile(net, against="forest_fire", samples=9).comparison()
    assert alone["mean"].equals(
        result.comparison().query("model != 'erdos_renyi'")["mean"].reset_index(drop=True)
    )


def test_a_random_network_is_within_chance():
    result = ol.profile(generate.erdos_renyi(300, m=1500, seed=1), against="erdos_renyi")
    assert (result.comparison()["verdict"] == "within").mean() >= 0.8
