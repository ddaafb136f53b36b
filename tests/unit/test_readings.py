"""Leaders, hierarchy, bridges and projections against their definitions and known values."""

from dataclasses import replace
from fractions import Fraction
from itertools import combinations

import numpy as np
import pandas as pd
import pytest

import overlace as ol
from tests.contexts import FIGURE_3, SEEDS, random_table, sets_of
from tests.support import BUNDLED, two_mode


def dominance(table):
    _, groups = sets_of(table)
    return {(x, y) for x in groups for y in groups if groups[y] and groups[y] < groups[x]}


@pytest.mark.parametrize("seed", SEEDS[::2])
def test_hierarchy_equals_its_definition(seed):
    table = random_table(seed)
    pairs = dominance(table)
    nearest = {(x, y) for x, y in pairs if not any({(x, z), (z, y)} <= pairs for z in table.ids)}
    steps = table.hierarchy()
    assert list(zip(steps["above"], steps["below"], strict=True)) == sorted(nearest)
    for entity in table.ids[:3]:
        above, below = (rows.set_index("id") for rows in (table.above(entity), table.below(entity)))
        assert dict(above["nearest"]) == {x: (x, y) in nearest for x, y in pairs if y == entity}
        assert dict(below["nearest"]) == {y: (x, y) in nearest for x, y in pairs if x == entity}
        assert above["affiliations"].is_monotonic_increasing
        assert below["affiliations"].is_monotonic_decreasing


@pytest.mark.parametrize("seed", SEEDS)
def test_leaders_equal_their_definition(seed):
    table = random_table(seed)
    (members, groups), pairs = sets_of(table), dominance(table)
    leads = []
    for row in table.leaders().itertuples():
        group = sorted(members[row.id])
        leaders = [y for y in group if not any((x, y) in pairs for x in group)]
        leads += [member in leaders for member in group]
        several = "tied" if len({groups[leader] for leader in leaders}) == 1 else "shared"
        assert row.leaders == leaders
        assert row.lead == {0: "none", 1: "single"}.get(len(leaders), several)
    assert table.leads.tolist() == leads


@pytest.mark.parametrize("seed", SEEDS)
def test_bridge_scores_equal_their_definition(seed):
    table = random_table(seed)
    members, groups = sets_of(table)
    scores = {
        x: sum(
            Fraction(1, len(groups[x] & groups[y]) * (len(members[group]) - 1))
            for group in groups[x]
            for y in members[group] - {x}
        )
        for x in groups
    }
    assert table.bridge_scores == pytest.approx([*map(float, scores.values())], abs=1e-9)
    frame = table.bridges(min_size=3)
    ranked = sorted((x for x in groups if len(groups[x]) > 1), key=lambda x: (-scores[x], x))
    assert frame["id"].tolist() == ranked
    assert frame["joins"].tolist() == [[str(group) for group in sorted(groups[x])] for x in ranked]
    large = [sum(len(members[group]) >= 3 for group in groups[x]) for x in ranked]
    assert frame["large_affiliations"].tolist() == large
    assert frame["paper_bridge"].tolist() == [count > 1 for count in large]


def test_entities_in_few_groups_can_be_left_out_of_the_hierarchy():
    steps = two_mode(FIGURE_3).hierarchy(min_groups=2)
    assert steps[["above", "below"]].to_numpy().tolist() == [[3, 2]]


@pytest.mark.parametrize("seed", SEEDS[9::8])
def test_memberships_without_a_positive_weight_count_for_nothing(seed):
    table = random_table(seed)
    weights = np.random.default_rng(seed).integers(-1, 3, table.n_memberships)
    signed = replace(table, membership_attributes=pd.DataFrame({"weight": weights}))
    ends = table.members.items[weights > 0], table.members.owners()[weights > 0]
    plain = ol.TwoModeNetwork.from_positions(table.ids, table.group_ids, *ends)
    for read in [
        lambda table: table.leaders(),
        lambda table: table.bridges(),
        lambda table: table.hierarchy(),
        lambda table: table.above(0),
        lambda table: table.project("groups").links(),
        lambda table: ol.lattice(table).to_frame("full"),
        lambda table: ol.lattice(table, groups=[0, 1]).implications(),
    ]:
        pd.testing.assert_frame_equal(read(signed), read(plain))
    assert ol.lattice(signed).concept(entities=[0]) == ol.lattice(plain).concept(entities=[0])
    assert not signed.leads[weights <= 0].any()
    assert len(signed.memberships()) == table.n_memberships


def test_the_papers_figure_3():
    table = two_mode(FIGURE_3, ids=[6])
    steps = table.hierarchy()
    assert steps[["above", "below"]].to_numpy().tolist() == [[2, 1], [2, 4], [3, 2], [3, 5]]
    assert table.above(6).empty
    assert table.leaders()["leaders"].tolist() == [[3], [3], [3]]


