"""Cutting any tables into batches, and the one statement that writes a batch.

Neo4j adds a relationship most cheaply in the transaction that creates its ends. So nodes of all
labels go in one order that keeps neighbours close, each followed by its relationships to earlier
nodes. Two lanes write at once, and never to the same node, which would make them deadlock.
"""

from __future__ import annotations

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np
import pandas as pd
from numpy.typing import NDArray

from ..analytics.arrays import Ints, Rows, inverse
from ..analytics.errors import StoreError
from .connection import Transaction, quote
from .tables import Part
from .values import temporal_type

__all__ = ["LANES", "Batches", "iso_text"]

BATCH_ROWS = 20_000
LANES = 2
WORTH_ORDERING = 300_000  # rows; below this, loading the kernel costs more than it saves


def iso_text(times: pd.Series) -> pd.Series:
    """Times as ISO 8601 text; those with a zone are given in UTC."""
    aware = times.dt.tz is not None
    plain = (times.dt.tz_convert(None) if aware else times).to_numpy()
    text = np.datetime_as_string(plain, timezone="UTC" if aware else "naive")
    return pd.Series(text, times.index, "str").mask(times.isna())


def _sendable(values: pd.Series) -> NDArray[Any]:
    """An array whose `tolist()` the driver takes, with None for what is missing."""
    if temporal_type(values.dtype):
        values = iso_text(values)
    if isinstance(values.dtype, np.dtype) and values.dtype.kind in "bif" and not values.hasnans:
        return values.to_numpy()
    return values.to_numpy(object, na_value=None, copy=True)


@dataclass
class _Table:
    """A table as the statement sees it: the parameter `name` is a list of its columns."""

    name: str
    clause: str
    columns: list[NDArray[Any]]
    nodes: list[Ints]  # each row's node, or its start and its end, numbered across all labels


def _property_map(name: str, frame: pd.DataFrame, skip: int, fixed: Mapping[str, str]) -> str:
    values = {
        key: f"{temporal_type(frame[key].dtype) or ''}(${name}[{skip + place}][i])"
        for place, key in enumerate(frame)
    }
    return ", ".join(f"{quote(key)}: {value}" for key, value in {**fixed, **values}.items())


