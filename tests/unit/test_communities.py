"""The search for communities."""

from itertools import combinations

import networkx as nx
import numpy as np
import pytest

import overlace as ol
from overlace.analytics.communities.cover import MIN_BLOCKED_LINKS, Cover
from overlace.analytics.communities.search import arbitrary_cuts
from overlace.analytics.communities.sifting import with_strengths
from overlace.analytics.core.triangles import link_triangles
from overlace.generate import rewired
from tests.community_properties import (
    CHECKS,
    cliques,
    match,
    searched,
    sets,
    share_of_random_graphs_with_a_community,
    teams,
)
from tests.support import BUNDLED, groups_in_a_crowd, network, random_network, shared


def planted(seed, n=400, count=20, density=0.6, hub=False):
    rng = np.random.default_rng(seed)
    groups = [rng.choice(n, rng.integers(8, 20), replace=False).tolist() for _ in range(count)]
    pairs = [pair for pair in cliques(*groups) if rng.random() < density]
    pairs += rng.integers(n, size=(n, 2)).tolist()
    pairs += [(0, other) for other in range(1, 10 * n) if hub]
    return [tuple(pair) for pair in pairs], groups


@pytest.fixture(scope="module")
def netscience():
    return ol.communities(ol.read(BUNDLED / "netscience.gml"))


@pytest.mark.parametrize("seed", range(2))
@pytest.mark.parametrize("check", CHECKS)
def test_what_must_hold(check, seed):
    check(seed)


def test_chance_is_not_a_finding():
    assert share_of_random_graphs_with_a_community(30, 5, runs=20) <= 0.05


@pytest.mark.parametrize("seed", range(3))
def test_the_totals_of_memberships_are_those_of_a_plain_count(seed):
    pairs, groups = planted(seed, count=60, density=0.8)
    pairs += [(hub, member) for hub in (400, 401) for group in groups for member in group]
    links = with_strengths(network(pairs, np.random.default_rng(seed).integers(1, 9, len(pairs))))
    cover, strengths = Cover(links, 1.0), links.to_scipy().toarray()
    cover.settle(cover.around(cover.add_seeds(links, link_triangles(links))))
    held = cover.members.to_scipy(links.n_entities).toarray()
    assert held.sum(axis=0).max() > 16  # so that a hub's groups are looked up
    assert cover.held["inside"] == pytest.approx((held @ strengths)[cover.numbers, cover.entities])
    covered = strengths * (held.T @ held > 0)
    assert cover.held["explained"].sum() == pytest.approx(covered.sum())
    assert cover.uncovered().n_links == links.n_links - np.count_nonzero(covered) // 2


@pytest.mark.parametrize(
    "name", ["heavy-links-a", "many-pieces-a", "similarity-blocks-a", "small-overlap-a"]
)
def test_small_cases_are_exact(name):
    folder = shared("inputs/results")
    true = [line.split() for line in (folder / f"{name}.truth.cmty.txt").read_text().splitlines()]
    assert match(sets(ol.communities(ol.read(folder / f"{name}.csv"))), true) == 1


def test_valjean_is_in_several_communities():
    found = ol.communities(ol.read(shared("data/networks/lesmis.gml")))
    valjean = found.ids[list(found.names).index("Valjean")]
    assert len(found.of(valjean)) >= 2


@pytest.mark.parametrize(
    ("graph", "arbitrary"),
    [
        (nx.watts_strogatz_graph(60, 6, 0), True),
        (nx.watts_strogatz_graph(500, 10, 0), True),
        (nx.ring_of_cliques(8, 12), False),
        (nx.cartesian_product(nx.complete_graph(8), nx.cycle_graph(10)), False),
        (nx.karate_club_graph(), False),
    ],
)
def test_cuts_are_arbitrary_where_all_entities_are_alike(graph, arbitrary):
    found = ol.communities(network(list(nx.convert_node_labels_to_integers(graph).edges)))
    assert found.n_groups > 1
    assert arbitrary_cuts(found.network, found.main_positions) == arbitrary


