// Which communities overlap, and in whom?
// Similarity is the number of members in both, over the number in either.
{{ every("g", "OverlappingCommunity", needs="communities") }}
MATCH (g)<-[:IN_COMMUNITY]-(e)-[:IN_COMMUNITY]->(h) WHERE h.run = g.run AND [g.rank, g.id] < [h.rank, h.id]
WITH g, h, e ORDER BY e.name
WITH g, h, collect(e.name) AS shared
RETURN g.name AS community, h.name AS other, size(shared) AS in_both,
  toFloat(size(shared)) / (g.size + h.size - size(shared)) AS similarity, shared
ORDER BY in_both DESC, g.rank, g.id, h.rank, h.id LIMIT toInteger($limit)
