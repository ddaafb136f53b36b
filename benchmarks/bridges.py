"""Whether the top bridges hold a network together, beside the top by betweenness.

python -m benchmarks.bridges
"""

import random

import numpy as np
import pandas as pd

import overlace as ol
from benchmarks.timing import DATA, show

NETWORKS = {
    "netscience": "networks/netscience.gml",
    "ca-GrQc": "networks/ca-GrQc.txt",
    "yeast": "networks/YeastS.net",
    "Facebook": "networks/facebook_combined.txt.gz",
    "Last.fm Asia": "truth/nested/lastfm-asia.links.tsv.gz",
}
REMOVED = 0.02  # of the entities
SOURCES = 500  # from which distances are measured
PLANTED = 30  # brokers, and as many hubs


def efficiency(graph, clusters, sources, removed=()):
    """The mean of 1 / distance from the sources to other clusters. Those removed reach nobody."""
    graph = graph.copy()
    graph.delete_edges(graph.es.select(_incident=list(removed)))
    distances = np.array(graph.distances(sources), float)
    return (1 / distances[clusters[sources, None] != clusters]).mean()


def efficiency_lost(network, scores):
    """For each of some scores, the share of efficiency between Leiden's clusters that is lost."""
    random.seed(1)
    graph = network.to_igraph()
    clusters = np.array(graph.community_leiden("modularity").membership)
    sources = np.random.default_rng(1).permutation(network.n_entities)[:SOURCES]
    whole, count = efficiency(graph, clusters, sources), round(REMOVED * network.n_entities)
    tops = {name: np.argsort(-values, kind="stable")[:count] for name, values in scores.items()}
    return {
        name: 1 - efficiency(graph, clusters, sources, top) / whole for name, top in tops.items()
    }


def planted(seed, groups=40, size=25, density=0.3, mixing=0.15):
    """Groups, with brokers who are linked to two as members are, and hubs linked to all of one.

    Everyone's links to the world at large are the same share, `mixing`, of their own.
    """
    rng, n = np.random.default_rng(seed), groups * size
    members = np.arange(n).reshape(groups, size)
    pairs = members[:, np.column_stack(np.triu_indices(size, 1))].reshape(-1, 2)
    links = pairs[rng.random(len(pairs)) < density].tolist()
    brokers, hubs = np.split(n + np.arange(2 * PLANTED), 2)
    for broker, hub, own in zip(brokers, hubs, rng.permutation(members), strict=False):
        joined = rng.choice(members, 2, replace=False).ravel()
        links += [(broker, other) for other in joined if rng.random() < density]
        links += [(hub, other) for other in own]
    stray = rng.choice(np.ravel(links), (round(mixing * len(links)), 2))
    ends = np.concatenate([links, stray]).T
    return ol.Network.from_positions(np.arange(n + 2 * PLANTED), *ends), brokers, hubs


def scores_of(network):
    found, betweenness = ol.communities(network), network.to_igraph().betweenness()
    return {"brokerage": found.brokerage.scores, "betweenness": np.array(betweenness)}


def planted_shares(seeds=range(10)):
    """For each score, the shares of brokers and of hubs among its top 30."""
    rows = []
    for seed in seeds:
        network, brokers, hubs = planted(seed)
        for name, values in scores_of(network).items():
            top = np.argsort(-values)[:PLANTED]
            shares = {"brokers": np.isin(top, brokers).mean(), "hubs": np.isin(top, hubs).mean()}
            rows.append({"score": name, **shares})
    return pd.DataFrame(rows).groupby("score").mean()


def main():
    networks = {name: ol.read(DATA / path).largest_component() for name, path in NETWORKS.items()}
    lost = pd.DataFrame(
        {name: efficiency_lost(net, scores_of(net)) for name, net in networks.items()}
    )
    lost = lost.assign(mean=lost.mean(axis=1)).T
    lost["ratio"] = lost["brokerage"] / lost["betweenness"]
    show("Efficiency lost without the top 2%", lost.reset_index(names="network").to_dict("records"))
    show("Planted, in the top 30", planted_shares().reset_index().to_dict("records"))


if __name__ == "__main__":
    main()
