// Which groups were born, changed, merged, split or ended, and when?
// An end is listed under the group's last period, and any other event under the later of its two.
{{ every("g", "TimelineGroup", needs="timeline") }}
MATCH (a:OverlaceAnalysis {kind: 'timeline'})-[:ANALYSIS_OF]->(n)
CALL (g, a) {
  MATCH (earlier)-[step:BECAME]->(g) WHERE step.event <> 'same'
  RETURN step.event AS event, earlier.name AS before, g.name AS after,
    COLLECT { MATCH (e)-[:IN_TIMELINE_GROUP]->(g) WHERE NOT (e)-[:IN_TIMELINE_GROUP]->()-[:BECAME]->(g) RETURN e.name ORDER BY e.name } AS joined,
    COLLECT { MATCH (e)-[:IN_TIMELINE_GROUP]->(earlier) WHERE NOT (earlier)-[:BECAME]->()<-[:IN_TIMELINE_GROUP]-(e) RETURN e.name ORDER BY e.name } AS left
  UNION ALL
  WITH {{ names("IN_TIMELINE_GROUP") }} AS members
  UNWIND [
    CASE WHEN g.period <> a.first_period AND NOT ()-[:BECAME]->(g) THEN ['born', null, g.name, members, []] END,
    CASE WHEN g.period <> a.last_period AND NOT (g)-[:BECAME]->() THEN ['ended', g.name, null, [], members] END
  ] AS row
  WITH row WHERE row IS NOT NULL
  RETURN row[0] AS event, row[1] AS before, row[2] AS after, row[3] AS joined, row[4] AS left
}
RETURN g.period AS period, event, before, after, joined, left
ORDER BY g.start, event = 'ended', g.number, before LIMIT toInteger($limit)