class Batches:
    """The parts' tables in batches. `stages[s][lane]` lists what a lane writes in stage s.

    A stage must be complete before the next begins. `present` gives the element ids of stored
    nodes that the relationships refer to, by label and in the order of their positions.
    """

    def __init__(
        self, name: str, parts: Sequence[Part], present: Mapping[str, Sequence[str]]
    ) -> None:
        self._fixed = {"network": name, "runs": [part.run for part in parts]}
        sizes = {label: len(ids) for label, ids in present.items()}
        sizes |= {nodes.label: len(nodes) for part in parts for nodes in part.nodes}
        bounds = np.cumsum([0, *sizes.values()]).tolist()
        self._spans = {label: range(*bounds[i : i + 2]) for i, label in enumerate(sizes)}
        self._element_ids = np.full(bounds[-1], None, object)
        for label, ids in present.items():
            self.element_ids(label)[:] = ids
        self._nodes: list[_Table] = []
        self._relationships: list[_Table] = []
        for number, part in enumerate(parts):
            self._add(part, f"$runs[{number}]")
        self._statement = self._compose()
        self._cut()

    def element_ids(self, label: str) -> NDArray[np.object_]:
        """The element ids of a table's nodes, as far as they have been written."""
        return self._element_ids[self._spans[label].start : self._spans[label].stop]

    def _add(self, part: Part, run: str) -> None:
        for nodes in filter(len, part.nodes):
            name, frame, span = f"n{len(self._nodes)}", nodes.marked(), self._spans[nodes.label]
            values = _property_map(name, frame, 0, {"network": "$network", "run": run})
            clause = (
                f"CALL () {{ UNWIND range(0, size(${name}[0]) - 1) AS i "
                f"CREATE (n:Overlace:{nodes.label} {{{values}}}) RETURN collect(n) AS {name} }}"
            )
            columns = [_sendable(frame[key]) for key in frame]
            self._nodes.append(_Table(name, clause, columns, [np.arange(span.start, span.stop)]))
        for table in filter(len, part.relationships):
            name, frame = f"r{len(self._relationships)}", table.properties
            values = _property_map(name, frame, 2, {"run": run} if part.carries_run(table) else {})
            clause = (
                f"CALL (nodes) {{ UNWIND range(0, size(${name}[0]) - 1) AS i "
                f"WITH i, nodes[${name}[0][i]] AS a, nodes[${name}[1][i]] AS b "
                f"CREATE (a)-[:{table.type} {{{values}}}]->(b) }}"
            )
            ends = [table.starts + self._spans[table.start].start]
            ends.append(table.ends + self._spans[table.end].start)
            columns = [_sendable(frame[key]) for key in frame]
            self._relationships.append(_Table(name, clause, columns, ends))

    def _compose(self) -> str:
        return "\n".join(
            [
                "UNWIND $old AS key MATCH (n) WHERE elementId(n) = key WITH collect(n) AS old",
                "WITH old WHERE size(old) = size($old)",
                *(table.clause for table in self._nodes),
                f"WITH {' + '.join(['old', *(table.name for table in self._nodes)])} AS nodes",
                *(table.clause for table in self._relationships),
                "RETURN [n IN nodes[size($old)..] | elementId(n)]",
            ]
        )

    def _cut(self) -> None:
        """Give every row a batch."""
        tables = [*self._nodes, *self._relationships]
        empty = [np.zeros(0, np.int32)]
        starts, ends = (np.concatenate(empty + [t.nodes[i] for t in tables]) for i in (0, -1))
        n_new = sum(len(table.nodes[0]) for table in self._nodes)
        places = np.arange(len(self._element_ids), dtype=np.int32)
        if len(starts) >= WORTH_ORDERING:
            from .locality import local_order

            places = inverse(local_order(len(places), starts[n_new:], ends[n_new:]))
        first = np.minimum(places[starts], places[ends])
        last = np.maximum(places[starts], places[ends])
        queues = _queues(first, last) if len(starts) > BATCH_ROWS else np.zeros_like(first)
        # The sort is stable and nodes are listed first, so a node precedes its relationships.
        order = np.argsort(queues.astype(np.int64) << 32 | last, kind="stable")
        batch_of = np.empty(len(order), np.int32)
        self.stages: list[list[range]] = [[] for _ in range(3)]
        row = n_batches = 0
        for queue, size in enumerate(np.bincount(queues, minlength=3 * LANES).tolist()):
            count = -(-size // BATCH_ROWS)
            batch_of[order[row : row + size]] = n_batches + np.arange(size) * count // max(size, 1)
            self.stages[queue // LANES].append(range(n_batches, n_batches + count))
            row, n_batches = row + size, n_batches + count
        self.sizes = np.bincount(batch_of, minlength=n_batches).tolist()
        self._rows, row = {}, 0
        for table in tables:
            size = len(table.nodes[0])
            batches = batch_of[row : row + size]
            self._rows[table.name] = Rows.from_owners(batches, n_batches)
            row += size

    def write(self, tx: Transaction, batch: int) -> None:
        """Write one batch, and note the element ids of its nodes."""
        parameters: dict[str, Any] = dict(self._fixed)
        rows = {name: by_batch.row(batch) for name, by_batch in self._rows.items()}
        empty = [np.zeros(0, np.int64)]
        new = np.concatenate(empty + [table.nodes[0][rows[table.name]] for table in self._nodes])
        ends = {t.name: [side[rows[t.name]] for side in t.nodes] for t in self._relationships}
        touched = np.concatenate([new, *(side for sides in ends.values() for side in sides)])
        old = np.sort(pd.unique(touched)[len(new) :])
        listed = pd.Index(np.concatenate([old, new]))
        for table in [*self._nodes, *self._relationships]:
            columns = [listed.get_indexer(side) for side in ends.get(table.name, ())]
            columns += [column[rows[table.name]] for column in table.columns]
            parameters[table.name] = [column.tolist() for column in columns]
        made = tx.run(self._statement, parameters, old=self._element_ids[old].tolist()).value()
        if not made:
            raise StoreError(
                "Nodes of this network were deleted during the write. Nothing changed."
            )
        self._element_ids[new] = made[0]


def _queues(first: Ints, last: Ints) -> Ints:
    """`stage * LANES + lane` for rows whose earlier and later nodes have these places.

    The order is cut into quarters A, B, C and D of equal work. The lanes write AB and CD, then
    the relationships A-C and B-D, then A-D and B-C.
    """
    work = np.cumsum(np.bincount(first, minlength=last.max() + 1) + np.bincount(last))
    quarter = ((work - 1).clip(0) * 4 // work[-1]).astype(np.int8)
    low, high = quarter[first], quarter[last]
    across = np.where(high - low == 2, 1, 2) * LANES + low
    return np.where(low // 2 == high // 2, low // 2, across)
