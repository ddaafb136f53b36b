"""The Cypher of the Browser guide's questions: its examples, and what it says of mistakes."""

import html

import pytest

from overlace import browser
from overlace.cypher import saved_queries
from tests.servers import cypher
from tests.support import two_mode

PULL = """MATCH (a:Person)-[k:KNOWS]->(b) UNWIND [1, 2] AS time
WITH * WHERE time = 2 OR a.number % 9 > 0
RETURN a AS source, b AS target, k.weight AS weight, time"""


def ask(db, name, **typed):
    text = browser.self_contained(saved_queries()[name], typed)
    return db.endpoint.connection.rows(text)


def test_an_empty_database_says_so(module_db):
    assert ask(module_db, "bridges")[0]["about"] == "Nothing is stored yet."
    assert "Nothing is stored yet" in browser.guide([])


@pytest.fixture(scope="module")
def stored(module_db, karate, netscience):
    """The network that is stored last is pulled, has integer ids, and has every analysis."""
    clubs = two_mode({"chess": [1, 2, 3], "go": [2]})
    clubs.attributes["name"] = ["Zoë", "Ann", "Ann"]
    module_db.save(clubs, "clubs")
    module_db.analyze(karate, "karate", k=1)
    events = {f"event {e}": list(range(100 + e // 4 * 8, 108 + e // 4 * 8)) for e in range(20)}
    module_db.analyze(two_mode(events), "events")  # the one with reasons
    cypher(
        module_db,
        "UNWIND $pairs AS pair "
        "MERGE (a:Person {number: pair[0], name: 'Member ' + pair[0]}) "
        "MERGE (b:Person {number: pair[1], name: 'Member ' + pair[1]}) "
        "CREATE (a)-[:KNOWS {weight: 1 + (a.number + b.number) % 3}]->(b)",
        pairs=list(zip(netscience.sources.tolist(), netscience.targets.tolist(), strict=True)),
    )
    module_db.pull(PULL, "friends", key="number", label="name")
    cypher(module_db, "MATCH (e:NetworkEntity {network: 'friends', id: 378}) SET e.note = 'kept'")
    cypher(module_db, "MATCH (a:Person {number: 378}) DETACH DELETE a")
    module_db.refresh("friends")
    for kind in ("affiliations", "communities", "clusters", "graphlets", "profile"):
        module_db.analyze("friends", kind=kind)
    module_db.analyze("friends", kind="timeline", every=1)
    return module_db


@pytest.mark.parametrize("name", saved_queries())
def test_each_question_finds_examples_that_give_rows(stored, name):
    first = ask(stored, name)[0].data()
    about = first.pop("about", "In friends")
    assert about.startswith("In events" if name == "reasons" else "In friends")
    assert any(value is not None for value in first.values()), about


def test_a_typed_question_gives_the_saved_querys_rows(stored):
    for entity in ("Member 33", " 33"):
        rows = ask(stored, "companions", network="Friends", entity=entity)
        assert rows[0]["about"] == "In friends, entity “Member 33”"
        expected = stored.query("companions", network="friends", entity=33)
        assert [row.data(*expected) for row in rows] == expected.to_dict("records")


@pytest.mark.parametrize(
    ("typed", "about"),
    [
        ({"network": "Karate", "entity": "0"}, "In karate, entity “0”"),
        ({"network": "karrate"}, "There is no network “karrate”. Nearest: “karate” "),
        ({"entity": "membr 33"}, "friends has no entity “membr 33”. Nearest: “Member 33” "),
        ({"network": "clubs", "entity": "Ann"}, "Several are called “Ann”. Type one of their ids"),
        ({"entity": "“Zoë”"}, "In clubs, entity “Zoë”"),
        (
            {"network": "'karate'", "entity": "Zoë"},
            "karate has no entity “Zoë”. There is one in clubs.",
        ),
        ({"entity": '"}\\'}, 'friends has no entity “"}\\”.'),
    ],
)
def test_the_answer_says_what_was_chosen_or_mistyped(stored, typed, about):
    assert ask(stored, "companions", **typed)[0]["about"].startswith(about)


def test_a_missing_analysis_and_a_cut_are_named(stored, monkeypatch):
    [row] = ask(stored, "clusters", network="karate")
    assert row["about"] == "karate has no clusters stored."
    monkeypatch.setattr(browser, "ROWS", 3)
    rows = ask(stored, "affiliations")
    assert [row["about"] for row in rows] == [
        "In friends. Only the first 3 rows are shown.",
        "",
        "",
    ]


def test_the_guide_shows_only_what_can_be_answered(stored):
    def shown(*names):
        query = f"MATCH (n:OverlaceNetwork) WHERE n.name IN $names RETURN {browser.OFFERS}"
        page = html.unescape(browser.guide([met for (met,) in cypher(stored, query, names=names)]))
        return {name for name, saved in saved_queries().items() if saved.question in page}

    assert {"members", "find"} <= shown("clubs")
    assert not {"bridges", "missing_links", "compare_groups"} & shown("clubs")
    assert not {"clusters", "graphlets", "profiles", "groups_of_node"} & shown("karate")
    assert shown("karate", "friends") == saved_queries().keys()
