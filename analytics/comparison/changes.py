"""What changed between two results: their groups, and who bridges them."""

from __future__ import annotations

import numpy as np
import pandas as pd

from .._util.checks import one_of
from ..core.memberships import Memberships
from ..core.result import Result
from ..core.two_mode import TwoModeNetwork
from .groups import groups_of
from .successors import SAME, Succession, same_entities, successors

__all__ = ["bridge_changes", "changes", "group_changes"]

LEAST_SHIFT = 0.5  # of a bridge score: half a separate group


def changes(before: Result, after: Result, *, of: str = "groups") -> pd.DataFrame:
    """What changed from one result to another.

    Entities are matched by id, and groups by their members: a successor holds most of the earlier
    group, or that group most of it. Groups that are the same are left out.

    Parameters
    ----------
    before, after : Communities, Affiliations, Clusters or TwoModeNetwork
        Two results of the same kind.
    of : {"groups", "bridges"}
        Whether to list the groups that changed, or the entities that rose or fell as a bridge.

    Returns
    -------
    DataFrame
        For groups: `event` (merged, split, born, ended or changed), the ids `before` and `after`,
        the lists of entities that `joined` and `left`, `before_name` and `after_name`. A merger or
        a split has a row for each part. For bridges: `event` (rose or fell), `id`, `name`, and the
        bridge score `before` and `after`, where it moved by 0.5 or more; largest move first.

    Examples
    --------
    >>> ring = [("Ann", "Bo"), ("Ann", "Cy"), ("Bo", "Cy")]
    >>> grown = [*ring, ("Di", "Ann"), ("Di", "Bo"), ("Di", "Cy")]
    >>> before, after = ol.affiliations(ol.read(ring)), ol.affiliations(ol.read(grown))
    >>> ol.changes(before, after)[["event", "joined", "left"]]
         event joined left
    0  changed   [Di]   []
    """
    earlier, later = groups_of(before, "before"), groups_of(after, "after")
    if one_of("of", of, ["groups", "bridges"]) == "bridges":
        return bridge_changes(earlier, later)
    return group_changes(earlier, later, successors(earlier, later))


def group_changes(before: Memberships, after: Memberships, succession: Succession) -> pd.DataFrame:
    """The table of `changes`, from the `successors` of these two."""
    steps = np.flatnonzero(succession.kinds != SAME)
    ids = same_entities(before, after)[0]

    def of_side(labels: pd.Index, groups: np.ndarray) -> pd.Series:
        return pd.Series(labels).convert_dtypes().reindex(groups[steps]).array

    columns = {
        "event": succession.events[steps],
        "before": of_side(before.group_ids, succession.before),
        "after": of_side(after.group_ids, succession.after),
        "joined": pd.Series(succession.joined(steps).to_lists(ids), dtype=object),
        "left": pd.Series(succession.left(steps).to_lists(ids), dtype=object),
        "before_name": of_side(before.group_names, succession.before),
        "after_name": of_side(after.group_names, succession.after),
    }
    return pd.DataFrame(columns)


def bridge_changes(before: TwoModeNetwork, after: TwoModeNetwork) -> pd.DataFrame:
    """The table of `changes(of="bridges")`. Joining a first group makes nobody a bridge."""
    ids, places = same_entities(before, after)
    old, new = np.zeros(len(ids)), np.zeros(len(ids))
    old[places], new[: after.n_entities] = before.bridge_scores, after.bridge_scores
    shifts = np.maximum(new, 1) - np.maximum(old, 1)
    moved = np.flatnonzero(np.abs(shifts) >= LEAST_SHIFT)
    moved = moved[np.argsort(-np.abs(shifts[moved]), kind="stable")]
    names = after.names.append(before.names[places >= after.n_entities])
    columns = {
        "event": pd.Index(["fell", "rose"]).take((shifts[moved] > 0).astype(int)),
        "id": ids[moved],
        "name": names[moved],
        "before": old[moved],
        "after": new[moved],
    }
    return pd.DataFrame(columns)
