"""Pulling networks out of a user's own graph."""

import datetime
import re

import pandas as pd
import pytest

import overlace as ol
from overlace import pipeline
from overlace.store.pull import run as gathering
from overlace.store.pull.plan import Operator, Plan, check_isolated
from tests.servers import count, cypher, graph_of
from tests.support import network

CALLS = "MATCH (a:Entity)-[c:CALLED]->(b) RETURN a AS source, b AS target, c.minutes AS weight"
WEIGHTS = [(1, 2, 5), (1, 3, 2), (2, 3, 1), (3, 4, 7)]


@pytest.fixture
def graph(db):
    """A user's graph, with its own Entity, Concept and Affiliation under constraints."""
    for label in ("Entity", "Concept", "Affiliation"):
        cypher(db, f"CREATE CONSTRAINT FOR (n:{label}) REQUIRE n.name IS UNIQUE")
    cypher(
        db,
        """CREATE (a:Entity {id: 1, name: 'Ann', mail: 'a@', team: 'x'}),
            (b:Entity {id: 2, name: 'Bo', mail: 'b@', team: 'x'}),
            (c:Entity {id: 3, name: 'Cy', mail: 'c@', team: 'y'}),
            (d:Entity {id: 4, name: 'Di', mail: 'd@'}),
            (u:Affiliation {id: 1, name: 'Union'}), (k:Concept {name: 'Trust'}),
            (a)-[:CALLED {minutes: 5, on: date('2020-01-02')}]->(b),
            (b)-[:CALLED {minutes: 1}]->(c),
            (c)-[:CALLED {minutes: 2}]->(a), (c)-[:CALLED {minutes: 7}]->(d),
            (a)-[:IN_AFFILIATION]->(u), (b)-[:IN_AFFILIATION]->(u), (u)-[:LINKED]->(k)""",
    )
    return db


def links(db, name):
    return list(db.network(name).links().itertuples(index=False, name=None))


def attached(db, name):
    query = "MATCH (e {network: $name})-[:PULLED_FROM]->(own) RETURN e.id, own.name"
    return sorted(cypher(db, query, name=name))


def test_attach_gives_the_users_nodes_one_relationship_and_nothing_else(graph, either_way):
    before = graph_of(graph, ignoring=())
    graph.pull(CALLS, name="calls", attach=True)
    graph.analyze("calls")
    graph.analyze("calls", "copy", k=1)
    assert links(graph, "calls") == links(graph, "copy") == WEIGHTS
    assert (
        attached(graph, "calls")
        == attached(graph, "copy")
        == [(1, "Ann"), (2, "Bo"), (3, "Cy"), (4, "Di")]
    )
    assert graph.query("bridges", network="calls", among="affiliations")["name"].tolist() == ["Cy"]
    assert graph.attribute("calls", "team").dropna().to_dict() == {1: "x", 2: "x", 3: "y"}
    assert count(graph, "(:Overlace)--(:!Overlace)") == 8
    graph.drop("calls")
    graph.drop("copy")
    assert graph_of(graph, ignoring=()) == before


def test_by_default_the_users_paths_degrees_and_deletes_are_as_before(db):
    cypher(db, "UNWIND range(0, 19) AS i CREATE (:P {id: i, team: i % 2})")
    cypher(db, "MATCH (a:P), (b:P {id: a.id + 1}) CREATE (a)-[:NEXT]->(b)")
    cypher(db, "CREATE (:P {id: 20})")
    shortest = "MATCH p = shortestPath((:P {id: 0})-[*]-(:P {id: 19})) RETURN length(p)"
    db.analyze(
        ol.Pull("MATCH (a:P) OPTIONAL MATCH (a)-->(b:P) RETURN a AS source, b AS target"), "n"
    )
    assert cypher(db, shortest) == [(19,)]
    assert count(db, "(:Overlace)--(:!Overlace)") == 0
    assert db.attribute("n", "team")[3] == 1
    assert len(db.query("groups_of_node", property="id", value=3)) > 0
    assert db.query("groups_by_attribute", attribute="team")["commonest"].notna().all()
    cypher(db, "MATCH (p:P {id: 20}) DELETE p")
    assert db.refresh("n").changes["left"].tolist() == [[20]]


