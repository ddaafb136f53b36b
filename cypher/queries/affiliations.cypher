// Which affiliations are there, largest first?
// extra: conductance
{{ every("g", "AffiliationGroup", needs="groups") }}
WITH g ORDER BY g.size DESC, g.conductance, g.id LIMIT toInteger($limit)
RETURN g.id AS id, g.name AS name, g.size AS size, g.conductance AS conductance,
  {{ names("IN_AFFILIATION") }} AS members
