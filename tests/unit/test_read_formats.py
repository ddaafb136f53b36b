"""Graph files and lists, small enough to check by eye."""

import networkx
import pytest

import overlace as ol
from tests.reading_support import content, links, nodes, reader, weights  # noqa: F401

PATH = {("a", "b"): 2, ("b", "c"): 1}
SAMPLES = {
    "a.gml": 'graph [ # a remark\nnode [ id 7 label "a" ] node [ id 8 label "b" ] node [ id 9 '
    'label "c" ]\nedge [ source 7 target 8 value 2.0 ] edge [source 9 target 8]]',
    "a.graphml": '<graphml><key id="w" for="edge" attr.name="weight" attr.type="int"><default>1'
    '</default></key><graph><node id="a"/><node id="b"/><node id="c"/><edge source="a" target="b">'
    '<data key="w">2</data></edge><edge source="b" target="c"/></graph></graphml>',
    "a.gexf": '<gexf><graph><nodes><node id="0" label="a"/><node id="1" label="b"/><node id="2" '
    'label="c"/></nodes><edges><edge source="0" target="1" weight="2"/><edge source="1" '
    'target="2"/></edges></graph></gexf>',
    "positions.json": '{"nodes": [{"name": "a"}, {"name": "b"}, {"name": "c"}], "links": '
    '[{"source": 0, "target": 1, "value": 2}, {"source": "1", "target": 2.0}]}',
    "cytoscape.json": '{"elements": {"nodes": [{"data": {"id": "a"}}, {"data": {"id": "b"}}, '
    '{"data": {"id": "c"}}], "edges": [{"data": {"source": "a", "target": "b", "weight": 2}}, '
    '{"data": {"source": "c", "target": "b"}}]}}',
    "rows.json": '[{"from": "a", "to": "b", "weight": 2}, {"from": "b", "to": "c", "weight": 1}]',
    "a.net": '*Network x\n*Vertices 3\n3 c\n1 "a"\n2 "b"\n*Arcs\n1 2 2 c Red\n*Edges\n2 3 c Blue',
    "matrix.net": "*vertices 3\n1 a\n2 b\n3 c\n*matrix\n0 2 0\n2 0 1\n0 1 0\n*vector\n*vertices",
    "full.dl": "dl n=3\nlabels:\na,b,c\ndata:\n0 2 0 2 0 1\n0 1 0",
    "embedded.dl": "DL N = 3\nlabels embedded\ndata:\na b c\na 0 2 0\nb 2 0 1\nc 0 1 0",
    "lower.dl": 'dl n=3 format=lowerhalf diagonal=absent labels:\n"a" b c\ndata:\n2\n0 1',
    "upper.dl": "dl n=3 format=upperhalf labels:\na b c\ndata:\n0 2 0\n0 1\n0",
    "hollow.dl": "dl n=3 diagonal absent labels:\na b c\ndata:\n2 0\n2 1\n0 1",
    "list.dat": "dl n=3 format=edgelist1\nlabels embedded:\ndata:\na b 2\nc b",
    "cased.dl": "dl n=3 labels:\na b c\nformat=el1 labels embedded data:\nA b 2\nC B",
    "shuffled.dl": "dl n=3 labels embedded data:\na b c\nC 0 1 0\na 0 2 0\nb 2 0 1",
    "flat.json": '{"elements": [{"data": {"source": "a", "target": "b", "weight": 2}}, {"data": '
    '{"id": "a"}}, {"data": {"id": "b"}}, {"data": {"id": "c"}}, {"group": "edges", "data": '
    '{"source": "c", "target": "b"}}]}',
    "vosviewer.json": '{"network": {"items": [{"id": 1, "label": "a"}, {"id": 2, "label": "b"}, '
    '{"id": 3, "label": "c"}], "links": [{"source_id": 1, "target_id": 2, "strength": 2}, '
    '{"source_id": 2, "target_id": 3, "strength": 1}]}}',
    "a.gdf": "nodedef>name VARCHAR,label VARCHAR(9),color VARCHAR\nn1,a,'1,2,3'\nn2,\"b\",\nn3,c\n"
    "edgedef>node1 VARCHAR,node2 VARCHAR,weight DOUBLE\nn1,n2,2\nn3,n2,1",
    "a.csv": 'Title\nsource,target,weight,date\n"a",b,2,2024-01-31\nb,c,1,2024-02-01\n',
    "matrix.csv": ",a,b,c\na,0,2,0\nb,2,0,1\nc,0,1,0",
    "a.edgelist": "a b {'weight': 2}\nb c {}",
}
NUMBERED = {
    "a.mtx": "%%MatrixMarket matrix coordinate real general\n%\n3 3 4\n1 2 2\n2 1 2\n2 3 1\n3 2 1",
    "dense.mtx": "%%MatrixMarket matrix array real symmetric\n3 3\n0\n2\n0\n0\n1\n0",
    "out.a": "% sym posweighted\n% 2 3 3\n1 2 2\n2 3 1",
}
MEMBERS = [("a", "x"), ("b", "x"), ("b", "y")]
TWO_MODE = {
    "a.cxt": "B\n\n2\n2\n\na\nb\nx\ny\nX.\nxX\n",
    "titled.cxt": "B\n1999\n2\n2\na\nb\nx\ny\nX.\nXX",
    "a.gmt": "x\t\ta\tb\t\ny\tna\tb\n",
    "two.net": "*Vertices 4 2\n1 a\n2 b\n3 x\n4 y\n*Edgeslist\n3 1 2\n2 4",
    "two.dl": "dl nr=2, nc=2 format=nodelist2\nrow labels embedded\ncol labels embedded\n"
    "data:\na x\nb x y",
}


