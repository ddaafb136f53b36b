"""Dependence clustering and the sweep, against the dense definition and planted groups."""

import itertools
import math
from dataclasses import replace

import numpy as np
import pandas as pd
import pytest
from scipy.sparse import linalg
from sklearn.metrics import adjusted_rand_score, normalized_mutual_info_score
from threadpoolctl import threadpool_limits

import overlace as ol
from overlace.analytics.dependence import search
from overlace.analytics.dependence import tree as divisive
from overlace.analytics.partitions import leiden
from overlace.analytics.partitions.matrix import agreement
from tests.dense_dependence import TRIANGLES, dense, dense_q, planted, varied
from tests.support import network, random_network, two_mode

WAYS = [{}, {"t": 1}, {"t": 2}, {"t": 3, "baseline": 1.5}, {"t": 2, "method": "divisive"}]


@pytest.fixture(scope="module", autouse=True)
def one_thread():
    """On a busy machine, BLAS's threads spend most of their time waiting for each other."""
    with threadpool_limits(1):
        yield


def same(first, second):
    return np.array_equal(pd.factorize(np.asarray(first))[0], pd.factorize(np.asarray(second))[0])


@pytest.mark.parametrize(
    ("t", "divisive_q", "n_clusters", "best_q"),
    [
        (1, 0.598580, 6, 0.615614),
        (2, 0.412750, 4, 0.415652),
        (3, 0.308077, 2, 0.308077),
        (4, 0.266313, 2, 0.271078),
    ],
)
def test_karate_at_fixed_scales(karate, t, divisive_q, n_clusters, best_q):
    divided = ol.dependence_clusters(karate, t=t, method="divisive")
    assert (divided.q, divided.n_clusters) == (pytest.approx(divisive_q, abs=1e-6), n_clusters)
    assert ol.dependence_clusters(karate, t=t).q == pytest.approx(best_q, abs=1e-6)


@pytest.mark.parametrize("method", ["leiden", "divisive"])
def test_two_triangles(method):
    found = ol.dependence_clusters(network(TRIANGLES), t=1, method=method)
    assert found.to_frame()["members"].tolist() == [[0, 1, 2], [3, 4, 5]]
    assert found.of(4)["id"].tolist() == [3, 4, 5]
    assert found.q == pytest.approx(5 / 12)
    assert found.tree()["parent"].tolist() == [2, 2, pd.NA]
    assert found.tree()["depth"].tolist() == [1, 1, 0]


@pytest.mark.parametrize("seed", range(8))
@pytest.mark.parametrize("options", WAYS)
def test_q_and_every_gain_equal_the_dense_formula(seed, options):
    net = varied(seed)
    found = ol.dependence_clusters(net, lazy=0.2 * (seed % 3), **options)
    labels, tree = found.labels.to_numpy(), found.tree()

    def q(labels):
        return dense_q(net, labels, found.t, found.baseline, found.options.lazy)

    assert labels.tolist() == pd.factorize(labels)[0].tolist()
    assert found.q == pytest.approx(q(labels))
    assert tree["id"].is_unique and tree["name"].is_unique
    for group in tree[found.n_clusters :][::-1].itertuples():
        joined = np.where(
            np.isin(labels, tree.cluster[tree.parent == group.cluster]), group.cluster, labels
        )
        assert group.gain == pytest.approx(q(labels) - q(joined))
        assert group.size == (joined == group.cluster).sum()
        labels = joined
    assert q(labels) == pytest.approx(1 - found.baseline)


def dense_bisection(net, t):
    _, scores, _ = dense(net, t)
    n = len(scores)
    excess = ((scores + scores.T) / 2 - 1) / n
    labels, pending = np.zeros(n, int), [np.arange(n)]
    while pending:
        group = pending.pop()
        block = excess[np.ix_(group, group)]
        side = np.linalg.eigh(block - np.diag(block.sum(axis=1)))[1][:, -1] > 0
        if -2 / n * block[np.ix_(side, ~side)].sum() > 1e-12:
            labels[group[side]] = labels.max() + 1
            pending += [group[side], group[~side]]
    return labels


def never_converges(*_, **__):
    raise linalg.ArpackNoConvergence("no convergence", [], [])


@pytest.mark.parametrize("route", ["explicit", "walked", "retried"])
@pytest.mark.parametrize("t", [1, 2, 3])
def test_the_divisive_method_equals_dense_bisection(t, route, monkeypatch):
    if route == "walked":
        monkeypatch.setattr(search, "MOST_DENSE", 0)
        monkeypatch.setattr(search, "EXPLICIT_WORK", 0)
    if route == "retried":
        monkeypatch.setattr(divisive, "eigsh", never_converges)
    net, _ = planted(t, 8, 50, 0.3, 0.01)
    assert same(ol.dependence_clusters(net, t=t, method="divisive").labels, dense_bisection(net, t))


