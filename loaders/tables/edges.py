"""Links or memberships from a table whose layout is known, with their weights and times."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import dataclass, replace

import numpy as np
import pandas as pd

from ...analytics._util.arrays import Flags, link_keys, marked, pair_keys
from ...analytics.core.errors import InputError, option
from ...analytics.core.links.dates import DATE_LISTS
from ...analytics.core.result import counted
from ..draft import Draft, ReadOptions
from . import cells
from . import headings as words
from .cells import is_blank, is_numeric, quote, refuse_cells
from .ends import End, pair_up, read_ends
from .header import InputTable
from .headings import find_heading, find_role, heading_key

__all__ = ["TableLayout", "read_links", "with_link_data"]


@dataclass(frozen=True)
class TableLayout:
    """Which columns of a table give the two ends of its links. All are positions."""

    sources: Sequence[int]  # or entities; several columns each give a name
    targets: Sequence[int]  # or groups
    two_mode: bool | None = None  # None reads one mode, and looks for signs of two
    described: int | None = None  # the end, 0 or 1, that other columns describe; else the link


def read_links(table: InputTable, layout: TableLayout, options: ReadOptions) -> Draft:
    """Link each name at one end of a row to each at the other. An empty end gives no link."""
    sides, ends = (layout.sources, layout.targets), [*layout.sources, *layout.targets]
    roles, warnings = _link_roles(table, ends, options)
    names, doubts = read_ends(table, sides, options, two_mode=bool(layout.two_mode))
    rows, sources, targets = pair_up(*names)
    first, second = (table.columns[side[0]] for side in sides)
    warnings += doubts + _check_empty_ends(first, second, names[0].sizes == 0, names[1].sizes == 0)

    nodes = [pd.DataFrame(index=end.ids) for end in names]
    unused = ends
    if layout.described is not None:
        others = table.attributes([*ends, roles.get("weight")])
        nodes[layout.described] = _describe(names[layout.described], others)
        unused = [n for n in range(len(table.columns)) if n not in roles.values()]
    draft = Draft(entities=nodes[0], groups=nodes[1], sources=sources, targets=targets)
    if not layout.two_mode:
        draft = draft.in_one_mode()
        if table.from_file:
            _check_float_ids(first, second)
        if layout.two_mode is None:
            warnings += _check_modes(draft, first, second)
    if table.names:
        shown = draft.entities.index.astype("str").map(table.names)
        draft = replace(draft, entities=draft.entities.assign(name=shown))

    linking = table
    if rows is not None:  # a row that gives no link needs no weight
        kept, rows = np.unique(rows, return_inverse=True)
        linking = replace(table, columns=[column.iloc[kept] for column in table.columns])
    draft = _with_values(draft, linking, roles, options, unused, fill_weights=bool(options.weight))
    if rows is not None:
        draft = replace(draft, links=draft.links.take(rows).reset_index(drop=True), row="pair")
    if options.weight is None and not {"weight", "distance"} & {*roles}:
        draft = _weighed_by_ties(draft)
    used = {
        role: " + ".join(str(table.headings[position]) for position in side)
        for role, side in zip(draft.roles, sides, strict=True)
    }
    for copies in (n for n, word in enumerate(table.keys) if word in ("cc", "bcc")):
        if copies not in ends and not is_blank(table.columns[copies]).all():
            both = option("target", [str(second.name), str(table.headings[copies])])
            warnings.append(
                f"The names in {quote(table.headings[copies])} give no links. Give {both}."
            )
    draft = replace(draft, columns=used | dict(draft.columns))
    draft = draft.with_notes(*table.notes, *_hints(table, draft, options))
    return draft.with_warnings(*table.warnings, *warnings)


def _link_roles(
    table: InputTable, ends: Sequence[int], options: ReadOptions
) -> tuple[dict[str, int], list[str]]:
    """The columns of the weight, the time and so on, and a warning if a score is passed over."""
    wanted = options.link_columns
    found = {role: find_role(table.headings, role, choice) for role, choice in wanted.items()}
    roles = {role: position for role, position in found.items() if position is not None}
    taken = [*ends, *roles.values()]
    if len(set(taken)) < len(taken):
        raise InputError("one column is given two roles. Name a different column for each.")
    spare = [None if n in taken else heading for n, heading in enumerate(table.headings)]
    if (time := find_heading(spare, words.TIMES)) is not None and options.time is not False:
        roles.setdefault("time", time)
    if options.weight is False or "weight" in roles or "distance" in roles:
        return roles, []
    weight = find_heading(spare, words.WEIGHTS)
    if not table.headed and len(spare) > 2 and spare[2] and is_numeric(table.columns[2], 0.5):
        weight = 2
    elif weight is not None and table.keys[weight] != "weight":  # `value` may be anything
        lacking = _is_absent(table.columns[weight])
        if not is_numeric(table.columns[weight][~lacking], 0.01):
            return roles, []
        if lacking.any():
            return roles, [
                f"The column {quote(spare[weight])} is not taken as the weight, since it is empty "
                f"in {counted(lacking.sum(), 'row')} of {len(lacking):,}. Give "
                f"{option('weight', spare[weight])} to use it, with 1 for those."
            ]
    return roles if weight is None else {"weight": weight, **roles}, []


def _is_absent(column: pd.Series) -> pd.Series:
    if column.dtype == object:  # among a graph's plain values, NaN is a wrong value, not none
        return pd.Series([it is None or it is pd.NA for it in column.tolist()], column.index, bool)
    return column.isna() | column.isin(["", "-"]) if column.dtype == "str" else column.isna()


def with_link_data(
    draft: Draft, links: pd.DataFrame, options: ReadOptions, weights: Sequence[str] = ("weight",)
) -> Draft:
    """Give a graph's links their attributes. A link without a weight, among others, weighs 1."""
    found = {
        "weight": find_role(list(links.columns), "weight", options.weight, weights),
        "time": find_role(list(links.columns), "time", options.time, ["time"]),
    }
    roles = {role: position for role, position in found.items() if position is not None}
    table = InputTable([column for _, column in links.items()], decimal=options.decimal)
    return _with_values(draft, table, roles, options, (), fill_weights=True)


