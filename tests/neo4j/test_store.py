"""Loading, analysing, reading back and dropping, on a real Neo4j."""

import datetime
from decimal import Decimal
from itertools import pairwise

import numpy as np
import pandas as pd
import pytest
from pandas.testing import assert_frame_equal

import overlace as ol
from tests.servers import count, cypher, graph_of
from tests.support import network, random_network, two_mode

ODD = ["x`}) DETACH DELETE n //", "<b>", "=1+1", "O'Neil", 'a"b', "a\\u0060", "a\nb", " ", "雪"]


def test_netscience_is_read_out_with_plain_cypher(db, netscience):
    db.save(netscience, "netscience")
    db.analyze("netscience", trim=False)
    assert count(db, "(:NetworkEntity {network: 'netscience'})") == 379
    assert count(db, "()-[:LINKED]->()") == 914
    assert count(db, "(:AffiliationGroup {proven: true, given: false})") == 204
    assert count(db, "()-[:IN_AFFILIATION]->()") == 822
    assert count(db, "(:FormalConcept)") == 431
    assert count(db, "()-[:SUBCONCEPT_OF]->()") == 821
    assert count(db, "(g:AffiliationGroup WHERE g.size >= 6)") == 13
    assert count(db, "(n WHERE NOT n:Overlace OR n.name IS NULL OR n.run IS NULL)") == 0
    [(total,)] = cypher(
        db,
        "MATCH (a)-[link:LINKED]->(b), (a)-[:IN_AFFILIATION]->(g)<-[:IN_AFFILIATION]-(b) "
        "WITH link, min(g.conductance) AS least RETURN sum(least)",
    )
    assert total == pytest.approx(432.938542, abs=1e-6)
    large = "MATCH (e)-[:IN_AFFILIATION]->(g) WHERE g.size >= 6 RETURN e.id, count(g)"
    bridges = {name: groups for name, groups in cypher(db, large) if groups > 1}
    assert len(bridges) == 10
    threes = {name for name, groups in bridges.items() if groups == 3}
    assert threes == {"BARABASI, A", "JEONG, H", "OLTVAI, Z"}
    scores = dict(cypher(db, "MATCH (e)-[at:AT_CONCEPT]->() RETURN e.id, at.bridge_score"))
    expected = {"NEWMAN, M": 10.7917, "BARABASI, A": 8.6727, "JEONG, H": 6.3286, "PODANI, J": 1.2}
    assert {name: scores[name] for name in expected} == pytest.approx(expected, abs=1e-4)


def test_a_write_in_steps_gives_the_same_graph(db, karate, request):
    db.analyze(karate, "club")
    at_once = graph_of(db)
    request.getfixturevalue("in_steps")
    db.analyze("club")
    assert graph_of(db) == at_once
    db.drop("club")
    assert graph_of(db) == ([], [])
    db.analyze(karate, "club")
    assert graph_of(db) == at_once


@pytest.mark.parametrize(
    "options", [{}, {"k": 1, "select": "size", "minimal": True}, {"budget": 1}]
)
def test_results_are_read_back(db, options):
    net = random_network(1, 40, 0.3)
    groups = ol.affiliations(net, **options)
    db.save(net, "n")
    db.save(groups)
    back = db.result("n", "affiliations")
    assert_frame_equal(back.to_frame(), groups.to_frame())
    assert_frame_equal(back.by_link(), groups.by_link())
    assert cypher(db, "MATCH (a:OverlaceAnalysis) RETURN a.unproven") == [(groups.n_unproven,)]
    assert db.result("n", "lattice").n_covers == ol.lattice(groups).n_covers


def test_the_same_data_changes_nothing_and_other_data_needs_replace(db):
    db.analyze(network(["ab", "bc"]), "n")
    before = graph_of(db, ignoring=())
    assert "nothing changed" in str(db.save(network(["cb", "ab"]), "n"))
    assert not db.save(db.network("n"), "n", replace=True).parts
    with pytest.raises(
        ol.StoreError, match=r"other data.*replace=True.*analyses \(affiliations, communities\)"
    ):
        db.save(network(["ab", "bc"], weights=[1, 2]), "n")
    assert graph_of(db, ignoring=()) == before
    assert db.save(network(["ab"]), "n", replace=True).dropped == ["affiliations", "communities"]
    assert len(graph_of(db)[0]) == 3


def test_networks_live_side_by_side(db, karate):
    db.analyze(karate, "club")
    before = graph_of(db, ignoring=())
    db.analyze("club", "cliques", k=1)
    assert db.list()[["name", "links", "analyses"]].to_numpy().tolist() == [
        ["cliques", 78, ["affiliations", "communities"]],
        ["club", 78, ["affiliations", "communities"]],
    ]
    assert (db.result("cliques").k, db.result("club").k) == (1, 2)
    with pytest.raises(ol.StoreError, match="is stored as 'cliques' and as 'club'"):
        ol.connect(db.driver).save(ol.affiliations(karate))
    db.drop("cliques", "affiliations")
    with pytest.raises(ol.StoreError, match=r"no affiliations yet\. Run: overlace analyze cliques"):
        db.result("cliques")
    db.drop("cliques")
    assert graph_of(db, ignoring=()) == before


