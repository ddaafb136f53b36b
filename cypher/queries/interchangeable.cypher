// Who is interchangeable, being in exactly the same affiliations?
{{ network(needs="affiliations") }}
MATCH (c:FormalConcept) USING INDEX c:FormalConcept(run) WHERE c.run IN n.runs AND c.intent_size > 0
WITH c, COUNT { ()-[:AT_CONCEPT]->(c) } AS size WHERE size > 1
WITH c, size ORDER BY size DESC, c.intent_size DESC, c.id LIMIT toInteger($limit)
RETURN c.id AS concept, size, c.intent_size AS affiliations,
  COLLECT { MATCH (e:NetworkEntity)-[:AT_CONCEPT]->(c) RETURN e.name ORDER BY e.name } AS entities
