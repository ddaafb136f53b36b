// How do the groups flow from period to period?
{{ network(needs="timeline") }}
MATCH (g:TimelineGroup) WHERE g.run IN n.runs
MATCH path = (g)-[:BECAME]->(later)
RETURN path
ORDER BY g.start, g.number, later.number LIMIT toInteger($limit)
