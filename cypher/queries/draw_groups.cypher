// What do this entity's affiliations look like?
{{ entity(needs="groups") }}
MATCH (e)-[:IN_AFFILIATION]->(g) WHERE g.run IN n.runs
MATCH path = (x)-[:IN_AFFILIATION]->(g)
RETURN path
ORDER BY g.size DESC, g.id, x <> e, x.id LIMIT toInteger($limit)
