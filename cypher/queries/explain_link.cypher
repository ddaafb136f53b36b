// Which Graphlets explain the weight of the link between these two?
{{ entity(needs="graphlets") }}
{{ named("o", "NetworkEntity", "other") }}
MATCH (e)-[:IN_GRAPHLET]->(g:Graphlet)<-[:IN_GRAPHLET]-(o) WHERE g.run IN n.runs
WITH e, o, collect(g) AS groups, sum(g.weight) AS fitted
OPTIONAL MATCH (e)-[link:LINKED]-(o)
UNWIND groups AS g
RETURN g.rank AS rank, g.id AS id, g.name AS name, g.size AS size, g.weight AS weight,
  CASE WHEN fitted > 0 THEN g.weight / fitted ELSE 0.0 END AS share, fitted, link.weight AS link_weight,
  {{ names("IN_GRAPHLET") }} AS members
ORDER BY weight DESC, rank, g.position
