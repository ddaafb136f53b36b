"""Stored networks of each source and kind of lattice, with their answers worked out from sets."""

from collections import Counter
from dataclasses import dataclass, replace
from functools import cached_property

import numpy as np
import pandas as pd

import overlace as ol
from tests.servers import cypher
from tests.support import random_network, two_mode

# What a write that was killed leaves: groups and concepts of another run on the same entities,
# and entities of another run with the same ids and names.
LEFTOVERS = """
MATCH (e:NetworkEntity)
CREATE (twin:Overlace:NetworkEntity) SET twin = properties(e), twin.run = 'killed'
WITH e.network AS network, collect(e) + collect(twin) AS entities
CREATE (g:Overlace:AffiliationGroup {id: 'g', name: 'g', size: 99, conductance: 0.0}),
  (c:Overlace:FormalConcept {id: 'c', name: 'c', extent_size: 99, intent_size: 9}),
  (d:Overlace:FormalConcept {id: 'd', name: 'd', extent_size: 99, intent_size: 9}),
  (g)-[:DEFINES]->(c)-[:DOMINATES]->(d)
FOREACH (x IN [g, c, d] | SET x.run = 'killed', x.network = network)
FOREACH (e IN entities | CREATE
  (d)<-[:AT_CONCEPT {affiliations: 9}]-(e)-[:IN_AFFILIATION {leads: true}]->(g),
  (e)-[:AT_CONCEPT {affiliations: 9, bridge_score: 99.0}]->(c))
WITH network, c
MATCH (real:AffiliationGroup {network: network}) WHERE real.run <> 'killed'
CREATE (:Overlace:AffiliationGroup {id: real.id, name: real.name, size: 99, run: 'killed'})
  -[:DEFINES]->(c)
"""
SOURCES = ("loaded", "pulled", "two-mode")
NAMES = [f"{source} {kind}" for source in SOURCES for kind in ("full", "labelled")]


@dataclass
class Case:
    """A stored network, with the same analysis in memory as plain sets."""

    db: ol.Database
    name: str
    groups: ol.TwoModeNetwork
    lattice: ol.Lattice
    team: dict

    def ask(self, query, *columns, **parameters):
        table = self.db.query(query, network=self.name, **parameters).astype(object)
        table = table.where(table.notna(), None)
        return table[list(columns) or list(table)].to_numpy().tolist()

    @cached_property
    def members(self):
        return dict(self.groups.to_frame().set_index("id")["members"].map(set))

    @cached_property
    def groups_of(self):
        ids = self.groups.ids.tolist()
        return {e: {g for g, members in self.members.items() if e in members} for e in ids}

    @cached_property
    def entity_name(self):
        return dict(zip(self.groups.ids.tolist(), self.groups.names, strict=True))

    @cached_property
    def group_name(self):
        return dict(zip(self.groups.group_ids.tolist(), self.groups.group_names, strict=True))

    @cached_property
    def conductance(self):
        table = self.groups.to_frame().set_index("id")
        return dict(table["conductance"]) if "conductance" in table else {}

    def names(self, entities):
        return sorted(self.entity_name[e] for e in entities)

    def group_names(self, groups):
        return sorted(self.group_name[g] for g in groups)

    def largest_first(self, groups):
        return sorted(groups, key=lambda g: (-len(self.members[g]), self.conductance.get(g, 0), g))

    def dominates(self, x, y):
        return set() < self.groups_of[y] < self.groups_of[x]

    @cached_property
    def some_entities(self):
        """Those in most and in fewest groups, one with an equal, and one between others."""
        ranked = sorted(self.groups_of, key=lambda e: len(self.groups_of[e]))
        roles = Counter(frozenset(groups) for groups in self.groups_of.values())
        equal = next(e for e in ranked[::-1] if roles[frozenset(self.groups_of[e])] > 1)
        middle = max(
            ranked, key=lambda e: min(len(self.groups.above(e)), len(self.groups.below(e)))
        )
        return [ranked[-1], ranked[0], equal, middle]

    @cached_property
    def some_groups(self):
        ranked = self.largest_first(self.members)
        return [ranked[0], ranked[len(ranked) // 2], ranked[-1]]


def societies():
    """Integer ids, an empty group, two equal groups, two equal entities, and two in no group."""
    table = np.random.default_rng(5).random((9, 22)) < 0.3
    groups = {10 + g: np.flatnonzero(row).tolist() for g, row in enumerate(table)}
    groups = {g: members + [22] * (3 in members) for g, members in groups.items()}
    return two_mode({**groups, 20: groups[10], 21: []}, ids=[30, 31])


def stored_cases(db, karate):
    pairs = [*random_network(3, 26, 0.17).links().to_numpy()[:, :2].astype(int).tolist()]
    pairs += [[0, 40], [0, 41], [40, 41], [50, 51]]
    people = sorted({end for pair in pairs for end in pair})
    teams = {"pulled": {p: "xyz"[p % 3] for p in people if p % 5}}
    cypher(
        db,
        "UNWIND $people AS p "
        "CREATE (:Person {number: p, called: 'P' + (p * 7 % 100), team: $teams[toString(p)]})",
        people=people,
        teams={str(p): team for p, team in teams["pulled"].items()},
    )
    cypher(
        db,
        "UNWIND $pairs AS pair MATCH (a:Person {number: pair[0]}), (b:Person {number: pair[1]}) "
        "CREATE (a)-[:KNOWS]->(b)",
        pairs=pairs,
    )
    given = {"loaded": karate, "two-mode": societies()}
    for source, network in given.items():
        teams[source] = {e: "xy"[i % 2] for i, e in enumerate(network.ids.tolist()) if i % 7}
        attributes = network.attributes.assign(team=pd.Series(teams[source]))
        given[source] = replace(network, attributes=attributes)
    found = {}
    for name in NAMES:
        source, kind = name.split()
        if source == "pulled":
            query = "MATCH (a:Person)-[:KNOWS]->(b) RETURN a AS source, b AS target"
            db.pull(query, name, key="number", label="called")
            result = db.analyze(name, lattice=kind).result
        else:
            result = db.analyze(given[source], name, lattice=kind).result
        found[name] = Case(db, name, result.groups, result.lattice, teams[source])
    # To compare with: other groups, an entity fewer, and ids as text in place of integers.
    changed = ol.read([(str(a), str(b)) for a, b in [*pairs[4:-1], [1, 41]]])
    result = db.analyze(changed, "changed").result
    found["changed"] = Case(db, "changed", result.groups, result.lattice, {})
    cypher(db, LEFTOVERS)
    return found
