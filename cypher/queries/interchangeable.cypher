// Who is interchangeable, being in exactly the same affiliations?
{{ every("c", "FormalConcept", needs="affiliations") }} AND c.intent_size > 0
WITH c, COUNT { ()-[:AT_CONCEPT]->(c) } AS size WHERE size > 1
WITH c, size ORDER BY size DESC, c.intent_size DESC, c.id LIMIT toInteger($limit)
RETURN c.id AS concept, size, c.intent_size AS affiliations,
  {{ names("AT_CONCEPT", "c") }} AS entities
