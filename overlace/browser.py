"""What Neo4j Browser shows of Overlace: a guide, a style, and queries that are ready to paste.

Anyone who can reach the server's port can read the guide without a password, so it holds no name
or value from the database. Each question finds its own examples when it is run.
"""

import json
import re
from collections.abc import Collection, Mapping, Sequence
from pathlib import Path
from typing import Any, NamedTuple
from zipfile import ZipFile

from .cypher import KINDS, NAMED, SavedQuery, by_topic, saved_queries, templates

ROWS = 300  # a query's limit in Browser, which draws no more nodes than that

# Outside the guide this query needs nothing, since no rows is a right answer there.
GUIDE_NEEDS = {"profiles": ["profile"]}
# Queries for which many networks have no rows: whether the network `n` may have some, and what
# the guide says if there are none.
SELDOM = {
    "changes": ("EXISTS { (:OverlaceChange {network: n.name}) }", "no change is recorded"),
    "reasons": (
        """EXISTS { (n)<-[:ANALYSIS_OF]-(a) WHERE a.layout CONTAINS '"reason_members"' }""",
        "no shared thing or kind of link sets it apart",
    ),
}
# Cypher for the list of all that the network `n` offers to a saved query's `needs`.
OFFERS = """[(n)<-[:ANALYSIS_OF]-(a)
        WHERE a.kind <> 'communities' OR a.communities > 0 OR a.levels > 1 | a.kind]
    + CASE WHEN n.two_mode THEN 'groups' ELSE 'links' END
    + [(n)<-[:ANALYSIS_OF]-({kind: 'affiliations'}) | 'groups']
    + [mark IN ['"PULLED_FROM"', '"overlace_node"']
        WHERE n.layout CONTAINS mark AND NOT n.layout CONTAINS '"server": "' | 'nodes']"""


class Look(NamedTuple):
    """How Browser draws the nodes of a label, and what the legend says of them."""

    colour: str
    text_colour: str
    diameter: int
    need: str | None  # what a network must offer for the legend to list it
    meaning: str


LIGHT, DARK = "#FFFFFF", "#222222"
# Of a node's labels, the later one here decides its look.
LOOKS = {
    "Overlace": Look("#444444", LIGHT, 80, None, "The network that a drawing is from"),
    "NetworkEntity": Look("#0072B2", LIGHT, 84, None, "An entity: a person or a thing"),
    "OverlappingCommunity": Look("#56B4E9", DARK, 110, "communities", "A community"),
    "LevelGroup": Look("#C6DBEF", DARK, 124, "communities", "A region, or a community's part"),
    "AffiliationGroup": Look("#E69F00", DARK, 96, "groups", "An affiliation: given, or close-knit"),
    "FormalConcept": Look("#009E73", LIGHT, 84, "affiliations", "A concept of the lattice"),
    "DependenceCluster": Look("#CC79A7", DARK, 96, "clusters", "A cluster: these do not overlap"),
    "Graphlet": Look("#D55E00", LIGHT, 96, "graphlets", "A Graphlet, which explains link weights"),
    "TimelineGroup": Look("#F0E442", DARK, 96, "timeline", "A group in one period of a timeline"),
    "SharedThing": Look("#B9A38A", DARK, 84, "nodes", "A thing that entities share"),
}
SILENT = {"caption": "", "padding": "0px"}
MEMBERSHIPS = ("IN_AFFILIATION", "IN_COMMUNITY", "IN_LEVEL_GROUP")
ARROWS = {
    "LINKED": SILENT,
    "DEPENDENCE": SILENT | {"color": "#CC79A733"},
    "DOMINATES": {"caption": "above", "shaft-width": "3px"},
    "PART_OF": {"caption": "part of", "shaft-width": "3px"},
    **{type_: SILENT | {"shaft-width": "2px"} for type_ in MEMBERSHIPS},
}


def pasteable(text: str, values: Mapping[str, Any]) -> str:
    """A query under the lines that set its parameters."""
    # Browser's shorter `:param {...}` would round large ids, and forget every other parameter.
    lines = [
        f":param {name} => {_literal(ROWS if (name, value) == ('limit', None) else value)};"
        for name, value in values.items()
    ]
    return "\n".join([*lines, "", text]).strip()


