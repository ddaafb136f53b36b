"""The writer's tables as files for Neo4j's offline importer, with what analysts added to them."""

from __future__ import annotations

import re
import tempfile
from collections import defaultdict
from collections.abc import Iterator, Mapping, Sequence
from datetime import date, datetime
from pathlib import Path
from typing import Any, NamedTuple

import numpy as np
import pandas as pd
import pyarrow as pa
import pyarrow.compute as pc
from pyarrow import csv

from ...analytics._util.plain import plain
from ...analytics.core.errors import InputError
from ..catalog import owner_properties
from ..checksums import NAME_CHECK, added_properties, added_to
from ..read import Reader
from ..schema import NODES, RELATIONSHIPS
from ..tables import Nodes, Part, Relationships
from ..values import is_list, iso_text, temporal_type

__all__ = ["NotImportable", "Notes", "export_for_importer", "read_notes", "write_import_files"]

LIST_SEPARATOR = "\x1f"
TYPES = {bool: "boolean", int: "long", float: "double", str: "string"}
OWN_RELATIONSHIPS = """
MATCH (a:Overlace)-[r]->(b:Overlace)
WHERE a.run IN $runs AND b.run IN $runs AND NOT type(r) IN $ours
RETURN [label IN labels(a) WHERE label IN $labels][0], a.id,
       [label IN labels(b) WHERE label IN $labels][0], b.id, type(r), properties(r)
"""


class NotImportable(InputError):
    """CSV cannot carry a column exactly."""

    def __init__(self, key: str, why: str) -> None:
        super().__init__(f"Neo4j's importer cannot take {key!r}: {why}. Use `overlace load`.")


def _column(key: str, values: pd.Series) -> tuple[str, pa.Array]:
    """A column's header and its values."""
    if key == ":LABEL":
        return key, pc.binary_join(pa.array(values, from_pandas=True), LIST_SEPARATOR)
    if not re.fullmatch(r"\w+([ .-]\w+)*", key):
        raise NotImportable(key, "its name holds punctuation")
    if type_ := temporal_type(values.dtype):
        if is_list(values.dtype):
            lists = pa.array(iso_text(values), pa.list_(pa.string()))
            return f"{key}:{type_}[]", pc.binary_join(lists, LIST_SEPARATOR)
        return f"{key}:{type_}", pa.array(iso_text(values))
    if values.dtype != object:
        kind = {"b": bool, "i": int, "f": float}.get(values.dtype.kind, str)
        if kind is float and np.isinf(values.to_numpy(float, na_value=0)).any():
            raise NotImportable(key, "it holds an infinite number")
        return f"{key}:{TYPES[kind]}", pa.array(values.astype(float) if kind is float else values)
    present = values.dropna().tolist()
    lists = bool(present) and all(isinstance(value, list) and value for value in present)
    items = [item for value in present for item in value] if lists else present
    kinds = set(map(type, items)) or {str}
    if kinds in ({date}, {datetime}) and not lists:  # as in an analyst's note
        zoned = "datetime" if getattr(items[0], "tzinfo", None) else "localdatetime"
        text = pa.array(values.map(lambda it: it.isoformat(), na_action="ignore"), from_pandas=True)
        return f"{key}:{'date' if kinds == {date} else zoned}", text
    if len(kinds) > 1 or not kinds <= set(TYPES):
        raise NotImportable(key, "its values are not all text, or all numbers")
    kind = kinds.pop()
    if kind is float and not np.isfinite(items).all():
        raise NotImportable(key, "it holds a number that is not finite")
    if not lists:
        return f"{key}:{TYPES[kind]}", pa.array(values, from_pandas=True)
    if kind is str and any(LIST_SEPARATOR in item or not item for item in items):
        raise NotImportable(key, "a list holds empty text or a control character")
    text = pa.array(values, from_pandas=True).cast(pa.list_(pa.string()))
    return f"{key}:{TYPES[kind]}[]", pc.binary_join(text, LIST_SEPARATOR)


