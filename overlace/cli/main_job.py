"""The commands that bring a network in and keep it current: demo, load, refresh and changes."""

from __future__ import annotations

from pathlib import Path
from typing import Annotated

from typer import Option

import overlace as ol

from .app import Force, Json, Name, Replace, chosen, command
from .findings import outcome
from .methods import run_main_job
from .options.sources import Attach, GroupKey, Input, Key, Saving, WriteBack
from .output import Output
from .query import TableFile, table_output

DEMO = Path(__file__).parent.parent / "data" / "netscience.gml"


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
    from ..store.pull.suggest import as_script

    with ol.connect() as db:
        table = db.suggest(server=server, limit=limit)
    return Output(table, [as_script(table)])


@command()
def load(given: Input, saving: Saving) -> Output:
    """Store a network from a file, or from your graph with --cypher."""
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
    keys = {o: v != "none" and v for o, v in chosen(key=key, group_key=group_key).items()}
    with ol.connect() as db:
        written = db.refresh(
            name, query=cypher, attach=attach, write_back=write_back, force=force, **keys
        )
    return _summarise(written)


@command()
def changes(name: Name, output: TableFile = None) -> Output:
    """List what the last refresh or replacement changed."""
    with ol.connect() as db:
        table = db.changes(name)
    listed = table_output(table, output)
    return listed if output else Output(table, [table[["kind", "event", "change"]]])


def _summarise(written: ol.WriteSummary, **data: object) -> Output:
    stored = outcome(written)
    heading = f"{written.name}: {written.network.size_in_words}."
    return Output({**stored.data, **data}, [heading, *stored.view])
