"""Networks and results to files and to other libraries, and back."""

import csv
import io
import itertools
import json
import random
from dataclasses import dataclass
from operator import methodcaller
from xml.etree import ElementTree

import igraph
import networkx
import pandas as pd
import pytest

import overlace as ol
from overlace.analytics.communities import communities as find_communities
from overlace.analytics.core.result import Result
from overlace.loaders import export as writing
from tests.reading_support import content, links, nodes
from tests.support import BUNDLED, network, two_mode

ODD = ["=1+1", "'=1", "-1", "-x", "@a", "007", "7", "NA", "#tag", "% b", 'say "hi"', "a,b;c",
       "x\ny", "a\tb", "<&>]]>", "Zoë 李 😀", "source", "entity:a"]  # fmt: skip
WHOLE = ["a.csv", "a.csv.gz", "a.parquet", "a.graphml"]


def rich(two_mode):
    rows = pd.DataFrame({"source": ODD[:-1], "target": ODD[1:], "note": ODD[1:]})
    rows["weight"] = [(n + 1) / 7 for n in range(len(rows))]
    rows["time"] = pd.date_range("2024-01-31 12:00:00.25", periods=len(rows))
    people = pd.DataFrame(
        {
            "id": ["=1+1", "007", "alone"],
            "name": ["Ann", None, "=Bo"],
            "age": pd.array([2**53 + 1, None, -3], "Int64"),
            "score": [1e-9, 0.1 + 0.2, None],
            "ok": [True, False, None],
            "=code": ["007", "8", None],
        }
    )
    groups = pd.DataFrame({"id": ["007", "empty"], "age": ["old", "new"]}) if two_mode else None
    return ol.read(rows, two_mode=two_mode, nodes=people, groups=groups)


NETWORKS = {
    "rich": rich(False),
    "rich two-mode": rich(True),
    "repeated dates": ol.read(
        pd.DataFrame(
            {"source": list("aaaab"), "target": list("bbbbc"), "weight": [1, 2.5, 1, 4, 1]}
        ).assign(time=pd.to_datetime(["2024-01-31", "2023-05-06", "2024-01-31", None, None]))
    ),
    "repeated times": ol.read([("a", "x", 7), ("a", "x", 5), ("b", "x", 6)], time=3, two_mode=True),
    "all pairs": ol.read(
        pd.DataFrame({"source": list("aaabbc"), "target": list("bcdcdd"), "kin": [0, 1] * 3}),
        weight=False,
    ),
    "plain": network([("a", "b")]),
    "plain two-mode": two_mode({"1": ["1", "2"]}),
    "linkless": network([], ids=["a", "b"]),
    "no memberships": two_mode({"x": []}, ids=["a"]),
    "empty": network([]),
    "false friends": ol.read(
        pd.DataFrame({"source": ["a"], "target": ["b"], "count": [3], "year": [1999]}),
        weight=False,
        time=False,
    ),
}


@pytest.mark.parametrize("name", WHOLE)
@pytest.mark.parametrize("kind", NETWORKS)
def test_round_trip_loses_nothing(tmp_path, caplog, kind, name):
    paths = ol.export(NETWORKS[kind], tmp_path / name)
    assert sorted(paths) == sorted(tmp_path.iterdir())
    assert content(ol.read(paths[0])) == content(NETWORKS[kind])
    assert not caplog.records


@pytest.mark.parametrize("convert", [methodcaller("to_networkx"), methodcaller("to_igraph")])
@pytest.mark.parametrize("kind", NETWORKS)
def test_round_trip_through_a_library(kind, convert):
    assert content(ol.read(convert(NETWORKS[kind]))) == content(NETWORKS[kind])


