// In which groups is this node of your own graph?
// needs: ties groups
// $network: a stored network's name
// $property: a property of your node
// $value: its value
// $limit = null: the most rows to give
MATCH (n:OverlaceNetwork {name: $network})
MATCH (e:NetworkEntity)-[:PULLED_FROM]->(own) USING INDEX e:NetworkEntity(run)
WHERE e.run IN n.runs AND toStringOrNull(own[$property]) = toString($value)
MATCH path = (own)<-[:PULLED_FROM]-(e)-[m:IN_AFFILIATION]->(g) WHERE g.run IN n.runs
RETURN e.name AS entity, g.id AS id, g.name AS name, g.size AS size, m.leads AS leads, path
ORDER BY e.id, size DESC, id LIMIT toInteger($limit)
