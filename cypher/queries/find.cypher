// Whose name holds this text?
// $text: part of a name, in upper or lower case
{{ network() }}
MATCH (e:NetworkEntity) USING INDEX e:NetworkEntity(run) WHERE e.run IN n.runs AND toLower(e.name) CONTAINS toLower(toString($text))
RETURN e.id AS id, e.name AS name
ORDER BY name, id LIMIT toInteger($limit)
