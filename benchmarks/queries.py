"""How long saved queries take on com-dblp, and a large answer beside the driver's own `to_df`.

    python -m benchmarks.queries [NAME]

NAME is com-dblp's name in the database of `ol.connect()`. It is stored there if need be.
"""

import sys
from functools import partial
from statistics import median

import overlace as ol
from benchmarks.timing import DATA, show, timed
from overlace.analyses import missing
from overlace.cypher import saved_queries
from overlace.store.query import unmet_need

ENTITIES = "MATCH (e:NetworkEntity {network: $network}) "
GROUPS = {
    "The five largest regions": ("regions", "LevelGroup"),
    "The five strongest communities": ("communities", "OverlappingCommunity"),
    "The five largest affiliations": ("affiliations", "AffiliationGroup"),
}
OF_PAIRS = ("missing_links",)
LARGE = {
    "100,000 rows of values": ENTITIES + "RETURN e.id, e.name, COUNT { (e)--() } LIMIT 100000",
    "20,000 nodes": ENTITIES + "RETURN e LIMIT 20000",
}


def askers(db, network):
    """The entity with most links, the one with most groups and six others, each with a partner."""

    def first(order, count):
        query = f"{ENTITIES} RETURN e.id AS id ORDER BY {order} DESC, id LIMIT {count}"
        return db.query(query, network=network)["id"].tolist()

    hubs = [
        *first("COUNT { (e)-[:LINKED]-() }", 1),
        *first("COUNT { (e)-[:IN_AFFILIATION]->() }", 1),
    ]
    entities = [*hubs, *first("reverse(e.name)", 6)]
    return [
        {"entity": entity, "other": other}
        for entity, other in zip(entities, [*entities[1:], entities[0]], strict=True)
    ]


def latencies(db, network, queries, examples):
    for query in queries:
        if unmet_need(query, db.stored(network), missing):
            continue
        calls = [
            partial(db.query, query.name, {key: values.get(key) for key in query.parameters})
            for values in ({"network": network, **example} for example in examples)
        ]
        first = timed(calls[0])[0]
        times = [timed(call)[0] for call in calls]
        yield {
            "query": query.name,
            "first call, ms": round(1000 * first),
            "median, ms": round(1000 * median(times)),
            "slowest, ms": round(1000 * max(times)),
        }


def large_answers(db, network):
    for title, query in LARGE.items():
        ours = partial(db.query, query, network=network)
        theirs = partial(
            db.driver.execute_query, query, network=network, result_transformer_=lambda r: r.to_df()
        )
        rounds = [(timed(ours)[0], timed(theirs)[0]) for _ in range(3)]
        best = map(min, zip(*rounds, strict=True))
        yield {"answer": title, **dict(zip(["db.query, s", "to_df, s"], best, strict=True))}


def main(network="com-dblp"):
    with ol.connect() as db:
        if network not in db:
            db.analyze(DATA / "networks" / "com-dblp.ungraph.txt.gz", network)
        db.driver.execute_query("CALL db.clearQueryCaches()")  # so that a first call is planned
        queries = saved_queries().values()
        whole = [saved_queries()[name] for name in ("regions", "communities", "bridges")]
        show("The first 100 rows", latencies(db, network, whole, [{"limit": 100}] * 5))
        of_entities = [query for query in queries if "entity" in query.required]
        show("One entity", latencies(db, network, of_entities, askers(db, network)))
        for title, (listing, label) in GROUPS.items():
            first = db.query(listing, network=network, limit=5)["id"].tolist()
            examples = [{"group": g, "other_group": first[0], "limit": 100} for g in first]
            takers = [query for query in queries if label in query.labels("group")]
            if label == "LevelGroup":  # a region has too many pairs of members to list
                takers = [query for query in takers if query.name not in OF_PAIRS]
            show(title, latencies(db, network, takers, examples))
        show("Large answers", large_answers(db, network))


if __name__ == "__main__":
    main(*sys.argv[1:])
