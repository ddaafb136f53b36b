// Of which groups is this one a part, one level up?
// share is how much of this group lies in the parent.
{{ nested_group() }}
MATCH (g)-[step:PART_OF|SUBCLUSTER_OF]->(parent)
RETURN parent.id AS id, parent.name AS name, parent.size AS size, coalesce(step.share, 1.0) AS share
ORDER BY share DESC, id
