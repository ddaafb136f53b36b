"""The commands that start and stop the local server, and open its Browser."""

from __future__ import annotations

import os
from pathlib import Path
from typing import Annotated

from typer import Option

import overlace as ol

from ..analytics._util.progress import log
from .app import app, command, new_app
from .output import Output

server = new_app(help="Start, stop or look at the Neo4j server that Overlace runs for you.")
app.add_typer(server, name="server")


@command()
def browse(
    output: Annotated[
        Path | None,
        Option("-o", "--output", help="Only write the style and the queries, to this folder."),
    ] = None,
    no_open: Annotated[
        bool, Option("--no-open", help="Print the address without opening it.")
    ] = False,
) -> Output:
    """Open Neo4j Browser with a guide to the results, and show the password to type in.

    With NEO4J_URI set, write the style and the saved queries to ./overlace-browser instead, as
    files to drop onto that server's Browser.
    """
    if output or os.environ.get("NEO4J_URI"):
        return _files(output or Path("overlace-browser"))
    import webbrowser

    local = ol.LocalServer()
    address = local.start()
    with ol.connect(local) as db:
        db.prepare()  # the guide may be that of an older Overlace
    if not no_open:
        webbrowser.open(address.browser_url)
    data = {"url": address.browser_url, "user": "neo4j", "password": address.password}
    return Output(data, [f"{key:9} {value}" for key, value in data.items()])


def _files(folder: Path) -> Output:
    from ..browser import write_files

    style, queries = files = write_files(folder.expanduser())
    view = [
        "Log in to your server's Neo4j Browser, and drop each file onto its window:",
        f"  {style} gives captions and colours",
        f"  {queries} adds the saved queries to Favorites; run 'Overlace: start here' first",
    ]
    return Output({"files": files}, view)


def _status(local: ol.LocalServer) -> Output:
    if os.environ.get("NEO4J_URI"):
        log.info("NEO4J_URI is set, so other commands use that server and not this one.")
    process = local.process()
    data = {"running": bool(process), "version": local.version, "home": local.home}
    if not process:
        return Output(data, [f"Neo4j {local.version} is stopped. Its home is {local.home}"])
    address = local.address()
    where = {"uri": address.uri, "browser": address.browser_url, "pid": process.pid}
    where |= {"password_file": local.password_file, "log": local.log_file}
    lines = [f"  {key.replace('_', ' '):14} {value}" for key, value in where.items()]
    return Output({**data, **where}, [f"Neo4j {local.version} is running.", *lines])


@command(of=server)
def start() -> Output:
    """Start the server, downloading it the first time."""
    local = ol.LocalServer()
    with ol.connect(local) as db:
        db.prepare()
    return _status(local)


@command(of=server)
def stop() -> Output:
    """Stop the server. Its data stays."""
    stopped = ol.LocalServer().stop()
    text = "Stopped Neo4j." if stopped else "Neo4j was not running."
    return Output({"running": False, "stopped": stopped}, [text])


@command(of=server)
def status() -> Output:
    """Say whether the server is running, and where."""
    return _status(ol.LocalServer())
