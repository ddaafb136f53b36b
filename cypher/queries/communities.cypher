// Which communities are there, strongest first?
// density is the share of the members' pairs that are linked, and inside the share of their link weight that stays among them.
// extra: evidence leaders
{{ network(needs="communities") }}
MATCH (g:OverlappingCommunity) WHERE g.run IN n.runs
WITH g ORDER BY g.rank, g.id LIMIT toInteger($limit)
WITH g, {{ leading() }} AS most_linked
RETURN g.rank AS rank, g.id AS id, g.name AS name, g.size AS size, g.density AS density, g.evidence AS evidence,
  most_linked AS leaders, g.inside AS inside, most_linked,
  COLLECT { MATCH (e:NetworkEntity)-[:IN_COMMUNITY]->(g) RETURN e.name ORDER BY e.name } AS members
