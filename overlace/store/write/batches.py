"""Any tables as batches: their order on two lanes, and the one statement that writes a batch.

Neo4j adds or removes a relationship most cheaply in the transaction that does so with its ends.
So nodes of all labels go in one order that keeps neighbours close, each followed by its
relationships to earlier nodes. The lanes never work on the same node, which would deadlock them.
"""

from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass
from typing import Any, NamedTuple, Self

import numpy as np
import pandas as pd
from numpy.typing import NDArray

from ...analytics._util.arrays import Ints, Rows, inverse
from ...analytics.core.errors import StoreError
from ..checksums import UNCHECKED, VALUE_CHECK
from ..connection import Transaction, quote
from ..tables import OWN_NODES, Nodes, Part, Relationships
from ..values import each_time, iso_text, temporal_type

BATCH_ROWS = 20_000
LANES = 2
STAGES = 3
WORTH_ORDERING = 300_000  # rows; below this, loading the kernel costs more than it saves


class Schedule(NamedTuple):
    """`stages[s][lane]` lists a lane's batches in stage s, which ends before the next begins."""

    stages: Sequence[Sequence[range]]
    batch_of: Ints  # for each node given, and then each relationship
    sizes: list[int]  # for each batch

    @classmethod
    def of(cls, nodes: Ints, starts: Ints, ends: Ints, n_nodes: int) -> Self:
        """For writing these nodes, and relationships between any of `n_nodes`."""
        n_rows, places = len(nodes) + len(starts), np.arange(n_nodes, dtype=np.int32)
        if n_rows >= WORTH_ORDERING:
            from ...analytics._util.locality import local_order

            places = inverse(local_order(n_nodes, starts, ends))
        first = np.append(places[nodes], np.minimum(places[starts], places[ends]))
        last = np.append(places[nodes], np.maximum(places[starts], places[ends]))
        queues = _queues(first, last) if n_rows > BATCH_ROWS else np.zeros_like(first)
        # The sort is stable and nodes are listed first, so a node precedes its relationships.
        order = np.argsort(queues.astype(np.int64) << 32 | last, kind="stable")
        batch_of = np.empty(n_rows, np.int32)
        stages: list[list[range]] = [[] for _ in range(STAGES)]
        row = n_batches = 0
        for queue, size in enumerate(np.bincount(queues, minlength=STAGES * LANES).tolist()):
            count = -(-size // BATCH_ROWS)
            batch_of[order[row : row + size]] = n_batches + np.arange(size) * count // max(size, 1)
            stages[queue // LANES].append(range(n_batches, n_batches + count))
            row, n_batches = row + size, n_batches + count
        return cls(stages, batch_of, np.bincount(batch_of, minlength=n_batches).tolist())

    def in_order(self) -> list[int]:
        """The batches in an order that suits a single lane."""
        return [batch for stage in self.stages for lane in stage for batch in lane]

    def backwards(self) -> Self:
        """For deleting: no node comes before a relationship of its own."""
        return self._replace(stages=[[lane[::-1] for lane in stage] for stage in self.stages[::-1]])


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


def _sendable(values: pd.Series) -> NDArray[Any]:
    """An array whose `tolist()` the driver takes, with None for what is missing."""
    if temporal_type(values.dtype):
        values = iso_text(values)
    if isinstance(values.dtype, np.dtype) and values.dtype.kind in "bif" and not values.hasnans:
        return values.to_numpy()
    return values.to_numpy(object, na_value=None, copy=True)


@dataclass
class _TableParameter:
    """A table as the statement sees it: the parameter `name` is a list of its columns."""

    name: str
    clause: str
    columns: list[NDArray[Any]]
    nodes: list[Ints]  # each row's node, or its start and its end, numbered across all labels


def _property_map(name: str, frame: pd.DataFrame, skip: int, fixed: Mapping[str, str]) -> str:
    values = {
        key: each_time(dtype, temporal_type(dtype) or "", f"${name}[{skip + place}][i]")
        for place, (key, dtype) in enumerate(frame.dtypes.items())
    }
    return ", ".join(f"{quote(key)}: {value}" for key, value in {**fixed, **values}.items())


def update(
    tx: Transaction, found: str, ends: list[Any], values: pd.DataFrame, removed: Iterable[str] = ()
) -> None:
    """Give each node or relationship its row of `values`, and take the keys `removed` from it.

    The Cypher `found` binds the `i`th to `x`, by the columns `ends`, with which `$table` begins.
    """
    assignments = _property_map("table", values, len(ends), {})
    # Neo4j skips a SET to an equal value, even from 0.0 to -0.0, which the checksums tell apart.
    checked = {*values} - {*UNCHECKED} if VALUE_CHECK in values else set()
    floats = {key for key in checked if values[key].dtype.kind in "fO"}
    cleared = ", ".join(f"{quote(key)}: null" for key in sorted({*removed, *floats}))
    table = [*ends, *(_sendable(values[key]).tolist() for key in values)]
    tx.run(f"{found} SET x += {{{cleared}}} SET x += {{{assignments}}}", table=table).consume()


class Batches:
    """The parts' tables in the batches of a `schedule`.

    `present` has, by label, the element id of each stored node that the relationships refer to,
    at its position. `chosen` keeps tables to some of their rows.
    """

    def __init__(
        self,
        name: str,
        parts: Sequence[Part],
        present: Mapping[str, NDArray[np.object_]],
        chosen: Mapping[Nodes | Relationships, Ints] | None = None,
    ) -> None:
        self._fixed = {"network": name, "runs": [part.run for part in parts]}
        self._chosen = chosen or {}
        sizes = {label: len(ids) for label, ids in present.items()}
        sizes |= {nodes.label: len(nodes) for part in parts for nodes in part.nodes}
        bounds = np.cumsum([0, *sizes.values()]).tolist()
        self._spans = {label: range(*bounds[i : i + 2]) for i, label in enumerate(sizes)}
        self._element_ids = np.full(bounds[-1], None, object)
        for label, ids in present.items():
            self.element_ids(label)[:] = ids
        self._nodes: list[_TableParameter] = []
        self._relationships: list[_TableParameter] = []
        for number, part in enumerate(parts):
            run = {"run": f"$runs[{number}]"}
            for nodes in part.nodes:
                self._add_nodes(nodes, {"network": "$network", **run})
            for table in part.relationships:
                if table.end != OWN_NODES:  # `attach` writes those, as it must check their ends
                    self._add_relationships(table, run if part.carries_run(table) else {})
        self._statement = self._compose()
        self._rows: dict[str, Rows] = {}  # by table, its rows in each batch
        self.schedule = self._cut()

    def element_ids(self, label: str) -> NDArray[np.object_]:
        """The element ids of a table's nodes, as far as they have been written."""
        return self._element_ids[self._spans[label].start : self._spans[label].stop]

    def _add_nodes(self, nodes: Nodes, fixed: Mapping[str, str]) -> None:
        rows = self._chosen.get(nodes, np.arange(len(nodes)))
        name, frame = f"n{len(self._nodes)}", nodes.stored.take(rows)
        clause = (
            f"CALL () {{ UNWIND range(0, size(${name}[0]) - 1) AS i "
            f"CREATE (n:Overlace:{nodes.label} {{{_property_map(name, frame, 0, fixed)}}}) "
            f"RETURN collect(n) AS {name} }}"
        )
        columns = [_sendable(frame[key]) for key in frame]
        numbers = rows + self._spans[nodes.label].start
        self._nodes.append(_TableParameter(name, clause, columns, [numbers]))

    def _add_relationships(self, table: Relationships, fixed: Mapping[str, str]) -> None:
        rows = self._chosen.get(table, np.arange(len(table)))
        name, frame = f"r{len(self._relationships)}", table.stored.take(rows)
        clause = (
            f"CALL (nodes) {{ UNWIND range(0, size(${name}[0]) - 1) AS i "
            f"WITH i, nodes[${name}[0][i]] AS a, nodes[${name}[1][i]] AS b "
            f"CREATE (a)-[:{table.type} {{{_property_map(name, frame, 2, fixed)}}}]->(b) }}"
        )
        columns = [_sendable(frame[key]) for key in frame]
        starts = table.starts[rows] + self._spans[table.start].start
        ends = table.ends[rows] + self._spans[table.end].start
        self._relationships.append(_TableParameter(name, clause, columns, [starts, ends]))

    def _compose(self) -> str:
        """Empty tables have their clauses too, so that Neo4j can use one plan for every write."""
        return "\n".join(
            [
                "UNWIND $old AS key MATCH (n) WHERE elementId(n) = key AND n:Overlace",
                "WITH collect(n) AS old WHERE size(old) = size($old)",
                *(table.clause for table in self._nodes),
                f"WITH {' + '.join(['old', *(table.name for table in self._nodes)])} AS nodes",
                *(table.clause for table in self._relationships),
                "RETURN [n IN nodes[size($old)..] | elementId(n)]",
            ]
        )

    def _cut(self) -> Schedule:
        """Give every row a batch."""
        empty = [np.zeros(0, np.int32)]
        nodes = np.concatenate(empty + [table.nodes[0] for table in self._nodes])
        starts, ends = (
            np.concatenate(empty + [table.nodes[side] for table in self._relationships])
            for side in (0, 1)
        )
        schedule = Schedule.of(nodes, starts, ends, len(self._element_ids))
        row = 0
        for table in [*self._nodes, *self._relationships]:
            batches = schedule.batch_of[row : row + len(table.nodes[0])]
            self._rows[table.name] = Rows.from_owners(batches, len(schedule.sizes))
            row += len(batches)
        return schedule

    def write(self, batch: int, tx: Transaction) -> None:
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
            raise StoreError("Nodes of the network were deleted during the write. Nothing changed.")
        self._element_ids[new] = made[0]
