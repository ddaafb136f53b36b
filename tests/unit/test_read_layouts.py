"""Tables in the shapes that analysts have, and the doubts that are left to the user."""

import ast
import io
import re

import openpyxl
import pandas as pd
import pytest

import overlace as ol
from tests.reading_support import content, links, nodes, reader, weights  # noqa: F401


def pairs(network):
    return " ".join(f"{one}-{other}" for one, other in links(network))


@pytest.mark.parametrize(
    ("text", "options"),
    [
        ('from,to\na,"b, c"\nb,c\nc,d\n', {}),
        ("from,to\na,b|c\nb,c\nc,d\n", {}),
        ("from,to\na,b; c;\nc,b; d\nb,c\n", {}),
        ("from,to\na,b & c\nc,b & d\n", {"split": "&"}),
        ("from,to\na,\"['b', 'c']\"\nc,\"['b', 'd']\"\nd,[]\n", {}),
        ("from,to,cc\na,b,c\nc,b,d\n", {"target": ["to", "cc"]}),
        ("name,friends\na,b;c\nc,b;d\n", {}),
        ("ego,friend1,friend2,friend3\na,b,c,\nc,,b,d\n", {}),
        ("ego,choice 1,choice 2\na,b,c\nc,b,d\nb,,\n", {}),
        ("who,x1,x2\na,b,c\nc,b,d\n", {"source": "who", "target": "x"}),
        ("a b c\nc b d\nd\n", {"format": "adjlist"}),
        ("node,others\na,b,c\nc,b,d\n", {"format": "adjlist", "header": True}),
        ("a: b, c\nc: b, d\nd:\n", {"format": "adjlist"}),
        ('"from","to"\n"a","b"\n"a","c"\n"b","c"\n"c","d"\n"d",NA\n', {}),
        ("from,to\na,b\na,c\nb,c\nc,d\nd,nobody\n,a\n", {"missing": "nobody"}),
        ("row,a_number,b_number,n\n1,a,b,7\n2,a,c,9\n3,b,c,8\n4,c,d,6\n", {}),
        ("city1,city2,fare\na,b,7\na,c,9\nb,c,8\nc,d,6\n", {}),
        ("x,y,why\na,b,kin\na,c,work\nb,c,kin\nc,d,kin\n", {"header": True}),
        ("node_id_start,node_id_end,start_date\na,b,\na,c,\nb,c,01-JAN-2011\nc,d,\n", {}),
        ("from,to,\na,b,1\na,c,2\nb,c,3\nc,d,4\n", {}),
        (":start_id,:End Id\na,b\na,c\nb,c\nc,d\n", {}),
        ("id,name,friends\na,Ann,b;c\nb,Bo,c\nc,Cy,d\n", {}),
        ("x,y,genes\na,b,G;H\na,c,G\nb,c,H\nc,d,G\n", {"header": True}),
        ("a\tb,c\nc\tb,d\nd\n", {"format": "adjlist"}),
        ("a\tb,c\nb\ta,c\nc\tb,d\nd\tc\n", {"header": False}),
        ("start_time,end_time,x,y\n1,1,a,b\n2,2,a,c\n3,3,b,c\n4,4,c,d\n", {}),
        ("node_1,rel_type,node_2\na,of,b\na,of,c\nb,of,c\nc,of,d\n", {}),
        ("0 a b\n20 a c\n20 b c\n60 c d\n80 a b\n", {}),
    ],
)
def test_one_network_in_many_layouts(read, text, options):
    network = read(text, **options)
    assert (list(network.ids), pairs(network)) == (list("abcd"), "a-b a-c b-c c-d")


