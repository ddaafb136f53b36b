// Which groups was this entity in, period by period?
{{ entity("IN_TIMELINE_GROUP", needs="timeline") }}
RETURN g.period AS period, g.line AS line, g.name AS name, g.size AS size
ORDER BY g.start, g.number LIMIT toInteger($limit)
