// Which communities are there, strongest first?
// density is the share of the members' pairs that are linked, and inside the share of their link weight that stays among them.
// extra: evidence leaders
{{ every("g", "OverlappingCommunity", needs="communities") }}
WITH g ORDER BY g.rank, g.id LIMIT toInteger($limit)
WITH g, {{ leading() }} AS most_linked
RETURN g.rank AS rank, g.id AS id, g.name AS name, g.size AS size, g.density AS density, g.evidence AS evidence,
  most_linked AS leaders, g.inside AS inside, most_linked,
  {{ names("IN_COMMUNITY") }} AS members
