// Who bridges the most separate groups?
// needs: affiliations
// $network: a stored network's name
// $min_size = 6: the least size of a large group; the paper's bridges are in two of those
// $limit = 1000000000: the most rows to give
MATCH (n:OverlaceNetwork {name: $network})
MATCH (e:NetworkEntity)-[at:AT_CONCEPT]->(c:FormalConcept) WHERE c.run IN n.runs AND at.affiliations > 1
WITH n, e, at ORDER BY at.bridge_score DESC, e.id LIMIT $limit
WITH e, at, COUNT { (e)-[:IN_AFFILIATION]->(g) WHERE g.run IN n.runs AND g.size >= $min_size } AS large
RETURN e.id AS id, e.name AS name, at.affiliations AS affiliations, at.bridge_score AS bridge_score,
  large AS large_affiliations, large > 1 AS paper_bridge
