"""The command that reads a concept lattice."""

from __future__ import annotations

from dataclasses import dataclass
from typing import TYPE_CHECKING, Annotated, Any, cast

import typer
from typer import Option

import overlace as ol

from ..analytics._util.progress import log
from .app import command
from .output import Output
from .query import TableFile, table_output
from .sources import Input

if TYPE_CHECKING:
    from pandas import DataFrame


Words = list[str] | None
LEGEND = (
    "Each entity and group is listed once. A concept also has the entities of all below it and "
    "the groups of all above it; --full-labels lists those."
)


@dataclass(frozen=True)
class Choice:
    """Which table's lattice, and which of its concepts."""

    entity: Annotated[
        Words, Option("--entity", "-e", metavar="NAME", help="Use only these entities. Repeat it.")
    ] = None
    group: Annotated[
        Words, Option("--group", "-g", metavar="NAME", help="Use only these groups. Repeat it.")
    ] = None
    affiliation: Annotated[
        str | None, Option(metavar="NAME", help="Use only this group's members.")
    ] = None
    min_support: Annotated[
        float | None,
        Option(metavar="COUNT|SHARE", help="Keep the concepts with at least this many entities."),
    ] = None
    kind: Annotated[str, Option(metavar="full|labelled|auto", help="Which concepts to build.")] = (
        "full"
    )

    def lattice(self, groups: ol.TwoModeNetwork) -> ol.Lattice:
        least = self.min_support
        return ol.lattice(
            groups,
            entities=self.entity,
            groups=self.group,
            affiliation=self.affiliation,
            min_support=int(least) if least is not None and least.is_integer() else least,
            kind=self.kind,
        )


@command()
def lattice(
    given: Input,
    choice: Choice,
    full_labels: Annotated[
        bool, Option("--full-labels", help="Add each concept's whole extent and intent.")
    ] = False,
    join: Annotated[
        Words, Option(metavar="NAME", help="Give the smallest concept above these. Repeat it.")
    ] = None,
    meet: Annotated[
        Words, Option(metavar="NAME", help="Give the largest concept below these. Repeat it.")
    ] = None,
    stability: Annotated[
        bool, Option("--stability", help="Give bounds on each concept's stability.")
    ] = False,
    exact: Annotated[
        bool, Option("--exact", help="Give the stability itself too, for a small lattice.")
    ] = False,
    implications: Annotated[
        bool, Option("--implications", help="Give the canonical implications among the groups.")
    ] = False,
    output: TableFile = None,
) -> Output:
    """Read the concept lattice of a network's groups, or of chosen entities. Nothing is stored.

    A NAME is an id or a name. Those of --join and --meet may be entities, groups or concepts.
    """
    if sum(map(bool, [full_labels, join, meet, stability or exact, implications])) > 1:
        raise typer.BadParameter(
            "Give just one of --full-labels, --join, --meet, --stability and --implications."
        )
    with ol.connect() as db:
        found = choice.lattice(cast(ol.TwoModeNetwork, db.result(given.resolve(db))))
    log.info("%s.", repr(found).strip("<>"))
    if join:
        table = _row(found, found.join(*(_concept(found, word, "entities") for word in join)))
    elif meet:
        table = _row(found, found.meet(*(_concept(found, word, "groups") for word in meet)))
    elif implications:
        table = _named(found, found.implications())
    elif stability or exact:
        table = found.stability(exact=exact)
    else:
        table = _concepts(found, full_labels)
    return table_output(table, output)


def _concept(found: ol.Lattice, word: str, preferred: str) -> ol.Concept:
    """The concept of an entity or a group, or the one with this id or name."""
    context = found.context
    known = {
        "entities": (context.ids, context.names),
        "groups": (context.group_ids, context.group_names),
        "concepts": (found.ids, found.names),
    }
    sides = (
        side for side in [preferred, *known] if any(word in k.astype("str") for k in known[side])
    )
    side = next(sides, preferred)  # whose error suggests other names
    if side == "concepts":
        return found.concept(word)
    return found.concept(entities=[word]) if side == "entities" else found.concept(groups=[word])


def _row(found: ol.Lattice, concept: ol.Concept) -> DataFrame:
    import pandas as pd

    sizes = {"extent_size": len(concept.extent), "intent_size": len(concept.intent)}
    row = {"id": concept.id, **sizes, "extent": concept.extent, "intent": concept.intent}
    return _named(found, pd.DataFrame([row]))


def _concepts(found: ol.Lattice, full_labels: bool) -> DataFrame:
    from ..analytics._util.arrays import Rows

    if not full_labels:
        log.info(LEGEND)
    table = _named(found, found.to_frame("full" if full_labels else "reduced"))
    uppers = Rows.from_pairs(*found.covers, found.n_concepts).to_lists(found.ids)
    return table.assign(directly_below=uppers)


def _named(found: ol.Lattice, table: DataFrame) -> DataFrame:
    """The table with names in place of the ids in its lists of entities and groups."""
    context = found.context
    entities = dict(zip(context.ids.tolist(), context.names.tolist(), strict=True))
    groups = dict(zip(context.group_ids.tolist(), context.group_names.tolist(), strict=True))
    sides: dict[str, dict[Any, str]] = dict.fromkeys(["entities", "extent"], entities)
    sides |= dict.fromkeys(["groups", "intent", "premise", "conclusion"], groups)
    for key in sides.keys() & set(table):
        table[key] = [[sides[key][one] for one in ids] for ids in table[key]]
    return table
