"""Writing only the difference, saying what changed, and results on the user's own nodes."""

from dataclasses import replace
from datetime import UTC, datetime
from itertools import combinations

import numpy as np
import pandas as pd
import pytest

import overlace as ol
from overlace.browser import OFFERS
from overlace.change.history import without_departed
from overlace.store.write import transaction
from tests.servers import count, cypher, graph_of, wipe
from tests.support import network, two_mode

KINDS = ("affiliations", "communities", "clusters", "graphlets")
KNOWS = "MATCH (a:P)-[:KNOWS]->(b) RETURN a AS source, b AS target"


def edited_networks(seed, steps):
    """Teams among noise. Each step adds and removes links and entities, and changes values."""
    random = np.random.default_rng(seed)
    weights = {p: 1 for team in range(0, 24, 6) for p in combinations(range(team, team + 7), 2)}
    for _ in range(steps):
        gone = random.integers(30)
        weights = {p: w for p, w in weights.items() if random.random() > 0.08 and gone not in p}
        for pair in np.sort([random.choice(30, 2, replace=False) for _ in range(8)]).tolist():
            weights[tuple(pair)] = int(random.integers(1, 4))
        net = network(list(weights), list(weights.values()))
        teams = [None if random.random() < 0.2 else f"t{i // 6}" for i in net.ids]
        yield replace(net, attributes=net.attributes.assign(team=teams))


def store_all(db, net, kinds):
    from overlace.pipeline import Job

    return Job(db.endpoint, "n", {kind: {} for kind in kinds}, replace=True).load(net)


@pytest.mark.parametrize("mode", ["one-mode", "two-mode"])
def test_a_difference_stores_what_a_whole_write_does(db, mode, monkeypatch):
    nets, kinds = list(edited_networks(len(mode), 4)), KINDS
    if mode == "two-mode":
        frames = [ol.affiliations(net, k=1).to_frame() for net in nets]
        nets, kinds = [two_mode(dict(enumerate(f["members"]))) for f in frames], KINDS[:1]
    fresh, compare = [], transaction.Writer._compare
    with monkeypatch.context() as patch:  # as if nothing were in common with what is stored
        patch.setattr(transaction.Writer, "_compare", lambda *given: (compare(*given)[0], None))
        for net in nets:
            store_all(db, net, kinds)
            fresh.append(graph_of(db))
    wipe(db)
    store_all(db, nets[0], kinds)
    for net, expected in zip(nets, fresh, strict=True):
        run = db.stored("n").network.run
        store_all(db, net, kinds)
        assert (graph_of(db), db.stored("n").network.run) == (expected, run)
    assert store_all(db, nets[-1], kinds).n_changed == 0


def test_a_rerun_undoes_changes_by_hand_to_what_was_computed(db, karate):
    db.analyze(karate, "club")
    before = graph_of(db)
    ids = cypher(db, "MATCH (g:AffiliationGroup) RETURN g.id, elementId(g) ORDER BY g.id")
    cypher(db, "MATCH (g:AffiliationGroup {id: $id}) SET g.size = 99 REMOVE g.name", id=ids[0][0])
    cypher(db, "MATCH ()-[r:SUBCONCEPT_OF]->() WITH r LIMIT 1 DELETE r")
    cypher(db, "MATCH ()-[r:AT_CONCEPT]->() WITH r LIMIT 1 SET r.bridge_score = -1")
    assert db.analyze("club").n_changed == 3  # two are updated, and one is made again
    assert graph_of(db) == before
    assert cypher(db, "MATCH (g:AffiliationGroup) RETURN g.id, elementId(g) ORDER BY g.id") == ids


def test_a_measure_changes_on_the_same_relationship_which_keeps_its_note(db):
    pairs = [*combinations("abcde", 2), *combinations("fghij", 2), "af", "ag"]
    db.analyze(network(pairs), "n", kind="communities")
    main = "MATCH ({id: 'a'})-[r:MAIN_COMMUNITY]->()"
    [(element_id, links)] = cypher(db, f"{main} SET r.note = 1 RETURN elementId(r), r.second_links")
    db.analyze(network(pairs[:-1]), "n", kind="communities", replace=True)
    now = cypher(db, f"{main} RETURN elementId(r), r.second_links, r.note")
    assert (links, now) == (2, [(element_id, 1, 1)])
    db.analyze(network([*pairs[:-2], "bf"]), "n", kind="communities", replace=True)
    assert cypher(db, f"{main} RETURN r.brokerage, r.note") == [(None, 1)]


