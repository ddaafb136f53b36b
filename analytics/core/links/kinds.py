"""Kinds of link, such as calls and payments, whose weights are never added to each other.

Each kind is a numeric link attribute, `weight__call`, which is missing where a link lacks that
kind. So whatever stores or exports attributes keeps the kinds too.
"""

from __future__ import annotations

from typing import Any

import numpy as np
import pandas as pd

from ..._util.arrays import Floats, Ints
from ..errors import LimitError

__all__ = ["KIND_PREFIX", "MAX_KINDS", "as_kinds", "kind_columns", "kind_totals", "kind_weights"]

KIND_PREFIX = "weight__"
MAX_KINDS = 100  # each costs a column of 8 bytes for every link
UNNAMED_KIND = "other"  # of a row whose type is empty, and of a link that was added by hand


def as_kinds(types: Any) -> pd.Categorical:
    """Each row's type as one of a sorted list of kinds."""
    names = pd.Series(types).convert_dtypes().astype("str")  # so that 1.0 is "1"
    kinds = pd.Categorical(names.replace("", None).fillna(UNNAMED_KIND))
    if len(kinds.categories) > MAX_KINDS:
        raise LimitError(
            f"There are {len(kinds.categories):,} kinds of link, and the limit is {MAX_KINDS}. "
            "Merge the rare ones, or leave them out."
        )
    return kinds


def kind_columns(data: pd.DataFrame) -> list[str]:
    """The link attributes that hold the weights of kinds."""
    return sorted(name for name in data if str(name).startswith(KIND_PREFIX))


def kind_weights(data: pd.DataFrame) -> pd.DataFrame:
    """A column of weights for each kind. If there are kinds, every link has at least one."""
    columns = {
        name.removeprefix(KIND_PREFIX): pd.to_numeric(data[name], errors="coerce")
        for name in kind_columns(data)
    }
    kinds = pd.DataFrame(columns, index=data.index, dtype=np.float64)
    if columns and (bare := kinds.isna().all(axis=1)).any():
        kinds.loc[bare, UNNAMED_KIND] = 1.0
    return kinds


def kind_totals(links: Ints, weights: Floats, kinds: pd.Categorical) -> dict[str, Floats]:
    """From rows of links numbered 0, 1, 2: each link's `weight`, and its weight in each kind.

    With one kind, that kind's weight is the `weight`. With several, `weight` counts the link's
    kinds of positive weight. Where it has none, it is minus the count of its negative ones.
    """
    shape = len(kinds.categories), links.max(initial=-1) + 1
    cells = np.ravel_multi_index((kinds.codes, links), shape)
    sums = np.bincount(cells, weights, shape[0] * shape[1]).reshape(shape)
    positive, negative = (sums > 0).sum(axis=0), (sums < 0).sum(axis=0)
    overall = sums[0] if len(sums) == 1 else np.where(positive > 0, positive, -negative)
    totals = {"weight": overall.astype(np.float64)}
    for name, column in zip(kinds.categories, sums, strict=True):
        totals[KIND_PREFIX + name] = np.where(column == 0, np.nan, column)
    return totals
