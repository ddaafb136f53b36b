"""What the driver returns from a real server, in each of its forms."""

import neo4j
import pandas as pd

import overlace as ol
from tests.reading_support import links

GRAPH = """
CREATE (ann:Person {name: 'Ann', born: date('1964-09-02')})
       -[:CALLED {time: datetime('2024-01-31T12:00Z')}]->(:Person {name: 'Bo'})
"""
CALLS = "MATCH p = (a:Person)-[r:CALLED]->(b) RETURN "


def test_records_frames_and_graphs(db, server):
    data = {"weight": 1, "time": pd.Timestamp("2024-01-31 12:00"), "type": "CALLED"}
    forms = [list, neo4j.Result.to_df, neo4j.Result.graph, neo4j.Result.to_eager_result]
    with neo4j.GraphDatabase.driver(server.uri, auth=("neo4j", server.password)) as driver:
        driver.execute_query(GRAPH)
        with driver.session() as session:
            for form in [*forms, lambda result: result]:
                for columns in ("a, r, b", "p"):
                    network = ol.read(form(session.run(CALLS + columns)))
                    assert links(network) == {("Ann", "Bo"): data}
                    assert network.attributes["born"].iloc[0].year == 1964
            for columns in ("a, b", "a.name AS source, b.name AS target"):
                query = f"{CALLS}{columns}, r.time AS time, type(r) AS type"
                for form in (list, neo4j.Result.to_df, neo4j.Result.data):
                    assert links(ol.read(form(session.run(query)))) == {("Ann", "Bo"): data}


def test_kinds_and_the_last_day_of_the_calendar_are_stored(db, cli, tmp_path):
    (path := tmp_path / "ties.csv").write_text(
        "from,to,how,amount,date\na,b,call me,1,2024-01-31\na,b,pay,500,9999-12-31\n"
        "b,a,pay,7,2024-02-01\nb,c,pay,2,2024-03-01\nc,a,call me,1,\n"
    )
    cli("analyze", path, "--type", "how", "--weight", "amount")
    given, stored = ol.read(path, type="how", weight="amount"), db.network("ties")
    assert links(stored) == links(given)
    assert stored.between("2024-02-01", "2025").kinds["pay"].tolist() == [7, 2]
    cli("export", "ties", "-o", tmp_path / "back.csv")
    assert links(ol.read(tmp_path / "back.csv")) == links(given)
    cli("report", "ties", "-o", tmp_path / "ties.html")
    cli("export", "ties", "--format", "neo4j-admin", "-o", tmp_path / "folder")
