"""Why these belong together: the things, links and outsiders that set each group apart."""

import re
from collections.abc import Sequence

import numpy as np
import pandas as pd

from .._util.arrays import Floats, Ints, Rows, pair_keys
from ..core.memberships import Memberships
from ..core.names import shortened
from ..core.two_mode import AnyNetwork
from .chance import Holdings, links_among, log_choose, poisson_surprise
from .kinds import PLAIN_KIND, Links, Things, kinds_of

MARGIN = 3.0  # nats of surprise, beyond the logarithm of the number of things that were tried
LEAST_THING_SHARE = 1 / 5  # of the members, who must hold a thing for it to be a reason
LEAST_OUTSIDER_SHARE = 1 / 2  # of the members, who must be linked to an outsider
MOST_OF_A_SORT = 3  # single things, kinds of link or outsiders among a group's reasons


def reasons(groups: Memberships, network: AnyNetwork) -> pd.DataFrame:
    """The columns group, reason, members and expected; each group's best reason first.

    `members` counts those of whom the reason is true, and `expected` how many would be by chance.
    Things that only members hold come first, and then the least likely. A network with neither
    kinds nor things gives no reasons.
    """
    kinds, things = kinds_of(network, "reasons")
    members = groups.members
    if list(kinds) == [PLAIN_KIND] and not len(things.sizes):
        kinds = {}
    found = Holdings.of(members, things.held, things.sizes, things.degrees)
    own, said = _own_things(members, things, found)
    single = _single_things(members, things, found)
    sorts = [own, _strongest(single[~said[single.index] | single["name"].notna()])]
    if kinds:
        for sort in (_links_inside, _outsiders):
            tables = [sort(members, kind, links, network) for kind, links in kinds.items()]
            sorts.append(_strongest(pd.concat(tables)))
    table = pd.concat(sorts).sort_values(["group", "surprise"], ascending=[True, False])
    table = table[["group", "reason", "members", "expected"]].reset_index(drop=True)
    return table.assign(group=groups.group_ids[table["group"]]).astype({"reason": "str"})


def reason_names(members: Rows, things: Things) -> pd.Series:
    """For each group, the named things that define it, if half of its members hold one of them."""
    if things.table["name"].isna().all():
        return pd.Series(index=range(members.n_rows), dtype="str")
    found = Holdings.of(members, things.held, things.sizes, things.degrees)
    best = _strongest(_single_things(members, things, found).dropna(subset="name"))
    reached = _holding(members, things, best["group"].to_numpy(), found.things[best.index])
    names = best.groupby("group")["name"].agg(", ".join).reindex(range(members.n_rows))
    return names.where(2 * reached >= members.sizes()).astype("str")


def _table(groups: Ints, members: Ints, expected: Ints | Floats, surprise: Floats) -> pd.DataFrame:
    columns = {"group": groups, "members": members, "expected": expected, "surprise": surprise}
    return pd.DataFrame(columns).astype({"group": int, "members": int, "expected": float})


def _strongest(table: pd.DataFrame) -> pd.DataFrame:
    table = table.sort_values("surprise", ascending=False, kind="stable")
    return table.groupby("group").head(MOST_OF_A_SORT)


def _telling(found: Holdings, members: Rows, least_share: float, n_tried: int) -> pd.DataFrame:
    """The rows of `found` that hold for enough members, and that no try would give by chance."""
    table = _table(found.groups, found.counts, found.expected, found.surprise)
    enough = found.counts >= least_share * members.sizes()[found.groups]
    return table[enough & (found.surprise > np.log(max(n_tried, 1)) + MARGIN)]


def _holding(members: Rows, things: Things, groups: Ints, chosen: Ints) -> Ints:
    """For each group, how many members hold one of the things that are `chosen` for it."""
    wanted = Rows.from_pairs(groups, chosen, members.n_rows).to_scipy(len(things.sizes))
    holders = wanted @ things.holders.to_scipy(things.n_entities)
    return np.diff((holders * members.to_scipy(things.n_entities)).indptr)


def _counted(count: int, label: str) -> str:
    """'3 phones' or '2 addresses'; '2 of SSN' where the label is no singular noun."""
    noun = label.lower()
    if not re.fullmatch("[A-Z][a-z]+", label) or re.search("[^s]s$", noun):
        return f"{count:,} of {label}"
    if count > 1:
        noun = re.sub("(?<=[^aeiou])y$", "ie", re.sub("(s|x|ch|sh)$", r"\1e", noun)) + "s"
    return f"{count:,} {noun}"


