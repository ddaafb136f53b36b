"""What other programs export: Neo4j's tools, reference managers, and databases of proteins."""

import json

import pandas as pd
import pytest
from neo4j import Record
from neo4j.graph import Graph, Node, Path

import overlace as ol
from tests.reading_support import content, links, nodes, reader, weights  # noqa: F401

PEOPLE = {"Ann": {"age": 3}, "Lee, J": {}, "Cy": {}}
KNOWS = {("Ann", "Lee, J"): {"type": "KNOWS", "weight": 2}}
ANN, LEE, CY = (
    {"type": "node", "id": str(n), "labels": ["Person"], "properties": {"name": name, **rest}}
    for n, (name, rest) in enumerate(PEOPLE.items())
)
LINK = {"type": "relationship", "id": "0", "label": "KNOWS", "properties": {"weight": 2}}
LINK |= {"start": {"id": "0"}, "end": {"id": "1"}}
NEO4J = {
    "lines.json": "\n".join(map(json.dumps, [ANN, LEE, CY, LINK])),
    "array.json": json.dumps([LINK, ANN, LEE, CY]),
    "fields.json": json.dumps({"nodes": [ANN, LEE, CY], "rels": [LINK]}),
    "query.json": json.dumps({"a": ANN, "r": LINK, "b": LEE}) + "\n" + json.dumps({"a": CY}),
    "apoc.csv": '"_id","_labels","age","name","_start","_end","_type","weight"\n'
    '"0",":Person","3","Ann",,,,\n"1",":Person","","Lee, J",,,,\n"2",":Person","","Cy",,,,\n'
    ',,,,"0","1","KNOWS","2"\n',
    "typed.csv": "_id:id,_labels:label,age:long,name,_start:id,_end:id,_type:label,weight:double\n"
    '0,:Person,3,Ann,,,,\n1,:Person,,"Lee, J",,,,\n2,:Person,,Cy,,,,\n,,,,0,1,KNOWS,2\n',
    "turned.csv": "weight,_TYPE,_END,_START,name,age,_LABELS,_ID\n,,,,Ann,3,:Person,0\n"
    ',,,,"Lee, J",,:Person,1\n,,,,Cy,,:Person,2\n2,KNOWS,1,0,,,,\n',
    "only-links.json": json.dumps(CY) + "\n" + json.dumps(LINK | {"start": ANN, "end": LEE}),
    "browser.csv": 'a,r,b\n"(:Person {name: Ann,age: 3})",[:KNOWS {weight: 2}],'
    '"(:Person {name: Lee, J})"\n(:Person {name: Cy}),null,null\n',
    "paths.csv": 'p\n"(:Person {name: ""Lee, J""})<-[:KNOWS {weight: 2}]-'
    '(:Person {age: 3, name: ""Ann""})"\n"(:Person {name: ""Cy""})"\n',
}


@pytest.mark.parametrize("name", NEO4J)
def test_neo4js_exports(read, name):
    assert content(read(NEO4J[name], name)) == (PEOPLE, None, KNOWS)


@pytest.mark.parametrize(
    "values",
    [
        ["2024-01-31", "2024-02-01 10:00:00"],
        [2**53 + 1, None],
        [["2024-01-31"], []],
        [{"x": 1.5}, {"x": 2.5}],
        [1, "one"],
    ],
)
def test_apocs_lines_give_what_its_array_gives(read, values):
    steps = [
        LINK | {"id": str(n), "label": kind, "end": end, "properties": {"p": value}}
        for n, (kind, end, value) in enumerate(zip(["A", "B"], [LEE, CY], values, strict=True))
    ]
    lines = read("\n".join(map(json.dumps, [ANN, *steps])), "a.json")
    assert content(lines) == content(read(json.dumps([ANN, *steps]), "a.json"))
    assert list(lines.kinds) == ["A", "B"]
    assert links(lines)["Ann", "Lee, J"]["p"] == values[0]