@pytest.mark.parametrize(
    ("text", "options"),
    [
        ("paper,author1,author2,author3\np,a,b,\nq,b,c,d\n", {}),
        ("paper,author1,author2,author3\np,a,b,\nq,b,c,d\n", {"two_mode": True}),
        ("paper,authors\np,a; b\nq,b; c; d\n", {}),
        ("paper,authors\np,a and b\nq,b and c and d\n", {}),
        ('paper,authors\np,"a,b"\nq,"b,c,d"\n', {"split": ","}),
        ("ComplexID\tComplexName\tsubunits(Gene name)\np\tP\ta;b\nq\tP\tb;c;d;None\n", {}),
        ('PT\tAU\tAF\tTI\tUT\nJ\tx\ta; b\t"One" more\tp\nJ\ty\tb; c; d\tTwo\tq\n', {}),
        ("complex_id\tsubunits_gene_name\np\ta;b\nq\tb;c;d\n", {}),
        ("person,club1,club2\na,p,\nb,p,q\nc,q,\nd,,q\n", {}),
        ("x,y\np,a\np,b\nq,b\nq,c\nq,d\n", {"two_mode": True, "swap": True, "header": True}),
        ("p a b\nq b c d\n", {"format": "adjlist", "two_mode": True, "swap": True}),
        (
            "person,board,from,to\na,p,2001,2004\nb,p,2001,\nb,q,1999,2003\nc,q,2000,\nd,q,2002,\n",
            {"two_mode": True},
        ),
    ],
)
def test_one_set_of_memberships_in_many_layouts(read, text, options):
    network = read(text, **options)
    assert isinstance(network, ol.TwoModeNetwork)
    assert pairs(network) == "a-p b-p b-q c-q d-q"


def test_each_recipient_gets_the_rows_date(read, caplog):
    network = read('From,To,Cc,Date\na@x,"b@x, c@x",d@x,2024-03-01\nb@x,,,2024-03-02\n')
    data = {"weight": 1, "time": pd.Timestamp("2024-03-01"), "Cc": "d@x"}
    assert links(network) == {("a@x", "b@x"): data, ("a@x", "c@x"): data}
    for warning in ("split=False", "An end is empty in 1 row, from line 3", "'Cc' give no links"):
        assert warning in caplog.text


def test_names_with_marks_stay_whole(read, caplog):
    assert read('from,to\n"Lee, J","Kim, J"\n"Lee, A","Lee, J"\n').n_entities == 3
    assert read("from,to\nsp|P1|A,sp|P2|B\nsp|P2|B,sp|P3|C\n").n_entities == 3
    assert read("from,to\na,b|c\nb,c\n", split=False).n_entities == 4
    assert not caplog.records


def test_other_columns_describe_the_owner_of_a_row(read):
    network = read("ego,age,friend1,friend2,friend3\n1,30,2,3,\n2,40,3,,\n")
    assert nodes(network.attributes) == {"1": {"age": 30}, "2": {"age": 40}, "3": {}}
    assert links(network) == {("1", "2"): {}, ("1", "3"): {}, ("2", "3"): {}}


@pytest.mark.parametrize("authors", ["Lee J., Lee J.", "Lee J.; Lee J."])
def test_scopus_tells_namesakes_apart_by_id(read, authors):
    network = read(
        f'Authors,Author(s) ID,Title,Year,EID\n"{authors}",1;2;,Tides,2001,e1\n'
        "[No author name available],[No author id available],Errata,2002,e2\n"
    )
    assert content(network) == (
        {"1": {"name": "Lee J."}, "2": {"name": "Lee J."}},
        {"e1": {"name": "Tides", "Year": 2001}, "e2": {"name": "Errata", "Year": 2002}},
        {(author, "e1"): {"weight": 1, "time": 2001} for author in "12"},
    )


def test_a_score_that_rows_lack_is_no_weight_unless_asked_for(read, caplog):
    text = (
        "#BioGRID Interaction ID\tSystematic Name Interactor B\tOfficial Symbol Interactor A\t"
        "Official Symbol Interactor B\tScore\n1\t-\tA\tB\t-\n2\tY1\tB\t-\t0.5\n"
    )
    assert weights(read(text)) == {("A", "B"): None, ("B", "Y1"): None}
    assert "Give weight='Score'" in caplog.text
    assert weights(read(text, weight="Score")) == {("A", "B"): 1, ("B", "Y1"): 0.5}


