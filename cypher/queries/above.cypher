// Who is above this entity, being in all of its affiliations and in more?
{{ entity("AT_CONCEPT", "own", needs="affiliations") }}
MATCH (own)<-[:DOMINATES*]-(c)
WITH DISTINCT own, c
MATCH (x)-[:AT_CONCEPT]->(c)
RETURN x.id AS id, x.name AS name, c.intent_size AS affiliations, EXISTS { (c)-[:DOMINATES]->(own) } AS nearest
ORDER BY affiliations, CASE WHEN id =~ '[0-9]+' THEN size(id) END, id LIMIT toInteger($limit)
