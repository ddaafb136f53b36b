"""Dependence scores, distances and group dependence, against the dense definition."""

import itertools
import logging

import igraph
import numpy as np
import pandas as pd
import pytest

import overlace as ol
from overlace.analytics.dependence import scores, walk
from tests.dense_dependence import TRIANGLES, dense, dense_q, planted, varied
from tests.support import network, two_mode


def test_karate_scores(karate):
    found = ol.dependence(karate, t=1)
    assert found.score(0, 1) == pytest.approx(0.899471, abs=1e-6)
    assert found.score(1, 0) == pytest.approx(0.727273, abs=1e-6)


@pytest.mark.parametrize("seed", range(12))
def test_scores_partners_and_distances_equal_the_dense_formula(seed, monkeypatch):
    if seed % 3 == 0:
        monkeypatch.setattr(walk, "BLOCK_CELLS", 60)  # many blocks
    net, t, lazy = varied(seed), 1 + seed % 5, 0.3 * (seed % 4 == 3)
    linked, expected, arrivals = dense(net, t, lazy)
    found = ol.dependence(net, t=t, top=3, lazy=lazy)

    pairs = list(itertools.product(linked, linked))[::-1]
    assert found.scores(pairs)["score"].to_numpy() == pytest.approx(expected.ravel()[::-1])
    distance = np.sqrt(arrivals @ (expected[0] - expected[-1]) ** 2)
    assert found.distance(linked[0], linked[-1]) == pytest.approx(distance)
    assert found.distance(linked[0], linked[0]) == 0

    np.fill_diagonal(expected, 0)
    ranked = np.argsort(-expected.round(9), axis=1, kind="stable")[:, :3]
    best = [(i, j) for i, row in enumerate(ranked) for j in row if expected[i, j]]
    table = found.to_frame()
    assert table[["source", "target"]].to_numpy().tolist() == linked[np.array(best)].tolist()
    assert table["score"].tolist() == pytest.approx([expected[pair] for pair in best])
    assert found.of(linked[0])["id"].tolist() == table["target"][table.source == linked[0]].tolist()


@pytest.mark.parametrize("seed", range(12))
def test_group_dependence_equals_the_dense_formula(seed, monkeypatch):
    monkeypatch.setattr(walk, "BLOCK_CELLS", 60)
    net = varied(seed)
    labels = np.random.default_rng(seed).integers(5, size=net.n_entities)
    options = {"t": 1 + seed % 4, "baseline": 1 + seed / 10, "lazy": 0.5 * (seed % 3 == 0)}
    found = ol.group_dependence(net, pd.Series(labels), **options)
    assert found == pytest.approx(dense_q(net, labels, **options))


def test_one_group_scores_minus_epsilon(karate):
    whole = dict.fromkeys(karate.ids, "all")
    assert ol.group_dependence(karate, whole, t=3, baseline=1.25) == pytest.approx(-0.25)


