"""The command that opens Neo4j Browser."""

from __future__ import annotations

import overlace as ol

from .app import command
from .output import Output


@command()
def browse() -> Output:
    """Open Neo4j Browser on the local server, and show the password to type in."""
    import webbrowser

    address = ol.LocalServer().start()
    webbrowser.open(address.browser_url)
    data = {"url": address.browser_url, "user": "neo4j", "password": address.password}
    return Output(data, [f"{key:9} {value}" for key, value in data.items()])
