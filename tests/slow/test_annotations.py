"""What analysts put on our nodes follows them through every write, or goes into the archive."""

import threading
from concurrent.futures import ThreadPoolExecutor
from dataclasses import replace

import neo4j
import pytest

import overlace as ol
from overlace.store.write.delete import Deletion
from tests.servers import count, cypher, graph_of, wipe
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
            (n:OverlaceNetwork)<--(analysis {kind: 'affiliations'})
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


def test_annotations_survive_a_refresh(db, either_way):
    cypher(db, "CREATE (:P {id: 1})-[:R]->(:P {id: 2})")
    db.pull("MATCH (a:P)-->(b) RETURN a AS source, b AS target", name="n", attach=True)
    db.analyze("n")
    cypher(
        db,
        "MATCH (g)<-[:IN_AFFILIATION]-({id: 1})-[t:PULLED_FROM]->(p) "
        "SET g.note = 1, t.sure = true CREATE (p)-[:LIKES]->(g)",
    )
    before = graph_of(db)
    db.refresh("n")
    assert graph_of(db) == before


def test_annotations_without_a_node_are_archived_and_come_back(annotated, either_way):
    before = graph_of(annotated)
    written = annotated.analyze(network([*TRIANGLES[3:], "bx", "cy"]), "n", replace=True)
    assert "AffiliationGroup 'The ring': it ended" in written.archived
    archived = annotated.archive("n").set_index("name")["annotations"]
    assert {":Checked", "ABOUT c1", "WATCHES d"} <= set(archived["The ring"])
    assert {"code: 7", ":Sus`pect"} <= set(archived["a"])
    assert (archived["a to b"], archived["a to The ring"]) == (["sure: true"], ["role: boss"])
    annotated.analyze(network(TRIANGLES), "n", replace=True)
    assert graph_of(annotated) == before


def test_a_drop_that_would_lose_some_lists_them_and_stops(annotated, either_way):
    before = graph_of(annotated, ignoring=())
    with pytest.raises(ol.StoreError, match=r"would lose \d+ annotations.*force=True") as refusal:
        annotated.drop("n", "affiliations")
    assert "property ok on OverlaceAnalysis" in str(refusal.value)
    assert "label Checked, property name on AffiliationGroup 'The ring'" in str(refusal.value)
    assert "code" not in str(refusal.value)
    with pytest.raises(ol.StoreError, match="property owner on OverlaceNetwork 'n'"):
        annotated.drop("n")
    assert graph_of(annotated, ignoring=()) == before


def test_only_a_forced_drop_loses_any_and_it_spares_the_users_nodes(annotated, either_way):
    annotated.save(network(["ad"]), "n", replace=True, force=True)
    assert count(annotated, "({code: 7})-[:`PAYS ``$`]->({id: 'd'})") == 1
    assert count(annotated, "(a:OverlaceArchive) WHERE a.ok OR a.note = 'core' OR a:Checked") == 3
    annotated.drop("n", archive=True, force=True)
    assert annotated.archive("n").empty
    annotated.drop("n", force=True)
    assert graph_of(annotated) == ([(["Case"], [("id", "'c1'")])], [])


def test_a_link_added_by_hand_is_archived_by_a_replacement(db):
    db.save(network(["ab", "bc"]), "n")
    cypher(db, "MATCH (a {id: 'a'}), (c {id: 'c'}) CREATE (a)-[:LINKED]->(c)")
    db.save(network(["ab", "bc", "cd"]), "n", replace=True)
    assert db.archive("n")[["was", "name"]].to_numpy().tolist() == [["LINKED", "a to c"]]


def test_a_note_under_the_name_of_a_new_measure_moves_aside(db, karate, either_way):
    db.analyze(karate, "n", kind="affiliations")
    cypher(db, "MATCH (g:AffiliationGroup) REMOVE g.proven")
    layout = "MATCH (a:OverlaceAnalysis) SET a.layout = replace(a.layout, '\"proven\", ', '')"
    cypher(db, layout)  # as if an earlier release had written them
    cypher(db, "MATCH (g:AffiliationGroup) WITH g LIMIT 1 SET g.proven = 'in court'")
    assert len(db.analyze("n", kind="affiliations").differing) == 1
    assert count(db, "({proven: true, proven_annotation: 'in court'})") == 1


def test_a_link_added_by_hand_stops_a_drop(db):
    db.save(network(["ab", "bc"]), "n")
    cypher(db, "MATCH (a {id: 'a'}), (c {id: 'c'}) CREATE (a)-[:LINKED]->(c)")
    with pytest.raises(ol.StoreError, match="1 LINKED relationship added by hand"):
        db.drop("n")


@pytest.mark.parametrize(("origin", "type_"), [("other", "LINKED"), ("n", "DEPENDENCE")])
def test_any_relationship_that_looks_like_ours_stops_a_drop(db, origin, type_, either_way):
    db.analyze(network(TRIANGLES), "n", kind="clusters")
    db.save(network(["ab"]), "other")
    ends = "MATCH (a {network: $origin, id: 'a'}), (e {network: 'n', id: 'e'})"
    cypher(db, f"{ends} CREATE (a)-[:{type_}]->(e)", origin=origin)
    with pytest.raises(
        ol.StoreError, match=f"own types that were added by|relationship {type_} from"
    ):
        db.drop("n")


def test_a_gap_that_an_analyst_filled_is_theirs(db, either_way):
    def with_teams(*teams):
        net = network(["ab"])
        return replace(net, attributes=net.attributes.assign(team=list(teams)))

    db.save(with_teams("x", None), "n")
    cypher(db, "MATCH (e {id: 'b'}) SET e.team = 'mine'")
    db.save(with_teams("y", None), "n", replace=True)
    assert db.attribute("n", "team").tolist() == ["y", "mine"]
    db.save(with_teams("y", "z"), "n", replace=True)
    assert db.attribute("n", "team").tolist() == ["y", "mine"]


