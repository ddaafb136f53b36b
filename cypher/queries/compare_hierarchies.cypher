// Who is directly above someone in one of two networks, and not above them in the other?
// Entities are matched by id. In the other network the two are equal, reversed or unrelated, or one is absent.
// needs: affiliations
// $network: a stored network's name
// $other_network: the name of the network to compare it with
// $limit = null: the most rows to give
MATCH (first:OverlaceNetwork {name: $network}), (second:OverlaceNetwork {name: $other_network})
UNWIND [0, 1] AS side
WITH side, [first, second][side] AS here, [second, first][side] AS there
MATCH (upper:FormalConcept) USING INDEX upper:FormalConcept(run) WHERE upper.run IN here.runs
MATCH (a)-[:AT_CONCEPT]->(upper)-[:DOMINATES]->()<-[:AT_CONCEPT]-(b)
CALL (a, b, there) {
  UNWIND [toString(a.id), toString(b.id)] AS id
  MATCH (twin:NetworkEntity) WHERE twin.id IN [id, toIntegerOrNull(id)] AND toString(twin.id) = id
  MATCH (twin)-[:AT_CONCEPT]->(c) WHERE c.run IN there.runs
  WITH id = toString(a.id) AS is_above, c
  RETURN collect(CASE WHEN is_above THEN c END)[0] AS x, collect(CASE WHEN NOT is_above THEN c END)[0] AS y
}
WITH side, a, b, CASE
  WHEN x IS NULL OR y IS NULL THEN 'absent'
  WHEN x = y THEN 'equal'
  WHEN EXISTS { MATCH shortestPath((x)-[:DOMINATES*0..]->(y)) } THEN 'above'
  WHEN EXISTS { MATCH shortestPath((x)<-[:DOMINATES*0..]-(y)) } THEN 'reversed'
  ELSE 'unrelated'
END AS in_the_other WHERE in_the_other <> 'above'
RETURN a.network AS only_in, a.name AS above, b.name AS below, in_the_other
ORDER BY side, a.id, b.id LIMIT toInteger($limit)