@pytest.mark.parametrize("text", ["woman,event\n1,1\n2,1\n", "Event ID,Woman\n1,1\n1,2\n"])
def test_headings_of_members_and_groups_give_two_modes(read, text):
    assert (read(text).n_entities, read(text).n_groups) == (2, 1)
    assert read(text, two_mode=False).n_links == 1


def test_columns_that_never_meet_get_a_hint(read, caplog):
    read("source,target\n" + "".join(f"w{n},e{n % 3}\n" for n in range(10)))
    assert "have no name in common. Give two_mode=True" in caplog.text


def test_the_order_of_day_and_month_can_be_given(read):
    for day_first, date in ((True, "2024-02-01"), (False, "2024-01-02")):
        network = read("from,to,date\na,b,01/02/2024\n", day_first=day_first)
        assert links(network)["a", "b"]["time"] == pd.Timestamp(date)


def test_numbered_measurements_are_no_names(read):
    assert (
        pairs(read("i,j,x1,x2\n1,2,3,4\n2,3,1,2\n3,4,2,1\n4,1,1,3\n1,3,2,2\n"))
        == "1-2 1-3 1-4 2-3 3-4"
    )


def test_a_spare_column_of_names_is_pointed_out(read, caplog):
    read("Ann,Bo,Cy\nDi,Ed,Flo\nAnn,Ed,Gus\n")
    assert "Column 3, with 'Cy', is an attribute of links. Give format='adjlist'" in caplog.text


def test_all_pairs_are_weighed_by_their_column_of_zeros(read, caplog):
    rows = [f"{a},{b},{int(b == a + 1)}" for a in range(4) for b in range(4)]
    assert pairs(read("\n".join(["ego,alter,advice", *rows]))) == "0-1 1-2 2-3"
    assert "'advice' is taken as the weight" in caplog.text
    both = "\n".join(["ego,alter,advice,trust", *(f"{row},0" for row in rows)])
    with pytest.raises(ol.InputError, match=r"all pairs, .* Give weight='advice'"):
        read(both)
    assert pairs(read(both, weight="advice")) == "0-1 1-2 2-3"
    read("\n".join(["ego,alter,advice", *rows, "7,8,0"]))
    assert "Most rows have 0 in 'advice'" in caplog.text


def test_attributes_in_an_incidence_matrix_are_pointed_out(read, caplog):
    read(",age,a,b,c,d,e\nAnn,31,1,0,1,0,1\nBo,45,0,1,1,1,0\n")
    assert "only 0 and 1, but not 'age'" in caplog.text


@pytest.mark.parametrize(
    "text",
    [
        "c,b,a,name\n1,1,0,a\n0,0,1,b\n0,0,1,c\n",
        "c,b,a,\n2,5,0,a\n3,0,5,b\n0,3,2,c\n",
        "c,b,a,who\n1,1,0,Ann\n0,1,1,Bo\n",
    ],
)
def test_a_matrix_with_its_labels_last_is_not_taken_for_links(read, text):
    for attempt in (lambda: read(text), lambda: ol.read(pd.read_csv(io.StringIO(text)))):
        with pytest.raises(ol.InputError, match="row labels in the last column"):
            attempt()


def test_links_between_numbers_may_end_in_distinct_words(read):
    assert pairs(read("u,v,label\n1,2,a\n2,3,b\n")) == "1-2 2-3"


def test_na_among_numbers_is_nobody(read):
    text = "id,Nomination1,Nomination2,Nomination3\n1,2,3,NA\n2,4,NA,NA\n3,1,5,4\n"
    assert pairs(read(text)) == "1-2 1-3 2-4 3-4 3-5"
    assert "NA" in read(text, missing="").ids


def test_a_rare_comma_in_a_list_is_a_doubt(read):
    text = "a b\nb c\nc d\nd Lee,Jr\n"
    with pytest.raises(ol.InputError, match="split=' ' or split=','"):
        read(text, "a.adjlist")
    assert read(text, "a.adjlist", split=" ").n_links == 4


