"""Curveball, the measures of groups, and the tests against chance."""

from collections import Counter
from dataclasses import replace
from itertools import combinations, permutations, product

import numpy as np
import pandas as pd
import pytest
from scipy import stats

import overlace as ol
from overlace.analytics.profile import comparison as measures
from overlace.analytics.profile.comparison import compare_measures
from tests.support import network, two_mode


def boards(table):
    """The two-mode network of a table with a row for each entity and a column for each group."""
    ids, group_ids = map(np.arange, np.shape(table))
    return ol.TwoModeNetwork.from_positions(ids, group_ids, *np.nonzero(table))


def table_of(net):
    return net.to_scipy().toarray() > 0


def test_curveball_makes_every_table_with_those_sizes_equally_often():
    start = np.array([[1, 1, 1, 0], [1, 0, 0, 1], [0, 1, 0, 0]], bool)
    tables = np.reshape(list(product([False, True], repeat=12)), (-1, 3, 4))
    alike = (tables.sum(1) == start.sum(0)).all(1) & (tables.sum(2) == start.sum(1)).all(1)
    given = boards(start)
    drawn = (ol.generate.curveball(given, rounds=3, seed=seed) for seed in range(400))
    seen = Counter(table_of(net).tobytes() for net in drawn)
    assert seen.keys() == {table.tobytes() for table in tables[alike]}
    assert stats.chisquare(list(seen.values())).pvalue > 0.01


def test_curveball_keeps_ids_and_sizes_and_forgets_the_start():
    rng = np.random.default_rng(0)
    given = boards(rng.random((300, 200)) < np.outer(1 / np.arange(1, 301), rng.random(200)))
    first, second = (ol.generate.curveball(given, seed=seed) for seed in (1, 2))
    assert first.memberships().equals(ol.generate.curveball(given, seed=1).memberships())
    start, first, second = map(table_of, (given, first, second))
    for axis in (0, 1):
        assert np.array_equal(first.sum(axis), start.sum(axis))
    assert (start & first).sum() == pytest.approx((first & second).sum(), rel=0.2)


def test_shuffled_affiliations_lose_the_names_that_their_members_gave_them(karate):
    shuffled = ol.generate.curveball(ol.affiliations(karate), seed=1)
    assert list(shuffled.to_frame()) == ["id", "name", "members", "size"]
    assert shuffled.group_ids.tolist() == list(range(shuffled.n_groups))


@pytest.mark.parametrize("min_groups", [1, 2, 3])
@pytest.mark.parametrize("seed", range(4))
def test_the_measures_of_groups_follow_their_definitions(seed, min_groups):
    table = np.random.default_rng(seed).random((14, 6)) < 0.4
    rows, columns = ([set(np.flatnonzero(row)) for row in side] for side in (table, table.T))
    nested = [
        len(a & b) / min(len(a), len(b)) if a and b and len(a) != len(b) else 0
        for side in (rows, columns)
        for a, b in combinations(side, 2)
    ]
    ranked = [row for row in rows if len(row) >= min_groups]

    def depth(top):
        return 1 + max((depth(row) for row in ranked if row < top), default=0)

    result = ol.profile(boards(table), min_groups=min_groups)
    expected = {
        "nestedness": np.mean(nested),
        "repeated_pairs": sum(len(a & b) >= 2 for a, b in combinations(rows, 2)),
        "ranked_pairs": sum(a > b for a, b in permutations(ranked, 2)),
        "hierarchy_depth": max(map(depth, ranked)),
        "top_bridge_score": result.network.bridges()["bridge_score"].max(),
        "mean_bridge_score": result.network.bridges()["bridge_score"].mean(),
    }
    assert {key: result.summary[key] for key in expected} == pytest.approx(expected)
    assert result.entities()["below"].tolist() == [sum(a > b for b in ranked) for a in rows]


def test_overlaps_of_a_large_network_are_estimated_and_marked(monkeypatch):
    given = boards(np.random.default_rng(0).random((400, 60)) < 0.1)
    exact = ol.profile(given)
    monkeypatch.setattr(measures, "OVERLAP_WORK", 20_000)
    estimated = ol.profile(given)
    for key in ("nestedness", "repeated_pairs"):
        assert estimated.summary[key] == pytest.approx(exact.summary[key], rel=0.1)
        assert (exact.notes().get(key), estimated.notes()[key]) == (None, "estimate")


@pytest.mark.parametrize(
    ("value", "p", "verdict"),
    [
        (0, 0.02, "lower"),
        (1, 0.04, "lower"),
        (2, 0.06, "within"),
        (50, 1, "within"),
        (99, 0.04, "higher"),
        (200, 0.02, "higher"),
    ],
)
def test_p_is_two_sided(value, p, verdict):
    samples = pd.DataFrame({"model": "rewired", "triangles": np.arange(1.0, 100)})
    [row] = compare_measures({"triangles": value}, samples).itertuples()
    assert (row.p, row.verdict) == (pytest.approx(p), verdict)


def test_a_clique_on_the_same_boards_is_more_than_chance():
    table = np.random.default_rng(0).random((300, 80)) < 0.03
    table[:6] = False
    table[:6, :6] = True
    result = ol.profile(boards(table), against="curveball", samples=100)
    assert "Pairs who share two groups or more" in result.findings()[0]
    flagged = result.entity_comparison().query("verdict != 'within'")
    assert sorted(flagged["id"]) == list(range(6))
    assert set(zip(flagged["measure"], flagged["verdict"], strict=True)) == {
        ("bridge_score", "lower")
    }


@pytest.mark.filterwarnings("error")
@pytest.mark.parametrize("groups", [{}, {"a": []}, {"a": [1]}, {"a": [1, 2], "b": [1, 2]}], ids=str)
def test_odd_two_mode_networks_give_defined_values(groups):
    result = ol.profile(two_mode(groups), against="curveball", samples=2)
    assert set(result.comparison()["verdict"]) <= {"within", "undefined"}
    assert set(result.entity_comparison()["verdict"]) <= {"within"}
    assert result.communities().empty
    assert "nestedness" in result._repr_html_()


def test_groups_and_communities_leave_out_links_of_negative_weight(karate):
    friends = list(zip(karate.sources, karate.targets, strict=True))
    enemies = [pair for pair in combinations(range(20, 30), 2) if pair not in friends]
    signed = network(friends + enemies, [1] * len(friends) + [-1] * len(enemies))
    found, expected = (
        ol.profile(net, against="rewired", samples=3) for net in (signed, network(friends))
    )
    assert found.network is signed
    assert found.summary["links"] == found.curves["samples"]["links"][0] == signed.n_links
    assert found.communities().equals(expected.communities())
    first_sample = [each.curves["samples"].iloc[0] for each in (found, expected)]
    for key in ("large_affiliations", "largest_affiliation", "nestedness"):
        assert found.summary[key] == expected.summary[key]
        assert first_sample[0][key] == first_sample[1][key]


def test_large_affiliations_are_those_that_users_see(netscience):
    for trim, count in [(True, 12), (False, 13)]:
        result = ol.profile(netscience, against="rewired", samples=2, trim=trim)
        assert (result.trim, result.summary["large_affiliations"]) == (trim, count)


def test_a_profile_that_was_stored_with_fewer_measures_keeps_its_verdicts(karate):
    new = ol.profile(karate, against="rewired", samples=5)
    curves = {**new.curves, "samples": new.curves["samples"].loc[:, :"largest_affiliation"]}
    del curves["entity_tests"]
    old = replace(new, curves=curves)
    assert old.comparison().equals(new.comparison()[:10])
    assert old.findings() == new.findings()[:1]