@pytest.mark.parametrize("name", [*WHOLE, "a.cxt"])
def test_random_text_survives(tmp_path, name):
    chance = random.Random(name)
    for _ in range(10):
        ids = ["".join(chance.choices("\"'=-#%,;|\t 1.aé<&", k=4)).strip() or "x" for _ in range(6)]
        original = two_mode({ids[0]: list(set(ids[1:4])), ids[4] + "g": ids[5:]})
        paths = ol.export(original, tmp_path / name, replace=True)
        assert content(ol.read(paths[0])) == content(original)


def test_other_libraries_open_our_graphml(tmp_path):
    original = ol.read(BUNDLED / "netscience.gml")
    (path,) = ol.export(original, tmp_path / "a.graphml")
    graph = networkx.read_graphml(path)
    assert graph.nodes["NEWMAN, M"] == {"label": "NEWMAN, M"}
    assert graph.size("weight") == pytest.approx(original.weights.sum())
    assert igraph.Graph.Read_GraphML(str(path)).es["weight"] == list(original.weights)
    (path,) = ol.export(two_mode({"1": ["1"]}), tmp_path / "b.graphml")
    assert dict(networkx.read_graphml(path).nodes("bipartite")) == {"entity:1": 0, "group:1": 1}


def test_what_the_libraries_get():
    assert list(two_mode({"x": [1]}).to_networkx().edges) == [(1, "x")]
    assert list(two_mode({1: [1]}).to_networkx().edges) == [(("entity", 1), ("group", 1))]
    graph = two_mode({"x": [5, 7]}).to_igraph()
    assert (graph.vs["id"], graph.vs["type"]) == ([5, 7, "x"], [False, False, True])
    assert network([(1, 2)], [2.5]).to_networkx().edges[1, 2] == {"weight": 2.5}


def test_losses_are_told(tmp_path, caplog):
    people = pd.DataFrame({"id": [1, 2], "zip": ["10", "20"], "tags": [["x"], []], "mix": [1, "a"]})
    original = ol.read([(1, 2)], nodes=people)
    changed = {"csv": "'zip', 'tags', 'mix'", "graphml": "'tags', 'mix'", "parquet": "'mix'"}
    for kind, names in changed.items():
        caplog.clear()
        ol.export(original, tmp_path / f"a.{kind}")
        assert caplog.messages[0] == f"a.{kind}: ids that are numbers will be read back as text."
        assert caplog.messages[1].startswith(f"a.{kind}: {names} will be read back with another")
    assert nodes(ol.read(tmp_path / "a.parquet").attributes)["1"]["tags"] == ["x"]
    ol.export(ol.read([("a", "x", 2)], two_mode=True), tmp_path / "a.cxt")
    assert caplog.messages[-1].startswith("a.cxt: 'weight' left out")


def test_contexts_open_in_concepts(tmp_path):
    import concepts

    (path,) = ol.export(two_mode({"x": ["a", "b"], "y": ["b"]}, ids=["c"]), tmp_path / "a.cxt")
    assert concepts.load_cxt(path).bools == [(True, False), (True, True), (False, False)]


@dataclass(frozen=True)
class Scores(Result):
    def to_frame(self):
        return pd.DataFrame({"members": [["a", 1]], "score": [0.5]})


def test_results_are_written_as_their_tables(tmp_path):
    assert ol.export(Scores(), tmp_path / "a.csv")[0].read_text() == (
        '"members","score"\n"[""a"", 1]",0.5\n'
    )
    (path,) = ol.export(Scores(), tmp_path / "a.bin", format="parquet")
    assert pd.read_parquet(path)["score"].tolist() == [0.5]


@pytest.mark.parametrize("name", [*WHOLE, "a.cxt"])
def test_affiliations_come_back_as_a_two_mode_network(tmp_path, name):
    found = ol.affiliations(network(["ab", "bc", "ac", "cd", "de"], ids=["z"]))
    path = ol.export(found, tmp_path / name)[0]
    assert links(ol.read(path)) == links(found)
    for again in (ol.read(found.to_networkx()), ol.read(found.to_igraph())):
        assert (list(again.ids), links(again)) == (list(found.ids), links(found))
    if name != "a.cxt":
        columns = ["name", "members", "conductance"]
        tables = [it.to_frame().set_index("id")[columns] for it in (ol.read(path), found)]
        assert nodes(tables[0]) == nodes(tables[1])


