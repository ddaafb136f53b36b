// How alike are each group's members in an attribute?
// The share is among the members that have a value.
// $attribute: a property of the entities, or of the nodes that they were pulled from
// $among = "affiliations": or "communities"
{{ network(needs="groups|communities") }}
CALL (n) {
  MATCH (g:AffiliationGroup) USING INDEX g:AffiliationGroup(run) WHERE g.run IN n.runs AND $among = 'affiliations' RETURN g
  UNION ALL
  MATCH (g:OverlappingCommunity) WHERE g.run IN n.runs AND $among = 'communities' RETURN g
}
WITH n, g ORDER BY g.size DESC, g.conductance, g.id LIMIT toInteger($limit)
CALL (n, g) {
  MATCH (e:NetworkEntity)-[:IN_AFFILIATION|IN_COMMUNITY]->(g)
  {{ own_node("OPTIONAL MATCH") | indent(2) }}
  // An attribute with the name of one of Overlace's own properties is stored with a prefix.
  WITH CASE
    WHEN $attribute IN ['id', 'name'] THEN coalesce(e['input_' + $attribute], own[$attribute], e[$attribute])
    WHEN $attribute IN ['network', 'run'] OR $attribute STARTS WITH 'overlace_' THEN coalesce(e['input_' + $attribute], own[$attribute])
    ELSE coalesce(e[$attribute], own[$attribute])
  END AS value
  WITH value, count(*) AS members ORDER BY members DESC, value WHERE value IS NOT NULL
  RETURN collect(value) AS values, collect(members) AS members_with_each, sum(members) AS known
}
RETURN g.id AS id, g.name AS name, g.size AS size, values[0] AS commonest,
  toFloat(members_with_each[0]) / nullIf(known, 0) AS share, values, members_with_each
ORDER BY size DESC, g.conductance, id
