"""What a failed write or a deletion by hand leaves is cleaned up, shown, or dropped."""

import pytest

import overlace as ol
from tests.faults import before_commit
from tests.servers import count, cypher, graph_of
from tests.support import network, random_network

OLD, NEW = random_network(1, 9, 0.4), random_network(2, 30, 0.2)


@pytest.mark.parametrize("error", [ol.ServerError("quota"), RuntimeError(), KeyboardInterrupt()])
def test_a_write_that_fails_in_any_way_leaves_nothing(db, in_steps, monkeypatch, error):
    def fail(number):
        if number == 4:
            raise error

    db.analyze(OLD, "n")
    before = graph_of(db, ignoring=())
    before_commit(monkeypatch, fail)
    with pytest.raises(type(error)):
        db.analyze(NEW, "n", replace=True)
    assert graph_of(db, ignoring=()) == before


def test_what_a_killed_first_write_left_is_listed_and_dropped(db, in_steps, monkeypatch, cli):
    def fail(number):
        if number >= 4:
            raise ol.ServerError("gone")

    with monkeypatch.context() as patch:
        before_commit(patch, fail)
        with pytest.raises(ol.ServerError):
            db.analyze(NEW, "n")
    [row] = cli("list", "--json")
    assert (row["name"], row["entities"], row["left_over"]) == ("n", None, count(db, "()"))
    assert "--leftovers" in cli("list").stdout
    cli("drop", "n", input="y\n")
    assert count(db, "()") == 0


def test_a_network_whose_node_was_deleted_is_listed_and_dropped(db, karate):
    db.analyze(network(["ab", "bc", "ac"], weights=[1, 2, 3]), "n")
    db.analyze("n", kind="clusters")
    db.save(karate, "other")
    cypher(db, "MATCH (n:OverlaceNetwork {name: 'n'}) DETACH DELETE n")
    assert db.list()["left_over"].fillna(0).tolist() == [count(db, "({network: 'n'})"), 0]
    cypher(db, "MATCH (e {network: 'n', id: 'a'}) SET e.note = 1")
    with pytest.raises(ol.StoreError, match=r"lose 1 annotation(?s:.*)note on NetworkEntity 'a'"):
        db.drop("n")
    assert count(db, "(:NetworkEntity {network: 'n'})") == 3
    cypher(db, "MATCH (e {note: 1}) REMOVE e.note")
    db.drop("n")
    assert count(db, "({network: 'n'})") == 0
    assert db.list()[["name", "left_over"]].fillna(0).to_numpy().tolist() == [["other", 0]]


def test_notes_outlast_the_deletion_of_their_analysis_node(db):
    db.analyze(OLD, "n")
    cypher(db, "MATCH (g:AffiliationGroup) WITH g LIMIT 1 SET g.note = 1 CREATE (:Case)-[:ON]->(g)")
    before = graph_of(db)
    cypher(db, "MATCH (a:OverlaceAnalysis {kind: 'affiliations'}) DETACH DELETE a")
    assert db.list()["left_over"][0] == count(db, "(:AffiliationGroup|FormalConcept)")
    with pytest.raises(ol.StoreError, match="property note on AffiliationGroup"):
        db.drop("n", leftovers=True)
    db.analyze("n")
    assert graph_of(db) == before
    cypher(db, "MATCH (a:OverlaceAnalysis {kind: 'affiliations'}) DETACH DELETE a")
    db.analyze("n", kind="clusters")
    assert db.archive("n")["annotations"].tolist() == [["note: 1", "ON a node"]]
