"""The speed of communities with all their levels: beside a peer, on two threads, and at scale.

python -m benchmarks.communities [--large]
"""

import argparse
import random
import resource
from dataclasses import replace
from statistics import mean

import igraph
import numpy as np

import overlace as ol
from benchmarks import known_groups as known
from benchmarks.timing import DATA, show, timed, within

JOINS = 10_000  # random links for each copy


def hubs(n=100_000):
    """Preferential attachment: hubs, and no groups."""
    random.seed(1)
    links = np.array(igraph.Graph.Barabasi(n, 4).get_edgelist())
    return ol.Network.from_positions(np.arange(n), *links.T)


NETWORKS = {
    "com-dblp": lambda: ol.read(DATA / "networks/com-dblp.ungraph.txt.gz"),
    "ca-AstroPh": lambda: ol.read(DATA / "networks/ca-AstroPh.mtx.gz"),
    "planted, 30,000": lambda: known.LARGE["planted, 30,000"]()[0],
    "hubs": hubs,
    "Debian": lambda: ol.read(DATA / "graphs/debian-depends.csv.gz"),
}


def seconds(network, threads, repeats=2):
    """The time of the whole call, on a copy of the network that has nothing cached."""
    return timed(lambda: ol.communities(replace(network), threads=threads), repeats)[0]


def beside_the_peer(name):
    from graspologic_native import hierarchical_leiden

    network = NETWORKS[name]()
    links = [(str(source), str(target), w) for source, target, w in known.weighted_links(network)]
    peer = timed(lambda: hierarchical_leiden(links, max_cluster_size=10, seed=1), 2)[0]
    one, two = seconds(network, 1), seconds(network, 2)
    return {
        "network": name,
        "links": network.n_links,
        "hierarchical Leiden, s": peer,
        "one thread, s": one,
        "two threads, s": two,
        "against Leiden": peer / two,
        "two against one": one / two,
    }


def joined_copies(count):
    """A row for this many copies of com-dblp. Its memory is the peak of the whole process."""
    one = NETWORKS["com-dblp"]()
    n, links = count * one.n_entities, np.column_stack([one.sources, one.targets])
    joins = np.random.default_rng(1).integers(n, size=(JOINS * (count - 1), 2), dtype=np.int32)
    links = np.concatenate([*(links + copy * one.n_entities for copy in range(count)), joins])
    network = ol.Network.from_positions(np.arange(n), *links.T)
    del one, links
    ol.communities(NETWORKS["Debian"]())  # loads the kernels
    row = {"copies": count, "links": network.n_links, "seconds": seconds(network, 2, 1)}
    return row | {"GB": resource.getrusage(resource.RUSAGE_SELF).ru_maxrss / 2**20}


def main(large=False):
    rows = [beside_the_peer(name) for name in NETWORKS]
    counted = [row for row in rows if row["links"] >= 150_000]
    means = {key: mean(row[key] for row in counted) for key in list(rows[0])[-2:]}
    show("Communities with their levels", [*rows, {"network": "mean, from 150,000 links", **means}])
    if large:
        rows = [within(600, joined_copies, count) for count in (1, 10)]
        rows = [row | {"times one copy": row["seconds"] / rows[0]["seconds"]} for row in rows]
        show("Joined copies of com-dblp, on two threads", rows)


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--large", action="store_true", help="add ten copies of com-dblp")
    main(**vars(parser.parse_args()))
