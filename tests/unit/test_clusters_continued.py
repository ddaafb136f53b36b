"""Clusters that start from earlier ones change only where links did, and keep their numbers."""

from itertools import combinations, product

import numpy as np
import pytest

import overlace as ol
from overlace.analytics.dependence import clustering
from tests.dense_dependence import dense_q, planted
from tests.support import network

WAYS = [{}, {"t": 1, "baseline": 2}, {"t": 3, "baseline": 2}]


def pairs_of(net):
    return list(zip(net.ids[net.sources], net.ids[net.targets], strict=True))


def members(clusters):
    return clusters.to_frame().set_index("cluster")["members"].to_dict()


@pytest.fixture(scope="module")
def teams():
    """Eight teams of 15, in which entity i is in team i // 15."""
    return pairs_of(planted(1, 8, 15, 0.7, 0.01)[0])


def test_an_unchanged_network_keeps_its_clusters(netscience):
    first = ol.dependence_clusters(netscience)
    again = ol.dependence_clusters(netscience.subnetwork(netscience.ids), start=first)
    assert again.tree().equals(first.tree())
    assert again.to_dict() == first.to_dict()


@pytest.mark.parametrize("in_pieces", [False, True])
@pytest.mark.parametrize("options", WAYS)
def test_only_the_ends_of_changed_links_move(netscience, options, in_pieces, monkeypatch):
    if in_pieces:
        monkeypatch.setattr(clustering, "MOST_DENSE", 0)
    pairs = pairs_of(netscience)
    first = ol.dependence_clusters(network(pairs), **options)
    gone = pairs[::150]
    edited = network([pair for pair in pairs if pair not in gone], ids=netscience.ids)
    second = ol.dependence_clusters(edited, start=first, **options)
    ends = [end for pair in gone for end in pair]
    moved = first.labels[first.labels != second.labels]
    assert set(moved) <= set(first.labels[ends])
    assert set(moved.index[moved.isin(second.labels)]) <= set(ends)  # unless it merged or split
    assert len(moved) < 0.15 * netscience.n_entities
    assert second.q == pytest.approx(dense_q(edited, second.labels, second.t, second.baseline))
    assert "continue earlier clusters" in second.reason


@pytest.mark.parametrize("options", WAYS)
def test_moves_mergers_splits_births_and_ends_are_followed(teams, options):
    first = ol.dependence_clusters(network(teams), **options)
    assert members(first) == {team: list(range(15 * team, 15 * team + 15)) for team in range(8)}
    pairs = [(a, b) for a, b in teams if a >= 15 and 119 not in (a, b)]  # team 0 ends
    pairs += [(member, 119) for member in range(90, 100)]  # one moves from team 7 to team 6
    pairs += product(range(15, 30), range(30, 45))  # teams 1 and 2 merge
    pairs = [(a, b) for a, b in pairs if not 45 <= a < 52 <= b < 60]  # team 3 splits
    pairs += combinations(range(200, 210), 2)  # a team is born
    second = ol.dependence_clusters(network(sorted(set(pairs))), start=first, **options)
    spans = {4: (60, 75), 5: (75, 90), 7: (105, 119)}
    spans |= {3: (52, 60), 8: (45, 52), 9: (200, 210)}
    merged = second.labels[15]
    assert merged in (1, 2)  # either half carries the number on
    spans[merged] = (15, 45)
    expected = {number: list(range(*span)) for number, span in spans.items()}
    assert members(second) == {**expected, 6: [*range(90, 105), 119]}
    assert second.of(119)["cluster"].unique().tolist() == [second.labels[119]] == [6]
    tree = second.tree().set_index("cluster")
    assert tree.index.is_monotonic_increasing
    above = tree[second.n_clusters :]["size"].to_dict()
    assert tree.groupby("parent")["size"].sum().to_dict() == above


@pytest.mark.parametrize("options", [{"t": 2}, {"t": 2, "method": "divisive"}])
def test_other_options_search_afresh_and_keep_the_numbers(teams, options):
    first = ol.dependence_clusters(network(teams))
    later = network([(a, b) for a, b in teams if a >= 15])
    second = ol.dependence_clusters(later, start=first, **options)
    afresh = ol.dependence_clusters(later, **options)
    assert second.q == afresh.q
    assert np.bincount(second.labels == first.labels[later.ids])[1] > 90


def test_ids_and_names_last_while_the_namesake_is_a_member(teams):
    first = ol.dependence_clusters(network(teams))
    before = first.to_frame().set_index("cluster")
    namesake = int(before["name"][2].removeprefix("Cluster around "))
    pairs = [pair for pair in teams if namesake not in pair] + [
        (200, member) for member in range(15)
    ]
    after = ol.dependence_clusters(network(pairs), start=first).to_frame().set_index("cluster")
    assert after["id"].equals(before["id"])
    assert after.index[after["name"] != before["name"]].tolist() == [2]


def test_a_start_that_no_longer_suits_is_given_up(teams):
    first = ol.dependence_clusters(
        network([(0, 1), (1, 2), (0, 2), (2, 3), (3, 4), (3, 5), (4, 5)])
    )
    assert ol.dependence_clusters(network(teams), start=first).n_clusters == 8
    assert ol.dependence_clusters(network([], ids=[0, 9]), start=first).n_clusters == 2
    with pytest.raises(ol.InputError, match="start must be earlier clusters, not a Network"):
        ol.dependence_clusters(network(teams), start=first.network)
