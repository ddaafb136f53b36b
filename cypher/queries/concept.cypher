// What are this concept's full extent and intent?
// A concept has the entities of all concepts below it, and the groups of all above it.
// $concept: a concept's id or name
{{ network(needs="affiliations") }}
MATCH (c:FormalConcept) USING INDEX c:FormalConcept(run) WHERE (c.id = $concept OR c.name = $concept) AND c.run IN n.runs
WITH n, c ORDER BY c.id = $concept DESC, c.id LIMIT 1
RETURN c.id AS id, c.name AS name, c.extent_size AS extent_size, c.intent_size AS intent_size,
  COLLECT {
    MATCH (c)<-[:SUBCONCEPT_OF*0..]-(lower)
    WITH DISTINCT lower
    MATCH (e)-[:AT_CONCEPT]->(lower)
    RETURN e.name ORDER BY e.name
  } AS extent,
  COLLECT {
    MATCH (c)-[:SUBCONCEPT_OF*0..]->(upper)
    WITH DISTINCT upper
    MATCH (g)-[:DEFINES]->(upper)
    RETURN g.name ORDER BY g.name
  } AS intent
