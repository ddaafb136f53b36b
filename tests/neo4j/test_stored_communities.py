"""Communities in a real Neo4j: the store, the saved queries and the commands, against memory."""

from itertools import combinations

import pandas as pd
import pytest
from pandas.testing import assert_frame_equal

import overlace as ol
from tests.servers import count, cypher
from tests.support import BUNDLED, network


@pytest.fixture(scope="module")
def stored(module_db, netscience):
    return module_db, module_db.analyze(netscience, "n").results


def ask(db, query, *columns, **parameters):
    return db.query(query, network="n", **parameters)[list(columns)].to_numpy().tolist()


def members_of(groups):
    return groups.to_frame().set_index("id")["members"].map(set)


def assert_same_levels(back, found):
    assert_frame_equal(back.tree(), found.tree())
    assert back.worths.equals(found.worths)
    for read, level in zip(back.levels, found.levels, strict=True):
        for table in ("to_frame", "leaders", "bridges", "reasons"):
            assert_frame_equal(getattr(read, table)(), getattr(level, table)())
        assert read.main.equals(level.main)
        assert read.rest == level.rest


def in_cypher_order(found):
    """The communities' table, with those of one rank in order of id."""
    table = found.to_frame().assign(leaders=found.leaders()["leaders"], rank=found.ranks)
    return table.sort_values(["rank", "id"])


def test_a_result_is_read_back_whole(stored):
    db, results = stored
    back, found = db.result("n", "communities"), results["communities"]
    assert_same_levels(back, found)


def test_cypher_finds_the_members_of_every_level_through_few_relationships(stored):
    db, results = stored
    found = results["communities"]
    assert found.level > 0
    for level in found.levels:
        for group, members in members_of(level).head(4).items():
            assert {id_ for [id_] in ask(db, "members", "id", group=group)} == members
    regions = sum(level.n_memberships for level in found.levels[: found.level])
    stored_links = f"()-[:IN_LEVEL_GROUP|MAINLY_IN]->(g WHERE g.level < {found.level})"
    assert count(db, stored_links) < regions / 3
    steps = "MATCH (g {network: 'n'})-[:PART_OF]->(h) RETURN g.id, h.id"
    tree = found.tree().explode("parents").dropna()
    assert sorted(cypher(db, steps)) == sorted(zip(tree["id"], tree["parents"], strict=True))


def test_the_communities_and_their_members(stored):
    db, results = stored
    table = in_cypher_order(results["communities"])
    columns = ["id", "name", "size", "density", "evidence", "leaders", "members"]
    assert ask(db, "communities", *columns) == table[columns].to_numpy().tolist()
    assert ask(db, "communities", "rank", limit=2) == [[1], [2]]
    first = table.iloc[0]
    for typed in (first["id"], first["name"]):
        assert sorted(ask(db, "members", "id", group=typed)) == [[e] for e in first["members"]]
    assert ask(db, "leaders_of", "leaders", group=first["id"]) == [[first["leaders"]]]


def test_an_entitys_communities_or_its_nearest(stored):
    db, results = stored
    found, members = results["communities"], members_of(results["communities"])
    bridge, outsider = found.bridges()["id"][0], found.ids[found.groups.sizes() == 0][0]
    own = [[g, True, g == found.main[bridge]] for g in members.index if bridge in members[g]]
    own.sort(key=lambda row: not row[2])
    assert ask(db, "communities_of", "id", "member", "main", entity=bridge) == own
    assert ask(db, "communities_of", "id", "member", entity=outsider) == [
        [found.main[outsider], False]
    ]


@pytest.mark.parametrize("limit", [5, None])
def test_bridges_are_among_communities_and_say_which(stored, monkeypatch, limit):
    db, results = stored
    columns = ["id", "bridge_score", "joins"]
    names, table = in_cypher_order(results["communities"])["name"], results["communities"].bridges()
    table["joins"] = [names[names.isin(joins)].tolist() for joins in table["joins"]]
    expected = table[columns][:limit].to_numpy().tolist()
    assert ask(db, "bridges", *columns, limit=limit) == expected
    listed = "MATCH (a:OverlaceAnalysis {kind: 'communities'}) "
    [(top,)] = cypher(db, listed + "WITH a, a.top_bridges AS top REMOVE a.top_bridges RETURN top")
    unlisted = ask(db, "bridges", *columns, limit=limit)
    cypher(db, listed + "SET a.top_bridges = $top", top=top)
    assert unlisted == expected


def test_overlaps_and_the_affiliations_inside(stored):
    db, results = stored
    found, members = results["communities"], members_of(results["communities"])
    names = in_cypher_order(found).set_index("id")["name"].to_dict()
    pairs = [
        [names[g], names[h], sorted(members[g] & members[h])] for g, h in combinations(names, 2)
    ]
    expected = sorted((pair for pair in pairs if pair[2]), key=lambda pair: -len(pair[2]))
    assert ask(db, "community_overlaps", "community", "other", "shared") == expected != []
    name, other, shared = expected[0]
    assert [other, shared] in ask(db, "overlaps", "name", "shared", group=name)
    affiliations, first = members_of(results["affiliations"].groups), members.iloc[0]
    inside = sorted([g] for g, own in affiliations.items() if own <= first)
    assert sorted(ask(db, "affiliations_in", "id", group=members.index[0])) == inside != []
    drawn = {path[-1]["rank"] for [path] in ask(db, "draw_communities", "path", top=3)}
    assert drawn == {1, 2, 3}


