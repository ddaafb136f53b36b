"""Graphlets beside igraph's C library, and the paper's simulations.

python -m benchmarks.graphlets --igraph PATH/libigraph.so
python -m benchmarks.graphlets --simulations

If igraph needs a newer C++ runtime than the system's, name its own in LD_PRELOAD.
"""

import argparse
import ctypes
from dataclasses import replace

import numpy as np
import pandas as pd
import pytest
from scipy.sparse import csr_array, diags_array
from scipy.special import kl_div

import overlace as ol
from tests import planted_graphlets as paper

from .timing import DATA, show, timed, within

ITERATIONS = 1_000  # of igraph's EM
START_UP = 3  # seconds allowed for igraph's process to start
NETWORKS = {
    "Les Misérables": ("lesmis.gml", "given"),
    "netscience": ("netscience.gml", "given"),
    "CollegeMsg, messages": ("CollegeMsg.txt.gz", "given"),
    "ca-GrQc, common neighbours": ("ca-GrQc.txt", "common-neighbours"),
    "Caltech36, unit": ("Caltech36.edges.txt", "unit"),
    "Caltech36, common neighbours": ("Caltech36.edges.txt", "common-neighbours"),
    "com-dblp, common neighbours": ("com-dblp.ungraph.txt.gz", "common-neighbours"),
}
PUBLISHED = (92.7, 94.7, 97.0, 98.9, 100.0)


class Vector(ctypes.Structure):
    """igraph's vectors and lists: where storage starts, where it ends, and where the items end."""

    _fields_ = tuple((name, ctypes.c_void_p) for name in ("start", "storage_end", "end"))

    @classmethod
    def over(cls, array):
        end = array.ctypes.data + array.nbytes
        return cls(array.ctypes.data, end, end)

    def read(self, dtype):
        return np.frombuffer(ctypes.string_at(self.start, self.end - self.start), dtype)


def best_time(work):
    """The least time of up to 20 runs that take about a second together."""
    first, _ = timed(work)
    return min(first, timed(work, min(19, int(1 / first)))[0]) if first < 1 else first


def igraph_graphlets(library, n, ends, weights):
    """The seconds that `igraph_graphlets` takes, and its groups and their weights."""
    c, integer = ctypes.CDLL(library), ctypes.c_int64
    graph, cliques, found = ctypes.create_string_buffer(1024), Vector(), Vector()
    c.igraph_setup()
    c.igraph_create(graph, ctypes.byref(Vector.over(ends)), integer(n), ctypes.c_bool(False))
    c.igraph_vector_int_list_init(ctypes.byref(cliques), integer(0))
    c.igraph_vector_init(ctypes.byref(found), integer(0))
    vectors = [ctypes.byref(vector) for vector in (Vector.over(weights), cliques, found)]
    seconds = best_time(lambda: c.igraph_graphlets(graph, *vectors, integer(ITERATIONS)))
    groups = [Vector(*row).read(np.int64) for row in cliques.read((np.uint64, 3)).tolist()]
    return seconds, groups, found.read(np.float64)


def divergence(net, groups, weights):
    offsets = np.cumsum([0, *map(len, groups)])
    parts = np.ones(offsets[-1]), np.concatenate(groups), offsets
    members = csr_array(parts, shape=(len(groups), net.n_entities))
    rates = (members.T @ diags_array(weights) @ members)[net.sources, net.targets]
    return kl_div(net.weights, rates).sum()


