"""Networks whose groups are known, and how well the levels match them beside the peers' levels.

python -m benchmarks.known_groups [--held-out] [--cache FOLDER]

Each loader gives a network and its groups. `benchmarks.recovery` uses them too.
"""

import argparse
import gzip
import random
from functools import partial

import joblib
import networkx as nx
import numpy as np
import pandas as pd

import overlace as ol
from benchmarks.timing import DATA, show

LOSSES = (0, 0.05, 0.1, 0.2)


def lines(path):
    with gzip.open(DATA / path, "rt") as file:
        return [line.split() for line in file]


def observed(name):
    links = pd.read_csv(DATA / f"truth/{name}.links.tsv.gz", sep="\t", dtype={0: str, 1: str})
    groups = [group for group in lines(f"truth/{name}.cmty.txt.gz") if len(group) > 2]
    # A member without links stays in the network, so it counts against every method.
    ids = pd.Index(sorted({*links["source"], *links["target"]}.union(*groups)))
    ends = ids.get_indexer(links.pop("source")), ids.get_indexer(links.pop("target"))
    return ol.Network.from_positions(ids, *ends, link_attributes=links), groups


def by_attribute(path, column, **options):
    return ol.read(DATA / "networks" / path, **options), column


def college(name, path, column):
    values = pd.read_csv(DATA / f"networks/{name}.nodes.csv", index_col=0)[column]
    return ol.read(DATA / "networks" / path), values[values > 0]


def email():
    labels = DATA / "networks/email-Eu-core-department-labels.txt"
    departments = pd.read_csv(labels, sep=" ", header=None, index_col=0)[1]
    return ol.read(DATA / "networks/email-Eu-core.txt"), departments


def dblp():
    venues = lines("networks/com-dblp.top5000.cmty.txt.gz")
    return ol.read(DATA / "networks/com-dblp.ungraph.txt.gz"), venues


def random_groups(n, count, least, most, rng):
    sizes = rng.integers(least, most + 1, count)
    return [rng.choice(n, size, replace=False) for size in sizes]


def planted(n, count, least, most, density, seed=1):
    """Groups of random members, linked at a density, and two random links for each entity."""
    rng = np.random.default_rng(seed)
    groups, links = random_groups(n, count, least, most, rng), [rng.integers(n, size=(2 * n, 2))]
    for group in groups:
        pairs = group[np.column_stack(np.triu_indices(len(group), 1))]
        links.append(pairs[rng.random(len(pairs)) < density])
    return ol.Network.from_positions(np.arange(n), *np.concatenate(links).T), groups


def lfr(mixing):
    """The benchmark of Lancichinetti, Fortunato and Radicchi: groups that do not overlap."""
    sizes = {"average_degree": 15, "max_degree": 50, "min_community": 20, "max_community": 100}
    graph = nx.LFR_benchmark_graph(2000, 2.5, 1.5, mixing, seed=1, **sizes)
    groups = {frozenset(group) for _, group in graph.nodes(data="community")}
    return ol.read(list(graph.edges)), list(groups)


def projected(groups_of, loss):
    """Everyone who shares a group is linked, and then a share of the links is deleted."""
    groups = groups_of()
    pairs = [(member, number) for number, group in enumerate(groups) for member in group]
    whole = ol.read(pairs, two_mode=True).project()
    kept = np.random.default_rng(1).permutation(whole.n_links)[round(loss * whole.n_links) :]
    return ol.Network.from_positions(whole.ids, whole.sources[kept], whole.targets[kept]), groups


def listed(path):
    return ol.read(DATA / path, two_mode=True).to_frame()["members"].tolist()


