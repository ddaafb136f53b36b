"""Communities from shared things and kinds of link, and the reasons for them."""

from dataclasses import replace
from itertools import combinations

import numpy as np
import pandas as pd
import pytest
from scipy.stats import hypergeom

import overlace as ol
from overlace.analytics._util.arrays import Rows
from overlace.analytics.ties import kernels, reasons, ties_of
from overlace.analytics.ties.chance import Holdings
from overlace.analytics.ties.kinds import NEAREST, Things
from overlace.analytics.ties.reasons import in_words
from overlace.analytics.ties.sharing import sampled_projection
from tests.property_graphs import IDENTIFIERS, paysim_rings
from tests.support import network, shared, two_mode


def random_memberships(seed, n, n_things, each, skew=0.0):
    rng = np.random.default_rng(seed)

    def draw(count):
        weights = np.arange(1.0, count + 1) ** -skew
        return rng.choice(count, n * each, p=weights / weights.sum())

    ids = np.arange(n), np.arange(n_things)
    return ol.TwoModeNetwork.from_positions(*ids, draw(n), draw(n_things))


def with_things(net, things):
    """The network with {label: lists of holders} as its shared things, which have no names."""
    rows = [(label, holders) for label, lists in things.items() for holders in lists]
    held = two_mode({f"secret {i:04}": row[1] for i, row in enumerate(rows)}, ids=net.ids)
    labels = pd.DataFrame({"label": [label for label, _ in rows]}, held.group_ids)
    return replace(net, things=replace(held, group_attributes=labels))


def paysim(hub=None, seed=0):
    """Clients with transfers and identifiers. `hub` of them, at random, have the default phone."""
    clients = pd.read_csv(shared("data/graphs/paysim-clients.csv"))
    if hub is not None:
        chosen = np.random.default_rng(seed).permutation(len(clients))[:hub]
        clients["second_phone"] = pd.Series("default", chosen)
    rows = pd.read_csv(shared("data/graphs/paysim-transfers.csv.gz"))
    ids = pd.Index(clients["client"])
    ends = ids.get_indexer(rows["source"]), ids.get_indexer(rows["target"])
    net = ol.Network.from_positions(ids, *ends, types=["TRANSFER"] * len(rows))
    things = {}
    for column, (label, _) in IDENTIFIERS.items():
        lists = clients.groupby(column)["client"].agg(list)
        things.setdefault(label, []).extend(holders for holders in lists if len(holders) > 1)
    return with_things(net, things)


def member_sets(found):
    return {frozenset(members) for members in found.to_frame()["members"]}


def likeness(things):
    """For every pair, the summed rarity of its things and the cosine, by dense products."""
    held = things.held.to_scipy(len(things.sizes)).toarray()
    totals = held * things.rarities @ held.T
    norms = np.sqrt(np.diag(totals)).clip(1e-9)
    return totals, totals / np.outer(norms, norms)


@pytest.mark.parametrize("seed", range(6))
def test_the_nearest_are_those_of_brute_force(seed):
    things = Things.of(random_memberships(seed, 120, 40, 3 + seed, skew=0.5))
    totals, cosines = likeness(things)
    norms, words = np.sqrt(np.diag(totals)), np.arange(120, dtype=np.uint64)
    given = things.held, things.holders, things.rarities, norms, words, things.least_tie
    for entity, row in enumerate(kernels.nearest(*given, 0, 120)):
        tied = (totals[entity] > things.least_tie) & (np.arange(120) != entity)
        best = np.sort(cosines[entity, tied])[::-1][:NEAREST]
        assert cosines[entity, row[row >= 0]] == pytest.approx(best)
    sources, targets = np.triu_indices(120, 1)
    ends = sources.astype(np.int32), targets.astype(np.int32)
    sums = kernels.shared_sums(things.held, *ends, things.rarities)
    assert sums == pytest.approx(totals[sources, targets])


def test_a_thing_too_common_to_be_read_still_counts():
    # A thing of 30 holders does not tie them alone, but does together with the hub.
    n = 3 * kernels.VISITS + 2000
    groups = {"hub": range(1000), "club": [*range(15), *range(n - 15, n)]}
    groups |= {f"pair {i}": [i, 500 + i] for i in range(1000 - 500)}
    links = ties_of(two_mode(groups, ids=range(n))).links.links()
    in_club = links[links["source"].isin(groups["club"]) & links["target"].isin(groups["club"])]
    assert set(zip(in_club["source"], in_club["target"], strict=True)) == set(
        combinations(range(15), 2)
    )


