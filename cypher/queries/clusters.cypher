// How does the network divide, largest cluster first?
{{ every("c", "DependenceCluster", needs="clusters") }} AND c.leaf
WITH c ORDER BY c.size DESC, c.cluster LIMIT toInteger($limit)
RETURN c.cluster AS cluster, c.id AS id, c.name AS name, c.size AS size,
  {{ names("IN_CLUSTER", "c") }} AS members
