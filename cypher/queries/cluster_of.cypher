// Who is in the same cluster as this entity?
// needs: clusters
// $network: a stored network's name
// $entity: an entity's id or name
// $limit = null: the most rows to give
MATCH (n:OverlaceNetwork {name: $network})
MATCH (e:NetworkEntity) WHERE (e.id = $entity OR e.name = $entity) AND e.run IN n.runs
WITH n, e ORDER BY e.id = $entity DESC, e.id LIMIT 1
MATCH (e)-[:IN_CLUSTER]->(c:DependenceCluster) WHERE c.run IN n.runs
MATCH (member:NetworkEntity)-[:IN_CLUSTER]->(c)
RETURN member.id AS id, member.name AS name, c.cluster AS cluster, c.name AS cluster_name
ORDER BY id LIMIT toInteger($limit)
