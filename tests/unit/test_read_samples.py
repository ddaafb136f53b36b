"""Real files, against counts made by other readers."""

import csv

import pytest

import overlace as ol
from tests.reading_support import links, nodes, weights
from tests.support import BUNDLED, shared


def rows_of(path):
    with shared(path).open() as file:
        return list(csv.DictReader(file, delimiter="\t"))


def test_every_format_sample():
    for row in rows_of("data/formats/expected.tsv"):
        network = ol.read(shared(f"data/formats/{row['file']}"))
        if isinstance(network, ol.TwoModeNetwork):
            sides = [network.n_entities, network.n_groups]
            mode = "yes ({}+{})".format(*sides[:: -1 if row["file"].endswith(".gmt") else 1])
            counts = [network.n_entities + network.n_groups, network.n_memberships]
            weighted = "weight" in network.membership_attributes
        else:
            mode, counts, weighted = "no", [network.n_entities, network.n_links], network.weighted
        counts += [network.report.rows_read, network.report.loops_dropped]
        names = ["nodes", "undirected_simple_edges", "edge_records", "self_loop_records"]
        assert counts == [int(row[name]) for name in names], row["file"]
        assert mode == row["two_mode"].replace("-", "no"), row["file"]
        assert weighted == (row["weighted"] == "yes"), row["file"]


@pytest.mark.parametrize(
    ("name", "counts"),
    {
        "contexts/livingbeings_en.cxt": (8, 9, 34),
        "contexts/liveinwater.csv": (8, 9, 34),
        "contexts/planets_en.cxt": (9, 7, 27),
        "contexts/tealady.cxt": (18, 14, 89),
        "contexts/music_en.cxt": (31, 11, 197),
        "contexts/seasoningplanner_de.cxt": (56, 37, 413),
        "contexts/bodiesofwater_en.cxt": (17, 5, 49),
        "contexts/bob-ross.cxt": (403, 67, 3221),
        "contexts/segments.cxt": (143, 56, 3329),
        "contexts/mushroom.cxt.gz": (8124, 119, 186852),
        "contexts/mushroom.dat.gz": (8124, 119, 186852),
        "contexts/foodmart.dat": (4141, 1559, 18319),
        "networks/amazon-1.90.cmty.txt": (5623, 1000, 9381),
    }.items(),
)
def test_contexts(name, counts):
    network = ol.read(shared(f"data/{name}"))
    assert (network.n_entities, network.n_groups, network.n_memberships) == counts


@pytest.mark.parametrize(
    ("name", "counts"),
    {
        "ca-GrQc.txt": (5242, 14484, 12),
        "ca-AstroPh.mtx.gz": (18772, 198050, 60),
        "email-Eu-core.txt": (1005, 16064, 642),
        "CollegeMsg.txt.gz": (1899, 13838, 0),
        "sp_data_school_day_1_g.gexf.gz": (236, 5899, 0),
        "YeastS.net": (2361, 6646, 536),
    }.items(),
)
def test_networks(name, counts):
    network = ol.read(shared(f"data/networks/{name}"))
    assert (network.n_entities, network.n_links, network.report.loops_dropped) == counts


def test_netscience_equals_networkx():
    import networkx

    graph = networkx.read_gml(BUNDLED / "netscience.gml")
    network = ol.read(BUNDLED / "netscience.gml")
    assert set(network.ids) == set(graph)
    assert weights(network) == {tuple(sorted(ends)): w for *ends, w in graph.edges(data="value")}


def test_les_miserables_has_the_same_weights_in_four_formats():
    names = ["formats/LesMiserables.gexf", "formats/miserables.json", "formats/out.moreno_lesmis"]
    found = [sorted(ol.read(shared(f"data/{name}")).weights) for name in names]
    assert found == [sorted(ol.read(shared("data/networks/lesmis.gml")).weights)] * 3


def test_node_tables():
    folder = shared("data/networks")
    network = ol.read(folder / "Caltech36.edges.txt", nodes=folder / "Caltech36.nodes.csv")
    assert nodes(network.attributes)["1"] == {"dorm": 169, "year": 2008}
    labels = folder / "email-Eu-core-department-labels.txt"
    network = ol.read(folder / "email-Eu-core.txt", nodes=labels)
    assert (network.attributes["column_2"].nunique(), network.attributes.count().item()) == (
        42,
        1005,
    )


