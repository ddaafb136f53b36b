"""An investigation of Neo4j's POLE crime example, from an unknown graph to a ring's evidence."""

import shlex

import pytest

from tests.property_graphs import load_pole
from tests.servers import cypher


@pytest.fixture(scope="module")
def pole(module_db):
    load_pole(module_db)
    return module_db


def test_the_suggested_sizes_are_true_or_near(pole):
    table = pole.suggest(limit=None)
    assert table["description"][:5].str.startswith("Person linked by").all()
    assert {"person_by_location", "phone_by_phone_call", "crime_by_officer"} <= set(table["name"])
    for row in table.itertuples():
        if "AS entity" in row.query:
            counts = "count(DISTINCT entity), count(DISTINCT group), count(*)"
            sizes = row.entities, row.groups, row.rows
        else:
            counts = "COUNT { UNWIND ends AS pair UNWIND pair AS n RETURN DISTINCT n }, size(ends)"
            sizes = row.entities, row.rows
        ends = "" if "AS entity" in row.query else "WITH collect([source, target]) AS ends"
        [true] = cypher(pole, f"CALL () {{ {row.query} }} {ends} RETURN {counts}")
        assert sizes == pytest.approx(true, rel=0.05 if row.estimated else 0), row.name


def test_the_first_command_finds_the_ring_around_alan_ward(pole, cli):
    cli(*shlex.split(pole.suggest()["command"][0])[1:])
    ring = pole.query("communities_of", entity="Alan Ward")["id"][0]
    members = set(pole.query("members", group=ring)["name"])
    offenders = cypher(
        pole, "MATCH (p:Person) WHERE (p)-[:PARTY_TO]->() RETURN p.name + ' ' + p.surname"
    )
    # No crime is in the pull, and 29 of the 369 people are party to one.
    assert len(members & {name for (name,) in offenders}) >= 0.75 * len(members) >= 5
    first = pole.query("evidence", group=ring).iloc[0]
    assert first["node"] == "Location: 111 Silverdale Road"
    assert first["members"] == ["Brian Morales", "Jessica Kelly", "Phillip Williamson"]
