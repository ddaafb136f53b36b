// Who leads this affiliation, or is the most linked in this community?
// The most linked has most link weight inside. An affiliation's leader has nobody above it.
// Tied leaders are in the same groups, and those who share the lead are not.
{{ group(["OverlappingCommunity", "AffiliationGroup", "LevelGroup"], needs="groups|communities") }}
RETURN g.id AS id, g.name AS name, g.size AS size, g.lead AS lead, g.lead IN ['tied', 'shared'] AS contested, {{ leading() }} AS leaders
