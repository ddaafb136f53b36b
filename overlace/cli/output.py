"""Printing what a command found: as text and tables, or as JSON."""

from __future__ import annotations

import json
import math
import re
import sys
from collections.abc import Mapping, Sequence
from typing import TYPE_CHECKING, Any, NamedTuple

if TYPE_CHECKING:
    from pandas import DataFrame

__all__ = ["Output", "printable", "show"]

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


def _plain(value: Any) -> Any:
    """A value as strict JSON can hold it."""
    if value is None or isinstance(value, str | int):
        return value
    if isinstance(value, float):
        return value if math.isfinite(value) else None
    if isinstance(value, Mapping):
        return {str(key): _plain(item) for key, item in value.items()}
    if hasattr(value, "columns"):
        return _plain(value.astype(object).where(value.notna(), None).to_dict("records"))
    if isinstance(value, list | tuple):
        return list(map(_plain, value))
    if hasattr(value, "tolist"):
        return _plain(value.tolist())
    return value.isoformat() if hasattr(value, "isoformat") else str(value)


def _cell(value: Any) -> str:
    if isinstance(value, bool):
        return "yes" if value else "no"
    if isinstance(value, float):
        return f"{value:.0f}" if 1e5 <= abs(value) < 1e15 else f"{value:.6g}"
    if isinstance(value, list):
        items = list(map(_cell, value))  # a group's name is a list of people itself
        return (" | " if any("; " in item for item in items) else "; ").join(items)
    if isinstance(value, dict):
        return _cell(
            value.get("name") or value.get("type") or json.dumps(value, ensure_ascii=False)
        )
    return "" if value is None else printable(str(value))


def _print_table(frame: DataFrame) -> None:
    on_terminal = sys.stdout.isatty()
    shown = frame.head(TERMINAL_ROWS) if on_terminal else frame
    headers = [printable(str(header)) for header in frame.columns]
    rows = [list(map(_cell, row.values())) for row in _plain(shown)]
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
    if as_json:
        print(json.dumps(_plain(output.data)))
        return
    for item in output.view:
        if isinstance(item, str):
            print(printable(item, lines=True))
        else:
            _print_table(item)
