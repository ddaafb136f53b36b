"""The section on what the last refresh or replacement changed."""

from __future__ import annotations

from collections.abc import Callable, Sequence

import pandas as pd

from ..analyses.sections import Link, Section, Table
from ..analytics.core.result import counted
from ..analytics.core.two_mode import AnyNetwork

__all__ = ["changes_section"]

MEANING = (
    "These are the changes since the version of the network before this one. A group that goes on "
    "with mostly the same members has changed; otherwise groups merge, split, are born or end. "
    "A bridge rises or falls with its bridge score."
)
TERMS = {
    "after": "The group or entity as it is now.",
    "joined": "New members.",
    "left": "Those who are members no more.",
}


def changes_section(
    changes: pd.DataFrame, total: int, network: AnyNetwork, sections: Sequence[Section]
) -> Section:
    """`changes` is the saved query of that name, which has the first rows of `total`."""
    entity = _linker("entity", network.names)
    linkers, kinds = {}, set(changes["kind"])
    for family in (section.family for section in sections if section.family):
        if (kind := counted(2, family.noun).removeprefix("2 ")) in kinds:
            linkers[kind] = _linker(family.noun, family.groups.group_names)
    frame = changes[["change", "kind", "event", "after", "joined", "left"]].copy()
    now = zip(frame["kind"], frame["after"], strict=True)
    frame["after"] = pd.Series(
        [linkers.get(kind, entity)(name) for kind, name in now], dtype=object
    )
    for column in ("joined", "left"):
        frame[column] = frame[column].map(lambda names: list(map(entity, names)))
    said = [
        f"{str(kind).capitalize()}: "
        + ", ".join(f"{n:,} {event}" for event, n in rows["event"].value_counts(sort=False).items())
        + "."
        for kind, rows in changes.groupby("kind", sort=False)
    ]
    if total > len(changes):
        said.append(f"That counts only the first {len(changes):,} of {total:,} changes.")
    return Section("Changes", said, MEANING, tables=[Table("Each change", frame, TERMS, total)])


def _linker(noun: str, names: pd.Index) -> Callable[[str], Link | str]:
    """Changes are stored by name, so a name is linked only where exactly one thing has it now."""
    shared = names.duplicated(keep=False)
    places = {name: at for at, name in enumerate(names.tolist()) if not shared[at]}
    return lambda name: Link(noun, places[name], name) if name in places else name
