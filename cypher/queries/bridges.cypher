// Who bridges the communities, and which ones?
// Brokerage counts links, so a bridge need be no member. first and second are the communities that it joins most.
// On request, or where no brokerage is stored, bridge_score ranks: of its own groups, disjoint ones count 1 each and near-copies 1 together.
// Equal scores share a rank and go by id, where ids that are all digits ascend as numbers do.
// extra: first second first_links second_links share bridge_score joins affiliations large_affiliations paper_bridge
// $among = "communities": or "affiliations"
// $min_size = 6: the least size of a large affiliation, for large_affiliations and paper_bridge
{{ network(needs="affiliations|communities") }}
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
MATCH (e)-[at:AT_CONCEPT|MAIN_COMMUNITY]->(c) WHERE c.run = a.run AND CASE
  WHEN at:AT_CONCEPT THEN at.affiliations > 1
  WHEN c.level IS NULL THEN COUNT { (e)-[:IN_COMMUNITY]->(g) WHERE g.run = a.run } > 1 // format 2
  ELSE at.brokerage > 0
END
WITH n, a, e, at, coalesce(at.brokerage, at.bridge_score) AS score
ORDER BY score DESC, CASE WHEN e.id =~ '[0-9]+' THEN size(e.id) END, e.id LIMIT toInteger($limit)
WITH n, a, collect({e: e, at: at, score: score}) AS ranked
UNWIND range(1, size(ranked)) AS place
WITH n, a, ranked[place - 1] AS row, place
WITH n, a, row.score AS score, min(place) AS rank, collect(row {.*, place: place}) AS tied
UNWIND tied AS row
WITH n, a, rank, row.place AS place, row.e AS e, row.at AS at
WITH *,
  COLLECT { UNWIND [at.first, at.second] AS id MATCH (g:OverlappingCommunity {id: id}) WHERE g.run = a.run RETURN g.name } AS two,
  COLLECT { MATCH (e)-[m:IN_AFFILIATION]->(g) WHERE g.run IN n.runs AND coalesce(m.weight, 1) > 0 RETURN g ORDER BY g.size DESC, g.id } AS affiliations,
  COLLECT { MATCH (e)-[:IN_COMMUNITY]->(g) WHERE g.run = a.run RETURN g ORDER BY g.rank, g.id } AS communities
WITH *, size([g IN affiliations WHERE g.size >= $min_size]) AS large,
  [g IN CASE a.kind WHEN 'communities' THEN communities ELSE affiliations END | g.name] AS joins
RETURN e.id AS id, e.name AS name, rank, at.brokerage AS brokerage,
  CASE WHEN at.brokerage IS NULL THEN 'In ' + size(joins) + ' ' + a.kind + ', which count as ' + round(at.bridge_score, 2)
    ELSE at.first_links + CASE at.first_links WHEN 1 THEN ' link' ELSE ' links' END + ' to “' + two[0] + '” and ' + at.second_links + ' to “' + two[1] + '”'
  END AS why,
  two[0] AS first, two[1] AS second, at.first_links AS first_links, at.second_links AS second_links, at.share AS share,
  at.bridge_score AS bridge_score, joins, size(affiliations) AS affiliations, large AS large_affiliations, large > 1 AS paper_bridge
ORDER BY place
