// How do the groups flow from period to period?
// needs: timeline
{{ network() }}
MATCH (g:TimelineGroup) WHERE g.run IN n.runs
MATCH path = (g)-[:BECAME]->(later)
RETURN path
ORDER BY g.start, g.number, later.number LIMIT toInteger($limit)