def compare(name, net, weights, options):
    """Both whole calls. Ours also counts the common neighbours, which igraph is given."""
    result = ol.graphlets(net, weights=weights)
    ours = best_time(lambda: ol.graphlets(replace(net), weights=weights))
    row = {"network": name, "links": result.observed.n_links, "candidates": result.n_candidates}
    row |= {"groups": result.n_groups, "ours, s": ours}
    theirs = "-"
    if options.igraph:
        net = result.observed
        ends = np.column_stack([net.sources, net.targets]).astype(np.int64)
        arguments = options.igraph, net.n_entities, ends, net.weights
        peer = within(options.limit + START_UP, igraph_graphlets, *arguments)
        seconds, over = (peer[0], "") if peer else (options.limit, "over ")
        row |= {"igraph, s": f"{over}{seconds:.3g}", "ratio": f"{over}{seconds / ours:.1f}"}
        theirs = f"{divergence(net, *peer[1:]):,.2f}" if peer else "-"
    return row | {"divergence, ours / igraph's": f"{result.divergence:,.2f} / {theirs}"}


def made_networks():
    """Shapes that strain one part or another: a huge clique, many blocks, a dense matrix."""
    random, path = np.random.default_rng(1), np.arange(20_000)
    shapes = {
        "clique of 1,000": (*np.triu_indices(1_000, 1), 1),
        "path of 20,000, 3 weights": (path[:-1], path[1:], 3),
        "all pairs of 20, 100 weights": (*np.triu_indices(20, 1), 100),
    }
    for name, (sources, targets, levels) in shapes.items():
        table = pd.DataFrame({"weight": random.integers(1, levels + 1, len(sources))})
        ids = np.arange(targets.max() + 1)
        yield name, ol.Network.from_positions(ids, sources, targets, link_attributes=table), "given"


def refusal(net):
    with pytest.raises(ol.LimitError):
        ol.graphlets(net)


def simulate(runs):
    accuracies = 100 * np.array([paper.reconstruction_accuracies(seed) for seed in range(runs)])
    errors = accuracies.std(axis=0) / np.sqrt(runs)
    columns = zip(paper.SHARES, PUBLISHED, accuracies.mean(axis=0), errors, strict=True)
    rows = [
        {"groups kept": f"{share:.0%}", "paper": f"{theirs}%", "ours": f"{ours:.1f} ± {error:.2f}%"}
        for share, theirs, ours, error in columns
    ]
    show(f"Link reconstruction, {runs:,} networks", rows)

    rows = []
    for name, model in ("50 entities", paper.RECOVERY), ("100 entities", paper.RECONSTRUCTION):
        for noisy in False, True:
            counts = np.array([recover(seed, model, noisy) for seed in range(runs)])
            planted, found, back, whole = counts.sum(axis=0)
            row = {"model": name, "weights": "Poisson" if noisy else "exact"}
            row |= {"groups back": f"{back / planted:.1%}", "whole bases": f"{whole / runs:.1%}"}
            rows.append(row | {"found / planted": found / planted})
    show(f"Recovery, {runs:,} networks", rows)


def recover(seed, model, noisy):
    """The numbers of groups planted, found and both, and whether the two sets are one."""
    groups, net = paper.planted(seed, **model)
    if noisy:
        net = paper.with_noise(net, seed)
    found = paper.groups_of(ol.graphlets(net, tolerance=1e-9)).keys()
    return len(groups), len(found), len(found & groups.keys()), found == groups.keys()


def main():
    parser = argparse.ArgumentParser(description="Time Graphlets, or run the paper's simulations.")
    parser.add_argument("--igraph", help="the path of igraph's shared C library, version 1")
    parser.add_argument("--limit", type=int, default=20, help="seconds until igraph is stopped")
    parser.add_argument("--simulations", action="store_true")
    parser.add_argument("--runs", type=int, default=300, help="networks in each simulation")
    options = parser.parse_args()
    if options.simulations:
        simulate(options.runs)
        return
    cases = [
        (name, ol.read(DATA / "networks" / file), weights)
        for name, (file, weights) in NETWORKS.items()
    ]
    show("Graphlets", [compare(*case, options) for case in [*cases, *made_networks()]])
    dense = ol.read(DATA / "networks" / "facebook_combined.txt.gz")
    show("Refusal", [{"network": "facebook_combined", "s": best_time(lambda: refusal(dense))}])


if __name__ == "__main__":
    main()
