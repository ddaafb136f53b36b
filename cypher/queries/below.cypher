// Who is below this entity, being in some of its affiliations and in no other?
{{ entity("AT_CONCEPT", "own", needs="affiliations") }}
MATCH (own)-[:DOMINATES*]->(c)
WITH DISTINCT own, c
MATCH (x)-[:AT_CONCEPT]->(c)
RETURN x.id AS id, x.name AS name, c.intent_size AS affiliations, EXISTS { (own)-[:DOMINATES]->(c) } AS nearest
ORDER BY affiliations DESC, CASE WHEN id =~ '[0-9]+' THEN size(id) END, id LIMIT toInteger($limit)
