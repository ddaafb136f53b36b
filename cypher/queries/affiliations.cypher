// Which affiliations are there, largest first?
// extra: conductance
{{ network(needs="groups") }}
MATCH (g:AffiliationGroup) USING INDEX g:AffiliationGroup(run) WHERE g.run IN n.runs
WITH g ORDER BY g.size DESC, g.conductance, g.id LIMIT toInteger($limit)
RETURN g.id AS id, g.name AS name, g.size AS size, g.conductance AS conductance,
  COLLECT { MATCH (e:NetworkEntity)-[:IN_AFFILIATION]->(g) RETURN e.name ORDER BY e.name } AS members
