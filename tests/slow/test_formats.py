"""What an earlier release stored opens whole. The files in formats/ never change."""

import json
from dataclasses import replace
from itertools import combinations

import pytest

import overlace as ol
from tests.servers import count, cypher
from tests.support import ROOT, network, two_mode

FORMATS = ROOT / "tests" / "formats"
PAIRS = ["ab", "ac", "bc", "cd", "de", "df", "ef"]
PLAIN = network(PAIRS, weights=[3, 2, 2, 1, 2, 2, 2])
FILE = replace(PLAIN, attributes=PLAIN.attributes.assign(team=[*"xxxyy", None], run=[{"a": 1}] * 6))
BOARDS = two_mode({1: [1, 2, 3], 2: [2, 3, 4], 3: [3, 5]})
TEAMS = {2020: ["ABCDE", "FGHIJ"], 2021: ["ABCDEZ", "FGHIJ"]}
DATED = [(*pair, year) for year in TEAMS for team in TEAMS[year] for pair in combinations(team, 2)]
QUERY = "MATCH (a:Person)-[r]->(b) WHERE r.n >= $least RETURN a AS source, b AS target"
TIMES = ", ".join(f"n.{key} = datetime(n.{key})" for key in ("created", "date", "overlace_date"))
MAILS = "MATCH (a:Client)-[:MAILS]->(b:Client) RETURN a AS source, b AS target"


def fill(db):
    """What a fixture holds. Format 1 has no communities, and so no network `dated`."""
    db.analyze(ol.read(DATED, time=3), "dated")
    db.analyze("dated", kind="timeline", every="year")
    for kind in ("affiliations", "clusters", "graphlets", "profile"):
        db.analyze(FILE, "file", kind=kind)
    db.analyze(BOARDS, "boards")
    cypher(db, "CREATE (:Person {name: 'Ann'})-[:CALLED {n: 2}]->(:Person {name: 'Bo'})")
    db.pull(QUERY, "pulled", parameters={"least": 1})
    db.analyze("pulled", k=1)
    cypher(db, "MATCH (g:AffiliationGroup {network: 'pulled'}) SET g.note = 'mine'")


def fill_nightly(db, pull):
    """A network of nodes that have no key, with notes, results written back and one refresh.

    For format-2-nightly.json, the `pull` was `ol.Pull(MAILS, write_back=True)`.
    """
    teams = [pair for team in ["abcdef", "ghijkl", "mnopqr"] for pair in combinations(team, 2)]
    mail = "UNWIND $pairs AS p MERGE (a:Client {email: p[0]}) MERGE (b:Client {email: p[1]})"
    cypher(db, f"{mail} CREATE (a)-[:MAILS]->(b)", pairs=[*map(list, teams), ["f", "g"]])
    db.analyze(pull, "nightly", kind="communities")
    cypher(db, f"{mail} CREATE (a)-[:MAILS]->(b)", pairs=[["z", one] for one in "mnop"])
    db.refresh("nightly")
    own = "MATCH (c:Client), (e:NetworkEntity) WHERE e.overlace_node = elementId(c)"
    cypher(db, f"{own} AND c.email IN ['a', 'z'] SET e.about = c.email")
    cypher(db, "MATCH ({about: 'a'})-[:IN_COMMUNITY]->(g) SET g.name = 'The ring', g.level = 'red'")


def fill_archive(db):
    """What format 3 added: levels, shared things, kinds of link, a history and an archive."""
    teams = [pair for at in range(0, 20, 5) for pair in combinations(range(at, at + 5), 2)]
    partners = [(one, one + 5) for one in [*range(5), *range(10, 15)]]
    db.analyze(ol.read([*teams, *partners, (5, 12), (15, 2)]), "club", kind="communities")
    holders = "UNWIND ['a', 'b', 'c'] AS email CREATE (:Client {email: email})-[:HAS]->(s)"
    cypher(db, f"CREATE (s:SSN {{n: 1}}) WITH s {holders}")
    fill_nightly(db, ol.Pull(entities="Client", write_back=True))
    cypher(db, "MATCH (t:SharedThing) SET t.about = 'stolen'")
    cypher(db, "MATCH ({about: 'z'})-[r:LINKED]-() WITH r LIMIT 1 SET r.sure = true")
    cypher(db, "MATCH (c:Client {email: 'z'}) DETACH DELETE c")
    db.refresh("nightly")


