"""Running the main job again, with nothing changed and with 1,000 links changed; then asking.

python -m benchmarks.change [--network FILE]
"""

import argparse
import json
from pathlib import Path

import numpy as np

import overlace as ol
from benchmarks.database import WARM_UP, command, new_home
from benchmarks.timing import DATA, show

CHANGED = 1000
STEADY = ["Caltech36.edges.txt", "email-Eu-core.txt", "ca-GrQc.txt", "ca-CondMat.txt.gz"]


def with_changed_links(path, folder):
    """The network with half of `CHANGED` links deleted, and as many added between strangers."""
    links, random = ol.read(path).links()[["source", "target"]], np.random.default_rng(0)
    chosen = random.choice(len(links), CHANGED // 2, replace=False)
    links.loc[chosen, "target"] = links["target"].sample(len(chosen), random_state=0).array
    links.to_csv(folder / "changed.csv", index=False)
    return folder / "changed.csv"


def kept_ids(network, rounds, seed=0):
    """For each round that moves 1% of the links, the share of communities that keep their id."""
    links, random = network.links()[["source", "target"]], np.random.default_rng(seed)
    found, shares = ol.communities(ol.read(links)), []
    for _ in range(rounds):
        chosen = random.choice(len(links), len(links) // 100, replace=False)
        links.loc[chosen, "target"] = random.choice(network.ids, len(chosen))
        earlier, changed = found, ol.read(links)
        found = ol.communities(changed, start=earlier)
        shares.append(earlier.group_ids.isin(found.group_ids).mean())
    return shares


def main(network=DATA / "networks" / "com-dblp.ungraph.txt.gz"):
    with new_home() as server:
        server.start()
        command(server, "analyze", WARM_UP, "--name", "n")
        changed = with_changed_links(network, server.home)
        command(server, "drop", "n", "--yes")
        analyze, rows = ["analyze", "--name", "n", "--replace"], []
        for work, words in {
            "the first `analyze`": [*analyze, network],
            "again, unchanged": [*analyze[:-1], network],
            f"with {CHANGED:,} links changed": [*analyze, changed],
            "`query bridges -p limit=5`": ["query", "bridges", "-p", "limit=5"],
            "the same again": ["query", "bridges", "-p", "limit=5"],
            "`list`": ["list"],
            "`report`": ["report", "n", "-o", server.home / "report.html"],
            "`drop`": ["drop", "n", "--yes"],
        }.items():
            seconds, _, memory, text = command(server, *words, "--json")
            told = json.loads(text)
            written = told.get("changed") if isinstance(told, dict) else None
            share = seconds / (rows[0]["seconds"] if rows else seconds)
            measures = {"seconds": seconds, "of the first": share, "Python, GB": memory}
            rows.append({"work": work, **measures, "rows written": written})
            print(rows[-1], flush=True)
    show(f"Change: {network.name}", rows)
    rows = []
    for name in STEADY:
        seeds = [kept_ids(ol.read(DATA / "networks" / name), 5, seed) for seed in range(4)]
        rows.append({"network": name, "share": np.mean(seeds)})
    show("Communities that keep their id when 1% of the links move", rows)


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--network", type=Path, default=argparse.SUPPRESS)
    main(**vars(parser.parse_args()))
