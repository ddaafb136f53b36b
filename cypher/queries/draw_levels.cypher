// What does the nesting of regions, communities and parts look like?
{{ network(needs="communities") }}
{{ level_groups() }}
MATCH path = (g)-[:PART_OF]->(parent)
RETURN path
ORDER BY g.level, g.size DESC, g.id, parent.id LIMIT toInteger($limit)
