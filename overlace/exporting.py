"""What `Database.export` writes for each choice of analysis and format."""

from __future__ import annotations

import re
from collections.abc import Callable
from pathlib import Path
from typing import Any

from .analyses import kind_named
from .analytics._util.progress import log
from .analytics.core.two_mode import AnyNetwork
from .loaders.export import export
from .store.pull.source import Source, encode_source
from .store.schema import NETWORK
from .store.write.bulk_import import export_for_importer

__all__ = ["IMPORTER", "export_source"]

IMPORTER = "neo4j-admin"


def export_source(
    read_all: Callable[..., dict[str, Any]],
    read_one: Callable[[Any, str], Any],
    source: str | AnyNetwork,
    path: Path,
    analysis: str | None,
    format: str | None,
    replace: bool,
) -> list[Path]:
    """`read_all` and `read_one` are a database's `results` and `result`."""
    if format == IMPORTER:
        if isinstance(source, str):
            return _for_importer(source, read_all(source, *filter(None, [analysis])), path)
        results = {analysis: kind_named(analysis).compute(source)} if analysis else {}
        name = source.name or (source.report.files[0].stem if source.report.files else path.name)
        return _for_importer(name, {NETWORK: source, **results}, path)
    options: dict[str, Any] = {"format": format, "replace": replace}
    if not isinstance(source, str):
        options["protect"] = source.report.files
    if analysis == "hierarchy":
        return export(read_one(source, "affiliations"), path, hierarchy=True, **options)
    if analysis == "levels":
        return export(read_one(source, "communities").levels, path, **options)
    if analysis:
        return export(read_one(source, analysis), path, **options)
    if not isinstance(source, str):
        return export(source, path, **options)
    if (format or path.name.removesuffix(".gz").rpartition(".")[2]).lower() != "graphml":
        return export(read_all(source, NETWORK)[NETWORK], path, **options)
    results = read_all(source)
    return export(results[NETWORK], path, results=results, **options)


def _for_importer(name: str, results: dict[str, Any], folder: Path) -> list[Path]:
    parts = [encode_source(Source(results[NETWORK]))]
    parts += [kind_named(kind).encode(results[kind]) for kind in results if kind != NETWORK]
    files = export_for_importer(name, parts, folder)
    # The importer replaces a whole database, so the advice must never name one that is in use.
    database = f"overlace-{re.sub('[^a-z0-9]+', '', name.lower())[:30]}-{parts[0].run}"
    log.info(
        f"To import these into a new database, run this in {folder}:\n"
        f"  neo4j-admin database import full {database} @import.args\n"
        f"Then open it with CREATE DATABASE `{database}`, or on a new Community server by "
        f"initial.dbms.default_database={database}. To add to a database that holds anything, "
        "use `overlace load`, since the importer can only replace it."
    )
    return files
