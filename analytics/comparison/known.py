"""Groups that the caller knows, in whichever form they come, as sets of a result's entities."""

from __future__ import annotations

from collections.abc import Collection, Iterable, Mapping
from typing import Any, NamedTuple, TypeAlias

import numpy as np
import pandas as pd

from .._util.arrays import Flags, Ints, Rows, marked, pair_keys, take_or_missing, unpack_pairs
from ..core.entities import Entities
from ..core.errors import InputError
from ..core.ids import suggestions
from ..core.result import Result
from .groups import groups_of

__all__ = ["Known", "KnownSets", "known_sets"]

Known: TypeAlias = str | pd.Series | Mapping[Any, Any] | Iterable[Collection[Any]] | Result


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
