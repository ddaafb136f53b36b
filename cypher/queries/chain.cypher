// Which chain of groups leads from this entity to that one?
// It is one of the shortest. There is no row if no chain joins them.
// needs: groups
// $network: a stored network's name
// $entity: an entity's id or name
// $other: another entity's id or name
MATCH (n:OverlaceNetwork {name: $network})
MATCH (e:NetworkEntity) WHERE (e.id = $entity OR e.name = $entity) AND e.run IN n.runs
WITH n, e ORDER BY e.id = $entity DESC, e.id LIMIT 1
MATCH (other:NetworkEntity) WHERE (other.id = $other OR other.name = $other) AND other.run IN n.runs
WITH n, e, other ORDER BY other.id = $other DESC, other.id LIMIT 1
MATCH path = shortestPath((e)-[:IN_AFFILIATION*0..]-(other))
WHERE all(x IN nodes(path) WHERE x.run IN n.runs)
RETURN length(path) / 2 AS groups, path
