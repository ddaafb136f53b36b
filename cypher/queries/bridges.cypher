// Who bridges the most separate groups?
// In the score, disjoint groups count 1 each and near-copies count 1 together.
// Equal scores go by id, and ids that are all digits ascend as numbers do.
// needs: affiliations
// $network: a stored network's name
// $min_size = 6: the least size of a large group
// $limit = null: the most rows to give
MATCH (n:OverlaceNetwork {name: $network})
MATCH (e:NetworkEntity)-[at:AT_CONCEPT]->(c:FormalConcept) USING INDEX e:NetworkEntity(run)
WHERE e.run IN n.runs AND at.affiliations > 1 AND c.run IN n.runs
WITH n, e, at
ORDER BY at.bridge_score DESC, CASE WHEN e.id =~ '[0-9]+' THEN size(e.id) END, e.id LIMIT toInteger($limit)
WITH e, at, COUNT { (e)-[:IN_AFFILIATION]->(g) WHERE g.run IN n.runs AND g.size >= $min_size } AS large
RETURN e.id AS id, e.name AS name, at.affiliations AS affiliations, at.bridge_score AS bridge_score,
  large AS large_affiliations, large > 1 AS paper_bridge
