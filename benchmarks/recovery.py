"""Why 2-plexes? How well cliques and 2-plexes recover true groups as links go missing."""

import numpy as np
import pandas as pd

import overlace as ol
from benchmarks.timing import DATA, show

LOSSES = (0, 0.025, 0.05, 0.1, 0.15, 0.2)
METHODS = {"cliques": 1, "2-plexes": 2}
SEEDS = 5
ENTITIES, MEMBERSHIPS = 2_000, 3_000
SIZES = {"groups of 2 to 3": (2, 3), "groups of 4 to 6": (4, 6), "groups of 7 to 12": (7, 12)}
REAL = {"crimes": "formats/out.moreno_crime_crime", "papers": "formats/sandi.net"}


def planted(least, most, seed):
    """Groups of evenly spread sizes, whose members are drawn at random."""
    rng = np.random.default_rng(seed)
    sizes = rng.integers(least, most + 1, 2 * MEMBERSHIPS // (least + most))
    members = np.concatenate([rng.choice(ENTITIES, size, replace=False) for size in sizes])
    groups = np.arange(len(sizes))
    return ol.TwoModeNetwork.from_positions(
        np.arange(ENTITIES), groups, members, np.repeat(groups, sizes)
    )


def damaged(network, loss, seed):
    """The network without this share of its links."""
    order = np.random.default_rng(seed).permutation(network.n_links)
    kept = order[round(loss * network.n_links) :]
    return ol.Network.from_positions(network.ids, network.sources[kept], network.targets[kept])


def scores(truth, found):
    """Each true group's Jaccard similarity to its best match, and the same the other way round.

    A true group of one leaves no link, so it does not count.
    """
    true = truth.to_scipy().astype(bool).astype(float)[:, truth.members.sizes() > 1]
    shared = (true.T @ found.to_scipy()).toarray()
    similarity = shared / (true.sum(axis=0)[:, None] + found.members.sizes() - shared)
    best = similarity.max(axis=1)
    return {
        "exact": (best == 1).mean(),
        "similarity": (best.mean() + similarity.max(axis=0).mean()) / 2,
        "found": found.n_groups / len(best),
    }


def measure(data, truth_for):
    """A row for each seed, loss and method."""
    rows = []
    for seed in range(SEEDS):
        truth = truth_for(seed)
        whole = truth.project()
        for loss in LOSSES:
            network = damaged(whole, loss, seed)
            for method, k in METHODS.items():
                found = scores(truth, ol.affiliations(network, k=k))
                rows.append({"data": data, "loss": loss, "method": method, **found})
    return pd.DataFrame(rows)


def generated():
    return pd.concat(
        measure(data, lambda seed, sizes=sizes: planted(*sizes, seed))
        for data, sizes in SIZES.items()
    )


def main():
    real = {data: ol.read(DATA / path, two_mode=True) for data, path in REAL.items()}
    runs = pd.concat([generated(), *(measure(data, lambda _, t=t: t) for data, t in real.items())])
    means = runs[runs["loss"].isin([0, 0.05, 0.1, 0.2])].groupby(["data", "loss", "method"]).mean()
    for score in means:
        rows = [
            {"data": data}
            | {
                f"{loss:.0%} lost": " / ".join(f"{pair[data, loss, m]:.2f}" for m in METHODS)
                for loss, pair in means.loc[[data], score].groupby("loss")
            }
            for data in runs["data"].unique()
        ]
        show(f"{score}: {' / '.join(METHODS)}", rows)
    for data, truth in real.items():
        sizes = truth.members.sizes()
        print(f"\n{data}: {truth}; median size {np.median(sizes[sizes > 1]):.0f} without singles")


if __name__ == "__main__":
    main()