def test_a_result_of_another_network_is_refused(db):
    db.save(network(["ab", "bc"]), "n")
    other = ol.affiliations(network(["ab", "ac"]))
    with pytest.raises(ol.StoreError, match="is not stored"):
        db.save(other)
    with pytest.raises(ol.StoreError, match="'n' is not the network of this result"):
        db.save(other, "n")
    assert list(db.save(other, "m").parts) == ["network", "affiliations"]


def test_any_attribute_comes_back(db):
    attributes = pd.DataFrame(
        {
            "id": ["x", "y", "z"],
            "input_id": [1, 2, 3],
            "run": [1.5, np.nan, np.inf],
            "name": ["Ann", None, "long" * 5000],
            "huge": [2**70, 1, None],
            "nested": [{"a": [1, None]}, "12", [[1], [2]]],
            "mixed": [1, "one", [1.0, 2.0]],
            "unsigned": np.array([2**63, 0, 1], np.uint64),
            "whole": pd.array([1, None, 2**60 + 1], "Int64"),
            "kind": pd.Categorical(["a", "b", None]),
            "born": [datetime.date(2000, 1, 2), None, datetime.date(1900, 1, 1)],
            "seen": pd.to_datetime(["2020-01-01 00:00:00.5", None, "2021-06-01 12:00:00.0"]),
            "zoned": pd.to_datetime(["2020-01-01", None, "2021-06-01"]).tz_localize("Europe/Paris"),
            "": [True, False, True],
            **{name: [name, "", None] for name in ODD},
        }
    )
    data = pd.DataFrame(
        {"weight": [0.5, 1], "time": pd.to_datetime(["2020-01-01", None]), "run": 7}
    )
    ends = np.array([0, 1]), np.array([1, 2])
    net = ol.Network.from_positions(
        [1, 2**64, "1"], *ends, attributes=attributes, link_attributes=data
    )
    db.analyze(net, "n", trim=False)
    back = db.network("n")
    assert_frame_equal(back.attributes, net.attributes)
    assert_frame_equal(back.links(), net.links())
    assert db.result("n").to_frame()["members"].tolist() == [[1, 2**64, "1"]]
    assert not db.save(back, "n").parts
    assert cypher(db, "MATCH (e {input_id: 1}) RETURN e.id, e.input_input_id, e.seen.year") == [
        (1, "x", 2020)
    ]
    db.drop("n")  # none of that passes for an annotation


def test_sets_and_decimals_are_kept_as_lists_and_text(db):
    attributes = pd.DataFrame({"tags": [{"b", "a"}], "price": [Decimal("1.10")]})
    none = np.zeros(0, int)
    db.save(ol.Network.from_positions(["a"], none, none, attributes=attributes), "n")
    assert db.network("n").attributes.iloc[0].tolist() == [["a", "b"], "1.10"]


def test_odd_names_stay_text(db):
    net = network(list(pairwise(ODD)))
    db.analyze(net, ODD[0])
    assert_frame_equal(db.network(ODD[0]).links(), net.links())
    members = db.query("affiliations", network=ODD[0])["members"]
    assert {name for group in members for name in group} == set(ODD)


@pytest.mark.parametrize(
    "net",
    [
        network([]),
        network([], ids="a"),
        network(["ab"], ids="c"),
        two_mode({}),
        two_mode({"g": []}, "a"),
    ],
    ids=repr,
)
def test_degenerate_networks(db, net):
    db.analyze(net, "n")
    assert repr(db.network("n")) == repr(net)
    assert db.result("n", "lattice").n_concepts == count(db, "(:FormalConcept)")
    db.drop("n")
    assert count(db, "()") == 0


def test_given_groups_are_part_of_the_network(db):
    net = two_mode({1: [1, 2, 3], 2: [2, 3, 4], 3: [3, 5]})
    db.save(net, "n")
    assert db.query("leaders")["leaders"].tolist() == [["3"]] * 3
    db.analyze("n")
    assert db.query("hierarchy")[["above", "below"]].to_numpy().tolist() == [
        ["3", "2"], ["3", "5"], ["2", "1"], ["2", "4"],
    ]  # fmt: skip
    db.drop("n", "affiliations")
    assert_frame_equal(db.network("n").to_frame(), net.to_frame())
    with pytest.raises(ol.InputError, match="Project it first"):
        db.analyze("n", k=1)


def test_the_labelled_lattice_is_recorded(db, netscience):
    db.analyze(netscience, "n", lattice="labelled")
    [(kind, concepts)] = cypher(db, "MATCH (a {kind: 'affiliations'}) RETURN a.lattice, a.concepts")
    assert (kind, concepts) == ("labelled", count(db, "(:FormalConcept)"))
    assert concepts < 361


