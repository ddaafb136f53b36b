"""The tables of particular programs and databases, each known by its headings.

A dialect says which columns are the ends, and tidies the table into one that needs no special
case afterwards. What the user names with an option always comes first.
"""

import re
from collections.abc import Callable, Sequence
from dataclasses import replace
from typing import Any, NamedTuple

import pandas as pd

from ...analytics.core.errors import InputError, option
from ..draft import ReadOptions
from .cells import is_blank, refuse_cells
from .edges import AFTER_INITIALS, pieces
from .header import InputTable
from .headings import find_heading, heading_key, named_ends

Tidied = tuple[InputTable, ReadOptions]

CYTOSCAPES_OWN = ("SUID", "selected", "shared name", "shared interaction")
_TYPED_HEADING = re.compile(r"([^:]*):([A-Za-z_ ]+)(?:\[\])?(?:\((.*?)\))?(?:\{.*\})?")
_ADMIN_ROLES = {"startid": "source", "endid": "target", "id": "id", "type": "type"}
_ADMIN_ROLES |= {"label": "labels", "ignore": ""}
_MAX_LOOP_SHARE = 0.1  # with more loops than this, the two ends may be numbered apart


def _column(table: InputTable, *words: str) -> Any:
    """The text under the first of these headings that the table has, or None."""
    position = find_heading(table.headings, words)
    return None if position is None else table.columns[position].astype("str")


def _biogrid(table: InputTable, options: ReadOptions) -> Tidied:
    """`-` is no value. A gene without a symbol takes its systematic name, and a symbol that
    several species use gains the species' number, as in `CDC42 (9606)`."""
    table = replace(table, columns=[column.mask(column.eq("-")) for column in table.columns])
    symbols, species = [], []
    for side in "ab":
        symbol = _column(table, f"officialsymbolinteractor{side}")
        for word in ("systematicname", "biogridid"):
            if (stand_in := _column(table, f"{word}interactor{side}")) is not None:
                symbol = symbol.fillna(stand_in)
        symbols.append(symbol)
        organism = _column(table, f"organismidinteractor{side}", f"organisminteractor{side}")
        species.append(pd.Series("", symbol.index) if organism is None else organism)
    counts = pd.concat(species).groupby(pd.concat(symbols).array).nunique()
    for symbol, organism in zip(symbols, species, strict=True):
        shared = symbol.isin(counts.index[counts > 1])
        table = table.with_column(symbol.mask(shared, symbol + " (" + organism + ")"))
    return table, options


def _scopus(table: InputTable, options: ReadOptions) -> Tidied:
    """A paper's authors are listed twice, by id and by name. Of two names, the later sorted."""
    ids, names = _column(table, "authorsid"), _column(table, "authors")
    if ids is None or names is None or heading_key(options.source) != "authorsid":
        return table, options
    pairs: list[tuple[str, str]] = []
    for id_cell, name_cell in zip(ids.fillna(""), names.fillna(""), strict=True):
        keys = pieces(id_cell, ";")
        lists = (pieces(name_cell, pattern) for pattern in (";", AFTER_INITIALS, ","))
        pairs += zip(keys, next((it for it in lists if len(it) == len(keys)), []), strict=False)
    return replace(table.without([names.name]), names=dict(sorted(pairs))), options


def _pubmed(table: InputTable, options: ReadOptions) -> Tidied:
    """`Berg O, Holt PK; Tide Study Group.` is three authors and a full stop."""
    authors = _column(table, "authors")
    if options.split is None:
        table = table.with_column(authors.str.removesuffix(".").str.replace(",", ";"))
    return table, options


def _cytoscape(table: InputTable, options: ReadOptions) -> Tidied:
    """Its table of edges has no columns for the ends, only names such as `A (pp) B`."""
    if options.source is not None or find_heading(table.headings, ["source"]) is not None:
        return table, options
    names, kinds = _column(table, "sharedname", "name"), _column(table, "interaction")
    parts = [
        name.partition(f" ({kind}) ")
        for name, kind in zip(names.fillna(""), kinds.fillna(""), strict=True)
    ]
    ends = pd.DataFrame(parts, names.index, ["source", "kind", "target"], "str")
    refuse_cells(names, ends["kind"] == "", "where `source (interaction) target` is needed.")
    others = table.without([*CYTOSCAPES_OWN, "name"]).columns
    return replace(table, columns=[ends["source"], ends["target"], *others]), options


def _browser(table: InputTable, options: ReadOptions) -> Tidied:
    """Neo4j Browser writes `null` for no value, and may put text in quotes of its own."""
    if table.typed:
        return table, options
    columns = [
        column.replace("null", "").str.replace(r'^"(.*)"$', r"\1", regex=True)
        for column in table.columns
    ]
    return replace(table, columns=columns), options


