"""The pages that the local server serves at /browser/: Neo4j Browser, with our guide and style."""

from __future__ import annotations

import shutil
from pathlib import Path
from zipfile import ZipFile

from .. import browser
from .jars import Jar
from .settings import HOST

__all__ = ["browser_settings", "publish", "unpack"]

GUIDE, STYLE = "overlace.html", "overlace.grass"


def unpack(jars: list[Jar], library: Path, folder: Path) -> None:
    """Put Browser and our files in a folder for the class path, since Neo4j serves just one."""
    jar = next(jar for jar in jars if jar.artifact == "neo4j-browser")
    unpacked = folder / f"{jar.sha256}.unpacked"
    if not unpacked.exists():
        shutil.rmtree(folder, ignore_errors=True)  # another version, or half of this one
        with ZipFile(library / jar.filename) as archive:
            archive.extractall(folder, [n for n in archive.namelist() if n.startswith("browser/")])
        unpacked.touch()
    publish(folder)


def publish(folder: Path) -> None:
    """Write this version's guide and style. A running server picks them up."""
    pages = folder / "browser"
    pages.mkdir(parents=True, exist_ok=True)
    (pages / GUIDE).write_text(browser.guide(), encoding="utf-8")
    shutil.copyfile(browser.STYLE, pages / STYLE)


def browser_settings(http_port: int) -> dict[str, str]:
    """The settings by which Browser takes up the style, examples and guide after the login."""
    pages = f"http://{HOST}:{http_port}/browser"
    examples = browser.examples_command().removeprefix(":")
    return {
        "browser.remote_content_hostname_whitelist": HOST,
        "browser.post_connect_cmd": f"style {pages}/{STYLE}; {examples}; guide {pages}/{GUIDE}",
    }