def test_the_divisive_method_refuses_what_it_cannot_finish(monkeypatch):
    path = ol.Network.from_positions(np.arange(40_000), np.arange(39_999), np.arange(1, 40_000))
    with pytest.raises(ol.LimitError, match="too long on 40,000 linked entities"):
        ol.dependence_clusters(path, method="divisive")
    monkeypatch.setattr(divisive, "MOST_DENSE", 0)
    with monkeypatch.context() as patch, pytest.raises(ol.LimitError, match="too long on 200"):
        patch.setattr(divisive, "MOST_WORK", 100_000)  # spent during the first split
        ol.dependence_clusters(path.subnetwork(range(200)), t=1, method="divisive")
    monkeypatch.setattr(divisive, "eigsh", never_converges)
    with pytest.raises(ol.LimitError, match="did not converge on a group of 200"):
        ol.dependence_clusters(path.subnetwork(range(200)), t=1, method="divisive")


def test_min_gain_stops_the_splitting(karate):
    found = ol.dependence_clusters(karate, t=2, method="divisive", min_gain=0.02)
    assert found.n_clusters == 3
    assert found.tree()["gain"].min() > 0.02


@pytest.mark.parametrize("seed", range(20))
def test_q_is_never_below_the_divisive_methods(seed):
    net, options = varied(seed), {"t": 1 + seed % 4, "lazy": 0}
    divided = ol.dependence_clusters(net, method="divisive", **options)
    assert ol.dependence_clusters(net, **options).q >= divided.q - 1e-12


def test_the_default_reports_its_choice():
    net, groups = planted(1, 12, 20, 0.5, 0.02)
    found = ol.dependence_clusters(net)
    assert same(found.labels, groups)
    assert set(found.candidates["t"]) == {1, 2, 3, 4, 6, 8}
    [chosen] = found.candidates.query("chosen").itertuples()
    assert (chosen.stage, chosen.t, chosen.q) == (found.stage, found.t, found.q)
    assert found.description_length == pytest.approx(found.candidates["description_length"].min())
    assert found.reason.startswith("Modularity at resolution")

    inside = (groups[net.sources] == groups[net.targets]).mean()
    expected = np.square(np.bincount(groups, net.degrees) / (2 * net.n_links)).sum()
    saved = sum(a * math.log(a / b) for a, b in [(inside, expected), (1 - inside, 1 - expected)])
    ways = math.factorial(240) // math.factorial(20) ** 12 * math.comb(239, 11)
    naming = math.log(ways) - math.log(math.factorial(12))
    assert found.description_length == pytest.approx(naming - net.n_links * saved)


@pytest.mark.parametrize("options", [{}, {"t": 3}, {"t": 2, "baseline": 5}])
def test_the_routes_for_large_networks_find_planted_groups(options, monkeypatch):
    for name in ("MOST_DENSE", "EXPLICIT_WORK", "EXACT_WORK"):
        monkeypatch.setattr(search, name, 0)
    monkeypatch.setattr(leiden, "LARGE", 0)
    net, groups = planted(2, 10, 60, 0.3, 0.005)
    found = ol.dependence_clusters(net, **options)
    assert same(found.labels, groups)
    assert found.estimated
    assert found.q == pytest.approx(dense_q(net, groups, found.t, found.baseline), abs=0.02)


def test_a_random_network_is_called_no_better_than_one_cluster(caplog):
    found = ol.dependence_clusters(random_network(0, 200, 0.05))
    assert found.q > 0 and found.description_length > 0
    assert "no better than one cluster" in repr(found)
    assert "no better than one cluster" in caplog.text


@pytest.mark.parametrize("options", WAYS)
def test_the_same_seed_gives_the_same_tree(options):
    net = random_network(0, 200, 0.03)
    first, second = (ol.dependence_clusters(net, **options).tree() for _ in range(2))
    pd.testing.assert_frame_equal(first, second, check_exact=True)


def test_another_seed_gives_other_clusters():
    net = random_network(0, 200, 0.03)
    assert not same(*(ol.dependence_clusters(net, seed=seed).labels for seed in (0, 1)))


@pytest.mark.parametrize("options", WAYS)
def test_links_of_negative_weight_are_left_out(options):
    enemies = [(0, 4), (0, 5), (1, 5), (1, 9)]
    signed = network(TRIANGLES + enemies, [1] * 7 + [-5] * 4)
    found = ol.dependence_clusters(signed, **options)
    expected = ol.dependence_clusters(network(TRIANGLES, ids=[9]), **options)
    assert found.network is signed
    pd.testing.assert_frame_equal(found.tree(), expected.tree())
    assert found.dependence.to_frame().equals(expected.dependence.to_frame())