def test_the_sampled_projection_is_exact_when_small_and_keeps_totals_when_not(monkeypatch):
    net = random_memberships(0, 50, 12, 3)
    things, exact = Things.of(net), net.project(weight="newman").to_scipy().toarray()

    def sampled():
        links, table = sampled_projection(things, np.ones(len(things.sizes))), np.zeros((50, 50))
        np.add.at(table, (links.sources, links.targets), links.weights)
        return table + table.T

    assert sampled() == pytest.approx(exact)
    monkeypatch.setattr("overlace.analytics.ties.sharing.MOST_SAMPLED", 1)
    assert np.count_nonzero(sampled()) <= 2 * net.n_memberships
    assert sampled().sum(axis=1) == pytest.approx(exact.sum(axis=1))


def test_surprise_is_hypergeometric_where_all_hold_as_many_things():
    rng = np.random.default_rng(0)
    net = two_mode({i: range(i % 4 * 10, i % 4 * 10 + 10) for i in range(12)})
    things = Things.of(ol.generate.curveball(net, seed=0))
    members = Rows.from_owners(rng.integers(3, size=40), 3)
    found = Holdings.of(members, things.held, things.sizes, things.degrees)
    sizes = members.sizes()[found.groups]
    assert found.expected == pytest.approx(sizes / 4)
    exact = -hypergeom.logpmf(found.counts, 40, 10, sizes) * (found.counts > sizes / 4 + 1e-9)
    above = found.counts != sizes / 4
    assert found.surprise[above] == pytest.approx(exact[above])


@pytest.mark.parametrize(
    "shape", [(30, 20, 4), (300, 300, 2), (400, 10, 2), (400, 150, 1), (200, 80, 20, 0.9)]
)
def test_random_memberships_have_no_group_on_any_level(shape):
    results = [ol.communities(random_memberships(seed, *shape)) for seed in range(10)]
    assert sum(any(level.n_groups for level in found.levels) for found in results) == 0


@pytest.mark.parametrize("size", [3, 8, NEAREST + 1, NEAREST + 2, 300])
def test_twins_are_one_community_whatever_their_number(size):
    background = random_memberships(0, 3000, 2000, 1).to_frame()
    groups = dict(zip(background["id"], background["members"], strict=True))
    twins = range(5000, 5000 + size)
    found = ol.communities(two_mode(groups | {"a": twins, "b": twins, "c": twins}))
    assert member_sets(found) == {frozenset(twins)}
    assert found.reasons().iloc[0][["reason", "members"]].tolist() == [
        "3 things that nobody else uses",
        size,
    ]
    assert found.group_names.tolist() == ["Around a, b, c"]


def segments(seed, n=600):
    """Authors with a venue or a few, mostly among the five of their own field: many are twins."""
    rng = np.random.default_rng(seed)
    fields, authors = np.arange(n) % 3, np.repeat(np.arange(n), rng.geometric(0.35, n))
    own = np.where(
        rng.random(len(authors)) < 0.95, fields[authors], rng.integers(3, size=len(authors))
    )
    venues = 5 * own + rng.integers(5, size=len(authors))
    return authors, venues, pd.Series(fields)


@pytest.mark.parametrize("seed", range(3))
def test_segments_are_found_and_never_divide_twins(seed):
    authors, venues, fields = segments(seed)
    net = ol.TwoModeNetwork.from_positions(fields.index, np.arange(15), authors, venues)
    found = ol.communities(net)
    assert max(level.compare(fields)["match"].item() for level in found.levels) > 0.85
    profiles = pd.Series(map(tuple, net.groups.to_lists(net.group_ids)))
    for level in found.levels:
        groups = pd.Series(map(tuple, level.groups.to_lists(level.group_ids)))
        assert groups.groupby(profiles).nunique().max() == 1


def test_links_among_small_sets_of_twins_do_not_depend_on_ids():
    net = random_memberships(3, 300, 60, 3)
    order = np.random.default_rng(0).permutation(300)
    again = ol.TwoModeNetwork.from_positions(
        order, net.group_ids, net.members.items, net.members.owners()
    )
    first, second = (ties_of(one).links.to_scipy().toarray() for one in (net, again))
    assert first.any()
    assert second[np.ix_(order, order)] == pytest.approx(first)


