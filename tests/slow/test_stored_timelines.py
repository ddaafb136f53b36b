"""Timelines in a real Neo4j: the store, the saved queries and the command, against memory."""

from itertools import combinations

import pandas as pd
import pytest
from pandas.testing import assert_frame_equal

import overlace as ol
from tests.servers import count, cypher

TEAMS = {
    "2020-01-15": ["abcdef", "ghijkl", "mnopqr"],
    "2020-02-15": ["abcdefz", "ghijkl", "mnopqr"],
    "2020-03-15": ["abcdefzghijkl", "stuvwx"],
}
ROWS = [(*two, day) for day in TEAMS for team in TEAMS[day] for two in combinations(team, 2)]


@pytest.fixture
def calls(tmp_path):
    pd.DataFrame(ROWS, columns=["source", "target", "date"]).to_csv(
        tmp_path / "calls.csv", index=False
    )
    return tmp_path / "calls.csv"


def test_one_command_stores_and_draws_what_the_queries_then_give(db, cli, calls, tmp_path):
    text = cli("timeline", calls, "--figure", tmp_path / "flows.svg").stdout
    assert "4 lines of communities through 3 periods, 2020-01 to 2020-03" in text
    assert "Around" in (tmp_path / "flows.svg").read_text()
    found, back = ol.timeline(ol.read(calls)), db.result("calls", "timeline")
    assert_frame_equal(back.to_frame(), found.to_frame())
    assert_frame_equal(back.periods, found.periods)
    columns = ["period", "name", "size", "members"]
    assert (
        db.query("timeline")[columns].to_numpy().tolist()
        == found.to_frame()[columns].to_numpy().tolist()
    )
    assert db.query("timeline_of", entity="z")["size"].tolist() == [7, 13]
    asked = db.query("timeline_events")
    assert sorted(asked[["event", "joined", "left"]].to_numpy().tolist()) == sorted(
        found.events()[["event", "joined", "left"]].to_numpy().tolist()
    )
    assert sorted(asked["event"]) == ["born", "changed", "ended", "merged", "merged"]
    assert len(db.query("draw_timeline")) == 5
    cli("export", "calls", "--analysis", "timeline", "-o", tmp_path / "lines.csv")
    assert len(pd.read_csv(tmp_path / "lines.csv")) == 8


def test_a_refresh_repeats_a_timeline_and_keeps_its_notes(db, either_way):
    add = """UNWIND $rows AS row MERGE (a:P {id: row[0]}) MERGE (b:P {id: row[1]})
        CREATE (a)-[:MET {on: date(row[2])}]->(b)"""
    cypher(db, add, rows=[list(row) for row in ROWS if row[2] < "2020-03"])
    query = "MATCH (a)-[r:MET]->(b) RETURN a AS source, b AS target, r.on AS time"
    db.analyze(ol.Pull(query), "n", kind="timeline", start="2020-02")
    cypher(db, "MATCH ({id: 'z'})-[:IN_TIMELINE_GROUP]->(g) SET g.name = 'The ring'")
    cypher(db, add, rows=[list(row) for row in ROWS if row[2] > "2020-03"])
    db.refresh("n")
    back = db.result("n", "timeline")
    assert back.periods["period"].tolist() == ["2020-02", "2020-03"]
    assert "The ring" in back.line_names
    db.drop("n", force=True)
    assert count(db, "(:Overlace)") == 0
