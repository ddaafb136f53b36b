"""What `Database.export` writes for each choice of analysis and format."""

import re
from collections.abc import Callable, Sequence
from dataclasses import replace as with_fields
from functools import partial
from pathlib import Path
from typing import Any

from .analyses import kind_named, missing
from .analyses.network import read_results
from .analytics._util.progress import log
from .analytics.core.two_mode import AnyNetwork, TwoModeNetwork
from .loaders.export import export
from .store.catalog import StoredNetwork
from .store.connection import Connection
from .store.pull.source import Source, encode_source
from .store.read import Reader, read_network
from .store.schema import NETWORK
from .store.tables import Part
from .store.write.bulk_import import Notes, export_for_importer, read_notes

IMPORTER = "neo4j-admin"


def export_to(
    read: Callable[[str, Callable[[Connection, StoredNetwork], Any]], Any],
    result: Callable[[Any, str], Any],
    source: str | AnyNetwork,
    path: Path,
    analysis: str | None,
    format: str | None,
    replace: bool,
) -> list[Path]:
    """`read` applies a function to a stored network, and `result` is a database's method."""
    if format == IMPORTER and isinstance(source, str):
        return _for_importer(source, path, *read(source, partial(_stored_parts, analysis)))
    if format == IMPORTER and not isinstance(source, str):
        kinds = [kind_named(analysis)] if analysis else []
        parts = [encode_source(Source(source)), *(it.encode(it.compute(source)) for it in kinds)]
        name = source.name or (source.report.files[0].stem if source.report.files else path.name)
        return _for_importer(name, path, parts, None)
    options: dict[str, Any] = {"format": format, "replace": replace}
    if not isinstance(source, str):
        options["protect"] = source.report.files
    if analysis == "hierarchy":
        return export(result(source, "affiliations"), path, hierarchy=True, **options)
    if analysis == "levels":
        return export(result(source, "communities").levels, path, **options)
    if analysis:
        found = result(source, analysis)
        if type(found) is TwoModeNetwork:  # its own groups were asked for, and not its attributes
            found = with_fields(found, attributes=found.attributes.filter(["name"]))
        return export(found, path, **options)
    if not isinstance(source, str):
        return export(source, path, **options)
    is_graph = (format or path.name.removesuffix(".gz").rpartition(".")[2]).lower() == "graphml"
    results = read(source, lambda on, it: read_results(on, it, it.analyses if is_graph else ()))
    return export(results[NETWORK], path, results=results, **options)


def _stored_parts(
    analysis: str | None, connection: Connection, stored: StoredNetwork
) -> tuple[list[Part], Notes]:
    """A stored network with one analysis or all, and apart from those, what analysts added."""
    kinds = [kind_named(name) for name in ([analysis] if analysis else stored.analyses)]
    if analysis and analysis not in stored.parts:
        raise missing(stored.name, analysis)
    network = read_network(connection, stored)
    parts, readers = [encode_source(Source(network))], [Reader(connection, stored, stored.network)]
    for kind in kinds:
        readers.append(Reader(connection, stored, stored.parts[kind.name]))
        parts.append(kind.encode(kind.restore(readers[-1], network)))
    return parts, read_notes(readers, parts)


def _for_importer(
    name: str, folder: Path, parts: Sequence[Part], notes: Notes | None
) -> list[Path]:
    files = export_for_importer(name, parts, folder, notes)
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