def drawn(least, most):
    return random_groups(2000, 6000 // (least + most), least, most, np.random.default_rng(1))


# The prices and the search were tuned on these. The projections lost other links then.
OBSERVED = {
    name: partial(observed, name)
    for name in ("collins-cyc", "krogan-cyc", "amazon-small", "fb0", "fb348", "fb414", "fb1684")
}
ALSO_TUNED = {
    "Caltech36 houses": partial(college, "Caltech36", "Caltech36.edges.txt", "dorm"),
    "email-Eu-core": email,
    "football": partial(by_attribute, "football.gml", "value"),
    "school": partial(by_attribute, "sp_data_school_day_1_g.gexf.gz", "classname", weight="count"),
    "Amherst41 years": partial(college, "Amherst41", "Amherst41.edges.txt.gz", "year"),
    "LFR, mixing 0.4": partial(lfr, 0.4),
    "planted, 8 to 30": partial(planted, 2000, 150, 8, 30, 0.5),
}
EVENTS = {
    name: partial(lines, f"truth/{name}.cmty.txt.gz")
    for name in ("directors", "crime", "cora-authors", "hosts", "citeseer-cocite", "ndc-classes")
}

# The known groups of these played no part in the tuning.
HELD_OUT = {
    "LFR, mixing 0.2": partial(lfr, 0.2),
    "LFR, mixing 0.3": partial(lfr, 0.3),
    "planted, 5 to 12": partial(planted, 3000, 300, 5, 12, 0.8),
}
LARGE = {
    "com-dblp": dblp,
    "planted, 30,000": partial(planted, 30_000, 2000, 6, 30, 0.6),
}
HELD_OUT_EVENTS = {
    "sandi": partial(listed, "formats/sandi.net"),
    "drawn, 2 to 3": partial(drawn, 2, 3),
    "drawn, 4 to 6": partial(drawn, 4, 6),
    "drawn, 7 to 12": partial(drawn, 7, 12),
}


NESTED = ["amherst41", "caltech36", "collins-mips", "high-school", "java", "lastfm-asia", "pubmed"]
NESTED_HELD_OUT = ["airports", "citeseer", "uk-mps"]
OBSERVED_HELD_OUT = ["fb348", "krogan-cyc"]  # from the tuning of the levels
MOST_LEVELS = 6


def scales(name):
    """The true groups of a case such as 'nested/java': a list of groups for each scale."""
    paths = sorted((DATA / "truth").glob(f"{name}.*cmty.txt.gz"))
    return [[group for group in lines(path) if len(group) > 2] for path in paths]


def case(name):
    """A network of `nested/`, or an observed one, with its true scales."""
    if name in OBSERVED:
        network, groups = OBSERVED[name]()
        return network, [groups]
    return ol.read(DATA / f"truth/nested/{name}.links.tsv.gz"), scales(f"nested/{name}")


def as_level(network, groups):
    """Lists of positions as a two-mode network, which can be scored as our levels are."""
    owners = np.repeat(np.arange(len(groups)), [len(group) for group in groups])
    members = np.array([member for group in groups for member in group], np.int64)
    return ol.TwoModeNetwork.from_positions(network.ids, np.arange(len(groups)), members, owners)


def by_label(labels):
    return list(pd.Series(labels).groupby(labels).indices.values())


def our_levels(found):
    return [level.members.to_lists(np.arange(found.n_entities)) for level in found.levels]


def level_match(network, levels, true_scales):
    """The mean over true scales of the best level's match. Levels are lists of positions."""
    levels = [[group for group in level if len(group) > 2] for level in levels[:MOST_LEVELS]]
    matches = [as_level(network, level).compare(*true_scales)["match"] for level in levels]
    return float(np.max(matches, axis=0).mean())


def weighted_links(network):
    columns = network.sources, network.targets, network.weights
    return list(zip(*(column.tolist() for column in columns), strict=True))


def leiden(network):
    random.seed(1)
    return [list(network.to_igraph().community_leiden("modularity", network.weights.tolist()))]


def hierarchical_leiden(network):
    import graspologic_native

    links = [(str(source), str(target), w) for source, target, w in weighted_links(network)]
    rows = graspologic_native.hierarchical_leiden(links, max_cluster_size=10, seed=1)
    labels, levels = -1 - np.arange(network.n_entities), []
    for level in range(max(row.level for row in rows) + 1):
        for row in rows:  # a cluster that is not divided further stays as it is
            if row.level == level:
                labels[int(row.node)] = row.cluster
        levels.append(by_label(labels.copy()))
    return levels


def infomap(network):
    from infomap import Infomap

    search = Infomap(silent=True, seed=1)
    search.add_links(weighted_links(network))
    found = search.run()
    modules = pd.DataFrame.from_dict(found.multilevel_modules(), orient="index")
    return [list(modules.groupby(level).groups.values()) for level in modules]


# Each gives its levels for a one-mode network, coarse to fine, as lists of positions.
PEERS = {
    "one group": lambda network: [[range(network.n_entities)]],
    "Leiden": leiden,
    "hierarchical Leiden": hierarchical_leiden,
    "Infomap": infomap,
}


def peer_match(peer, name):
    network, true_scales = case(name)
    return level_match(network, PEERS[peer](network), true_scales)


def matches(names, peer_match=peer_match):
    """A row for each network: the level match of ours, of our communities alone, and of peers."""
    rows = {}
    for name in names:
        network, true_scales = case(name)
        found = ol.communities(network)
        levels = our_levels(found)
        rows[name] = {
            "levels": level_match(network, levels, true_scales),
            "communities alone": level_match(network, [levels[found.level]], true_scales),
            **{peer: peer_match(peer, name) for peer in PEERS},
        }
    return pd.DataFrame(rows).T


def show_matches(title, used, apart, matches_of):
    """The table that `matches_of` gives for some names, with their means. `apart` are held out."""
    table = matches_of(used + apart)
    means = {"mean, used in tuning": table.loc[used].mean()}
    if apart:
        means |= {"mean, held out": table.loc[apart].mean(), "mean of all": table.mean()}
    table = table.rename(index={name: f"{name} (held out)" for name in apart})
    table = pd.concat([table, pd.DataFrame(means).T]).round(3)
    show(f"Level match, {title}", table.reset_index(names="network").to_dict("records"))


def main(held_out=False, folder=None):
    with_peers = partial(matches, peer_match=joblib.Memory(folder, verbose=0).cache(peer_match))
    tuned = [name for name in OBSERVED if name not in OBSERVED_HELD_OUT]
    kinds = {"nested": (NESTED, NESTED_HELD_OUT), "observed": (tuned, OBSERVED_HELD_OUT)}
    for title, (used, apart) in kinds.items():
        show_matches(title, used, apart if held_out else [], with_peers)


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--held-out", action="store_true", help="also the networks set aside")
    parser.add_argument("--cache", dest="folder", help="a folder that keeps the peers' scores")
    main(**vars(parser.parse_args()))
