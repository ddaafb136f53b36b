"""The command that asks questions."""

from __future__ import annotations

from typing import Annotated

import typer

import overlace as ol

from ..cypher import saved_queries
from .app import command, key_values
from .output import Output


@command()
def query(
    text: Annotated[
        str | None, typer.Argument(metavar="[NAME-OR-CYPHER]", help="A saved query, or Cypher.")
    ] = None,
    param: Annotated[
        list[str] | None, typer.Option("-p", "--param", metavar="KEY=VALUE", help="A parameter.")
    ] = None,
) -> Output:
    """Answer a saved query or read-only Cypher; alone, list the saved queries."""
    if text is None:
        import pandas as pd

        rows = [(q.name, q.question, list(q.parameters)) for q in saved_queries().values()]
        listing = pd.DataFrame(rows, columns=["name", "question", "parameters"])
        return Output(listing, [listing])
    values = key_values(param)
    if saved := saved_queries().get(text):  # its required parameters are names, even if numerals
        typed = dict(pair.split("=", 1) for pair in param or ())
        values |= {key: value for key, value in typed.items() if key not in saved.defaults}
    with ol.connect() as db:
        table = db.query(text, values)
    return Output(table, [table])
