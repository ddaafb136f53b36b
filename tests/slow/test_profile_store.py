"""Profiles and generated networks in a real Neo4j, and their commands."""

from dataclasses import replace

import numpy as np
import pandas as pd
import pytest
from pandas.testing import assert_frame_equal

import overlace as ol
from tests.servers import count, cypher
from tests.support import BUNDLED, network, two_mode

KARATE = BUNDLED / "karate.gml"


def dated():
    net = ol.generate.forest_fire(60, seed=1)
    times = pd.Timestamp("2020-01-01") + pd.to_timedelta(net.targets, unit="D")
    return replace(net, link_attributes=pd.DataFrame({"time": times}))


@pytest.mark.parametrize("make", [dated, lambda: network([], ids="ab")], ids=["dated", "no links"])
def test_a_profile_is_read_back_whole(db, make):
    saved = ol.profile(make(), against="erdos_renyi", samples=3, sources=7, seed=4)
    db.save(saved, "net")
    read = db.result("net", "profile")
    assert list(read.to_dict().items()) == list(saved.to_dict().items())
    assert read.curves.keys() == saved.curves.keys()
    for name, curve in saved.curves.items():
        assert_frame_equal(read.curves[name], curve)
    for table in ("communities", "comparison", "entities", "to_frame"):
        assert_frame_equal(getattr(read, table)(), getattr(saved, table)())
    assert (read.against, read.samples, read.sources, read.seed) == (saved.against, 3, 7, 4)


def test_a_two_mode_profile_is_stored_and_a_projection_is_not_tested(db, cli):
    boards = two_mode({"x": "abc", "y": "abd", "z": "de", "w": "aef"})
    db.save(boards, "boards")
    shown = cli("profile", "boards", "--against", "curveball", "--samples", 5).stdout
    saved, read = ol.profile(boards, against="curveball", samples=5), db.result("boards", "profile")
    assert read.to_dict() == saved.to_dict()
    assert saved.findings()[0] in shown
    for table in ("comparison", "entities", "entity_comparison"):
        assert_frame_equal(getattr(read, table)(), getattr(saved, table)())
    query = "MATCH (p:OverlaceAnalysis {kind: 'profile'}) RETURN p.curveball_nestedness"
    assert cypher(db, query) == [(saved.curves["samples"]["nestedness"].mean(),)]
    projected = ["--project", "entities", "--as", "links", "--against", "rewired"]
    assert "--against curveball" in cli("profile", "boards", *projected, status=2).stderr
    assert "11 memberships" in cli("generate", "curveball", "boards").stdout
    assert db.network("boards_curveball").to_frame()["size"].equals(boards.to_frame()["size"])


def test_cypher_compares_networks(db, karate, netscience):
    db.analyze(netscience, "netscience", kind="profile", against="rewired", samples=2)
    db.save(karate, "club")
    db.save(karate, "unprofiled")
    for _ in range(2):
        db.analyze("club", kind="profile")
    rows = cypher(
        db,
        "MATCH (p:OverlaceAnalysis {kind: 'profile'}) RETURN p.network, p.triangles, p.diameter, "
        "p.large_affiliations > 10 * p.rewired_large_affiliations ORDER BY p.transitivity",
    )
    assert rows == [("club", 45, 5, None), ("netscience", 921, 17, True)]
    table = db.query("profiles")
    assert table[["network", "links"]].to_numpy().tolist() == [["club", 78], ["netscience", 914]]
    db.drop("club", "profile")
    assert db.query("profiles")["network"].tolist() == ["netscience"]


def test_a_refresh_repeats_the_profile(db):
    cypher(db, "CREATE (:P {k: 1})-[:KNOWS]->(:P {k: 2})-[:KNOWS]->(:P {k: 3})")
    db.pull("MATCH (a:P)-[:KNOWS]->(b) RETURN a AS source, b AS target", "people", key="k")
    before = db.analyze("people", kind="profile", against="forest-fire", samples=2, seed=3).result
    cypher(db, "MATCH (a:P {k: 1}), (b:P {k: 3}) CREATE (a)-[:KNOWS]->(b)")
    db.refresh("people")
    after = db.result("people", "profile")
    assert (before.summary["triangles"], after.summary["triangles"]) == (0, 1)
    assert (after.against, after.samples, after.seed) == (("rewired", "forest_fire"), 2, 3)


def test_the_profile_of_a_network_that_was_edited_is_refused_until_it_is_taken_again(db, karate):
    db.analyze(karate, "club", kind="profile")
    cypher(db, "MATCH ()-[link:LINKED]->() WITH link LIMIT 1 DELETE link")
    with pytest.raises(ol.StoreError, match="changed after its profile"):
        db.result("club", "profile")
    db.analyze("club", kind="profile")
    assert db.result("club", "profile").summary["links"] == 77


