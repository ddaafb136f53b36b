"""Which property gives ids, and that a note stays with its person or its group."""

import json
from dataclasses import replace

import numpy as np
import pytest

import overlace as ol
from tests.servers import count, cypher
from tests.support import network, two_mode

KNOWS = "MATCH (a:P)-[:KNOWS]->(b) RETURN a AS source, b AS target"
NOTED = "MATCH (e:Overlace) WHERE e.note IS NOT NULL RETURN e.name"
NOTED_NODE = """MATCH (e:NetworkEntity {note: 1}) WITH e.overlace_node AS origin
MATCH (p:P) WHERE elementId(p) = origin RETURN p.ssn"""


@pytest.fixture
def office(db):
    """Two people are named Kim. Each person's `ssn` and `desk` are unique."""
    cypher(
        db,
        """CREATE (a:P {name: 'Ann', ssn: 's-ann', desk: 1, network: 'lan'}),
            (b:P {name: 'Bo', ssn: 's-bo', desk: 2}), (c:P {name: 'Cy', ssn: 's-cy', desk: 3}),
            (k:P {name: 'Kim', ssn: 's-kim1', desk: 4}),
            (l:P {name: 'Kim', ssn: 's-kim2', desk: 5}),
            (a)-[:KNOWS]->(b)-[:KNOWS]->(c)-[:KNOWS]->(a), (k)-[:KNOWS]->(a), (l)-[:KNOWS]->(c)""",
    )
    return db


@pytest.fixture
def named(office):
    """The same, pulled with names as ids, and with a note on Ann."""
    cypher(office, "MATCH (p {ssn: 's-kim2'}) SET p.name = 'Lu'")
    office.analyze(ol.Pull(KNOWS), "n", kind="affiliations")
    cypher(office, "MATCH (e:NetworkEntity {id: 'Ann'}) SET e.note = 1")
    return office


def test_no_other_property_is_taken_as_the_key_or_copied(office, tmp_path):
    assert office.analyze(ol.Pull(KNOWS), "n").network.ids.tolist() == [
        f"node#{n}" for n in "12345"
    ]
    ours = json.dumps(cypher(office, "MATCH (n:Overlace) RETURN properties(n)"), default=str)
    exported = office.export("n", tmp_path / "n.graphml")[0].read_text()
    assert not [text for text in (ours, exported) if "s-kim" in text or "desk" in text]


def test_numbers_stay_with_their_nodes_and_are_not_given_twice(office):
    office.pull(KNOWS, "n")
    before = office.attribute("n", "ssn").to_dict()
    last = max(before)
    cypher(office, "MATCH (p:P {ssn: $ssn}) SET p:Gone REMOVE p:P", ssn=before[last])
    cypher(office, "MATCH (:Gone)-[r]-() DELETE r")
    office.refresh("n")
    cypher(office, "MATCH (a:P) WITH a LIMIT 1 CREATE (a)-[:KNOWS]->(:P {name: 'Kim', ssn: 'new'})")
    office.refresh("n")
    after = office.attribute("n", "ssn").to_dict()
    assert after.pop("node#6") == "new"
    assert after.items() <= before.items()


def reload(db):
    """Delete the user's graph, and make it again in another order, under the same element ids."""
    nodes = dict(cypher(db, "MATCH (p:P) RETURN elementId(p), properties(p)"))
    links = cypher(db, "MATCH (a:P)-->(b:P) RETURN elementId(a), elementId(b)")
    cypher(db, "MATCH (:P)-[r]-() DELETE r")
    moved = dict(zip(nodes, [*list(nodes)[1:], next(iter(nodes))], strict=True))
    for old, values in nodes.items():
        cypher(db, "MATCH (p) WHERE elementId(p) = $id SET p = $v", id=moved[old], v=values)
    create = "MATCH (a), (b) WHERE [elementId(a), elementId(b)] IN $links CREATE (a)-[:KNOWS]->(b)"
    cypher(db, create, links=[[moved[a], moved[b]] for a, b in links])


@pytest.mark.parametrize("options", [{}, {"key": "desk"}, {"attach": True}], ids=str)
def test_notes_reads_and_write_back_follow_people_through_a_reload(office, either_way, options):
    office.analyze(ol.Pull(KNOWS, write_back=True, **options), "n", kind="clusters")
    before = office.attribute("n", "ssn")
    [kim] = before.index[before == "s-kim1"]
    cypher(office, "MATCH (e:NetworkEntity {id: $id}) SET e.note = 1", id=kim)
    clusters = "MATCH (p:P) RETURN p.ssn, p.overlace_n_cluster_id ORDER BY p.ssn"
    written = cypher(office, clusters)
    reload(office)
    assert office.attribute("n", "ssn").equals(before)
    office.analyze("n", kind="clusters")
    assert cypher(office, clusters) == written
    assert office.refresh("n").changes.empty
    assert cypher(office, NOTED_NODE) == [("s-kim1",)]
    attached = "(e)-[:PULLED_FROM]->(p:P) WHERE e.overlace_node = elementId(p)"
    assert count(office, attached) == 5 * ("attach" in options)


