// The indexes and constraints. Overlace creates any that is missing before it writes.
// Constraints go only on labels that start with Overlace, so none can refuse a user's write.

CREATE CONSTRAINT overlace_network_name IF NOT EXISTS FOR (n:OverlaceNetwork) REQUIRE n.name IS UNIQUE;
CREATE CONSTRAINT overlace_lock_name IF NOT EXISTS FOR (n:OverlaceLock) REQUIRE n.name IS UNIQUE;

// A run's nodes, to read or delete them without touching other networks.
CREATE INDEX overlace_entity_run IF NOT EXISTS FOR (n:NetworkEntity) ON (n.run);
CREATE INDEX overlace_group_run IF NOT EXISTS FOR (n:AffiliationGroup) ON (n.run);
CREATE INDEX overlace_concept_run IF NOT EXISTS FOR (n:FormalConcept) ON (n.run);
CREATE INDEX overlace_community_run IF NOT EXISTS FOR (n:OverlappingCommunity) ON (n.run);
CREATE INDEX overlace_level_group_run IF NOT EXISTS FOR (n:LevelGroup) ON (n.run);
CREATE INDEX overlace_thing_run IF NOT EXISTS FOR (n:SharedThing) ON (n.run);
CREATE INDEX overlace_cluster_run IF NOT EXISTS FOR (n:DependenceCluster) ON (n.run);
CREATE INDEX overlace_graphlet_run IF NOT EXISTS FOR (n:Graphlet) ON (n.run);
CREATE INDEX overlace_timeline_run IF NOT EXISTS FOR (n:TimelineGroup) ON (n.run);

// A network's history and archive, which belong to no run.
CREATE INDEX overlace_change_network IF NOT EXISTS FOR (n:OverlaceChange) ON (n.network);
CREATE INDEX overlace_archive_network IF NOT EXISTS FOR (n:OverlaceArchive) ON (n.network);

// Where a question about one entity or group starts.
CREATE INDEX overlace_entity_id IF NOT EXISTS FOR (n:NetworkEntity) ON (n.id);
CREATE INDEX overlace_entity_name IF NOT EXISTS FOR (n:NetworkEntity) ON (n.name);
CREATE INDEX overlace_group_id IF NOT EXISTS FOR (n:AffiliationGroup) ON (n.id);
CREATE INDEX overlace_group_name IF NOT EXISTS FOR (n:AffiliationGroup) ON (n.name);
CREATE INDEX overlace_community_id IF NOT EXISTS FOR (n:OverlappingCommunity) ON (n.id);
CREATE INDEX overlace_community_name IF NOT EXISTS FOR (n:OverlappingCommunity) ON (n.name);
CREATE INDEX overlace_level_group_id IF NOT EXISTS FOR (n:LevelGroup) ON (n.id);
CREATE INDEX overlace_level_group_name IF NOT EXISTS FOR (n:LevelGroup) ON (n.name);
CREATE INDEX overlace_cluster_id IF NOT EXISTS FOR (n:DependenceCluster) ON (n.id);
CREATE INDEX overlace_cluster_name IF NOT EXISTS FOR (n:DependenceCluster) ON (n.name);
CREATE INDEX overlace_graphlet_id IF NOT EXISTS FOR (n:Graphlet) ON (n.id);
CREATE INDEX overlace_graphlet_name IF NOT EXISTS FOR (n:Graphlet) ON (n.name);
CREATE INDEX overlace_timeline_id IF NOT EXISTS FOR (n:TimelineGroup) ON (n.id);
CREATE INDEX overlace_timeline_name IF NOT EXISTS FOR (n:TimelineGroup) ON (n.name);
