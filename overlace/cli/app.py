"""What all commands share: groups of options, --json, notices, errors and exit status."""

from __future__ import annotations

import dataclasses
import functools
import inspect
import io
import json
import logging
import sys
from collections.abc import Callable, Iterable, Mapping
from typing import Annotated, Any, get_args

import typer

from .. import __version__
from ..analytics.core.errors import OverlaceError, worded_for_command
from .output import Output, printable, show

Name = Annotated[str, typer.Argument(metavar="NAME", help="A stored network.")]
Force = Annotated[
    bool, typer.Option("--force", help="Go ahead even if something that you added may be lost.")
]
Replace = Annotated[
    bool, typer.Option("--replace", help="Replace other data of that name, and its analyses.")
]
Threads = Annotated[int | None, typer.Option(help="Threads to use; all cores by default.")]
Json = Annotated[bool, typer.Option("--json", help="Print the result as JSON.")]
KEYWORD = inspect.Parameter.KEYWORD_ONLY


def new_app(**options: Any) -> typer.Typer:
    return typer.Typer(
        no_args_is_help=True,
        add_completion=False,
        rich_markup_mode=None,
        pretty_exceptions_enable=False,  # those would show local variables, passwords among them
        context_settings={"help_option_names": ["-h", "--help"], "max_content_width": 100},
        **options,
    )


app = new_app()


def _print_version(wanted: bool) -> None:
    if wanted:
        print(__version__)
        raise typer.Exit


@app.callback()
def _overlace(
    version: Annotated[
        bool, typer.Option("--version", callback=_print_version, help="Print the version.")
    ] = False,
) -> None:
    """Overlapping communities at every level, and the people who bridge them, kept in Neo4j.

    Start with `overlace demo`. With NEO4J_URI set, that server is used; otherwise Overlace runs
    its own.
    """


class _NoticeHandler(logging.Handler):
    """Prints notices, warnings and errors."""

    def emit(self, record: logging.LogRecord) -> None:
        # Looked up each time, since a progress bar stands in for standard error while it shows.
        print(printable(record.getMessage(), lines=True), file=sys.stderr)


def _saying_no(parameter: inspect.Parameter) -> str:
    """How to turn an option off."""
    flag = parameter.name.replace("_", "-")
    if get_args(parameter.annotation)[:1] not in ((bool,), (bool | None,)):
        return f"--{flag} none"
    return "--one-mode" if flag == "two-mode" else f"--no-{flag}"


def _allow_any_text() -> None:
    """Files and pipes get UTF-8, whatever the code page. A terminal gets escapes if it must."""
    for stream in (sys.stdout, sys.stderr):
        if isinstance(stream, io.TextIOWrapper):
            encoding = stream.encoding if stream.isatty() else "utf-8"
            stream.reconfigure(encoding=encoding, errors="backslashreplace")


def _run(work: Callable[[], Output], as_json: bool, options: Mapping[str, str]) -> None:
    _allow_any_text()
    log = logging.getLogger("overlace")
    log.handlers = [_NoticeHandler()]
    log.setLevel(logging.INFO)
    try:
        with worded_for_command(options):
            show(work(), as_json)
    except BrokenPipeError:
        raise  # typer ends quietly
    except (OverlaceError, OSError, MemoryError) as error:
        cause = "There is not enough memory for this." if isinstance(error, MemoryError) else error
        log.error("Error: %s", cause)
        raise typer.Exit(1) from None


def command(
    name: str | None = None, *, of: typer.Typer = app, cls: Any = None
) -> Callable[[Callable[..., Output]], None]:
    """Register a command. A parameter whose type is a dataclass stands for its fields."""

    def register(function: Callable[..., Output]) -> None:
        own = inspect.signature(function, eval_str=True).parameters.values()
        groups: dict[str, Any] = {
            p.name: p.annotation for p in own if dataclasses.is_dataclass(p.annotation)
        }
        # A command's own parameter hides a field of the same name.
        fields = {
            key: [field for field in _fields(group) if field.name not in {p.name for p in own}]
            for key, group in groups.items()
        }
        flat = [field for p in own for field in fields.get(p.name, [p])]
        takes_json = any(p.name == "as_json" for p in own)
        if not takes_json:
            flat.append(inspect.Parameter("as_json", KEYWORD, default=False, annotation=Json))

        @functools.wraps(function)
        def run(**values: Any) -> None:
            as_json = values["as_json"] if takes_json else values.pop("as_json")
            for key, group in groups.items():
                values[key] = group(**{f.name: values.pop(f.name) for f in fields[key]})
            _run(lambda: function(**values), as_json, {p.name: _saying_no(p) for p in flat})

        run.__signature__ = inspect.Signature([p.replace(kind=KEYWORD) for p in flat])  # type: ignore[attr-defined]
        run.__annotations__ = {parameter.name: parameter.annotation for parameter in flat}
        of.command(name, cls=cls)(run)

    return register


@functools.cache
def _fields(group: type) -> Iterable[inspect.Parameter]:
    return inspect.signature(group, eval_str=True).parameters.values()


def chosen(**options: Any) -> dict[str, Any]:
    """The options that have a value, so that the others keep a method's own defaults."""
    return {key: value for key, value in options.items() if value is not None}


def key_values(pairs: list[str] | None) -> dict[str, Any]:
    """`-p key=value` options. A value is JSON if it parses as such, and otherwise text."""
    values = {}
    for pair in pairs or ():
        key, equals, text = pair.partition("=")
        if not (key and equals):
            raise typer.BadParameter(f"{pair!r} is not of the form key=value.")
        try:
            values[key] = json.loads(text)
        except ValueError:
            values[key] = text
    return values
