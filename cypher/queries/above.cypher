// Who is above this entity, being in all of its groups and in more?
// needs: affiliations
// $network: a stored network's name
// $entity: an entity's id or name
// $limit = null: the most rows to give
MATCH (n:OverlaceNetwork {name: $network})
MATCH (e:NetworkEntity) WHERE (e.id = $entity OR e.name = $entity) AND e.run IN n.runs
WITH n, e ORDER BY e.id = $entity DESC, e.id LIMIT 1
MATCH (e)-[:AT_CONCEPT]->(own) WHERE own.run IN n.runs
MATCH (own)<-[:DOMINATES*]-(c)
WITH DISTINCT own, c
MATCH (x)-[:AT_CONCEPT]->(c)
RETURN x.id AS id, x.name AS name, c.intent_size AS affiliations, EXISTS { (c)-[:DOMINATES]->(own) } AS nearest
ORDER BY affiliations, CASE WHEN id =~ '[0-9]+' THEN size(id) END, id LIMIT toInteger($limit)
