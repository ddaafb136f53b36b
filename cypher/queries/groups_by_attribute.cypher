// How alike are each group's members in an attribute?
// The share is among the members that have a value.
// needs: groups
// $network: a stored network's name
// $attribute: a property of the entities, or of the nodes that they were pulled from
// $limit = null: the most rows to give
MATCH (n:OverlaceNetwork {name: $network})
MATCH (g:AffiliationGroup) USING INDEX g:AffiliationGroup(run) WHERE g.run IN n.runs
WITH g ORDER BY g.size DESC, g.conductance, g.id LIMIT toInteger($limit)
CALL (g) {
  MATCH (e:NetworkEntity)-[:IN_AFFILIATION]->(g)
  WITH coalesce(e[$attribute], [(e)-[:PULLED_FROM]->(own) | own[$attribute]][0]) AS value
  WITH value, count(*) AS members ORDER BY members DESC, value WHERE value IS NOT NULL
  RETURN collect(value) AS values, collect(members) AS members_with_each, sum(members) AS known
}
RETURN g.id AS id, g.name AS name, g.size AS size, values[0] AS commonest,
  toFloat(members_with_each[0]) / nullIf(known, 0) AS share, values, members_with_each
ORDER BY size DESC, g.conductance, id
