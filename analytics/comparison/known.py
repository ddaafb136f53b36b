"""Known groups, in whichever form they come, and how closely found ones agree with them."""

from collections.abc import Collection, Iterable, Mapping
from typing import Any, NamedTuple, TypeAlias

import numpy as np
import pandas as pd

from .._util.arrays import Flags, Ints, Rows, marked, pair_keys, take_or_missing, unpack_pairs
from ..core.entities import Entities
from ..core.errors import InputError
from ..core.ids import suggestions
from ..core.memberships import Memberships
from ..core.result import Result
from .groups import fingerprints, groups_of, overlaps

Known: TypeAlias = str | pd.Series | Mapping[Any, Any] | Iterable[Collection[Any]] | Result

SCORES = ["match", "exact", "found_match", "known_match"]
RELEASED_NAMES = {"precision": "found_match", "recall": "known_match"}


class KnownSets(NamedTuple):
    """Known groups, cut to the entities of a result. None is empty."""

    title: str
    names: pd.Index
    members: Rows
    judged: Flags  # the entities of which something is known: for an attribute, those that have it


def known_sets(groups: Entities, known: Known) -> KnownSets:
    """Read known groups. Entities that `groups` lacks are passed over.

    `known` is the name of an attribute; a Series or mapping from entity to group; a mapping from a
    group's name to its members; a list of groups; or a result that has groups. Entities are given
    by id or by name.
    """
    if isinstance(known, str):
        values = _attribute(groups, known)
        return _from_labels(groups, known, np.arange(len(values)), values)
    if isinstance(known, Result):
        other = groups_of(known, "known")
        readings = [_positions(groups, keys) for keys in (other.ids, other.names)]
        entities = max(readings, key=lambda found: np.count_nonzero(found >= 0))
        pairs = other.members.owners(), entities[other.members.items]
        return _from_pairs(groups, other.name or "groups", other.group_names, *pairs)
    if isinstance(known, pd.DataFrame) or not isinstance(known, Iterable):
        raise _unreadable(known)
    given = known if isinstance(known, pd.Series) else _series(known)
    title = str(given.name or "groups")
    if not given.map(pd.api.types.is_list_like).any():
        if not isinstance(known, pd.Series | Mapping):
            raise _unreadable(known)
        return _from_labels(groups, title, _positions(groups, given.index), given)
    pairs = given.map(lambda group: list(group) if pd.api.types.is_list_like(group) else group)
    flat = pairs.explode().dropna()
    as_members, as_keys = _positions(groups, pd.Index(flat)), _positions(groups, flat.index)
    n_keys, n_members = (len(np.unique(found[found >= 0])) for found in (as_keys, as_members))
    if n_keys > n_members and isinstance(known, pd.Series | Mapping):
        return _from_labels(groups, title, as_keys, flat)  # each entity's list of groups
    owners, names = pd.factorize(flat.index)
    return _from_pairs(groups, title, names, owners, as_members)


def _series(known: Iterable[Any]) -> pd.Series:
    labelled = dict(known) if isinstance(known, Mapping) else dict(enumerate(known))
    return pd.Series(list(labelled.values()), pd.Index(list(labelled), tupleize_cols=False))


def _unreadable(known: object) -> InputError:
    return InputError(
        "Give known groups as the name of an attribute, a Series or mapping from entity to group, "
        f"a list of lists of members, or a two-mode network, not as this {type(known).__name__}."
    )


def _attribute(groups: Entities, name: str) -> pd.Series:
    columns = groups.attributes.columns
    if name in columns:
        return groups.attributes[name]
    if not len(columns):
        raise InputError(f"There is no attribute {name!r}: these entities have none.")
    hint = suggestions(name, columns) or f" There are: {', '.join(map(str, columns))}."
    raise InputError(f"There is no attribute {name!r}.{hint}")


def _positions(groups: Entities, keys: pd.Index) -> Ints:
    """Each key's entity or -1, by whichever of id, id as text and name fits most keys."""
    readings = [groups.ids.get_indexer(keys)]
    if (readings[0] < 0).any():
        for labels in (groups.ids.astype("str"), groups.names):
            unique = np.flatnonzero(~labels.duplicated(keep=False))
            readings.append(take_or_missing(unique, labels[unique].get_indexer(keys.astype("str"))))
    return max(readings, key=lambda found: np.count_nonzero(found >= 0))


def _from_labels(groups: Entities, title: str, entities: Ints, values: pd.Series) -> KnownSets:
    """One set for each value. An entity whose value is missing or blank is not judged."""
    flat = values.set_axis(entities).explode()
    flat = flat[flat.notna() & ~flat.isin([""])].convert_dtypes()
    owners, names = pd.factorize(flat, sort=True)
    sets = _from_pairs(groups, title, names, owners, flat.index.to_numpy())
    return sets._replace(judged=marked(sets.members.items, len(groups.ids)))


def _from_pairs(
    groups: Entities, title: str, names: pd.Index, owners: Ints, entities: Ints
) -> KnownSets:
    keys = np.unique(pair_keys(owners[entities >= 0], entities[entities >= 0]))
    if len(groups.ids) and not len(keys):
        raise InputError("None of the network's entities has a group. Key them by id or by name.")
    members = Rows.from_pairs(*unpack_pairs(keys), len(names))
    present = np.flatnonzero(members.sizes())
    judged = np.ones(len(groups.ids), bool)
    return KnownSets(title, names[present].astype("str"), members.take(present), judged)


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
