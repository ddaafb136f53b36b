"""Ready pulls for a graph that the user does not know yet."""

import os
import re
import shlex
import subprocess
from collections.abc import Iterator, Mapping
from itertools import count, groupby, islice
from typing import Any

import pandas as pd

from ...analytics._util.checks import whole_number
from ...cypher import templates
from ..connection import Connection, quote
from .identity import USUAL_LABELS, constrained_keys
from .survey import SAMPLE, Graph, Survey

COLUMNS = ["name", "description", "entities", "rows", "query", "options", "command"]
KEY_SAMPLE = 200  # nodes of each label whose property keys are read
# The end of a label that stands for people.
PEOPLE = re.compile(
    "(person|people|individual|user|customer|client|member|employee|author|actor|director|student"
    "|patient|player|character|suspect|researcher|contact)s?$",
    re.IGNORECASE,
)


def _surveys(graph: Graph) -> Iterator[Survey]:
    """The labels whose nodes are tied: people first, and then those with most relationships."""
    labels = [label for label in graph.steps if label.isprintable()]
    sizes = graph.counts(f"(:{quote(label)}){way}()" for label in labels for way in ("-->", "<--"))
    size = {label: sizes[2 * at] + sizes[2 * at + 1] for at, label in enumerate(labels)}
    links = set()  # the labels, such as Payment, that are links between other nodes
    for label in sorted(labels, key=lambda label: (not PEOPLE.search(label), -size[label])):
        if label not in links and (survey := graph.survey(label)).ties:
            links |= {tie.name for tie in survey.ties if tie.how == "linked through"}
            yield survey


def _description(survey: Survey) -> str:
    """Such as: Client linked by PAID; sharing Phone (HAS_PHONE)."""
    clauses = []
    for how, ties in groupby(survey.ties, key=lambda tie: tie.how):
        names = [t.name if how == "linked by" else f"{t.name} ({', '.join(t.types)})" for t in ties]
        clauses.append(f"{how} {', '.join(names)}")
    return "".join(filter(str.isprintable, f"{survey.label} {'; '.join(clauses)}"))


def _naming_options(connection: Connection, label: str, key: str | None) -> dict[str, Any]:
    """A pull's `key` and `label`, where the defaults would be worse. No value is read."""
    [(naming, has_id, _)] = connection.rows(
        f"""MATCH (x:{quote(label)}) WITH x LIMIT {KEY_SAMPLE}
        RETURN coalesce({templates().get_template("naming_keys.cypher").render()}, []) AS naming,
            'id' IN keys(x) AS has_id, count(*) AS nodes ORDER BY nodes DESC, naming LIMIT 1"""
    )
    options: dict[str, Any] = {}
    if key:
        options["key"] = key
    elif "name" in naming and len(naming) > 1 and not has_id:
        # First names that happen to differ today would become the ids, and pass to a namesake.
        options["key"] = False
    if not set(naming) <= {"id", *USUAL_LABELS}:
        options["label"] = naming
    return options


def _has_weights(connection: Connection, survey: Survey) -> bool:
    """Whether some links have a `weight`, and it is always a number."""
    if not survey.may_link:
        return False
    types = "|".join(map(quote, sorted(survey.may_link)))
    [(are_numbers,)] = connection.rows(
        f"""MATCH (:{quote(survey.label)})-[r:{types}]->() WITH r LIMIT {SAMPLE}
        WITH r WHERE r.weight IS NOT NULL RETURN collect(DISTINCT r.weight IS :: INTEGER | FLOAT)"""
    )
    return bool(are_numbers == [True])


def _free_name(label: str, query: str, taken: Mapping[str, str | None]) -> str:
    """A name that is free, or under which this very query is stored."""
    stem = "_".join(re.findall(r"[^\W_]+", label.lower()))[:50] or "pulled"
    names = (stem if number == 1 else f"{stem}_{number}" for number in count(1))
    return next(name for name in names if taken.get(name, query) == query)


def _command(options: Mapping[str, Any]) -> str:
    words = ["overlace", "analyze"]
    for option, value in options.items():
        for text in value if isinstance(value, list) else [value or "none"]:
            words += ["--from" if option == "server" else f"--{option}", text]
    return subprocess.list2cmdline(words) if os.name == "nt" else shlex.join(words)


def suggest_pulls(
    connection: Connection,
    stored: Mapping[str, str | None],
    server: str | None = None,
    limit: int | None = None,
) -> pd.DataFrame:
    """The table of `Database.suggest`.

    `stored` has the query, if any, of each stored network, and `server` is the address of
    `connection` if that is not where networks are stored.
    """
    if limit is not None:
        limit = whole_number("limit", limit)
    connection, taken, rows = connection.for_users_query(), dict(stored), []
    graph, keys = Graph(connection), constrained_keys(connection)
    for survey in islice(_surveys(graph), limit):
        label = survey.label
        choices: dict[str, Any] = {"entities": label}
        if survey.too_large:
            if not (via := survey.types_that_fit()):
                continue
            survey, choices["via"] = graph.survey(label, via), via
        if _has_weights(connection, survey):
            choices["weight"] = "weight"
        query, options = survey.query(choices.get("weight")), {"server": server} if server else {}
        options |= _naming_options(connection, label, keys.get(label))
        name = _free_name(label, query, taken)
        taken[name] = query
        [entities] = graph.counts([f"(:{quote(label)})"])
        command = _command({**choices, **options, "name": name})
        rows.append([name, _description(survey), entities, survey.size, query, options, command])
    return pd.DataFrame(rows, columns=COLUMNS)
