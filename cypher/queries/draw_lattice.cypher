// What does the lattice look like below this affiliation?
// The concept that has no entity is left out.
{{ network(needs="affiliations") }}
{{ named("g", "AffiliationGroup", "group") }}
MATCH (g)-[:DEFINES]->(top) WHERE top.run IN n.runs
CALL (g, top) {
  MATCH path = (g)-[:DEFINES]->(top)
  RETURN path, top AS lower
  UNION ALL
  MATCH (top)<-[:SUBCONCEPT_OF*0..]-(upper)
  WITH DISTINCT upper
  MATCH path = (lower)-[:SUBCONCEPT_OF]->(upper) WHERE lower.extent_size > 0
  RETURN path, lower
}
RETURN path
ORDER BY lower.extent_size DESC, [c IN nodes(path) | c.id] LIMIT toInteger($limit)
