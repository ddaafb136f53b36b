"""An investigation of Neo4j's POLE crime example, from an unknown graph to a ring's evidence."""

import shlex

import pytest

from tests.property_graphs import load_pole
from tests.servers import cypher


@pytest.fixture(scope="module")
def pole(module_db):
    load_pole(module_db)
    return module_db


def test_calls_link_phones(pole, cli):
    command = pole.suggest().set_index("name")["command"]["phone"]
    cli(*shlex.split(command)[1:])
    assert pole.network("phone").kinds.sum().to_dict() == {"PhoneCall": 534}
    pole.drop("phone")


def test_the_first_command_finds_the_ring_around_alan_ward(pole, cli):
    cli(*shlex.split(pole.suggest()["command"][0])[1:])
    ring = pole.query("communities_of", entity="Alan Ward")["id"][0]
    members = set(pole.query("members", group=ring)["name"])
    offenders = cypher(
        pole, "MATCH (p:Person) WHERE (p)-[:PARTY_TO]->() RETURN p.name + ' ' + p.surname"
    )
    # No crime has two parties, so none is in the pull. 29 of the 369 people are party to one.
    assert len(members & {name for (name,) in offenders}) >= 0.75 * len(members) >= 5
    first = pole.query("evidence", group=ring).iloc[0]
    assert first["node"] == "Location: 111 Silverdale Road"
    assert first["members"] == ["Brian Morales", "Jessica Kelly", "Phillip Williamson"]