def test_a_network_that_is_attached_stays_so_until_told(graph, cli):
    cli("load", "--cypher", CALLS, "--name", "n", "--attach")
    assert "nothing changed" in cli("load", "--cypher", CALLS, "--name", "n").stdout
    cli("refresh", "n")
    assert len(attached(graph, "n")) == 4
    cli("refresh", "n", "--no-attach")
    assert attached(graph, "n") == []


@pytest.mark.parametrize(
    "pattern",
    [
        "(a)--{1,4}(b)",
        "(a:!Bot)- [r] -(b) /* Overlace */",
        "(a)-->(b)",
        "(a)--(b)",
        "(a)-[:LINKED|CALLED]->(b)",
    ],
)
def test_a_loose_query_gives_the_same_network_twice(graph, pattern):
    query = f"MATCH {pattern} RETURN a AS source, b AS target"
    graph.pull(query, name="first")
    graph.analyze("first")
    first = links(graph, "first")
    assert not graph.pull(query, name="first").parts
    graph.pull(query, name="second")
    graph.refresh("first")
    assert links(graph, "first") == links(graph, "second") == first
    cypher(graph, "MATCH (n:!Overlace) DETACH DELETE n")
    with pytest.raises(ol.InputError, match="returns no entities"):
        graph.refresh("first")


NAMES = "RETURN a.name AS source, b.name AS target"
NODES = "RETURN a AS source, b AS target"
# Each query, and whether it can be run: always, only while nothing is attached, or never.
QUERIES = {
    f"MATCH (a)-->(b) {NAMES}": "never",
    f"MATCH (a)-[:LINKED|CALLED]->(b) {NAMES}": "never",
    f"MATCH (a:!Bot)--{{1,4}}(b) {NAMES} // Overlace": "never",
    "MATCH (a)--(b) WITH a.name AS source, count(*) AS target RETURN *": "never",
    f"MATCH (a), (b:Entity) WHERE a.name < b.name {NAMES}": "never",
    "match (`a b` {id: 1}) -- (b WHERE b.id>1) return `a b`.id AS source, b.id AS target": "never",
    f"MATCH (a)-->(b) {NODES} ORDER BY a.name, b.name LIMIT 3": "never",
    f"CALL () {{ MATCH (a)<--(b) {NAMES} }} RETURN *": "never",
    f"MATCH (a:Entity)-->(b) {NAMES} UNION MATCH (a)-->(b) {NAMES}": "never",
    f"MATCH (a) OPTIONAL MATCH (a)-[:CALLED]->(b:Entity) {NAMES}": "never",
    "MATCH (a:Entity) RETURN a.name AS source, (COUNT { (n) }) AS target": "never",
    "MATCH (a:Entity) RETURN a.name AS source, COUNT { ()-[:LINKED]->() } AS target": "never",
    "MATCH (a:Entity) RETURN a.id AS source, "
    "CASE WHEN a.id > 1 THEN COUNT { MATCH (n) WHERE n.id = a.id } ELSE 0 END AS target": "never",
    f"MATCH (a)-[:$any($types)]->(b) {NAMES}": "never",
    "MATCH (a:Entity) RETURN a.id AS source, "
    "CASE WHEN a.id > 1 THEN COUNT { ()-[:$any($types)]->() } ELSE 0 END AS target": "never",
    f"MATCH (a:$any($labels))-->(b) {NAMES}": "never",
    f"MATCH (a), (b:Entity) WHERE elementId(a) IN $types {NAMES}": "never",
    f"MATCH (a:Entity) OPTIONAL MATCH (a)<--(b) {NODES}": "unattached",
    f"MATCH (a:Entity) (()--()--()){{1,2}} (b) {NODES}": "unattached",
    f"MATCH (a:Entity)<--()-->(b) {NODES}": "unattached",
    f"MATCH (a:Entity)-[*..3]-(b:Entity) {NODES}, count(*) AS weight": "unattached",
    f"MATCH p = shortestPath((a:Entity)-[*]-(b:Concept)) {NODES}, length(p) AS x": "unattached",
    f"MATCH SHORTEST 1 (a:Entity)--+(b:Concept) {NODES}": "unattached",
    f"MATCH (a:Entity:Entity)--(b) {NAMES}": "unattached",
    "MATCH (a:Entity) RETURN a.name AS source, (COUNT { (a)--() }) AS target": "unattached",
    "MATCH (a:Entity) RETURN a.name AS source, size([(a)--(b) | b]) AS target": "unattached",
    f"MATCH (a)--(b) {NODES}, count(*) AS weight": "always",
    f"MATCH (a)-->(b) {NODES} UNION MATCH (a)<--(b) {NODES}": "always",
    "MATCH (a)-->(m)-->(b) RETURN DISTINCT a AS source, b AS target": "always",
    f"MATCH (a:!Overlace)-->(b) {NAMES}": "always",
    f"MATCH (a)-[:$any($types)]->(b) {NODES}": "always",
    f"MATCH (a:Entity)-[:$any($types)]->(b) {NAMES}": "always",
    f"MATCH (a:Entity {{name: 'Ann'}}), (b:Entity) WHERE b.name STARTS WITH 'B' {NAMES}": "always",
    f"MATCH (a:Entity&!Concept), (b:Entity) WHERE (a)-[:CALLED]->(b) OR a.id = 4 {NAMES}": "always",
    f"MATCH (a:Entity)-[:CALLED*2]->(b) WHERE NOT (a)-[:CALLED]->(b) {NAMES}": "always",
    f"MATCH (a:Entity) (()-[:CALLED]->()-[:CALLED]->()){{1,2}} (b) {NAMES}": "always",
    f"MATCH (a:Entity)-[:CALLED*..3]-(b) WITH DISTINCT a, b {NAMES}": "always",
    f"MATCH ()-[r:CALLED]->() WITH r SKIP 0 MATCH (a)-[r]->(b) {NAMES}": "always",
    f"MATCH (a:Entity) UNWIND [(a)-[:CALLED]->(c) | c] AS b {NAMES} ORDER BY source": "always",
    f"MATCH (a:Entity), (b:Entity) WHERE a.team = b.team {NAMES}": "always",
    "MATCH (a:Entity) OPTIONAL CALL (a) { MATCH (a)-[c:CALLED]->(b) "
    f"RETURN b ORDER BY c.minutes LIMIT 1 }} {NAMES}": "always",
    f"MATCH (a:Entity)-[:IN_AFFILIATION]->(g)<-[:IN_AFFILIATION]-(b) {NAMES}": "always",
    f"MATCH (a)-[:CALLED*..2]-(b) {NAMES} ORDER BY source, target LIMIT 5": "always",
    f"MATCH (a)--(b) WHERE (a:Entity OR a:Concept) AND b:Entity|Affiliation {NAMES}": "always",
    "MATCH (a:Entity) RETURN a.name + ' (n:Overlace)--()' AS source, $x AS target": "always",
}


