"""Dependence straight from its definition, with dense matrices, and networks to try it on."""

import numpy as np

from tests.support import network, random_network

TRIANGLES = [(0, 1), (0, 2), (1, 2), (2, 3), (3, 4), (3, 5), (4, 5)]


def dense(net, t, lazy=0.0):
    """The positions of the linked entities, Dep among them, and each one's Pr(X_t)."""
    weights = net.to_scipy().toarray()
    linked = np.flatnonzero(weights.sum(axis=1))
    weights = weights[np.ix_(linked, linked)]
    step = lazy * np.eye(len(linked)) + (1 - lazy) * weights / weights.sum(axis=1, keepdims=True)
    power = np.linalg.matrix_power(step, t)
    return linked, power / power.mean(axis=0), power.mean(axis=0)


def dense_q(net, labels, t, baseline=1.0, lazy=0.0):
    linked, scores, _ = dense(net, t, lazy)
    labels = np.asarray(labels)[linked]
    return ((scores - baseline) * (labels[:, None] == labels)).mean()


def varied(seed):
    """Sparse and in pieces, or dense; with weights, some of them 0, for every other seed."""
    rng = np.random.default_rng(seed)
    n = int(rng.integers(8, 50))
    plain = random_network(seed, n, rng.choice([2, 4, 7]) / n)
    pairs = list(zip(plain.sources.tolist(), plain.targets.tolist(), strict=True))
    weights = rng.choice([0, 0.1, 1, 2.5, 40], len(pairs)) if seed % 2 else None
    return network(pairs, weights, ids=range(n))


def planted(seed, n_groups, size, inside, across):
    """A network whose entity i lies in group i // size, and those groups."""
    groups = np.arange(n_groups * size) // size
    chances = np.where(groups[:, None] == groups, inside, across)
    return random_network(seed, len(groups), chances), groups
