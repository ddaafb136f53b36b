// Who is in the same cluster as this entity?
{{ entity(needs="clusters") }}
MATCH (e)-[:IN_CLUSTER]->(c:DependenceCluster) WHERE c.run IN n.runs
MATCH (member:NetworkEntity)-[:IN_CLUSTER]->(c)
RETURN member.id AS id, member.name AS name, c.cluster AS cluster, c.name AS cluster_name
ORDER BY id LIMIT toInteger($limit)
