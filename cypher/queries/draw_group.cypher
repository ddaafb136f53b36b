// What do this group and the links inside it look like?
{{ group() }}
{{ members("e, path") }}
WITH collect(e) AS members, collect(path) AS memberships
CALL (members, memberships) {
  UNWIND memberships AS path
  RETURN path, 0 AS turn
  UNION ALL
  UNWIND members AS a
  MATCH path = (a)-[:LINKED]->(b) WHERE b IN members
  RETURN path, 1 AS turn
}
RETURN path
ORDER BY turn, [x IN nodes(path) | x.id] LIMIT toInteger($limit)
