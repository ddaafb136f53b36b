// Who shares most groups with this entity?
// needs: groups
// $network: a stored network's name
// $entity: an entity's id or name
// $limit = null: the most rows to give
MATCH (n:OverlaceNetwork {name: $network})
MATCH (e:NetworkEntity) WHERE (e.id = $entity OR e.name = $entity) AND e.run IN n.runs
WITH n, e ORDER BY e.id = $entity DESC, e.id LIMIT 1
MATCH (e)-[:IN_AFFILIATION]->(g)<-[:IN_AFFILIATION]-(x) WHERE g.run IN n.runs
WITH x, count(*) AS shared_groups
RETURN x.id AS id, x.name AS name, shared_groups
ORDER BY shared_groups DESC, id LIMIT toInteger($limit)
