// Which communities is this entity in, or nearest to?
// An entity that is in none has only its main community, the nearest, with member false.
// extra: leads
{{ entity("IN_COMMUNITY|MAIN_COMMUNITY", needs="communities") }}
WITH e, g, max(m:IN_COMMUNITY) AS member, max(m:MAIN_COMMUNITY) AS main, coalesce(max(m.leads), false) AS leads, max(m.links) AS links
ORDER BY main DESC, g.rank, g.id LIMIT toInteger($limit)
RETURN g.rank AS rank, g.id AS id, g.name AS name, g.size AS size, member, main, leads, leads AS most_linked, links,
  COLLECT { MATCH (x)-[:IN_COMMUNITY]->(g) WHERE x <> e RETURN x.name ORDER BY x.name } AS others
