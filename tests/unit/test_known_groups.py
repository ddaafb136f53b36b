"""Scores against known groups, and enrichment."""

from dataclasses import replace

import numpy as np
import pandas as pd
import pytest
from scipy.stats import false_discovery_control, fisher_exact

import overlace as ol
from overlace.analytics.comparison.enrichment import enrichment, explaining_attribute, names_by
from overlace.analytics.comparison.known import compare
from tests.support import two_mode


def random_groups(rng, count, n=40):
    return {
        number: rng.choice(n, rng.integers(2, 15), replace=False).tolist()
        for number in range(count)
    }


def with_attributes(groups, **columns):
    return replace(groups, attributes=pd.DataFrame(columns, index=groups.ids))


@pytest.mark.parametrize("seed", range(5))
def test_scores_are_those_of_their_definition(seed):
    rng = np.random.default_rng(seed)
    found, true = random_groups(rng, 9), random_groups(rng, 6)
    true[6] = true[7] = found[0]
    row = compare(two_mode(found, range(40)), two_mode(true)).iloc[0]
    ours, theirs = ({frozenset(group) for group in side.values()} for side in (found, true))
    precision, recall = (
        np.mean([max(len(a & b) / len(a | b) for b in second) for a in first])
        for first, second in ((ours, theirs), (theirs, ours))
    )
    exact = len(ours & theirs) / len(ours | theirs)
    expected = [(precision + recall) / 2, exact, precision, recall]
    assert row[["match", "exact", "precision", "recall"]].tolist() == pytest.approx(expected)


@pytest.mark.parametrize(
    "known",
    [
        "team",
        {1: "x", 2: "x", 3: "x", 4: "y", 5: "y", 99: "y"},
        pd.Series(list("xxxyy"), list("12345")),
        pd.Series(list("xxxyy"), ["Ann", "Bo", "Cy", "Di", "Ed"]),
        {1: ["x"], 2: ["x"], 3: ["x"], 4: ["y"], 5: ["y"]},
        {"x": {1, 2, 3}, "y": {4, 5, 99}},
        [[1, 2, 3], (4, 5), [98, 99]],
        [[97], [1, 2, 3, 98], [4, 5, 99]],
        {1: [1, 2, 3, 98], 2: [4, 5, 99]},
        two_mode({"x": ["Ann", "Bo", "Cy"], "y": ["Di", "Ed"]}),
    ],
)
def test_known_groups_come_in_any_form(known):
    found = two_mode({"a": [1, 2, 3], "b": [4, 5]})
    found = with_attributes(found, team=list("xxxyy"), name=["Ann", "Bo", "Cy", "Di", "Ed"])
    assert compare(found, known).iloc[0, 1:].tolist() == [5, 2, 2, 1, 1, 1, 1, 1, 1]


def test_entities_without_the_attribute_are_not_judged():
    found = with_attributes(two_mode({"a": [1, 2, 3, 4]}), team=["x", "x", "", None])
    assert compare(found, "team")["match"].tolist() == [1]
    assert compare(found, [[1, 2]])["match"].tolist() == [0.5]


@pytest.mark.parametrize(
    ("known", "message"),
    [
        ("teem", "no attribute 'teem'. Did you mean 'team'"),
        ({"nobody": "x"}, "None of the network's entities"),
        ([0, 0, 1], "not as this list"),
        (7, "not as this int"),
        (ol.read([(1, 2)]), "not a Network"),
    ],
)
def test_unusable_known_groups(known, message):
    with pytest.raises(ol.InputError, match=message):
        compare(with_attributes(two_mode({"a": [1, 2, 3]}), team=list("xxy")), known)


def test_enrichment_is_fishers_test_corrected_over_all_pairs():
    rng = np.random.default_rng(1)
    found, sets = random_groups(rng, 8), random_groups(rng, 5)
    sets[5] = found[2][:-1]
    tests = {}
    for group, a in found.items():
        for name, b in sets.items():
            both = len({*a} & {*b})
            counts = [[both, len(a) - both], [len(b) - both, 40 - len({*a, *b})]]
            tests[group, str(name)] = fisher_exact(counts, "greater").pvalue
    q = dict(zip(tests, false_discovery_control(list(tests.values())), strict=True))
    table = enrichment(two_mode(found, range(40)), two_mode(sets), max_q=1)
    keys = list(zip(table["group"], table["set"], strict=True))
    assert keys[0] == (2, "5")
    assert table["p"].tolist() == pytest.approx([tests[key] for key in keys])
    assert table["q"].tolist() == pytest.approx([q[key] for key in keys])
    assert table["expected"][0] == len(found[2]) * len(sets[5]) / 40


def test_random_sets_are_seldom_significant():
    rng = np.random.default_rng(2)
    found = two_mode(random_groups(rng, 20, 200), range(200))
    runs = [len(enrichment(found, list(random_groups(rng, 20, 200).values()))) for _ in range(40)]
    assert np.count_nonzero(runs) <= 2


def test_groups_are_named_by_the_attribute_that_explains_them():
    rng = np.random.default_rng(3)
    found = two_mode({"a": range(16), "b": range(16, 32), "c": range(14, 60, 5)}, range(60))
    team = ["Sales"] * 14 + ["Legal"] * 18 + ["Plant"] * 14 + ["Depot"] * 14
    noise = {"coin": rng.integers(2, size=60), "height": rng.random(60), "tags": [["x"]] * 60}
    found = with_attributes(found, **noise, team=team, floor=[1.0] * 32 + [2.0] * 28)
    explanation = explaining_attribute(found)
    assert explanation[:2] == ("team", 2)
    assert explanation.names.fillna("").tolist() == ["Sales (14 of 16)", "Legal (16 of 16)", ""]
    assert names_by(found, "team").tolist() == ["Sales (14 of 16)", "Legal (16 of 16)", "c"]
    assert names_by(found, "floor").tolist()[:2] == ["floor 1 (16 of 16)", "floor 1 (16 of 16) (2)"]
    assert explaining_attribute(with_attributes(found, **noise)) is None