def test_spreadsheets_get_no_formulas(tmp_path):
    cells = ["=1+1", "+1", "-1+1", "@SUM(A1)", "\t=1", " =1"]
    frame = pd.DataFrame({"=head": cells, "mixed": [1, *cells[1:]], "n": -1})
    [path] = ol.export(frame, tmp_path / "cells.csv")
    head, *rows = csv.reader(io.StringIO(path.read_text()))
    assert head == ["'=head", "mixed", "n"]
    assert rows[1:] == [[f"'{cell}", f"'{cell}", "-1"] for cell in cells[1:]]


@pytest.mark.parametrize(
    ("thing", "name", "message"),
    [
        (network([(1, 2)]), "a.doc", "must be one of 'csv'"),
        (network([(1, 2)]), "a.cxt", "must be communities"),
        (network([(1, 2)]), "missing/a.csv", "cannot be written: No such file"),
        (network([(1, "1")]), "a.csv", "the same for 1, '1'"),
        (network([("a", "b\x1b")]), "a.graphml", "control character"),
        (two_mode({"x": ["a\nb"]}), "a.cxt", "cannot hold the id"),
        (Scores(), "a.graphml", "not a Scores"),
        ([1], "a.csv", "not a list"),
    ],
)
def test_refusals_write_nothing(tmp_path, thing, name, message):
    with pytest.raises(ol.InputError, match=message):
        ol.export(thing, tmp_path / name)
    assert not list(tmp_path.iterdir())


def test_a_failure_leaves_the_old_files(tmp_path, monkeypatch):
    paths = ol.export(NETWORKS["linkless"], tmp_path / "a.csv")
    before = {path: path.read_bytes() for path in paths}

    def full_at_the_second_file(frame, file):
        file.write(b"half")
        if "id" in frame:
            raise OSError(28, "No space left on device")

    monkeypatch.setattr(writing.writers, "write_csv", full_at_the_second_file)
    with pytest.raises(ol.InputError, match="No space left"):
        ol.export(NETWORKS["rich"], paths[0], replace=True)
    assert {path: path.read_bytes() for path in tmp_path.iterdir()} == before


def test_node_tables_beside_the_links(tmp_path):
    ol.export(NETWORKS["rich"], tmp_path / "a.csv")
    ol.export(NETWORKS["plain"], tmp_path / "a.csv", replace=True)
    again = ol.read(tmp_path / "a.csv")
    assert (list(again.ids), list(links(again))) == (["a", "b"], [("a", "b")])
    assert again.report.notes == ("with a.nodes.csv",)


@pytest.mark.parametrize("kind", ["rich", "plain"])
def test_a_file_that_nobody_named_is_not_overwritten(tmp_path, kind):
    for name in ("b.csv", "b.nodes.csv"):
        (tmp_path / name).write_text("mine")
    with pytest.raises(ol.InputError, match=r"b.nodes.csv exists.* replace=True"):
        ol.export(NETWORKS[kind], tmp_path / "b.csv")
    assert [path.read_text() for path in tmp_path.iterdir()] == ["mine", "mine"]


def test_the_same_export_can_be_made_twice(tmp_path):
    paths = ol.export(NETWORKS["rich"], tmp_path / "a.csv.gz")
    assert ol.export(NETWORKS["rich"], tmp_path / "a.csv.gz") == paths


