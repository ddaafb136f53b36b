"""What a report's file holds, and what it does not."""

from dataclasses import replace
from itertools import combinations

import numpy as np
import pandas as pd
import pytest

import overlace as ol
from overlace.report.content import _rounded
from tests.pictures import content_of, found_in

PEOPLE = [f"Real{number:02}" for number in range(18)]


@pytest.fixture(scope="module")
def ward():
    """Three teams whose ids are real names, and whose names are codes."""
    links = [pair for team in range(3) for pair in combinations(PEOPLE[6 * team :][:6], 2)]
    net = ol.read([*links, (PEOPLE[0], PEOPLE[6])])
    attributes = net.attributes.assign(
        name=[f"Code{number}" for number in range(18)],
        diagnosis=np.repeat(["Asthma", "Gout", "Mumps"], 6),
        remark=[f"Gossip{number}" for number in range(18)],
    )
    return replace(
        net, attributes=attributes, link_attributes=net.link_attributes.assign(why="Affair")
    )


@pytest.mark.parametrize("method", [ol.communities, ol.affiliations, ol.dependence_clusters])
def test_attributes_notes_and_ids_are_there_only_when_named(ward, method):
    found = method(ward)
    ids = getattr(found, "as_groups", found).group_ids
    found = replace(found, annotations=pd.DataFrame({"note": ["Suspect"]}, ids[:1]))
    secrets = {
        "id": "Real07",
        "diagnosis": "Gout",
        "remark": "Gossip3",
        "note": "Suspect",
        "why": "Affair",
    }
    assert not found_in(found.explore().html, [*secrets.values(), *PEOPLE, "diagnosis"])
    for name, word in secrets.items():
        assert found_in(found.explore(show=name).html, secrets.values()) == [word]


def test_given_groups_keep_their_attributes_and_ids_to_themselves():
    groups = ol.read([("Ann", "Secret1"), ("Bo", "Secret1"), ("Bo", "Secret2")], two_mode=True)
    table = groups.group_attributes.assign(name=["Chess", "Golf"], budget=["Lavish", "Meagre"])
    groups = replace(groups, group_attributes=table)
    assert found_in(groups.explore().html, ["Secret1", "Lavish", "Chess"]) == ["Chess"]
    assert found_in(groups.explore(show=["budget"]).html, ["Lavish"])


def test_an_unknown_name_to_show_lists_those_that_there_are(ward):
    with pytest.raises(ol.InputError, match=r"show='diagnosys' is no attribute.*'diagnosis', 'id'"):
        ol.communities(ward).explore(show=["diagnosys"])


def test_a_measure_is_rounded_once():
    values = np.array([0.384457, 0.38451, 1234.46, 12.449, np.nan])
    assert _rounded(values) == [0.384, 0.385, 1234, 12.4, None]


def test_an_estimate_that_failed_is_no_number():
    page = ol.affiliations(ol.read([(1, 2), (2, 3)]), select="evidence").explore().html
    assert found_in(page, ["could not be estimated", "0% of the links"]) == [
        "could not be estimated"
    ]


def test_an_attribute_that_is_shown_names_the_groups(ward):
    families = content_of(ol.communities(ward).explore(show="diagnosis").html)["families"]
    [names] = [family["names"] for family in families if family["key"] == "community"]
    assert sorted(name.split(" · ")[0] for name in names) == ["Asthma", "Gout", "Mumps"]
