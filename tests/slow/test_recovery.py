"""The quality of communities and of affiliations by evidence, on real networks."""

import zipfile

import numpy as np
import pandas as pd
import pytest

import overlace as ol
from benchmarks import known_groups as known
from benchmarks.change import kept_ids
from tests.support import shared


@pytest.fixture(autouse=True)
def data():
    return shared("data")


def test_communities_match_the_groups_of_observed_networks():
    cases = (load() for load in known.OBSERVED.values())
    assert np.mean([ol.communities(net).compare(true)["match"][0] for net, true in cases]) >= 0.53


@pytest.mark.parametrize(
    ("name", "least"),
    [("football", 0.83), ("LFR, mixing 0.4", 0.83), ("planted, 8 to 30", 0.89), ("school", 0.75)],
)
def test_communities_match_other_known_groups(name, least):
    net, true = known.ALSO_TUNED[name]()
    assert ol.communities(net).compare(true)["match"][0] >= least


@pytest.mark.parametrize("name", ["Caltech36 houses", "football"])
def test_communities_keep_their_ids_through_small_changes(name):
    net = known.ALSO_TUNED[name]()[0]
    assert np.mean([kept_ids(net, rounds=8, seed=seed) for seed in range(2)]) >= 0.95


@pytest.mark.parametrize(("losses", "least"), [(known.LOSSES[:1], 0.71), (known.LOSSES[1:], 0.47)])
def test_evidence_recovers_projected_groups(losses, least):
    cases = (known.projected(groups, loss) for groups in known.EVENTS.values() for loss in losses)
    scores = [ol.affiliations(net, select="evidence").compare(true) for net, true in cases]
    assert pd.concat(scores)["exact"].mean() >= least


def test_the_ring_of_the_crime_graph_is_one_community(data):
    with zipfile.ZipFile(data / "graphs/pole.zip") as graph:
        people = pd.read_csv(graph.open("crime-investigation.nodes.Person.csv"), index_col=0)
        knows = pd.read_csv(graph.open("crime-investigation.relationships.KNOWS.csv"))
    found = ol.communities(ol.read(knows))
    ward = people.query("name == 'Alan' and surname == 'Ward'").index[0]
    ring = people.loc[found.of(ward)["members"][0], "surname"]
    assert len(ring) == 9
    assert {"Powell", "Kelly", "Morales", "Williamson", "Walker", "Peters", "Murray"} < set(ring)
