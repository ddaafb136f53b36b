// Who leads this group, and is that contested?
// A community's leader has most link weight inside it. In other groups a leader has nobody above it.
// Tied leaders are in the same groups, and those who share the lead are not.
{{ group(["OverlappingCommunity", "AffiliationGroup", "LevelGroup"], needs="groups|communities") }}
RETURN g.id AS id, g.name AS name, g.size AS size, g.lead AS lead, g.lead IN ['tied', 'shared'] AS contested,
  COLLECT { MATCH (e)-[:IN_AFFILIATION|IN_COMMUNITY|IN_LEVEL_GROUP {leads: true}]->(g) RETURN e.name ORDER BY e.name } AS leaders
