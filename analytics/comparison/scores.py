"""How closely found groups agree with known ones, which may overlap."""

from __future__ import annotations

import numpy as np
import pandas as pd

from .._util.arrays import Rows
from ..core.memberships import Memberships
from .groups import fingerprints, overlaps
from .known import Known, known_sets

__all__ = ["RELEASED_NAMES", "agreement", "compare"]

SCORES = ["match", "exact", "found_match", "known_match"]
RELEASED_NAMES = {"precision": "found_match", "recall": "known_match"}


def compare(groups: Memberships, known: Known, *others: Known) -> pd.DataFrame:
    """A row for each set of known groups: known, entities, groups, found, and the four scores.

    Known groups are cut to the network's entities. Against an attribute, found groups are cut to
    the entities that have it. Only distinct groups of two or more count, on either side.
    """
    rows = []
    for given in (known, *others):
        sets = known_sets(groups, given)
        found = _distinct(groups.members.where(sets.judged[groups.members.items]))
        true = _distinct(sets.members)
        counts = len(np.unique(sets.members.items)), true.n_rows, found.n_rows
        rows.append((sets.title, *counts, *agreement(found, true).values()))
    table = pd.DataFrame(rows, columns=["known", "entities", "groups", "found", *SCORES])
    return table.assign(**{old: table[new] for old, new in RELEASED_NAMES.items()})


def _distinct(members: Rows) -> Rows:
    first = ~pd.Index(fingerprints(members)).duplicated()
    return members.take(np.flatnonzero(first & (members.sizes() > 1)))


def agreement(found: Rows, true: Rows) -> dict[str, float]:
    """The four scores of two lists of distinct groups, each from 0 to 1.

    `found_match` is the mean over found groups of the best Jaccard similarity with a true one,
    `known_match` the same the other way round, and `match` their mean. `exact` is the number of
    groups in both lists, as a share of those in either.
    """
    if not found.n_rows or not true.n_rows:
        return dict.fromkeys(SCORES, 0.0)
    of_found, of_true = np.zeros(found.n_rows), np.zeros(true.n_rows)
    for pairs in overlaps(found, true):
        np.maximum.at(of_found, pairs.first, pairs.jaccard)
        np.maximum.at(of_true, pairs.second, pairs.jaccard)
    means = float(of_found.mean()), float(of_true.mean())
    in_both = int(np.count_nonzero(of_found == 1))
    exact = in_both / (found.n_rows + true.n_rows - in_both)
    return dict(zip(SCORES, [sum(means) / 2, exact, *means], strict=True))
