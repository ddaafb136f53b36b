"""The command that asks questions."""

from __future__ import annotations

import json
import re
from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Any

import typer
from typer import Option

import overlace as ol

from ..analytics._util.progress import log
from ..cypher import by_topic, saved_queries
from .app import command, key_values
from .output import Output

if TYPE_CHECKING:
    from pandas import DataFrame

TableFile = Annotated[
    Path | None, Option("-o", "--output", help="Save the table, as .csv or .parquet.")
]


@command()
def query(
    text: Annotated[
        str | None, typer.Argument(metavar="[NAME-OR-CYPHER]", help="A saved query, or Cypher.")
    ] = None,
    param: Annotated[
        list[str] | None, Option("-p", "--param", metavar="KEY=VALUE", help="A parameter.")
    ] = None,
    show: Annotated[
        bool, Option("--show", help="Print a saved query, ready to paste into Browser.")
    ] = False,
    output: TableFile = None,
) -> Output:
    """Answer a saved query or read-only Cypher; alone, list the saved queries."""
    values = key_values(param)
    if saved := saved_queries().get(text or ""):  # its required parameters are names, not numbers
        typed = dict(pair.split("=", 1) for pair in param or ())
        values |= {key: value for key, value in typed.items() if key not in saved.defaults}
    if show:
        if output or not text or len(text.split()) > 1:
            raise typer.BadParameter(
                "It takes a saved query's name, and no -o.", param_hint="--show"
            )
        return _as_text(text, values)
    if text is None:
        return _listing(output)
    with ol.connect() as db:
        table = _routes_as_text(db.query(text, values))
    if output or table.empty or not saved:
        return table_output(table, output)
    # Whoever sets an option, such as `among`, has asked for the columns that go with it.
    asked = (values.keys() & saved.defaults.keys()) - {"limit"}
    shown = table.drop(columns=[] if asked else saved.extras).dropna(axis="columns", how="all")
    return Output(table, [shown])


def table_output(table: DataFrame, output: Path | None) -> Output:
    if output:
        [path] = ol.export(table, output)
        return Output({"files": [path], "rows": len(table)}, [f"Wrote {path}"])
    if table.empty:
        log.info("There are no rows.")
    return Output(table, [table])


def _listing(output: Path | None) -> Output:
    import pandas as pd

    rows = [
        (saved.name, saved.question, list(saved.parameters))
        for queries in by_topic(saved_queries().values()).values()
        for saved in queries
    ]
    return table_output(pd.DataFrame(rows, columns=["name", "question", "parameters"]), output)


def _as_text(name: str, values: dict[str, Any]) -> Output:
    with ol.connect() as db:
        text = db.query_text(name, values)
    if settings := re.findall(r"^:param (\w+) => (.*);$", text, re.MULTILINE):
        log.info(
            "Browser shows a query's rows only if it runs alone, so run the :param lines first."
        )
    parameters = {key: json.loads(value) for key, value in settings}
    return Output({"name": name, "parameters": parameters, "text": text}, [text])


def _routes_as_text(table: DataFrame) -> DataFrame:
    for key, column in table.items():
        if column.dtype == object and any(isinstance(value, ol.Route) for value in column):
            table[key] = [str(value) if isinstance(value, ol.Route) else value for value in column]
    return table
