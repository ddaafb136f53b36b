"""Successors, and what changed between two results."""

from dataclasses import replace
from itertools import combinations

import numpy as np
import pandas as pd
import pytest

import overlace as ol
from overlace.analytics.comparison.changes import changes
from overlace.analytics.comparison.successors import carried_on, same_entities, successors
from overlace.analytics.core.ids import places_among
from tests.support import two_mode


def groups(*members, tag):
    return two_mode({f"{tag}{number}": list(group) for number, group in enumerate(members)})


def events(before, after):
    table = changes(groups(*before, tag="old"), groups(*after, tag="new")).fillna("")
    return [tuple(row) for row in table[["event", "before", "after", "joined", "left"]].values]


def test_each_event_is_told_with_who_joined_and_left():
    before = ["abcd", "efgh", "ijklmnop", "qrs", "tuvw", "ABC"]
    after = ["abcdefgZ", "ijkl", "mno", "xyz", "tuvY", "ABC"]
    assert events(before, after) == [
        ("merged", "old0", "new0", ["Z"], []),
        ("merged", "old1", "new0", ["Z"], ["h"]),
        ("split", "old2", "new1", [], ["p"]),
        ("split", "old2", "new2", [], ["p"]),
        ("born", "", "new3", ["x", "y", "z"], []),
        ("ended", "old3", "", [], ["q", "r", "s"]),
        ("changed", "old4", "new4", ["Y"], ["w"]),
    ]


def test_a_ring_that_takes_in_a_pair_or_a_near_copy_has_only_changed():
    found = events(["abcdef", "ax", "bcdex"], ["abcdefx"])
    assert [row[:3] for row in found] == [
        ("ended", "old1", ""),
        ("ended", "old2", ""),
        ("changed", "old0", "new0"),
    ]


def test_one_shared_member_makes_no_successor():
    assert [row[0] for row in events(["ab"], ["ac"])] == ["born", "ended"]


def test_given_groups_keep_their_own_ids():
    before = two_mode({"board": "abc", "twin": "xyz", "other": "xyz"})
    after = two_mode({"board": "ade", "twin": "xyz", "other": "xy"})
    table = changes(before, after)
    assert table[["event", "before", "after"]].values.tolist() == [
        ["changed", "board", "board"],
        ["changed", "other", "other"],
    ]


def test_numbers_and_their_digits_are_the_same_entities():
    assert changes(two_mode({"a": [1, 2, 3]}), two_mode({"b": ["1", "2", "3"]})).empty


@pytest.mark.parametrize(
    ("wanted", "ids", "places"),
    [
        (["a", None, "c"], ["b", "a"], [1, -1, -1]),
        ([7, "7"], pd.Index(["7"]), [-1, 0]),
        ([2**60 + 1, None], pd.Index([2**60, 2**60 + 1]), [1, -1]),
        ([], ["a"], []),
    ],
)
def test_ids_are_found_exactly(wanted, ids, places):
    assert places_among(wanted, ids).tolist() == places


def test_sides_without_groups():
    none = ol.affiliations(ol.read([(1, 2)]).subnetwork([1]))
    some = two_mode({7: [1, 2]})
    assert changes(none, none).empty
    assert changes(none, some)[["event", "after"]].values.tolist() == [["born", 7]]
    assert changes(some, none)["left"].tolist() == [[1, 2]]


@pytest.mark.parametrize("seed", range(30))
def test_every_group_has_one_event_whatever_the_order(seed):
    rng = np.random.default_rng(seed)
    old, new = (
        list({tuple(sorted(rng.choice(25, rng.integers(2, 12), replace=False))) for _ in range(12)})
        for _ in range(2)
    )

    def steps(old, new):
        found = successors(groups(*old, tag="old"), groups(*new, tag="new"))
        sides = [
            [tuple(side.ids[side.members.row(group)]) for group in range(side.n_groups)] + [None]
            for side in (groups(*old, tag="old"), groups(*new, tag="new"))
        ]
        rows = zip(found.events, found.before, found.after, strict=True)
        return [(event, sides[0][before], sides[1][after]) for event, before, after in rows]

    found = steps(old, new)
    assert set(found) == set(steps(old[::-1], new[::-1]))
    for side, listed, repeated in ((1, old, "split"), (2, new, "merged")):
        for group in listed:
            own = [step[0] for step in found if step[side] == group]
            assert len(set(own)) == 1
            assert (len(own) > 1) == (own[0] == repeated)


