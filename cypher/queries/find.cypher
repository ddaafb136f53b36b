// Whose name holds this text?
// $text: part of a name, in upper or lower case
{{ every("e", "NetworkEntity") }} AND toLower(e.name) CONTAINS toLower(toString($text))
RETURN e.id AS id, e.name AS name
ORDER BY name, id LIMIT toInteger($limit)