def in_words(counts: np.ndarray, labels: Sequence[str] | pd.Index) -> pd.Index:
    """For each row of counts by label, a phrase: '3 phones, 2 addresses and 1 of SSN'."""
    distinct, codes = np.unique(counts.astype(np.int64), axis=0, return_inverse=True)
    phrases = []
    for row in distinct:
        order = np.argsort(-row, kind="stable")[: np.count_nonzero(row)]
        *most, last = (_counted(row[place], labels[place]) for place in order)
        phrases.append(f"{', '.join(most)} and {last}" if most else last)
    return pd.Index(phrases, dtype="str")[codes]


def _own_things(members: Rows, things: Things, found: Holdings) -> tuple[pd.DataFrame, np.ndarray]:
    """The things that only members hold, as one reason, and the rows of `found` that it covers."""
    n, sizes = things.n_entities, members.sizes()
    own = found.counts == things.sizes[found.things]
    # By chance, a thing of s holders lies within k given entities once in C(n, s) / C(k, s).
    s, n_things = np.unique(things.sizes, return_counts=True)
    k, codes = np.unique(sizes, return_inverse=True)
    by_chance = np.exp(log_choose(k[:, None], s) - log_choose(n, s)) @ n_things
    n_own = np.bincount(found.groups[own], minlength=members.n_rows)
    telling = poisson_surprise(n_own, by_chance[codes]) > MARGIN
    own &= telling[found.groups] | (found.surprise > np.log(len(things.sizes) + 1) + MARGIN)

    groups, rows = np.unique(found.groups[own], return_inverse=True)
    counts = np.zeros((len(groups), len(things.labels.categories)))
    np.add.at(counts, (rows, things.labels.codes[found.things[own]]), 1)
    holding = _holding(members, things, found.groups[own], found.things[own])[groups]
    table = _table(groups, holding, holding * sizes[groups] / n, np.full(len(groups), np.inf))
    words = in_words(counts, things.labels.categories)
    return table.assign(reason=words + " that nobody else uses"), own


def _single_things(members: Rows, things: Things, found: Holdings) -> pd.DataFrame:
    """Things that many members hold. The index is their row of `found`."""
    table = _telling(found, members, LEAST_THING_SHARE, len(things.sizes))
    chosen = found.things[table.index]
    names, labels = (things.table[column].array[chosen] for column in ("name", "label"))
    others = things.sizes[chosen] - table["members"]
    wording = {0: "nobody else uses", 1: "1 other uses too"}
    unnamed = [
        f"{_counted(1, label)} that {wording.get(count, f'{count:,} others use too')}"
        for label, count in zip(labels, others, strict=True)
    ]
    names = pd.Series(shortened(pd.Index(names).fillna("")), table.index, "str").mask(names.isna())
    return table.assign(name=names, reason=names.fillna(pd.Series(unnamed, table.index, "str")))


def _links_inside(members: Rows, kind: str, links: Links, network: AnyNetwork) -> pd.DataFrame:
    """Links of one kind among the members, if there are more than their degrees would give."""
    counts, expected = links_among(members, links, network.n_entities)
    n_links, by_chance, linked, linked_by_chance = (
        np.bincount(members.owners(), values, members.n_rows)
        for values in (counts / 2, expected / 2, counts > 0, -np.expm1(-expected))
    )
    surprise = poisson_surprise(n_links, by_chance)
    table = _table(np.arange(members.n_rows), linked, linked_by_chance, surprise)
    table = table[(surprise > MARGIN) & (n_links > 1)]
    words = [
        f"{count:,.0f} {_links(kind)} among them, {_times(count / mean)}"
        for count, mean in zip(n_links[table.index], by_chance[table.index], strict=True)
    ]
    return table.assign(reason=pd.array(words, "str"))


def _links(kind: str) -> str:
    return kind if kind == PLAIN_KIND else f"{kind} links"


def _times(ratio: float) -> str:
    return f"{ratio:,.{0 if ratio >= 10 else 1}f} times chance"


def _outsiders(members: Rows, kind: str, links: Links, network: AnyNetwork) -> pd.DataFrame:
    """Entities outside a group to whom many members have a link of one kind, as to a mule."""
    neighbours = links.neighbours(n := network.n_entities)
    degrees = neighbours.sizes()
    found = Holdings.of(members, neighbours, degrees, degrees)
    table = _telling(found, members, LEAST_OUTSIDER_SHARE, n)
    chosen = found.things[table.index]
    memberships = pair_keys(members.owners(), members.items)
    outside = ~np.isin(pair_keys(found.groups[table.index], chosen), memberships)
    names = pd.Index(shortened(network.names[chosen]), dtype="str")
    return table.assign(reason=f"{_links(kind)} with " + names + ", an outsider")[outside]
