// Which regions does the network fall into?
// A small network has no level above its communities, and then they are listed.
// $level = 0: 0 is the top; the communities and their parts lie further down
{{ network(needs="communities") }}
{{ level_groups() }}
WITH g WHERE coalesce(g.level, 0) = $level
WITH g ORDER BY g.rank, g.id LIMIT toInteger($limit)
RETURN g.rank AS rank, g.id AS id, g.name AS name, g.size AS size, g.inside AS inside,
  COUNT { ()-[:PART_OF]->(g) } AS parts, {{ leading() }} AS most_linked
