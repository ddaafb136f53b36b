"""`read`: any file or Python object to a network."""

import os
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from dataclasses import replace
from pathlib import Path
from typing import Any

import pandas as pd

from ..analytics._util.arrays import paused_collector
from ..analytics._util.checks import one_of
from ..analytics._util.progress import progress
from ..analytics.core.errors import InputError, LimitError, option
from ..analytics.core.links import LinkRules
from ..analytics.core.two_mode import AnyNetwork, TwoModeNetwork
from .detection import BYTE_READERS, TEXT_READERS, find_format, format_named
from .draft import ColumnChoice, Draft, EndChoice, ReadOptions
from .files import codec_name, companion_path, decode_text, path_of, read_bytes
from .formats.tables import parquet_frame, sheet_grid
from .objects import read_object
from .tables.cells import quote
from .tables.delimited import parse_delimited
from .tables.header import InputTable
from .tables.headings import named_ends
from .tables.nodes import NodeSource, has_id, with_node_tables


def read(
    data: Any,
    /,
    *,
    two_mode: bool | None = None,
    swap: bool = False,
    format: str | None = None,
    nodes: Any = None,
    groups: Any = None,
    header: bool | None = None,
    source: ColumnChoice | Sequence[str | int] = None,
    target: ColumnChoice | Sequence[str | int] = None,
    weight: ColumnChoice = None,
    distance: ColumnChoice = None,
    time: ColumnChoice = None,
    type: ColumnChoice = None,
    split: str | bool | None = None,
    missing: str | None = None,
    decimal: str | None = None,
    day_first: bool | None = None,
    sheet: str | None = None,
    encoding: str | None = None,
    mirrored: bool | None = None,
    min_weight: float | None = None,
    mutual: bool = False,
    start: Any = None,
    end: Any = None,
) -> AnyNetwork:
    """Read a network from a file or a Python object.

    Direction and loops are dropped, repeats are summed, and a weight of 0 is no link. The network's
    `report` says what was done, and any guess that drops or changes data is logged as a warning.

    Parameters
    ----------
    data : path or object
        A file in any usual format, compressed or not. Or a frame, an array, a list of pairs, a
        dict of lists, records of Neo4j's driver, or a NetworkX, igraph or py2neo graph.
    two_mode : bool, optional
        True reads links as memberships of entities in groups. By default the input decides.
    swap : bool
        Make the groups of a two-mode network its entities, and the entities its groups.
    format : str, optional
        The format, to override the extension. "links" and "matrix" say what a table is.
    nodes, groups : path, frame or list of them, optional
        Tables that add names, attributes, and entities or groups that have no links.
    header : bool, optional
        Whether a table's first row holds its headings.
    source, target : str, int or list of them, optional
        The columns of the two ends, or of entities and groups, by heading or by number from 1.
        "friend" stands for the columns friend1, friend2 and so on.
    weight, time : str, int or False, optional
        A column or an attribute of links, or False for none.
    distance : str or int, optional
        In place of `weight`, a column in which less means closer. A link at distance d weighs
        1 / (1 + (d / median)²).
    type : str, int or False, optional
        The column that gives each row its kind of link, such as call or payment. By default it is
        one headed `type`. See `Network.kinds`.
    split : str or False, optional
        What parts several names in a cell, such as ";". By default, a mark that plainly does.
    missing : str, optional
        Text that stands for nobody at an end, such as "NA".
    decimal : {".", ","}, optional
        The decimal mark, for numbers such as 1,250 that could be read either way.
    day_first : bool, optional
        Whether a date such as 01/02/2024 has the day first, where no other date shows it.
    sheet : str, optional
        The sheet of a workbook.
    encoding : str, optional
        That of a text file which is not in UTF-8, UTF-16 or Windows-1252.
    mirrored : bool, optional
        True counts a link that is listed both ways once, and False sums the two directions. By
        default it counts once if most rows have an equal row in the other direction.
    min_weight : float, optional
        Leave out links that weigh less, once repeats are summed. Without weights, rows are counted.
    mutual : bool
        Keep only the links that are listed in both directions.
    start, end : date, str or number, optional
        Keep only the rows of this period. The start is in, and the end is out.

    Returns
    -------
    Network or TwoModeNetwork
        Input that is damaged or ambiguous is an `InputError`, which names the place and the cure.

    Examples
    --------
    >>> ol.read("karate.gml")
    <Network: 34 entities, 78 links>
    >>> calls = [("Ann", "Bo", 2), ("Bo", "Ann", 1), ("Bo", "Cy", 1)]
    >>> ol.read(calls, min_weight=3).links()
      source target  weight
    0    Ann     Bo     3.0
    """
    if weight is not None and distance:
        raise InputError(f"Give either {option('weight')} or {option('distance')}.")
    if split is True or split == "" or not isinstance(split, str | bool | None):
        raise InputError(f"split must be text such as ';', or False, not {split!r}.")
    options = ReadOptions(
        two_mode=one_of("two_mode", two_mode, (None, True, False)),
        format=None if format is None else format_named(format),
        header=one_of("header", header, (None, True, False)),
        source=_end_choice(source),
        target=_end_choice(target),
        weight=weight,
        distance=distance,
        time=time,
        type=type,
        split=split,
        missing=missing,
        decimal=one_of("decimal", decimal, (None, ".", ",")),
        day_first=one_of("day_first", day_first, (None, True, False)),
        sheet=sheet,
        encoding=encoding and codec_name(encoding),
    )
    filters = {"min_weight": min_weight, "mutual": mutual, "start": start, "end": end}
    rules = LinkRules(weight=weight is not False, mirrored=mirrored, **filters)
    if isinstance(data, AnyNetwork):
        mode = isinstance(data, TwoModeNetwork)
        plain = options in (ReadOptions(), ReadOptions(two_mode=mode)) and rules == LinkRules()
        if swap or not (plain and nodes is groups is None):
            raise InputError("A network that is already read takes no options. Read its source.")
        return data
    given: list[Any] = [[] if it is None else it for it in (nodes, groups)]
    tables = [list(it) if isinstance(it, list | tuple) else [it] for it in given]  # by side

    path = _path(data)
    companions = [_companion(path, side) for side in ("nodes", "groups")]
    options = replace(options, has_companion=any(companions))
    with _errors_naming(path), progress(f"Reading {path.name if path else 'the network'}"):
        with paused_collector():
            kind, draft = _read_file(path, options) if path else read_object(data, options)
        draft = _check_options_used(draft.in_mode(options.two_mode), options)
        draft = draft.swapped() if swap else draft
        draft = draft.with_kinds(options.type).with_distances(options.distance)
        draft = draft.with_notes(*_remarks_on_ids(draft.entities.index)) if path else draft
    if kind in ("csv", "parquet") and not any(tables):
        tables = companions[:: -1 if swap else 1]
        tables[1] = tables[1] if draft.groups is not None else []
        draft = draft.with_notes(*(f"with {file.name}" for side in tables for file in side))
    draft = _with_tables(draft, tables[0], tables[1], options, as_text=path is not None)
    with _errors_naming(path):
        network = draft.build(kind, rules)
    network.report.log_warnings(path.name if path else "")
    files = tuple(file.resolve() for file in map(_path, [data, *tables[0], *tables[1]]) if file)
    return replace(network, report=replace(network.report, files=files))


