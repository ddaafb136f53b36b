// Which groups overlap this one, and in whom?
// They are groups of its own analysis: for a region or a part, the communities.
// Similarity is the number of members in both, over the number in either.
{{ group() }}
{{ members() }}
MATCH (e)-[:IN_AFFILIATION|IN_COMMUNITY|IN_CLUSTER|IN_GRAPHLET|IN_TIMELINE_GROUP]->(h) WHERE h.run = g.run AND h <> g
WITH g, h, e ORDER BY e.name
WITH g, h, collect(e.name) AS shared
RETURN h.id AS id, h.name AS name, h.size AS size,
  toFloat(size(shared)) / (g.size + h.size - size(shared)) AS similarity, shared
ORDER BY similarity DESC, id LIMIT toInteger($limit)