def restore(db, path):
    rows = json.loads(path.read_text(encoding="utf-8"))
    nodes = []
    for kind, values, *ends in rows:
        if ends:
            find = "MATCH (a), (b) WHERE elementId(a) = $ends[0] AND elementId(b) = $ends[1]"
            create = f"{find} CREATE (a)-[n:{kind}]->(b) SET n = $values SET {TIMES}"
            cypher(db, create, values=values, ends=[nodes[end] for end in ends])
        else:
            create = f"CREATE (n:{':'.join(kind)} $values) SET {TIMES}"
            nodes += cypher(db, f"{create} RETURN elementId(n)", values=values)[0]
    pulled = "MATCH (n) WHERE n.overlace_node >= 0 SET n.overlace_node = $nodes[n.overlace_node]"
    cypher(db, pulled, nodes=nodes)


@pytest.mark.parametrize("path", sorted(FORMATS.glob("format-?.json")), ids=lambda path: path.stem)
def test_a_stored_format_opens(db, path):
    restore(db, path)
    if path.stem != "format-1":
        dated = db.results("dated")
        members = dated["communities"].to_frame()["members"]
        assert sorted(map("".join, members)) == ["ABCDEZ", "FGHIJ"]
        assert dated["timeline"].events()["joined"].tolist() == [["Z"]]
        assert not db.save(ol.read(DATED, time=3), "dated").parts
        db.drop("dated")
    assert db.list()["name"].tolist() == ["boards", "file", "pulled"]
    found = db.results("file")
    assert found["network"].links().equals(FILE.links())
    assert found["network"].attributes.equals(FILE.attributes)
    assert found["affiliations"].to_frame()["members"].tolist()[0] == ["a", "b", "c"]
    assert found["clusters"].labels.nunique() == 2
    assert sorted(found["graphlets"].to_frame()["weight"]) == pytest.approx([1, 1, 2, 2], abs=1e-4)
    assert found["profile"].to_dict()["triangles"] == 2
    assert db.query("bridges", network="boards")["id"].tolist() == [3, 2]
    assert not db.save(FILE, "file").parts
    assert not db.save(BOARDS, "boards").parts
    db.refresh("pulled")
    assert count(db, "(:AffiliationGroup {note: 'mine', size: 2})") == 1
    db.drop("file")
    db.drop("boards")
    db.drop("pulled", force=True)
    assert count(db, "()") == 2


@pytest.mark.parametrize(
    "edit",
    ["MATCH (e {id: 'a'}) SET e.team = 'w'", "MATCH ({id: 'a'})-[r:LINKED]->() SET r.weight = 9"],
)
def test_an_edit_to_a_network_of_format_1_stays(db, edit, either_way):
    restore(db, FORMATS / "format-1.json")
    cypher(db, edit)
    edited = db.network("file")
    assert "and the source has" in db.save(FILE, "file", replace=True).differing[0]
    assert db.network("file").links().equals(edited.links())
    assert db.attribute("file", "team")["a"] == edited.attributes["team"]["a"]
    assert db.stored("file").analyses == ["affiliations", "clusters", "graphlets", "profile"]


@pytest.fixture
def released(db):
    """Written by 0.1.0: `desks`, whose key it guessed, `numbered` nodes, a `loose` query that it
    rewrote, `signed` links of weights 1, -1, 0 and 2, and a `star` of untrimmed affiliations."""
    restore(db, FORMATS / "format-1-pulls.json")
    return db


