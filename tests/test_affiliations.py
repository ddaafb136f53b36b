"""The search against brute force, and against the known values of public networks."""

from itertools import combinations

import pytest

import overlace as ol
from tests.support import random_network, shared


def maximal_plexes(net, k):
    """Every maximal k-plex, as a tuple of positions, with its links inside and its volume."""
    linked = [set(net.neighbours.row(entity).tolist()) for entity in range(net.n_entities)]

    def grow(members, joiners):
        joiners = [
            joiner
            for joiner in joiners
            if all(len({*members, joiner} - linked[each]) <= k for each in (*members, joiner))
        ]
        if not joiners:
            inside = sum(len(linked[each].intersection(members)) for each in members) // 2
            yield members, inside, sum(len(linked[each]) for each in members)
        for joiner in joiners:
            if not members or joiner > members[-1]:
                yield from grow((*members, joiner), [each for each in joiners if each != joiner])

    return grow((), range(net.n_entities))


def brute_force(net, k=2, select="conductance"):
    """Each link's best plex, as {(source, target): members}, by the definition."""
    from fractions import Fraction

    text = [str(each) for each in net.ids]

    def merit(plex):
        members, inside, volume = plex
        keys = [-Fraction(inside, volume or 1), -len(members)]
        return keys[:: -1 if select == "size" else 1], sorted(text[each] for each in members)

    best = dict.fromkeys(zip(net.sources.tolist(), net.targets.tolist(), strict=True))
    for members, _, _ in sorted(maximal_plexes(net, k), key=merit, reverse=True):
        best.update({pair: members for pair in combinations(members, 2) if pair in best})
    return best


def groups_of(result):
    return [tuple(group) for group in result.members.to_lists(range(result.n_entities))]


def chosen(result):
    """Each link's group, in the network's order of links."""
    members = dict(zip(result.group_ids, groups_of(result), strict=True))
    return [members[group] for group in result.by_link()["affiliation"]]


def assert_exact(net, **options):
    result, expected = ol.affiliations(net, **options), brute_force(net, **options)
    assert sorted(groups_of(result)) == sorted(set(expected.values()))
    assert chosen(result) == list(expected.values())


@pytest.mark.parametrize("select", ["conductance", "size"])
@pytest.mark.parametrize("k", [1, 2])
def test_equals_brute_force(k, select):
    for seed in range(60):
        assert_exact(random_network(seed, 4 + seed % 11, 0.1 + seed % 7 / 8), k=k, select=select)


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
    result = ol.affiliations(ol.read(shared(f"data/networks/{file}")))
    assert result.by_link()["conductance"].sum() == pytest.approx(total, abs=1e-6)
    assert (result.n_groups, result.n_memberships) == (n_groups, n_memberships)
