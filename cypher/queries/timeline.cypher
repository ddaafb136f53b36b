// Which groups were there in each period?
// A line is a group and its successors, which share a name.
{{ network(needs="timeline") }}
MATCH (g:TimelineGroup) WHERE g.run IN n.runs
WITH g ORDER BY g.start, g.number LIMIT toInteger($limit)
RETURN g.period AS period, g.line AS line, g.name AS name, g.size AS size,
  COLLECT { MATCH (e:NetworkEntity)-[:IN_TIMELINE_GROUP]->(g) RETURN e.name ORDER BY e.name } AS members
