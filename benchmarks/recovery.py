"""How well each method recovers known groups, beside the peers that install from PyPI.

python -m benchmarks.recovery [communities] [events] [speed] [--cache FOLDER] [--figure PNG]
"""

import argparse
import multiprocessing
import random
from functools import cache, partial
from pathlib import Path

import joblib
import numpy as np
import pandas as pd

import overlace as ol
from benchmarks import known_groups as known
from benchmarks.timing import show, timed

SECONDS = 20  # for one peer on one network


def networkit(network, method):
    import networkit as nk

    nk.setSeed(1, False)
    ends = network.sources.astype(np.uint64), network.targets.astype(np.uint64)
    data = (network.weights, ends) if network.weighted else ends
    graph = nk.GraphFromCoo(data, n=network.n_entities, weighted=network.weighted)
    if method in ("PLM", "PLP"):
        seconds, run = timed(getattr(nk.community, method)(graph).run)
        pairs = enumerate(run.getPartition().getVector())
    else:
        local = nk.scd.LFMLocal(graph) if method == "LFM" else nk.scd.GCE(graph, "M")
        seconds, run = timed(nk.community.LFM(graph, local).run)
        cover = run.getCover()
        pairs = [
            (entity, group) for entity in graph.iterNodes() for group in cover.subsetsOf(entity)
        ]
    return seconds, pd.DataFrame(pairs).groupby(1)[0].agg(list).tolist()


def igraph(network, method):
    graph, weights = network.to_igraph(), network.weights.tolist()
    methods = {
        "Infomap": lambda: graph.community_infomap(weights, trials=1),
        "Leiden": lambda: graph.community_leiden("modularity", weights),
        "cliques": lambda: graph.maximal_cliques(2),
    }
    seconds, groups = timed(methods[method])
    return seconds, list(groups)


def cdlib(network, method, **options):
    import networkx as nx
    from cdlib import algorithms

    graph = nx.Graph(zip(network.sources.tolist(), network.targets.tolist(), strict=True))
    seconds, found = timed(lambda: getattr(algorithms, method)(graph, **options))
    return seconds, found.communities


# Each gives its seconds, and its groups as lists of positions. All have their default settings.
PEERS = {
    "LFM": partial(networkit, method="LFM"),
    "GCE": partial(networkit, method="GCE"),
    "Louvain": partial(networkit, method="PLM"),
    "label propagation": partial(networkit, method="PLP"),
    "Infomap": partial(igraph, method="Infomap"),
    "Leiden": partial(igraph, method="Leiden"),
    "maximal cliques": partial(igraph, method="cliques"),
    "clique percolation": partial(cdlib, method="kclique", k=3),
    "SLPA": partial(cdlib, method="slpa"),
}
COMMUNITY_PEERS = [name for name in PEERS if name != "maximal cliques"]
EVENT_PEERS = ["maximal cliques", "GCE"]  # clique percolation seldom finishes on these
AFFILIATIONS = {"evidence": {"select": "evidence"}, "2-plexes": {}, "cliques": {"k": 1}}


def seeded(peer, network):
    random.seed(1)
    np.random.seed(1)
    return PEERS[peer](network)


@cache
def worker():
    """One process for all peers, since importing them takes longer than most of their runs."""
    return multiprocessing.get_context("spawn").Pool(1)


def run_peer(peer, case, network):
    """The peer's seconds and groups, or None if it takes too long. `case` keys the cache."""
    try:
        return worker().apply_async(seeded, (peer, network)).get(SECONDS)
    except multiprocessing.TimeoutError:
        worker().terminate()
        worker.cache_clear()
        return None


def as_groups(network, groups):
    """A peer's lists of positions as a two-mode network, which can be scored as ours are."""
    owners = np.repeat(np.arange(len(groups)), [len(group) for group in groups])
    members = np.array([member for group in groups for member in group], np.int64)
    return ol.TwoModeNetwork.from_positions(
        network.ids, np.arange(len(groups)), members, owners, attributes=network.attributes
    )