class _Files:
    def __init__(self, folder: Path) -> None:
        self.folder = folder
        self.arguments = ["--id-type=actual", "--array-delimiter=U+001F"]
        self.n_nodes = 0

    def nodes(self, label: str, properties: pd.DataFrame) -> int:
        """Write a table of nodes. Returns the number of its first."""
        first, self.n_nodes = self.n_nodes, self.n_nodes + len(properties)
        numbers = {":ID": np.arange(first, self.n_nodes)}
        self._write(f"--nodes=Overlace:{label}", label, numbers, properties)
        return first

    def relationships(self, type_: str, starts: Any, ends: Any, properties: pd.DataFrame) -> None:
        numbers = {":START_ID": starts, ":END_ID": ends}
        self._write(f"--relationships={type_}", type_, numbers, properties)

    def _write(self, option: str, stem: str, numbers: dict[str, Any], frame: pd.DataFrame) -> None:
        table = pa.table(numbers | dict(_column(key, frame[key]) for key in frame))
        if not len(table):
            return
        filename = f"{len(list(self.folder.glob('*.csv'))):02}-{stem}.csv"
        csv.write_csv(table, self.folder / filename)
        self.arguments.append(f"{option}=./{filename}")  # calendar releases want a folder
        texts = (table[header] for header in table.column_names if ":string" in header)
        # Allowing line breaks in values slows the importer, so it is done only if need be.
        breaks = any(
            pc.any(pc.match_substring_regex(text, "[\r\n]")).as_py()
            for text in texts
            if text.null_count < len(text)
        )
        if breaks and "--multiline-fields=true" not in self.arguments:
            self.arguments.insert(0, "--multiline-fields=true")


def _with_notes(table: Nodes | Relationships, notes: Notes | None) -> pd.DataFrame:
    """A table's properties, under whatever analysts added to its rows."""
    properties, rows = table.stored, notes.rows.get(table, {}) if notes else {}
    for key in {key for added in rows.values() for key in added}:
        cells = properties[key].tolist() if key in properties else [None] * len(table)
        cells = [rows[at].get(key, cell) if at in rows else cell for at, cell in enumerate(cells)]
        properties = properties.assign(**{key: pd.Series(cells, properties.index, object)})
    return properties


def write_import_files(
    name: str, parts: Sequence[Part], folder: Path, notes: Notes | None = None
) -> list[str]:
    """Write a network's parts, its own first. Returns the importer's arguments for `folder`."""
    files = _Files(folder)
    firsts = {}
    for part in parts:
        for nodes in part.nodes:
            properties = _with_notes(nodes, notes).assign(network=name, run=part.run)
            firsts[nodes.label] = files.nodes(nodes.label, properties)
    for part in parts:
        for table in part.relationships:
            properties = _with_notes(table, notes)
            if part.carries_run(table):
                properties = properties.assign(run=part.run)
            ends = table.starts + firsts[table.start], table.ends + firsts[table.end]
            files.relationships(table.type, *ends, properties)
    for table in notes.relationships if notes else ():
        if not re.fullmatch(r"\w+", table.type):
            raise NotImportable(table.type, "its name holds punctuation")
        ends = table.starts + firsts[table.start], table.ends + firsts[table.end]
        files.relationships(table.type, *ends, _with_notes(table, notes))
    own = owner_properties(name, parts[0]) | {"runs": [part.run for part in parts]}
    network = files.nodes("OverlaceNetwork", pd.DataFrame([own]))
    for part in parts[1:]:
        analysis = files.nodes("OverlaceAnalysis", pd.DataFrame([owner_properties(name, part)]))
        files.relationships("ANALYSIS_OF", [analysis], [network], pd.DataFrame())
    return files.arguments