def _with_values(
    draft: Draft,
    table: InputTable,
    roles: dict[str, int],
    options: ReadOptions,
    unused: Sequence[int],
    *,
    fill_weights: bool,
) -> Draft:
    """Give each link its row's weight, time and attributes. A column that is empty has no role."""
    weight, time = roles.get("weight"), roles.get("time")
    links = table.attributes([*unused, weight, time], reserved=("weight", "time"))
    used = {role: n for role, n in roles.items() if not _is_absent(table.columns[n]).all()}
    if "time" in used:
        column = table.columns[used["time"]]
        links.insert(0, "time", cells.parse_times(column, table.decimal, options.day_first).array)
        for name in set(DATE_LISTS) & set(links):
            links[name] = _decode_lists(links[name].set_axis(column.index)).array
    if "weight" in used:
        column = table.columns[used["weight"]]
        if fill_weights and (lacking := _is_absent(column)).any():
            column = column.astype(object).mask(lacking, 1)
            filled = f"weight 1 for {counted(lacking.sum(), 'row')} without one"
            named = options.weight is not None  # in a graph file, 1 is what no weight means
            draft = draft.with_warnings(f"Taking {filled}.") if named else draft.with_notes(filled)
        links.insert(0, "weight", cells.parse_numbers(column, table.decimal))
    columns = {
        role: str(table.headings[n]) if role in ("weight", "time") else table.attribute_name(n)
        for role, n in used.items()
    }
    directed = "Type" in links and bool((links["Type"] == "Directed").any())  # as Gephi writes it
    return replace(draft, links=links, columns=columns, directed=draft.directed or directed)


def _decode_lists(column: pd.Series) -> pd.Series:
    """The lists that `export` writes as JSON where a format has none."""
    if cells.narrow_type(column).dtype != "str":
        return column
    lists = column.map(cells.literal_list, na_action="ignore").astype(object)
    refuse_cells(column, column.notna() & lists.isna(), "where a list such as [1, 2] is needed.")
    return lists


def _describe(end: End, attributes: pd.DataFrame) -> pd.DataFrame:
    """The rows' attributes as those of an end that has a name of its own in each row."""
    attributes = attributes.set_axis(end.ids[end.codes]).reindex(end.ids)
    if (name := find_heading(list(attributes.columns), words.NAMES)) is None:
        return attributes
    return attributes.rename(columns={attributes.columns[name]: "name"})


def _hints(table: InputTable, draft: Draft, options: ReadOptions) -> list[str]:
    """Notes on options that would make use of columns which are now mere attributes."""
    links = draft.links.drop(columns=[*draft.columns.values(), "time"], errors="ignore")
    if not table.headed:
        if "weight" in links and not options.time and links["weight"].between(3e8, 3e9).all():
            return [f"the weights look like Unix times, which {option('time', 3)} would read"]
        texts = links.select_dtypes("str") if draft.groups is None and not options.type else {}
        kinds = [name for name in texts if 1 < links[name].nunique() <= 10]
        return [f"{option('type', int(name[7:]))} would give kinds of link" for name in kinds[:1]]
    if "weight" in draft.links or options.weight is False or options.distance:
        return []
    numbers = links.select_dtypes("number").filter(regex=r"(?i)^(?!.*(\b|_)id\b)")
    for name in numbers:
        if heading_key(name) in words.DISTANCES:
            return [f"{option('distance', name)} would weigh near pairs most"]
    names = list(numbers)[:1] if len(numbers.columns) < 4 else []
    return [f"{option('weight', name)} would weigh links, if more means closer" for name in names]


