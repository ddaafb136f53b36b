// What in your own graph makes this a group?
// A row for each way in which two members are joined, or members reach a node that several of them reach, most telling first.
// direction reads from the first member to the second, or from the members to the node. A node between two entities, such as a payment, is seen through.
// others counts who else reaches that node that way; above 1,000, all its other relationships.
// A common node is little evidence, and comes last: outsiders have it at least half as often as members, or outnumber them 100 to 1.
// A node is missed if all the members who share it have over 20,000 relationships.
// $amount = null: a property of the relationships or payments, to sum as total
// $date = null: one that holds dates, numbers or ISO text, for first and last
// $label = null: a property that names shared nodes, if their name, address, number or type does not
{% include "evidence_steps.cypher" %}

CALL (steps) {
  UNWIND steps AS step
  WITH [one IN step.carriers WHERE one[$amount] IS NOT NULL | one[$amount]][0] AS amount,
    [one IN step.carriers WHERE one[$date] IS NOT NULL | one[$date]][0] AS date
  WITH CASE WHEN amount IS :: INTEGER THEN amount ELSE toFloatOrNull(amount) END AS amount,
    CASE WHEN NOT date IS :: STRING OR toStringOrNull(date) =~ '[0-9]{4}-.*' THEN date END AS date
  RETURN CASE WHEN count(amount) > 0 THEN sum(amount) END AS total, min(date) AS first, max(date) AS last
}
CALL (n, far, direct) {
  UNWIND CASE WHEN direct OR far IS NULL THEN [] ELSE [far] END AS x
  WITH x, [key IN keys(x) WHERE key = $label OR any(label IN labels(x) WHERE label + '.' + key IN n.thing_label)] AS named
  WITH x, CASE WHEN named <> [] THEN named ELSE {% filter indent(2) %}{% include "naming_keys.cypher" %}{% endfilter %} END AS keys
  WITH [label IN labels(x) | label + ':'] + coalesce([key IN keys | coalesce(toStringOrNull(x[key]), '')], [elementId(x)]) AS words
  RETURN collect(trim(reduce(text = '', word IN words | text + ' ' + word)))[0] AS node
}
WITH *, CASE WHEN way.out THEN '-' + way.type + '->' ELSE '<-' + way.type + '-' END + CASE
  WHEN way.through IS NULL THEN ''
  ELSE reduce(text = ' ', label IN way.through | text + label + ' ')
    + CASE WHEN way.next_out THEN '-' + way.next_type + '->' ELSE '<-' + way.next_type + '-' END
END AS direction
RETURN CASE WHEN far IS NULL THEN 'not found' WHEN direct THEN 'direct' WHEN common THEN 'common node' ELSE 'shared node' END AS kind,
  node, [type IN [way.type, way.next_type] WHERE type IS NOT NULL] AS types, size(steps) AS relationships, names AS members,
  CASE WHEN NOT direct THEN others END AS others, direction, total, first, last
ORDER BY far IS NOT NULL, common, strength DESC, direct, relationships DESC, members, node, direction LIMIT toInteger($limit)