def _apoc(table: InputTable, options: ReadOptions) -> Tidied:
    """With `useTypes`, a heading ends in its type, as `_id:id` and `age:long` do."""
    names = [re.sub(r":[a-z]+(\[\])?$", "", str(heading)) for heading in table.headings]
    names = [name.lower() if name.startswith("_") else name for name in names]
    return replace(table, columns=list(map(pd.Series.rename, table.columns, names))), options


def _neo4j_admin(table: InputTable, options: ReadOptions) -> Tidied:
    """Headings are `name:TYPE(space)`. Several id columns make one id, and ends that lie in
    different id spaces are two modes."""
    columns, spaces = [], {}
    ids: dict[str, pd.Series] = {}
    for column in table.columns:
        name = str(column.name)
        if typed := _TYPED_HEADING.fullmatch(name):
            name = _ADMIN_ROLES.get(heading_key(typed[2]), typed[1])
        if typed and heading_key(typed[2]) in ("startid", "endid", "id"):
            spaces[name] = typed[3]
            if name in ids:
                column = ids[name].astype("str") + ":" + column.astype("str")
            ids[name] = column
        elif name:
            columns.append(column.rename(name))
    two_mode = options.two_mode
    if spaces.get("source") != spaces.get("target"):
        two_mode = two_mode is not False
        for name, column in ids.items():
            if spaces[name] and not two_mode:
                ids[name] = (f"{spaces[name]}:" + column.astype("str")).mask(is_blank(column))
    elif two_mode is None and "source" in ids and "target" in ids:
        loops, two_mode = ids["source"] == ids["target"], False
        if not spaces["source"] and loops.sum() > max(1, _MAX_LOOP_SHARE * len(loops)):
            raise InputError(
                f"{loops.sum():,} of its {len(loops):,} rows start and end at the same id. Give "
                f"{option('two_mode', True)} if the two ends are numbered apart, or "
                f"{option('two_mode', False)}."
            )
    columns = [*(column.rename(name) for name, column in ids.items()), *columns]
    return replace(table, columns=columns), replace(options, two_mode=two_mode)


class Dialect(NamedTuple):
    """Headings are given as patterns, each of which must match a whole one, in any case."""

    name: str
    ends: Sequence[str] = ()  # the headings of the two ends, or the one that lists members
    signs: Sequence[str] = ()  # the other headings that it must have
    tidy: Callable[[InputTable, ReadOptions], Tidied] | None = None
    proves_header: bool = True  # False if its headings could also be names in a row of data


DIALECTS = [
    Dialect("APOC", signs=["_id(:id)?", "_labels(:label)?"], tidy=_apoc),
    Dialect("neo4j-admin", signs=[r"[^:]*:(start.|end.)?id\b.*"], tidy=_neo4j_admin),
    Dialect("Neo4j", signs=[r"\w+\.(?-i:id|name|title)"], tidy=_browser, proves_header=False),
    Dialect("Cytoscape", signs=["shared name", "interaction"], tidy=_cytoscape),
    Dialect("BioGRID", [f"official.symbol.interactor.{side}" for side in "ab"], tidy=_biogrid),
    Dialect("CORUM", [r"subunits.?gene.name.?"]),
    Dialect("CORUM", [r"subunits.?uniprot.ids?\W?"]),
    Dialect("Scopus", [r"author\W?s\W?.id"], tidy=_scopus),
    Dialect("PubMed", ["authors"], ["pmid", "publication year"], _pubmed),
    Dialect("Web of Science", ["af"], ["ti"]),
    Dialect("Web of Science", ["au"], ["ti"]),
]


def _matching(headings: Sequence[Any], pattern: str) -> str | None:
    return next((it for it in map(str, headings) if re.fullmatch(pattern, it, re.IGNORECASE)), None)


def dialect_of(headings: Sequence[Any]) -> Dialect | None:
    """The first dialect whose signs are all among the headings."""
    for dialect in DIALECTS:
        if all(_matching(headings, pattern) for pattern in (*dialect.ends, *dialect.signs)):
            return None if dialect.ends and named_ends(headings) else dialect
    return None


def in_plain_form(table: InputTable, options: ReadOptions) -> Tidied:
    """A table tidied as its dialect needs, if it has one, and options that name its ends."""
    dialect = dialect_of(table.headings)
    if dialect is None:
        return table, options
    ends = [_matching(table.headings, pattern) for pattern in dialect.ends]
    if len(ends) == 1:
        table = replace(table, members=ends[0])
    if options.source is None and options.target is None and ends:
        options = replace(options, source=ends[0], target=ends[1] if len(ends) > 1 else None)
    table = replace(table, notes=(*table.notes, f"read as {dialect.name} writes it"))
    return dialect.tidy(table, options) if dialect.tidy else (table, options)
