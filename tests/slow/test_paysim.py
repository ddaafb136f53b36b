"""PaySim's fraud rings, by one command on an ordinary graph that has hubs."""

import re

import pytest

from tests.property_graphs import load_paysim, paysim_rings
from tests.servers import cypher


@pytest.mark.parametrize("payments", ["relationships", "nodes"])
def test_one_command_finds_each_ring_and_its_mule(db, cli, payments):
    load_paysim(db, payments)
    cli("analyze", "--entities", "Client", "--name", "fraud")
    found, rings = db.result("fraud", "communities"), paysim_rings()
    table, reasons = found.to_frame(), found.reasons()
    assert len(table) == len(rings) == 15
    for mule, ring in rings.items():
        [group] = [row for row in table.itertuples() if ring <= set(row.members)]
        assert set(group.members) <= ring | {mule}
        said = " ".join(reasons["reason"][reasons["group"].isin([group.id, group.name])])
        assert mule in group.members or re.search(rf"\b{mule}\b", said)

        evidence = db.query("evidence", group=group.id, amount="amount")
        paid = evidence[evidence["total"].notna()]
        payers = {row.members[0] for row in paid.itertuples() if row.members[1:] == [mule]}
        payers.update(*paid["members"][paid["node"] == f"Client: {mule}"])
        assert payers == ring
    assert db.refresh("fraud").n_changed == 0

    # That both rings hold the default phone must not hide a real contact.
    first, second = (min(ring) for ring in list(rings.values())[:2])
    share = "CREATE (s:SSN) WITH s MATCH (c:Client) WHERE c.id IN $ids CREATE (c)-[:HAS_SSN]->(s)"
    cypher(db, share, ids=[first, second])
    [touched] = db.refresh("fraud").changes.query("event == 'touched'").itertuples()
    assert (touched.by, set(touched.joined)) == ("SSN", {first, second})