def test_every_kind_of_file():
    settling = {
        "adjacency-list-a.csv": {"format": "adjlist"},
        "group-per-line-a.txt": {"format": "cmty"},
    }
    refused = {"spaced-names-a.edgelist": "two fields", "foreign-format-a.dot": "Graphviz DOT"}
    for row in rows_of("inputs/kinds/expected.tsv"):
        name, path = row["file"], shared(f"inputs/kinds/{row['file']}")
        if name in settling or name in refused:
            cause = refused.get(name) or f"format='{settling[name]['format']}'"
            with pytest.raises(ol.InputError, match=cause):
                ol.read(path)
        if name in refused:
            assert row["may_ask"] == "yes"
            continue
        given = eval(f"dict({row['options']})")
        for options in [given or settling.get(name, {}), *[{}] * (name[:4] in ("cont", "numb"))]:
            network = ol.read(path, **options)
            found = [network.n_entities, getattr(network, "n_groups", ""), len(links(network))]
            assert list(map(str, found)) == [row["entities"], row["groups"], row["links"]], name
    named = ol.read(shared("inputs/kinds/hash-header-a.csv")).attributes
    assert named.to_dict("list") == {"name": ["Ola", "Pia", "Rui"], "team": ["red", "red", "blue"]}
    assert list(links(ol.read(shared("inputs/kinds/graphology-a.json")))) == [("Ann", "Bo")]


def test_every_export_of_another_tool(monkeypatch):
    """Where a file may be asked about, the option that the refusal names must read it."""
    monkeypatch.chdir(shared("inputs/exports"))
    settling = {
        "calls-no-header-a.csv": ("source=3 and target=4", {"source": 3, "target": 4}),
        "admin-no-spaces-a.csv": ("two_mode=True", {"two_mode": True}),
        "numbered-headings-a.csv": ("source= and target=", {"source": 1, "target": [4, 5, 6]}),
        "null-end-a.csv": ("missing='null'", {"missing": "null"}),
    }
    for row in rows_of("inputs/exports/expected.tsv"):
        name, options = row["file"], eval(f"dict({row['options']})")
        if name in settling:
            assert row["may_ask"] == "yes"
            advice, options = settling[name]
            with pytest.raises(ol.InputError, match=advice):
                ol.read(name)
        network = ol.read(name, **options)
        found = [network.n_entities, getattr(network, "n_groups", ""), len(links(network))]
        assert list(map(str, found)) == [row["entities"], row["groups"], row["links"]], name
    assert list(ol.read("gephi-quotes-a.gdf").ids) == ["Berg, Ola", "Pia", "Rui"]


def test_the_advice_on_distances_finds_the_groups():
    path = shared("inputs/results/distance-a.csv")
    assert "distance='distance' would" in str(ol.read(path).report)
    found = ol.communities(ol.read(path, distance="distance"))
    truth = ol.read(shared("inputs/results/distance-a.truth.cmty.txt"))
    assert sorted(found.to_frame()["members"]) == sorted(truth.to_frame()["members"])


def test_small_traps():
    def read(name, **options):
        return ol.read(shared(f"inputs/{name}"), **options)

    for row in rows_of("inputs/expected.tsv"):
        if row["entities"] != "-":
            network = read(row["file"], two_mode="two-mode" in row["file"] or None)
            found = (network.n_entities, len(links(network)))
            assert found == (int(row["entities"]), int(row["links"])), row["file"]
    assert {"007", "7", "NA", "null", "None"} < set(read("ids-are-text.csv").ids)
    assert weights(read("both-directions.csv")) == {("a", "b"): 2, ("b", "c"): 1}
    assert weights(read("repeats.csv")) == {("a", "b"): 6, ("b", "c"): 1}
    assert weights(read("excel-german.csv")) == {("Müller", "Åse"): 1.5, ("José", "Åse"): 2}
    assert list(weights(read("edgeslist-no-labels.net"))) == [("1", "2"), ("1", "3"), ("3", "4")]
    assert list(read("same-label-twice.gml").names) == ["LEE, J", "LEE, J", "Zoë"]
    assert list(read("title-above-header.csv").ids) == ["Ann", "Bo", "Cy"]
    with pytest.raises(ol.InputError, match=r"bad-weight.csv: line 3 has 'n/a' in column 'weight'"):
        read("bad-weight.csv")
