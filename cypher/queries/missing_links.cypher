// Which pairs in this group are not yet linked?
// needs: links
{{ group() }}
{{ members() }}
WITH collect(e) AS members
UNWIND members AS a
WITH a, members, [(a)-[:LINKED]-(x) | x] AS neighbours
UNWIND [b IN members WHERE NOT b IN neighbours] AS b
WITH a, b WHERE coalesce(a.id < b.id, a.id IS :: INTEGER)
RETURN a.name AS source, b.name AS target, COUNT { (a)-[:LINKED]-()-[:LINKED]-(b) } AS common_neighbours
ORDER BY common_neighbours DESC, a.id, b.id LIMIT toInteger($limit)
