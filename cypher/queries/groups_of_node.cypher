// In which groups is this node of your own graph?
// $property: a property of your node
// $value: its value
{{ every("e", "NetworkEntity", needs="nodes groups|communities") }}
{{ own_node() }}
WITH n, e, own WHERE toStringOrNull(own[$property]) = toString($value)
MATCH path = (e)-[m:IN_AFFILIATION|IN_COMMUNITY]->(g) WHERE g.run IN n.runs
RETURN e.name AS entity, CASE WHEN g:OverlappingCommunity THEN 'community' ELSE 'affiliation' END AS kind,
  g.id AS id, g.name AS name, g.size AS size, m.leads AS leads, path
ORDER BY e.id, kind DESC, size DESC, id LIMIT toInteger($limit)
