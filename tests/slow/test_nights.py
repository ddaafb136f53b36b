"""Refreshing night after night with nobody watching: notes stay with their people, and ids last."""

from collections import Counter
from itertools import count as counter

import numpy as np
import pandas as pd

import overlace as ol
from benchmarks.change import kept_ids
from tests.servers import count, cypher
from tests.support import shared

NIGHTS, TEAMS, PEOPLE = 50, 4, 24
# For each way of keying: the properties that its nodes have, and the options of its pull.
KEYINGS = {
    "Named": (["email", "name"], {"key": "email"}),
    "GuessedId": (["id", "name"], {}),
    "GuessedName": (["name", "email"], {}),  # until the first namesake
    "Constrained": (["email", "name", "mood"], {"key": False}),
    "OnlyEmail": (["email"], {}),
    "OnlyName": (["name"], {"key": False}),
    "Attached": (["email", "name"], {"key": "email", "attach": True, "write_back": True}),
}
# In these, every person can always be told from all others, so every note must be on its entity.
SURE = ["Named", "Constrained", "OnlyEmail", "Attached"]


class Town:
    """People in teams, kept as one graph for each way of keying."""

    def __init__(self, db, seed):
        self.db, self.random, self.numbers = db, np.random.default_rng(seed), counter()
        self.people, self.links, self.away = {}, set(), {}
        self.nodes, self.spare = {}, []  # the label and person at each element id; emptied nodes
        self.holders, self.n_reused = {}, 0  # who last had each element id
        for _ in range(PEOPLE):
            self.arrive()

    def someone(self):
        return int(self.random.choice(list(self.people)))

    def arrive(self, name=None, team=None):
        new = next(self.numbers)
        team = new % TEAMS if team is None else team
        mates = [one for one, values in self.people.items() if values["team"] == team]
        self.links |= {(mate, new) for mate in mates if self.random.random() < 0.85}
        self.people[new] = {"id": new, "email": f"{new}@x", "name": name or f"N{new}", "team": team}

    def pass_a_day(self):
        happens = self.random.random(5) < [0.5, 0.3, 0.3, 0.15, 0.4]
        if happens[0]:  # somebody leaves, and a newcomer joins their team
            gone = self.someone()
            self.away[gone] = self.people.pop(gone)
            self.arrive(team=self.away[gone]["team"])
        if happens[1] and self.away:
            back = next(iter(self.away))
            self.people[back] = self.away.pop(back)
        if happens[2]:
            self.people[self.someone()]["name"] = f"N{next(self.numbers)}"
        if happens[3]:
            self.arrive(self.people[self.someone()]["name"])
        self.links.add(tuple(sorted([self.someone(), self.someone()])))
        for values in self.people.values():
            values["mood"] = int(self.random.integers(3))
        self.load(afresh=happens[4])

    def load(self, afresh):
        """Neo4j takes a second or two to reuse an element id. So that a newcomer also gets one in
        the same night, most nodes that go are emptied and used again, and only some deleted."""
        going = [key for key, (_, one) in self.nodes.items() if afresh or one not in self.people]
        rows = "UNWIND $rows AS row MATCH (p) WHERE elementId(p) = "
        cypher(self.db, f"{rows} row MATCH (p)-[r]-() WITH DISTINCT r DELETE r", rows=going)
        cypher(self.db, f"{rows} row SET p = {{}} REMOVE p:{':'.join(KEYINGS)}", rows=going)
        self.nodes = {key: self.nodes[key] for key in self.nodes.keys() - set(going)}
        cypher(self.db, f"{rows} row DELETE p", rows=going[::4])
        self.spare += sorted(set(going) - set(going[::4]))
        placed = set(self.nodes.values())
        wanted = [(k, one) for k in KEYINGS for one in self.people if (k, one) not in placed]
        make = "UNWIND range(1, $n) AS i CREATE (p) RETURN elementId(p)"
        self.spare += [key for (key,) in cypher(self.db, make, n=len(wanted) - len(self.spare))]
        self.random.shuffle(self.spare)
        for holder in wanted:
            self.nodes[key := self.spare.pop()] = holder
            self.n_reused += self.holders.get(key, holder) != holder
            self.holders[key] = holder
        for label, (keys, _) in KEYINGS.items():
            at = {one: key for key, (own, one) in self.nodes.items() if own == label}
            values = [[at[one], {key: self.people[one].get(key) for key in keys}] for one in at]
            cypher(self.db, f"{rows} row[0] SET p:{label}, p += row[1]", rows=values)
            links = [[at[a], at[b]] for a, b in self.links if a in at and b in at and a != b]
            link = "MATCH (q) WHERE elementId(q) = row[1] MERGE (p)-[:KNOWS]->(q)"
            cypher(self.db, f"{rows} row[0] {link}", rows=links)


