// Which communities are there, strongest first?
// Density is the share of the members' pairs that are linked. Evidence is how much harder the links would be to describe without it.
// needs: communities
{{ network() }}
MATCH (g:OverlappingCommunity) WHERE g.run IN n.runs
WITH g ORDER BY g.rank LIMIT toInteger($limit)
RETURN g.rank AS rank, g.id AS id, g.name AS name, g.size AS size, g.density AS density, g.evidence AS evidence,
  COLLECT { MATCH (e:NetworkEntity)-[:IN_COMMUNITY {leads: true}]->(g) RETURN e.name ORDER BY e.name } AS leaders,
  COLLECT { MATCH (e:NetworkEntity)-[:IN_COMMUNITY]->(g) RETURN e.name ORDER BY e.name } AS members
