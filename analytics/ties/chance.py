"""How much more the members of a group share, and are linked, than chance would have it."""

from typing import NamedTuple

import numpy as np
import pandas as pd

from .._util.arrays import Floats, Ints, Rows, pair_keys
from ..partitions.matrix import indicator
from .kinds import Links, Things

FITTING_ROUNDS = 30
# Where entities have very few things, grouping them by one of those just about breaks even.
PARTITION_MARGIN = 1.2


def log_choose(n: Ints | Floats | int, k: Ints | Floats) -> Floats:
    """The logarithm of the number of ways to choose k of n."""
    from scipy.special import gammaln

    return np.asarray(gammaln(n + 1) - gammaln(k + 1) - gammaln(n - k + 1))


def poisson_surprise(counts: Ints | Floats, expected: Ints | Floats) -> Floats:
    """The log-likelihood ratio of counts against their expectation; 0 unless they are above it."""
    from scipy.special import kl_div

    return np.where(counts > expected, kl_div(counts, expected), 0.0)


def _expected(members: Rows, groups: Ints, wanted: Ints, degrees: Ints, sizes: Ints) -> Floats:
    """How many members of each of `groups` would hold a thing of the `wanted` size by chance.

    An entity holds a thing with odds x * y, which are fitted so that every degree and every size is
    right on average. Chances in plain proportion to degrees would not do: hubs can be held only
    once, so those who hold much would seem to have a taste for rare things in common.
    """
    degree, kind, n_entities = np.unique(degrees, return_inverse=True, return_counts=True)
    size, n_things = np.unique(sizes, return_counts=True)
    size, n_things = np.r_[1, size], np.r_[degrees.sum() - sizes.sum(), n_things]  # unshared ones
    y = size / np.sqrt(degrees.sum())
    x = degree / np.sqrt(degrees.sum())
    for _ in range(FITTING_ROUNDS):
        x = degree / ((y / (1 + x[:, None] * y)) @ n_things)
        y = size / ((x / (1 + y[:, None] * x)) @ n_entities)
    by_degree = members.to_scipy(len(degrees)) @ indicator(kind.astype(np.int32))
    by_size = by_degree @ (1 - 1 / (1 + x[:, None] * y))
    return np.asarray(by_size[groups, np.searchsorted(size, wanted)])


class Holdings(NamedTuple):
    """A row for each group and each thing that two or more of its members hold."""

    groups: Ints
    things: Ints
    counts: Ints  # members who hold the thing
    expected: Floats  # and how many would by chance
    surprise: Floats  # -log of the chance of that count; 0 if it is below the expected one

    @staticmethod
    def of(members: Rows, held: Rows, sizes: Ints, degrees: Ints) -> "Holdings":
        """From each entity's things and each thing's size. Chance favours high `degrees`."""
        from scipy.special import xlog1py, xlogy

        n = held.n_rows
        table = (members.to_scipy(n) @ held.to_scipy(len(sizes))).sorted_indices().tocoo()
        groups, things, c = np.array([table.row, table.col, table.data], int)[:, table.data > 1]
        # A thing is held by c of k members, and by s of n entities.
        k, s = members.sizes()[groups], sizes[things]
        expected = _expected(members, groups, s, degrees, sizes) if len(c) else np.zeros(0)

        def log_chance(hits: Ints, tries: Ints | int, mean: Floats | Ints) -> Floats:
            rate = (mean / np.maximum(tries, 1)).clip(1e-12, 1 - 1e-12)
            return np.asarray(xlogy(hits, rate) + xlog1py(tries - hits, -rate))

        # The count is hypergeometric if all entities are alike. Members and others hold the thing
        # at rates of their own, which tilts that law by the ratio of the binomial likelihoods.
        even = log_choose(k, c) + log_choose(n - k, s - c) - log_choose(n, s)
        tilted = log_chance(c, k, expected) + log_chance(s - c, n - k, s - expected)
        surprise = -(even + tilted - log_chance(s, n, s))
        return Holdings(groups, things, c, expected, np.where(c > expected, surprise, 0.0))