def test_composite_ids_of_neo4j_admin(read, tmp_path):
    (tmp_path / "people.csv").write_text(":ID,:ID,name\naa,1,Ann\naa,2,Bo\nbb,1,Cy\n")
    text = ":START_ID,:START_ID,:END_ID,:END_ID\naa,1,aa,2\naa,2,bb,1\n"
    network = read(text, nodes=tmp_path / "people.csv")
    assert list(links(network)) == [("aa:1", "aa:2"), ("aa:2", "bb:1")]
    assert list(network.names) == ["Ann", "Bo", "Cy"]


def test_browsers_plain_values(read):
    network = read('a.name,b.name\n"""Ann""","""Bo"""\n"""Cy""",null\n')
    assert (list(network.ids), list(links(network))) == (["Ann", "Bo", "Cy"], [("Ann", "Bo")])


def test_id_spaces_of_neo4j_admin(read, tmp_path):
    text = ":START_ID(Person),roles:string[],:END_ID(Film),:TYPE,x:IGNORE\n1,Neo,1,ACTED_IN,x\n"
    (tmp_path / "people.csv").write_text("name,personId:ID(Person),born:int,:LABEL\nAnn,1,1964,P\n")
    assert content(read(text, nodes=tmp_path / "people.csv")) == (
        {"1": {"name": "Ann", "born": 1964, "labels": "P"}},
        {"1": {}},
        {("1", "1"): {"roles": "Neo", "type": "ACTED_IN"}},
    )
    assert list(read(text, two_mode=False).ids) == ["Film:1", "Person:1"]
    assert list(links(read(":START_ID,:END_ID\n1,2\n"))) == [("1", "2")]


def driver_graph(*rows):
    """Nodes as the driver makes them, and a relationship from the first to the second."""
    graph = Graph()
    made = [Node(graph, f"4:x:{n}", n, [label], values) for n, (label, values) in enumerate(rows)]
    link = graph.relationship_type("KNOWS")(graph, "5:x:0", 0, {"weight": 2})
    link._start_node, link._end_node = made[:2]
    return *made, link


def test_the_drivers_records():
    ann, lee, cy, link = driver_graph(*(("P", {"name": k, **v}) for k, v in PEOPLE.items()))
    records = [Record({"a": ann, "r": link, "b": lee}), Record({"a": cy, "r": None, "b": None})]
    for data in (
        records,
        [ann, lee, cy, link],
        [Record({"p": Path(ann, link)}), Record({"p": Path(cy)})],
        pd.DataFrame([dict(record.items()) for record in records]),
        [Record({"a": a, "b": b, **KNOWS["Ann", "Lee, J"]}) for a, b in ((ann, lee), (cy, None))],
    ):
        assert content(ol.read(data)) == (PEOPLE, None, KNOWS)
    assert list(links(ol.read([(ann, lee)]))) == [("Ann", "Lee, J")]
    assert list(links(ol.read([Record({"x": 1, "y": 2})]))) == [(1, 2)]


def test_two_labels_are_two_modes_and_no_secret_is_a_key():
    *_, link = driver_graph(("Person", {"ssn": "123"}), ("Film", {"title": "Up"}))
    assert content(ol.read([link]))[:2] == ({"4:x:0": {"ssn": "123"}}, {"Up": {}})
    assert ol.read([link], two_mode=False).n_links == 1


REFERENCES = {
    "a.bib": '@article{p, title={Ti{D}es}, author={Zo{\\"e} Lee and Kim, Bo and others},\n'
    "year=2001}\n@book{q, Title={Dunes}, Author={Lee, Zoë}, year={2002}}",
    "a.ris": "TY  - JOUR\nTI  - TiDes\nAU  - Lee, Zoë\n"
    "AU  \u2013 Kim, Bo\nPY  - 2001/01/01/\nER  -\n\n"
    "TY  - BOOK\nT1  - Dunes\nA1  - Lee, Zoë\nY1  - 2002\nER  - \n",
    "savedrecs.txt": "FN Web of Science\nVR 1.0\nPT J\nAU Lee, Z\n   Kim, B\nAF Lee, Zoë\n"
    "   Kim, Bo\nTI TiDes\nPY 2001\nER\n\nPT B\nAF Lee, Zoë\nTI Dunes\nPY 2002\nER\n\nEF",
}


