// Who is in exactly the same affiliations as this entity?
{{ entity(needs="affiliations") }}
MATCH (e)-[:AT_CONCEPT]->(c)<-[:AT_CONCEPT]-(x) WHERE c.run IN n.runs AND c.intent_size > 0
RETURN x.id AS id, x.name AS name, c.intent_size AS affiliations
ORDER BY id LIMIT toInteger($limit)
