// Who is directly above whom?
// One entity is above another if it is in all of the other's affiliations, and in more.
{{ every("upper", "FormalConcept", needs="affiliations") }}
MATCH (a:NetworkEntity)-[:AT_CONCEPT]->(upper)-[:DOMINATES]->(lower)<-[:AT_CONCEPT]-(b:NetworkEntity)
RETURN a.name AS above, b.name AS below, upper.intent_size AS above_affiliations, lower.intent_size AS below_affiliations
ORDER BY above_affiliations DESC, a.id, below_affiliations DESC, b.id LIMIT toInteger($limit)
