"""Print a small database of today's format, as a fixture that later versions must open.

Run it once for each new format, on an empty database:
python -m scripts.freeze_format > tests/formats/format-3.json
With the argument `archive`, on an empty database again, it prints format-3-archive.json.
"""

import json
import sys

import overlace as ol
from tests.servers import cypher
from tests.slow.test_formats import fill, fill_archive


def main() -> None:
    with ol.connect() as db:
        assert not cypher(db, "MATCH (n) RETURN n LIMIT 1"), "the database must be empty"
        {"": fill, "archive": fill_archive}["".join(sys.argv[1:])](db)
        nodes = [node for (node,) in cypher(db, "MATCH (n) RETURN n")]
        links = [link for (link,) in cypher(db, "MATCH ()-[r]->() RETURN r")]
    number = {node.element_id: place for place, node in enumerate(nodes)}
    rows = [[sorted(node.labels), dict(node)] for node in nodes]
    for _, values in rows:  # an element id means nothing in another database
        if "overlace_node" in values:
            values["overlace_node"] = number[values["overlace_node"]]
    rows += [[r.type, dict(r), *(number[end.element_id] for end in r.nodes)] for r in links]
    lines = (json.dumps(row, default=str, sort_keys=True) for row in rows)
    print("[\n" + ",\n".join(lines) + "\n]")


if __name__ == "__main__":
    main()
