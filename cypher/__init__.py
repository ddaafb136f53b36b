"""The schema, the saved queries and Browser's guide: the text files in this folder.

A saved query's file is Cypher under a header of comments:

    // The question that it answers?
    // Any remarks.
    // extra: conductance
    // $text: a required parameter, and what it means
    // $min_size = 6: an optional one, with its default as JSON
    {{ entity(needs="affiliations") }}
    MATCH (e)-[:AT_CONCEPT]->(c) ...

The `extra` columns are in every answer, but the command and the guide do not show them unasked.
What stands in double braces is a look-up from `lookups.cypher`, and the parameters in `COMMON` need
no line. `SavedQuery.text` has both written out, so users see only whole, plain Cypher.

A query may need kinds of analysis, `groups` (given, or affiliations), `links` (a one-mode network)
and `nodes` (the user's own, behind a pull); `a|b` needs either. The parameters in `NAMED` are
checked and reach the query as ids. A `$limit` of null reaches it as a number that cuts nothing.
"""

from __future__ import annotations

import json
import re
from collections.abc import Iterable
from dataclasses import dataclass
from functools import cache, cached_property
from pathlib import Path
from typing import TYPE_CHECKING, Any

if TYPE_CHECKING:
    from jinja2 import Environment

__all__ = [
    "FOLDER",
    "KINDS",
    "NAMED",
    "SavedQuery",
    "by_topic",
    "saved_queries",
    "schema_statements",
    "templates",
]

FOLDER = Path(__file__).parent
PARAMETER = re.compile(r"^// \$(\w+)(?: = (.+?))?: (.+)$", re.MULTILINE)
COMMON = {
    "network": "// $network: a stored network's name",
    "other_network": "// $other_network: the name of the network to compare it with",
    "entity": "// $entity: an entity's id or name",
    "other": "// $other: another entity's id or name",
    "group": "// $group: a group's id or name",
    "other_group": "// $other_group: another group's id or name",
    "own_nodes": "// $own_nodes = null: element ids by entity, filled in for a pull with no key",
    "limit": "// $limit = null: the most rows to give",
}
# The parameters that take an id or a name, and of what.
NAMED = {
    "entity": "entity",
    "other": "entity",
    "group": "group",
    "other_group": "group",
    "concept": "concept",
}
# The labels that each of those may have, with what messages call them. If groups of several kinds
# share a name, the first kind is meant.
KINDS = {
    "entity": {"NetworkEntity": "an entity"},
    "group": {
        "OverlappingCommunity": "a community",
        "AffiliationGroup": "an affiliation",
        "LevelGroup": "a region or a part",
        "DependenceCluster": "a cluster",
        "Graphlet": "a Graphlet",
        "TimelineGroup": "a timeline's group",
    },
    "concept": {"FormalConcept": "a concept"},
}
TOPICS = ("Communities", "One entity", "One group", "The whole network")  # these come first


@dataclass(frozen=True)
class SavedQuery:
    """A saved query. Its file is read when something else than its name is first asked for."""

    name: str

    @cached_property
    def text(self) -> str:
        """The whole Cypher, under a header that declares every parameter."""
        source = (FOLDER / "queries" / f"{self.name}.cypher").read_text(encoding="utf-8")
        lines = templates().from_string(source).render().splitlines()
        start = next(place for place, line in enumerate(lines) if not line.startswith("//"))
        header, body = lines[:start], "\n".join(lines[start:])
        used = set(re.findall(r"\$(\w+)", body))
        declared = {name: line for name, line in COMMON.items() if name in used}
        declared |= {found[1]: found[0] for found in map(PARAMETER.match, header) if found}
        limit_last = [declared[name] for name in sorted(declared, key=lambda name: name == "limit")]
        remarks = [line for line in header if not PARAMETER.match(line)]
        return "\n".join([*remarks, *limit_last, body, ""])

    @property
    def question(self) -> str:
        return self.text.partition("\n")[0].removeprefix("// ")

    @cached_property
    def needs(self) -> list[str]:
        return self._listed("needs")

    @property
    def extras(self) -> list[str]:
        return self._listed("extra")

    def _listed(self, heading: str) -> list[str]:
        return " ".join(re.findall(rf"^// {heading}: (.+)$", self.text, re.MULTILINE)).split()

    @cached_property
    def parameters(self) -> dict[str, str]:
        """Each one's meaning."""
        return {name: meaning for name, _, meaning in PARAMETER.findall(self.text)}

    @cached_property
    def defaults(self) -> dict[str, Any]:
        return {name: json.loads(value) for name, value, _ in PARAMETER.findall(self.text) if value}

    @property
    def required(self) -> list[str]:
        return [name for name in self.parameters if name not in self.defaults]

    def labels(self, parameter: str) -> list[str]:
        """The labels among which the query looks for what a parameter names."""
        return re.findall(rf"MATCH \(\w+:(\w+)\).* WHERE \(?\w+\.id = \${parameter}\b", self.text)

    @property
    def topic(self) -> str:
        """Its heading in the guide."""
        usual = ("affiliations", "groups", "links", "nodes")
        if kinds := [need for need in self.needs if need not in usual and "|" not in need]:
            return kinds[0].capitalize()
        if "network" not in self.parameters or "other_network" in self.parameters:
            return "Several networks"
        if "entity" in self.parameters:
            return "One entity"
        return "One group" if NAMED.keys() & self.parameters.keys() else "The whole network"


@cache
def templates() -> Environment:
    """This folder's files as Jinja templates, each of which may call the look-ups."""
    import jinja2

    environment = jinja2.Environment(
        loader=jinja2.FileSystemLoader(FOLDER),
        autoescape=jinja2.select_autoescape(["html"], default_for_string=False),
        undefined=jinja2.StrictUndefined,
        trim_blocks=True,
    )
    lookups = environment.get_template("lookups.cypher").make_module({"GROUPS": KINDS["group"]})
    environment.globals |= {name: value for name, value in vars(lookups).items() if callable(value)}
    return environment


@cache
def saved_queries() -> dict[str, SavedQuery]:
    return {path.stem: SavedQuery(path.stem) for path in sorted(FOLDER.glob("queries/*.cypher"))}


def by_topic(queries: Iterable[SavedQuery]) -> dict[str, list[SavedQuery]]:
    """The queries under their topics, with those in `TOPICS` first."""
    listed = list(queries)
    topics = {query.topic for query in listed}
    order = [*(topic for topic in TOPICS if topic in topics), *sorted(topics - set(TOPICS))]
    return {topic: [query for query in listed if query.topic == topic] for topic in order}


def schema_statements() -> dict[str, str]:
    """The statement that creates each index and constraint, by its name."""
    text = (FOLDER / "schema.cypher").read_text(encoding="utf-8")
    return {found[2]: found[1] for found in re.finditer(r"^(CREATE \w+ (\w+) .+);$", text, re.M)}