def test_a_replacement_goes_on_from_the_stored_communities_and_a_rerun_does_not(db, netscience):
    def groups(found):
        return sorted(found.to_frame()["members"])

    def store(*arguments, **options):
        return db.analyze(*arguments, kind="communities", **options)

    changed = ol.read(netscience.links().sample(frac=0.9, random_state=1))
    earlier = store(ol.read(netscience.links()), "n").results["communities"]
    continued, afresh = ol.communities(changed, start=earlier), ol.communities(changed)
    assert groups(continued) != groups(afresh)
    store(changed, "n", replace=True)
    assert store(changed, "n", replace=True).n_changed == 0
    assert groups(db.result("n", "communities")) == groups(continued)
    store("n")
    assert groups(db.result("n", "communities")) == groups(afresh)


def test_a_large_difference_is_staged_and_leaves_unchanged_parts_alone(db, karate, monkeypatch):
    db.analyze(karate, "club", k=1)
    expected = graph_of(db)
    db.analyze("club")
    runs = {kind: part.run for kind, part in db.stored("club").parts.items()}
    monkeypatch.setattr(transaction, "ONE_COMMIT", 10)
    monkeypatch.setattr(transaction, "LARGEST_DIFFERENCE", 10)
    db.analyze("club", k=1)
    now = {kind: part.run for kind, part in db.stored("club").parts.items()}
    assert [kind for kind in runs if runs[kind] != now[kind]] == ["affiliations"]
    assert graph_of(db) == expected


def test_the_top_concept_stays_when_an_entity_goes(db):
    triangles = [(3 * i + a, 3 * i + b) for i in range(40) for a, b in combinations(range(3), 2)]
    db.analyze(network(triangles), "n", kind="affiliations")
    assert db.analyze(network(triangles[3:]), "n", kind="affiliations", replace=True).n_changed < 30


def link(db, *pairs):
    cypher(
        db,
        "UNWIND $pairs AS pair MERGE (a:P {name: pair[0]}) MERGE (b:P {name: pair[1]}) "
        "MERGE (a)-[:KNOWS]->(b)",
        pairs=[list(pair) for pair in pairs],
    )


@pytest.fixture
def rings(db):
    """Four rings of six in a row, with a note and a name on the first."""
    teams = ["abcdef", "ghijkl", "mnopqr", "stuvwx"]
    link(db, *(pair for team in teams for pair in combinations(team, 2)), "fg", "lm", "rs")
    db.analyze(ol.Pull(KNOWS), "n")
    cypher(db, "MATCH ({id: 'a'})-[:IN_COMMUNITY]->(g) SET g.name = 'The ring', g.note = 1")
    return db


def test_a_ring_that_gains_a_member_keeps_its_notes_and_the_refresh_says_so(rings, either_way, cli):
    [(ring,)] = cypher(rings, "MATCH (g {name: 'The ring'}) RETURN g.id")
    link(rings, *(("z", member) for member in "abcdefghijkl"))
    text = cli("refresh", "n").stdout
    assert "“The ring”: z joined" in text
    assert "z rose from 0.0 to 2.0" in text
    assert rings.query("members", group="The ring")["id"].sort_values().tolist() == list("abcdefz")
    assert count(rings, "(:OverlappingCommunity {note: 1, size: 7})") == 1
    history = rings.changes("n")
    first = history.loc[0, ["kind", "event", "watched", "after_name", "joined"]]
    assert first.tolist() == ["communities", "changed", True, "The ring", ["z"]]
    assert history["before"][0] == history["after"][0] == ring
    assert "z joined" in cli("changes", "n").stdout
    assert cli("refresh", "n", "--json")["changes"] == []
    assert rings.changes("n").equals(history)


