// Which chain of affiliations leads from this entity to that one?
// It is one of the shortest. There is no row if no chain joins them.
{{ entity(needs="groups") }}
{{ named("other", "NetworkEntity", "other") }}
MATCH path = shortestPath((e)-[:IN_AFFILIATION*0..]-(other))
WHERE all(x IN nodes(path) WHERE x.run IN n.runs)
RETURN length(path) / 2 AS groups, path
