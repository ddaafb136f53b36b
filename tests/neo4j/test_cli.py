"""The commands of the main job, as a user types them."""

import re
import socket
import subprocess
import sys

import pandas as pd
import pytest

import overlace as ol
from overlace import pipeline
from tests.servers import count, cypher, graph_of
from tests.support import BUNDLED, shared


@pytest.fixture
def write(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    return lambda name, text: (tmp_path / name).write_text(text, encoding="utf-8")


def test_demo_prints_findings_and_doubles_nothing(db, cli):
    text = cli("demo").stdout
    assert "204 affiliations, 12 with 6 or more members" in text
    assert text.index("Strongest communities") < text.index("Top bridges") < text.index("204 aff")
    assert "overlace browse" in text
    before = graph_of(db)
    top = cli("demo", "--json")["top_bridges"]
    assert graph_of(db) == before
    bridges = cli("query", "bridges", "-p", "network=netscience", "--json")
    for ours, theirs in zip(top, bridges[:5], strict=True):
        assert (ours["name"], {*ours["joins"]}) == (theirs["name"], {*theirs["joins"]})
    bridges = cli("query", "bridges", "-p", "among=affiliations", "--json")
    assert (bridges[0]["name"], sum(row["paper_bridge"] for row in bridges)) == ("NEWMAN, M", 8)
    [listed] = cli("list", "--json")
    assert (listed["name"], listed["links"], listed["groups"]) == ("netscience", 914, None)


def test_load_analyze_copy_and_drop(db, cli, write):
    write("calls.2024.csv", "source,target\na,b\nb,c\nc,a\nc,c\nc,d\n")
    loaded = cli("load", "calls.2024.csv")
    assert "1 loop dropped" in loaded.stderr
    assert "calls.2024: 4 entities, 4 links" in loaded.stdout
    assert "nothing changed" in cli("load", "calls.2024.csv").stdout
    cli("analyze", "calls.2024", "--budget", "none", "--lattice", "full")
    copy = cli("analyze", "calls.2024", "--as", "2", "--k", "1", "--json")
    assert copy["stored"]["affiliations"]["k"] == 1
    assert len(cli("query", "affiliations", "-p", "network=2", "--json")) == 2
    cli("drop", "2", input="n\n", status=1)
    cli("drop", "2", input="y\n")
    cli("drop", "calls.2024", "--analysis", "affiliations", "--yes")
    cli("drop", "calls.2024", "--analysis", "communities", "--yes")
    assert count(db, "()") == 5


def test_pull_and_refresh(db, cli):
    cypher(
        db, "CREATE (:P {name: 'a'})-[:R {n: 2}]->(:P {name: 'b'})-[:R {n: 1}]->(:P {name: 'c'})"
    )
    query = "MATCH (a:P)-[r]->(b) WHERE r.n >= $least RETURN a AS source, b AS target"
    cli("analyze", "--cypher", query, "-p", "least=2", "--name", "n")
    cypher(db, "MATCH ()-[r:R]->() SET r.n = 5")
    stored = cli("refresh", "n", "--json")["stored"]
    assert (stored["network"]["links"], stored["affiliations"]["memberships"]) == (2, 3)


def test_two_mode_files_and_projection(db, cli, write):
    write("boards.csv", "person,board\n1,1\n2,1\n2,3\n3,1\n1,3\n")
    assert (
        "3 entities, 2 groups, 5 memberships" in cli("analyze", "boards.csv", "--two-mode").stdout
    )
    assert "--project entities" in cli("cluster", "boards", status=1).stderr
    cli("load", "boards", "--project", "entities", status=2)
    cli("load", "boards", "--project", "entities", "--min-weight", "2", "--as", "people")
    assert db.network("people").links().to_numpy().tolist() == [["1", "2", 2]]


def test_export(db, cli, write, tmp_path):
    cli("analyze", BUNDLED / "karate.gml")
    cli("export", "karate", "-o", "k.graphml")
    exported, links = ol.read("k.graphml"), db.network("karate").links()
    assert exported.links()[list(links)].equals(links)
    assert exported.attributes["community"].nunique() >= 2
    cli("export", "karate", "--analysis", "affiliations", "-o", "k.cxt")
    assert ol.read("k.cxt").n_memberships == db.result("karate").n_memberships
    arguments = cli("export", "karate", "--format", "neo4j-admin", "-o", "out", "--json")[
        "arguments"
    ]
    files = [tmp_path / "out" / word.split("=")[-1] for word in arguments if word.endswith(".csv")]
    rows = sum(len(pd.read_csv(path)) for path in files)
    assert rows == count(db, "()") + count(db, "()-->()")
    told = cli("export", "karate", "--format", "neo4j-admin", "-o", "again").stderr
    assert re.search(r"import full overlace-karate-\w+ @import.args", told)
    assert (
        "is in use"
        in cli("export", "karate", "--format", "neo4j-admin", "-o", "out", status=1).stderr
    )


def test_export_never_overwrites_its_input(db, cli, write, tmp_path):
    write("calls.csv", "from,to\na,b\nb,c\n")
    assert "was read from" in cli("export", "calls.csv", "-o", "calls.csv", status=1).stderr
    cli("export", "calls.csv", "--analysis", "affiliations", "-o", "calls.csv", status=1)
    assert (tmp_path / "calls.csv").read_text() == "from,to\na,b\nb,c\n"


@pytest.mark.parametrize(
    "name", ["load", "analyze", "communities", "cluster", "graphlets", "profile"]
)
def test_the_column_of_targets_can_be_named(db, cli, write, name):
    write("calls.csv", "x,caller,y\n1,a,b\n2,b,c\n3,c,a\n")
    cli(name, "calls.csv", "--source", "caller", "--target", "y")
    assert db.network("calls").ids.tolist() == ["a", "b", "c"]


def test_the_first_findings_do_not_wait_for_the_server(db, cli, monkeypatch):
    def connect_late(endpoint, name):
        print("the server is there")
        return writer_of(endpoint, name)

    writer_of = pipeline.writer_of
    monkeypatch.setattr("overlace.endpoint.Endpoint.warm_up", lambda *_, **__: True)
    monkeypatch.setattr("overlace.endpoint.Endpoint.is_new", True)
    monkeypatch.setattr(pipeline, "writer_of", connect_late)
    text = cli("demo").stdout
    assert text.count("Strongest communities") == 1
    assert text.index("Strongest communities") < text.index("the server is there")


def test_names_come_back_unchanged_and_cannot_steer_a_terminal(db, cli):
    cli("analyze", shared("inputs/text-stays-text.csv"), "--name", "n")
    names = {
        row["name"]
        for row in cli("query", "MATCH (e:NetworkEntity) RETURN e.name AS name", "--json")
    }
    assert names == {"x`}) DETACH DELETE n //", "<script>alert(1)</script>", "=1+1", "O'Neil"}
    assert cli("query", "RETURN $x AS x", "-p", "x=[red]\x1b[2J").stdout == "x\n[red]\\x1b[2J\n"


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        (["analyze", "empty.csv"], "empty"),
        (["analyze", "nowhere.csv"], "nowhere.csv"),
        (["load", "bad.csv"], "n/a"),
        (["load", "unsure.csv"], "Give --header or --no-header."),
        (["analyze", "karat"], "no stored network 'karat'. Did you mean 'karate'?"),
        (["analyze", "karate", "--k", "3"], "k must be a whole number from 1 to 2"),
        (["drop", "karate", "--analysis", "groups", "--yes"], "must be one of 'affiliations'"),
        (["query", "bridge"], "Did you mean 'bridges'"),
        (["query", "CREATE ()"], "read queries only"),
    ],
)
def test_a_failure_gives_one_line_and_changes_nothing(db, cli, write, karate, arguments, message):
    write("empty.csv", "")
    write("unsure.csv", "ann,bo\ncy,di\n")
    write("bad.csv", "source,target,weight\na,b,1\nb,c,n/a\n")
    db.save(karate, "karate")
    before = graph_of(db, ignoring=())
    failure = cli(*arguments, status=1)
    [line] = [line for line in failure.output.splitlines() if not line.endswith("...")]
    assert message in line
    assert graph_of(db, ignoring=()) == before