def test_a_nightly_pull_of_format_2_migrates_with_its_notes_and_its_log(db, either_way):
    restore(db, FORMATS / "format-2-nightly.json")
    log = db.changes("nightly")[["date", "change", "joined_names"]]
    [(ring,)] = cypher(db, "MATCH (g {name: 'The ring'}) RETURN g.id")
    assert len(log) == 2
    cypher(db, "MATCH (c:Client {email: 'z'}) SET c.email = 'newcomer'")
    cypher(db, "MATCH (:Client {email: 'newcomer'})-[r]->({email: 'm'}) DELETE r")
    db.refresh("nightly")
    assert db.changes("nightly")[log.columns].tail(2).reset_index(drop=True).equals(log)
    assert db.archive("nightly")["annotations"].tolist() == [["about: z"]]
    about = db.attribute("nightly", "about").dropna()
    assert db.attribute("nightly", "email")[about.index].tolist() == about.tolist() == ["a"]
    assert count(db, "({name: 'The ring', level_annotation: 'red'})") == 1
    written = "MATCH (c:Client {email: 'a'}) RETURN c.overlace_nightly_community_id"
    assert cypher(db, written) == [(ring,)]
    db.drop("nightly", force=True)
    assert count(db, "(:Overlace)") == 0


def test_levels_things_and_the_archive_of_format_3_open(db):
    restore(db, FORMATS / "format-3-archive.json")
    levels = db.result("club", "communities").levels
    assert [level.members.sizes().tolist() for level in levels] == [[10, 10], [5, 5, 5, 5]]
    assert db.network("nightly").kinds.count().to_dict() == {"MAILS": 46}
    assert sorted(db.archive("nightly")["annotations"]) == [["about: z"], ["sure: true"]]
    assert db.changes("nightly")["date"].nunique() == 2
    back = "CREATE (z:Client {email: 'z'}) WITH z MATCH (c:Client) WHERE 'm' <= c.email <= 'p'"
    cypher(db, f"{back} CREATE (z)-[:MAILS]->(c)")
    db.refresh("nightly")  # which knows nodes without a key by the digests that were stored
    assert db.archive("nightly").empty
    about = db.attribute("nightly", "about").dropna()
    assert db.attribute("nightly", "email")[about.index].tolist() == about.tolist() == ["a", "z"]
    assert count(db, "(:SharedThing {about: 'stolen'})") == 1
    assert count(db, "()-[:LINKED {sure: true}]->()") == 1


def test_old_analyses_keep_their_meaning(released):
    assert released.network("signed").links()["weight"].tolist() == [1, 0, -1, 2]
    assert released.result("signed").by_link()["source"].tolist() == list("aabc")
    star = released.result("star")
    assert (star.trim, star.to_frame()["size"].tolist()) == (False, [3, 3])
    assert released.query("bridges", network="star")["name"].tolist() == ["Zed", "a"]
    released.refresh("desks")
    assert released.result("desks").trim is False
    assert released.list()["left_over"].isna().all()
    released.analyze("star")
    assert cypher(released, "MATCH (n:OverlaceNetwork {name: 'star'}) RETURN n.format") == [(3,)]


def test_a_guessed_key_is_warned_of_until_it_is_changed(released, cli, tmp_path, either_way):
    cypher(released, "MATCH (p:Person {name: 'Kim'}) SET p.old = p.desk, p.desk = 7 - p.desk")
    for words in (
        ["report", "-o", tmp_path / "r.html"],
        ["export", "-o", tmp_path / "e.csv"],
        ["refresh"],
        ["refresh"],
    ):
        assert "values of the property 'desk'" in cli(words[0], "desks", *words[1:]).stderr
    assert "'desk'" not in cli("refresh", "desks", "--key", "none").stderr
    assert released.network("desks").ids.tolist() == ["node#1", "node#2", "node#3", "node#4"]
    noted = "MATCH ({note: 'under investigation'})-[:PULLED_FROM]->(p) RETURN p.old"
    assert cypher(released, noted) == [(3,)]


def test_old_numbers_stay_and_a_query_that_was_rewritten_asks_for_its_edit(released):
    released.refresh("numbered")
    assert cypher(
        released, "MATCH (e {note: 'middle'}) RETURN e.id, COUNT { (e)-[:LINKED]-() }"
    ) == [("node#2", 2)]
    before = released.network("loose").links()
    with pytest.raises(ol.InputError, match=r"\(a:!Overlace\).*--cypher"):
        released.refresh("loose")
    query = "MATCH (a:Person)-->(b) RETURN a.desk AS source, b.desk AS target"
    assert released.refresh("loose", query=query).network.links().equals(before)
