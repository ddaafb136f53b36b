"""What changed between two results: their groups, which of those touch, and who bridges them."""

from collections.abc import Sequence
from typing import Any

import numpy as np
import pandas as pd

from .._util.arrays import Ints, Rows
from .._util.checks import one_of
from ..core.entities import Entities
from ..core.result import Result
from ..core.two_mode import AnyNetwork, TwoModeNetwork
from .groups import groups_of
from .successors import SAME, Succession, same_entities, successors

LEAST_SHIFT = 0.5  # of a bridge score: half a separate group
MOST_GROUPS_IN_CONTACT = 20  # a thing that more groups share, such as a city, joins none of them
ALWAYS_RARE = 20  # holders of a thing, however small the network


def changes(before: Result, after: Result, *, of: str = "groups") -> pd.DataFrame:
    """What changed from one result to another.

    Entities are matched by id, and groups by their members: a successor holds most of the earlier
    group, or that group most of it. Groups that are the same are left out.

    Parameters
    ----------
    before, after : Communities, Affiliations, Clusters or TwoModeNetwork
        Two results of the same kind.
    of : {"groups", "contacts", "bridges"}
        Whether to list the groups that changed, the pairs of groups that had no link or rare
        thing between them and now have one, or the entities that rose or fell as a bridge.

    Returns
    -------
    DataFrame
        For groups: `event` (merged, split, born, ended or changed), the ids `before` and `after`,
        the lists of entities that `joined` and `left`, and the names of those four. A merger or a
        split has a row for each part. For contacts, the event is touched, `before` and `after` are
        the two groups, `joined` is through whom, and `by` is "link" or the label of a thing. For
        bridges: `event` (rose or fell), `id`, `name`, and the bridge score `before` and `after`,
        where it moved by 0.5 or more; largest move first.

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
    of = one_of("of", of, ["groups", "contacts", "bridges"])
    networks = getattr(before, "network", earlier), getattr(after, "network", later)
    places = same_entities(*networks)[1]
    succession, entities = successors(earlier, later, places), everyone(earlier, later, places)
    old, new = (pd.Series(side.group_names, side.group_ids) for side in (earlier, later))
    if of == "contacts":
        return new_contacts(succession, new, entities, networks, places)
    if of == "bridges":
        return bridge_changes(succession, entities)
    return group_changes(succession, old, new, entities)


def everyone(before: Entities, after: Entities, places: Ints) -> pd.Series:
    """The names of the entities of `same_entities`, by id."""
    gone = places >= after.n_entities
    sides = [pd.Series(after.names, after.ids), pd.Series(before.names, before.ids)[gone]]
    return pd.concat(sides) if gone.any() else sides[0]


def change_table(
    events: Any,
    groups: Sequence[tuple[pd.Series, Ints]],
    moves: Sequence[Rows],
    entities: pd.Series,
) -> pd.DataFrame:
    """The one table of changes. `groups` has names by id and positions, or -1, for the columns
    before and after, and `moves` the entities that joined and left. `entities` has names by id."""
    ids, names = {"event": events}, {}
    for key, (named, positions) in zip(("before", "after"), groups, strict=True):
        ids[key] = pd.Series(named.index).convert_dtypes().reindex(positions).array
        names[f"{key}_name"] = pd.Series(named.array).convert_dtypes().reindex(positions).array
    for key, rows in zip(("joined", "left"), moves, strict=True):
        used, items = np.unique(rows.items, return_inverse=True)  # few, among many entities
        rows, named = Rows(rows.offsets, items), entities.take(used)
        ids[key] = pd.Series(rows.to_lists(named.index), dtype=object)
        names[f"{key}_names"] = pd.Series(rows.to_lists(named), dtype=object)
    return pd.DataFrame(ids | names)


def group_changes(
    succession: Succession, before: pd.Series, after: pd.Series, entities: pd.Series
) -> pd.DataFrame:
    """The table of `changes`. The groups and the entities are given as names by id."""
    steps = np.flatnonzero(succession.kinds != SAME)
    groups = (before, succession.before[steps]), (after, succession.after[steps])
    moves = succession.joined(steps), succession.left(steps)
    return change_table(succession.events[steps], groups, moves, entities)


def _media(network: AnyNetwork) -> tuple[Rows, pd.Index]:
    """The entities that each link, thing or given group brings together, and what each one is."""
    if isinstance(network, TwoModeNetwork):
        return network.members, pd.Index(["group"]).repeat(network.n_groups)
    ends = np.column_stack([network.sources, network.targets]).ravel()
    links = Rows(np.arange(0, len(ends) + 1, 2), ends), pd.Index(["link"]).repeat(network.n_links)
    if network.things is None:
        return links
    labels = pd.Index(network.things.group_attributes["label"])
    return Rows.joined([links[0], network.things.members]), links[1].append(labels)


def _reach(members: Any, holders: Any, slack: int) -> Any:
    """A sparse row for each group, which marks the media that it shares with another.

    A common thing, such as a default phone number, would put all groups in contact for good. It is
    left out if it has more holders than the root of the number of entities, or too many groups.
    """
    reach = holders @ members.T
    n_holders, n_groups = np.diff(holders.indptr), np.diff(reach.indptr)
    is_rare = n_holders <= slack * max(ALWAYS_RARE, holders.shape[1] ** 0.5)
    is_rare &= n_groups <= slack * MOST_GROUPS_IN_CONTACT
    reach.data *= np.repeat(is_rare & (n_groups > 1), n_groups)
    reach.eliminate_zeros()
    return reach.T.tocsr()


def new_contacts(
    succession: Succession,
    groups: pd.Series,
    entities: pd.Series,
    networks: Sequence[AnyNetwork],
    places: Ints,
) -> pd.DataFrame:
    """The table of `changes(of="contacts")`, for the later `groups` that have a predecessor."""
    (old_media, _), (media, kinds) = (_media(network.positive) for network in networks)
    n, lasting = len(entities), np.flatnonzero(succession.heir >= 0)
    holders = media.to_scipy(n)
    members = succession.later.take(succession.heir[lasting]).to_scipy(n)
    old_holders = Rows(old_media.offsets, places[old_media.items]).to_scipy(n)
    # A hub that joins a group would bring hundreds of contacts, none of which is news.
    hubs = members.multiply(old_holders.sum(axis=0) > MOST_GROUPS_IN_CONTACT)
    # A thing that hovers at the limit must not seem to be new each time that it falls below.
    before = _reach(succession.earlier.take(lasting).to_scipy(n) + hubs, old_holders, slack=2)
    after = _reach(members, holders, slack=1)
    touching, touched = (reach @ reach.T > 0 for reach in (after, before))
    first, second = (touching > touched).sorted_indices().nonzero()
    first, second = first[first < second], second[first < second]
    shared = after[first].multiply(after[second]).tocsr()
    through = (shared @ holders).multiply(members[first] + members[second]).tocsr()
    through.sort_indices()
    moves = Rows(through.indptr, through.indices), Rows.from_owners(first[:0], len(first))
    sides = [(groups, succession.heir[lasting[side]]) for side in (first, second)]
    table = change_table("touched", sides, moves, entities)
    return table.assign(by=kinds[np.maximum.reduceat(shared.indices, shared.indptr[:-1])])


def bridge_changes(succession: Succession, entities: pd.Series) -> pd.DataFrame:
    """The table of `changes(of="bridges")`. Joining a first group makes nobody a bridge."""
    old, new = (
        TwoModeNetwork(
            attributes=pd.DataFrame(index=pd.RangeIndex(len(entities))),
            group_attributes=pd.DataFrame(index=pd.RangeIndex(members.n_rows)),
            members=members,
        ).bridge_scores
        for members in (succession.earlier, succession.later)
    )
    shifts = np.maximum(new, 1) - np.maximum(old, 1)
    moved = np.flatnonzero(np.abs(shifts) >= LEAST_SHIFT)
    moved = moved[np.argsort(-np.abs(shifts[moved]), kind="stable")]
    columns = {"event": pd.Index(["fell", "rose"]).take((shifts[moved] > 0).astype(int))}
    columns |= {"id": entities.index[moved], "name": entities.array[moved]}
    return pd.DataFrame(columns | {"before": old[moved], "after": new[moved]})
