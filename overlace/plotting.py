"""What `plot` calls: it finds the picture that is asked for, draws it and saves it."""

import inspect
from pathlib import Path
from pkgutil import resolve_name
from typing import Any

from .analyses import kind_named, network
from .analytics._util.checks import one_of, whole_number
from .analytics.analysis import Analysis
from .analytics.core.errors import InputError, option
from .analytics.core.result import Result
from .figures.focus import FOCUS_OPTIONS, Focus
from .figures.style import Picture, on_page
from .loaders.files import saving_path


def picture_path(path: str | Path) -> Path:
    return saving_path(path, "picture", [".svg", ".png", ".pdf"])


def draw(
    result: Result,
    path: str | Path | None = None,
    *,
    view: str | None = None,
    level: int | None = None,
    title: str | None = None,
    size: Any = None,
    caption: bool = True,
    **options: Any,
) -> Picture:
    """Draw a network or a result, as `Result.plot` describes."""
    if path is not None:
        path = picture_path(path)
    if isinstance(result, Analysis):
        result = result.groups
    by_type = kind_named(result._kind).views if result._kind else network.VIEWS
    views = next((own for type_, own in by_type.items() if isinstance(result, type_)), None)
    noun = type(result).__name__
    if level is not None:
        if not (levels := getattr(result, "levels", ())):
            raise InputError(f"Only communities have levels, so leave out {option('level')}.")
        result = levels[whole_number("level", level, least=0, most=len(levels) - 1)]
    if not views:
        raise InputError(f"There is no picture of a {noun}; use to_frame().")
    view = next(iter(views)) if view is None else one_of(f"The view of this {noun}", view, views)
    painter = resolve_name(f"overlace.figures.{views[view]}")
    first, *own = inspect.signature(painter).parameters
    shared = FOCUS_OPTIONS if first == "focus" else ()  # a view of groups takes those of a `Focus`
    if unknown := sorted(options.keys() - {*shared, *own}):
        taken = ", ".join([*shared, *own, "title", "size", "caption"])
        raise InputError(f"The {view} view has no option {unknown[0]!r}. It takes {taken}.")
    focused = {key: options.pop(key) for key in shared if key in options}
    subject = Focus.of(result, **focused) if shared else result
    figure = on_page(lambda: painter(subject, **options), title, size, caption)
    if path is not None:
        figure.savefig(path)
    return figure