def test_two_triangles():
    groups = {entity: entity // 3 for entity in range(6)}
    assert ol.group_dependence(network(TRIANGLES), groups) == pytest.approx(5 / 12)


def test_under_the_stationary_prior_one_step_is_modularity(karate):
    labels = pd.factorize(karate.attributes["gt"])[0].astype(np.int32)
    on_karate = walk.Walk.on(karate)
    prior = karate.degrees / karate.degrees.sum()
    lift = on_karate.step.toarray() / (prior @ on_karate.step)
    score = (np.outer(prior, prior) * (lift - 1))[labels[:, None] == labels].sum()
    graph = igraph.Graph(np.column_stack([karate.sources, karate.targets]).tolist())
    assert score == pytest.approx(graph.modularity(labels))
    assert on_karate.links.score(labels, 1) == pytest.approx(score)


@pytest.mark.parametrize(("weighted", "lazy"), [(False, 0), (True, 0), (False, 0.4)])
def test_a_sum_that_is_too_long_is_estimated_and_says_so(weighted, lazy, monkeypatch, caplog):
    net, groups = planted(0, 4, 250, 0.03, 0.005)
    if weighted:
        pairs = list(zip(net.sources, net.targets, strict=True))
        net = network(pairs, 1 + 5 * (groups[net.sources] == groups[net.targets]), ids=range(1000))
    monkeypatch.setattr(scores, "EXACT_WORK", 10)
    found = ol.group_dependence(net, pd.Series(groups), t=3, lazy=lazy)
    assert found == pytest.approx(dense_q(net, groups, 3, lazy=lazy), abs=0.02)
    assert "estimated from sampled walks" in caplog.text


def test_groups_may_be_an_attribute_a_series_or_a_mapping(karate):
    factions = karate.attributes["gt"]
    expected = pytest.approx(dense_q(karate, factions, 1))
    as_text = {str(entity): faction for entity, faction in factions.items()}
    for groups in ("gt", factions[::-1], as_text, {**factions, "stranger": 1}):
        assert ol.group_dependence(karate, groups) == expected


def test_groups_may_be_keyed_by_name():
    names = pd.DataFrame({"name": list("abcdef")})
    net = ol.Network.from_positions(range(6), *np.array(TRIANGLES).T, attributes=names)
    groups = dict(zip("abcdef", "xxxyyy", strict=True))
    assert ol.group_dependence(net, groups) == pytest.approx(5 / 12)


def test_entities_without_a_group_stand_alone(caplog):
    net = network(TRIANGLES)
    with caplog.at_level(logging.INFO):
        found = ol.group_dependence(net, {0: "a", 1: "a", 2: "", 3: "", 4: None}, t=2)
    assert found == pytest.approx(dense_q(net, [0, 0, 1, 2, 3, 4], 2))
    assert "4 entities without a group" in caplog.text


def test_entities_without_links_have_no_scores():
    found = ol.dependence(network(TRIANGLES, ids=[9]))
    assert found.score(0, 1) == ol.dependence(network(TRIANGLES)).score(0, 1)
    assert np.isnan([found.score(9, 0), found.score(0, 9), found.distance(0, 9)]).all()
    assert found.of(9).empty
    assert found.scores([]).empty


@pytest.mark.parametrize("ids", [[], [1], [1, 2]])
def test_networks_without_links(ids):
    net = network([], ids=ids)
    assert ol.dependence(net, t=2).to_frame().columns.tolist() == [
        "source",
        "target",
        "score",
        "tied",
    ]
    assert ol.group_dependence(net, dict.fromkeys(ids, 0)) == 0


@pytest.mark.parametrize("unit", [1e-300, 1e307])
def test_the_unit_of_the_weights_does_not_matter(unit):
    weights = np.arange(1, 8)
    expected = ol.dependence(network(TRIANGLES, weights), t=2).to_frame()
    found = ol.dependence(network(TRIANGLES, weights * unit), t=2).to_frame()
    pd.testing.assert_frame_equal(found, expected)


def test_a_huge_listing_is_refused_but_single_questions_are_answered():
    n = 100_000
    star = ol.Network.from_positions(np.arange(n), np.zeros(n - 1, int), np.arange(1, n))
    found = ol.dependence(star, t=2)
    with pytest.raises(ol.LimitError, match=r"100,000 entities at t = 2.*Use t = 1"):
        found.to_frame()
    assert found.score(1, 2) == pytest.approx(n / (n - 1))
    assert found.of(1)["id"].tolist() == [2, 3, 4, 5, 6]
    assert "at t = 2" in found._repr_html_()


@pytest.mark.parametrize(
    ("call", "message"),
    [
        (lambda net: ol.dependence(net, t=0), "t must be a whole number from 1 to 1,000, not 0"),
        (lambda net: ol.dependence(net, t=1.5), "t must be a whole number"),
        (lambda net: ol.dependence(net, lazy=1), "lazy must be a number from 0 to 0.99"),
        (lambda net: ol.dependence(net, top=0), "top must be a whole number"),
        (lambda net: ol.dependence(net).score(0, 99), "There is no entity '99'"),
        (lambda net: ol.dependence(net).scores([0, 1]), "Each pair needs a source and a target"),
        (lambda net: ol.dependence(net).scores(net.attributes[["gt"]]), "Each pair needs"),
        (lambda net: ol.group_dependence(net, "gtt"), "no attribute 'gtt'. Did you mean 'gt'"),
        (lambda net: ol.group_dependence(net, {"x": 1}), "None of the network's entities"),
        (lambda net: ol.group_dependence(net, [0, 1]), "not as this list"),
        (lambda net: ol.group_dependence(net, [[0, 1], [1, 2]]), "These groups overlap"),
        (lambda net: ol.group_dependence(net, pd.Series([1, 2], [0, 0])), "These groups overlap"),
        (lambda _: ol.group_dependence(network(TRIANGLES), "x"), "these entities have none"),
        (lambda _: ol.dependence(two_mode({"g": [1, 2]})), "needs a one-mode network"),
        (lambda _: ol.dependence(network([(1, 2), (2, 3)], [1e-200, 1])), "too far apart"),
    ],
)
def test_bad_input(karate, call, message):
    with pytest.raises(ol.InputError, match=message):
        call(karate)


def test_a_tie_shows_even_where_the_list_ends_in_it():
    # b walks to each of its leaves alike, and less surely to e, which has another neighbour.
    net = network([("b", "a"), ("b", "c"), ("b", "e"), ("e", "f")])
    scores = ol.dependence(net, top=1)
    assert scores.of("b")[["id", "tied"]].to_numpy().tolist() == [["a", True]]
    assert scores.of("b", top=3)["tied"].tolist() == [True, True, False]
    assert scores.to_frame().query("tied")["source"].tolist() == ["b"]
