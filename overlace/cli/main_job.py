"""The commands that bring a network in and keep it current: demo, load, refresh and so on."""

from __future__ import annotations

from pathlib import Path
from typing import TYPE_CHECKING, Annotated

from typer import Argument, Option

import overlace as ol

from ..analyses import DEMO
from .app import Force, Json, Name, Replace, chosen, command
from .findings import outcome
from .methods import run_main_job
from .output import Output
from .query import TableFile, table_output
from .sources import Attach, GroupKey, Input, Key, Saving, WriteBack

if TYPE_CHECKING:
    from pandas import DataFrame


@command()
def demo(replace: Replace = False, as_json: Json = False) -> Output:
    """Analyse a bundled co-authorship network, stored as `netscience`."""
    with ol.connect() as db:
        return run_main_job(
            db, Input(origin=str(DEMO), largest_component=True), Saving(replace=replace), as_json
        )


@command()
def suggest(
    server: Annotated[
        str | None, Option("--from", metavar="URI", help="Look at this other server.")
    ] = None,
    limit: Annotated[int, Option(min=1, help="The most commands to print.")] = 10,
) -> Output:
    """Look at your own graph in Neo4j, and print commands that analyse it, best first."""
    with ol.connect() as db:
        table = db.suggest(server=server, limit=limit)
    commands = [
        f"# {row.description}: {row.entities:,} nodes, {row.rows:,} relationships\n{row.command}"
        for row in table.itertuples()
    ]
    nothing = (
        "This database has no label of your own whose nodes are linked, or share a neighbour.\n"
        "For a graph on another server, set NEO4J_URI or give --from URI."
    )
    return Output(table, ["\n\n".join(commands) or nothing])


@command()
def load(given: Input, saving: Saving) -> Output:
    """Store a network from a file, or from your graph with --entities or --cypher."""
    with ol.connect() as db:
        source, how = saving.arguments(db, given)
        written = db.save(ol.Copy(source) if isinstance(source, str) else source, **how)
    return _summarise(written, report=vars(written.network.report))


@command()
def refresh(
    name: Name,
    key: Key = None,
    group_key: GroupKey = None,
    cypher: Annotated[str | None, Option(help="Pull with this query from now on.")] = None,
    attach: Attach = None,
    write_back: WriteBack = None,
    force: Force = False,
) -> Output:
    """Pull a network again, repeat its analyses, and say what has changed."""
    given = chosen(key=key, group_key=group_key)
    keys = {option: False if value == "none" else value for option, value in given.items()}
    with ol.connect() as db:
        written = db.refresh(
            name, query=cypher, attach=attach, write_back=write_back, force=force, **keys
        )
    return _summarise(written)


@command()
def changes(
    name: Name,
    since: Annotated[
        str | None, Option(metavar="DATE", help="Leave out earlier events, as in 2027-01-31.")
    ] = None,
    output: TableFile = None,
) -> Output:
    """List what each refresh or replacement changed, newest first."""
    with ol.connect() as db:
        table = db.changes(name, since)
    return _listed(table, output, ["kind", "event", "watched", "change"])


@command()
def archive(name: Name, output: TableFile = None) -> Output:
    """List the annotations that have no node any more."""
    with ol.connect() as db:
        table = db.archive(name)
    return _listed(table, output, ["was", "id", "name", "annotations", "reason"])


@command()
def restore(
    name: Name,
    archived: Annotated[str, Argument(help="An id or a name that `archive` shows.")],
    to: Annotated[str, Argument(help="The id or name of the entity or group that is to have it.")],
) -> Output:
    """Put the annotations of an archived node on an entity or a group."""
    with ol.connect() as db:
        db.restore(name, archived, to)
    return Output(
        {"name": name, "restored": archived, "to": to}, [f"{to} has what {archived} had."]
    )


def _listed(table: DataFrame, output: Path | None, shown: list[str]) -> Output:
    listed = table_output(table, output)
    if output:
        return listed
    dates = [str(date)[:16].replace("T", " ") for date in table["date"]]
    return Output(table, [table.assign(date=dates)[["date", *shown]]])


def _summarise(written: ol.WriteSummary, **data: object) -> Output:
    heading, stored = f"{written.name}: {written.network.size_in_words}.", outcome(written)
    return Output({**stored.data, **data}, [heading, *stored.view])
