// How do the clusters nest, and how much group dependence does each split gain?
{{ every("c", "DependenceCluster", needs="clusters") }}
WITH c ORDER BY c.depth, c.size DESC, c.cluster LIMIT toInteger($limit)
OPTIONAL MATCH (c)-[:SUBCLUSTER_OF]->(parent:DependenceCluster)
RETURN c.cluster AS cluster, c.name AS name, c.size AS size, c.depth AS depth, parent.name AS parent, c.gain AS gain
ORDER BY depth, size DESC, cluster
