"""Deleting runs in steps of bounded size, however large their hubs."""

from __future__ import annotations

from collections.abc import Callable, Sequence
from functools import partial
from typing import Any

from .connection import Transaction
from .journal import Step
from .schema import ENTITY, RUN_LABELS

__all__ = ["delete_runs"]

NODES = """
MATCH (n:{label}) WHERE n.run IN $runs WITH n LIMIT 5000 WITH collect(n) AS nodes
CALL (nodes) {{ UNWIND nodes AS n MATCH (n)-[r]-() WITH r LIMIT 30000 DELETE r }}
UNWIND nodes AS n WITH n WHERE COUNT {{ (n)--() }} = 0 DELETE n
"""
# Dependences join the network's own entities, which stay.
DEPENDENT = f"""
MATCH (n:{ENTITY} {{run: $staying}})
WHERE EXISTS {{ (n)-[r:DEPENDENCE]->() WHERE r.run IN $runs }}
RETURN collect(elementId(n))
"""
DEPENDENCES = """
UNWIND $nodes AS key MATCH (n) WHERE elementId(n) = key
MATCH (n)-[r:DEPENDENCE]->() WHERE r.run IN $runs WITH r LIMIT 30000 DELETE r
"""


def _delete(query: str, parameters: dict[str, Any], tx: Transaction) -> int:
    counters = tx.run(query, parameters).consume().counters
    return counters.nodes_deleted + counters.relationships_deleted


def _survey(
    staying: str | None, runs: Sequence[str], tx: Transaction
) -> tuple[list[str], list[str]]:
    """The labels that these runs have nodes of, and the entities that have their dependences."""
    tests = [f"EXISTS {{ (n:{label}) WHERE n.run IN $runs }}" for label in RUN_LABELS]
    tests.append("COUNT { ()-[:DEPENDENCE]->() } > 0")
    *used, any_dependence = tx.run(f"RETURN [{', '.join(tests)}]", runs=runs).value()[0]
    dependent = []
    if staying and any_dependence:
        dependent = tx.run(DEPENDENT, staying=staying, runs=runs).value()[0]
    return [label for label, there in zip(RUN_LABELS, used, strict=True) if there], dependent


def delete_runs(
    step: Step, runs: Sequence[str], staying: str | None, advance: Callable[[float], None]
) -> None:
    """Delete these runs. `staying` is the run of their network's entities, if those stay."""
    if not runs:
        return
    labels, dependent = step(partial(_survey, staying, runs))
    jobs = [(DEPENDENCES, dependent[at : at + 5000]) for at in range(0, len(dependent), 5000)]
    jobs += [(NODES.format(label=label), []) for label in labels]
    for query, nodes in jobs:
        while deleted := step(partial(_delete, query, {"runs": runs, "nodes": nodes})):
            advance(deleted)
