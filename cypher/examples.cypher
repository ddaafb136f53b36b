// Values for the saved queries' required parameters, from $network or else the one written last.
MATCH (n:OverlaceNetwork) WHERE $network IN ['', n.name]
WITH n, COLLECT { MATCH (part)-[:ANALYSIS_OF*0..1]->(n) RETURN max(part.created) }[0] AS written
ORDER BY written DESC, n.name LIMIT 1
OPTIONAL CALL (n) {
  MATCH (e:NetworkEntity {run: n.run})
  WITH e LIMIT 20000
  RETURN e ORDER BY COUNT { (e)-[:LINKED|IN_AFFILIATION]-() } DESC, e.id LIMIT 1
}
WITH n, e, [(e)-[:PULLED_FROM]->(own) | own][0] AS own,
  COLLECT { MATCH (e)-[:IN_AFFILIATION]->(g) WHERE g.run IN n.runs RETURN g ORDER BY g.size DESC, g.id LIMIT 2 } AS groups
WITH n, e, own, groups[0] AS g, groups[-1] AS h,
  [key IN keys(e) + coalesce(keys(own), []) WHERE NOT key IN ['id', 'name', 'network', 'run'] AND NOT key STARTS WITH 'overlace_'] AS attributes
RETURN n.name AS network, e.id AS entity, g.id AS group, h.id AS other_group,
  ([(g)<-[:IN_AFFILIATION]-(x) WHERE x <> e | x.id] + [(e)-[:LINKED]-(x) | x.id])[0] AS other,
  [(g)-[:DEFINES]->(c) WHERE c.run IN n.runs | c.id][0] AS concept,
  (attributes + 'name')[0] AS attribute, left(e.name, 3) AS text,
  keys(own)[0] AS property, own[keys(own)[0]] AS value,
  COLLECT { MATCH (m:OverlaceNetwork) RETURN m.name ORDER BY m = n, m.created DESC }[0] AS other_network
