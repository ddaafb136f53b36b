"""Link tables, node tables and matrices, as people save them."""

import bz2
import gzip
import lzma

import openpyxl
import pandas as pd
import pytest

import overlace as ol
from tests.reading_support import content, links, nodes, reader, weights  # noqa: F401

CLEAN = "source,target,weight\nZoë,Bo,1.5\nBo,Cy,1200\n"
WEIGHTS = {("Bo", "Zoë"): 1.5, ("Bo", "Cy"): 1200}


@pytest.mark.parametrize(
    "text",
    [
        CLEAN,
        *(CLEAN.replace(",", mark) for mark in (";", "\t", "|", " ", "  \t", ", ", " , ")),
        *(CLEAN.replace("\n", end) for end in ("\r\n", "\r", "\n\n", ",\n", "\n  \n", "\n,,\n")),
        *(CLEAN.encode(encoding) for encoding in ("utf-8-sig", "utf-16", "cp1252")),
        gzip.compress(CLEAN.encode(), mtime=0),  # the workers must agree on the tests' ids
        *(module.compress(CLEAN.encode()) for module in (bz2, lzma)),
        CLEAN.replace("ë", "e\u0308"),
        "Weight,TARGET,Source\n1.5,Bo,Zoë\n1.2e3,Cy,Bo",
        "from_id,to_id,count\nZoë,Bo,1.5\nBo,Cy,1200",
        "Person A,Person B,Strength\nZoë,Bo,1.5\nBo,Cy,1200",
        '"source","target","weight"\n"Zoë","Bo","1.5"\n"Bo","Cy","1,200.0"',
        '"source" "target" "weight"\n"1" "Zoë" "Bo" 1.5\n"2" "Bo" "Cy" 1200',
        '"source", "target", "weight"\n"Zoë", "Bo", 1.5\n"Bo", "Cy", 1200',
        "sep=;\nsource;target;weight\nZoë;Bo;1,5\nBo;Cy;1.200",
        "source;target;weight\nZoë;Bo;1,5\nBo;Cy;1\xa0200",
        "Calls, 2020\nExported:,today\n\n" + CLEAN,
        '# it said "hello\n% more\n' + CLEAN,
        "# source target weight\nZoë Bo 1.5\n# a remark\nBo Cy 1200",
        "source,target,weight\nZoë,Bo,1.5\nsource,target,weight\nBo,Cy,1200",
        "Zoë,Bo,1.5\nBo,Cy,1200",
        "Zoë Bo 1,5\nBo Cy 1200,0",
        "Zoë\tBo\t1.5\nBo Cy 1200",
        "Zoë Bo {'weight': 1.5}\nBo Cy {'weight': 1200}",
        "```csv\n" + CLEAN + "```",
        "source,from,to,weight\nweb,Zoë,Bo,1.5\nweb,Bo,Cy,1200",
        ",x,y,weight\n0,Zoë,Bo,1.5\n1,Bo,Cy,1200",
        "My calls\n\nZoë,Bo,1.5\nBo,Cy,1200",
        "x,y,weight\nZoë,Bo,1.5\nBo,Cy,1200",
    ],
)
def test_saved_any_way(read, text):
    assert weights(read(text)) == WEIGHTS


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("", "the file is empty"),
        ("# nothing\n", "no rows"),
        ("Ann\nBo\nAnn\n", "needs two columns"),
        ("Ann,Bo\nCy,Di\n", "line 1 .* Give header=True or header=False"),
        (CLEAN + "Total,,1201.5\n", "line 4 has nothing in column 'target'"),
        (CLEAN + "Lee, J,Bo,1\n", "line 4 has 4 fields where 3"),
        (CLEAN + "a,b,\n", "line 4 has nothing in column 'weight'"),
        (CLEAN + "\n\na,b,inf\n", "line 6 has 'inf' in column 'weight'"),
        (CLEAN + '"a\nb",c,1\nd,e,x', "line 6 has 'x'"),
        (CLEAN + '"a,b,1\nc,d,2\n', "line 4 has a quote that is not closed"),
        ("a,b,n/a\nb,c,1\nc,d,2\n", "line 1 has 'n/a' in column 3"),
        ("1 2\n2 3 4 5\n", "line 2 has 4 fields"),
        ("source;target;weight\na;b;1.200\n", "line 2 has '1.200' .* decimal="),
        ('source,target,weight\na,b,"1,200"\n', "line 2 has '1,200' .* decimal="),
        ("source,target,date\na,b,01/02/2024\n", "line 2 .* the day or the month may come first"),
        ("source,target,date\na,b,2024-01-02\nb,c,now\n", "line 3 has 'now' .* time=False"),
        ("place,host,guest,weight\nx,a,b,1\n", "Name them with source= and target="),
        ("target,weight,note\na,1,x\n", "Name them with source= and target="),
        ("source,target\n1,2.0\n2,3.0\n", "line 2 has '2.0' .* spells without .0"),
        ("20 1 2\n40 2 3\n60 3 1\n", "source=2 and target=3"),
        ("a likes b\nb likes c\nc hates a\n", "source=1 and target=3"),
        ("name,chess,golf,notes\nAnn,1,0,x y\nBo,0,1,z\n", "source= and target="),
        (",a,b,notes\na,0,2,x y\nb,2,0,z\n", "source= and target="),
        ("up,down\nfrom,to\nin,out\n", "line 2 looks like the header"),
        (b"PK\x03\x04\x00\x00\xff\x81\x8d" * 9, "not text"),
        (gzip.compress(CLEAN.encode(), mtime=0)[:-9], "cut short"),
    ],
)
def test_refusals_name_the_cause(read, text, message):
    with pytest.raises(ol.InputError, match=rf"links\.csv: .*{message}"):
        read(text)


