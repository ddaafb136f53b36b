// What do this entity's groups look like?
// needs: groups
// $network: a stored network's name
// $entity: an entity's id or name
// $limit = null: the most rows to give
MATCH (n:OverlaceNetwork {name: $network})
MATCH (e:NetworkEntity) WHERE (e.id = $entity OR e.name = $entity) AND e.run IN n.runs
WITH n, e ORDER BY e.id = $entity DESC, e.id LIMIT 1
MATCH (e)-[:IN_AFFILIATION]->(g) WHERE g.run IN n.runs
MATCH path = (x)-[:IN_AFFILIATION]->(g)
RETURN path
ORDER BY g.size DESC, g.id, x <> e, x.id LIMIT toInteger($limit)
