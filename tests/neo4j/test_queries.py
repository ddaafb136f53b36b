"""Each saved query's answer, against the result in memory and the definitions."""

from collections import Counter
from itertools import combinations, pairwise

import networkx as nx
import pytest

import overlace as ol
from overlace.cypher import saved_queries
from tests.query_cases import NAMES, stored_cases
from tests.support import two_mode


@pytest.fixture(scope="module")
def cases(module_db, karate):
    return stored_cases(module_db, karate)


@pytest.fixture(params=NAMES)
def case(cases, request):
    return cases[request.param]


@pytest.fixture(params=NAMES[:4])
def linked(cases, request):
    return cases[request.param]


def steps(paths):
    """Paths of one relationship, as (start, type, end)."""
    return [(start["id"], link["type"], end["id"]) for [(start, link, end)] in paths]


def test_networks(cases):
    table = cases["changed"].db.query("networks")
    assert table.to_numpy().tolist() == [
        [
            name,
            name.startswith("two"),
            cases[name].groups.n_entities,
            ["affiliations", "communities"],
        ]
        for name in sorted(cases)
    ]


def test_find(case):
    text = "p1" if case.name.startswith("pulled") else 1
    expected = [[e, name] for e, name in case.entity_name.items() if str(text) in name.lower()]
    assert case.ask("find", text=text) == sorted(expected, key=lambda row: row[1]) != []


def test_affiliations_and_leaders(case):
    ranked = case.largest_first(case.members)
    described = [[g, case.group_name[g], len(case.members[g])] for g in ranked]
    assert case.ask("affiliations") == [
        [*row, case.conductance.get(g), case.names(case.members[g])]
        for g, row in zip(ranked, described, strict=True)
    ]
    leaders = case.groups.leaders().set_index("id")
    expected = {
        g: [*row, leaders["lead"][g], case.names(leaders["leaders"][g])]
        for g, row in zip(ranked, described, strict=True)
    }
    assert case.ask("leaders") == list(expected.values())
    for lead, group in leaders.reset_index().groupby("lead")["id"].first().to_dict().items():
        *head, names = expected[group]
        assert case.ask("leaders_of", group=group) == [[*head, lead in ("tied", "shared"), names]]


def test_self_contained(linked):
    large = [g for g in linked.largest_first(linked.members) if len(linked.members[g]) >= 4]
    assert linked.ask("self_contained", "id", "conductance", "members", min_size=4) == [
        [g, linked.conductance[g], linked.names(linked.members[g])]
        for g in sorted(large, key=linked.conductance.get)
    ]
    assert large


def test_bridges(case):
    bridges = case.groups.bridges(min_size=4)
    for limit in (3, None):
        asked = case.ask("bridges", *bridges, min_size=4, among="affiliations", limit=limit)
        expected = bridges[:limit].to_numpy().tolist()
        assert [[sorted(c) if type(c) is list else c for c in row] for row in asked] == [
            [sorted(c) if type(c) is list else c for c in row] for row in expected
        ]
    rows = []
    for e in bridges["id"][bridges["paper_bridge"]]:
        large = [g for g in case.groups_of[e] if len(case.members[g]) >= 4]
        large.sort(key=lambda g: (-len(case.members[g]), g))
        rows.append([e, case.entity_name[e], len(large), [case.group_name[g] for g in large]])
    rows.sort(key=lambda row: (-row[2], row[0]))
    assert case.ask("paper_bridges", min_size=4) == rows != []


def test_hierarchy(case):
    count = {e: len(groups) for e, groups in case.groups_of.items()}
    pairs = case.groups.hierarchy()[["above", "below"]].to_numpy().tolist()
    pairs.sort(key=lambda pair: (-count[pair[0]], pair[0], -count[pair[1]], pair[1]))
    assert case.ask("hierarchy") == [
        [case.entity_name[a], case.entity_name[b], count[a], count[b]] for a, b in pairs
    ]