def test_the_southern_women_fall_into_the_two_groups_of_the_literature():
    women = ol.read(shared("data/networks/davis-southern-women.csv"), two_mode=True)
    found = ol.communities(women)
    # Freeman's (2003) consensus, without Pearl and Dorothy, on whom analysts disagree most.
    first = {"Evelyn", "Laura", "Theresa", "Brenda", "Charlotte", "Frances", "Eleanor", "Ruth"}
    second = {"Verne", "Myra", "Katherina", "Sylvia", "Nora", "Helen", "Olivia", "Flora"}
    groups = [{name.split()[0] for name in group} for group in member_sets(found)]
    cores = [group - {"Pearl", "Dorothy"} for group in groups]
    assert sorted(cores, key=min) == [first, second]
    assert found.hubs()["name"].head(3).tolist() == ["E8", "E9", "E7"]


@pytest.mark.parametrize("hub", [None, 0, 30, 100, 570, 1151])
def test_paysim_gives_its_rings_and_their_mules_with_a_hub_of_any_size(hub):
    found = ol.communities(paysim(hub))
    rings, said = paysim_rings(), found.reasons().groupby("group")["reason"].agg("; ".join)
    assert {members - set(rings) for members in member_sets(found)} == set(
        map(frozenset, rings.values())
    )
    for group in found.to_frame().itertuples():
        (mule,) = (mule for mule, ring in rings.items() if ring <= set(group.members))
        assert set(group.members) <= {mule, *rings[mule]}
        assert mule in group.members or f"TRANSFER links with {mule}," in said[group.id]
        assert "that nobody else uses" in said[group.id]
    assert found.worths[["Email", "Phone", "SSN"]].min() > 3 * found.worths["TRANSFER"]
    assert set(found.hubs()["holders"]) == {139, 272 if hub is None else hub} - {0}