def test_a_query_gives_the_same_rows_whatever_is_stored_or_is_refused(graph):
    parameters = {"x": "x", "types": ["CALLED", "LINKED"], "labels": ["Entity", "NetworkEntity"]}

    def shown(end):
        return end["name"] if hasattr(end, "labels") else str(end)

    def pairs_or_refusal(query):
        try:
            net = graph.network(ol.Pull(query, parameters))
        except ol.InputError as error:
            assert re.search(r"could meet Overlace's own nodes.*as in", str(error))
            return None
        return set(map(frozenset, zip(net.names[net.sources], net.names[net.targets], strict=True)))

    truth = {}
    for query in QUERIES:
        rows = cypher(graph, f"CALL () {{ {query}\n}} RETURN source, target", **parameters)
        truth[query] = {frozenset(map(shown, r)) for r in rows if None not in r and r[0] != r[1]}
    for stored, runnable in [
        (None, ["always", "unattached"]),
        (False, ["always", "unattached"]),
        (True, ["always"]),
    ]:
        if stored is not None:
            graph.analyze(ol.Pull(CALLS, attach=stored), "calls", replace=True)
        expected = {q: truth[q] if when in runnable else None for q, when in QUERIES.items()}
        assert {query: pairs_or_refusal(query) for query in QUERIES} == expected


