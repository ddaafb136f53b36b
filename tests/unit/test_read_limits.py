"""Stated limits on what is read."""

import gzip
import zipfile

import pandas as pd
import pytest

import overlace as ol
from overlace.loaders import files
from tests.reading_support import reader  # noqa: F401


def test_unpacked_size(read, tmp_path, monkeypatch):
    monkeypatch.setattr(files, "MAX_BYTES", 1 << 20)
    assert read(gzip.compress(b"1 2\n" * 999 + b"2 3"), "a.txt.gz").n_links == 2
    big = b"1 2\n" * 300_000
    with zipfile.ZipFile(tmp_path / "a.xlsx", "w", zipfile.ZIP_DEFLATED) as book:
        book.writestr("xl/sharedStrings.xml", big)
    pd.DataFrame(1, range(100_000), ["source", "target"]).to_parquet(tmp_path / "a.parquet")
    (tmp_path / "a.txt").write_bytes(big)
    (tmp_path / "a.txt.gz").write_bytes(gzip.compress(big))
    for name in ("a.txt", "a.txt.gz", "a.xlsx", "a.parquet"):
        with pytest.raises(ol.LimitError, match=r"more than 1 MiB once unpacked.* pass the frame"):
            ol.read(tmp_path / name)


@pytest.mark.parametrize(
    ("name", "text", "message"),
    [
        ("a.gml", "graph [ " + "a [ " * 10_000, "nested more than 100"),
        ("a.graphml", "<graphml>" + "<a>" * 10_000, "nested more than 100"),
        ("a.json", "[" * 10_000, "nested more than 100"),
        ("a.net", "*Vertices 2000000000", "declares 2000000000 nodes"),
        ("a.dl", "dl n=2000000000 data:", "declares 2000000000 nodes"),
        ("a.mtx", "%%MatrixMarket matrix coordinate real general\n2 2000000000 0", "declares"),
    ],
    ids=range(6),
)
def test_nesting_and_declared_sizes(read, name, text, message):
    with pytest.raises(ol.LimitError, match=message):
        read(text, name)


@pytest.mark.parametrize("root", ["graphml", "gexf"])
def test_xml_entities_are_never_expanded(read, tmp_path, root):
    (tmp_path / "private.txt").write_text("private")
    for entity in ('"aaaa"', f'SYSTEM "{(tmp_path / "private.txt").as_uri()}"'):
        with pytest.raises(ol.InputError, match="XML entity, and none is expanded"):
            read(f"<!DOCTYPE {root} [<!ENTITY a {entity}>]><{root}>&a;</{root}>", f"a.{root}")


def test_xml_entities_in_a_workbook(tmp_path):
    pd.DataFrame({"source": ["a"], "target": ["b"]}).to_excel(tmp_path / "a.xlsx")
    with (
        zipfile.ZipFile(tmp_path / "a.xlsx") as old,
        zipfile.ZipFile(tmp_path / "b.xlsx", "w") as new,
    ):
        for name in old.namelist():
            doctype = b'<!DOCTYPE w [<!ENTITY a "aaaa">]><worksheet'
            new.writestr(name, old.read(name).replace(b"<worksheet", doctype))
    with pytest.raises(ol.InputError, match=r"not a readable .xlsx file"):
        ol.read(tmp_path / "b.xlsx")
