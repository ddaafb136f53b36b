"""Public data loaded as the ordinary property graphs that users have."""

from zipfile import ZipFile

import pandas as pd

from tests.servers import cypher
from tests.support import shared

# The label and the relationship type of each column of identifiers.
IDENTIFIERS = {
    "email": ("Email", "HAS_EMAIL"),
    "phone": ("Phone", "HAS_PHONE"),
    "second_phone": ("Phone", "HAS_PHONE"),
    "ssn": ("SSN", "HAS_SSN"),
    "address": ("Address", "LIVES_AT"),
}
PAYMENTS = {
    "relationships": "(a)-[:TRANSFER {amount: row.amount, step: row.step}]->(b)",
    "nodes": "(a)-[:SENT]->(:Payment {amount: row.amount, step: row.step})-[:TO]->(b)",
}


def paysim_rings():
    """The members of each of PaySim's 15 rings, by the id of the mule that they pay."""
    clients = pd.read_csv(shared("data/graphs/paysim-clients.csv")).dropna(subset="ring")
    transfers = pd.read_csv(shared("data/graphs/paysim-transfers.csv.gz"))
    mules = clients["client"].map(transfers.groupby("source")["target"].first())
    return {mule: set(ring) for mule, ring in clients["client"].groupby(mules)}


def load_paysim(db, payments="relationships"):
    """Clients with an `id`, their identifiers with a `value`, hubs included, and their payments."""
    clients = pd.read_csv(shared("data/graphs/paysim-clients.csv"))
    transfers = pd.read_csv(shared("data/graphs/paysim-transfers.csv.gz"))
    cypher(db, "CREATE CONSTRAINT FOR (c:Client) REQUIRE c.id IS UNIQUE")
    cypher(db, "UNWIND $ids AS id CREATE (:Client {id: id})", ids=clients["client"].tolist())
    for column, (label, type_) in IDENTIFIERS.items():
        cypher(
            db,
            f"UNWIND $things AS thing CREATE (x:{label} {{value: thing[0]}}) "
            "WITH x, thing UNWIND thing[1] AS id "
            f"MATCH (c:Client {{id: id}}) CREATE (c)-[:{type_}]->(x)",
            things=[[value, ids.tolist()] for value, ids in clients.groupby(column)["client"]],
        )
    cypher(
        db,
        "UNWIND $rows AS row MATCH (a:Client {id: row.source}) MATCH (b:Client {id: row.target}) "
        f"CREATE {PAYMENTS[payments]}",
        rows=transfers.to_dict("records"),
    )


def load_pole(db):
    """Neo4j's POLE crime example, with every property as text."""
    with ZipFile(shared("data/graphs/pole.zip")) as archive:
        tables = {
            tuple(name.split(".")[1:3]): pd.read_csv(archive.open(name), dtype=str)
            for name in archive.namelist()
            if name.endswith(".csv")
        }
    element_ids = {}
    for (kind, name), table in sorted(tables.items()):
        if kind == "nodes":
            values = table.filter(regex="^[a-z]").astype(object)
            rows = values.where(values.notna(), None).to_dict("records")
            query = (
                f"UNWIND $rows AS row CREATE (n:{name}) SET n = row RETURN collect(elementId(n))"
            )
            element_ids |= zip(table[":ID"], cypher(db, query, rows=rows)[0][0], strict=True)
        else:
            cypher(
                db,
                "UNWIND $ends AS ends WITH ends[0] AS first, ends[1] AS second "
                "MATCH (a) WHERE elementId(a) = first MATCH (b) WHERE elementId(b) = second "
                f"CREATE (a)-[:{name}]->(b)",
                ends=table[[":START_ID", ":END_ID"]].map(element_ids.get).to_numpy().tolist(),
            )
