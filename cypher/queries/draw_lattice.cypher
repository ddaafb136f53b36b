// What does the lattice look like below this group?
// The concept that has no entity is left out.
// needs: affiliations
// $network: a stored network's name
// $group: a group's id or name
// $limit = null: the most rows to give
MATCH (n:OverlaceNetwork {name: $network})
MATCH (g:AffiliationGroup) WHERE (g.id = $group OR g.name = $group) AND g.run IN n.runs
WITH n, g ORDER BY g.id = $group DESC, g.id LIMIT 1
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