def test_the_history_is_dated_and_is_dropped_alone(rings, cli, monkeypatch):
    link(rings, "ay")
    assert cli("refresh", "n", "--json")["changes"][0]["joined"] == ["y"]
    between = datetime.now(UTC)
    link(rings, "xz")
    rings.refresh("n")
    entities = rings.changes("n").query("kind == 'entities'")
    assert entities["change"].tolist() == ["z joined", "y joined"]
    assert set(rings.changes("n", since=between)["joined"].explode().dropna()) == {"x", "z"}
    assert cli("changes", "n", "--since", "9000-01-01", "--json") == []
    with pytest.raises(ol.InputError, match="not a date"):
        rings.changes("n", since="last week")
    monkeypatch.setattr("overlace.store.write.commit.MOST_EVENTS", 2)
    link(rings, "bw", "bv")
    rings.refresh("n")
    assert len(rings.changes("n")) == 2
    cli("drop", "n", "--history", "--yes")
    assert rings.changes("n").empty
    assert count(rings, "({name: 'The ring'})") == 1


def test_a_ring_that_merges_is_archived_until_its_members_are_back(rings, either_way):
    link(rings, *(("y", other) for other in "ghijkl"))
    rings.refresh("n")
    [(larger,)] = cypher(rings, "MATCH ({id: 'y'})-[:IN_COMMUNITY]->(g) RETURN g.id")
    link(rings, *((a, b) for a in "abcdef" for b in "ghijkly"))
    written = rings.refresh("n")
    assert written.changes["change"][0].startswith("“The ring” merged into “Around ")
    [row] = rings.archive("n").to_dict("records")
    assert (row["name"], row["became"], row["members"]) == ("The ring", [larger], list("abcdef"))
    assert count(rings, "({note: 1})-[:ARCHIVED_BECAME]->(:OverlappingCommunity {size: 13})") == 1
    with pytest.raises(ol.StoreError, match="'The ring', in the archive"):
        rings.drop("n", archive=True)
    cypher(rings, "MATCH (e:NetworkEntity {id: 'x'}) SET e.seen = 1 CREATE (:Case)-[:ON]->(e)")
    with pytest.raises(ol.StoreError, match="would lose 3 annotations"):
        rings.drop("n")
    cypher(rings, "MATCH (a:P)-[r]->(b:P) WHERE a.name < 'g' <= b.name DELETE r")
    assert rings.refresh("n").restored == ["OverlappingCommunity 'The ring'"]
    assert rings.query("members", group="The ring")["id"].sort_values().tolist() == list("abcdef")
    assert rings.archive("n").empty


def test_two_rings_that_begin_to_share_a_thing_now_touch(rings):
    own = "MATCH (p:P) WHERE p.name IN $who MERGE (s:SSN {id: $ssn}) CREATE (p)-[:HAS]->(s)"
    for team in ["abcdef", "ghijkl", "mnopqr", "stuvwx"]:
        cypher(rings, own, who=list(team), ssn=team)
    rings.analyze(ol.Pull(entities="P"), "n", replace=True)
    cypher(rings, own, who=["c", "u"], ssn="new")
    link(rings, "hv")
    touched = rings.refresh("n").changes.query("event == 'touched'")
    assert touched[["watched", "joined", "by"]].to_numpy().tolist() == [
        [True, ["c", "u"], "SSN"],
        [False, ["h", "v"], "link"],
    ]
    assert "The ring" in touched["change"].iloc[0]
    assert rings.refresh("n").n_changed == 0


def test_the_history_can_be_told_without_those_who_have_left(rings):
    cypher(rings, "MATCH (p:P {name: 'c'}) SET p.name = 'Erased'")
    rings.refresh("n")
    cypher(rings, "MATCH (p:P {name: 'Erased'}) DETACH DELETE p")
    rings.refresh("n")
    assert "Erased" in str(rings.changes("n")["change"].tolist())
    found = rings.result("n", "communities")
    names = {"communities": pd.Series(found.group_names, found.group_ids)}
    told = without_departed(rings.changes("n"), found.network, names)
    assert "Erased" not in str(told.to_numpy().tolist())
    assert told["change"][0] == "“The ring”: 1 left"