@pytest.mark.parametrize(
    ("text", "results"),
    [
        ("from,to\na,null\nb,null\nc,null\na,b\n", ["a-b", "a-b a-null b-null c-null"]),
        (":START_ID,:END_ID\n1,1\n2,2\n2,1\n", ["1-1 2-1 2-2", "1-2"]),
        ("Ann,Bo\nCy,Di\n", ["Cy-Di", "Ann-Bo Cy-Di"]),
        ("from,to\na,x;y\nb,y;z\n", ["a-x a-y b-y b-z", "a-x;y b-y;z"]),
        ("from,to,date\na,b,01/02/2024\n", ["a-b", "a-b"]),
        ("from,to,date\na,b,soon\n", ["a-b"]),
        ("from;to;weight\na;b;1.200\n", ["a-b", "a-b"]),
        ("site,x,y\na,3,4\nb,5,6\n", ["a-x b-x a-y b-y", "it is not clear which"]),
        ("from,to,cc\na,b,c\n", ["a-b a-c"]),
        ("from,to,score\na,b,-\nb,c,2\n", ["a-b b-c"]),
        ("from,to,weight\na,b,0\nb,c,2\n", ["a-b b-c"]),
    ],
)
def test_each_piece_of_advice_works_when_followed(read, caplog, text, results):
    def outcome(**options):
        try:
            return pairs(read(text, **options))
        except ol.InputError as error:
            return str(error)

    advice = re.findall(r"(\w+)=(True|False|'[^']*'|\[.*?\])", outcome() + caplog.text)
    for (name, value), expected in zip(advice, results, strict=True):
        assert expected in outcome(**{name: ast.literal_eval(value)})


def test_distances(read, caplog):
    text = "from,to,km\na,b,0\nb,c,2\nc,d,6\nd,e,1\n"
    assert read(text).report.notes == ("distance='km' would weigh near pairs most",)
    assert list(read(text, distance="km").weights) == [1, 0.5, 0.1, 0.8]
    read(text, weight="km")
    assert "give distance='km' instead" in caplog.text
    with pytest.raises(ol.InputError, match="link 2 has -2 in column 'km'"):
        read(text.replace("2", "-2"), distance=3)


@pytest.mark.parametrize("genes", ["Genes", "Hits"])
def test_split_leaves_the_names_of_groups_whole(read, genes):
    text = f"Term\t{genes}\nrepair, late\ta, b\n"
    network = read(text, source=genes, target="Term", two_mode=True, split=",")
    assert pairs(network) == "a-repair, late b-repair, late"


@pytest.mark.parametrize(
    "text",
    [
        "row,x,y,n\n1,a,b,7\n2,a,c,9\n",
        "Pupil,Sex,1,2\na,m,b,c\nb,f,a,c\n",
        "gene,drug,genes,p\na,b,G;H,1\n",
    ],
)
def test_ends_are_not_guessed_from_values(read, text):
    with pytest.raises(ol.InputError, match="Name them with source= and target="):
        read(text)


def test_words_that_could_be_headings_are_names_if_they_recur(read):
    assert read("node1,node2\nnode2,node3\nnode3,node1\n").n_links == 3
    assert read(",id1,id2\nid1,0,1\nid2,1,0\n").ids.tolist() == ["id1", "id2"]


