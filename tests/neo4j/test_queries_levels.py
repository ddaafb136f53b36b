"""The saved queries about levels, bridges and reasons, against the result in memory."""

from itertools import combinations

import pytest

import overlace as ol
from tests.servers import cypher
from tests.support import BUNDLED, network, two_mode


@pytest.fixture(scope="module")
def results(module_db):
    """All of netscience has several levels and small components. In `ring`, everything ties."""
    cliques = [pair for c in range(6) for pair in combinations(range(5 * c, 5 * c + 5), 2)]
    ring = network([*cliques, *((5 * c, (5 * c + 6) % 30) for c in range(6))])
    clubs = two_mode({f"club {c}": list(range(c // 4 * 8, c // 4 * 8 + 8)) for c in range(20)})
    given = {"science": ol.read(BUNDLED / "netscience.gml"), "ring": ring, "clubs": clubs}
    found = {name: module_db.analyze(net, name).results for name, net in given.items()}
    for kind in ("clusters", "graphlets"):
        found["ring"][kind] = module_db.analyze("ring", kind=kind).result
    return found


@pytest.fixture(params=["science", "ring", "clubs"])
def name(request):
    return request.param


@pytest.fixture
def found(results, name):
    return results[name]["communities"]


@pytest.fixture
def ask(module_db, name):
    def rows(query, *columns, **parameters):
        table = module_db.query(query, network=name, **parameters)
        return table[list(columns)].to_numpy().tolist()

    return rows


def members_by_id(found):
    return {
        group.id: set(group.members)
        for level in found.levels
        for group in level.to_frame().itertuples()
    }


def some_groups(found):
    return found.tree().groupby("level").nth([0, 1, 2, -1])


def test_each_level_is_listed_with_shared_ranks(found, ask):
    for level in found.levels:
        table = level.to_frame().assign(rank=level.ranks)[level.is_new]
        columns = ["rank", "id", "name", "size", "inside"]
        expected = sorted(table[columns].to_numpy().tolist())
        assert ask("regions", *columns, level=level.level) == expected
        leaders = level.leaders().set_index("id")["leaders"]
        for group, names in ask("regions", "id", "most_linked", level=level.level):
            assert names == sorted(level.names[level.ids.get_indexer(leaders[group])])


def test_members_parts_and_parents_at_every_level(found, ask):
    tree, members = found.tree(), members_by_id(found)
    for group in some_groups(found).itertuples():
        # The small components have one name on every level of regions.
        called = group.id if group.name == "Small components" else group.name
        assert sorted(ask("members", "id", group=called)) == sorted([e] for e in members[group.id])
        parts = [[p.id, p.size] for p in tree.itertuples() if group.id in p.parents]
        assert ask("parts", "id", "size", group=group.id) == sorted(
            parts, key=lambda row: (-row[1], row[0])
        )
        assert sorted(ask("parents", "id", "share", group=group.id)) == [
            [parent, len(members[parent] & members[group.id]) / group.size]
            for parent in sorted(group.parents)
        ]


def test_an_entitys_way_down(found, ask):
    tree, members = found.tree(), members_by_id(found)
    for e in [*found.ids[:: found.n_entities // 20].tolist(), *found.bridges()["id"][:20]]:
        rows = ask("levels_of", "level", "id", "member", entity=e)
        expected = [[g.level, g.id, True] for g in tree.itertuples() if e in members[g.id]]
        if found.main.notna()[e] and e not in members[found.main[e]]:
            expected.append([found.level, found.main[e], False])
        assert sorted(rows) == sorted(expected)
        assert [row[0] for row in rows] == sorted(row[0] for row in rows)


@pytest.mark.parametrize("name", ["science", "ring"])
@pytest.mark.parametrize("limit", [3, None])
def test_bridges_are_ranked_as_in_memory(found, ask, limit):
    expected = found.bridges()[:limit]
    columns = ["id", "name", "rank", "brokerage", "first", "second", "first_links", "second_links"]
    columns += ["share", "bridge_score"]
    assert ask("bridges", *columns, limit=limit) == expected[columns].to_numpy().tolist() != []


@pytest.mark.parametrize("name", ["ring"])
def test_a_tie_is_no_ranking(results, ask):
    for query, values in [
        ("communities", {}),
        ("bridges", {}),
        ("bridges", {"among": "affiliations"}),
    ]:
        assert {rank for [rank] in ask(query, "rank", **values)} == {1}
    assert {rank for [rank] in ask("graphlets", "rank", min_size=5)} == {1}


@pytest.mark.parametrize("name", ["clubs"])
def test_reasons(found, ask):
    for group, rows in found.reasons().groupby("group"):
        columns = ["reason", "members", "expected"]
        assert ask("reasons", *columns, group=group) == rows[columns].to_numpy().tolist()
    assert len(found.reasons())


@pytest.mark.parametrize("name", ["ring"])
def test_clusters_and_graphlets_are_groups_too(results, ask):
    tree = results["ring"]["clusters"].tree()
    root = tree.loc[tree["size"].idxmax()]
    assert sorted(ask("members", "id", group=root["id"])) == [[e] for e in range(30)]
    assert sum(size for [size] in ask("parts", "size", group=root["id"])) == 30
    graphlet = results["ring"]["graphlets"].to_frame().iloc[0]
    assert ask("members", "id", group=graphlet["id"]) == [[e] for e in graphlet["members"]]
    with pytest.raises(
        ol.InputError, match="is a cluster, and the query meet takes an affiliation"
    ):
        ask("meet", group=root["id"], other_group=root["id"])


def test_the_command_shows_specialists_columns_only_when_asked(results, cli):
    words = ["query", "bridges", "-p", "network=science", "-p", "limit=1"]
    header, row = cli(*words).stdout.splitlines()
    assert header.split() == ["id", "name", "rank", "brokerage", "why"]
    top = cli(*words, "--json")[0]
    assert f"{top['first_links']} links to “{top['first']}” and {top['second_links']} to" in row
    assert "paper_bridge" in top
    assert "paper_bridge" in cli(*words, "-p", "among=affiliations").stdout


def test_communities_without_levels_still_answer(results, module_db):
    """As format 2 stored them."""
    found = module_db.analyze(results["science"]["communities"].network, "old").results
    cypher(module_db, "MATCH (g:LevelGroup {network: 'old'}) DETACH DELETE g")
    cypher(
        module_db,
        "MATCH (a:OverlaceAnalysis {network: 'old', kind: 'communities'}) "
        "MATCH ()-[m:MAIN_COMMUNITY]->(g {network: 'old'}) "
        "REMOVE a.top_bridges, g.level, m.brokerage, m.first, m.second, m.first_links, m.share",
    )
    communities = found["communities"]
    assert set(module_db.query("regions", network="old")["id"]) == set(communities.group_ids)
    bridges = module_db.query("bridges", network="old")
    assert set(bridges["id"]) == set(communities.ids[communities.groups.sizes() > 1])
    assert bridges["bridge_score"].is_monotonic_decreasing
    assert (
        bridges["rank"].tolist()
        == bridges["bridge_score"].rank(method="min", ascending=False).tolist()
    )
