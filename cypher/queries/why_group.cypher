// Why is this an affiliation?
// Each member of an affiliation is linked to all of the others but each_may_miss.
// Of all such sets around one of its links it was the best, before it was trimmed.
{{ network(needs="links groups") }}
{{ named("g", "AffiliationGroup", "group") }}
MATCH (a:OverlaceAnalysis {run: g.run})-[:ANALYSIS_OF]->(n)
RETURN g.id AS id, g.name AS name, g.size AS size, a.k - 1 AS each_may_miss, g.links_inside AS links_inside,
  g.size * (g.size - 1) / 2 - g.links_inside AS missing_links, g.links_out AS links_out,
  g.conductance AS conductance, g.proven AS proven