def test_two_cliques_that_share_a_member():
    found = ol.communities(network(cliques("abcde", "efghi")))
    assert sets(found) == {frozenset("abcde"), frozenset("efghi")}
    assert found.bridges()["id"].tolist() == ["e"]


def test_karate_has_its_two_sides():
    found = ol.communities(ol.read(BUNDLED / "karate.gml"))
    assert found.n_groups >= 2
    assert found.main.iloc[0] != found.main.iloc[-1]


@pytest.mark.parametrize("seed", range(3))
def test_planted_groups_are_found(seed):
    pairs, groups = planted(seed)
    assert ol.communities(network(pairs)).compare(groups)["match"][0] > 0.85


def test_a_clique_with_most_of_the_links_is_found():
    noise = np.random.default_rng(0).integers(1000, size=(2000, 2)).tolist()
    assert sets(ol.communities(network([*cliques(range(200)), *noise]))) == {frozenset(range(200))}


def test_a_lone_ring_among_random_links_is_found():
    ring, n_found = cliques(range(6))[:13], 0
    for seed in range(10):
        noise = np.random.default_rng(seed).integers(300, size=(600, 2)).tolist()
        n_found += any(set(range(6)) <= group for group in searched(ring + noise))
    assert n_found >= 9


@pytest.mark.parametrize(("n", "n_links"), [(50, 100), (100, 150), (300, 300)])
def test_a_true_group_lets_no_chance_group_pass_beside_it(n, n_links):
    def has_another(seed):
        noise = np.random.default_rng(seed).integers(n, size=(n_links, 2)).tolist()
        return len(searched(cliques(range(8)) + noise)) > 1

    assert sum(map(has_another, range(20))) <= 1


def test_rewired_networks_have_next_to_none(netscience):
    karate = ol.read(BUNDLED / "karate.gml")
    for net in (karate, netscience.network, network(planted(0)[0]), random_network(0, 60, 0.1)):
        assert sum(ol.communities(rewired(net, seed=seed)).n_groups for seed in range(10)) <= 2


@pytest.mark.parametrize(
    "net",
    [
        network([]),
        network([], ids=[1]),
        network([(1, 2)]),
        network([(0, leaf) for leaf in range(1, 9)]),
        network(cliques("abcde", "fghij"), [-1] * 20),
    ],
)
def test_networks_without_communities(net):
    found = ol.communities(net)
    assert found.to_frame().empty
    assert found.leaders().empty
    assert found.main.isna().all()
    assert ol.communities(net, start=found).n_groups == 0