def test_missing_file_and_folder(tmp_path):
    with pytest.raises(ol.InputError, match=r"nope\.csv: there is no such file"):
        ol.read(tmp_path / "nope.csv")
    with pytest.raises(ol.InputError, match="cannot be opened"):
        ol.read(tmp_path)


def test_options_settle_doubts(read):
    assert list(read("Ann,Bo\nCy,Di\n", header=True).ids) == ["Cy", "Di"]
    assert read("up,down\nfrom,to\n", header=False).n_links == 2
    assert weights(read("from;to;weight\na;b;1.200\n", decimal=",")) == {("a", "b"): 1200}
    assert weights(read("from;to;weight\na;b;1.200\n", decimal=".")) == {("a", "b"): 1.2}
    text = "Title\nplace,host,guest,hours\nx,a,b,3\n"
    for ends in ({"source": "Host", "target": "guest"}, {"source": "2", "target": 3}):
        assert links(read(text, weight="hours", **ends)) == {
            ("a", "b"): {"weight": 3, "place": "x"}
        }
    assert not read(CLEAN, weight=False).weighted
    with pytest.raises(ol.InputError, match=r"no column 'hours' for weight=. The columns are 'sou"):
        read(CLEAN, weight="hours")
    with pytest.raises(ol.InputError, match="two roles"):
        read(CLEAN, source=1, target=1)
    with pytest.raises(ol.InputError, match="format must be one of"):
        read(CLEAN, format="doc")


def test_hashtags_are_names_where_a_separator_follows(read):
    network = read("source,target\n#metoo,#2020vote\n# a remark, here\n#2020vote,x\n")
    assert list(network.ids) == ["#2020vote", "#metoo", "x"]
    assert read("1\t2\n#2\t3\n3\t4\n").n_links == 2


@pytest.mark.parametrize(
    "text",
    ["source,target\n#2024,a\na,b\n", "source target\na b\n#2024 a\n", "#2024,a\na,b\n"],
)
def test_a_row_may_start_like_a_comment(read, text):
    assert list(links(read(text))) == [("#2024", "a"), ("a", "b")]


