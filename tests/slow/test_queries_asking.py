"""Asking: parameters, errors, the values in an answer, and the command."""

import datetime
import json
import re
import shlex

import numpy as np
import pandas as pd
import pytest

import overlace as ol
from overlace.cypher import saved_queries
from tests.servers import cypher
from tests.support import ROOT, network, two_mode

HUGE = 2**53 + 1  # a float cannot hold it


@pytest.fixture(scope="module")
def asked(module_db):
    """In `people`, entity 1 is named "2", and two entities are named Kim."""
    ids = [1, 2, 3, 4, 5, HUGE]
    names = ["2", "Zoë Adams", "Kim", "Kim", "=cmd()", 'O"Hara; \\']
    attributes = pd.DataFrame({"name": names, "network": list("aabbbb")})
    people = ol.Network.from_positions(
        ids, np.array([0, 0, 1, 2, 2, 3, 4]), np.array([1, 2, 2, 3, 4, 4, 5]), attributes=attributes
    )
    module_db.analyze(people, "people", k=1)
    module_db.save(network(["ab"]), "bare")
    module_db.save(two_mode({"chess": ["a", "b"], "choir": ["b"]}), "2024")
    return module_db


@pytest.mark.parametrize(
    ("typed", "others"),
    [
        (2, [["2", "Kim"]]),
        ("2", [["2", "Kim"]]),  # an id comes before a name
        (np.int32(2), [["2", "Kim"]]),
        ("Zoë Adams", [["2", "Kim"]]),
        (" Zoe\u0308 Adams ", [["2", "Kim"]]),
        (str(HUGE), [["=cmd()"]]),
    ],
)
def test_an_entity_is_given_by_id_or_name(asked, typed, others):
    assert asked.query("groups_of", network="people", entity=typed)["others"].tolist() == others


def test_an_id_that_is_also_another_entitys_name_means_one_entity(asked):
    twins = network(["ab", "cd"])
    twins.attributes["name"] = ["c", "B", "C", "D"]
    asked.analyze(twins, "twins")
    answer = asked.query("companions", network="twins", entity="c")
    asked.drop("twins")
    assert answer["id"].tolist() == ["d"]


def test_a_group_is_given_by_id_or_name(asked):
    for group in asked.query("affiliations", network="people").itertuples():
        for typed in (group.id, group.name):
            assert sorted(asked.query("members", network="people", group=typed)["name"]) == (
                group.members
            )


def test_an_attribute_is_known_by_the_name_that_it_was_given(asked):
    answer = asked.query("groups_by_attribute", network="people", attribute="network")
    assert sorted(answer["commonest"]) == ["a", "b", "b"]


@pytest.mark.parametrize(
    ("query", "parameters", "message"),
    [
        ("bridgs", {}, "no saved query 'bridgs'. Did you mean 'bridges'"),
        ("bridges", {"network": None}, r"needs network \(2024, bare, people\): -p network="),
        ("bridges", {"network": "peeple"}, "no stored network 'peeple'. Did you mean 'people'"),
        ("bridges", {"top": 3}, "no parameter 'top'. It takes network, among, min_size, limit"),
        ("bridges", {"limit": -1}, "limit must be a whole number of at least 0, not -1"),
        ("bridges", {"min_size": "six"}, "min_size must be a whole number"),
        ("above", {}, r"needs entity \(an entity's id or name\)"),
        ("above", {"entity": "Zoe Adam"}, "'Zoe Adam' in 'people'. Did you mean 'Zoë Adams'"),
        ("above", {"entity": "Kim"}, "More than one entity is named 'Kim'. Give an id: 3, 4"),
        ("above", {"entity": [1, 2]}, r"entity must be one id or name, not \[1, 2\]"),
        ("above", {"entity": "b"}, "'b' in 'people'. There is one in '2024' and in 'bare'"),
        ("join", {"entity": 1, "other": 10**30}, "no entity '10000"),
        ("concept", {"concept": "Zoë Adam"}, "no concept 'Zoë Adam' in 'people'. Did you mean"),
        ("members", {"network": 2024, "group": "chesss"}, "in '2024'. Did you mean 'chess'"),
        ("groups_by_attribute", {"attribute": "netwrk"}, "'netwrk'. Did you mean 'network'"),
        ("affiliations", {"network": "bare"}, "no affiliations yet. Run: overlace analyze bare"),
        ("hierarchy", {"network": "2024"}, "no affiliations yet. Run: overlace analyze 2024"),
        ("compare_groups", {"other_network": "bare"}, "'bare' has no affiliations yet"),
        ("why_group", {"network": "2024", "group": "chess"}, "reads links, and '2024' is two-mode"),
        ("groups_of_node", {"property": "a", "value": 1}, "knows none in this database"),
    ],
)  # fmt: skip
def test_a_question_that_cannot_be_answered_says_why(asked, query, parameters, message):
    with pytest.raises(ol.OverlaceError, match=message):
        asked.query(query, {"network": "people", **parameters})


def test_the_advice_on_a_two_mode_network_works(asked, cli):
    with pytest.raises(ol.StoreError) as refusal:
        asked.query("self_contained", network="2024")
    cli(*shlex.split(str(refusal.value).partition(": overlace ")[2]))
    assert len(asked.query("self_contained", network="linked", min_size=2)) == 1
    asked.drop("linked")