def test_above_and_below(case):
    for e in case.some_entities:
        assert case.ask("above", entity=e) == case.groups.above(e).to_numpy().tolist()
        assert case.ask("below", entity=e) == case.groups.below(e).to_numpy().tolist()


def test_interchangeable(case):
    concepts = case.lattice.to_frame().query("intent_size > 0").itertuples()
    rows = [[c.id, len(c.entities), c.intent_size, case.names(c.entities)] for c in concepts]
    rows.sort(key=lambda row: (-row[1], -row[2], row[0]))
    assert case.ask("interchangeable") == [row for row in rows if row[1] > 1] != []
    for e in case.some_entities:
        own = case.groups_of[e]
        equals = [x for x, groups in case.groups_of.items() if own and groups == own and x != e]
        assert case.ask("interchangeable_with", entity=e) == [
            [x, case.entity_name[x], len(own)] for x in sorted(equals)
        ]


def test_concepts(case):
    table = case.lattice.to_frame("full")
    listed = table.query("extent_size >= 2").sort_values(["extent_size", "id"], ascending=[0, 1])
    assert case.ask("concepts", min_support=2) == listed.iloc[:, :5].to_numpy().tolist()
    for c in table.take([0, 1, len(table) // 2, -2, -1]).itertuples():
        sides = case.names(c.extent), case.group_names(c.intent)
        assert case.ask("concept", concept=c.id) == [
            [c.id, c.name, c.extent_size, c.intent_size, *sides]
        ]


def test_groups_of_and_companions(case):
    leaders = case.groups.leaders().set_index("id")["leaders"]
    for e in case.some_entities[:2]:
        assert case.ask("groups_of", "id", "name", "leads", "others", entity=e) == [
            [g, case.group_name[g], e in leaders[g], case.names(case.members[g] - {e})]
            for g in case.largest_first(case.groups_of[e])
        ]
        shared = Counter(x for g in case.groups_of[e] for x in case.members[g] - {e})
        assert case.ask("companions", entity=e) == [
            [x, case.entity_name[x], shared[x]]
            for x in sorted(shared, key=lambda x: (-shared[x], x))
        ]


def test_join(case):
    hub = case.some_entities[0]
    near = max(
        case.groups_of.keys() - {hub}, key=lambda x: len(case.groups_of[x] & case.groups_of[hub])
    )
    far = next(x for x, groups in case.groups_of.items() if not groups & case.groups_of[hub])
    for other in (hub, near, far):
        c = case.lattice.concept(entities=[hub, other])
        extent = case.names(c.extent) if other != far else None
        assert case.ask("join", entity=hub, other=other) == [
            [len(c.extent), len(c.intent), extent, case.group_names(c.intent)]
        ]


def test_meet(case):
    g = case.some_groups[0]
    near = max(case.members.keys() - {g}, key=lambda h: len(case.members[h] & case.members[g]))
    far = next(h for h, members in case.members.items() if not members & case.members[g])
    for h in (g, near, far):
        c = case.lattice.concept(groups=[g, h])
        intent = case.group_names(c.intent) if h != far else None
        assert case.ask("meet", group=g, other_group=h) == [
            [len(c.extent), len(c.intent), case.names(c.extent), intent]
        ]


def test_chain(case):
    graph = nx.Graph((e, ("group", g)) for g, members in case.members.items() for e in members)
    start = case.some_entities[2]
    distances = nx.shortest_path_length(graph, start)
    farthest = max(case.groups_of, key=lambda e: distances.get(e, 0))
    for end in (start, farthest):
        [(n_groups, path)] = case.ask("chain", entity=start, other=end)
        entities, groups = [x["id"] for x in path[::4]], [x["id"] for x in path[2::4]]
        assert (entities[0], entities[-1]) == (start, end)
        assert n_groups == len(groups) == distances[end] // 2
        for pair, g in zip(pairwise(entities), groups, strict=True):
            assert set(pair) <= case.members[g]
    for end in sorted(case.groups_of.keys() - distances.keys())[:1]:
        assert case.ask("chain", entity=start, other=end) == []


def test_members_and_overlaps(case):
    leaders = case.groups.leaders().set_index("id")["leaders"]
    for g in case.some_groups:
        own = case.members[g]
        rows = [[e, case.entity_name[e], e in leaders[g], len(case.groups_of[e])] for e in own]
        asked = case.ask("members", "id", "name", "leads", "affiliations", group=g)
        assert asked == sorted(rows, key=lambda r: (-r[2], -r[3], r[0]))
        rows = [
            [h, len(own & theirs) / len(own | theirs), case.names(own & theirs)]
            for h, theirs in case.members.items()
            if h != g and own & theirs
        ]
        rows.sort(key=lambda row: (-row[1], row[0]))
        assert case.ask("overlaps", "id", "similarity", "shared", group=g) == rows


def test_why_a_group_is_one_and_its_missing_links(linked):
    graph = nx.Graph(linked.groups.network.links()[["source", "target"]].to_numpy().tolist())
    gappiest = max(
        linked.members, key=lambda g: nx.complement(graph.subgraph(linked.members[g])).size()
    )
    for g in (*linked.some_groups[::2], gappiest):
        own = linked.members[g]
        gaps = [pair for pair in combinations(sorted(own), 2) if not graph.has_edge(*pair)]
        counts = [len(own), 1, graph.subgraph(own).size(), len(gaps), nx.cut_size(graph, own)]
        assert linked.ask("why_group", group=g) == [
            [g, linked.group_name[g], *counts, linked.conductance[g], True]
        ]
        rows = [
            [linked.entity_name[a], linked.entity_name[b], len(nx.common_neighbors(graph, a, b))]
            for a, b in gaps
        ]
        assert linked.ask("missing_links", group=g) == sorted(rows, key=lambda row: -row[2])
    assert gaps


def test_groups_by_attribute(case):
    rows = []
    for g in case.largest_first(case.members):
        tally = Counter(sorted(case.team[e] for e in case.members[g] if e in case.team))
        values, counts = ([pair[side] for pair in tally.most_common()] for side in (0, 1))
        top = [values[0], counts[0] / sum(counts)] if values else [None, None]
        rows.append([g, case.group_name[g], len(case.members[g]), *top, values, counts])
    assert case.ask("groups_by_attribute", attribute="team") == rows


@pytest.mark.parametrize("name", NAMES[2:4])
def test_groups_of_node(cases, name):
    case = cases[name]
    e = case.some_entities[0]
    expected = sorted(case.groups_of[e], key=lambda g: (-len(case.members[g]), g))
    for key, value in [("number", e), ("number", str(e)), ("called", case.entity_name[e])]:
        rows = case.ask("groups_of_node", "kind", "id", "path", property=key, value=value)
        rows = [row[1:] for row in rows if row[0] == "affiliation"]
        assert [(g, path[0]["id"], path[-1]["id"]) for g, path in rows] == [
            (g, e, g) for g in expected
        ]


def test_drawings_of_memberships(case):
    e, g = case.some_entities[0], case.some_groups[0]
    assert sorted(steps(case.ask("draw_groups", entity=e))) == sorted(
        (x, "IN_AFFILIATION", h) for h in case.groups_of[e] for x in case.members[h]
    )
    expected = [(x, "IN_AFFILIATION", g) for x in sorted(case.members[g])]
    if case.conductance:
        links = case.groups.network.links()[["source", "target"]].to_numpy().tolist()
        expected += sorted((a, "LINKED", b) for a, b in links if {a, b} <= case.members[g])
    assert steps(case.ask("draw_group", group=g)) == expected


def test_draw_hierarchy(case):
    concept = dict(zip(case.groups_of, case.lattice.ids[case.lattice.entity_concepts], strict=True))
    pairs = case.groups.hierarchy()[["above", "below"]].to_numpy().tolist()
    for e in case.some_entities[1::2]:
        near = {
            (concept[a], "DOMINATES", concept[b])
            for a, b in pairs
            if e in (a, b) or case.dominates(b, e) or case.dominates(e, a)
        }
        first, *others = steps(case.ask("draw_hierarchy", entity=e))
        assert (first, sorted(others)) == ((e, "AT_CONCEPT", concept[e]), sorted(near))


def test_draw_lattice(case):
    for g in case.some_groups[:2]:
        top = case.lattice.concept(groups=[g])
        part = case.lattice.part_below(top)
        edges = part._masked(part.extent_sizes > 0).edges().to_numpy().tolist()
        first, *others = steps(case.ask("draw_lattice", group=g))
        assert first == (g, "DEFINES", top.id)
        assert sorted(others) == sorted((lower, "SUBCONCEPT_OF", upper) for lower, upper in edges)


COMPARED = [
    ("pulled full", "changed"),
    ("two-mode labelled", "pulled labelled"),
    ("loaded full", "two-mode full"),
]


@pytest.mark.parametrize("names", COMPARED)
def test_compare_groups(cases, names):
    pair = [cases[name] for name in names]
    sets = [{g: set(map(str, members)) for g, members in case.members.items()} for case in pair]
    rows = []
    for side, (here, there) in enumerate([pair, pair[::-1]]):
        for g, own in sets[side].items():
            others = sets[1 - side]
            if own not in others.values():
                close = [(-len(own & s) / len(own | s), h) for h, s in others.items() if own & s]
                unlike, h = min(close, default=(0, None))
                row = [here.name, g, len(own), there.group_name.get(h), -unlike]
                rows.append(((-len(own), side, g), row))
    columns = "only_in", "id", "size", "closest", "similarity"
    answer = pair[0].ask("compare_groups", *columns, other_network=names[1])
    assert answer == [row for _, row in sorted(rows)] != []


@pytest.mark.parametrize("names", COMPARED)
def test_compare_hierarchies(cases, names):
    def with_text_ids(case):
        return two_mode({g: list(map(str, members)) for g, members in case.members.items()})

    first, second = (cases[name] for name in names)
    ids = {c.name: {name: str(e) for e, name in c.entity_name.items()} for c in (first, second)}
    rows = first.ask("compare_hierarchies", other_network=second.name)
    found = []
    for network, above, below, verdict, total in rows:
        assert total == sum(row[3] == verdict for row in rows)
        pair = [ids[network][above], ids[network][below]]
        if verdict in ("equal", "unrelated"):
            verdict = "only before" if network == first.name else "only after"
        found.append([verdict, *(pair[::-1] if verdict == "reversed" else pair)])
    expected = ol.compare_hierarchies(with_text_ids(first), with_text_ids(second)).to_frame()
    assert sorted(found) == sorted(expected.iloc[:, :3].to_numpy().tolist()) != []


@pytest.mark.parametrize("other", ["pulled full", "pulled labelled"])
def test_the_same_groups_do_not_differ(cases, other):
    assert cases["pulled full"].ask("compare_groups", other_network=other) == []
    verdicts = cases["pulled full"].ask("compare_hierarchies", "in_the_other", other_network=other)
    groups = cases[other].groups
    assert verdicts == [["agreed"]] * ol.compare_hierarchies(groups, groups).totals["agreed"]


@pytest.mark.parametrize(
    "query",
    [
        name
        for name, query in saved_queries().items()
        if "limit" in query.parameters
        and query.topic not in ("Clusters", "Graphlets", "Timeline", "Communities")
        and name not in ("changes", "archive", "affiliations_in", "parts")
        and "nodes" not in query.needs[1:]
    ],
)
def test_a_limit_keeps_the_first_rows(cases, query):
    case = cases["pulled full"]
    values = {"entity": case.some_entities[0], "group": case.some_groups[0], "min_size": 3}
    values |= {"other_network": "changed", "text": "p", "attribute": "team"}
    values |= {"property": "team", "value": "x"}
    values = {
        key: value for key, value in values.items() if key in saved_queries()[query].parameters
    }
    assert case.ask(query, **values, limit=2) == case.ask(query, **values)[:2]