@pytest.mark.parametrize("name", ["PPAR\u03b3", "Erdős", "Åse", "李", "é"])
def test_valid_utf8_is_read_as_utf8(read, caplog, name):
    assert set(read(f"source,target\n{name},TP53\nTP53,EGFR\n").ids) == {name, "TP53", "EGFR"}
    assert not caplog.records


def test_names_that_are_all_beyond_ascii(read):
    assert list(read("source,target\n李,王\n王,Ola\xa0Berg\nÅ,Ola Berg\n").degrees) == [2, 1, 1, 2]
    assert list(read("source,target\n李,王\n王,张\n").ids) == ["张", "李", "王"]


@pytest.mark.parametrize("end", ["", " 23:59:59.9999999", "T23:59:59-05:00"])
def test_the_last_day_of_the_calendar(read, tmp_path, end):
    network = read(f"source,target,date\na,b,9999-12-31{end}\na,b,2020-01-01{end}\n")
    back = ol.read(ol.export(network, tmp_path / "back.csv")[0])
    assert back.between("9999-12-31").links()["time"].dt.day.tolist() == [31]


def test_other_encodings(read, caplog):
    data = "source,target\nErdős,Rényi\n".encode("cp1250")
    network = read(data, encoding="Windows-1250")
    assert (list(network.ids), network.report.notes) == (["Erdős", "Rényi"], ("text in cp1250",))
    assert not caplog.records
    read(data)
    assert "links.csv: It is not UTF-8, and was read as cp1252" in caplog.text
    with pytest.raises(ol.InputError, match="not text in utf-8"):
        read(data, encoding="utf8")
    with pytest.raises(ol.InputError, match="encoding must be"):
        read(data, encoding="klingon")


def test_times_count_repeats_and_keep_the_first(read):
    network = read("1 2 1082040961\n2 1 1082040000\n2 3 1082050000\n", time=3)
    assert links(network)["1", "2"] == {
        "weight": 2,
        "time": 1082040000,
        "all_times": [1082040000, 1082040961],
    }
    assert "time=3" in str(read("1 2 1082040961\n").report)


@pytest.mark.parametrize(
    "date",
    ["2024-01-31", "2024/01/31", "31/01/2024", "1/31/2024", "31.1.2024 00:00", "31 Jan 2024",
     '"January 31, 2024"', "2024-01-31T02:00:00+02:00"],
)  # fmt: skip
def test_dates(read, date):
    network = read(f"source,target,date\na,b,{date}\nb,c,\n")
    assert [data.get("time") for data in links(network).values()] == [
        pd.Timestamp(2024, 1, 31),
        None,
    ]


def test_attributes_have_plain_types(read):
    text = "from,to,code,n,x,ok,gene,big\na,b,007,1,0.5,TRUE,1E5,1\nb,c,8,NA,2,false,2E3,"
    found = links(read(text + "9" * 25))
    assert found["a", "b"] == {
        "code": "007",
        "n": 1,
        "x": 0.5,
        "ok": True,
        "gene": "1E5",
        "big": "1",
    }
    assert found["b", "c"] == {"code": "8", "x": 2, "ok": False, "gene": "2E3", "big": "9" * 25}


def test_two_modes(read):
    assert list(links(read("group,entity\n1,1\n1,2\n"))) == [("1", "1"), ("2", "1")]
    assert list(links(read("paper,author\np,Ann\n", two_mode=True))) == [("Ann", "p")]
    assert list(links(read("club,members\nchess,Ann; Bo\n"))) == [("Ann", "chess"), ("Bo", "chess")]
    assert read("entity,group\n1,2\n2,3\n", two_mode=False).n_entities == 3


def test_odd_ids_are_noted(read):
    assert read("from,to\nBo,Ann\nBO,#REF!\n").report.notes == (
        "the id '#REF!' looks damaged by a spreadsheet",
        "ids that look alike stay apart, such as 'Bo' and 'BO'",
    )


def test_a_synonym_above_text_is_no_weight(read):
    assert links(read("from,to,value\na,b,kin\n")) == {("a", "b"): {"value": "kin"}}


