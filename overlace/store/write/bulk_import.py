"""The writer's tables as files for Neo4j's offline importer, with what analysts added to them."""

import re
import tempfile
from collections import defaultdict
from collections.abc import Collection, Mapping, Sequence
from datetime import date, datetime
from pathlib import Path
from typing import Any, NamedTuple

import numpy as np
import pandas as pd
import pyarrow as pa
import pyarrow.compute as pc
from pyarrow import csv

from ...analytics._util.arrays import pair_keys
from ...analytics._util.plain import plain
from ...analytics.core.errors import InputError
from ..annotations import OWNERS, Note, Search
from ..catalog import owner_properties
from ..checksums import NAME_CHECK, VALUE_CHECK
from ..connection import Transaction
from ..read import Reader
from ..schema import NETWORK
from ..tables import Nodes, Part, Relationships
from ..values import is_list, iso_text, temporal_type

LIST_SEPARATOR = "\x1f"
TYPES = {bool: "boolean", int: "long", float: "double", str: "string"}


class Notes(NamedTuple):
    """What analysts added, as properties to set. Their labels are under the key ":LABEL"."""

    rows: Mapping[Nodes | Relationships, Mapping[int, dict[str, Any]]]  # by table and position
    relationships: Sequence[Relationships]  # that analysts made between the nodes
    owners: Mapping[str, dict[str, Any]]  # by the kind of the part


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
    added = notes.owners if notes else {}
    owners = [owner_properties(name, part) | added.get(part.kind, {}) for part in parts]
    owners[0]["runs"] = [part.run for part in parts]
    network = files.nodes("OverlaceNetwork", pd.DataFrame(owners[:1]))
    for owner in owners[1:]:
        analysis = files.nodes("OverlaceAnalysis", pd.DataFrame([owner]))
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


def read_notes(readers: Sequence[Reader], parts: Sequence[Part]) -> Notes:
    """The notes on stored parts, placed in `parts`, which are the same ones encoded afresh."""
    stored = [reader.part for reader in readers]

    def find(tx: Transaction) -> list[Note]:
        search = Search(tx, stored, stored, locks=False)
        search.everywhere(stored[0].run)
        search.on_owners()
        return search.take()

    nodes = {it.label: it for part in parts for it in part.nodes}
    ours = {(it.type, it.start, it.end): it for part in parts for it in part.relationships}
    ids = {label: pd.Index(it.properties["id"], object) for label, it in nodes.items()}
    owners = {}
    by_table: dict[Any, list[Note]] = defaultdict(list)
    for note in readers[0].connection.reading(find):
        if note.table in OWNERS:
            owners[note.values.get("kind", NETWORK)] = _as_properties(note, ())
        elif all(end.id in ids.get(str(end.label), ()) for end in note.ends):
            by_table[note.is_ours, note.table, *(end.label for end in note.ends)].append(note)
    rows, relationships = {}, []
    for (is_ours, name, *labels), notes in by_table.items():
        table: Any = nodes[name] if len(labels) == 1 else ours.get((name, *labels))
        ends = [
            ids[label].get_indexer([note.ends[side].id for note in notes])
            for side, label in enumerate(labels)
        ]
        places = ends[0]
        if not is_ours:
            table = Relationships(name, labels[0], labels[1], ends[0], ends[1])
            places = range(len(notes))
            relationships.append(table)
        elif isinstance(table, Relationships):  # an archived link finds no row here
            places = pd.Index(pair_keys(table.starts, table.ends)).get_indexer(pair_keys(*ends))
        if table is not None:
            placed = zip(places, notes, strict=True)
            rows[table] = {at: _as_properties(note, table.stored) for at, note in placed if at >= 0}
    return Notes(rows, relationships, owners)


def _as_properties(note: Note, keys: Collection[str]) -> dict[str, Any]:
    """A row keeps its first checksums, by which a new name or value stays the analyst's."""
    checks = {key: note.values.get(key) for key in (NAME_CHECK, VALUE_CHECK) if key in keys}
    labels = {":LABEL": note.labels} if note.labels else {}
    return plain({**note.added, **checks, **labels})
