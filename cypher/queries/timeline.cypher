// Which groups were there in each period?
// A line is a group and its successors, which share a name.
{{ every("g", "TimelineGroup", needs="timeline") }}
WITH g ORDER BY g.start, g.number LIMIT toInteger($limit)
RETURN g.period AS period, g.line AS line, g.name AS name, g.size AS size,
  {{ names("IN_TIMELINE_GROUP") }} AS members
