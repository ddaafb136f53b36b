// Which groups is this entity in, and with whom?
// needs: groups
// $network: a stored network's name
// $entity: an entity's id or name
// $limit = null: the most rows to give
MATCH (n:OverlaceNetwork {name: $network})
MATCH (e:NetworkEntity) WHERE (e.id = $entity OR e.name = $entity) AND e.run IN n.runs
WITH n, e ORDER BY e.id = $entity DESC, e.id LIMIT 1
MATCH (e)-[m:IN_AFFILIATION]->(g) WHERE g.run IN n.runs
WITH e, m, g ORDER BY g.size DESC, g.conductance, g.id LIMIT toInteger($limit)
RETURN g.id AS id, g.name AS name, g.size AS size, g.conductance AS conductance, m.leads AS leads,
  COLLECT { MATCH (x)-[:IN_AFFILIATION]->(g) WHERE x <> e RETURN x.name ORDER BY x.name } AS others