def test_where_all_pairs_are_linked_the_weights_tell():
    rng, pairs = np.random.default_rng(0), cliques(range(40))
    weights = [rng.random() + (first // 10 == second // 10) for first, second in pairs]
    expected = {frozenset(range(first, first + 10)) for first in range(0, 40, 10)}
    assert sets(ol.communities(network(pairs, weights))) == expected
    assert ol.communities(network(pairs, rng.random(len(pairs)))).n_groups == 0


def test_the_order_of_rows_and_the_unit_of_weight_play_no_part(netscience):
    links = netscience.network.links().sample(frac=1, random_state=0)
    pairs = list(zip(links["target"], links["source"], strict=True))
    again = ol.communities(network(pairs, links["weight"].to_numpy() * 8, netscience.ids))
    columns = ["id", "members", "evidence"]
    assert again.to_frame()[columns].equals(netscience.to_frame()[columns])


def test_communities_are_ranked_distinct_and_named(netscience):
    table = netscience.to_frame()
    assert table["evidence"].is_monotonic_decreasing
    assert table["evidence"].min() > 0
    assert table["name"].is_unique
    assert "Around NEWMAN, M" in set(table["name"])
    assert max(len(a & b) / len(a | b) for a, b in combinations(sets(netscience), 2)) <= 0.5
    graph = netscience.network.to_networkx()
    densities = [nx.density(graph.subgraph(members)) for members in table["members"]]
    assert table["density"].tolist() == pytest.approx(densities)
    assert not set(table["id"]) & set(ol.affiliations(netscience.network).group_ids)


def test_a_higher_resolution_gives_smaller_communities(netscience):
    found = (ol.communities(netscience.network, resolution=level) for level in (0.2, 1, 5))
    low, middle, high = (it.members.sizes().mean() for it in found)
    assert low > middle > high


def test_main_is_ones_own_or_the_nearest():
    pairs = [*cliques("abcdef", "fghij"), ("j", "x"), ("x", "y"), ("y", "z"), ("p", "q")]
    found = ol.communities(network(pairs))
    assert found.main["f"] == found.main["a"] != found.main["g"] == found.main["z"]
    assert found.main.index[found.main.isna()].tolist() == ["p", "q"]


def test_from_a_start_only_communities_at_changed_links_change(netscience):
    net = netscience.network
    assert ol.communities(net, start=netscience).to_frame().equals(netscience.to_frame())
    links = net.links()
    gone = links.sample(30, random_state=1)
    kept = links.drop(gone.index)
    pairs = list(zip(kept["source"], kept["target"], strict=True))
    after = ol.communities(network(pairs, kept["weight"].to_numpy()), start=netscience)
    relinked = {*gone["source"], *gone["target"]}
    assert sets(after) != sets(netscience)
    assert {group for group in sets(netscience) if not group & relinked} <= sets(after)


def test_a_start_on_the_same_network_changes_no_evidence():
    net = ol.read(shared("data/networks/ca-GrQc.txt"))
    found = ol.communities(net)
    assert ol.communities(net, start=found).to_frame().equals(found.to_frame())


def test_from_a_start_communities_merge_split_and_gain_members():
    others = [range(first, first + 6) for first in range(100, 160, 6)]
    apart = network(cliques(range(7), range(7, 14), "abcde", *others))
    joined = network(cliques(range(14), "abcdef", *others))
    for before, after, event in ((apart, joined, "merged"), (joined, apart, "split")):
        start = ol.communities(before)
        events = ol.changes(start, ol.communities(after, start=start))["event"]
        assert events.tolist() == [event, event, "changed"]


def test_bad_arguments():
    with pytest.raises(ol.InputError, match="resolution must be a number from"):
        ol.communities(network([(1, 2)]), resolution=0)
    with pytest.raises(ol.InputError, match="start must be earlier communities, not a Network"):
        ol.communities(network([(1, 2)]), start=network([(1, 2)]))


def test_caltech_houses_are_recognisable():
    folder = shared("data/networks")
    net = ol.read(folder / "Caltech36.edges.txt", nodes=folder / "Caltech36.nodes.csv")
    found = ol.communities(net)
    best = found.enrichment("dorm").query("overlap > size / 2 and overlap > set_size / 2")
    assert found.n_groups <= 80
    assert best["set"].nunique() >= 7


@pytest.fixture(scope="module")
def large():
    """A component that is searched in blocks, and its groups."""
    pairs, groups = planted(0, n=20_000, count=1600)
    net = network(pairs)
    assert net.n_links > MIN_BLOCKED_LINKS
    return net, groups


def test_any_number_of_threads_gives_the_same_levels(large):
    net, groups = large
    first, *others = (ol.communities(net, threads=threads) for threads in (1, 2, 5))
    assert first.compare(groups)["match"][0] > 0.9
    for other in others:
        for one, another in zip(first.levels, other.levels, strict=True):
            assert one.to_frame().equals(another.to_frame())


def test_unrelated_data_does_not_shift_the_blocks_of_a_large_component(large):
    pairs = np.column_stack([large[0].sources, large[0].targets]).tolist()
    others, _ = teams(np.random.default_rng(0), 30, 20, 0.7, 0.01, first=-600)
    assert {group for group in searched(others + pairs) if min(group) >= 0} == searched(pairs)


@pytest.mark.parametrize("background", [0.15, 0.2])
def test_plain_groups_in_a_dense_network_are_found_and_stay(background):
    net, groups = groups_in_a_crowd(background)
    found = ol.communities(net)
    assert found.n_groups == len(groups)
    assert found.compare(groups)["match"][0] > 0.9
    assert ol.communities(net, start=found).to_frame().equals(found.to_frame())