def teams(seed, unit=1.0):
    """Eight teams of ten, who call each other. Three times as many payments fall at random."""
    rng = np.random.default_rng(seed)
    inside = [pair for pair in combinations(range(80), 2) if pair[0] // 10 == pair[1] // 10]
    calls = [(*pair, rng.integers(1, 9), "call") for pair in inside if rng.random() < 0.7]
    pairs = rng.integers(80, size=(3 * len(calls), 2)).tolist()
    return ol.read(calls + [(*pair, unit * rng.integers(1, 999), "pay") for pair in pairs], type=4)


@pytest.mark.parametrize("seed", range(4))
def test_the_kind_that_holds_teams_together_is_learnt_whatever_the_units(seed):
    found = ol.communities(teams(seed))
    assert found.worths["call"] > 10 * found.worths["pay"]
    assert found.compare(pd.Series(np.arange(80) // 10))["match"].item() > 0.9
    assert member_sets(ol.communities(teams(seed, unit=2.0**-20))) == member_sets(found)
    assert found.reasons()["reason"].str.contains("call links among them").sum() == found.n_groups


def test_worths_can_be_set_and_give_the_same_links_again():
    net = teams(0)
    learnt = ties_of(net)
    assert ties_of(net, worths=learnt.worths).links.links().equals(learnt.links.links())
    assert ol.communities(net, worths={"call": 0}).n_groups == 0
    partly = ties_of(net, worths={"pay": 0})
    assert partly.given_worths == {"pay": 0}
    assert partly.links.n_links == net.kinds["call"].count()
    assert partly.worths["call"] > 3


@pytest.mark.parametrize(
    ("worths", "message"),
    [
        ({"cal": 1}, "no kind 'cal' to give a worth. Its kinds are 'call', 'pay'"),
        ({"call": -1}, "The worth of 'call' must be a number of at least 0"),
        ([1, 2], "a number for each kind"),
    ],
)
def test_bad_worths(worths, message):
    with pytest.raises(ol.InputError, match=message):
        ol.communities(teams(0), worths=worths)


@pytest.fixture
def bank():
    """A ring, 0 to 5, that pays the mule 99, a couple, 50 and 51, and two random payments each."""
    pairs = np.random.default_rng(0).integers(6, 300, size=(600, 2)).tolist()
    payments = [(*pair, "PAID") for pair in [*pairs, *((member, 99) for member in range(6))]]
    things = {
        "Phone": [[0, 1, 2], [3, 4], [4, 5, 0], [50, 51], list(range(100, 200))],
        "Address": [[0, 1, 2, 3], [4, 5], [50, 51]],
        "SSN": [[1, 3, 5], [2, 4]],
    }
    net = ol.read(payments, type=3)
    things["Phone"][-1] = [entity for entity in things["Phone"][-1] if entity in net.ids]
    return with_things(net, things)


def test_reasons_count_secrets_without_showing_them_and_name_the_mule(bank):
    ring = two_mode({"ring": range(6), "anybody": range(200, 206)}, ids=bank.ids)
    table = reasons(ring, bank)
    assert table[["group", "reason", "members"]].to_numpy().tolist() == [
        ["ring", "3 phones, 2 addresses and 2 of SSN that nobody else uses", 6],
        ["ring", "PAID links with 99, an outsider", 6],
    ]
    assert (table["expected"] < 0.2).all()


def test_a_couple_is_a_pair_and_no_community(bank):
    found = ol.communities(bank)
    assert [members - {99} for members in member_sets(found)] == [set(range(6))]
    assert found.pairs().to_numpy().tolist() == [[50, 51, 2, "1 address and 1 phone"]]
    assert "secret" not in "".join([*found.group_names, *found.reasons()["reason"]])


def test_clusters_have_reasons_too():
    cliques = network([*combinations(range(12), 2), *combinations(range(12, 24), 2), (0, 12)])
    clusters = ol.dependence_clusters(with_things(cliques, {"Club": [range(12)]}))
    assert "1 club that nobody else uses" in clusters.reasons()["reason"].tolist()


def test_labels_are_counted_in_plain_words():
    labels = ["Company", "Key", "Box", "Movies", "PostCode"]
    assert in_words(np.array([[6, 5, 4, 3, 2], [0, 1, 0, 0, 0]]), labels).tolist() == [
        "6 companies, 5 keys, 4 boxes, 3 of Movies and 2 of PostCode",
        "1 key",
    ]


@pytest.mark.parametrize(
    "net",
    [
        two_mode({}),
        two_mode({"a": [1]}),
        two_mode({"a": [], "b": [1, 2]}),
        two_mode({"a": range(50), "b": range(50)}),
        with_things(network([], ids=[1, 2, 3]), {"Phone": [[1, 2]], "SSN": [[3]]}),
        ol.read([(1, 2, "a"), (1, 2, "b")], type=3),
        network([(1, 2)]),
        network([]),
    ],
)
def test_next_to_nothing_gives_empty_tables(net):
    found = ol.communities(net)
    assert found.n_groups == len(found.pairs()) == len(found.reasons()) == 0
    assert list(found.reasons()) == ["group", "reason", "members", "expected"]
    assert list(found.hubs()) == ["thing", "name", "label", "holders"]


@pytest.mark.parametrize("seed", range(5))
def test_a_bloc_is_found_inside_the_boards_that_it_sits_on(seed):
    rng = np.random.default_rng(seed)
    boards = {board: rng.choice(600, 9, replace=False).tolist() for board in range(120)}
    bloc = range(600, 605)
    boards |= {board: [*boards[board], *bloc] for board in range(6)}
    assert member_sets(ol.communities(two_mode(boards))) == {frozenset(bloc)}


def test_a_shared_thing_takes_nothing_from_the_groups_that_links_make(karate):
    cliques = [pair for at in (0, 6, 12, 18) for pair in combinations(range(at, at + 6), 2)]
    row = network([*cliques, (5, 6), (11, 12), (17, 18)])
    assert ol.communities(with_things(row, {"SSN": [[1, 2, 3]]})).n_groups == 4
    found = ol.communities(with_things(karate, {"SSN": [karate.ids[:2]]}))
    assert found.compare(ol.communities(karate))["match"].item() > 0.8


def test_random_links_beside_random_things_have_no_community():
    def both(seed):
        held = random_memberships(seed, 300, 200, 2).to_frame()["members"]
        return with_things(ol.generate.erdos_renyi(300, m=900, seed=seed), {"Phone": held})

    assert sum(ol.communities(both(seed)).n_groups > 0 for seed in range(20)) <= 1


@pytest.mark.parametrize("seed", range(5))
def test_a_ring_with_few_links_is_found_by_how_rare_its_things_are(seed):
    payments = ol.generate.erdos_renyi(300, m=600, seed=seed)
    things = {"Phone": [[1, 2, 3, 5], range(0, 300, 4)], "Address": [[3, 5, 6, 7]]}
    found = ol.communities(with_things(payments, things))
    assert found.to_frame()["members"].tolist() == [[1, 2, 3, 5, 6, 7]]


@pytest.mark.parametrize(("n", "n_things", "size"), [(300, 2, 4), (300, 15, 2), (1000, 200, 3)])
def test_rare_things_that_overlap_by_chance_are_seldom_a_ring(n, n_things, size):
    def households(seed):
        rng = np.random.default_rng(seed)
        held = [rng.choice(n, size, replace=False).tolist() for _ in range(n_things)]
        return with_things(ol.generate.erdos_renyi(n, m=2 * n, seed=seed), {"Phone": held})

    assert sum(ol.communities(households(seed)).n_groups > 0 for seed in range(20)) <= 1
