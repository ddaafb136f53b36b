"""The commands that analyse: the main job, and one for each kind of analysis."""

from __future__ import annotations

import sys
from collections.abc import Mapping
from contextlib import ExitStack
from dataclasses import replace
from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Any

from typer import BadParameter, Option
from typer.core import TyperCommand

import overlace as ol

from ..analytics._util.progress import log
from .app import Json, Threads, chosen, command, key_values
from .findings import agreement, comparison, findings_of, known_groups, told
from .output import Output, show
from .sources import Input, Saving

if TYPE_CHECKING:
    from pandas import Series

Compare = Annotated[
    str | None,
    Option(metavar="ATTRIBUTE|FILE", help="Compare with the known groups that it gives."),
]
Resolution = Annotated[
    float | None, Option(help="A higher one gives more and smaller communities; 1 by default.")
]
Worths = Annotated[
    list[str] | None,
    Option("--worth", metavar="KIND=NUMBER", help="What a kind of link counts for. Repeat it."),
]
Level = Annotated[int | None, Option(help="Print this level's groups and bridges; 0 is the top.")]
Figure = Annotated[Path | None, Option(metavar="FILE", help="Draw it, as .svg, .png or .pdf.")]
MODELS_HELP = (
    "Compare with the network's own rewiring (rewired), and with erdos-renyi, "
    "preferential-attachment, watts-strogatz, forest-fire or inner-product. "
    "A two-mode network takes curveball."
)


def _picture_path(path: Path | None) -> Path | None:
    """Refuses a wrong path before the long part."""
    if path is None:
        return None
    from ..plotting import picture_path

    return picture_path(path)


def _drawn(result: ol.Result, path: Path | None) -> Output:
    if path:
        result.plot(path)
    return Output({}, [f"\nWrote {path}."] if path else [])


@command()
def analyze(
    given: Input,
    saving: Saving,
    resolution: Resolution = None,
    worths: Worths = None,
    level: Level = None,
    k: Annotated[
        int | None, Option("--k", "-k", help="2 for 2-plexes (default), 1 for cliques.")
    ] = None,
    select: Annotated[
        str | None, Option(metavar="conductance|size|evidence", help="What makes an affiliation.")
    ] = None,
    trim: Annotated[
        bool | None, Option(help="Leave out members who only fill a 2-plex's slack; the default.")
    ] = None,
    minimal: Annotated[
        bool, Option("--minimal", help="Drop affiliations whose links all lie in others.")
    ] = False,
    budget: Annotated[
        str | None, Option(metavar="STEPS|none", help="Search steps allowed for each link.")
    ] = None,
    lattice: Annotated[
        str, Option(metavar="auto|full|labelled", help="Which concepts to store.")
    ] = "auto",
    compare: Compare = None,
    threads: Threads = None,
    scheduler: Annotated[
        str | None, Option(metavar="ADDRESS", help="Search on this Dask cluster.")
    ] = None,
    as_json: Json = False,
) -> Output:
    """Find communities with their levels and bridges, and affiliations with their hierarchy."""
    options = chosen(resolution=resolution, k=k, select=select, trim=trim, lattice=lattice)
    options |= chosen(minimal=minimal or None, threads=threads, worths=key_values(worths) or None)
    if budget is not None:
        if not (budget.isdecimal() or budget.lower() == "none"):
            raise BadParameter("Give a number of steps, or none.", param_hint="--budget")
        options["budget"] = int(budget) if budget.isdecimal() else None
    with ol.connect() as db, ExitStack() as stack:
        if scheduler:
            options["client"] = stack.enter_context(_dask_client(scheduler))
        return run_main_job(db, given, saving, as_json, compare, level, **options)


def run_main_job(
    db: ol.Database,
    given: Input,
    saving: Saving,
    as_json: bool,
    compare: str | None = None,
    level: int | None = None,
    kind: str | None = None,
    **options: Any,
) -> Output:
    """Print the findings as soon as they are known, and then store them."""
    previewed = False

    def preview(results: Mapping[str, Any]) -> None:
        nonlocal previewed
        previewed = True
        show(findings_of(saving.name or given.file_stem, results, level), as_json=False)
        sys.stdout.flush()
        log.info("\nThese findings are not stored yet. Storing them...")

    written = saving.analyze(db, given, kind, preview=None if as_json else preview, **options)
    return told(written, comparison(db, written, compare), previewed, level)


