// Whose name holds this text?
// $network: a stored network's name
// $text: part of a name, in upper or lower case
// $limit = null: the most rows to give
MATCH (n:OverlaceNetwork {name: $network})
MATCH (e:NetworkEntity) USING INDEX e:NetworkEntity(run) WHERE e.run IN n.runs AND toLower(e.name) CONTAINS toLower(toString($text))
RETURN e.id AS id, e.name AS name
ORDER BY name, id LIMIT toInteger($limit)
