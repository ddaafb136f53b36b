// Which affiliations does only one of two networks have, and what comes closest in the other?
// Entities are matched by id. Similarity is the number of members in both, over the number in either.
// needs: groups
MATCH (first:OverlaceNetwork {name: $network}), (second:OverlaceNetwork {name: $other_network})
UNWIND [0, 1] AS side
WITH side, [first, second][side] AS here, [second, first][side] AS there
MATCH (g:AffiliationGroup) USING INDEX g:AffiliationGroup(run) WHERE g.run IN here.runs
WITH COLLECT { MATCH (e)-[:IN_AFFILIATION]->(g) RETURN toString(e.id) AS id ORDER BY id } AS ids,
  collect({g: g, side: side, there: there}) AS alike, count(DISTINCT side) AS sides WHERE sides = 1
UNWIND alike AS one
WITH ids, one.g AS g, one.side AS side, one.there AS there
ORDER BY g.size DESC, side, g.id LIMIT toInteger($limit)
OPTIONAL CALL (ids, there) {
  UNWIND ids AS id
  MATCH (twin:NetworkEntity) WHERE twin.id IN [id, toIntegerOrNull(id)] AND toString(twin.id) = id
  MATCH (twin)-[:IN_AFFILIATION]->(h) WHERE h.run IN there.runs
  WITH h, count(DISTINCT id) AS shared
  RETURN h, toFloat(shared) / (size(ids) + h.size - shared) AS similarity
  ORDER BY similarity DESC, h.id LIMIT 1
}
RETURN g.network AS only_in, g.id AS id, g.name AS name, g.size AS size, h.name AS closest,
  coalesce(similarity, 0.0) AS similarity
ORDER BY size DESC, side, id
