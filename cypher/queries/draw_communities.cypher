// What do the strongest communities look like, with their leaders and bridges?
// needs: communities
// $top = 20: the number of communities
{{ network() }}
MATCH (g:OverlappingCommunity) WHERE g.run IN n.runs AND g.rank <= $top
MATCH path = (e)-[m:IN_COMMUNITY]->(g)
WHERE m.leads OR EXISTS { (e)-[:IN_COMMUNITY]->(h) WHERE h.run = g.run AND h <> g AND h.rank <= $top }
RETURN path
ORDER BY m.leads DESC, g.rank, e.id LIMIT toInteger($limit)