def test_a_wrong_password_and_an_unreachable_server(db, cli, monkeypatch):
    monkeypatch.setenv("NEO4J_PASSWORD", "s3cret-but-wrong")
    assert cli("demo", status=1).output == (
        "Error: Neo4j refused the user name or password. Check NEO4J_USERNAME and NEO4J_PASSWORD.\n"
    )
    with socket.socket() as closed:
        closed.bind(("127.0.0.1", 0))
        uri = f"bolt://127.0.0.1:{closed.getsockname()[1]}"
        monkeypatch.setenv("NEO4J_URI", uri)
        assert (
            cli("demo", status=1).output
            == f"Error: Cannot reach Neo4j at {uri}. Is it running there?\n"
        )
        monkeypatch.setenv("NEO4J_URI", uri.replace("//", "//me:s3cret@"))
        assert "s3cret" not in cli("demo", status=1).output


@pytest.mark.parametrize(
    "arguments",
    [
        ["load"],
        ["load", "--cypher", "RETURN 1"],
        ["load", "a.csv", "--key", "id"],
        ["query", "x", "-p", "y"],
    ],
)
def test_a_wrong_call_has_status_2(cli, arguments):
    assert "Usage" in cli(*arguments, status=2).stderr


def test_a_new_home_is_not_started_for_nothing(cli, monkeypatch, tmp_path):
    monkeypatch.delenv("NEO4J_URI", raising=False)
    monkeypatch.setenv("OVERLACE_HOME", str(tmp_path / "home"))
    assert cli("list", "--json") == []
    assert cli("server", "status", "--json")["running"] is False
    for arguments in (
        ["load", "nowhere.csv"],
        ["analyze", "nothing"],
        ["drop", "nothing", "--yes"],
    ):
        cli(*arguments, status=1)
    assert not (tmp_path / "home").exists()


def test_help_imports_nothing_heavy():
    command = [sys.executable, "-X", "importtime", "-m", "overlace", "--help"]
    imported = subprocess.run(command, capture_output=True, text=True, check=True).stderr.split()
    assert not {"numpy", "pandas", "numba", "neo4j", "matplotlib"} & set(imported)