@pytest.mark.parametrize("name", SAMPLES)
def test_one_network_in_every_format(read, name):
    assert weights(read(SAMPLES[name], name)) == PATH
    assert (
        weights(read(SAMPLES[name].replace("\n", "\r\n").encode("utf-8-sig"), name.upper())) == PATH
    )


@pytest.mark.parametrize("name", NUMBERED)
def test_numbered_formats(read, name):
    assert weights(read(NUMBERED[name], name)) == {("1", "2"): 2, ("2", "3"): 1}


@pytest.mark.parametrize("name", TWO_MODE)
def test_two_mode_formats(read, name):
    network = read(TWO_MODE[name], name)
    assert isinstance(network, ol.TwoModeNetwork)
    assert list(links(network)) == MEMBERS


def test_lists(read):
    assert list(links(read("7 8\n\n8\n", "a.dat"))) == [("1", "7"), ("1", "8"), ("2", "8")]
    assert list(read('"rye, dark" "oat milk"\ntea', "a.dat").group_ids) == [
        "oat milk",
        "rye, dark",
        "tea",
    ]
    assert list(read("whole milk,tea\ntea\n", "a.dat").group_ids) == ["tea", "whole milk"]
    assert list(links(read("7\t8\n8\n", "a.cmty.txt"))) == [("7", "1"), ("8", "1"), ("8", "2")]
    network = read("a pp b c\nd\n", "a.sif")
    assert (network.n_entities, links(network)["a", "c"]) == (4, {"interaction": "pp"})
    assert list(read("a b\tbinds to\tc d\n", "a.sif").ids) == ["a b", "c d"]


def test_konect_times_and_rectangular_matrices(read):
    network = read("% bip unweighted\n1 1 1 50\n1 1 1 40\n", "out.a")
    assert links(network) == {("1", "1"): {"weight": 2, "time": 40, "all_times": [40, 50]}}
    text = "%%MatrixMarket matrix array integer general\n2 3\n1\n0\n0\n0\n0\n1"
    assert list(links(read(text, "a.mtx"))) == [("1", "1"), ("2", "3")]


def test_a_telling_opening_outranks_the_extension(read):
    for name in ("a.gml", "a.graphml", "a.gexf", "a.net", "full.dl"):
        assert weights(read(SAMPLES[name], "network.txt")) == PATH
    assert weights(read("a b 2\nb c 1", "a.net", format="links")) == PATH


def test_gml_values(read):
    text = 'graph [ directed 1 node [ id 1 label "R&D &amp; Zo&#235;" big 9007199254740993 '
    text += 'code "007" at [ x 1.5 ] tag "p" tag "q" ] node [ id 2 label "b" ] '
    network = read(text + "edge [ source 1 target 2 ] ]", "a.gml")
    assert nodes(network.attributes) == {
        "R&D & Zoë": {"big": 9007199254740993, "code": "007", "at": {"x": 1.5}, "tag": ["p", "q"]},
        "b": {},
    }
    assert network.report.direction_dropped


