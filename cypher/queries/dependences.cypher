// On whom does this entity depend most? A score of 1 is independence.
{{ entity(needs="clusters") }}
MATCH (e)-[d:DEPENDENCE]->(other:NetworkEntity)-[:IN_CLUSTER]->(c:DependenceCluster)
WHERE d.run IN n.runs AND c.run IN n.runs
RETURN other.id AS id, other.name AS name, d.score AS score,
  EXISTS { (e)-[:LINKED]-(other) } AS linked, EXISTS { (e)-[:IN_CLUSTER]->(c) } AS same_cluster
ORDER BY round(score, 9) DESC, id
