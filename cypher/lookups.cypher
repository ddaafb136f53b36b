{# The look-ups that saved queries share. A query calls one by name between double braces. #}

{# The network, as `n`, and what it must offer. #}
{% macro network(needs=none) %}
{% if needs %}
// needs: {{ needs }}
{% endif %}
MATCH (n:OverlaceNetwork {name: $network})
{%- endmacro %}

{# The network, and a row for each of its nodes of one label. #}
{% macro every(x, label, needs=none) %}
{{ network(needs) }}
MATCH ({{ x }}:{{ label }}) USING INDEX {{ x }}:{{ label }}(run) WHERE {{ x }}.run IN n.runs
{%- endmacro %}

{# The node of one label that a parameter names. An id goes before a name. #}
{% macro named(x, label, parameter) %}
MATCH ({{ x }}:{{ label }}) WHERE ({{ x }}.id = ${{ parameter }} OR {{ x }}.name = ${{ parameter }}) AND {{ x }}.run IN n.runs
WITH * ORDER BY {{ x }}.id = ${{ parameter }} DESC, {{ x }}.id LIMIT 1
{%- endmacro %}

{# The network and the entity, as `n` and `e`. With a type, a row for each such step `m` to a node `x`. #}
{% macro entity(type=none, x="g", needs=none) %}
{{ network(needs) }}
{{ named("e", "NetworkEntity", "entity") }}{{ "\nMATCH (e)-[m:%s]->(%s) WHERE %s.run IN n.runs" % (type, x, x) if type }}
{%- endmacro %}

{# The names of the entities that have a step of this type to the node `x`. #}
{% macro names(type, x="g") %}
COLLECT { MATCH (member:NetworkEntity)-[:{{ type }}]->({{ x }}) RETURN member.name ORDER BY member.name }
{%- endmacro %}

{# The names of those who lead the group `g`, or are the most linked in it. #}
{% macro leading() %}{{ names("IN_AFFILIATION|IN_COMMUNITY|IN_LEVEL_GROUP {leads: true}") }}{% endmacro %}

{# The network and a group of any of these labels, as `n` and `g`. Each label is asked by itself,
   so that its indexes serve. An id goes before a name, and an earlier label before a later one. #}
{% macro group(labels=GROUPS, needs="groups|communities|clusters|graphlets|timeline") %}
{{ network(needs) }}
WITH n, [g IN
{% for label in labels %}
  {{ " " if loop.first else "+" }} COLLECT { MATCH (g:{{ label }}) WHERE g.id = $group OR g.name = $group RETURN g ORDER BY g.id }
{% endfor %}
  WHERE g.run IN n.runs] AS named
UNWIND ([g IN named WHERE g.id = $group] + named)[..1] AS g
{%- endmacro %}

{# The same, for the kinds of group that have parts, parents and reasons. #}
{% macro nested_group() %}
{{ group(["OverlappingCommunity", "LevelGroup", "DependenceCluster"], needs="communities|clusters") }}
{%- endmacro %}

{# A row for each group `g` of the communities' levels. #}
{% macro level_groups() %}
UNWIND COLLECT { MATCH (g:LevelGroup) WHERE g.run IN n.runs RETURN g }
  + COLLECT { MATCH (g:OverlappingCommunity) WHERE g.run IN n.runs RETURN g } AS g
{%- endmacro %}

{# Whether `e` is in `g`, a region of its main community: it has none of its own at that level. #}
{% macro inherits() %}
NOT EXISTS { (e)-[:IN_LEVEL_GROUP]->(own) WHERE own.run = g.run AND own.level = g.level }
{%- endmacro %}

{# A row for each member `e` of the group `g`, with the `path` to it and that path's first step `m`. #}
{% macro members(giving="e") %}
CALL (g) {
  MATCH path = (e)-[m:IN_AFFILIATION|IN_COMMUNITY|IN_LEVEL_GROUP|IN_GRAPHLET|IN_TIMELINE_GROUP]->(g) RETURN {{ giving }}
  UNION ALL
  MATCH path = (e)-[m:IN_CLUSTER]->()-[:SUBCLUSTER_OF*0..]->(g) RETURN {{ giving }}
  UNION ALL
  MATCH path = (e)-[m:MAIN_COMMUNITY]->()-[:MAINLY_IN]->(g) WHERE {{ inherits() }} RETURN {{ giving }}
}
{%- endmacro %}

{# The user's own node behind the entity `e`, as `own`. Element ids are reused, so a stored one is
   only a hint: the node there must still have the key. #}
{% macro own_node(match="MATCH", given="$own_nodes[toString(e.id)]") %}
WITH *, coalesce([(e)-[:PULLED_FROM]->(x) | elementId(x)][0], {{ given }}) AS proven
WITH *, coalesce(proven, e.overlace_node) AS hint
{{ match }} (own) WHERE elementId(own) = hint AND NOT own:Overlace AND (proven IS NOT NULL
  OR e.overlace_key IS NULL AND own[n.node_key] = e.id AND all(label IN coalesce(n.node_labels, []) WHERE label IN labels(own)))
{%- endmacro %}