def test_nodes_are_found_by_their_key_after_a_dump_and_load(named):
    cypher(named, "MATCH (e:NetworkEntity) SET e.overlace_node = '4:elsewhere:' + id(e)")
    assert named.attribute("n", "ssn")["Ann"] == "s-ann"


def test_the_same_pull_after_a_reload_needs_no_replacing_and_keeps_its_analyses(named):
    reload(named)
    named.pull(KNOWS, "n")
    assert cypher(named, NOTED_NODE) == [("s-ann",)]
    assert named.stored("n").analyses == ["affiliations"]


def test_a_newcomer_under_a_suspects_element_id_is_not_the_suspect(named, either_way, cli):
    cypher(named, "MATCH (p:P {name: 'Ann'}) SET p = {name: 'Zoe', ssn: 's-zoe'}")
    assert named.refresh("n", key="name").changes["change"][0] == "Zoe joined, and Ann left"
    assert cypher(named, NOTED_NODE) == []
    archived = named.archive("n")[["was", "name", "annotations", "members"]].to_numpy().tolist()
    assert archived == [["NetworkEntity", "Ann", ["note: 1"], ["Bo", "Cy", "Kim"]]]
    assert "note: 1" in cli("archive", "n").stdout
    cli("restore", "n", "Ann", "Zoe")
    assert cypher(named, NOTED_NODE) == [("s-zoe",)]
    assert named.archive("n").empty


def test_an_attached_node_keeps_its_notes_although_its_name_is_reused(named, either_way):
    named.refresh("n", attach=True)
    cypher(named, "MATCH (g:AffiliationGroup {size: 3}) SET g.seen = true")
    cypher(
        named,
        "MATCH (p:P {name: 'Ann'}), (b:P {name: 'Bo'}) SET p.name = 'Anne' "
        "CREATE (:P {name: 'Ann', ssn: 'other'})-[:KNOWS]->(b)",
    )
    changes = named.refresh("n").changes
    assert cypher(named, NOTED_NODE) == [("s-ann",)]
    assert count(named, "(:AffiliationGroup {seen: true})<-[:IN_AFFILIATION]-({id: 'Anne'})") == 1
    renamed = changes[changes["event"] == "renamed"]
    assert renamed[["before", "after"]].to_numpy().tolist() == [["Ann", "Anne"]]


@pytest.mark.parametrize(("key", "kept"), [(None, []), ("name", [("s-ann",)])])
def test_wholly_other_neighbours_veto_only_a_key_that_was_guessed(named, key, kept):
    cypher(named, "MATCH (:P {name: 'Ann'})-[r]-() DELETE r")
    cypher(named, "MATCH (a:P {name: 'Ann'}), (b:P {name: 'Lu'}) CREATE (a)-[:KNOWS]->(b)")
    named.refresh("n", key=key)
    assert cypher(named, NOTED_NODE) == kept


def test_a_note_comes_back_although_the_key_was_confirmed_meanwhile(named):
    cypher(named, "MATCH (p:P {name: 'Ann'}) SET p.name = 'Away'")
    assert named.refresh("n").archived
    cypher(named, "MATCH (p:P {name: 'Away'}) SET p.name = 'Ann'")
    assert named.refresh("n", key="name").restored == ["NetworkEntity 'Ann'"]
    assert cypher(named, NOTED_NODE) == [("s-ann",)]


def test_a_namesake_does_not_stop_a_refresh_whose_key_was_guessed(named, caplog):
    cypher(named, "MATCH (p:P {name: 'Lu'}) SET p.name = 'Kim'")
    named.refresh("n")
    assert "numbered instead" in caplog.text
    assert cypher(named, NOTED_NODE) == [("s-ann",)]


def test_names_that_a_label_hides_are_stored_nowhere(named):
    cypher(named, "MATCH (p:P {name: 'Bo'}) REMOVE p.ssn")
    named.pull(KNOWS, "coded", label="ssn")
    ours = str(cypher(named, "MATCH (n:Overlace {network: 'coded'}) RETURN properties(n)"))
    assert "Ann" not in ours
    assert "(no ssn)" in ours


