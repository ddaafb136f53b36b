"""What a picture or a report says of groups beyond their names: only what `show` names."""

from collections.abc import Collection, Iterable

import pandas as pd

from ..analytics.comparison.enrichment import fitting_sets
from ..analytics.core.errors import InputError, option
from ..analytics.core.two_mode import TwoModeNetwork


def checked_show(show: str | Iterable[str], available: Collection[str]) -> list[str]:
    """The names to show, each of which is one of the attributes and notes that there are."""
    names = [show] if isinstance(show, str) else list(dict.fromkeys(show))
    if unknown := [name for name in names if name not in available]:
        listed = ", ".join(sorted({repr(name) for name in available} - {"'name'"})) or "none"
        raise InputError(
            f"{option('show', unknown[0])} is no attribute or note. There are: {listed}."
        )
    return names


def is_category(values: pd.Series) -> bool:
    """Whether values repeat, as a department does and a remark does not."""
    return bool(2 <= values.astype("str").nunique() <= values.count() / 2)


def mostly(groups: TwoModeNetwork, show: Iterable[str]) -> pd.DataFrame:
    """For each attribute shown that fits any group, the value that fits: 'dorm 5 (61 of 70)'."""
    table = pd.DataFrame(index=range(groups.n_groups))
    for name, values in groups.attributes.filter(show).items():
        if groups.n_groups and is_category(values):
            table[f"mostly {name}"] = fitting_sets(groups, name).array
    return table.dropna(axis="columns", how="all")


def short_names(groups: TwoModeNetwork) -> pd.Index:
    """Most names start alike, which would crowd a picture. A number needs the words, though."""
    starts = "Around|(Part|Cluster) around"
    if getattr(groups, "level", 0):  # only the top level's regions say what they are
        starts += "|(Region|Inner region|Innermost region) of"
    return groups.group_names.str.replace(rf"^({starts}) (?=\D)", "", regex=True)


def label_lines(groups: TwoModeNetwork, shown: pd.DataFrame) -> list[list[str]]:
    """Each group's label: its name, and then its values in `shown`."""
    texts = shown.astype("str").to_numpy(object, na_value="").tolist()
    rows = zip(short_names(groups), texts, strict=True)
    return [[name, *filter(None, values)] for name, values in rows]
