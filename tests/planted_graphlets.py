"""The paper's simulations: networks that are exact sums of random groups."""

from collections import Counter
from dataclasses import replace
from itertools import combinations

import numpy as np

import overlace as ol
from tests.support import network

RECOVERY = {"n": 50, "mean_groups": 30, "p": 0.04, "shape": 1}
RECONSTRUCTION = {"n": 100, "mean_groups": 12, "p": 0.1, "shape": 2}
SHARES = (0.25, 0.5, 0.75, 0.9, 1)


def pair_sums(groups):
    """Each pair's sum of weights, from {members in order: weight}."""
    sums = Counter()
    for members, weight in groups.items():
        sums.update(dict.fromkeys(combinations(members, 2), weight))
    return sums


def planted(seed, n, mean_groups, p, shape):
    """Random groups as {members: weight}, and the network that they add up to."""
    random, groups = np.random.default_rng(seed), Counter()
    for _ in range(random.poisson(mean_groups)):
        members = tuple(np.flatnonzero(random.random(n) < p).tolist())
        if len(members) > 1:
            groups[members] += np.ceil(random.gamma(shape, 10))
    sums = pair_sums(groups)
    return groups, network(list(sums), list(sums.values()), ids=range(n))


def with_noise(net, seed):
    """The network with Poisson counts around its weights."""
    counts = np.random.default_rng([seed, 1]).poisson(net.weights)
    return replace(net, link_attributes=net.link_attributes.assign(weight=counts))


def groups_of(result):
    """A decomposition as {members: weight}."""
    members = map(tuple, result.members.to_lists(result.ids))
    return dict(zip(members, result.group_attributes["weight"], strict=True))


def reconstruction_accuracies(seed):
    """For each of `SHARES`, the share of all pairs that the kept groups link or not rightly."""
    _, net = planted(seed, **RECONSTRUCTION)
    result, pairs = ol.graphlets(net), net.n_entities * (net.n_entities - 1) / 2
    linked = net.to_scipy() > 0
    kept = (result.truncate(share=share).reconstruct() for share in SHARES)
    return [1 - ((links.to_scipy() > 0) != linked).nnz / 2 / pairs for links in kept]