def test_the_input_is_not_overwritten(tmp_path, monkeypatch):
    texts = {"a.csv": "from,to\na,b\nb,a\n", "b.nodes.csv": "id,age\na,3\n"}
    for name, text in texts.items():
        (tmp_path / name).write_text(text)
    monkeypatch.chdir(tmp_path)
    original = ol.read("a.csv", nodes="b.nodes.csv")
    for thing, name, options in (
        (original, tmp_path / "a.csv", {}),
        (original, "b.csv", {"replace": True}),
        (ol.affiliations(original), "a.csv", {}),
        (ol.lattice(ol.affiliations(original)), "a.csv", {}),
        (ol.communities(original).levels, "a.csv", {}),
        (Scores(), "a.csv", {"protect": original.report.files}),
    ):
        with pytest.raises(ol.InputError, match="where the data was read from"):
            ol.export(thing, name, **options)
    assert {path.name: path.read_text() for path in tmp_path.iterdir()} == texts


@pytest.mark.parametrize(
    ("two_mode", "derive"),
    [
        (False, lambda it: it.largest_component()),
        (False, lambda it: it.subnetwork(["a", "b"])),
        (False, lambda it: it.between(end=2021)),
        (False, lambda it: ol.affiliations(it.largest_component()).project()),
        (False, lambda it: ol.affiliations(it.largest_component())),
        (False, lambda it: ol.dependence_clusters(it).as_groups),
        (False, lambda it: ol.graphlets(it).sample(seed=1)),
        (False, lambda it: ol.graphlets(it, weights="unit").observed),
        (False, lambda it: ol.generate.rewired(it)),
        (False, lambda it: ol.generate.fit_vectors(it, 2).resample(seed=1)),
        (True, lambda it: ol.generate.curveball(it)),
        (True, lambda it: it.project("groups")),
        (True, lambda it: it.transposed()),
        (True, lambda it: it.between(end=2021)),
    ],
)
def test_a_derived_network_does_not_overwrite_the_input(tmp_path, two_mode, derive):
    path, text = tmp_path / "a.csv", "from,to,year\na,b,2020\nb,c,2021\nd,e,2022\n"
    path.write_text(text)
    derived = derive(ol.read(path, two_mode=two_mode))
    with pytest.raises(ol.InputError, match="where the data was read from"):
        ol.export(derived, path)
    assert path.read_text() == text


def test_names_that_look_like_lists_come_back_whole(tmp_path):
    original = network([("a", "b"), ("b", "a;b"), ("a", "a, b")])
    assert content(ol.read(ol.export(original, tmp_path / "a.csv")[0])) == content(original)


def through_cytoscape(path):
    """Rewrite a file as Cytoscape's GraphML importer and then its exporter do."""
    root = ElementTree.parse(path).getroot()
    keys = {key.get("id"): key.attrib for key in root.findall("{*}key")}
    assert len({(key["for"], key["attr.name"]) for key in keys.values()}) == len(keys)
    saved = ElementTree.Element("graphml")
    for key in keys.values():
        ElementTree.SubElement(saved, "key", {**key, "id": key["attr.name"]})
    graph = ElementTree.SubElement(saved, "graph", id="overlace", edgedefault="directed")
    numbers = {}
    for number, old in enumerate(root.find("{*}graph"), 500):
        row = {"SUID": str(number), "selected": "false"}
        if old.get("id") is not None:
            numbers[old.get("id")], row["name"] = str(number), old.get("id")
            new = ElementTree.SubElement(graph, "node", id=str(number))
        else:
            row |= {"name": " (-) ".join(old.attrib.values()), "interaction": "-"}
            new = ElementTree.SubElement(graph, "edge", {k: numbers[v] for k, v in old.items()})
        row |= {keys[data.get("key")]["attr.name"]: data.text for data in old}
        for name, value in {**row, "shared name": row["name"]}.items():
            ElementTree.SubElement(new, "data", key=name).text = value
    ElementTree.ElementTree(saved).write(path)


@pytest.mark.parametrize("kind", ["rich", "plain", "plain two-mode", "repeated dates"])
def test_our_graphml_after_a_trip_through_cytoscape(tmp_path, kind):
    (path,) = ol.export(NETWORKS[kind], tmp_path / "a.graphml")
    through_cytoscape(path)
    assert content(ol.read(path)) == content(NETWORKS[kind])