def _end_choice(columns: ColumnChoice | Sequence[str | int]) -> EndChoice:
    if isinstance(columns, str | int | None):
        return columns
    return columns[0] if len(columns) == 1 else tuple(columns) or None


def _path(data: Any) -> Path | None:
    return path_of(data) if isinstance(data, str | os.PathLike) else None


@contextmanager
def _errors_naming(path: Path | None) -> Iterator[None]:
    """Start a reader's message with the file that it is about, or else with a capital."""
    try:
        try:
            yield
        except UnicodeEncodeError as error:
            bad = error.object[error.start]
            raise InputError(f"it holds {bad!r}, which is not a character. Remove it.") from None
    except (InputError, LimitError) as error:
        text = str(error)
        raise type(error)(f"{path}: {text}" if path else text[0].upper() + text[1:]) from None


def _read_file(path: Path, options: ReadOptions) -> tuple[str, Draft]:
    data = read_bytes(path)
    kind = find_format(path, data, options.format)
    if kind in BYTE_READERS:
        return kind, BYTE_READERS[kind](data, options)
    text, encoding = decode_text(data, options.encoding)
    return kind, _with_encoding(TEXT_READERS[kind](text, options), encoding, options, "It")


def _with_encoding(draft: Draft, encoding: str, options: ReadOptions, subject: str) -> Draft:
    """Name any encoding but UTF-8. One of single bytes is a guess, unless the user gave it."""
    if encoding == "utf-8":
        return draft
    draft = draft.with_notes(f"text in {encoding}")
    if options.encoding or encoding.startswith("utf"):
        return draft
    advice = f"If names look wrong, give {option('encoding')}."
    return draft.with_warnings(f"{subject} is not UTF-8, and was read as {encoding}. {advice}")