def self_contained(query: SavedQuery, typed: Mapping[str, str] | None = None) -> str:
    """A saved query as Cypher that needs no parameters, and that explains its own answer.

    It starts with a map of what the analyst has typed, where empty text asks for an example. Its
    first column says what was answered for and whether rows were cut, or what was mistyped.
    """
    remarks = re.findall(r"^// (?!needs:|extra:|\$\w+[: ]).*", query.text, flags=re.M)
    body = re.sub(r"^//.*\n", "", query.text, flags=re.M).strip()
    if "network" not in query.parameters:
        return "\n".join([*remarks, _with_literals(body, query.defaults)])
    body = _with_literals(body, query.defaults | {"limit": ROWS + 1})
    body = re.sub(r"CALL \((?=\))", "CALL (asked", re.sub(r"CALL \((?!\))", "CALL (asked, ", body))
    before, _, last_clause = re.sub(r"\$(\w+)", r"asked.\1", body).rpartition("\nRETURN ")
    shown = [name for name in _columns(last_clause) if name not in query.extras]
    nobody = "nobody" if re.match("Who|On whom", query.question) else "none"
    promising, no_rows = SELDOM.get(query.name, ("true", nobody))
    template = templates().get_template("examples.cypher")
    return template.render(
        remarks=remarks,
        typed={name: _literal((typed or {}).get(name, "")) for name in query.required},
        named={name: query.labels(name) for name in query.required if name in NAMED},
        nouns=NAMED,
        kinds=KINDS,
        needs=_literal(_needs(query)),
        offers=OFFERS,
        body=f"{before}\nWITH {last_clause}",
        columns=sorted(shown, key=lambda name: name == "id"),  # ids last, as Browser is narrow
        promising=promising,
        no_rows=no_rows,
        most=ROWS,
    )


def guide(offers: Sequence[Collection[str]] | None) -> str:
    """The guide's HTML, given the needs that each stored network meets. None shows everything."""
    if offers is None:
        everything = {need for q in saved_queries().values() for any_ in _needs(q) for need in any_}
        offers = [everything, everything]
    answerable = [query for query in saved_queries().values() if _can_answer(query, offers)]
    boxes = dict.fromkeys(name for query in answerable for name in query.required)
    template = templates().get_template("guide.html")
    return template.render(
        answerable={query.name: query for query in answerable},
        by_topic=by_topic,
        boxes=boxes,
        offered={None, *(need for met in offers for need in met)},
        looks=LOOKS.values(),
        text_of=lambda query: self_contained(query, {name: f"@@{name}@@" for name in boxes}),
    )


def style_rules() -> dict[str, dict[str, str]]:
    """The style as Browser keeps it: the properties for each selector."""
    rules = {}
    for label, look in LOOKS.items():
        # Browser takes a property that is left out from another of the node's labels.
        rules[f"node.{label}"] = {
            "color": look.colour,
            "border-color": "#00000044",
            "text-color-internal": look.text_colour,
            "diameter": f"{look.diameter}px",
            "caption": "{name}",
        }
    rules["node.OverlaceNetwork"] = rules["node.Overlace"]  # or Browser would choose its colour
    return rules | {f"relationship.{type_}": rule for type_, rule in ARROWS.items()}


def write_files(folder: Path) -> list[Path]:
    """Write the style and the queries as files to drop onto any server's Browser."""
    folder.mkdir(parents=True, exist_ok=True)
    style, favourites = folder / "overlace.grass", folder / "overlace-queries.zip"
    style.write_text(json.dumps(style_rules(), indent=2), encoding="utf-8")
    with ZipFile(favourites, "w") as archive:
        first = "// Draw only the arrows that a query returns\n:config autoComplete: false"
        archive.writestr("Overlace: start here/arrows.cypher", first)
        for topic, queries in by_topic(saved_queries().values()).items():
            for query in queries:
                name = f"Overlace: {topic.lower()}/{query.name}.cypher"
                archive.writestr(name, self_contained(query))
    return [style, favourites]


def _needs(query: SavedQuery) -> list[list[str]]:
    """A network must offer one need of each list."""
    return [need.split("|") for need in [*query.needs, *GUIDE_NEEDS.get(query.name, [])]]


def _can_answer(query: SavedQuery, offers: Sequence[Collection[str]]) -> bool:
    able = sum(all(set(choices) & set(met) for choices in _needs(query)) for met in offers)
    return able >= (2 if "other_network" in query.required else 1)


def _literal(value: Any) -> str:
    return json.dumps(value, ensure_ascii=False)


def _with_literals(cypher: str, values: Mapping[str, Any]) -> str:
    literals = {name: _literal(value) for name, value in values.items()}
    return re.sub(r"\$(\w+)", lambda found: literals.get(found[1], found[0]), cypher)


def _columns(clause: str) -> list[str]:
    """The names of the columns, given what follows the word RETURN.

    >>> _columns("size([a, b]) AS n, path ORDER BY n, path")
    ['n', 'path']
    """
    innermost_brackets = re.compile(r"'[^']*'|[(\[{][^()\[\]{}']*[)\]}]")
    while innermost_brackets.search(clause):
        clause = innermost_brackets.sub("", clause)
    items = re.split(r"\b(?:ORDER BY|LIMIT)\b", clause)[0]
    return [item.split()[-1] for item in items.split(",")]