def test_a_node_that_took_over_an_element_id_does_not_answer_for_the_entity(asked):
    cypher(
        asked,
        "CREATE (:Keyless {mail: 'a', team: 'x'})-[:KNOWS]->(:Keyless {mail: 'b', team: 'y'})",
    )
    asked.pull("MATCH (a:Keyless)-[:KNOWS]->(b) RETURN a AS source, b AS target", "keyless")
    asked.analyze("keyless")
    mine = {"network": "keyless", "property": "mail"}
    before = asked.query("groups_of_node", mine, value="a")
    # As Neo4j does when it hands a deleted node's id to a new one.
    cypher(asked, "MATCH (:Keyless {mail: 'a'})-[r]-() DELETE r")
    cypher(asked, "MATCH (p:Keyless {mail: 'a'}) SET p = {mail: 'c', team: 'z'}")
    after = asked.query("groups_of_node", mine, value="c")
    teams = asked.query("groups_by_attribute", network="keyless", attribute="team")
    asked.drop("keyless")
    assert (len(before), len(after)) == (1, 0)
    assert "z" not in teams["values"][0]


def test_answers_hold_plain_values(asked):
    answer = asked.query(
        "UNWIND [1, null] AS gappy "
        "MATCH path = (e {id: $id})<-[link:LINKED]-() "
        "RETURN gappy, e.id AS id, 0.5 AS half, e.name AS name, "
        "[{on: date('2020-02-03')}] AS nested, e, link, path",
        id=HUGE,
    )
    assert answer["gappy"].tolist() == [1, None]
    assert list(map(str, answer.dtypes[1:4])) == ["int64", "float64", "str"]
    row = answer.iloc[0]
    assert row["nested"] == [{"on": datetime.date(2020, 2, 3)}]
    assert row["e"] == {"id": HUGE, "name": row["name"], "network": "people", "input_network": "b"}
    assert row["path"][:2] == [row["e"], row["link"]] == [row["e"], {"type": "LINKED"}]
    assert str(row["path"]) == 'O"Hara; \\ <- =cmd()'
    empty = asked.query("UNWIND [] AS x RETURN x, x AS y")
    assert (list(empty), len(empty)) == (["x", "y"], 0)


def test_the_command_lists_and_answers(asked, cli):
    assert {row["name"] for row in cli("query", "--json")} == saved_queries().keys()
    rows = cli("query", "companions", "-p", "network=2024", "-p", "entity=a", "--json")
    assert rows == [{"id": "b", "name": "b", "shared_groups": 1}]
    chain = cli("query", "chain", "-p", "network=2024", "-p", "entity=a", "-p", "other=b")
    assert chain.stdout.splitlines()[1].split(None, 1) == ["1", "a -> chess <- b"]
    assert "no rows" in cli("query", "find", "-p", "network=2024", "-p", "text=zz").stderr


def test_a_saved_table_holds_no_formula(asked, cli, tmp_path):
    file = tmp_path / "found.csv"
    cli("query", "find", "-p", "network=people", "-p", "text=cmd", "-o", file)
    assert pd.read_csv(file).to_numpy().tolist() == [[5, "'=cmd()"]]


@pytest.mark.parametrize("suffix", ["csv", "parquet"])
def test_lists_and_paths_can_be_saved(asked, cli, tmp_path, suffix):
    read, file = getattr(pd, f"read_{suffix}"), tmp_path / f"answer.{suffix}"
    cli("query", "draw_group", "-p", "network=2024", "-p", "group=chess", "-o", file)
    assert read(file)["path"].tolist() == ["a -> chess", "b -> chess"]
    assert cli("query", "leaders", "-p", "network=2024", "-o", file, "--json")["rows"] == 2
    assert read(file)["name"].tolist() == ["chess", "choir"]


def test_a_shown_query_gives_the_same_answer(asked, cli):
    words = ["query", "groups_of", "-p", "network=people", "-p", 'entity=O"Hara; \\']
    settings, _, text = cli(*words, "--show").stdout.partition("\n\n")
    values = {
        name: cypher(asked, f"RETURN {value}")[0][0]
        for name, value in re.findall(r"^:param (\w+) => (.*);$", settings, re.MULTILINE)
    }
    assert values == {"network": "people", "entity": HUGE, "limit": 300}
    answer = asked.query(text, values).to_json(orient="records", double_precision=15)
    assert json.loads(answer) == cli(*words, "--json") != []


def test_a_query_is_shown_without_its_values(asked, cli):
    assert ':param entity => "<entity>";' in cli("query", "above", "--show").stdout
    assert "saved query's name" in cli("query", "RETURN 1", "--show", status=2).stderr


@pytest.mark.parametrize("query", saved_queries().values(), ids=saved_queries())
def test_a_header_declares_what_its_query_uses(query):
    body = re.sub(r"^//.*\n", "", query.text, flags=re.MULTILINE)
    assert set(re.findall(r"\$(\w+)", body)) == query.parameters.keys()
    assert "?" in query.question


def test_the_docs_list_each_saved_query():
    page = (ROOT / "docs" / "guide" / "queries.md").read_text(encoding="utf-8")
    table = page.partition("## The queries")[2].split("\n\n")[1]
    assert sorted(re.findall(r"[|,] `(\w+)`", table)) == sorted(saved_queries())