@pytest.mark.parametrize(
    "theirs",
    [
        "CREATE (:Graphlet {size: 3})",
        "CREATE (:Overlace)",
        "CREATE CONSTRAINT mine FOR (n:FormalConcept) REQUIRE n.name IS UNIQUE",
    ],
)
def test_another_use_of_our_labels_is_refused(db, theirs):
    cypher(db, theirs)
    before = graph_of(db)
    with pytest.raises(ol.StoreError, match=r"uses the label \w+ for .* Nothing was written"):
        db.save(network(["ab"]), "n")
    assert graph_of(db) == before


def test_a_newer_format_is_refused_by_name(db):
    db.save(network(["ab"]), "n")
    cypher(db, "MATCH (n:OverlaceNetwork) SET n.format = 4 REMOVE n.layout")
    for attempt in (db.network, db.drop, db.analyze, lambda n: db.query("leaders", network=n)):
        with pytest.raises(ol.StoreError, match="'n' is in format 4"):
            attempt("n")
    assert db.list()["name"].tolist() == ["n"]


def test_an_id_too_long_to_index_is_refused(db):
    with pytest.raises(ol.LimitError, match="An id has 9,000 bytes"):
        db.save(network([("a" * 9000, "b")]), "n")


def test_a_network_that_was_pruned_by_hand_is_analysed_as_it_stands(db):
    whole = network(["ab", "bc", "cd"])
    db.save(whole, "n")
    cypher(db, "MATCH (e {id: 'd'}) DETACH DELETE e")
    db.save(ol.affiliations(db.network("n")))
    assert db.query("affiliations")["members"].tolist() == [["a", "b", "c"]]
    db.save(whole, "n", replace=True)
    assert db.network("n").n_links == 3


def test_queries_cannot_write(db):
    for query in ("CREATE ()", "CALL db.createLabel('X')", "CALL () { CREATE () } IN TRANSACTIONS"):
        with pytest.raises(ol.OverlaceError):
            db.query(query)
    assert count(db, "()") == 0


@pytest.mark.parametrize("word", ["TERMINATE", "\\u0054ERMINATE"])
def test_queries_cannot_end_other_work(db, word):
    session = db.driver.session(database="neo4j")
    with session, session.begin_transaction({"mine": True}) as other:
        other.run("RETURN 1").consume()
        with pytest.raises(ol.InputError, match="would end other work"):
            db.query(
                "SHOW TRANSACTIONS YIELD transactionId AS id, metaData WHERE metaData.mine "
                f"{word} TRANSACTIONS id YIELD message RETURN message"
            )
        assert other.run("RETURN 2").value() == [2]


def test_a_misspelt_option_is_named_before_anything_is_stored(db, karate):
    with pytest.raises(ol.InputError, match=r"main job has no option 'budgte'. It takes .*budget"):
        db.analyze(karate, "club", budgte=3)
    with pytest.raises(ol.InputError, match="'clusters' has no option 'k'"):
        db.analyze(karate, "club", kind="clusters", k=1)
    with pytest.raises(ol.InputError, match="pull has no option 'atach'"):
        db.pull("RETURN 1 AS source, 2 AS target", "n", atach=True)
    assert count(db, "()") == 0


def test_every_date_of_a_repeated_link_comes_back(db, either_way):
    days = pd.to_datetime(["2020-01-01", "2020-03-01 12:00:00.5", "2020-02-01"], format="ISO8601")
    rows = {"source": list("aab"), "target": list("bbc"), "time": days, "via": ["x", "y", "x"]}
    net = ol.read(pd.DataFrame(rows))
    db.save(net, "n")
    assert_frame_equal(db.network("n").links(), net.links())
    assert db.network("n").between("2020-03-01", "2021-01-01").n_links == 1
    assert not db.save(net, "n", replace=True).parts
    db.drop("n")  # none of that passes for an edit


def test_a_driver_that_was_passed_in_stays_open(db):
    ol.connect(db.driver).close()
    assert db.query("RETURN $x AS x", x=1)["x"].tolist() == [1]


def test_a_staged_write_carries_an_annotation_along(db, monkeypatch):
    monkeypatch.setattr("overlace.store.write.transaction.ONE_COMMIT", 0)
    monkeypatch.setattr("overlace.store.write.transaction.LARGEST_DIFFERENCE", 0)
    db.save(network(["ab", "bc"]), "n")
    cypher(db, "MATCH (e:NetworkEntity) WHERE e.id <> 'b' SET e.note = e.id")
    run = db.stored("n").network.run
    db.save(network(["ab", "bd"]), "n", replace=True)
    assert db.stored("n").network.run != run
    assert db.attribute("n", "note").dropna().to_dict() == {"a": "a"}
    assert db.archive("n")["annotations"].tolist() == [["note: c"]]
