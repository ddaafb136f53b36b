"""A stored network, with all that analysts added, through Neo4j's importer into a new server."""

import shutil

import overlace as ol
from tests.servers import count, cypher, local_server

NOTES = """
MATCH (g:OverlappingCommunity {rank: 1}), (a:NetworkEntity {id: '0'})-[l:LINKED]->(b {id: '1'})
MATCH (a)-[m:MAIN_COMMUNITY]->(), (n:OverlaceNetwork)
SET n.owner = 'me', g.name = 'The ring', g.case = 17, g.seen = date('2024-01-31'), g:Reviewed,
    a.note = 'left, "early"', a.name = 'Hi', l.sources = ['memo', 'call'], m.doubt = 0.5
CREATE (b)-[:SUSPECTS {since: datetime('2024-01-31T12:00Z')}]->(g)
"""
SHOWN = """
MATCH (:OverlaceNetwork {owner: 'me'})
MATCH (b)-[s:SUSPECTS]->(g:Reviewed), (a {note: 'left, "early"'})-[l:LINKED]->(b)
MATCH (a)-[m:MAIN_COMMUNITY]->()
RETURN g.name, toString(g.case), g.seen, a.name, l.sources, m.doubt, s.since.epochSeconds,
       COUNT { ()-[other:LINKED]->() WHERE other.sources IS NOT NULL }
"""


def test_notes_arrive_and_are_still_notes(db, karate, tmp_path):
    db.save([("0", "33")], "club")
    cypher(db, "MATCH (e:NetworkEntity {id: '0'})-[l:LINKED]->() SET l.gone = true")
    db.analyze(karate, "club", replace=True)
    assert count(db, "()-[{gone: true}]->()") == 1
    cypher(db, NOTES)
    [noted] = cypher(db, SHOWN)
    *tables, arguments = db.export("club", tmp_path / "out", format="neo4j-admin")

    def write_files(folder):
        for table in tables:
            shutil.copy(table, folder)
        return arguments.read_text().splitlines()

    server = local_server(tmp_path / "home")
    try:
        assert server.import_offline(write_files)
        address = server.start()
        with ol.connect(address.uri, password=address.password) as moved:
            assert cypher(moved, SHOWN) == [noted]
            assert count(moved, "()-[{gone: true}]->()") == 0  # the archive stays behind
            moved.analyze(karate.subnetwork(karate.ids[:-1]), "club", replace=True)
            assert cypher(moved, "MATCH (a {id: '0'}) RETURN a.name, a.note") == [
                ("Hi", 'left, "early"')
            ]
    finally:
        server.stop()