def test_an_index_on_relationships_is_checked_like_a_scan(graph):
    cypher(graph, "CREATE INDEX by_weight FOR ()-[r:LINKED]-() ON r.weight")
    cypher(graph, "CALL db.awaitIndexes()")
    query = "MATCH (a)-[r:LINKED]->(b) USING INDEX r:LINKED(weight) WHERE r.weight > 1 "
    try:
        with pytest.raises(ol.InputError, match="without a label"):
            graph.network(ol.Pull(query + NAMES))
        cypher(graph, "MATCH ()-[r:LINKED]->() SET r.weight = 2")
        assert graph.network(ol.Pull(query + NODES)).n_links == 1
    finally:
        cypher(graph, "DROP INDEX by_weight")


def test_an_operator_that_is_not_known_is_refused():
    scan = {"operatorType": "NewScan@neo4j", "args": {"Details": "a"}, "identifiers": ["a"]}
    with pytest.raises(ol.InputError, match="plans this query with NewScan a"):
        check_isolated(Plan("", "", [], False, Operator.of(scan)), ["a"], attached=False)


def test_a_refusal_names_the_edit_and_a_refresh_takes_it(graph):
    with pytest.raises(ol.InputError, match=r"node \(a\) without a label.*\(a:!Overlace\)"):
        graph.pull(f"MATCH (a)-->(b) {NAMES}", "n")
    graph.pull(f"MATCH (a:Entity)--(b) {NAMES}", "n")
    before = links(graph, "n")
    graph.pull(CALLS, "calls", attach=True)
    with pytest.raises(ol.InputError, match=r"node \(b\) without a label"):
        graph.refresh("n")
    graph.refresh("n", query=f"MATCH (a:Entity)--(b:!Overlace) {NAMES}")
    assert links(graph, "n") == before


def test_a_query_that_names_our_labels_may_pass_through_our_nodes(graph):
    graph.pull(CALLS, name="calls", attach=True)
    through_ours = (
        "MATCH (a:Entity)<--(:NetworkEntity {network: 'calls'})"
        "-[:LINKED {weight: 7.0}]->()-->(b:Entity) "
    )
    graph.pull(through_ours + NAMES, name="heavy")
    graph.refresh("heavy")
    assert links(graph, "heavy") == [("Cy", "Di", 1)]
    cypher(graph, "MATCH (e:NetworkEntity {network: 'calls'}) SET e:Marked")
    with pytest.raises(ol.InputError, match="no entities besides Overlace's own nodes"):
        graph.pull(f"MATCH (a:Marked)-->(b:Marked) {NODES}", name="x")


def test_what_was_decided_about_mirrored_rows_and_the_filters_are_kept(db):
    cypher(
        db,
        "CREATE (a:P {id: 1})-[:R {n: 2}]->(b:P {id: 2})-[:R {n: 2}]->(a), "
        "(b)-[:R {n: 0}]->(:P {id: 3})",
    )
    query = f"MATCH (a)-[r:R]->(b) {NODES}, r.n AS weight"
    db.pull(query, "n")
    db.pull(query, "strong", min_weight=2, mutual=True)
    cypher(db, "MATCH (a:P {id: 1}) UNWIND [4, 5, 6, 7] AS i CREATE (a)-[:R {n: 3}]->(:P {id: i})")
    assert db.refresh("n").network.weights.tolist() == [2, 3, 3, 3, 3]
    assert db.refresh("strong").network.links().to_numpy().tolist() == [[1, 2, 2]]


@pytest.mark.parametrize(
    "query",
    [
        CALLS + ";",
        "// calls\n" + CALLS + "; // all of them",
        CALLS + " // all",
        "CYPHER runtime=slotted " + CALLS,
        "PROFILE " + CALLS,
        "CYPHER 5 " + CALLS + ", a.name",
        "USE neo4j " + CALLS,
        CALLS + ", '; // no comment' AS note ORDER BY weight LIMIT 9",
        CALLS + " UNION " + CALLS,
        "MATCH (source)-[c:CALLED]-(target) WITH *, c.minutes AS weight RETURN *",
        CALLS.replace("source", "Source").replace("target", "`TARGET`"),
        CALLS.replace("a AS", "a.id AS").replace("b AS", "toFloat(b.id) AS"),
        CALLS.replace("a AS", "a.id AS").replace("b AS", "b.id AS") + ", a.name",
    ],
)
def test_any_query_that_runs_in_browser(graph, query):
    graph.pull(query, name="calls")
    assert links(graph, "calls") == WEIGHTS


