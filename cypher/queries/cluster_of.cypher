// Who is in the same cluster as this entity?
// needs: clusters
// $network: a stored network's name
// $entity: an entity's id or name
// $limit = 1000000000: the most rows to give
MATCH (n:OverlaceNetwork {name: $network})
MATCH (e:NetworkEntity) WHERE (e.id = $entity OR e.name = $entity) AND e.run IN n.runs
MATCH (e)-[:IN_CLUSTER]->(c:DependenceCluster) WHERE c.run IN n.runs
WITH DISTINCT c
MATCH (member:NetworkEntity)-[:IN_CLUSTER]->(c)
RETURN member.id AS id, member.name AS name, c.cluster AS cluster, c.name AS cluster_name
ORDER BY cluster, id LIMIT $limit