def _dask_client(address: str) -> Any:
    try:
        from distributed import Client

        return Client(address, timeout=10)
    except ImportError:
        raise ol.InputError("--scheduler needs the extra overlace[dask].") from None
    except (OSError, ValueError):
        raise ol.InputError(f"Cannot reach a Dask scheduler at {address}.") from None


@command()
def communities(
    given: Input,
    saving: Saving,
    resolution: Resolution = None,
    worths: Worths = None,
    level: Level = None,
    compare: Compare = None,
    threads: Threads = None,
    as_json: Json = False,
) -> Output:
    """Find overlapping communities, the levels above and below them, and their bridges."""
    options = chosen(resolution=resolution, worths=key_values(worths) or None, threads=threads)
    with ol.connect() as db:
        return run_main_job(db, given, saving, as_json, compare, level, "communities", **options)


@command()
def timeline(
    given: Input,
    saving: Saving,
    every: Annotated[
        str, Option(metavar="LENGTH", help="From one period to the next: month, '2 weeks'...")
    ] = "month",
    window: Annotated[
        str | None, Option(metavar="LENGTH", help="A period's length, if periods should overlap.")
    ] = None,
    start: Annotated[str | None, Option(metavar="TIME", help="The first period's start.")] = None,
    end: Annotated[str | None, Option(metavar="TIME", help="The last period's end.")] = None,
    of: Annotated[
        str, Option(metavar="communities|clusters", help="The groups to follow.")
    ] = "communities",
    resolution: Resolution = None,
    figure: Figure = None,
) -> Output:
    """Cut a dated network into periods, and follow its communities through them."""
    figure = _picture_path(figure)
    options = chosen(every=every, window=window, start=start, end=end, of=of, resolution=resolution)
    with ol.connect() as db:
        written = saving.analyze(db, given, "timeline", **options)
    return told(written, _drawn(written.result, figure))


@command()
def cluster(
    given: Input,
    saving: Saving,
    t: Annotated[
        list[int] | None,
        Option("--t", "-t", metavar="STEPS", help="The scale; chosen for you. --sweep takes many."),
    ] = None,
    baseline: Annotated[
        float | None, Option(help="A higher one gives smaller clusters; 1 is independence.")
    ] = None,
    method: Annotated[
        str, Option(metavar="leiden|divisive", help="divisive is Park and Lee's own method.")
    ] = "leiden",
    lazy: Annotated[float | None, Option(help="The chance that a step stays put.")] = None,
    min_gain: Annotated[float, Option(help="Divisive: the gain that a split must exceed.")] = 0,
    seed: Annotated[int, Option(help="The same seed gives the same clusters.")] = 0,
    top: Annotated[
        int | None, Option(help="Strongest dependences to store for each entity; 5 by default.")
    ] = None,
    compare: Compare = None,
    sweep: Annotated[
        bool, Option("--sweep", help="Show each scale, also for --figure; store nothing.")
    ] = False,
    figure: Figure = None,
) -> Output:
    """Divide a network into dependence clusters, with no need to guess their number."""
    if sweep and (saving != Saving() or top is not None):
        raise BadParameter("--sweep stores nothing, so it takes no option about storing.")
    if not sweep and (figure or len(t or ()) > 1):
        raise BadParameter("--figure, and more than one --t, need --sweep.")
    parameters = chosen(t=t if sweep or not t else t[0], baseline=baseline, method=method)
    parameters |= chosen(lazy=lazy, min_gain=min_gain, seed=seed, top=top)
    figure = _picture_path(figure)
    with ol.connect() as db:
        stored = given.stored_name(db)
        # On a stored network, a wrong attribute is refused before the long part.
        known = known_groups(db, stored, compare) if stored and compare else None
        if sweep:
            return _sweep(
                given.network(db), compare if known is None else known, figure, parameters
            )
        written = saving.analyze(db, given, "clusters", **parameters)
        if compare and known is None:
            known = known_groups(db, written.name, compare, written)
    if known is None:
        return told(written)
    return told(written, _clusters_compared(written.results["clusters"], known))


def _sweep(network: Any, known: Any, figure: Path | None, parameters: dict[str, Any]) -> Output:
    result = ol.dependence_sweep(network, known=known, **parameters)
    table = result.to_frame()
    view = [table, f"\nThe description length is least at t = {result.best.t}."]
    return Output(table, [*view, *_drawn(result, figure).view])


