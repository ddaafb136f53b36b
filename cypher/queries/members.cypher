// Who is in this group?
// links counts a member's links inside. affiliations and communities count all that it is in.
// leads marks an affiliation's leaders, and the most linked of a community, a region or a part.
{{ group() }}
{{ members("e, m") }}
RETURN e.id AS id, e.name AS name, CASE WHEN g.lead IS NOT NULL THEN coalesce(m.leads, false) END AS leads,
  COUNT { (e)-[:IN_AFFILIATION]->(h) WHERE h.run IN n.runs } AS affiliations,
  COUNT { (e)-[:IN_COMMUNITY]->(h) WHERE h.run IN n.runs } AS communities, e.node_label AS label, m.links AS links
ORDER BY leads DESC, affiliations DESC, id LIMIT toInteger($limit)