def links_among(members: Rows, links: Links, n: int) -> tuple[Ints, Floats]:
    """For each of `members.items`, its links in that group, and how many degrees would give it."""
    owners, reached = members.owners(), links.neighbours(n).take(members.items)
    wanted = pair_keys(owners[reached.owners()], reached.items)
    counts = reached.where(np.isin(wanted, pair_keys(owners, members.items))).sizes()
    degrees = reached.sizes()
    others = np.bincount(owners, degrees, members.n_rows)[owners] - degrees
    return counts, degrees * others / (2 * len(links.sources))


def _sharing_surprise(members: Rows, things: Things) -> Floats:
    """For each group, the log-likelihood ratio of 'some things are its own' against chance.

    Half of its own things have as many members as they can, and the others any number from two.
    The group pays for saying which things are its own, so that one thing is never enough: its
    holders could be found in any network. The things taken are those that pay their way.
    """
    found = Holdings.of(members, things.held, things.sizes, things.degrees)
    most = np.minimum(members.sizes()[found.groups], things.sizes[found.things])
    gains = found.surprise + np.log((1 / (most - 1) + (found.counts == most)) / 2)
    order = np.lexsort([-gains, found.groups])
    groups, running = found.groups[order], np.cumsum(gains[order])
    first = np.searchsorted(groups, groups)
    n_own = np.arange(len(groups)) - first + 1
    totals = running - (running - gains[order])[first] - log_choose(len(things.sizes), n_own)
    best = np.zeros(members.n_rows)
    np.maximum.at(best, groups, totals)
    return best


def _surprise(members: Rows, kinds: dict[str, Links], things: Things) -> Floats:
    """For each group, the nats of surprise in all that its members share and all their links."""
    owners, surprise = members.owners(), _sharing_surprise(members, things)
    for links in kinds.values():
        ends = links_among(members, links, things.n_entities)
        surprise += poisson_surprise(*(np.bincount(owners, x / 2, members.n_rows) for x in ends))
    return surprise


def surplus(members: Rows, kinds: dict[str, Links], things: Things) -> Floats:
    """For each group, the nats by which its things and links beat the cost of naming its members.

    That cost is the logarithm of the number of sets of its size, so hardly any random network has
    a set with a surplus. Those who hold many things are cheap to name, just as chance gives them
    more to share.
    """
    prominence = np.log(things.degrees / things.degrees.mean())[members.items]
    discount = np.bincount(members.owners(), prominence, members.n_rows)
    naming = log_choose(things.n_entities, members.sizes()) - discount
    return _surprise(members, kinds, things) - naming


def cores(members: Rows, things: Things) -> Rows:
    """Each group's members who share more within it, beyond chance, than its average member."""
    found = Holdings.of(members, things.held, things.sizes, things.degrees)
    owners, held = members.owners(), things.held.take(members.items)
    wanted = pair_keys(owners[held.owners()], held.items)
    places = pd.Index(pair_keys(found.groups, found.things)).get_indexer(wanted)
    shares = np.append(found.surprise / found.counts, 0)  # the 0 is for things held alone
    scores = np.bincount(held.owners(), shares[places], len(owners)).round(9)
    totals = np.bincount(owners, scores)[owners]
    return members.where(scores * members.sizes()[owners] > totals + 1e-6)


def partition_beats_chance(labels: Ints, kinds: dict[str, Links], things: Things) -> bool:
    """Whether a partition's groups together beat the cost of naming them. -1 is in no group."""
    from scipy.special import entr

    placed = np.flatnonzero(labels >= 0)
    members = Rows.from_pairs(labels[placed], placed, labels.max() + 1)
    naming = len(labels) * entr(np.bincount(labels + 1) / len(labels)).sum()
    return bool(_surprise(members, kinds, things).sum() > PARTITION_MARGIN * naming)