def test_saving_a_result_with_replace_keeps_the_query_of_a_pull(named):
    named.save(ol.communities(named.results("n")["network"]), "n", replace=True)
    named.save(named.network(ol.Pull(KNOWS)), "n", replace=True)
    assert list(named.refresh("n").results) == ["affiliations", "communities"]
    assert cypher(named, NOTED_NODE) == [("s-ann",)]


def test_no_note_moves_when_an_edge_list_is_renumbered(db, karate):
    links = np.column_stack([karate.sources, karate.targets])
    db.analyze(ol.read(links.tolist()), "n", kind="communities")
    cypher(db, "MATCH (e:NetworkEntity|OverlappingCommunity) SET e.note = e.id")
    notes = len(cypher(db, NOTED))
    shuffled = ol.read(np.random.default_rng(0).permutation(34)[links].tolist())
    db.analyze(shuffled, "n", kind="communities", replace=True)
    assert count(db, "(e:OverlaceArchive) WHERE e.note IS NOT NULL") == notes
    db.analyze(ol.read(links.tolist()), "n", kind="communities", replace=True)
    assert count(db, "(e:NetworkEntity) WHERE e.note = e.id") == 34
    assert db.archive("n").empty


def test_an_attribute_is_the_users_even_under_a_name_of_ours(office):
    office.analyze(ol.Pull(KNOWS, key="desk", label="ssn"), "n")
    assert office.attribute("n", "network").dropna().to_dict() == {1: "lan"}
    assert office.attribute("n", "name")[1] == "Ann"
    answer = office.query("groups_by_attribute", attribute="network")
    assert set(answer["commonest"].dropna()) == {"lan"}
    with pytest.raises(ol.InputError, match="has the property 'run'"):
        office.attribute("n", "run")


def gml(order, path):
    """Two triangles with a Kim in each, numbered in the given order."""
    people = {"a": "Ann", "b": "Bo", "k": "Kim", "c": "Cy", "d": "Di", "l": "Kim"}
    nodes = [f'node [ id {order.index(key)} label "{name}" ]' for key, name in people.items()]
    pairs = ["ab", "bk", "ak", "cd", "dl", "cl"]
    edges = [f"edge [ source {order.index(a)} target {order.index(b)} ]" for a, b in pairs]
    path.write_text(f"graph [ {' '.join(nodes + edges)} ]")
    return ol.read(path)


@pytest.mark.parametrize(("order", "kims"), [("cdkabl", 1), ("ablcdk", 0)])
def test_a_name_that_is_unique_tells_in_a_renumbered_file(db, tmp_path, either_way, order, kims):
    db.analyze(gml("abkcdl", tmp_path / "a.gml"), "n")
    cypher(
        db,
        "MATCH (a:NetworkEntity {name: 'Ann'})--(k:NetworkEntity {name: 'Kim'}), "
        "(a)-[:IN_AFFILIATION]->(g)-[:DEFINES]->(c) "
        "SET a.note = 1, k.note = 1, g.note = 1, c.note = 1",
    )
    db.analyze(gml(order, tmp_path / "b.gml"), "n", replace=True)
    assert count(db, "(:NetworkEntity {name: 'Ann', note: 1})") == 1
    assert count(db, "(:NetworkEntity {name: 'Kim', note: 1})") == kims
    assert count(db, "({name: 'Di'})-[:LINKED]-({name: 'Kim', note: 1})") == 0
    assert len(cypher(db, NOTED)) == 4


def test_a_note_stays_with_its_members_when_a_file_gains_a_line(db, tmp_path, either_way):
    path = tmp_path / "groups.cmty.txt"
    path.write_text("a b c\nd e f\n")
    db.save(path, "n")
    cypher(db, "MATCH ({id: 'a'})-->(g) SET g.note = 1")
    path.write_text("x y z\na b c\nd e f\n")
    db.save(path, "n", replace=True)
    assert sorted(cypher(db, "MATCH (e)-->({note: 1}) RETURN e.id")) == [("a",), ("b",), ("c",)]


def test_a_named_group_and_an_entity_whose_name_is_corrected_keep_their_notes(db):
    db.save(two_mode({"chess": "abc", "choir": "de"}), "n")
    cypher(db, "MATCH (g {id: 'chess'}) SET g.note = 1")
    db.save(two_mode({"chess": "xy", "choir": "abc"}), "n", replace=True)
    assert cypher(db, NOTED) == [("chess",)]
    net = network(["ab", "bc"])
    for names in (["An", "Bo", "Cy"], ["Ann", "Bo", "Cy"]):
        db.save(replace(net, attributes=net.attributes.assign(name=names)), "m", replace=True)
        cypher(db, "MATCH (e {name: 'An'}) SET e.seen = 1")
    assert count(db, "({name: 'Ann', seen: 1})") == 1