def test_names_and_properties_that_users_gave_are_shown():
    found = ol.dependence_clusters(network(TRIANGLES), t=1)
    given = pd.DataFrame({"name": [None, "Right"], "size": ["big", None]}, found.to_frame()["id"])
    annotated = replace(found, annotations=given)
    for table in (annotated.to_frame(), annotated.tree()[:2]):
        assert table["name"].tolist() == [found.to_frame()["name"][0], "Right"]
        assert (table["size"][0], table["size_attribute"][0]) == (3, "big")


def test_weights_decide_and_their_unit_does_not():
    pairs = list(itertools.combinations(range(24), 2))
    weights = np.array([20.0 if first // 8 == second // 8 else 1 for first, second in pairs])
    found, scaled = (ol.dependence_clusters(network(pairs, weights * unit)) for unit in (1, 1e-9))
    assert same(found.labels, np.arange(24) // 8)
    assert scaled.description_length == pytest.approx(found.description_length)


@pytest.mark.parametrize("odd_link", [[], [(0, 2)]])
def test_even_walks_do_not_part_the_sides_of_a_bipartite_network(odd_link):
    net, groups = planted(0, 4, 30, 0.7, 0.02)
    crossing = [(a, b) for a, b in zip(net.sources, net.targets, strict=True) if (a + b) % 2]
    net = network(crossing + odd_link)
    for t in (None, 2, 4):
        assert same(ol.dependence_clusters(net, t=t).labels, groups)
    guarded, lazy, plain = (
        ol.dependence_clusters(net, t=2, method="divisive", lazy=lazy) for lazy in (None, 0.5, 0)
    )
    assert same(guarded.labels, lazy.labels)
    assert (guarded.n_clusters, plain.n_clusters) == (4, 8)


@pytest.mark.parametrize("seed", range(3))
def test_unrelated_components_change_no_default_cluster(karate, seed):
    pairs = list(zip(karate.sources.tolist(), karate.targets.tolist(), strict=True))
    other = planted(seed, 6, 15, 0.6, 0.03)[0]
    others = list(zip(100 + other.sources, 100 + other.targets, strict=True))
    cliques = [
        (1000 + 5 * n + a, 1000 + 5 * n + b) for n in range(200) for a in range(5) for b in range(a)
    ]
    found = ol.dependence_clusters(network([*pairs, *others, *cliques, (50, 51)]), seed=seed)
    for own in pairs, others, cliques:
        alone = ol.dependence_clusters(network(own), seed=seed).labels
        assert same(found.labels[alone.index], alone)
    assert found.labels.loc[1000:].nunique() == 200
    assert found.q == pytest.approx(dense_q(found.network, found.labels, found.t, found.baseline))


@pytest.mark.parametrize("heavy", [3, 7, 1000])
def test_heavy_links_elsewhere_change_no_default_cluster(heavy):
    """Rings and dense networks are full of ties, which a change in rounding would break anew."""
    for seed in range(8):
        rng, n = np.random.default_rng(seed), 20 + 10 * seed
        dense = [pair for pair in itertools.combinations(range(n), 2) if rng.random() < 0.7]
        for pairs in dense, [(entity, (entity + 1) % n) for entity in range(n)]:
            weights = (0.1 * rng.integers(1, 2 + seed % 3, len(pairs))).tolist()
            alone = ol.dependence_clusters(network(pairs, weights), seed=seed).labels
            both = network([*pairs, (500, 501)], [*weights, heavy])
            assert same(ol.dependence_clusters(both, seed=seed).labels[alone.index], alone)


def test_a_bipartite_component_does_not_change_the_others(karate):
    pairs = [*zip(karate.sources, karate.targets, strict=True), (40, 41), (41, 42)]
    guarded, plain = (ol.dependence_clusters(network(pairs), t=2, lazy=lazy) for lazy in (None, 0))
    assert guarded.labels.loc[40:].nunique() == 1
    assert plain.labels.loc[40:].nunique() == 2
    assert same(guarded.labels.loc[:33], plain.labels.loc[:33])


@pytest.mark.parametrize("options", [{}, {"t": 1}, {"t": 2}, {"t": 2, "method": "divisive"}])
@pytest.mark.parametrize(
    "pairs",
    [
        list(itertools.combinations(range(10), 2)),
        list(itertools.product(range(5), range(5, 10))),
        [(0, leaf) for leaf in range(1, 20)],
        [(0, 1)],
    ],
)
def test_a_network_without_parts_stays_whole(pairs, options):
    assert ol.dependence_clusters(network(pairs), **options).n_clusters == 1


def test_the_plain_walk_splits_a_clique_as_the_definition_says():
    clique = network(list(itertools.combinations(range(10), 2)))
    assert ol.dependence_clusters(clique, t=2, lazy=0).n_clusters == 10


@pytest.mark.parametrize("options", WAYS)
def test_entities_without_links_stand_alone_and_change_nothing(options):
    found = ol.dependence_clusters(network(TRIANGLES, ids=[-1, 9]), **options)
    without = ol.dependence_clusters(network(TRIANGLES), **options)
    assert same(found.labels, [-1, *without.labels, -2])
    assert found.q == without.q
    assert found.tree()["parent"].isna().sum() == 3


@pytest.mark.parametrize("options", WAYS)
@pytest.mark.parametrize("n", [0, 1, 3])
def test_networks_without_links(n, options):
    found = ol.dependence_clusters(network([], ids=range(n)), **options)
    assert found.labels.tolist() == found.tree()["cluster"].tolist() == list(range(n))
    assert found.dependence.to_frame().empty


@pytest.mark.parametrize("seed", range(20))
def test_agreement_equals_scikit_learns(seed):
    rng = np.random.default_rng(seed)
    n = rng.choice([1, 2, 5, 60])
    first, second = (rng.integers(rng.choice([1, 3, 1000]), size=n) for _ in range(2))
    expected = normalized_mutual_info_score(first, second), adjusted_rand_score(first, second)
    assert agreement(first, second) == pytest.approx(expected)


def test_comparison_leaves_out_entities_without_a_group():
    found = ol.dependence_clusters(network(TRIANGLES), t=1)
    table = found.compare({0: "a", 1: "a", 5: "b"}, pd.Series("x", range(6), name="all"))
    counts = table.loc[:, :"ari"].to_numpy().tolist()
    assert counts == [["groups", 3, 2, 2, 1, 1], ["all", 6, 1, 2, 0, 0]]
    [overlapping] = found.compare([[0, 1, 2], [2, 3, 4, 5]]).itertuples()
    assert np.isnan(overlapping.nmi) and overlapping.match == (1 + 3 / 4) / 2


def test_a_sweep_repeats_its_scales_and_draws_them(karate):
    sweep = ol.dependence_sweep(karate, t=[3, 1, 2], known="gt")
    singles = [ol.dependence_clusters(karate, t=t) for t in (1, 2, 3)]
    table = sweep.to_frame()
    assert table["q"].tolist() == [single.q for single in singles]
    assert table["nmi"].tolist() == [single.compare("gt")["nmi"][0] for single in singles]
    assert table["ari_previous"][1] == pytest.approx(
        adjusted_rand_score(*sweep.labels.T.values[:2])
    )
    assert sweep.best is sweep.at(3)
    flows, lengths, _ = sweep.plot().axes
    assert [text.get_text() for text in flows.texts] == ["7", "4", "2"]
    assert len(flows.patches) == 13
    assert lengths.lines[0].get_ydata().tolist() == table["description_length"].tolist()


@pytest.mark.parametrize(("n", "bars"), [(0, 0), (1, 2), (100, 82)])
def test_the_figure_takes_any_number_of_clusters(n, bars):
    sweep = ol.dependence_sweep(network([], ids=range(n)), t=[1, 2])
    assert len(sweep.plot().axes[0].patches) == bars


@pytest.mark.parametrize(
    ("call", "message"),
    [
        (lambda net: ol.dependence_clusters(net, method="x"), "one of 'leiden', 'divisive'"),
        (lambda net: ol.dependence_clusters(net, t=-1), "t must be a whole number"),
        (lambda net: ol.dependence_clusters(net, baseline=-1), "baseline must be a number"),
        (lambda net: ol.dependence_clusters(net, seed=-1), "seed must be a whole number"),
        (lambda net: ol.dependence_clusters(net, min_gain=0.1), "belongs to the divisive"),
        (lambda _: ol.dependence_clusters(two_mode({"g": [1]})), "needs a one-mode network"),
        (lambda net: ol.dependence_sweep(net, t=[]), "t must list the scales"),
        (lambda net: ol.dependence_sweep(net, t=3), "t must list the scales"),
        (lambda net: ol.dependence_sweep(net, known="club"), "no attribute 'club'"),
        (lambda net: ol.dependence_sweep(net, t=[1, 2]).at(5), "no t = 5. It has 1, 2"),
    ],
)
def test_bad_input(karate, call, message):
    with pytest.raises(ol.InputError, match=message):
        call(karate)
