"""What Neo4j Browser shows of Overlace: a guide, a style, and queries that are ready to paste.

Anyone who can reach the server's port can read the guide without a password, so it holds no name
or value from the database. Each question finds its own examples when it is run.
"""

from __future__ import annotations

import json
import re
import shutil
from collections.abc import Collection, Mapping, Sequence
from functools import cache
from pathlib import Path
from typing import Any
from zipfile import ZipFile

from .cypher import FOLDER, NAMED, SavedQuery, by_topic, saved_queries, templates

__all__ = [
    "OFFERS",
    "STYLE",
    "guide",
    "pasteable",
    "self_contained",
    "style_rules",
    "write_files",
]

STYLE = FOLDER / "style.grass"
FIRST = ("networks", "communities", "affiliations", "bridges", "groups_of", "draw_groups")
ROWS = 300  # a query's limit in Browser, which draws no more nodes than that

# The guide's box for each required parameter, in the order in which examples are chosen.
BOXES = {
    "network": "Network",
    "entity": "Entity",
    "group": "Group",
    "other": "Other entity",
    "other_group": "Other group",
    "other_network": "Other network",
    "concept": "Concept",
    "attribute": "Attribute",
    "text": "Text to find",
    "property": "Your node's property",
    "value": "Its value",
}
# Outside the guide these queries need nothing, since no rows is a right answer there.
GUIDE_NEEDS = {"changes": ["changes"], "profiles": ["profile"]}
# Cypher for the list of all that the network `n` offers to a saved query's `needs`.
OFFERS = """[(n)<-[:ANALYSIS_OF]-(a) WHERE a.kind <> 'communities' OR a.communities > 0 | a.kind]
    + CASE WHEN n.two_mode THEN 'groups' ELSE 'links' END
    + [(n)<-[:ANALYSIS_OF]-({kind: 'affiliations'}) | 'groups']
    + [mark IN ['"PULLED_FROM"', '"overlace_node"']
        WHERE n.layout CONTAINS mark AND NOT n.layout CONTAINS '"server": "' | 'nodes']"""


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
    remarks = re.findall(r"^// (?!needs:|\$\w+[: ]).*", query.text, flags=re.M)
    body = re.sub(r"^//.*\n", "", query.text, flags=re.M).strip()
    if "network" not in query.parameters:
        return "\n".join([*remarks, _with_literals(body, query.defaults)])
    required = sorted(query.required, key=list(_boxes()).index)
    fixed = {name: value for name, value in query.defaults.items() if name != "min_size"}
    body = _with_literals(body, fixed | {"limit": ROWS + 1})
    body = re.sub(r"CALL \((?=\))", "CALL (asked", re.sub(r"CALL \((?!\))", "CALL (asked, ", body))
    before, _, last_clause = re.sub(r"\$(\w+)", r"asked.\1", body).rpartition("\nRETURN ")
    return (
        templates()
        .get_template("examples.cypher")
        .render(
            remarks=remarks,
            typed={name: _literal((typed or {}).get(name, "")) for name in required},
            named={name: query.labels(name) for name in required if name in NAMED},
            nouns=NAMED,
            needs=_literal(_needs(query)),
            offers=OFFERS,
            min_size=query.defaults.get("min_size"),
            body=f"{before}\nWITH {last_clause}",
            columns=_columns(last_clause),
            draws="path" in _columns(last_clause),
            most=ROWS,
        )
    )


def guide(offers: Sequence[Collection[str]] | None) -> str:
    """The guide's HTML, given the needs that each stored network meets. None shows everything."""
    if offers is None:
        everything = {need for q in saved_queries().values() for any_ in _needs(q) for need in any_}
        offers = [everything, everything]
    answerable = [query for query in saved_queries().values() if _can_answer(query, offers)]
    topics = {
        topic: [query for query in queries if query in answerable and query.name not in FIRST]
        for topic, queries in by_topic().items()
    }
    used = {name for query in answerable for name in query.required}
    return (
        templates()
        .get_template("guide.html")
        .render(
            first=[query for name in FIRST for query in answerable if query.name == name],
            topics={topic: queries for topic, queries in topics.items() if queries},
            boxes={name: title for name, title in _boxes().items() if name in used},
            kinds={need for met in offers for need in met},
            style=style_rules(),
            text_of=lambda query: self_contained(query, {name: f"@@{name}@@" for name in _boxes()}),
        )
    )


def style_rules() -> dict[str, dict[str, str]]:
    """The style as Browser keeps it: the properties for each selector."""
    rules = re.findall(r"^(\S+) \{$(.*?)^\}", STYLE.read_text(encoding="utf-8"), re.M | re.S)
    return {selector: dict(re.findall(r'([\w-]+): "?(.*?)"?;', text)) for selector, text in rules}


def write_files(folder: Path) -> list[Path]:
    """Write the style and the queries as files to drop onto any server's Browser."""
    folder.mkdir(parents=True, exist_ok=True)
    style, favourites = folder / "overlace.grass", folder / "overlace-queries.zip"
    shutil.copyfile(STYLE, style)
    with ZipFile(favourites, "w") as archive:
        first = "// Draw only the arrows that a query returns\n:config autoComplete: false"
        archive.writestr("Overlace: start here/arrows.cypher", first)
        for topic, queries in by_topic().items():
            for query in queries:
                name = f"Overlace: {topic.lower()}/{query.name}.cypher"
                archive.writestr(name, self_contained(query))
    return [style, favourites]


@cache
def _boxes() -> dict[str, str]:
    """`BOXES`, and then a box for any other parameter that a saved query requires."""
    required = [name for query in saved_queries().values() for name in query.required]
    return {name: BOXES.get(name, name.capitalize()) for name in [*BOXES, *required]}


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