def test_the_findings_name_communities_by_an_attribute_and_compare_them(stored, cli, tmp_path):
    told = cli("communities", BUNDLED / "karate.gml", "--compare", "gt", "--json")
    assert len(told["strongest_communities"]) >= 2
    assert told["comparison"][0]["match"] > 0.3
    teams = {"Sales": "abcdef", "Legal": "ghijkl", "Audit": "mnopqr"}
    links, people, known = (tmp_path / name for name in ("l.csv", "p.csv", "k.cmty.txt"))
    links.write_text(
        "source,target\n"
        + "".join(f"{a},{b}\n" for t in teams.values() for a, b in combinations(t, 2))
    )
    people.write_text(
        "id,team\n" + "".join(f"{e},{name}\n" for name, t in teams.items() for e in t)
    )
    known.write_text("".join(" ".join(team) + "\n" for team in teams.values()))
    assert "Sales (6 of 6)" in cli("analyze", links, "--nodes", people).stdout
    compared = cli("analyze", "l", "--compare", known, "--json")["comparison"]
    assert [(row["kind"], row["exact"]) for row in compared] == [
        ("affiliations", 1),
        ("communities", 1),
    ]


def test_without_a_community_the_findings_say_so_and_show_affiliations(stored, cli):
    db, _ = stored
    db.save(network([(i, i + 1) for i in range(12)]), "path")
    text = cli("analyze", "path").stdout
    assert text.index("There is no community") < text.index("Largest groups")
    assert db.query("communities", network="path").empty
    assert len(db.query("bridges", network="path")) > 0


def test_affiliations_by_evidence_are_read_back(stored, karate):
    db, _ = stored
    found = db.analyze(karate, "events", select="evidence", kind="affiliations").result.groups
    back = db.result("events")
    assert_frame_equal(back.to_frame(), found.to_frame())
    assert back.loss == found.loss


def teams(count, size, name="t"):
    return [[f"{name}{team}-{at}" for at in range(size)] for team in range(count)]


def departments():
    """Dense teams inside looser departments, with some small components beside them."""
    links = [pair for team in teams(12, 8) + teams(3, 2, "pair") for pair in combinations(team, 2)]
    across = [(a, b) for a, b in combinations(range(12), 2) if a // 3 == b // 3]
    links += [
        (f"t{a}-{i}", f"t{b}-{(i + j) % 8}") for a, b in across for i in range(8) for j in (0, 1, 2)
    ]
    return network([*links, *((f"t{a}-0", f"t{a + 3}-1") for a in range(9))], ids=["alone"])


def clubs():
    rows = [(e, f"{team[0]} {n}") for team in teams(6, 6) for n in range(4) for e in team]
    return ol.read([*rows, *((e, "everyone") for team in teams(6, 6) for e in team)], two_mode=True)


def calls_and_payments():
    rows = [(*pair, "call") for team in teams(5, 7) for pair in combinations(team, 2)]
    rows += [(f"t{a}-{i}", f"t{(a + i + 1) % 5}-0", "pay") for a in range(5) for i in range(1, 4)]
    return ol.read(pd.DataFrame(rows, columns=["source", "target", "type"]))


@pytest.mark.parametrize("make", [departments, clubs, calls_and_payments])
def test_levels_worths_and_reasons_are_read_back(stored, make):
    db, _ = stored
    found = db.analyze(make(), make.__name__, kind="communities").result
    assert found.n_groups
    assert_same_levels(db.result(make.__name__, "communities"), found)
    assert db.analyze(make.__name__, kind="communities").n_changed == 0


def test_the_findings_go_from_the_top_down(stored, cli):
    text = cli("communities", "n").stdout
    assert text.index("\nRegions") < text.index("Strongest communities") < text.index("Top bridges")
    top = stored[1]["communities"].levels[0]
    bridges = cli("communities", "n", "--level", 0, "--json")["top_bridges"]
    assert [row["id"] for row in bridges] == top.bridges()["id"][:5].tolist()


def test_a_table_that_cuts_a_tie_says_so(stored, cli):
    stored[0].save(
        network([pair for team in teams(14, 5) for pair in combinations(team, 2)]), "tie"
    )
    assert "Strongest communities (4 more tie with the last)" in cli("communities", "tie").stdout
    assert {
        row["rank"] for row in cli("communities", "tie", "--json")["strongest_communities"]
    } == {1}


def test_the_findings_say_which_kinds_hold_groups_together(stored, cli):
    stored[0].save(calls_and_payments(), "kinds")
    assert "with the strongest as 1: call 1.00" in cli("communities", "kinds").stdout
    told = cli("communities", "kinds", "--worth", "pay=0.5", "--json")
    assert told["worths"]["pay"] == 0.5
    assert stored[0].result("kinds", "communities").ties.given_worths == {"pay": 0.5}


def test_the_findings_say_that_the_cuts_of_a_ring_are_arbitrary(stored, cli):
    ring = network([(at, (at + step) % 120) for at in range(120) for step in (1, 2, 3)])
    stored[0].save(ring, "ring")
    assert "are arbitrary" in cli("communities", "ring").stdout
    assert "are arbitrary" not in cli("communities", "n").stdout
