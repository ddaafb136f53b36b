// Which affiliations lie wholly inside this group?
// needs: groups
// extra: conductance
{{ group() }}
{{ members() }}
WITH n, g, e ORDER BY e.name
MATCH (e)-[:IN_AFFILIATION]->(h) WHERE h.run IN n.runs AND h <> g
WITH h, collect(e.name) AS members WHERE size(members) = h.size
RETURN h.id AS id, h.name AS name, h.size AS size, h.conductance AS conductance, members
ORDER BY size DESC, conductance, id LIMIT toInteger($limit)
