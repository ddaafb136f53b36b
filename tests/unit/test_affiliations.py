"""The search against brute force, and against the known values of public networks."""

from itertools import combinations

import numpy as np
import pytest

import overlace as ol
from tests.plexes import (
    assert_same,
    chosen,
    groups_of,
    links_of,
    maximal_plexes,
    ranking,
    winners,
)
from tests.support import BUNDLED, network, random_network, shared, two_mode


def assert_exact(net, k=2, select="conductance"):
    result = ol.affiliations(net, k=k, select=select, budget=None, trim=False)
    expected = winners(net, ranking(net, maximal_plexes(net, k), select))
    assert sorted(groups_of(result)) == sorted(set(expected))
    assert chosen(result) == expected


@pytest.mark.parametrize("select", ["conductance", "size"])
@pytest.mark.parametrize("k", [1, 2])
def test_equals_brute_force(k, select):
    for seed in range(77):
        assert_exact(random_network(seed, 4 + seed % 11, 0.1 + seed % 7 / 8), k, select)


@pytest.mark.parametrize("parts", [(4, 5), (3, 3, 3, 3), (2, 2, 2, 2, 2, 2), (1, 1, 10)])
def test_ties_go_to_the_first_ids_as_text(parts):
    part = np.random.default_rng(1).permutation(np.repeat(np.arange(len(parts)), parts))
    pairs = [(a + 5, b + 5) for a, b in combinations(range(len(part)), 2) if part[a] != part[b]]
    assert_exact(network(pairs))
    assert_exact(network([(f"n{a}", f"n{b}") for a, b in pairs]))


@pytest.mark.parametrize(
    ("file", "total", "n_groups", "n_memberships"),
    [
        ("netscience.gml", 661.903924, 592, 2138),
        ("lesmis.gml", 121.819105, 53, 259),
        ("dolphins.gml", 88.885375, 62, 247),
        ("football.gml", 332.193366, 168, 786),
        ("ca-GrQc.txt", 6422.380460, 3771, 13972),
    ],
)
def test_known_values(file, total, n_groups, n_memberships):
    result = ol.affiliations(ol.read(shared(f"data/networks/{file}")), trim=False)
    assert result.by_link()["conductance"].sum() == pytest.approx(total, abs=1e-6)
    assert (result.n_groups, result.n_memberships) == (n_groups, n_memberships)


def test_netscience_largest_component():
    result = ol.affiliations(ol.read(BUNDLED / "netscience.gml").largest_component(), trim=False)
    assert result.by_link()["conductance"].sum() == pytest.approx(432.938542, abs=1e-6)
    assert (result.n_groups, result.n_memberships, result.n_unproven) == (204, 822, 0)
    assert (result.to_frame()["size"] >= 6).sum() == 13


def trimmed(net, choices):
    """Each link's group, trimmed by the definition."""
    links = links_of(net)
    chose = {(end, group) for link, group in zip(links, choices, strict=True) for end in link}

    def stays(member, group):
        others = set(group) - {member} - set(net.neighbours.row(member).tolist())
        return not others or (member, group) in chose

    return [tuple(member for member in group if stays(member, group)) for group in choices]


@pytest.mark.parametrize("options", [{}, {"select": "size"}, {"k": 1}, {"budget": 10}])
def test_trimming_follows_its_definition(options):
    for seed in range(15):
        net = random_network(seed, 8 + seed, 0.15 + seed % 5 / 10)
        whole = ol.affiliations(net, trim=False, **options)
        result = ol.affiliations(net, **options)
        assert chosen(result) == trimmed(net, chosen(whole))
        assert sorted(groups_of(result)) == sorted(set(chosen(result)))
        assert result.n_groups == whole.n_groups


def test_minimal_thins_the_trimmed_groups():
    for seed in range(15):
        net = random_network(seed, 14, 0.35)
        groups, links = groups_of(ol.affiliations(net, minimal=True)), set(links_of(net))
        assert set(groups) <= set(groups_of(ol.affiliations(net)))
        pairs = [set(combinations(group, 2)) & links for group in groups]
        assert set().union(*pairs) == links
        for place, own in enumerate(pairs):
            assert own - set().union(*pairs[:place], *pairs[place + 1 :])


@pytest.mark.parametrize(
    ("file", "counts"),
    [
        ("netscience.gml", (204, 740, 361, 685)),
        ("karate.gml", (31, 94, 60, 123)),
        ("lesmis.gml", (53, 218, 124, 262)),
    ],
)
def test_known_values_when_trimmed(file, counts):
    path = BUNDLED / file if (BUNDLED / file).exists() else shared(f"data/networks/{file}")
    result = ol.affiliations(ol.read(path).largest_component())
    lattice = ol.lattice(result)
    assert (result.n_groups, result.n_memberships, lattice.n_concepts, lattice.n_covers) == counts
    if file == "netscience.gml":
        assert (result.members.sizes() >= 6).sum() == 12
        assert (result.bridges()["large_affiliations"] >= 2).sum() == 8


