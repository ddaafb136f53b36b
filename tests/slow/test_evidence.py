"""The evidence for a group, against the user's graph as Python sets."""

from collections import defaultdict
from datetime import date

import numpy as np
import pytest

import overlace as ol
from overlace.cypher import saved_queries
from tests.servers import cypher

KNOWS = "MATCH (a:Person)-[:KNOWS]->(b:Person) RETURN a AS source, b AS target"
RELEASED = ("kind", "node", "types", "relationships", "members", "others")
# A clique of four, with a path of thirty others hanging from it. All live in one country.
RING = """
UNWIND ['Ann', 'Bo', 'Cy', 'Di'] + [i IN range(10, 39) | 'P' + i] AS name
CREATE (p:Person {name: name}) WITH collect(p) AS people
WITH people, people[0] AS ann, people[1] AS bo, people[2] AS cy, people[3] AS di, people[9] AS far
CREATE (land:Country {name: 'Wales'}), (home:Address {street: '1 Mill Lane', door_code: 'secret'}),
  (card:Card {number: 'secret', last4: '1234'}),
  (ann)-[:LIVES_AT]->(home), (bo)-[:LIVES_AT]->(home), (cy)-[:OWNS]->(home),
  (:Crime)-[:OCCURRED_AT]->(home),
  (cy)-[:USED]->(card), (di)-[:USED]->(card), (far)-[:USED]->(card),
  (di)-[:OWNS]->(car:Car), (di)-[:DRIVES]->(car), (di)-[:PAID]->(di), (bo)-[:PAID]->(ann)
FOREACH (p IN people | CREATE (p)-[:CITIZEN_OF]->(land))
WITH people UNWIND range(0, 32) AS i UNWIND range(i + 1, CASE WHEN i < 3 THEN 3 ELSE i + 1 END) AS j
WITH people[i] AS a, people[j] AS b CREATE (a)-[:KNOWS]->(b)
"""


def rows(db, query, *columns, **parameters):
    table = db.query(query, **parameters).astype(object)
    return table.where(table.notna(), None)[list(columns) or list(table)].to_numpy().tolist()


def db_hits(plan):
    """The work that a profiled query took."""
    return plan.get("dbHits", 0) + sum(map(db_hits, plan.get("children", ())))


def run(db, query, group, prefix=""):
    """A saved query as Browser runs it, with no help from Python."""
    saved = saved_queries()[query]
    values = {**saved.defaults, "network": "ring", "group": group, "limit": 10**6}
    return db.driver.execute_query(prefix + saved.text, values)


def drawn(db, group):
    return [path.relationships[0] for (path,) in run(db, "draw_evidence", group).records]


def analysed(db, **options):
    """The id of the ring's community."""
    db.analyze(ol.Pull(KNOWS, **options), "ring")
    [[group]] = rows(db, "communities_of", "id", entity="Ann")
    return group


@pytest.mark.parametrize("attach", [False, True])
def test_the_evidence_for_a_ring(db, attach):
    cypher(db, RING)
    group = analysed(db, attach=attach)
    cypher(
        db,
        "MATCH (p:Person), (g:OverlappingCommunity) WHERE p.name IN ['Ann', 'Bo'] "
        "CREATE (p)-[:SUSPECTED_OF]->(g)",
    )
    [(card,)] = cypher(db, "MATCH (c:Card) RETURN elementId(c)")
    pairs = [["Ann", "Bo"], ["Ann", "Cy"], ["Ann", "Di"], ["Bo", "Ann"], ["Bo", "Cy"], ["Bo", "Di"]]
    types = {("Bo", "Ann"): ["PAID"]}
    assert rows(db, "evidence", *RELEASED, group=group) == [
        ["shared node", "Address: 1 Mill Lane", ["LIVES_AT"], 2, ["Ann", "Bo"], 0],
        *(["direct", None, types.get(tuple(pair), ["KNOWS"]), 1, pair, None] for pair in pairs),
        ["direct", None, ["KNOWS"], 1, ["Cy", "Di"], None],
        ["shared node", f"Card: {card}", ["USED"], 2, ["Cy", "Di"], 1],
        ["shared node", "Address: 1 Mill Lane", ["OWNS"], 1, ["Cy"], 0],
        ["common node", "Country: Wales", ["CITIZEN_OF"], 4, ["Ann", "Bo", "Cy", "Di"], 30],
    ]
    with pytest.raises(ol.InputError, match=r"no property 'last'. Did you mean 'last4'"):
        db.query("evidence", group=group, amount="last")
    assert ["Card: 1234"] in rows(db, "evidence", "node", group=group, label="last4")
    assert sorted(r.type for r in drawn(db, group)) == [
        *["KNOWS"] * 6,
        *["LIVES_AT", "LIVES_AT", "OWNS", "PAID", "USED", "USED"],
    ]


@pytest.mark.parametrize(("hub", "others"), [("Ann", 30), ("Wales", 20031)])
def test_a_huge_degree_changes_neither_the_answer_nor_the_work(db, hub, others):
    cypher(db, RING)
    group = analysed(db)
    columns = ("kind", "node", "types", "relationships", "members")
    before = rows(db, "evidence", *columns, group=group)
    cypher(
        db,
        "MATCH (x:!Overlace {name: $hub}) UNWIND range(1, 20001) AS i CREATE (x)-[:SENT]->()",
        hub=hub,
    )
    assert rows(db, "evidence", *columns, group=group) == before
    assert rows(db, "evidence", "others", group=group)[-1] == [others]
    assert db_hits(run(db, "evidence", group, "PROFILE ").summary.profile) < 5000


