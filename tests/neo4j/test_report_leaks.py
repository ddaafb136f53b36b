"""A stored network's report holds nobody who has left, and nothing that the user did not name."""

from dataclasses import replace
from itertools import combinations

import pytest

import overlace as ol
from tests.pictures import found_in
from tests.servers import cypher

PEOPLE = [f"Real{number:02}" for number in range(18)]
CODES = [f"Code{number:02}" for number in range(18)]
LINKS = [pair for team in range(3) for pair in combinations(range(6 * team, 6 * team + 6), 2)]


def teams(names, keyed_by_name=True):
    net = ol.read([*LINKS, (0, 6)])
    if keyed_by_name:
        return ol.read(
            [(names[a], names[b]) for a, b in zip(net.sources, net.targets, strict=True)]
        )
    return replace(net, attributes=net.attributes.assign(name=names))


@pytest.fixture
def page(db, cli, tmp_path):
    def report(*options):
        cli("report", "teams", "-o", tmp_path / "report.html", *options)
        return (tmp_path / "report.html").read_text("utf-8")

    return report


@pytest.mark.parametrize("keyed_by_name", [True, False])
def test_after_a_replacement_by_pseudonyms_no_real_name_is_left(db, page, keyed_by_name):
    db.analyze(teams(PEOPLE, keyed_by_name), "teams")
    db.analyze(teams(CODES, keyed_by_name), "teams", replace=True)
    assert found_in(page(), PEOPLE + CODES) == CODES


def test_somebody_who_was_erased_is_in_no_name_and_no_history(db, page):
    net = teams(PEOPLE)
    db.analyze(net.subnetwork(PEOPLE[1:]), "teams")
    db.analyze(net, "teams", replace=True)  # the history now has Real00 joining
    erased = [PEOPLE[0], PEOPLE[1], PEOPLE[6]]
    assert any(name in " ".join(db.result("teams", "communities").group_names) for name in erased)
    db.analyze(net.subnetwork(net.ids.drop(erased)), "teams", replace=True)
    assert found_in(page(), [*erased, "History"]) == ["History"]


def test_a_label_leaves_no_key_and_notes_wait_to_be_named(db, page):
    people = [{"name": name, "code": code} for name, code in zip(PEOPLE, CODES, strict=True)]
    del people[5]["code"]
    cypher(
        db,
        "UNWIND $people AS person CREATE (p:Person) SET p = person WITH collect(p) AS all "
        "UNWIND $links AS link WITH all[link[0]] AS a, all[link[1]] AS b CREATE (a)-[:KNOWS]->(b)",
        people=people,
        links=list(map(list, LINKS)),
    )
    query = "MATCH (a:Person)-[:KNOWS]->(b:Person) RETURN a AS source, b AS target"
    db.analyze(ol.Pull(query, key="name", label="code"), "teams")
    notes = {"OverlappingCommunity": "Ring", "AffiliationGroup": "Cell", "FormalConcept": "Core"}
    for label, note in {**notes, "NetworkEntity": "Mole"}.items():
        query = f"MATCH (n:{label}) WITH n LIMIT 1 SET n.note = $note RETURN n"
        assert cypher(db, query, note=f"Suspect {note}")
    suspects = [f"Suspect {note}" for note in [*notes.values(), "Mole"]]
    assert not found_in(page(), PEOPLE + suspects)
    assert found_in(page("--show", "note"), PEOPLE + suspects) == suspects
