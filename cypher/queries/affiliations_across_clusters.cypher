// Which affiliations have members in more than one cluster, and how many in each?
{{ every("g", "AffiliationGroup", needs="affiliations clusters") }}
CALL (n, g) {
  MATCH (g)<-[:IN_AFFILIATION]-(:NetworkEntity)-[:IN_CLUSTER]->(c:DependenceCluster) WHERE c.run IN n.runs
  WITH c, count(*) AS members ORDER BY members DESC, c.cluster
  RETURN collect(c.name) AS clusters, collect(members) AS members_in_each
}
WITH g, clusters, members_in_each WHERE size(clusters) > 1
RETURN g.id AS id, g.name AS name, g.size AS size, clusters, members_in_each
ORDER BY size(clusters) DESC, g.size DESC, id LIMIT toInteger($limit)
