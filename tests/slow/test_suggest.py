"""Suggested pulls: that they run as printed, and are cheap to find."""

import json
import shlex
import subprocess
import sys

import pytest

import overlace as ol
from overlace.store.connection import Connection, quote
from overlace.store.pull import survey
from tests.servers import cypher, graph_of
from tests.slow.test_evidence import db_hits

TOWN = """
UNWIND range(0, 11) AS i
CREATE (p:Person {name: 'First' + i, surname: 'Last' + i, password: 'secret'})
  -[:HAS_PHONE]->(phone:Phone {phoneNo: '555-' + i, pin: 'secret'})
WITH collect(p) AS people, collect(phone) AS phones
CREATE (land:Country {name: 'Wales'})
WITH *, land
UNWIND range(0, 11) AS i
WITH land, i, people[i] AS p, people[(i + 1) % 12] AS next, people[(i + 2) % 12] AS later,
  phones[i % 5] AS caller, phones[(i + 1) % 5] AS called
MERGE (home:Address {street: i / 3 + ' Mill Lane'})
MERGE (card:Card {number: 'secret' + i % 4})
CREATE (p)-[:KNOWS {weight: 2}]->(next), (p)-[:KNOWS {weight: 1}]->(later),
  (p)-[:LIVES_AT]->(home), (card)-[:HELD_BY]->(p), (p)-[:CITIZEN_OF]->(land),
  (caller)-[:MADE]->(:Call)-[:TO]->(called)
FOREACH (_ IN CASE WHEN 0 < i < 5 THEN [1] ELSE [] END | CREATE (p)-[:REPORTS_TO]->(next))
"""


def shell_words(command):
    """The arguments that a real shell makes of a command."""
    program = shlex.join(
        [sys.executable, "-c", "import json, sys; print(json.dumps(sys.argv[1:]))"]
    )
    line = program + command.removeprefix("overlace")
    return json.loads(subprocess.run(["sh", "-c", line], capture_output=True, check=True).stdout)


def test_an_empty_database_says_what_to_do(db, cli):
    assert db.suggest().empty
    assert "--from URI" in cli("suggest").stdout
    with pytest.raises(ol.InputError, match="limit"):
        db.suggest(limit=-1)


def test_a_town(db):
    cypher(db, TOWN)
    cypher(db, "CREATE CONSTRAINT FOR (p:Phone) REQUIRE p.phoneNo IS UNIQUE")
    before = graph_of(db)
    table = db.suggest()
    assert table[["description", "entities", "rows", "command"]][:2].to_numpy().tolist() == [
        [
            "Person linked by KNOWS, REPORTS_TO; "
            "sharing Address (LIVES_AT), Card (HELD_BY), Country (CITIZEN_OF)",
            12,
            76,
            "overlace analyze --entities Person --weight weight --key none "
            "--label name --label surname --name person",
        ],
        [
            "Phone linked through Call (MADE, TO)",
            12,
            36,
            "overlace analyze --entities Phone --key phoneNo --label phoneNo --name phone",
        ],
    ]
    assert db.suggest(limit=1).equals(table[:1])
    assert graph_of(db) == before
    for row in table.itertuples():
        assert db.network(ol.Pull(row.query, **row.options)).n_entities == row.entities


def test_the_printed_commands_run_and_change_no_later_suggestion(db, cli):
    cypher(db, TOWN)
    printed = cli("suggest").stdout
    assert "# Phone linked through Call (MADE, TO): 12 nodes, 36 relationships\n" in printed
    for command in [line for line in printed.splitlines() if line.startswith("overlace")]:
        cli(*shell_words(command), "--attach")
    assert "First3 Last3" in db.network("person").names.tolist()
    assert "secret" not in str([n for n in graph_of(db)[0] if "Overlace" in n[0]])
    cypher(
        db,
        "MATCH (e:NetworkEntity), (p:Country) SET e:Checked "
        "CREATE (e)-[:SEEN_IN]->(p), (p)-[:WATCHES]->(e)",
    )
    assert cli("suggest").stdout == printed


def test_a_name_that_holds_other_data_is_not_suggested(db):
    cypher(db, TOWN)
    db.save([(1, 2)], "person")
    assert db.suggest()["name"][0] == "person_2"


@pytest.mark.parametrize(
    ("label", "kind"),
    [
        ('it\'s a "$HOME" `x` \\u0060!', "a|b]->(c) $(d)"),
        ("-x", "two\nlines\x1b"),
        ("人", "NULL"),
        ("Page", "LINKED"),
    ],
)
def test_odd_names(db, cli, label, kind):
    node, step = f"(:{quote(label)})", f"-[:{quote(kind)}]->"
    db.save([(1, 2), (2, 3)], "other")
    cypher(db, f"CREATE {node}{step}(x:{quote(label)}){step}{node}")
    [comment, command] = cli("suggest").stdout.splitlines()
    assert comment.endswith(": 3 nodes, 2 relationships")
    assert ": 3 entities, 2 links" in cli(*shell_words(command)).stdout
    cypher(db, f"CREATE (:User){step}{node}-[:TO]->(:User)")
    kinds = db.network(ol.Pull(entities="User")).kinds
    assert kinds.to_dict("list") == {label: [1]}


def test_a_graph_past_the_limit_gets_a_narrower_command(db, cli, monkeypatch):
    cypher(db, TOWN)
    monkeypatch.setattr(survey, "MAX_RELATIONSHIPS", 20)
    [command] = db.suggest()["command"][:1]
    assert "--via LIVES_AT --via REPORTS_TO" in command
    assert "4 links of 1 kind, 4 shared things" in cli(*shell_words(command)).stdout


def test_another_server(db, cli, server, monkeypatch):
    cypher(db, TOWN)
    monkeypatch.setenv("OVERLACE_SOURCE_PASSWORD", server.password)
    [row] = cli("suggest", "--from", server.uri, "--limit", 1, "--json")
    assert row["options"]["server"] == server.uri
    assert f"--from {server.uri}" in row["command"]
    assert "12 entities" in cli(*shell_words(row["command"])).stdout


def test_a_large_graph_is_only_sampled(db, monkeypatch):
    # The likes of films come after all those of books, where a sample of the type ends.
    cypher(
        db,
        """UNWIND range(0, 2999) AS i CREATE (p:Person) WITH collect(p) AS people
        UNWIND ['Book', 'Film'] AS label UNWIND range(0, 999) AS i
        CREATE (thing:$(label)) WITH people, i, thing
        UNWIND range(0, 5) AS j WITH people[(3 * i + j) % 3000] AS p, thing
        CREATE (p)-[:LIKES]->(thing)""",
    )
    hits = []

    def profiled(self, query, parameters=None):
        result = self.driver.execute_query(f"PROFILE {query}", parameters, routing_="r")
        hits.append(db_hits(result.summary.profile))
        return result.records

    monkeypatch.setattr(survey, "SAMPLE", 50)
    with monkeypatch.context() as patch:
        patch.setattr(Connection, "rows", profiled)
        table = db.suggest()
    assert max(hits) < 6000  # the relationships of the smallest label
    assert table["rows"].tolist() == [12000, 6000, 6000]
    assert db.network(ol.Pull(table["query"][0])).things.n_groups == 2000