def community_runs(cases, run):
    """A row for each network and method, with its match and seconds. Groups have three or more."""
    rows = []
    for case, load in cases.items():
        network, truth = load()
        ol.communities(ol.read([(1, 2)]))  # the kernels are loaded, as the peers' libraries are
        results = {"communities": timed(partial(ol.communities, network))}
        for peer in COMMUNITY_PEERS:
            if outcome := run(peer, case, network):
                groups = [group for group in outcome[1] if len(group) > 2]
                results[peer] = outcome[0], as_groups(network, groups)
        for method, (seconds, found) in results.items():
            match = found.compare(truth)["match"][0]
            rows.append({"network": case, "method": method, "match": match, "seconds": seconds})
    return pd.DataFrame(rows)


def event_runs(cases, run):
    """A row for each projection, loss and method. A peer's uncovered links count as pairs."""
    rows = []
    for case, groups_of in cases.items():
        for loss in known.LOSSES:
            network, truth = known.projected(groups_of, loss)
            results = {name: ol.affiliations(network, **how) for name, how in AFFILIATIONS.items()}
            for peer in EVENT_PEERS:
                if outcome := run(peer, (case, loss), network):
                    held = as_groups(network, outcome[1]).to_scipy()
                    bare = (held @ held.T)[network.sources, network.targets] == 0
                    pairs = np.column_stack([network.sources, network.targets])[bare]
                    results[peer] = as_groups(network, [*outcome[1], *pairs])
            estimate = results["evidence"].loss
            error = np.nan if estimate is None else abs(estimate - loss)
            for method, found in results.items():
                exact = found.compare(truth)["exact"][0]
                row = {"network": case, "loss": loss, "method": method}
                rows.append({**row, "exact": exact, "error": error})
    return pd.DataFrame(rows)


def table(title, runs, value, mean=True):
    """Networks by methods. A mean is given for the methods that finished everywhere."""
    cells = runs.pivot_table(value, "network", "method", sort=False)
    if mean:
        cells.loc["mean"] = cells.mean(skipna=False)
    cells = cells.round(3).astype(object)
    show(title, cells.where(cells.notna(), None).reset_index().to_dict("records"))


def draw(runs, path):
    from matplotlib.figure import Figure

    figure = Figure(figsize=(9, 3), layout="constrained")
    names = [name for name in known.HELD_OUT_EVENTS if name.startswith("drawn")]
    for axes, name in zip(figure.subplots(1, len(names), sharey=True), names, strict=True):
        for method, marker in zip(AFFILIATIONS, "os^", strict=True):
            line = runs[(runs["network"] == name) & (runs["method"] == method)]
            axes.plot(100 * line["loss"], line["exact"], marker=marker, label=method)
        axes.set(title=name.replace("drawn,", "groups of"), xlabel="links lost (%)", ylim=(0, 1.03))
        axes.spines[["top", "right"]].set_visible(False)
    figure.axes[0].set_ylabel("exact")
    figure.axes[0].legend(frameon=False, loc="lower left")
    figure.savefig(path, dpi=110)


def main(parts, folder=None, figure=None):
    run = joblib.Memory(folder, verbose=0).cache(run_peer, ignore=["network"])
    if "communities" in parts:
        table("Match, seven observed networks", community_runs(known.OBSERVED, run), "match")
        table("Match, others used in tuning", community_runs(known.ALSO_TUNED, run), "match")
        table("Match, held out", community_runs(known.HELD_OUT, run), "match")
    if "events" in parts:
        for title, cases in {
            "six projections": known.EVENTS,
            "held out": known.HELD_OUT_EVENTS,
        }.items():
            runs = event_runs(cases, run)
            table(f"Exact, {title}, no loss", runs[runs["loss"] == 0], "exact")
            table(f"Exact, {title}, 5 to 20% lost", runs[runs["loss"] > 0], "exact")
            errors = runs.loc[runs["method"] == "evidence", "error"]
            print(
                f"\nThe loss was within 0.02 in {(errors <= 0.0201).sum()} of {len(errors)} cases."
            )
        if figure:
            draw(runs, figure)
    if "speed" in parts:
        runs = community_runs(known.LARGE, run)
        table("Match, large networks (held out)", runs, "match", mean=False)
        table("Seconds", runs, "seconds", mean=False)


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("parts", nargs="*", default=["communities", "events", "speed"])
    parser.add_argument(
        "--cache", dest="folder", type=Path, help="a folder that keeps the peers' results"
    )
    parser.add_argument("--figure", type=Path, help="where to draw the recovery of drawn groups")
    main(**vars(parser.parse_args()))
