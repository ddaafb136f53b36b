"""The labels and relationship types that the store uses, with the keys that Overlace puts on them.

`cypher/schema.cypher` has their indexes.
"""

from collections.abc import Iterator
from itertools import product
from typing import NamedTuple

FORMAT = 3
NETWORK = "network"  # the kind of the part that holds the network itself
CHANGES = "changes"  # in format 2, the kind of the part that held the last write's events

ENTITY = "NetworkEntity"
GROUP = "AffiliationGroup"
CONCEPT = "FormalConcept"
COMMUNITY = "OverlappingCommunity"
LEVEL_GROUP = "LevelGroup"  # a group of a level above or below the communities
THING = "SharedThing"
CLUSTER = "DependenceCluster"
GRAPHLET = "Graphlet"
TIMELINE_GROUP = "TimelineGroup"
# Events and archived nodes belong to a network, but to none of its runs.
CHANGE = "OverlaceChange"
ARCHIVE = "OverlaceArchive"  # holds the annotations of a node that has no successor
ARCHIVED_LINK = "ARCHIVED_LINK"  # holds those of a relationship that is gone
ARCHIVED_BECAME = "ARCHIVED_BECAME"  # from an archived group to those that took its members
PULLED_FROM = "PULLED_FROM"  # from an entity or a given group to the user's own node
ORPHAN = "OverlaceOrphan"  # a node that was annotated while it was being deleted
# On a pulled network's node, by label: which property of the user's nodes identifies them.
KEY_PROPERTIES = {ENTITY: "node_key", GROUP: "group_node_key"}


class NodeType(NamedTuple):
    """What the nodes of one label hold, and how they relate to entities."""

    keys: tuple[str, ...] = ()  # besides `id`, `name` and the user's attributes
    members: str | None = None  # the type that leads from entities to these nodes
    parents: str | None = None  # the type that leads to the nodes that contain these
    is_group: bool = False  # whether `members` gives all of a node's entities
    definers: str | None = None  # the type that leads from groups with just a node's entities
    has_lasting_ids: bool = False  # whether a node's successor is given its id


class RelationshipType(NamedTuple):
    start: str
    end: str
    keys: tuple[str, ...] = ()  # besides the user's attributes
    other_labels: tuple[str, ...] = ()  # which either end may have instead

    def ends(self) -> Iterator[tuple[str, str]]:
        """Each pair of labels that the type may join."""
        return product([self.start, *self.other_labels], [self.end, *self.other_labels])


_MEASURES = ("conductance", "links_inside", "links_out", "proven", "preference")
_OF_BRIDGES = ("brokerage", "first", "second", "first_links", "second_links", "share")
_REASONS = ("reasons", "reason_members", "reason_expected")
_OF_LEVELS = ("size", "lead", "density", "evidence", "rank", "level", "inside", *_REASONS)
NODES = {
    ENTITY: NodeType(),
    GROUP: NodeType(("size", "lead", "given", *_MEASURES), "IN_AFFILIATION", is_group=True),
    CONCEPT: NodeType(
        ("level", "extent_size", "intent_size"), "AT_CONCEPT", "SUBCONCEPT_OF", definers="DEFINES"
    ),
    THING: NodeType(("label", "size"), "HAS_THING"),
    COMMUNITY: NodeType(_OF_LEVELS, "IN_COMMUNITY", is_group=True, has_lasting_ids=True),
    LEVEL_GROUP: NodeType(_OF_LEVELS, "IN_LEVEL_GROUP", is_group=True, has_lasting_ids=True),
    CLUSTER: NodeType(
        ("cluster", "size", "leaf", "depth", "gain", *_REASONS),
        "IN_CLUSTER",
        "SUBCLUSTER_OF",
        is_group=True,
        has_lasting_ids=True,
    ),
    GRAPHLET: NodeType(
        ("size", "weight", "mass", "rank", "position"), "IN_GRAPHLET", is_group=True
    ),
    TIMELINE_GROUP: NodeType(
        ("line", "period", "number", "start", "end", "size"), "IN_TIMELINE_GROUP"
    ),
    CHANGE: NodeType(
        (
            *("date", "kind", "event", "watched", "before", "after", "joined", "left"),
            *("before_name", "after_name", "joined_names", "left_names", "n_joined", "n_left"),
            *("by", "before_score", "after_score"),
        )
    ),
    ARCHIVE: NodeType(
        tuple(f"overlace_{key}" for key in ("label", "date", "reason", "members", "identity"))
    ),
}
RELATIONSHIPS = {
    "LINKED": RelationshipType(ENTITY, ENTITY),
    "IN_AFFILIATION": RelationshipType(ENTITY, GROUP, ("leads",)),
    "AT_CONCEPT": RelationshipType(ENTITY, CONCEPT, ("affiliations", "bridge_score")),
    "DEFINES": RelationshipType(GROUP, CONCEPT),
    "SUBCONCEPT_OF": RelationshipType(CONCEPT, CONCEPT),
    "DOMINATES": RelationshipType(CONCEPT, CONCEPT),
    "HAS_THING": RelationshipType(ENTITY, THING),
    "IN_COMMUNITY": RelationshipType(ENTITY, COMMUNITY, ("leads", "links")),
    "MAIN_COMMUNITY": RelationshipType(ENTITY, COMMUNITY, ("bridge_score", *_OF_BRIDGES)),
    "IN_LEVEL_GROUP": RelationshipType(ENTITY, LEVEL_GROUP, ("leads", "links")),
    "MAINLY_IN": RelationshipType(COMMUNITY, LEVEL_GROUP),
    "PART_OF": RelationshipType(LEVEL_GROUP, LEVEL_GROUP, ("share",), (COMMUNITY,)),
    "IN_CLUSTER": RelationshipType(ENTITY, CLUSTER),
    "SUBCLUSTER_OF": RelationshipType(CLUSTER, CLUSTER),
    "DEPENDENCE": RelationshipType(ENTITY, ENTITY, ("score",)),
    "IN_GRAPHLET": RelationshipType(ENTITY, GRAPHLET),
    "IN_TIMELINE_GROUP": RelationshipType(ENTITY, TIMELINE_GROUP),
    "BECAME": RelationshipType(TIMELINE_GROUP, TIMELINE_GROUP, ("event",)),
}
LABELS = (*NODES, "OverlaceNetwork", "OverlaceAnalysis", "OverlaceWrite")

# Continues a query with each node `n` of the runs in `$runs`.
NODES_OF_RUNS = "CALL () {{ {} }}".format(
    " UNION ALL ".join(f"MATCH (n:{label}) WHERE n.run IN $runs RETURN n" for label in NODES)
)
