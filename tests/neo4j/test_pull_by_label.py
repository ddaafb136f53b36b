"""Pulls by label: which neighbours are links and which are shared things, and how they are kept."""

import re
import shlex

import pytest

import overlace as ol
from overlace.store.pull import survey
from tests.servers import count, cypher, graph_of

BANK = """
CREATE (a:Client {id: 'a'}), (b:Client {id: 'b'}), (c:Client {id: 'c'}), (d:Client {id: 'd'}),
  (:Client {id: 'e'}), (ssn:SSN {id: 'secret 1'}), (phone:Phone {number: '555', pin: 'secret'}),
  (club:Club {name: 'Chess'}),
  (a)-[:KNOWS]->(b), (b)-[:KNOWS]->(c),
  (a)-[:SENT]->(:Payment {amount: 500})-[:TO]->(b), (a)-[:SENT]->(:Payment {amount: 7})-[:TO]->(b),
  (d)-[:SENT]->(:Payment {amount: 9})-[:TO]->(:Shop),
  (c)-[:JOINED]->(:Call)<-[:JOINED]-(d),
  (a)-[:HAS_SSN]->(ssn), (b)-[:HAS_SSN]->(ssn), (c)-[:HAS_SSN]->(:SSN {id: 'secret 2'}),
  (phone)-[:USED_BY]->(a), (phone)-[:USED_BY]->(c), (phone)-[:USED_BY]->(d),
  (b)-[:IN]->(club), (c)-[:IN]->(club), (d)-[:IN]->(club)
"""
LINKS = {"ab": {"KNOWS": 1, "Payment": 2}, "bc": {"KNOWS": 1}, "cd": {"Call": 1}}
THINGS = {"ab": ("SSN", None), "acd": ("Phone", None), "bcd": ("Club", "Chess")}
CLIENTS = ol.Pull(entities="Client")


@pytest.fixture
def bank(db):
    cypher(db, BANK)
    return db


def links(net):
    ends = net.ids[net.sources] + net.ids[net.targets]
    return {pair: net.kinds.iloc[at].dropna().to_dict() for at, pair in enumerate(ends)}


def things(net):
    table = net.things.group_attributes.reindex(columns=["label", "name"]).astype(object)
    described = table.where(table.notna(), None).itertuples(index=False, name=None)
    holders = map("".join, net.things.members.to_lists(net.ids))
    return dict(zip(holders, described, strict=True))


def test_links_and_things_are_stored_and_read_back_without_secrets(bank, cli):
    before = graph_of(bank)
    said = cli("analyze", "--entities", "Client", "--name", "n").stderr
    assert "links: Call 1, KNOWS 2, Payment 1; shared things: Club 1, Phone 1, SSN 1" in said
    assert " ".join(bank.list()["query"][0].split()) in " ".join(said.split())
    net = bank.network("n")
    assert (list(net.ids), links(net), things(net)) == (list("abcde"), LINKS, THINGS)
    assert not re.search("secret|'555'", str([n for n in graph_of(bank)[0] if "Overlace" in n[0]]))
    assert "nothing changed" in cli("load", "--entities", "Client", "--name", "n").stdout
    bank.drop("n")
    assert graph_of(bank) == before


def test_via_weight_and_names_of_things(bank):
    via = ["SENT", "TO", "USED_BY", "HAS_SSN"]
    net = bank.network(
        ol.Pull(entities="Client", via=via, weight="amount", thing_label="Phone.number")
    )
    assert links(net) == {"ab": {"Payment": 507}}
    assert things(net) == {"ab": ("SSN", None), "acd": ("Phone", "555")}


def test_one_call_among_three_leaves_the_others_links(bank):
    cypher(
        bank,
        """MATCH (a {id: 'a'}), (d {id: 'd'}), (e {id: 'e'}), (call:Call)
        CREATE (a)-[:JOINED]->(call) FOREACH (_ IN range(1, 10) |
          CREATE (d)-[:JOINED]->(:Call)<-[:JOINED]-(e))""",
    )
    net = bank.network(ol.Pull(entities="Client", via="JOINED"))
    assert (links(net), things(net)) == ({"de": {"Call": 10}}, {"acd": ("Call", None)})


