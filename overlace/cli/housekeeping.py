"""The commands that list and drop what is stored."""

from __future__ import annotations

from typing import Annotated

import typer

import overlace as ol

from .app import Force, Name, command
from .output import Output


@command("list")
def list_networks() -> Output:
    """List the stored networks and their analyses."""
    with ol.connect() as db:
        table = db.list()
    shown = table.drop(columns="two_mode").dropna(axis=1, how="all")
    return Output(table, [shown if len(table) else "Nothing is stored yet. Try: overlace demo"])


@command()
def drop(
    name: Name,
    analysis: Annotated[
        str | None, typer.Option(metavar="KIND", help="Drop only this analysis.")
    ] = None,
    yes: Annotated[bool, typer.Option("--yes", "-y", help="Do not ask first.")] = False,
    force: Force = False,
) -> Output:
    """Delete a network with its analyses, or one analysis. Your own nodes stay."""
    what = f"the {analysis} of {name}" if analysis else name
    with ol.connect() as db:
        if not yes:
            others = [] if analysis else db.stored(name).analyses
            also = f" with its {', '.join(others)}" if others else ""
            typer.confirm(f"Drop {what}{also}?", abort=True, err=True)
        db.drop(name, analysis, force=force)
    return Output({"name": name, "dropped": analysis or "network"}, [f"Dropped {what}."])