@pytest.mark.parametrize("name", REFERENCES)
def test_references_are_authors_by_papers(read, name):
    network = read(REFERENCES[name], name)
    assert network.to_frame()[["name", "members", "year"]].to_numpy().tolist() == [
        ["TiDes", ["Kim, Bo", "Lee, Zoë"], 2001],
        ["Dunes", ["Lee, Zoë"], 2002],
    ]
    assert network.between(2002, 2003).n_memberships == 1
    with pytest.raises(ol.InputError, match=r"cut short|missing brace"):
        read(REFERENCES[name][:-12], name)


def test_mitab(read, caplog):
    def row(one, other, negative="false"):
        cells = [one, other, "-", "-", "uniprotkb:TP53(gene name)", "-", 'psi-mi:"MI:0018"']
        return "\t".join([*cells, *"-" * 7, "intact-miscore:0.5", *"-" * 20, negative]) + "\n"

    text = row("db:P1|x:9", "db:P2") + row("db:P1", "db:P3", "true") + row("db:P1", "-")
    network = read(text, "intact.txt")
    assert nodes(network.attributes) == {"db:P1": {"name": "TP53"}, "db:P2": {}}
    assert weights(network) == {("db:P1", "db:P2"): None}
    assert "marked negative" in caplog.text
    assert list(read(text, "intact.txt", weight="confidence_score").weights) == [0.5]


def test_a_repeated_bibtex_key(read):
    entry = "@article{Lee1, author={Lee, A and %s}, title={T}}\n"
    network = read(entry % "Kim, B" + entry % "Roy, C", "a.bib")
    assert network.to_frame()["members"].tolist() == [["Kim, B", "Lee, A"], ["Lee, A", "Roy, C"]]


def test_pubmed(read):
    network = read('PMID,Authors,Publication Year\n7,"Lee A, Kim BC; Sea Group.",\n8,Kim BC.,\n')
    assert list(links(network)) == [
        ("Kim BC", "7"),
        ("Lee A", "7"),
        ("Sea Group", "7"),
        ("Kim BC", "8"),
    ]


def test_cytoscapes_table_of_edges(read):
    text = "SUID,interaction,name,shared name,z\n9,binds to,x,A (1) (binds to) B,2\n"
    assert links(read(text)) == {("A (1)", "B"): {"interaction": "binds to", "z": 2}}


def test_gephis_two_kinds_of_quotes(read):
    text = "nodedef> name,label,color\nn1,\"O'Neil, A\",'1,2,3'\nedgedef> node1,node2\n"
    assert nodes(read(text, "a.gdf").attributes) == {"O'Neil, A": {"color": "1,2,3"}}


def test_graphrags_entities_are_known_by_title(read):
    entities = pd.DataFrame({"id": ["u1", "u2", "u3"], "title": ["A", "B", "C"]})
    assert list(read("source,target\nA,B\n", nodes=entities).ids) == ["A", "B", "C"]


def test_enrichrs_weights(read):
    network = read("up\t\tTP53,1.0\tEGFR,0.5\t\n", "a.gmt")
    assert weights(network) == {("EGFR", "up"): 0.5, ("TP53", "up"): 1}
    assert weights(read("up\t\tTP53,1.0\n", "a.gmt")) == {("TP53", "up"): None}


def test_biogrids_species_stay_apart_and_a_dash_is_no_score(read):
    text = (
        "#BioGRID Interaction ID\tOfficial Symbol Interactor A\tOfficial Symbol Interactor B\t"
        "Organism ID Interactor A\tOrganism ID Interactor B\tScore\n"
        + "1\tCDC42\tPAK1\t9606\t9606\t0.5\n" * 20
        + "2\tSTE20\tCDC42\t559292\t559292\t-\n"
    )
    assert list(links(read(text))) == [("CDC42 (559292)", "STE20"), ("CDC42 (9606)", "PAK1")]


