"""What a group is: the known sets that it holds more of than chance would give."""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np
import pandas as pd

from .._util.checks import number
from ..core.errors import InputError
from ..core.memberships import Memberships
from ..core.names import numbered
from .groups import Overlaps, overlaps
from .known import Known, known_sets

SIGNIFICANT = 0.05
# To name a group, a set holds these shares of its members: of those that are known, and of all.
LEAST_OF_KNOWN, LEAST_OF_ALL = 1 / 2, 1 / 3
LEAST_EXPLAINED = 1 / 3  # of the groups, for an attribute to explain them


def enrichment(groups: Memberships, known: Known, *, max_q: float = SIGNIFICANT) -> pd.DataFrame:
    """The pairs of a group and a known set that share more members than chance would give.

    `p` is from the hypergeometric test among the network's entities, or for an attribute among
    those that have it. `q` corrects it for every pair of a group and a set, whether or not they
    share a member (Benjamini and Hochberg). Rows with `q` up to `max_q` come least `p` first:
    group, set, overlap, expected, p, q, name (the group's), size and set_size.
    """
    from scipy.stats import hypergeom

    max_q = number("max_q", max_q, least=0, most=1)
    sets = known_sets(groups, known)
    members = groups.members.where(sets.judged[groups.members.items])
    pairs = Overlaps.joined(list(overlaps(members, sets.members)))
    sizes, set_sizes = members.sizes()[pairs.first], sets.members.sizes()[pairs.second]
    n = int(np.count_nonzero(sets.judged))
    cases = pd.MultiIndex.from_arrays([pairs.shared, set_sizes, sizes])
    codes, distinct = cases.factorize()  # many pairs have the same three counts
    shared, in_set, in_group = np.array(distinct.tolist(), np.int64).reshape(-1, 3).T
    p = hypergeom.sf(shared - 1, n, in_set, in_group)[codes]

    order = np.lexsort([pairs.second, pairs.first, -pairs.jaccard, p])
    n_tests = np.count_nonzero(members.sizes()) * sets.members.n_rows
    scaled = p[order] * n_tests / np.arange(1, len(p) + 1)
    q = np.minimum.accumulate(scaled[::-1])[::-1].clip(max=1)
    order, q = order[q <= max_q], q[q <= max_q]
    columns = {
        "group": groups.group_ids[pairs.first[order]],
        "set": sets.names[pairs.second[order]],
        "overlap": pairs.shared[order],
        "expected": (sizes * set_sizes / max(n, 1))[order],
        "p": p[order],
        "q": q,
        "name": groups.group_names[pairs.first[order]],
        "size": sizes[order],
        "set_size": set_sizes[order],
    }
    return pd.DataFrame(columns)


def _naming_rows(groups: Memberships, known: Known) -> pd.DataFrame:
    """For each group that a set can name, that row of `enrichment`, with the group's whole size."""
    table = enrichment(groups, known)
    sizes = groups.members.sizes()[groups.group_ids.get_indexer(table["group"])]
    fits = table["overlap"] >= np.maximum(LEAST_OF_KNOWN * table["size"], LEAST_OF_ALL * sizes)
    return table.assign(size=sizes)[fits].drop_duplicates("group")


def fitting_sets(groups: Memberships, known: Known) -> pd.Series:
    """For each group, by id, the set that fits it, as 'Sales (14 of 16)'. Missing if none does."""
    best = _naming_rows(groups, known).set_index("group").astype("str")
    names = best["set"] + " (" + best["overlap"] + " of " + best["size"] + ")"
    if isinstance(known, str):  # a bare number says nothing: 'dorm 169'
        names = names.mask(pd.to_numeric(best["set"], errors="coerce").notna(), f"{known} " + names)
    return names.reindex(groups.group_ids)


def names_by(groups: Memberships, known: Known) -> pd.Series:
    """A distinct name for each group, by id: 'Sales (14 of 16)', or its own if no set fits.

    The set is the most significant of those that hold half of the group. Members that lack an
    attribute do not count against it, but it must hold a third of all.
    """
    names = fitting_sets(groups, known)
    names = pd.Index(names.where(names.notna(), groups.group_names.array), dtype="str")
    return pd.Series(numbered(names), groups.group_ids.rename("id"), name="name")


def with_known_names(
    levels: Sequence[Memberships],
    roles: Sequence[str],
    known: Known,
    annotations: pd.DataFrame | None,
) -> pd.DataFrame:
    """The annotations, in which each group that has no name gets that of the set that fits it.

    The word in `roles` for its level goes before the counts: 'Sales (region 140 of 160)'.
    """
    names = pd.concat(
        fitting_sets(groups, known).str.replace(r"\((?=\d+ of \d+\)$)", f"({role}", regex=True)
        for groups, role in zip(levels, roles, strict=True)
    ).dropna()
    table = pd.DataFrame({"name": numbered(pd.Index(names))}).set_axis(names.index)
    return table if annotations is None else annotations.combine_first(table)


class Explanation(NamedTuple):
    """An attribute that explains groups: how many it names, and each one's value or a gap."""

    attribute: str
    n_named: int
    names: pd.Series


def explaining_attribute(groups: Memberships) -> Explanation | None:
    """The attribute of the entities that best explains the groups, or None if none does.

    It must name at least a third of the groups. Of several, the best is the one whose values are
    most like the groups that they name, so a department beats a yes or a no. Attributes that are
    nearly unique to each entity, such as names and measurements, are not tried.
    """
    best, most = None, 0.0
    for attribute, values in groups.attributes.items():
        try:
            if not 2 <= values.nunique() <= values.count() / 2:
                continue
            rows = _naming_rows(groups, attribute)
        except (TypeError, InputError):  # lists, which cannot be counted, or only blanks
            continue
        likeness = (rows["overlap"] / (rows["size"] + rows["set_size"] - rows["overlap"])).sum()
        if len(rows) >= LEAST_EXPLAINED * groups.members.n_rows and likeness > most:
            best, most = (attribute, len(rows)), likeness
    return None if best is None else Explanation(*best, fitting_sets(groups, best[0]))