@pytest.mark.parametrize(
    ("query", "message"),
    [
        ("MATCH (a) SET a.x = 1 RETURN a AS source, a AS target", "can write. For example: MATCH"),
        ("CALL db.createLabel('X') RETURN 1 AS source, 2 AS target", "can write"),
        ("MATCH (a)-->(b) RETURN a, b", "returns a, b, but a pull needs.*For example: MATCH"),
        ("MATCH (a)-[r]->(b) RETURN a AS source, r AS target", "not a relationship, path"),
        ("MATCH p = (:Entity)-[r]->() RETURN p AS source, r AS target", "not a relationship, path"),
        ("MATCH (a) RETURN a AS source, a.name AS target", "both nodes and other values"),
        ("RETURN 1 AS source, 2 AS target, 'n/a' AS weight", "weight 'n/a', which is not a finite"),
        ("RETURN 1 AS source, 2 AS target, 0.0 / 0 AS weight", "weight nan"),
        ("RETURN 1 AS source, 2 AS target, 1.0 / 0 AS weight", "weight inf"),
        ("MATCH (a:Entity)-[r]->(b) RETURN a AS source, b AS target, r AS type", "Return text"),
        ("MATCH (a:Entity) RETURN a AS source, a AS target, a.mail AS thing", "must hold nodes"),
        ("RETURN 1 AS source, 2 AS target, 'soon' AS time", "time 'soon', which is no date"),
        ("MATCH (a:Nobody) RETURN a AS source, a AS target", "no entities"),
        ("MATCH (a RETURN a", "Neo4j refused the query: Invalid input"),
        ("RETURN $x AS source, 2 AS target", "Expected parameter.*x"),
    ],
)
def test_a_wrong_query_is_refused(graph, query, message):
    before = graph_of(graph)
    with pytest.raises(ol.InputError, match=message):
        graph.pull(query, name="calls")
    assert graph_of(graph) == before


@pytest.mark.parametrize("extra", ["", ", a.id"], ids=["gathered", "streamed"])
def test_nulls_do_not_shift_columns(graph, extra):
    written = graph.pull(
        "MATCH (a:Entity) OPTIONAL MATCH (a)-[c:CALLED WHERE c.minutes < 7]->(b) "
        "RETURN a AS source, b AS target, "
        "CASE WHEN c.minutes > 1 THEN c.minutes END AS weight, c.on AS time" + extra,
        name="calls",
    )
    net = graph.network("calls")
    assert list(net.names) == ["Ann", "Bo", "Cy", "Di"]
    assert [row[:3] for row in links(graph, "calls")] == WEIGHTS[:3]
    assert net.links()["time"].tolist() == [pd.Timestamp("2020-01-02"), pd.NaT, pd.NaT]
    assert "weight 1 for 1 row without one" in str(written.network.report)


def test_rows_are_streamed_when_gathering_overflows(graph, monkeypatch):
    greedy = "UNWIND range(1, 1000000) AS i RETURN collect($pad + i)"
    monkeypatch.setattr(gathering, "_gathering", lambda *_: greedy)
    graph.pull(CALLS, name="calls", parameters={"pad": "x" * 100_000})
    assert links(graph, "calls") == WEIGHTS


def test_keys_and_labels(graph):
    graph.pull(CALLS, name="n", key="mail", label="team", attach=False)
    assert dict(zip(graph.network("n").ids, graph.network("n").names, strict=True)) == {
        "a@": "x", "b@": "x", "c@": "y", "d@": "(no team)",
    }  # fmt: skip
    assert attached(graph, "n") == []
    with pytest.raises(ol.InputError, match="'team' cannot be the key: it is missing from some"):
        graph.pull(CALLS, name="m", key="team")
    cypher(graph, "MATCH (e:Entity) SET e.id = 1 REMOVE e.name")
    with pytest.raises(ol.InputError, match="'id' cannot be the key: it is 1 on more than one"):
        graph.pull(CALLS, name="m", key="id")
    numbered = graph.pull(CALLS, name="k").network
    assert list(numbered.ids) == ["node#1", "node#2", "node#3", "node#4"]
    assert "they are numbered" in str(numbered.report)


