"""The commands that make something to show: a picture, or a report."""

from __future__ import annotations

from pathlib import Path
from typing import Annotated, Any

from typer import BadParameter, Option

import overlace as ol

from .app import Name, chosen, command
from .output import Output
from .sources import Input

# Options that choose among groups. The map of a whole network takes none of them.
GROUP_OPTIONS = {"around", "affiliation", "entities", "min_size", "min_groups", "bridges"}
Show = Annotated[
    list[str] | None,
    Option(metavar="NAME", help="An attribute or a note to show; no other is. Repeat it."),
]


@command()
def draw(
    given: Input,
    output: Annotated[Path, Option("-o", "--output", help="The .svg, .png or .pdf to write.")],
    view: Annotated[
        str | None,
        Option(help="A kind of analysis, or network, levels, two-mode, lattice or hierarchy."),
    ] = None,
    of: Annotated[
        str | None,
        Option(metavar="KIND", help="The groups to view, such as communities; else affiliations."),
    ] = None,
    level: Annotated[
        int | None, Option(help="The level of the communities to draw; 0 is the top.")
    ] = None,
    show: Show = None,
    names: Annotated[
        Path | None, Option(metavar="FILE", help="Name the groups after the known sets in it.")
    ] = None,
    around: Annotated[
        str | None, Option(metavar="ENTITY", help="Draw the part around this entity.")
    ] = None,
    affiliation: Annotated[
        str | None, Option(metavar="GROUP", help="Draw this group, by id or name.")
    ] = None,
    entity: Annotated[
        list[str] | None,
        Option("--entity", "-e", help="Lattice, hierarchy: an entity to draw. Repeat it."),
    ] = None,
    min_size: Annotated[int | None, Option(help="The least size of a large group.")] = None,
    min_groups: Annotated[
        int | None, Option(help="Hierarchy: leave out entities with fewer groups.")
    ] = None,
    limit: Annotated[
        int | None, Option(help="The most entities, rows, boxes, discs or lines to draw.")
    ] = None,
    title: Annotated[str | None, Option(help="In place of the usual title; '' for none.")] = None,
    size: Annotated[
        str | None, Option(metavar="WIDTH[xHEIGHT]", help="In inches, such as 3.5 or 7x5.")
    ] = None,
    caption: Annotated[bool, Option(help="Whether to print the caption in the picture.")] = True,
    colour: Annotated[
        str | None, Option(metavar="ATTRIBUTE", help="Colour entities by this.")
    ] = None,
    marks: Annotated[bool, Option(help="Whether to mark bridges.")] = True,
    bridges: Annotated[
        str | None,
        Option(metavar="score|paper", help="Mark bridges by bridge score, or by Cloteaux's rule."),
    ] = None,
) -> Output:
    """Draw a map of communities, or else the affiliations; or any other view."""
    from ..analyses.groups import GROUP_VIEWS
    from ..plotting import picture_path

    kinds = _kinds_by_view()
    if view is not None and view not in kinds:
        raise BadParameter(f"Choose one of {', '.join(kinds)}.", param_hint="--view")
    output = picture_path(output)
    options = chosen(around=around, affiliation=affiliation, entities=entity, limit=limit)
    options |= chosen(min_size=min_size, min_groups=min_groups, colour=colour, bridges=bridges)
    options |= chosen(title=title, size=_inches(size), caption=caption, marks=marks)
    options |= chosen(level=level, show=show)
    if level is not None:
        of = of or "communities"
    with ol.connect() as db:
        source = given.resolve(db)
        if isinstance(source, ol.Pull | ol.Copy):
            source = db.network(source)
        if view is not None:
            subject, view = _subject(db, source, view, of or kinds[view])
        elif of is not None:
            subject = db.result(source, of)
            view = "affiliations" if options.keys() & GROUP_OPTIONS else None
        else:
            subject, view = _usual_subject(db, source, whole=not options.keys() & GROUP_OPTIONS)
        if marks and bridges is None and view in GROUP_VIEWS and _has_brokers(db, source, subject):
            options["bridges"] = db.result(source, "communities")
    if names is not None:
        if not hasattr(subject, "named"):
            raise BadParameter("Only communities and clusters take names.", param_hint="--names")
        subject = subject.named(ol.read(names, two_mode=True))
    label = subject.plot(output, view=view, **options).get_label()
    lines = [label, f"Wrote {output}."] if label else [f"Wrote {output}."]
    return Output({"file": output, "view": view or of, "caption": label}, lines)


def _kinds_by_view() -> dict[str, str | None]:
    """The analysis that each view is a picture of, unless another is asked for."""
    from ..analyses import KINDS
    from ..analyses.groups import GROUP_VIEWS

    kinds = {kind: kind for kind in KINDS}  # each has a view of its own name
    return {
        "network": None,
        "levels": "communities",
        **kinds,
        **dict.fromkeys(GROUP_VIEWS, "affiliations"),
    }


def _inches(size: str | None) -> tuple[float, ...] | None:
    try:
        return None if size is None else tuple(map(float, size.lower().split("x")))
    except ValueError:
        raise BadParameter("Give inches, such as 3.5 or 7x5.", param_hint="--size") from None


def _subject(db: ol.Database, source: Any, view: str, kind: str | None) -> tuple[Any, str]:
    """What to draw for a view, from a stored network's name or a network."""
    if kind is None:
        network = db.network(source) if isinstance(source, str) else source
        return network, "affiliations" if isinstance(network, ol.TwoModeNetwork) else view
    stored = db.stored(source).analyses if isinstance(source, str) else ()
    if view == "lattice" and kind == "affiliations" and kind in stored:
        lattice = db.result(source, "lattice")
        if getattr(lattice, "annotations", None) is not None:  # it has the names that users gave
            return lattice, view
    return db.result(source, kind), view


def _usual_subject(db: ol.Database, source: Any, whole: bool) -> tuple[Any, str]:
    """The map of communities, or for a part the affiliations. A stored network may have neither."""
    if isinstance(source, str):
        stored = db.stored(source)
        kind = (
            stored.main_kind if whole or "affiliations" not in stored.analyses else "affiliations"
        )
        if kind is None:
            return _subject(db, source, "network", None)
        return db.result(source, kind), kind if whole else "affiliations"
    if whole and (found := ol.communities(source)).levels[0].n_groups:
        return found, "communities"
    return db.result(source, "affiliations"), "affiliations"


def _has_brokers(db: ol.Database, source: Any, subject: Any) -> bool:
    """Whether stored communities say who the bridges are, as they do in queries and the report."""
    if not isinstance(source, str) or isinstance(subject, ol.Communities):
        return False
    return "communities" in db.stored(source).analyses


@command()
def report(
    name: Name,
    output: Annotated[Path, Option("-o", "--output", help="The HTML file.")] = Path("report.html"),
    show: Show = None,
) -> Output:
    """Write one HTML page of a network's findings, pictures and tables, which works offline."""
    with ol.connect() as db:
        path = db.report(name, output, show=show or ())
    size = path.stat().st_size
    return Output({"file": path, "bytes": size}, [f"Wrote {path} ({size / 1e6:.1f} MB)."])
