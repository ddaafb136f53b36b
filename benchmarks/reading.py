"""Reading files and frames, beside NetworkX. Run as `python -m benchmarks.reading`."""

import gc
import json
import tempfile
from functools import partial
from pathlib import Path

import networkx
import numpy as np
import pandas as pd

import overlace as ol
from benchmarks.timing import DATA, show, timed


def random_links(count):
    chance = np.random.default_rng(1)
    ends = chance.integers(count // 5, size=(2, count))
    return pd.DataFrame({"source": ends[0], "target": ends[1], "weight": chance.random(count)})


def with_names(links):
    return links.assign(**{end: "person " + links[end].astype(str) for end in ("source", "target")})


def from_frame(frame):
    return networkx.from_pandas_edgelist(frame, edge_attr="weight")


def dated_multigraph(path):
    """Every date is kept, as Overlace keeps it."""
    rows = pd.read_csv(path, parse_dates=["time"])
    return networkx.from_pandas_edgelist(rows, edge_attr="time", create_using=networkx.MultiGraph)


def write_apoc_lines(links, path):
    """As `apoc.export.json.all` writes them: each relationship repeats its two nodes."""
    nodes = {
        n: {"id": str(n), "labels": ["Person"], "properties": {"name": f"person {n}"}}
        for n in np.unique(links[["source", "target"]]).tolist()
    }
    with path.open("w") as file:
        for node in nodes.values():
            print(json.dumps({"type": "node", **node}, separators=",:"), file=file)
        for n, (source, target, weight) in enumerate(links.itertuples(index=False)):
            link = {"type": "relationship", "id": str(n), "label": "KNOWS"}
            link |= {"properties": {"weight": weight}, "start": nodes[source], "end": nodes[target]}
            print(json.dumps(link, separators=",:"), file=file)


def from_apoc_lines(path):
    graph = networkx.Graph()
    with path.open() as file:
        for record in map(json.loads, file):
            if record["type"] == "node":
                graph.add_node(record["id"], **record["properties"])
            else:
                graph.add_edge(record["start"]["id"], record["end"]["id"], **record["properties"])
    return graph


def cases(folder):
    """What is read, and how NetworkX reads it."""
    yield (
        "com-dblp, gzipped list",
        DATA / "networks/com-dblp.ungraph.txt.gz",
        networkx.read_edgelist,
    )
    graph = from_frame(with_names(random_links(100_000)))
    for name in ("GML", "GraphML"):
        path = folder / f"random.{name.lower()}"
        getattr(networkx, f"write_{name.lower()}")(graph, path)
        yield f"{name}, weighted", path, getattr(networkx, f"read_{name.lower()}")
    links = random_links(1_000_000)
    (path,) = ol.export(with_names(links), folder / "random.csv")
    yield "CSV, quoted names, weighted", path, lambda path: from_frame(pd.read_csv(path))
    dated = (
        links[["source", "target"]].head(200_000).sample(1_000_000, replace=True, random_state=1)
    )
    dated["time"] = pd.date_range("2001", periods=len(dated), freq="min")
    dated.to_csv(path := folder / "dated.csv", index=False)
    yield "CSV, a million dated rows", path, dated_multigraph
    write_apoc_lines(links, path := folder / "apoc.json")
    yield "APOC's JSON Lines, weighted", path, from_apoc_lines
    yield "Frame of integers, weighted", links, from_frame


def main():
    rows = []
    with tempfile.TemporaryDirectory() as folder:
        for name, data, peer in cases(Path(folder)):
            gc.collect()
            ours, network = timed(partial(ol.read, data), repeats=3)
            theirs, graph = timed(partial(peer, data), repeats=1 if network.n_links > 15e4 else 2)
            assert 2 * network.n_links == sum(len(set(graph[node]) - {node}) for node in graph)
            del graph
            times = {"Overlace (s)": ours, "NetworkX (s)": theirs, "ratio": theirs / ours}
            rows.append({"input": name, "links": network.n_links, **times})
    show("Reading", rows)


if __name__ == "__main__":
    main()
