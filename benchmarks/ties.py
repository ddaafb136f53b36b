"""Communities from shared things and kinds of link: quality beside Leiden, and time at scale.

python -m benchmarks.ties [--held-out] [--only quality | scale]
"""

import argparse
import random
import resource
from functools import partial

import numpy as np
import pandas as pd

import overlace as ol

from .known_groups import PEERS, by_label, level_match, our_levels, scales, show_matches
from .timing import DATA, show, timed, within

# For each folder of known groups: the networks used in tuning, and those set aside.
CASES = {
    "two-mode": (
        ["airport-airlines", "classic3", "high-school-events", "house-committees"],
        ["cora-words"],
    ),
    "typed": (["3sources", "aucs", "lazega"], ["olympics"]),
}
PATIENCE = 600  # seconds


def case(folder, name):
    path = DATA / f"truth/{folder}/{name}.links.tsv.gz"
    if folder == "typed":
        return ol.read(path, type=3), scales(f"typed/{name}")
    return ol.read(path, two_mode=True), scales(f"two-mode/{name}")


def leiden(network):
    """Leiden on the memberships as one graph, or on the union of all kinds of link."""
    random.seed(1)
    labels = network.to_igraph().community_leiden("modularity").membership
    return [by_label(labels[: network.n_entities])]


def matches(folder, names):
    rows = {}
    for name in names:
        network, truth = case(folder, name)
        found = ol.communities(network)
        ours = our_levels(found)
        answers = {
            "levels": ours,
            "communities alone": [ours[found.level]],
            "one group": PEERS["one group"](network),
            "Leiden": leiden(network),
        }
        rows[name] = {key: level_match(network, one, truth) for key, one in answers.items()}
    return pd.DataFrame(rows).T


def quality(held_out):
    for folder, (used, apart) in CASES.items():
        show_matches(folder, used, apart if held_out else [], partial(matches, folder))


def two_mode(entities, things):
    things, distinct = pd.factorize(things)
    ids = np.arange(entities.max() + 1), np.arange(len(distinct))
    return ol.TwoModeNetwork.from_positions(*ids, entities, things)


def clients(n, rng):
    """Five things each: a bank and a branch, an address shared at home, a phone, an e-mail.

    Two banks have half of the clients each, and a fifth have a default phone. One in a hundred is
    in a ring of eight, whose members draw their address, phone and e-mail from two of each.
    """
    homes, rings = rng.integers(n // 2, size=n), rng.permutation(n)[: n // 800 * 8].reshape(-1, 8)
    phones = np.where(rng.random(n) < 0.2, 0, n + np.arange(n))
    things = np.array([np.arange(n) % 2, rng.integers(200, size=n), homes, phones, np.arange(n)])
    own = 2 * n + 2 * np.arange(len(rings))[:, None]
    things[2:, rings] = own + rng.integers(2, size=(3, *rings.shape))
    return two_mode(np.tile(np.arange(n), 5), (5 * things + np.arange(5)[:, None]).ravel()), rings


def shoppers(n, rng):
    """Eight purchases each: a best-seller, and seven by popularity, most from one of 50 shelves."""
    tastes = rng.integers(50, size=n)
    shelves = np.where(rng.random((7, n)) < 0.8, tastes, rng.integers(50, size=(7, n)))
    products = 1 + 50 * (400 ** rng.random((7, n))).astype(int) + shelves
    things = np.concatenate([np.where(np.arange(n) < 0.8 * n, 0, 1), products.ravel()])
    return two_mode(np.tile(np.arange(n), 8), things), by_label(tastes)


def at_scale(make, n):
    """One row of the table. The kernels are loaded first, on a small network of the same sort."""
    ol.communities(make(2000, np.random.default_rng(0))[0])
    network, planted = make(n, np.random.default_rng(1))
    seconds, found = timed(lambda: ol.communities(network))
    memory = resource.getrusage(resource.RUSAGE_SELF).ru_maxrss / 2**20
    truth = [[group.tolist() for group in planted]]
    peer_seconds, peer = timed(lambda: leiden(network))
    return {
        "network": make.__name__,
        "memberships": network.n_memberships,
        "largest thing": int(network.members.sizes().max()),
        "seconds": seconds,
        "peak GB": memory,
        "level match": level_match(network, our_levels(found), truth),
        "Leiden, seconds": peer_seconds,
        "Leiden, match": level_match(network, peer, truth),
    }


def scale():
    sizes = [(clients, 20_000), (clients, 200_000), (shoppers, 13_500), (shoppers, 135_000)]
    rows = [within(PATIENCE, at_scale, make, n) or {"network": make.__name__} for make, n in sizes]
    show("Communities and levels of a two-mode network with hubs", rows)


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--held-out", action="store_true", help="also the networks set aside")
    parser.add_argument("--only", choices=["quality", "scale"])
    options = parser.parse_args()
    if options.only != "scale":
        quality(options.held_out)
    if options.only != "quality":
        scale()
