// How do the networks that have a profile compare?
MATCH (n:OverlaceNetwork)<-[:ANALYSIS_OF]-(p:OverlaceAnalysis {kind: 'profile'}) WHERE p.run IN n.runs
RETURN n.name AS network, p.entities AS entities, p.links AS links, p.max_degree AS max_degree,
  p.power_law_alpha AS alpha, p.transitivity AS transitivity, p.assortativity AS assortativity,
  p.giant_share AS giant_share, p.mean_distance AS mean_distance, p.diameter AS diameter,
  p.distances_exact AS distances_exact
ORDER BY network
