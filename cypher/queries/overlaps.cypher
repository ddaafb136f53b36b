// Which groups overlap this one, and in whom?
// Similarity is the number of members in both, over the number in either.
// needs: groups
// $network: a stored network's name
// $group: a group's id or name
// $limit = null: the most rows to give
MATCH (n:OverlaceNetwork {name: $network})
MATCH (g:AffiliationGroup) WHERE (g.id = $group OR g.name = $group) AND g.run IN n.runs
WITH n, g ORDER BY g.id = $group DESC, g.id LIMIT 1
MATCH (g)<-[:IN_AFFILIATION]-(e)-[:IN_AFFILIATION]->(h) WHERE h.run = g.run
WITH g, h, e ORDER BY e.name
WITH g, h, collect(e.name) AS shared
RETURN h.id AS id, h.name AS name, h.size AS size,
  toFloat(size(shared)) / (g.size + h.size - size(shared)) AS similarity, shared
ORDER BY similarity DESC, id LIMIT toInteger($limit)
