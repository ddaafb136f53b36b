// Which affiliations is this entity in, and with whom?
// extra: conductance
{{ entity("IN_AFFILIATION", needs="groups") }}
WITH e, m, g ORDER BY g.size DESC, g.conductance, g.id LIMIT toInteger($limit)
RETURN g.id AS id, g.name AS name, g.size AS size, g.conductance AS conductance, m.leads AS leads,
  COLLECT { MATCH (x)-[:IN_AFFILIATION]->(g) WHERE x <> e RETURN x.name ORDER BY x.name } AS others
