"""The properties by which a later write tells an analyst's edits from what Overlace wrote."""

import zlib
from collections.abc import Callable, Iterable, Mapping, Sequence
from itertools import compress
from typing import Any

import numpy as np
import pandas as pd

from ..analytics._util.arrays import Flags, Ints
from .connection import joined
from .values import comparable, comparable_column, comparable_cypher

NAME_CHECK = "overlace_check"  # a checksum of the name
VALUE_CHECK = "overlace_values"  # a checksum of the other values, where some are the user's data
BLANK = "overlace_blank"  # the keys of its table that a row has no value for, one a line
ORIGIN = "overlace_node"  # the element id of the user's node that a row was pulled from
ORIGIN_KEY = "overlace_key"  # a value by which to recognise that node, where the id is not one
MARKS = "overlace_marks"  # salted digests of that node's properties, where there is no key
CORRECTED = "overlace_corrected"  # the keys for which an analyst's value overrules the source's
BOOKKEEPING = ("network", "run", NAME_CHECK, VALUE_CHECK, BLANK, ORIGIN, ORIGIN_KEY, MARKS)
UNCHECKED = ["id", "name", *BOOKKEEPING]


def name_checks(names: Iterable[Any]) -> Ints:
    return np.fromiter(map(zlib.crc32, map(str.encode, map(str, names))), np.int64) >> 1


def _cell_check(key: str, value: Any) -> int:
    return zlib.crc32(f"{key}={value}".encode())


def value_check(cells: Iterable[Any]) -> int:
    """The checksum of a row's pairs of a key and a value."""
    present = ((key, value) for key, value in cells if value is not None)
    return sum(_cell_check(key, comparable(value)) for key, value in present) % 2**31


def with_checks(table: pd.DataFrame, has_attributes: bool) -> pd.DataFrame:
    """A table of properties with the columns that vouch for them."""
    checks: dict[str, Any] = {}
    if "id" in table:
        checks[NAME_CHECK] = name_checks(table["name"].tolist())
    values = table.drop(columns=UNCHECKED, errors="ignore")
    missing = values.isna()
    if has_attributes:  # a sum over the cells that have a value, so their order cannot matter
        total = np.zeros(len(table), np.int64)
        for key, column in values.items():
            present = ~missing[key].to_numpy()
            cells = comparable_column(column[present]).tolist()
            total[present] += np.array([_cell_check(key, cell) for cell in cells], np.int64)
        checks[VALUE_CHECK] = total % 2**31
    if missing.any(axis=None):
        blank = pd.Series("", missing.index, "str")
        for key, lacks in missing.items():
            blank = blank.mask(lacks, blank + f"{key}\n")
        checks[BLANK] = blank.mask(blank == "")
    return table.assign(**checks)


def _gaps(variable: str) -> str:
    """Cypher for the keys that Overlace wrote no value for."""
    return f"coalesce(split({variable}.{BLANK}, '\\n'), [])"


def added_to(variable: str, ours: str, is_node: bool) -> str:
    """Cypher for whether an analyst added a label, a key besides the list `ours`, or a value
    where Overlace wrote none."""
    keys = f"(any(key IN keys({variable}) WHERE NOT key IN {ours})"
    keys += f" OR any(key IN {_gaps(variable)} WHERE {variable}[key] IS NOT NULL))"
    return f"(size(labels({variable})) > 2 OR {keys})" if is_node else keys


def checked_columns(rows: str, ours: str, with_values: bool = True) -> str:
    """Cypher for four lists about the nodes or relationships in the list `rows`.

    The first two are the arguments of `renamed`, and the last two those of `edited`. `ours` is
    Cypher for the keys that Overlace wrote on the row `x`.
    """
    cells = (
        f"[key IN {ours} WHERE x[key] IS NOT NULL AND NOT key IN {UNCHECKED} "
        f"AND NOT key IN {_gaps('x')} | [key, {comparable_cypher('x[key]')}]]"
    )
    cells = f"CASE WHEN x.{VALUE_CHECK} >= 0 THEN {cells} END" if with_values else "null"
    values = ["x.name", f"x.{NAME_CHECK}", cells]
    return ", ".join(f"[x IN {rows} | {value}]" for value in [*values, f"x.{VALUE_CHECK}"])


def renamed(names: Sequence[Any], checks: Sequence[int | None]) -> Flags:
    """Which nodes have another name than the one that Overlace wrote."""
    named = np.array([name is not None for name in names], bool)
    checked = np.array([check is not None for check in checks], bool)
    return named & checked & (name_checks(names) != np.array(checks))


def edited(cells: Sequence[list[Any] | None], checks: Sequence[int | None]) -> Flags:
    """Which rows have had a value changed or removed since Overlace wrote them."""
    rows = zip(cells, checks, strict=True)
    return np.array([row is not None and value_check(row) != check for row, check in rows], bool)


def annotated_ids(
    run: Callable[..., Any], rows: str, ours: Sequence[str], is_node: bool, edits: bool = True
) -> tuple[list[str], int]:
    """The element ids of the rows that an analyst has changed, and the number of all rows.

    The Cypher `rows` binds lists of nodes or relationships to that name, and `run` runs a query.
    Only Python can verify a checksum, so those that fail are looked up in a second query.
    Edited values count only with `edits`, which costs a reading of them all.
    """
    added = f"[x IN rows WHERE {added_to('x', '$ours', is_node)} | elementId(x)]"
    columns = [added, "[size(rows)]"]
    edits = edits and VALUE_CHECK in ours
    if checked := is_node or edits:
        columns.append(checked_columns("rows", "$ours", edits))
    records = run(f"{rows} RETURN {', '.join(columns)}", ours=ours)
    ids, sizes, *checks = joined(records, 6 if checked else 2)
    names = list(compress(checks[1], renamed(*checks[:2]))) if checked else []
    values = list(compress(checks[3], edited(*checks[2:]))) if checked else []
    if names or values:
        suspect = f"x.{NAME_CHECK} IN $names OR x.{VALUE_CHECK} IN $values"
        query = f"{rows} RETURN [x IN rows WHERE {suspect} | elementId(x)]"
        ids += joined(run(query, names=names, values=values), 1)[0]
    return sorted(set(ids)), sum(sizes)


def added_properties(properties: Mapping[str, Any], ours: Sequence[str]) -> dict[str, Any]:
    """Those of a row's properties that an analyst added, with its name if they changed that."""
    blank = properties.get(BLANK, "").splitlines()
    added = {key: value for key, value in properties.items() if key not in ours or key in blank}
    if renamed([properties.get("name")], [properties.get(NAME_CHECK)])[0]:
        added["name"] = properties["name"]
    return added
