"""Clusters in a real Neo4j: the store, the saved queries and the command, against memory."""

import itertools

import pandas as pd
import pytest

import overlace as ol
from tests.dense_dependence import TRIANGLES
from tests.servers import cypher
from tests.support import BUNDLED, network

KARATE = BUNDLED / "karate.gml"
FRIENDS = "MATCH (a:Person)-[:KNOWS]->(b) RETURN a AS source, b AS target"


def rows(frame):
    return frame.astype(object).where(frame.notna(), None).to_numpy().tolist()


def answers(db, entity):
    whole = ("clusters", "cluster_tree", "dependences_across_clusters")
    found = [db.query(name, network="net") for name in (*whole, "affiliations_across_clusters")]
    found += [
        db.query(name, network="net", entity=entity) for name in ("cluster_of", "dependences")
    ]
    return list(map(rows, found))


class TestQueries:
    @pytest.fixture(scope="class")
    @staticmethod
    def found(module_db, netscience):
        module_db.analyze(netscience, "other", kind="clusters", t=1)
        module_db.analyze(netscience, "net")
        result = ol.dependence_clusters(netscience, t=2, top=3)
        module_db.save(result, "net")
        return result

    def test_clusters(self, module_db, found):
        names = pd.Series(found.network.names, found.network.ids)
        expected = found.to_frame().sort_values("size", ascending=False, kind="stable")
        expected["members"] = [sorted(names[members]) for members in expected["members"]]
        assert rows(module_db.query("clusters", network="net")) == rows(expected)
        assert rows(module_db.query("clusters", network="net", limit=2)) == rows(expected)[:2]

    def test_cluster_tree(self, module_db, found):
        tree = found.tree()
        tree["parent"] = tree["parent"].map(tree["name"])
        expected = tree.sort_values(["depth", "size", "cluster"], ascending=[True, False, True])
        answer = module_db.query("cluster_tree", network="net")
        assert rows(answer) == rows(expected[answer.columns])

    @pytest.mark.parametrize("entity", ["NEWMAN, M", "BARABASI, A"])
    def test_one_entity(self, module_db, found, entity):
        members = module_db.query("cluster_of", network="net", entity=entity)
        assert rows(members.drop(columns="cluster_name")) == rows(found.of(entity))
        neighbours = found.network.neighbours.row(found.network.positions([entity])[0])
        expected = found.dependence.of(entity).drop(columns="tied")
        expected["linked"] = expected["id"].isin(found.network.ids[neighbours])
        expected["same_cluster"] = expected["id"].isin(members["id"])
        answer = module_db.query("dependences", network="net", entity=entity)
        pd.testing.assert_frame_equal(answer, expected)

    def test_dependences_across_clusters(self, module_db, found):
        names = pd.Series(found.network.names, found.network.ids)
        homes = found.labels.map(found.to_frame()["name"])
        pairs = sorted(rows(found.dependence.to_frame()), key=lambda row: -round(row[2], 9))
        expected = [
            [names[a], names[b], score, homes[a], homes[b]]
            for a, b, score, _ in pairs
            if homes[a] != homes[b]
        ]
        assert expected
        assert rows(module_db.query("dependences_across_clusters", network="net")) == expected

    def test_affiliations_across_clusters(self, module_db, found):
        labels, names, expected = found.labels, found.to_frame()["name"], []
        for group in ol.affiliations(found.network).to_frame().itertuples():
            counts = labels[group.members].value_counts().sort_index()
            counts = counts.sort_values(ascending=False, kind="stable")
            if len(counts) > 1:
                spread = names[counts.index].tolist(), counts.tolist()
                expected.append([group.id, group.name, group.size, *spread])
        expected.sort(key=lambda row: (-len(row[3]), -row[2], row[0]))
        assert expected
        assert rows(module_db.query("affiliations_across_clusters", network="net")) == expected

    def test_the_leavings_of_a_killed_write_do_not_show(self, module_db, found):
        before = answers(module_db, "NEWMAN, M")
        cypher(
            module_db,
            "CREATE (c:DependenceCluster {run: 'killed', leaf: true, size: 999, depth: 0}) WITH c "
            "MATCH (e:NetworkEntity {network: 'net'})-[:LINKED]->(other) "
            "MERGE (e)-[:IN_CLUSTER]->(c) "
            "CREATE (e)-[:DEPENDENCE {run: 'killed', score: 9}]->(other)",
        )
        assert answers(module_db, "NEWMAN, M") == before