@pytest.mark.parametrize(
    ("text", "message", "options", "expected"),
    [
        ("a;b;c;d\nb;c\n", "line 2 has 2 fields", {"format": "adjlist"}, "a-b a-c a-d b-c"),
        ("a,b,c\nb,c,d\nc,d,a\n", "third name", {"format": "adjlist"}, "a-b a-c b-c b-d c-d"),
        ("1,2,3\n2,7\n", "each line is a group", {"format": "cmty"}, "1-1 2-1 3-1 2-2 7-2"),
        ("paper,stone\nrock,lizard\n", "header", {"header": False}, "lizard-rock paper-stone"),
        ("from,to\na,x;y\nb,y;z\n", "split=';'", {"split": ";"}, "a-x a-y b-y b-z"),
        ('club,members\nc,"Lee, J"\n', "split=','", {"split": False}, "Lee, J-c"),
        (
            "n,x,y\n1,2,3\n2,3,4\n3,4,2\n4,2,5\n",
            "Name them with source= and target=",
            {"source": "x", "target": "y"},
            "2-3 2-4 2-5 3-4",
        ),
    ],
)
def test_the_option_that_an_error_names_reads_the_file(read, text, message, options, expected):
    with pytest.raises(ol.InputError, match=message):
        read(text)
    assert pairs(read(text, **options)) == expected


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("Ann Lee Bo Kim {}\nBo Kim Cy Roy {}\nAnn Lee Cy Roy {}\n", "each name seems to take two"),
        ("n,x,y\n1,50,70\n2,51,71\n3,52,72\n", "not clear which of the columns"),
        ("from,to\na,b\nSource: a survey\n", "line 3 .* no second field"),
        ("from,to\na,b\n,\nSource: a survey,\n", "line 4 .* a note below the table"),
    ],
)
def test_text_that_is_no_name_is_refused(read, text, message):
    with pytest.raises(ol.InputError, match=message):
        read(text)


@pytest.mark.parametrize(
    "text",
    [
        "name,chess,golf\nAnn,X,\nBo,x,X\nCy,,\n",
        ",chess,golf,judo\nAnn,yes,no,no\nBo,yes,yes,no\n",
        ",P,Q,R\nP,0,0.5,0.2\nQ,NaN,0,0.7\nR,NaN,NaN,0\n",
        ",id1,id2,id3\nid1,0,1,1\nid2,1,0,0\nid3,1,0,0\n",
        "paper,author1,author2,author3\np,a,b,\nq,b,c,d\n",
        'From,To\na@x,"b@x, c@x"\nd@x,\n',
    ],
)
def test_a_frame_reads_as_its_file_does(read, text):
    for index in (None, 0):
        assert content(ol.read(pd.read_csv(io.StringIO(text), index_col=index))) == content(
            read(text)
        )


def test_lists_in_the_cells_of_a_frame():
    assert pairs(ol.read(pd.DataFrame({"from": [1, 2], "to": [[2, 3], []]}))) == "1-2 1-3"


def test_a_numeric_cell_is_a_number_with_any_decimal_mark(tmp_path):
    book = openpyxl.Workbook()
    for row in (["from", "to", "weight"], ["a", "b", 1.234], ["b", "c", "2,5"]):
        book.active.append(row)
    book.save(tmp_path / "a.xlsx")
    assert list(ol.read(tmp_path / "a.xlsx", decimal=",").weights) == [1.234, 2.5]


def test_several_node_tables_and_a_header_in_a_comment(read, tmp_path):
    (tmp_path / "officers.csv").write_text("# index, label, team\n1,Ann,red\n")
    (tmp_path / "firms.csv").write_text("node_id,name\n2,Acme\n")
    (tmp_path / "others.csv").write_text("node_id,name\n3,Isle\n")
    tables = [tmp_path / f"{name}.csv" for name in ("officers", "firms", "others")]
    assert nodes(read("from,to\n1,2\n", nodes=tables).attributes) == {
        "1": {"name": "Ann", "team": "red"},
        "2": {"name": "Acme"},
        "3": {"name": "Isle"},
    }


@pytest.mark.parametrize(("first", "options"), [("-", {}), ("gone", {"missing": "gone"})])
def test_a_group_whose_id_is_nobody_describes_no_other(read, first, options):
    rows = f"id,members,founded\n{first},a;b,2001\n2,b;c,2002\n3,c;d,2003\n4,d;a,2004"
    assert read(rows, **options).group_attributes["founded"].to_dict() == {
        "2": 2002,
        "3": 2003,
        "4": 2004,
    }