LATE = [
    "SET g.note = 1",
    "SET g:Checked",
    "SET g.name = 'Mine'",
    "SET m.note = 1",
    "CREATE (:Case)-[:ABOUT]->(g)",
    "CREATE (g)-[:LINKED]->(:Case)",
]
OLD_GROUP = "MATCH ({id: 'a'})-[m:IN_AFFILIATION]->(g) WHERE g.run IN $runs "
TRACES = """
MATCH (g) WHERE g.size = 3 AND (g.note = 1 OR g:Checked OR g.name = 'Mine'
    OR EXISTS { (g)<-[{note: 1}]-() } OR EXISTS { (g)--(:Case) })
RETURN [label IN labels(g) WHERE label <> 'Checked']
"""


def before_deleting(monkeypatch, action):
    """Call `action(runs)` once, after the switch and just before the old runs are deleted."""
    delete = Deletion.delete

    def late(deletion, *arguments):
        monkeypatch.setattr(Deletion, "delete", delete)
        action(deletion.runs)
        return delete(deletion, *arguments)

    monkeypatch.setattr(Deletion, "delete", late)


@pytest.mark.parametrize("change", LATE)
def test_a_late_annotation_is_moved(db, in_steps, monkeypatch, change):
    db.analyze(network(TRIANGLES), "n")
    cypher(db, OLD_GROUP + change, runs=db.stored("n").runs)
    expected = graph_of(db)
    wipe(db)
    db.analyze(network(TRIANGLES), "n")
    before_deleting(monkeypatch, lambda runs: cypher(db, OLD_GROUP + change, runs=runs))
    db.analyze("n")
    assert graph_of(db) == expected


@pytest.mark.parametrize("change", LATE)
def test_a_late_annotation_with_nowhere_to_go_is_kept(db, in_steps, monkeypatch, caplog, change):
    db.analyze(network(TRIANGLES), "n")
    before_deleting(monkeypatch, lambda runs: cypher(db, OLD_GROUP + change, runs=runs))
    db.drop("n")
    assert cypher(db, TRACES) == [(["OverlaceOrphan"],)]
    assert "with the label OverlaceOrphan" in caplog.text
    assert count(db, "(:Overlace)") == 0
    assert count(db, "(:OverlaceOrphan)") == 1 + ("m.note" in change)


@pytest.mark.parametrize("change", ["SET g.note = 1", "SET m.note = 1"])
def test_an_annotation_that_is_not_committed_yet_is_waited_for(db, in_steps, monkeypatch, change):
    db.analyze(network(TRIANGLES), "n")
    with db.driver.session(database="neo4j") as session, session.begin_transaction() as analyst:

        def commit_once_it_blocks():
            blocked = "SHOW TRANSACTIONS YIELD status WHERE status STARTS WITH 'Blocked'"
            while not (cypher(db, blocked) or dropped.is_set()):
                dropped.wait(0.01)
            analyst.commit()

        def annotate(runs):
            analyst.run(OLD_GROUP + change, runs=runs).consume()
            waiting.start()

        dropped, waiting = threading.Event(), threading.Thread(target=commit_once_it_blocks)
        before_deleting(monkeypatch, annotate)
        db.drop("n")
        dropped.set()
        waiting.join()
    assert cypher(db, TRACES) == [(["OverlaceOrphan"],)]


@pytest.mark.parametrize("force", [False, True])
def test_an_annotation_on_what_a_killed_write_left_is_kept(db, in_steps, monkeypatch, force):
    def annotate_and_die(runs):
        cypher(db, OLD_GROUP + "SET g.note = 1 CREATE (:Case)-[:ABOUT]->(g)", runs=runs)
        raise KeyboardInterrupt

    db.analyze(network(TRIANGLES), "n")
    before_deleting(monkeypatch, annotate_and_die)
    with pytest.raises(KeyboardInterrupt):
        db.drop("n", "affiliations", force=force)
    db.drop("n")
    assert cypher(db, TRACES) == [(["OverlaceOrphan"],)] * (not force)
    assert count(db, "()") == 1 + (not force)


def test_a_hub_is_deleted_over_several_rounds(db, in_steps, monkeypatch):
    monkeypatch.setattr("overlace.store.write.delete.PAGE", 7)
    db.analyze(network([(0, leaf) for leaf in range(1, 9)]), "n")
    db.drop("n")
    assert count(db, "()") == 0


@pytest.mark.parametrize("change", LATE)
def test_a_write_in_place_waits_for_an_uncommitted_annotation_and_stops(db, change):
    db.analyze(network(TRIANGLES), "n")
    with db.driver.session(database="neo4j") as session, session.begin_transaction() as analyst:
        analyst.run(OLD_GROUP + change, runs=db.stored("n").runs).consume()
        with ThreadPoolExecutor(1) as pool:
            dropping = pool.submit(db.drop, "n")
            blocked = "SHOW TRANSACTIONS YIELD status WHERE status STARTS WITH 'Blocked'"
            while not (cypher(db, blocked) or dropping.done()):
                pass
            try:
                analyst.commit()
            except neo4j.exceptions.TransientError:
                # A new relationship and the deletion of its end deadlock. The analyst is told.
                assert change.startswith("CREATE")
                assert (dropping.result(), count(db, "()")) == (None, 0)
                return
    with pytest.raises(ol.StoreError, match="would lose 1 annotation"):
        dropping.result()
    assert len(cypher(db, TRACES)) == 1