def test_fifty_nights_of_reloads_deletions_returns_renames_and_namesakes(db):
    cypher(db, "CREATE CONSTRAINT FOR (p:Constrained) REQUIRE p.email IS UNIQUE")
    town, notes, returns = Town(db, seed=26), Counter(), 0
    town.load(afresh=True)
    for label, (_, options) in KEYINGS.items():
        query = f"MATCH (a:{label})-[:KNOWS]->(b:{label}) RETURN a AS source, b AS target"
        db.pull(query, label, **options)
    db.analyze("Attached", kind="communities")
    cypher(db, "MATCH (g:OverlappingCommunity) SET g.watch = g.id")
    watched = count(db, "(g) WHERE g.watch IS NOT NULL")
    entities = "MATCH (e:NetworkEntity) RETURN elementId(e), e.network, e.overlace_node, e.person"
    for _ in range(NIGHTS):
        rows = cypher(db, entities)
        bare = [(key, *town.nodes[node]) for key, _, node, person in rows if person is None]
        write = "UNWIND $rows AS row MATCH (e) WHERE elementId(e) = row[0] SET e.person = row[2]"
        cypher(db, write, rows=bare)
        notes.update(row[1:] for row in bare)
        town.pass_a_day()
        returns += sum(len(db.refresh(label).restored) for label in KEYINGS)

        for _, label, node, person in cypher(db, entities):
            holder = town.nodes[node]
            assert person in (None, holder[1]), f"a note is on another person in {label}"
            assert person is not None or label not in SURE or holder not in notes
        kept = cypher(db, "MATCH (e:Overlace) WHERE e.person >= 0 RETURN e.network, e.person")
        assert Counter(kept) == notes
        assert count(db, "(g) WHERE g.watch IS NOT NULL") == watched
        assert count(db, "(:NetworkEntity {network: 'Attached'})-[:PULLED_FROM]->()") == count(
            db, "(p:Attached) WHERE p.overlace_Attached_brokerage >= 0"
        )
    assert town.n_reused > 1000
    assert returns > 50


def commonest(values):
    return values.mode()[0]


def test_a_dashboard_follows_the_classes_of_a_school_through_the_week(db):
    contacts = pd.read_csv(shared("data/graphs/school-days.csv.gz"))
    classes = pd.read_csv(shared("data/graphs/school-classes.csv")).to_numpy().tolist()
    cypher(db, "CREATE CONSTRAINT FOR (p:Pupil) REQUIRE p.id IS UNIQUE")
    cypher(db, "UNWIND $rows AS row CREATE (:Pupil {id: row[0], class: row[1]})", rows=classes)
    meet = """UNWIND $rows AS row MATCH (a:Pupil {id: row[0]}) MATCH (b:Pupil {id: row[1]})
        CREATE (a)-[:MET {n: row[2]}]->(b)"""
    query = "MATCH (a:Pupil)-[r:MET]->(b:Pupil) RETURN a AS source, b AS target, r.n AS weight"
    dashboard = """MATCH (p:Pupil)
        RETURN p.class, p.overlace_school_community_id, last(p.overlace_school_region_ids)"""
    days, n_named = [], 0
    for _, today in contacts.groupby("day"):
        cypher(db, "MATCH ()-[r:MET]->() DELETE r")
        cypher(db, meet, rows=today[["a", "b", "n"]].to_numpy().tolist())
        if days:
            db.refresh("school")
        else:
            db.analyze(ol.Pull(query, write_back=True), "school", kind="communities")
        unnamed = "MATCH (g:OverlappingCommunity) WHERE g.seen IS NULL"
        n_named += len(cypher(db, f"{unnamed} SET g.seen = 1, g.name = 'My ' + g.id RETURN 1"))
        days.append(pd.DataFrame(cypher(db, dashboard), columns=["class", "community", "region"]))
    assert count(db, "(g {seen: 1}) WHERE g.name STARTS WITH 'My '") == n_named
    found = db.result("school", "communities")
    regions = [level.group_ids[level.main_positions] for level in found.levels[: found.level]]
    written = dict(cypher(db, "MATCH (p:Pupil) RETURN p.id, p.overlace_school_region_ids"))
    assert [written[pupil] for pupil in found.ids] == np.transpose(regions).tolist()

    def stays(column):
        """For each day but the first and each class, whether its commonest id is yesterday's."""
        usual = [day.groupby("class")[column].agg(commonest) for day in days]
        return np.array(usual[1:]) == np.array(usual[:-1])

    # On a quiet day a class is several circles of friends, so what lasts is a region of one or two.
    assert stays("region").mean() >= 0.9
    assert all(day.groupby("class")["region"].agg(commonest).nunique() >= 3 for day in days)
    assert stays("community").mean() >= 0.7


def test_communities_keep_their_ids_when_a_hundredth_of_the_links_change():
    network = ol.read(shared("data/networks/Caltech36.edges.txt"))
    assert np.mean(kept_ids(network, rounds=5)) >= 0.95


def test_a_night_with_nothing_new_changes_no_measure_on_any_level():
    links = ol.read(shared("data/networks/ca-CondMat.txt.gz")).links()
    changed = ol.read(links.sample(frac=0.99, random_state=0))
    found = ol.communities(changed, start=ol.communities(ol.read(links)))
    again = ol.communities(changed, start=found)
    for before, after in zip(found.levels, again.levels, strict=True):
        pd.testing.assert_frame_equal(before.to_frame(), after.to_frame())