def test_two_sides_with_one_attribute_of_two_types_open_in_igraph(tmp_path):
    (path,) = ol.export(NETWORKS["rich two-mode"], tmp_path / "a.graphml")
    assert "old" in igraph.Graph.Read_GraphML(str(path)).vs["group_age"]


def test_one_graphml_holds_every_result(tmp_path):
    karate = ol.read(BUNDLED / "karate.gml")
    groups, communities = ol.affiliations(karate), find_communities(karate)
    clusters = ol.dependence_clusters(karate)
    results = {"network": karate, "a": groups, "b": communities, "c": clusters}
    (path,) = ol.export(karate, tmp_path / "a.graphml", results=results)
    graph = igraph.Graph.Read_GraphML(str(path))
    assert (graph.vs["id"], graph.ecount()) == (list(karate.ids), 78)
    assert graph.vs["gt"] == list(karate.attributes["gt"])
    assert graph.vs["affiliation_bridge_score"] == list(groups.bridge_scores)
    assert graph.vs[0]["affiliation_names"] == " | ".join(groups.of("0")["name"])
    is_member = communities.groups.sizes() > 0
    assert graph.vs["community_id"] == list(communities.main.where(is_member, ""))
    assert graph.vs["cluster"] == list(clusters.labels)
    for link in graph.es:
        assert link["same_cluster"] == (len(set(graph.vs[link.tuple]["cluster"])) == 1)
    with pytest.raises(ol.InputError, match="the network does not"):
        ol.export(karate.subnetwork(["0"]), path, results=groups)


def test_a_bystander_is_near_a_community_and_not_in_it(tmp_path):
    ring = network([*itertools.combinations("abcde", 2), *itertools.combinations("vwxyz", 2), "aq"])
    found = find_communities(ring)
    assert found.of("q").empty
    (path,) = ol.export(ring, tmp_path / "a.graphml", results=found)
    people = nodes(ol.read(path).attributes)
    assert "community" not in people["q"]
    assert people["q"]["community_nearby"] == people["a"]["community"]


CLUBS = {"chess": ["Ann", "Bo", "Cy"], "golf": ["Ann", "Bo"], "judo": ["Ann"]}


def test_the_hierarchy_and_the_lattice_are_directed_graphs(tmp_path):
    (path,) = ol.export(two_mode(CLUBS), tmp_path / "a.graphml", hierarchy=True)
    graph = networkx.read_graphml(path)
    assert (graph.is_directed(), sorted(graph.edges)) == (True, [("Ann", "Bo"), ("Bo", "Cy")])
    (path,) = ol.export(ol.lattice(two_mode(CLUBS)), tmp_path / "b.graphml")
    graph = networkx.read_graphml(path)
    sizes = dict(graph.nodes("extent_size"))
    assert sorted((sizes[upper], sizes[lower]) for upper, lower in graph.edges) == [(2, 1), (3, 2)]


def test_groups_as_gene_sets(tmp_path):
    (path,) = ol.export(two_mode(CLUBS), tmp_path / "a.gmt")
    assert path.read_text().splitlines()[1] == "golf\tgolf\tAnn\tBo"
    assert links(ol.read(path)) == links(two_mode(CLUBS))
    found = ol.affiliations(network(["ab", "bc", "ac"]))
    (path,) = ol.export(found, path)
    assert path.read_text() == f"{found.group_names[0]}\t{found.group_ids[0]}\ta\tb\tc\n"


@pytest.mark.parametrize("kind", ["rich two-mode", "no memberships", "repeated times"])
def test_groups_as_a_hypergraph(tmp_path, kind):
    (path,) = ol.export(NETWORKS[kind], tmp_path / "a.hif.json")
    assert set(json.loads(path.read_text())) == {"network-type", "nodes", "edges", "incidences"}
    assert content(ol.read(path)) == content(NETWORKS[kind])