def test_a_meaningful_key_is_kept_when_the_label_becomes_the_id(read):
    text = '{"nodes": [{"id": "ENSG1", "label": "TP53"}], "links": []}'
    assert nodes(read(text, "a.json").attributes) == {"TP53": {"key": "ENSG1"}}


@pytest.mark.parametrize("kind", ["gml", "graphml", "gexf"])
def test_what_networkx_writes(tmp_path, kind):
    graph = networkx.Graph()
    graph.add_node("Zoë <&>", age=3, score=0.5, code="007", bipartite=0)
    graph.add_node("club", bipartite=1)
    graph.add_edge("club", "Zoë <&>", weight=2.5, hours=4)
    path = tmp_path / f"a.{kind}"
    getattr(networkx, f"write_{kind}")(graph, path)
    assert content(ol.read(path)) == (
        {"Zoë <&>": {"age": 3, "score": 0.5, "code": "007"}},
        {"club": {}},
        {("Zoë <&>", "club"): {"weight": 2.5, "hours": 4}},
    )
    assert list(ol.read(path, two_mode=False, weight="hours").weights) == [4]


@pytest.mark.parametrize(
    ("name", "text", "message"),
    [
        ("a.gml", "graph [ node [ id 1 ]\nedge [ source 1 target 2 ] ]", "line 2 has 2 .* no node"),
        ("a.gml", "graph [ node [ id 1 ]\nnode [ id 1 ] ]", "line 2 has 1 .* another node"),
        ("a.gml", "graph [\nnode [ id 1", "line 2 is never closed"),
        ("a.gml", "graph [ ] graph [ ]", "exactly one"),
        ("a.gml", SAMPLES["a.gml"].replace("2.0", "NAN"), "line 3 .* finite number"),
        ("a.graphml", SAMPLES["a.graphml"].replace(">2<", ">x<"), "line 1 has 'x' for 'weight'"),
        ("a.graphml", SAMPLES["a.graphml"][:-9], "not well-formed XML"),
        ("a.xml", "<html/>", "<graphml> or <gexf>"),
        ("a.json", '{"nodes": [}', "not valid JSON .*line 1"),
        ("a.json", '{"a": 1}', "must look like"),
        ("a.net", "*Vertices 2\n*Edges\n1 3", "line 3 has '3' in column 2, .* from 1 to 2"),
        ("a.net", "*Vertices 2\n*Edges\n1 2 n/a", "line 3 has 'n/a'"),
        ("a.net", "*Vertices 3 2\n*Edges\n1 2", "not two-mode: '1' and '2'"),
        ("a.net", "1 2\n", "format='links'"),
        ("a.mtx", NUMBERED["a.mtx"][:-6], "declares 4 entries, and 3 follow"),
        ("a.dl", SAMPLES["full.dl"][:-2], "8 values where 9"),
        ("a.dl", "dl n=2 nm=2 data:\n0 1 1 0\n0 1 1 0", "2 matrices"),
        ("a.cxt", TWO_MODE["a.cxt"].replace("X.", "X"), "line 10 has 'X'"),
        ("a.cxt", TWO_MODE["a.cxt"][:-3], "lines do not fit"),
        ("a.dat", "1 2\n" * 30, "format='links' or format='dat'"),
        ("a.sif", "a b\n", "line 1 .* no target"),
        ("a.gmt", "x a b\n", "with tabs"),
        ("a.xlsx", "a,b", "not a readable .xlsx file"),
        ("a.parquet", "a,b", "not a readable Parquet file"),
    ],
)
def test_refusals_name_the_cause(read, name, text, message):
    with pytest.raises(ol.InputError, match=f"{name}: .*{message}"):
        read(text, name)


def test_no_option_is_ignored(read):
    with pytest.raises(ol.InputError, match="no column of values for time="):
        read(NUMBERED["a.mtx"], "a.mtx", time=3)
    with pytest.raises(ol.InputError, match="not two-mode"):
        read(SAMPLES["a.graphml"], "a.graphml", two_mode=True)
    with pytest.raises(ol.InputError, match="'1' is both an entity and a group"):
        read("1 2\n", "a.dat", two_mode=False)
    assert not read(NUMBERED["a.mtx"], "a.mtx", weight=False).weighted
