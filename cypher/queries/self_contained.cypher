// Which large affiliations keep most to themselves?
// Conductance is the share of the members' link ends that lead out of the group.
// $min_size = 6: the least size of a large group
{{ every("g", "AffiliationGroup", needs="links groups") }} AND g.size >= $min_size
WITH g ORDER BY g.conductance, g.size DESC, g.id LIMIT toInteger($limit)
RETURN g.id AS id, g.name AS name, g.size AS size, g.conductance AS conductance,
  {{ names("IN_AFFILIATION") }} AS members