def test_a_hypergraph_is_json_whatever_its_numbers(tmp_path, caplog):
    people = pd.DataFrame({"id": ["Ann"], "weight": [float("inf")], "all": [[float("nan"), 1.5]]})
    (path,) = ol.export(ol.read(CLUBS, two_mode=True, nodes=people), tmp_path / "a.hif")
    written = json.loads(path.read_text(), parse_constant=pytest.fail)
    assert written["nodes"][0]["attrs"] == {"weight": "inf", "all": [None, 1.5]}
    assert "'weight' will be read back with another type" in caplog.text


def test_gephi_takes_no_column_for_a_drawing_property_or_a_label(tmp_path):
    columns = {"size": [3], "Color": ["red"], "node_size": [4], "age": [5]}
    original = ol.read([("a", "b", {"color": "blue"})], nodes=pd.DataFrame({"id": ["a"]} | columns))
    (path,) = ol.export(original, tmp_path / "a.graphml")
    keys = ElementTree.parse(path).findall("{*}key")
    titles = {key.get("attr.name") for key in keys}
    assert titles == {"node_node_size", "node_Color", "node_size", "age", "label", "edge_color"}
    assert not {"d3", "d7"} & {key.get("id") for key in keys}
    assert content(ol.read(path)) == content(original)


@pytest.mark.parametrize("name", ["a.csv", "a.graphml", "a.hif"])
def test_a_result_holds_no_attribute_of_its_entities(tmp_path, name):
    karate = ol.read(BUNDLED / "karate.gml")
    people = pd.DataFrame({"id": karate.ids, "name": "Member " + karate.ids, "ill": "measles"})
    karate = ol.read(karate.links().assign(why="measles"), nodes=people)
    groups = ol.affiliations(karate)
    things = [ol.communities(karate), groups, ol.dependence_clusters(karate), ol.lattice(groups)]
    for number, thing in enumerate(things):
        ol.export(thing, tmp_path / f"{number}{name}")
    ol.export(groups, tmp_path / "above.graphml", hierarchy=True)
    assert not [path.name for path in tmp_path.iterdir() if "measles" in path.read_text()]
    assert "Member 33" in ol.read(tmp_path / f"0{name}").names


def test_levels_with_their_parents(tmp_path):
    science = ol.read(BUNDLED / "netscience.gml").largest_component()
    found = ol.communities(science)
    tree = found.tree()
    assert tree["level"].nunique() > 1
    table = pd.read_parquet(ol.export(found.levels, tmp_path / "a.parquet")[0])
    assert table[["id", "level", "name"]].equals(tree[["id", "level", "name"]])
    assert table["members"].map(len).tolist() == tree["size"].tolist()
    steps = tree.explode("parents").dropna()
    assert table.explode("parents").dropna()["parents"].tolist() == steps["parents"].tolist()
    graph = networkx.read_graphml(ol.export(found.levels, tmp_path / "a.graphml")[0])
    assert set(graph.edges) == set(zip(steps["parents"], steps["id"], strict=True))
    coloured = ol.read(ol.export(science, tmp_path / "b.graphml", results=found)[0])
    assert set(coloured.attributes["level_0"]) == set(found.levels[0].group_names)
    for level in (it for it in found.levels if it is not found):
        named = coloured.attributes[f"level_{level.level}"].dropna()
        assert set(named.index) == set(level.memberships()["entity"])


def test_a_results_links_keep_their_dates_and_kinds(tmp_path):
    rows = [("a", "b", 2001, "call"), ("a", "b", 2002, "pay"), ("b", "c", 2001, "call")]
    dated = ol.read(rows, time=3, type=4)
    again = ol.read(ol.export(ol.dependence_clusters(dated), tmp_path / "a.graphml")[0])
    assert again.kinds.equals(dated.kinds)
    assert again.between(2002).n_links == 1
