// How do the groups flow from period to period?
{{ every("g", "TimelineGroup", needs="timeline") }}
MATCH path = (g)-[:BECAME]->(later)
RETURN path
ORDER BY g.start, g.number, later.number LIMIT toInteger($limit)
