"""Each option that a refusal, a warning or a note spells out reads the file when it is given."""

import ast
import re

import pytest

import overlace as ol
from tests.reading_support import links, reader  # noqa: F401

OPTION = re.compile(r"\b([a-z_]+)=(True|False|\d+|'[^']*'|\[[^\]]*\])")
CHAIN = [("a", "b"), ("b", "c"), ("c", "d"), ("d", "a"), ("a", "c")]


def rows(heading, *cells):
    """A link in each row, and then these cells."""
    lines = [",".join([*ends, cell]) for ends, cell in zip(CHAIN, cells, strict=False)]
    return "\n".join([heading, *lines]).lstrip()


DOUBTS = {
    "header.csv": "Ann,Bo\nCy,Di",
    "copies.csv": "From,To,Cc,Subject\na,b,c,Hello\nb,c,,Again",
    "decimal.csv": 'source;target;weight\na;b;"1,250"',
    "days.csv": rows("source,target,date", "01/02/2024", "03/02/2024"),
    "no-dates.csv": rows("source,target,date", "spring", "autumn"),
    "nobody.csv": "source,target\na,null\nb,null\nc,null\na,b",
    "score.csv": rows("source,target,score", "2", "", "3"),
    "minutes.csv": rows("source,target,minutes", "2", "5"),
    "km.csv": rows("source,target,km", "2", "5"),
    "zero.csv": rows("source,target,weight", "0", "5"),
    "unix.csv": rows("", "1700000000", "1700000900"),
    "kinds.csv": rows("", "call", "pay", "call", "pay", "call"),
    "mirror.csv": "source,target,weight\na,b,1\nb,a,1\nb,c,2\nc,b,2\nc,d,3",
    "modes.csv": "source,target\n" + "".join(f"w{n},e{n % 3}\n" for n in range(10)),
    "lists.csv": "source,target\na,x;y\nb,x;z\nc,y;z\na,b",
    "matrix.csv": ",a,b,x\na,0,1,1\nb,1,0,1\nc,1,1,0",
    "pairs.dat": "1 2\n2 3\n3 4\n4 1\n1 3",
    "plain.mtx": "1 2\n2 3",
    "plain.net": "1 2\n2 3",
    "uneven.txt": "a b\nb c d e\nc d",
    "spaces.adjlist": "a b c\nb c\nc d\nd e,f",
    "admin.csv": ":START_ID,:END_ID\n1,1\n2,2\n1,2",
}


@pytest.mark.parametrize("name", DOUBTS)
def test_advice_works_when_followed(read, name):
    try:
        report = read(DOUBTS[name], name).report
        said = " ".join([*report.warnings, *report.notes])
    except ol.InputError as error:
        said = str(error)
    choices = OPTION.findall(said)
    assert choices, said
    for option, value in choices:
        assert links(read(DOUBTS[name], name, **{option: ast.literal_eval(value)})), option
