// What is the smallest concept that holds these two entities?
// It is worked out from the memberships, so it need not be stored.
// If they share no group it holds everyone, and the extent is not listed.
{{ entity(needs="groups") }}
{{ named("other", "NetworkEntity", "other") }}
WITH n, COLLECT {
  MATCH (e)-[:IN_AFFILIATION]->(g) WHERE g.run IN n.runs AND (other)-[:IN_AFFILIATION]->(g)
  RETURN g ORDER BY g.name
} AS groups
WITH n, groups, COLLECT {
  UNWIND groups AS g
  MATCH (x)-[:IN_AFFILIATION]->(g)
  WITH x, count(*) AS shared WHERE shared = size(groups)
  RETURN x.name ORDER BY x.name
} AS extent
RETURN CASE groups WHEN [] THEN n.entities ELSE size(extent) END AS extent_size, size(groups) AS intent_size,
  nullIf(extent, []) AS extent, [g IN groups | g.name] AS intent
