// What do this entity's affiliations look like?
{{ entity("IN_AFFILIATION", needs="groups") }}
MATCH path = (x)-[:IN_AFFILIATION]->(g)
RETURN path
ORDER BY g.size DESC, g.id, x <> e, x.id LIMIT toInteger($limit)
