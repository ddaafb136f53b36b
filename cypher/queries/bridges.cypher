// Who bridges the most separate groups, and which ones?
// The groups are the communities; where there are none, or on request, the affiliations.
// In the score, disjoint groups count 1 each and near-copies count 1 together.
// Equal scores go by id, and ids that are all digits ascend as numbers do.
// needs: affiliations|communities
// $among = "communities": or "affiliations"
// $min_size = 6: the least size of a large affiliation, for the last two columns
{{ network() }}
MATCH (a:OverlaceAnalysis)-[:ANALYSIS_OF]->(n)
WHERE a.kind = 'affiliations' OR (a.kind = 'communities' AND $among = 'communities' AND a.communities > 0)
WITH n, a ORDER BY a.kind DESC LIMIT 1
// The first thousand are listed on the analysis, which spares reading every entity.
WITH n, a, coalesce(size(a.top_bridges) < 1000 OR size(a.top_bridges) >= $limit, false) AS listed
CALL (n, a, listed) {
  UNWIND CASE WHEN listed THEN a.top_bridges[..toInteger($limit)] ELSE [] END AS id
  MATCH (e:NetworkEntity {id: id}) USING INDEX e:NetworkEntity(id) WHERE e.run = n.run RETURN e
  UNION ALL
  UNWIND CASE WHEN listed THEN [] ELSE [n.run] END AS run
  MATCH (e:NetworkEntity {run: run}) RETURN e
}
MATCH (e)-[at:AT_CONCEPT|MAIN_COMMUNITY]->(c) WHERE c.run = a.run
  AND CASE WHEN at:AT_CONCEPT THEN at.affiliations > 1 ELSE COUNT { (e)-[:IN_COMMUNITY]->(g) WHERE g.run = a.run } > 1 END
WITH n, a, e, at
ORDER BY at.bridge_score DESC, CASE WHEN e.id =~ '[0-9]+' THEN size(e.id) END, e.id LIMIT toInteger($limit)
WITH n, a, e, at,
  COLLECT { MATCH (e)-[m:IN_AFFILIATION]->(g) WHERE g.run IN n.runs AND coalesce(m.weight, 1) > 0 RETURN g ORDER BY g.size DESC, g.id } AS affiliations,
  COLLECT { MATCH (e)-[:IN_COMMUNITY]->(g) WHERE g.run = a.run RETURN g ORDER BY g.rank } AS communities
WITH e, at, affiliations, size([g IN affiliations WHERE g.size >= $min_size]) AS large,
  [g IN CASE a.kind WHEN 'communities' THEN communities ELSE affiliations END | g.name] AS joins
RETURN e.id AS id, e.name AS name, at.bridge_score AS bridge_score, joins, size(affiliations) AS affiliations,
  large AS large_affiliations, large > 1 AS paper_bridge
