// Where one of two networks has someone directly above another, does the other agree?
// Entities are matched by id, and only those that are in a group in both count. In the other network the two are
// reversed, unrelated, equal, or in the same order (agreed); total counts the rows with that answer.
// A difference is left out if it comes only from groups with entities that the other network lacks.
// needs: affiliations
MATCH (first:OverlaceNetwork {name: $network}), (second:OverlaceNetwork {name: $other_network})
WITH [first, second] AS networks, COLLECT {
  UNWIND [first, second] AS n
  MATCH (e:NetworkEntity {run: n.run})-[at:AT_CONCEPT]->(c) WHERE c.run IN n.runs AND at.affiliations > 0
  WITH toString(e.id) AS id, count(*) AS sides WHERE sides > 1
  RETURN id
} AS shared
UNWIND [0, 1] AS side
WITH shared, side, networks[side] AS here, networks[1 - side] AS there
MATCH (upper:FormalConcept) USING INDEX upper:FormalConcept(run) WHERE upper.run IN here.runs
MATCH (a)-[:AT_CONCEPT]->(upper)-[:DOMINATES]->()<-[:AT_CONCEPT]-(b) WHERE toString(a.id) IN shared AND toString(b.id) IN shared
CALL (a, b, there) {
  UNWIND [toString(a.id), toString(b.id)] AS id
  MATCH (twin:NetworkEntity) WHERE twin.id IN [id, toIntegerOrNull(id)] AND toString(twin.id) = id
  MATCH (twin)-[:AT_CONCEPT]->(c) WHERE c.run IN there.runs
  WITH twin, c ORDER BY id = toString(b.id)
  RETURN collect(twin) AS twins, collect(c)[0] AS x, collect(c)[1] AS y
}
WITH shared, side, here, there, a, b, twins, CASE
  WHEN x = y THEN 'equal'
  WHEN side = 1 AND (x)-[:DOMINATES]->(y) THEN 'listed already'
  WHEN EXISTS { MATCH shortestPath((x)-[:DOMINATES*0..]->(y)) } THEN 'agreed'
  WHEN side = 1 AND (x)<-[:DOMINATES]-(y) THEN 'listed already'
  WHEN EXISTS { MATCH shortestPath((x)<-[:DOMINATES*0..]-(y)) } THEN 'reversed'
  ELSE 'unrelated'
END AS in_the_other WHERE in_the_other <> 'listed already'
// For each of the two, on each side: whether it has a group without the other that does not rest on absent entities.
WITH side, a, b, in_the_other, COLLECT {
  UNWIND [[a, b, here], [b, a, here], [twins[0], twins[1], there], [twins[1], twins[0], there]] AS one
  WITH one[0] AS p, one[1] AS q, one[2].runs AS runs
  RETURN EXISTS {
    MATCH (p)-[:IN_AFFILIATION]->(g) WHERE g.run IN runs AND NOT (q)-[:IN_AFFILIATION]->(g)
    WITH g, COUNT { (m)-[:IN_AFFILIATION]->(g) WHERE toString(m.id) IN shared } AS known WHERE known > 1 OR known = g.size
    RETURN g
  }
} AS own WHERE in_the_other = 'agreed' OR own[..2] <> own[2..]
WITH in_the_other, collect([side, a, b]) AS pairs
UNWIND pairs AS pair
WITH in_the_other, size(pairs) AS total, pair[0] AS side, pair[1] AS a, pair[2] AS b
RETURN a.network AS network, a.name AS above, b.name AS below, in_the_other, total
ORDER BY in_the_other = 'agreed', in_the_other <> 'reversed', side, a.id, b.id LIMIT toInteger($limit)
