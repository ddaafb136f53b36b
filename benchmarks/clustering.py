"""Dependence clustering beside five other methods: agreement with known groups, and time.

python -m benchmarks.clustering [NETWORK ...] [--methods METHOD ...] [--seeds N]
"""

import argparse
import gzip
import logging
import random
import resource
import warnings
from functools import partial

import igraph
import numpy as np
import pandas as pd
import psutil
from sklearn.metrics import adjusted_rand_score, normalized_mutual_info_score
from threadpoolctl import threadpool_limits

import overlace as ol

from .timing import DATA, show, timed, within

NETWORKS = DATA / "networks"
PATIENCE = 60  # seconds, for one run of one method


def by_attribute(file, attribute):
    network = ol.read(NETWORKS / file)
    return network, network.attributes[attribute]


def email():
    labels = pd.read_csv(NETWORKS / "email-Eu-core-department-labels.txt", sep=" ", header=None)
    return ol.read(NETWORKS / "email-Eu-core.txt"), labels.set_index(0)[1]


def college(name, suffix, attribute):
    groups = pd.read_csv(NETWORKS / f"{name}.nodes.csv", index_col="id")[attribute]
    return ol.read(NETWORKS / f"{name}.edges.{suffix}"), groups[groups > 0]


def dblp():
    """Scored on the authors who lie in exactly one of the 5,000 best venues."""
    with gzip.open(NETWORKS / "com-dblp.top5000.cmty.txt.gz", "rt") as lines:
        authors = pd.Series([line.split() for line in lines]).explode().drop_duplicates(keep=False)
    return ol.read(NETWORKS / "com-dblp.ungraph.txt.gz"), pd.Series(authors.index, authors)


def lfr(n, mixing):
    """Mean degree 20, at most 50, in groups of 20 to 100."""
    import networkit

    networkit.setNumberOfThreads(1)
    networkit.setSeed(1, False)
    generator = networkit.generators.LFRGenerator(n)
    generator.generatePowerlawDegreeSequence(20, 50, -2)
    generator.generatePowerlawCommunitySizeSequence(20, 100, -1)
    generator.setMu(mixing)
    links = np.array(list(generator.generate().iterEdges()))
    network = ol.Network.from_positions(np.arange(n), *links.T)
    return network, pd.Series(generator.getPartition().getVector())


CASES = {
    "karate": partial(by_attribute, "karate.gml", "gt"),
    "dolphins": partial(by_attribute, "dolphins.gml", "groundTruth"),
    "football": partial(by_attribute, "football.gml", "value"),
    "email-Eu-core": email,
    **{f"lfr-1000-{mixing}": partial(lfr, 1_000, mixing) for mixing in (0.3, 0.5, 0.6, 0.7)},
    **{f"lfr-10000-{mixing}": partial(lfr, 10_000, mixing) for mixing in (0.3, 0.6)},
    "Caltech36": partial(college, "Caltech36", "txt", "dorm"),
    "Amherst41": partial(college, "Amherst41", "txt.gz", "year"),
    "com-dblp": dblp,
}


def overlace(network, _groups, seed):
    return lambda: ol.dependence_clusters(network, seed=seed).labels.to_numpy()


def with_igraph(find, network, _groups, seed):
    graph = igraph.Graph(network.n_entities, np.column_stack([network.sources, network.targets]))
    random.seed(seed)
    return lambda: np.array(find(graph).membership)


def spectral(network, groups, seed):
    """Told the number of known groups. It holds several vectors of n numbers for each."""
    from sklearn.cluster import spectral_clustering

    if not fits(4 * network.n_entities * groups):
        return None
    options = {"eigen_solver": "lobpcg", "assign_labels": "cluster_qr", "random_state": seed}
    return partial(spectral_clustering, network.to_scipy(), n_clusters=groups, **options)


