"""Clusters and Graphlets on public networks, and on many planted ones."""

import itertools

import igraph
import numpy as np
import pandas as pd
import pytest

import overlace as ol
from tests.planted_graphlets import (
    RECOVERY,
    groups_of,
    planted,
    reconstruction_accuracies,
)
from tests.support import network, shared
from tests.unit.test_graphlets import pairs_of


@pytest.mark.parametrize(
    ("path", "weights", "n_candidates", "least"),
    [
        ("lesmis.gml", "given", 143, 3.708210),
        ("netscience.gml", "given", 809, 0.108990),
        ("Caltech36.edges.txt", "given", 32_307, 3140.068029),
        ("Caltech36.edges.txt", "common-neighbours", 55_339, 20975.232784),
    ],
)
def test_public_networks(path, weights, n_candidates, least):
    result = ol.graphlets(ol.read(shared(f"data/networks/{path}")), weights=weights)
    assert result.n_candidates == n_candidates
    assert result.divergence == pytest.approx(least, abs=1e-6)
    assert result.converged
    assert result.gap < 1e-6 * result.observed.weights.sum()


def test_planted_bases_come_back():
    back, whole, sure = [], [], 0
    for seed in range(200):
        groups, net = planted(seed, **RECOVERY)
        found = groups_of(ol.graphlets(net, tolerance=1e-9))
        back += [group in found for group in groups]
        whole.append(found == pytest.approx(dict(groups), rel=1e-5))
        cliques = igraph.Graph(pairs_of(net)).maximal_cliques(min=2)
        if all(any(set(clique) <= set(group) for group in groups) for clique in cliques):
            sure += 1
            assert whole[-1], f"seed {seed} is non-expandable"
    assert sure > 20
    assert np.mean(back) > 0.97
    assert np.mean(whole) > 0.7


def test_links_are_reconstructed_as_in_the_paper():
    accuracies = np.mean([reconstruction_accuracies(seed) for seed in range(40)], axis=0)
    assert accuracies == pytest.approx([0.927, 0.947, 0.970, 0.989, 1], abs=0.015)
    assert accuracies[-1] == 1


@pytest.mark.parametrize(
    ("file", "attribute", "least"),
    [("karate", "gt", 0.83), ("dolphins", "groundTruth", 0.8), ("football", "value", 0.92)],
)
def test_the_default_finds_known_groups(file, attribute, least):
    net = ol.read(shared(f"data/networks/{file}.gml"))
    runs = [ol.dependence_clusters(net, seed=seed).compare(attribute) for seed in range(3)]
    assert pd.concat(runs)["nmi"].mean() >= least


def test_a_large_clique_among_small_groups_is_not_shattered():
    small = [range(at, at + 8) for at in range(0, 8000, 8)]
    on_the_side = [[8000 + at, 8100 + at, 8200 + at] for at in range(10)]
    groups = [*small, range(8000, 8060), *on_the_side]
    pairs = [pair for group in groups for pair in itertools.combinations(group, 2)]
    pairs += [(entity, (entity * 37 + 11) % 8000) for entity in range(0, 8000, 2)]
    pairs.append((1, 8059))  # a separate component would be divided on its own
    found = ol.dependence_clusters(network(pairs))
    assert found.stage == "rejoined"
    assert "by joining those that have most of the possible links" in found.reason
    assert found.labels[range(8000, 8060)].nunique() == 1
    assert found.labels[range(8000)].tolist() == [entity // 8 for entity in range(8000)]
