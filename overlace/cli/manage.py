"""The commands that list, export and drop what is stored."""

from __future__ import annotations

from dataclasses import replace as with_fields
from pathlib import Path
from typing import Annotated

import typer

import overlace as ol

from ..analyses import KINDS
from .app import Force, Name, command
from .output import Output
from .sources import Input


@command("list")
def list_networks() -> Output:
    """List the stored networks and their analyses."""
    with ol.connect() as db:
        table = db.list()
    shown = table.drop(columns="two_mode").dropna(axis=1, how="all")
    view = [shown if len(table) else "Nothing is stored yet. Try: overlace demo"]
    if "left_over" in shown:
        view.append("Nodes are left over from unfinished writes or from deletions by hand.")
        view.append("To remove them: overlace drop NAME --leftovers")
    return Output(table, view)


@command()
def export(
    given: Input,
    output: Annotated[Path, typer.Option("-o", "--output", help="The file, or folder, to write.")],
    analysis: Annotated[
        str | None,
        typer.Option(metavar="KIND", help=f"{', '.join(KINDS)}, levels, lattice or hierarchy."),
    ] = None,
    format: Annotated[
        str | None, typer.Option(help="The output's; by default its extension. Or neo4j-admin.")
    ] = None,
    input_format: Annotated[
        str | None, typer.Option(help="File: its format, if the extension misleads.")
    ] = None,
    replace: Annotated[
        bool, typer.Option("--replace", help="Overwrite the files that go with the output.")
    ] = False,
) -> Output:
    """Write a network or one of its analyses to files for other tools."""
    with ol.connect() as db:
        source = with_fields(given, format=input_format).resolve(db)
        paths = db.export(source, output, analysis=analysis, format=format, replace=replace)
    if format == "neo4j-admin":
        arguments = paths[-1].read_text(encoding="utf-8").splitlines()
        return Output({"folder": output, "arguments": arguments}, [f"Wrote {output}"])
    return Output({"files": paths}, [f"Wrote {path}" for path in paths])


@command()
def drop(
    name: Name,
    analysis: Annotated[
        str | None, typer.Option(metavar="KIND", help="Drop only this analysis.")
    ] = None,
    archive: Annotated[bool, typer.Option("--archive", help="Drop only the archive.")] = False,
    history: Annotated[bool, typer.Option("--history", help="Drop only the history.")] = False,
    leftovers: Annotated[
        bool, typer.Option("--leftovers", help="Drop only what `list` shows as left over.")
    ] = False,
    yes: Annotated[bool, typer.Option("--yes", "-y", help="Do not ask first.")] = False,
    force: Force = False,
) -> Output:
    """Delete a network with its analyses, or only some of what it has. Your own nodes stay."""
    only = {"archive": archive, "history": history, "leftovers": leftovers}
    part = " and ".join(filter(None, [analysis, *(word for word in only if only[word])]))
    what = f"the {part} of {name}" if part else name
    with ol.connect() as db:
        if not yes:
            only_left_over = name not in db and name in db.list()["name"].tolist()
            others = [] if part or only_left_over else db.stored(name).analyses
            also = f" with its {', '.join(others)}" if others else ""
            typer.confirm(f"Drop {what}{also}?", abort=True, err=True)
        db.drop(name, analysis, **only, force=force)
    return Output({"name": name, "dropped": part or "network"}, [f"Dropped {what}."])
