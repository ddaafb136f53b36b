// What do the strongest communities look like, with their most linked and their shared members?
// $top = 20: the number of communities
{{ network(needs="communities") }}
WITH COLLECT { MATCH (g:OverlappingCommunity) WHERE g.run IN n.runs RETURN g ORDER BY g.rank, g.id LIMIT toInteger($top) } AS top
UNWIND top AS g
MATCH path = (e)-[m:IN_COMMUNITY]->(g)
WHERE m.leads OR EXISTS { (e)-[:IN_COMMUNITY]->(h) WHERE h <> g AND h IN top }
RETURN path
ORDER BY m.leads DESC, g.rank, g.id, e.id LIMIT toInteger($limit)