def test_a_frames_index_gives_ids_only_where_no_column_does():
    shuffled = pd.DataFrame({"person": [0, 1], "age": [30, 40]}, index=[1, 0])
    assert nodes(ol.read([(0, 1)], nodes=shuffled).attributes) == {0: {"age": 30}, 1: {"age": 40}}
    assert list(ol.read([(0, 1)], nodes=shuffled[["age"]]).attributes["age"]) == [40, 30]
    with pytest.raises(ol.InputError, match="in its index or in 'rank'"):
        ol.read([(0, 1)], nodes=pd.DataFrame({"rank": [1, 2]}))


def test_report(read):
    report = read("From,To,Count\na,b,1\nb,a,2\nc,c,1\n").report
    assert str(report) == (
        "csv (source = From, target = To, weight = Count); 3 rows read; 1 loop dropped; "
        "1 repeat merged; direction dropped"
    )


def test_node_table(read, tmp_path):
    table = tmp_path / "people.csv"
    table.write_text("Staff\n\nLabel,Id,age\nAnn,1,30\nBo,2,\nDi,4,50\nDi,4,50\n")
    network = read("1,2\n2,3\n", nodes=table)
    assert nodes(network.attributes) == {
        "1": {"name": "Ann", "age": 30},
        "2": {"name": "Bo"},
        "3": {},
        "4": {"name": "Di", "age": 50},
    }
    assert "1 entity not in the node table" in network.report.notes
    assert list(ol.read([(1, 2)], nodes=table).ids) == [1, 2, 4]
    assert list(read("from,to\nAnn,Bo\n", nodes=table).attributes["Id"]) == [1, 2, 4]
    frame = pd.DataFrame({"name": ["Ann", "Bo"]}, index=[1, 2])
    assert list(read("1,2\n", nodes=frame).names) == ["Ann", "Bo"]
    with pytest.raises(
        ol.InputError, match=r"people\.csv: none of the node table's .* ids \('x', 'y'\)"
    ):
        read("from,to\nx,y\n", nodes=table)
    table.write_text("id,age\n1,30\n1,31\n")
    with pytest.raises(ol.InputError, match="line 3 has '1' in column 'id', which an earlier row"):
        read("1,2\n", nodes=table)


def test_tables_of_both_modes(read):
    both = pd.DataFrame({"id": ["Ann", "chess", "Bo"], "kind": ["person", "club", "person"]})
    network = read("entity,group\nAnn,chess\n", nodes=both)
    assert (list(network.ids), nodes(network.group_attributes)) == (
        ["Ann", "Bo"],
        {"chess": {"kind": "club"}},
    )
    network = read("entity,group\n1,1\n", groups=pd.DataFrame({"id": [1, 2], "name": ["x", "y"]}))
    assert (list(network.names), list(network.group_names)) == (["1"], ["x", "y"])
    with pytest.raises(ol.InputError, match="groups= is for a two-mode network"):
        read(CLEAN, groups=both)


@pytest.mark.parametrize(
    "text",
    [
        ",a,b,c\na,0,2,0\nb,2,0,3\nc,0,3,0",
        "who;a;b;c\na;;2;\nb;2;;3\nc;;3;",
        ",c,a,b\na,0,-,2\nb,3,2,-\nc,-,0,3",
        ",a,b,c\na\nb,2\nc,0,3",
        "a b c\na 0 2 0\nb 2 0 3\nc 0 3 0",
        "a,b,c\n0,2,0\n2,0,3\n0,3,0",
        "a,0,2,0\nb,2,0,3\nc,0,3,0",
        "Ties\n\n,a,b,c\na,0,2,0\nb,2,0,3\nc,0,3,0",
    ],
)
def test_adjacency_matrices(read, text):
    assert weights(read(text)) == {("a", "b"): 2, ("b", "c"): 3}


