"""The options of `ol.read`, as the commands take them."""

from __future__ import annotations

from dataclasses import dataclass, fields
from pathlib import Path
from typing import Annotated, Any

from typer import Option

__all__ = ["FileOptions", "RowOptions", "Text", "given_options"]

Text = str | None


@dataclass(frozen=True, kw_only=True)
class RowOptions:
    """How rows become links, in a file and in a query alike."""

    weight: Annotated[Text, Option(help="The column of weights, or none.")] = None
    mirrored: Annotated[
        bool | None, Option(help="Whether a link that is listed both ways counts once.")
    ] = None
    min_weight: Annotated[
        float | None, Option(help="Leave out lighter links; with --project, of the projection.")
    ] = None
    mutual: Annotated[
        bool, Option("--mutual", help="Keep only the links that are listed both ways.")
    ] = False
    start: Annotated[Text, Option(metavar="TIME", help="Leave out earlier rows.")] = None
    end: Annotated[Text, Option(metavar="TIME", help="Leave out rows from then on.")] = None


@dataclass(frozen=True, kw_only=True)
class FileOptions:
    """What applies only to a file. Each field has the name of its option of `ol.read`."""

    format: Annotated[Text, Option(help="File: its format, if the extension misleads.")] = None
    two_mode: Annotated[
        bool | None, Option("--two-mode/--one-mode", help="File: it holds memberships, or links.")
    ] = None
    swap: Annotated[bool, Option("--swap", help="File: swap its entities and groups.")] = False
    nodes: Annotated[
        list[Path] | None, Option(help="File: a table of entities; may be repeated.")
    ] = None
    groups: Annotated[
        list[Path] | None, Option(help="File: a table of groups; may be repeated.")
    ] = None
    sheet: Annotated[Text, Option(help="File: the sheet of a workbook.")] = None
    encoding: Annotated[Text, Option(help="File: its encoding, such as cp1250.")] = None
    decimal: Annotated[Text, Option(metavar=".|,", help="File: its decimal mark.")] = None
    header: Annotated[bool | None, Option(help="File: whether its first row names columns.")] = None
    source: Annotated[
        list[str] | None, Option(help="File: a column of first ends, or of entities.")
    ] = None
    target: Annotated[
        list[str] | None, Option(help="File: a column of second ends, or of groups.")
    ] = None
    split: Annotated[Text, Option(help="File: what parts several names in a cell, or none.")] = None
    missing: Annotated[Text, Option(help="File: text that means nobody, such as NA.")] = None
    time: Annotated[Text, Option(help="File: the column of times, or none.")] = None
    distance: Annotated[Text, Option(help="File: a column in which less means closer.")] = None
    type: Annotated[Text, Option(help="File: the column of kinds of link, or none.")] = None
    day_first: Annotated[bool | None, Option(help="File: whether 01/02 is in February.")] = None


def given_options(values: object, *groups: type) -> dict[str, Any]:
    """The fields of these groups that were given, as Python takes them: "none" is False."""
    given = {
        field.name: getattr(values, field.name)
        for group in groups
        for field in fields(group)
        if getattr(values, field.name) != field.default
    }
    optional = ("weight", "time", "type", "split", "key", "group_key")
    nothing = [name for name in optional if given.get(name) == "none"]
    return given | dict.fromkeys(nothing, False)
