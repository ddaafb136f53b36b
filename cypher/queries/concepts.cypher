// Which concepts are stored, largest first?
// $min_support = 0: the fewest entities that a concept may have
{{ every("c", "FormalConcept", needs="affiliations") }} AND c.extent_size >= $min_support
RETURN c.id AS id, c.name AS name, c.level AS level, c.extent_size AS extent_size, c.intent_size AS intent_size
ORDER BY extent_size DESC, id LIMIT toInteger($limit)
