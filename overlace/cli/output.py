"""Printing what a command found: as text and tables, or as JSON."""

from __future__ import annotations

import json
import math
import re
import sys
from collections.abc import Mapping, Sequence
from typing import TYPE_CHECKING, Any, NamedTuple

from ..analytics._util.plain import plain

if TYPE_CHECKING:
    from pandas import DataFrame

TERMINAL_ROWS = 100
MAX_PADDING = 60


class Output(NamedTuple):
    """A command's result. Data frames may stand anywhere in either field."""

    data: Any  # for --json, where a table becomes a list of objects
    view: Sequence[str | DataFrame]  # otherwise: lines of text, and tables


def printable(text: str, lines: bool = False) -> str:
    """Text that cannot steer a terminal."""
    controls = r"[\x00-\x09\x0b-\x1f\x7f-\x9f]" if lines else r"[\x00-\x1f\x7f-\x9f]"
    return re.sub(controls, lambda found: repr(found[0])[1:-1], text)


def _for_json(value: Any) -> Any:
    """What `plain` leaves over, as strict JSON can hold it."""
    if isinstance(value, float):
        return value if math.isfinite(value) else None
    if isinstance(value, Mapping):
        return plain(dict(value), _for_json)
    if isinstance(value, list | tuple):  # a subclass, such as a named tuple
        return plain(list(value), _for_json)
    if hasattr(value, "columns"):
        return plain(value.astype(object).where(value.notna(), None).to_dict("records"), _for_json)
    return value.isoformat() if hasattr(value, "isoformat") else str(value)


def _cell_text(value: Any) -> str:
    if isinstance(value, bool):
        return "yes" if value else "no"
    if isinstance(value, float):
        return f"{value:.0f}" if 1e5 <= abs(value) < 1e15 else f"{value:.6g}"
    if isinstance(value, list):
        items = list(map(_cell_text, value))  # a group's name is a list of people itself
        return (" | " if any("; " in item for item in items) else "; ").join(items)
    if isinstance(value, dict):
        return _cell_text(
            value.get("name") or value.get("type") or json.dumps(value, ensure_ascii=False)
        )
    return "" if value is None else printable(str(value))


def _print_table(frame: DataFrame) -> None:
    on_terminal = sys.stdout.isatty()
    shown = frame.head(TERMINAL_ROWS) if on_terminal else frame
    headers = [printable(str(header)) for header in frame.columns]
    rows = [list(map(_cell_text, row.values())) for row in _for_json(shown)]
    numeric = [dtype.kind in "iuf" for dtype in frame.dtypes]
    if on_terminal:
        _print_fitted(headers, rows, numeric)
    else:
        widths = [
            min(max(map(len, cells)), MAX_PADDING) for cells in zip(headers, *rows, strict=True)
        ]
        layout = "  ".join(
            f"{{:{'>' if right else '<'}{width}}}"
            for width, right in zip(widths, numeric, strict=True)
        )
        print("\n".join(layout.format(*row).rstrip() for row in [headers, *rows]))
    if len(shown) < len(frame):
        print(f"{len(shown)} of {len(frame):,} rows. A pipe or --json gets all.", file=sys.stderr)


def _print_fitted(headers: list[str], rows: list[list[str]], numeric: list[bool]) -> None:
    from rich import box
    from rich.console import Console
    from rich.table import Table
    from rich.text import Text

    table = Table(box=box.SIMPLE_HEAD, show_edge=False, pad_edge=False)
    for header, right in zip(headers, numeric, strict=True):
        table.add_column(Text(header), justify="right" if right else "left", overflow="fold")
    for row in rows:
        table.add_row(*map(Text, row))
    Console().print(table)


def show(output: Output, as_json: bool) -> None:
    """Print a command's result on standard output."""
    if as_json:
        print(json.dumps(plain(output.data, _for_json)))
        return
    for item in output.view:
        if isinstance(item, str):
            print(printable(item, lines=True))
        else:
            _print_table(item)
