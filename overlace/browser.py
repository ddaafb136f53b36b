"""What Neo4j Browser shows of Overlace: a guide, a style, and queries that are ready to paste.

Anyone who can reach the server's port can read the guide without a password, so it holds nothing
that is stored, not even a network's name. After the login, Browser itself runs a query that sets
the guide's parameters. So the guide never falls behind the database, either.
"""

from __future__ import annotations

import json
import re
import shutil
from collections.abc import Mapping
from pathlib import Path
from typing import Any
from zipfile import ZipFile

from .cypher import FOLDER, NAMED, SavedQuery, by_topic, saved_queries

__all__ = ["STYLE", "examples_command", "guide", "pasteable", "write_files"]

STYLE = FOLDER / "style.grass"
FIRST = ("networks", "affiliations", "bridges", "groups_of", "draw_groups", "draw_hierarchy")
ROWS = 300  # a query's limit in Browser, which draws no more nodes than that


def _literal(value: Any) -> str:
    return json.dumps(value, ensure_ascii=False)


def _in_browser(values: Mapping[str, Any]) -> dict[str, Any]:
    return {
        key: ROWS if (key, value) == ("limit", None) else value for key, value in values.items()
    }


def pasteable(text: str, values: Mapping[str, Any]) -> str:
    """A query under the lines that set its parameters."""
    # Browser's shorter `:param {...}` would round large ids, and forget every other parameter.
    lines = [f":param {name} => {_literal(value)};" for name, value in _in_browser(values).items()]
    return "\n".join([*lines, "", text]).strip()


def _with_defaults(query: SavedQuery) -> str:
    """A query's remarks and Cypher, with the defaults in place of its optional parameters."""
    defaults = {name: _literal(value) for name, value in _in_browser(query.defaults).items()}
    text = re.sub(r"^// (needs:|\$\w+ =).*\n", "", query.text.partition("\n")[2], flags=re.M)
    return re.sub(r"\$(\w+)", lambda found: defaults.get(found[1], found[0]), text).rstrip()


def examples_command(network: str = '""') -> str:
    """Browser's command, on one line, that sets all parameters to examples from a network.

    `network` is Cypher for its name. Empty text stands for the network that was written last.
    """
    query = (FOLDER / "examples.cypher").read_text(encoding="utf-8").partition("\n")[2]
    names = re.findall(r" AS (\w+)", query.rpartition("\nRETURN")[2])
    body = " ".join(query.split()).replace("$network", network)
    return f":param [{{{', '.join(names)}}}] => {{{body}}}"


def guide() -> str:
    """The guide's HTML: a few questions to start with, and every saved query under its topic."""
    from jinja2 import Template

    before_name, _, after_name = examples_command("$network").partition("$network")
    template = Template((FOLDER / "guide.html").read_text(encoding="utf-8"), autoescape=True)
    return template.render(
        first=[saved_queries()[name] for name in FIRST],
        topics=by_topic(),
        text_of=_with_defaults,
        named=NAMED,
        before_name=before_name,
        after_name=after_name,
    )


def write_files(folder: Path) -> list[Path]:
    """Write the style and the queries as files to drop onto any server's Browser."""
    folder.mkdir(parents=True, exist_ok=True)
    style, favourites = folder / "overlace.grass", folder / "overlace-queries.zip"
    shutil.copyfile(STYLE, style)
    with ZipFile(favourites, "w") as archive:
        first = f"// Set the parameters to examples\n{examples_command()}"
        archive.writestr("Overlace: start here/examples.cypher", first)
        for topic, queries in by_topic().items():
            for query in queries:
                text = f"// {query.question}\n{_with_defaults(query)}"
                archive.writestr(f"Overlace: {topic.lower()}/{query.name}.cypher", text)
    return [style, favourites]
