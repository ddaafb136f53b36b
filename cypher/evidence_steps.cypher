{# What evidence and draw_evidence share. It leaves a row for each `way` from members to a node `far`,
   with its `steps`, and one without steps for the members whose own nodes are not found. #}
// needs: nodes
// $nodes = null: each member's id with its node's element id, which Overlace fills in where the pull has no key
{{ group() }}
{{ members() }}
{{ own_node("OPTIONAL MATCH", given="[pair IN $nodes WHERE pair[0] = e.id | pair[1]][0]") }}
WITH n, g, coalesce(n.node_labels, []) AS labels,
  collect({id: e.id, name: e.name, own: own, lost: own IS NULL AND e.overlace_key IS NULL AND n.node_key IS NOT NULL}) AS hinted
CALL (n, labels, hinted) {
  WITH [m IN hinted WHERE m.lost | m.id] AS lost WHERE lost <> [] AND labels <> []
  MATCH (x:!Overlace) WHERE all(label IN labels WHERE label IN labels(x)) AND x[n.node_key] IN lost
  WITH x[n.node_key] AS id, collect(x) AS found WHERE size(found) = 1
  RETURN collect({id: id, own: found[0]}) AS moved
}
WITH n, g, [m IN hinted | m {.name, own: coalesce(m.own, [x IN moved WHERE x.id = m.id | x.own][0])}] AS members
CALL (n, members) {
  // The relationships of a very busy member are looked up from the nodes that the others reach.
  WITH COLLECT { UNWIND members AS m WITH m, m.own AS own WHERE own IS NOT NULL RETURN m {.*, busy: COUNT { (own)--() } > 20000} } AS present
  CALL (present) {
    UNWIND CASE WHEN any(m IN present WHERE m.busy) THEN present ELSE [] END AS m
    WITH m, m.own AS own
    UNWIND [own] + COLLECT { WITH m WHERE NOT m.busy MATCH (own)--(x) RETURN x } AS x
    RETURN collect(DISTINCT x) AS reached
  }
  UNWIND present AS m
  CALL (n, m, reached) {
    RETURN m.own AS far, m AS member, null AS step
    UNION ALL
    WITH m.own AS own, coalesce(n.node_labels, labels(m.own)) AS labels
    CALL (m, own, reached) {
      WITH own WHERE NOT m.busy MATCH path = (own)-[r]-(x) RETURN path, r, x
      UNION ALL
      UNWIND [x IN reached WHERE m.busy AND x <> own] AS x MATCH path = (own)-[r]-(x) RETURN path, r, x
    }
    WITH * WHERE x <> own AND NOT x:Overlace|OverlaceOrphan
    // A node such as a payment is seen through: it joins just two entities, in different roles or as a kind of link.
    WITH *, endNode(r) = x AS out, COLLECT {
      WITH x WHERE NOT all(label IN labels WHERE label IN labels(x)) AND COUNT { (x)--() } <= 20
      MATCH rest = (x)-[s]-(y:!Overlace) WHERE s <> r AND all(label IN labels WHERE label IN labels(y))
      RETURN {path: rest, s: s, y: y, type: type(s), out: startNode(s) = x}
    } AS onward
    WITH *, [next IN onward WHERE size(onward) = 1
      AND (next.type <> type(r) OR next.out = out OR any(label IN labels(x) WHERE label IN n.kinds))][0] AS next
    WITH * WHERE next IS NULL OR next.y <> own
    RETURN coalesce(next.y, x) AS far, null AS member, {
      own: own, name: m.name,
      way: {type: type(r), out: out, through: CASE WHEN next IS NOT NULL THEN labels(x) END, next_type: next.type, next_out: next.out},
      paths: [path] + [one IN [next.path] WHERE one IS NOT NULL],
      carriers: CASE WHEN next IS NULL THEN [r] ELSE [x, r, next.s] END,
      // Two members each see the step between them. It is kept from the end where it starts.
      forward: CASE WHEN next IS NULL THEN out ELSE [NOT out, type(r), elementId(own)] < [next.out, next.type, elementId(next.y)] END
    } AS step
  }
  WITH far, collect(member)[0] AS partner, collect(step) AS steps
  WHERE partner IS NOT NULL OR any(step IN steps WHERE step.own <> steps[0].own)
  UNWIND steps AS step
  WITH far, partner, step WHERE partner IS NULL OR step.forward
  WITH far, partner, CASE WHEN partner IS NOT NULL THEN step.own END AS source, step ORDER BY step.name
  WITH far, partner, source, step.way.type AS type, step.way.out AS out, step.way.through AS through,
    step.way.next_type AS next_type, step.way.next_out AS next_out, collect(step) AS steps, collect(DISTINCT step {.own, .name}) AS joined
  WITH *, steps[0].way AS way, COUNT { (far)--() } - COUNT { (far)<-[:PULLED_FROM]-() } AS degree
  RETURN far, way, steps, partner IS NOT NULL AS direct, [m IN joined + [partner] WHERE m IS NOT NULL | m.name] AS names, CASE
    WHEN partner IS NOT NULL THEN 0
    WHEN degree > 1000 THEN degree - size(steps)
    WHEN through IS NULL THEN COUNT {
      MATCH (far)-[r]-(y:!Overlace) WHERE type(r) = type AND (endNode(r) = far) = out AND y <> far RETURN DISTINCT y
    } - size(joined)
    ELSE COUNT {
      MATCH (far)-[s]-(x) WHERE type(s) = next_type AND (endNode(s) = far) = next_out AND labels(x) = through
      MATCH (x)-[r]-(y:!Overlace) WHERE type(r) = type AND (endNode(r) = x) = out AND y <> far RETURN DISTINCT y
    } - size(joined)
  END AS others
  UNION ALL
  WITH COLLECT { UNWIND members AS m WITH m WHERE m.own IS NULL RETURN m.name ORDER BY m.name } AS names WHERE names <> []
  RETURN null AS far, null AS way, [] AS steps, false AS direct, names, null AS others
}
WITH *, size(names) ^ 2 / (size(names) + others) AS strength,
  others > 100 * size(names) OR (others > size(names) AND 2 * others * g.size >= size(names) * (n.entities - g.size)) AS common