def with_teams(teams, weights=(1, 2), via=("x", None)):
    net = network(["ab", "bc"], weights=weights)
    links = net.link_attributes.assign(via=list(via))
    return replace(net, attributes=net.attributes.assign(team=list(teams)), link_attributes=links)


@pytest.mark.parametrize(
    ("edit", "team", "weight"),
    [
        ("MATCH (e {id: 'a'}) SET e.team = 'fixed'", "fixed", 1),
        ("MATCH (e {id: 'a'}) SET e.team = 7", 7, 1),
        ("MATCH (e {id: 'a'}) REMOVE e.team", None, 1),
        ("MATCH ({id: 'a'})-[r:LINKED]->() SET r.weight = 9.0", "x", 9),
    ],
)
def test_a_corrected_value_stays_and_the_write_says_so(db, either_way, edit, team, weight):
    db.save(with_teams("xyz"), "n")
    cypher(db, edit)
    assert not db.save(with_teams("xyz"), "n").parts
    values = "MATCH (e:NetworkEntity {id: 'a'})-[r:LINKED]->() RETURN e.team, r.weight, r.via"
    for via in "xuv":  # the source's other values go on changing
        [told] = db.save(with_teams("xyw", via=via * 2), "n", replace=True).differing
        assert "and the source has" in told
        assert cypher(db, values) == [(team, weight, via)]
    with pytest.raises(ol.StoreError, match="an edited value on"):
        db.drop("n")
    cypher(
        db, "MATCH (e {id: 'a'})-[r:LINKED]->() REMOVE e.overlace_corrected, r.overlace_corrected"
    )
    db.save(with_teams("xyz"), "n", replace=True)
    assert cypher(db, values) == [("x", 1, "x")]


def test_a_zero_that_changes_its_sign_is_no_edit(db):
    for zero in (0.0, -0.0, 0.0):
        db.save(with_teams([zero, 1.0, 2.0]), "n", replace=True)
        assert repr(cypher(db, "MATCH (e {id: 'a'}) RETURN e.team")[0][0]) == repr(zero)
    db.drop("n")


def test_a_correction_that_the_new_data_shares_is_no_loss(db, either_way):
    db.save(with_teams("xyz"), "n")
    cypher(db, "MATCH (e {id: 'a'})-[r]->() SET e.team = 'w', r.weight = 5.0")
    db.save(with_teams("wyz", weights=(5, 2)), "n", replace=True)
    db.drop("n")
    assert count(db, "()") == 0


def test_a_value_put_into_an_empty_link_attribute_is_kept(db, either_way):
    db.save(with_teams("xyz"), "n")
    cypher(db, "MATCH ({id: 'b'})-[r]->() SET r.via = 'mine'")
    db.save(with_teams("xyz", weights=(1, 3)), "n", replace=True)
    assert db.network("n").links()["via"].tolist() == ["x", "mine"]
    [told] = db.save(with_teams("xyz", via="xy"), "n", replace=True).differing
    assert told.endswith("stays 'mine', and the source has 'y'")


def test_names_and_added_properties_show_in_results_pictures_and_exports(db, karate, cli, tmp_path):
    db.analyze(karate, "club")
    db.analyze("club", kind="clusters")
    db.analyze("club", kind="graphlets")
    for label in (
        "AffiliationGroup",
        "OverlappingCommunity",
        "DependenceCluster {leaf: true}",
        "Graphlet",
        "NetworkEntity",
    ):
        first = f"MATCH (g:{label}) WITH g ORDER BY g.size DESC, g.id LIMIT 1"
        cypher(db, f"{first} SET g.name = $name, g.case = 'A-17'", name=f"My {label[:7]}")
    found = db.results("club")
    tables = {
        "My Affilia": found["affiliations"].to_frame(),
        "My Overlap": found["communities"].to_frame(),
        "My Depende": found["clusters"].tree(),
        "My Graphle": found["graphlets"]._group_table(),
        "My Network": found["network"].attributes,
    }
    for name, table in tables.items():
        assert table.loc[table["case"] == "A-17", "name"].tolist() == [name]
    assert "My Affilia" in cli("lattice", "club").stdout
    cli("draw", "club", "--view", "two-mode", "-o", tmp_path / "a.svg")
    cli("export", "club", "--analysis", "affiliations", "-o", tmp_path / "a.csv")
    assert "My Affilia" in (tmp_path / "a.svg").read_text()
    assert "A-17" in (tmp_path / "a.csv").read_text()
    db.analyze("club")  # none of that stops or outlasts a re-run
    assert count(db, "({case: 'A-17'})") == 5
