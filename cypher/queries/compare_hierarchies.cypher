// Where one of two networks has someone above another, does the other agree?
// Every such pair counts, however many lie between the two. Entities are matched by id, and must be in a group in both.
// In the other network the two are reversed, unrelated, equal, or in the same order (agreed); total counts the rows with that answer.
// A difference is left out if it vanishes without the entities that only one network has.
// needs: affiliations
MATCH (first:OverlaceNetwork {name: $network}), (second:OverlaceNetwork {name: $other_network})
WITH [first, second] AS networks, COLLECT {
  UNWIND [first, second] AS n
  MATCH (e:NetworkEntity {run: n.run})-[at:AT_CONCEPT]->(c) WHERE c.run IN n.runs AND at.affiliations > 0
  WITH toString(e.id) AS id, count(*) AS sides WHERE sides > 1
  RETURN id
} AS shared
// The groups that would vanish, since only one of their members is in both networks.
WITH networks, shared, COLLECT {
  UNWIND networks AS n
  MATCH (g:AffiliationGroup) USING INDEX g:AffiliationGroup(run) WHERE g.run IN n.runs
  WITH g, COUNT { (m)-[:IN_AFFILIATION]->(g) WHERE toString(m.id) IN shared } AS known WHERE known = 1 AND g.size > 1
  RETURN g
} AS vanishing
UNWIND [0, 1] AS side
WITH shared, vanishing, side, networks[side] AS here, networks[1 - side] AS there
MATCH (upper:FormalConcept) USING INDEX upper:FormalConcept(run) WHERE upper.run IN here.runs
CALL (upper) { MATCH (upper)-[:DOMINATES*]->(lower) RETURN DISTINCT lower }
MATCH (a)-[:AT_CONCEPT]->(upper), (b)-[:AT_CONCEPT]->(lower) WHERE toString(a.id) IN shared AND toString(b.id) IN shared
WITH *, COLLECT {
  UNWIND [toString(a.id), toString(b.id)] AS id
  MATCH (twin:NetworkEntity) WHERE twin.id IN [id, toIntegerOrNull(id)] AND toString(twin.id) = id AND twin.run = there.run
  RETURN twin ORDER BY id = toString(b.id)
} AS twins
// How the two stand: there, there without the vanishing groups, and here without them.
WITH side, a, b, COLLECT {
  UNWIND [{two: twins, n: there, cut: false}, {two: twins, n: there, cut: true}, {two: [a, b], n: here, cut: true}] AS view
  WITH [x IN view.two | [(x)-[m:IN_AFFILIATION]->(g) WHERE g.run IN view.n.runs AND coalesce(m.weight, 1) > 0 AND NOT (view.cut AND g IN vanishing) | g]] AS groups
  WITH all(g IN groups[1] WHERE g IN groups[0]) AS above, all(g IN groups[0] WHERE g IN groups[1]) AS below, [] IN groups AS outside
  RETURN CASE WHEN outside THEN 'unrelated' WHEN above AND below THEN 'equal' WHEN above THEN 'agreed' WHEN below THEN 'reversed' ELSE 'unrelated' END
} AS stand
WITH side, a, b, stand[0] AS in_the_other, [x IN stand[1..] | replace(x, 'equal', 'unrelated')] AS without
// A pair that both networks rank is listed from the first one's side.
WHERE (in_the_other = 'agreed' OR without[0] <> without[1]) AND (side = 0 OR in_the_other IN ['equal', 'unrelated'])
WITH in_the_other, collect([side, a, b]) AS pairs
UNWIND pairs AS pair
WITH in_the_other, size(pairs) AS total, pair[0] AS side, pair[1] AS a, pair[2] AS b
RETURN a.network AS network, a.name AS above, b.name AS below, in_the_other, total
ORDER BY in_the_other = 'agreed', in_the_other <> 'reversed', side, a.id, b.id LIMIT toInteger($limit)
