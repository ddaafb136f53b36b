// Who is in exactly the same groups as this entity?
// needs: affiliations
// $network: a stored network's name
// $entity: an entity's id or name
// $limit = null: the most rows to give
MATCH (n:OverlaceNetwork {name: $network})
MATCH (e:NetworkEntity) WHERE (e.id = $entity OR e.name = $entity) AND e.run IN n.runs
WITH n, e ORDER BY e.id = $entity DESC, e.id LIMIT 1
MATCH (e)-[:AT_CONCEPT]->(c)<-[:AT_CONCEPT]-(x) WHERE c.run IN n.runs AND c.intent_size > 0
RETURN x.id AS id, x.name AS name, c.intent_size AS affiliations
ORDER BY id LIMIT toInteger($limit)