def test_the_profile_command(db, cli, tmp_path):
    shown = cli("profile", KARATE, "--figure", tmp_path / "karate.svg").stdout
    assert "best found" in shown
    assert "conductance" not in shown
    assert "power law" in shown
    assert "Hop plot" in (tmp_path / "karate.svg").read_text()
    told = cli("profile", "karate", "--json")
    assert told["profile"]["triangles"] == 45
    assert told["notes"]["least_conductance"] == "upper bound"


@pytest.mark.parametrize(
    "words",
    [
        "karate --against erdos-renyi forest_fire",
        "--against erdos-renyi forest_fire karate",
        "karate --against erdos_renyi,forest-fire",
        "karate --against erdos_renyi --against forest_fire",
    ],
)
def test_ways_to_name_the_models(db, cli, karate, words):
    db.save(karate, "karate")
    rows = cli("profile", *words.split(), "--samples", 2, "--json")["comparison"]
    assert [row["model"] for row in rows[:3]] == ["rewired", "erdos_renyi", "forest_fire"]


def test_the_command_says_whether_groups_are_more_than_chance(db, cli, netscience):
    db.save(netscience, "netscience")
    shown = cli("profile", "netscience", "--against", "rewired", "--samples", 39).stdout
    assert "Affiliations of 6 or more: 12," in shown
    assert "That is more than chance (p = 0.05)." in shown


@pytest.mark.parametrize(
    ("words", "message"),
    [
        (["profile", KARATE, "--against", "grid"], "against must be one of"),
        (["profile", KARATE, "--figure", "profile.doc"], "saved as .svg"),
        (["generate", "watts-strogatz", "--degree", 3], "must be even"),
        (["generate", "erdos-renyi", "-n", 10**6, "-p", 0.5], "the limit is"),
        (["generate", "rewired", "nowhere"], "no stored network 'nowhere'"),
    ],
)
def test_a_bad_call_stores_nothing(db, cli, words, message):
    assert message in cli(*words, status=1).stderr
    assert count(db, "(n)") == 0


@pytest.mark.parametrize(
    ("words", "name", "entities"),
    [
        ("erdos-renyi -n 8", "erdos_renyi", 8),
        ("preferential-attachment -n 30", "preferential_attachment", 30),
        ("watts_strogatz -n 30 --name ring", "ring", 30),
        ("kleinberg-grid --side 5", "kleinberg_grid", 25),
        ("forest-fire -n 30", "forest_fire", 30),
        ("inner-product -n 30 --grow-to 50", "inner_product", 50),
        ("router-hierarchy -n 400", "router_hierarchy", 400),
        ("rewired karate.gml", "karate_rewired", 34),
        ("resampled karate.gml --dimensions 2", "karate_resampled", 34),
    ],
)
def test_each_model_is_stored_and_its_printed_seed_repeats_it(
    db, cli, monkeypatch, words, name, entities
):
    monkeypatch.chdir(BUNDLED)
    first = cli("generate", *words.split(), "--json")
    assert count(db, f"(:NetworkEntity {{network: '{name}'}})") == entities
    assert count(db, "()-[:LINKED]->()") == first["links"]
    assert "nothing changed" in cli("generate", *words.split(), "--seed", first["seed"]).stdout


def test_vectors_and_times_reach_neo4j(db, cli):
    cli("generate", "inner-product", "-n", 40, "--dimensions", 2, "--seed", 1)
    made = ol.generate.inner_product(40, vectors=ol.generate.dirichlet(2), mean_degree=10, seed=1)
    stored = cypher(db, "MATCH (e:NetworkEntity) RETURN e.x1, e.x2 ORDER BY e.id")
    assert np.array_equal(stored, made.vectors)
    cli("generate", "forest-fire", "-n", 40)
    timed = "(a {network: 'forest_fire'})-[link:LINKED]->(b)"
    assert count(db, f"{timed} WHERE link.time = b.id") == count(db, timed) >= 39


def test_a_taken_name_needs_replace(db, cli):
    cli("generate", "forest-fire", "-n", 40, "--seed", 1)
    assert "--replace" in cli("generate", "forest-fire", "-n", 50, status=1).stderr
    cli("generate", "forest-fire", "-n", 50, "--replace")
    assert db.network("forest_fire").n_entities == 50


def test_a_file_is_written_in_place_of_storing(db, cli, tmp_path):
    path = tmp_path / "vectors.graphml"
    cli("generate", "inner-product", "-n", 40, "--seed", 1, "-o", path)
    made, read = ol.generate.inner_product(40, mean_degree=10, seed=1), ol.read(path)
    assert read.n_links == made.n_links
    assert np.allclose(read.attributes[["x1", "x2", "x3", "x4"]], made.vectors)
    assert count(db, "(n)") == 0
