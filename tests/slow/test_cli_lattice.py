"""`overlace lattice`, mostly on the groups of Cloteaux's Figure 3."""

import pandas as pd
import pytest

import overlace as ol
from tests.support import BUNDLED, shared

GROUPS = {"a": ["Ann", "Bo", "Cy"], "b": ["Bo", "Cy", "Di"], "c": ["Cy", "Ed"]}


@pytest.fixture
def file(tmp_path):
    rows = [(member, group) for group, members in GROUPS.items() for member in members]
    pd.DataFrame(rows, columns=["entity", "group"]).to_csv(tmp_path / "clubs.csv", index=False)
    return tmp_path / "clubs.csv"


@pytest.fixture
def read(cli, file):
    def rows(*options, columns=("extent", "intent")):
        table = cli("lattice", file, "--two-mode", *options, "--json")
        return [tuple("".join(row[key]) for key in columns) for row in table]

    return rows


def test_the_concepts_and_their_covers(cli, file):
    rows = cli("lattice", file, "--two-mode", "--json")
    names = {row["id"]: row["name"] for row in rows}
    assert {
        row["name"]: (row["entities"], row["groups"], sorted(map(names.get, row["directly_below"])))
        for row in rows
    } == {
        "(everyone)": ([], [], []),
        "Ann": (["Ann"], ["a"], ["(everyone)"]),
        "Di": (["Di"], ["b"], ["(everyone)"]),
        "Ed": (["Ed"], ["c"], ["(everyone)"]),
        "Bo": (["Bo"], [], ["Ann", "Di"]),
        "Cy": (["Cy"], [], ["Bo", "Ed"]),
    }
    told = cli("lattice", file, "--two-mode").stderr
    assert "6 concepts, 7 covers" in told
    assert "listed once" in told


@pytest.mark.parametrize(
    ("options", "concepts"),
    [
        (["-e", "Ann", "-e", "Bo"], {("AnnBo", "a"), ("Bo", "ab")}),
        (["--affiliation", "c"], {("CyEd", "c"), ("Cy", "abc")}),
        (["-g", "c"], {("CyEd", "c")}),
        (["--min-support", 3], {("AnnBoCyDiEd", ""), ("AnnBoCy", "a"), ("BoCyDi", "b")}),
        (["--min-support", 0.7], {("AnnBoCyDiEd", "")}),
        (["--min-support", 3, "--kind", "labelled"], {("AnnBoCy", "a"), ("BoCyDi", "b")}),
    ],
)
def test_choosing_a_part(read, options, concepts):
    assert set(read(*options, "--full-labels")) == concepts


def test_meet_and_join_take_entities_groups_and_concepts(cli, file, read):
    assert read("--join", "Ann", "--join", "Cy") == [("AnnBoCy", "a")]
    assert read("--meet", "a", "--meet", "b") == [("BoCy", "ab")]
    assert read("--meet", "Bo", "--meet", "c") == [("Cy", "abc")]
    [both] = cli("lattice", file, "--two-mode", "--meet", "a", "--meet", "b", "--json")
    assert read("--join", both["id"], "--join", "Di") == [("BoCyDi", "b")]


def test_stability_and_implications(cli, file, read):
    rows = cli("lattice", file, "--two-mode", "--exact", "--json")
    assert {row["name"]: row["stability"] for row in rows}["Bo"] == 0.5
    assert all(row["at_least"] <= row["stability"] <= row["at_most"] for row in rows)
    assert "stability" not in cli("lattice", file, "--two-mode", "--stability", "--json")[0]
    implications = read("--implications", columns=("premise", "conclusion"))
    assert set(implications) == {("ac", "b"), ("bc", "a")}


def test_the_living_beings(cli, tmp_path):
    beings = shared("data/contexts/livingbeings_en.cxt")
    assert len(cli("lattice", beings, "--implications", "--json")) == 10
    cli("lattice", beings, "-o", tmp_path / "concepts.csv")
    assert len(pd.read_csv(tmp_path / "concepts.csv")) == 19


@pytest.mark.parametrize(
    ("options", "status", "message"),
    [
        (["-e", "Anne"], 1, "no entity 'Anne'. Did you mean 'Ann'"),
        (["--join", "Edd"], 1, "no entity 'Edd'. Did you mean 'Ed'"),
        (["--meet", "d"], 1, "no group 'd'"),
        (["--min-support", 2.5], 1, "min_support, unless a share below 1, must be a whole number"),
        (["--stability", "--implications"], 2, "Give just one of"),
    ],
)
def test_a_wrong_call_says_why(cli, file, options, status, message):
    assert message in cli("lattice", file, "--two-mode", *options, status=status).stderr


def test_stored_networks_and_one_mode_files(cli, db, file, karate):
    db.save(ol.read(file, two_mode=True), "clubs")
    assert len(cli("lattice", "clubs", "--json")) == 6
    db.save(karate, "karate")
    assert "overlace analyze karate" in cli("lattice", "karate", status=1).stderr
    groups = db.analyze("karate").result.groups
    largest = groups.group_names[0]
    expected = ol.lattice(groups, affiliation=largest).ids.tolist()
    for source in ("karate", BUNDLED / "karate.gml"):
        rows = cli("lattice", source, "--affiliation", largest, "--json")
        assert [row["id"] for row in rows] == expected
