// Which networks and analyses are stored?
MATCH (n:OverlaceNetwork)
RETURN n.name AS name, n.two_mode AS two_mode, n.entities AS entities,
  COLLECT { MATCH (a:OverlaceAnalysis)-[:ANALYSIS_OF]->(n) WHERE a.kind <> 'changes' RETURN a.kind ORDER BY a.kind } AS analyses
ORDER BY name
