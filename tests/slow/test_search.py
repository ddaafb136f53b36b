"""The search for affiliations on wide, dense and large networks."""

import subprocess
import sys
import threading

import numba
import numpy as np
import pytest

import overlace as ol
from overlace.analyses.running import requests_for, run_analyses
from overlace.analytics.affiliations._kplex.bits import _gather_bits_one_by_one
from tests.plexes import (
    chosen,
    ctrl_c_after,
    from_ends,
    links_of,
    maximal_plexes,
    ranking,
    winners,
)
from tests.support import network, random_network, shared


@pytest.mark.parametrize("n_leaves", [70, 140, 300, 600, 9000])
@pytest.mark.parametrize("k", [1, 2])
def test_wide_sets_and_hubs_equal_brute_force(k, n_leaves):
    """The leaves of one hub are alike, so brute force needs only three, and the true degrees."""
    for seed in range(0, 6, 2):
        rng = np.random.default_rng(seed)
        core = random_network(seed, 11, 0.45 + seed / 15)
        hubs = rng.choice(11, 5, replace=False)
        leaves = 100_000 + np.arange(5 * n_leaves).reshape(5, n_leaves)
        spokes = [[(hub, leaf) for leaf in row] for hub, row in zip(hubs, leaves, strict=True)]
        net = network(links_of(core) + [link for row in spokes for link in row], ids=range(11))
        few = network(links_of(core) + [link for row in spokes for link in row[:3]], ids=range(11))
        place = net.positions(few.ids)
        plexes = [
            (members, inside, int(net.degrees[place[list(members)]].sum()))
            for members, inside, _ in maximal_plexes(few, k)
        ]
        expected = [tuple(place[list(members)]) for members in winners(few, ranking(few, plexes))]
        found = dict(zip(links_of(net), chosen(ol.affiliations(net, k=k, trim=False)), strict=True))
        assert [found[place[a], place[b]] for a, b in links_of(few)] == expected


@pytest.mark.parametrize(
    ("file", "total"),
    [
        ("ca-CondMat.txt.gz", 61128.001111),
        ("Caltech36.edges.txt", 14246.259869),
        ("email-Eu-core.txt", 13732.513690),
        ("ca-AstroPh.mtx.gz", 138888.292265),
    ],
)
def test_default_budget_proves_denser_networks(file, total):
    links = ol.affiliations(ol.read(shared(f"data/networks/{file}")), trim=False).by_link()
    assert links["proven"].all()
    assert links["conductance"].sum() == pytest.approx(total, abs=1e-6)


def test_a_large_star():
    result = ol.affiliations(from_ends(np.zeros(200_000, int), np.arange(1, 200_001)), trim=False)
    assert (result.n_groups, result.n_unproven) == (199_999, 0)
    assert len(result.groups.row(1)) == 199_999  # "1" is the first leaf as text


def test_two_linked_hubs_that_share_their_neighbours():
    leaves = np.arange(2, 20_002)
    result = ol.affiliations(
        from_ends(np.r_[0, 0 * leaves, 0 * leaves + 1], np.r_[1, leaves, leaves]), trim=False
    )
    assert (result.n_groups, result.n_unproven) == (19_999, 0)
    assert set(result.members.sizes()) == {4}


def test_a_large_clique():
    result = ol.affiliations(from_ends(*np.triu_indices(600, 1)))
    assert (result.n_groups, result.n_memberships, result.n_unproven) == (1, 600, 0)


def test_ctrl_c_ends_a_search_without_budget():
    ol.affiliations(network([(1, 2)]))
    with ctrl_c_after(0.3):
        ol.affiliations(random_network(0, 300, 0.9), budget=None)