def export_for_importer(
    name: str, parts: Sequence[Part], folder: Path, notes: Notes | None = None
) -> list[Path]:
    """Write a network's parts into a folder that is new or empty, with the file `import.args`."""
    if folder.exists() and (not folder.is_dir() or any(folder.iterdir())):
        raise InputError(f"{folder} is in use. Name a new or empty folder.")
    folder.mkdir(parents=True, exist_ok=True)
    with tempfile.TemporaryDirectory(dir=folder) as scratch:
        arguments = write_import_files(name, parts, Path(scratch), notes)
        files = [path.rename(folder / path.name) for path in sorted(Path(scratch).iterdir())]
    (folder / "import.args").write_text("\n".join(arguments) + "\n", encoding="utf-8")
    return [*files, folder / "import.args"]


class Notes(NamedTuple):
    """`rows` has, for each table, the properties to set on some of its rows, by their position."""

    rows: Mapping[Nodes | Relationships, Mapping[int, dict[str, Any]]]
    relationships: Sequence[Relationships]  # that analysts made between the nodes


def read_notes(readers: Sequence[Reader], parts: Sequence[Part]) -> Notes:
    """The notes on stored parts, placed in `parts`, which are the same ones encoded afresh."""
    ids = {it.label: pd.Index(it.properties["id"], object) for part in parts for it in part.nodes}
    rows: dict[Nodes | Relationships, dict[int, dict[str, Any]]] = {}
    for reader, part in zip(readers, parts, strict=True):
        for nodes in (it for it in part.nodes if it.label in reader.part.labels):
            rows[nodes] = dict(_on_nodes(reader, nodes.label, ids[nodes.label]))
        for table in part.relationships:
            rows[table] = dict(_on_relationships(reader, table, ids))
    parameters = {"runs": [reader.part.run for reader in readers], "labels": list(NODES)}
    made = defaultdict(list)
    for start, a, end, b, type_, properties in readers[0].connection.rows(
        OWN_RELATIONSHIPS, {**parameters, "ours": list(RELATIONSHIPS)}
    ):
        if start in ids and end in ids:
            made[type_, start, end].append((ids[start].get_loc(a), ids[end].get_loc(b), properties))
    relationships = []
    for pattern, found in made.items():
        steps = pd.DataFrame(found, columns=["start", "end", "properties"])
        relationships.append(Relationships(*pattern, *steps[["start", "end"]].to_numpy().T))
        rows[relationships[-1]] = dict(enumerate(plain(steps["properties"])))
    return Notes(rows, relationships)


def _on_nodes(reader: Reader, label: str, ids: pd.Index) -> Iterator[tuple[int, dict[str, Any]]]:
    """Each node keeps the checksum of its first name, by which a new name stays the analyst's."""
    ours = reader.part.keys[label]
    noted = f"CASE WHEN {added_to('n', '$ours', True)} THEN [properties(n), labels(n)] END"
    keys, *columns = reader.node_values(
        label, ["n.id", "n.name", f"n.{NAME_CHECK}", noted], ours=ours
    )
    places = ids.get_indexer(pd.Index(keys, object)).tolist()
    for place, name, check, notes in zip(places, *columns, strict=True):
        added = plain(added_properties(notes[0], ours)) if notes else {}
        if notes and (labels := sorted({*notes[1]} - {"Overlace", label})):
            added[":LABEL"] = labels
        if place >= 0:
            yield place, {**added, "name": name, NAME_CHECK: check}


def _on_relationships(
    reader: Reader, table: Relationships, ids: Mapping[str, pd.Index]
) -> Iterator[tuple[int, dict[str, Any]]]:
    for pattern in reader.part.patterns:
        if pattern[:3] != (table.type, table.start, table.end):
            continue
        ours = reader.part.keys[table.type]
        noted = f"CASE WHEN {added_to('r', '$ours', False)} THEN properties(r) END"
        rows = zip(*reader.relationships(pattern, [noted], ours=ours), strict=True)
        if notes := {(start, end): it for start, end, it in rows if it}:
            ends = zip(ids[table.start][table.starts], ids[table.end][table.ends], strict=True)
            for place, pair in enumerate(ends):
                if pair in notes:
                    yield place, plain(added_properties(notes[pair], ours))