def _weighed_by_ties(draft: Draft) -> Draft:
    """Weigh a table of nearly all pairs, which cannot all be links, by its column of zeros."""
    numbers = draft.links.select_dtypes(["number", "bool"]).drop(columns="time", errors="ignore")
    zeros = (numbers == 0).mean()
    found = [it for it in zeros.index[zeros > 0.1] if heading_key(it) not in words.DISTANCES]
    if not found:
        return draft
    n, ends = len(draft.entities), (draft.sources, draft.targets)
    if draft.groups is None:
        pairs, keys = n * (n - 1) / 2, link_keys(*ends)[ends[0] != ends[1]]
    else:
        pairs, keys = n * len(draft.groups), pair_keys(*ends)
    name = found[0]
    choice = f"Give {option('weight', name)} if 0 there is no link, or {option('weight', False)}."
    if pairs < 6 or len(keys) < 0.9 * pairs or len(pd.unique(keys)) < 0.9 * pairs:
        if zeros[name] < 0.5 or len(keys) < 10:
            return draft
        return draft.with_warnings(f"Most rows have 0 in {quote(name)}, and are links. {choice}")
    if len(found) > 1:
        raise InputError(f"it lists all pairs, with zeros in {cells.quote_all(found)}. {choice}")
    links = draft.links.astype({name: float}).fillna({name: 0}).rename(columns={name: "weight"})
    draft = replace(draft, links=links, columns={"weight": name, **draft.columns})
    return draft.with_warnings(f"It lists all pairs, so {quote(name)} is taken as the weight.")


def _check_empty_ends(
    first: pd.Series, second: pd.Series, no_first: Flags, no_second: Flags
) -> list[str]:
    """Refuse a row of totals or a footnote, and warn of any other row with an empty end."""
    empty = no_first | no_second
    if not empty.any():
        return []
    trailing = np.logical_and.accumulate(empty[::-1])[::-1]
    set_apart = np.diff(first.index, prepend=first.index[0]) > 1
    totals = first.astype("str").str.fullmatch(r"(?i)(grand |sub)?(totals?|sum|summe|gesamt):?")
    sentences = first.astype("str").str.contains(" ", regex=False).to_numpy(bool)
    footer = trailing & (totals.to_numpy(bool) | (sentences & set_apart & (set_apart.sum() == 1)))
    problem = "and looks like a total or a note below the table. Remove it."
    refuse_cells(second, footer & no_second, problem)
    place = f"{first.index.name} {first.index[int(np.argmax(empty))]}"
    return [
        f"An end is empty in {counted(empty.sum(), 'row')}, from {place}. Any name at the other "
        "end is kept, without a link."
    ]


def _check_modes(draft: Draft, first: pd.Series, second: pd.Series) -> list[str]:
    """Look in a one-mode reading for signs of two modes, where person 1 is not board 1."""
    sources, targets = (marked(it, len(draft.entities)) for it in (draft.sources, draft.targets))
    both = draft.entities.index[sources & targets]
    by_headings = words.membership_ends([first.name, second.name]) is not None
    by_values = len(draft.sources) >= 10 and min(sources.sum(), targets.sum()) >= 3
    choice = (
        f"Give {option('two_mode', True)} to read entities and their groups, or "
        f"{option('two_mode', False)}."
    )
    if by_headings and len(both):
        refuse_cells(second, second.isin(both), f"and so has {first.name!r}. {choice}")
    if len(both) or not (by_headings or by_values):
        return []
    return [f"The columns {first.name!r} and {second.name!r} have no name in common. {choice}"]


def _check_float_ids(first: pd.Series, second: pd.Series) -> None:
    """One column saved as 1.0, 2.0 and the other as 1, 2 would double every entity."""
    for floats, others in ((first, second), (second, first)):
        if floats.dtype == "str" and floats.head(1000).str.fullmatch(r"([0-9]+\.0)?").all():
            twice = floats.str.removesuffix(".0").isin(others.unique()) & (floats != "")
            problem = "which the other column spells without .0. Save both alike."
            refuse_cells(floats, twice, problem)