def maximal_2_plexes(net, degrees):
    """As `maximal_plexes`, by trying every subset at once, with these degrees."""
    n, subsets = net.n_entities, np.arange(1 << net.n_entities, dtype=np.int32)
    sizes, is_plex, ends = np.bitwise_count(subsets), np.ones(1 << n, bool), np.zeros(1 << n, int)
    for entity in range(n):
        linked = np.bitwise_count(
            subsets & sum(1 << each for each in net.neighbours.row(entity).tolist())
        )
        inside = subsets >> entity & 1 == 1
        is_plex &= ~inside | (linked + 2 >= sizes)
        ends += inside * linked
    found = subsets[is_plex]
    for entity in range(n):
        found = found[(found >> entity & 1 == 1) | ~is_plex[found | 1 << entity]]
    groups = [tuple(each for each in range(n) if subset >> each & 1) for subset in found.tolist()]
    return [
        (group, int(count) // 2, int(degrees[list(group)].sum()))
        for group, count in zip(groups, ends[found], strict=True)
    ]


@pytest.mark.parametrize("seed", range(12))
def test_near_cliques_equal_brute_force(seed):
    """Leaves give the members enough links for their results to be shared, and wide sets."""
    core = random_network(seed, 20, 0.8 + seed % 4 / 20)
    n_leaves = np.random.default_rng(seed).integers(*[(20, 21), (20, 30), (30, 130)][seed % 3], 20)
    leaves = 20 + np.arange(n_leaves.sum())
    net = from_ends(
        np.r_[core.sources, np.repeat(range(20), n_leaves)], np.r_[core.targets, leaves]
    )
    plexes = maximal_2_plexes(core, net.degrees)
    for select in "conductance", "size":
        result = ol.affiliations(net, select=select, trim=False)
        found = dict(zip(links_of(net), chosen(result), strict=True))
        expected = winners(core, ranking(core, plexes, select))
        assert [found[link] for link in links_of(core)] == expected


def test_a_large_group_that_lost_links_is_proven():
    assert ol.affiliations(random_network(0, 65, 0.95)).n_unproven == 0


def test_gathering_bits_without_the_processors_instruction():
    gather = numba.njit(_gather_bits_one_by_one)
    for word, mask in np.random.default_rng(0).integers(0, 2**64, (200, 2), np.uint64):
        bits = [int(word) >> place & 1 for place in range(64) if int(mask) >> place & 1]
        assert gather(word, mask) == sum(bit << place for place, bit in enumerate(bits))


def test_a_kernel_compiles_again_only_when_what_it_calls_has_changed(tmp_path):
    jit = "from overlace.analytics._util.jit import inner, kernel\n"
    (tmp_path / "top.py").write_text(
        f"{jit}from middle import step\nfrom plain import unrelated\n"
        "@kernel\ndef run(x):\n    return step(x)\n"
    )
    code = "from top import run; print(run(1), len(run.stats.cache_hits))"

    def run(factor=2, term=0, unrelated=0):
        for name, text in {
            "middle": f"{jit}from low import N, times\n@inner\ndef step(x): return times(x) + N",
            "low": f"{jit}from plain import N\n@inner\ndef times(x):\n    return {factor} * x",
            "plain": f"N = {term}\ndef unrelated():\n    return {unrelated}",
        }.items():
            (tmp_path / f"{name}.py").write_text(text)
        return subprocess.check_output([sys.executable, "-B", "-c", code], cwd=tmp_path).split()

    assert run() == [b"2", b"0"]
    assert run(unrelated=1) == [b"2", b"1"]
    assert run(factor=3) == [b"3", b"0"]
    assert run(term=5) == [b"7", b"0"]


def main_job(net):
    return list(run_analyses(net, requests_for(None, {})))


@pytest.mark.parametrize("work", [ol.communities, main_job])
def test_ctrl_c_ends_the_search_for_communities(work, karate):
    work(karate)
    net, threads = ol.generate.watts_strogatz(400_000, 10, 0.1, seed=0), set(threading.enumerate())
    with ctrl_c_after(1):
        work(net)
    assert all(isinstance(t, threading.Timer) for t in set(threading.enumerate()) - threads)