def test_names_from_several_properties_and_labels_where_they_are_mixed(graph, cli):
    named = graph.network(ol.Pull(CALLS, label=["name", "team"]))
    assert named.names.tolist() == ["Ann x", "Bo x", "Cy y", "Di"]
    assert "node_label" not in named.attributes
    mixed = f"MATCH (a)-->(b) {NODES}"
    assert (
        "Union (Affiliation)" in cli("analyze", "--cypher", mixed, "--name", "n", "--k", 1).stdout
    )


def test_memberships_and_their_projection(graph):
    query = "MATCH (e:Entity)-[:IN_AFFILIATION]->(g) RETURN e AS entity, g AS group"
    graph.pull(query, name="unions", attach=True)
    assert attached(graph, "unions") == [(1, "Ann"), (1, "Union"), (2, "Bo")]
    assert graph.query("affiliations")[["name", "members"]].to_numpy().tolist() == [
        ["Union", ["Ann", "Bo"]]
    ]
    graph.pull(query, name="members", project="entities", attach=True)
    cypher(graph, "MATCH (e:Entity {id: 4}), (u:Affiliation) CREATE (e)-[:IN_AFFILIATION]->(u)")
    graph.refresh("members")
    assert links(graph, "members") == [(1, 2, 1), (1, 4, 1), (2, 4, 1)]
    assert attached(graph, "members") == [(1, "Ann"), (2, "Bo"), (4, "Di")]


def test_refresh_repeats_the_query_and_the_analyses(graph, either_way):
    parameters = {
        "least": 2,
        "skip": {"names": ["12"]},
        "day": datetime.date(2030, 1, 1),
        "text": "12",
    }
    condition = (
        " WHERE c.minutes >= $least AND NOT a.name IN $skip.names AND $day.year = 2030 "
        "AND $text = '12' RETURN"
    )
    graph.pull(CALLS.replace(" RETURN", condition), name="calls", parameters=parameters)
    graph.analyze("calls", k=1)
    cypher(graph, "MATCH ()-[c:CALLED {minutes: 1}]->() SET c.minutes = 3")
    graph.refresh("calls")
    assert graph.result("calls").to_frame()["members"].tolist() == [[1, 2, 3], [3, 4]]
    assert count(graph, "(:OverlaceAnalysis {k: 1})") == 1
    graph.save(network(["ab"]), "file")
    with pytest.raises(ol.StoreError, match="'file' was not pulled"):
        graph.refresh("file")


def test_a_subgraph_of_a_stored_network(graph, karate):
    graph.pull(CALLS, name="calls")
    graph.save(karate, "club")
    around = (
        "MATCH (:NetworkEntity {network: $of, id: $id})-[:LINKED*0..1]-(e) WITH collect(e) AS near "
        "UNWIND near AS a MATCH (a)-[:LINKED]->(b) WHERE b IN near RETURN a AS source, b AS target"
    )
    graph.pull(around, name="di", parameters={"of": "calls", "id": 4}, attach=True)
    graph.pull(around, name="member", parameters={"of": "club", "id": "16"})
    assert (
        graph.network("member").attributes["gt"].equals(karate.attributes["gt"][["5", "6", "16"]])
    )
    with pytest.raises(ol.InputError, match="several stored networks: 'calls', 'club'"):
        graph.pull(
            "MATCH (a:NetworkEntity)-[:LINKED]->(b) RETURN a AS source, b AS target", name="x"
        )
    graph.drop("calls")
    assert attached(graph, "di") == [(3, "Cy"), (4, "Di")]


@pytest.mark.parametrize("taken_over", [False, True])
def test_a_node_deleted_during_a_pull_is_not_attached(graph, monkeypatch, taken_over):
    def meddle(source):
        if taken_over:  # what a reused element id looks like
            cypher(graph, "MATCH (e:Entity {id: 4}) SET e = {id: 9, name: 'Stranger'}")
        else:
            cypher(graph, "MATCH (e:Entity {id: 4}) DETACH DELETE e")
            cypher(graph, "UNWIND range(1, 50) AS i CREATE (:Newcomer {id: 4, name: 'Stranger'})")
        return describe(source)

    describe = pipeline.encode_source
    monkeypatch.setattr(pipeline, "encode_source", meddle)
    graph.pull(CALLS, name="calls", attach=True)
    assert attached(graph, "calls") == [(1, "Ann"), (2, "Bo"), (3, "Cy")]
    assert graph.attribute("calls", "name").dropna().tolist() == ["Ann", "Bo", "Cy"]
