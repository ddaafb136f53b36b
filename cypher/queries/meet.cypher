// What is the largest concept inside both of these affiliations?
// It is worked out from the memberships, so it need not be stored.
// If they share no member it is in every group, and the intent is not listed.
{{ network(needs="groups") }}
{{ named("g", "AffiliationGroup", "group") }}
{{ named("h", "AffiliationGroup", "other_group") }}
WITH g.run AS run, COLLECT {
  MATCH (e)-[:IN_AFFILIATION]->(g) WHERE (e)-[:IN_AFFILIATION]->(h)
  RETURN e ORDER BY e.name
} AS entities
WITH run, entities, COLLECT {
  UNWIND entities AS e
  MATCH (e)-[:IN_AFFILIATION]->(x) WHERE x.run = run
  WITH x, count(*) AS shared WHERE shared = size(entities)
  RETURN x.name ORDER BY x.name
} AS intent
RETURN size(entities) AS extent_size,
  CASE entities WHEN [] THEN COUNT { (:AffiliationGroup {run: run}) } ELSE size(intent) END AS intent_size,
  [e IN entities | e.name] AS extent, nullIf(intent, []) AS intent
