// Which weighted groups explain the weight of the link between these two?
// needs: graphlets
// $network: a stored network's name
// $entity: an entity's id or name
// $other: the id or name of the link's other end
MATCH (n:OverlaceNetwork {name: $network})
MATCH (e:NetworkEntity) WHERE (e.id = $entity OR e.name = $entity) AND e.run IN n.runs
WITH n, e ORDER BY e.id = $entity DESC, e.id LIMIT 1
MATCH (o:NetworkEntity) WHERE (o.id = $other OR o.name = $other) AND o.run IN n.runs
WITH n, e, o ORDER BY o.id = $other DESC, o.id LIMIT 1
MATCH (e)-[:IN_GRAPHLET]->(g:Graphlet)<-[:IN_GRAPHLET]-(o) WHERE g.run IN n.runs
WITH e, o, collect(g) AS groups, sum(g.weight) AS fitted
OPTIONAL MATCH (e)-[link:LINKED]-(o)
UNWIND groups AS g
RETURN g.rank AS rank, g.id AS id, g.name AS name, g.size AS size, g.weight AS weight,
  CASE WHEN fitted > 0 THEN g.weight / fitted ELSE 0.0 END AS share, fitted, link.weight AS link_weight,
  COLLECT { MATCH (member:NetworkEntity)-[:IN_GRAPHLET]->(g) RETURN member.name ORDER BY member.name } AS members
ORDER BY weight DESC, rank
