// How does the network divide, largest cluster first?
{{ network(needs="clusters") }}
MATCH (c:DependenceCluster {leaf: true}) WHERE c.run IN n.runs
WITH c ORDER BY c.size DESC, c.cluster LIMIT toInteger($limit)
RETURN c.cluster AS cluster, c.id AS id, c.name AS name, c.size AS size,
  COLLECT { MATCH (e:NetworkEntity)-[:IN_CLUSTER]->(c) RETURN e.name ORDER BY e.name } AS members
