// Who is in two or more large affiliations, which is Cloteaux's rule for a bridge?
// $min_size = 6: the least size of a large group
{{ every("g", "AffiliationGroup", needs="groups") }} AND g.size >= $min_size
MATCH (e:NetworkEntity)-[:IN_AFFILIATION]->(g)
WITH e, g ORDER BY g.size DESC, g.id
WITH e, collect(g.name) AS groups WHERE size(groups) > 1
RETURN e.id AS id, e.name AS name, size(groups) AS large_affiliations, groups
ORDER BY large_affiliations DESC, id LIMIT toInteger($limit)
