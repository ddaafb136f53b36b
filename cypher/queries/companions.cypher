// Who shares most affiliations with this entity?
{{ entity(needs="groups") }}
MATCH (e)-[:IN_AFFILIATION]->(g)<-[:IN_AFFILIATION]-(x) WHERE g.run IN n.runs
WITH x, count(*) AS shared_groups
RETURN x.id AS id, x.name AS name, shared_groups
ORDER BY shared_groups DESC, id LIMIT toInteger($limit)
