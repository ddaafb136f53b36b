"""What analysts put on our nodes follows them through every write, or stops the write."""

from dataclasses import replace

import pytest

import overlace as ol
from tests.servers import count, cypher, graph_of
from tests.support import network

TRIANGLES = ["ab", "bc", "ac", "de", "ef", "df"]


@pytest.fixture
def annotated(db):
    db.analyze(network(TRIANGLES), "n")
    cypher(db, "CREATE CONSTRAINT FOR (n:`Sus``pect`) REQUIRE n.code IS UNIQUE")
    cypher(
        db,
        """MATCH (a:NetworkEntity {id: 'a'})-[m:IN_AFFILIATION]->(g)-[:DEFINES]->(c),
            (a)-[link:LINKED]->({id: 'b'}), (d:NetworkEntity {id: 'd'}),
            (n:OverlaceNetwork)<--(analysis)
        SET a:`Sus``pect`, a.code = 7, a.seen = date('2020-01-01'), g:Checked, g.name = 'The ring',
            c.note = 'core', m.role = 'boss', link.sure = true, n.owner = 'me', analysis.ok = true
        CREATE (file:Case {id: 'c1'})-[:ABOUT {since: 2020}]->(g), (a)-[:LINKED]->(file),
            (a)-[:`PAYS ``$`]->(d), (g)-[:RIVAL]->(g), (g)-[:WATCHES]->(d)""",
    )
    return db


def test_annotations_survive_a_rerun_and_a_replacement(annotated, either_way):
    before = graph_of(annotated)
    annotated.analyze("n")
    assert graph_of(annotated) == before
    annotated.analyze(network([*TRIANGLES, "xy"]), "n", replace=True)
    annotated.analyze(network(TRIANGLES), "n", replace=True)
    assert graph_of(annotated) == before


def test_annotations_survive_a_refresh(db):
    cypher(db, "CREATE (:P {id: 1})-[:R]->(:P {id: 2})")
    db.pull("MATCH (a:P)-->(b) RETURN a AS source, b AS target", name="n")
    db.analyze("n")
    cypher(
        db,
        "MATCH (g)<-[:IN_AFFILIATION]-({id: 1})-[t:PULLED_FROM]->(p) "
        "SET g.note = 1, t.sure = true CREATE (p)-[:LIKES]->(g)",
    )
    before = graph_of(db)
    db.refresh("n")
    assert graph_of(db) == before


def test_a_write_that_would_lose_some_lists_them_and_stops(annotated, either_way):
    before = graph_of(annotated, ignoring=())
    with pytest.raises(ol.StoreError, match=r"would lose \d+ annotations.*--force") as refusal:
        annotated.analyze(network([*TRIANGLES, "ag", "bg", "cg"]), "n", replace=True)
    assert "label Checked, property name on AffiliationGroup 'The ring'" in str(refusal.value)
    assert "relationship ABOUT from node 'c1' to AffiliationGroup 'The ring'" in str(refusal.value)
    assert "code" not in str(refusal.value)
    with pytest.raises(ol.StoreError, match="property ok on OverlaceAnalysis"):
        annotated.drop("n", "affiliations")
    with pytest.raises(ol.StoreError, match="property owner on OverlaceNetwork 'n'"):
        annotated.drop("n")
    assert graph_of(annotated, ignoring=()) == before


def test_force_keeps_what_it_can_and_never_touches_the_users_nodes(annotated):
    annotated.save(network(["ad"]), "n", replace=True, force=True)
    assert count(annotated, "({code: 7})-[:`PAYS ``$`]->({id: 'd'})") == 1
    annotated.drop("n", force=True)
    assert graph_of(annotated) == ([(["Case"], [("id", "'c1'")])], [])


def test_an_annotated_link_that_would_go_stops_the_write(db, either_way):
    db.save(network(["ab", "bc"]), "n")
    cypher(db, "MATCH ({id: 'a'})-[link]->() SET link.sure = true")
    before = graph_of(db, ignoring=())
    with pytest.raises(ol.StoreError, match="property sure on LINKED from NetworkEntity 'a'"):
        db.save(network(["ac", "bc"]), "n", replace=True)
    assert graph_of(db, ignoring=()) == before


def test_a_link_added_by_hand_stops_a_drop(db):
    db.save(network(["ab", "bc"]), "n")
    cypher(db, "MATCH (a {id: 'a'}), (c {id: 'c'}) CREATE (a)-[:LINKED]->(c)")
    with pytest.raises(ol.StoreError, match="1 LINKED relationship added by hand"):
        db.drop("n")


@pytest.mark.parametrize(("origin", "type_"), [("other", "LINKED"), ("n", "DEPENDENCE")])
def test_any_relationship_that_looks_like_ours_stops_a_drop(db, origin, type_):
    db.analyze(network(TRIANGLES), "n", kind="clusters")
    db.save(network(["ab"]), "other")
    ends = "MATCH (a {network: $origin, id: 'a'}), (e {network: 'n', id: 'e'})"
    cypher(db, f"{ends} CREATE (a)-[:{type_}]->(e)", origin=origin)
    with pytest.raises(ol.StoreError, match="own types that were added by hand"):
        db.drop("n")


def test_a_gap_that_an_analyst_filled_is_theirs(db):
    def with_teams(*teams):
        net = network(["ab"])
        return replace(net, attributes=net.attributes.assign(team=list(teams)))

    db.save(with_teams("x", None), "n")
    cypher(db, "MATCH (e {id: 'b'}) SET e.team = 'mine'")
    db.save(with_teams("y", None), "n", replace=True)
    assert db.attribute("n", "team").tolist() == ["y", "mine"]
    with pytest.raises(
        ol.StoreError, match="team on NetworkEntity 'b', which the new data sets too"
    ):
        db.save(with_teams("y", "z"), "n", replace=True)
    db.save(with_teams("y", "z"), "n", replace=True, force=True)
    assert db.attribute("n", "team").tolist() == ["y", "z"]