def test_a_note_on_a_timelines_group_stays_when_an_earlier_period_changes(db):
    def dated(first):
        teams = {1: [first, "UVWXYZ"], 2: ["ABCDEF", "UVWXYZ"]}
        rows = [(*two, t) for t in teams for team in teams[t] for two in combinations(team, 2)]
        return ol.read(rows, time=3)

    db.analyze(dated("ABCDEF"), "n", kind="timeline", every=1)
    cypher(db, "MATCH ({id: 'A'})-->(g:TimelineGroup {period: '2'}) SET g.note = 1")
    db.analyze(dated("ABCDEFG"), "n", kind="timeline", every=1, replace=True)
    assert count(db, "({id: 'A'})-->(:TimelineGroup {period: '2', note: 1})") == 1


def test_the_findings_are_previewed_before_a_write_with_their_lasting_names(rings):
    seen = []

    def preview(results):
        seen.append((results["communities"].group_ids.tolist(), rings.stored("n").version))

    version = rings.stored("n").version
    written = rings.analyze("n", kind="communities", resolution=1.1, preview=preview)
    assert seen == [(written.result.group_ids.tolist(), version)]


def written_back(db):
    query = """MATCH (p:P) WHERE any(key IN keys(p) WHERE key STARTS WITH 'overlace_')
        RETURN p.name, [p.overlace_n_community, p.overlace_n_cluster, p.overlace_n_bridge_score]"""
    return dict(cypher(db, query))


def test_results_are_written_back_kept_current_and_removed(rings, either_way):
    theirs = cypher(rings, "MATCH (p:P) RETURN properties(p) ORDER BY p.name")
    rings.refresh("n", write_back=True)
    assert written_back(rings)["a"] == ["The ring", None, 1.0]
    ids = "MATCH (p:P {name: 'f'}) RETURN p.overlace_n_community_id, p.overlace_n_brokerage > 0"
    assert cypher(rings, ids) == cypher(rings, "MATCH (g {name: 'The ring'}) RETURN g.id, true")
    clusters = rings.analyze("n", kind="clusters").result
    assert written_back(rings)["a"][1] in clusters.tree()["name"].tolist()
    link(rings, *(("a", member) for member in "stuvw"))
    cypher(rings, "MATCH (:P {name: 'x'})-[r]-() DELETE r")
    rings.refresh("n")
    assert written_back(rings)["a"][2] == 2.0
    assert "x" not in written_back(rings)
    rings.drop("n", force=True)
    assert cypher(rings, "MATCH (p:P) RETURN properties(p) ORDER BY p.name") == theirs
    assert count(rings, "(:Overlace)") == 0


def test_only_a_member_is_given_a_communitys_name(rings):
    link(rings, "az")
    rings.refresh("n", write_back=True)
    query = "MATCH (p:P {name: 'z'}) RETURN p.overlace_n_community, p.overlace_n_community_nearby"
    assert cypher(rings, query) == [(None, "The ring")]


def test_write_back_never_overwrites_a_property_of_the_users(rings):
    cypher(rings, "MATCH (p:P {name: 'a'}) SET p.overlace_n_cluster = 'mine'")
    with pytest.raises(ol.StoreError, match="already have one of overlace_n_community"):
        rings.refresh("n", write_back=True)
    rings.drop("n", force=True)
    assert written_back(rings) == {"a": [None, "mine", None]}


def test_a_graph_on_another_server_is_pulled_and_refreshed(rings, server, monkeypatch):
    with pytest.raises(ol.ServerError, match="OVERLACE_SOURCE_PASSWORD"):
        rings.pull(KNOWS, "far", server=server.uri)  # the store's own password is not sent there
    monkeypatch.setenv("OVERLACE_SOURCE_PASSWORD", server.password)
    rings.pull(KNOWS, "far", server=server.uri)
    assert cypher(rings, f"MATCH (n:OverlaceNetwork {{name: 'far'}}) RETURN {OFFERS}") == [
        (["links"],)
    ]
    link(rings, "az")
    assert rings.refresh("far").changes["joined"].tolist() == [["z"]]
    assert rings.attribute("far", "name")["z"] == "z"
    assert server.password not in str(graph_of(rings))
    with pytest.raises(ol.InputError, match="only read"):
        rings.pull(KNOWS, "x", server=server.uri, write_back=True)
