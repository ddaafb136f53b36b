"""A network from pandas frames, with attributes that Cypher can then use."""

import pandas as pd

import overlace as ol

PEOPLE = pd.DataFrame(
    {
        "id": [1, 2, 3, 4, 5, 6],
        "name": ["Ann", "Bo", "Cy", "Di", "Ed", "Flo"],
        "office": ["Oslo", "Oslo", "Lima", "Lima", "Lima", "Pune"],
    }
)
CALLS = pd.DataFrame(
    {
        "caller": [1, 2, 3, 3, 4, 5],
        "callee": [2, 3, 1, 4, 5, 3],
        "minutes": [12, 3, 40, 7, 9, 21],
    }
)
MINUTES_BETWEEN_OFFICES = """
MATCH (a:NetworkEntity {network: 'calls'})-[call:LINKED]-(b)
WHERE a.office < b.office
RETURN a.office AS office, b.office AS other, sum(call.weight) AS minutes
"""


def main() -> None:
    network = ol.read(CALLS, source="caller", target="callee", weight="minutes", nodes=PEOPLE)
    with ol.connect() as db:
        db.save(network, "calls")
        db.analyze("calls")
        print(db.query(MINUTES_BETWEEN_OFFICES))


if __name__ == "__main__":
    main()
