// Who is in this group, and in how many groups is each?
// needs: groups
// $network: a stored network's name
// $group: a group's id or name
// $limit = null: the most rows to give
MATCH (n:OverlaceNetwork {name: $network})
MATCH (g:AffiliationGroup) WHERE (g.id = $group OR g.name = $group) AND g.run IN n.runs
WITH n, g ORDER BY g.id = $group DESC, g.id LIMIT 1
MATCH (e)-[m:IN_AFFILIATION]->(g)
RETURN e.id AS id, e.name AS name, m.leads AS leads,
  COUNT { (e)-[:IN_AFFILIATION]->(h) WHERE h.run = g.run } AS affiliations
ORDER BY leads DESC, affiliations DESC, id LIMIT toInteger($limit)