def test_the_hub_of_a_star_is_its_only_bridge():
    result = ol.affiliations(network([("Zed", leaf) for leaf in ["Ann", "Bo", "Cy", "Di", "Ed"]]))
    assert result.bridges()["id"].tolist() == ["Zed"]
    assert set(result.hierarchy()["above"]) == {"Zed"}


def test_links_without_a_positive_weight_are_left_out():
    pairs = list(combinations(range(6), 2))
    weights = [1.0 if a // 3 == b // 3 else -float(a % 2) for a, b in pairs]
    net = network(pairs, weights)
    result = ol.affiliations(net)
    assert groups_of(result) == [(0, 1, 2), (3, 4, 5)]
    assert result.network is net
    assert result.by_link()["conductance"].tolist() == [0] * 6
    options = {"k": 2, "select": "conductance", "minimal": False, "budget": None}
    rebuild = ol.Affiliations.from_members
    assert_same(result, rebuild(net, result.members, result.link_proven, **options))
    old = ol.affiliations(network(pairs), trim=False)  # what 0.1.0 stored for the weighted one
    assert_same(old, rebuild(net, old.members, old.link_proven, all_links=True, **options))


def test_missing_links_are_the_unlinked_pairs_within_groups():
    net = random_network(6, 25, 0.3)
    result = ol.affiliations(net)
    members = dict(zip(result.group_ids, groups_of(result), strict=True))
    pairs = {pair for group in members.values() for pair in combinations(group, 2)}
    rows = result.missing_links().to_numpy().tolist()
    assert [(a, b) for a, b, _ in rows] == sorted(pairs - set(links_of(net)))
    assert all({a, b} <= set(members[group]) for a, b, group in rows)
    assert ol.affiliations(net, k=1).missing_links().empty


def test_evidence_gives_affiliations_that_can_be_rebuilt():
    cliques = [range(start, start + 8) for start in range(0, 70, 7)]
    lost = [(start + 1, start + 2) for start in range(0, 70, 7)]
    net = network(
        [pair for group in cliques for pair in combinations(group, 2) if pair not in lost]
    )
    result = ol.affiliations(net, select="evidence")
    assert sorted(groups_of(result)) == list(map(tuple, cliques))
    assert 0 < result.loss < 0.1
    assert list(result.missing_links()[["source", "target"]].itertuples(index=False)) == lost
    options = {name: getattr(result, name) for name in ["k", "select", "minimal", "budget", "loss"]}
    rebuilt = ol.Affiliations.from_members(net, result.members, result.link_proven, **options)
    assert_same(result, rebuilt)
    assert rebuilt.loss == result.loss


def events(n_entities, sizes, loss):
    """Random groups, the network of their links that were not lost, and those that were."""
    rng = np.random.default_rng(0)
    groups = [rng.choice(n_entities, size, replace=False).tolist() for size in sizes]
    pairs = sorted({pair for group in groups for pair in combinations(sorted(group), 2)})
    lost = {pair for pair in pairs if rng.random() < loss}
    return groups, network([pair for pair in pairs if pair not in lost]), lost


@pytest.mark.parametrize("loss", [0, 0.1])
def test_evidence_recovers_events_and_their_loss(loss):
    groups, net, lost = events(600, 17 * [4, 5, 6, 7, 8, 9], loss)
    found = ol.affiliations(net, select="evidence")
    missing = set(found.missing_links()[["source", "target"]].itertuples(index=False, name=None))
    assert found.loss == pytest.approx(loss, abs=0.02)
    assert found.compare(groups)["exact"][0] >= (0.85 if loss else 1)
    assert len(missing ^ lost) <= 0.1 * len(lost)
    held = {pair for group in groups_of(found) for pair in combinations(group, 2)}
    assert set(links_of(net)) <= held


def test_pairs_and_triples_are_not_taken_for_groups_that_lost_links(caplog):
    groups, net, _ = events(2000, 600 * [2, 3], loss=0)
    found = ol.affiliations(net, select="evidence")
    assert found.loss is None
    assert "cannot be estimated" in caplog.text
    assert found.compare(groups)["exact"][0] > 0.98


@pytest.mark.parametrize("loss", [0.4, 0.6, 0.9, 0.97])
def test_a_loss_too_great_to_estimate_is_unknown(loss):
    _, net, _ = events(1000, 30 * [7, 8, 9, 10], loss)
    assert ol.affiliations(net, select="evidence").loss is None


@pytest.mark.parametrize("pairs", [[], [(1, 2), (2, 3)]])
def test_without_triangles_the_loss_is_unknown(pairs):
    assert ol.affiliations(network(pairs), select="evidence").loss is None


def test_unproven_links_are_a_warning(caplog):
    net = random_network(5, 22, 0.6)
    ol.affiliations(net)
    assert not caplog.messages
    result = ol.affiliations(net, budget=0)
    assert f"ran out of budget on {result.n_unproven} of {net.n_links} links" in caplog.text


def test_measures_and_order_of_groups():
    net = random_network(3, 30, 0.25)
    result, links = ol.affiliations(net), set(links_of(net))
    keys = []
    for members, row in zip(groups_of(result), result.group_attributes.itertuples(), strict=True):
        pairs = set(combinations(members, 2))
        out = sum((a in members) != (b in members) for a, b in links)
        inside = len(pairs & links)
        assert row[1:] == (out / (2 * inside + out), len(pairs - links), inside, out, True)
        keys.append((-len(members), row.conductance, sorted(map(str, members))))
    assert keys == sorted(keys)


@pytest.mark.parametrize(("k", "select"), [(1, "size"), (2, "conductance")])
def test_minimal_drops_covered_groups_worst_first(k, select):
    for seed in range(10):
        net = random_network(seed, 12, 0.5)
        plexes, links = maximal_plexes(net, k), set(links_of(net))
        kept = set(winners(net, ranking(net, plexes, select)))
        for group in ranking(net, plexes)[::-1]:
            others = {pair for each in kept - {group} for pair in combinations(each, 2)}
            kept -= {group} if links <= others else set()
        result = ol.affiliations(net, k=k, select=select, minimal=True, trim=False)
        assert set(groups_of(result)) == kept
        ranked = [group for group in ranking(net, plexes, select) if group in kept]
        assert chosen(result) == winners(net, ranked)


@pytest.mark.parametrize("budget", [0, 15, 30])
def test_links_out_of_budget_keep_a_maximal_plex(budget):
    net = random_network(5, 22, 0.6)
    plexes, result = maximal_plexes(net, 2), ol.affiliations(net, budget=budget, trim=False)
    exact, found = winners(net, ranking(net, plexes)), chosen(result)
    assert result.n_unproven > 0
    assert set(found) == set(groups_of(result)) <= {plex[0] for plex in plexes}
    assert found == winners(net, [group for group in ranking(net, plexes) if group in found])
    assert all(found[link] == exact[link] for link in np.flatnonzero(result.link_proven))
    doubtful = {found[link] for link in np.flatnonzero(~result.link_proven)}
    proven = [group not in doubtful for group in groups_of(result)]
    assert result.group_attributes["proven"].tolist() == proven


@pytest.mark.parametrize("budget", [200, 3000, None])
def test_threads_and_row_order_change_nothing(budget):
    net = random_network(2, 150, 0.25)
    pairs = np.random.default_rng(0).permutation(links_of(net))[:, ::-1].tolist()
    result = ol.affiliations(net, budget=budget, threads=1)
    assert_same(result, ol.affiliations(network(pairs), budget=budget, threads=3))


@pytest.mark.parametrize(
    "options", [{}, {"trim": False}, {"budget": 20}, {"minimal": True, "select": "size"}]
)
def test_from_members_in_any_order(options):
    result = ol.affiliations(random_network(4, 40, 0.3), **options)
    order = np.random.default_rng(0).permutation(result.n_groups)
    members = result.members.take(order)
    options = {name: getattr(result, name) for name in ["k", "select", "minimal", "budget", "trim"]}
    options["preference"] = result.preference[order] if result.trim else None
    rebuild = ol.Affiliations.from_members
    assert_same(result, rebuild(result.network, members, result.link_proven, **options))
    with pytest.raises(ol.InputError, match="do not fit the network's links"):
        rebuild(result.network, members.take(np.arange(3)), result.link_proven, **options)


@pytest.mark.parametrize(
    ("pairs", "ids", "groups"),
    [
        ([], [], []),
        ([], [1], []),
        ([], [1, 2, 3], []),
        ([(1, 2)], [3], [[1, 2]]),
        ([(1, 2), (3, 4), (4, 5)], [], [[3, 4, 5], [1, 2]]),
    ],
)
def test_smallest_networks(pairs, ids, groups):
    result = ol.affiliations(network(pairs, ids=ids), minimal=True)
    assert result.to_frame()["members"].tolist() == groups
    assert len(result.by_link()) == len(pairs)


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ({"k": 3}, "k must be a whole number from 1 to 2, not 3"),
        ({"select": "best"}, "select must be one of 'conductance', 'size', 'evidence', not 'best'"),
        ({"minimal": "no"}, "minimal must be one of False, True, not 'no'"),
        ({"budget": -1}, "budget must be a whole number of at least 0, not -1"),
        ({"threads": 0}, "threads must be a whole number of at least 1, not 0"),
        ({"client": "scheduler"}, "client must be a distributed.Client, not 'scheduler'"),
    ],
)
def test_bad_options(options, message):
    with pytest.raises(ol.InputError, match=message):
        ol.affiliations(network([(1, 2)]), **options)


def test_two_mode_networks_are_refused():
    with pytest.raises(ol.InputError, match="affiliations needs a one-mode network"):
        ol.affiliations(two_mode({"a": [1, 2]}))
