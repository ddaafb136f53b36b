"""Graphlets in Neo4j: reading back, refreshing, the saved queries and the command."""

import dataclasses

import pandas as pd
import pytest

import overlace as ol
from tests.planted_graphlets import groups_of
from tests.servers import count, cypher, wipe
from tests.support import BUNDLED, network, two_mode

COLUMNS = ["rank", "id", "name", "size", "weight", "mass", "members"]
CALLS = "MATCH (a:P)-[c:CALLED]->(b) RETURN a.name AS source, b.name AS target, c.n AS weight"
PAW = network(["ab", "ac", "bc", "cd"], [7, 4, 4, 1])


def assert_same(restored, original):
    pd.testing.assert_frame_equal(restored.to_frame(), original.to_frame())
    for field in dataclasses.fields(original):
        value = getattr(original, field.name)
        if isinstance(value, str | int | float) or field.name == "truncation":
            assert getattr(restored, field.name) == value
    assert (restored.error, restored.tau_error) == (original.error, original.tau_error)


def as_answered(result, table):
    """Rows of a result as the queries give them: members by name."""
    names = dict(zip(result.ids, result.names, strict=True))
    members = [sorted(names[member] for member in group) for group in table["members"]]
    return table.assign(members=members)[COLUMNS].to_dict("records")


class TestQueries:
    @pytest.fixture(scope="class")
    @staticmethod
    def stored(module_db, netscience):
        """Beside another analysis of the same entities, which must not show."""
        wipe(module_db)
        module_db.save(ol.graphlets(netscience, weights="unit"), "other")
        return module_db.analyze(netscience, "science", kind="graphlets").result

    def test_the_strongest_groups(self, module_db, stored):
        table = stored.to_frame()
        answer = module_db.query("graphlets", network="science")
        assert answer.to_dict("records") == as_answered(stored, table)
        answer = module_db.query("graphlets", network="science", min_size=5, limit=3)
        assert answer.to_dict("records") == as_answered(stored, table[table["size"] >= 5][:3])

    def test_an_entitys_groups(self, module_db, stored):
        for entity in ["NEWMAN, M", *stored.ids[::60]]:
            answer = module_db.query("graphlets_of", network="science", entity=entity)
            assert answer.to_dict("records") == as_answered(stored, stored.of(entity))

    def test_the_groups_of_a_link(self, module_db, stored):
        for link in stored.by_link().sort_values("groups")[::-100].itertuples():
            ends = {"entity": link.target, "other": link.source}
            answer = module_db.query("explain_link", network="science", **ends)
            explained = stored.explain(link.source, link.target)
            shared = ["rank", "id", "name", "size", "weight", "share"]
            pd.testing.assert_frame_equal(answer[shared], explained[shared])
            assert answer["fitted"].tolist() == pytest.approx([link.fitted] * link.groups)
            assert set(answer["link_weight"]) == {link.weight}

    def test_a_pair_without_a_link_has_no_groups(self, module_db, stored):
        ends = {"entity": "NEWMAN, M", "other": "JEONG, H"}
        assert module_db.query("explain_link", network="science", **ends).empty


@pytest.mark.parametrize("rule", [{}, {"accuracy": 0.8}, {"count": 0}])
def test_a_result_is_read_back(db, netscience, rule):
    result = ol.graphlets(netscience, min_weight=0.2)
    result = result.truncate(**rule) if rule else result
    db.save(result, "science")
    assert_same(db.result("science", "graphlets"), result)


def test_running_again_replaces_and_a_change_by_hand_is_noticed(db, either_way):
    db.analyze(PAW, "paw", kind="graphlets")
    db.analyze("paw", kind="graphlets", weights="unit")
    assert cypher(db, "MATCH (g:Graphlet) RETURN g.size, g.weight ORDER BY g.rank") == [
        (3, 1),
        (2, 1),
    ]
    cypher(db, "MATCH ({id: 'a'})-[r:IN_GRAPHLET]->() DELETE r")
    with pytest.raises(ol.StoreError, match=r"changed by hand\. Run: overlace graphlets paw"):
        db.result("paw", "graphlets")


def test_a_refresh_repeats_the_parameters_and_the_truncation(db):
    call = "MERGE (a:P {name: $a}) MERGE (b:P {name: $b}) CREATE (a)-[:CALLED {n: $n}]->(b)"
    for a, b, n in ("a", "b", 5), ("b", "c", 3), ("c", "d", 1):
        cypher(db, call, a=a, b=b, n=n)
    db.pull(CALLS, "calls")
    db.save(ol.graphlets(db.network("calls"), min_weight=2).truncate(share=0.5))
    cypher(db, call, a="d", b="e", n=9)
    db.refresh("calls")
    result = db.result("calls", "graphlets")
    assert (groups_of(result), result.n_basis) == ({("d", "e"): 9, ("a", "b"): 5}, 3)

    db.save(ol.graphlets(db.network("calls"), basis=result))
    with pytest.raises(ol.StoreError, match="fitted to a given basis"):
        db.refresh("calls")


def test_a_projection_is_stored_with_the_members_that_its_network_lacks(db):
    basis = two_mode({"here": "abc", "gone": "xy"})
    with pytest.raises(ol.InputError, match="basis has members that this network lacks"):
        db.analyze(PAW, "paw", kind="graphlets", basis=basis)
    result = ol.graphlets(PAW, basis=basis)
    db.save(result, "paw")
    assert_same(db.result("paw", "graphlets"), result)
    assert db.query("explain_link", entity="x", other="y")["share"].tolist() == [0]


def test_the_command(db, cli, tmp_path):
    file = tmp_path / "paw.csv"
    file.write_text("source,target,weight\na,b,7\na,c,4\nb,c,4\nc,d,1\nd,e,-1\n")
    assert "2 groups from 2 candidates" in cli("graphlets", file, "--min-weight", 2).stdout
    shown = cli("graphlets", file, "--count", 1).stdout
    assert "3 groups from 3 candidates, of which 1 kept." in shown
    assert "miss the observed weights by 25.0%." in shown
    assert (count(db, "(:Graphlet)"), count(db, "()-[:LINKED]->()")) == (1, 5)
    assert "only one of" in cli("graphlets", "paw", "--count", 1, "--share", 1, status=2).stderr
    assert "share must be" in cli("graphlets", "paw", "--share", 50, status=1).stderr


def test_the_command_on_unweighted_and_two_mode_files(db, cli, karate, tmp_path):
    data = cli("graphlets", BUNDLED / "karate.gml", "--weights", "common-neighbours", "--json")
    expected = ol.graphlets(karate, weights="common-neighbours").to_frame()
    assert data["strongest_groups"] == expected[:10].to_dict("records")

    file = tmp_path / "clubs.csv"
    file.write_text("entity,group\na,x\nb,x\nc,x\na,y\nb,y\n")
    assert "Project it first" in cli("graphlets", file, "--two-mode", status=1).stderr
    cli("graphlets", file, "--two-mode", "--project", "entities", "--min-weight", 2)
    assert groups_of(db.result("clubs", "graphlets")) == {("a", "b"): 2}
