"""The commands of the main job: demo, load, analyze and refresh."""

from __future__ import annotations

from contextlib import ExitStack
from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Any

import typer
from typer import Option

import overlace as ol

from .app import Force, Name, Replace, Threads, chosen, command
from .output import Output
from .sources import Input, Target, next_steps, store

if TYPE_CHECKING:
    from ..store.saving import Written

DEMO = Path(__file__).parent.parent / "data" / "netscience.gml"


@command()
def demo(replace: Replace = False) -> Output:
    """Analyse a bundled co-authorship network, stored as `netscience`."""
    with ol.connect() as db:
        given = Input(str(DEMO), largest_component=True)
        return _findings(store(db, given, Target(replace=replace), {"affiliations": {}}))


@command()
def load(given: Input, target: Target) -> Output:
    """Store a network from a file, or from your graph with --cypher."""
    with ol.connect() as db:
        written = store(db, given, target, {})
    data = {**written.to_dict(), "report": vars(written.network.report)}
    return Output(data, [_heading(written), str(written)])


@command()
def analyze(
    given: Input,
    target: Target,
    k: Annotated[
        int | None, Option("--k", "-k", help="2 for 2-plexes (default), 1 for cliques.")
    ] = None,
    select: Annotated[
        str | None, Option(metavar="conductance|size", help="What makes a link's best group.")
    ] = None,
    minimal: Annotated[
        bool, Option("--minimal", help="Drop groups whose links all lie in others.")
    ] = False,
    budget: Annotated[
        str | None, Option(metavar="STEPS|none", help="Search steps allowed for each link.")
    ] = None,
    lattice: Annotated[
        str, Option(metavar="auto|full|labelled", help="Which concepts to store.")
    ] = "auto",
    threads: Threads = None,
    scheduler: Annotated[
        str | None, Option(metavar="ADDRESS", help="Search on this Dask cluster.")
    ] = None,
) -> Output:
    """Find affiliations, their lattice, the hierarchy, bridges and leaders."""
    parameters = chosen(k=k, select=select, minimal=minimal or None, threads=threads)
    if budget is not None:
        if not (budget.isdecimal() or budget.lower() == "none"):
            raise typer.BadParameter("Give a number of steps, or none.", param_hint="--budget")
        parameters["budget"] = int(budget) if budget.isdecimal() else None
    with ol.connect() as db, ExitStack() as stack:
        if scheduler:
            parameters["client"] = stack.enter_context(_dask_client(scheduler))
        written = store(db, given, target, {"affiliations": {**parameters, "lattice": lattice}})
    return _findings(written)


@command()
def refresh(name: Name, force: Force = False) -> Output:
    """Pull a network again and repeat its analyses."""
    with ol.connect() as db:
        written = db.refresh(name, force=force)
    return Output(written.to_dict(), [_heading(written), str(written)])


def _dask_client(address: str) -> Any:
    try:
        from distributed import Client

        return Client(address, timeout=10)
    except ImportError:
        raise ol.InputError("--scheduler needs the extra overlace[dask].") from None
    except (OSError, ValueError):
        raise ol.InputError(f"Cannot reach a Dask scheduler at {address}.") from None


def _heading(written: Written) -> str:
    return f"{written.name}: {written.network.size_in_words}."


def _findings(written: Written) -> Output:
    from ..findings import largest_groups, sentences, top_bridges

    analysis = written.result
    groups, bridges = largest_groups(analysis.groups, 5), top_bridges(analysis.groups, 5)
    view = [_heading(written), *sentences(analysis)]
    view += ["\nLargest groups", groups] * bool(len(groups))
    view += ["\nTop bridges (the score counts their separate groups)", bridges] * bool(len(bridges))
    view += [f"\n{written}", next_steps(written.name, "affiliations", "bridges", "hierarchy")]
    return Output({**written.to_dict(), "largest_groups": groups, "top_bridges": bridges}, view)
