"""The levels above and below the communities, and the bridges between groups."""

from collections import Counter
from dataclasses import replace
from itertools import combinations, pairwise

import numpy as np
import pandas as pd
import pytest

import overlace as ol
from overlace.analytics._util.arrays import Rows
from overlace.analytics.communities.level_links import inside_links
from overlace.analytics.communities.levels import Level
from overlace.analytics.partitions.matrix import Matrix
from tests.support import network, random_network, shared

SEEDS = range(5)


def blocks(seed, chances, size):
    """Pairs among blocks of one size, linked with the chance that a matrix gives for them."""
    block = np.arange(len(chances) * size) // size
    first, second = np.triu_indices(len(block), 1)
    linked = np.random.default_rng(seed).random(len(first)) < chances[block[first], block[second]]
    return list(zip(first[linked].tolist(), second[linked].tolist(), strict=True))


def teams(seed, n_departments=4, n_teams=4, size=10, chances=(0.9, 0.15, 0.01)):
    team = np.arange(n_departments * n_teams)
    alike = [team[:, None] == team, team[:, None] // n_teams == team // n_teams]
    return blocks(seed, np.select(alike, chances[:2], chances[2]), size)


def spans(count, size):
    return [range(size * at, size * at + size) for at in range(count)]


def best_match(found, groups):
    return max(level.compare(groups)["match"][0] for level in found.levels)


def sets(level, among=None):
    groups = {frozenset(members) for members in level.to_frame()["members"]}
    return {group for group in groups if among is None or group <= set(among)}


@pytest.fixture(scope="module")
def firm():
    """Three departments of eight teams."""
    return teams(0, 3, 8, 10, (0.9, 0.02, 0.001))


@pytest.fixture(scope="module")
def found(netscience):
    return ol.communities(netscience)


@pytest.mark.parametrize("seed", SEEDS)
@pytest.mark.parametrize("chances", [(0.9, 0.04, 0.002), (0.95, 0.3, 0.01)])
def test_teams_in_departments_give_both_and_nothing_else(seed, chances):
    found = ol.communities(network(teams(seed, chances=chances)))
    assert len(found.levels) == 2
    assert found.levels[0].compare(spans(4, 40))["match"][0] > 0.95
    assert found.levels[1].compare(spans(16, 10))["match"][0] > 0.85
    assert not found.levels[0].arbitrary


@pytest.mark.parametrize("seed", SEEDS)
@pytest.mark.parametrize("in_department", [0.1, 0.15])
def test_both_are_found_where_some_communities_are_teams_and_some_departments(seed, in_department):
    found = ol.communities(network(teams(seed, chances=(0.9, in_department, 0.01))))
    assert found.levels[0].compare(spans(4, 40))["match"][0] > 0.95
    assert found.levels[-1].compare(spans(16, 10))["match"][0] > 0.85


@pytest.mark.parametrize("seed", range(3))
def test_each_region_lies_wholly_in_one_above_it(seed):
    found = ol.communities(ol.generate.forest_fire(3000, 0.35, seed=seed))
    assert found.level >= 3
    for above, level in pairwise(found.levels[: found.level]):
        assert level.parent_shares.tolist() == [1] * level.n_groups
        assert above.n_groups < level.n_groups < found.n_groups


@pytest.mark.parametrize(("n", "degree"), [(30, 4), (100, 2), (100, 8), (60, 30), (600, 3)])
def test_a_random_network_has_no_regions_or_parts(n, degree):
    for seed in range(10):
        assert len(ol.communities(random_network(seed, n, degree / n)).levels) == 1


@pytest.mark.parametrize("seed", SEEDS)
def test_random_weights_make_no_regions(seed):
    pairs = blocks(seed, np.array([[0.05]]), 200)
    weights = np.random.default_rng(seed).lognormal(0, 2, len(pairs))
    assert ol.communities(network(pairs, weights)).level == 0


def test_regions_over_unrelated_teams_are_called_arbitrary():
    tops = [
        ol.communities(network(teams(seed, 1, 30, 12, (0.8, 0.006, 0)))).levels[0] for seed in SEEDS
    ]
    assert all(top.role == "region" and 2 <= top.n_groups <= 12 and top.arbitrary for top in tops)


@pytest.mark.parametrize("seed", range(3))
def test_large_sparse_classes_are_found_without_dense_communities(seed):
    found = ol.communities(network(teams(seed, 1, 4, 300, (0.022, 0.0015, 0))))
    assert best_match(found, spans(4, 300)) > 0.9
    assert not found.levels[0].arbitrary


def test_leaves_go_with_their_hubs():
    hubs = [(a, b) for a, b in combinations(range(20), 2) if a // 5 == b // 5 or b == a + 1]
    found = ol.communities(network(hubs + [(leaf % 20, leaf) for leaf in range(20, 1000)]))
    top = found.levels[0]
    assert top.groups.sizes().tolist() == [1] * 1000
    assert sets(top) == {frozenset(e for e in range(1000) if e % 20 // 5 == g) for g in range(4)}


def test_unrelated_components_change_no_level(firm):
    alone = ol.communities(network(firm))
    cliques = [(a, b) for own in spans(500, 5)[200:] for a, b in combinations(own, 2)]
    other = [(5000 + a, 5000 + b) for a, b in teams(1)]
    found = ol.communities(network(firm + cliques + other, ids=[9999]))
    for role in ("region", "community"):
        levels = [
            [sets(one, range(240)) for one in f.levels if one.role == role] for f in (alone, found)
        ]
        assert levels[0] == levels[1]
    top = found.levels[0]
    assert top.group_names[top.rest] == "Small components"
    assert top.to_frame()["members"][top.rest] == list(range(1000, 2500))
    assert top.main.index[top.main.isna()].tolist() == [9999]


def test_every_level_is_measured_as_its_members_and_links_say(found):
    weights = found.network.to_scipy().toarray()
    assert found.levels[found.level] is found
    for at, level in enumerate(found.levels):
        assert (level.level, level.levels) == (at, found.levels)
        rows = [level.members.row(group) for group in range(level.n_groups)]
        inside = [weights[np.ix_(row, row)] for row in rows]
        assert level.strengths == pytest.approx(np.concatenate([w.sum(axis=1) for w in inside]))
        assert level.member_links.tolist() == [n for w in inside for n in (w > 0).sum(axis=1)]
        shares = [w.sum() / weights[row].sum() for w, row in zip(inside, rows, strict=True)]
        assert level.to_frame()["inside"].tolist() == pytest.approx(shares)
        ends = level.main.to_numpy()[[found.network.sources, found.network.targets]].T
        between = Counter(
            frozenset(pair) for pair in ends if pd.notna(pair).all() and pair[0] != pair[1]
        )
        joins = level.joins()[["first", "second", "links"]].to_numpy()
        assert {frozenset(pair): links for *pair, links in joins} == between


def test_the_links_of_a_hub_are_looked_up_correctly():
    net = network([(0, other) for other in range(1, 200, 2)] + [(1, 2), (3, 198), (198, 199)])
    groups = Rows.from_pairs(np.repeat([0, 1], 3), net.positions([0, 1, 2, 0, 198, 199]), 2)
    inside = inside_links(Matrix.of(net.to_scipy()), groups)
    assert np.diff(inside.offsets).tolist() == [1, 2, 1, 1, 1, 2]


def test_the_tree_gives_each_group_once_with_the_parents_that_hold_it(found):
    tree = found.tree().set_index("id")
    assert tree.index.is_unique
    assert tree["name"][tree["name"] != "Small components"].is_unique
    for above, level in zip(found.levels, found.levels[1:], strict=False):
        holders = above.to_frame().set_index("id")["members"].map(set)
        for group in level.to_frame()[level.is_new].itertuples():
            held = holders.map(lambda members, own=group.members: len(members.intersection(own)))
            parents = tree["parents"][group.id]
            assert held[parents[0]] == held.max()
            assert set(parents) == {parents[0], *held.index[3 * held >= group.size]}


def test_a_group_can_have_two_parents():
    net = network([*combinations(range(6), 2), *combinations(range(6, 12), 2), (4, 6), (5, 7)])
    halves = Level(Rows.from_owners(np.arange(12) // 6, 2), np.ones(2))
    across = Level(Rows.from_pairs(np.zeros(5, int), np.arange(4, 9), 1), np.ones(1))
    found = ol.Communities.from_levels(net, [halves, across], 1, resolution=1)
    assert found.parent_shares.tolist() == [0.6, 0.4]
    assert found.tree()["parents"].map(len).tolist() == [0, 0, 2]


def test_stored_levels_give_the_same_result(found):
    layers = [layer._replace(main=None) for layer in found.layers]
    again = ol.Communities.from_levels(found.network, layers, found.level, resolution=1)
    assert again.tree().equals(found.tree())
    assert again.bridges().equals(found.bridges())


def test_threads_and_the_order_of_rows_change_nothing(firm):
    first, second = (
        ol.communities(network(firm), threads=1),
        ol.communities(network(firm[::-1]), threads=3),
    )
    assert first.tree().equals(second.tree())


@pytest.mark.parametrize("count", [1, 2, 3, 8, 24])
def test_a_cut_by_number(firm, count):
    found = ol.communities(network(firm))
    cut = found.cut(count)
    assert (cut.n_groups, cut.n_memberships >= 240) == (count, True)
    assert (cut is found.levels[0]) == (count == 3)
    assert found.cut(1000) is found.levels[-1]


@pytest.mark.parametrize("count", [2, 5, 25])
def test_a_cut_by_number_counts_the_small_components_as_one(firm, count):
    cliques = [pair for own in spans(300, 5)[200:] for pair in combinations(own, 2)]
    found = ol.communities(network(firm + cliques))
    cut = found.cut(count)
    assert (cut.n_groups, cut.group_names[cut.rest]) == (count, "Small components")
    assert found.cut(100) is found


@pytest.mark.parametrize("most", [4, 15, 100, 1000])
def test_a_cut_by_size_keeps_the_groups_of_the_tree_that_fit(found, most):
    cut, tree = found.cut(max_size=most).to_frame(), found.tree()
    assert cut["size"].max() <= most
    assert cut["name"].is_unique
    fits = tree.query("level == 0 and size <= @most")
    assert set(zip(fits["id"], fits["name"], strict=True)) <= set(
        zip(cut["id"], cut["name"], strict=True)
    )


def test_a_cut_needs_one_measure(found):
    with pytest.raises(ol.InputError, match="either a number of groups or max_size"):
        found.cut()
    with pytest.raises(ol.InputError, match="count must be a whole number"):
        found.cut(0)


def test_ids_and_names_last_on_every_level(firm):
    first = ol.communities(network(firm))
    assert ol.communities(network(firm), start=first).tree().equals(first.tree())
    grown = firm + [(240 + at, member) for at in range(3) for member in range(80 * at, 80 * at + 9)]
    second = ol.communities(network(grown), start=first)
    before, after = (one.tree().set_index("id").sort_index() for one in (first, second))
    assert after["name"].equals(before["name"])
    assert (after["size"] - before["size"]).sum() == 6


def test_a_name_goes_when_its_namesake_does(firm):
    first = ol.communities(network(firm))
    namesake = int(first.levels[0].group_names[0].removeprefix("Region of "))
    second = ol.communities(network([pair for pair in firm if namesake not in pair]), start=first)
    assert set(second.tree()["id"]) == set(first.tree()["id"])
    assert not second.tree()["name"].str.contains(rf"\b{namesake}\b").any()


def test_regions_follow_a_real_change(firm):
    first = ol.communities(network(firm))
    dealt = np.arange(240).reshape(3, 8, 10).transpose(1, 0, 2).ravel()  # the teams change places
    later = network([(dealt[a], dealt[b]) for a, b in firm])
    assert (
        ol.communities(later, start=first)
        .levels[0]
        .compare(dealt.reshape(3, 80).tolist())["match"][0]
        > 0.95
    )


def test_names_from_known_sets_reach_every_level_but_not_over_a_users(firm):
    found = ol.communities(network(firm))
    own = pd.DataFrame({"name": ["Mine"]}, found.group_ids[:1])
    named = replace(found, annotations=own).named(dict(zip("ABC", spans(3, 80), strict=True)))
    assert sorted(named.levels[0].group_names) == [f"{set_} (region 80 of 80)" for set_ in "ABC"]
    assert named.group_names[0] == "Mine"
    assert named.group_names[1:].str.match(r"[ABC] \(\d+ of \d+\)").all()


def plain_brokerage(level):
    """The scores by the definition, with sets and loops."""
    main, groups, neighbours = level.main_positions, level.groups, level.network.neighbours
    sizes, counts = Counter(main), []
    for entity in range(level.n_entities):
        near = [n for n in neighbours.row(entity) if groups.sizes()[neighbours.row(n)].any()]
        counts.append(
            Counter(main[entity] if main[entity] in groups.row(n) else main[n] for n in near)
        )
    paths = Counter()
    for k in counts:
        paths.update({(c, d): k[c] * k[d] for c, d in combinations(sorted(k), 2)})

    def term(k, c, d):
        harmonic = 2 / (1 / (k[c] - 0.5) + 1 / (k[d] - 0.5))
        return (sizes[c] * sizes[d]) ** 0.25 * harmonic * k[c] * k[d] / paths[c, d]

    return [sum(term(k, c, d) for c, d in combinations(sorted(k), 2)) for k in counts]


def test_brokerage_equals_its_definition_on_every_level(found):
    above = 0
    for level in found.levels:
        own = np.array(plain_brokerage(level))
        assert level.brokerage.scores == pytest.approx((own + above) * (own > 0))
        above = above if level.arbitrary else level.brokerage.scores


def test_newman_is_a_top_bridge(found):
    assert "NEWMAN, M" in found.bridges()["name"][:5].tolist()


def test_valjean_is_the_top_bridge():
    found = ol.communities(ol.read(shared("data/networks/lesmis.gml")))
    assert found.bridges()["name"][0] == "Valjean"


@pytest.mark.parametrize("count", [16, 30, 100])
def test_where_a_ring_of_cliques_is_cut_into_regions_ranks_nobody(count):
    cliques = [pair for own in spans(count, 6) for pair in combinations(own, 2)]
    ring = [(6 * at + 5, 6 * (at + 1) % (6 * count)) for at in range(count)]
    found = ol.communities(network(cliques + ring))
    assert found.level and all(level.arbitrary for level in found.levels[: found.level])
    assert found.bridges()["rank"].tolist() == [1] * 2 * count


def test_a_bridge_says_whom_it_joins_and_equals_share_a_rank():
    cliques = [pair for own in spans(2, 8) for pair in combinations(own, 2)]
    found = ol.communities(network([*cliques, (0, 8), (1, 9), (20, 2), (20, 3), (20, 10)]))
    table = found.bridges().set_index("id")
    assert table["rank"][0] == table["rank"][1] and table["rank"][8] == table["rank"][9]
    assert table["rank"].tolist() == table["brokerage"].rank(method="min", ascending=False).tolist()
    assert table.loc[20, ["first_links", "second_links", "affiliations"]].tolist() == [2, 1, 0]
    assert table["first"][20] == found.of(2)["name"][0]
    assert table["share"].sum() == pytest.approx(1)