def _remarks_on_ids(ids: pd.Index) -> Iterator[str]:
    """Point out ids that look mistyped, or damaged by a spreadsheet."""
    if ids.dtype != "str" or ids.str.isdecimal().all():
        return
    for damaged in ids[ids.str.fullmatch(r"#[A-Z/0]+[!?]|#N/A|[0-9](\.[0-9]+)?E\+[0-9]+")][:1]:
        yield f"the id {quote(damaged)} looks damaged by a spreadsheet"
    plain = ids.str.lower().str.removesuffix(".0").str.rstrip(".")
    if not plain.is_unique:
        one, other = map(quote, ids[plain == plain[plain.duplicated()][0]][:2])
        yield f"ids that look alike stay apart, such as {one} and {other}"


def _check_options_used(draft: Draft, options: ReadOptions) -> Draft:
    """No option about columns goes unheeded, even in a format that has no columns."""
    ends = "source" in draft.columns or "entity" in draft.columns
    for role in ("source", "target", "weight", "time"):
        used = ends if role in ("source", "target") else role in draft.links
        if getattr(options, role) and not used and len(draft.sources):
            raise InputError(f"it has no column of values for {option(role)}. Leave it out.")
    return draft


def _companion(path: Path | None, side: str) -> list[Path]:
    """The table of a side's nodes, if one lies beside a file as `export` leaves it."""
    file = companion_path(path, side) if path and path.name else None
    # Unlike `Path.is_file`, this never raises. Reading says what is wrong with a name.
    return [file] if file and os.path.isfile(file) else []  # noqa: PTH113


def _node_table(source: Any, options: ReadOptions) -> tuple[NodeSource, str]:
    """A node table, and its encoding."""
    path = _path(source)
    if path is None:
        if not isinstance(source, pd.DataFrame):
            raise InputError(f"A node table is a path or a frame, not a {type(source).__name__}.")
        return source, "utf-8"
    data = read_bytes(path)
    kind = find_format(path, data)
    if kind == "parquet":
        return InputTable.of_frame(parquet_frame(data), from_file=True), "utf-8"
    if kind == "xlsx":
        any_sheet = replace(options, sheet=None)
        return sheet_grid(data, any_sheet, lambda row: has_id(row) and not named_ends(row)), "utf-8"
    text, encoding = decode_text(data, options.encoding)
    return parse_delimited(text, options.decimal), encoding


def _with_tables(
    draft: Draft, nodes: list[Any], groups: list[Any], options: ReadOptions, *, as_text: bool
) -> Draft:
    for side, given in (("entities", nodes), ("groups", groups)):
        tables = []
        for source in given:
            with _errors_naming(_path(source)):
                table, encoding = _node_table(source, options)
            tables.append(table)
            draft = _with_encoding(draft, encoding, options, "A node table")
        if tables:
            with _errors_naming(_path(given[0]) if len(given) == 1 else None):
                draft = with_node_tables(draft, tables, side, as_text=as_text, alone=not groups)
    return draft