@pytest.mark.parametrize(
    ("payment", "direction"),
    [
        ("(a)-[:PAID {sum: i, on: day}]->(b)", "-PAID->"),
        ("(a)-[:SENT]->(:Payment {sum: i, on: day})-[:TO]->(b)", "-SENT-> Payment -TO->"),
        ("(a)<-[:FROM {sum: i}]-(:Payment {on: day})-[:TO]->(b)", "<-FROM- Payment -TO->"),
    ],
)
def test_payments_have_a_direction_a_sum_and_dates(db, payment, direction):
    cypher(db, RING)
    cypher(db, "MATCH ()-[r:PAID]->() DELETE r")
    group = analysed(db)
    made = [["Ann", "P30"], ["Ann", "P30"], ["Cy", "P30"], ["P20", "P30"], ["Cy", "Bo"]] * 2
    cypher(
        db,
        "UNWIND range(0, 9) AS i "
        "MATCH (a:Person {name: $made[i][0]}), (b:Person {name: $made[i][1]}) "
        f"WITH *, date('2024-03-01') + duration({{days: i}}) AS day CREATE {payment}",
        made=made,
    )
    columns = ("node", "relationships", "members", "others", "direction", "total", "first", "last")
    answer = rows(db, "evidence", *columns, group=group, amount="sum", date="on")
    assert [row for row in answer if row[4] == direction] == [
        [None, 2, ["Cy", "Bo"], None, direction, 13, date(2024, 3, 5), date(2024, 3, 10)],
        ["Person: P30", 6, ["Ann", "Cy"], 1, direction, 21, date(2024, 3, 1), date(2024, 3, 8)],
    ]


def test_a_node_that_took_over_an_element_id_gives_no_evidence(db):
    cypher(db, RING)
    group = analysed(db)
    cypher(db, "MATCH (p:Person {name: 'Ann'}) SET p:Dog REMOVE p:Person")
    cypher(db, "MATCH (p:Person {name: 'Bo'}) SET p.name = 'Someone else'")
    answer = rows(db, "evidence", "kind", "members", group=group)
    assert answer[0] == ["not found", ["Ann", "Bo"]]
    assert {name for _, names in answer[1:] for name in names} == {"Cy", "Di"}


@pytest.mark.parametrize("key", ["name", False])
def test_a_graph_that_is_loaded_again_gives_the_same_evidence(db, key):
    cypher(db, RING)
    group = analysed(db, key=key)
    before = rows(db, "evidence", group=group, label="last4")
    assert before[0][1] == "Address: 1 Mill Lane"
    cypher(db, "MATCH (n:!Overlace) DETACH DELETE n")
    cypher(db, "UNWIND range(1, 7) AS i CREATE (:Person {name: 'New' + i})")
    cypher(db, RING)
    assert rows(db, "evidence", group=group, label="last4") == before
    in_browser = [record["kind"] for record in run(db, "evidence", group).records]
    assert in_browser == ([row[0] for row in before] if key else ["not found"])


def test_a_cluster_has_evidence(db):
    cypher(db, RING)
    db.analyze(ol.Pull(KNOWS), "ring", kind="clusters")
    [(cluster,)] = cypher(db, "MATCH ({name: 'Ann'})-[:IN_CLUSTER]->(g) RETURN g.id")
    assert ["Address: 1 Mill Lane"] in rows(db, "evidence", "node", group=cluster)


def test_a_network_from_a_file_has_no_evidence(db, karate):
    group = db.analyze(karate, "karate").result.groups.group_ids[0]
    with pytest.raises(ol.StoreError, match="reads your own nodes"):
        db.query("evidence", group=group)


def test_each_group_of_a_random_graph(db):
    rng = np.random.default_rng(4)
    names = [f"P{i}" for i in range(16)] + [f"T{i}" for i in range(10)]
    made = [(names[a], "KNOWS", names[b]) for a, b in rng.integers(16, size=(45, 2))]
    made += [(names[a], "HAS", names[b]) for a, b in rng.integers(26, size=(70, 2))]
    cypher(db, "UNWIND $names AS name CREATE (:Person {name: name})", names=names)
    cypher(
        db,
        "UNWIND $made AS row MATCH (a:Person {name: row[0]}), (b:Person {name: row[2]}) "
        "CREATE (a)-[:$(row[1])]->(b)",
        made=made,
    )
    groups = db.analyze(ol.Pull(KNOWS), "ring").result.groups.to_frame()
    steps = [(a, f"-{t}->", b) for a, t, b in made if a != b]
    steps += [(b, f"<-{t}-", a) for a, t, b in made if a != b]
    for group, members in zip(groups["id"][:8], groups["members"], strict=False):
        found = defaultdict(list)
        for a, way, b in steps:
            if a in members and (b not in members or way.endswith(">")):
                found[b, way, a if b in members else None].append(a)
        expected = []
        for (far, way, source), who in found.items():
            if source:
                expected.append([None, way, len(who), [source, far], None])
            elif len({a for a, _, b in steps if a in members and b == far}) > 1:
                others = {a for a, other_way, b in steps if (other_way, b) == (way, far)} - set(who)
                expected.append([f"Person: {far}", way, len(who), sorted(set(who)), len(others)])
        columns = ("kind", "node", "direction", "relationships", "members", "others")
        answer = rows(db, "evidence", *columns, group=group)
        assert sorted((row[1:] for row in answer), key=str) == sorted(expected, key=str) != []
        telling = sum(row[3] for row in answer if row[0] != "common node")
        assert len({r.element_id for r in drawn(db, group)}) == telling