def hierarchical(network, groups, _seed):
    """Average linkage on the cosine distance of closed neighbourhoods, told the number too."""
    from scipy.cluster.hierarchy import fcluster, linkage
    from scipy.sparse import eye_array
    from scipy.spatial.distance import squareform
    from sklearn.metrics.pairwise import cosine_distances

    def run():
        distances = cosine_distances(network.to_scipy() + eye_array(network.n_entities))
        tree = linkage(squareform(distances, checks=False), "average")
        return fcluster(tree, groups, "maxclust")

    return run if fits(3 * network.n_entities**2) else None


def fits(numbers):
    return 8 * numbers < psutil.virtual_memory().total


# Each takes a network, the number of known groups and a seed, and gives the work to time.
METHODS = {
    "overlace": overlace,
    "eigenvector": partial(with_igraph, lambda graph: graph.community_leading_eigenvector()),
    "leiden": partial(with_igraph, lambda graph: graph.community_leiden("modularity")),
    "infomap": partial(with_igraph, lambda graph: graph.community_infomap(trials=1)),
    "spectral": spectral,
    "hierarchical": hierarchical,
}


def measure(method, network, known, seed):
    """One run on one core, after a run on a tiny network has loaded the method's code."""
    warnings.simplefilter("ignore")
    logging.disable()
    known = known.set_axis(known.index.astype(str)).reindex(network.ids.astype(str))
    scored = known.notna().to_numpy()
    METHODS[method](ol.read(NETWORKS / "karate.gml"), 2, seed)()
    work = METHODS[method](network, known.nunique(), seed)
    if work is None:
        return {"note": "would not fit in memory"}
    with threadpool_limits(1):
        seconds, labels = timed(work)
    return {
        "nmi": normalized_mutual_info_score(known[scored], labels[scored]),
        "ari": adjusted_rand_score(known[scored], labels[scored]),
        "groups": len(np.unique(labels)),
        "seconds": seconds,
    }


def measure_apart(*arguments):
    """`measure`, with the peak memory of the process that it runs in."""
    return measure(*arguments) | {"MB": resource.getrusage(resource.RUSAGE_SELF).ru_maxrss // 1024}


def mean_run(method, network, known, seeds):
    """The mean over seeds. On a large network, each run has a process and a time limit."""
    runs = []
    for seed in range(seeds):
        if network.n_entities < 20_000:
            runs.append(measure(method, network, known, seed))
        else:
            run = within(PATIENCE + 5, measure_apart, method, network, known, seed)
            runs.append(run or {"note": f"stopped after {PATIENCE} s"})
        if "note" in runs[-1]:
            return {"note": runs[-1]["note"]}
    return pd.DataFrame(runs).mean().to_dict()


def cell(run):
    return run.get("note") or f"{run['nmi']:.3f} / {run['ari']:.2f} / {run['groups']:,.0f}"


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("networks", nargs="*", metavar="NETWORK", help=", ".join(CASES))
    parser.add_argument("--methods", nargs="+", choices=METHODS, default=list(METHODS))
    parser.add_argument("--seeds", type=int, default=3)
    arguments = parser.parse_args()
    results = {}
    for name in arguments.networks or CASES:
        network, known = CASES[name]()
        results[name] = {
            method: mean_run(method, network, known, arguments.seeds)
            for method in arguments.methods
        }

    def table(read):
        return [
            {"network": name} | {method: read(run) for method, run in runs.items()}
            for name, runs in results.items()
        ]

    show("NMI / ARI / groups", table(cell))
    scores = pd.DataFrame(table(lambda run: run.get("nmi"))).set_index("network").dropna()
    if len(scores) > 1:
        show(f"Mean NMI on the {len(scores)} networks that all finished", [dict(scores.mean())])
    show("Seconds", table(lambda run: run.get("seconds")))
    peaks = table(lambda run: run.get("MB") and round(run["MB"]))
    if peaks := [row for row in peaks if any(row[method] for method in arguments.methods)]:
        show("Peak MB", peaks)


if __name__ == "__main__":
    main()
