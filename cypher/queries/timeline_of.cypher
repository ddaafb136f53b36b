// Which groups was this entity in, period by period?
{{ entity(needs="timeline") }}
MATCH (e)-[:IN_TIMELINE_GROUP]->(g) WHERE g.run IN n.runs
RETURN g.period AS period, g.line AS line, g.name AS name, g.size AS size
ORDER BY g.start, g.number LIMIT toInteger($limit)
