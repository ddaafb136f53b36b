"""One HTML page about a stored network, for someone who has no database."""

from __future__ import annotations

import base64
import hashlib
from concurrent.futures import ThreadPoolExecutor
from importlib import resources
from pathlib import Path
from typing import TYPE_CHECKING, Any

import jinja2

from .. import __version__
from ..analytics.errors import InputError
from ..analytics.progress import progress
from ..store.catalog import Stored
from .explorer import explorer_of, packed
from .sections import sections_of
from .tables import Table, entity_queries, read_tables

if TYPE_CHECKING:
    from ..database import Database

__all__ = ["write_report"]


def write_report(db: Database, name: str, path: str | Path) -> Path:
    """Write the findings, pictures and tables of every stored analysis of a network.

    The page needs no server and makes no request. All that it shows is from one moment.
    """
    path = Path(path)
    if path.suffix.lower() not in (".html", ".htm"):
        raise InputError(f"A report is saved as .html, and {str(path)!r} is not that.")
    if not path.parent.is_dir():
        raise InputError(f"There is no folder {str(path.parent)!r} to save the report in.")

    def read(_: object, stored: Stored) -> tuple[Stored, dict[str, Any], dict[str, Table]]:
        with ThreadPoolExecutor(1) as pool:  # Neo4j sorts for the tables while we read the rest
            answers = pool.submit(read_tables, db, stored)
            return stored, db.results(name), answers.result()

    stored, results, answers = db.reading(name, read)
    with progress("Drawing"):
        parts = sections_of(results, answers)
    shown = [table for part in parts for table in part.tables]
    script = _text("report.js")
    environment = jinja2.Environment(
        autoescape=True, undefined=jinja2.StrictUndefined, trim_blocks=True, lstrip_blocks=True
    )
    page = environment.from_string(_text("report.html")).render(
        name=name,
        version=__version__,
        created=max(part.properties["created"] for part in stored.parts.values()).iso_format()[:10],
        sections=parts,
        tables=packed({table.key: table.data() for table in shown}),
        explorer=explorer_of(results),
        entity_queries=entity_queries(stored),
        style=_text("report.css"),
        script=script,
        script_hash=base64.b64encode(hashlib.sha256(script.encode()).digest()).decode(),
    )
    path.write_bytes(page.encode())
    return path


def _text(name: str) -> str:
    return resources.files(__name__).joinpath(name).read_text(encoding="utf-8")