def test_known_bridges_of_netscience():
    groups = ol.affiliations(ol.read(BUNDLED / "netscience.gml").largest_component(), trim=False)
    frame = groups.bridges().set_index("name")
    assert (groups.members.sizes() >= 6).sum() == 13
    assert frame["paper_bridge"].sum() == 10
    in_three = frame.index[frame["large_affiliations"] == 3]
    assert set(in_three) == {"BARABASI, A", "JEONG, H", "OLTVAI, Z"}
    expected = {"NEWMAN, M": 10.7917, "BARABASI, A": 8.6727, "JEONG, H": 6.3286, "PODANI, J": 1.2}
    assert dict(frame["bridge_score"][list(expected)].round(4)) == expected
    assert frame.index[0] == "NEWMAN, M"
    assert not frame["paper_bridge"].iloc[0]


def test_a_hierarchy_of_too_many_equals_is_refused():
    table = two_mode({"all": list(range(10_000)), "half": list(range(5_000))})
    with pytest.raises(ol.LimitError, match=r"25,000,000 rows.*above\(\)"):
        table.hierarchy()
    assert len(table.below(0)) == 5_000


@pytest.mark.parametrize("seed", SEEDS[::3])
def test_projections_equal_their_definition(seed, monkeypatch):
    monkeypatch.setattr("overlace.analytics.core.two_mode.PAIRS_PER_BLOCK", 10)
    table = random_table(seed)
    members, groups = sets_of(table)
    for onto, rows, columns in ("entities", groups, members), ("groups", members, groups):
        for weight, least in ("count", 0), ("count", 2), ("newman", 0), ("newman", 1):
            expected = {
                (x, y): sum(
                    Fraction(1, len(columns[key]) - 1 if weight == "newman" else 1)
                    for key in rows[x] & rows[y]
                )
                for x, y in combinations(rows, 2)
            }
            expected = {pair: float(w) for pair, w in expected.items() if w and w >= least}
            found = table.project(onto, weight=weight, min_weight=least)
            assert found.ids.tolist() == list(rows)
            links = found.links()
            assert list(zip(links["source"], links["target"], strict=True)) == list(expected)
            assert links["weight"].tolist() == pytest.approx(list(expected.values()))


def test_projections_that_would_not_fit_are_refused():
    with pytest.raises(ol.LimitError, match=r"19,999,900,000 pairs.*200,000.*min_weight"):
        two_mode({"all": list(range(200_000))}).project()
    twice = two_mode({"a": list(range(10)), "b": list(range(10))})
    assert twice.project(max_links=45).n_links == 45
    with pytest.raises(ol.LimitError, match="limit is 44 links"):
        twice.project(min_weight=2, max_links=44)
    assert twice.project(min_weight=3, max_links=44).n_links == 0


@pytest.mark.parametrize(
    ("call", "message"),
    [
        (lambda table: table.project("people"), "onto must be one of 'entities', 'groups'"),
        (lambda table: table.project(weight="sum"), "weight must be one of 'count', 'newman'"),
        (lambda table: table.project(min_weight=-1), "min_weight must be a number of at least 0"),
        (lambda table: table.bridges(0), "min_size must be a whole number of at least 1"),
        (lambda table: table.above(7), "There is no entity '7'"),
    ],
)
def test_bad_options(call, message):
    with pytest.raises(ol.InputError, match=message):
        call(two_mode(FIGURE_3))


def test_transposing_and_keeping_carry_every_attribute():
    table = ol.TwoModeNetwork.from_positions(
        ["b", "a"],
        ["y", "x"],
        np.array([0, 1, 1]),
        np.array([1, 0, 1]),
        attributes=pd.DataFrame({"age": [30, 40]}),
        group_attributes=pd.DataFrame({"name": ["Why", "Ex"]}),
        membership_attributes=pd.DataFrame({"weight": [2.0, 3.0, 5.0]}),
    )
    assert table.to_scipy().toarray().tolist() == [[5, 3], [2, 0]]
    turned = table.transposed()
    assert turned.to_scipy().toarray().tolist() == [[5, 2], [3, 0]]
    assert turned.names.tolist() == table.project("groups").names.tolist() == ["Ex", "Why"]
    assert turned.to_frame()["age"].tolist() == [40, 30]
    part = table._masked(np.array([False, True]), np.array([True, False]))
    assert part.memberships().to_numpy().tolist() == [["b", "x", 2.0]]


def test_bridges_with_equal_scores_share_a_rank():
    members = {"a": [1, 2], "b": [2, 3], "c": [3, 4], "d": [4, 5], "e": [4, 6]}
    table = two_mode(members).bridges()
    assert table[["id", "rank"]].to_numpy().tolist() == [[4, 1], [2, 2], [3, 2]]