def test_mitab_of_intact_and_of_biogrid(read):
    def row(others, scores):
        cells = ["db:1", "db:2", others, "-", "db:JNKK(gene name synonym)", "-", "psi-mi:x"]
        return "\t".join([*cells, *"-" * 7, scores]) + "\n"

    text = row("biogrid:7|entrez gene/locuslink:MAP2K4", "author score:99.00|intact-miscore:0.37")
    network = read(text, "a.mitab", weight="confidence_score")
    assert (list(network.names), list(network.weights)) == (["MAP2K4", "db:2"], [0.37])


def test_call_logs(read):
    rows = [(f"2024-01-0{n} 10:00", f"Desk {n}", n, n % 3 + 1) for n in (1, 2, 3)]
    bare = "".join(f'{day},"{desk}" <{a}>,{a},{b}\n' for day, desk, a, b in rows)
    assert links(read("calldate,clid,src,dst\n" + bare))["1", "2"]["clid"] == '"Desk 1" <1>'
    with pytest.raises(ol.InputError, match="source=3 and target=4"):
        read("".join(",".join(map(str, row)) + "\n" for row in rows))


def test_hif(read):
    hif = {
        "nodes": [{"node": 1, "attrs": {"name": "Ann"}}, {"node": 2}],
        "edges": [{"edge": 1, "weight": 3}],
        "incidences": [{"edge": 1, "node": 1, "weight": 2, "attrs": {"role": "chair"}}],
    }
    assert content(read(json.dumps(hif), "a.hif.json")) == (
        {"1": {"name": "Ann"}, "2": {}},
        {"1": {"weight": 3}},
        {("1", "1"): {"weight": 2, "role": "chair"}},
    )


def test_graphologys_key_is_not_the_attribute_id(read):
    people = [{"key": k, "attributes": {"id": 1 - k, "label": v}} for k, v in enumerate("abc")]
    text = json.dumps({"nodes": people, "edges": [{"source": 0, "target": 2}]})
    assert list(links(read(text, "a.json"))) == [("a", "c")]


def test_graphml_data_belongs_to_its_own_element(read):
    text = """<graphml><key id="k" for="node" attr.name="age" attr.type="int"/>
    <key id="k" for="edge" attr.name="weight" attr.type="double"/><graph>
    <node id="a"><data key="k">3</data><port name="p"><data key="k">4</data></port></node>
    <node id="b"><graph><data key="k">5</data><node id="c"/></graph></node>
    <edge source="a" target="c"><data key="k">0.5</data></edge></graph></graphml>"""
    expected = ({"a": {"age": 3}, "b": {}, "c": {}}, None, {("a", "c"): {"weight": 0.5}})
    prefixed = text.replace("<", "<g:").replace("<g:/", "</g:")
    assert content(read(text, "a.graphml")) == content(read(prefixed, "a.txt")) == expected


def test_gexf_values_in_time(read, caplog):
    def values(*pairs):
        return "".join(f'<attvalue for="0" value="{v}" timestamp="{t}"/>' for v, t in pairs)

    network = read(
        '<gexf><graph><attributes class="node"><attribute id="0" title="job"/></attributes>'
        '<attributes class="edge"><attribute id="0" title="Weight" type="double"/></attributes>'
        f'<nodes><node id="a">{values(("x", 1), ("y", 2))}</node><node id="b"/></nodes><edges>'
        f'<edge source="a" target="b">{values((1, 2004), (2, 2005))}</edge></edges></graph></gexf>',
        "a.gexf",
    )
    assert nodes(network.attributes)["a"] == {"job": ["x", "y"]}
    assert (list(network.weights), list(network.between(2005, 2006).weights)) == ([3], [2])
    assert len(caplog.records) == 2


@pytest.mark.parametrize(
    ("name", "text", "title"),
    [
        ("a.txt", "// clubs\ndigraph G {\n a -> b\n}", "Graphviz DOT"),
        ("a.json", '[{"numberVerification": []}]', "Cytoscape CX"),
        ("a.xml", '<?xml version="1.0"?><graph xmlns="http://www.cs.rpi.edu/XGMML"/>', "XGMML"),
        ("a.rds", "X\n", "R data"),
    ],
)
def test_formats_that_are_not_read_are_named(read, name, text, title):
    with pytest.raises(ol.InputError, match=f"it is {title}, which Overlace does not read"):
        read(text, name)
