// Which large affiliations keep most to themselves?
// Conductance is the share of the members' link ends that lead out of the group.
// $min_size = 6: the least size of a large group
{{ network(needs="links groups") }}
MATCH (g:AffiliationGroup) USING INDEX g:AffiliationGroup(run) WHERE g.run IN n.runs AND g.size >= $min_size
WITH g ORDER BY g.conductance, g.size DESC, g.id LIMIT toInteger($limit)
RETURN g.id AS id, g.name AS name, g.size AS size, g.conductance AS conductance,
  COLLECT { MATCH (e:NetworkEntity)-[:IN_AFFILIATION]->(g) RETURN e.name ORDER BY e.name } AS members
