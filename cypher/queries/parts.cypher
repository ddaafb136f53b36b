// Which parts does this group have, one level down?
// share is how much of the part lies in this group.
{{ nested_group() }}
MATCH (part)-[step:PART_OF|SUBCLUSTER_OF]->(g)
RETURN part.id AS id, part.name AS name, part.size AS size, coalesce(step.share, 1.0) AS share, part.inside AS inside,
  COUNT { ()-[:PART_OF|SUBCLUSTER_OF]->(part) } AS parts
ORDER BY size DESC, id LIMIT toInteger($limit)
