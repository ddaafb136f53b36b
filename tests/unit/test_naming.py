"""The ids and names of computed groups."""

import re
from dataclasses import replace

import numpy as np
import pandas as pd
import pytest

import overlace as ol
from overlace.analytics.core.two_mode import ComputedGroups
from tests.support import two_mode


def computed(groups, names=None, ids=()):
    table = two_mode(dict(enumerate(groups)), ids)
    found = ComputedGroups(
        attributes=table.attributes,
        members=table.members,
        group_attributes=pd.DataFrame(index=pd.RangeIndex(len(groups))),
    )
    return (
        found if names is None else replace(found, attributes=table.attributes.assign(name=names))
    )


def plain_id(members):
    """The rule for ids, in Python's own integers. Stored ids rest on it."""

    def mixed(word):
        word = (word + 0x9E3779B97F4A7C15) % 2**64
        word = (word ^ word >> 30) * 0xBF58476D1CE4E5B9 % 2**64
        word = (word ^ word >> 27) * 0x94D049BB133111EB % 2**64
        return word ^ word >> 31

    def word_of(text):
        return mixed(sum(mixed(256 * place + code) for place, code in enumerate(text.encode())))

    word = mixed(sum(word_of(str(member)) for member in members))
    return "".join("abcdefghijklmnopqrstuvwxyz234567"[word >> at & 31] for at in range(60, -1, -5))


@pytest.mark.parametrize(
    "members", [[1, 20, -3], ["Zoë", "李", "", "a" * 300], [5, "five"], [2**63 - 1], []]
)
def test_an_id_follows_the_fixed_rule_in_any_network(members):
    for others in [], [77], ["other"]:
        assert computed([members], ids=others).group_ids.tolist() == [plain_id(members)]


def test_known_id():
    assert computed([["Bo", "Ann"]]).group_ids.tolist() == ["jcu4d7q2jce5i"]


def test_ids_tell_apart_what_looks_alike():
    assert computed(
        [["ab", "c"], ["a", "bc"], ["ba", "c"], ["ac", "b"], ["abc"]]
    ).group_ids.is_unique
    assert computed([[7, 1], ["7", 1], [7, "7", 1]]).group_ids.is_unique


def test_a_name_lists_leaders_and_then_others_until_it_is_unique():
    groups = computed([["a", "b", "x"], ["b", "c", "x"], ["d", "x"], ["p", "q"], ["p", "q", "r"]])
    assert groups.group_names.tolist() == ["x; b; a", "x; b; c", "x; d", "p; q", "p; q; r"]
    assert computed([["a", "b", "c"], ["a", "d"]]).group_names.tolist() == ["a; b", "a; d"]
    assert computed([[1, 2], [1, 3], [3, 4], [3, 5]]).group_names[0] == "1"


def test_names_stay_short_when_hundreds_tie():
    assert computed([list(range(500))]).group_names.tolist() == ["0; 1; 2; 3 +496"]
    groups = computed([[*range(300), 1_000 + last] for last in range(200)])
    assert groups.group_names.tolist() == [
        f"0; 1; 2; 3 +296 ({number})" for number in groups.group_ids.argsort().argsort() + 1
    ]
    assert computed([["x" * 100]]).group_names.tolist() == ["x" * 39 + "…"]


@pytest.mark.parametrize("seed", range(30))
def test_names_are_unique_though_entities_share_theirs(seed):
    rng = np.random.default_rng(seed)
    sets = {tuple(np.flatnonzero(rng.random(12) < 0.3).tolist()) for _ in range(25)}
    names = rng.choice(["A", "B", "A; B", "A (1)", ""], 12)
    groups = computed([list(members) for members in sets], names, ids=range(12))
    assert groups.group_names.is_unique
    assert all(re.search(r"\S", name) and "#" not in name for name in groups.group_names)


def test_a_users_names_and_columns_are_shown():
    groups = computed([[1, 2], [2, 3]])
    notes = pd.DataFrame({"name": ["Ring", None], "case": [None, "open"]}, groups.group_ids)
    groups = replace(groups, annotations=notes[::-1])
    assert groups.to_frame()["name"].tolist() == ["Ring", "2; 3"]
    assert groups.of(3)["case"].tolist() == ["open"]
    assert groups.bridges()["joins"].tolist() == [["Ring", "2; 3"]]
    assert groups.to_networkx().nodes[groups.group_ids[1]]["case"] == "open"
    lattice = replace(ol.lattice(groups), annotations=notes[1:].assign(name="Cell"))
    assert lattice.concept("Cell").extent == (2, 3)
    assert lattice.to_frame().dropna()[["name", "case"]].to_numpy().tolist() == [["Cell", "open"]]


def test_groups_keep_their_ids_and_names_when_turned():
    groups = computed([[1, 2], [2, 3]])
    turned = groups.transposed()
    assert dict(zip(turned.ids, turned.names, strict=True)) == dict(
        zip(groups.group_ids, ["2; 1", "2; 3"], strict=True)
    )
    assert groups.group_positions(["2; 3", groups.group_ids[0]]).tolist() == [1, 0]
    assert computed([]).to_frame().empty
