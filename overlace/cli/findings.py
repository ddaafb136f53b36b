"""What the commands that write print: the findings, what was stored, and what has changed."""

from __future__ import annotations

import shlex
from collections.abc import Mapping
from pathlib import Path
from typing import TYPE_CHECKING, Any

import overlace as ol

from ..analyses import KINDS, kind_named
from ..analytics._util.progress import log
from ..cypher import saved_queries
from .output import Output

if TYPE_CHECKING:
    from pandas import DataFrame, Series

NOTHING = Output({}, [])


def findings_of(name: str, results: Mapping[str, Any], level: int | None = None) -> Output:
    """The sections of the report that commands print, under the network's size."""
    from ..analyses.network import all_sections
    from ..analyses.sections import Table

    if level is not None:
        levels = results["communities"].levels
        if not 0 <= level < len(levels):  # the analysis is still worth storing
            log.warning("The levels are 0 to %d, so there is no level %d.", len(levels) - 1, level)
        else:
            results = {"network": results["network"], "communities": levels[level]}
    view: list[str | DataFrame] = [f"{name}: {results['network'].size_in_words}."]
    data: dict[str, Any] = {}
    for section in all_sections(results):
        if not section.printed:
            continue
        data |= section.data
        view += ["", *(said for said in section.findings if isinstance(said, str))]
        for item in section.highlights:
            if not isinstance(item, Table):
                view.append(item)
            elif len(item.frame):
                view += [f"\n{item.title}", item.frame]
    return Output(data, view)


def outcome(written: ol.WriteSummary) -> Output:
    """What was stored, and after a refresh or a replacement, what has changed."""
    return Output(written.to_dict(), [str(written), *written.describe_changes()])


def told(
    written: ol.WriteSummary,
    more: Output = NOTHING,
    previewed: bool = False,
    level: int | None = None,
) -> Output:
    """An analysis's findings unless they were `previewed`, any `more`, and the outcome."""
    results = {"network": written.network, **written.results}
    found = NOTHING if previewed else findings_of(written.name, results, level)
    stored = outcome(written)
    network = f" -p {shlex.quote(f'network={written.name}')}"
    kinds = [kind_named(kind) for kind in KINDS if kind in written.results]
    steps = [
        f"overlace query {query}{network if 'network' in saved_queries()[query].parameters else ''}"
        for query in dict.fromkeys(query for kind in kinds for query in kind.queries)
    ]
    communities = written.results.get("communities")
    if communities and communities.n_groups and written.parts.get("network", {}).get("node_key"):
        group = shlex.quote(f"group={communities.group_names[0]}")
        steps.insert(1, f"overlace query evidence{network} -p {group}")
    view = [*found.view, *more.view, "", *stored.view]
    if written.changes is None:
        view.append("\nSee more:\n  " + "\n  ".join([*steps, "overlace browse"]))
    return Output({**stored.data, **found.data, **more.data}, view)


def known_groups(
    db: ol.Database, name: str, compare: str, written: ol.WriteSummary | None = None
) -> Series | ol.TwoModeNetwork:
    """The groups in a file, or those that an attribute of a stored network gives."""
    try:
        if Path(compare).is_file():
            return ol.read(compare, two_mode=True)
        return db.attribute(name, compare)
    except ol.InputError:
        if written:
            log.info("%s", written)  # only the comparison has failed
        raise


def comparison(db: ol.Database, written: ol.WriteSummary, compare: str | None) -> Output:
    """How well each kind of group that was found agrees with known groups."""
    if not compare:
        return NOTHING
    import pandas as pd

    known = known_groups(db, written.name, compare, written)
    groups = {
        kind: result.groups if kind == "affiliations" else result
        for kind, result in written.results.items()
    }
    table = pd.concat([found.compare(known).assign(kind=kind) for kind, found in groups.items()])
    table = table[["kind", *table.columns[:-1]]].reset_index(drop=True)
    return agreement(table)


def agreement(table: DataFrame, remark: str = "") -> Output:
    """A table of `compare`. Only --json repeats two of its columns under their released names."""
    from ..analytics.comparison.known import RELEASED_NAMES

    shown = table.drop(columns=list(RELEASED_NAMES))
    return Output({"comparison": table}, [f"\nAgreement with known groups{remark}", shown])
