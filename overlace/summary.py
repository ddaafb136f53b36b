"""What a write returns."""

import shlex
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from typing import Any

import pandas as pd

from .analytics.core.result import Result, counted
from .analytics.core.two_mode import AnyNetwork
from .change.history import SHOWN, describe_changes

HEADINGS = {
    "archived": "Annotations that went into the archive",
    "restored": "Annotations that came back from the archive",
    "differing": "Annotations that the new data differs from",
}


@dataclass(frozen=True, eq=False, repr=False, kw_only=True)
class WriteSummary(Result):
    """What a write stored of the `network` called `name`, and in how many `seconds`.

    Attributes
    ----------
    parts : dict
        The counts and parameters of the network and of each analysis that was stored, by kind. It
        is empty if the network was there already and no analysis was asked for.
    results : dict
        The result of each analysis, by kind.
    dropped : list of str
        The kinds of analysis that went with a replaced network.
    changes : pandas.DataFrame or None
        After a refresh or a replacement, a row for each change, with those to what analysts have
        annotated (`watched`) first. `kind` is "entities", "bridges" or a kind of group, and
        `change` is a sentence. The rest are the columns of `ol.changes`, the counts `n_joined` and
        `n_left`, and a bridge's `before_score` and `after_score`.
    archived, restored, differing : list of str
        The annotations that went into the archive, those that came back from it, and those for
        which the new data has another value.
    n_nodes, n_relationships : int
        The size of those parts.
    n_changed : int
        How many nodes and relationships had to be added, changed or deleted.
    """

    name: str
    network: AnyNetwork
    parts: Mapping[str, Mapping[str, Any]]
    results: Mapping[str, Any]
    dropped: Sequence[str] = ()
    changes: pd.DataFrame | None = None
    archived: Sequence[str]
    restored: Sequence[str]
    differing: Sequence[str]
    n_nodes: int
    n_relationships: int
    n_changed: int
    seconds: float

    @property
    def result(self) -> Result:
        """The analysis (for the main job, that of the affiliations), or else the network."""
        return next(iter(self.results.values()), self.network)

    def to_dict(self) -> dict[str, Any]:
        """The counts, the time, `parts`, `changes` and what became of annotations."""
        counts = {"nodes": self.n_nodes, "relationships": self.n_relationships}
        counts |= {"changed": self.n_changed}
        told = {"dropped": list(self.dropped), "seconds": round(self.seconds, 2)}
        told |= {key: list(getattr(self, key)) for key in HEADINGS}
        if self.changes is not None:
            told["changes"] = self.changes.to_dict("records")
        return {"name": self.name, **counts, **told, "stored": dict(self.parts)}

    def describe_changes(self) -> list[str]:
        """Lines that tell what has changed, and what became of annotations."""
        lines = [] if self.changes is None else list(describe_changes(self.changes))
        for key, heading in HEADINGS.items():
            if notes := getattr(self, key):
                lines += [f"{heading}: {len(notes):,}.", *(f"  {note}" for note in notes[:SHOWN])]
        name = shlex.quote(self.name)
        if self.changes is not None and len(self.changes):
            lines.append(f"All changes: overlace changes {name}")
        if self.archived:
            lines.append(f"The archive: overlace archive {name}")
        return lines

    def to_frame(self) -> pd.DataFrame:
        """Each count and parameter of each part, in the columns part, property and value."""
        rows = [(kind, *item) for kind, values in self.parts.items() for item in values.items()]
        return pd.DataFrame(rows, columns=["part", "property", "value"])

    def __str__(self) -> str:
        if not self.parts:
            return f"{self.name} holds this network already; nothing changed."
        sizes = (
            f"{counted(self.n_nodes, 'node')} and {counted(self.n_relationships, 'relationship')}"
        )
        what, seconds = f"{self.name} ({', '.join(self.parts)})", f"{self.seconds:.1f} s"
        text = f"Stored {what}: {sizes} in {seconds}."
        if not self.n_changed:
            text = f"{what} is up to date: {sizes}, compared in {seconds}."
        elif self.n_changed < self.n_nodes + self.n_relationships:
            text = f"Updated {what}: {self.n_changed:,} changes to {sizes} in {seconds}."
        if self.dropped:
            text += f" Dropped with the old network: {', '.join(self.dropped)}."
        if self.archived:
            text += f" {counted(len(self.archived), 'annotation')} archived."
        return text

    def __repr__(self) -> str:
        return f"<{self}>"
