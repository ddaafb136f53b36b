// Where is this entity, from the top level down?
// An entity that is in no community has its nearest one, with member false.
{{ entity(needs="communities") }}
CALL (n, e) {
  MATCH (e)-[:IN_COMMUNITY|IN_LEVEL_GROUP]->(g) WHERE g.run IN n.runs RETURN g, true AS member
  UNION
  MATCH (e)-[:MAIN_COMMUNITY]->(g) WHERE g.run IN n.runs RETURN g, EXISTS { (e)-[:IN_COMMUNITY]->(g) } AS member
  UNION
  MATCH (e)-[:MAIN_COMMUNITY]->()-[:MAINLY_IN]->(g) WHERE g.run IN n.runs AND {{ inherits() }} RETURN g, true AS member
}
RETURN coalesce(g.level, 0) AS level, g.id AS id, g.name AS name, g.size AS size, member
ORDER BY level, NOT EXISTS { (e)-[:MAIN_COMMUNITY]->(g) }, g.rank, id
