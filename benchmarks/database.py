"""Storing, reading back and the whole `analyze` command, beside py2neo and the plain driver.

python -m benchmarks.database [--only running|new|million|first|large] [--network FILE]
"""

import argparse
import os
import re
import sys
import tempfile
import time
from contextlib import contextmanager, suppress
from functools import partial
from pathlib import Path
from typing import NamedTuple

import numpy as np
import psutil
import py2neo
from py2neo import bulk

import overlace as ol
from benchmarks.timing import DATA, show, timed
from overlace.analyses import DEMO

BATCH = 10_000
WARM_UP = DATA / "networks" / "ca-CondMat.txt.gz"


@contextmanager
def new_home():
    with tempfile.TemporaryDirectory() as home:
        server = ol.LocalServer(home)
        server.download()
        try:
            yield server
        finally:
            server.stop()


class Run(NamedTuple):
    seconds: float
    first_output: float  # in seconds too
    memory: float  # the peak in GB, of Python alone
    text: str


def command(server, *arguments, **variables):
    """Run overlace in a server's home."""
    settings = {key: value for key, value in os.environ.items() if key != "NEO4J_URI"}
    settings |= {"OVERLACE_HOME": str(server.home), **variables}
    words = [sys.executable, "-m", "overlace", *map(str, arguments)]
    with tempfile.TemporaryFile("w+", encoding="utf-8") as output:
        start, silent, peak = time.perf_counter(), 0.0, 0
        process = psutil.Popen(words, env=settings, stdout=output)
        while process.poll() is None:
            with suppress(psutil.NoSuchProcess):
                peak = max(peak, process.memory_info().rss)
            if not os.fstat(output.fileno()).st_size:
                silent = time.perf_counter() - start
            time.sleep(0.02)
        seconds = time.perf_counter() - start
        output.seek(0)
        assert not process.returncode, words
        return Run(seconds, silent, peak / 1e9, output.read())


def write_with_py2neo(server, net, label):
    """Its bulk functions, by a unique key, with no property but that key."""
    address = server.address()
    graph = py2neo.Graph(address.uri, auth=("neo4j", address.password))
    graph.run(f"CREATE CONSTRAINT FOR (n:{label}) REQUIRE n.id IS UNIQUE")
    nodes = [[key] for key in net.ids]
    links = [(a, {}, b) for a, b in zip(net.ids[net.sources], net.ids[net.targets], strict=True)]
    ends = {"start_node_key": (label, "id"), "end_node_key": (label, "id")}
    for at in range(0, len(nodes), BATCH):
        bulk.create_nodes(graph.auto(), nodes[at : at + BATCH], labels={label}, keys=["id"])
    for at in range(0, len(links), BATCH):
        bulk.create_relationships(graph.auto(), links[at : at + BATCH], "KNOWS", **ends)


def record_by_record(db, query):
    with db.driver.session(database="neo4j") as session:
        return sum(1 for _ in session.run(query))


def row(work, ours, peer=None, peer_seconds=None, memory=None):
    ratio = peer_seconds and peer_seconds / ours
    beside = {"peer": peer, "peer, s": peer_seconds, "ratio": ratio}
    return {"work": work, "Overlace, s": ours, **beside, "Python, GB": memory}


def analyze_row(server, work, path, rate):
    run = command(server, "analyze", path, "--name", "whole")
    counts = re.search(r"([\d,]+) nodes and ([\d,]+) relationships", run.text).groups()
    size = sum(int(count.replace(",", "")) for count in counts)
    work = f"{work} ({size:,} nodes and relationships; findings after {run.first_output:.1f} s)"
    return row(
        work, run.seconds, rate and "py2neo's rate, estimated", rate and size / rate, run.memory
    )


def on_a_running_server(path):
    """The rows, and py2neo's rate in nodes and relationships a second."""
    net = ol.read(path)
    with new_home() as server, ol.connect(server) as db:
        db.analyze(ol.read(WARM_UP), "warm")
        write_with_py2neo(server, ol.read(WARM_UP), "Warm")
        rows = []
        # Java is still compiling its hot paths during a server's first large write.
        for when, label, name in [("first", "Author", "first"), ("second", "Person", "stored")]:
            theirs, _ = timed(partial(write_with_py2neo, server, net, label))
            ours, _ = timed(partial(db.save, net, name))
            rows.append(row(f"storing, the {when} time", ours, "py2neo's bulk functions", theirs))
        ids = "MATCH (a:NetworkEntity {network: 'stored'})-[:LINKED]->(b) RETURN a.id, b.id"
        nodes = "MATCH (a:Person)-[:KNOWS]->(b) RETURN a AS source, b AS target"
        for work, query, read in [
            ("reading a stored network", ids, lambda: db.network("stored")),
            (
                "reading nodes by a query",
                nodes,
                lambda: db.network(ol.Pull(nodes)),
            ),
        ]:
            plain, _ = timed(partial(record_by_record, db, query))
            rows.append(row(work, timed(read, 3)[0], "the driver, record by record", plain))
        rate = (net.n_entities + net.n_links) / theirs
        rows.append(analyze_row(server, "analyze, on a running server", path, rate))
    return rows, rate


def first_run_rows():
    """Whole commands on the demo's network, with nothing compiled, on a running server."""
    with new_home() as server:
        server.start()
        command(server, "load", DEMO, "--name", "warm")
        for word in ("analyze", "communities"):
            cache = str(server.home / word)
            for when in ("first", "second"):
                run = command(server, word, DEMO, "--name", word + when, NUMBA_CACHE_DIR=cache)
                yield row(f"the {when} {word} after installing", run.seconds)


def coauthorship(n_links, seed=0):
    """Papers by teams from fields of 60 authors, some prolific, a few from another field."""
    random = np.random.default_rng(seed)
    n_authors, n_papers = int(n_links * 0.4), int(n_links * 0.27)
    sizes = np.minimum(1 + random.geometric(0.42, n_papers), 40)
    papers = np.repeat(np.arange(n_papers), sizes)
    fields = random.integers(n_authors // 60, size=n_papers)[papers]
    guests = random.random(len(papers)) < 0.06
    fields[guests] = random.integers(n_authors // 60, size=guests.sum())
    authors = fields * 60 + (60 * random.random(len(papers)) ** 2.2).astype(int)
    used, authors = np.unique(authors, return_inverse=True)
    return ol.TwoModeNetwork.from_positions(used, np.arange(n_papers), authors, papers).project()


def large_row(n_links=10_000_000):
    with new_home() as server:
        path = server.home / "generated.csv"
        links = coauthorship(n_links).links()[["source", "target"]]
        links.to_csv(path, index=False)
        work = f"analyze, {len(links):,} generated links, new home"
        del links
        return analyze_row(server, work, path, None)


def main(only=None, network=DATA / "networks" / "com-dblp.ungraph.txt.gz"):
    ol.lattice(ol.affiliations(ol.read(WARM_UP))).to_frame()  # compiled before any timing
    ol.communities(ol.read(WARM_UP)).bridges()
    rows, rate = (
        on_a_running_server(network) if only in (None, "running", "million") else ([], None)
    )
    if only in (None, "new", "million"):
        with new_home() as server:
            rows.append(analyze_row(server, "analyze, in a new home", network, rate))
    if only in (None, "first"):
        rows += first_run_rows()
    if only in (None, "large"):
        rows.append(large_row())
    show(f"The database: {network.name}", rows)


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--only", choices=["running", "new", "million", "first", "large"])
    parser.add_argument("--network", type=Path, default=argparse.SUPPRESS)
    main(**vars(parser.parse_args()))
