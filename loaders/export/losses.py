"""What a format cannot hold of a network, so that `export` can say so."""

from __future__ import annotations

from collections.abc import Iterator

import pandas as pd
import pyarrow as pa

from ...analytics.core.conversion import flattened
from ...analytics.core.errors import InputError
from ...analytics.core.links import DATE_LISTS
from ...analytics.core.two_mode import AnyNetwork, TwoModeNetwork
from ..tables.cells import clean_text, infer_type, narrow_type, quote
from ..tables.headings import quote_all
from .columns import as_arrow, as_text

__all__ = ["check_ids", "describe_losses"]


def _text(column: pd.Series) -> pd.Series:
    return pd.Series(pd.array(as_text(column), "str"))


def _as_read(text: pd.Series, kind: str) -> pd.Series:
    """Text as `read` cleans it in an id, or in any cell of a CSV file."""
    return clean_text(text.str.replace("\r\n?", "\n", regex=True) if kind == "csv" else text)


def check_ids(network: AnyNetwork, kind: str) -> None:
    """Refuse ids that would not come back as the same number of nodes."""
    for side in flattened(network, ())[0]:
        ids = side.attributes.index
        text = _as_read(_text(ids.to_series()), kind)
        clash = text.duplicated(keep=False) | (text == "")
        if clash.any():
            raise InputError(
                f"Ids in a file are trimmed text, which is empty or the same for "
                f"{quote_all(ids[clash].tolist())}. Use to_networkx(), or change those ids."
            )
        illegal = {"csv": r"\x00", "cxt": r"[\x00\r\n]", "gmt": r"[\x00\t\r\n]"}.get(kind)
        if illegal and (found := ids[text.str.contains(illegal)]).size:
            raise InputError(f"A .{kind} file cannot hold the id {quote(found[0])}. Use Parquet.")


def _survives(name: str, column: pd.Series, kind: str) -> bool:
    column = narrow_type(column)
    if column.dtype.kind in "ibf" and kind != "csv":
        return True
    if kind == "parquet":
        return column.dtype != object or as_arrow(column).type != pa.large_string()
    if kind in ("graphml", "hif"):
        return bool(column.dtype == "str" or (kind == "hif" and column.dtype.kind == "O"))
    text = _as_read(_text(column), kind).fillna("")
    back = text.replace("", None) if name in ("name", "label") else infer_type(text)
    return bool(back.dropna().tolist() == column.dropna().tolist())


def describe_losses(network: AnyNetwork, kind: str) -> Iterator[str]:
    """A sentence for each thing that `read` will not give back as it is."""
    sides, _, _, links = flattened(network, ())
    ids = [side.attributes.index.to_series() for side in sides]
    if any(len(column) and column.dtype != "str" for column in ids):
        yield "ids that are numbers will be read back as text"
    elif any(not _as_read(_text(column), kind).equals(_text(column)) for column in ids):
        yield "ids will be read back trimmed and NFC-normalised"
    if getattr(network, "things", None) is not None:
        yield "shared things are left out; export the network's `things` to a file of their own"
    nodes = [pair for side in sides for pair in side.attributes.items()]
    by_group = type(network) is not TwoModeNetwork and len(sides) > 1 and kind in ("csv", "parquet")
    bare = kind in ("cxt", "gmt")
    dropped = [*nodes, *links.items()] if bare else list(links.items()) if by_group else []
    if kind == "gmt":  # which is meant for members alone, so only what belongs to them is missed
        dropped = list(links.items()) if type(network) is TwoModeNetwork else []
    if dropped:
        names = list(dict.fromkeys(name for name, _ in dropped))
        yield f"{quote_all(names)} left out; GraphML holds every attribute"
    if bare:
        return
    others = (
        []
        if by_group
        else [it for it in links.items() if it[0] not in ("weight", "time", *DATE_LISTS)]
    )
    changed = [name for name, column in nodes + others if not _survives(name, column, kind)]
    if changed:
        better = "to_networkx()" if kind == "parquet" else "Parquet"
        yield (
            f"{quote_all(list(dict.fromkeys(changed)))} will be read back with another type, or "
            f"trimmed; {better} keeps more"
        )