@pytest.mark.parametrize(
    "text",
    ["0 1 0\n1 0 1\n0 1 0",
     ",1,2,3\n1,0,1,0\n2,1,0,1\n3,0,1,0", ",X1,X2,X3\n1,0,1,0\n2,1,0,1\n3,0,1,0",
     "1,2,3\n0,1,0\n1,0,1\n0,1,0"],
)  # fmt: skip
def test_numbered_matrices(read, text):
    assert weights(read(text)) == {("1", "2"): None, ("2", "3"): None}


@pytest.mark.parametrize(
    "text",
    [
        ",x,y\na,1,0\nb,1,1\nc,0,0",
        "name,x,y\na,X,\nb,x,X\nc,,",
        "id\tx\ty\na\t1\t0\nb\t1\t1\nc\t0\t0",
    ],
)
def test_incidence_matrices(read, text):
    assert content(read(text)) == (
        {"a": {}, "b": {}, "c": {}},
        {"x": {}, "y": {}},
        {("a", "x"): {}, ("b", "x"): {}, ("b", "y"): {}},
    )


@pytest.mark.parametrize(
    ("text", "message"),
    [
        (",a,b,Total\na,0,1,1\nb,1,0,1\nTotal,1,1,2", "Remove its row or column of totals"),
        (",a,b,c\na,0,1,1\nb,1,0,1\nd,1,1,0", "two_mode=True or two_mode=False"),
        (",x,y,z\na,0,1,1\na,1,0,1", "line 3 has 'a'"),
        (",x,y,z\na,0,1,1\nb,1,oops,1", "line 3 has 'oops', where a finite"),
        (",0,1\n0,5,6\n1,6,7\n2,7,8", "format='matrix' or format='links'"),
        ("site,x,y\na,3,4\nb,5,6", "format='matrix' or format='links'"),
    ],
)
def test_doubtful_matrices(read, text, message):
    with pytest.raises(ol.InputError, match=message):
        read(text)


def test_format_says_what_a_table_is(read):
    assert weights(read("site,x,y\na,3,0\nb,5,6", format="matrix"))["b", "y"] == 6
    assert read(",0,1\n0,5,6\n1,6,7\n2,7,8", format="links", header=True).n_links == 3
    assert weights(read("0 1 5\n1 2 3\n2 0 1")) == {("0", "1"): 5, ("0", "2"): 1, ("1", "2"): 3}


def test_workbooks(tmp_path):
    book, path = openpyxl.Workbook(), tmp_path / "book.XLSX"
    book.active.append(["Read me"])
    sheets = {
        "ties": [[], [None, "From", "To", "Weight"], [None, 1, "007", 2.5], [None, 2.0, 1, "3"]],
        "people": [["Id", "Label"], [1, "Ann"]],
    }
    for title, rows in sheets.items():
        sheet = book.create_sheet(title)
        for row in rows:
            sheet.append(row)
    book.save(path)
    network = ol.read(path, nodes=path)
    assert weights(network) == {("1", "007"): 2.5, ("1", "2"): 3}
    assert list(network.names) == ["Ann", "2", "007"]
    book.copy_worksheet(book["ties"])
    book["ties"]["D4"] = "#DIV/0!"
    book.save(path)
    with pytest.raises(ol.InputError, match="several sheets hold tables"):
        ol.read(path)
    with pytest.raises(ol.InputError, match="row 4 has '#DIV/0!' in column 'Weight'"):
        ol.read(path, sheet="ties")


def test_parquet_ids_are_text(tmp_path):
    pd.DataFrame({"dst": [2, 3], "src": [1, 2], "code": ["1", "2"]}).to_parquet(
        tmp_path / "a.parquet"
    )
    assert links(ol.read(tmp_path / "a.parquet"))["1", "2"] == {"code": "1"}


def test_a_matrix_reports_its_cells_and_not_rows(tmp_path):
    (path := tmp_path / "boards.csv").write_text(",x,y,z\nAnn,1,0,1\nBo,1,1,1\n")
    assert "5 filled cells read" in str(ol.read(path).report)
