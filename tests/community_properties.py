"""What must hold of communities. Each check draws one case from its seed, with its sizes."""

from itertools import combinations

import networkx as nx
import numpy as np

import overlace as ol
from overlace.analytics.communities.search import Start, find_communities
from tests.support import network, random_network


def cliques(*groups):
    return [pair for group in groups for pair in combinations(group, 2)]


def sets(found):
    return {frozenset(members) for members in found.to_frame()["members"]}


def searched(pairs, weights=None):
    """The communities, without the levels above and below them."""
    net = network(pairs, weights)
    return {frozenset(group) for group in find_communities(net)[0].to_lists(net.ids)}


def match(found, true):
    similar = np.array([[len(a & set(b)) / len(a | set(b)) for b in true] for a in found])
    return (similar.max(axis=0).mean() + similar.max(axis=1).mean()) / 2 if found else 0


def teams(rng, count, size, inside, between, first=0):
    """The links of teams of one size, and the teams."""
    ends = np.column_stack(np.triu_indices(count * size, 1))
    chances = np.where(ends[:, 0] // size == ends[:, 1] // size, inside, between)
    pairs = (first + ends[rng.random(len(ends)) < chances]).tolist()
    return pairs, (first + np.arange(count * size).reshape(count, size)).tolist()


def unrelated_data_changes_nothing(seed):
    rng = np.random.default_rng(seed)
    count, size = rng.integers(3, 12), rng.integers(6, 20)
    pairs, _ = teams(rng, count, size, rng.uniform(0.4, 0.8), 2 / (count * size))
    weights = rng.integers(1, 1 + 8 ** (seed % 2), len(pairs)).tolist()
    small = [range(-20 * k, -20 * k + rng.integers(3, 12)) for k in range(1, rng.integers(2, 200))]
    others = [*cliques(*small), *teams(rng, 8, 12, 0.5, 0.03, first=1000)[0], (5000, 5001)]
    found = searched(pairs + others, weights + [50] * len(others))
    assert {group for group in found if 0 <= min(group) < 1000} == searched(pairs, weights)
    assert {frozenset(group) for group in small} <= found


def a_small_dense_component_is_a_community(seed):
    rng = np.random.default_rng(seed)
    size = rng.integers(5, 13)
    pairs = cliques(range(size))[seed % 3 :]
    assert match(searched(pairs, rng.integers(1, 4, len(pairs))), [range(size)]) >= 0.8


def distant_data_changes_little(seed):
    rng = np.random.default_rng(seed)
    count, size = rng.integers(3, 7), rng.integers(8, 16)
    pairs, true = teams(rng, count, size, 0.7, 1.5 / (count * size))
    n = count * size
    far = cliques(*(range(first, first + 5) for first in range(n, 101 * n, 5)))
    far += rng.integers(n, 101 * n, size=(100 * n, 2)).tolist()
    levels = ol.communities(network([*pairs, *far, (0, n)])).levels
    assert max(match({g for g in sets(level) if min(g) < n}, true) for level in levels) >= 0.8


def other_links_cost_nobody_a_membership(seed):
    rng = np.random.default_rng(seed)
    sizes = rng.integers(4, 12, rng.integers(3, 40))
    groups = [[0, *range(100 * k + 1, 100 * k + size)] for k, size in enumerate(sizes)]
    assert searched(cliques(*groups)) == set(map(frozenset, groups))
    large, small = range(rng.integers(20, 120)), range(-rng.integers(4, 9), 1)
    assert searched(cliques(large, small)) == {frozenset(large), frozenset(small)}


def heavy_links_make_a_group(seed):
    rng = np.random.default_rng(seed)
    count, size = rng.integers(3, 15), rng.integers(6, 15)
    heavy, true = teams(rng, count, size, 0.85, 0)
    light, _ = teams(rng, count, size, 0, min(rng.uniform(1, 3) / count, 0.9))
    weights = [*rng.integers(40, 91, len(heavy)), *rng.integers(1, 4, len(light))]
    assert match(searched(heavy + light, weights), true) >= 0.95


def the_blocks_of_a_full_table_are_found(seed):
    rng = np.random.default_rng(seed)
    count, size = (2, 3, 6, 20, 50)[seed % 5], rng.integers(5, 14)
    pairs, true = teams(rng, count, size, 1, 1)
    means = [0.8 if first // size == second // size else 0.2 for first, second in pairs]
    assert match(searched(pairs, rng.normal(means, 0.03 * (seed % 3))), true) >= 0.95


def groups_in_a_dense_network_are_found(seed):
    rng = np.random.default_rng(seed)
    crowd, _ = teams(rng, 1, rng.integers(200, 500), rng.uniform(0.05, 0.2), 0)
    pairs, true = teams(rng, rng.integers(2, 6), rng.integers(25, 35), 0.75, 0)
    assert match(searched(sorted({*map(tuple, crowd + pairs)})), true) >= 0.85


def history_fades(seed):
    """A network grows from a fifth of its links, and then two of its teams trade members."""
    rng = np.random.default_rng(seed)
    count, size = rng.integers(4, 25), rng.integers(8, 25)
    pairs, _ = teams(rng, count, size, rng.uniform(0.4, 0.8), 3 / (count * size))
    pairs, ids = rng.permutation(pairs), np.array([f"e{at:03}" for at in range(count * size)])
    traded = np.r_[rng.permutation(2 * size), 2 * size : count * size][pairs]
    steps = [pairs[: len(pairs) * fifths // 5] for fifths in range(1, 6)]
    steps += [np.r_[traded[:cut], pairs[cut:]] for cut in (len(pairs) // 2, len(pairs))]
    start = None
    for links in steps:
        net = ol.Network.from_positions(ids, *links.T)
        start = Start(net, find_communities(net, start=start)[0])
        found, fresh = (rows.to_lists(ids) for rows in (start.members, find_communities(net)[0]))
        assert all(len(group) >= 3 for group in found)
        assert found == fresh or match([set(group) for group in found], fresh) >= 0.9


CHECKS = [
    unrelated_data_changes_nothing,
    a_small_dense_component_is_a_community,
    distant_data_changes_little,
    other_links_cost_nobody_a_membership,
    heavy_links_make_a_group,
    the_blocks_of_a_full_table_are_found,
    groups_in_a_dense_network_are_found,
    history_fades,
]


def share_of_random_graphs_with_a_community(n, degree, runs, kind="even"):
    """Of random graphs whose degrees are even or skewed, or whose links are weighted."""
    count = 0
    for seed in range(runs):
        net = random_network(seed, n, degree / n)
        if kind == "skewed":
            grown = nx.barabasi_albert_graph(n, degree // 2, seed)
            net = ol.generate.rewired(network(list(grown.edges)), seed=seed)
        elif kind == "weighted":
            weights = np.random.default_rng(seed).lognormal(0, 1.5, net.n_links)
            net = network(list(zip(net.sources, net.targets, strict=True)), weights)
        count += find_communities(net)[0].n_rows > 0
    return count / runs
