// Who is in this group, and in how many groups is each?
{{ group() }}
{{ members("e, m") }}
RETURN e.id AS id, e.name AS name, m.leads AS leads,
  COUNT { (e)-[:IN_AFFILIATION]->(h) WHERE h.run IN n.runs } AS affiliations,
  COUNT { (e)-[:IN_COMMUNITY]->(h) WHERE h.run IN n.runs } AS communities, e.node_label AS label
ORDER BY leads DESC, affiliations DESC, id LIMIT toInteger($limit)