@pytest.mark.parametrize(
    ("net", "options"),
    [
        (network(TRIANGLES, range(1, 8), ids=["alone", 2**70]), {}),
        (network(TRIANGLES), {"t": 2, "method": "divisive", "lazy": 0.25, "seed": 3, "top": 1}),
        (network(list(itertools.combinations("abcd", 2))), {"t": 2}),
        (network([], ids=[1, 2]), {}),
    ],
)
def test_a_result_is_read_back_whole(db, net, options):
    found = ol.dependence_clusters(net, **options)
    db.save(found, "net")
    again = db.result("net", "clusters")
    assert (again.options, again.to_dict()) == (found.options, found.to_dict())
    assert again.labels.to_dict() == found.labels.to_dict()
    assert rows(again.candidates) == rows(found.candidates)
    pd.testing.assert_frame_equal(again.tree(), found.tree())
    stored = cypher(db, "MATCH (a)-[d:DEPENDENCE]->(b) RETURN a.name, b.name, d.score")
    partners = again.dependence.to_frame().drop(columns="tied")
    expected = rows(partners.astype({"source": str, "target": str}))
    assert sorted(map(list, stored)) == sorted(expected)


def test_clustering_again_replaces_and_dropping_leaves_nothing(db, karate):
    db.analyze(karate, "net", kind="clusters", t=1)
    db.analyze("net", kind="clusters", t=3, top=2)
    counts = "RETURN COUNT { (:DependenceCluster) }, COUNT { ()-[:DEPENDENCE]->() }"
    assert cypher(db, counts) == [(3, 68)]
    db.drop("net", "clusters")
    assert cypher(db, counts) == [(0, 0)]


def test_clusters_changed_by_hand_are_not_read_back(db, karate):
    db.analyze(karate, "net", kind="clusters")
    cypher(db, "MATCH (:NetworkEntity {name: '0'})-[r:IN_CLUSTER]->() DELETE r")
    with pytest.raises(ol.StoreError, match=r"changed by hand\. Run: overlace cluster net"):
        db.result("net", "clusters")


def test_a_pull_is_compared_with_the_users_property_and_refreshed(db, cli):
    befriend = (
        "UNWIND $pairs AS pair MERGE (a:Person {key: pair[0], team: pair[0] / 3}) "
        "MERGE (b:Person {key: pair[1], team: pair[1] / 3}) CREATE (a)-[:KNOWS]->(b)"
    )
    cypher(db, befriend, pairs=TRIANGLES)
    pull = ["--cypher", FRIENDS, "--key", "key", "--name", "net"]
    [row] = cli("cluster", *pull, "-t", 1, "--compare", "team", "--json")["comparison"]
    assert (row["nmi"], row["groups"], row["q"]) == (1, 2, pytest.approx(5 / 12))
    [row] = cli("cluster", "net", "--sweep", "-t", 1, "--compare", "team", "--json")
    assert row["ari"] == 1

    cypher(db, befriend, pairs=[(5, 6), (6, 7), (6, 8), (7, 8)])
    cli("refresh", "net")
    again = db.result("net", "clusters")
    assert again.options.t == 1
    assert again.labels.tolist() == [0, 0, 0, 1, 1, 1, 2, 2, 2]

    cypher(db, "MATCH (gone:Person) WHERE gone.key < 3 DETACH DELETE gone")
    cli("refresh", "net")
    assert db.result("net", "clusters").labels.tolist() == [1, 1, 1, 2, 2, 2]
    assert sorted(db.query("clusters")["cluster"]) == [1, 2]


def test_the_command_reports_its_choice(db, cli, karate):
    text = cli("cluster", KARATE, "--compare", "gt").stdout
    found = ol.dependence_clusters(karate)
    assert f"karate: 34 entities, 78 links.\n\n{found.n_clusters} clusters" in text
    assert "nats" not in text
    assert cli("cluster", KARATE, "--json")["reason"] == found.reason
    assert db.result("karate", "clusters").labels.equals(found.labels)


def test_a_sweep_stores_nothing(db, cli, karate, tmp_path):
    figure = tmp_path / "sweep.svg"
    table = cli("cluster", KARATE, "--sweep", "--compare", "gt", "--figure", figure, "--json")
    pd.testing.assert_frame_equal(
        pd.DataFrame(table), ol.dependence_sweep(karate, known="gt").to_frame()
    )
    assert "<svg" in figure.read_text()
    assert db.list().empty


@pytest.mark.parametrize(
    ("arguments", "status", "message"),
    [
        (["-t", 1, "-t", 2], 2, "need --sweep"),
        (["--sweep", "--as", "copy"], 2, "--sweep stores nothing"),
        (["-t", 0], 1, "t must be a whole number"),
        (["--compare", "gtt"], 1, "Did you mean 'gt'"),
    ],
)
def test_a_wrong_call_stores_no_clusters(db, cli, karate, arguments, status, message):
    db.save(karate, "net")
    assert message in cli("cluster", "net", *arguments, status=status).stderr
    assert db.stored("net").analyses == []
