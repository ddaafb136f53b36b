// Which weighted groups is this entity in?
// needs: graphlets
// $network: a stored network's name
// $entity: an entity's id or name
// $limit = null: the most rows to give
MATCH (n:OverlaceNetwork {name: $network})
MATCH (e:NetworkEntity) WHERE (e.id = $entity OR e.name = $entity) AND e.run IN n.runs
WITH n, e ORDER BY e.id = $entity DESC, e.id LIMIT 1
MATCH (e)-[:IN_GRAPHLET]->(g:Graphlet) WHERE g.run IN n.runs
WITH g ORDER BY g.rank LIMIT toInteger($limit)
RETURN g.rank AS rank, g.id AS id, g.name AS name, g.size AS size, g.weight AS weight, g.mass AS mass,
  COLLECT { MATCH (member:NetworkEntity)-[:IN_GRAPHLET]->(g) RETURN member.name ORDER BY member.name } AS members
