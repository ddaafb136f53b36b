// What does the hierarchy above and below this entity look like?
// Each concept stands for the entities that it is named after.
{{ entity("AT_CONCEPT", "own", needs="affiliations") }}
CALL (e, own) {
  MATCH path = (e)-[:AT_CONCEPT]->(own)
  RETURN path, 0 AS distance
  UNION ALL
  MATCH (own)<-[:DOMINATES*0..]-(c)
  WITH DISTINCT own, c
  MATCH path = (upper)-[:DOMINATES]->(c)
  RETURN path, upper.intent_size - own.intent_size AS distance
  UNION ALL
  MATCH (own)-[:DOMINATES*0..]->(c)
  WITH DISTINCT own, c
  MATCH path = (c)-[:DOMINATES]->(lower)
  RETURN path, own.intent_size - lower.intent_size AS distance
}
RETURN path
ORDER BY distance, [c IN nodes(path) | c.id] LIMIT toInteger($limit)