def test_who_rose_or_fell_as_a_bridge():
    before = groups("abc", "cde", "fgh", tag="old")
    after = groups("abc", "de", "fgha", "xyz", tag="new")
    assert changes(before, after, of="bridges").values.tolist() == [
        ["rose", "a", "a", 1.0, 2.0],
        ["fell", "c", "c", 2.0, 1.0],
    ]


@pytest.mark.parametrize(("n_others", "n_contacts"), [(3, 3), (30, 0)])
def test_a_hub_that_joins_a_group_brings_it_no_contacts(n_others, n_contacts):
    teams = [[f"{team}-{one}" for one in range(6)] for team in range(1 + n_others)]
    pairs = [pair for team in teams for pair in combinations(team, 2)]
    pairs += [("hub", team[0]) for team in teams[1:]]
    before = ol.communities(ol.read(pairs))
    after = ol.communities(ol.read([*pairs, *(("hub", one) for one in teams[0])]))
    assert changes(before, after)["joined"].tolist() == [["hub"]]
    assert len(changes(before, after, of="contacts")) == n_contacts


def test_a_network_has_no_groups_to_compare():
    with pytest.raises(ol.InputError, match=r"before must be communities.*not a Network"):
        changes(ol.read([(1, 2)]), two_mode({"a": [1, 2]}))


def with_ids(found, earlier):
    ids, names = carried_on(earlier, found)
    return replace(found, given_ids=ids, given_names=names)


def cliques(*teams):
    return ol.affiliations(ol.read([pair for team in teams for pair in combinations(team, 2)]), k=1)


def test_the_largest_part_carries_an_id_on_and_no_other_group_gets_it():
    first = cliques("abcd", "efghij")
    merged = with_ids(cliques("abcdefghij"), first)
    larger = first.group_ids[first.members.sizes().argmax()]
    assert merged.group_ids.tolist() == [larger]
    grown = with_ids(cliques("abcdefghijklmn"), merged)
    split = with_ids(cliques("abcdklmn", "efghij"), grown).to_frame().set_index("size")["id"]
    assert split[8] == larger != split[6]


def test_a_name_stays_while_it_names_only_members():
    first = replace(cliques("abcde"), given_names=pd.Index(["Around a"]))
    assert with_ids(cliques("abcdz"), first).group_names.tolist() == ["Around a"]
    assert with_ids(cliques("bcde"), first).group_names.tolist() == ["b; c; d; e"]


@pytest.mark.parametrize("seed", range(20))
def test_nobody_is_recognised_in_a_list_that_was_numbered_afresh(karate, seed):
    links = np.column_stack([karate.sources, karate.targets])
    before, shuffled = ol.read(links.tolist()), np.random.default_rng(seed).permutation(34)
    assert (same_entities(before, ol.read(shuffled[links].tolist()))[1] >= 34).all()
    assert same_entities(before, ol.read([*links.tolist(), (5, 30)]))[1].tolist() == [*range(34)]


def test_the_lines_of_a_file_are_known_by_their_members():
    before = two_mode({1: [1, 2, 3], 2: [4, 5, 6]})
    after = two_mode({1: [7, 8, 9], 2: [1, 2, 3], 3: [4, 5, 6, 7]})
    assert changes(before, after)[["event", "after"]].values.tolist() == [
        ["born", 1],
        ["changed", 3],
    ]
