// Who leads each affiliation, and is the lead single, tied between equals or shared?
{{ every("g", "AffiliationGroup", needs="groups") }}
WITH g ORDER BY g.size DESC, g.conductance, g.id LIMIT toInteger($limit)
RETURN g.id AS id, g.name AS name, g.size AS size, g.lead AS lead, {{ leading() }} AS leaders
