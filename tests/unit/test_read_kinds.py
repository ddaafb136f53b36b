"""Kinds of link and shared things, from rows to a network, through filters and back from files."""

from collections import defaultdict

import numpy as np
import pandas as pd
import pytest

import overlace as ol
from overlace.analytics.core.links import LinkRules
from overlace.loaders.draft import Draft
from overlace.loaders.graphs import network_of_rows

COLUMNS = ["source", "target", "type", "weight", "time"]


def by_kind(network):
    ends = zip(network.ids[network.sources], network.ids[network.targets], strict=True)
    return {
        (*pair, kind): weight
        for pair, (_, row) in zip(ends, network.kinds.iterrows(), strict=True)
        for kind, weight in row.dropna().items()
    }


def summed(rows):
    totals = defaultdict(float)
    for source, target, kind, weight, _ in rows.itertuples(index=False):
        if source != target:
            totals[*sorted([source, target]), kind] += weight
    return {key: weight for key, weight in totals.items() if weight}


def random_rows(seed):
    rng = np.random.default_rng(seed)
    values = ["abcde", "abcde", ["call", "pay", "sms, text"], [-2, 1, 1, 5], [1, 2, 3, 4, np.nan]]
    columns = zip(COLUMNS, values, strict=True)
    return pd.DataFrame({name: rng.choice(list(choices), 40) for name, choices in columns})


def test_weights_of_different_kinds_are_not_added(tmp_path):
    path = tmp_path / "ties.csv"
    path.write_text("from,to,type,weight\nA,B,call,1\nA,B,pay,500\nB,A,pay,7\nB,C,,2\n")
    network = ol.read(path)
    assert by_kind(network) == {
        ("A", "B", "call"): 1,
        ("A", "B", "pay"): 507,
        ("B", "C", "other"): 2,
    }
    assert network.weights.tolist() == [2, 1]
    assert repr(network) == "<Network: 3 entities, 2 links of 3 kinds>"
    assert ol.read(path, type=False).weights.tolist() == [508, 2]


@pytest.mark.parametrize("types", [("Directed", "Undirected"), ("pp", "pp")])
def test_gephis_directions_and_a_lone_type_are_no_kinds(types):
    rows = pd.DataFrame({"Source": ["a", "b"], "Target": ["b", "c"], "Type": types})
    assert ol.read(rows).kinds.shape == (2, 0)


def test_kinds_by_the_number_of_a_column_of_codes(tmp_path):
    path = tmp_path / "layers.txt"
    path.write_text("1 2 7\n1 2 8\n2 3 8\n3 2 8\n")
    expected = {("1", "2", "7"): 1, ("1", "2", "8"): 1, ("2", "3", "8"): 2}
    assert by_kind(ol.read(path, type=3)) == expected
    assert by_kind(ol.read(path, type=3, mutual=True)) == {("2", "3", "8"): 2}


@pytest.mark.parametrize("seed", range(8))
def test_kinds_follow_filters(seed):
    rows = random_rows(seed)
    network, everything = ol.read(rows, mirrored=False), summed(rows)
    assert by_kind(network) == everything
    positive = {key: weight for key, weight in everything.items() if weight > 0}
    assert by_kind(network.positive) == positive
    heavy = {key: weight for key, weight in everything.items() if weight >= 3}
    assert by_kind(ol.read(rows, mirrored=False, min_weight=3)) == heavy
    inside = {key: weight for key, weight in everything.items() if "e" not in key}
    assert by_kind(network.subnetwork(list("abcd"))) == inside
    rows["weight"] = rows["weight"].abs()
    period = summed(rows[rows["time"].between(2, 3)])
    assert by_kind(ol.read(rows, mirrored=False).between(2, 4)) == period
    assert by_kind(ol.read(rows, mirrored=False, start=2, end=4)) == period


@pytest.mark.parametrize("timed", [True, False])
@pytest.mark.parametrize("way", ["csv", "parquet", "graphml", "to_networkx", "to_igraph", "links"])
def test_kinds_come_back(way, timed, tmp_path):
    network = ol.read(random_rows(1).iloc[:, : 4 + timed], mirrored=False)
    if hasattr(network, way):
        back = ol.read(getattr(network, way)())
    else:
        back = ol.read(ol.export(network, tmp_path / f"net.{way}")[0])
    assert by_kind(back) == by_kind(network)
    assert back.weights.tolist() == network.weights.tolist()
    if timed:
        assert by_kind(back.between(2, 4)) == by_kind(network.between(2, 4))


def test_spellings_of_one_kind(caplog):
    rows = [("a", "b", "call"), ("b", "c", "call"), ("a", "b", "Call."), ("a", "b", "pay")]
    assert ol.read(rows, type=3).kinds.sum().to_dict() == {"call": 3, "pay": 1}
    assert "'Call.' is taken for 'call'" in caplog.text


def test_pajeks_relations_are_kinds(tmp_path):
    (path := tmp_path / "a.net").write_text('*Vertices 2\n*Arcs :1 "x"\n1 2 3\n*Arcs :2 "y"\n1 2 4')
    assert by_kind(ol.read(path)) == {("1", "2", "x"): 3, ("1", "2", "y"): 4}


def test_too_many_kinds(caplog):
    rows = pd.DataFrame({"source": "a", "target": "b", "type": [f"k{n}" for n in range(101)]})
    assert ol.read(rows).kinds.empty
    assert "101 values" in caplog.text
    with pytest.raises(ol.LimitError, match="101 kinds"):
        ol.read(rows, type="type")


def test_rows_of_a_query_take_the_same_way():
    nodes = pd.DataFrame(index=["a", "b"])
    draft = Draft(entities=nodes, sources=np.array([0, 1]), targets=np.array([1, 0]))
    times = ["2024-01-01T01:00+01:00[Europe/Paris]", "2024-02-01"]
    rows = pd.DataFrame({"weight": [None, 5], "time": times, "type": ["CALL", "PAY"]}, dtype=object)
    network = network_of_rows(draft, rows, "Cypher", LinkRules())
    assert by_kind(network) == {("a", "b", "CALL"): 1, ("a", "b", "PAY"): 5}
    assert network.links()["time"][0] == pd.Timestamp("2024-01-01")


def test_things_follow_their_entities():
    things = ol.read([("a", "phone"), ("b", "phone"), ("c", "flat")], two_mode=True)
    times = pd.DataFrame({"time": [1, 5]})
    network = ol.Network.from_positions(
        ["c", "b", "a"], [0, 1], [1, 2], link_attributes=times, things=things
    )
    assert repr(network) == "<Network: 3 entities, 2 weighted links, 2 shared things>"
    assert network.between(0, 2).things is things
    kept = network.subnetwork(["a", "b"]).things
    assert (kept.ids.tolist(), kept.group_ids.tolist()) == (["a", "b"], ["phone"])
    with pytest.raises(ol.InputError, match="same entities"):
        ol.Network.from_positions(["a", "b"], [0], [1], things=things)
