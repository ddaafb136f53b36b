// Which Graphlets is this entity in?
{{ entity(needs="graphlets") }}
MATCH (e)-[:IN_GRAPHLET]->(g:Graphlet) WHERE g.run IN n.runs
WITH g ORDER BY g.rank, g.position LIMIT toInteger($limit)
RETURN g.rank AS rank, g.id AS id, g.name AS name, g.size AS size, g.weight AS weight, g.mass AS mass,
  COLLECT { MATCH (member:NetworkEntity)-[:IN_GRAPHLET]->(g) RETURN member.name ORDER BY member.name } AS members
