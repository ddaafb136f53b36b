// Which Graphlets is this entity in?
{{ entity("IN_GRAPHLET", needs="graphlets") }}
WITH g ORDER BY g.rank, g.position LIMIT toInteger($limit)
RETURN g.rank AS rank, g.id AS id, g.name AS name, g.size AS size, g.weight AS weight, g.mass AS mass,
  {{ names("IN_GRAPHLET") }} AS members
