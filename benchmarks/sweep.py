"""Time every public function and command on networks of five awkward kinds and three sizes.

python -m benchmarks.sweep [--parts functions commands cold] [--sizes ...] [--kinds ...]
"""

import argparse
import json
import multiprocessing
import os
import shlex
import subprocess
import sys
import tempfile
from contextlib import chdir
from functools import partial
from pathlib import Path

import numpy as np

import overlace as ol
from benchmarks.database import new_home
from benchmarks.timing import show, timed

SIZES = {"tiny": 100, "middling": 30_000, "million": 1_000_000}  # links


def from_ends(n, sources, targets):
    return ol.Network.from_positions(np.arange(n), sources, targets)


def clique(links):
    n = int((2 * links) ** 0.5)
    return from_ends(n, *np.triu_indices(n, 1))


def components(links):
    """Separate groups of six, each pair linked with probability 2/3."""
    pairs = np.array(np.triu_indices(6, 1))
    ends = (pairs[:, None, :] + 6 * np.arange(links // 10)[:, None]).reshape(2, -1)
    kept = np.random.default_rng(0).random(ends.shape[1]) < 2 / 3
    return from_ends(6 * (links // 10), *ends[:, kept])


def dated(net):
    """The network with each link in one of four years."""
    years = np.random.default_rng(0).integers(2020, 2024, net.n_links)
    return ol.read(net.links()[["source", "target"]].assign(time=years))


def as_memberships(net):
    """Each link as the membership of its higher end in a thing at its lower end."""
    return ol.read(
        net.links()[["target", "source"]].set_axis(["entity", "group"], axis=1), two_mode=True
    )


def typed(net):
    """The network with each link of one of three kinds."""
    kinds = np.random.default_rng(0).choice(["call", "mail", "payment"], net.n_links)
    return ol.read(net.links()[["source", "target"]].assign(type=kinds))


KINDS = {
    "hubs": lambda links: ol.generate.preferential_attachment(links // 4, 4, seed=0),
    "clique": clique,
    "path": lambda links: from_ends(links + 1, np.arange(links), np.arange(links) + 1),
    "components": components,
    "dense": lambda links: ol.generate.erdos_renyi(int((20 * links) ** 0.5), p=0.1, seed=0),
}
OF_NETWORK = {
    "affiliations": ol.affiliations,
    "communities": ol.communities,
    "two-mode communities": lambda net: ol.communities(as_memberships(net)).reasons(),
    "typed communities": lambda net: ol.communities(typed(net)).reasons(),
    "evidence": lambda net: ol.affiliations(net, select="evidence"),
    "timeline": lambda net: ol.timeline(dated(net), every="year"),
    "dependence": lambda net: ol.dependence(net, t=2).to_frame(),
    "dependence_clusters": ol.dependence_clusters,
    "graphlets": ol.graphlets,
    "profile": ol.profile,
    "generate.rewired": lambda net: ol.generate.rewired(net, seed=0),
    "export, read CSV": lambda net: ol.read(ol.export(net, "net.csv", replace=True)[0]),
    "export, read GraphML": lambda net: ol.read(ol.export(net, "net.graphml")[0]),
    "network.plot": lambda net: net.plot("net.png"),
}
OF_AFFILIATIONS = {
    "to_frame, by_link": lambda groups: (groups.to_frame(), groups.by_link()),
    "leaders, bridges": lambda groups: (groups.leaders(), groups.bridges()),
    "hierarchy": lambda groups: groups.hierarchy(),
    "enrichment": lambda groups: groups.enrichment(np.array_split(groups.ids, 20)),
    "changes": lambda groups: ol.changes(groups, groups),
    "project": lambda groups: groups.project(),
    "lattice": lambda groups: ol.lattice(groups, kind="auto").to_frame(),
    "affiliations.plot": lambda groups: groups.plot("groups.png"),
}
OF_COMMUNITIES = {
    "tree, cut": lambda found: (found.tree(), found.cut(8), found.cut(max_size=50)),
    "communities.bridges": lambda found: found.bridges(),
    "communities.plot": lambda found: found.plot("map.png"),
    "levels.plot": lambda found: found.plot("levels.png", view="levels"),
}
READINGS = {"affiliations": OF_AFFILIATIONS, "communities": OF_COMMUNITIES}
PULL = "MATCH (a:NetworkEntity {network: 'net'})-[:LINKED]->(b:NetworkEntity) "
PULL += "RETURN a.id AS source, b.id AS target"
COMMANDS = {
    "--help": "--help",
    "load": "load net.csv",
    "analyze": "analyze net",
    "communities": "communities net --resolution 2",
    "cluster": "cluster net",
    "graphlets": "graphlets net",
    "profile": "profile net",
    "query": "query bridges -p network=net -p limit=20",
    "lattice": "lattice net -e 1 -e 2",
    "draw": "draw net -o net.svg",
    "report": "report net",
    "export": "export net -o out.parquet --replace",
    "list": "list",
    "evidence": "analyze net --select evidence",
    "pull": f'communities --name pulled --cypher "{PULL}"',
    "refresh": "refresh pulled",
    "drop of that pull": "drop pulled --yes",
    "drop": "drop net --yes",
    "timeline": "timeline dated.csv --every year",
    "drop of that timeline": "drop dated --yes",
    "analyze --entities": "analyze --entities Person --name people",
    "refresh --entities": "refresh people",
    "changes": "changes people",
    "archive": "archive people",
    "drop of those people": "drop people --yes --force",
}


def neighbours_as_text(net, separator):
    links = net.links().astype({"target": "str"})
    return links.groupby("source")["target"].agg(separator.join).rename("to")


def write_layouts(net):
    """Files of the network in several layouts. Gives each one's name and its options."""
    links = net.links()[["source", "target"]]
    neighbours_as_text(net, "; ").rename_axis("from").to_csv("cells.csv")
    lines = neighbours_as_text(net, " ")
    Path("lines.adjlist").write_text("".join(f"{a} {others}\n" for a, others in lines.items()))
    nodes = "nodedef>name VARCHAR\n" + "".join(f"{key}\n" for key in net.ids)
    edges = "edgedef>node1 VARCHAR,node2 VARCHAR\n" + links.to_csv(index=False, header=False)
    Path("net.gdf").write_text(nodes + edges)
    records = [{"type": "node", "id": str(key), "labels": ["P"]} for key in net.ids]
    records += [
        {"type": "relationship", "id": key, "label": "R", "start": {"id": a}, "end": {"id": b}}
        for key, a, b in links.reset_index().astype("str").to_numpy().tolist()
    ]
    Path("apoc.json").write_text("\n".join(map(json.dumps, records)))
    entry = "@article{{k{0}, title = {{Paper {0}}}, author = {{Doe{1}, J. and Doe{2}, J.}}}}\n"
    papers = links[: len(links) // 10].itertuples()  # a tenth, as papers by two authors
    Path("tenth.bib").write_text("".join(entry.format(*paper) for paper in papers))
    files = {name: {} for name in ("lines.adjlist", "net.gdf", "apoc.json", "tenth.bib")}
    return {"cells.csv": {"split": ";"}, **files}


def forked(limit, work):
    """The seconds that `work` takes in a copy of this process, or why there is no figure."""
    receiver, sender = multiprocessing.Pipe(duplex=False)

    def measure():
        seconds, refusal = timed(lambda: refused(work))
        sender.send(f"refused in {seconds:.2f}" if refusal else f"{seconds:.2f}")

    child = multiprocessing.get_context("fork").Process(target=measure)
    child.start()
    child.join(limit)
    late = child.is_alive()
    child.kill()
    return receiver.recv() if receiver.poll() else f"over {limit}" if late else "failed"


def refused(work):
    try:
        work()
    except ol.OverlaceError:
        return True
    return False


def picked(names, only):
    return [name for name in names if not only or any(word in name for word in only)]


def functions(net, only, limit):
    times = {
        name: forked(limit, partial(OF_NETWORK[name], net)) for name in picked(OF_NETWORK, only)
    }
    for file, options in write_layouts(net).items() if picked(["read"], only) else ():
        times[f"read {file}"] = forked(limit, partial(ol.read, file, **options))
    for method, readings in READINGS.items():
        if (later := picked(readings, only)) and "over" not in times.get(method, ""):
            found = OF_NETWORK[method](net)
            times |= {name: forked(limit, partial(readings[name], found)) for name in later}
    return times


def create_people(db, net):
    """A user's own graph: the links are calls, and every three people share a phone."""
    run = db.driver.session(database="neo4j").run
    run("MATCH (n:Person|Phone) CALL (n) { DETACH DELETE n } IN TRANSACTIONS").consume()
    for label in ("Person", "Phone"):
        run(f"CREATE CONSTRAINT IF NOT EXISTS FOR (n:{label}) REQUIRE n.id IS UNIQUE").consume()
    people = "MERGE (p:Phone {id: i / 3}) CREATE (:Person {id: i})-[:USES]->(p)"
    run(
        f"UNWIND range(0, $n) AS i CALL (i) {{ {people} }} IN TRANSACTIONS", n=net.n_entities
    ).consume()
    calls = "MATCH (a:Person {id: i[0]}), (b:Person {id: i[1]}) CREATE (a)-[:CALLED]->(b)"
    links = np.column_stack([net.sources, net.targets]).tolist()
    run(f"UNWIND $links AS i CALL (i) {{ {calls} }} IN TRANSACTIONS", links=links).consume()


def lose_people(db, _):
    """One person in a hundred gets a note, and then leaves."""
    chosen = "WHERE n.id % 100 = 0"
    db.driver.execute_query(
        f"MATCH (n:NetworkEntity {{network: 'people'}}) {chosen} SET n.note = 1"
    )
    db.driver.execute_query(f"MATCH (n:Person) {chosen} DETACH DELETE n")


BEFORE = {"analyze --entities": create_people, "refresh --entities": lose_people}


def commands(net, only, limit, server, cold=False):
    """Each command in turn, on a running server. A cold one has no compiled code."""
    ol.export(net, "net.csv", replace=True)
    dated(net).links()[["source", "target", "time"]].to_csv("dated.csv", index=False)
    settings = {key: value for key, value in os.environ.items() if key != "NEO4J_URI"}
    settings["OVERLACE_HOME"] = str(server.home)
    times = {}
    for name in picked(COMMANDS, only and [*only, "load", "drop"]):
        if name in BEFORE:
            with ol.connect(server) as db:
                BEFORE[name](db, net)
        if cold:
            settings["NUMBA_CACHE_DIR"] = tempfile.mkdtemp(dir=".")
        words = [sys.executable, "-m", "overlace", *shlex.split(COMMANDS[name])]
        try:
            seconds, done = timed(
                partial(subprocess.run, words, env=settings, capture_output=True, timeout=limit)
            )
            times[name] = f"refused in {seconds:.2f}" if done.returncode else f"{seconds:.2f}"
        except subprocess.TimeoutExpired:
            times[name] = f"over {limit}"
    return times


def table(title, columns):
    names = dict.fromkeys(name for times in columns.values() for name in times)
    show(
        title,
        [{"seconds": name, **{key: columns[key].get(name) for key in columns}} for name in names],
    )


def main(parts, sizes, kinds, only, limit):
    tiny = KINDS["hubs"](SIZES["tiny"])
    if "functions" in parts:
        # A first call compiles and loads the kernels, which each copy of the process inherits.
        for name in picked(OF_NETWORK, only):
            OF_NETWORK[name](tiny)
        for method, readings in READINGS.items():
            for name in picked(readings, only):
                readings[name](OF_NETWORK[method](tiny))
        for size in sizes:
            table(
                f"Functions, {size}",
                {kind: functions(KINDS[kind](SIZES[size]), only, limit) for kind in kinds},
            )
    if {"commands", "cold"} & set(parts):
        with new_home() as server:
            server.start()
            first = {"new server": commands(tiny, only, limit, server)}
            if "cold" in parts:
                first["nothing compiled"] = commands(tiny, only, limit, server, cold=True)
            table("Commands, cold, tiny", first)
            for size in sizes if "commands" in parts else ():
                table(
                    f"Commands, {size}",
                    {
                        kind: commands(KINDS[kind](SIZES[size]), only, limit, server)
                        for kind in kinds
                    },
                )


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    for option, choices in {
        "parts": ["functions", "commands", "cold"],
        "sizes": SIZES,
        "kinds": KINDS,
    }.items():
        parser.add_argument(f"--{option}", nargs="+", choices=choices, default=list(choices))
    parser.add_argument("--only", nargs="+", help="words in the names of what to time")
    parser.add_argument("--limit", type=int, default=300, help="seconds after which to stop each")
    with tempfile.TemporaryDirectory() as folder, chdir(folder):
        main(**vars(parser.parse_args()))