def test_a_thing_keeps_its_note_when_the_graph_is_loaded_again(bank, either_way):
    bank.analyze(CLIENTS, "n")
    cypher(bank, "MATCH (t:SharedThing {label: 'SSN'}) SET t.note = 'stolen'")
    cypher(bank, "MATCH (n:!Overlace) DETACH DELETE n")
    cypher(bank, "CREATE (:SSN {id: 'secret 3'})")
    cypher(bank, BANK)
    assert bank.refresh("n").changes.empty
    cypher(
        bank,
        """MATCH (a:Client {id: 'a'}), (e:Client {id: 'e'}), (d:Client {id: 'd'}), (call:Call),
          (old:SSN {id: 'secret 1'}), (new:SSN {id: 'secret 3'})
        CREATE (e)-[:HAS_SSN]->(old), (d)-[:HAS_SSN]->(new)<-[:HAS_SSN]-(e),
          (a)-[:SENT]->(:Payment)-[:TO]->(e), (e)-[:JOINED]->(call)""",
    )
    bank.refresh("n")
    net = bank.network("n")
    assert links(net) == {"ab": LINKS["ab"], "ae": {"Payment": 1}, "bc": LINKS["bc"]}
    labels = {holders: label for holders, (label, _) in things(net).items()}
    assert labels == {"abe": "SSN", "de": "SSN", "acd": "Phone", "bcd": "Club", "cde": "Call"}
    noted = "MATCH (e)-[:HAS_THING]->({note: 'stolen'}) RETURN e.id ORDER BY e.id"
    assert cypher(bank, noted) == [("a",), ("b",), ("e",)]


@pytest.mark.slow
def test_a_new_type_comes_in_when_the_command_is_repeated(bank):
    bank.save(CLIENTS, "n")
    cypher(bank, "MATCH (a:Client {id: 'a'}), (e:Client {id: 'e'}) CREATE (a)-[:MET]->(e)")
    assert links(bank.refresh("n").network) == LINKS
    assert links(bank.save(CLIENTS, "n", replace=True).network) == LINKS | {"ae": {"MET": 1}}


@pytest.mark.slow
def test_things_are_copied_and_never_attached(bank):
    bank.save(ol.Pull(entities="Client", attach=True, write_back=True), "n")
    bank.analyze("n", "copy")
    bank.refresh("copy")
    assert things(bank.network("copy")) == THINGS
    assert count(bank, "()-[:PULLED_FROM]->(:!Client)") == 0


def test_a_query_with_a_type_column_gives_kinds(bank, tmp_path):
    cypher(bank, "MATCH (a {id: 'a'}), (b {id: 'b'}) CREATE (a)-[:PAID {sum: 500}]->(b)")
    query = "MATCH (a:Client)-[r]->(b:Client) RETURN a AS source, b AS target, "
    bank.pull(query + "type(r) AS type, r.sum AS weight", "n")
    cypher(bank, "MATCH ()-[r:PAID]->() SET r.sum = 7")
    bank.refresh("n")
    [path, *_] = bank.export("n", tmp_path / "links.csv")
    expected = {"ab": {"KNOWS": 1, "PAID": 7}, "bc": {"KNOWS": 1}}
    assert links(bank.network("n")) == links(ol.read(path)) == expected


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ({"entities": "client"}, "no label 'client'. Did you mean 'Client'"),
        ({"entities": "Zzz"}, "It has Call, Client, Club, Payment, Phone, SSN, Shop"),
        ({"entities": "Client", "via": "HAS_SNN"}, "type 'HAS_SNN'. Did you mean 'HAS_SSN'"),
        ({"entities": "Client", "via": "SENT"}, "needs the types of both its sides"),
        ({"entities": "Client", "weight": "amout"}, "Did you mean 'amount'"),
        ({"entities": "Client", "thing_label": "id"}, "thing_label='Phone.number'"),
        ({"entities": "Client", "start": 2020}, "a query that returns a column `time`"),
        ({"entities": ["Client"]}, "takes one label"),
        ({"query": "RETURN 1", "via": "TO"}, "leave out via="),
        ({}, "either a query, or the label"),
    ],
)
def test_bad_options_are_refused(bank, options, message):
    with pytest.raises(ol.InputError, match=message):
        bank.network(ol.Pull(**options))


def test_a_pull_past_the_limit_is_refused_with_the_types_that_fit(bank, cli, monkeypatch):
    monkeypatch.setattr(survey, "MAX_RELATIONSHIPS", 6)
    command = ["load", "--entities", "Client", "--name", "n"]
    refusal = cli(*command, status=1).stderr
    assert "has 18 relationships" in refusal
    [advice] = re.findall(r"Narrow it with (.*)\.", refusal)
    assert "3 links of 2 kinds" in cli(*command, *shlex.split(advice)).stdout
