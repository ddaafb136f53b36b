"""The hop plot beside igraph's, and the whole profile: `python -m benchmarks.profile`."""

import igraph
import numpy as np

import overlace as ol
from overlace.analytics.profile.distances import giant, hop_plot

from .timing import DATA, show, timed

FILES = ["ca-GrQc.txt", "facebook_combined.txt.gz", "ca-CondMat.txt.gz", "com-dblp.ungraph.txt.gz"]


def hop_plots(name, net):
    component = net.largest_component()
    graph = igraph.Graph(np.column_stack([component.sources, component.targets]).tolist())
    rng = np.random.default_rng(0)
    seconds, hops = timed(lambda: hop_plot(giant(net)[0], net.n_entities, rng, threads=1), 3)
    their_seconds, theirs = timed(lambda: graph.path_length_hist(directed=False))
    assert [count for *_, count in theirs.bins()] == hops.to_frame()["pairs"].tolist()
    return {
        "network": name,
        "Overlace, s": seconds,
        "igraph, s": their_seconds,
        "ratio": their_seconds / seconds,
    }


def whole(name, net):
    seconds, result = timed(lambda: ol.profile(net))
    return {
        "network": name,
        "entities": net.n_entities,
        "links": net.n_links,
        "distances": result.notes().get("mean_distance", "").partition("estimate ")[2] or "exact",
        "s": seconds,
    }


def main():
    networks = {file.split(".")[0]: ol.read(DATA / "networks" / file) for file in FILES}
    ol.profile(ol.generate.forest_fire(1000, seed=1))  # loads the compiled code
    show("The default profile", [whole(*named) for named in networks.items()])
    smaller = list(networks.items())[:-1]
    show("The exact hop plot, on one thread", [hop_plots(*named) for named in smaller])


if __name__ == "__main__":
    main()
