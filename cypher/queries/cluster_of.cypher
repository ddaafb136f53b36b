// Who is in the same cluster as this entity?
{{ entity("IN_CLUSTER", "c", needs="clusters") }}
MATCH (member:NetworkEntity)-[:IN_CLUSTER]->(c)
RETURN member.id AS id, member.name AS name, c.cluster AS cluster, c.name AS cluster_name
ORDER BY id LIMIT toInteger($limit)