def _clusters_compared(found: ol.Clusters, known: Series | ol.TwoModeNetwork) -> Output:
    table, remark = found.compare(known), ""
    if not isinstance(known, ol.TwoModeNetwork):
        scale: dict[str, Any] = {
            "t": found.t,
            "baseline": found.baseline,
            "lazy": found.options.lazy or 0,
        }
        table["q"] = ol.group_dependence(found.network, known, **scale)
        remark = " (q is their group dependence)"
    return agreement(table, remark)


@command()
def graphlets(
    given: Input,
    saving: Saving,
    weights: Annotated[
        str, Option(metavar="given|unit|common-neighbours", help="The links' weights to explain.")
    ] = "given",
    count: Annotated[int | None, Option(help="Keep this many of the strongest groups.")] = None,
    share: Annotated[float | None, Option(help="Keep this share of them, from 0 to 1.")] = None,
    accuracy: Annotated[
        float | None, Option(help="Keep the fewest that hold this share of the fit's mass.")
    ] = None,
    solver: Annotated[
        str, Option(metavar="coordinate|em", help="em is the paper's own, and far slower.")
    ] = "coordinate",
    tolerance: Annotated[
        float | None, Option(help="The residual at which the fit stops; 1e-6 by default.")
    ] = None,
    max_iterations: Annotated[int | None, Option(help="Stop the fit after this many.")] = None,
    max_pairs: Annotated[
        int | None, Option(help="Pairs allowed within all candidates; 100 million by default.")
    ] = None,
    compare: Compare = None,
    threads: Threads = None,
) -> Output:
    """Find the overlapping groups, each with a weight, that add up to the links' weights."""
    if [count, share, accuracy].count(None) < 2:
        raise BadParameter("Give only one of --count, --share and --accuracy.")
    parameters = chosen(weights=weights, count=count, share=share, accuracy=accuracy)
    parameters |= chosen(solver=solver, tolerance=tolerance, max_iterations=max_iterations)
    parameters |= chosen(max_pairs=max_pairs, threads=threads)
    if not given.project:  # the network is stored whole, and only the fit leaves links out
        parameters["min_weight"], given = given.min_weight or 0, replace(given, min_weight=None)
    with ol.connect() as db:
        written = saving.analyze(db, given, "graphlets", **parameters)
        return told(written, comparison(db, written, compare))


class _ManyModels(TyperCommand):
    """Reads `--against a b` as `--against a --against b`, since an option takes one value."""

    def parse_args(self, ctx: Any, args: list[str]) -> list[str]:
        words: list[str] = []
        for word in args:
            if words[-2:-1] == ["--against"] and _is_model(word):
                words.append("--against")
            words.append(word)
        return super().parse_args(ctx, words)


def _is_model(word: str) -> bool:
    from ..analytics.profile.comparison import MODELS

    return word.replace("-", "_") in [*MODELS, "curveball"]


@command(cls=_ManyModels)
def profile(
    given: Input,
    saving: Saving,
    against: Annotated[list[str] | None, Option(metavar="MODEL...", help=MODELS_HELP)] = None,
    samples: Annotated[
        int | None, Option(help="Networks to draw from each model; 40 by default.")
    ] = None,
    min_size: Annotated[int, Option(help="The least size of a large affiliation.")] = 6,
    min_groups: Annotated[
        int | None, Option(help="The groups that an entity needs to be ranked; 2 by default.")
    ] = None,
    sources: Annotated[
        int | None, Option(help="Entities to measure distances from; all, where that is quick.")
    ] = None,
    seed: Annotated[int, Option(help="The seed of everything that is sampled.")] = 0,
    threads: Threads = None,
    figure: Figure = None,
) -> Output:
    """Measure degrees, triangles, distances and communities, and compare them with chance."""
    if given.project and against:
        raise BadParameter(
            "In a projection every group is a clique, so even random groups look like more than "
            "chance. Leave out --project, and use --against curveball."
        )
    figure = _picture_path(figure)
    models = [model for listed in against or () for model in listed.split(",")]
    parameters = chosen(against=models, samples=samples, min_size=min_size)
    parameters |= chosen(min_groups=min_groups, sources=sources, seed=seed, threads=threads)
    with ol.connect() as db:
        written = saving.analyze(db, given, "profile", **parameters)
    return told(written, _drawn(written.result, figure))
