// Which Graphlets are the strongest?
// $min_size = 2: the least number of members
{{ every("g", "Graphlet", needs="graphlets") }} AND g.size >= $min_size
WITH g ORDER BY g.rank, g.position LIMIT toInteger($limit)
RETURN g.rank AS rank, g.id AS id, g.name AS name, g.size AS size, g.weight AS weight, g.mass AS mass,
  {{ names("IN_GRAPHLET") }} AS members
