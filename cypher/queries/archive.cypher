// Which annotations have no node any more?
// members are a group's last members, or an entity's last neighbours. A row whose `was` is a relationship type had both of these ends.
// extra: became members
{{ network() }}
CALL (n) {
  MATCH (a:OverlaceArchive {network: n.name})
  RETURN a AS x, a.overlace_label AS was, a.id AS id, a.name AS name, a.overlace_reason AS reason, a.overlace_members AS members,
    [label IN labels(a) WHERE NOT label STARTS WITH 'Overlace' | ':' + label]
      + [(a)-[r:!ARCHIVED_BECAME&!ARCHIVED_LINK]-(other) | type(r) + ' ' + coalesce(toStringOrNull(other.name), toStringOrNull(other.id), 'a node')] AS others,
    [(a)-[:ARCHIVED_BECAME]->(g) WHERE g.run IN n.runs | g.id] AS became
  UNION ALL
  MATCH (a:Overlace {network: n.name})-[x:ARCHIVED_LINK]->(b)
  RETURN x, x.overlace_type AS was, null AS id, coalesce(a.name, '') + ' to ' + coalesce(b.name, '') AS name, 'the new data lacks it' AS reason,
    [toStringOrNull(a.id), toStringOrNull(b.id)] AS members, [] AS others, [] AS became
}
RETURN x.overlace_date AS date, was, id, name, reason,
  [key IN keys(x) WHERE NOT (key STARTS WITH 'overlace_' OR x IS :: NODE AND key IN ['id', 'name', 'network'])
    | key + ': ' + coalesce(toStringOrNull(x[key]), '(a list)')] + others AS annotations,
  became, members
ORDER BY date DESC, was, id, name LIMIT toInteger($limit)
